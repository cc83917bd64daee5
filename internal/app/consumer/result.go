package consumer

import (
	"cmp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/layer/contract"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// A result gathers the findings of one test.
type result struct {
	name, skipReason string
	// checked is set once the contract has had something to say about the test.
	checked bool
	found   finding.Set
	// seen keeps rows and profiles from repeating a finding.
	seen map[findingKey]bool
}

type findingKey struct {
	file, message string
	line, column  int
}

func (r *result) testResult(secrets *secret.Masker) *engine.TestResult {
	t := &engine.TestResult{Name: secrets.Mask(r.name), Status: engine.Passed, Findings: r.found.Items, Ignored: r.found.Ignored}
	switch {
	case r.found.Failed():
		t.Status = engine.Failed
	case !r.checked:
		t.Status, t.SkipReason = engine.Skipped, secrets.Mask(cmp.Or(r.skipReason, "it names nothing that the contract covers"))
	}
	for i := range t.Findings {
		f := &t.Findings[i]
		f.Message, f.Details = secrets.Mask(f.Message), secrets.MaskAll(f.Details)
		f.Source, f.Caret = suite.MaskSource(f.Source, f.Column, secrets)
	}
	return t
}

// A caseCheck checks one test under one profile and row, or one setup or cleanup.
type caseCheck struct {
	*layer.Case
	server *server
	result *result
	// unmet is what the test requires and does not have, if anything.
	unmet string
	// vars and step are those of the step that is being checked.
	vars variables
	step *suite.Step
	// hasWritten is set once a step may have changed what the server has.
	hasWritten bool
}

func newCaseCheck(s *server, c *layer.Case, r *result, captures map[string]any) *caseCheck {
	return &caseCheck{Case: c, server: s, result: r, vars: newVariables(c, captures)}
}

// newf returns a finding of the rule that a run would report.
func newf(id, format string, args ...any) finding.Finding {
	rule, _ := all.Find(id)
	return rule.Newf(format, args...)
}

// doubtful lowers a finding that cannot be proved to a warning.
func doubtful(f finding.Finding, why string) finding.Finding {
	f.Severity = finding.Warning
	return f.With(why)
}

func (c *caseCheck) add(f finding.Finding, pos yamltree.Pos) {
	f = suite.Locate(f, pos)
	key := findingKey{f.File, f.Message, f.Line, f.Column}
	if f.Severity == finding.Note {
		key = findingKey{message: f.Message}
	}
	if c.result.seen[key] {
		return
	}
	c.result.seen[key] = true
	if c.unmet != "" && f.Severity == finding.Error {
		f = doubtful(f, "a run would skip this test here, as it requires "+c.unmet)
	}
	if variant := c.Variant(); variant != "" && f.Severity != finding.Note {
		f = f.With("first with " + variant)
	}
	if c.step != nil {
		f = step.InFlow(f, c.step.Flow)
	}
	c.result.found.Add(f)
}

// unchecked notes something of which the contract says nothing.
func (c *caseCheck) unchecked(pos yamltree.Pos, format string, args ...any) {
	c.add(contract.UncheckedRule.Newf("Not checked: "+format, args...), pos)
}

// missing reports an item that a section of the contract lacks, unless it is known to be left out.
func (c *caseCheck) missing(section, name string, f finding.Finding, pos yamltree.Pos) {
	path := golden.Path{}.Key(section).Key(name)
	if _, ignored := golden.Descend(c.server.ignored, path); ignored {
		note := contract.UncheckedRule.Newf("Not checked: the contract leaves out %s", path)
		note.File, note.Line, note.Column, note.Source = f.File, f.Line, f.Column, f.Source
		c.add(note, pos)
		return
	}
	switch {
	case c.server.isEmpty(section):
		f = f.With("if the contract was written with " + section + " in ignorePaths, pass --ignore-path " + section)
	case section == "tools" && c.Client != nil:
		f = f.With("if the server lists it only for a client that can answer it, give the test that writes the contract this client too")
	}
	c.result.checked = true
	c.add(f, pos)
}
