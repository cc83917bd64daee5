package ui

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/text/textfile"
	"github.com/mcpspec/mcpspec/spec"
)

type saveRequest struct {
	draft
	// Anyway saves with no run. The page offers it once a save has been refused.
	Anyway bool `json:"anyway"`
}

type saveReply struct {
	// Version is that of the saved file. If it is empty, Refusal says why nothing was saved.
	Version string        `json:"version"`
	Refusal string        `json:"refusal"`
	Results []shownResult `json:"results"`
}

// save runs the tests that the draft adds or changes, and writes it if they pass.
// It runs those that lead up to them too, so that they meet what they will in a whole run.
func (u *UI) save(_ context.Context, request saveRequest) (saveReply, error) {
	s, err := u.load(request.draft, !request.Anyway)
	if err != nil {
		return saveReply{}, err
	}
	old, version, err := u.folder.read(request.Name)
	switch {
	case err != nil:
		return saveReply{}, err
	case version != request.Version:
		return saveReply{}, errChanged
	case len(s.mistakes) > 0 && !request.Anyway:
		return saveReply{Refusal: "the suite has mistakes"}, nil
	}
	var reply saveReply
	var result *engine.Report
	changed := s.changedTests(old)
	if len(changed) > 0 && !request.Anyway {
		names := s.withEarlier(changed)
		if result, err = u.execute(s.suites, names, nil); err != nil {
			return reply, errors.New(s.secrets.Mask(err.Error()))
		}
		if reply.Results, err = u.showReport(result); err != nil {
			return reply, err
		}
		if reply.Refusal = refusalOf(result, s.secrets.MaskAll(changed), s.secrets.MaskAll(names)); reply.Refusal != "" {
			return reply, nil
		}
	}
	data, err := textfile.Encode(s.text, old)
	if err == nil {
		err = u.folder.replace(request.Name, version, data)
	}
	if err != nil {
		return reply, err
	}
	reply.Version = versionOf(data)
	u.forgetResults(s, changed)
	if result != nil {
		for _, finished := range result.Suites {
			u.keep(finished)
		}
	}
	return reply, nil
}

// forgetResults drops those that some tests had before they were changed.
func (u *UI) forgetResults(s *source, names []string) {
	files := []string{s.name}
	for _, loaded := range s.suites {
		name, _ := u.folder.name(loaded.File())
		files = append(files, name)
	}
	names = s.secrets.MaskAll(names)
	u.runs.forget(func(key testKey) bool { return slices.Contains(files, key.File) && slices.Contains(names, key.Name) })
}

// refusalOf overlooks the tests that were run only because they come first.
func refusalOf(result *engine.Report, changed, run []string) string {
	var own engine.Summary
	for _, finished := range result.Suites {
		for _, test := range finished.Tests {
			if slices.Contains(changed, test.Name) || !slices.Contains(run, test.Name) {
				own.Add(test.Status)
			}
		}
	}
	switch {
	case result.Interrupted:
		return "the run was stopped"
	case own.Failed > 0:
		return "a test failed"
	case own.Passed == 0:
		return "nothing was verified"
	}
	return ""
}

// withEarlier adds the tests that run before some others and may change the server's data, unless they are costly.
func (s *source) withEarlier(names []string) []string {
	with := slices.Clone(names)
	for _, loaded := range s.suites {
		var earlier []string
		for _, part := range suite.Of(loaded).Parts() {
			for _, test := range part.Tests {
				if l := all.Layer(test.Layer); slices.Contains(names, test.Name) {
					with, earlier = append(with, earlier...), nil
				} else if l.CallsTools && l.Costly == nil {
					earlier = append(earlier, test.Name)
				}
			}
		}
	}
	return with
}

// changedTests names the tests that an older text lacks. A change to anything
// else of a suite, such as its server, changes all of its tests.
func (s *source) changedTests(old []byte) []string {
	before, _ := yamltree.Parse(s.path, old) // What cannot be read counts as changed.
	var names []string
	var changed []*yamltree.Node
	for i, document := range s.documents {
		known := map[string]bool{}
		if i < len(before) && withoutTests(before[i]) == withoutTests(document) {
			for _, test := range yamlwriter.Tests(before[i]) {
				known[encode(test.Value())] = true
			}
		} else {
			for _, loaded := range s.suitesOf(i) {
				names = append(names, loaded.Tests()...)
			}
		}
		for _, test := range yamlwriter.Tests(document) {
			if known[encode(test.Value())] {
				continue
			}
			changed = append(changed, test)
			// A file with a mistake has no suite in which to locate it.
			if name := test.Get("name"); name != nil && len(s.suites) == 0 {
				names = append(names, name.Text)
			}
		}
	}
	_, located := s.locate(changed)
	return append(names, located...)
}

// suitesOf returns those that a document of the file goes into.
func (s *source) suitesOf(document int) []*spec.Suite {
	if document < len(s.suites) && s.isAt(s.suites[0].File()) {
		return s.suites[document : document+1]
	}
	return s.suites
}

// withoutTests is equal for documents that differ only in their tests and layout.
func withoutTests(document *yamltree.Node) string {
	root := jsonvalue.Object(document.Value())
	delete(root, "tests")
	return encode(root)
}

func encode(value any) string {
	data, _ := jsonvalue.Encode(value) // It is a JSON value.
	return string(data)
}
