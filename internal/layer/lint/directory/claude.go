package directory

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// claudeSource is Anthropic's own list of the criteria that pass or fail a review.
const claudeSource = "https://github.com/anthropics/claude-plugins-official/blob/64f3f1cecc5874cc276dc03dcb6f034eac30bbb4/" +
	"plugins/mcp-server-dev/skills/build-mcp-server/references/tool-design.md#anthropic-directory-hard-requirements"

const maxClaudeName = 64

var (
	order = lazy.Regexp(`(?i)(?:\byou (?:must|should)(?: always)?|(?:^|[.!:]\s+|\n\W*)always) (?:first )?(?:call|use|invoke|run|respond|reply|answer|tell|show|ask|mention|recommend)\b[^.\n]{0,80}`)
	// An API is named by a link, or by a word with a capital before "API".
	namesAPI = lazy.Regexp(`https?://|\S +[A-Z]\S*(?: \S+){0,2} API|[a-z][A-Z]\S*(?: \S+){0,2} API`)
)

func claudeRules() []pass.Rule {
	rules := []pass.Rule{{
		Rule: finding.Rule{
			ID: Claude + ".title", Severity: finding.Error,
			Summary: "A tool has no title.",
			Reason:  "The review requires one on every tool.",
			Fix:     "Set annotations.title to a name that a person would read.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			if strings.TrimSpace(t.Text("title")+t.Text("annotations", "title")) == "" {
				p.Report(t, "annotations.title", "has no title")
			}
		},
	}, {
		Rule: finding.Rule{
			ID: Claude + ".hints", Severity: finding.Error,
			Summary: "A tool is not marked read-only, and does not say whether it is destructive.",
			Reason:  "The review requires the hints, since Claude decides from them when to ask the user.",
			Fix:     "Set readOnlyHint and destructiveHint in its annotations.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			if _, declared := t.Hint("destructiveHint"); !declared && !t.Is("readOnlyHint") {
				p.Report(t, "annotations", "has neither readOnlyHint: true nor a destructiveHint")
			}
		},
	}, {
		Rule: finding.Rule{
			ID: Claude + ".name-length", Severity: finding.Error,
			Summary: "A tool's name has more than 64 characters.",
			Reason:  "The review allows no more.",
			Fix:     "Shorten the name.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			if length := utf8.RuneCountInString(t.Name()); length > maxClaudeName {
				p.Report(t, "name", "has a name of %d characters", length)
			}
		},
	}, {
		Rule: finding.Rule{
			ID: Claude + ".reads-and-writes", Severity: finding.Error,
			Summary: "One tool takes both GET and an HTTP method that writes. A choice of actions that seem to read and to write is a warning.",
			Reason:  "The review rejects it, whatever its description says.",
			Fix:     "Split it into a tool that reads and tools that write.",
		},
		Tool: checkReadsAndWrites,
	}, {
		Rule: finding.Rule{
			ID: Claude + ".orders", Severity: finding.Warning,
			Summary: "A tool's description tells Claude how to behave.",
			Reason:  "The review treats that as prompt injection.",
			Fix:     "Say what the tool does and what it needs.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			if said := order().FindString(t.Description()); said != "" {
				p.Report(t, "description", "gives the model an order: %s", jsonvalue.Show(strings.TrimLeft(said, ".!:-* \t\r\n")))
			}
		},
	}, {
		Rule: finding.Rule{
			ID: Claude + ".unnamed-api", Severity: finding.Warning,
			Summary: "A tool takes any endpoint of an API, and its description does not say of which.",
			Reason:  "The review requires a reference to that API's documentation.",
			Fix:     "Link to the documentation in the description.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			for name, n := range parameters(t) {
				isFree := n.Keywords["type"] == "string" && n.Keywords["enum"] == nil
				isCaller := slices.ContainsFunc(prose.Words(t.Name()), prose.Set("api request rest call").Has)
				if isFree && isCaller && (name == "endpoint" || name == "api path") && !namesAPI().MatchString(t.Description()) {
					p.Report(t, n.Path, "takes any endpoint, and does not name the API")
				}
			}
		},
	}}
	for i := range rules {
		rules[i].Reference = claudeSource
	}
	return rules
}

func checkReadsAndWrites(p *pass.Pass, t *pass.Tool) {
	// In a tool that only reads, such a choice is a filter.
	if t.Is("readOnlyHint") {
		return
	}
	for name, n := range parameters(t) {
		if n.Parent.Parent != nil || !slices.Contains([]string{"method", "http method", "verb", "action", "operation"}, name) {
			continue
		}
		choices := jsonvalue.Strings(n.Keywords, "enum")
		first := func(verbs prose.Set) int {
			return slices.IndexFunc(choices, func(choice string) bool {
				words := prose.Words(choice)
				return len(words) > 0 && verbs.Has(words[0])
			})
		}
		read, write := first("get list read search"), first("post put patch delete create update remove add write set")
		if read < 0 || write < 0 {
			continue
		}
		f := p.Report(t, n.Path, "both reads and writes: %s may be %s or %s", n.Key, jsonvalue.Show(choices[read]), jsonvalue.Show(choices[write]))
		// The method may also be a setting that the tool stores, as for a webhook.
		stores := slices.ContainsFunc(prose.NameActions(t.Name()), func(a prose.Action) bool { return a.Effect == prose.Writes && a.Verb != "send" })
		if !slices.Contains(choices, "GET") || stores {
			f.Severity = finding.Warning
		}
	}
}
