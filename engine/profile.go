package engine

import (
	"cmp"
	"context"

	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// cleanupTest names the result of a suite's failed cleanup.
const cleanupTest = "cleanup of the suite"

// A profileRun runs the tests of one suite under one profile, one after another.
type profileRun struct {
	shared  *run
	plan    *suitePlan
	suite   *suite.Suite
	profile *suite.Profile
	pool    *host.Pool
	// outcomes can gain findings until the pool is closed.
	outcomes []*outcome
	// commands holds those that tests require and that were found.
	commands map[string]bool
}

func newProfileRun(ctx context.Context, r *run, plan *suitePlan, profile *suite.Profile) *profileRun {
	pool := host.NewPool(ctx, plan.suite, profile, &r.hosts)
	return &profileRun{shared: r, plan: plan, suite: plan.suite, profile: profile, pool: pool, commands: map[string]bool{}}
}

func (p *profileRun) run(ctx context.Context, cases []layer.Case) {
	p.runCases(ctx, cases)
	p.finishLayers()
	p.closePool()
	if covered := p.pool.Coverage.Covered(); len(covered.Tools)+len(covered.Resources)+len(covered.Prompts) > 0 {
		covered.Server = cmp.Or(covered.Server, p.suite.Name)
		p.plan.coverage = append(p.plan.coverage, newCoverage(covered))
	}
	for _, o := range p.outcomes {
		result := o.testResult()
		p.plan.results = append(p.plan.results, result)
		p.plan.keepTrace(result, o.trace)
	}
	_, trace := p.pool.Recorder.End()
	p.plan.keepTrace(&TestResult{Name: cleanupTest, Variant: p.suite.Secrets.Mask(p.profile.Name)}, trace)
}

func (p *profileRun) runCases(ctx context.Context, cases []layer.Case) {
	// The masker is rebuilt when it is used after a new secret, and each test may mint one.
	var tests []TestProgress
	if p.shared.Progress != nil {
		suiteName := p.suite.Secrets.Mask(p.suite.Name)
		for _, c := range cases {
			tests = append(tests, TestProgress{File: p.suite.File, Suite: suiteName, Name: p.suite.Secrets.Mask(c.Name)})
		}
	}
	for i, c := range cases {
		p.shared.advance(func(progress *Progress) { progress.Activity, progress.Test = tests[i].Name, tests[i] })
		p.pool.Recorder.Begin()
		o := p.runCase(ctx, c)
		if len(o.More) > 0 && o.status() == Passed {
			p.shared.advance(func(progress *Progress) { progress.Total += len(o.More) - 1 })
			p.runCases(ctx, o.More)
		} else {
			p.add(o)
		}
		p.shared.advance(func(progress *Progress) { progress.Test, progress.Test.Status = tests[i], o.status() })
	}
}

func (p *profileRun) finishLayers() {
	byLayer := map[string][]*layer.Result{}
	for _, o := range p.outcomes {
		byLayer[o.Layer] = append(byLayer[o.Layer], o.Result)
	}
	for _, l := range all.Layers {
		if results := byLayer[l.Key]; len(results) > 0 {
			for _, more := range p.plan.runners[l.Key].Finish(results) {
				p.addUnplanned(more)
			}
		}
	}
}

func (p *profileRun) closePool() {
	p.pool.Recorder.Begin()
	found := p.pool.Close()
	if found.Failed() {
		p.addUnplanned(&layer.Result{Case: layer.Case{Test: &suite.Test{Name: cleanupTest}, Profile: p.profile}, Findings: *found})
		return
	}
	// Mere warnings go with the last test: as a result they would count as a pass.
	if len(p.outcomes) > 0 {
		p.outcomes[len(p.outcomes)-1].Findings.Merge(found)
	}
}

func (p *profileRun) addUnplanned(result *layer.Result) {
	o := &outcome{Result: result}
	if !result.Skipped() {
		o.attempts = 1
	}
	p.shared.advance(func(progress *Progress) { progress.Total++ })
	p.add(o)
}

// add keeps an outcome, with the traffic since the recorder began.
func (p *profileRun) add(o *outcome) {
	recent, trace := p.pool.Recorder.End()
	status := o.status()
	if status == Failed {
		o.recent = recent
		p.shared.failed.Store(true)
		p.tellFailing(o)
	}
	o.trace, p.outcomes = trace, append(p.outcomes, o)
	p.shared.advance(func(progress *Progress) { progress.Done.Add(status) })
}

func (p *profileRun) tellFailing(o *outcome) {
	if p.shared.Failing == nil {
		return
	}
	t, secrets := o.testResult(), p.suite.Secrets
	failure := Failure{Name: secrets.Mask(t.Name), Variant: secrets.Mask(t.Variant), Layer: t.Layer, TraceID: t.TraceID, Rule: t.Findings[0].ID}
	p.shared.mu.Lock()
	defer p.shared.mu.Unlock()
	p.shared.Failing(failure)
}

func (p *profileRun) announce(activity string) {
	p.shared.advance(func(progress *Progress) { progress.Activity = p.suite.Secrets.Mask(activity) })
}
