package conformance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// These are only ever the values of headers. Nothing is sent to them.
const (
	foreignHost   = "mcpspec.invalid"
	foreignOrigin = "https://" + foreignHost
)

// fetch makes a bare HTTP request with the session's headers and some more.
func (p *probe) fetch(method string, header http.Header) (*wire.Head, error) {
	ctx, cancel := session.WithTimeout(p.ctx, p.timeout())
	defer cancel()
	return p.fetchUntil(ctx, method, header)
}

func (p *probe) fetchUntil(ctx context.Context, method string, header http.Header) (*wire.Head, error) {
	client := p.run.server.HTTP
	if p.session != nil {
		client, header = p.session.Conn.Client(), p.session.Conn.Header(header)
	}
	head, err := wire.Fetch(ctx, client, httpclient.Request{Method: method, Header: header})
	if err == nil {
		p.run.tap(wire.Event{Head: head})
	}
	return head, err
}

// mustFetch is fetch, but records a missing or inconclusive response as undecided.
func (p *probe) mustFetch(method string, header http.Header) (*wire.Head, bool) {
	head, err := p.fetch(method, header)
	switch {
	case err != nil:
		p.undecided("%s got no response: %v", method, err)
	case inconclusive(head):
		p.undecided("%s got %s", method, head)
	default:
		return head, true
	}
	return nil, false
}

// withHeader changes one header of a request. No values removes it.
func withHeader(r *wire.Request, name string, values ...string) *wire.Request {
	if r.Header == nil {
		r.Header = http.Header{}
	}
	r.Header[name] = values
	return r
}

func headerEvidence(r *wire.Request, name string, a answer) []string {
	line := "sent: no " + name + " header"
	if value := r.Header.Get(name); value != "" {
		line = "sent: " + name + ": " + value
	}
	return append([]string{line}, a.evidence()[1:]...)
}

var httpGet = &rule{
	id: "protocol.http-get", severity: must, page: streamablePage, revisions: legacyHTTP, transports: overHTTP,
	summary: "GET is answered with neither an event stream nor 405. Holding back its headers is a warning.",
	reason:  "Clients take any other answer for a dropped stream, and reconnect without end. Some cannot connect until the headers have come.",
	fix:     "Answer GET with text/event-stream and flush the headers, or with 405 if you have no stream.",
	probe: func(p *probe) {
		if p.run.holdsBackGET.Load() {
			p.undecided("GET got no response on another revision")
			return
		}
		fetch := func(ctx context.Context) *wire.Head {
			head, _ := p.fetchUntil(ctx, http.MethodGet, http.Header{"Accept": {eventStream}}) // Without a head there is nothing to check.
			return head
		}
		get := func() *wire.Head {
			head, _ := p.fetch(http.MethodGet, http.Header{"Accept": {eventStream}})
			return head
		}
		const message = "Server answered GET with neither an event stream nor 405"
		switch head, silence := waitFor(p, p.silenceTimeout(), quietTime, fetch); {
		case head == nil && errors.Is(silence, errIgnored) && p.ctx.Err() == nil:
			p.run.holdsBackGET.Store(true)
			p.report(should, "Server held back the headers of its response to GET", "received: "+errIgnored.Error())
		case head == nil:
			p.undecided("GET got no response")
		case p.crashesOn(head, get):
			p.report(should, message, describeHead(head)...)
		case inconclusive(head):
			p.undecided("GET got %s", head)
		case head.Status != http.StatusMethodNotAllowed && (!head.OK() || head.MediaType() != eventStream):
			p.fail(message, describeHead(head)...)
		}
	},
}

var httpOrigin = &rule{
	id: "protocol.http-origin", severity: must, page: streamablePage, transports: atURL,
	summary: "A request from a foreign Origin is served, or from 2025-11-25 refused with other than 403. " +
		"It is a note where a check of the Host header, or TLS off loopback, stops DNS rebinding. Otherwise it is a warning off loopback.",
	reason: "Any web page that its user opens can then call a local server's tools, by DNS rebinding.",
	fix:    "Check the Origin header against those that you allow, and answer any other with 403.",
	probe: func(p *probe) {
		if p.transport == session.SSE {
			head, err := p.fetch(http.MethodGet, http.Header{"Accept": {eventStream}, "Origin": {foreignOrigin}})
			if err == nil && isRefusal(head) {
				return
			}
		}
		request := withHeader(p.cheapRequest(), "Origin", foreignOrigin)
		switch a := p.exchange(request); {
		case a.status() == http.StatusForbidden:
		case a.blocked(), a.head == nil && a.reply == nil:
			p.undecided("a request with a foreign Origin was neither served nor plainly refused")
		case a.head == nil || a.head.OK():
			p.report(p.originSeverity(a), "Server served a request from a foreign Origin", headerEvidence(request, "Origin", a)...)
		case p.transport == session.HTTP && p.revision >= revision.V20251125:
			isRemote := !httpclient.IsLocalHost(p.run.server.HTTP.Target().Hostname())
			p.report(noteIf(isRemote, must), "Server refused a foreign Origin with another status than 403", headerEvidence(request, "Origin", a)...)
		}
	},
}

// originSeverity grades a served request by whether a web page could have made it.
func (p *probe) originSeverity(served answer) finding.Severity {
	target := p.run.server.HTTP.Target()
	allowsCORS := served.head != nil && slices.Contains([]string{"*", foreignOrigin}, served.head.Header.Get("Access-Control-Allow-Origin"))
	if !httpclient.IsLocalHost(target.Hostname()) {
		return noteIf(target.Scheme == "https", should)
	}
	// After DNS rebinding the Host is foreign too, which is what the official SDKs check.
	rebound := p.exchange(withHeader(withHeader(p.cheapRequest(), "Origin", foreignOrigin), "Host", foreignHost))
	return noteIf(isRefusal(rebound.head) && !allowsCORS, must)
}

var httpBadVersion = &rule{
	id: "protocol.http-bad-version", severity: must, page: streamablePage, transports: overHTTP,
	revisions: span{revision.V20250618, revision.LastLegacy},
	summary:   "An invalid MCP-Protocol-Version header is not refused with 400.",
	reason:    "The client and server may then read the same messages differently.",
	fix:       "Answer a version that you do not support with 400.",
	probe: func(p *probe) {
		const what = "an invalid protocol version header"
		request := withHeader(p.cheapRequest(), wire.VersionHeader, string(neverPublished))
		if a, ok := p.ask(request, what); ok && !a.hasStatus(http.StatusBadRequest) {
			p.fail("Server did not refuse "+what+" with 400", headerEvidence(request, wire.VersionHeader, a)...)
		}
	},
}

var httpUnknownMethod = &rule{
	id: "protocol.http-unknown-method", severity: must, page: streamablePage, revisions: modern, transports: overHTTP,
	summary: "An unknown method is not refused with 404 and -32601.",
	reason:  "The pair tells a client that the server is modern and only lacks that method.",
	fix:     "Answer with the status 404 and the error -32601.",
	probe: func(p *probe) {
		const what = "an unknown method"
		if p.ignoresRequests {
			p.undecided("the server leaves requests unanswered")
		} else if a, ok := p.ask(p.session.Request(noSuchMethod, nil), what); ok {
			p.expectRefusal(a, what, wire.CodeNoMethod, http.StatusNotFound)
		}
	},
}

var httpHeaderCheck = &rule{
	id: "protocol.http-header-check", severity: must, page: streamablePage, revisions: modern, transports: overHTTP,
	summary: "Headers that are missing or disagree with the body are not refused with 400 and -32020, or a name in base64 is.",
	reason:  "Gateways route and authorise by the headers while the server acts on the body.",
	fix:     "Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body, decoding =?base64?...?= first.",
	probe: func(p *probe) {
		p.expectMismatch(withHeader(p.typicalRequest(), wire.MethodHeader, noSuchMethod), wire.MethodHeader, "a wrong")
		p.expectMismatch(withHeader(p.typicalRequest(), wire.MethodHeader), wire.MethodHeader, "a missing")
		p.expectMismatch(withHeader(p.typicalRequest(), wire.VersionHeader, string(futureVersion)), wire.VersionHeader, "a wrong")

		method, params := p.missingItem()
		if method == "" {
			return
		}
		named := func() *wire.Request { return p.session.Request(method, params) }
		p.expectMismatch(withHeader(named(), wire.NameHeader, "mcpspec-another-name"), wire.NameHeader, "a wrong")
		p.expectMismatch(withHeader(named(), wire.NameHeader), wire.NameHeader, "a missing")
		encoded := withHeader(named(), wire.NameHeader, session.Base64Header(named().Header.Get(wire.NameHeader)))
		if a, ok := p.askSlow(encoded, "a name in base64"); ok && a.hasCode(wire.CodeHeaderMismatch) {
			p.fail("Server refused a right Mcp-Name in its base64 form", headerEvidence(encoded, wire.NameHeader, a)...)
		}
	},
}

// missingItem returns a request for a resource, prompt or tool that does not exist. The
// method is empty if the server declares none of the three.
func (p *probe) missingItem() (method string, params map[string]any) {
	switch identity := p.session.Identity; {
	case identity.Declares("resources"):
		return "resources/read", map[string]any{"uri": noSuchURI}
	case identity.Declares("prompts"):
		return "prompts/get", map[string]any{"name": p.unlisted(session.Prompts, noSuchPrompt)}
	case identity.Declares("tools"):
		return "tools/call", map[string]any{"name": p.unlisted(session.Tools, noSuchTool)}
	default:
		return "", nil
	}
}

// expectMismatch checks that a request is refused for its wrong or missing header.
func (p *probe) expectMismatch(r *wire.Request, header, fault string) {
	what := fault + " " + header + " header"
	a, ok := p.ask(r, what)
	refused := a.hasCode(wire.CodeHeaderMismatch) || header == wire.VersionHeader && a.hasCode(wire.CodeUnsupportedVersion)
	switch {
	case !ok || refused && a.hasStatus(http.StatusBadRequest):
	case !a.head.OK() && a.failure() == nil:
		// A gateway in front of the server does that.
		p.report(should, "Server refused "+what+" without the error -32020", headerEvidence(r, header, a)...)
	default:
		p.fail("Server did not refuse "+what+" with 400 and -32020", headerEvidence(r, header, a)...)
	}
}

var httpNoLegacy = &rule{
	id: "protocol.http-no-legacy", severity: should, page: streamablePage, revisions: modern, transports: overHTTP, ownConnection: true,
	summary: "A server with no legacy revision takes GET or DELETE, uses a session id or issues one.",
	reason:  "Older clients then believe that they have a stream or a session.",
	fix:     "Answer GET and DELETE with 405, and ignore Mcp-Session-Id.",
	probe: func(p *probe) {
		if _, ok := p.refusesLegacy(); !ok || !p.connect() {
			return
		}
		// This is checked only here, as a server with legacy revisions may take a request without a version for one of those.
		p.alsoCheck(httpHeaderCheck, func(p *probe) {
			p.expectMismatch(withHeader(p.typicalRequest(), wire.VersionHeader), wire.VersionHeader, "a missing")
		})
		for _, method := range []string{http.MethodGet, http.MethodDelete} {
			if head, ok := p.mustFetch(method, http.Header{"Accept": {eventStream}}); ok && head.Status != http.StatusMethodNotAllowed {
				p.fail("Server did not answer "+method+" with 405", describeHead(head)...)
			}
		}
		request := withHeader(p.cheapRequest(), httpclient.SessionHeader, "mcpspec-no-such-session")
		switch a, ok := p.ask(request, "a request with a session id"); {
		case ok && !a.succeeded():
			p.fail("Server did not ignore a session id", headerEvidence(request, httpclient.SessionHeader, a)...)
		case ok && a.head.Header.Get(httpclient.SessionHeader)+p.session.Handshake.HTTP.Header.Get(httpclient.SessionHeader) != "":
			p.fail("Server issued a session id", "received: a response with an "+httpclient.SessionHeader+" header")
		}
	},
}

var httpAccept = &rule{
	id: "protocol.http-accept", severity: should, page: streamablePage, transports: overHTTP,
	summary: "The Accept header that the specification requires is refused with 406.",
	reason:  "No client can connect.",
	fix:     "Accept application/json, text/event-stream, and see that no proxy rewrites the header.",
	probe: func(p *probe) {
		if p.refusal != nil && p.refusal.Status == http.StatusNotAcceptable {
			p.fail("Server refused the required Accept header", append([]string{"sent: Accept: application/json, " + eventStream}, describeHead(p.refusal)...)...)
		}
	},
}

var sseEndpoint = &rule{
	id: "protocol.sse-endpoint", severity: must, page: "basic/transports", revisions: legacy, transports: overSSE,
	summary: "The event stream does not open with an endpoint event that names a URL.",
	reason:  "The client has nowhere to send its messages.",
	fix:     "Send event: endpoint first, with the URL to POST to as its data.",
	probe: func(p *probe) {
		if p.session != nil {
			return // It could not have opened without its endpoint.
		}
		suggestsSSE := p.refusal != nil && (p.refusal.Status == http.StatusNotFound || p.refusal.Status == http.StatusMethodNotAllowed)
		if p.transport == session.HTTP && !suggestsSSE {
			return
		}
		ctx, cancel := context.WithTimeout(p.ctx, p.timeout())
		defer cancel()
		conn, err := wire.SSE(ctx, p.run.server.HTTP, wire.Handlers{})
		if err == nil {
			conn.Close(ctx)
		} else if errors.Is(err, wire.ErrNoEndpoint) {
			p.fail("Server's event stream has no endpoint event", fmt.Sprint("received: ", err))
		}
	},
}

var redirected = &rule{
	id: "portability.redirect", severity: should, page: streamablePage, transports: overHTTP, ownConnection: true,
	summary: "The server's URL redirects to another origin, or with 301, 302 or 303. A 307 or 308 within its own, as to a trailing slash, is a note.",
	reason:  "Some hosts do not follow a redirect, and none takes its credentials to another origin.",
	fix:     "Serve the URL that you publish, with and without a trailing slash.",
	probe: func(p *probe) {
		if !p.dial() {
			return
		}
		request := p.session.RequestAs(revision.Latest, session.Discover, nil)
		request.ID = "redirect"
		body, _ := request.Encode() // It is made of JSON values.
		ctx, cancel := context.WithTimeout(p.ctx, p.timeout())
		defer cancel()
		client := p.run.server.HTTP
		header := p.session.Conn.Header(request.Header, http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStream}})
		response, err := client.Do(ctx, httpclient.Request{Method: http.MethodPost, Header: header, Body: body})
		if err != nil {
			p.undecided("a POST got no response: %v", err)
			return
		}
		response.Body.Close()
		from, to := client.Target(), response.Request.URL
		evidence := "received: a redirect to " + httpclient.Origin(to) + to.EscapedPath()
		switch via := response.Request.Response; {
		case via == nil:
		case httpclient.Origin(to) != httpclient.Origin(from):
			p.fail("Server's URL redirects to another origin", evidence)
		case via.StatusCode < http.StatusTemporaryRedirect:
			p.fail(fmt.Sprintf("Server's URL redirects with HTTP %d, which turns most clients' POST into a GET", via.StatusCode), evidence)
		default:
			p.report(advisory, "Server's URL redirects", evidence)
		}
	},
}
