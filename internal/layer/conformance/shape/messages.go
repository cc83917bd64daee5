package shape

import "sync"

var serverMessages = sync.OnceValue(func() map[string]validator {
	subscription := object(may("io.modelcontextprotocol/subscriptionId", id).since(modern))
	notice := func(fields ...field) validator {
		return object(must("params", object(append(fields, may("_meta", subscription).since(november2025))...)))
	}
	bare := object(may("params", object(may("_meta", subscription))))
	level := oneOf("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
	filter := object(may("toolsListChanged", boolean), may("promptsListChanged", boolean),
		may("resourcesListChanged", boolean), may("resourceSubscriptions", arrayOf(text)))

	return map[string]validator{
		"notifications/tools/list_changed":         bare,
		"notifications/prompts/list_changed":       bare,
		"notifications/resources/list_changed":     bare,
		"notifications/resources/updated":          notice(must("uri", text)),
		"notifications/subscriptions/acknowledged": notice(must("notifications", filter)),
		"notifications/message":                    notice(must("level", level), must("data", anything), may("logger", text)),
		"notifications/progress": notice(must("progressToken", id), must("progress", number), may("total", number),
			may("message", text).since(march2025)),
		// Only in 2025-11-25 can a cancellation name a task in place of a request.
		"notifications/cancelled": notice(may("reason", text), must("requestId", id).until(june2025),
			may("requestId", id).since(november2025).until(november2025), must("requestId", id).since(modern)),

		"ping":                   object(may("params", object(may("_meta", anyObject)))),
		"roots/list":             object(may("params", object(may("_meta", anyObject)))),
		"sampling/createMessage": object(must("params", sampling())),
		"elicitation/create":     object(must("params", elicitation())),
	}
})

func sampling() validator {
	block := tagged("type", append(mediaBlocks(),
		variant{"tool_use", object(must("id", text), must("name", text), must("input", anyObject), meta()), november2025},
		variant{"tool_result", object(must("toolUseId", text), must("content", arrayOf(contentBlock())), may("isError", boolean), meta(),
			may("structuredContent", anyObject).until(november2025)), november2025},
	)...)
	message := object(must("role", role()), must("content", either(block, fromNovember2025(arrayOf(block)))), meta().since(november2025))
	preferences := object(may("hints", arrayOf(object(may("name", text)))),
		may("costPriority", fraction), may("speedPriority", fraction), may("intelligencePriority", fraction))
	return object(
		must("messages", arrayOf(message)), must("maxTokens", integer), may("systemPrompt", text), may("temperature", number),
		may("stopSequences", arrayOf(text)), may("includeContext", oneOf("none", "thisServer", "allServers")),
		may("metadata", anyObject), may("modelPreferences", preferences), may("tools", arrayOf(tool())).since(november2025),
		may("toolChoice", object(may("mode", oneOf("auto", "none", "required")))).since(november2025),
	)
}

func elicitation() validator {
	form := object(must("message", text), may("mode", oneOf("form")).since(november2025), must("requestedSchema", object(
		must("type", oneOf("object")), must("properties", mapOf(formField())), may("required", arrayOf(text)),
		may("$schema", text).since(november2025),
	)))
	url := object(must("mode", oneOf("url")), must("message", text), must("url", text), must("elicitationId", text).until(november2025))
	return either(form, fromNovember2025(url))
}

// formField is what a form may ask for: a string, number, boolean or choice.
func formField() validator {
	of := func(types validator, fields ...field) validator {
		return object(append(fields, must("type", types), may("title", text), may("description", text))...)
	}
	preset := func(validate validator) field { return may("default", validate).since(november2025) }
	options := arrayOf(object(must("const", text), must("title", text)))
	items := either(object(must("type", oneOf("string")), must("enum", arrayOf(text))), object(must("anyOf", options)))
	return either(
		of(oneOf("string"), preset(text), may("minLength", integer), may("maxLength", integer), may("format", oneOf("date", "date-time", "email", "uri"))),
		of(oneOf("number", "integer"), preset(number), may("minimum", number), may("maximum", number)),
		of(oneOf("boolean"), may("default", boolean)),
		of(oneOf("string"), preset(text), must("enum", arrayOf(text)), may("enumNames", arrayOf(text)).until(june2025)),
		fromNovember2025(of(oneOf("string"), preset(text), must("oneOf", options))),
		fromNovember2025(of(oneOf("array"), preset(arrayOf(text)), must("items", items), may("minItems", integer), may("maxItems", integer))),
	)
}
