package matrix

import (
	"context"
	"fmt"
	"maps"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

// An omission is a call that lacked one required argument.
type omission struct {
	name   string
	values map[string]any
	*exercise.Outcome
}

// omitRequired leaves out each required argument in turn, once for each tool.
func (m *matrix) omitRequired(ctx context.Context, t *exercise.Tool, try *exercise.Try) {
	if _, done := m.omissions[t]; done {
		return
	}
	m.omissions[t] = nil
	for _, name := range t.Input.Required() {
		values := maps.Clone(try.Values)
		// One branch of a union may require what another does not.
		delete(values, name)
		if t.Accepts(values) {
			continue
		}
		if o := m.Call(ctx, t, values); o.Kind != exercise.Undecided {
			m.omissions[t] = append(m.omissions[t], omission{name, values, o})
		}
	}
}

// reportOmissions reports those that were not rejected, and returns the tool's cell.
func (m *matrix) reportOmissions(t *exercise.Tool) string {
	rejected := 0
	for _, o := range m.omissions[t] {
		if !o.Fatal() {
			m.reportFaults(t, o.values, o.Outcome)
		}
		// A refusal without isError has had its warning from reportFaults.
		if o.Kind == exercise.Rejected || o.LooksLikeError {
			rejected++
		} else {
			m.Report(o.name, withReply(omissionFinding(t, o.name, o.Outcome).With(exercise.ArgumentsLine(o.values)), o.Outcome))
		}
	}
	if len(m.omissions[t]) == 0 {
		return none
	}
	return fmt.Sprintf("%d of %d rejected", rejected, len(m.omissions[t]))
}

func omissionFinding(t *exercise.Tool, name string, o *exercise.Outcome) finding.Finding {
	newFinding := func(what string) finding.Finding {
		return t.Newf(requiredRule, "%s without its required argument %s", what, name)
	}
	switch o.Kind {
	case exercise.Crashed:
		return newFinding("crashed the server")
	case exercise.Hung:
		return newFinding("did not answer")
	case exercise.InternalError:
		return newFinding("had an internal error")
	case exercise.OtherError:
		return newFinding("gave neither isError nor -32602").WithSeverity(finding.Warning)
	}
	if t.Input.Property(name).Default() != nil {
		return newFinding("succeeded").WithSeverity(finding.Warning).With("it has a default, so it need not be under required")
	}
	return newFinding("succeeded")
}
