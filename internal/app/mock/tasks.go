package mock

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	// maxTasks is how many of a session's tasks are kept, the latest.
	maxTasks = 1000
	// pollInterval is in milliseconds. It is short, as there is no work to wait for.
	pollInterval = 50
)

// A recordedTask is how a task looked before it had a question or a result.
type recordedTask struct {
	id string
	// working has the statusMessage of each poll that found it working.
	working []string
}

type task struct {
	recordedTask
	created time.Time
	// turn is the one that the task has reached. The table's lock guards these.
	turn            *turn
	status, message string
	updated         time.Time
}

// A taskTable holds a session's tasks, oldest first.
type taskTable struct {
	mu    sync.Mutex
	tasks []*task
	// issued has the recorded ids that have been used, as none may be used twice.
	issued map[string]bool
}

func offersTask(tool catalog.Item) bool {
	support := tool.Text("execution", "taskSupport")
	return support == "optional" || support == "required"
}

func (r *request) startTask(first *turn) {
	if refusal := r.missingCapability(first); refusal != nil {
		r.finish(refusal)
		return
	}
	t := &task{turn: r.begin(first), status: session.Working, created: time.Now()}
	t.updated = t.created
	if first.task != nil {
		t.recordedTask = *first.task
	}
	table := &r.client.tasks
	table.mu.Lock()
	defer table.mu.Unlock()
	if table.issued == nil {
		table.issued = map[string]bool{}
	}
	if t.id == "" || table.issued[t.id] {
		t.id = rand.Text()
	} else {
		table.issued[t.id] = true
	}
	table.tasks = append(table.tasks[max(0, len(table.tasks)+1-maxTasks):], t)
	if r.revision.Modern() {
		r.finish(succeeded(with(t.describe(r.revision), "resultType", "task")))
	} else {
		r.finish(succeeded(map[string]any{"task": t.describe(r.revision)}))
	}
}

func (r *request) serveTask() {
	modern, table := r.revision.Modern(), &r.client.tasks
	table.mu.Lock()
	var t *task
	if i := slices.IndexFunc(table.tasks, func(t *task) bool { return t.id == r.params["taskId"] }); i >= 0 {
		t = table.tasks[i]
	}
	if t != nil && r.method == "tasks/result" && !modern && t.status != session.Cancelled {
		reached := t.turn
		table.mu.Unlock()
		r.proceed(reached, func(last *turn) { r.finishTask(t, last) })
		return
	}
	defer table.mu.Unlock()
	switch {
	case r.method == "tasks/list" && !modern:
		described := []any{}
		for _, t := range table.tasks {
			described = append(described, t.describe(r.revision))
		}
		r.finish(succeeded(map[string]any{"tasks": described}))
	case modern && !r.declares("extensions", session.TasksExtension):
		refusal := failed(wire.CodeMissingCapability, "%s needs the extension %s", r.method, session.TasksExtension)
		refusal.failure.Data = map[string]any{"requiredCapabilities": map[string]any{"extensions": map[string]any{session.TasksExtension: map[string]any{}}}}
		r.finish(refusal)
	case t == nil:
		r.finish(failed(wire.CodeInvalidParams, "There is no task %s", jsonvalue.Show(r.params["taskId"])))
	case r.method == "tasks/get":
		r.finish(succeeded(r.poll(t)))
	case r.method == "tasks/update" && modern:
		if t.status == session.InputRequired {
			t.turn = r.begin(r.follow(t.turn, jsonvalue.Object(r.params, "inputResponses")))
			t.set(session.Working, "")
		}
		r.finish(succeeded(nil))
	case r.method == "tasks/cancel" && modern:
		t.set(session.Cancelled, "")
		r.finish(succeeded(nil))
	case r.method == "tasks/cancel" && !session.IsFinal(t.status):
		t.set(session.Cancelled, "")
		r.finish(succeeded(t.describe(r.revision)))
	case r.method == "tasks/cancel" || r.method == "tasks/result" && !modern:
		r.finish(failed(wire.CodeInvalidParams, "The task has ended as %s", t.status))
	default:
		r.finish(failed(wire.CodeNoMethod, "%s has no method %s", r.revision, r.method))
	}
}

// poll moves a task on by one step, and describes it.
func (r *request) poll(t *task) map[string]any {
	switch {
	case session.IsFinal(t.status):
	case len(t.working) > 0:
		t.set(session.Working, t.working[0])
		t.working = t.working[1:]
	case t.turn.next != nil:
		t.set(session.InputRequired, "")
	case !t.turn.unanswered || time.Since(t.created) > cancelWait:
		r.endTask(t)
	}
	state := t.describe(r.revision)
	switch {
	case !r.revision.Modern():
	case t.status == session.InputRequired:
		state["inputRequests"] = r.inputRequests(t.turn)
	case t.status == session.Completed:
		state["result"] = r.adaptResult("tools/call", t.turn.result)
	case t.status == session.Failed:
		state["error"] = r.adaptFailure(t.turn.failure)
	}
	return state
}

func (r *request) endTask(t *task) {
	if session.IsFinal(t.status) {
		return
	}
	switch {
	case t.turn.failure != nil:
		t.set(session.Failed, t.turn.failure.Message)
	case t.turn.result["isError"] == true && !r.revision.Modern():
		t.set(session.Failed, "")
	default:
		t.set(session.Completed, "")
	}
	r.send(t.turn.after, r.client.peer.Send)
}

// finishTask answers tasks/result with a task's last turn, which is nil after a cancel.
func (r *request) finishTask(t *task, last *turn) {
	if last == nil {
		r.finish(nil)
		return
	}
	table := &r.client.tasks
	table.mu.Lock()
	t.turn = last
	r.endTask(t)
	table.mu.Unlock()
	r.finish(&turn{failure: last.failure, result: withRelatedTask(r.adaptResult("tools/call", last.result), t.id)})
}

// set changes the status, unless the task has ended.
func (t *task) set(status, message string) {
	if !session.IsFinal(t.status) {
		t.status, t.message, t.updated = status, message, time.Now()
	}
}

func (t *task) describe(r revision.Revision) map[string]any {
	const layout = "2006-01-02T15:04:05.000Z"
	state := map[string]any{"taskId": t.id, "status": t.status, "createdAt": t.created.UTC().Format(layout), "lastUpdatedAt": t.updated.UTC().Format(layout)}
	if r.Modern() {
		state["ttlMs"], state["pollIntervalMs"] = nil, pollInterval
	} else {
		state["ttl"], state["pollInterval"] = nil, pollInterval
	}
	if t.message != "" {
		state["statusMessage"] = t.message
	}
	return state
}
