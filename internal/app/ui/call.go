package ui

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
)

type callRequest struct {
	target
	// Test is written as in a suite. Its steps are made on the explored server.
	Test map[string]any `json:"test"`
	// Allowed names the tools that the user has agreed to call.
	Allowed []string `json:"allowed"`
}

type callReply struct {
	trial
	// Ask, unless it is empty, names the tools that may change something. Nothing was called.
	Ask []string `json:"ask"`
	// Results has those of the steps that got a reply, by their place in the test as it is written.
	Results map[int]*result `json:"results"`
}

func (u *UI) call(ctx context.Context, request callRequest) (callReply, error) {
	test := map[string]any{}
	maps.Copy(test, request.Test)
	test["name"] = "is tried"
	x, err := u.newExperiment(request.target, test, true)
	if err != nil {
		return callReply{}, err
	}
	if all.Layer(x.Layer) != all.Default {
		return callReply{}, errors.New("only plain steps can be tried; run this test instead")
	}
	e := &u.explorer
	if err := u.acquireExplorer(ctx); err != nil {
		return callReply{}, err
	}
	defer e.release()

	reply := callReply{Ask: []string{}, Results: map[int]*result{}}
	exchanges := map[int]*exchange{}
	reply.trial, err = u.try(x, func(lease *host.Lease, found *finding.Set) error {
		lease.Cleanup = nil // Until the user has agreed.
		if err := lease.Start(ctx); err != nil {
			return err
		}
		runner := lease.NewRunner(found)
		if err := runner.Connect(ctx, x.Steps); err != nil {
			return err
		}
		ctx, cancel := x.limit(ctx)
		defer cancel()
		if reply.Ask = x.unconfirmed(ctx, lease, request.Allowed); len(reply.Ask) > 0 {
			return nil
		}
		lease.Cleanup = x.Cleanup
		runner.Replied = func(s *suite.Step, made step.Exchange) {
			addSecrets(e.secrets, made.Arguments)
			addSecrets(e.secrets, made.Reply.Fields)
			// As they are written, a value that was computed is not taken to be fixed.
			if s.Arguments != nil {
				made.Arguments = jsonvalue.Object(s.Arguments.Node.Value())
			}
			exchanges[x.placeOf(s)] = &exchange{made, x.variablesOf(s, runner.VarsOf(s))}
		}
		return runner.Steps(ctx, x.Steps)
	})
	// Only now are all of the secrets known.
	for place, exchange := range exchanges {
		reply.Results[place] = exchange.show(x.suite.Env, e.secrets)
	}
	return reply, err
}

// unconfirmed lists the tools of the steps and cleanup that are neither read-only nor allowed.
func (x *experiment) unconfirmed(ctx context.Context, lease *host.Lease, allowed []string) []string {
	var tools []catalog.Item
	for opened := range lease.Sessions() {
		listed, _ := opened.Tools(ctx) // The step reports it, and a tool that is not listed is asked about.
		tools = append(tools, listed...)
	}
	names := []string{}
	for _, s := range slices.Concat(x.Steps, x.Cleanup) {
		target, _ := s.Target.Constant()
		name, _ := target.(string)
		if s.Action != suite.CallTool && (s.Action != suite.SendRequest || name != sample.CallTool && name != "") {
			continue
		}
		if name == "" {
			name = s.Target.Node.Text // It is not known until the step is made.
		}
		at := slices.IndexFunc(tools, func(tool catalog.Item) bool { return tool.Name() == name })
		if !slices.Contains(allowed, name) && !slices.Contains(names, name) && (at < 0 || !permit.TrustedReadOnly(tools[at])) {
			names = append(names, name)
		}
	}
	return names
}

// placeOf counts the steps before s, taking those of one flow for one.
func (x *experiment) placeOf(s *suite.Step) int {
	var written []any
	for _, earlier := range x.Steps[:slices.Index(x.Steps, s)+1] {
		var outermost any = earlier
		for flow := earlier.Flow; flow != nil; flow = flow.Outer {
			outermost = flow
		}
		written = append(written, outermost)
	}
	return len(slices.Compact(written)) - 1
}
