package matrix

import (
	"context"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// runsAsTask reports whether the ordinary call of a tool asks for a task.
func (m *matrix) runsAsTask(c call) bool {
	return session.AsksForTask(m.Session.ToolCall(c.tool.Item, nil))
}

// checkTask calls a tool in the way that its ordinary call does not: as a task
// if it only offers one, and without if it requires one. The protocol checks judge the replies.
func (m *matrix) checkTask(ctx context.Context, c call) {
	s := m.Session
	switch {
	case !s.HasTasks() || !s.OffersTask(c.tool.Item):
	case !m.runsAsTask(c):
		m.reportFaults(c.tool, c.Values, m.CallEdited(ctx, c.tool, c.Values, s.AskForTask))
	case !s.Revision.Modern():
		m.CallEdited(ctx, c.tool, c.Values, func(r *wire.Request) { delete(r.Params, "task") })
	}
}

// checkEndedTask runs one task of 2025-11-25 to its end, and then lists and cancels it.
func (m *matrix) checkEndedTask(ctx context.Context, c call) {
	s := m.Session
	lists, cancels := s.Identity.Declares("tasks", "list"), s.Identity.Declares("tasks", "cancel")
	if m.Stopped || m.checkedTask || s.Revision.Modern() || !s.OffersTask(c.tool.Item) || !lists && !cancels {
		return
	}
	m.checkedTask = true
	request := m.Request(c.tool, c.Values)
	s.AskForTask(request)
	ran, err := s.CallWith(ctx, request, session.Options{})
	if err != nil || ran.Task == nil {
		return // checkTask has reported it.
	}
	id := ran.Task.ID
	// A task may be deleted at any time after its end.
	exists := func() bool {
		reply, err := m.SendOnce(ctx, s.TaskRequest("tasks/get", id))
		return err == nil && session.IsFinal(jsonvalue.String(reply.Result(), "status"))
	}
	if lists {
		got, err := s.List(ctx, session.List{Method: "tasks/list", Key: "tasks"})
		listed := err != nil || got.Refusal != nil || slices.ContainsFunc(got.Items, func(task catalog.Item) bool { return task["taskId"] == id })
		if !listed && exists() {
			m.Report("list", endedTaskRule.Newf("A task of %s can be got, but tasks/list leaves it out", c.tool.Name()))
		}
	}
	if cancels && exists() {
		reply, err := m.SendOnce(ctx, s.TaskRequest("tasks/cancel", id))
		// The protocol checks report a cancellation that succeeds.
		if err == nil && reply.Failure() != nil && reply.Failure().Code != wire.CodeInvalidParams {
			m.Report("cancel", endedTaskRule.Newf("Cancelling an ended task of %s was not refused with -32602", c.tool.Name()).With("received: "+reply.Excerpt()))
		}
	}
}
