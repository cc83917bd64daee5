package yamlwriter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/textfile"
)

// AppendTest returns a suite's file with one more test at the end of its last
// document. test is one list item at indent 0: "- name: ...\n  tool: ...\n".
//
// The file keeps its encoding and its bytes, less the [] or null of an empty
// list. In a list between brackets the test is written on one line, without its
// comments. A result is returned only if it reads as the old file and the test.
func AppendTest(src []byte, test string) ([]byte, error) {
	test = strings.TrimSuffix(lineEnd().ReplaceAllString(test, "\n"), "\n") + "\n"
	items, problems := yamltree.Parse("", []byte(test))
	if len(problems) > 0 {
		return nil, fmt.Errorf("the new test is not valid YAML: %s", problems[0].Message)
	}
	if len(items) != 1 || len(items[0].Items) != 1 || items[0].Pos.Column != 1 || items[0].Items[0].Kind != yamltree.Map {
		return nil, errors.New(`the new test must be one list item, such as "- name: ..."`)
	}
	documents, problems := yamltree.Parse("", src)
	if len(problems) > 0 {
		return nil, fmt.Errorf("line %d: %s", problems[0].Pos.Line, problems[0].Message)
	}
	if len(documents) == 0 {
		documents = []*yamltree.Node{{Kind: yamltree.Map}}
	}
	root, item := documents[len(documents)-1], items[0].Items[0]
	if root.Kind != yamltree.Map {
		return nil, fmt.Errorf("line %d: a suite is a map, and this is %s", root.Pos.Line, root.Kind)
	}
	if list := root.Get("tests"); list != nil && list.Kind != yamltree.List && list.Kind != yamltree.Null {
		return nil, fmt.Errorf("line %d: tests must be a list, and is %s", list.Pos.Line, list.Kind)
	}
	documents[len(documents)-1] = withTest(root, item)

	codec := textfile.EncodingOf(src)
	text, err := codec.NewDecoder().String(string(src))
	if err != nil {
		return nil, err
	}
	if again, _ := codec.NewEncoder().String(text); again != string(src) {
		return nil, errors.New("the file has a broken character; save it as UTF-8")
	}
	// Only the parser knows where a value ends, so it chooses among the likely places.
	for spliced := range newSource(text).splices(root, test, item) {
		data, err := codec.NewEncoder().Bytes([]byte(spliced))
		if err != nil {
			return nil, err
		}
		if len(data) > yamltree.MaxFileSize {
			return nil, fmt.Errorf("the file would be larger than %d MiB; use another", yamltree.MaxFileSize>>20)
		}
		if got, problems := yamltree.Parse("", data); len(problems) == 0 && slices.EqualFunc(got, documents, equal) {
			return data, nil
		}
	}
	return nil, errors.New("a test cannot be added without changing another value; make tests a list of its own, not an alias, and end the file with a line break")
}

func withTest(root, test *yamltree.Node) *yamltree.Node {
	entries := slices.Clone(root.Entries)
	at := slices.IndexFunc(entries, isTests)
	if at < 0 {
		at = len(entries)
		entries = append(entries, yamltree.Entry{Key: &yamltree.Node{Kind: yamltree.String, Text: "tests"}, Value: &yamltree.Node{}})
	}
	entries[at].Value = &yamltree.Node{Kind: yamltree.List, Items: append(slices.Clone(entries[at].Value.Items), test)}
	return &yamltree.Node{Kind: yamltree.Map, Entries: entries}
}

func isTests(entry yamltree.Entry) bool { return entry.Key.Text == "tests" }

func equal(a, b *yamltree.Node) bool {
	return a.Kind == b.Kind && (a.Text == b.Text || a.Kind == yamltree.Null) && slices.EqualFunc(a.Items, b.Items, equal) &&
		slices.EqualFunc(a.Entries, b.Entries, func(a, b yamltree.Entry) bool { return a.Key.Text == b.Key.Text && equal(a.Value, b.Value) })
}

// Node adds a parsed value under a key, on one line if it fits. Its aliases are written out.
func (d *Document) Node(indent, key string, n *yamltree.Node) {
	line := indent + Scalar(key) + ":"
	if flow := flowNode(n); len(line)+1+len(flow) <= MaxWidth || len(n.Items)+len(n.Entries) == 0 {
		d.Add(line + " " + flow)
		return
	}
	d.Add(line)
	for _, item := range n.Items {
		d.Add(indent + "  - " + flowNode(item))
	}
	for _, entry := range n.Entries {
		d.Node(indent+"  ", entry.Key.Text, entry.Value)
	}
}

// flowNode writes a node on one line.
func flowNode(n *yamltree.Node) string {
	var parts []string
	switch n.Kind {
	case yamltree.List:
		for _, item := range n.Items {
			parts = append(parts, flowNode(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case yamltree.Map:
		for _, entry := range n.Entries {
			parts = append(parts, flowNode(entry.Key)+": "+flowNode(entry.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case yamltree.String:
		return Scalar(n.Text)
	case yamltree.Null:
		return "null"
	}
	return n.Text
}
