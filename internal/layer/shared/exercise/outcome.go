package exercise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// A Kind is how a call ended.
type Kind int

// The kinds of outcome.
const (
	// Undecided says nothing about the tool: a rate limit, a gateway's error, or a
	// request for input that the test's client cannot answer.
	Undecided Kind = iota
	Succeeded
	// Rejected is isError or -32602.
	Rejected
	// OtherError is any other JSON-RPC error, or an HTTP 4xx with no reply in it.
	OtherError
	// InternalError is -32603, an HTTP 500, or a reply that cannot be read.
	InternalError
	Crashed
	Hung
)

// maxKept is the largest reply whose whole value is kept, since many outcomes are held at once.
const maxKept = 1 << 20

// An Outcome is the result of a call, or the reason that there was none.
type Outcome struct {
	Kind Kind
	// Code is that of a JSON-RPC error, and Status that of an HTTP response.
	Code, Status int
	// Text is all that the reply says, or why there was none.
	Text string
	// Value is the result of a success, cut short if it is very large.
	Value   any
	Size    int
	Latency time.Duration
	// SchemaErrors say how a success breaks the outputSchema.
	SchemaErrors []string
	// Leak describes a credential in the reply, without its value.
	Leak string
	// LeakPattern matches the reply's JSON while it holds that credential. It may be empty.
	LeakPattern string
	Stderr      []string
	// LooksLikeError is set for a success whose content reports a failure. It is a guess.
	LooksLikeError bool

	// message is the text items or the error's message.
	message string
	// needsRestart is set if the server has forgotten the session, or its reply was
	// too large, after which nothing more can be read over stdio.
	needsRestart bool
}

// Fatal reports whether the server crashed or hung.
func (o *Outcome) Fatal() bool { return o.Kind == Crashed || o.Kind == Hung }

// Failed reports whether the server answered with an error of any kind.
func (o *Outcome) Failed() bool {
	return o.Kind == Rejected || o.Kind == OtherError || o.Kind == InternalError
}

// Worked reports whether the call succeeded and does not look like an error.
func (o *Outcome) Worked() bool { return o.Kind == Succeeded && !o.LooksLikeError }

// Excerpt is the start of what the server said, on one line.
func (o *Outcome) Excerpt() string {
	start := printable.Clip(cmp.Or(o.message, o.Text), 2000)
	return printable.Clip(strings.Join(strings.Fields(start), " "), 240)
}

// String says how the call ended, and what the server said.
func (o *Outcome) String() string {
	switch {
	case o.Status >= http.StatusBadRequest && o.Code == 0:
		return fmt.Sprintf("HTTP %d: %s", o.Status, o.Excerpt())
	case o.Code != 0:
		return fmt.Sprintf("JSON-RPC error %d: %s", o.Code, o.Excerpt())
	case o.Kind == Rejected:
		return "isError: " + o.Excerpt()
	case o.Kind == Succeeded:
		return "success: " + o.Excerpt()
	}
	return o.Excerpt()
}

// outcomeOf classifies the end of a request. readResult is called if the reply has a result.
func outcomeOf(ctx context.Context, reply *wire.Reply, err error, readResult func(*Outcome)) *Outcome {
	if err != nil {
		return outcomeOfError(ctx, err)
	}
	o := &Outcome{Latency: reply.Latency}
	switch failure := reply.Failure(); {
	case failure != nil:
		o.readFailure(failure)
	case reply.Result() == nil:
		o.Kind, o.Text = InternalError, "a reply with neither a result nor an error: "+reply.Excerpt()
	default:
		readResult(o)
	}
	if reply.HTTP != nil {
		o.readStatus(reply.HTTP.Status)
	}
	return o
}

func (r *Run) readToolResult(o *Outcome, t *Tool, values map[string]any, reply *wire.Reply) {
	result := reply.Result()
	content := step.ReadContent("tools/call", result)
	o.Value, _ = content.Value()
	if len(reply.Raw) > maxKept {
		o.Value = jsonvalue.Truncate(o.Value, maxKept/10)
	}
	o.message, o.Text, o.Size = content.Text, texts(content.Items, result["structuredContent"]), size(content, result)
	if result["isError"] == true {
		o.Kind = Rejected
		return
	}
	o.Kind = Succeeded
	o.LooksLikeError = !t.returnsErrors() && t.looksLikeError(o.Value, scalars(r.ExpandTmpdir(values)))
	if r.Session.Revision >= revision.V20250618 {
		o.SchemaErrors = t.outputErrors(result)
	}
}

// size is the length of the text or of structuredContent, whichever is larger: a host may give its model either.
func size(content step.Content, result map[string]any) int {
	text := len(content.Text)
	for _, item := range content.Items {
		text += len(jsonvalue.String(item, "resource", "text"))
	}
	structured, _ := jsonvalue.Encode(result["structuredContent"]) // It came as JSON.
	// Servers built on some libraries repeat an image there.
	if slices.ContainsFunc(content.Items, func(item any) bool { return jsonvalue.Get(item, "data") != nil }) {
		return text
	}
	return max(text, len(structured))
}

func (o *Outcome) readFailure(failure *wire.Error) {
	o.Code, o.message, o.Text = failure.Code, failure.Message, texts(failure.Message, failure.Data)
	switch failure.Code {
	case wire.CodeInvalidParams:
		o.Kind = Rejected
	case wire.CodeInternal:
		o.Kind = InternalError
	case wire.CodeHeaderMismatch, wire.CodeURLRequired:
		o.Kind = Undecided
	default:
		o.Kind = OtherError
	}
}

func (o *Outcome) readStatus(status int) {
	o.Status = status
	switch {
	case status == http.StatusInternalServerError:
		o.Kind = InternalError
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusTooManyRequests, status > http.StatusInternalServerError:
		o.Kind = Undecided
	}
}

// outcomeOfError classifies the error of a request that got no reply.
func outcomeOfError(ctx context.Context, err error) *Outcome {
	o := &Outcome{Text: err.Error()}
	if failure, ok := errors.AsType[*session.Failure](err); ok {
		o.Text, o.Stderr = strings.Join(append([]string{o.Text}, failure.Finding.Details...), ": "), failure.Finding.Stderr
	}
	status, isStatus := errors.AsType[*wire.StatusError](err)
	_, isNetwork := errors.AsType[*httpclient.NetworkError](err)
	switch {
	case ctx.Err() != nil && !session.Is(err, session.TimeoutRule), session.Is(err, session.CapabilityRule):
		o.Kind = Undecided
	case session.Is(err, session.TaskRule):
		o.Kind = InternalError
	case session.Is(err, session.TimeoutRule):
		o.Kind = Hung
	case isStatus && status.OK(), errors.Is(err, wire.ErrTooLarge):
		o.Kind = InternalError
	case isStatus:
		o.Kind, o.Text = OtherError, string(status.Body)
		if failure := status.Failure(); failure != nil {
			o.readFailure(failure)
		}
		o.readStatus(status.Status)
		if status.Status == http.StatusNotFound && o.Code != wire.CodeNoMethod {
			o.Kind, o.needsRestart = Undecided, true
		}
	case isNetwork, errors.Is(err, wire.ErrClosed), session.Is(err, session.CrashRule):
		o.Kind = Crashed
	}
	return o
}

// texts joins the strings and numbers within JSON values, a line each.
func texts(values ...any) string { return strings.Join(scalars(values), "\n") }

// scalars lists the strings, numbers and booleans within a JSON value, except the type of a text item.
func scalars(value any) []string {
	var all []string
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			all = append(all, scalars(element)...)
		}
	case map[string]any:
		for _, key := range jsonvalue.Keys(value) {
			if key != "type" || value[key] != "text" {
				all = append(all, scalars(value[key])...)
			}
		}
	case string:
		return []string{value}
	case nil:
	default:
		return []string{fmt.Sprint(value)}
	}
	return all
}
