package host

import (
	"cmp"
	"iter"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/step"
)

// Fork returns a lease for the same test that can be used in parallel with this
// one and with other forks, and has a recorder of its own. Over stdio it starts its
// own server, and at a URL it shares this lease's. End it with Close.
func (l *Lease) Fork(found *finding.Set) *Lease {
	p := newPool(l.pool.common, l.pool.Recorder.Fork())
	p.isFork, p.detection, p.newest, p.cleanupFindings = true, l.pool.detection, l.pool.newest, found
	fork := p.Lease(l.Want, found)
	fork.Revision, fork.Cleanup, fork.fresh, fork.TraceID = cmp.Or(l.Protocol, l.Revision), nil, true, l.TraceID
	if l.IsStdio() {
		return fork
	}
	// This server is not in the fork's pool, which therefore never stops it.
	p.launchers, fork.User, fork.server = l.pool.launchers, l.User, &server{instance: l.server.instance}
	fork.scope = fork.newScope()
	return fork
}

// Close ends a fork, and adds to found what it has observed or what goes wrong in cleanup.
func (l *Lease) Close(found *finding.Set) {
	l.found, l.pool.cleanupFindings = found, found
	l.Release()
	l.pool.stopAll(found)
}

// Sessions lists those that the lease has handed out and still holds.
func (l *Lease) Sessions() iter.Seq[*step.Session] {
	return func(yield func(*step.Session) bool) {
		for _, held := range l.sessions {
			if !yield(held.Session) {
				return
			}
		}
	}
}
