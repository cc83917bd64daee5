package ui

import (
	"context"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

// A selection is a test of a draft, by its place.
type selection struct {
	draft
	Suite int `json:"suite"`
	// Test is -1 for a new one.
	Test int `json:"test"`
}

// An outline is what the editor shows beside a draft's text.
type outline struct {
	// Suites is nil if the text is no valid YAML.
	Suites   []outlinedSuite `json:"suites"`
	Mistakes []mistake       `json:"mistakes"`
	// Variables are those of the environment that the suite reads and only this process has.
	Variables []string `json:"variables"`
	// Value is the selected test, as it is written.
	Value any `json:"value"`
	// Disk is set if the file is no longer the one from which the draft began.
	Disk *diskVersion `json:"disk"`
}

type outlinedSuite struct {
	Profiles  []string       `json:"profiles"`
	Users     []string       `json:"users"`
	Variables []string       `json:"variables"`
	Tests     []outlinedTest `json:"tests"`
}

type outlinedTest struct {
	Name      string `json:"name"`
	Layer     string `json:"layer"`
	FirstLine int    `json:"firstLine"`
	LastLine  int    `json:"lastLine"`
}

type diskVersion struct {
	draft
	// Diff leads from the disk's text to the page's, and is empty if they are the same.
	Diff string `json:"diff"`
}

func (u *UI) open(_ context.Context, d draft) (draft, error) {
	return u.readDraft(d.Name, &secret.Masker{})
}

func (u *UI) check(_ context.Context, selected selection) (outline, error) {
	s, err := u.load(selected.draft, false)
	if err != nil {
		return outline{}, err
	}
	return u.outline(s, selected)
}

func (u *UI) outline(s *source, selected selection) (outline, error) {
	o := outline{Mistakes: u.showMistakes(s.mistakes, s.secrets), Variables: u.variables.readBy(s)}
	if !s.hasBadSyntax {
		o.Suites = []outlinedSuite{}
		for _, document := range s.documents {
			o.Suites = append(o.Suites, s.outline(document))
		}
		if test := s.find(selected); test != nil {
			o.Value = u.placeholders.hideTest(test.Value(), s.secrets)
		}
	}
	_, version, err := u.folder.read(s.name)
	if err != nil || version == selected.Version {
		return o, err
	}
	disk, err := u.readDraft(s.name, s.secrets)
	mine := u.placeholders.hide(s.text, s.secrets)
	o.Disk = &diskVersion{disk, string(diff.Diff("on disk", []byte(disk.Text), "in this page", []byte(mine)))}
	return o, err
}

// find returns the selected test, or nil.
func (s *source) find(selected selection) *yamltree.Node {
	if selected.Suite < 0 || selected.Suite >= len(s.documents) {
		return nil
	}
	if tests := yamlwriter.Tests(s.documents[selected.Suite]); selected.Test >= 0 && selected.Test < len(tests) {
		return tests[selected.Test]
	}
	return nil
}

// outline reads the tree and not the suite, so that a mistake elsewhere does not empty the form.
func (s *source) outline(document *yamltree.Node) outlinedSuite {
	o := outlinedSuite{
		Profiles: keysOf(document.Get("profiles")), Users: keysOf(document.Get("users")),
		Variables: keysOf(document.Get("vars")), Tests: []outlinedTest{},
	}
	for _, name := range o.Profiles {
		o.Users = append(o.Users, keysOf(document.Get("profiles").Get(name).Get("users"))...)
	}
	slices.Sort(o.Users)
	o.Users = slices.Compact(o.Users)
	for _, step := range decode.OneOrMore(document.Get("setup")) {
		o.Variables = append(o.Variables, keysOf(step.Get("capture"))...)
	}
	for _, test := range yamlwriter.Tests(document) {
		entry := outlinedTest{Layer: all.Default.Key, FirstLine: int(test.Pos.Line), LastLine: yamlwriter.LastLine(test)}
		if name := test.Get("name"); name != nil {
			entry.Name = s.secrets.Mask(name.Text)
		}
		for _, l := range all.Layers {
			if test.Get(l.Key) != nil {
				entry.Layer = l.Key
			}
		}
		o.Tests = append(o.Tests, entry)
	}
	return o
}

func keysOf(n *yamltree.Node) []string {
	keys := []string{}
	if n != nil {
		for _, entry := range n.Entries {
			keys = append(keys, entry.Key.Text)
		}
	}
	return keys
}
