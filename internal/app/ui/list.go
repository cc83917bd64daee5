package ui

import (
	"context"
	"path/filepath"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/spec"
)

type listing struct {
	Path      string       `json:"path"`
	CanCreate bool         `json:"canCreate"`
	Files     []listedFile `json:"files"`
}

// A listedFile has neither suites nor mistakes if it only serves another file.
type listedFile struct {
	Name     string        `json:"name"`
	CanOpen  bool          `json:"canOpen"`
	Suites   []listedSuite `json:"suites"`
	Mistakes []mistake     `json:"mistakes"`
}

type listedSuite struct {
	Name  string       `json:"name"`
	Tests []listedTest `json:"tests"`
}

type listedTest struct {
	Name  string `json:"name"`
	Layer string `json:"layer"`
	// Line is 0 for a test of another file.
	Line int `json:"line"`
}

// loadFolder reads the suites on disk. Those that a link leads out to are left with a mistake.
func (u *UI) loadFolder(mayFetch bool) []spec.File {
	paths := []string{u.folder.given()}
	files, unsearched := spec.LoadFiles(paths, u.specOptions("", mayFetch))
	for i, file := range files {
		name, _ := u.folder.name(file.Path)
		if len(u.variables.of(name)) > 0 && len(file.Suites)+len(file.Mistakes) > 0 {
			files[i].Suites, files[i].Mistakes = asMistakes(spec.Load([]string{file.Path}, u.specOptions(name, mayFetch)))
		}
		if _, err := u.folder.path(name); err != nil {
			files[i] = spec.File{Path: file.Path, Mistakes: spec.Mistakes{{File: file.Path, Message: err.Error()}}}
		}
		u.shareTokens(files[i].Suites)
	}
	for _, m := range unsearched {
		files = append(files, spec.File{Path: m.File, Mistakes: spec.Mistakes{m}})
	}
	return files
}

func (u *UI) list(context.Context, nothing) (listing, error) {
	l := listing{Path: u.folder.given(), CanCreate: u.folder.only == "", Files: []listedFile{}}
	if abs, err := filepath.Abs(l.Path); err == nil {
		l.Path = abs
	}
	for _, file := range u.loadFolder(false) {
		name, _ := u.folder.name(file.Path)
		_, err := u.folder.suitePath(name)
		listed := listedFile{Name: name, CanOpen: err == nil, Suites: []listedSuite{}}
		listed.Mistakes = u.showMistakes(file.Mistakes, u.secretsOf(file.Mistakes))
		for _, loaded := range file.Suites {
			listed.Suites = append(listed.Suites, listSuite(suite.Of(loaded)))
		}
		l.Files = append(l.Files, listed)
	}
	return l, nil
}

// secretsOf finds the secrets of the files whose lines some mistakes quote.
func (u *UI) secretsOf(mistakes spec.Mistakes) *secret.Masker {
	secrets, seen := &secret.Masker{}, map[string]bool{}
	for _, m := range mistakes {
		name, _ := u.folder.name(m.File)
		if !seen[name] {
			seen[name] = true
			text, _, _ := u.folder.readText(name) // The loader has quoted nothing from a file that cannot be read.
			addWrittenSecrets(secrets, text, parseAround(text))
		}
	}
	return secrets
}

func listSuite(s *suite.Suite) listedSuite {
	listed := listedSuite{Name: s.Secrets.Mask(s.Name), Tests: []listedTest{}}
	for _, part := range s.Parts() {
		for _, test := range part.Tests {
			entry := listedTest{Name: s.Secrets.Mask(test.Name), Layer: test.Layer}
			if part == s.Own {
				entry.Line = int(test.Pos.Line)
			}
			listed.Tests = append(listed.Tests, entry)
		}
	}
	return listed
}
