package yamlwriter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

var errLayout = errors.New("this test shares its lines, or text through an anchor, with another; edit its YAML")

// SetTest returns a file's text, which has LF line ends, with one test of one
// document set to a JSON value whose strings are templates. A negative index adds
// a test. Only the keys that change are written again, and every comment stays.
func SetTest(text string, document, index int, test map[string]any) (string, error) {
	documents, lines, err := parse(text, document)
	if err != nil {
		return "", err
	}
	if index < 0 {
		_, end := linesOf(documents, document, lines)
		head, err := AppendTest([]byte(strings.Join(lines[:end], "")), asItem(writeKeys(test), "- "))
		return string(head) + strings.Join(lines[end:], ""), err
	}
	old, dash, err := itemAt(documents[document], index)
	if err != nil {
		return "", err
	}
	want := values(documents)
	jsonvalue.Array(want[document], "tests")[index] = test
	return joinIfEqual(want, lines[:old.Pos.Line-1], []string{asItem(rewrite(old, test), dash)}, lines[LastLine(old):])
}

// DeleteTest returns a file's text without the lines of one test. The comments above it stay.
func DeleteTest(text string, document, index int) (string, error) {
	documents, lines, err := parse(text, document)
	if err != nil {
		return "", err
	}
	old, _, err := itemAt(documents[document], index)
	if err != nil {
		return "", err
	}
	want := values(documents)
	root := jsonvalue.Object(want[document])
	root["tests"] = slices.Delete(jsonvalue.Array(root, "tests"), index, index+1)
	if len(jsonvalue.Array(root, "tests")) == 0 {
		root["tests"] = nil
	}
	before, after := lines[:old.Pos.Line-1], lines[LastLine(old):]
	// One empty line is enough where two would meet.
	last := len(before) - 1
	if last >= 0 && before[last] == "\n" && (len(after) == 0 || after[0] == "\n") {
		before = before[:last]
	} else if index == 0 && len(after) > 0 && after[0] == "\n" && root["tests"] != nil {
		after = after[1:]
	}
	return joinIfEqual(want, before, after)
}

// itemAt returns a test that has its lines to itself, and its dash.
func itemAt(document *yamltree.Node, index int) (test *yamltree.Node, dash string, err error) {
	tests := Tests(document)
	if index < 0 || index >= len(tests) {
		return nil, "", errors.New("there is no such test")
	}
	dash, isItem := dashOf(tests[index])
	if !isItem || tests[index].Kind != yamltree.Map {
		return nil, "", errLayout
	}
	return tests[index], dash, nil
}

// joinIfEqual joins lines, if they read as the wanted documents.
func joinIfEqual(want []any, lines ...[]string) (string, error) {
	text := strings.Join(slices.Concat(lines...), "")
	if got, problems := yamltree.Parse("", []byte(text)); len(problems) > 0 || !jsonvalue.Equal(values(got), want) {
		return "", errLayout
	}
	return text, nil
}

// WithOnlyTest returns one document of a file with a test in place of its own. The lines above its tests keep their numbers.
func WithOnlyTest(text string, document int, test map[string]any) (string, error) {
	documents, lines, err := parse(text, document)
	if err != nil {
		return "", err
	}
	start, end := linesOf(documents, document, lines)
	blank := func(lines []string) {
		for i := range lines {
			lines[i] = "\n"
		}
	}
	blank(lines[:start])
	for _, old := range Tests(documents[document]) {
		if _, isItem := dashOf(old); isItem && old.Pos.Line > documents[document].KeyPos("tests").Line {
			blank(lines[old.Pos.Line-1 : LastLine(old)])
		}
	}
	only, err := AppendTest([]byte(strings.Join(lines[:end], "")), asItem(writeKeys(test), "- "))
	return string(only), err
}

// Tests lists those of a document, which may be no valid suite.
func Tests(document *yamltree.Node) []*yamltree.Node {
	return cmp.Or(document.Get("tests"), &yamltree.Node{}).Items
}

func parse(text string, document int) (documents []*yamltree.Node, lines []string, err error) {
	documents, problems := yamltree.Parse("", []byte(text))
	switch {
	case len(problems) > 0:
		return nil, nil, fmt.Errorf("line %d: %s", problems[0].Pos.Line, problems[0].Message)
	case document < 0 || document >= len(documents):
		return nil, nil, errors.New("the file has no such suite")
	}
	return documents, slices.Collect(strings.Lines(text)), nil
}

func values(documents []*yamltree.Node) []any {
	return (&yamltree.Node{Kind: yamltree.List, Items: documents}).Value().([]any)
}

// linesOf returns the range of a document's lines, counted from 0.
func linesOf(documents []*yamltree.Node, document int, lines []string) (start, end int) {
	start = int(documents[document].Pos.Line) - 1
	if marker := slices.IndexFunc(lines[start+1:], documentMarker().MatchString); marker >= 0 {
		return start, start + 1 + marker
	}
	return start, len(lines)
}
