package conformance

import (
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

var (
	structuredConforms = &rule{
		id: "protocol.structured-conforms", severity: must, page: "server/tools", revisions: span{first: revision.V20250618},
		summary: "A tool's structuredContent is missing or breaks its own outputSchema.",
		reason:  "Clients that validate fail the call.",
		fix:     "Return what the schema describes, or correct the schema.",
	}
	structuredAsText = &rule{
		id: "protocol.structured-as-text", severity: should, page: "server/tools", revisions: span{first: revision.V20250618},
		summary: "A tool's structuredContent is not repeated as JSON in a text block.",
		reason:  "A host that reads only content gives the model something else, or nothing.",
		fix:     "Add a text block with the same JSON.",
	}
	binaryBase64 = &rule{
		id: "protocol.binary-base64", severity: must, page: "server/resources",
		summary: "A blob, image or sound is not in base64.",
		reason:  "Clients fail the call when they decode it.",
		fix:     "Send standard base64, with no data: prefix.",
	}
)

// A listedTool is what the Watcher keeps of a tool.
type listedTool struct {
	// schema is its outputSchema, which is compiled when it is first needed.
	schema   any
	compiled *schemacheck.Schema
	err      error
	// taskSupport is what the tool declares under execution.
	taskSupport string
}

// compileSchema falls back to draft 7 on 2025-06-18, which names no dialect.
func compileSchema(schemas *schemacheck.Cache, schema any, r revision.Revision) (*schemacheck.Schema, error) {
	compiled, err := schemas.Compile(schema)
	if err != nil && r < revision.V20251125 {
		return schemas.CompileAs(schema, schemacheck.Draft7)
	}
	return compiled, err
}

func (w *Watcher) checkStructured(o observation, result map[string]any) {
	if result["isError"] == true || !structuredConforms.revisions.has(o.revision) {
		return
	}
	structured, present := result["structuredContent"]
	if structured != nil && o.applies(structuredAsText) {
		o.checkAsText(structured, jsonvalue.Array(result, "content"))
	}

	declared := w.tools[jsonvalue.String(o.Request.Params, "name")]
	if declared == nil || declared.schema == nil {
		return
	}
	o.applies(structuredConforms)
	if !present {
		o.fail(structuredConforms, o.subject()+" has no structuredContent, though the tool has an outputSchema")
		return
	}
	if declared.compiled == nil && declared.err == nil {
		declared.compiled, declared.err = compileSchema(w.schemas, declared.schema, o.revision)
	}
	var violations []schemacheck.Violation
	err := declared.err
	if err == nil {
		violations, err = declared.compiled.Validate(structured)
	}
	if err != nil {
		undecided := errors.Is(err, schemacheck.ErrUndecided) || errors.Is(err, schemacheck.ErrUnknownDialect)
		o.report(structuredConforms, noteIf(undecided, should), o.subject()+" could not be checked against its outputSchema", err.Error())
	}
	if len(violations) > 0 {
		o.fail(structuredConforms, o.subject()+" does not fit its own outputSchema", describeViolations(violations, "structuredContent")...)
	}
}

func describeViolations(violations []schemacheck.Violation, root string) []string {
	var lines []string
	for _, v := range violations[:min(len(violations), maxEvidence)] {
		lines = append(lines, v.At(root)+": "+v.Message)
	}
	if more := len(violations) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

func (o observation) checkAsText(structured any, content []any) {
	var texts, values []any
	for _, block := range content {
		if text, ok := jsonvalue.Get(block, "text").(string); ok {
			value, err := jsonvalue.Decode([]byte(text))
			if err == nil && jsonvalue.Equal(value, structured) {
				return
			}
			if err != nil {
				value = text
			}
			texts, values = append(texts, text), append(values, value)
		}
	}
	// The official SDKs wrap a plain value as {"result": ...} and send it bare as
	// text, from which a model loses nothing.
	severity := should
	if wrapper := jsonvalue.Object(structured); len(wrapper) == 1 {
		inner := wrapper[jsonvalue.Keys(wrapper)[0]]
		equalsInner := func(value any) bool { return jsonvalue.Equal(value, inner) }
		if inner == nil || slices.ContainsFunc(slices.Concat(texts, values, []any{texts, values, content}), equalsInner) {
			severity = advisory
		}
	}
	o.report(structuredAsText, severity, o.subject()+" does not repeat its structuredContent as JSON in a text block")
}

// checkBinary checks the binary data of content blocks or resource contents. keys is
// the path from each item to its block.
func (o observation) checkBinary(path string, items []any, keys ...string) {
	for i, item := range items {
		block := jsonvalue.Object(item, keys...)
		encoded, ok := block["blob"].(string)
		switch block["type"] {
		case "image", "audio":
			encoded, ok = block["data"].(string)
			o.checkMIMEType(jsonvalue.IndexPath(path, i), block["mimeType"])
		case "resource":
			encoded, ok = jsonvalue.Get(block, "resource", "blob").(string)
		case "text":
			continue
		}
		if ok && o.applies(binaryBase64) && !isBase64(encoded) {
			o.fail(binaryBase64, o.subject()+" has binary data that is not base64", jsonvalue.IndexPath(path, i)+": "+jsonvalue.Show(encoded))
		}
	}
}

var mimeType = &rule{
	id: "protocol.mime-type", severity: must, page: "server/prompts",
	summary: "The mimeType of an image or a sound is not a MIME type. Outside a prompt it is a warning.",
	reason:  "Hosts pass it on to a model API, which refuses the request.",
	fix:     "Write the type and the subtype, as in image/png.",
}

func (o observation) checkMIMEType(path string, value any) {
	written, ok := value.(string)
	if !ok || !o.applies(mimeType) {
		return
	}
	if parsed, _, _ := mime.ParseMediaType(written); !strings.Contains(parsed, "/") { // A bad parameter still gives the type.
		severity := warningIf(o.Request.Method != "prompts/get")
		o.report(mimeType, severity, o.subject()+" has an image or a sound without a valid MIME type", path+".mimeType: "+jsonvalue.Show(written))
	}
}

// isBase64 forgives line breaks and missing padding, as browsers' decoder does.
func isBase64(text string) bool {
	digits, padding := 0, 0
	for _, c := range []byte(text) {
		switch {
		case c == '=':
			padding++
		case c == '\r' || c == '\n':
		case padding == 0 && (c >= 'A' && c <= 'Z' || c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '+' || c == '/'):
			digits++
		default:
			return false
		}
	}
	return digits%4 != 1 && (padding == 0 || padding <= 2 && (digits+padding)%4 == 0)
}
