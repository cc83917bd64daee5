package serve

import (
	"strings"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// A redactor removes from a run's masked messages what the agent must not see.
type redactor struct{ signsIn bool }

var leadingPath = lazy.Regexp(`^[\w.$\[\]]+: `)

func (r redactor) line(text string) string {
	switch {
	case r.signsIn && strings.Contains(text, printable.Ellipsis):
		// Where text is cut short, even the start of a secret is masked. An agent could
		// put guesses there, see which are masked, and so find the secret letter by letter.
		return leadingPath().FindString(text) + "(withheld: text that is cut short is not shown for a test that signs in)"
	case strings.Contains(text, "proxyconnect") || strings.Contains(text, "socks connect"):
		// The rest is the proxy's address, which comes from the environment.
		return "the proxy could not be reached"
	default:
		// The agent has neither our flags nor a suite's keys.
		return strings.NewReplacer(
			"(--public-only or publicOnly)", "(unless the owner starts mcpspec serve with --allow-private and the test has no publicOnly)",
			"set allowUnknownArguments: true", "only a suite that the owner writes can send it",
		).Replace(text)
	}
}

func (r redactor) lines(texts []string) []string {
	var shown []string
	for _, text := range texts {
		shown = append(shown, r.line(text))
	}
	return shown
}
