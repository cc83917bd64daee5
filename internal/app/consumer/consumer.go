// Package consumer tells, with no server, whether a contract breaks what suites rely on.
// A break has the id of the finding that a run would give, so rules and ignore apply to both.
package consumer

import (
	"maps"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/program"
	"github.com/mcpspec/mcpspec/spec"
)

// Options say which contract to check against.
type Options struct {
	File string
	// IgnorePaths are those that it was written with, which the file does not say.
	IgnorePaths []golden.IgnorePath
	// Strict makes errors of warnings.
	Strict bool
}

// Check returns a result for each test, over all its profiles and rows. A test is
// skipped if the contract says nothing about it. The error is that of the file.
func Check(suites []*spec.Suite, o Options) (*engine.Report, error) {
	began := time.Now()
	server, err := readServer(o, suites)
	if err != nil {
		return nil, err
	}
	report := &engine.Report{Version: engine.ReportVersion}
	for _, handle := range suites {
		c := &suiteCheck{server: server, suite: suite.Of(handle), strict: o.Strict, results: map[any]*result{}}
		for _, profile := range c.suite.Profiles {
			c.checkProfile(profile)
		}
		checked := &engine.SuiteResult{Name: c.suite.Secrets.Mask(c.suite.Name), File: c.suite.File}
		for _, r := range c.ordered {
			test := r.testResult(c.suite.Secrets)
			checked.Tests = append(checked.Tests, test)
			report.Summary.Add(test.Status)
		}
		report.Suites = append(report.Suites, checked)
	}
	report.DurationMs = step.Milliseconds(time.Since(began))
	return report, nil
}

type suiteCheck struct {
	server *server
	suite  *suite.Suite
	strict bool
	// results has one for each test, and for each setup and cleanup by its first step.
	results map[any]*result
	ordered []*result
}

func (c *suiteCheck) resultOf(key any, name string, part *suite.Part) *result {
	if c.results[key] == nil {
		r := &result{name: name, found: finding.Set{Policy: part.Policy}, seen: map[findingKey]bool{}}
		r.found.Policy.Strict = c.strict
		c.results[key], c.ordered = r, append(c.ordered, r)
	}
	return c.results[key]
}

func (c *suiteCheck) checkProfile(profile *suite.Profile) {
	ownCaptures := map[string]any{}
	c.checkHook(profile, c.suite.Own, "setup", c.suite.Own.Setup, ownCaptures)
	for _, part := range c.suite.Parts() {
		captures := ownCaptures
		if part != c.suite.Own {
			captures = maps.Clone(ownCaptures)
			c.checkHook(profile, part, "setup", part.Setup, captures)
		}
		for _, test := range part.Tests {
			rows := test.Rows
			if len(rows) == 0 {
				rows = []suite.Row{{}}
			}
			for _, row := range rows {
				c.checkCase(&layer.Case{Test: test, Suite: c.suite, Part: part, Profile: profile, Row: row}, maps.Clone(captures))
			}
		}
		c.checkHook(profile, part, "cleanup", part.Cleanup, maps.Clone(captures))
	}
}

func (c *suiteCheck) checkHook(profile *suite.Profile, part *suite.Part, key string, steps []*suite.Step, captures map[string]any) {
	tests := part.Tests
	if part == c.suite.Own {
		for _, used := range c.suite.Used {
			tests = slices.Concat(tests, used.Tests)
		}
	}
	if len(steps) == 0 || !slices.ContainsFunc(tests, func(t *suite.Test) bool { return t.Skip == "" }) {
		return
	}
	hook := &layer.Case{Test: &suite.Test{Settings: part.Defaults}, Suite: c.suite, Part: part, Profile: profile}
	newCaseCheck(c.server, hook, c.resultOf(steps[0], key+" of "+part.Name, part), captures).steps(steps)
}

func (c *suiteCheck) checkCase(one *layer.Case, captures map[string]any) {
	r := c.resultOf(one.Test, one.Name, one.Part)
	if one.Skip != "" {
		r.skipReason = one.Skip
		return
	}
	check, kind := newCaseCheck(c.server, one, r, captures), all.Layer(one.Layer)
	check.unmet = unmet(one)
	var reliance layer.Reliance
	if kind.Relies != nil {
		reliance = kind.Relies(one, c.server.Catalog)
	}
	if kind == all.Default {
		check.lists()
	}
	check.steps(slices.Concat(one.Steps, one.Cleanup, reliance.Steps))
	r.checked = r.checked || reliance.Names > 0
	for _, f := range reliance.Findings {
		check.missing("tools", f.Tool, f, yamltree.Pos{})
	}
	for _, given := range reliance.Arguments {
		check.givenArguments(given)
	}
}

// unmet names what a test requires beyond the rest of its file, if that is not there. What
// the whole file requires is taken to be for reaching the server, which is not needed here.
func unmet(c *layer.Case) string {
	for _, name := range c.Requires.Env {
		if !slices.Contains(c.Part.Defaults.Requires.Env, name) && c.Suite.Env.Get(name) == "" {
			return name
		}
	}
	for _, names := range c.Requires.Commands {
		if _, found := program.Parse(names).Find(c.Suite.Env, c.Part.Dir); !found && !slices.Contains(c.Part.Defaults.Requires.Commands, names) {
			return names
		}
	}
	return ""
}
