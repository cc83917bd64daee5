package conformance

import (
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/conformance/shape"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const tasksPage = "basic/utilities/tasks"

var (
	withTasks   = span{first: revision.V20251125}
	legacyTasks = span{revision.V20251125, revision.V20251125}
)

var (
	taskUnasked = &rule{
		id: "protocol.task-unasked", severity: must, page: tasksPage, revisions: withTasks,
		summary: "The server answers with a task though the request did not ask for one, or is not tools/call.",
		reason:  "A client that knows no tasks takes the handle for the result, and the work is lost.",
		fix:     "Make a task only for a call with params.task or, from 2026-07-28, with the tasks extension among its capabilities.",
	}
	taskShape = &rule{
		id: "protocol.task-shape", severity: must, page: tasksPage, revisions: withTasks,
		summary: "A task lacks a required field or has one of the wrong type, or a reply about a task does not name that task.",
		reason:  "Clients that validate reject it, and cannot reach the result.",
		fix:     "Correct the field that the finding names.",
	}
	taskStatus = &rule{
		id: "protocol.task-status", severity: must, page: tasksPage, revisions: withTasks,
		summary: "A task changes its status after it has ended. On 2025-11-25, also one that does not begin as working, reuses an id, or is not cancelled by a tasks/cancel that succeeds.",
		reason:  "Clients stop polling at a final status, and act on it.",
		fix:     "Keep completed, failed and cancelled for good, even if the work goes on.",
	}
	taskGuessable = &rule{
		id: "protocol.task-guessable", severity: should, page: tasksPage, revisions: modern,
		summary: "The ids of two tasks differ only in a number that counts up.",
		reason:  "Whoever guesses an id may read or cancel the task of someone else.",
		fix:     "Make each id from random bytes, as with a UUID.",
	}
	taskSupport = &rule{
		id: "protocol.task-support", severity: must, page: tasksPage, revisions: legacyTasks,
		summary: "A tool that requires a task runs without one, or one that offers a task gives its result at once when asked for one.",
		reason:  "Clients choose how to call a tool, and how to read the reply, by its execution.taskSupport.",
		fix:     "Answer a call with params.task with a task, and a plain call of a tool that requires one with -32601.",
	}
)

// A taskLog holds the tasks that were created on a connection, by id.
type taskLog struct {
	recentMap[task]
	lastID string
}

type task struct {
	// call is the request that made it, without the arguments.
	call *wire.Request
	// final is the status that ended it, and laterPoll the last tasks/get sent since.
	final     string
	laterPoll *wire.Request
}

func (l *taskLog) add(id string, call *wire.Request) {
	l.lastID = id
	params := map[string]any{"name": call.Params["name"], "_meta": call.Params["_meta"]}
	l.put(id, &task{call: &wire.Request{Method: call.Method, Params: params}})
}

func (l *taskLog) polled(r *wire.Request) {
	if t := l.get(jsonvalue.String(r.Params, "taskId")); t != nil && t.final != "" {
		t.laterPoll = r
	}
}

func (w *Watcher) checkTaskCreated(o observation, result map[string]any) {
	o.applies(taskUnasked)
	switch {
	case o.Request.Method != "tools/call":
		o.fail(taskUnasked, "Server answered "+o.Request.Method+" with a task")
		return
	case !session.AsksForTask(o.Request):
		o.fail(taskUnasked, o.subject()+" is a task, which the request did not ask for")
	}
	state, root := session.TaskIn(o.revision, result), "result"
	id := jsonvalue.String(state, "taskId")
	if o.applies(taskSupport) {
		root = "result.task"
		// A quick task may have moved on before its handle was sent.
		if state["status"] != session.Working && jsonvalue.String(state, "lastUpdatedAt") == jsonvalue.String(state, "createdAt") {
			o.fail(taskStatus, "A task did not begin as working", "status: "+showField(state, "status"))
		}
		if id != "" && w.tasks.get(id) != nil {
			o.fail(taskStatus, "A new task has the id of an earlier one")
		}
	}
	if o.applies(taskGuessable) && countsUp(w.tasks.lastID, id) {
		o.fail(taskGuessable, "The ids of tasks count up", "the one before: "+jsonvalue.Show(w.tasks.lastID))
	}
	w.tasks.add(id, o.Request)
	o.checkShape(taskShape, shape.Task(o.revision, root, state, false))
	w.checkStatusChange(o, state)
}

func countsUp(before, after string) bool {
	stem := strings.TrimRight(before, "0123456789")
	first, firstErr := strconv.Atoi(before[len(stem):])
	second, secondErr := strconv.Atoi(strings.TrimPrefix(after, stem))
	return firstErr == nil && secondErr == nil && strings.HasPrefix(after, stem) && second == first+1
}

// checkRanWithoutTask checks a tool's result that came at once.
func (w *Watcher) checkRanWithoutTask(o observation, result map[string]any) {
	tool := w.tools[jsonvalue.String(o.Request.Params, "name")]
	if tool == nil || tool.taskSupport == "" || result["isError"] == true ||
		jsonvalue.Get(w.serverCapabilities, "tasks", "requests", "tools", "call") == nil || !o.applies(taskSupport) {
		return
	}
	switch asked := session.AsksForTask(o.Request); {
	case asked && tool.taskSupport != "forbidden":
		o.fail(taskSupport, o.subject()+" came at once, though the call asked for the task that the tool offers")
	case tool.taskSupport == "required":
		o.fail(taskSupport, o.subject()+" came without a task, though the tool requires one")
	}
}

func (w *Watcher) checkTaskReply(o observation, result map[string]any) {
	if !withTasks.has(o.revision) {
		return
	}
	id, modern := jsonvalue.String(o.Request.Params, "taskId"), o.revision.Modern()
	switch method := o.Request.Method; {
	case method == "tasks/get" || method == "tasks/cancel" && !modern:
		w.checkTaskState(o, "result", result)
		if got, ok := result["taskId"].(string); ok && got != id {
			o.fail(taskShape, o.subject()+" is about another task", "asked about: "+jsonvalue.Show(id))
		}
		if method == "tasks/cancel" && result["status"] != session.Cancelled {
			o.fail(taskStatus, "tasks/cancel succeeded, but the task is not cancelled", "status: "+showField(result, "status"))
		}
	case modern:
	case method == "tasks/list":
		for i, listed := range jsonvalue.Array(result, "tasks") {
			o.checkShape(taskShape, shape.Task(o.revision, jsonvalue.IndexPath("result.tasks", i), listed, false))
		}
	default:
		if jsonvalue.String(result, "_meta", session.MetaRelatedTask, "taskId") != id {
			o.fail(taskShape, o.subject()+" does not name its task under "+session.MetaRelatedTask+" in _meta")
		}
		w.checkTaskResult(o, w.tasks.get(id), result)
	}
}

// checkTaskState checks a task as a reply or a notification describes it.
func (w *Watcher) checkTaskState(o observation, root string, state map[string]any) {
	if !withTasks.has(o.revision) {
		return
	}
	o.checkShape(taskShape, shape.Task(o.revision, root, state, true))
	w.checkStatusChange(o, state)
	t := w.tasks.get(jsonvalue.String(state, "taskId"))
	if t == nil || !o.revision.Modern() {
		return
	}
	if result := jsonvalue.Object(state, "result"); result != nil && state["status"] == session.Completed {
		w.checkTaskResult(o, t, result)
	}
	o.Request = t.call
	o.checkInputRequests(jsonvalue.Object(state, "inputRequests"))
}

func (w *Watcher) checkStatusChange(o observation, state map[string]any) {
	t, status := w.tasks.get(jsonvalue.String(state, "taskId")), jsonvalue.String(state, "status")
	if t == nil || !o.applies(taskStatus) {
		return
	}
	switch {
	case t.final == "" && session.IsFinal(status):
		t.final = status
		w.progress.finish(jsonvalue.Get(t.call.Params, "_meta", "progressToken"), o.Stream)
	case t.final == "" || status == t.final:
	case o.revision.Modern() && status == session.Failed && state["ttlMs"] != nil:
		// The extension lets a task be marked as failed once its time to live is over.
	case session.IsFinal(status) || o.Request != nil && o.Request == t.laterPoll:
		// In any other message, a status that is not final may just have arrived late.
		o.fail(taskStatus, "A task that was "+t.final+" became "+jsonvalue.Show(status))
	}
}

// checkTaskResult checks a task's result as that of the call which made it.
func (w *Watcher) checkTaskResult(o observation, t *task, result map[string]any) {
	if t != nil {
		o.Request = t.call
		o.checkShape(messageShape, shape.Result(o.revision, "tools/call", result))
		w.checkToolResult(o, result)
	}
}
