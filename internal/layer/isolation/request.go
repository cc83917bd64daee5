package isolation

import (
	"context"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// A request is one that any user can be made to send.
type request struct {
	action suite.Action
	// target is the tool, URI, prompt or method.
	target    string
	arguments map[string]any
	// subject names what is asked in a finding, such as "the tool get_order".
	// Requests that differ only in their arguments have the same one.
	subject string
	// tool and toolName are set for a call of a tool.
	tool     *exercise.Tool
	toolName string
	// list is set for a request that has pages.
	list *session.List

	// byID means that it names one of the owner's records.
	byID bool
	// shows are the private values that it showed the owner.
	shows []*privateValue
	// worked means that it succeeded for the owner, and isShared that it did for another user.
	worked, isShared bool
	// nextPage has the arguments for the page after the one that the owner got, if there is one.
	nextPage map[string]any
}

// showsOwnersData reports whether its reply has a private value, or a record that only the owner can get.
func (q *request) showsOwnersData() bool {
	return len(q.shows) > 0 || q.byID && q.worked && !q.isShared
}

func toolRequest(t *exercise.Tool, arguments map[string]any) *request {
	return &request{action: suite.CallTool, target: t.Name(), arguments: arguments, subject: "the tool " + t.Name(), tool: t, toolName: t.Name()}
}

func resourceRequest(uri string) *request {
	return &request{action: suite.ReadResource, target: uri, subject: "the resource " + uri}
}

func promptRequest(name string, arguments map[string]any) *request {
	texts := map[string]any{}
	for key, value := range arguments {
		texts[key] = textOf(value)
	}
	return &request{action: suite.GetPrompt, target: name, arguments: texts, subject: "the prompt " + name}
}

func listRequest(list session.List) *request {
	return &request{action: suite.SendRequest, target: list.Method, subject: list.Method, list: &list}
}

// sent is all of the request that a server could echo.
func (q *request) sent() any { return []any{q.target, q.arguments} }

func (q *request) key() string {
	encoded, _ := jsonvalue.Encode(q.sent()) // It is made of JSON values.
	return string(q.action) + string(encoded)
}

func (q *request) mayWrite() bool { return q.tool != nil && q.tool.Effect != exercise.Reads }

// message builds the request for any user's session.
func (x *test) message(q *request) *wire.Request {
	switch q.action {
	case suite.CallTool:
		return x.Request(q.tool, q.arguments)
	case suite.ReadResource:
		return x.Session.Request("resources/read", map[string]any{"uri": strings.ReplaceAll(q.target, exercise.Tmpdir, x.Tmpdir)})
	case suite.GetPrompt:
		return x.Session.Request("prompts/get", map[string]any{"name": q.target, "arguments": x.ExpandTmpdir(q.arguments)})
	default:
		if id := jsonvalue.String(q.arguments, "taskId"); id != "" {
			return x.Session.TaskRequest(q.target, id)
		}
		return x.Session.Request(q.target, q.arguments)
	}
}

// send makes a request, and collects what else the server has sent since the last.
func (x *test) send(ctx context.Context, s *session.Session, q *request) *reply {
	x.requests++
	var r *reply
	if q.list != nil {
		r = readListing(s.List(ctx, *q.list))
	} else {
		message := x.message(q)
		s.AskForNotifications(message)
		result, err := s.CallWith(ctx, message, session.Options{})
		if result.Task != nil && s == x.Session {
			x.tasks = append(x.tasks, result.Task.ID)
		}
		r = readReply(result.Reply, err)
	}
	notifications, questions := s.TakeMessages()
	r.body["notifications"] = fieldsOf(notifications)
	if len(questions) > 0 {
		r.body["serverRequests"] = fieldsOf(questions)
	}
	return r
}

func takeNotifications(s *session.Session) []any {
	notifications, _ := s.TakeMessages()
	return fieldsOf(notifications)
}

func fieldsOf(messages []*wire.Message) []any {
	var list []any
	for _, message := range messages {
		list = append(list, message.Fields)
	}
	return list
}
