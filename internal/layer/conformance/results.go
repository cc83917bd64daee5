package conformance

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

// results collects the outcomes and findings of all revisions and connections.
type results struct {
	mu       sync.Mutex
	outcomes map[string]finding.Check
	found    []finding.Finding
}

func newResults() *results { return &results{outcomes: map[string]finding.Check{}} }

// outcomeRank orders outcomes so that the worst one of a rule is kept.
func outcomeRank(o finding.Outcome) int {
	return slices.Index([]finding.Outcome{finding.NotApplicable, finding.Held, finding.Undecided, finding.Broken}, o)
}

// setOutcome records a rule's outcome, unless it has a worse one.
func (rs *results) setOutcome(r *rule, outcome finding.Outcome, reason string) {
	rs.setCheck(finding.Check{ID: r.id, Outcome: outcome, Reason: reason})
}

func (rs *results) setCheck(check finding.Check) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	// Keep the alphabetically first reason, so that the order of sessions does not matter.
	old := rs.outcomes[check.ID]
	if outcomeRank(check.Outcome) > outcomeRank(old.Outcome) || check.Outcome == old.Outcome && check.Reason < old.Reason {
		rs.outcomes[check.ID] = check
	}
}

func (rs *results) add(findings ...finding.Finding) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, f := range findings {
		rs.found = append(rs.found, f)
		rs.outcomes[f.ID] = finding.Check{ID: f.ID, Outcome: finding.Broken}
	}
}

// covers reports whether other has no error, warning or undecided outcome that rs lacks.
func (rs *results) covers(other *results) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for id, check := range other.outcomes {
		if check.Outcome == finding.Undecided && outcomeRank(rs.outcomes[id].Outcome) < outcomeRank(finding.Undecided) {
			return false
		}
	}
	return !slices.ContainsFunc(other.found, func(f finding.Finding) bool {
		return f.Severity != finding.Note && !slices.ContainsFunc(rs.found, func(known finding.Finding) bool {
			return known.ID == f.ID && known.Message == f.Message
		})
	})
}

func (rs *results) merge(other *results) {
	rs.add(other.found...)
	for _, check := range other.outcomes {
		rs.setCheck(check)
	}
}

// findings merges those that repeat across revisions. It keeps the evidence and the link
// of the newest revision.
func (rs *results) findings() []finding.Finding {
	order := map[string]int{}
	for i, r := range all() {
		order[r.id] = i
	}
	compare := func(a, b finding.Finding) int {
		return cmp.Or(order[a.ID]-order[b.ID], a.Severity.Rank()-b.Severity.Rank(), strings.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(rs.found, func(a, b finding.Finding) int {
		return cmp.Or(compare(a, b), slices.Compare(b.Revisions, a.Revisions))
	})
	var merged []finding.Finding
	for _, f := range rs.found {
		last := len(merged) - 1
		if last < 0 || compare(merged[last], f) != 0 {
			merged = append(merged, f)
			continue
		}
		merged[last].Revisions = slices.Compact(slices.Concat(f.Revisions, merged[last].Revisions))
	}
	return merged
}

// checks has an entry for every rule.
func (rs *results) checks(offered []revision.Revision, transport session.Transport) []finding.Check {
	var checks []finding.Check
	for _, r := range all() {
		check, tried := rs.outcomes[r.id]
		if !tried {
			check = finding.Check{ID: r.id, Outcome: finding.NotApplicable, Reason: "the server sent nothing for it to check"}
			if !slices.ContainsFunc(offered, r.revisions.has) || !r.appliesTo(transport) {
				check.Reason = "it is checked " + r.scope()
			}
		}
		checks = append(checks, check)
	}
	return checks
}
