package step

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
	"github.com/mcpspec/mcpspec/internal/suite/template"
)

// An outcome is how one request ended, as samples, assertions and captures see it.
type outcome struct {
	step *suite.Step
	vars *scope.Scope
	// session is nil for a command that needs none, and if the handshake got the HTTP error that the step may expect.
	session *Session
	request request
	method  string

	// reply is nil in a step that only asserts, and after an HTTP error that held no reply.
	reply *wire.Reply
	// exit is set in place of reply if the step ran a command.
	exit *exit
	// head is the HTTP response, if there was one.
	head    *wire.Head
	latency time.Duration
	content Content
	failure *wire.Error
	isError bool

	tools                         []catalog.Item
	listing                       time.Duration
	notifications, serverRequests session.Inbox
	task                          *session.Task
	watches                       watches
}

func (o *outcome) readReply(reply *wire.Reply) {
	result := reply.Result()
	o.reply, o.head, o.latency = reply, reply.HTTP, reply.Latency
	o.failure, o.isError = reply.Failure(), result["isError"] == true
	o.content = ReadContent(o.method, result)
	if o.step.Action == suite.SendRequest && o.method != "tools/call" && result != nil {
		o.content.structured, o.content.hasStructured = result, true
	}
}

// readResponse reads an HTTP error that held no reply.
func (o *outcome) readResponse(head *wire.Head, latency time.Duration) {
	o.head, o.failure, o.latency = head, head.Failure(), latency
}

// hasResult reports whether there is a reply that is no JSON-RPC error.
func (o *outcome) hasResult() bool { return o.reply != nil && o.failure == nil || o.exit != nil }

// failed reports whether the request got an error of any kind.
func (o *outcome) failed() bool { return o.isError || !o.hasResult() }

func (o *outcome) subject() string {
	noun := map[suite.Action]string{suite.CallTool: "Tool", suite.ReadResource: "Resource", suite.GetPrompt: "Prompt", suite.SendRequest: "Request", suite.Exec: "Command"}
	return noun[o.step.Action] + " " + o.request.target
}

// text is the text items, or the JSON of a result that has none.
func (o *outcome) text() string {
	if c := &o.content; c.Text == "" && c.hasStructured {
		text, _ := template.AsText(c.structured)
		return text
	}
	return o.content.Text
}

// isBlank reports whether the result has neither a text item nor structuredContent.
func (o *outcome) isBlank() bool { return !o.content.hasText && !o.content.hasStructured }

// An outcomeScope gives one expression the variables of an outcome.
type outcomeScope struct {
	*outcome
	expression suite.Expression
}

func (o *outcome) scopeOf(e suite.Expression) expression.Scope {
	return outcomeScope{o, e}
}

// Declares implements expression.Declarer.
func (o outcomeScope) Declares(name string) bool { return o.vars.Declares(name) }

// Lookup implements expression.Scope.
func (o outcomeScope) Lookup(name string) (any, error) {
	switch name {
	case suite.VarResult:
		if !o.hasResult() {
			return nil, nil
		}
		if o.isBlank() && !o.expression.TestsEmpty(suite.VarResult) {
			return nil, errors.New("there is no result, as the reply has neither text nor structuredContent; check content instead")
		}
		value, _ := o.content.Value()
		return value, o.content.overLimit()
	case suite.VarText:
		return o.textVariable()
	case suite.VarContent:
		return append([]any{}, o.content.Items...), nil
	case suite.VarIsError:
		return o.failed(), nil
	case suite.VarError:
		return o.errorVariable(), nil
	case suite.VarResponse:
		if o.reply == nil {
			return nil, nil
		}
		return o.reply.Fields["result"], nil
	case suite.VarArguments:
		return o.request.arguments, nil
	case suite.VarLatencyMs:
		latency := o.latency
		if o.step.Action == "" {
			latency = cmp.Or(o.listing, o.session.Handshake.Latency)
		}
		return jsonvalue.From(Milliseconds(latency))
	case suite.VarTools, suite.VarServer, suite.VarProtocol, suite.VarNotifications:
		return o.sessionVariable(name)
	case suite.VarTask, suite.VarServerRequests, suite.VarStubs, suite.VarStderr:
		return o.overridableVariable(name)
	default:
		return o.vars.Lookup(name)
	}
}

// textVariable fails on a reply with no text, where a check such as "x" not in text would always hold.
func (o outcomeScope) textVariable() (any, error) {
	switch {
	case o.expression.TestsEmpty(suite.VarText):
		return o.content.Text, nil
	case !o.hasResult():
		return o.errorMessage(), nil
	case o.isBlank():
		return nil, errors.New(`the reply has no text; check content instead, or allow for it by starting with text == "" ||`)
	default:
		return o.text(), nil
	}
}

func (o *outcome) sessionVariable(name string) (any, error) {
	if o.session == nil {
		return nil, errors.New("there is no " + name + ", as the handshake got " + o.head.String())
	}
	switch name {
	case suite.VarTools:
		return arrayOf(o.tools, func(tool catalog.Item) any { return map[string]any(tool) }), nil
	case suite.VarServer:
		identity := o.session.Identity
		server := map[string]any{"capabilities": identity.Capabilities, "instructions": identity.Instructions}
		maps.Copy(server, identity.Info)
		return server, nil
	case suite.VarProtocol:
		return string(o.session.Revision), nil
	default:
		return inboxVariable(o.notifications)
	}
}

// overridableVariable reads a built-in variable, unless the suite has one of the same name.
func (o outcomeScope) overridableVariable(name string) (any, error) {
	switch {
	case o.vars.Has(name):
		return o.vars.Lookup(name)
	case name == suite.VarStderr:
		return o.stderrVariable()
	case name == suite.VarStubs:
		return o.stubsVariable()
	case name == suite.VarServerRequests:
		return inboxVariable(o.serverRequests)
	case o.task == nil:
		return nil, nil
	default:
		return map[string]any{"id": o.task.ID, "statuses": arrayOf(o.task.Statuses, func(status string) any { return status })}, nil
	}
}

func inboxVariable(inbox session.Inbox) (any, error) {
	messages, err := inbox.Messages()
	return arrayOf(messages, func(m *wire.Message) any { return map[string]any{"method": m.Method(), "params": m.Params()} }), err
}

func arrayOf[T any](items []T, value func(T) any) []any {
	array := make([]any, len(items))
	for i, item := range items {
		array[i] = value(item)
	}
	return array
}
