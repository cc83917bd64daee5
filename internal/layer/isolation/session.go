package isolation

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// checkSessions sends the owner's session id with each other user's credentials.
func (x *test) checkSessions(ctx context.Context) {
	if x.Session.Transport != session.SSE && x.Session.Conn.SessionID() == "" {
		return
	}
	x.Attempt.Add(x.Session.Findings()...)
	for _, o := range x.others {
		x.checkSession(ctx, o)
	}
	// The protocol checks would hold the refusals against the owner's session.
	x.Session.Findings()
}

// checkSession asks for private data on the owner's session. A server may refuse
// that, or serve the user's own data.
func (x *test) checkSession(ctx context.Context, o *otherUser) {
	client, err := x.Attempt.Lease.Client(o.name)
	if err != nil {
		return // Connecting has reported it.
	}
	// What leaks on the user's own session says nothing about the owner's.
	tried := map[string]bool{}
	for _, q := range x.reads {
		canLeak := slices.ContainsFunc(q.shows, func(p *privateValue) bool { return p.sentByStep || len(absentFrom(q.sent(), p.unsent)) > 0 })
		if !canLeak || tried[q.subject] || o.leaked[q.subject] || x.aborted {
			continue
		}
		tried[q.subject] = true
		message := x.message(q)
		message.Client = client
		x.markSent(q.sent())
		x.requests++
		limited, cancel := session.WithTimeout(ctx, x.Session.Limits.Timeout)
		r := readReply(x.Session.Conn.Call(limited, message))
		cancel()
		if p, m := x.leakInReply(q, r); p != nil {
			f := sessionRule.Newf("The user %s was served as the owner after sending the owner's session id", o.name)
			f = f.With(fmt.Sprintf("%s returned %s", q.subject, p.name())).With(x.evidence(p, m)...)
			f = f.With(fmt.Sprintf("to reproduce it, send this with the credentials of %s and %s:", o.name, x.sessionHandle())).With(x.stepLines(o.name, q)...)
			x.Report(o.name, suite.Locate(f, p.source.Pos()))
			return
		}
		if r.isHTTPError || r.unanswered != "" {
			return // The session is closed to this user.
		}
	}
}

func (x *test) sessionHandle() string {
	if x.Session.Transport == session.SSE {
		return "to the message endpoint of the owner's stream"
	}
	return "the owner's Mcp-Session-Id header"
}
