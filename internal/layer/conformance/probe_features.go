package conformance

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

var resourceNotFound = &rule{
	id: "protocol.resource-not-found", severity: must, page: "server/resources", capability: "resources",
	summary: "Reading a resource that does not exist is not refused with -32602. Before 2026-07-28 the code is -32002, another code is a note, and a result is a warning.",
	reason:  "A client cannot tell a missing resource from an empty or a broken one.",
	fix:     "Answer with that error, never with empty contents.",
	probe: func(p *probe) {
		const what = "a read of a missing resource"
		a, ok := p.askSlow(p.session.Request("resources/read", map[string]any{"uri": noSuchURI}), what)
		switch {
		case !ok:
		case len(jsonvalue.Array(a.result(), "contents")) > 0:
			p.undecided("the server has contents for %s", noSuchURI)
		case slices.ContainsFunc(p.list(session.ResourceTemplates).Items, fitsAnyScheme):
			p.undecided("a template of the server's may fit %s", noSuchURI)
		case p.revision.Modern():
			p.expectError(a, what, must, wire.CodeInvalidParams)
		default:
			p.expectError(a, what, noteIf(!a.succeeded(), should), wire.CodeNoResource)
		}
	},
}

func fitsAnyScheme(template catalog.Item) bool {
	return strings.HasPrefix(template.Text("uriTemplate"), "{")
}

var promptErrors = &rule{
	id: "protocol.prompt-errors", severity: should, page: "server/prompts", capability: "prompts",
	summary: "An unknown prompt, or one without a required argument, is not refused. Another code than -32602 is a note.",
	reason:  "A host cannot tell its user what was wrong, or shows a prompt with a hole in it.",
	fix:     "Answer both with the error -32602.",
	probe: func(p *probe) {
		refuses := func(name, what string) {
			request := p.session.Request("prompts/get", map[string]any{"name": name, "arguments": map[string]any{}})
			if a, ok := p.ask(request, what); ok {
				p.expectError(a, what, noteIf(!a.succeeded(), should), wire.CodeInvalidParams)
			}
		}
		prompts := p.list(session.Prompts).Items
		refuses(p.unlisted(session.Prompts, noSuchPrompt), "a request for an unknown prompt")
		if i := slices.IndexFunc(prompts, hasRequiredArgument); i >= 0 && !p.maybeDead {
			refuses(prompts[i].Name(), "a request for a prompt without its required arguments")
		}
	},
}

func hasRequiredArgument(prompt catalog.Item) bool {
	isRequired := func(argument any) bool { return jsonvalue.Get(argument, "required") == true }
	return prompt.Name() != "" && slices.ContainsFunc(jsonvalue.Array(prompt["arguments"]), isRequired)
}

var invalidLogLevel = &rule{
	id: "protocol.invalid-log-level", severity: advisory, page: "server/utilities/logging", capability: "logging",
	summary: "A log level that does not exist is not refused with -32602.",
	reason:  "A client that misspells a level gets some other level without knowing.",
	fix:     "Accept only the eight levels of the specification.",
	probe: func(p *probe) {
		const what = `the log level "bogus"`
		request := p.session.Request("logging/setLevel", map[string]any{"level": "bogus"})
		if p.revision.Modern() {
			request = p.typicalRequest()
			request.Params = session.WithMeta(request.Params, map[string]any{session.MetaLogLevel: "bogus"})
		}
		switch a, ok := p.ask(request, what); {
		case ok && a.hasCode(wire.CodeNoMethod):
			p.skip("the server has no logging/setLevel")
		case ok:
			p.expectError(a, what, advisory, wire.CodeInvalidParams)
		}
	},
}

// typicalRequest is a list request if possible, as servers may treat discovery specially.
func (p *probe) typicalRequest() *wire.Request {
	if list, ok := p.workingList(); ok {
		return p.session.RequestAs(p.revision, list.Method, nil)
	}
	return p.cheapRequest()
}

var declaredFeatureWorks = &rule{
	id: "protocol.declared-feature-works", severity: should, page: "basic/index",
	summary: "Logging, completions or resource subscriptions are declared, but the method behind them is missing.",
	reason:  "Some hosts call it on connecting, and fail to start.",
	fix:     "Handle the method, or stop declaring the capability.",
	probe: func(p *probe) {
		tried := false
		for _, feature := range []struct {
			capability []string
			method     string
			params     map[string]any
		}{
			{[]string{"logging"}, "logging/setLevel", map[string]any{"level": "info"}},
			{[]string{"completions"}, "completion/complete", promptCompletion(noSuchPrompt, "a")},
			{[]string{"resources", "subscribe"}, "resources/subscribe", map[string]any{"uri": noSuchURI}},
		} {
			removed := p.revision.Modern() && feature.method != "completion/complete"
			if removed || !p.session.Identity.Declares(feature.capability...) || p.lostSession() {
				continue
			}
			tried = true
			// Only setLevel gets valid parameters, so the others may refuse theirs.
			a, ok := p.ask(p.session.Request(feature.method, feature.params), feature.method)
			if ok && (a.hasCode(wire.CodeNoMethod) || feature.method == "logging/setLevel" && !a.succeeded()) {
				p.fail("Server declares "+strings.Join(feature.capability, ".")+" but does not serve "+feature.method, a.evidence()...)
			}
		}
		if !tried {
			p.skip("the server declares none of them")
		}
	},
}

// promptCompletion is the params that ask to complete an empty argument of a prompt.
func promptCompletion(prompt, argument string) map[string]any {
	return map[string]any{
		"ref":      map[string]any{"type": "ref/prompt", "name": prompt},
		"argument": map[string]any{"name": argument, "value": ""},
	}
}
