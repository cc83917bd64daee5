package load

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

// A scheduledCall has been handed to a session.
type scheduledCall struct {
	due     time.Duration
	secrets *secret.Masker
}

func (r *run) callFromAll(ctx context.Context) {
	// The live heap is so small that the collector would run every few hundred calls.
	// The ballast counts as heap, though its pages are never touched.
	defer runtime.KeepAlive(make([]byte, gcBallast))
	var working sync.WaitGroup
	r.mu.Lock()
	r.began = time.Now()
	// Each session gets its first call here, or a few quick ones could take all the calls.
	for _, s := range r.Sessions {
		if first, ok := r.nextCallAt(0); ok {
			working.Go(func() { r.work(ctx, s, first) })
		}
	}
	r.mu.Unlock()
	working.Wait()
}

func (r *run) nextCall() (scheduledCall, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.nextCallAt(time.Since(r.began))
}

func (r *run) nextCallAt(now time.Duration) (scheduledCall, bool) {
	due, ok := r.schedule.next(r.handedOut, now)
	if !ok {
		return scheduledCall{}, false
	}
	r.handedOut++
	return scheduledCall{due, r.recent.add()}, true
}

func (r *run) isOver() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, ok := r.schedule.next(r.handedOut, time.Since(r.began))
	return !ok
}

// work makes calls on one session until the run is over or the session lost.
func (r *run) work(ctx context.Context, s caller, next scheduledCall) {
	// Each request derives a context from this one. If the sessions shared it, they would contend for its lock.
	ctx, release := context.WithCancel(ctx)
	defer release()
	failures := 0
	for clock.Sleep(ctx, next.due-time.Since(r.began)) {
		broken := r.call(ctx, s, next)
		if broken {
			failures++
			if !r.reopen(ctx, s, &failures) {
				return
			}
		} else {
			failures = 0
		}
		var ok bool
		next, ok = r.nextCall()
		if !ok {
			return
		}
	}
}

func (r *run) call(ctx context.Context, s caller, scheduled scheduledCall) (broken bool) {
	found, started := r.Findings.Empty(), time.Since(r.began)
	result := s.Call(ctx, scheduled.secrets, found)
	c := call{due: started, started: started, ended: result.Ended.Sub(r.began), failed: found.Failed()}
	if r.schedule.rate > 0 {
		// The wait for a free session counts, or a stall would cost only one sample.
		c.due = scheduled.due
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	isShown := false
	// A call that we cut short says nothing about the server.
	if ctx.Err() == nil || !c.failed {
		r.tally.add(c)
		isShown = r.kinds.add(found, inCalls)
	}
	if r.tally.calls == 1 || c.failed && r.tally.failed == 1 {
		s.KeepTraffic()
		isShown = true
	}
	if isShown {
		r.recent.keep(scheduled.secrets)
	}
	return result.Broken
}

// reopen replaces a session that broke, and reports whether to go on with it.
func (r *run) reopen(ctx context.Context, s caller, failures *int) bool {
	r.close(s)
	for pause := firstPause; ctx.Err() == nil && !r.isOver(); pause *= 2 {
		if *failures >= maxFailures {
			r.count(&r.lost)
			return false
		}
		found := r.Findings.Empty()
		if s.Open(ctx, found) {
			r.note(found, outsideCalls)
			r.count(&r.reopened)
			return true
		}
		r.note(found, inReopening)
		*failures++
		r.close(s)
		clock.Sleep(ctx, pause)
	}
	return false
}

// count increments one of the counters that mu guards.
func (r *run) count(counter *int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*counter++
}
