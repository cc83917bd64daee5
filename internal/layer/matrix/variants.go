package matrix

import (
	"context"
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// A call is a tool with arguments that it has answered.
type call struct {
	tool *exercise.Tool
	*exercise.Try
}

// answeredCalls has a call for each tool that has answered one, the harmless ones first.
func (m *matrix) answeredCalls() []call {
	var calls []call
	for _, t := range m.Tools {
		if best := m.Best(t); best != nil && best.Outcome != nil && !best.Fatal() && best.Kind != exercise.Undecided {
			calls = append(calls, call{t, best})
		}
	}
	rank := func(c call) int {
		if c.Worked() {
			return int(c.tool.Effect)
		}
		return int(c.tool.Effect + exercise.Destroys)
	}
	slices.SortStableFunc(calls, func(a, b call) int { return rank(a) - rank(b) })
	return calls
}

// checkWorkingTools repeats calls in the other ways in which a host may make
// them. A check that needs only one tool prefers one that reads.
func (m *matrix) checkWorkingTools(ctx context.Context) {
	calls := m.answeredCalls()
	if len(calls) == 0 {
		return
	}
	for _, c := range calls {
		// A fault is reported once, and an ordinary call shows it best.
		m.reportFaults(c.tool, c.Values, c.Outcome)
	}
	for i, c := range calls {
		reads := c.tool.Effect == exercise.Reads
		if c.Worked() && (reads || i == 0) {
			m.checkMeta(ctx, c)
		}
		if c.Worked() && len(c.Values) == 0 {
			m.checkOmitted(ctx, c)
		}
		if c.Worked() && reads {
			m.checkUnknownArgument(ctx, c)
			m.checkErrorReply(ctx, c)
			m.checkTask(ctx, c)
			m.checkEndedTask(ctx, c)
		}
		m.checkUTF8(ctx, c)
		if reads {
			m.omitRequired(ctx, c.tool, c.Try)
		}
	}
	m.checkLongLine(ctx, calls)
	m.checkLogs(ctx, calls)
	m.checkRunningCalls(ctx, calls)
}

// failureWithEdit makes a call with an edited request. It returns the outcome if
// that fails while the unedited call still works, and otherwise nil.
func (m *matrix) failureWithEdit(ctx context.Context, c call, edit func(*wire.Request)) *exercise.Outcome {
	o := m.CallEdited(ctx, c.tool, c.Values, edit)
	if o.Worked() || o.Kind == exercise.Undecided || !m.Call(ctx, c.tool, c.Values).Worked() {
		return nil
	}
	// Try again, since the tool may fail or be slow now and then.
	if o.Kind != exercise.Crashed && m.CallEdited(ctx, c.tool, c.Values, edit).Worked() {
		return nil
	}
	return o
}

func withReply(f finding.Finding, o *exercise.Outcome) finding.Finding {
	return f.With("reply: " + o.String()).WithStderr(o.Stderr)
}

func (m *matrix) checkMeta(ctx context.Context, c call) {
	if m.Reported(metaRule.ID, "", "") {
		return
	}
	o := m.failureWithEdit(ctx, c, func(r *wire.Request) {
		r.Params = session.WithMeta(r.Params, map[string]any{"progressToken": jsonvalue.Number(m.Calls)})
	})
	if o != nil {
		m.Report("", withReply(metaRule.Newf("A call of %s fails once its _meta has a progressToken", c.tool.Name()), o))
	}
}

func (m *matrix) checkOmitted(ctx context.Context, c call) {
	if o := m.failureWithEdit(ctx, c, func(r *wire.Request) { delete(r.Params, "arguments") }); o != nil {
		m.Report("", withReply(c.tool.Newf(omittedRule, `works with "arguments": {}, but not with the key left out`), o))
	}
}

// checkUnknownArgument reports once for the server, since its tools usually share a validator.
func (m *matrix) checkUnknownArgument(ctx context.Context, c call) {
	const name = "no_such_filter"
	input := c.tool.Input
	if len(input.Properties()) == len(input.Required()) || input.AllowsProperty(name) || m.Reported(ignoredRule.ID, "", "") {
		return
	}
	values := maps.Clone(c.Values)
	values[name] = arguments.Word
	o := m.Call(ctx, c.tool, values)
	m.reportFaults(c.tool, values, o)
	if !o.Worked() || o.Text != c.Text {
		return
	}
	f := ignoredRule.Newf("Tool %s ignored an argument that it does not have", c.tool.Name()).With(exercise.ArgumentsLine(values))
	if input.Closed() {
		m.Report("", f.With("its schema has additionalProperties: false"))
	} else {
		m.Report("", f.WithSeverity(finding.Note))
	}
}

// checkErrorReply asks for something that does not exist, to see how the tool says so.
func (m *matrix) checkErrorReply(ctx context.Context, c call) {
	invented, unsafe := m.MakeSafe(c.tool, arguments.Example(c.tool.Object("inputSchema")))
	if len(unsafe) == 0 && !jsonvalue.Equal(invented, c.Values) && len(invented) > 0 {
		m.reportFaults(c.tool, invented, m.Call(ctx, c.tool, invented))
	}
}
