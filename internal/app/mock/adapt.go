package mock

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// adaptResult gives a result the form of the client's revision.
func (r *request) adaptResult(method string, result map[string]any) map[string]any {
	_, isList := listOf(method)
	isCached := isList || method == "resources/read" || method == "server/discover"
	if r.revision.Modern() {
		result = withMeta(result, session.MetaServerInfo, r.client.info)
		if result["resultType"] == nil {
			result["resultType"] = "complete"
		}
		if isCached && result["resultType"] == "complete" && result["ttlMs"] == nil {
			result["ttlMs"], result["cacheScope"] = 0, "private"
		}
		return result
	}

	result = clone(result)
	if isCached {
		delete(result, "ttlMs")
		delete(result, "cacheScope")
	}
	switch method {
	case "tools/list":
		// Only an object can be a structured result before 2026-07-28.
		replaceEach(result, "tools", func(tool map[string]any) map[string]any {
			if jsonvalue.String(tool, "outputSchema", "type") != "object" {
				return with(tool, "outputSchema", nil)
			}
			return tool
		})
	case "tools/call":
		if jsonvalue.Object(result, "structuredContent") == nil {
			delete(result, "structuredContent")
		}
		replaceEach(result, "content", r.adaptContent)
	case "prompts/get":
		replaceEach(result, "messages", func(m map[string]any) map[string]any {
			return with(m, "content", r.adaptContent(jsonvalue.Object(m, "content")))
		})
	}
	return result
}

// replaceEach replaces the objects in an array of a result, on a copy of that array.
func replaceEach(result map[string]any, key string, replace func(map[string]any) map[string]any) {
	items := slices.Clone(jsonvalue.Array(result, key))
	for i, item := range items {
		if object := jsonvalue.Object(item); object != nil {
			items[i] = replace(object)
		}
	}
	if items != nil {
		result[key] = items
	}
}

// adaptContent turns an item into text if the client's revision lacks its type.
func (r *request) adaptContent(item map[string]any) map[string]any {
	switch {
	case item["type"] == "resource_link" && r.revision < revision.V20250618:
		return textContent(strings.TrimSpace(jsonvalue.String(item, "name") + " " + jsonvalue.String(item, "uri")))
	case item["type"] == "audio" && r.revision < revision.V20250326:
		return textContent("[" + jsonvalue.String(item, "mimeType") + "]")
	}
	return item
}

func textContent(text string) map[string]any { return map[string]any{"type": "text", "text": text} }

// adaptFailure replaces the codes that the client's revision does not have.
func (r *request) adaptFailure(failure *wire.Error) *wire.Error {
	adapted := *failure
	switch modern := r.revision.Modern(); {
	case modern && failure.Code == wire.CodeNoResource:
		adapted.Code = wire.CodeInvalidParams
	case modern && failure.Code == wire.CodeURLRequired, !modern && failure.Code == wire.CodeMissingCapability:
		adapted.Code = wire.CodeInvalidRequest
	}
	return &adapted
}
