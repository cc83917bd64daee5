// Package load repeats a test's steps from many sessions at once, and sums up
// their latencies and errors. A call is one run of all the steps.
package load

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	// maxOpening is how many sessions open or close at once.
	maxOpening = 64
	// maxFailures is how often in a row a session may break or fail to reopen.
	maxFailures = 8
	// firstPause follows a failure to reopen, and doubles with each.
	firstPause       = 10 * time.Millisecond
	progressInterval = 250 * time.Millisecond
	// gcBallast is allocated during a run, so that the garbage collector runs less often.
	gcBallast = 16 << 20
)

// A caller is one session with the server, or a fake in unit tests. One goroutine
// uses it at a time, and each method adds what it finds to the set.
type caller interface {
	// Open makes it ready for calls, and reports whether it is. It may follow Close.
	Open(context.Context, *finding.Set) bool
	// Call runs the steps and then their cleanup. It tells the masker of the
	// secrets that they mint or capture.
	Call(context.Context, *secret.Masker, *finding.Set) outcome
	// KeepTraffic puts the traffic of the last call in the report.
	KeepTraffic()
	// Close does nothing unless the session is open.
	Close(*finding.Set)
}

// An outcome is the result of a call, apart from its findings.
type outcome struct {
	// Ended is when the steps ended, before any cleanup.
	Ended time.Time
	// Broken means that the session must be opened anew.
	Broken bool
}

// A test is a load test that is ready to run.
type test struct {
	Options  *Options
	Sessions []caller
	// Scope has the variables that assertions see besides the metrics.
	Scope expression.Scope
	// Findings receives the findings, and Secrets the secrets that they may hold.
	Findings *finding.Set
	Secrets  *secret.Masker
	// Progress is told how far the run has come, a few times a second.
	Progress func(string)
}

// runLoad runs the test and closes its sessions. If ctx ends, the result has the
// calls that were finished by then, and nothing is judged by them.
func runLoad(ctx context.Context, t test) (map[string]float64, finding.Attachments) {
	r := &run{test: t, schedule: newSchedule(t.Options), tally: newTally(), recent: newRecentSecrets(len(t.Sessions))}
	stop := r.showProgress()
	if r.open(ctx) {
		r.callFromAll(ctx)
	}
	r.each(r.close)
	stop()
	r.recent.mergeInto(t.Secrets)
	if ctx.Err() == nil {
		r.judge()
	}
	if r.tally.calls == 0 {
		return nil, finding.Attachments{}
	}
	return r.metrics(), r.attachments()
}

// A run holds the state of a load test.
type run struct {
	test
	schedule schedule
	// opened counts the sessions that were ready at the start.
	opened atomic.Int64

	mu    sync.Mutex
	began time.Time
	// handedOut counts the calls that have been handed to a session.
	handedOut      int
	tally          *tally
	kinds          kinds
	recent         *recentSecrets
	reopened, lost int
}

// each calls do for every session, several at a time.
func (r *run) each(do func(caller)) {
	var group errgroup.Group
	group.SetLimit(maxOpening)
	for _, s := range r.Sessions {
		group.Go(func() error { do(s); return nil })
	}
	_ = group.Wait() // None returns an error.
}

// open opens every session before any call, so that starting is not measured
// and all begin with the same request id. It gives up at the first failure.
func (r *run) open(ctx context.Context) bool {
	var failed atomic.Bool
	r.each(func(s caller) {
		if failed.Load() || ctx.Err() != nil {
			return
		}
		found := r.Findings.Empty()
		if s.Open(ctx, found) {
			r.opened.Add(1)
		} else if !failed.Swap(true) {
			s.KeepTraffic()
		}
		r.note(found, outsideCalls)
	})
	return int(r.opened.Load()) == len(r.Sessions)
}

func (r *run) close(s caller) {
	found := r.Findings.Empty()
	s.Close(found)
	r.note(found, outsideCalls)
}

// note counts findings that belong to no call.
func (r *run) note(found *finding.Set, during phase) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kinds.add(found, during) {
		r.recent.keep()
	}
}

func (r *run) showProgress() (stop func()) {
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				r.Progress(r.progress())
			case <-done:
				return
			}
		}
	})
	return func() { close(done); showing.Wait() }
}

func (r *run) progress() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.began.IsZero() {
		return fmt.Sprintf("%d/%d sessions open", r.opened.Load(), len(r.Sessions))
	}
	t, elapsed := r.tally, time.Since(r.began)
	done := fmt.Sprintf("%d/%d calls", t.calls, r.Options.Calls)
	if limit := r.Options.Duration; limit > 0 {
		done = fmt.Sprintf("%s of %s, %s", min(elapsed.Truncate(time.Second), limit), limit, printable.Count(t.calls, "call"))
	}
	return fmt.Sprintf("%s, %.0f/s, p95 %s, %d failed", done, float64(t.calls)/elapsed.Seconds(), showTime(t.percentile(95)), t.failed)
}
