// Package step makes the requests of a test and checks their replies.
package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/sys/process"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const defaultTimeout = 30 * time.Second

// A Host is the server that steps run against.
type Host interface {
	// Session returns a user's one session, and opens it if need be.
	Session(ctx context.Context, user string) (*Session, error)
	Stubs() Stubs
	// Exec fills in a command that a user's step runs.
	Exec(ctx context.Context, user string, words []*template.Template, vars *scope.Scope) (process.Command, error)
}

// An Exchange is a step's request, and what the server sent until it replied.
type Exchange struct {
	Method        string
	Arguments     map[string]any
	Reply         *wire.Reply
	Notifications []*wire.Message
}

// A Runner runs the steps of one attempt. Its methods add what they find to
// Findings, and return only the error of a session that could not be opened.
type Runner struct {
	Host Host
	// User is the one of Users that a step runs as unless it names another.
	Users    suite.Users
	User     string
	Scope    *scope.Scope
	Findings *finding.Set
	Goldens  Goldens
	// Timeout bounds each command, as ctx has no deadline in load tests and evals. 0 means the default.
	Timeout time.Duration

	// Replied, if not nil, is told of the reply to each step's request, before it is checked.
	// Each request then asks for progress and logs.
	Replied func(*suite.Step, Exchange)

	// Listing and Calling are the time that each kind of request has taken.
	Listing, Calling time.Duration
	// RanAs holds the user of each step that Steps has run.
	RanAs []string
	// Tasks, unless it is nil, gathers the ids of each user's tasks.
	Tasks map[string][]string

	// session, user and vars are those of the current step.
	session *Session
	user    string
	vars    *scope.Scope
	// began is when the current step began, and waitFrom is how far back a wait looks.
	began, waitFrom time.Time
	previous        *suite.Step
	watches         watches
	// flows are those that have begun in the scope flowsOf.
	flows   flowRuns
	flowsOf *scope.Scope
	// listed is the tool list whose findings Findings has, and listIsCurrent says
	// that no step has run since it was fetched.
	listed        *ToolList
	listIsCurrent bool
}

// Timeout is the given one, or else a default with room for the steps to poll and wait.
func Timeout(given time.Duration, steps ...*suite.Step) time.Duration {
	timeout := defaultTimeout
	for _, s := range steps {
		if s.Poll != nil {
			timeout += s.Poll.For
		}
		if s.Wait != nil {
			timeout += s.Wait.For
		}
		timeout += s.CancelAfter
	}
	return cmp.Or(given, timeout)
}

// Connect opens the sessions that the steps will need. With no steps it opens that of r.User.
func (r *Runner) Connect(ctx context.Context, steps []*suite.Step) error {
	if len(steps) == 0 {
		return r.actAs(ctx, actor{})
	}
	for _, s := range steps {
		a, err := r.actorOf(s, flowRuns{})
		if err != nil || !needsSession(s) {
			continue // It may need a capture. If not, the step reports it.
		}
		err = r.actAs(ctx, a)
		mayBeExpected := s.ExpectsStatus() && errorResponse(err) != nil
		if err != nil && !mayBeExpected && !errors.Is(err, scope.ErrNotCaptured) {
			return err
		}
	}
	return nil
}

// Steps runs steps in order until one fails.
func (r *Runner) Steps(ctx context.Context, steps []*suite.Step) error {
	defer r.stopWatching()
	r.RanAs = r.RanAs[:0]
	for _, s := range steps {
		found, _, err := r.step(ctx, s)
		r.RanAs = append(r.RanAs, r.user)
		if err != nil {
			return err
		}
		r.Findings.Merge(found)
		if found.Failed() {
			break
		}
	}
	return nil
}

// CleanUp runs every step, whether or not the earlier ones pass; once the server
// has gone, only the commands. It leaves out a step whose capture was never made, as there
// is nothing to undo. timeout, which may be 0, is for each step.
func (r *Runner) CleanUp(ctx context.Context, steps []*suite.Step, timeout time.Duration) error {
	defer r.stopWatching()
	var first error
	gone := false
	for _, s := range steps {
		if gone && needsSession(s) {
			continue
		}
		limited, cancel := session.WithTimeout(ctx, Timeout(timeout, s))
		found, uncaptured, err := r.step(limited, s)
		cancel()
		switch {
		case uncaptured:
		case err != nil:
			first = cmp.Or(first, err)
		default:
			r.Findings.Merge(InCleanup(found))
		}
		if ctx.Err() != nil {
			break
		}
		gone = gone || err == nil && r.session != nil && r.session.Gone(ctx) != nil
	}
	return first
}

// step runs one step, repeatedly if it polls. uncaptured says that it failed because a
// capture was never made. err is only for a session that could not be opened.
func (r *Runner) step(ctx context.Context, s *suite.Step) (found *finding.Set, uncaptured bool, err error) {
	found = r.Findings.Empty()
	r.begin(s)
	a, failure := r.actorOf(s, r.flowRuns(s))
	if failure == nil {
		began := time.Now()
		err := r.switchTo(ctx, a, s)
		switch head := errorResponse(err); {
		case err == nil && s.Action == suite.Listen:
			failure = r.wait(ctx, s, found)
		case err == nil:
			failure = r.poll(ctx, s, found)
		case head != nil && s.ExpectsStatus():
			failure = r.checkHandshake(ctx, s, head, time.Since(began), found)
		default:
			return nil, errors.Is(err, scope.ErrNotCaptured), err
		}
	}
	if failure != nil {
		explained := Explain(failure, s.Pos)
		if head := errorResponse(failure); head != nil && s.Error != nil && !s.ExpectsStatus() {
			explained[0] = explained[0].With(fmt.Sprintf("if this is the error that is meant, write error: {status: %d}", head.Status))
		}
		found.Add(explained...)
	}
	if r.session != nil {
		found.Add(LocateAll(r.session.Findings(), s.Pos)...)
	}
	r.addUnmatched(s, found)
	for i, f := range found.Items {
		if r.user != "" {
			f = f.With("this ran as " + r.user)
		}
		found.Items[i] = InFlow(f, s.Flow)
	}
	return found, errors.Is(failure, scope.ErrNotCaptured), nil
}

// switchTo is actAs, but opens no session for a step that needs none.
func (r *Runner) switchTo(ctx context.Context, a actor, s *suite.Step) error {
	if needsSession(s) {
		return r.actAs(ctx, a)
	}
	r.user, r.vars, r.session = cmp.Or(a.user, r.User), r.scopeOf(a), nil
	return nil
}

// actAs switches to the session and the variables of a user. The empty one is the runner's own.
func (r *Runner) actAs(ctx context.Context, a actor) error {
	r.user, r.vars = cmp.Or(a.user, r.User), r.scopeOf(a)
	next, err := r.Host.Session(ctx, r.user)
	r.session, r.listIsCurrent = next, r.listIsCurrent && next == r.session
	return err
}

// checkHandshake checks the HTTP error of a handshake in place of the step's own request.
func (r *Runner) checkHandshake(ctx context.Context, s *suite.Step, head *wire.Head, latency time.Duration, found *finding.Set) error {
	q, err := r.fill(s)
	if err != nil {
		return err
	}
	if s.Action == suite.CallTool {
		q.tool = catalog.Item{"name": q.target}
	}
	r.watch(s)
	o := &outcome{step: s, vars: r.vars, request: q, watches: r.watches}
	o.readResponse(head, latency)
	return r.check(ctx, o, found)
}

// poll makes a step's request and checks it, until it passes if the step polls.
func (r *Runner) poll(ctx context.Context, s *suite.Step, found *finding.Set) error {
	began := time.Now()
	if s.Listens() {
		if err := r.session.Subscribe(ctx); err != nil {
			return err
		}
	}
	q, err := r.fill(s)
	if err == nil && s.Action == suite.CallTool {
		q.tool, err = r.findTool(ctx, s, q, found)
	}
	if err != nil || found.Failed() {
		return err
	}
	if r.session != nil {
		r.session.ForgetMessages() // Those of earlier steps are not this one's.
	}
	r.watch(s)

	before := *found
	for tries := 1; ; tries++ {
		o, err := r.send(ctx, s, q)
		if err != nil {
			return err
		}
		// Only the last try counts, as the number of tries varies.
		*found = before
		if err := r.check(ctx, o, found); err != nil {
			return err
		}
		last := found.Items[len(before.Items):]
		if !found.Failed() || s.Poll == nil || golden.Wrote(last) || !pause(ctx, s.Poll, began) {
			r.Calling += o.latency
			if found.Failed() && s.Poll != nil {
				last[0] = last[0].With("still so after " + printable.Count(tries, "call") + " in " + time.Since(began).Round(time.Millisecond).String())
			}
			return nil
		}
	}
}

// pause waits for the next try of a poll, and reports whether there is one.
func pause(ctx context.Context, poll *suite.Poll, began time.Time) bool {
	left := poll.For - time.Since(began)
	return left > 0 && clock.Sleep(ctx, min(poll.Every, left))
}
