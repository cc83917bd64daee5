package isolation

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// prepare fills in the options, now that the steps have made their captures.
func (x *test) prepare() error {
	a, vars := x.Attempt, x.Attempt.Lease.Scope()
	for _, as := range x.options.Others {
		name, err := x.users.Named(as, vars)
		if err != nil {
			return err
		}
		if name == a.Lease.User {
			a.Add(suite.Locate(unprovenRule.Newf("The user %s is the owner, and cannot be one of others", name), as.Pos()))
		}
		x.other(name)
	}
	for _, source := range x.options.Private {
		text, err := source.Text(vars)
		if err != nil {
			return err
		}
		if isTooShort(text) {
			a.Add(suite.Locate(unprovenRule.Newf("The private value %s is too short", source.Node.Text).With(tooShortAdvice), source.Pos()))
			continue
		}
		another, _ := source.Text(a.Lease.NewScope()) // It fails on a capture.
		p := newPrivate(source, text, another)
		x.private = append(x.private, p)
		if x.isSecret(p) {
			for _, part := range p.parts {
				a.Suite.Secrets.Add(part)
			}
		}
	}
	if err := x.UseGiven(x.options.Arguments); err != nil {
		return err
	}
	for _, entry := range x.options.Arguments {
		x.CheckGiven(entry)
	}
	x.Given = func(t *exercise.Tool) map[string]any {
		if !slices.Contains(x.Tools, t) {
			return nil // A prompt may have the name of a tool.
		}
		return x.GivenFor(t.Name())
	}
	x.readSteps()
	x.addSuiteCandidates()
	return nil
}

// readSteps keeps the requests of the owner's steps, and notes what other users' steps have sent.
func (x *test) readSteps() {
	a := x.Attempt
	for i, s := range a.Steps {
		if s.Target == nil || i >= len(a.RanAs) {
			continue
		}
		// The step has run, so these can be filled in.
		vars := x.varsOf(s)
		target, _ := s.Target.Text(vars)
		values, _ := s.Arguments.Eval(vars)
		q := &request{action: s.Action, target: target, arguments: jsonvalue.Object(values)}
		eachScalar(q.sent(), func(_ string, scalar any) {
			if x.hasWholePrivate(scalar) {
				return
			}
			for _, p := range x.private {
				p.dropFragmentsIfIn(scalar)
			}
		})
		permitted := slices.IndexFunc(x.Tools, func(t *exercise.Tool) bool { return t.Name() == target })
		switch {
		case slices.ContainsFunc(x.others, func(o *otherUser) bool { return o.name == a.RanAs[i] }):
			x.markSent(q.sent())
			continue
		case s.Action == suite.ReadResource:
			q = resourceRequest(target)
		case s.Action == suite.GetPrompt:
			q = promptRequest(target, q.arguments)
		case s.Action != suite.CallTool:
			continue
		case permitted >= 0 && !slices.ContainsFunc(jsonvalue.Keys(q.arguments), isCredential):
			q = toolRequest(x.Tools[permitted], q.arguments)
		}
		x.steps = append(x.steps, q)
	}
	for _, p := range x.private {
		p.sentByStep = !slices.Contains(p.unsent, p.needles[0])
	}
}
