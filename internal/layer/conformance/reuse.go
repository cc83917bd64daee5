package conformance

import (
	"context"
	"errors"

	"sync/atomic"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

var errSecondHandshake = errors.New("the process did not take a second handshake")

// processState is what earlier jobs have done to a process.
type processState struct {
	// ready is set if its last handshake was an ordinary one, and was completed.
	ready bool
	// initialized is set once it has been sent initialize.
	initialized bool
	// renegotiates is set once a second initialize has changed its revision. That shows
	// that it does not just repeat its answer to the first.
	renegotiates bool
}

// runJob runs a job, on the process of the previous probe if it can. It returns
// the probe that has a process to pass on, or nil.
func (p *probe) runJob(j job, previous *probe) *probe {
	p.previous = previous
	if previous != nil {
		p.results = newResults()
	}
	j.run(p)
	switch {
	case p.previous != nil: // The job needed no connection.
		return p.previous
	case p.transport == session.Stdio && p.session != nil && len(p.others) == 0 && !p.session.Process.ExitsWithin(0):
		p.collect()
		if p.reused {
			p.dropWatchers() // What comes later could not be confirmed on a new process.
		}
		return p
	default:
		p.close()
		return nil
	}
}

// takeOver adopts the previous probe's process if it is usable, and else ends it.
func (p *probe) takeOver(usable func(previous *probe) bool) bool {
	previous := p.previous
	p.previous = nil
	if previous == nil || !usable(previous) {
		previous.close()
		return false
	}
	p.adopt(previous.session)
	p.reused, p.processState, p.unanswered = true, previous.processState, previous.unanswered
	watcher, tap := p.newWatcher(p.transport)
	if previous.session.Revision.Modern() {
		watcher.revision = previous.session.Revision
	}
	previous.listener.redirect(tap)
	previous.collect()
	p.listener = previous.listener
	return true
}

// reopen is open on the previous probe's process. It reports whether it could take that over.
func (p *probe) reopen() (bool, error) {
	alreadyOpen := p.previous != nil && p.previous.ready && p.previous.session.Revision == p.revision
	if !p.takeOver(func(*probe) bool { return alreadyOpen || !p.revision.Modern() && !p.run.oneHandshake.Load() }) {
		return false, nil
	}
	if alreadyOpen {
		return true, nil
	}
	s, before := p.session, p.session.Revision
	s.SetClient(session.Client{})
	a := p.exchange(s.Initialize(p.revision))
	if !a.succeeded() || agreedVersion(a) != p.revision || s.Agree(a.reply) != nil {
		p.run.oneHandshake.Store(true)
		return true, errSecondHandshake
	}
	p.renegotiates = p.renegotiates || before != "" && before != p.revision
	p.ready, p.initialized = true, true
	clock.Sleep(p.ctx, quietTime/4) // Give the server time to send a request too early.
	ctx, cancel := context.WithTimeout(p.ctx, p.timeout())
	defer cancel()
	_, err := s.Conn.Notify(ctx, &wire.Request{Method: "notifications/initialized"})
	return true, err
}

// redial is dial on the previous probe's process. It reports whether it could take that over.
func (p *probe) redial() bool {
	return p.takeOver(func(previous *probe) bool { return !previous.initialized || previous.renegotiates })
}

// A listener holds the tap that gets a process's traffic once a later job has taken the process over.
type listener struct {
	tap atomic.Pointer[wire.Tap]
}

func (l *listener) redirect(tap wire.Tap) { l.tap.Store(&tap) }

// An observer sends a connection's traffic to its own tap, until its listener is redirected.
type observer struct {
	session.Observer
	listener *listener
	tap      wire.Tap
}

func (o observer) Observe(e wire.Event) {
	if tap := o.listener.tap.Load(); tap != nil {
		(*tap)(e)
	} else {
		o.tap(e)
	}
}
