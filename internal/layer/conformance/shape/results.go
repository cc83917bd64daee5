package shape

import (
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

const (
	march2025    = revision.V20250326
	june2025     = revision.V20250618
	november2025 = revision.V20251125
	modern       = revision.V20260728
)

// resultType, the cache hints and the root type of inputSchema are left to
// the rules that are about them.
var results = sync.OnceValue(func() map[string]validator {
	list := func(name string, item validator) validator {
		return object(resultMeta(), must(name, arrayOf(item)), may("nextCursor", cursor))
	}
	return map[string]validator{
		"initialize": object(resultMeta(), must("protocolVersion", text), must("capabilities", capabilities()),
			must("serverInfo", implementation()), may("instructions", text)),
		"server/discover": object(resultMeta(), must("supportedVersions", arrayOf(text)), must("capabilities", capabilities()),
			may("instructions", text)),
		"tools/list":               list("tools", tool()),
		"prompts/list":             list("prompts", prompt()),
		"resources/list":           list("resources", resource(must("uri", text), may("size", integer))),
		"resources/templates/list": list("resourceTemplates", resource(must("uriTemplate", text))),
		"tools/call": object(resultMeta(), must("content", arrayOf(contentBlock())), may("isError", boolean),
			may("structuredContent", anyObject).since(june2025).until(november2025)),
		"resources/read": object(resultMeta(), must("contents", arrayOf(resourceContents()))),
		"prompts/get": object(resultMeta(), may("description", text),
			must("messages", arrayOf(object(must("role", role()), must("content", contentBlock()))))),
		"completion/complete": object(resultMeta(),
			must("completion", object(must("values", completions), may("total", integer), may("hasMore", boolean)))),
	}
})

var inputRequired = sync.OnceValue(func() validator {
	return object(resultMeta(), may("inputRequests", inputRequests()), may("requestState", text))
})

var inputRequests = sync.OnceValue(func() validator {
	requests := serverMessages()
	request := tagged("method", variant{tag: "roots/list", validator: requests["roots/list"]},
		variant{tag: "sampling/createMessage", validator: requests["sampling/createMessage"]},
		variant{tag: "elicitation/create", validator: requests["elicitation/create"]})
	return mapOf(request)
})

func resultMeta() field {
	return may("_meta", object(may("io.modelcontextprotocol/serverInfo", implementation()).since(modern)))
}

func meta() field     { return may("_meta", anyObject).since(june2025) }
func title() field    { return may("title", text).since(june2025) }
func role() validator { return oneOf("user", "assistant") }

func cursor(c *checker, value any) {
	if value == nil {
		c.report(true, "want a string, got null; leave it out of the last page")
		return
	}
	text(c, value)
}

func completions(c *checker, value any) {
	const most = 100
	arrayOf(text)(c, value)
	if len(jsonvalue.Array(value)) > most {
		c.report(!c.revision.Modern(), "want at most %d values, got %d", most, len(jsonvalue.Array(value)))
	}
}

func icons() field {
	icon := object(must("src", text), may("mimeType", text), may("sizes", arrayOf(text)), may("theme", oneOf("dark", "light")))
	return may("icons", arrayOf(icon)).since(november2025)
}

func implementation() validator {
	return object(must("name", text), must("version", text), title(), icons(),
		may("description", text).since(november2025), may("websiteUrl", text).since(november2025))
}

func capabilities() validator {
	changes := may("listChanged", boolean)
	tasks := object(may("cancel", anyObject), may("list", anyObject), may("requests", object(may("tools", object(may("call", anyObject))))))
	return object(
		may("tools", object(changes)), may("prompts", object(changes)), may("resources", object(changes, may("subscribe", boolean))),
		may("logging", anyObject), may("completions", anyObject).since(march2025), may("experimental", mapOf(anyObject)),
		may("tasks", tasks).since(november2025).until(november2025), may("extensions", mapOf(anyObject)).since(modern),
	)
}

func tool() validator {
	// true and false are legal JSON Schema, whatever some hosts make of them.
	property := either(anyObject, boolean)
	schema := []field{
		may("$schema", text).since(november2025),
		may("properties", mapOf(property)).until(november2025), may("required", arrayOf(text)).until(november2025),
	}
	input := func(c *checker, value any) {
		if jsonvalue.Object(value) != nil {
			object(schema...)(c, value)
		}
	}
	hints := object(may("title", text), may("readOnlyHint", boolean), may("destructiveHint", boolean),
		may("idempotentHint", boolean), may("openWorldHint", boolean))
	return object(
		must("name", text), title(), may("description", text), meta(), icons(), may("inputSchema", input),
		may("outputSchema", object(append(schema, must("type", oneOf("object")).until(november2025))...)).since(june2025),
		may("annotations", hints).since(march2025),
		may("execution", object(may("taskSupport", oneOf("forbidden", "optional", "required")))).since(november2025).until(november2025),
	)
}

func prompt() validator {
	argument := object(must("name", text), title(), may("description", text), may("required", boolean))
	return object(must("name", text), title(), may("description", text), may("arguments", arrayOf(argument)), meta(), icons())
}

func resource(own ...field) validator {
	return object(append(own, must("name", text), title(), may("description", text), may("mimeType", text), annotations(), meta(), icons())...)
}

func annotations() field {
	return may("annotations", object(may("audience", arrayOf(role())), may("priority", fraction), may("lastModified", text).since(june2025)))
}

func resourceContents() validator {
	with := func(body string) validator {
		return object(must("uri", text), must(body, text), may("mimeType", text), meta())
	}
	return either(with("text"), with("blob"))
}

// mediaBlocks are the content that both results and sampling messages can hold.
func mediaBlocks() []variant {
	binary := object(must("data", text), must("mimeType", text), annotations(), meta())
	return []variant{
		{tag: "text", validator: object(must("text", text), annotations(), meta())},
		{tag: "image", validator: binary},
		{tag: "audio", validator: binary, first: march2025},
	}
}

func contentBlock() validator {
	return tagged("type", append(mediaBlocks(),
		variant{tag: "resource", validator: object(must("resource", resourceContents()), annotations(), meta())},
		variant{tag: "resource_link", validator: resource(must("uri", text), may("size", integer)), first: june2025},
	)...)
}
