package step

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// check runs every check of a step on one outcome.
func (r *Runner) check(ctx context.Context, o *outcome, found *finding.Set) error {
	s := o.step
	add := func(findings ...finding.Finding) {
		for _, f := range findings {
			found.Add(suite.Locate(f.About(o.request.tool.Name()), s.Pos))
		}
	}
	if s.HasReply() {
		if o.exit == nil && o.hasResult() && o.reply.Result() == nil {
			return session.Unreadable(o.reply)
		}
		findings, err := o.checkError()
		if err != nil {
			return err
		}
		add(findings...)
		CheckLatency(found, o.latency, s.MaxLatency)
		// After a JSON-RPC error that nobody expected there is nothing to look at.
		if !o.hasResult() && s.Error == nil && found.Failed() {
			return nil
		}
	}

	// Captures come first, so that cleanup has them and secrets are known.
	var uncaptured []finding.Finding
	for _, capture := range s.Captures {
		value, err := capture.Eval(o.scopeOf(capture))
		if err != nil {
			uncaptured = append(uncaptured, suite.Locate(captureRule.Newf("Cannot capture %s", capture.Name).With(err.Error()), capture.Pos))
			continue
		}
		r.vars.Capture(capture.Name, value)
	}
	if !o.isError || s.Error != nil || !found.Failed() {
		add(uncaptured...)
	}
	for _, sample := range s.Samples {
		if sample.Matcher == suite.Snapshot {
			// No snapshot is saved from a step that has failed.
			if !found.Failed() {
				add(o.checkSnapshot(sample.Snapshot, r.Goldens)...)
			}
			continue
		}
		findings, err := o.checkSample(ctx, sample)
		if err != nil {
			return err
		}
		add(findings...)
	}
	for _, assertion := range s.Asserts {
		add(Assert(assertion, o.scopeOf(assertion))...)
	}
	return nil
}

// Assert evaluates an assertion, and explains it unless it holds.
func Assert(assertion suite.Expression, scope expression.Scope) []finding.Finding {
	holds, operands, err := assertion.Test(scope)
	if holds {
		return nil
	}
	source := printable.Clip(strings.Join(strings.Fields(assertion.String()), " "), 200)
	f := assertRule.Newf("Assertion failed: %s", source)
	if errors.Is(err, expression.ErrVacuous) {
		f = assertRule.Newf("Assertion checks nothing: %s", source).With(err.Error())
	} else if err != nil {
		f = assertRule.Newf("Assertion could not be evaluated: %s", source).With(err.Error())
	}
	for _, operand := range operands {
		f = f.With(operand.Source + " = " + operand.Shown)
	}
	return located(f, assertion.Pos)
}
