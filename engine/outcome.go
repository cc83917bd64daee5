package engine

import (
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/host/traffic"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/step"
)

// An outcome is the result of a case's last attempt, with what the engine knows of them all.
type outcome struct {
	*layer.Result
	attempts      int
	flaky         bool
	traceID       string
	duration      time.Duration
	recent, trace []traffic.Event
}

func (o *outcome) status() Status {
	switch {
	case o.Findings.Failed():
		return Failed
	case o.Skipped():
		return Skipped
	default:
		return Passed
	}
}

// testResult returns the outcome as a report has it, not yet masked.
func (o *outcome) testResult() *TestResult {
	t := &TestResult{
		Name: o.Name, Variant: o.Variant(), Profile: o.Profile.Name, Layer: o.Layer, Status: o.status(),
		Protocol: string(o.Protocol), Attempts: o.attempts, TraceID: o.traceID,
		LatencyMs: step.Milliseconds(o.Latency), DurationMs: step.Milliseconds(o.duration),
		Metrics: o.Metrics, Findings: append([]Finding{}, o.Findings.Items...), Ignored: o.Findings.Ignored,
		Checks: o.Checks, Attachments: o.Attachments, RerunFlags: o.RerunFlags,
	}
	slices.SortStableFunc(t.Findings, func(a, b Finding) int { return a.Severity.Rank() - b.Severity.Rank() })
	t.Flaky = o.flaky && t.Status != Failed
	if t.Status == Skipped {
		t.SkipReason = o.SkipReason
	}
	if slices.ContainsFunc(o.RanAs, func(user string) bool { return user != "" }) {
		t.As = o.RanAs
	}
	if t.Metrics == nil {
		t.Metrics = map[string]float64{}
	}
	for _, e := range o.recent {
		t.Wire = append(t.Wire, WireEvent{step.Milliseconds(e.At), e.Kind, e.Excerpt()})
	}
	return t
}
