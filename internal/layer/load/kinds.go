package load

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

// maxKinds is how many kinds are told apart by more than their rule.
const maxKinds = 50

// A phase is what a session was doing when something was found.
type phase int

const (
	inCalls phase = iota
	inReopening
	outsideCalls
)

// A kindKey is what findings that repeat each other have in common. Their
// messages differ with each call's variables and timings.
type kindKey struct {
	during       phase
	id, tool     string
	severity     finding.Severity
	line, column int
	// status tells a 429 from a 500.
	status    string
	isIgnored bool
}

// A kind is a group of findings with the same kindKey. The first is kept as its example.
type kind struct {
	kindKey
	example finding.Ignored
	// count is how many calls or sessions had it, and last is the number of the latest.
	count, last int
}

// kinds groups findings, so that a report shows one example of each. Its zero value is ready.
type kinds struct {
	byKey map[kindKey]*kind
	all   []*kind
	// sets counts the calls of add, so that each counts once towards a kind.
	sets int
}

// add counts the findings of one call or session, and reports whether any became an example.
func (k *kinds) add(found *finding.Set, during phase) bool {
	before := len(k.all)
	k.sets++
	for _, f := range found.Items {
		k.count(finding.Ignored{Finding: f}, during, false)
	}
	for _, f := range found.Ignored {
		k.count(f, during, true)
	}
	return len(k.all) > before
}

func (k *kinds) count(f finding.Ignored, during phase, isIgnored bool) {
	coarse := kindKey{during: during, id: f.ID, severity: f.Severity, isIgnored: isIgnored}
	key := coarse
	key.tool, key.line, key.column = f.Tool, f.Line, f.Column
	if f.ID == session.RejectedRule.ID {
		key.status = f.Message
	}
	if k.byKey[key] == nil && len(k.all) >= maxKinds {
		key = coarse
	}
	known := k.byKey[key]
	if known == nil {
		if k.byKey == nil {
			k.byKey = map[kindKey]*kind{}
		}
		known = &kind{kindKey: key, example: f}
		k.byKey[key], k.all = known, append(k.all, known)
	}
	if known.last != k.sets {
		known.count, known.last = known.count+1, k.sets
	}
}

// sorted puts what happened in calls first, and the most frequent first within that.
func (k *kinds) sorted() []*kind {
	return slices.SortedStableFunc(slices.Values(k.all), func(a, b *kind) int {
		return cmp.Or(cmp.Compare(a.during, b.during), b.count-a.count, cmp.Compare(a.line, b.line), cmp.Compare(a.id, b.id))
	})
}

func (k *kind) isError() bool { return k.severity == finding.Error && !k.isIgnored }

// isTolerable reports whether maxErrorRate can excuse it. One crash, violation of
// the protocol or unreviewed snapshot is too many, however many calls pass.
func (k *kind) isTolerable() bool {
	family, _, _ := strings.Cut(k.id, ".")
	return k.during != outsideCalls && k.id != session.CrashRule.ID && family != "protocol" && family != "contract"
}
