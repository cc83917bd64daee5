package fuzz

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

var keys = decode.NewKeys("fuzz", "allow", "deny", "arguments", "only", "runs", "seed")

type options struct {
	exercise.Options
	// argumentsSource is the arguments key as it is written, for a test to paste.
	argumentsSource map[string]any
	// Only, unless it is empty, names the tools to fuzz. The others supply real data.
	Only []suite.Name
	// Runs is the number of generated calls for each tool, or 0 for the default.
	Runs int
	Seed int
	// hasSeed is set if the spec gives Seed.
	hasSeed bool
}

func decodeOptions(d *decode.Decoder, n *yamltree.Node, t *suite.Test) any {
	if n.Kind == yamltree.Bool || !d.Object(n, keys) {
		return options{}
	}
	o := options{Options: exercise.DecodeOptions(d, n), Only: d.ToolGlobs(n.Get("only"), "only"), Runs: d.Positive(n.Get("runs"), "runs")}
	o.Seed, o.hasSeed = d.Integer(n.Get("seed"), "seed")
	o.argumentsSource = map[string]any{}
	for _, given := range o.Arguments {
		if given.Values != nil {
			o.argumentsSource[given.Tool.Text] = d.PlainValue(given.Values.Node)
		}
	}
	d.CheckTest(t, func(v decode.View) { o.CheckVariables(d, v) })
	return o
}

func relies(c *layer.Case, declared *catalog.Catalog) layer.Reliance {
	o, rules := c.Options.(options), exercise.RulesOf(family)
	r := rules.Reliance(c, declared.Tools, o.Options)
	r.Names += len(o.Only)
	r.Findings = append(r.Findings, o.checkOnly(permit.Decide(o.Permission, declared.Tools), declared.Tools, c.Profile)...)
	return r
}

// checkOnly reports each entry of only that matches no tool which may be called.
func (o *options) checkOnly(decision permit.Decision, tools []catalog.Item, profile *suite.Profile) []finding.Finding {
	rules := exercise.RulesOf(family)
	var findings []finding.Finding
	for _, name := range permit.Unmatching("only", o.Only, catalog.Names(decision.Permitted)) {
		f := rules.Unmatched(name, tools, profile)
		if slices.ContainsFunc(decision.Withheld, func(w permit.Withheld) bool { return suite.MatchGlob(name.Text, w.Tool) }) {
			f = suite.Locate(rules.UnknownName.Newf("No tool that may be called matches %s in only", name.Text), name.Pos)
		}
		findings = append(findings, f)
	}
	return findings
}
