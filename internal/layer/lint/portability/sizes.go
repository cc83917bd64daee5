package portability

import (
	"fmt"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
)

var tooManyTools = rule{
	Rule: finding.Rule{
		ID: "portability.too-many-tools", Severity: finding.Warning,
		Summary: "The server has more tools than a host takes in one request.",
		Reason:  "The limit is shared with the user's other servers, and past it requests fail or tools are left out.",
		Fix:     "Merge tools, or let users switch groups of them on.",
	},
	server: func(c checker) {
		c.report(violation{field: "tools", what: fmt.Sprintf("Server has %d tools", len(c.Tools))}, exceeded(toolCountLimits, len(c.Tools))...)
	},
}

var descriptionTooLong = rule{
	Rule: finding.Rule{
		ID: "portability.description-too-long", Severity: finding.Note,
		Summary: "A description or the server's instructions are longer than a host takes.",
		Reason:  "The model never reads what is cut off, and some endpoints refuse the request.",
		Fix:     "Put what matters first, and move reference material into a resource.",
	},
	tool: func(c checker, t *pass.Tool) {
		c.measure("description", "has a description", t.Description(), descriptionLimits)
		for _, n := range t.Input.Nodes {
			c.measure(n.Path+".description", "has a description in its schema", n.Text("description"), innerDescriptionLimits)
		}
	},
	server: func(c checker) {
		c.measure("instructions", "Server has instructions", c.Catalog.Instructions, instructionsLimits)
	},
}

// measure reports a text that is longer than some of the limits.
func (c checker) measure(field, what, text string, limits []limit) {
	length := utf8.RuneCountInString(text)
	if broken := exceeded(limits, length); len(broken) > 0 {
		c.report(violation{field, fmt.Sprintf("%s of %d characters", what, length), pass.Quote("text", text)}, broken...)
	}
}
