// Package finding is the vocabulary that every layer reports in.
package finding

import "slices"

// Severity says what a finding does to its test: only Error fails it.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
	// Off is what a suite sets to drop a rule. No reported finding has it.
	Off Severity = "off"
)

// Rank orders severities, gravest first.
func (s Severity) Rank() int {
	switch s {
	case Error:
		return 0
	case Warning:
		return 1
	case Note:
		return 2
	default:
		return 3
	}
}

// A Finding is one thing that a check has to say. Its text may quote the
// server verbatim, so whatever shows it must escape it.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	// Tool is the tool that the finding is about, if any.
	Tool string `json:"tool,omitempty"`
	// Field is the place in the server's declarations, such as
	// inputSchema.properties.path.description.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Details are the evidence, a line each: mismatches, operands, bytes.
	Details []string `json:"details,omitempty"`
	// Revisions are the protocol revisions on which it was seen.
	Revisions []string `json:"revisions,omitempty"`
	// Reference is the address of the page that states the rule.
	Reference string `json:"reference,omitempty"`
	// Stderr is the last lines that the server's process wrote there.
	Stderr []string `json:"stderr,omitempty"`

	// File, Line and Column are the place in the spec; columns count characters.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Source is that line of the spec, and Caret the column within it, which
	// differs from Column where a secret was masked or a long line was cut.
	Source string `json:"source,omitempty"`
	Caret  int    `json:"caret,omitempty"`
}

// With returns f with further lines of evidence.
func (f Finding) With(details ...string) Finding {
	f.Details = append(slices.Clip(f.Details), details...)
	return f
}

// About returns f as a finding about one tool.
func (f Finding) About(tool string) Finding {
	f.Tool = tool
	return f
}

// WithSeverity returns f with another severity than its rule has.
func (f Finding) WithSeverity(severity Severity) Finding {
	f.Severity = severity
	return f
}

// WithStderr returns f with the last lines that the server wrote to stderr.
func (f Finding) WithStderr(lines []string) Finding {
	f.Stderr = lines
	return f
}

// HasError reports whether any of the findings fails its test.
func HasError(findings []Finding) bool {
	for i := range findings {
		if findings[i].Severity == Error {
			return true
		}
	}
	return false
}
