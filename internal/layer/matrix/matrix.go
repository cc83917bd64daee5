// Package matrix checks that each of a server's tools, resources and prompts works, with no written cases.
package matrix

import (
	"context"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// Layer is the matrix key of a test.
var Layer = layer.Layer{Key: "matrix", Rules: Rules, Traits: layer.Traits{CallsTools: true}, Decode: decodeOptions, Relies: relies, New: layer.Simple(run)}

// A matrix holds the state of one attempt.
type matrix struct {
	*exercise.Finder
	options *options

	omissions map[*exercise.Tool][]omission
	table     finding.Table
	sources   sources
	// These count the tools that worked, and those for which no arguments were found.
	resolved, needingArguments int
	// checkedTask is set once an ended task has been checked. One is enough.
	checkedTask bool
}

func run(ctx context.Context, a *layer.Attempt) error {
	options := a.Options.(*options)
	started, err := exercise.Start(ctx, a, exercise.RulesOf(family), options.Permission)
	if err != nil {
		return err
	}
	defer started.Close()
	m := &matrix{
		Finder:  &exercise.Finder{Run: started},
		options: options, omissions: map[*exercise.Tool][]omission{},
		table: finding.Table{Title: "Tools", Columns: []string{"tool", "call", "required", "arguments from"}},
	}
	if err := m.UseGiven(options.Arguments); err != nil {
		return err
	}
	// Omit arguments before the first write, since a repeated write may be rejected as a duplicate.
	m.BeforeWrite = func(t *exercise.Tool, try *exercise.Try) { m.omitRequired(ctx, t, try) }
	m.Tools = slices.DeleteFunc(m.Tools, func(t *exercise.Tool) bool { return m.options.isOutOfScope(t.Name()) })
	m.Decision.Withheld = slices.DeleteFunc(m.Decision.Withheld, func(w permit.Withheld) bool { return m.options.isOutOfScope(w.Tool) })
	m.listNamedSources(ctx)
	m.checkNames()

	// The checks that repeat a call, and the resources, come before anything is destroyed.
	m.BeforeDestroy = func() {
		m.checkWorkingTools(ctx)
		m.checkSources(ctx)
	}
	before := m.watchLists(ctx)
	m.Find(ctx)
	m.checkTampering(ctx)
	m.checkListChanges(ctx, before)
	for _, t := range m.Tools {
		m.reportTool(ctx, t)
	}
	for _, name := range options.OutOfScope {
		m.checkOutOfScope(ctx, name)
	}
	m.Finish(ctx, m.table)
	a.Metrics["resolved"], a.Metrics["needsArguments"] = float64(m.resolved), float64(m.needingArguments)
	m.finishSources(ctx)
	return nil
}

// checkNames reports tools and arguments under arguments that the server does not have.
func (m *matrix) checkNames() {
	for _, entry := range m.options.Arguments {
		if m.checkSourceArguments(entry) {
			continue
		}
		name := entry.Tool.Text
		if catalog.Find(m.Advertised, name) != nil || !m.options.isOutOfScope(name) {
			m.CheckGiven(entry)
		}
		if at := slices.IndexFunc(m.Decision.Withheld, func(w permit.Withheld) bool { return w.Tool == name }); at >= 0 {
			withheld := m.Decision.Withheld[at]
			f := undecidedRule.Newf("Tool %s has arguments, but was not called: %s", name, withheld.Why).About(name)
			if withheld.Remedy != "" {
				f = f.With("to include it: " + withheld.Remedy)
			}
			m.Report("", suite.Locate(f, entry.Tool.Pos))
		}
	}
}

// reportFaults reports the faults of an outcome that do not depend on the arguments.
func (m *matrix) reportFaults(t *exercise.Tool, values map[string]any, o *exercise.Outcome) {
	for _, f := range m.Rules.Check(t, o) {
		m.Report("", f.With(exercise.ArgumentsLine(values)))
	}
}
