package matrix

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	// maxResult is about 25,000 tokens.
	maxResult = 100_000
	none      = "-"
)

var (
	unimplemented = lazy.Regexp(`(?i)\bnot ?(?:yet )?implemented|\bunimplemented`)
	blamesValue   = lazy.Regexp(`(?i)\b(?:not|no|none|unknown|invalid|must|expected|missing|denied|forbidden|deleted|deactivated|archived|expired|empty|only|unsupported|is a|40[0-4]|enoent|eisdir)\b|n't`)
	asksForMore   = lazy.Regexp(`(?i)\b(?:either|one of|at least|provide|specif|suppl|give|required|need|must|missing|argument|param)`)
	needsClient   = lazy.Regexp(`(?i)\b(?:elicit\w*|sampling|roots)\b.*\b(?:support|capab)|\b(?:support|capab).*\b(?:elicit\w*|sampling|roots)\b`)
)

// reportTool adds a tool's row to the table.
func (m *matrix) reportTool(ctx context.Context, t *exercise.Tool) {
	best := m.Best(t)
	if best == nil {
		m.table.Rows = append(m.table.Rows, []string{t.Name(), "not reached", none, none})
		return
	}
	for _, try := range m.Tries[t] {
		if try.Outcome != nil {
			m.reportFaults(t, try.Values, try.Outcome)
		}
	}
	call := m.callStatus(t, best)
	required := none
	// A tool that crashes on every call, or is unknown, cannot show how it treats a missing argument.
	if best.Outcome != nil && !best.Fatal() && !isUnknown(t.Name(), best.Outcome) {
		m.omitRequired(ctx, t, best)
		required = m.reportOmissions(t)
	}
	m.table.Rows = append(m.table.Rows, []string{t.Name(), call, required, argumentsFrom(best)})
}

// argumentsFrom is the table cell that says where each value came from.
func argumentsFrom(try *exercise.Try) string {
	var sources []string
	for _, c := range try.Choices {
		sources = append(sources, c.Name+": "+c.Source)
	}
	return cmp.Or(strings.Join(sources, ", "), none)
}

// callStatus says whether a tool works, in a word or two, and reports it if not.
func (m *matrix) callStatus(t *exercise.Tool, best *exercise.Try) string {
	if best.Outcome == nil {
		return m.needsArguments(t, best.Unsafe, "it was not called: a made-up address or process id might name a real one")
	}
	report := func(rule finding.Rule, what string) {
		m.Report("", t.Newf(rule, "%s", what).With(exercise.ArgumentsLine(best.Values), "reply: "+best.String()))
	}
	switch {
	case best.Kind == exercise.Crashed:
		return "CRASHED"
	case best.Kind == exercise.Hung:
		return "HUNG"
	case best.Kind == exercise.Undecided, best.Failed() && needsClient().MatchString(best.Excerpt()):
		report(undecidedRule, "could not be tried")
		return "undecided"
	case isUnknown(t.Name(), best.Outcome):
		report(unknownToolRule, "is advertised, but the server does not know it")
		return "UNKNOWN"
	case len(best.SchemaErrors) > 0:
		return "WRONG SHAPE"
	case best.LooksLikeError:
		return "error as success"
	case best.Worked():
		m.resolved++
		m.MarkVerified(t.Name())
		if best.Size > maxResult {
			m.Report("", t.Newf(oversizedRule, "returned %d KB of text", best.Size/1000).With(exercise.ArgumentsLine(best.Values)))
		}
		return "ok"
	case m.AlwaysThrew(t):
		report(m.Rules.ToolFails, "threw an exception on every valid call")
		return "FAILED"
	}
	if guesses := m.guesses(t, best); len(guesses) > 0 {
		return m.needsArguments(t, guesses, exercise.ArgumentsLine(best.Values), "reply: "+best.String())
	}
	report(m.Rules.ToolFails, "returned only errors, in "+printable.Count(len(m.Tries[t]), "call"))
	return "FAILED"
}

// guesses names the arguments whose values may have caused a tool's errors.
func (m *matrix) guesses(t *exercise.Tool, best *exercise.Try) []string {
	switch {
	case unimplemented().MatchString(best.Excerpt()):
		return nil
	// A write may be right to refuse a real thing, such as an order that has shipped.
	case t.Effect == exercise.Reads && failsOnRealData(best):
		return m.requestedArguments(t, best)
	case len(best.Guesses()) > 0 || len(m.GivenFor(t.Name())) > 0:
		return best.Guesses()
	}
	return m.requestedArguments(t, best)
}

// failsOnRealData reports whether a tool failed on the server's own values. Unless
// the value is an id of the right kind, an error that blames it is excused.
func failsOnRealData(try *exercise.Try) bool {
	switch confidence := try.Confidence(); {
	case confidence == exercise.SameKindID:
		return true
	case blamesValue().MatchString(try.Excerpt()):
		return false
	default:
		return confidence == exercise.SameKind || confidence == exercise.FromServer && try.Kind == exercise.InternalError
	}
}

// requestedArguments names the optional arguments that an error seems to ask for.
func (m *matrix) requestedArguments(t *exercise.Tool, best *exercise.Try) []string {
	if !asksForMore().MatchString(best.Excerpt()) {
		return nil
	}
	if hinted := m.OptionalInError(t); len(hinted) > 0 {
		return hinted
	}
	optional := t.Input.Properties()[len(t.Input.Required()):]
	return optional[:min(len(optional), 3)]
}

func (m *matrix) needsArguments(t *exercise.Tool, names []string, details ...string) string {
	m.needingArguments++
	m.Report("", t.Newf(needsArgumentsRule, "needs arguments").With(details...).With(argumentsAdvice(t.Name(), names)))
	return "needs arguments"
}

func argumentsAdvice(key string, names []string) string {
	return fmt.Sprintf("to test it: arguments: {%s: {%s: …}}", key, strings.Join(names, ": …, "))
}

// isUnknown reports whether the server says that it has no such tool, and not
// that the tool has found no such thing.
func isUnknown(tool string, o *exercise.Outcome) bool {
	if o.Worked() || o.Fatal() {
		return false
	}
	const quote = "[\"'`]?"
	name := quote + regexp.QuoteMeta(strings.ToValidUTF8(tool, "")) + quote
	const unknown = `(?:unknown|no such|unrecogni[sz]ed|unsupported|invalid|no handler for(?: the)?)`
	wordings := []string{
		`(?:` + unknown + ` (?:tool|function|method)(?: name| call)?|(?:tool|method|function|handler) not (?:found|registered)|no tool (?:named|called)):? +` + name + `(?:[^\w-]|$)`,
		`tool(?: named| with name)?:? +` + name + ` (?:was |is )?(?:not found|not registered|does not exist|unknown|disabled)`,
	}
	if !arguments.HasWord(tool, "tool") {
		wordings = append(wordings, `(?:`+unknown+` tool(?: name)?|tool not (?:found|registered))\W*$`)
	}
	return o.Code == wire.CodeNoMethod || slices.ContainsFunc(wordings, func(wording string) bool {
		matched, _ := regexp.MatchString(`(?i)\b`+wording, o.Excerpt()) // A name too long to compile matches nothing.
		return matched
	})
}
