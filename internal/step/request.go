package step

import (
	"context"
	"fmt"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
)

// A request is a step's request with its variables filled in.
type request struct {
	target string
	// tool is the server's declaration of the target, once findTool has looked for it.
	tool      catalog.Item
	arguments map[string]any
}

// fill fills in a step's request.
func (r *Runner) fill(s *suite.Step) (request, error) {
	target, err := s.Target.Text(r.vars)
	if err != nil {
		return request{}, err
	}
	arguments, err := s.Arguments.Eval(r.vars)
	if err != nil {
		return request{}, err
	}
	q := request{target: target, arguments: jsonvalue.Object(arguments)}
	if q.arguments == nil && s.Arguments != nil {
		return q, &template.Error{Pos: s.Arguments.Pos(), Err: fmt.Errorf("%s: want a map, got %s", s.Arguments.Node.Text, jsonvalue.Show(arguments))}
	}
	r.vars.Secrets().NoteSent(q.arguments)
	if s.Action == suite.CallTool && q.arguments == nil {
		q.arguments = map[string]any{}
	}
	return q, nil
}

// send makes a step's request once, and lists the tools if its checks read them.
func (r *Runner) send(ctx context.Context, s *suite.Step, q request) (*outcome, error) {
	o := &outcome{step: s, vars: r.vars, session: r.session, request: q, watches: r.watches}
	var err error
	switch s.Action {
	case "", suite.Listen:
	case suite.Exec:
		err = r.exec(ctx, o)
	default:
		err = r.call(ctx, o)
	}
	if err != nil || r.session == nil {
		return o, err
	}
	if s.Reads(suite.VarTools) {
		tools, err := r.freshTools(ctx, s.Pos)
		if err != nil {
			return nil, err
		}
		if tools.Refusal != nil {
			return nil, &session.Failure{Finding: tools.Refused(session.Tools)}
		}
		o.tools = tools.Items
	}
	o.listing, o.notifications = r.Listing, r.session.Notifications()
	o.serverRequests = r.session.ServerRequests()
	return o, nil
}

func (r *Runner) call(ctx context.Context, o *outcome) error {
	message, err := r.message(o.step, o.request)
	if err != nil {
		return err
	}
	if o.step.Listens() || r.Replied != nil {
		r.session.AskForNotifications(message)
	}
	o.method, r.listIsCurrent = message.Method, false
	began := time.Now()
	result, err := r.exchange(ctx, o.step, message)
	o.task = result.Task
	if o.task != nil && r.Tasks != nil {
		r.Tasks[r.user] = append(r.Tasks[r.user], o.task.ID)
	}
	switch head := errorResponse(err); {
	case err == nil && result.Reply == nil:
		o.latency = o.step.CancelAfter
	case err == nil:
		o.readReply(result.Reply)
		if r.Replied != nil {
			inbox := r.session.Notifications()
			notifications, _ := inbox.Messages() // Nothing is checked on them.
			r.Replied(o.step, Exchange{o.method, o.request.arguments, result.Reply, notifications})
		}
	case head != nil && o.step.ExpectsStatus():
		o.readResponse(head, time.Since(began))
	default:
		return err
	}
	return nil
}

func (r *Runner) message(s *suite.Step, q request) (*wire.Request, error) {
	switch s.Action {
	case suite.CallTool:
		return r.toolCall(s, q), nil
	case suite.ReadResource:
		return r.session.Request("resources/read", map[string]any{"uri": q.target}), nil
	case suite.GetPrompt:
		// A prompt's arguments are always strings.
		arguments := make(map[string]any, len(q.arguments))
		for name, value := range q.arguments {
			text, err := template.AsText(value)
			if err != nil {
				return nil, &template.Error{Pos: s.Arguments.Pos(), Err: fmt.Errorf("the argument %s: %w", name, err)}
			}
			arguments[name] = text
		}
		return r.session.Request("prompts/get", map[string]any{"name": q.target, "arguments": arguments}), nil
	default:
		return r.session.Request(q.target, q.arguments), nil
	}
}

// toolCall builds a step's call, as a task if the step or the tool wants one.
func (r *Runner) toolCall(s *suite.Step, q request) *wire.Request {
	if s.Task == nil {
		return r.session.ToolCall(q.tool, q.arguments)
	}
	call := r.session.PlainToolCall(q.tool, q.arguments)
	if *s.Task && r.session.OffersTask(q.tool) {
		r.session.AskForTask(call)
	}
	return call
}

// exchange sends a step's request. On a modern revision a subscription has no
// reply to wait for, so its acknowledgement stands in for one.
func (r *Runner) exchange(ctx context.Context, s *suite.Step, message *wire.Request) (result session.Result, err error) {
	subscribes := r.session.Revision.Modern() && s.CancelAfter == 0
	// A step that expects an error is about the old method itself.
	uri := jsonvalue.String(message.Params, "uri")
	translates := subscribes && s.Error == nil && uri != ""
	switch {
	case subscribes && message.Method == session.ListenMethod:
		result.Reply, err = r.session.Listen(ctx, message.Params)
	case translates && message.Method == "resources/subscribe":
		result.Reply, err = r.session.SubscribeToResource(ctx, uri)
	case translates && message.Method == "resources/unsubscribe":
		result.Reply, err = r.session.UnsubscribeFromResource(ctx, uri)
	default:
		plain := s.Action == suite.SendRequest || s.Task != nil && !*s.Task
		return r.session.CallWith(ctx, message, session.Options{Plain: plain, CancelAfter: s.CancelAfter})
	}
	return result, err
}
