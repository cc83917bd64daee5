// Package engine runs suites against their servers and reports what it found.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/host/runfiles"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/spec"
)

// minJobs suits work that mostly waits for servers.
const minJobs = 4

// Options say which tests to run and how. The zero value runs them all.
type Options struct {
	// Run, if not nil, leaves out the tests whose names it does not match.
	Run *regexp.Regexp
	// Tags, if not empty, leaves out the tests that have none of them, and
	// SkipTags those that have any.
	Tags, SkipTags []string
	// Protocol is the revision, or "newest", for tests that pin none themselves.
	Protocol string
	// OnBlocked, if "fail" or "skip", replaces each suite's own.
	OnBlocked string
	// Shard, if not nil, leaves out the suites of the other shards.
	Shard *Shard
	// Jobs is how many files run at once. 0 chooses.
	Jobs int
	// FailFast skips the tests that have not started when one fails.
	FailFast bool
	// Strict makes errors of warnings.
	Strict bool
	// Update rewrites contracts, snapshots and the baseline.
	Update bool
	// KeepMissing does not write a contract or snapshot that is missing, for
	// runs after which nobody would review it. Its test fails all the same.
	// Nor is lint's judge asked for a verdict that is missing.
	KeepMissing bool
	// Review, if not nil, is given each contract or snapshot that is missing or has
	// changed, as Update would write it. None is written then. Calls may overlap.
	Review func(file string, content []byte)
	// PublicOnly refuses loopback, private and link-local addresses.
	PublicOnly bool

	// Eval says whether evals call models. By default they replay, and call none. It does not bind lint's judge.
	Eval EvalMode
	// Models, if not empty, leaves out the evals' cases on other models.
	Models []string
	// Baseline, if set, is the file against which each model's health is held.
	Baseline string

	// Trace, if not nil, is sent all traffic as JSON lines, a suite at a time.
	Trace io.Writer
	// Progress, if not nil, is called as tests start and end, and Finished with
	// each suite, in order. No two calls overlap.
	Progress func(Progress)
	Finished func(*SuiteResult)
	// Failing, if not nil, is told of a failed test at once, long before its
	// suite may end. Its calls overlap neither of those.
	Failing func(Failure)
	// Masker, if not nil, is called before any test with the function that hides
	// the run's secrets, for text that the caller shows beside the results.
	Masker func(mask func(string) string)
	// Abort, once closed, ends the tests and their cleanup and kills servers.
	// Ending the context only stops the tests.
	Abort <-chan struct{}
}

// An EvalMode says where the conversations that evals grade come from.
type EvalMode = layer.ModelMode

// The modes. The zero EvalMode is EvalReplay.
const (
	// EvalReplay grades recordings. It calls no model and no tool.
	EvalReplay = layer.Replay
	// EvalRecord calls the models, and saves recordings beside the spec.
	EvalRecord = layer.Record
	// EvalLive calls the models, and saves nothing.
	EvalLive = layer.Live
)

// Progress is how far a run has come.
type Progress struct {
	Done  Summary
	Total int
	// Activity is what most recently began.
	Activity string
	// Test is set in the one call that tells of a test's start or end.
	Test TestProgress
}

// A TestProgress is a test that has begun or, if it has a Status, ended. The
// suite's result may still change that status.
type TestProgress struct {
	File, Suite, Name string
	Status            Status
}

// A Failure is the first word of a failed test. It quotes nothing of the
// server's, which a later test may yet show to be a secret.
type Failure struct {
	// Name, Variant, Layer and TraceID are as in the TestResult to come.
	Name, Variant, Layer, TraceID string
	// Rule is the id of its first error.
	Rule string
}

// Run runs the suites. The error is for bad options, such as an unknown tag, a
// snapshot that would overwrite an input, or a trace that could not be written.
// Whatever a server does is in the report. If ctx ends, cleanup still runs and
// the remaining tests are reported as skipped. No process outlives the call.
func Run(ctx context.Context, suites []*spec.Suite, options Options) (*Report, error) {
	began := time.Now()
	r, err := newRun(suites, options)
	if err != nil {
		return nil, err
	}
	report := &Report{Version: ReportVersion, Shard: r.Shard, Suites: []*SuiteResult{}}
	files, err := r.plan(suites)
	if err != nil {
		return nil, err
	}
	if r.Shard != nil {
		files, report.ShardFiles = r.Shard.split(suites, files)
	}
	r.progress.Total = countCases(files)
	if r.Masker != nil {
		r.Masker(r.secrets.Mask)
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	go func() {
		select {
		case <-options.Abort:
			interrupt()
		case <-ctx.Done():
		}
	}()

	go r.start(ctx, files)
	var traceErr error
	for _, file := range files {
		for _, plan := range file {
			<-plan.done
			traceErr = cmp.Or(traceErr, r.publish(plan, report))
		}
	}
	report.Interrupted = ctx.Err() != nil
	report.DurationMs = step.Milliseconds(time.Since(began))
	return report, traceErr
}

// A run is what all suites share.
type run struct {
	Options
	protocol revision.Revision
	settings layer.Settings
	hosts    host.Options
	// secrets starts with what the loader knew, and learns the rest. The loaded suites stay as they are.
	secrets *secret.Masker
	failed  atomic.Bool
	// machine is held for reading by each test, and for writing by one that runs alone.
	machine sync.RWMutex

	// mu orders the calls of Progress, Finished and Failing.
	mu       sync.Mutex
	progress Progress
}

func newRun(handles []*spec.Suite, o Options) (*run, error) {
	r := &run{Options: o, secrets: &secret.Masker{}}
	r.settings = layer.Settings{Mode: cmp.Or(o.Eval, EvalReplay), Models: o.Models, Baseline: o.Baseline, Update: o.Update, Selects: r.selects}
	r.hosts = host.Options{
		PublicOnly: o.PublicOnly, Strict: o.Strict, Goldens: step.Goldens{Update: o.Update, KeepMissing: o.KeepMissing, Review: o.Review},
		Checks: all.ProtocolChecks(&r.settings.Schemas), Abort: o.Abort,
	}
	if o.Trace != nil {
		r.hosts.TraceSize = &atomic.Int64{}
	}
	suites := make([]*suite.Suite, len(handles))
	for i, handle := range handles {
		suites[i] = suite.Of(handle)
		// The suites of one load share a masker.
		if i == 0 || suites[i].Secrets != suites[i-1].Secrets {
			r.secrets.Merge(suites[i].Secrets)
		}
	}
	err := cmp.Or(r.checkOptions(), all.CheckTags(handles, slices.Concat(o.Tags, o.SkipTags)), r.checkFiles(handles))
	for _, l := range all.Layers {
		if err == nil && l.Validate != nil {
			err = l.Validate(suites, &r.settings)
		}
	}
	return r, err
}

// checkFiles refuses a run that would overwrite one of its own files.
func (r *run) checkFiles(suites []*spec.Suite) error {
	files, err := runfiles.Of(suites, runfiles.Options{Update: r.Update, KeepMissing: r.KeepMissing, Record: r.Eval == EvalRecord, Baseline: r.Baseline})
	if err != nil {
		return err
	}
	return files.Check()
}

func (r *run) checkOptions() (err error) {
	if r.Protocol != "" {
		if r.protocol, err = revision.Parse(r.Protocol); err != nil {
			return err
		}
	}
	if r.OnBlocked != "" && r.OnBlocked != "fail" && r.OnBlocked != "skip" {
		return fmt.Errorf("on-blocked: want fail or skip, got %q", r.OnBlocked)
	}
	if r.Shard != nil && !r.Shard.valid() {
		return fmt.Errorf("there is no shard %s", r.Shard)
	}
	if r.Update && r.Review != nil {
		return errors.New("changes are either written by Update or given to Review")
	}
	if r.Jobs < 0 {
		return fmt.Errorf("jobs: want 1 or more, got %d", r.Jobs)
	}
	return nil
}

// start runs files in parallel, and the suites of one file in order.
func (r *run) start(ctx context.Context, files [][]*suitePlan) {
	var group errgroup.Group
	group.SetLimit(cmp.Or(r.Jobs, max(minJobs, runtime.GOMAXPROCS(0))))
	for _, file := range files {
		group.Go(func() error {
			for _, plan := range file {
				for i, profile := range plan.suite.Profiles {
					newProfileRun(ctx, r, plan, profile).run(ctx, plan.cases[i])
					plan.cases[i] = nil
				}
				close(plan.done)
			}
			return nil
		})
	}
}

// publish masks a finished suite. That waits until now because a test can
// reveal that something which an earlier one saw is a secret.
func (r *run) publish(plan *suitePlan, report *Report) error {
	secrets := r.secrets
	if len(plan.trace) > 0 || slices.ContainsFunc(plan.results, quotesTraffic) {
		secrets = secrets.WithSent()
	}
	result := &SuiteResult{Name: secrets.Mask(plan.suite.Name), File: plan.suite.File, Tests: plan.results, Coverage: plan.coverage}
	for i := range result.Coverage {
		result.Coverage[i].mask(secrets.Mask)
	}
	for _, test := range result.Tests {
		// A name must stay the same whether the test passes or fails, to be rerun and tracked.
		test.Name = r.secrets.Mask(test.Name)
		mask(test, secrets)
		report.Summary.Add(test.Status)
	}
	report.Suites = append(report.Suites, result)
	if r.Finished != nil {
		r.mu.Lock()
		r.Finished(result)
		r.mu.Unlock()
	}
	return writeTrace(r.Trace, plan, secrets)
}

// advance changes the progress and tells of it.
func (r *run) advance(change func(*Progress)) {
	if r.Progress == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Test = TestProgress{}
	change(&r.progress)
	r.Progress(r.progress)
}
