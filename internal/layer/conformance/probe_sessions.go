package conformance

import (
	"net/http"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

// hasSessionID skips the rule unless the server gave one.
func (p *probe) hasSessionID() bool {
	return p.skipUnless(p.session.Conn.Header().Get(httpclient.SessionHeader) != "", "the server issues no session id")
}

var sessionMissing = &rule{
	id: "protocol.session-missing", severity: should, page: streamablePage, revisions: legacyHTTP, transports: overHTTP,
	summary: "A request without the session id is refused with something other than 400.",
	reason:  "A client takes 404 for an expired session, and 200 for a working one.",
	fix:     "Answer such a request with 400.",
	probe: func(p *probe) {
		if !p.hasSessionID() {
			return
		}
		request := withHeader(p.cheapRequest(), httpclient.SessionHeader)
		if a, ok := p.ask(request, "a request without the session id"); ok && !a.succeeded() && !a.hasStatus(http.StatusBadRequest) {
			p.fail("Server refused a request without the session id, but not with 400", headerEvidence(request, httpclient.SessionHeader, a)...)
		}
	},
}

var sessionEnded = &rule{
	id: "protocol.session-ended", severity: must, page: streamablePage, revisions: legacyHTTP, transports: overHTTP,
	summary: "A session that has been deleted is not answered with 404.",
	reason:  "Only 404 tells a client to start a new session; on anything else it is stuck.",
	fix:     "Answer an unknown or ended session id with 404.",
	probe: func(p *probe) {
		if !p.hasSessionID() {
			return
		}
		head, ok := p.mustFetch(http.MethodDelete, nil)
		if !ok {
			return
		}
		if !head.OK() {
			p.skip("the server does not let clients end sessions")
			return
		}
		clock.Sleep(p.ctx, quietTime/4) // It may end the session just after it has responded.
		p.maybeDead = true
		if a, ok := p.askSlow(p.cheapRequest(), "a request in a deleted session"); ok && !a.hasStatus(http.StatusNotFound) {
			p.fail("Server did not answer a request in a deleted session with 404", a.evidence()...)
		}
	},
}

var concurrentSessions = &rule{
	id: "protocol.concurrent-sessions", severity: should, page: streamablePage, transports: atURL, ownConnection: true,
	summary: "A second client cannot connect while the first is connected.",
	reason:  "A host that reconnects, or any other user, is locked out.",
	fix:     "Make a new server and transport object for each session.",
	probe: func(p *probe) {
		err := p.run.secondSessionErr
		switch head := wire.HeadOf(err); {
		case err == nil:
		case inconclusive(head) && head.Status != http.StatusInternalServerError:
			p.undecided("a second session got %s", head)
		default:
			p.fail("Server cannot keep two sessions open", summarize(err))
		}
	},
}

var crossClient = &rule{
	id: "protocol.cross-client", severity: must, page: "basic/index", transports: atURL, ownConnection: true,
	summary: "One client gets the reply to another's request.",
	reason:  "Request ids are unique only within a session, so users are handed each other's data.",
	fix:     "Never share a transport object, or a table of pending requests, between clients.",
	probe: func(p *probe) {
		list, ok := p.workingList()
		if !ok {
			p.skip("the server has no list to ask for")
			return
		}
		for range 2 {
			if !p.connect() {
				return
			}
		}
		// Do not also report a misdirected reply as malformed.
		defer p.discard()
		lister, other := p.others[0], p.session
		ctx, cancel := session.WithTimeout(p.ctx, 2*p.timeout())
		defer cancel()
		const message = "A client got the reply to another's request with the same id"
		const rounds, firstID = 8, 7000
		for i := 0; i < rounds && !p.recorded; i++ {
			listing, unrelated := lister.Request(list.Method, nil), p.cheapRequest()
			if unrelated.Method == list.Method {
				unrelated.Method = "ping" // An error reply serves as well.
			}
			listing.ID, unrelated.ID = jsonvalue.Number(firstID+i), jsonvalue.Number(firstID+i)
			pending := startCall(ctx, lister, listing)
			b := call(ctx, other, unrelated)
			a := <-pending
			switch {
			case b.result()[list.Key] != nil:
				p.fail(message, b.evidence()...)
			case a.succeeded() && a.result()[list.Key] == nil:
				p.fail(message, a.evidence()...)
			case a.reply == nil || b.reply == nil || a.blocked() || b.blocked():
				p.undecided("one of two requests with the same id got no reply")
			}
		}
	},
}
