// Package calls runs the tests that are written as steps, or check only the
// handshake and the tool list.
package calls

import (
	"context"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host/stub"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// Layer is that of a test with no other layer's key.
var Layer = layer.Layer{
	Key: "calls",
	Rules: func() []finding.Rule {
		return slices.Concat(session.Rules(), step.Rules(), []finding.Rule{stub.UnmatchedRule})
	},
	Traits: layer.Traits{HasSteps: true, CallsTools: true},
	New:    layer.Simple(run),
}

func run(ctx context.Context, a *layer.Attempt) error {
	if err := a.Lease.Start(ctx); err != nil {
		return err
	}
	runner := a.Lease.NewRunner(&a.Findings)
	// The start of a process is no part of the timeout.
	if a.Lease.IsStdio() || len(a.Steps) == 0 {
		if err := runner.Connect(ctx, a.Steps); err != nil {
			return err
		}
	}
	ctx, cancel := session.WithTimeout(ctx, step.Timeout(a.Timeout, a.Steps...))
	defer cancel()

	proceed, err := true, error(nil)
	if listsTools(a.Test) {
		proceed, err = runner.CheckTools(ctx, a.Test)
	}
	if err == nil {
		var listed bool
		listed, err = runner.CheckResourcesAndPrompts(ctx, a.Test)
		proceed = proceed && listed
	}
	if proceed {
		err = runner.Steps(ctx, a.Steps)
	}
	a.RanAs = runner.RanAs
	if err != nil {
		return err
	}
	a.Lease.CheckAnswers = runner.ReachedEnd(a.Steps)
	a.Latency = latency(a, runner)
	step.CheckLatency(&a.Findings, a.Latency, a.MaxLatency)
	return nil
}

// listsTools is false for a test of only resources or prompts, since its server may have no tools.
func listsTools(t *suite.Test) bool {
	readsTools := len(t.Steps) > 0 && t.Steps[0].Reads(suite.VarTools)
	return len(t.ExpectedTools)+len(t.ForbiddenTools) > 0 || t.Tier == suite.ToolsList && (readsTools || !t.ExpectsResourcesOrPrompts())
}

// latency is that of all requests on a fresh session, and of the test's own tier on a shared one.
func latency(a *layer.Attempt, runner *step.Runner) time.Duration {
	switch {
	case a.Lease.IsFresh():
		return handshakes(a) + runner.Listing + runner.Calling
	case a.Tier == suite.Handshake:
		return handshakes(a)
	case a.Tier == suite.ToolsList:
		return runner.Listing
	default:
		return runner.Calling
	}
}

func handshakes(a *layer.Attempt) (total time.Duration) {
	for s := range a.Lease.Sessions() {
		total += s.Handshake.Latency
	}
	return total
}
