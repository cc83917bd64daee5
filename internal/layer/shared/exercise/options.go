package exercise

import (
	"fmt"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// Options are the keys that every layer which calls tools has: allow, deny and arguments.
type Options struct {
	suite.Permission
	Arguments []Given
}

// Given holds the arguments that a suite gives for one tool.
type Given struct {
	Tool   suite.Name
	Values *template.Template
}

// DecodeOptions reads those keys from a layer's map. The caller must queue CheckVariables.
func DecodeOptions(d *decode.Decoder, n *yamltree.Node) Options {
	o := Options{Permission: d.Permission(n)}
	for _, entry := range d.Entries(n.Get("arguments"), "arguments") {
		tool := suite.Name{Text: d.Name(entry.Key, "a tool's name"), Pos: entry.Key.Pos}
		o.Arguments = append(o.Arguments, Given{Tool: tool, Values: d.ObjectValue(entry.Value, "the arguments of "+tool.Text)})
	}
	return o
}

// CheckVariables reports the unknown variables in the arguments.
func (o Options) CheckVariables(d *decode.Decoder, v decode.View) {
	for _, given := range o.Arguments {
		d.CheckTemplates(v, given.Values)
	}
}

// UseGiven has the finder start from the suite's arguments. It evaluates them
// again after a restart, which has its own tmpdir and captures.
func (f *Finder) UseGiven(list []Given) error {
	f.Given = func(t *Tool) map[string]any { return f.GivenFor(t.Name()) }
	f.afterRestart = func() error { return f.evalGiven(list) }
	return f.evalGiven(list)
}

func (f *Finder) evalGiven(list []Given) error {
	f.givenByName = map[string]map[string]any{}
	for _, entry := range list {
		value, err := entry.Values.Eval(f.Attempt.Lease.Scope())
		if err != nil {
			return err
		}
		if value != nil && jsonvalue.Object(value) == nil {
			return &template.Error{Pos: entry.Values.Pos(), Err: fmt.Errorf("the arguments of %s: want a map, got %s", entry.Tool.Text, jsonvalue.Show(value))}
		}
		f.Attempt.Lease.Scope().Secrets().NoteSent(jsonvalue.Object(value))
		f.givenByName[entry.Tool.Text] = jsonvalue.Object(value)
	}
	return nil
}

// GivenFor returns the suite's arguments for a tool, a template or a prompt.
func (f *Finder) GivenFor(name string) map[string]any {
	return ReplaceIn(f.givenByName[name], f.Tmpdir, Tmpdir)
}

// CheckGiven reports a tool, or an argument among its values, that the server does not have.
func (f *Finder) CheckGiven(entry Given) {
	name := entry.Tool.Text
	tool := catalog.Find(f.Advertised, name)
	if tool == nil {
		f.reportUnmatched(permit.Unmatched{Name: entry.Tool, Key: "arguments"})
		return
	}
	input := arguments.Root(tool.Object("inputSchema"))
	for _, argument := range jsonvalue.Keys(f.givenByName[name]) {
		if !input.AllowsProperty(argument) {
			unknown := f.Rules.UnknownName.Newf("Tool %s has no argument %s%s", name, argument, suggest.Hint(argument, input.Properties()))
			f.Report(argument, suite.Locate(unknown.About(name), entry.Values.Node.KeyPos(argument)))
		}
	}
}

// Reliance looks up the tools that a test names under allow, deny and arguments.
func (r Rules) Reliance(c *layer.Case, tools []catalog.Item, o Options) layer.Reliance {
	reliance := layer.Reliance{Names: len(o.Allow) + len(o.Deny) + len(o.Arguments)}
	unmatched := permit.Decide(o.Permission, tools).Unmatched
	for _, entry := range o.Arguments {
		if tool := catalog.Find(tools, entry.Tool.Text); tool != nil {
			reliance.Arguments = append(reliance.Arguments, layer.Arguments{Of: "Tool " + entry.Tool.Text, Tool: tool, Values: entry.Values})
		} else {
			unmatched = append(unmatched, permit.Unmatched{Name: entry.Tool, Key: "arguments"})
		}
	}
	for _, name := range unmatched {
		reliance.Findings = append(reliance.Findings, r.Unmatched(name, tools, c.Profile))
	}
	return reliance
}

// Unmatched is the finding for a name that no tool has. Under a profile it is
// only a warning, since another profile may have the tool.
func (r Rules) Unmatched(name permit.Unmatched, tools []catalog.Item, profile *suite.Profile) finding.Finding {
	f := r.UnknownName.Newf("No tool matches %s in %s%s", name.Text, name.Key, suggest.Hint(name.Text, catalog.Names(tools)))
	if _, misspelt := Misspelling(name.Text, catalog.Names(tools)); profile.Name != "" && !misspelt {
		f = f.WithSeverity(finding.Warning).With("this is fine if only another profile has the tool")
	}
	return suite.Locate(f.About(name.Text), name.Pos)
}
