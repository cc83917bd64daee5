package wire

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// The keys of _meta that the transports read.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
)

// NameOf is what a modern request repeats in Mcp-Name, if its method has that header.
func NameOf(method string, params map[string]any) (name string, ok bool) {
	switch method {
	case "tools/call", "prompts/get":
		return jsonvalue.String(params, "name"), true
	case "resources/read":
		return jsonvalue.String(params, "uri"), true
	case "tasks/get", "tasks/update", "tasks/cancel":
		return jsonvalue.String(params, "taskId"), true
	}
	return "", false
}

// DecodeHeader undoes the base64 form of an Mcp-Name or Mcp-Param value.
func DecodeHeader(value string) string {
	encoded, hasPrefix := strings.CutPrefix(value, "=?base64?")
	encoded, hasSuffix := strings.CutSuffix(encoded, "?=")
	if !hasPrefix || !hasSuffix {
		return value
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return value
	}
	return string(decoded)
}

// headerMismatch says how the headers of a modern request disagree with its
// body, or returns "".
func headerMismatch(header http.Header, m *Message) string {
	if !m.IsRequest() {
		return ""
	}
	name, _ := NameOf(m.Method(), m.Params())
	for _, pair := range [][2]string{{VersionHeader, string(m.Version())}, {MethodHeader, m.Method()}, {NameHeader, name}} {
		// What the body lacks is for the service to refuse.
		if got, want := DecodeHeader(header.Get(pair[0])), pair[1]; want != "" && got != want {
			return fmt.Sprintf("the %s header is %q, but the body says %q", pair[0], got, want)
		}
	}
	return ""
}
