package monitor

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
)

// staggerStep separates the first runs of jobs that begin together.
const staggerStep = 100 * time.Millisecond

// A job runs one plan again and again, in a goroutine of its own, so that it
// neither overlaps itself nor waits for another.
type job struct {
	stop context.CancelFunc
	// edited asks for a run after a delay.
	edited chan time.Duration

	// These are guarded by Monitor.mu. The slice is replaced, never changed.
	plan    plan
	tests   []history.Test
	removed bool
	// ran is set once this process has recorded a run.
	ran bool
}

func (j *job) wake(delay time.Duration) {
	select {
	case j.edited <- delay:
	default:
	}
}

// runJob runs a job after delay, and then on its schedule until ctx ends.
func (m *Monitor) runJob(ctx context.Context, j *job, delay time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case delay = <-j.edited:
			continue
		case <-time.After(delay):
		}
		m.mu.Lock()
		p := j.plan
		m.mu.Unlock()

		began := time.Now()
		m.runAndRecord(ctx, j, p)
		if ctx.Err() != nil {
			return
		}
		delay = untilNext(p.key(), p.every, time.Now(), time.Since(began))
	}
}

func stagger(position int, every time.Duration) time.Duration {
	return time.Duration(position) * staggerStep % every
}

// untilNext is the wait for a job's next slot. Its slots are one interval
// apart, at a phase that its key gives, which spreads jobs out with no
// coordination. A slot that passed during the run is not made up for,
// and one within half an interval of the run's start is left out.
func untilNext(key string, every time.Duration, now time.Time, sinceStart time.Duration) time.Duration {
	hash := sha256.Sum256([]byte(key))
	phase := time.Duration(binary.BigEndian.Uint64(hash[:]) % uint64(every))
	wait := every - (time.Duration(now.UnixNano())%every-phase+every)%every
	if sinceStart+wait < every/2 {
		wait += every
	}
	return wait
}
