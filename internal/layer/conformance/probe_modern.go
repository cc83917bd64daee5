package conformance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// futureVersion is a date that is ahead of every server.
const futureVersion revision.Revision = "2099-01-01"

var stateless = &rule{
	id: "protocol.stateless", severity: must, page: "basic/index", revisions: modern, ownConnection: true,
	summary: "A request fails unless another came before it.",
	reason:  "There is no handshake: clients may skip server/discover, and a balancer may send any request anywhere.",
	fix:     "Take all that you need from the request's own _meta.",
	probe: func(p *probe) {
		list, ok := p.workingList()
		if !ok {
			const reason = "the server has no list that works"
			p.skip(reason)
			p.alsoCheck(listConnectionFree, func(p *probe) { p.skip(reason) })
			return
		}
		what := list.Method + " as the first request"
		a, ok := p.askFirst(what, func(s *session.Session) *wire.Request {
			s.Revision = p.revision
			return s.Request(list.Method, nil)
		})
		if ok && !a.succeeded() {
			p.fail("Server refused "+what, a.evidence()...)
		}
		if p.retryAlone != nil {
			return
		}
		if !a.succeeded() {
			p.close()
		}
		p.alsoCheck(listConnectionFree, compareConnections)
	},
}

var listConnectionFree = &rule{
	id: "protocol.list-connection-free", severity: must, page: "server/tools", revisions: modern, ownConnection: true,
	summary: "A list differs between two connections with the same credentials.",
	reason:  "Clients and gateways cache a list and use it on any connection.",
	fix:     "Let lists vary only with time and with the caller's credentials.",
}

// compareConnections compares a new connection's lists with the first one's. Lists may
// change over time, so a difference must repeat when the two are asked in turn.
func compareConnections(p *probe) {
	if p.session == nil && !p.connect() {
		return
	}
	for _, list := range allLists() {
		earlier, declared := p.lists[list]
		if !declared || !earlier.complete() {
			continue
		}
		if now, ok := p.namesOn(p.session, list); !ok || sameSet(now, p.names(list, earlier.Items)) {
			continue
		}
		if len(p.others) == 0 && !p.connect() {
			return
		}
		// Each connection is asked twice, in turn.
		var sets [4][]string
		for i, s := range []*session.Session{p.others[0], p.session, p.others[0], p.session} {
			var ok bool
			if sets[i], ok = p.namesOn(s, list); !ok {
				return
			}
		}
		switch {
		case !sameSet(sets[0], sets[2]) || !sameSet(sets[1], sets[3]):
			p.undecided("%s changed from one request to the next", list.Method)
		case !sameSet(sets[0], sets[1]):
			p.fail("The answer to "+list.Method+" depends on the connection", "on one: "+printable.Names(sets[0]), "on another: "+printable.Names(sets[1]))
		}
	}
}

func (p *probe) namesOn(s *session.Session, list session.List) ([]string, bool) {
	listing, err := s.List(p.ctx, list)
	if err != nil || listing.Refusal != nil {
		p.undecided("%s failed", list.Method)
		return nil, false
	}
	return p.names(list, listing.Items), true
}

func (p *probe) names(list session.List, items []catalog.Item) []string {
	names := catalog.Names(items)
	if p.transport == session.Stdio && list.Capability == "resources" {
		// Each process has a tmpdir of its own, which its resources may name.
		names = slices.DeleteFunc(names, func(name string) bool { return strings.ContainsAny(name, `/\`) })
	}
	return names
}

var metaRequired = &rule{
	id: "protocol.meta-required", severity: must, page: "basic/index", revisions: modern,
	summary: "A request without clientCapabilities in its _meta is not refused with -32602, and over HTTP with 400.",
	reason:  "Such a request is malformed, and guessing at what the client can do hides its bug.",
	fix:     "Require io.modelcontextprotocol/protocolVersion and clientCapabilities in every request.",
	probe: func(p *probe) {
		const what = "a request without clientCapabilities"
		request := p.typicalRequest()
		delete(jsonvalue.Object(request.Params, "_meta"), session.MetaCapabilities)
		if a, ok := p.ask(request, what); ok {
			p.expectRefusal(a, what, wire.CodeInvalidParams, http.StatusBadRequest)
		}
	},
}

// expectRefusal is expectError where the specification also names the HTTP status.
func (p *probe) expectRefusal(a answer, what string, code, status int) {
	p.expectError(a, what, must, code)
	if a.hasCode(code) && !a.hasStatus(status) {
		p.fail(fmt.Sprintf("Server refused %s with HTTP %d, not %d", what, a.head.Status, status), a.evidence()...)
	}
}

var unsupportedVersion = &rule{
	id: "protocol.unsupported-version", severity: must, page: "basic/versioning", revisions: modern,
	summary: "An unknown protocol version is not refused with -32022 and the supported ones, and over HTTP with 400.",
	reason:  "That error is how a newer client finds a version in common.",
	fix:     "Answer with -32022 and data: {supported, requested}.",
	probe: func(p *probe) {
		const what = "the protocol version " + string(futureVersion)
		a, ok := p.ask(p.session.RequestAs(futureVersion, p.typicalRequest().Method, nil), what)
		if !ok {
			return
		}
		p.expectRefusal(a, what, wire.CodeUnsupportedVersion, http.StatusBadRequest)
		if p.recorded {
			return
		}
		if data := a.failure().Data; len(jsonvalue.Strings(data, "supported")) == 0 || jsonvalue.String(data, "requested") != string(futureVersion) {
			p.fail("The error -32022 does not have supported and requested in its data", a.evidence()...)
		}
	},
}
