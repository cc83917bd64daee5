package conformance

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// Some resources, templates and prompts are asked for: more on the newest revision than on
// the others, where they only give the Watcher something to see.
const (
	samples       = 12
	olderSamples  = 3
	maxSampleSize = 1 << 20
	// sampleTime is how long one rule goes on to further samples.
	sampleTime = 3 * time.Second
)

// sample calls check with some of a list, until time is up or the server stops answering.
func (p *probe) sample(list []*source.Source, check func(*source.Source)) {
	n := samples
	if p.revision != p.run.newest {
		n = olderSamples
	}
	list = slices.DeleteFunc(list, func(s *source.Source) bool { return s.IsLargerThan(maxSampleSize) })
	chosen := source.Sample(list, n)
	// One that is not text shows how the server writes a blob.
	if at := slices.IndexFunc(list, isBinary); at >= 0 && !slices.ContainsFunc(chosen, isBinary) {
		chosen = append(chosen, list[at])
	}
	started := time.Now()
	for _, s := range chosen {
		if !p.maybeDead && time.Since(started) < sampleTime {
			check(s)
		}
	}
}

func isBinary(s *source.Source) bool {
	mediaType := s.Item.Text("mimeType")
	return mediaType != "" && !strings.HasPrefix(mediaType, "text/") && !strings.HasSuffix(mediaType, "json")
}

// askSample makes a request that may take real work. It returns false, and records
// why, unless the answer shows whether the source works.
func (p *probe) askSample(s *source.Source, method string, params map[string]any) (answer, bool) {
	a := p.exchange(p.session.Request(method, params))
	what := method + " for " + s.ID
	if !p.usable(a, what) {
		return a, false
	}
	if failure := a.failure(); failure != nil && (s.IsRefusal(failure.Message) || failure.Code == wire.CodeMissingCapability) {
		p.undecided("%s was refused: %s", what, failure.Message)
		return a, false
	}
	return a, true
}

var listedResource = &rule{
	id: "protocol.listed-resource", severity: should, page: "server/resources", capability: "resources",
	summary: "A resource is listed, but reading it gives an error. Web addresses and folders need not be served.",
	reason:  "A user who attaches it gets an error in place of its content.",
	fix:     "Serve each URI just as it is listed, or take it off the list.",
	probe: func(p *probe) {
		resources := source.Resources(p.list(session.Resources).Items)
		if len(resources) == 0 {
			p.skip("the server lists no resources")
		}
		// The list may be older than this session, or a resource may just have gone.
		var current *fetchedList
		p.sample(resources, func(s *source.Source) {
			method, params := s.Request(nil)
			if a, ok := p.askSample(s, method, params); ok && !a.succeeded() && !s.NeedNotBeRead() {
				if current == nil {
					current = new(p.listAgain(session.Resources))
				}
				if s.IsIn(current.Items) {
					p.fail(s.String()+" is listed, but cannot be read", a.evidence()...)
				}
			}
		})
	},
}

var listedPrompt = &rule{
	id: "protocol.listed-prompt", severity: should, page: "server/prompts", capability: "prompts",
	summary: "A prompt that takes no arguments is listed, but getting it gives an error.",
	reason:  "Hosts offer it as a command, which then fails.",
	fix:     "Give it a handler under the same name, or take it off the list.",
	probe: func(p *probe) {
		prompts := slices.DeleteFunc(source.Prompts(p.list(session.Prompts).Items), func(s *source.Source) bool { return len(s.Required()) > 0 })
		if len(prompts) == 0 {
			p.skip("the server lists no prompt without a required argument")
		}
		p.sample(prompts, func(s *source.Source) {
			method, params := s.Request(nil)
			// One that has optional arguments may need one of them.
			if a, ok := p.askSample(s, method, params); ok && !a.succeeded() && len(s.Arguments) == 0 {
				p.fail(s.String()+" is listed, but cannot be got", a.evidence()...)
			}
		})
	},
}

var completionWorks = &rule{
	id: "protocol.completion-works", severity: should, page: "server/utilities/completion", capability: "completions",
	summary: "Completing an argument of a listed prompt or template gives an internal error, or a total below the number of values.",
	reason:  "Hosts ask as soon as a user enters the field, with an empty value.",
	fix:     "Return no values where there is nothing to suggest, and the first 100 with hasMore where there are many.",
	probe: func(p *probe) {
		var sources []*source.Source
		if p.session.Identity.Declares("prompts") {
			sources = source.Prompts(p.list(session.Prompts).Items)
		}
		if p.session.Identity.Declares("resources") {
			sources = append(sources, source.Templates(p.list(session.ResourceTemplates).Items)...)
		}
		sources = slices.DeleteFunc(sources, func(s *source.Source) bool { return len(s.Arguments) == 0 })
		if len(sources) == 0 {
			p.skip("the server lists no prompt or template with arguments")
		}
		p.sample(sources, p.checkCompletions)
	},
}

func (p *probe) checkCompletions(s *source.Source) {
	suggested := s.Complete(nil, func(argument string, params map[string]any, hasContext bool) map[string]any {
		if p.maybeDead {
			return nil
		}
		a, ok := p.askSample(s, "completion/complete", params)
		subject := "Completion of " + argument + " in " + strings.ToLower(string(s.Kind)) + " " + s.ID
		total, hasTotal := jsonvalue.Int(jsonvalue.Get(a.result(), "completion", "total"))
		switch {
		case !ok:
		case a.hasCode(wire.CodeInternal) && hasContext:
			p.fail(subject+" failed", a.evidence()...)
		case hasTotal && total < len(jsonvalue.Array(a.result(), "completion", "values")):
			p.fail(subject+" has more values than its total", a.evidence()...)
		}
		return a.result()
	})
	// The server's own suggestions are safe to send, and the Watcher checks what comes back.
	if required := len(s.Required()); required > 0 && len(suggested) == required && !s.HasVariableHost() && !p.maybeDead {
		method, params := s.Request(suggested)
		p.exchange(p.session.Request(method, params))
	}
}
