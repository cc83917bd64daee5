package exercise

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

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
