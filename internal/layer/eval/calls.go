package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/eval/score"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/matchers"
)

// An expectation is an expected call with its variables filled in.
type expectation struct {
	ExpectedCall
	sample any
}

func (e expectation) mismatches(c *call) []matchers.Mismatch {
	if e.sample == nil {
		return nil
	}
	return matchers.Contains(e.sample, c.Arguments)
}

func (e expectation) metBy(c *call) bool { return c.Tool == e.Tool.Text && len(e.mismatches(c)) == 0 }

func (g grader) checkForbidden() {
	for _, c := range g.turn.calls() {
		if pattern, forbidden := forbiddenBy(g.wanted, c.Tool); forbidden {
			f := forbiddenRule.Newf("The model called %s, which is forbidden", c.Tool).About(c.Tool).With("it was not run: " + quote(c.String()))
			if g.Test.Generate {
				f = f.With("this generated case forbids every tool that writes")
			}
			g.fail(suite.Locate(f, pattern.Pos))
		}
	}
}

func (g grader) checkCalls() error {
	calls := g.turn.calls()
	var expected []expectation
	var chosen score.Choice
	for _, wanted := range g.wanted.Calls {
		sample, err := wanted.Arguments.Eval(g.scope)
		if err != nil {
			return err
		}
		if wanted.Arguments != nil {
			if empty := step.EmptyVariable(wanted.Arguments.Node, sample); empty != nil {
				g.fail(suite.Locate(callsRule.Newf("%s holds no value to look for, so any arguments would match it", empty.Text), empty.Pos))
			}
		}
		sample = g.run.asRecorded(sample)
		expected, chosen.Wanted = append(expected, expectation{wanted, sample}), append(chosen.Wanted, wanted.Tool.Text)
	}
	for _, c := range calls {
		chosen.Called = append(chosen.Called, c.Tool)
	}
	if len(expected) > 0 || g.wanted.Order == Exact {
		g.choices = append(g.choices, chosen)
	}

	unmet := unmatched(expected, calls)
	for _, e := range unmet {
		g.fail(suite.Locate(g.explainUnmet(e, calls).About(e.Tool.Text), e.Tool.Pos))
	}
	switch {
	case len(unmet) > 0:
	case g.wanted.Order == Exact && len(calls) > len(expected):
		g.fail(callsRule.Newf("The model made more calls than the %d expected", len(expected)).With(g.madeCalls()...))
	case g.wanted.Order != AnyOrder && !inOrder(expected, calls):
		f := callsRule.Newf("The model made the calls in another order").With("want " + strings.Join(chosen.Wanted, ", then "))
		g.fail(f.With(g.madeCalls()...))
	}
	return nil
}

// unmatched pairs each expectation with a different call, by bipartite matching,
// and returns those that get none.
func unmatched(expected []expectation, calls []*call) []expectation {
	holder := map[*call]expectation{}
	var assign func(e expectation, tried map[*call]bool) bool
	assign = func(e expectation, tried map[*call]bool) bool {
		for _, c := range calls {
			if tried[c] || !e.metBy(c) {
				continue
			}
			tried[c] = true
			if other, taken := holder[c]; !taken || assign(other, tried) {
				holder[c] = e
				return true
			}
		}
		return false
	}
	return slices.DeleteFunc(slices.Clone(expected), func(e expectation) bool { return assign(e, map[*call]bool{}) })
}

func inOrder(expected []expectation, calls []*call) bool {
	for _, c := range calls {
		if len(expected) > 0 && expected[0].metBy(c) {
			expected = expected[1:]
		}
	}
	return len(expected) == 0
}

func (g grader) explainUnmet(e expectation, calls []*call) finding.Finding {
	if slices.ContainsFunc(calls, e.metBy) {
		return callsRule.Newf("The model called %s fewer times than expected", e.Tool.Text).With(g.madeCalls()...)
	}
	var nearest []matchers.Mismatch
	for _, c := range calls {
		if mismatches := e.mismatches(c); c.Tool == e.Tool.Text && (nearest == nil || len(mismatches) < len(nearest)) {
			nearest = mismatches
		}
	}
	if nearest == nil {
		return callsRule.Newf("The model did not call %s", e.Tool.Text).With(g.madeCalls()...)
	}
	f := callsRule.Newf("The model called %s with other arguments", e.Tool.Text)
	for _, mismatch := range nearest {
		f = f.With(mismatch.Describe(suite.VarArguments))
	}
	return f
}

func (g grader) madeCalls() []string {
	var lines []string
	for i, c := range g.turn.calls() {
		lines = append(lines, fmt.Sprintf("call %d: %s", i+1, quote(c.String())))
	}
	if len(lines) == 0 {
		return []string{"it called no tool, and answered: " + quote(g.turn.answer())}
	}
	return lines
}
