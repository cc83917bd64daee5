package serve

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

// The bounds of what an agent may send.
const (
	maxName          = 200
	maxURL           = 4096
	maxJSON          = 100_000
	maxNames         = 1000
	maxLatencyMillis = 600_000
)

const generatedValuesHelp = "{{uuid}}, {{timestamp}}, {{unixMs}}, {{randomInt}} and {{randomString}} get a new value on each run; any other template is plain text."

type properties = map[string]*jsonschema.Schema

func detectTool() *mcp.Tool {
	return &mcp.Tool{
		Name:  "detect_mcp_server",
		Title: "Detect an MCP server",
		Description: "Shows which protocol revisions the MCP server at a URL accepts, and its tools with their input schemas. " +
			"It calls none of them. Use it to find the values for a new test.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(true)},
		InputSchema: object(properties{"mcpUrl": urlSchema(), "mcpCredentialId": credentialSchema()}, "mcpUrl"),
	}
}

func createTool() *mcp.Tool {
	return &mcp.Tool{
		Name:  "create_api_test",
		Title: "Create a test",
		Description: "Creates a test of the MCP server at a URL. The test runs once and is saved only if it passes; otherwise the result is an error " +
			"that lists every failure. A TOOL_CALL test really calls the tool, now and on each later run, so choose one that is safe to repeat. " +
			"A field that the tier does not use is refused, unless it is empty.",
		// The tool under test may do anything.
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)},
		InputSchema: object(properties{
			"name":            text(`What the test shows, such as "a fresh query finds no orders". Its file is named after it, and that name must be free.`, maxName),
			"type":            choice("The kind of test. MCP is the only one.", "MCP"),
			"mcpUrl":          urlSchema(),
			"mcpCredentialId": credentialSchema(),
			"mcpTier": choice("How far the test goes. HANDSHAKE: the server identifies itself. TOOLS_LIST: it also advertises expectedTools. "+
				"TOOL_CALL: toolName, called with toolArgumentsJson, also returns no error.", tierHandshake, tierToolsList, tierToolCall),
			"mcpProtocolRevision": choice("The protocol revision that the server must speak. NEWEST_SUPPORTED, the default, takes the newest that it accepts.",
				append(revision.Strings(revision.All()), newestSupported)...),
			"expectedTools": names("Tools that the server must advertise; it may have others. TOOLS_LIST needs at least one, and TOOL_CALL may have some.", "The exact name of a tool."),
			"toolName":      text("For TOOL_CALL: the exact name of the tool to call.", maxName),
			"toolArgumentsJson": text(`For TOOL_CALL: the arguments as a JSON object written in a string, such as {"query": "{{uuid}}"}, or {} for none. Within its strings, `+
				generatedValuesHelp+" A string that is only {{unixMs}} or {{randomInt}} becomes a number.", maxJSON),
			"mcpResultValidationTier": choice("For TOOL_CALL: how to judge the result, which is the structured content, or else the text. NONE, the default: not at all. VALID_JSON: it is JSON. "+
				"CONTAINS_FIELDS: it has the sample's keys with the same types, whatever their values. EXACT_FIELDS: the same, and no other keys. "+
				"CONTAINS: it has the sample's values, or the sample as a substring. EQUALS: it is the sample.",
				checkNone, checkValidJSON, checkContainsFields, checkExactFields, checkContains, checkEquals),
			"mcpResultValidationSample": text(`What CONTAINS_FIELDS, EXACT_FIELDS, CONTAINS and EQUALS compare the result with: JSON written in a string, such as {"status": "ok"}. `+
				"The last two also take plain text. No template is filled in here.", maxJSON),
			"mcpMaxLatencyMillis": {
				Type: "integer", Minimum: new(1.0), Maximum: new(float64(maxLatencyMillis)),
				Description: "The most milliseconds that the test's requests may take together, the handshake included.",
			},
		}, "name", "mcpUrl", "mcpTier"),
	}
}

func listTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "list_api_tests",
		Title:       "List the tests",
		Description: "Lists the files of saved tests and what may be done with each, and the ids that a test can sign in with. It contacts no server.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
		InputSchema: object(properties{}),
	}
}

func runTool() *mcp.Tool {
	files := names("The files to run. Leave it out to run all that can be run.", "A file as list_api_tests names it.")
	files.MinItems = new(1)
	return &mcp.Tool{
		Name:  "run_api_tests",
		Title: "Run tests",
		Description: "Runs saved tests against their servers, calling the tools that they name, and returns each one's status and failures. " +
			"The result is an error if a test fails or none was run.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)},
		InputSchema: object(properties{"files": files}),
	}
}

func deleteTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "delete_api_test",
		Title:       "Delete a test",
		Description: "Deletes the file of a test that create_api_test saved, for good. A file that someone else wrote or has edited since is refused.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true, OpenWorldHint: new(false)},
		InputSchema: object(properties{"file": text("The file, as create_api_test or list_api_tests names it, such as orders-are-listed.mcp.yaml.", maxName)}, "file"),
	}
}

func urlSchema() *jsonschema.Schema {
	return text("The server's http or https endpoint, such as https://example.com/mcp. "+generatedValuesHelp, maxURL)
}

func credentialSchema() *jsonschema.Schema {
	return text("For a server that needs a sign-in: one of the ids that list_api_tests shows. It works only at that id's origins.", maxName)
}

func object(fields properties, required ...string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: fields, Required: required, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
}

func text(description string, maxLength int) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description, MaxLength: &maxLength}
}

func names(description, each string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "array", Description: description, Items: text(each, maxName), MaxItems: new(maxNames)}
}

func choice(description string, values ...string) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string", Description: description}
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
	return schema
}

// schemaOf derives T's schema, but promises that no list is null, as a Go slice could be.
func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // A mistake in T, as mcp.AddTool treats it.
	}
	forbidNull(schema)
	return schema
}

func forbidNull(schema *jsonschema.Schema) {
	if slices.Contains(schema.Types, "array") {
		schema.Type, schema.Types = "array", nil
		forbidNull(schema.Items)
	}
	for _, property := range schema.Properties {
		forbidNull(property)
	}
}
