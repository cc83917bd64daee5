package isolation

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

// An otherUser is a user who must not get at the owner's data.
type otherUser struct {
	name string
	// session is nil if the server did not let the user in, or has gone away.
	session *session.Session
	// served is set once the server has dealt with a request that could have leaked.
	served bool
	// workingRead is a read that worked and names none of the owner's records, so it should work to the end.
	workingRead *request
	// wasRefused is set once a reply has asked for a sign-in or told of an outage.
	wasRefused bool
	// silent holds the subjects that did not answer, and leaked those that leaked.
	silent, leaked map[string]bool
	requests       int
	// recent are the last requests, and notified is set once a notification has leaked.
	recent   []*request
	notified bool
	// status says why the user made no requests.
	status string
}

// other returns the user of that name, and adds it if it is new.
func (x *test) other(name string) *otherUser {
	at := slices.IndexFunc(x.others, func(o *otherUser) bool { return o.name == name })
	if at < 0 {
		at, x.others = len(x.others), append(x.others, &otherUser{name: name, silent: map[string]bool{}, leaked: map[string]bool{}})
	}
	return x.others[at]
}

// repeatReads has each other user make the owner's requests. Those that hold a
// private value go last, since any later reply may echo it.
func (x *test) repeatReads(ctx context.Context) {
	var searches []answered
	for _, holdsPrivate := range []bool{false, true} {
		for _, q := range x.reads {
			if x.hasPrivate(q.sent()) != holdsPrivate {
				continue
			}
			for _, o := range x.others {
				r := x.attempt(ctx, o, q)
				if r != nil && x.isSearch(q) {
					searches = append(searches, answered{o, q, r})
				}
			}
		}
	}
	for _, search := range searches {
		x.checkSearch(ctx, search)
	}
}

// attempt makes a request as another user and reports what it leaks, with the
// requests that led up to it. It returns nil if the request could not be made.
func (x *test) attempt(ctx context.Context, o *otherUser, q *request, before ...*request) *reply {
	if o.session == nil || o.silent[q.subject] || x.aborted || ctx.Err() != nil {
		return nil
	}
	x.markSent(q.sent())
	o.requests++
	r := x.send(ctx, o.session, q)
	o.recent = append(o.recent[max(0, len(o.recent)+1-maxRecent):], q)
	notifications := r.body["notifications"]
	delete(r.body, "notifications")
	if p, m := x.leakInReply(q, r); p != nil {
		x.reportLeak(o, append(before, q), r, p, m)
	} else if r.unanswered != "" {
		o.silent[q.subject] = true
		x.reportUnanswered(ctx, o.session, o.name, q, r)
	}
	x.checkNotifications(ctx, o, notifications)
	q.isShared = q.isShared || !r.failed
	o.served = o.served || x.showsPrivate[q.subject] && !r.isSignInOrOutage()
	o.wasRefused = o.wasRefused || r.isSignInOrOutage()
	// A call of a tool is preferred, since some servers check a token only there.
	if !r.failed && (o.workingRead == nil || o.workingRead.tool == nil) && !q.mayWrite() && !x.namesRecord(q) {
		o.workingRead = q
	}
	return r
}

// reportUnanswered fails the test if the request is one that could have leaked, or the server has gone.
func (x *test) reportUnanswered(ctx context.Context, s *session.Session, user string, q *request, r *reply) {
	f := unprovenRule.Newf("There was no answer to %s from %s, so it was not checked", user, q.subject).About(q.toolName).With(r.unanswered).With(r.details...)
	if failure, gone := errors.AsType[*session.Failure](s.Gone(ctx)); gone {
		x.aborted, f.Stderr = true, failure.Finding.Stderr
	} else if r.isSignedOut {
		x.aborted = true
	} else if !x.showsPrivate[q.subject] && r.isQuestion {
		f.Severity = finding.Warning
		f = f.With("give the test a client that answers it")
	}
	if len(q.arguments) > 0 {
		f = f.With(exercise.ArgumentsLine(q.arguments))
	}
	x.Report(user+q.subject, f)
}
