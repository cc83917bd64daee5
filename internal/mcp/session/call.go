package session

import (
	"context"
	"maps"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// maxInputRounds bounds how often one request may be sent back for more input.
const maxInputRounds = 32

// Options change how a call is made.
type Options struct {
	// Plain neither asks for a task nor follows one, and does not try again after -32042.
	Plain bool
	// CancelAfter, if set, cancels the request or its task. The call then fails
	// unless the server stops and keeps serving.
	CancelAfter time.Duration
}

// A Result is how a call ended.
type Result struct {
	// Reply is the final one, even of a task. It is nil after CancelAfter.
	Reply *wire.Reply
	// Task is nil unless the call ran as one.
	Task *Task
}

// Call makes a request, gives the server whatever input it asks for on the
// way, and follows a task to its result. A JSON-RPC error is a reply.
func (s *Session) Call(ctx context.Context, r *wire.Request) (*wire.Reply, error) {
	result, err := s.CallWith(ctx, r, Options{})
	return result.Reply, err
}

// CallWith is Call with options.
func (s *Session) CallWith(ctx context.Context, r *wire.Request, options Options) (Result, error) {
	var cancelAt time.Time
	if options.CancelAfter > 0 {
		cancelAt = time.Now().Add(options.CancelAfter)
		r.Params = WithMeta(r.Params, s.newProgressToken())
	}
	var total time.Duration
	acceptedURLs := false
	for range maxInputRounds {
		reply, err := s.sendUntil(ctx, r, cancelAt)
		if err != nil || reply == nil {
			return Result{}, err
		}
		total += reply.Latency
		reply.Latency = total
		switch {
		case s.Revision.Modern() && reply.Result()["resultType"] == "input_required":
			r, err = s.WithInput(r, reply.Result())
			if err != nil {
				return Result{}, err
			}
		case !options.Plain && s.refusedWithoutTask(r, reply):
			s.taskOnly.Store(jsonvalue.String(r.Params, "name"), true)
			r = copyRequest(r)
			s.AskForTask(r)
		case !acceptedURLs && s.acceptURLs(reply.Failure()) && !options.Plain:
			r, acceptedURLs = copyRequest(r), true
		case !options.Plain && r.Method == "tools/call" && TaskIn(s.Revision, reply.Result()) != nil:
			return s.follow(ctx, reply, cancelAt)
		case options.CancelAfter > 0:
			return Result{}, s.endedBeforeCancel(subjectOf(r), reply)
		default:
			return Result{Reply: reply}, nil
		}
	}
	return Result{}, &Failure{Finding: InputRule.Newf("Server still wants input for %s after %d rounds", r.Method, maxInputRounds)}
}

// copyRequest returns a copy of a request that will get a new id.
func copyRequest(r *wire.Request) *wire.Request {
	return &wire.Request{Method: r.Method, Params: maps.Clone(r.Params), Header: r.Header}
}

// GaveState reports whether a call of the tool has been answered with a requestState.
func (s *Session) GaveState(tool string) bool {
	_, gave := s.stateful.Load(tool)
	return gave
}

// WithInput returns the request that follows an input_required result.
func (s *Session) WithInput(r *wire.Request, result map[string]any) (*wire.Request, error) {
	r = copyRequest(r)
	delete(r.Params, "inputResponses")
	delete(r.Params, "requestState")
	if state, ok := result["requestState"]; ok {
		r.Params["requestState"] = state
		if r.Method == "tools/call" {
			s.stateful.Store(jsonvalue.String(r.Params, "name"), true)
		}
	}
	responses, err := s.answerInputs(jsonvalue.Object(result, "inputRequests"))
	if len(responses) > 0 {
		r.Params["inputResponses"] = responses
	}
	return r, err
}

// acceptURLs answers the elicitations that a -32042 lists, and reports whether all were accepted.
func (s *Session) acceptURLs(refusal *wire.Error) bool {
	if refusal == nil || refusal.Code != wire.CodeURLRequired || s.Revision.Modern() {
		return false
	}
	elicitations := jsonvalue.Array(refusal.Data, "elicitations")
	for _, params := range elicitations {
		answer, _ := s.answerInput(map[string]any{"method": Elicit, "params": params}) // With no answer the error stands.
		if answer["action"] != "accept" {
			return false
		}
	}
	return len(elicitations) > 0
}

// ping makes the cheapest request of the revision. Any reply shows that the server still serves.
func (s *Session) ping(ctx context.Context) (*wire.Reply, error) {
	if s.Revision.Modern() {
		return s.send(ctx, s.Request(Discover, nil))
	}
	return s.send(ctx, s.Request("ping", nil))
}

// replyOf wraps as a reply a result or an error that came inside another message.
func replyOf(raw []byte, member string, value any) *wire.Reply {
	return &wire.Reply{Message: &wire.Message{Raw: raw, Fields: map[string]any{"jsonrpc": "2.0", member: value}}}
}
