package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

// Names that no server has.
const (
	noSuchMethod       = "mcpspec/no-such-method"
	noSuchNotification = "notifications/mcpspec/no-such-notification"
	noSuchTool         = "mcpspec_no_such_tool"
	noSuchPrompt       = "mcpspec_no_such_prompt"
	noSuchTask         = "mcpspec-no-such-task"
	// noSuchURI is in a scheme of our own, so that no template fits it by chance.
	noSuchURI = "mcpspec://no-such-resource"
	// probeKey is a key of _meta.
	probeKey = "dev.mcpspec/probe"
)

var ping = &rule{
	id: "protocol.ping", severity: must, page: "basic/utilities/ping", revisions: legacy,
	summary: "ping is not answered with an empty result.",
	reason:  "Clients take a server that fails it for dead, and reconnect.",
	fix:     "Answer ping with {}.",
	probe: func(p *probe) {
		p.noPing = true // While it waits, await must check for life with another request.
		a := p.await(p.session.Request("ping", nil))
		p.noPing = !a.succeeded() && !a.blocked()
		hasResult := a.succeeded() && a.reply.Has("result")
		if !hasResult && !p.usable(a, "ping") {
			return
		}
		result := a.result()
		_, hasMeta := result["_meta"]
		isEmpty := result != nil && len(result) == 0 || hasMeta && len(result) == 1
		if !isEmpty {
			p.fail("Server did not answer ping with an empty result", a.evidence()...)
		}
	},
}

var unknownMethod = &rule{
	id: "protocol.unknown-method", severity: must, page: "basic/index",
	summary: "A request with an unknown method gets no reply. A reply other than -32601 is a warning, or a note if it is -32602 or HTTP 400, as on official SDKs.",
	reason:  "A client that tries a newer method waits for ever, or cannot tell that it is missing.",
	fix:     "Answer every unknown method with the error -32601.",
	probe: func(p *probe) {
		const what = "an unknown method"
		switch a := p.await(p.session.Request(noSuchMethod, nil)); {
		case p.crashed(a):
			p.report(should, "Server failed on "+what+" with HTTP 500 and no reply", a.evidence()...)
		case !p.usable(a, what):
		case a.reply == nil && a.head.OK():
			p.ignoresRequests = true
			p.fail("Server did not answer "+what, a.evidence()...)
		case a.reply == nil && !p.revision.Modern():
			p.report(noteIf(a.hasStatus(http.StatusBadRequest), should), "Server answered "+what+" with an HTTP error and no reply under the request's id", a.evidence()...)
		default:
			p.expectError(a, what, noteIf(a.hasCode(wire.CodeInvalidParams), should), wire.CodeNoMethod)
		}
	},
}

var idEcho = &rule{
	id: "protocol.id-echo", severity: must, page: "basic/index",
	summary: "A request fails because of its id, or the reply has another id or id type.",
	reason:  "Clients and gateways choose ids freely, strings and 0 among them, and match replies by them.",
	fix:     "Treat the id as opaque, and send it back unchanged on errors too.",
	probe:   probeIDs,
}

func probeIDs(p *probe) {
	type trial struct {
		method string
		ids    []any
	}
	trials := []trial{{p.cheapRequest().Method, []any{"mcpspec-1", "90007", "é \"q\"", json.Number("0"), json.Number("-7"), json.Number("9007199254740991")}}}
	if list, ok := p.workingList(); ok {
		trials = append(trials, trial{list.Method, []any{"mcpspec-2"}})
	}
	if !p.ignoresRequests {
		trials = append(trials, trial{noSuchMethod, []any{"mcpspec-3"}})
	}
	for _, t := range trials {
		usual := p.exchange(p.session.Request(t.method, nil))
		if usual.reply == nil || usual.blocked() {
			if t.method != noSuchMethod {
				p.undecided("a request with an integer id got no reply to compare with")
			}
			return
		}
		for _, id := range t.ids {
			request := p.session.Request(t.method, nil)
			request.ID = id
			if !p.sameOutcome(request, usual, "a request whose id is "+jsonvalue.Show(id)) {
				return
			}
		}
	}
}

// sameOutcome reports whether a request succeeds or fails as the baseline did.
func (p *probe) sameOutcome(r *wire.Request, usual answer, what string) bool {
	a := p.await(r)
	if !p.crashed(a) && !p.usable(a, what) {
		return false
	}
	alike := a.succeeded() == usual.succeeded() && (a.succeeded() || a.hasCode(usual.failure().Code))
	if !alike {
		p.fail("Server failed on "+what, a.evidence()...)
	}
	return alike
}

var requestMeta = &rule{
	id: "protocol.request-meta", severity: should, page: "basic/index",
	summary: "A request is refused because of what its _meta holds.",
	reason:  "Any request may carry _meta, and real hosts always send it.",
	fix:     "Allow _meta in the params of every method, with keys that you do not know.",
	probe: func(p *probe) {
		methods := []string{p.cheapRequest().Method}
		for _, list := range mainLists() {
			if l, ok := p.lists[list]; ok && l.complete() && list.Method != methods[0] {
				methods = append(methods, list.Method)
			}
		}
		for i, method := range methods {
			usual, ok := p.baseline(method)
			request := p.session.Request(method, map[string]any{"_meta": map[string]any{"progressToken": jsonvalue.Number(i + 1), probeKey: true}})
			if !ok || !p.sameOutcome(request, usual, method+" with a progressToken and a key of our own in _meta") {
				return
			}
		}
	},
}

// baseline returns the answer to a plain request. If there is none, the rule is undecided.
func (p *probe) baseline(method string) (answer, bool) {
	for list, l := range p.lists {
		if list.Method == method && l.complete() {
			return answer{reply: l.Pages[0]}, true
		}
	}
	a := p.exchange(p.session.Request(method, nil))
	ok := a.reply != nil && !a.blocked()
	if !ok {
		p.undecided("an ordinary %s got no reply to compare with", method)
	}
	return a, ok
}

var notificationNoReply = &rule{
	id: "protocol.notification-no-reply", severity: must, page: "basic/index",
	summary: "A notification is answered.",
	reason:  "Some hosts drop the connection on a reply that they did not ask for.",
	fix:     "Never reply to a message without an id, even to say that it is unknown.",
	probe: func(p *probe) {
		// The Watcher reports any reply.
		if p.notify(noSuchNotification, nil, "an unknown notification") && p.transport != session.HTTP && !p.reused {
			clock.Sleep(p.ctx, quietTime)
		}
	},
}

// notify sends a notification that the session must survive.
func (p *probe) notify(method string, params map[string]any, what string) bool {
	if !p.canCheckLiveness() {
		return false
	}
	request := p.session.Request(method, params)
	// A notification's _meta is not a request's.
	request.Params = params
	ctx, cancel := context.WithTimeout(p.ctx, p.timeout())
	defer cancel()
	head, err := p.session.Conn.Notify(ctx, request)
	if rejection := wire.HeadOf(err); rejection != nil {
		head, err = rejection, nil
	}
	switch {
	case err != nil && !errors.Is(err, wire.ErrClosed):
		p.undecided("%s could not be sent: %v", what, err)
	case inconclusive(head):
		p.undecided("%s got %s", what, head)
	case !p.stopped():
		return true
	case p.exited(p.session.Conn.Err()):
		p.reportExit(should, "Server exited after "+what, "sent: "+method)
	default:
		p.report(should, "Server stopped answering after "+what, "sent: "+method)
	}
	p.maybeDead = true
	return false
}

var cancelUnknownIgnored = &rule{
	id: "protocol.cancel-unknown-ignored", severity: should, page: "basic/patterns/cancellation",
	summary: "Cancelling a request that does not exist ends the session.",
	reason:  "A cancellation often crosses the reply, so this happens in ordinary use.",
	fix:     "Ignore a cancellation for an id that you do not know.",
	probe: func(p *probe) {
		if p.revision.Modern() && p.transport != session.Stdio {
			p.skip("over modern HTTP a request is cancelled by closing its response")
			return
		}
		for _, id := range []any{json.Number("90210"), "mcpspec-unused"} {
			if !p.notify("notifications/cancelled", map[string]any{"requestId": id}, "a cancellation of an unused id") {
				return
			}
		}
	},
}
