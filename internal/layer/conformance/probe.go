package conformance

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/process"
)

// quietTime is how long to wait for a message that the server should not send.
const quietTime = 200 * time.Millisecond

// maxReceived and maxReceivedSize limit the messages that a probe keeps.
const (
	maxReceived     = 1000
	maxReceivedSize = 64 << 20
)

// A probe runs rules on one revision and transport. A rule passes unless its function
// records another outcome.
type probe struct {
	ctx       context.Context
	run       *run
	transport session.Transport
	revision  revision.Revision
	// session is the one that requests go to; others are closed with it.
	session *session.Session
	others  []*session.Session
	// listener and processState belong to session.
	listener *listener
	processState
	// previous is the probe whose process this one may take over, and reused is set if it did.
	previous *probe
	reused   bool
	// results are the run's. On a reused process they are the job's own, as a new process must confirm a fault.
	results *results

	rule *rule
	// recorded is set once the current rule has an outcome.
	recorded bool
	// maybeDead is set if the last rule may have ended the session.
	maybeDead bool
	// unanswered means that the session has a request which we gave up on.
	unanswered bool
	// retryAlone is the error of a job that another of our sessions may have made fail.
	// The job is then repeated with nothing beside it.
	retryAlone error

	// refusal is the HTTP response that kept the first session from opening.
	refusal *wire.Head

	// reopenErr is set once a session that had ended could not be opened again.
	reopenErr error
	observedBehavior
	// subscription is made once for both of its rules.
	subscription subscription

	mu           sync.Mutex
	watchers     []*Watcher
	received     []wire.Event
	receivedSize int
	// sentDiscovery is set once server/discover has been sent.
	sentDiscovery bool
}

// observedBehavior is what a session learnt about the server on one revision. Rules that
// have their own connection start from it.
type observedBehavior struct {
	// lists holds only those that the server declares.
	lists map[session.List]fetchedList
	// slowest is the latency of the slowest reply. ignoresRequests is set once the server has
	// left a request unanswered.
	slowest         time.Duration
	ignoresRequests bool
	// noPing is set if ping fails, and so cannot show that a session is alive.
	noPing bool
}

func (r *run) newProbe(ctx context.Context, transport session.Transport, rev revision.Revision) *probe {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &probe{ctx: ctx, run: r, results: r.results, transport: transport, revision: rev, observedBehavior: r.observed[rev]}
	p.lists = map[session.List]fetchedList{}
	maps.Copy(p.lists, r.observed[rev].lists)
	return p
}

// server returns the settings for a new connection, whose traffic goes to this probe.
func (p *probe) server() session.Server {
	server := p.run.server
	server.Transport, server.NoRenewal = p.transport, true
	if p.run.startTime > 0 && (p.run.parallel > 1 || p.session != nil) {
		// A process may be waiting for a lock that another of ours holds.
		server.StartTimeout = min(server.StartTimeout, 2*(p.run.startTime+baseTimeout))
	}
	if p.rule == nil && p.transport == session.Stdio {
		// Give the server time to send a request too early. Over HTTP it has no stream yet.
		server.InitializedDelay = quietTime / 2
	}
	redirectable := &listener{}
	p.listener = redirectable
	server.Observe = func(transport session.Transport) session.Observer {
		w, tap := p.newWatcher(transport)
		return observer{w, redirectable, tap}
	}
	return server
}

// receivedEvents returns what the server has sent since the rule's probe began.
func (p *probe) receivedEvents() []wire.Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.received)
}

// handshakeContext bounds a handshake at a URL; startTimeout bounds a process's.
func (p *probe) handshakeContext() (context.Context, context.CancelFunc) {
	if p.transport == session.Stdio {
		return context.WithCancel(p.ctx)
	}
	return session.WithTimeout(p.ctx, p.run.limits.Timeout)
}

// open opens a session on the probe's revision, or on the server's newest if the probe has none.
func (p *probe) open() error {
	if reused, err := p.reopen(); reused {
		return err
	}
	ctx, cancel := p.handshakeContext()
	defer cancel()
	s, err := session.Open(ctx, p.server(), p.revision, session.Client{})
	if err != nil {
		return err
	}
	p.adopt(s)
	p.revision, p.processState = s.Revision, processState{ready: true, initialized: !s.Revision.Modern()}
	return nil
}

// adopt makes s the current session, and keeps the one before it open.
func (p *probe) adopt(s *session.Session) {
	if p.session != nil {
		p.others = append(p.others, p.session)
	}
	if s.Transport == session.HTTP && p.run.server.HTTP.Target().Scheme == "http" {
		// A server with one thread serves nobody else while a connection is kept alive.
		s.Conn.SetHeader("Connection", "close")
	}
	s.Limits, p.session, p.maybeDead, p.unanswered = p.run.limits, s, false, false
}

// connect opens a session, and records the rule as undecided if it cannot.
func (p *probe) connect() bool { return p.connected(p.open()) }

// reconnect is connect, after closing the current session.
func (p *probe) reconnect() bool {
	p.close()
	return p.connect()
}

// dial is connect without the handshake.
func (p *probe) dial() bool {
	if p.redial() {
		p.ready = p.ready && p.revision.Modern()
		return true
	}
	ctx, cancel := p.handshakeContext()
	defer cancel()
	s, err := session.Dial(ctx, p.server(), session.Client{})
	if err == nil {
		p.adopt(s)
		p.processState = processState{}
	}
	return p.connected(err)
}

// connected reports whether err is nil. If not, it asks for a retry or records the rule as undecided.
func (p *probe) connected(err error) bool {
	switch {
	case err == nil:
	case p.reused, p.run.mayConflict(err) && p.rule.ownConnection && p.session == nil:
		p.retryAlone, p.recorded = err, true
	default:
		p.undecided("no further session could be opened: %s", summarize(err))
	}
	return err == nil
}

// close ends the probe's sessions and collects their watchers' findings.
func (p *probe) close() {
	if p == nil {
		return
	}
	for _, s := range append(p.others, p.session) {
		if s == nil {
			continue
		}
		if s.Transport == session.Stdio {
			p.waitForExit(s.Process)
		}
		s.Discard(p.ctx)
	}
	p.session, p.others = nil, nil
	p.collect()
	p.dropWatchers()
}

// collect adds the watchers' findings so far to the results.
func (p *probe) collect() {
	p.mu.Lock()
	watchers := slices.Clone(p.watchers)
	p.mu.Unlock()
	for _, w := range watchers {
		p.results.add(w.Drain()...)
		for _, r := range w.appliedRules() {
			p.results.setOutcome(r, finding.Held, "")
		}
	}
}

// discard is close without the watchers' findings.
func (p *probe) discard() {
	if p != nil {
		p.dropWatchers()
		p.close()
	}
}

func (p *probe) dropWatchers() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchers = nil
}

// waitForExit gives a process a moment to end by itself. One that is killed may leave a
// lock file that stops the next from starting.
func (p *probe) waitForExit(server *process.Process) {
	server.Stdin.Close()
	server.ExitsWithin(min(quietTime+p.run.startTime/4, time.Second))
}

// stillOpens reports whether an ordinary session can be opened. If not, a failure proves
// nothing about what the probe sent.
func (p *probe) stillOpens() bool {
	control := p.run.newProbe(p.ctx, p.transport, p.revision)
	defer control.discard()
	err := control.open()
	if err != nil {
		p.undecided("no further session could be opened: %s", summarize(err))
	}
	return err == nil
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
