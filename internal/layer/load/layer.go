package load

import (
	"context"
	"slices"
	"sync"

	"github.com/mcpspec/mcpspec/internal/host/traffic"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// Layer is the load key of a test.
var Layer = layer.Layer{
	Key: "load", Rules: Rules, Decode: decodeOptions, New: layer.Simple(runAttempt),
	Traits: layer.Traits{HasSteps: true, CallsTools: true, RunsAlone: true, Costly: func(layer.ModelMode) string { return "load tests" }},
}

// A target is what the clients of a load test share.
type target struct {
	*layer.Attempt
	steps  []*suite.Step
	limits *session.Limits

	mu sync.Mutex
	// traffic is that of the one call which the report and the trace show.
	traffic []traffic.Event
}

func runAttempt(ctx context.Context, a *layer.Attempt) error {
	t := &target{Attempt: a, steps: withLatencyLimit(a.Steps, a.MaxLatency), limits: &session.Limits{Timeout: step.Timeout(a.Timeout)}}
	// Each call cleans up after itself, which leaves nothing for the lease.
	lease := a.Lease
	lease.Cleanup, lease.Limits = nil, t.limits
	if err := lease.Start(ctx); err != nil {
		return err
	}
	// This finds the revision that all clients then speak.
	if err := lease.NewRunner(&a.Findings).Connect(ctx, a.Steps); err != nil {
		return err
	}

	options := a.Options.(*Options)
	clients := make([]caller, options.Sessions)
	for i := range clients {
		clients[i] = &client{target: t}
	}
	vars := lease.Scope()
	if lease.IsStdio() {
		clients[0] = &client{target: t, lease: lease}
	} else if lease.IsFresh() {
		// Detection may have used up a request id, and all sessions must begin with the same one.
		lease.Discard()
		if err := lease.Start(ctx); err != nil {
			return err
		}
	}

	resume := lease.Recorder().Suspend()
	a.Metrics, a.Attachments = runLoad(ctx, test{
		Options: options, Sessions: clients, Scope: vars, Findings: &a.Findings, Secrets: a.Suite.Secrets,
		Progress: func(progress string) { a.Progress(progress + "  " + a.Name) },
	})
	resume(t.traffic)

	a.Latency = t.limits.Slowest()
	if ctx.Err() != nil {
		a.SkipReason = layer.Interrupted
	}
	if lease.HasDied() {
		lease.Discard()
	}
	return nil
}

// withLatencyLimit gives the test's limit to each step that has no tighter one.
func withLatencyLimit(steps []*suite.Step, limit suite.Limit) []*suite.Step {
	steps = slices.Clone(steps)
	for i, s := range steps {
		if own := s.MaxLatency.Duration; limit.Duration > 0 && (own == 0 || own > limit.Duration) {
			limited := *s
			limited.MaxLatency, steps[i] = limit, &limited
		}
	}
	return steps
}
