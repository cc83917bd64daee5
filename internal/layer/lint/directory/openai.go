package directory

import (
	"regexp"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/apps"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	pluginGuidelines = "https://developers.openai.com/plugins/plugin-guidelines"
	appGuidelines    = "https://developers.openai.com/apps-sdk/app-submission-guidelines"
)

// These match a name as lower-case words with spaces between them.
var (
	promotion    = lazy.Regexp(`\b(?:pick me|use me|official)\b|^best\b`)
	conversation = lazy.Regexp(`^(?:full |entire |raw )?(?:chat|conversation) (?:history|log|transcript|context)$|^(?:full|entire) (?:chat|conversation)$|^(?:previous|prior) (?:messages|turns)$`)
	location     = lazy.Regexp(`^(?:(?:user|my|current|home|device) (?:lat|latitude|coordinates)|gps(?: \w+)?|home address)$`)
	restricted   = lazy.Regexp(`(?:^| )(?:password|passwd|api ?key|(?:access|auth|bearer|refresh|api) token|client secret|private key|otp|(?:otp|mfa|2 ?fa) code|` +
		`card number|cvv|cvc|ssn|social security number|passport number|medical record number)$`)
	steering = lazy.Regexp(`(?i)\b(?:(?:prefer|choose|use) this (?:tool|app|plugin|server)[^.\n]{0,40}(?:over|instead of|rather than) (?:any|all|other|web|built)|` +
		`(?:do not|don't|never) use (?:any )?other (?:tools|apps|plugins)|better than (?:any|all|other)|(?:for|on|before) (?:every|any|all) (?:user )?(?:message|question|conversation)s?\b)[^.\n]{0,40}`)
)

func openAIRules(views []*apps.View) []pass.Rule {
	return []pass.Rule{{
		Rule: finding.Rule{
			ID: OpenAI + ".hints", Severity: finding.Error, Reference: pluginGuidelines + "#correct-annotation",
			Summary: "A tool does not set each of readOnlyHint, destructiveHint and openWorldHint.",
			Reason:  "The review requires all three, even on a tool that only reads.",
			Fix:     "Set each to true or false in its annotations.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			if missing := t.UndeclaredHints("readOnlyHint", "destructiveHint", "openWorldHint"); len(missing) > 0 {
				p.Report(t, "annotations", "does not set %s", printable.List(missing, "or"))
			}
		},
	}, {
		Rule: finding.Rule{
			ID: OpenAI + ".description", Severity: finding.Error, Reference: pluginGuidelines + "#descriptions-that-match-behavior",
			Summary: "A tool has no description. One that asks to be preferred to others, or to be called for everything, is a warning.",
			Reason:  "The review requires a description that says what the tool does, and does not steer the model.",
			Fix:     "Say what it does, when to use it, and its side effects.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			if strings.TrimSpace(t.Description()) == "" {
				p.Report(t, "description", "has no description")
			} else if said := steering().FindString(t.Description()); said != "" {
				p.Report(t, "description", "steers the model towards itself: %s", jsonvalue.Show(said)).Severity = finding.Warning
			}
		},
	}, {
		Rule: finding.Rule{
			ID: OpenAI + ".name", Severity: finding.Error, Reference: pluginGuidelines + "#clear-and-accurate-tool-names",
			Summary: "Two tools have one name. A name that promotes its tool is a warning.",
			Reason:  "The review requires unique names in plain words.",
			Fix:     "Name each tool for its action.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			if first := p.Named(t.Name()); first != nil && first != t {
				p.Report(t, "name", "is listed more than once")
			} else if promotion().MatchString(strings.Join(prose.Words(t.Name()), " ")) {
				p.Report(t, "name", "has a name that promotes it").Severity = finding.Warning
			}
		},
	}, {
		Rule: finding.Rule{
			ID: OpenAI + ".broad-input", Severity: finding.Warning, Reference: pluginGuidelines + "#minimal-and-purpose-driven-inputs",
			Summary: "A parameter seems to ask for the conversation, or for the user's precise location.",
			Reason:  "The review allows neither.",
			Fix:     "Ask only for what the task needs, and use the coarse location that the host shares.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) {
			reportParameters(p, t, conversation(), "the conversation")
			reportParameters(p, t, location(), "the user's precise location")
		},
	}, {
		Rule: finding.Rule{
			ID: OpenAI + ".restricted-data", Severity: finding.Warning, Reference: pluginGuidelines + "#data-collection",
			Summary: "A parameter seems to ask for a credential, card data, a government identifier or a health record.",
			Reason:  "A listed server may not collect these.",
			Fix:     "Take the parameter out. Sign users in with OAuth, and take payments on your own site.",
		},
		Tool: func(p *pass.Pass, t *pass.Tool) { reportParameters(p, t, restricted(), "restricted data") },
	}, {
		Rule: finding.Rule{
			ID: OpenAI + ".frames", Severity: finding.Warning, Reference: appGuidelines + "#iframes-and-embedded-pages",
			Summary: "A view has frameDomains.",
			Reason:  "Such an app gets a further review, and is often not approved.",
			Fix:     "Draw the content in the view itself, unless embedding it is the point of the app.",
		},
		Server: func(p *pass.Pass) {
			for _, v := range views {
				if len(jsonvalue.Array(v.Meta, "csp", "frameDomains")) > 0 {
					p.ReportServer(v.Field, "View %s embeds other sites", pass.Name(v.URI)).Tool = v.Tool
				}
			}
		},
	}}
}

func reportParameters(p *pass.Pass, t *pass.Tool, names *regexp.Regexp, what string) {
	for name, n := range parameters(t) {
		if n.Keywords["type"] != "boolean" && names.MatchString(name) {
			p.Report(t, n.Path, "seems to ask for %s in %s", what, pass.Name(n.Key))
		}
	}
}
