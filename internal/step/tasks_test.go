package step_test

import (
	"context"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

const bothEras = "defaults: {protocol: [2025-11-25, 2026-07-28]}\n"

func taskServer(rules ...faulty.Rule) faulty.Script {
	tools := append(faulty.DefaultTools(), faulty.TaskTool("export", "required"), faulty.TaskTool("report", "optional"))
	return faulty.Script{Tasks: true, Tools: tools, Rules: rules}
}

// twice is what a list of tests should give on both eras.
func twice(wants ...string) (all []string) {
	for _, want := range wants {
		all = append(all, want, want)
	}
	return all
}

func TestTasksAreFollowed(t *testing.T) {
	t.Parallel()
	suitetest.OnRoutes(t, []suitetest.Route{suitetest.Stdio, suitetest.Stream}, taskServer(), func(l *suitetest.Lab, _ suitetest.Route) {
		l.Expect(bothEras+`tests:
  - {name: required, tool: export, arguments: {ms: 120}, result: {equals: {ms: 120}}, assert: ['task.statuses == ["working", "completed"]', task.id != "", latencyMs >= 100]}
  - {name: judged, tool: export, arguments: {ms: 1}, result: {equals: {ms: 2}}}
  - {name: an error, tool: export, arguments: {ms: x}, error: {kind: tool}}
  - {name: optional, tool: report, assert: task == nil}
  - {name: asked for, tool: report, task: true, assert: task != nil}
  - {name: not offered, tool: count, task: true, assert: task == nil}
  - {name: refused, tool: export, task: false, error: true, assert: "error.code in [-32601, -32021]"}
  - name: asks
    client: {elicitation: {action: accept}}
    tool: export
    arguments: {confirm: true, ms: 150}
    assert: ['task.statuses[1] == "input_required"', 'last(task.statuses) == "completed"', 'map(serverRequests, .params.message) == ["Go on?"]']
  - {name: yields, steps: [{tool: export, capture: {task: result}}, {tool: export, assert: "task == {}"}]}`,
			twice("passed", "failed result.equals", "passed", "passed", "passed", "passed", "passed", "passed", "passed")...)
	})
}

func TestRefusalOfAPlainCallIsAnExpectedError(t *testing.T) {
	t.Parallel()
	suitetest.New(t, suitetest.JSON, taskServer(faulty.Rule{Tool: "report", Error: faulty.Error(-32601, "Method not found")})).Expect(bothEras+`tests:
  - {name: needs a task, tool: export, task: false, error: true}
  - {name: needs none, tool: report, task: false, error: true}`, twice("passed", "failed result.error")...)
}

func TestTaskWithNoResultIsNoExpectedError(t *testing.T) {
	t.Parallel()
	suitetest.Parallel(t, map[string]faulty.Rule{
		"lost":           {Method: "tasks/get", Error: faulty.Error(-32602, "No such task")},
		"cancelled":      {Method: "tasks/get", Patch: faulty.Object{"status": "cancelled"}},
		"unknown status": {Method: "tasks/get", Patch: faulty.Object{"status": "done"}},
		"failed quietly": {Method: "tasks/get", Patch: faulty.Object{"status": "failed"}},
	}, func(t *testing.T, rule faulty.Rule) {
		t.Helper()
		suitetest.New(t, suitetest.JSON, taskServer(rule)).Expect(bothEras+"tests: [{name: a, tool: export, error: true}]", twice("failed mcp.task")...)
	})
}

func TestFailedTaskGivesItsError(t *testing.T) {
	t.Parallel()
	refusal := faulty.Error(-32000, "No such report")
	suitetest.New(t, suitetest.JSON, taskServer(
		faulty.Rule{Method: "tasks/get", Patch: faulty.Object{"status": "failed", "error": refusal, "result": nil}},
		faulty.Rule{Method: "tasks/result", Error: refusal},
	)).Expect(bothEras+"tests: [{name: a, tool: export, error: {code: -32000}}]", twice("passed")...)
}

func TestTaskIsCancelledOnTimeout(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.Stdio, taskServer())
	results := l.Expect(bothEras+"tests: [{name: a, timeout: 2s, tool: export, arguments: {ms: 600000}}]", twice("failed server.timeout")...)
	l.Says(results[0], "gave no result within 2s", "working")
	l.Equal("cancellations", len(l.Received("tasks/cancel")), 2)
	if polls := len(l.Received("tasks/get")); polls > 2*2000/50+2 {
		t.Errorf("polled %d times, more often than the server's interval", polls)
	}
}

func TestTaskIsCancelledOnInterrupt(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	script := taskServer()
	script.Hook = func(x *faulty.Exchange, next func()) {
		if x.Method == "tasks/get" {
			interrupt()
		}
		next()
	}
	l := suitetest.New(t, suitetest.JSON, script)
	l.Ctx = ctx
	l.Expect("tests: [{name: a, tool: export, arguments: {ms: 600000}}]", "skipped")
	l.Equal("cancellations", len(l.Received("tasks/cancel")), 1)
}

func TestCancelAfter(t *testing.T) {
	t.Parallel()
	const plain, task = "tool: count", `tool: export, arguments: {ms: 600000}, assert: 'last(task.statuses) == "cancelled"'`
	exit := 1
	type c struct {
		rules      []faulty.Rule
		step, want string
	}
	hangs := faulty.Rule{Tool: "count", Silent: true}
	suitetest.Parallel(t, map[string]c{
		"stops":        {[]faulty.Rule{hangs}, plain, "passed"},
		"answers late": {[]faulty.Rule{{Tool: "count", Delay: suitetest.Delay(2000)}}, plain, "failed mcp.cancel"},
		"crashes":      {[]faulty.Rule{hangs, {Method: "notifications/cancelled", Exit: &exit}}, plain, "failed server.crash"},
		"task stops":   {nil, task, "passed"},
		"task is gone": {[]faulty.Rule{{Method: "tasks/get", From: 12, Error: faulty.Error(-32602, "Gone")}}, "tool: export, arguments: {ms: 600000}", "passed"},
		"task ends":    {[]faulty.Rule{{Method: "tasks/get", From: 12, Patch: faulty.Object{"status": "completed"}}}, task, "failed mcp.cancel"},
		"too late":     {nil, "tool: export", "failed mcp.cancel"},
	}, func(t *testing.T, c c) {
		t.Helper()
		for _, revision := range []string{"2025-11-25", "2026-07-28"} {
			t.Run(revision, func(t *testing.T) {
				t.Parallel()
				suitetest.New(t, suitetest.Stdio, taskServer(c.rules...)).Expect("tests: [{name: a, protocol: "+revision+", cancelAfter: 200ms, "+c.step+"}]", c.want)
			})
		}
	})
}

func TestATimeoutAfterACancelAsksForNoResult(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, taskServer(faulty.Rule{Method: "tasks/get", From: 3, Silent: true}))
	results := l.Expect("tests: [{name: a, timeout: 6s, cancelAfter: 1ms, task: true, tool: export, arguments: {ms: 600000}}]", "failed server.timeout")
	l.Says(results[0], "was sent tasks/cancel, and a reply was still due")
}

func TestCancelAfterSeesProgressGoOn(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.Stream, faulty.Script{Revisions: suitetest.OnlyLegacy, Hook: func(x *faulty.Exchange, next func()) {
		if x.Tool() != "count" {
			next()
			return
		}
		for i := range 25 {
			x.Sleep(200 * time.Millisecond)
			x.Notify("notifications/progress", faulty.Object{"progressToken": x.Params["_meta"].(faulty.Object)["progressToken"], "progress": i})
		}
	}})
	l.Says(l.Expect("tests: [{name: a, tool: count, cancelAfter: 100ms}]", "failed mcp.cancel")[0], "reported progress")
}

func TestOtherLayersCallTasks(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, faulty.Script{Tasks: true, Tools: []faulty.Object{faulty.TaskTool("get_report", "required")}})
	l.Expect(bothEras+`tests:
  - {name: matrix, matrix: true}
  - {name: fuzz, fuzz: {runs: 3, seed: 702408}}
  - {name: load, load: {sessions: 2, calls: 4}, tool: get_report, assert: task != nil}`, twice("passed", "passed", "passed")...)
}
