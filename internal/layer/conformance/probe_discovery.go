package conformance

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

var discoveryProbe = &rule{
	id: "portability.discovery-probe", severity: should, page: "basic/lifecycle", revisions: legacy, ownConnection: true,
	summary: "A legacy server exits on server/discover, or leaves it unanswered. Refusing it for want of a session is a note.",
	reason:  "Newer clients open with that request, and some hang or give up unless it is plainly refused.",
	fix:     "Answer any unknown method with -32601, before initialize too.",
	probe: func(p *probe) {
		if p.run.newest.Modern() || p.transport == session.SSE {
			p.skip("the server answers server/discover, or is never sent it")
			return
		}
		if !p.run.refusedDiscovery && p.dial() {
			p.checkDiscoveryRefused()
		}
	},
}

// noteDiscovery records how the first process treated server/discover. If it refused and
// carried on, discoveryProbe has nothing left to check.
func (p *probe) noteDiscovery() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transport != session.Stdio || p.revision.Modern() || len(p.watchers) != 1 || !p.sentDiscovery {
		return
	}
	p.run.refusedDiscovery = slices.ContainsFunc(p.received, func(e wire.Event) bool { return e.Match == wire.Exact && e.Request.Method == session.Discover })
}

// checkDiscoveryRefused checks that a legacy server refuses server/discover and keeps serving.
func (p *probe) checkDiscoveryRefused() {
	a, handshake := p.discoverThenInitialize()
	silent := a.reply == nil && a.head == nil
	// A process that answers neither request may still be starting, or waiting for a lock.
	stuck := p.transport == session.Stdio && handshake.request != nil && !handshake.succeeded()
	switch {
	case p.interrupted():
	case stuck && !p.causedByProbe(handshake.err):
	case stuck && p.exited(handshake.err):
		p.reportExit(should, "Server exited on server/discover", a.evidence()...)
	case stuck && handshake.reply == nil && !p.stopped():
		p.undecided("the server was slow to start")
	case stuck && !silent:
		p.fail("Server cannot be initialized once it has refused server/discover", handshake.evidence()...)
	case inconclusive(a.head) && a.status() != http.StatusInternalServerError:
		p.undecided("server/discover got %s", a.head)
	case silent && !stuck && !handshake.succeeded():
		p.undecided("neither server/discover nor initialize was answered")
	case silent, a.status() == http.StatusInternalServerError, a.reply == nil && a.head.OK():
		p.fail("Server did not answer server/discover", a.evidence()...)
	case a.reply == nil && !a.hasCode(wire.CodeNoMethod):
		p.report(advisory, "Server refused server/discover with an HTTP error, not with -32601", a.evidence()...)
	}
}

// discoverThenInitialize falls back to initialize, as a newer client does. The timeout for
// discovery starts at the answer to initialize, which proves that the server has started.
func (p *probe) discoverThenInitialize() (a, handshake answer) {
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	pending := startCall(ctx, p.session, p.session.RequestAs(revision.Latest, session.Discover, nil))
	initialize := func() answer {
		return p.exchangeWithin(p.session.Initialize(p.revision), min(2*p.run.startTime+baseTimeout, p.firstReplyTimeout()))
	}
	select {
	case a = <-pending:
		if !a.succeeded() && (p.transport == session.Stdio || a.head == nil) {
			handshake = initialize()
		}
		return a, handshake
	case <-time.After(p.scaled(quietTime)):
	}
	// Computed first, because the latency of initialize includes the server's start.
	grace := p.scaled(2 * silenceTime)
	handshake = initialize()
	select {
	case a = <-pending:
	case <-time.After(grace):
		cancel()
		a = <-pending
	}
	if a.succeeded() {
		handshake = answer{}
	}
	return a, handshake
}

var discover = &rule{
	id: "protocol.discover", severity: must, page: "server/discover", revisions: modern,
	summary: "A modern server does not answer server/discover with its versions and capabilities.",
	reason:  "It is how a client learns that it need not fall back to initialize.",
	fix:     "Answer it with supportedVersions and capabilities, and name only versions that you serve.",
}

// checkUndeclaredModern looks for a server that serves modern requests although
// discovery did not say so.
func (p *probe) checkUndeclaredModern() {
	if p.transport == session.SSE || !p.dial() {
		return
	}
	p.revision = revision.Latest
	wait := min(p.run.startTime+p.timeout(), p.firstReplyTimeout())
	if p.exchangeWithin(p.session.RequestAs(p.revision, session.Tools.Method, nil), wait).result()["resultType"] == nil {
		return
	}
	// A lenient legacy server may answer anything, so it must name the revision too.
	refusal := p.exchange(p.session.RequestAs(futureVersion, session.Tools.Method, nil)).failure()
	if refusal == nil || !slices.Contains(jsonvalue.Strings(refusal.Data, "supported"), string(p.revision)) {
		return
	}
	a := p.exchange(p.session.RequestAs(p.revision, session.Discover, nil))
	if best, _ := revision.Best(jsonvalue.Strings(a.result(), "supportedVersions")); !best.Modern() && !inconclusive(a.head) {
		p.fail("Server serves "+string(p.revision)+" but does not say so in reply to server/discover", a.evidence()...)
	}
}

var initializeNamesVersions = &rule{
	id: "protocol.initialize-names-versions", severity: should, page: "basic/versioning", revisions: modern, ownConnection: true,
	summary: "A server with no legacy revision refuses initialize without naming its versions.",
	reason:  "That error is all that the user of an older client will see.",
	fix:     "Name the supported versions in the error.",
	probe: func(p *probe) {
		if a, ok := p.refusesLegacy(); ok && !bytes.Contains(a.body(), []byte(p.revision)) {
			p.fail("Server refused initialize without naming the versions that it speaks", a.evidence()...)
		}
	},
}

// refusesLegacy returns the refusal of initialize, and skips the rule if there is none.
func (p *probe) refusesLegacy() (answer, bool) {
	const reason = "the server also offers a legacy revision"
	if !p.skipUnless(slices.Min(p.run.offered).Modern(), reason) {
		return answer{}, false
	}
	a, ok := p.offer(revision.LastLegacy)
	return a, ok && p.skipUnless(!a.succeeded(), reason)
}
