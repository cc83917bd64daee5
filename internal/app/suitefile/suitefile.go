// Package suitefile adds tests to a user's suite, and writes the server key of a new one.
package suitefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
	"github.com/mcpspec/mcpspec/spec"
)

// A File is a suite to add tests to. It need not exist yet.
type File struct {
	Path string
	// Server is written only if the file is new or empty.
	Server *Server
	// Head, if not nil, is written in its place.
	Head []byte

	options spec.Options
}

// New prepares to add tests of a target to the file at path. The other arguments are those of NewServer.
func New(path string, target spec.Options, read map[string]string, name string) (*File, error) {
	server, err := NewServer(target, read, name, filepath.Dir(path))
	options := spec.Options{Env: target.Env, Vars: target.Vars, ConfigDir: target.ConfigDir, CacheDir: target.CacheDir}
	return &File{Path: path, Server: server, options: options}, err
}

// Secret returns <<env.NAME>>, for a test to hold in place of a credential that
// stands under key, such as the name of an argument.
func (f *File) Secret(key, value string) string { return f.secret(key, value, "the value of ") }

// SecretPart is Secret for a credential within a longer text.
func (f *File) SecretPart(key, value string) string {
	return f.secret(key, value, "the secret within ")
}

func (f *File) secret(key, value, origin string) string {
	name := f.Server.refer.prefixed(cmp.Or(key, "secret"))
	// A run masks a variable by its name, and an existing file gets no secrets key.
	if !secret.Is(name, value) {
		name += "_SECRET"
	}
	return f.Server.refer.refer(name, value, origin+cmp.Or(key, "an argument"), true)
}

// SecretsWithin returns a template for a text, with <<env.NAME>> for each secret in it
// that has a variable already, or "" if there is none.
func (f *File) SecretsWithin(text string) string {
	r := f.Server.refer
	for _, name := range r.known {
		if strings.Contains(text, r.env[name]) {
			r.refer(name, r.env[name], "its value in the host's environment", true)
		}
	}
	var pairs []string
	for _, v := range slices.SortedStableFunc(slices.Values(r.variables), func(a, b Variable) int { return len(b.value) - len(a.value) }) {
		if v.isSecret && (v.value == text || !secret.IsWeak(v.value)) {
			pairs = append(pairs, template.Escape(v.value), "<<env."+v.Name+">>")
		}
	}
	escaped := template.Escape(text)
	if written := strings.NewReplacer(pairs...).Replace(escaped); written != escaped {
		return written
	}
	return ""
}

// Added says what Add did.
type Added struct {
	// Name has a number after it if another test had the name.
	Name  string
	IsNew bool
	// Variables are those that the new text reads from the environment.
	Variables []Variable
}

// Add appends a test to the file, which it creates with the server key if need be.
// keys are the lines of the test's keys other than name, at indent 0, such as
// "tool: add". Processes may add to one file at once, and a crash leaves it whole.
// Nothing is written if the test would bring a mistake that the file did not have.
func (f *File) Add(name string, keys []string) (Added, error) {
	unlock, err := atomicfile.Lock(f.Path)
	if err != nil {
		return Added{}, err
	}
	defer unlock()
	old, err := read(f.Path)
	if err != nil {
		return Added{}, err
	}
	added, data, err := f.with(old, name, keys)
	if err != nil {
		return Added{}, err
	}
	return added, atomicfile.Write(f.Path, data)
}

// testText writes a test as a list item whose dash is indented by margin.
func testText(name string, keys []string, margin, newline string) []byte {
	const usualLine = 50
	text := append(make([]byte, 0, usualLine*len(keys)), margin+"- name: "+yamlwriter.Scalar(name)+newline...)
	for _, line := range keys {
		text = append(append(append(append(text, margin...), "  "...), line...), newline...)
	}
	return text
}

// with returns the file's content with one more test.
func (f *File) with(old []byte, name string, keys []string) (Added, []byte, error) {
	documents, err := parse(f.Path, old)
	if err != nil {
		return Added{}, nil, err
	}
	added := Added{Name: unusedName(name, documents), IsNew: len(documents) == 0}
	test := string(testText(added.Name, keys, "", "\n"))
	src := old
	if added.IsNew {
		head := f.Head
		if head == nil {
			var out yamlwriter.Document
			f.Server.Write(&out)
			head = out.Bytes()
		}
		// The file may have comments.
		src = []byte(strings.TrimLeft(string(old)+"\n"+string(head), "\n"))
	}
	data, err := yamlwriter.AppendTest(src, test)
	if err == nil {
		err = f.newMistake(old, data)
	}
	if err != nil {
		return Added{}, nil, fmt.Errorf("no test was added to %s: %w", f.Path, err)
	}
	for _, v := range f.Server.Variables() {
		if added.IsNew && f.Head == nil || strings.Contains(test, "<<env."+v.Name+">>") {
			added.Variables = append(added.Variables, v)
		}
	}
	return added, data, nil
}

// Check says ahead of Add whether the file at path would be new, or why it cannot take a test.
func Check(path string) (isNew bool, err error) {
	old, err := read(path)
	if err != nil {
		return false, err
	}
	documents, err := parse(path, old)
	if err != nil {
		return false, err
	}
	if _, err := yamlwriter.AppendTest(old, "- name: any"); err != nil {
		return false, fmt.Errorf("no test can be added to %s: %w", path, err)
	}
	return len(documents) == 0, atomicfile.CheckWritable(path)
}

func read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; name a suite, such as tests.mcp.yaml", path)
	case info.Size() > yamltree.MaxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MiB; use another file", path, yamltree.MaxFileSize>>20)
	}
	return os.ReadFile(path)
}

func parse(path string, data []byte) ([]*yamltree.Node, error) {
	documents, problems := yamltree.Parse(path, data)
	if len(problems) > 0 {
		return nil, fmt.Errorf("no test can be added to %s: line %d: %s", path, problems[0].Pos.Line, problems[0].Message)
	}
	// A slip of the hand must not add tests to a package.json.
	isSuite := func(root *yamltree.Node) bool {
		return cmp.Or(root.Get("tests"), root.Get("server"), root.Get("profiles")) != nil
	}
	if len(documents) > 0 && !suite.IsFileName(path) && !slices.ContainsFunc(documents, isSuite) {
		return nil, fmt.Errorf("%s is not a suite, as it has neither server nor tests; name another file", path)
	}
	return documents, nil
}

func unusedName(name string, documents []*yamltree.Node) string {
	taken := map[string]bool{}
	for _, root := range documents {
		for _, test := range yamlwriter.Tests(root) {
			if other := test.Get("name"); other != nil {
				taken[other.Text] = true
			}
		}
	}
	unused := name
	for n := 2; taken[unused]; n++ {
		unused = name + " " + strconv.Itoa(n)
	}
	return unused
}

// newMistake allows those that the file had, as a variable that it reads may not be set here.
func (f *File) newMistake(old, data []byte) error {
	mistakes := f.mistakes(data)
	if len(mistakes) > 0 && len(old) > 0 {
		known := f.mistakes(old)
		mistakes = slices.DeleteFunc(mistakes, func(message string) bool { return slices.Contains(known, message) })
	}
	if len(mistakes) > 0 {
		return errors.New(mistakes[0])
	}
	return nil
}

func (f *File) mistakes(data []byte) []string {
	options := f.options
	options.Env = f.Server.Environment(options.Env)
	_, err := spec.Parse(f.Path, data, options)
	mistakes, _ := errors.AsType[spec.Mistakes](err)
	var messages []string
	for _, mistake := range mistakes {
		messages = append(messages, mistake.Message)
	}
	return messages
}
