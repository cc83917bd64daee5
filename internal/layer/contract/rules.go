package contract

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
)

var (
	breakingRule = finding.Rule{
		ID:       "contract.breaking",
		Severity: finding.Error,
		Summary:  "The server changed in a way that can break its callers.",
		Reason:   "Calls that worked may be refused, or their results misread. A change that cannot be graded counts as breaking.",
		Fix:      golden.AcceptOrUndo,
	}
	compatibleRule = finding.Rule{
		ID:       "contract.compatible",
		Severity: finding.Error,
		Summary:  "The server changed in a way that keeps its callers working.",
		Reason:   "A new tool or parameter is new text and new power for the model, and nobody has reviewed it.",
		Fix:      golden.AcceptOrUndo,
	}
	wordingRule = finding.Rule{
		ID:       "contract.wording",
		Severity: finding.Error,
		Summary:  "Text that the model reads changed.",
		Reason:   "Descriptions steer the model, and changing one after its review is how a tool gets poisoned.",
		Fix:      "Read the changed words. " + golden.AcceptOrUndo,
	}
)

// UncheckedRule is for validate --contract.
var UncheckedRule = finding.Rule{
	ID:       "contract.unchecked",
	Severity: finding.Note,
	Summary:  "A suite relies on something of which the contract says nothing.",
	Reason:   "With no output schema, or an open one, only a run can tell whether a result still has a field.",
	Fix:      "Ask the server's author for an output schema that lists its fields, or run the suite.",
}

// Rules lists what this package reports.
func Rules() []finding.Rule {
	rules := append([]finding.Rule{breakingRule, compatibleRule, wordingRule, UncheckedRule}, golden.Rules()...)
	for i, rule := range rules {
		rules[i].ForReview = rule.Family() == "contract"
	}
	return rules
}
