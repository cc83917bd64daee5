package isolation

import (
	"context"
	"fmt"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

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
