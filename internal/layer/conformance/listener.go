package conformance

import (
	"sync/atomic"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// maxReceived and maxReceivedSize limit the messages that a probe keeps.
const (
	maxReceived     = 1000
	maxReceivedSize = 64 << 20
)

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

// newWatcher returns a Watcher for one connection, and the tap that feeds it and the probe.
func (p *probe) newWatcher(transport session.Transport) (*Watcher, wire.Tap) {
	w := NewWatcher(transport, p.run.schemas)
	w.probing = true
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchers = append(p.watchers, w)
	// Calling it through the interface avoids an initialization cycle with the rules.
	var watcher session.Observer = w
	return w, func(e wire.Event) {
		watcher.Observe(e)
		p.run.tap(e)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.sentDiscovery = p.sentDiscovery || e.Sent != nil && e.Request != nil && e.Request.Method == session.Discover
		if e.Received != nil && len(p.received) < maxReceived && p.receivedSize < maxReceivedSize {
			p.received = append(p.received, e)
			p.receivedSize += e.Received.Footprint()
		}
	}
}
