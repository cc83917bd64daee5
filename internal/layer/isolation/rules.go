package isolation

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

var (
	leakRule = finding.Rule{
		ID: "isolation.leak", Severity: finding.Error,
		Summary: "A reply, error or notification shows one user the private data of another.",
		Reason:  "One customer can read another's data.",
		Fix:     "Limit every lookup, search, list and notification to the caller that the credentials name, never to one that an argument names.",
	}
	writeRule = finding.Rule{
		ID: "isolation.write", Severity: finding.Error,
		Summary: "One user's call changed or removed the data of another.",
		Reason:  "One customer can alter or destroy another's data.",
		Fix:     "Check who owns a record before changing it.",
	}
	sessionRule = finding.Rule{
		ID: "isolation.session", Severity: finding.Error,
		Summary:   "A request with another user's session id or task id is served as that user.",
		Reason:    "Such ids end up in logs and proxies, and whoever has one can act as its user.",
		Fix:       "Check the credentials of every request, and refuse a session or a task that was started with those of someone else.",
		Reference: "https://modelcontextprotocol.io/specification/2025-11-25/basic/security_best_practices#session-hijacking",
	}
	unprovenRule = finding.Rule{
		ID: "isolation.unproven", Severity: finding.Error, Fixed: true,
		Summary: "The owner could not see a private value either, or another user could not sign in or got no answer.",
		Reason:  "A leak could not have been seen, so a pass would mean nothing.",
		Fix:     "Store each private value in the test's steps, allow a tool that reads it back, and give each user working credentials.",
	}
	// Of the rules of the layers that call tools, only this one applies here.
	sharedRules = exercise.Rules{UnknownName: exercise.RulesOf("isolation").UnknownName}
)

// Rules lists the layer's rules.
func Rules() []finding.Rule {
	return []finding.Rule{leakRule, writeRule, sessionRule, unprovenRule, sharedRules.UnknownName}
}
