package mock

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// A question is a request of the server's that a reply waits for.
type question struct {
	message
	key string
}

// capability is the path of what a client must declare to be asked. It is nil for ping.
func (q question) capability() []string {
	switch {
	case q.method == session.Elicit && q.params["mode"] == "url":
		return []string{"elicitation", "url"}
	case q.method == session.Elicit:
		return []string{"elicitation", "form"}
	case q.method == session.Sample && q.params["tools"] != nil:
		return []string{"sampling", "tools"}
	case q.method == session.Sample:
		return []string{"sampling"}
	case q.method == session.ListRoots:
		return []string{"roots"}
	}
	return nil
}

// isOptional reports whether a request can go on without the question. Servers
// ask for roots whenever they like, so that it falls within any request.
func (q question) isOptional() bool { return q.method != session.Elicit && q.method != session.Sample }

// decisive is the part of the answers that must be as recorded: what the user
// chose, and that the model replied. Its words and the roots differ on each run.
func decisive(questions []question, answers map[string]any) map[string]any {
	var parts []any
	for _, q := range questions {
		answer := jsonvalue.Object(answers, q.key)
		switch {
		case q.isOptional():
		case answer == nil:
			parts = append(parts, map[string]any{"action": "error"})
		case q.method == session.Sample:
			parts = append(parts, map[string]any{"action": "reply"})
		case answer["action"] == "accept" && len(jsonvalue.Object(answer, "content")) > 0:
			parts = append(parts, map[string]any{"action": "accept", "content": answer["content"]})
		default:
			parts = append(parts, map[string]any{"action": answer["action"]})
		}
	}
	if len(parts) == 1 {
		return map[string]any{"answer": parts[0]}
	}
	return map[string]any{"answers": parts}
}

func (s settings) declares(path ...string) bool {
	// An empty elicitation capability means forms.
	if slices.Equal(path, []string{"elicitation", "form"}) && jsonvalue.Get(s.declared, "elicitation", "url") == nil {
		path = path[:1]
	}
	return jsonvalue.Get(s.declared, path...) != nil
}

// inputMethods are those that a modern server may answer with questions.
var inputMethods = []string{"tools/call", "prompts/get", "resources/read", "tasks/get", "tasks/update"}

func (r *request) canAsk(q question) bool {
	if q.capability() == nil {
		return q.method == "ping" && !r.revision.Modern()
	}
	return r.declares(q.capability()...) && (!r.revision.Modern() || slices.Contains(inputMethods, r.method))
}

// missingCapability returns the refusal of a turn that the client cannot take part in, or nil.
func (r *request) missingCapability(t *turn) *turn {
	for _, q := range t.questions {
		if q.isOptional() || r.canAsk(q) {
			continue
		}
		refusal := failed(wire.CodeMissingCapability, "The recording has the request %s here, and the client does not declare %s", q.method, strings.Join(q.capability(), "."))
		required := map[string]any{}
		for _, name := range slices.Backward(q.capability()) {
			required = map[string]any{name: required}
		}
		refusal.failure.Data = map[string]any{"requiredCapabilities": required}
		return refusal
	}
	return nil
}

func (r *request) questionParams(q question) map[string]any {
	params := q.params
	switch {
	case params["mode"] != "url":
	case r.revision.Modern():
		params = with(params, "elicitationId", nil)
	case params["elicitationId"] == nil:
		params = with(params, "elicitationId", q.key)
	}
	if r.method == "tasks/result" {
		params = withRelatedTask(params, r.params["taskId"])
	}
	return params
}

func withRelatedTask(object map[string]any, id any) map[string]any {
	return withMeta(object, session.MetaRelatedTask, map[string]any{"taskId": id})
}

// inputRequests are a turn's questions as a modern client gets them.
func (r *request) inputRequests(t *turn) map[string]any {
	requests := map[string]any{}
	for _, q := range t.questions {
		if !r.canAsk(q) {
			continue
		}
		request := map[string]any{"method": q.method}
		if params := r.questionParams(q); params != nil {
			request["params"] = params
		}
		requests[q.key] = request
	}
	return requests
}

// follow returns the turn that was recorded after these answers to a turn's questions.
func (r *request) follow(t *turn, answers map[string]any) *turn {
	given := decisive(t.questions, answers)
	if recorded := t.next.find(given); recorded != nil {
		return r.position().take(recorded, r)
	}
	return t.next.notRecorded(wire.CodeInvalidParams, "This answer to "+t.questions[0].method, given)
}
