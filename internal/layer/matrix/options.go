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
	suite.Permission
	Arguments  []exercise.Given
	OutOfScope []suite.Name
	// Without are the capabilities to leave alone: resources, prompts or both.
	Without []string
}

func decodeOptions(d *decode.Decoder, n *yamltree.Node, t *suite.Test) any {
	if n.Kind == yamltree.Bool || !d.Object(n, keys) {
		return &options{}
	}
	m := &options{Permission: d.Permission(n), OutOfScope: d.ToolNames(n.Get("outOfScope"), "outOfScope")}
	for _, capability := range []string{"resources", "prompts"} {
		if !d.Boolean(n.Get(capability), capability, true) {
			m.Without = append(m.Without, capability)
		}
	}
	for _, name := range m.OutOfScope {
		if strings.ContainsAny(name.Text, "*?") {
			d.Errorf(name.Pos, "outOfScope takes whole names, as a pattern cannot match a tool that is not listed")
		}
	}
	m.Arguments = exercise.DecodeGiven(d, n.Get("arguments"))
	d.CheckTest(t, func(v decode.View) {
		for _, arguments := range m.Arguments {
			d.CheckTemplates(v, arguments.Values)
		}
	})
	return m
}

func relies(c *layer.Case, declared *catalog.Catalog) layer.Reliance {
	o := c.Options.(*options)
	var ofSources []layer.Arguments
	sources, tools := slices.Concat(source.Templates(declared.ResourceTemplates), source.Prompts(declared.Prompts)), catalog.Names(declared.Tools)
	ofTools := slices.DeleteFunc(slices.Clone(o.Arguments), func(given exercise.Given) bool {
		name := given.Tool.Text
		if slices.Contains(tools, name) {
			return false
		}
		at := slices.IndexFunc(sources, func(s *source.Source) bool { return s.ID == name })
		if at >= 0 {
			ofSources = append(ofSources, layer.Arguments{Of: sources[at].String(), Tool: sources[at].AsTool(), AsText: true, Values: given.Values})
		}
		return at >= 0 || slices.ContainsFunc(o.OutOfScope, func(n suite.Name) bool { return n.Text == name })
	})
	r := exercise.RulesOf(family).Reliance(c, declared.Tools, o.Permission, ofTools)
	r.Arguments = append(r.Arguments, ofSources...)
	return r
}
