package conformance

import (
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

var taskCapability = &rule{
	id: "protocol.task-capability", severity: must, page: tasksPage, revisions: withTasks,
	summary: "A declared tasks/list fails or, from 2026-07-28, tasks/get without the extension is not refused with -32021. A tool that requires a task on a server that declares none is a warning, or a note if the server also speaks 2026-07-28.",
	reason:  "Clients use tasks only as both sides have declared, so such a tool cannot be called at all.",
	fix:     "Declare tasks.requests.tools.call, serve what is declared, and check the client's capabilities on each request.",
	probe: func(p *probe) {
		if p.revision.Modern() {
			p.checkExtensionRequired()
			return
		}
		for _, tool := range p.itemsIfAny(session.Tools) {
			if tool.Text("execution", "taskSupport") == "required" && !p.session.HasTasks() {
				// FastMCP lists the field on every revision, but has tasks only as the extension.
				p.report(noteIf(p.run.newest.Modern(), should), "Tool "+tool.Name()+" requires a task, but the server does not declare tasks.requests.tools.call")
			}
		}
		if p.session.Identity.Declares("tasks", "list") {
			a, ok := p.ask(p.session.Request("tasks/list", map[string]any{}), "tasks/list")
			if ok && !a.succeeded() {
				p.fail("Server declares tasks.list, but tasks/list fails", a.evidence()...)
			}
		}
		if !p.recorded && !p.session.Identity.Declares("tasks") {
			p.skip("the server does not declare tasks")
		}
	},
}

func (p *probe) checkExtensionRequired() {
	if !p.needsTasks() {
		return
	}
	const what = "tasks/get from a client without the tasks extension"
	a, ok := p.ask(p.session.Request("tasks/get", map[string]any{"taskId": noSuchTask}), what)
	// The task does not exist either, which a server may notice first.
	if ok && !a.hasCode(wire.CodeInvalidParams) {
		p.expectError(a, what, must, wire.CodeMissingCapability)
	}
}

var taskUnknown = &rule{
	id: "protocol.task-unknown", severity: must, page: tasksPage, revisions: withTasks,
	summary: "tasks/get of a task that does not exist is not refused with -32602.",
	reason:  "A client cannot tell a task that has expired from a broken server, and may poll it for ever.",
	fix:     "Answer with the error -32602.",
	probe: func(p *probe) {
		if !p.needsTasks() {
			return
		}
		const what = "tasks/get of an unknown task"
		if a, ok := p.ask(p.session.TaskRequest("tasks/get", noSuchTask), what); ok {
			p.expectError(a, what, must, wire.CodeInvalidParams)
		}
	},
}

func (p *probe) needsTasks() bool {
	return p.skipUnless(p.session.HasTasks(), "the server does not declare tasks")
}
