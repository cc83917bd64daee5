package conformance

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const paginationPage = "server/utilities/pagination"

func lastPage(l fetchedList) []string {
	if len(l.Pages) == 0 {
		return []string{summarize(l.err)}
	}
	return []string{"received: " + l.Pages[len(l.Pages)-1].Excerpt()}
}

var declaredListWorks = &rule{
	id: "protocol.declared-list-works", severity: must, page: "server/tools",
	summary: "Tools, prompts or resources are declared, but listing them fails. Before 2026-07-28 an error in reply is a note.",
	reason:  "Hosts list whatever is declared as soon as they connect.",
	fix:     "Answer the list, if only with an empty one, or stop declaring the capability.",
	probe: func(p *probe) {
		for _, l := range p.declaredLists() {
			// Templates are optional, and a list that never ends has a rule of its own.
			if !l.complete() && l.list != session.ResourceTemplates && !session.Is(l.err, session.EndlessRule) {
				p.reportFailedList(l)
			}
		}
	},
}

func (p *probe) reportFailedList(l fetchedList) {
	message := "Server declares " + l.list.Capability + " but " + l.list.Method + " fails"
	refusalSeverity := noteIf(!p.revision.Modern(), must)
	switch head := wire.HeadOf(l.err); {
	case l.Refusal != nil && l.blocked():
		p.undecided("%s: %v", l.Refused(l.list).Message, l.Refusal)
	case l.blocked(), p.ctx.Err() != nil:
		p.undecided("%s was blocked or interrupted", l.list.Method)
	case l.Refusal != nil:
		p.report(refusalSeverity, message, lastPage(l)...)
	case head != nil && !head.OK():
		p.report(refusalSeverity, message, describeHead(head)...)
	case head != nil, errors.Is(l.err, wire.ErrClosed), errors.Is(l.err, wire.ErrTooLarge),
		dropped(l.err) && p.dropsAgain(p.session.Request(l.list.Method, nil)),
		session.Is(l.err, session.TimeoutRule) && !p.gotMangledReply() && p.responsive():
		// Every revision requires a reply to a request.
		p.fail(message, summarize(l.err))
	default:
		p.undecided("%s failed: %s", l.list.Method, summarize(l.err))
	}
}

var toolsCapabilityEmpty = &rule{
	id: "protocol.tools-capability-empty", severity: should, page: "server/tools", capability: "tools",
	summary: "The tools capability is declared with no tool behind it.",
	reason:  "It usually means that registering the tools failed silently.",
	fix:     "Register the tools before serving, or stop declaring the capability.",
	probe: func(p *probe) {
		if l := p.list(session.Tools); (l.err != nil || l.blocked()) && len(l.Items) == 0 {
			p.undecided("tools/list failed")
		} else if len(l.Items) == 0 {
			p.fail("Server declares tools but offers none", lastPage(l)...)
		}
	},
}

var paginationEnds = &rule{
	id: "protocol.pagination-ends", severity: should, page: paginationPage,
	summary: "The pages of a list never end.",
	reason:  "Clients loop, or show every item many times.",
	fix:     "Advance nextCursor on each page, and leave it out of the last.",
	probe: func(p *probe) {
		for _, l := range p.declaredLists() {
			if session.Is(l.err, session.EndlessRule) {
				p.fail(l.err.Error(), lastPage(l)...)
			} else if !l.complete() && l.list != session.ResourceTemplates {
				p.undecided("%s failed", l.list.Method)
			}
		}
	},
}

var emptyCursor = &rule{
	id: "portability.empty-cursor", severity: should, page: paginationPage, revisions: legacy,
	summary: `The last page of a list has "" as its nextCursor.`,
	reason:  "Some clients take that for the end and others for a cursor, and those never finish.",
	fix:     "Leave nextCursor out of the last page.",
	probe: func(p *probe) {
		for _, l := range p.completeLists() {
			if l.Pages[len(l.Pages)-1].Result()["nextCursor"] == "" {
				p.fail("A page of "+l.list.Method+` has "" as its nextCursor`, lastPage(l)...)
			}
		}
	},
}

var invalidCursor = &rule{
	id: "protocol.invalid-cursor", severity: should, page: paginationPage,
	summary: "A cursor that the server never issued is not refused with -32602. It is a note unless a list that has pages serves it.",
	reason:  "A client with a stale cursor is silently handed the wrong page.",
	fix:     "Refuse a cursor that you cannot read, and any cursor if you never issue one.",
	probe: func(p *probe) {
		const what = "a made-up cursor"
		for _, l := range p.completeLists() {
			if l.list == session.ResourceTemplates {
				continue
			}
			if a, ok := p.ask(p.session.Request(l.list.Method, map[string]any{"cursor": "mcpspec-no-such-cursor"}), what); ok {
				p.expectError(a, what, noteIf(len(l.Pages) == 1 || !a.succeeded(), should), wire.CodeInvalidParams)
			}
			if p.recorded {
				return
			}
		}
	},
}

var capabilityDeclared = &rule{
	id: "protocol.capability-declared", severity: must, page: "server/tools",
	summary: "The server has tools, prompts, resources, completions or log messages without declaring the capability.",
	reason:  "Clients that trust the declaration never ask for them.",
	fix:     "Declare the capability.",
	probe: func(p *probe) {
		if p.session.Identity.Capabilities == nil {
			p.undecided("the server's capabilities are missing")
			return
		}
		for _, list := range mainLists() {
			if p.session.Identity.Declares(list.Capability) {
				continue
			}
			if p.lostSession() && !p.reconnect() {
				return
			}
			// An error or silence is fine here, as the feature is not declared.
			a := p.exchange(p.session.Request(list.Method, nil))
			if a.throttled() {
				p.undecided("%s met a rate limit", list.Method)
			}
			if len(jsonvalue.Array(a.result(), list.Key)) > 0 {
				p.fail("Server lists "+list.Key+" but does not declare the capability", a.evidence()...)
			}
		}
		p.checkCompletionsDeclared()
	},
}

// checkCompletionsDeclared asks a server that declares no completions to complete a prompt's argument.
func (p *probe) checkCompletionsDeclared() {
	if p.revision < revision.V20250326 || p.session.Identity.Declares("completions") || p.ignoresRequests || p.maybeDead {
		return
	}
	for _, prompt := range p.itemsIfAny(session.Prompts) {
		if arguments := jsonvalue.Array(prompt["arguments"]); len(arguments) > 0 {
			params := promptCompletion(prompt.Name(), jsonvalue.String(arguments[0], "name"))
			a := p.exchangeWithin(p.session.Request("completion/complete", params), p.scaled(quietTime))
			if len(jsonvalue.Array(a.result(), "completion", "values")) > 0 {
				p.fail("Server completes arguments but does not declare the completions capability", a.evidence()...)
			}
			return
		}
	}
}

var cacheHints = &rule{
	id: "protocol.cache-hints", severity: must, page: "server/utilities/caching", revisions: modern,
	summary: "A list, a resource or the discovery result lacks a valid ttlMs or cacheScope, or a list's pages differ in scope.",
	reason:  "Clients and gateways decide by them what to keep and whom to share it with.",
	fix:     `Add ttlMs, 0 if in doubt, and a cacheScope of "private" or "public".`,
	probe: func(p *probe) {
		for _, l := range p.declaredLists() {
			scopes := make([]string, len(l.Pages))
			for i, page := range l.Pages {
				scopes[i] = jsonvalue.String(page.Result(), "cacheScope")
			}
			if slices.Contains(scopes, "public") && slices.Contains(scopes, "private") {
				p.fail("The pages of "+l.list.Method+" differ in cacheScope", "received: "+printable.Clip(strings.Join(scopes, ", "), 200))
			}
		}
	},
}

var toolOrder = &rule{
	id: "protocol.tool-order", severity: should, page: "server/tools", revisions: modern,
	summary: "The same tools are listed in a different order each time.",
	reason:  "Each change of order empties the model provider's prompt cache.",
	fix:     "List tools in a fixed order, such as by name.",
	probe: func(p *probe) {
		first := catalog.Names(p.items(session.Tools))
		for tries := 0; tries < 3 && !p.recorded; tries++ {
			again := p.listAgain(session.Tools)
			names := catalog.Names(again.Items)
			if !again.complete() {
				p.undecided("tools/list failed")
			} else if !slices.Equal(first, names) && sameSet(first, names) {
				p.fail("Server listed the same tools in another order", "first: "+printable.Names(first), "then: "+printable.Names(names))
			}
		}
	},
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
