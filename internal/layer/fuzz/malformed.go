package fuzz

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// A message is a malformed one. None names a tool, so none can run one.
type message struct {
	what string
	body string
	// isJSONRPC says that it is valid JSON-RPC, and wrong only in its params.
	isJSONRPC bool
	header    http.Header
}

func malformedMessages(s *session.Session) []message {
	request := func(what, method string, params map[string]any) message {
		r := s.Request(method, params)
		r.ID = "malformed"
		body, _ := r.Encode() // The params are JSON values.
		return message{what, string(body), true, r.Header}
	}
	return []message{
		request("a call with no name", "tools/call", map[string]any{}),
		request("a call whose name and arguments have the wrong types", "tools/call", map[string]any{"name": jsonvalue.Number(7), "arguments": "zz"}),
		request("a cursor that is an object", "tools/list", map[string]any{"cursor": map[string]any{}}),
		{what: "a call with no params", body: `{"jsonrpc":"2.0","id":"malformed","method":"tools/call"}`, isJSONRPC: true},
		{what: "a cancellation with no params", body: `{"jsonrpc":"2.0","method":"notifications/cancelled"}`, isJSONRPC: true},
		{what: "an id that is an object", body: `{"jsonrpc":"2.0","id":{},"method":"ping"}`},
		{what: "params that are text", body: `{"jsonrpc":"2.0","id":"malformed","method":"tools/list","params":"zz"}`},
		{what: "a method that is a number", body: `{"jsonrpc":"2.0","id":"malformed","method":7}`},
		{what: "JSON that is no object", body: `null`},
		{what: "an empty batch", body: `[]`},
		{what: "text that is not JSON", body: `{"jsonrpc":"2.0",zz}`},
		{what: "bytes that are not UTF-8", body: "{\"jsonrpc\":\"2.0\",\"id\":\"malformed\",\"method\":\"zz\xff\xfe\"}"},
	}
}

var (
	// uncaught matches what a runtime prints as it dies, beyond a stack trace.
	uncaught  = lazy.Regexp(`(?m)^(?:panic: |fatal error: |Node\.js v\d|Unhandled exception|Exception in thread)`)
	explained = lazy.Regexp(`(?i)pars|invalid|json|marshal|decod|unexpected|malformed|batch`)
)

// closedOnPurpose reports whether a server stopped on purpose: it went quiet, exited with
// success, or said what was wrong with the message and printed no stack trace.
func closedOnPurpose(o *exercise.Outcome) bool {
	stderr := strings.Join(o.Stderr, "\n")
	if o.Kind == exercise.Hung {
		return true
	}
	return !uncaught().MatchString(stderr) && !exercise.StackFrame().MatchString(stderr) && (explained().MatchString(stderr) || strings.Contains(o.Text, "status 0"))
}

// sendMalformed sends each message on a session of its own that is thrown away.
func (f *fuzzer) sendMalformed(ctx context.Context) {
	var s *session.Session
	defer func() {
		if s != nil {
			s.Discard(ctx)
		}
	}()
	// Only the first note and the first error are reported, since each failure costs a restart.
	for i := 0; i < len(malformedMessages(f.Session)) && !f.Stopped && ctx.Err() == nil; i++ {
		if s == nil {
			var err error
			if s, err = f.Attempt.Lease.Open(ctx, ""); err != nil {
				f.Report("malformed", incompleteRule.Newf("Malformed messages were not sent, as no further session could be opened").With(err.Error()))
				return
			}
		}
		m := malformedMessages(s)[i]
		o := sendAndPing(ctx, s, m, f.Session.Limits)
		if o == nil {
			continue
		}
		fault := malformedRule.Newf("Server stopped serving after %s", m.what).With("sent: "+strings.ToValidUTF8(m.body, "\ufffd"), o.Text).WithStderr(o.Stderr)
		if s.Transport == session.Stdio && !m.isJSONRPC && closedOnPurpose(o) {
			fault = fault.WithSeverity(finding.Note).With("over stdio a server may hang up on a client that breaks JSON-RPC, but it need not")
		} else {
			fault = f.withFuzzTest(fault, "malformed messages", "runs: 1")
		}
		f.Report(string(fault.Severity), fault)
		s.Discard(ctx)
		s = nil
		if fault.Severity == finding.Error || o.Kind == exercise.Hung {
			f.CheckAlive(ctx) // At a URL both sessions have the same server.
			return
		}
	}
}

// sendAndPing returns nil if the session still answers after a message, and otherwise how it failed.
func sendAndPing(ctx context.Context, s *session.Session, m message, limits *session.Limits) *exercise.Outcome {
	short := min(limits.Timeout, max(5*time.Second, 10*limits.Slowest()))
	// Where silence is an error, the server gets the test's whole timeout.
	s.Limits = &session.Limits{Timeout: limits.Timeout}
	if s.Transport == session.Stdio && !m.isJSONRPC {
		s.Limits.Timeout = short
	}
	sending, cancel := session.WithTimeout(ctx, short)
	defer cancel()
	header := m.header
	if header == nil {
		header = s.Request(session.Tools.Method, nil).Header
		header.Del(wire.MethodHeader)
	}
	_, _ = s.Conn.SendRaw(sending, []byte(m.body), header) // Any answer will do, or none.
	return exercise.Ping(ctx, s)
}
