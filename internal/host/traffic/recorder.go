// Package traffic keeps what passes between mcpspec and a server: the events
// for a report and a trace, and which tools were called.
package traffic

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	// recentEvents is how many events a failed test's report has.
	recentEvents = 30
	// maxRecentSize is more of an event than a report shows.
	maxRecentSize = 16_000
	// maxTrace bounds the traffic of one run, which waits in memory to be masked.
	maxTrace = 128 << 20
	// eventSize is what an event costs beside its data.
	eventSize = 200
)

// An Event is a message, an HTTP status or a line of stderr. It shares its
// bytes with the message, so that a passing test costs no copy.
type Event struct {
	// At counts from the start of the test.
	At   time.Duration
	Kind string
	Data []byte
}

// Excerpt is as much of the event as a report has.
func (e Event) Excerpt() string {
	const limit = 2000
	return printable.Clip(string(e.Data), limit)
}

// A Recorder keeps the traffic of the test that is running.
type Recorder struct {
	// TraceSize is that of the whole run's trace. If it is nil, no trace is kept.
	TraceSize *atomic.Int64

	mu            sync.Mutex
	began         time.Time
	recent, trace []Event
	omitted       int
}

// Begin starts a test.
func (r *Recorder) Begin() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.began, r.recent, r.trace, r.omitted = time.Now(), nil, nil, 0
}

// End returns the last events of the test, and all of them if a trace is kept.
func (r *Recorder) End() (recent, trace []Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	recent, trace = r.recent, r.trace
	if r.omitted > 0 {
		why := fmt.Appendf(nil, "%s, as the trace would be over the limit of %d MiB", printable.Count(r.omitted, "event"), maxTrace>>20)
		trace = append(trace, Event{recent[len(recent)-1].At, "omitted", why})
	}
	r.recent, r.trace, r.omitted = nil, nil, 0
	return recent, trace
}

// Observe records an event of a connection.
func (r *Recorder) Observe(e wire.Event) {
	switch {
	case e.Sent != nil:
		r.add("sent", e.Sent)
	case e.Received != nil:
		r.add("received", e.Received.Raw)
	default:
		r.add("http", []byte(e.Head.Method+": "+e.Head.String()+" "+e.Head.MediaType()+" "+wire.Excerpt(e.Head.Body)))
	}
}

// Stderr records a line that the server's process wrote there.
func (r *Recorder) Stderr(line string) { r.add("stderr", []byte(line)) }

// Stub records a request that the server sent to a stub.
func (r *Recorder) Stub(line string) { r.add("stub", []byte(line)) }

func (r *Recorder) add(kind string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keep(Event{time.Since(r.began), kind, data})
}

func (r *Recorder) keep(e Event) {
	switch size := int64(len(e.Data) + eventSize); {
	case r.TraceSize == nil:
	case r.TraceSize.Load()+size > maxTrace:
		r.omitted++
	default:
		r.TraceSize.Add(size)
		r.trace = append(r.trace, e)
	}
	if len(e.Data) > maxRecentSize {
		e.Data = bytes.Clone(e.Data[:maxRecentSize]) // The rest of a large message can be freed.
	}
	r.recent = append(r.recent[max(0, len(r.recent)+1-recentEvents):], e)
}

// Fork returns an empty recorder with the same clock, which keeps no trace.
func (r *Recorder) Fork() *Recorder {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Recorder{began: r.began}
}

// Recent returns a copy of the last events.
func (r *Recorder) Recent() []Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.recent)
}

// Forget drops the last events.
func (r *Recorder) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent = r.recent[:0]
}

// Suspend keeps the trace from growing. resume puts the given events in place
// of those that came meanwhile.
func (r *Recorder) Suspend() (resume func([]Event)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	size, before := r.TraceSize, r.recent
	r.TraceSize, r.recent = nil, nil
	return func(events []Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.TraceSize, r.recent = size, before
		for _, e := range events {
			r.keep(e)
		}
	}
}
