package isolation

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// attemptWrites has the other users call each allowed tool that may write, and
// after each call has the owner look at the data.
func (x *test) attemptWrites(ctx context.Context) {
	writes := x.writes()
	if len(writes) == 0 || x.aborted {
		return
	}
	views := x.openViews(ctx)
	for _, q := range writes {
		for _, o := range x.others {
			if x.Reported(writeRule.ID, q.target, o.name) {
				continue
			}
			r := x.attempt(ctx, o, q)
			if r == nil {
				continue
			}
			if r.unanswered == "" {
				x.MarkVerified(q.target)
			}
			if c := x.changeAfter(ctx, views, q); c != nil {
				f := writeRule.Newf("The user %s %s the owner's data with %s", o.name, c.verb(), q.subject).About(q.target).With(c.String())
				if r.failed {
					f = f.With("the call was answered with an error all the same: " + r.String())
				}
				x.Report(o.name, suite.Locate(f.With(x.writeSteps(o, q, r, c)...), cmp.Or(c.private, x.private[0]).source.Pos()))
			}
			// A tool that copies or shares a record leaks it only through a later read.
			for _, v := range views {
				if q.byID && !r.failed {
					x.attempt(ctx, o, v.request, q)
				}
			}
		}
	}
}

// writes lists the calls to try, with those that delete last. Among the others
// those that hold a private value come last, since any later reply may echo it.
func (x *test) writes() []*request {
	var list []*request
	seen := map[string]bool{}
	for _, t := range x.Tools {
		if t.Effect == exercise.Reads {
			continue
		}
		for _, arguments := range x.writeArguments(t) {
			q := toolRequest(t, arguments)
			if key := q.key(); !seen[key] && x.maySend(q) {
				seen[key], q.byID = true, x.namesRecord(q)
				list = append(list, q)
			}
		}
	}
	rank := func(q *request) []int {
		order := map[bool]int{true: 1}
		return []int{order[q.tool.Deletes()], order[x.hasPrivate(q.arguments)], int(q.tool.Effect)}
	}
	slices.SortStableFunc(list, func(a, b *request) int { return slices.Compare(rank(a), rank(b)) })
	return list
}

// maySend keeps another user from storing a constant private value, which the next run would take for a leak.
func (x *test) maySend(q *request) bool {
	return q.tool.Deletes() || !slices.ContainsFunc(x.private, func(p *privateValue) bool { return !p.isGenerated && p.isIn(q.arguments) })
}
