package ui

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// An explorer keeps one server running between the page's requests.
type explorer struct {
	// busy is a lock whose wait can be given up.
	busy chan struct{}
	// key is equal for the suites that could share the pool, which may be nil.
	key     string
	pool    *host.Pool
	part    *suite.Part
	secrets *secret.Masker
	// survey is the last one. It can be read while the explorer is busy.
	survey atomic.Pointer[survey]
}

func (e *explorer) acquire(ctx context.Context) error {
	select {
	case e.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *explorer) release() { <-e.busy }

// acquireExplorer refuses during a run, which has the explorer until it ends.
func (u *UI) acquireExplorer(ctx context.Context) error {
	if u.runs.isRunning() {
		return errRunning
	}
	return u.explorer.acquire(ctx)
}

// close runs the suite's cleanup, and returns what went wrong in it.
func (e *explorer) close() *finding.Set {
	pool := e.pool
	if pool == nil {
		return &finding.Set{}
	}
	e.pool = nil
	return pool.Close()
}

func (u *UI) disconnect(ctx context.Context, _ nothing) (string, error) {
	e := &u.explorer
	if err := u.acquireExplorer(ctx); err != nil {
		return "", err
	}
	defer e.release()
	e.survey.Store(nil)
	return showFindings(e.close().Items, nil, e.secrets)
}

// A trial is how an experiment went.
type trial struct {
	Failed bool `json:"failed"`
	// Started means that the server is a new one, which has forgotten earlier calls.
	Started bool `json:"started"`
	// HTML has the findings and the messages on the wire.
	HTML string `json:"html"`
}

// try lends a lease to use, on the running server if it is the experiment's. The caller holds the explorer.
func (u *UI) try(x *experiment, use func(*host.Lease, *finding.Set) error) (trial, error) {
	e := &u.explorer
	var t trial
	if e.pool == nil || e.key != x.key {
		e.close()
		x.suite.Secrets = x.secrets
		e.pool = host.NewPool(u.ctx, x.suite, x.profile, &host.Options{
			Abort: u.options.Abort, Goldens: step.Goldens{KeepMissing: true}, Checks: all.ProtocolChecks(&schemacheck.Cache{}),
		})
		e.key, e.part, e.secrets, t.Started = x.key, x.part, x.secrets, true
	} else {
		e.secrets.Merge(x.secrets)
	}
	x.Session = suite.Shared
	want := host.Want{Test: x.Test, Part: e.part}
	if len(x.Rows) > 0 {
		want.Row = x.Rows[0]
	}
	if len(x.Protocols) > 0 {
		want.Revision = x.Protocols[len(x.Protocols)-1]
	}
	found := e.pool.NewFindings(e.part)
	e.pool.Recorder.Begin()
	lease := e.pool.Lease(want, found)
	err := use(lease, found)
	lease.Report(err)
	isBroken := slices.ContainsFunc(slices.Collect(lease.Sessions()), (*step.Session).Broken)
	lease.Release()
	events, _ := e.pool.Recorder.End()
	// A pool remembers a start that failed, and the user may have mended its cause.
	if _, isRefused := errors.AsType[*host.Failure](err); isRefused || isBroken {
		e.close()
	}

	var wire []engine.WireEvent
	for _, event := range events {
		wire = append(wire, engine.WireEvent{AtMs: step.Milliseconds(event.At), Kind: event.Kind, Text: e.secrets.Mask(event.Excerpt())})
	}
	t.Failed = found.Failed()
	t.HTML, err = showFindings(found.Items, wire, e.secrets)
	return t, err
}

// showFindings leaves out their places, as an experiment has no lines in the user's file.
func showFindings(findings []finding.Finding, wire []engine.WireEvent, secrets *secret.Masker) (string, error) {
	shown := slices.Clone(findings)
	for i := range shown {
		f := &shown[i]
		f.File, f.Line, f.Source = "", 0, ""
		suite.MaskFinding(f, secrets)
	}
	return report.HTMLDetails(&engine.TestResult{Findings: shown, Wire: wire}, "")
}
