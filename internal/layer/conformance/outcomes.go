package conformance

import (
	"fmt"

	"github.com/mcpspec/mcpspec/internal/finding"
)

// runRule runs a rule's probe, after reopening the session if an earlier rule ended it.
func (p *probe) runRule(r *rule) {
	p.rule, p.recorded = r, false
	if p.interrupted() {
		return
	}
	p.run.progress(fmt.Sprint("conformance: ", r.id, " on ", p.revision))
	if !r.ownConnection && (p.session == nil || p.lostSession()) {
		p.close()
		if p.reopenErr == nil {
			p.reopenErr = p.open()
		}
		if !p.connected(p.reopenErr) {
			return
		}
	}
	p.mu.Lock()
	p.received, p.receivedSize = nil, 0
	p.mu.Unlock()
	switch {
	case r.newestOnly && p.revision != p.run.newest:
		p.skip("it is tried once, on the server's newest revision")
	case r.capability == "" || p.needs(r.capability):
		p.alsoCheck(r, r.probe)
	}
}

// alsoCheck runs check with r as the current rule, and passes r unless check records another
// outcome. A probe uses it to check a second rule without starting a process for that.
func (p *probe) alsoCheck(r *rule, check func(*probe)) {
	outer, recorded := p.rule, p.recorded
	p.rule, p.recorded = r, false
	check(p)
	if !p.recorded {
		p.results.setOutcome(r, finding.Held, "")
	}
	p.rule, p.recorded = outer, recorded || p.retryAlone != nil
}

// fail records a violation of the current rule.
func (p *probe) fail(message string, evidence ...string) {
	p.report(p.rule.severity, message, evidence...)
}

// report is fail with a severity, which is capped at the rule's own.
func (p *probe) report(severity finding.Severity, message string, evidence ...string) {
	if severity.Rank() < p.rule.severity.Rank() {
		severity = p.rule.severity
	}
	p.recorded = true
	p.results.add(p.rule.finding(p.revision, severity, message, evidence))
}

// failTool is fail for a finding about one tool.
func (p *probe) failTool(tool, message string, evidence ...string) {
	p.recorded = true
	p.results.add(p.rule.finding(p.revision, p.rule.severity, message, evidence).About(tool))
}

// skip records that the rule does not apply to this server.
func (p *probe) skip(reason string) {
	p.recorded = true
	p.results.setOutcome(p.rule, finding.NotApplicable, reason)
}

func (p *probe) undecided(format string, args ...any) {
	p.recorded = true
	p.results.setOutcome(p.rule, finding.Undecided, fmt.Sprintf("on %s, ", p.revision)+fmt.Sprintf(format, args...))
}

// interrupted reports whether the run was interrupted, and then records the rule as undecided.
func (p *probe) interrupted() bool {
	if p.ctx.Err() == nil {
		return false
	}
	p.undecided("the run was interrupted")
	return true
}

// skipUnless skips the rule if a condition is false, and returns the condition.
func (p *probe) skipUnless(condition bool, reason string) bool {
	if !condition {
		p.skip(reason)
	}
	return condition
}

// needs skips the rule unless the server declares a capability.
func (p *probe) needs(capability string) bool {
	return p.skipUnless(p.session.Identity.Declares(capability), "the server does not declare "+capability)
}
