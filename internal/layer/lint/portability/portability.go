// Package portability checks declarations that MCP allows against the limits
// of the hosts and model APIs that receive them. The limits are in limits.go.
package portability

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// Hosts lists the names that a spec may use.
func Hosts() []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.name
	}
	return names
}

// Rules returns the family's rules. What one of the named hosts is known to
// reject is an error.
func Rules(named []string) []pass.Rule {
	all := []rule{
		nameCharacters, nameTooLong, prefixedNameTooLong, propertyKey, tooManyTools, descriptionTooLong,
		arrayWithoutItems, rootCombinator, dialect, booleanSubschema, localRef, patternSyntax, noProperties,
		nonStringEnum, undefinedRequired, objectKeywords, schemaSubset, outputSchemaDraft7, outputRoot,
		strictMode, implicitHints,
	}
	rules := make([]pass.Rule, len(all))
	for i, r := range all {
		rules[i].Rule = r.Rule
		if r.tool != nil {
			rules[i].Tool = func(p *pass.Pass, t *pass.Tool) { r.tool(checker{p, named, t}, t) }
		}
		if r.server != nil {
			rules[i].Server = func(p *pass.Pass) { r.server(checker{p, named, nil}) }
		}
	}
	return rules
}

type rule struct {
	finding.Rule
	tool   func(checker, *pass.Tool)
	server func(checker)
}

// A checker turns broken limits into findings, for one tool or for the server.
type checker struct {
	*pass.Pass
	named []string
	tool  *pass.Tool
}

// A violation is a place in the declarations that breaks some limits.
type violation struct {
	field string
	// what continues "Tool NAME ", or is a whole clause about the server.
	what     string
	evidence string
}

func (c checker) checks(h host) bool { return !h.optIn || slices.Contains(c.named, h.name) }

func (c checker) severity(l limit) finding.Severity {
	switch {
	case l.caveat != "" || l.outcome != losesAll && l.outcome != losesTool:
		return finding.Note
	case slices.Contains(c.named, l.host.name):
		return finding.Error
	default:
		return finding.Warning
	}
}

// report makes one finding, with the highest severity of the broken limits.
func (c checker) report(v violation, broken ...limit) {
	broken = slices.DeleteFunc(slices.Clone(broken), func(l limit) bool { return !c.checks(l.host) })
	if len(broken) == 0 {
		return
	}
	slices.SortStableFunc(broken, func(a, b limit) int { return c.severity(a).Rank() - c.severity(b).Rank() })
	var f *finding.Finding
	if c.tool != nil {
		f = c.Report(c.tool, v.field, "%s: %s", v.what, consequence(broken))
	} else {
		f = c.ReportServer(v.field, "%s: %s", v.what, consequence(broken))
	}
	f.Severity = c.severity(broken[0])
	if where := broken[0].source.where; strings.HasPrefix(where, "https://") {
		f.Reference = where
	}
	if v.evidence != "" {
		f.Details = append(f.Details, v.evidence)
	}
	for _, l := range broken {
		f.Details = append(f.Details, l.String())
	}
}

// consequence says what the first host does, and which others do the same.
func consequence(broken []limit) string {
	first := broken[0]
	var titles []string
	for _, l := range broken {
		if l.outcome == first.outcome && (l.caveat == "") == (first.caveat == "") && !slices.Contains(titles, l.host.title) {
			titles = append(titles, l.host.title)
		}
	}
	words := outcomeWords[first.outcome]
	switch {
	case first.caveat != "":
		return printable.List(titles, "and") + " may " + words.plural
	case len(titles) > 1:
		return printable.List(titles, "and") + " " + words.plural
	default:
		return titles[0] + " " + words.singular
	}
}

// String gives the limit with its grade, date and source.
func (l limit) String() string {
	text := l.host.name + ": " + outcomeWords[l.outcome].singular
	if l.max > 0 {
		text += fmt.Sprintf(", limit %d", l.max)
	}
	if l.caveat != "" {
		text += "; " + l.caveat
	}
	return fmt.Sprintf("%s (%s, %s: %s)", text, l.source.grade, cmp.Or(l.source.date, "read "+collected), l.source.where)
}

// withCaveat returns the limit with a reason why it may not apply in this case.
func (l limit) withCaveat(caveat string) limit {
	l.caveat = caveat
	return l
}

// exceeded returns the first limit of each host that a size is over.
func exceeded(limits []limit, size int) []limit {
	var over []limit
	for _, l := range limits {
		if size > l.max && !slices.ContainsFunc(over, func(seen limit) bool { return seen.host == l.host }) {
			over = append(over, l)
		}
	}
	return over
}

// reportFirst makes one finding for all the nodes that match, at the first. It is
// for what a generator does throughout a schema, which one change would fix.
func (c checker) reportFirst(s *pass.Schema, match func(*pass.Node) bool, keyword, what string, broken ...limit) {
	var first *pass.Node
	count := 0
	for _, n := range s.Nodes {
		if match(n) {
			first = cmp.Or(first, n)
			count++
		}
	}
	if first == nil {
		return
	}
	v := at(first, keyword, what)
	if count > 1 {
		v.what += fmt.Sprintf(" (%d places)", count)
	}
	c.report(v, broken...)
}

// at is a violation at a node's keyword, or at the node itself if keyword is empty.
func at(n *pass.Node, keyword, what string) violation {
	if keyword == "" {
		return violation{n.Path, what, pass.Quote("schema", n.Value)}
	}
	return violation{n.Field(keyword), what, pass.Quote(keyword, n.Keywords[keyword])}
}
