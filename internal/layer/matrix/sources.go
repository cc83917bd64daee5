package matrix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const (
	// maxSources bounds the resources that are read, and likewise the templates and the prompts.
	maxSources      = 100
	maxResourceSize = 8 << 20
	// maxFatalSources ends the reading, since each crash or hang costs a restart.
	maxFatalSources = 3
	// maxSourceRows is the longest table that is shown without -v.
	maxSourceRows = 20
)

// Where the values of a template or a prompt come from, beside the finder's sources.
const (
	fromCompletion = "completion"
	fromListing    = "resources/list"
)

// sources holds the resources, templates and prompts, and their results so far.
type sources struct {
	resources, templates, prompts []*source.Source
	// read are the resources whose content came.
	read     []*source.Source
	rows     [][]string
	fatal    int
	verified int
}

// list reads a list that the server declares, and reports why if it cannot.
func (m *matrix) list(ctx context.Context, list session.List) []catalog.Item {
	if m.Stopped || !m.Session.Identity.Declares(list.Capability) || slices.Contains(m.options.Without, list.Capability) {
		return nil
	}
	listing, err := m.Session.List(ctx, list)
	// A server may have resources and no templates, or the reverse.
	if listing.Refusal != nil && (list == session.Prompts || listing.Refusal.Code != wire.CodeNoMethod) {
		err = listing.Refusal
	}
	if err != nil && ctx.Err() == nil {
		m.Report(list.Method, undecidedRule.Newf("%s failed, so not all that it lists was tried", list.Method).With(err.Error(), "to leave these out: "+list.Capability+": false"))
		m.CheckAlive(ctx)
	}
	return listing.Items
}

// listNamedSources lists the templates and prompts, which the arguments key may name too.
func (m *matrix) listNamedSources(ctx context.Context) {
	m.sources.templates = source.Templates(m.list(ctx, session.ResourceTemplates))
	m.sources.prompts = source.Prompts(m.list(ctx, session.Prompts))
}

// checkSourceArguments reports the arguments that a template or a prompt lacks.
// It returns false if the entry is not for one.
func (m *matrix) checkSourceArguments(entry exercise.Given) bool {
	s := findSource(slices.Concat(m.sources.templates, m.sources.prompts), entry.Tool.Text)
	if s == nil || catalog.Find(m.Advertised, entry.Tool.Text) != nil {
		return false
	}
	names := catalog.Names(s.Arguments)
	for _, argument := range jsonvalue.Keys(m.GivenFor(s.ID)) {
		if !slices.Contains(names, argument) {
			f := m.Rules.UnknownName.Newf("%s has no argument %s%s", s, argument, suggest.Hint(argument, names))
			m.Report(f.Message, suite.Locate(f, entry.Values.Node.KeyPos(argument)))
		}
	}
	return true
}

func findSource(sources []*source.Source, id string) *source.Source {
	if at := slices.IndexFunc(sources, func(s *source.Source) bool { return s.ID == id }); at >= 0 {
		return sources[at]
	}
	return nil
}

// checkSources reads the resources and templates, and gets the prompts.
func (m *matrix) checkSources(ctx context.Context) {
	// Resources are listed only now, since the tools may have changed them.
	m.sources.resources = source.Resources(m.list(ctx, session.Resources))
	finder, restarts := m.ForSources(), m.Restarts
	for _, list := range [][]*source.Source{m.sources.resources, m.sources.templates, m.sources.prompts} {
		tried := 0
		for _, s := range source.Sample(list, maxSources) {
			if !m.Stopped && m.sources.fatal < maxFatalSources && !s.IsLargerThan(maxResourceSize) {
				tried++
				m.checkSource(ctx, finder, s)
			}
		}
		if tried < len(list) {
			remark := fmt.Sprintf("Not tried: %d of %s", len(list)-tried, printable.Count(len(list), strings.ToLower(string(list[0].Kind))))
			m.Attempt.Remarks = append(m.Attempt.Remarks, remark)
		}
	}
	if m.Restarts != restarts {
		m.Refresh(ctx)
	}
}

func (m *matrix) checkSource(ctx context.Context, finder *exercise.Finder, s *source.Source) {
	var given map[string]any
	if catalog.Find(m.Advertised, s.ID) == nil {
		given = m.GivenFor(s.ID)
	}
	suggested, completions := m.complete(ctx, s, given)
	try := finder.TrySource(ctx, s, m.knownValues(s, given, suggested))

	row := []string{s.ID, strings.ToLower(string(s.Kind)), m.sourceStatus(ctx, s, try), completions, argumentsFrom(try)}
	m.sources.rows = append(m.sources.rows, row)
}

// knownValues are the suite's, then the server's suggestions, then those of a listed resource that fits.
func (m *matrix) knownValues(s *source.Source, given, suggested map[string]any) []exercise.Choice {
	from := fromCompletion
	if len(given) == 0 && len(suggested) < len(s.Required()) {
		for _, resource := range m.sources.read {
			if values := s.Match(resource.ID); values != nil {
				from, suggested = fromListing, values
				break
			}
		}
	}
	var known []exercise.Choice
	for _, name := range jsonvalue.Keys(given) {
		known = append(known, exercise.Choice{Name: name, Value: given[name], Source: exercise.FromSuite})
	}
	for _, name := range jsonvalue.Keys(suggested) {
		known = append(known, exercise.Choice{Name: name, Value: suggested[name], Source: from, Guess: true})
	}
	return known
}

// complete asks for the completions of each argument. It returns the suggested values and the table's cell.
func (m *matrix) complete(ctx context.Context, s *source.Source, given map[string]any) (map[string]any, string) {
	if len(s.Arguments) == 0 || !m.Session.Identity.Declares("completions") {
		return nil, none
	}
	asked, answered, broken := 0, 0, false
	suggested := s.Complete(m.ExpandTmpdir(given), func(argument string, params map[string]any, hasContext bool) map[string]any {
		if broken {
			return nil
		}
		asked++
		o := m.Ask(ctx, "completion/complete", params)
		subject := fmt.Sprintf("Completion of %s in %s %s", argument, strings.ToLower(string(s.Kind)), s.ID)
		m.reportSourceFaults(subject, o)
		broken = o.Fatal()
		switch {
		case o.Worked():
			answered++
		case o.Kind == exercise.InternalError && hasContext && !s.IsRefusal(o.Excerpt()):
			m.Report(subject, completionRule.Newf("%s failed", subject).With("reply: "+o.String()))
		}
		return jsonvalue.Object(o.Value)
	})
	return suggested, fmt.Sprintf("%d of %d answered", answered, asked)
}

// finishSources adds the table and the metrics. It follows Finish.
func (m *matrix) finishSources(ctx context.Context) {
	a, rows := m.Attempt, m.sources.rows
	if len(rows) == 0 {
		return
	}
	a.Tables = append(a.Tables, finding.Table{
		Title: "Resources and prompts", Columns: []string{"name", "kind", "result", "completions", "arguments from"},
		Rows: rows, Detail: len(rows) > maxSourceRows,
	})
	a.Metrics["resources"] = float64(len(m.sources.resources) + len(m.sources.templates))
	a.Metrics["prompts"] = float64(len(m.sources.prompts))
	// Where there are tools, a test that verified none of them stays skipped.
	if len(m.Advertised) == 0 && m.Calls == 0 && ctx.Err() == nil {
		a.SkipReason = ""
		if m.sources.verified == 0 {
			a.SkipReason = "the server has no tools, and no resource or prompt could be verified"
		}
	}
}
