package step

import (
	"errors"
	"fmt"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// Explain turns an error from a session, a launch or a template into findings at pos.
func Explain(err error, pos yamltree.Pos) []finding.Finding {
	if inTemplate, ok := errors.AsType[*template.Error](err); ok {
		return located(variableRule.Newf("Cannot fill in %v", inTemplate), inTemplate.Pos)
	}
	failure, ok := errors.AsType[*session.Failure](err)
	if !ok {
		return located(variableRule.Newf("Cannot fill in the value: %v", err), pos)
	}
	return LocateAll(append([]finding.Finding{failure.Finding}, failure.Observed...), pos)
}

// LocateAll returns the findings, pointed at pos unless they have a place.
func LocateAll(findings []finding.Finding, pos yamltree.Pos) []finding.Finding {
	var all []finding.Finding
	for _, f := range findings {
		all = append(all, suite.Locate(f, pos))
	}
	return all
}

// CheckLatency adds a finding if a duration exceeds a limit, which may be unset.
func CheckLatency(found *finding.Set, took time.Duration, limit suite.Limit) {
	if limit.Duration > 0 && took > limit.Duration {
		// Round up, so that the message never reads "took 2000, limit 2000".
		f := latencyRule.Newf("Took %d ms, limit %g ms", (took+time.Millisecond-1)/time.Millisecond, Milliseconds(limit.Duration))
		found.Add(suite.Locate(f, limit.Pos))
	}
}

// Milliseconds is a duration as reports and assertions have it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// InCleanup returns a copy of the findings that says where they came from.
func InCleanup(found *finding.Set) *finding.Set {
	marked := *found
	marked.Items = make([]finding.Finding, len(found.Items))
	for i, f := range found.Items {
		marked.Items[i] = f.With("this was in cleanup")
	}
	return &marked
}

// InFlow adds to a finding each place from which its step was reached.
func InFlow(f finding.Finding, call *suite.FlowCall) finding.Finding {
	for ; call != nil; call = call.Outer {
		f = f.With(fmt.Sprintf("in the flow %s, run at %s:%d:%d", call.Name, call.Pos.File.Path, call.Pos.Line, call.Pos.Column))
	}
	return f
}

// located returns one finding, pointed at pos, as a list.
func located(f finding.Finding, pos yamltree.Pos) []finding.Finding {
	return []finding.Finding{suite.Locate(f, pos)}
}
