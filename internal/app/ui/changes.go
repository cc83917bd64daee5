package ui

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/textfile"
	"github.com/mcpspec/mcpspec/spec"
)

// A change is a snapshot or contract that a run found missing or different.
type change struct {
	Name string `json:"name"`
	// Version is that of the content, so that what is accepted is what was shown.
	Version string `json:"version"`
	IsNew   bool   `json:"isNew"`
	Diff    string `json:"diff"`

	oldVersion string
	content    []byte
}

// propose offers what a run would write, unless the file is outside the folder.
func (u *UI) propose(path string, content []byte, mask func(string) string) {
	name, isInside := u.folder.name(path)
	old, version, err := u.folder.read(name)
	if !isInside || err != nil {
		return
	}
	text, _ := textfile.Decode(old) // A damaged file is replaced whole.
	c := &change{Name: name, Version: versionOf(content), IsNew: version == "", oldVersion: version, content: content}
	c.Diff = mask(string(diff.Diff("saved", []byte(text), "from the server", content)))

	u.runs.mu.Lock()
	defer u.runs.mu.Unlock()
	u.runs.changes[name] = c
}

// dropChanges forgets those that a run is about to look at again. names is nil if it runs every test.
func (u *UI) dropChanges(suites []*spec.Suite, names *regexp.Regexp) {
	u.runs.mu.Lock()
	defer u.runs.mu.Unlock()
	for _, loaded := range suites {
		s := suite.Of(loaded)
		for _, golden := range s.Goldens {
			if names == nil || names.MatchString(testAt(s, golden)) {
				name, _ := u.folder.name(golden.File)
				delete(u.runs.changes, name)
			}
		}
	}
}

// dropAllChanges also forgets those of files that no test names any more.
func (u *UI) dropAllChanges() {
	u.runs.mu.Lock()
	defer u.runs.mu.Unlock()
	clear(u.runs.changes)
}

// testAt names the test in which a snapshot or contract is written.
func testAt(s *suite.Suite, golden suite.GoldenUse) (name string) {
	for _, part := range s.Parts() {
		for _, test := range part.Tests {
			if test.Pos.File == golden.Pos.File && test.Pos.Line <= golden.Pos.Line {
				name = test.Name
			}
		}
	}
	return name
}

func (u *UI) changes(context.Context, nothing) ([]*change, error) {
	u.runs.mu.Lock()
	defer u.runs.mu.Unlock()
	changes := []*change{}
	for _, name := range slices.Sorted(maps.Keys(u.runs.changes)) {
		changes = append(changes, u.runs.changes[name])
	}
	return changes, nil
}

func (u *UI) accept(_ context.Context, shown change) (nothing, error) {
	u.runs.mu.Lock()
	defer u.runs.mu.Unlock()
	c := u.runs.changes[shown.Name]
	if c == nil || c.Version != shown.Version {
		return nothing{}, fmt.Errorf("a later run has replaced this change to %s; review it again", shown.Name)
	}
	err := u.folder.replace(c.Name, c.oldVersion, c.content)
	if errors.Is(err, errChanged) {
		return nothing{}, fmt.Errorf("%s has changed on disk since the run; run the test again", c.Name)
	}
	if err == nil {
		delete(u.runs.changes, c.Name)
	}
	return nothing{}, err
}
