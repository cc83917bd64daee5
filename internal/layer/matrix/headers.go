package matrix

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// checkTampering alters the parts of a modern call that a server must not trust.
func (m *matrix) checkTampering(ctx context.Context) {
	if !m.Session.Revision.Modern() {
		return
	}
	checkedHeaders := false
	for _, c := range m.answeredCalls() {
		// A lax server runs these calls, so a write is used only if nothing else will do.
		if c.tool.Effect == exercise.Reads || !checkedHeaders {
			checkedHeaders = m.checkParamHeaders(ctx, c) || checkedHeaders
		}
		m.checkRequestState(ctx, c)
	}
}

// checkParamHeaders reports whether the call has any Mcp-Param header.
func (m *matrix) checkParamHeaders(ctx context.Context, c call) bool {
	if m.Stopped || m.Session.Transport != session.HTTP {
		return false
	}
	c.Try = &exercise.Try{Values: m.withHeaderArguments(c)}
	header := m.Request(c.tool, c.Values).Header
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(header)), func(name string) bool { return !strings.HasPrefix(name, "Mcp-Param-") })
	for _, name := range names {
		right := header.Get(name)
		m.sendHeader(ctx, c, name, []string{otherValue(right)}, true)
		m.sendHeader(ctx, c, name, nil, true)
		if c.tool.Effect == exercise.Reads && right != "" && !strings.HasPrefix(right, "=?base64?") {
			m.sendHeader(ctx, c, name, []string{session.Base64Header(right)}, false)
		}
	}
	return len(names) > 0
}

// withHeaderArguments returns a call's arguments. For a read it adds the optional ones that go into headers.
func (m *matrix) withHeaderArguments(c call) map[string]any {
	values := map[string]any{}
	maps.Copy(values, c.Values)
	for name, property := range c.tool.Object("inputSchema", "properties") {
		if c.tool.Effect != exercise.Reads || values[name] != nil || jsonvalue.String(property, "x-mcp-header") == "" {
			continue
		}
		example := arguments.Example(map[string]any{"type": "object", "properties": map[string]any{name: property}, "required": []any{name}})
		if safe, unsafe := m.MakeSafe(c.tool, example); len(unsafe) == 0 && safe[name] != nil {
			values[name] = safe[name]
		}
	}
	return values
}

// otherValue keeps the type, and names nothing real that a gateway could route to.
func otherValue(value string) string {
	if _, err := strconv.Atoi(value); err == nil {
		return "-987654321"
	}
	return cmp.Or(map[string]string{"true": "false", "false": "true"}[value], "mcpspec-another-value")
}

// sendHeader repeats a call with one header replaced, or left out if value is nil. The server must refuse it only if it is wrong.
func (m *matrix) sendHeader(ctx context.Context, c call, name string, value []string, wrong bool) {
	if m.Reported(paramHeaderRule.ID, c.tool.Name(), "") {
		return
	}
	request := m.Request(c.tool, c.Values)
	request.Header[name] = value
	reply, err := m.SendOnce(ctx, request)
	var head *wire.Head
	var failure *wire.Error
	var got string
	if status, ok := errors.AsType[*wire.StatusError](err); ok {
		head, failure, got = status.Head, status.Failure(), wire.Excerpt(status.Body)
	} else if err == nil {
		head, failure, got = reply.HTTP, reply.Failure(), reply.Excerpt()
	}
	mismatch := failure != nil && failure.Code == wire.CodeHeaderMismatch
	if head == nil || !head.OK() && head.Status != http.StatusBadRequest && !mismatch {
		return // A rate limit, an outage or a gateway's refusal proves nothing.
	}

	fault, sent := "a missing", "sent: no "+name+" header"
	if value != nil {
		fault, sent = "a wrong", "sent: "+name+": "+value[0]
	}
	f := c.tool.Newf(paramHeaderRule, "did not refuse %s %s header with 400 and -32020", fault, name)
	switch {
	case !wrong && mismatch:
		f = c.tool.Newf(paramHeaderRule, "refused a right %s header in its base64 form", name)
	case !wrong, mismatch && head.Status == http.StatusBadRequest, failure != nil && failure.Code == wire.CodeMissingCapability:
		return
	case failure == nil && !head.OK():
		f = f.WithSeverity(finding.Warning) // A gateway in front of the server does that.
	}
	m.Report("", f.With(exercise.ArgumentsLine(c.Values), sent, "received: "+head.String()+": "+got))
}
