package ui

import (
	"context"
	"errors"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/all"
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
	// Diff leads from the disk's text to the page's.
	Diff string `json:"diff"`
}

func (u *UI) open(_ context.Context, d draft) (draft, error) { return u.readDraft(d.Name) }

func (u *UI) check(_ context.Context, selected selection) (outline, error) {
	s, err := u.load(selected.draft, false)
	if err != nil {
		return outline{}, err
	}
	o := outline{Mistakes: u.showMistakes(s.mistakes, s.secrets), Variables: u.variablesIn(s.text)}
	if !s.hasBadSyntax {
		o.Suites = []outlinedSuite{}
		for _, document := range s.documents {
			o.Suites = append(o.Suites, s.outline(document))
		}
		if test := s.find(selected); test != nil {
			o.Value = u.hideValue(test.Value(), s.secrets)
		}
	}
	_, version, err := u.folder.read(selected.Name)
	if err != nil || version == selected.Version {
		return o, err
	}
	disk, err := u.readDraft(selected.Name)
	o.Disk = &diskVersion{disk, string(diff.Diff("on disk", []byte(disk.Text), "in this page", []byte(selected.Text)))}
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
	root := jsonvalue.Object(document.Value())
	o := outlinedSuite{Profiles: keysOf(document.Get("profiles")), Users: keysOf(document.Get("users")), Variables: keysOf(document.Get("vars")), Tests: []outlinedTest{}}
	for _, name := range o.Profiles {
		o.Users = append(o.Users, keysOf(document.Get("profiles").Get(name).Get("users"))...)
	}
	slices.Sort(o.Users)
	o.Users = slices.Compact(o.Users)
	for _, step := range jsonvalue.Array(root, "setup") {
		o.Variables = append(o.Variables, jsonvalue.Keys(jsonvalue.Object(step, "capture"))...)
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

type editRequest struct {
	selection
	Value map[string]any `json:"value"`
}

// edit returns a draft in which the selected test has the form's value.
func (u *UI) edit(_ context.Context, request editRequest) (draft, error) {
	s, err := u.load(request.draft, false)
	if err != nil {
		return draft{}, err
	}
	value, err := u.restoreTest(request.Value, s.secrets)
	if err != nil {
		return draft{}, err
	}
	// A new test may come from a call, into which a real password was typed.
	if request.Test < 0 && value["arguments"] != nil {
		value["arguments"] = u.referToSecrets(value["arguments"])
	}
	text, err := yamlwriter.SetTest(s.text, request.Suite, request.Test, value)
	if err != nil {
		return draft{}, errors.New(s.secrets.Mask(err.Error()))
	}
	return draft{request.Name, u.placeholders.hide(text, u.withText(s, text, false).secrets), request.Version}, nil
}
