package ui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

// A target is the server of one of a draft's suites.
type target struct {
	draft
	Suite   int    `json:"suite"`
	Profile string `json:"profile"`
}

// An explorer keeps one server running between the page's requests.
type explorer struct {
	// busy is a lock whose wait can be given up.
	busy chan struct{}
	// key is equal for the suites that could share the pool, which may be nil.
	key     string
	pool    *host.Pool
	part    *suite.Part
	secrets *secret.Masker
	// survey is the last one, of the suite and user that surveyKey stands for.
	survey    *survey
	surveyKey string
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
	if err := e.acquire(ctx); err != nil {
		return "", err
	}
	defer e.release()
	e.survey = nil
	return showFindings(e.close().Items, nil, e.secrets)
}

// An experiment is a test that is tried on the explored server, and is in no file.
type experiment struct {
	*suite.Test
	suite   *suite.Suite
	profile *suite.Profile
	key     string
	secrets *secret.Masker
}

// newExperiment loads a suite with one test in place of its own, so that their mistakes do not matter.
func (u *UI) newExperiment(t target, test map[string]any, mayFetch bool) (*experiment, error) {
	whole, err := u.load(t.draft, false)
	if err != nil {
		return nil, err
	}
	if test, err = u.restoreTest(test, whole.secrets); err != nil {
		return nil, err
	}
	text, err := yamlwriter.WithOnlyTest(whole.text, t.Suite, test)
	if err != nil {
		return nil, errors.New(whole.secrets.Mask(err.Error()))
	}
	s := u.withText(whole, text, mayFetch)
	if len(s.mistakes) > 0 {
		return nil, errors.New(s.secrets.Mask(s.mistakes.Error()))
	}
	if len(s.suites) == 0 {
		return nil, errors.New("the suite has none of the profiles that --profile names")
	}
	loaded := suite.Of(s.suites[0])
	at := max(slices.IndexFunc(loaded.Profiles, func(p *suite.Profile) bool { return p.Name == t.Profile }), 0)
	key := strings.Join([]string{t.Name, loaded.Profiles[at].Name, withoutTests(s.documents[0])}, "\n")
	return &experiment{loaded.Own.Tests[len(loaded.Own.Tests)-1], loaded, loaded.Profiles[at], key, s.secrets}, nil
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
		options := &host.Options{Abort: u.options.Abort, Goldens: step.Goldens{KeepMissing: true}, Checks: all.ProtocolChecks(&schemacheck.Cache{})}
		e.key, e.pool, e.secrets, t.Started = x.key, host.NewPool(u.ctx, x.suite, x.profile, options), x.secrets, true
		e.part = x.suite.Own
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
		suite.MaskFinding(f, cmp.Or(secrets, &secret.Masker{}))
	}
	return report.HTMLDetails(&engine.TestResult{Findings: shown, Wire: wire}, "")
}

// limit bounds what an experiment does once its server is up.
func (x *experiment) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return session.WithTimeout(ctx, step.Timeout(x.Timeout, x.Steps...))
}
