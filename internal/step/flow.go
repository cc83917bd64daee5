package step

import (
	"cmp"
	"maps"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
)

// An actor is the user that a step runs as, and the values of the flow that it is in.
type actor struct {
	// user is empty for the runner's own.
	user   string
	values map[string]any
}

// flowRuns holds the flows that have begun, whose values are filled in only once.
type flowRuns map[*suite.FlowCall]actor

func (r *Runner) scopeOf(a actor) *scope.Scope {
	return r.Scope.As(r.Users[a.user]).With(a.values)
}

func (r *Runner) actorOf(s *suite.Step, runs flowRuns) (actor, error) {
	a, err := r.enter(s.Flow, runs)
	if err != nil || s.As == nil {
		return a, err
	}
	a.user, err = r.Users.Named(s.As, r.scopeOf(a))
	return a, err
}

// VarsOf returns the variables of a step that has run.
func (r *Runner) VarsOf(s *suite.Step) *scope.Scope {
	a, _ := r.actorOf(s, r.flowRuns(s)) // The step has reported any error.
	return r.scopeOf(a)
}

// enter begins a flow, and those around it, unless it has begun.
func (r *Runner) enter(call *suite.FlowCall, runs flowRuns) (actor, error) {
	if a, begun := runs[call]; begun || call == nil {
		return a, nil
	}
	caller, err := r.enter(call.Outer, runs)
	if err != nil {
		return actor{}, err
	}
	user, err := r.Users.Named(call.As, r.scopeOf(caller))
	if err != nil {
		return actor{}, err
	}
	caller.user = cmp.Or(user, caller.user)
	a := actor{user: caller.user, values: map[string]any{}}
	for _, value := range call.With {
		a.values[value.Name], err = value.Value.Eval(r.scopeOf(caller))
		if err != nil {
			return actor{}, err
		}
	}
	for _, value := range call.Defaults {
		a.values[value.Name], err = value.Value.Eval(r.scopeOf(actor{a.user, maps.Clone(a.values)}))
		if err != nil {
			return actor{}, err
		}
	}
	runs[call] = a
	return a, nil
}

// flowRuns returns the flows that have begun in r.Scope. They start afresh when that
// changes, as it does for each call of a load test.
func (r *Runner) flowRuns(s *suite.Step) flowRuns {
	if s.Flow != nil && r.flowsOf != r.Scope {
		r.flows, r.flowsOf = flowRuns{}, r.Scope
	}
	return r.flows
}
