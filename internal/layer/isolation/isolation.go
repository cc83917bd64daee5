// Package isolation checks that one user cannot read or change the data of another.
//
// The test's steps store private values as the owner. The owner then makes every
// request that may read them, which shows that a leak could be seen. The other
// users repeat those requests, try the owner's session, and call the allowed writes.
package isolation

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
)

// Layer is the isolation key of a test.
var Layer = layer.Layer{
	Key: "isolation", Rules: Rules, Decode: decodeOptions, Relies: relies, New: layer.Simple(run),
	Traits: layer.Traits{HasSteps: true, CallsTools: true},
}

// A test holds the state of one attempt. Its finder has the owner's session.
type test struct {
	*exercise.Finder
	options *options
	users   suite.Users
	others  []*otherUser
	private []*privateValue

	// varsOf gives the variables of one of the test's steps.
	varsOf func(*suite.Step) *scope.Scope
	// steps are the requests of the owner's steps.
	steps      []*request
	candidates []candidate
	// foundIDs counts the candidates that are ids taken from replies.
	foundIDs int
	// tasks are the ids of the owner's tasks.
	tasks []string
	// reads are the owner's requests that the others repeat.
	reads []*request
	// onlyEchoes are not repeated, since the only private value in the reply was in the request.
	onlyEchoes []*request
	// asked has the key of each request of the owner's.
	asked map[string]bool
	// showsPrivate holds the subjects that showed the owner a private value, and silent those that did not answer.
	showsPrivate, silent map[string]bool

	requests int
	// aborted means that the server has stopped answering or a login has ended, which has been reported.
	aborted bool
}

func run(ctx context.Context, a *layer.Attempt) error {
	x := &test{options: a.Options.(*options), users: a.Profile.Users, asked: map[string]bool{}, showsPrivate: map[string]bool{}, silent: map[string]bool{}}
	a.Lease.Limits = &session.Limits{Timeout: step.Timeout(a.Timeout)}
	if _, err := a.Session(ctx); err != nil {
		return err
	}
	stopListening := x.listen(ctx, a.Lease)
	defer stopListening()
	// A fault in the handshake fails the test, but is no reason to leave a leak unfound.
	ofSteps := a.Findings.Empty()
	err := x.runSteps(ctx, a, ofSteps)
	a.Findings.Merge(ofSteps)
	if err != nil || ofSteps.Failed() {
		return err
	}
	started, err := exercise.Start(ctx, a, sharedRules, x.options.Permission)
	if err != nil {
		return err
	}
	defer started.Close()
	// A restart would lose what the steps have stored.
	started.NoRestart, x.aborted = true, started.Stopped
	x.Finder = &exercise.Finder{Run: started, ProtectData: true}
	known := len(a.Findings.Items)
	if err := x.prepare(); err != nil || finding.HasError(a.Findings.Items[known:]) {
		return err
	}

	x.explore(ctx)
	stopListening()
	x.attemptAll(ctx)
	x.finish(ctx)
	return nil
}

func (x *test) runSteps(ctx context.Context, a *layer.Attempt, found *finding.Set) error {
	runner := a.Lease.NewRunner(found)
	runner.Tasks = map[string][]string{}
	// The start of a process is no part of the timeout.
	if a.Lease.IsStdio() {
		if err := runner.Connect(ctx, a.Steps); err != nil {
			return err
		}
	}
	ctx, cancel := session.WithTimeout(ctx, step.Timeout(a.Timeout, a.Steps...))
	defer cancel()
	if len(a.ExpectedTools)+len(a.ForbiddenTools) > 0 {
		if proceed, err := runner.CheckTools(ctx, a.Test); !proceed {
			return err
		}
	}
	if listed, err := runner.CheckResourcesAndPrompts(ctx, a.Test); !listed || err != nil {
		return err
	}
	err := runner.Steps(ctx, a.Steps)
	a.RanAs, x.tasks, x.varsOf = runner.RanAs, runner.Tasks[a.Lease.User], runner.VarsOf
	return err
}

// attemptAll has the other users try everything, the harmless first.
func (x *test) attemptAll(ctx context.Context) {
	if x.aborted {
		return
	}
	for _, o := range x.others {
		x.connect(ctx, o)
		x.checkTasks(ctx, o)
	}
	x.repeatReads(ctx)
	for _, o := range x.others {
		x.checkServed(ctx, o)
	}
	x.checkSessions(ctx)
	x.attemptWrites(ctx)
	for _, o := range x.others {
		x.checkStillServed(ctx, o)
		if o.session != nil {
			x.checkNotifications(ctx, o, takeNotifications(o.session))
		}
	}
	if !x.aborted {
		x.reportUnseen()
	}
}

func (x *test) remark(line string) {
	if !slices.Contains(x.Attempt.Remarks, line) {
		x.Attempt.Remarks = append(x.Attempt.Remarks, line)
	}
}

func (x *test) finish(ctx context.Context) {
	a := x.Attempt
	table := finding.Table{Title: "Other users", Columns: []string{"user", "requests"}}
	for _, o := range x.others {
		table.Rows = append(table.Rows, []string{o.name, cmp.Or(o.status, strconv.Itoa(o.requests))})
	}
	x.Stopped = true // There is no need to see whether the server is still alive.
	x.Finish(ctx, table)
	a.Metrics = map[string]float64{"tools": a.Metrics["tools"], "notCalled": a.Metrics["notCalled"], "requests": float64(x.requests + x.Calls)}
	// A server with no tools can still be tested through its resources.
	if ctx.Err() == nil {
		a.SkipReason = ""
	}
	a.Latency = a.Lease.Limits.Slowest()
	step.CheckLatency(&a.Findings, a.Latency, a.MaxLatency)
}
