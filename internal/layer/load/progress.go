package load

import (
	"fmt"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/text/printable"
)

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
