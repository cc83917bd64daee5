package exercise

import (
	"context"
	"errors"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// exitTimeout is how long to wait, after a reply, to see whether the process exits.
const exitTimeout = 50 * time.Millisecond

const stoppedText = "the run had stopped"

// Call calls a tool. After a crash or a hang it restarts the server.
func (r *Run) Call(ctx context.Context, t *Tool, values map[string]any) *Outcome {
	return r.CallEdited(ctx, t, values, func(*wire.Request) {})
}

// CallEdited is Call, with the request changed before it is sent.
func (r *Run) CallEdited(ctx context.Context, t *Tool, values map[string]any, edit func(*wire.Request)) *Outcome {
	if r.hasStopped(ctx) {
		return &Outcome{Kind: Undecided, Text: stoppedText}
	}
	request := r.Request(t, values)
	edit(request)
	r.Calls++
	reply, err := r.Session.Call(ctx, request)
	if err == nil {
		err = r.Session.MissingCapability("the call", reply.Failure())
	}
	o := outcomeOf(ctx, reply, err, func(o *Outcome) { r.readToolResult(o, t, values, reply) })
	r.sawSchemaError = r.sawSchemaError || len(o.SchemaErrors) > 0

	var credential string
	o.Leak, credential = r.leak(o, request.Params["arguments"])
	if o.Leak != "" && reply != nil {
		o.LeakPattern = leakPattern(string(reply.Raw), credential)
	}
	if failure, ok := errors.AsType[*session.Failure](err); ok && errors.Is(err, wire.ErrTooLarge) {
		r.Report("size", failure.Finding.About(t.Name()))
		o.needsRestart = true
	}
	r.afterRequest(ctx, o)
	return o
}

// Ask is Call for any other method than tools/call. The Value of its outcome is the whole result.
func (r *Run) Ask(ctx context.Context, method string, params map[string]any) *Outcome {
	if r.hasStopped(ctx) {
		return &Outcome{Kind: Undecided, Text: stoppedText}
	}
	reply, err := r.Session.Call(ctx, r.Session.Request(method, params))
	o := outcomeOf(ctx, reply, err, func(o *Outcome) {
		o.Kind, o.Value, o.Text = Succeeded, reply.Result(), texts(reply.Result())
	})
	if errors.Is(err, wire.ErrTooLarge) {
		o = &Outcome{Kind: Undecided, Text: err.Error(), needsRestart: true}
	}
	o.Leak, _ = r.leak(o, params)
	r.afterRequest(ctx, o)
	return o
}

func (r *Run) hasStopped(ctx context.Context) bool {
	r.Stopped = r.Stopped || ctx.Err() != nil
	return r.Stopped
}

func (r *Run) afterRequest(ctx context.Context, o *Outcome) {
	r.collectProtocolFindings()
	if o.Fatal() || o.needsRestart {
		r.restart(ctx)
	}
}

// Request builds a call for the server that is running now.
func (r *Run) Request(t *Tool, values map[string]any) *wire.Request {
	r.makeScratch(values)
	return r.Session.ToolCall(t.Item, r.ExpandTmpdir(values))
}

// SendOnce makes one request within the timeout. It bypasses the session, so it
// follows no input_required result, reports nothing and restarts nothing.
func (r *Run) SendOnce(ctx context.Context, request *wire.Request) (*wire.Reply, error) {
	ctx, cancel := session.WithTimeout(ctx, r.Session.Limits.Timeout)
	defer cancel()
	return r.Session.Conn.Call(ctx, request)
}

// CheckAlive returns nil if the server still answers. Otherwise it restarts the
// server and returns how it failed.
func (r *Run) CheckAlive(ctx context.Context) *Outcome {
	if r.Stopped {
		return nil
	}
	o := Ping(ctx, r.Session)
	r.collectProtocolFindings()
	if o != nil {
		r.restart(ctx)
	}
	return o
}

// Ping returns nil if a session still answers, and otherwise how it failed.
func Ping(ctx context.Context, s *session.Session) *Outcome {
	_, err := s.Call(ctx, s.Request(session.Tools.Method, nil))
	if err == nil && s.Process != nil && s.Process.ExitsWithin(exitTimeout) {
		err = s.Gone(ctx)
	}
	if err == nil {
		return nil
	}
	if o := outcomeOfError(ctx, err); o.Fatal() {
		return o
	}
	return nil
}

func (r *Run) restart(ctx context.Context) {
	r.Stopped = true
	if r.NoRestart {
		return
	}
	r.removeScratch()
	r.Attempt.Lease.Restart()
	if ctx.Err() != nil {
		return
	}
	server, _, err := connect(ctx, r.Attempt)
	if err == nil && r.afterRestart != nil {
		err = r.afterRestart()
	}
	// This is a failure even under onBlocked: skip, since the server did start once.
	if err != nil {
		r.Attempt.Lease.Report(err)
		return
	}
	r.Server, r.Stopped = server, false
	r.Restarts++
}

// IsSlow is called after a call with a text of the given length got no
// reply. It repeats the call with shorter texts, and reports whether the time
// grows towards the timeout, in which case the tool is slow and not stuck.
func (r *Run) IsSlow(length int, call func(length int) *Outcome) bool {
	for n := 256; n < length; n *= 2 {
		o := call(n)
		// Twice the text takes a quadratic tool four times as long.
		if o.Kind == Undecided || o.Latency > r.Session.Limits.Timeout/5 {
			return true
		}
		if o.Fatal() {
			return n == 256
		}
	}
	return false
}
