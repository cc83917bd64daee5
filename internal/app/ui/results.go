package ui

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// running is the status of a test that has begun.
const running engine.Status = "running"

// runs holds the run that is going on, and what earlier ones left.
type runs struct {
	// active is held for the whole of a run.
	active sync.Mutex

	mu               sync.Mutex
	interrupt, abort func()
	isStopping       bool
	// count is that of the runs that have begun.
	count    int
	progress engine.Progress
	last     map[testKey]*lastResult
	changes  map[string]*change
}

// A testKey names a test as the page does, with its secrets masked.
type testKey struct {
	File  string `json:"file"`
	Suite string `json:"suite"`
	Name  string `json:"name"`
}

// A lastResult stands for a test under all of its profiles, rows and revisions.
type lastResult struct {
	testKey
	Status engine.Status `json:"status"`
	Warned bool          `json:"warned"`
	// Facts is empty, like variants, until the test's suite has ended.
	Facts string `json:"facts"`

	// run is the count of runs when it was kept.
	run      int
	ended    engine.Status
	variants []*engine.TestResult
}

// add makes the result as grave as a further variant's.
func (r *lastResult) add(status engine.Status) {
	order := []engine.Status{engine.Skipped, engine.Passed, engine.Failed}
	if slices.Index(order, status) > slices.Index(order, r.ended) {
		r.ended = status
	}
	r.Status = r.ended
}

func (r *runs) begin(interrupt, abort func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.interrupt, r.abort = interrupt, abort
	r.count++
}

func (r *runs) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.interrupt, r.abort, r.isStopping, r.progress = nil, nil, false, engine.Progress{}
}

func (r *runs) isRunning() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.interrupt != nil
}

func (r *runs) advance(p engine.Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress = p
	if p.Test.File == "" {
		return
	}
	result := r.of(testKey{p.Test.File, p.Test.Suite, p.Test.Name})
	if p.Test.Status == "" {
		result.Status = running
	} else {
		result.add(p.Test.Status)
	}
}

func (r *runs) of(key testKey) *lastResult {
	if r.last[key] == nil {
		r.last[key] = &lastResult{testKey: key}
	}
	return r.last[key]
}

func (r *runs) forget(matches func(testKey) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.last, func(key testKey, _ *lastResult) bool { return matches(key) })
}

// keep replaces the statuses of a suite's tests with their whole results.
func (r *runs) keep(file string, finished *engine.SuiteResult) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A test that was reported as it ran may have become several of other names.
	maps.DeleteFunc(r.last, func(key testKey, result *lastResult) bool {
		return key.File == file && key.Suite == finished.Name && result.variants == nil
	})
	for _, test := range finished.Tests {
		key := testKey{file, finished.Name, test.Name}
		// Two suites of a file can have one name, and the second must not hide a failure of the first.
		if r.of(key).run != r.count {
			r.last[key] = &lastResult{testKey: key, run: r.count}
		}
		result := r.last[key]
		result.add(test.Status)
		result.variants = append(result.variants, test)
		result.Warned = result.Warned || slices.ContainsFunc(test.Findings, func(f engine.Finding) bool { return f.Severity == engine.Warning })
		result.Facts = factsOf(test)
		if len(result.variants) > 1 {
			result.Facts = printable.Count(len(result.variants), "result")
		}
	}
}

func factsOf(test *engine.TestResult) string {
	if test.Status == engine.Skipped {
		return printable.Clip(test.SkipReason, 80)
	}
	facts := []string{report.RanAs(test), test.Protocol, printable.Milliseconds(report.TimeMs(test))}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

type status struct {
	IsRunning  bool           `json:"isRunning"`
	IsStopping bool           `json:"isStopping"`
	Done       engine.Summary `json:"done"`
	Total      int            `json:"total"`
	Activity   string         `json:"activity"`
	Results    []lastResult   `json:"results"`
}

func (u *UI) status(context.Context, nothing) (status, error) {
	r := &u.runs
	r.mu.Lock()
	defer r.mu.Unlock()
	s := status{r.interrupt != nil, r.isStopping, r.progress.Done, r.progress.Total, r.progress.Activity, []lastResult{}}
	for _, result := range r.last {
		s.Results = append(s.Results, *result)
	}
	return s, nil
}

// stop works as Ctrl-C does: cleanup still runs, unless it is asked for twice.
func (u *UI) stop(context.Context, nothing) (nothing, error) {
	r := &u.runs
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.isStopping:
		r.abort()
	case r.interrupt != nil:
		r.isStopping = true
		r.interrupt()
	}
	return nothing{}, nil
}
