package load

import (
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// judge adds the findings of a run whose sessions have all been closed.
func (r *run) judge() {
	if r.tally.calls == 0 {
		r.add(sessionsRule.Newf("No load was run, as only %d of %s became ready", r.opened.Load(), printable.Count(len(r.Sessions), "session")))
		r.addExamples(false)
		return
	}

	tolerated := r.judgeErrors()
	if r.lost > 0 {
		r.add(sessionsRule.Newf("Lost %d of %s", r.lost, printable.Count(len(r.Sessions), "session")).
			With(fmt.Sprintf("a session is given up once it has broken or failed to reopen %d times in a row", maxFailures)))
	} else {
		r.judgeRate()
	}
	r.addExamples(tolerated && r.lost == 0)
	for _, assertion := range r.Options.Asserts {
		r.Findings.Add(step.Assert(assertion, metricScope{r.metrics(), r.Scope})...)
	}
}

func (r *run) add(f finding.Finding) { r.Findings.Add(suite.Locate(f, r.Options.Pos)) }

// judgeErrors reports whether the failed calls are few enough.
func (r *run) judgeErrors() bool {
	t := r.tally
	switch {
	case t.errorRate() > r.Options.MaxErrorRate:
		r.add(errorsRule.Newf("%d of %s failed (%s), and maxErrorRate is %g", t.failed, printable.Count(t.calls, "call"), percent(t.errorRate()), r.Options.MaxErrorRate))
	case t.failed == t.calls:
		r.add(errorsRule.Newf("No call passed, of %d", t.calls))
	default:
		return true
	}
	return false
}

func (r *run) judgeRate() {
	t := r.tally
	if r.schedule.keptUp(t.calls, t.lastStart) {
		return
	}
	f := rateRule.Newf("Reached %s calls a second, and rate is %g", showRate(perSecond(t.calls, t.lastEnd)), r.Options.Rate)
	f = f.With("the last call started " + showTime(t.lastStart-r.schedule.timeFor(t.calls-1)) + " late")
	if missed := r.schedule.calls - t.calls; missed > 0 {
		f = f.With(fmt.Sprintf("%d of %d calls were never started, and are in no percentile", missed, r.schedule.calls))
	}
	r.add(f)
}

// addExamples reports the first finding of each kind, which has been judged already.
func (r *run) addExamples(tolerated bool) {
	earlier := slices.Clone(r.Findings.Items)
	for _, k := range r.kinds.sorted() {
		f := k.example.Finding
		// The test's first session has reported the faults of the handshake.
		if slices.ContainsFunc(earlier, func(e finding.Finding) bool { return e.ID == f.ID && e.Message == f.Message }) {
			continue
		}
		f = f.With(r.frequency(k))
		if k.isError() && tolerated && k.isTolerable() {
			f.Severity = finding.Note
		} else if k.isError() && tolerated && k.during == inCalls {
			f = f.With("maxErrorRate does not excuse this kind of error")
		}
		if k.isIgnored {
			r.Findings.Ignored = append(r.Findings.Ignored, finding.Ignored{Finding: f, Reason: k.example.Reason})
		} else {
			r.Findings.Items = append(r.Findings.Items, f)
		}
	}
}

func (r *run) frequency(k *kind) string {
	switch k.during {
	case inCalls:
		return fmt.Sprintf("seen in %d of %s", k.count, printable.Count(r.tally.calls, "call"))
	case inReopening:
		return "seen " + printable.Count(k.count, "time") + " in reopening a session"
	default:
		return "seen " + printable.Count(k.count, "time") + " as a session opened or closed"
	}
}

// A metricScope lays the metrics over a test's variables.
type metricScope struct {
	metrics   map[string]float64
	variables expression.Scope
}

func (s metricScope) Lookup(name string) (any, error) {
	if value, ok := s.metrics[name]; ok {
		return jsonvalue.From(value)
	}
	return s.variables.Lookup(name)
}
