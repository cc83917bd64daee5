package call

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// JSON is the whole result, or else {"error": ...}.
func (r *Result) JSON() string {
	value := r.Reply["result"]
	if failure := r.Reply["error"]; failure != nil {
		value = map[string]any{"error": failure}
	}
	return printable.Defuse(string(printable.EscapeJSON([]byte(indented(value)))), `\u005b`) + "\n"
}

// Text is the reply for a person to read, safe for a terminal.
func (r *Result) Text() string {
	var text strings.Builder
	for _, block := range r.blocks() {
		for line := range strings.SplitSeq(strings.TrimSuffix(strings.ReplaceAll(block, "\r\n", "\n"), "\n"), "\n") {
			cells := strings.Split(line, "\t")
			for i, cell := range cells {
				cells[i] = printable.Inert(cell)
			}
			text.WriteString(printable.DefuseLine(strings.Join(cells, "\t")) + "\n")
		}
	}
	return text.String()
}

func (r *Result) blocks() []string {
	if failure := r.Reply["error"]; failure != nil {
		blocks := []string{"Error " + jsonvalue.Show(jsonvalue.Get(failure, "code")) + ": " + jsonvalue.String(failure, "message")}
		if data := jsonvalue.Get(failure, "data"); data != nil {
			blocks = append(blocks, indented(data))
		}
		return blocks
	}
	result := jsonvalue.Object(r.Reply, "result")
	var blocks []string
	switch r.Method {
	case sample.ReadResource:
		contents := jsonvalue.Array(result, "contents")
		for _, resource := range contents {
			blocks = append(blocks, resourceBlocks(resource, len(contents) > 1)...)
		}
	case sample.GetPrompt:
		for _, message := range jsonvalue.Array(result, "messages") {
			blocks = append(blocks, label(jsonvalue.String(message, "role")))
			blocks = append(blocks, itemBlocks(jsonvalue.Get(message, "content"))...)
		}
	default:
		items, structured := jsonvalue.Array(result, "content"), result["structuredContent"]
		for _, item := range items {
			blocks = append(blocks, itemBlocks(item)...)
		}
		isRepeated := slices.ContainsFunc(items, func(item any) bool { return sample.Repeats(jsonvalue.String(item, "text"), structured) })
		if structured != nil && !isRepeated {
			if len(blocks) > 0 {
				blocks = append(blocks, label("structuredContent"))
			}
			blocks = append(blocks, indented(structured))
		}
	}
	if len(blocks) == 0 {
		return []string{label("no content")}
	}
	return blocks
}

func itemBlocks(item any) []string {
	text, isText := jsonvalue.Get(item, "text").(string)
	switch kind := jsonvalue.String(item, "type"); {
	case kind == "text" && isText:
		return []string{readable(text)}
	case kind == "image" || kind == "audio":
		return []string{label(kind, jsonvalue.String(item, "mimeType"), size(jsonvalue.String(item, "data")))}
	case kind == "resource_link":
		return []string{label("link "+jsonvalue.String(item, "uri"), cmp.Or(jsonvalue.String(item, "title"), jsonvalue.String(item, "name")), jsonvalue.String(item, "mimeType"))}
	case kind == "resource":
		return resourceBlocks(jsonvalue.Get(item, "resource"), true)
	}
	return []string{indented(item)}
}

func resourceBlocks(resource any, isLabelled bool) []string {
	name, mimeType := "resource "+jsonvalue.String(resource, "uri"), jsonvalue.String(resource, "mimeType")
	switch text, isText := jsonvalue.Get(resource, "text").(string); {
	case !isText:
		return []string{label(name, mimeType, size(jsonvalue.String(resource, "blob")))}
	case isLabelled:
		return []string{label(name, mimeType), readable(text)}
	default:
		return []string{readable(text)}
	}
}

func label(parts ...string) string {
	return "[" + printable.Escape(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")) + "]"
}

func size(encoded string) string {
	return printable.Count(base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(encoded, "="))), "byte")
}

// readable indents a text that is JSON on one line, with its keys in the server's order.
func readable(text string) string {
	// Decode limits the depth, by which indenting multiplies the size.
	_, err := jsonvalue.Decode([]byte(text))
	var out bytes.Buffer
	if err != nil || strings.Contains(strings.TrimSpace(text), "\n") || json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

func indented(value any) string {
	data, _ := jsonvalue.EncodeIndented(value) // It came as JSON.
	return strings.TrimSuffix(string(data), "\n")
}
