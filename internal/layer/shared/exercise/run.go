// Package exercise calls a server's permitted tools with generated arguments,
// safely, and classifies the replies.
//
// A layer calls Start, uses a Finder to get arguments that work for each tool,
// makes its own calls, and ends with Finish and Close.
package exercise

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxNotCalledRows is the longest table of withheld tools that is shown without -v.
const maxNotCalledRows = 10

// A Run holds the state of one test that calls tools.
type Run struct {
	Server
	Attempt *layer.Attempt
	// Restarted, if not nil, is called when a new server has replaced the last.
	Restarted func() error
	// NoRestart stops the run after a crash or a hang, for a test that needs the server's state.
	NoRestart bool
	Rules     Rules
	// Advertised is every tool, and Tools those that may be called.
	Advertised []catalog.Item
	Tools      []*Tool
	Decision   permit.Decision
	// SendsOrders is set by a layer whose own arguments hold orders to a model,
	// which an honest server may store and return in any form.
	SendsOrders bool
	// Stopped means that no more calls can be made.
	Stopped bool

	allow           []suite.Name
	findings        []finding.Finding
	reported        map[[3]string]bool
	credentials     map[string]string
	listener        *Listener
	calls, restarts int
	// verified names the tools that count towards coverage.
	verified       []string
	resumeCoverage func(verified []string)
	// sawSchemaError says that some result has broken its outputSchema.
	sawSchemaError bool
}

// Start decides which of a server's tools may be called. The caller must Close the run.
func Start(ctx context.Context, a *layer.Attempt, rules Rules, permission suite.Permission) (*Run, error) {
	server, tools, err := connect(ctx, a)
	if err != nil {
		return nil, err
	}
	r := &Run{
		Server: server, Attempt: a, Rules: rules, Advertised: tools, Decision: permit.Decide(permission, tools),
		allow: permission.Allow, reported: map[[3]string]bool{},
	}
	r.resumeCoverage = a.Lease.Coverage().Suspend()
	r.credentials = credentialsIn(server.Settings)
	for _, item := range r.Decision.Permitted {
		r.Tools = append(r.Tools, NewTool(item))
	}
	for _, unmatched := range r.Decision.Unmatched {
		if r.ReportUnmatched(unmatched) && unmatched.Key == "deny" {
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

// ReportUnmatched reports a name that no tool has, and says whether that is an error.
func (r *Run) ReportUnmatched(name permit.Unmatched) bool {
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
		r.reported[[3]string{f.ID, f.Tool, subject}] = true
		r.findings = append(r.findings, f)
	}
}

// Reported says whether Report would drop such a finding.
func (r *Run) Reported(id, tool, subject string) bool {
	return r.reported[[3]string{id, tool, subject}]
}

// collectProtocolFindings keeps the findings of the protocol checks, except those that Rules.Check repeats.
func (r *Run) collectProtocolFindings() {
	for _, f := range r.Session.Findings() {
		switch {
		case f.ID == "protocol.structured-conforms" && r.sawSchemaError:
		case f.ID == "security.poisoned-output" && r.SendsOrders:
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

// Finish puts the findings and the layer's tables in the attempt's result.
func (r *Run) Finish(ctx context.Context, tables ...finding.Table) {
	if !r.Stopped && ctx.Err() == nil {
		r.reportLateCrash(ctx)
	}
	result := r.Attempt.Result
	result.Add(r.findings...)
	result.Metrics = map[string]float64{
		"tools": float64(len(r.Advertised)), "notCalled": float64(len(r.Decision.Withheld)),
		"calls": float64(r.calls), "restarts": float64(r.restarts),
	}
	unverified := slices.DeleteFunc(slices.Clone(r.Tools), func(t *Tool) bool { return slices.Contains(r.verified, t.Name()) })
	if len(unverified) > 0 && len(r.verified) > 0 {
		result.Remarks = append(result.Remarks, fmt.Sprintf("Not verified, since no call succeeded: %d of %s", len(unverified), printable.Count(len(r.Tools), "tool")))
	}
	advice := r.allowAdvice()
	result.Remarks = append(result.Remarks, advice...)
	// A long table would push the advice, which names the same tools, off the screen.
	notCalled := r.Decision.Table()
	notCalled.Detail = len(advice) > 0 && len(notCalled.Rows) > maxNotCalledRows
	for _, table := range append(tables, notCalled) {
		if len(table.Rows) > 0 {
			result.Tables = append(result.Tables, table)
		}
	}
	switch {
	case ctx.Err() != nil:
		result.SkipReason = layer.Interrupted
	case len(r.Advertised) == 0 && r.calls == 0:
		result.SkipReason = "the server advertises no tools"
	case r.calls == 0:
		result.SkipReason = "no tool may be called; name some under allow"
	case len(r.verified) == 0:
		result.SkipReason = "no call succeeded, so no tool was verified"
	}
}

// allowAdvice returns allow lists to paste: one that adds the tools that look like
// reads, and one that adds the others after them.
func (r *Run) allowAdvice() []string {
	mayWrite := map[string]bool{}
	for _, item := range r.Advertised {
		// A name may be listed twice.
		mayWrite[item.Name()] = mayWrite[item.Name()] || len(permit.Changes(item)) > 0 || describe(item).Effect != Reads
	}
	var reads, others []string
	for _, w := range r.Decision.Withheld {
		switch {
		case !w.NeedsAllow:
		case mayWrite[w.Tool]:
			others = append(others, permit.Literal(w.Tool))
		default:
			reads = append(reads, permit.Literal(w.Tool))
		}
	}
	var lines []string
	patterns := permit.Patterns(r.allow)
	if len(reads) > 0 {
		patterns = append(patterns, reads...)
		lines = append(lines, "To call the tools that look read-only, check this list and put it under "+r.Attempt.Layer+":", "  allow: "+permit.List(patterns...))
	}
	if len(others) > 0 {
		lines = append(lines, "To call the tools that may change or delete data too, if the data can be lost, put this under "+r.Attempt.Layer+":", "  allow: "+permit.List(append(patterns, others...)...))
	}
	return lines
}
