package matrix

import (
	"context"
	"slices"
	"strconv"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var hiddenError = lazy.Regexp(`(?i)internal (?:server )?error\W*$`)

// sourceStatus says whether a source works, in a word or two, and reports it if not.
func (m *matrix) sourceStatus(ctx context.Context, s *source.Source, try *exercise.Try) string {
	if try.Outcome == nil {
		return m.sourceNeedsArguments(s, try.Unsafe, "it was not asked for: a made-up address might name a real one")
	}
	var evidence []string
	if len(try.Values) > 0 {
		evidence = append(evidence, exercise.ArgumentsLine(try.Values))
	}
	m.reportSourceFaults(s.String(), try.Outcome, evidence...)
	evidence = append(evidence, "reply: "+try.String())
	rule, content := resourceRule, "contents"
	if s.Kind == source.Prompt {
		rule, content = promptRule, "messages"
	}
	report := func(severity finding.Severity, what string) string {
		m.Report(s.String(), rule.Newf("%s %s", s, what).WithSeverity(severity).With(evidence...))
		return "FAILED"
	}
	isGuessed := slices.ContainsFunc(try.Choices, func(c exercise.Choice) bool { return c.Guess && c.Source != fromCompletion })
	switch {
	case try.Kind == exercise.Crashed:
		return "CRASHED"
	case try.Kind == exercise.Hung:
		return "HUNG"
	case try.Worked() && len(jsonvalue.Array(try.Value, content)) > 0:
		m.markSourceVerified(s, try)
		return "ok"
	case s.NeedNotBeRead():
		return "not served"
	case try.Kind == exercise.Undecided, try.Failed() && !isGuessed && s.IsRefusal(try.Excerpt()):
		if !m.Stopped {
			m.Report(s.String(), undecidedRule.Newf("%s could not be tried", s).With(evidence...))
		}
		return "undecided"
	case try.Code == wire.CodeNoMethod && s.Kind == source.Prompt, try.Failed() && s.IsUnknown(try.Excerpt()):
		return report(finding.Error, "is listed, but the server does not know it")
	// SDKs hide any error of a source behind "Internal error", even that for a thing which does not exist.
	case isGuessed && try.AlwaysThrew && !hiddenError().MatchString(try.Text):
		return report(finding.Warning, "threw an exception on every value that was tried")
	case isGuessed:
		return m.sourceNeedsArguments(s, try.Guesses(), evidence...)
	case try.Worked():
		evidence = evidence[:len(evidence)-1]
		report(finding.Warning, "has no "+content)
		return "empty"
	case len(try.Guesses()) > 0:
		return report(finding.Warning, "fails on the values that its own completions suggest")
	case s.Kind == source.Resource && !s.IsIn(m.list(ctx, session.Resources)):
		return "no longer listed"
	// A prompt may need one of several optional arguments, and so may a template.
	case len(try.Values) == 0 && len(s.Arguments) > 0 && (try.Kind == exercise.Rejected || asksForMore().MatchString(try.Excerpt())):
		return m.sourceNeedsArguments(s, []string{s.Arguments[0].Name()}, evidence...)
	}
	return report(finding.Error, "is listed, but asking for it fails")
}

func (m *matrix) markSourceVerified(s *source.Source, try *exercise.Try) {
	m.sources.verified++
	m.Attempt.Lease.Coverage().Count(s.Request(m.ExpandTmpdir(try.Values)))
	if s.Kind == source.Resource {
		m.sources.read = append(m.sources.read, s)
	}
}

func (m *matrix) sourceNeedsArguments(s *source.Source, names []string, details ...string) string {
	key := s.ID
	if s.Kind == source.Template {
		key = strconv.Quote(key)
	}
	m.Report(s.String(), needsArgumentsRule.Newf("%s needs arguments", s).With(details...).With(argumentsAdvice(key, names)))
	return "needs arguments"
}

// reportSourceFaults reports what is wrong with an outcome, whatever the arguments were.
func (m *matrix) reportSourceFaults(subject string, o *exercise.Outcome, details ...string) {
	report := func(rule finding.Rule, what, evidence string) {
		m.Report(subject, rule.Newf("%s %s", subject, what).With(evidence).With(details...).WithStderr(o.Stderr))
	}
	switch {
	case o.Kind == exercise.Crashed:
		report(m.Rules.Crash, "crashed the server", o.Text)
	case o.Kind == exercise.Hung:
		report(m.Rules.Hang, "got no answer", o.Text)
	case o.Leak != "":
		report(m.Rules.Leak, "leaked "+o.Leak, "reply: "+o.Excerpt())
	}
	if o.Fatal() {
		m.sources.fatal++
	}
}
