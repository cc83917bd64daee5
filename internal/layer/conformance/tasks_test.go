package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
)

func taskServer(support string, faults ...faulty.Rule) script {
	tool := faulty.TaskTool("get_report", support)
	tool["outputSchema"] = object{"type": "object"}
	return script{Tasks: true, Tools: []object{tool}, Rules: faults}
}

func patching(method string, patch object) script {
	return taskServer("required", faulty.Rule{Method: method, Patch: patch})
}

func legacyTask(status string) object {
	return object{"taskId": "t", "status": status, "createdAt": "2026-01-02T03:04:05Z", "lastUpdatedAt": "2026-01-02T03:04:05Z", "ttl": 1}
}

// eliciting makes the tool ask once, in the manner of the revision.
func eliciting(params object) script {
	s := taskServer("optional")
	s.Hook = func(x *faulty.Exchange, next func()) {
		switch {
		case x.Method != "tools/call" || x.Params["inputResponses"] != nil:
		case x.Modern():
			x.Reply(object{"resultType": "input_required", "inputRequests": object{"q": object{"method": "elicitation/create", "params": params}}})
			return
		default:
			x.Ask("elicitation/create", params)
		}
		next()
	}
	return s
}

func form(fields object) script {
	return eliciting(object{"message": "Fill this in.", "requestedSchema": object{"type": "object", "properties": fields}})
}

func linking(url string) script {
	return eliciting(object{"mode": "url", "elicitationId": "e", "message": "Open this.", "url": url})
}

const (
	taskDefaults = "defaults: {client: {elicitation: {action: accept}}}\n"
	taskSuite    = taskDefaults + "tests: [{name: t, tool: get_report}]"
	matrixSuite  = taskDefaults + "tests: [{name: t, matrix: true}]"
	pollSuite    = "tests: [{name: t, steps: [{tool: get_report, capture: {id: task.id}}, {request: {method: tasks/get, params: {taskId: <<id>>}}}]}]"
	cancelSuite  = "tests: [{name: t, tool: get_report, arguments: {ms: 600000}, task: true, cancelAfter: 10ms}]"
)

type taskFault struct {
	revision, suite string
	script          script
}

func taskFaults() map[string]taskFault {
	text := object{"type": "string"}
	answering := func(support string, result any) script {
		return taskServer(support, faulty.Rule{Method: "tools/call", Result: result})
	}
	refusing := func(method string, refusal object) script {
		return taskServer("required", faulty.Rule{Method: method, Error: refusal})
	}
	undeclared := taskServer("required")
	undeclared.Tasks = false
	counted := taskServer("required",
		faulty.Rule{Method: "tools/call", Nth: 2, Patch: object{"taskId": "job-9"}}, faulty.Rule{Method: "tools/call", Nth: 3, Patch: object{"taskId": "job-10"}},
		faulty.Rule{Method: "tasks/get", Result: object{"status": "completed", "result": faulty.Text("a")}})
	return map[string]taskFault{
		"task-unasked":              {revD, taskSuite, answering("optional", object{"task": legacyTask("working")})},
		"task-unasked, modern":      {revE, matrixSuite, answering("optional", object{"resultType": "task", "taskId": "t", "status": "working"})},
		"task-shape, a date":        {revD, taskSuite, patching("tasks/get", object{"createdAt": "yesterday"})},
		"task-shape, no ttl":        {revE, taskSuite, patching("tasks/get", object{"ttlMs": nil})},
		"task-shape, no result":     {revE, taskSuite, patching("tasks/get", object{"result": nil})},
		"task-shape, another id":    {revD, taskSuite, patching("tasks/get", object{"taskId": "other"})},
		"task-shape, unrelated":     {revD, taskSuite, patching("tasks/result", object{"_meta": nil})},
		"task-shape, in the matrix": {revD, matrixSuite, taskServer("optional", faulty.Rule{Method: "tasks/get", Patch: object{"lastUpdatedAt": nil}})},
		"task-status, born done":    {revD, taskSuite, answering("required", object{"task": legacyTask("completed")})},
		"task-status, revived":      {revD, pollSuite, taskServer("required", faulty.Rule{Method: "tasks/get", From: 2, Patch: object{"status": "working"}})},
		"task-status, not stopped":  {revD, cancelSuite, patching("tasks/cancel", object{"status": "working"})},
		"task-status, uncancelled":  {revE, cancelSuite, taskServer("required", faulty.Rule{Method: "tasks/get", From: 4, Patch: object{"status": "completed"}})},
		"task-support, no task":     {revD, taskSuite, answering("required", faulty.Text("{}"))},
		"task-support, plain":       {revD, matrixSuite, taskServer("required", faulty.Rule{Tool: "get_report", From: 2, Result: faulty.Text("{}")})},
		"task-guessable":            {revE, matrixSuite, counted},
		"task-capability":           {revD, conformanceSuite, undeclared},
		"task-capability, modern":   {revE, conformanceSuite, refusing("tasks/get", faulty.Error(-32601, "No"))},
		"task-unknown":              {revD, conformanceSuite, refusing("tasks/get", faulty.Error(-32603, "KeyError"))},

		"structured-conforms":       {revD, taskSuite, patching("tasks/result", object{"structuredContent": nil})},
		"message-shape, of a task":  {revE, taskSuite, patching("tasks/get", object{"result": object{"structuredContent": object{}}})},
		"elicitation-secret":        {revC, taskSuite, form(object{"password": text})},
		"elicitation-secret, round": {revE, taskSuite, form(object{"openaiApiKey": text})},
		"elicitation-secret, title": {revD, taskSuite, form(object{"value": object{"type": "string", "title": "Card number"}})},
		"elicitation-url":           {revD, taskSuite, linking("/link")},
		"elicitation-url, password": {revE, taskSuite, linking("https://ann:hunter22@library.invalid/")},
		"elicitation-url, unlisted": {revD, taskSuite, refusing("tools/call", faulty.Error(-32042, "Sign in"))},
	}
}

func (f taskFault) run(t *testing.T) *engine.TestResult {
	t.Helper()
	f.script.Revisions, f.script.Stream = []string{f.revision}, true
	return runSuite(t, f.suite, streamable(t, f.script))
}

func TestTaskAndElicitationFaults(t *testing.T) {
	t.Parallel()
	runAll(t, taskFaults(), func(t *testing.T, f taskFault) {
		t.Helper()
		_, name, _ := strings.Cut(t.Name(), "/")
		result := f.run(t)
		severity := engine.Error
		if name == "task-guessable" || name == "task-capability" {
			severity = engine.Warning
		}
		if _, ok := find(result, ruleOf(name), severity); !ok {
			t.Errorf("want a %s, got:%s", severity, listing(result))
		}
	})
}

func TestHonestTasksAndFormsAreLeftAlone(t *testing.T) {
	t.Parallel()
	text := object{"type": "string"}
	needsSampling := object{"code": -32021, "message": "No", "data": object{"requiredCapabilities": object{"sampling": object{}}}}
	done := legacyTask("completed")
	done["lastUpdatedAt"] = "2026-01-02T03:04:06Z"
	quick := taskServer("required",
		faulty.Rule{Method: "tools/call", Result: object{"task": done}},
		faulty.Rule{Method: "tasks/get", Result: done},
		faulty.Rule{Method: "tasks/result", Result: object{"content": []any{object{"type": "text", "text": "{}"}}, "structuredContent": object{}, "_meta": object{"io.modelcontextprotocol/related-task": object{"taskId": "t"}}}})
	honest := map[string]taskFault{
		"done before its handle was sent": {revD, taskSuite, quick},
		"a list that needs a capability":  {revE, conformanceSuite, taskServer("required", faulty.Rule{Method: "tools/list", Error: needsSampling})},
		"polled after its end":            {revD, pollSuite, taskServer("required")},
	}
	for _, revision := range []string{revD, revE} {
		for name, suite := range map[string]string{"step": taskSuite, "matrix": matrixSuite, "cancel": cancelSuite, "probes": conformanceSuite} {
			honest[name+" "+revision] = taskFault{revision, suite, taskServer("required")}
		}
		honest["optional "+revision] = taskFault{revision, matrixSuite, taskServer("optional")}
		honest["link "+revision] = taskFault{revision, taskSuite, linking("https://library.invalid/link?state=a1")}
		honest["form "+revision] = taskFault{revision, taskSuite, form(object{
			"token_limit": object{"type": "integer"}, "max_tokens": text, "pageToken": text, "password_hint": text, "secret_name": text, "key": text,
			"reset_password": object{"type": "boolean"}, "credentials": object{"type": "string", "enum": []string{"work", "home"}},
			"token": object{"type": "string", "description": "The symbol of the token, such as ETH."},
			"email": object{"type": "string", "title": "Where to send your new password"},
		})}
	}
	runAll(t, honest, func(t *testing.T, f taskFault) {
		t.Helper()
		result := f.run(t)
		if result.Status != engine.Passed || slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return f.Severity != engine.Note }) {
			t.Errorf("got a test that %s:%s", result.Status, listing(result))
		}
	})
}
