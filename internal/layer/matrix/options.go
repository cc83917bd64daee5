package matrix

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

var keys = decode.NewKeys("matrix", "allow", "deny", "arguments", "outOfScope", "resources", "prompts")

type options struct {
	exercise.Options
	OutOfScope []suite.Name
	// Without are the capabilities to leave alone: resources, prompts or both.
	Without []string
}

func decodeOptions(d *decode.Decoder, n *yamltree.Node, t *suite.Test) any {
	if n.Kind == yamltree.Bool || !d.Object(n, keys) {
		return &options{}
	}
	o := &options{Options: exercise.DecodeOptions(d, n), OutOfScope: d.ToolNames(n.Get("outOfScope"), "outOfScope")}
	for _, capability := range []string{"resources", "prompts"} {
		if !d.Boolean(n.Get(capability), capability, true) {
			o.Without = append(o.Without, capability)
		}
	}
	for _, name := range o.OutOfScope {
		if strings.ContainsAny(name.Text, "*?") {
			d.Errorf(name.Pos, "outOfScope takes whole names, as a pattern cannot match a tool that is not listed")
		}
	}
	d.CheckTest(t, func(v decode.View) { o.CheckVariables(d, v) })
	return o
}

func (o *options) isOutOfScope(tool string) bool {
	return slices.ContainsFunc(o.OutOfScope, func(name suite.Name) bool { return name.Text == tool })
}

func relies(c *layer.Case, declared *catalog.Catalog) layer.Reliance {
	o := c.Options.(*options)
	sources := slices.Concat(source.Templates(declared.ResourceTemplates), source.Prompts(declared.Prompts))
	ofTools := exercise.Options{Permission: o.Permission}
	var ofSources []layer.Arguments
	for _, given := range o.Arguments {
		name := given.Tool.Text
		isTool := catalog.Find(declared.Tools, name) != nil
		if s := findSource(sources, name); s != nil && !isTool {
			ofSources = append(ofSources, layer.Arguments{Of: s.String(), Tool: s.AsTool(), AsText: true, Values: given.Values})
		} else if isTool || !o.isOutOfScope(name) {
			ofTools.Arguments = append(ofTools.Arguments, given)
		}
	}
	r := exercise.RulesOf(family).Reliance(c, declared.Tools, ofTools)
	r.Arguments = append(r.Arguments, ofSources...)
	return r
}
