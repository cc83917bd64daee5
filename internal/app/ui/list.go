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
	files, unsearched := spec.LoadFiles([]string{filepath.Join(u.folder.dir, u.folder.only)}, u.specOptions(mayFetch))
	for i, file := range files {
		name, _ := u.folder.name(file.Path)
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
	l := listing{Path: filepath.Join(u.folder.dir, u.folder.only), CanCreate: u.folder.only == "", Files: []listedFile{}}
	if abs, err := filepath.Abs(l.Path); err == nil {
		l.Path = abs
	}
	for _, file := range u.loadFolder(false) {
		name, _ := u.folder.name(file.Path)
		_, err := u.folder.suitePath(name)
		listed := listedFile{Name: name, CanOpen: err == nil, Suites: []listedSuite{}, Mistakes: u.showMistakes(file.Mistakes, &secret.Masker{})}
		for _, loaded := range file.Suites {
			listed.Suites = append(listed.Suites, listSuite(suite.Of(loaded)))
		}
		l.Files = append(l.Files, listed)
	}
	return l, nil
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
