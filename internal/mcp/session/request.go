package session

import (
	"encoding/base64"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpspec/mcpspec/internal/buildinfo"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// The keys of _meta that the modern revisions reserve.
const (
	MetaVersion      = wire.MetaVersion
	MetaCapabilities = wire.MetaCapabilities
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaServerInfo   = "io.modelcontextprotocol/serverInfo"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaSubscription = wire.MetaSubscription
	// MetaRelatedTask is of 2025-11-25 alone.
	MetaRelatedTask = "io.modelcontextprotocol/related-task"
)

// Request builds a request as the session's revision wants it. It does not
// change params.
func (s *Session) Request(method string, params map[string]any) *wire.Request {
	return s.RequestAs(s.Revision, method, params)
}

// RequestAs builds a request as the given revision wants it.
func (s *Session) RequestAs(r revision.Revision, method string, params map[string]any) *wire.Request {
	request := &wire.Request{Method: method, Params: params}
	if !r.Modern() {
		return request
	}
	request.Params = WithMeta(params, map[string]any{
		MetaVersion:      string(r),
		MetaCapabilities: s.capabilities(r),
		MetaClientInfo:   clientInfo(),
	})
	if s.Transport != Stdio {
		request.Header = ModernHeader(r, method, params, nil)
	}
	return request
}

// ModernHeader returns the HTTP headers that repeat a modern request. schema,
// which may be nil, is the input schema of the tool that it calls.
func ModernHeader(r revision.Revision, method string, params, schema map[string]any) http.Header {
	header := http.Header{wire.VersionHeader: {string(r)}, wire.MethodHeader: {method}}
	if name, ok := wire.NameOf(method, params); ok {
		header.Set(wire.NameHeader, headerValue(name))
	}
	if schema != nil {
		MirrorArguments(header, schema, jsonvalue.Object(params, "arguments"))
	}
	return header
}

// ToolCall builds a call of a tool, as a task if the tool requires one. Nil
// arguments are left out.
func (s *Session) ToolCall(tool catalog.Item, arguments map[string]any) *wire.Request {
	request := s.PlainToolCall(tool, arguments)
	if s.requiresTask(tool) {
		s.AskForTask(request)
	}
	return request
}

// PlainToolCall is ToolCall without a task.
func (s *Session) PlainToolCall(tool catalog.Item, arguments map[string]any) *wire.Request {
	params := map[string]any{"name": tool.Name()}
	if arguments != nil {
		params["arguments"] = arguments
	}
	request := s.Request("tools/call", params)
	if request.Header != nil {
		MirrorArguments(request.Header, tool.Object("inputSchema"), arguments)
	}
	return request
}

// Initialize builds the request that opens a legacy session.
func (s *Session) Initialize(offer revision.Revision) *wire.Request {
	return &wire.Request{Method: "initialize", Params: map[string]any{
		"protocolVersion": string(offer),
		"capabilities":    s.capabilities(offer),
		"clientInfo":      clientInfo(),
	}}
}

// WithMeta returns a copy of params with entries added to its _meta. Entries
// that params has already are kept.
func WithMeta(params, meta map[string]any) map[string]any {
	maps.Copy(meta, jsonvalue.Object(params, "_meta"))
	with := make(map[string]any, len(params)+1)
	maps.Copy(with, params)
	with["_meta"] = meta
	return with
}

func clientInfo() map[string]any {
	return map[string]any{"name": "mcpspec", "version": buildinfo.Version()}
}

// MirrorArguments copies into headers the arguments that x-mcp-header marks.
func MirrorArguments(header http.Header, schema, arguments map[string]any) {
	for name, value := range arguments {
		property := jsonvalue.Object(schema, "properties", name)
		if nested := jsonvalue.Object(value); nested != nil {
			MirrorArguments(header, property, nested)
			continue
		}
		suffix := jsonvalue.String(property, "x-mcp-header")
		if value == nil || !httpguts.ValidHeaderFieldName(suffix) {
			continue
		}
		text, ok := value.(string)
		if i, isInt := jsonvalue.Int(value); isInt {
			text = strconv.Itoa(i)
		} else if !ok {
			text = jsonvalue.Show(value)
		}
		header.Set("Mcp-Param-"+suffix, headerValue(text))
	}
}

func headerValue(text string) string {
	plain := text == strings.TrimSpace(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) &&
		(!strings.HasPrefix(text, "=?base64?") || !strings.HasSuffix(text, "?="))
	if plain {
		return text
	}
	return Base64Header(text)
}

// Base64Header encodes a value in the form that any header can carry.
func Base64Header(text string) string {
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
}
