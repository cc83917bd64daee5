package eval

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

func relies(c *layer.Case, declared *catalog.Catalog) layer.Reliance {
	e := c.Options.(*Options)
	r := layer.Reliance{Findings: e.unknownTools(declared.Tools, nil), Steps: slices.Concat(e.Steps, e.After, e.Cleanup)}
	for _, turn := range e.Turns {
		for _, call := range turn.Calls {
			r.Names++
			if at := slices.Index(catalog.Names(declared.Tools), call.Tool.Text); at >= 0 && call.Arguments != nil {
				r.Arguments = append(r.Arguments, layer.Arguments{Of: "Tool " + call.Tool.Text, Tool: declared.Tools[at], Values: call.Arguments, IsSample: true})
			}
		}
	}
	return r
}

// unknownTools reports the tools that the test names and a server lacks. A misspelt
// name in forbiddenCalls or deny would guard nothing.
func (e *Options) unknownTools(tools, appTools []catalog.Item) []finding.Finding {
	var found []finding.Finding
	names := catalog.Names(tools)
	add := func(key string, name suite.Name) {
		why := "the server does not advertise" + suggest.Hint(name.Text, names)
		if slices.Contains(catalog.Names(appTools), name.Text) {
			why = "is only for an app's view, and is not offered to the model"
		}
		found = append(found, suite.Locate(unknownToolRule.Newf("%s names %s, which %s", key, name.Text, why).About(name.Text), name.Pos))
	}
	// A profile may lack a tool on purpose, so only a near miss counts.
	isMisspelt := func(name suite.Name) bool {
		_, near := suggest.Nearest(name.Text, names)
		return near && !slices.ContainsFunc(append(catalog.Names(appTools), names...), name.Forbids)
	}
	for _, unmatched := range permit.Decide(e.Permission, tools).Unmatched {
		if isMisspelt(unmatched.Name) {
			add(unmatched.Key, unmatched.Name)
		}
	}
	for _, turn := range e.Turns {
		for _, call := range turn.Calls {
			if !slices.Contains(names, call.Tool.Text) {
				add("calls", call.Tool)
			}
		}
		for _, name := range turn.Forbidden {
			if isMisspelt(name) {
				add("forbiddenCalls", name)
			}
		}
	}
	return found
}
