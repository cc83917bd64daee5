package isolation

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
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
		r := readReply(x.SendOnce(ctx, message))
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

// maxTasks bounds the tasks of the owner's that others ask for.
const maxTasks = 10

// checkTasks asks for the owner's tasks as another user, before that user has any of its own.
func (x *test) checkTasks(ctx context.Context, o *otherUser) {
	for _, id := range x.tasks[:min(len(x.tasks), maxTasks)] {
		if o.session == nil || ctx.Err() != nil {
			return
		}
		get := taskRequest("tasks/get", id)
		requests := []*request{get}
		if !x.Session.Revision.Modern() {
			requests = append(requests, taskRequest("tasks/result", id))
		}
		for _, q := range requests {
			r := x.send(ctx, o.session, q)
			if p, m := x.leakIn(r.body); p != nil {
				x.reportTask(o, q, append([]string{q.target + " returned " + p.name()}, x.evidence(p, m)...))
				return
			}
			// Each user's ids may count from 1, so the id alone does not show whose task it is.
			isTask := q == get && jsonvalue.Get(r.body, "response", "createdAt") != nil
			if isTask && jsonvalue.Equal(r.body["response"], x.send(ctx, x.Session, q).body["response"]) {
				x.reportTask(o, q, []string{"tasks/get gave the same reply as to the owner"})
				return
			}
		}
	}
}

func taskRequest(method, id string) *request {
	return &request{action: suite.SendRequest, target: method, arguments: map[string]any{"taskId": id}, subject: method}
}

func (x *test) reportTask(o *otherUser, q *request, evidence []string) {
	f := sessionRule.Newf("The user %s was served the owner's task after sending its id", o.name).With(evidence...)
	f = f.With("to reproduce it, capture {taskId: task.id} in the step that starts the task, and add:")
	params := "taskId: <<taskId>>"
	if x.Session.Revision.Modern() {
		params += fmt.Sprintf(", _meta: {%s: {extensions: {%s: {}}}}", session.MetaCapabilities, session.TasksExtension)
	}
	x.Report(o.name+q.subject, f.With("  - as: "+yamlwriter.Scalar(o.name), "    request: {method: "+q.target+", params: {"+params+"}}", "    error: true"))
}
