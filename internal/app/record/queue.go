package record

import (
	"sync/atomic"
	"time"
)

const (
	// maxWait is how long a message is held back until it has been saved.
	maxWait = time.Second
	// While saving is slower than that, this many messages, of this size in all, wait their turn.
	maxQueued     = 10_000
	maxQueuedSize = 256 << 20
	// maxLastWait bounds the wait for those at the end.
	maxLastWait = 30 * time.Second
)

// A queue does work in order on a goroutine of its own, so that a disk or a lock
// that hangs cannot stall the conversation.
type queue struct {
	jobs chan job
	size atomic.Int64
	// isBehind is set from a wait that ran out until the queue is empty.
	isBehind atomic.Bool
}

type job struct {
	work func()
	size int
	done chan struct{}
}

func newQueue() *queue {
	q := &queue{jobs: make(chan job, maxQueued)}
	go func() {
		for j := range q.jobs {
			if j.work == nil {
				close(j.done)
				return
			}
			j.work()
			q.size.Add(-int64(j.size))
			if len(q.jobs) == 0 {
				q.isBehind.Store(false)
			}
			close(j.done)
		}
	}()
	return q
}

// do waits for the work if the queue keeps up. It reports false if there was no room for it.
func (q *queue) do(size int, work func()) bool {
	if q.size.Load() > maxQueuedSize {
		return false
	}
	j := job{work, size, make(chan struct{})}
	select {
	case q.jobs <- j:
		q.size.Add(int64(size))
	default:
		return false
	}
	if q.isBehind.Load() {
		return true
	}
	select {
	case <-j.done:
	case <-time.After(maxWait):
		q.isBehind.Store(true)
	}
	return true
}

// close reports whether all the work was done.
func (q *queue) close() bool {
	last, timeout := job{done: make(chan struct{})}, time.After(maxLastWait)
	select {
	case q.jobs <- last:
	case <-timeout:
		return false
	}
	select {
	case <-last.done:
		return true
	case <-timeout:
		return false
	}
}
