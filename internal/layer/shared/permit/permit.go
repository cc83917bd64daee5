// Package permit decides which tools may be called where mcpspec or a model
// chooses: those that match allow, and those that are trusted to be read-only,
// less those that match deny.
package permit

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

// A Decision divides a server's tools into permitted and withheld, keeping their order.
type Decision struct {
	Permitted []catalog.Item
	Withheld  []Withheld
	// Unmatched are the patterns that match no tool. A misspelling in deny
	// would permit the tool that it was meant to exclude.
	Unmatched []Unmatched
}

// Withheld is a tool that may not be called.
type Withheld struct {
	Tool, Why string
	// Remedy is the change to the spec that would include it, if one would.
	Remedy string
	// NeedsAllow is set if naming the tool under allow would include it.
	NeedsAllow bool
}

// Unmatched is a name in a spec that no tool has.
type Unmatched struct {
	suite.Name
	// Key is where it stands, such as allow.
	Key string
}

// Decide applies a permission to a server's tools.
func Decide(p suite.Permission, tools []catalog.Item) Decision {
	names := catalog.Names(tools)
	d := Decision{Unmatched: append(Unmatching("allow", p.Allow, names), Unmatching("deny", p.Deny, names)...)}
	// Where a name is listed twice, a call may reach either tool.
	untrusted := map[string]bool{}
	for _, tool := range tools {
		untrusted[tool.Name()] = untrusted[tool.Name()] || !TrustedReadOnly(tool)
	}
	seen := map[string]bool{"": true}
	for _, tool := range tools {
		name := tool.Name()
		if seen[name] {
			continue
		}
		seen[name] = true
		marked, _ := tool.Hint("readOnlyHint")
		switch denial := slices.IndexFunc(p.Deny, func(deny suite.Name) bool { return deny.Forbids(name) }); {
		case denial >= 0:
			d.Withheld = append(d.Withheld, Withheld{Tool: name, Why: "denied", Remedy: "take " + yamlwriter.Scalar(p.Deny[denial].Text) + " out of deny"})
		case !untrusted[name] || MatchesAny(p.Allow, name):
			d.Permitted = append(d.Permitted, tool)
		case marked:
			d.Withheld = append(d.Withheld, Withheld{name, "lint doubts its readOnlyHint", AllowLine(name), true})
		default:
			d.Withheld = append(d.Withheld, Withheld{name, "not marked read-only", AllowLine(name), true})
		}
	}
	return d
}

// Unmatching lists the patterns under a key that match none of the names.
func Unmatching(key string, patterns []suite.Name, names []string) []Unmatched {
	var list []Unmatched
	for _, pattern := range patterns {
		if !slices.ContainsFunc(names, func(name string) bool {
			return suite.MatchGlob(pattern.Text, name) || key == "deny" && pattern.Forbids(name)
		}) {
			list = append(list, Unmatched{pattern, key})
		}
	}
	return list
}

// MatchesAny reports whether any of the globs matches a tool's name.
func MatchesAny(patterns []suite.Name, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern suite.Name) bool { return suite.MatchGlob(pattern.Text, name) })
}

// AllowLine is the line of a spec that permits one tool and no other.
func AllowLine(tool string) string {
	return "allow: " + List(Literal(tool))
}

// Literal is the glob that matches one tool and no other.
func Literal(tool string) string {
	// A name in a suite may not be blank, hold <<, which starts a variable, or look like a regular expression.
	var glob strings.Builder
	for _, r := range tool {
		if strings.ContainsRune(`\*?[<^$|{+`, r) || unicode.IsSpace(r) {
			glob.WriteByte('\\')
		}
		glob.WriteRune(r)
	}
	return glob.String()
}

// Patterns returns the text of each name.
func Patterns(names []suite.Name) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return texts
}

// List writes globs as a YAML list on one line.
func List(patterns ...string) string {
	return "[" + strings.Join(yamlwriter.Scalars(patterns), ", ") + "]"
}

// Table lists the tools that may not be called.
func (d Decision) Table() finding.Table {
	table := finding.Table{Title: "Not called", Columns: []string{"tool", "why", "to include it"}}
	for _, w := range d.Withheld {
		table.Rows = append(table.Rows, []string{w.Tool, w.Why, w.Remedy})
	}
	return table
}
