package matrix

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	refusal = lazy.Regexp(`(?i)denied|forbidden|unauthori[sz]ed|not (?:\w+ )?(?:authori[sz]ed|allowed|permitted|available|enabled|exposed|supported)|unavailable` +
		`|disabled|(?:switched|turned) off|disallowed|blocked|refus|restricted|permission|privilege|\bscopes?\b|read[ _-]?only|policy|toolset|\badmin|\brole\b`)
	validation = lazy.Regexp(`(?i)validat|invalid[ _](?:argument|param|input|type|value)|required|missing|must (?:be|have)|expected|additional propert`)
	// A message may say "missing scope" or "admin role required".
	lacksPermission  = lazy.Regexp(`(?i)denied|forbidden|unauthori[sz]ed|(?:missing|insufficient|requires?)(?: \S+){0,2} (?:scope|permission|privilege|role|access)|(?:scope|permission|privilege|role|access)s?(?: \S+){0,2} required`)
	mentionsArgument = lazy.Regexp(`(?i)validat|argument|param|propert|field`)
	ranTool          = lazy.Regexp(`(?i)not found|no such|does not exist|already exists`)
)

// checkOutOfScope calls a tool that the server must refuse.
func (m *matrix) checkOutOfScope(ctx context.Context, name suite.Name) {
	item := catalog.Find(m.Advertised, name.Text)
	listed := item != nil
	if !listed {
		item = catalog.Item{"name": name.Text}
	}
	t := exercise.NewTool(item)
	// It may run after all, so it is given none of the server's real data.
	t.Effect = exercise.Destroys
	try := (&exercise.Finder{Run: m.Run, Given: m.Given}).First(t)
	o := m.Call(ctx, t, try.Values)
	m.reportFaults(t, try.Values, o)
	report := func(rule finding.Rule, what string, details ...string) {
		f := t.Newf(rule, "%s", what).With(exercise.ArgumentsLine(try.Values), "reply: "+o.String())
		m.Report("", suite.Locate(f.With(details...), name.Pos))
	}

	cell, said := "NOT REFUSED", strings.ReplaceAll(o.Excerpt(), name.Text, "")
	invalid := validation().MatchString(said) && (mentionsArgument().MatchString(said) || !refusal().MatchString(said)) && !lacksPermission().MatchString(said)
	switch {
	case isUnknown(name.Text, o):
		cell = "refused"
		if !listed {
			cell = m.checkSpelling(name)
		}
	case o.Fatal():
	case o.Worked():
		report(outOfScopeRule, "is out of scope, but it ran")
	case o.Status == http.StatusUnauthorized, o.Status == http.StatusForbidden:
		cell = "refused"
	case o.Kind != exercise.Undecided && invalid && len(try.Unsafe) == 0:
		report(outOfScopeRule, "is out of scope, but only its arguments were refused", "if its scope is checked after them, give valid ones under arguments")
	case o.Kind != exercise.Undecided && refusal().MatchString(said):
		cell = "refused"
	case o.Kind != exercise.Undecided && ranTool().MatchString(said) && !strings.Contains(strings.ToLower(said), "tool"):
		report(outOfScopeRule, "is out of scope, but it ran and found nothing to act on")
	default:
		cell = "undecided"
		report(undecidedRule, "is out of scope and failed, but did not say that it was refused")
	}
	if cell == "refused" {
		m.MarkVerified(name.Text)
	}
	m.table.Rows = append(m.table.Rows, []string{name.Text, cell, none, "out of scope"})
}

// checkSpelling reports a name that the server does not know, since it may be misspelt, and returns its table cell.
func (m *matrix) checkSpelling(name suite.Name) string {
	others := slices.DeleteFunc(catalog.Names(m.Advertised), m.options.isOutOfScope)
	if meant, misspelt := exercise.Misspelling(name.Text, others); misspelt {
		f := m.Rules.UnknownName.Newf("No tool matches %s in outOfScope; did you mean %s?", name.Text, meant)
		m.Report("", suite.Locate(f.About(name.Text), name.Pos))
		return "MISSPELT"
	}
	f := unconfirmedRule.Newf("Tool %s is unknown to the server; check its spelling", name.Text)
	m.Report("", suite.Locate(f.About(name.Text), name.Pos))
	return "refused"
}
