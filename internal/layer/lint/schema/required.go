package schema

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// maxSuggestions bounds the search for near names in one schema.
const maxSuggestions = 20

var requiredUndefined = pass.Rule{
	Rule: finding.Rule{
		ID: "schema.required-undefined", Severity: finding.Warning,
		Summary: "required names a property that the schema does not define. If no other is allowed, this is an error.",
		Reason:  "A model is not told what to put there, and with additionalProperties: false no value can be valid.",
		Fix:     "Define the property or take it out of required. It is often left over from a rename.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		for _, s := range t.Schemas() {
			checkRequired(p, t, s)
		}
	},
}

func checkRequired(p *pass.Pass, t *pass.Tool, s *pass.Schema) {
	var groups *valueGroups
	suggestions := 0
	for _, n := range s.Nodes {
		own := jsonvalue.Object(n.Keywords, "properties")
		for i, element := range jsonvalue.Array(n.Keywords, "required") {
			name, isText := element.(string)
			if _, defined := own[name]; defined || !isText {
				continue
			}
			if groups == nil {
				groups = groupByValue(s)
			}
			closed := n.Keywords["additionalProperties"] == false && !n.Has("patternProperties")
			if !closed && groups.defines(n, name) || n.Under == "not" || n.Under == "if" {
				continue
			}
			hint := ""
			suggestions++
			if suggestions <= maxSuggestions {
				hint = suggest.Hint(name, jsonvalue.Keys(own))
			}
			f := p.Report(t, jsonvalue.IndexPath(n.Field("required"), i), "requires %s, which its %s does not define%s", pass.Name(name), s.Field, hint)
			f.Details = quoteKeyword(n, "required")
			if closed {
				*f = f.With("additionalProperties is false, so no value fits")
			}
			if closed && n.Parent == nil {
				f.Severity = finding.Error
			}
		}
	}
}

// valueGroups joins the nodes that may describe the same value, through combinators
// and references, since one may require what another defines.
type valueGroups struct {
	// leader is the parent of a node in a union-find structure.
	leader map[*pass.Node]*pass.Node
	names  map[member]bool
	// open groups give a schema to names that they do not list.
	open map[*pass.Node]bool
}

type member struct {
	group *pass.Node
	name  string
}

func groupByValue(s *pass.Schema) *valueGroups {
	g := &valueGroups{leader: map[*pass.Node]*pass.Node{}, names: map[member]bool{}, open: map[*pass.Node]bool{}}
	for _, n := range s.Nodes {
		if n.InPlace() {
			g.join(n, n.Parent)
		}
		if target := s.Target(n); target != nil {
			g.join(n, target)
		}
	}
	// A branch may narrow a property that its parent defines.
	firstAt := map[member]*pass.Node{}
	for _, n := range s.Nodes {
		if n.Under == "properties" || n.Under == "items" {
			place := member{g.find(n.Parent), n.Key}
			if first := firstAt[place]; first != nil {
				g.join(n, first)
			} else {
				firstAt[place] = n
			}
		}
	}
	for _, n := range s.Nodes {
		group := g.find(n)
		for name := range jsonvalue.Object(n.Keywords, "properties") {
			g.names[member{group, name}] = true
		}
		unfollowed := n.Has("$dynamicRef") || n.Has("$ref") && s.Target(n) == nil
		if unfollowed || n.Has("patternProperties") || len(jsonvalue.Object(n.Keywords, "additionalProperties")) > 0 {
			g.open[group] = true
		}
	}
	return g
}

func (g *valueGroups) find(n *pass.Node) *pass.Node {
	if g.leader[n] == nil {
		return n
	}
	g.leader[n] = g.find(g.leader[n])
	return g.leader[n]
}

func (g *valueGroups) join(a, b *pass.Node) {
	a, b = g.find(a), g.find(b)
	if a != b {
		g.leader[a] = b
	}
}

func (g *valueGroups) defines(n *pass.Node, name string) bool {
	group := g.find(n)
	return g.open[group] || g.names[member{group, name}]
}
