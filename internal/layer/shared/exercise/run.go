// Package exercise calls a server's permitted tools with generated arguments,
// safely, and classifies the replies.
//
// A layer calls Start, uses a Finder to get arguments that work for each tool,
// makes its own calls, and ends with Finish and Close.
package exercise

import (
	"context"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// A Run holds the state of one test that calls tools.
type Run struct {
	Server
	Attempt *layer.Attempt

	// NoRestart stops the run after a crash or a hang, for a test that needs the server's state.
	NoRestart bool
	Rules     Rules
	// Advertised is every tool, and Tools those that may be called.
	Advertised []catalog.Item
	Tools      []*Tool
	Decision   permit.Decision
	// SendsPromptInjections is set by a layer whose own arguments hold orders to a model.
	// An honest server may store and return those, so replies are not judged for poisoning.
	SendsPromptInjections bool
	// Stopped means that no more calls can be made.
	Stopped bool
	// Calls counts the calls of tools so far, and Restarts the restarts of the server.
	Calls, Restarts int

	allow       []suite.Name
	findings    []finding.Finding
	reported    map[findingKey]bool
	credentials map[string]string
	listener    *Listener
	// afterRestart, if not nil, is called when a new server has replaced the last.
	afterRestart func() error
	// verified names the tools that count towards coverage.
	verified       []string
	resumeCoverage func(verified []string)
	// sawSchemaError says that some result has broken its outputSchema.
	sawSchemaError bool
}

type findingKey struct{ id, tool, subject string }

// Start decides which of a server's tools may be called. The caller must Close the run.
func Start(ctx context.Context, a *layer.Attempt, rules Rules, permission suite.Permission) (*Run, error) {
	server, tools, err := connect(ctx, a)
	if err != nil {
		return nil, err
	}
	r := &Run{
		Server: server, Attempt: a, Rules: rules, Advertised: tools, Decision: permit.Decide(permission, tools),
		allow: permission.Allow, reported: map[findingKey]bool{},
	}
	r.resumeCoverage = a.Lease.Coverage().Suspend()
	r.credentials = credentialsIn(server.Settings)
	for _, item := range r.Decision.Permitted {
		r.Tools = append(r.Tools, NewTool(item))
	}
	for _, unmatched := range r.Decision.Unmatched {
		if r.reportUnmatched(unmatched) && unmatched.Key == "deny" {
			r.Stopped = true
		}
	}
	return r, nil
}

// Withhold takes a permitted tool out of the run.
func (r *Run) Withhold(name, why string) {
	r.Tools = slices.DeleteFunc(slices.Clone(r.Tools), func(t *Tool) bool { return t.Name() == name })
	r.Decision.Withheld = append(r.Decision.Withheld, permit.Withheld{Tool: name, Why: why})
}

// reportUnmatched reports a name that no tool has, and says whether that is an error.
func (r *Run) reportUnmatched(name permit.Unmatched) bool {
	f := r.Rules.Unmatched(name, r.Advertised, r.Attempt.Profile)
	if f.Severity == finding.Error && name.Key == "deny" {
		f = f.With("no tool was called, since the tool that you meant to deny is not denied")
	}
	r.findings = append(r.findings, f)
	return f.Severity == finding.Error
}

// Report keeps a finding, unless its rule has been reported for its tool and
// subject. The subject is an argument, or empty.
func (r *Run) Report(subject string, f finding.Finding) {
	if !r.Reported(f.ID, f.Tool, subject) {
		r.reported[findingKey{f.ID, f.Tool, subject}] = true
		r.findings = append(r.findings, f)
	}
}

// Reported says whether Report would drop such a finding.
func (r *Run) Reported(id, tool, subject string) bool {
	return r.reported[findingKey{id, tool, subject}]
}

// collectProtocolFindings keeps what the checks on the connection have found. They serve
// every test that shares it, so the findings that do not apply to this run are dropped here.
func (r *Run) collectProtocolFindings() {
	for _, f := range r.Session.Findings() {
		switch {
		case f.ID == "protocol.structured-conforms" && r.sawSchemaError: // Rules.Check reports it.
		case f.ID == "security.poisoned-output" && r.SendsPromptInjections:
		default:
			r.Report(f.Message, f)
		}
	}
}

// MarkVerified records that a tool did what the test asks of it. Only such tools
// count towards coverage, and a test with none is skipped.
func (r *Run) MarkVerified(tool string) { r.verified = append(r.verified, tool) }

// Close stops the listener, removes the scratch files and records coverage.
func (r *Run) Close() {
	r.listener.close()
	r.removeScratch()
	r.resumeCoverage(r.verified)
}
