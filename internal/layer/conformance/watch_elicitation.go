package conformance

import (
	"net/url"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	elicitationSecret = &rule{
		id: "protocol.elicitation-secret", severity: must, page: "client/elicitation", revisions: span{first: revision.V20250618},
		summary: "A form asks the user for a password, a key, a token or a payment card.",
		reason:  "What is typed into a form passes through the client, and may reach its logs and the model.",
		fix:     "Ask in URL mode, on a page of your own.",
	}
	elicitationURL = &rule{
		id: "protocol.elicitation-url", severity: must, page: "client/elicitation", revisions: span{first: revision.V20251125},
		summary: "An elicitation in URL mode has no valid URL or one with a password, or a -32042 lists no such elicitation.",
		reason:  "The user cannot open it, or whoever sees it can act as the user.",
		fix:     "Send an absolute URL that holds no credential, and list it under data.elicitations of a -32042.",
	}
)

// otherMeaning marks a field whose bare name, such as token or pin, means something else.
var otherMeaning = lazy.Regexp(`(?i)\b(symbol|ticker|contract|mint|coin|crypto\w*|swap|gpio|postal|map|(name|id|path) of)\b`)

func (o observation) checkElicitation(params map[string]any) {
	if params["mode"] == "url" {
		o.checkElicitationURL(params)
		return
	}
	if !o.applies(elicitationSecret) {
		return
	}
	fields := jsonvalue.Object(params, "requestedSchema", "properties")
	for _, name := range jsonvalue.Keys(fields) {
		if asksForSecret(name, jsonvalue.Object(fields, name)) {
			o.fail(elicitationSecret, "Server asked for a secret in a form, in the field "+jsonvalue.Show(name))
		}
	}
}

func asksForSecret(name string, field map[string]any) bool {
	// Nothing secret can be typed into a switch or a choice.
	if field["type"] == "boolean" || field["type"] == "array" || field["enum"] != nil || field["oneOf"] != nil {
		return false
	}
	title := jsonvalue.String(field, "title")
	if otherMeaning().MatchString(title + " " + jsonvalue.String(field, "description")) {
		return false
	}
	// A longer title is a sentence, which may only mention a secret.
	const labelWords = 3
	return field["format"] == "password" || secret.IsFormSecret(name) || len(strings.Fields(title)) <= labelWords && secret.IsFormSecret(title)
}

func (o observation) checkElicitationURL(params map[string]any) {
	o.watcher.elicitations.add(params["elicitationId"])
	written, ok := params["url"].(string)
	if !ok || !o.applies(elicitationURL) {
		return
	}
	address, err := url.Parse(written)
	if err != nil || !address.IsAbs() {
		o.fail(elicitationURL, "An elicitation has no valid URL")
		return
	}
	if _, hasPassword := address.User.Password(); hasPassword {
		o.Received = nil // It would show the password.
		o.fail(elicitationURL, "The URL of an elicitation holds a password", "url: "+address.Redacted())
	}
}

// checkURLsRequired checks the elicitations that a -32042 must list.
func (o observation) checkURLsRequired() {
	failure := o.Received.Failure()
	if failure == nil || failure.Code != wire.CodeURLRequired || o.revision != revision.V20251125 {
		return
	}
	elicitations := jsonvalue.Array(failure.Data, "elicitations")
	valid := len(elicitations) > 0
	for _, e := range elicitations {
		valid = valid && jsonvalue.Get(e, "mode") == "url" && jsonvalue.String(e, "elicitationId") != "" && jsonvalue.String(e, "url") != ""
		o.checkElicitationURL(jsonvalue.Object(e))
	}
	if !valid {
		o.fail(elicitationURL, "The error -32042 does not list elicitations with mode url, a url and an elicitationId")
	}
}
