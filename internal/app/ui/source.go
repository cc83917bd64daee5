package ui

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/spec"
)

// A draft is a suite's file as the page has it, with placeholders for its secrets.
type draft struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Version is that of the file from which the text began. It is empty for a new one.
	Version string `json:"version"`
}

// A source is the true text of a suite's file, and what the loader made of it.
type source struct {
	name, path, text string
	documents        []*yamltree.Node
	// hasBadSyntax means that documents may lack some.
	hasBadSyntax bool
	// suites are the file's own or, if it has no server, those that use it.
	suites   []*spec.Suite
	mistakes spec.Mistakes
	secrets  *secret.Masker
}

// restore returns the true text of a draft, which is yet to be loaded.
func (u *UI) restore(d draft) (*source, error) {
	path, err := u.folder.suitePath(d.Name)
	if err != nil {
		return nil, err
	}
	s := &source{name: d.Name, path: path, secrets: &secret.Masker{}}
	s.text, err = u.placeholders.restore(d.Text, s.secrets)
	return s, err
}

// load reads a draft as mcpspec run would read its file.
func (u *UI) load(d draft, mayFetch bool) (*source, error) {
	s, err := u.restore(d)
	if err != nil {
		return nil, err
	}
	return u.withText(s, s.text, mayFetch), nil
}

// withText loads a text of the same file. The secrets that are known so far stay secret.
func (u *UI) withText(from *source, text string, mayFetch bool) *source {
	s := &source{name: from.name, path: from.path, text: text, secrets: from.secrets}
	documents, problems := yamltree.Parse(s.path, []byte(text))
	s.documents, s.hasBadSyntax = documents, len(problems) > 0
	if s.hasBadSyntax {
		documents = parseAround(text)
	}
	options := u.specOptions(s.name, mayFetch)
	if slices.ContainsFunc(documents, namesServer) || !u.loadAsUsed(s, options) {
		s.suites, s.mistakes = asMistakes(spec.Parse(s.path, []byte(text), options))
	}
	u.shareTokens(s.suites)

	for _, loaded := range s.suites {
		s.secrets.Merge(suite.Of(loaded).Secrets)
	}
	// A file with a mistake has no suite that knows its secrets.
	s.secrets.AddEnvironment(environ.FromList(options.Env))
	for name, value := range options.Vars {
		s.secrets.AddVariable(name, value)
	}
	addWrittenSecrets(s.secrets, text, documents)
	return s
}

func namesServer(document *yamltree.Node) bool {
	return document.Get("server") != nil || document.Get("profiles") != nil
}

func asMistakes(suites []*spec.Suite, err error) ([]*spec.Suite, spec.Mistakes) {
	mistakes, _ := errors.AsType[spec.Mistakes](err)
	return suites, mistakes
}

// loadAsUsed loads the suites of the folder that use the file, as they give it
// its server and variables. It reports whether there are any.
func (u *UI) loadAsUsed(s *source, options spec.Options) bool {
	options.Unsaved = map[string][]byte{s.path: []byte(s.text)}
	files, _ := spec.LoadFiles([]string{u.folder.given()}, options) // The list of suites shows what cannot be searched.
	isUsed := func(file spec.File) bool { return s.isAt(file.Path) && len(file.Suites)+len(file.Mistakes) == 0 }
	if !slices.ContainsFunc(files, isUsed) {
		return false
	}
	for _, file := range files {
		if _, isInside := u.folder.name(file.Path); !isInside {
			continue
		}
		for _, loaded := range file.Suites {
			if slices.ContainsFunc(suite.Of(loaded).Sources, s.isAt) {
				s.suites = append(s.suites, loaded)
			}
		}
		for _, m := range file.Mistakes {
			if s.isAt(m.File) && !slices.Contains(s.mistakes, m) {
				s.mistakes = append(s.mistakes, m)
			}
		}
	}
	if len(s.suites)+len(s.mistakes) == 0 {
		s.mistakes = spec.Mistakes{{File: s.path, Message: "this file runs in the suites that use it, and each of them has a mistake"}}
	}
	return true
}

// isAt reports whether a path from the loader is the file's.
func (s *source) isAt(path string) bool {
	own, _ := filepath.Abs(s.path) // Without a working folder nothing has been loaded.
	other, _ := filepath.Abs(path)
	return own == other
}

// locate returns the suites that run some tests of the file, and the names that the tests have in them.
func (s *source) locate(tests []*yamltree.Node) (suites []*spec.Suite, names []string) {
	type place struct{ line, column int }
	placeOf := func(pos yamltree.Pos) place { return place{int(pos.Line), int(pos.Column)} }
	wanted := map[place]bool{}
	for _, test := range tests {
		wanted[placeOf(cmp.Or(test.Get("name"), test).Pos)] = true
	}
	for _, loaded := range s.suites {
		before := len(names)
		for _, part := range suite.Of(loaded).Parts() {
			for _, test := range part.Tests {
				if wanted[placeOf(test.Pos)] && s.isAt(test.Pos.File.Path) {
					names = append(names, test.Name)
				}
			}
		}
		if len(names) > before {
			suites = append(suites, loaded)
		}
	}
	return suites, names
}

// readDraft returns a file as it is on disk. secrets are those of another version of it.
func (u *UI) readDraft(name string, secrets *secret.Masker) (draft, error) {
	path, err := u.folder.suitePath(name)
	if err != nil {
		return draft{}, err
	}
	text, version, err := u.folder.readText(name)
	if err != nil {
		return draft{}, err
	}
	u.withText(&source{name: name, path: path, secrets: secrets}, text, false)
	return draft{name, u.placeholders.hide(text, secrets), version}, nil
}
