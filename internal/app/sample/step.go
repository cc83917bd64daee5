package sample

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

// The methods that a Step can have.
const (
	CallTool     = "tools/call"
	ReadResource = "resources/read"
	GetPrompt    = "prompts/get"
)

// A Step is a request that was made, and what came back.
type Step struct {
	Method string
	// Target is the name of the tool or prompt, or the resource's URI.
	Target    string
	Arguments map[string]any
	// Tool, if it is known, shows whether the step needs allowUnknownArguments.
	Tool catalog.Item
	// IsUnlisted marks a tool that the server does not advertise, which only a request step can call.
	IsUnlisted bool
	// Replies are whole JSON-RPC responses, with a result or an error: one for each
	// time that the request was made. With none, only the request is written.
	Replies []map[string]any
	// IsRestarted means that they came from different starts of the server, so an id that they share is fixed.
	IsRestarted bool
	// Captures are written entries of the capture key, such as "id: result.id".
	Captures []string
}

// WriteStep adds the keys of a step that makes the request and wants such a reply.
// It leaves out what differs between the replies, and what looks like an id or a
// time and was not in the request. It does no I/O.
func (o Options) WriteStep(out *yamlwriter.Document, indent string, s Step) {
	secrets := &secret.Masker{}
	secrets.Merge(o.Secrets)
	o.Secrets, o.guess = secrets, &guess{keepsIDs: s.IsRestarted && len(s.Replies) > 1, given: map[string]bool{}, amounts: map[string]bool{}}
	o.guess.isRandom = s.Method == CallTool && randomName().MatchString(s.Target)
	// The reply may repeat a secret, and so may another argument.
	AddSecrets(secrets, s.Arguments)

	switch {
	case s.IsUnlisted:
		o.WriteInput(out, indent, "request", map[string]any{"method": s.Method, "params": map[string]any{"name": s.Target, "arguments": s.Arguments}})
	case s.Method == CallTool:
		out.Add(indent + "tool: " + yamlwriter.Scalar(s.Target))
	case s.Method == GetPrompt:
		out.Add(indent + "prompt: " + flow(o.input("prompt", s.Target)))
	default:
		out.Add(indent + "resource: " + flow(o.input("uri", s.Target)))
	}
	if len(s.Arguments) > 0 && !s.IsUnlisted {
		o.WriteInput(out, indent, "arguments", s.Arguments)
	}
	if s.Tool != nil && slices.ContainsFunc(jsonvalue.Keys(s.Arguments), func(name string) bool { return !step.AllowsArgument(s.Tool.Object("inputSchema"), name) }) {
		out.Add(indent + "allowUnknownArguments: true")
	}
	out.Object(indent, "capture", s.Captures)
	if len(s.Replies) == 0 {
		return
	}

	var contents []*step.Content
	for _, reply := range s.Replies {
		if IsError(reply) == IsError(s.Replies[0]) {
			contents = append(contents, new(step.ReadContent(s.Method, jsonvalue.Object(reply, "result"))))
		}
	}
	if IsError(s.Replies[0]) {
		o.writeError(out, indent, s.Replies[0], contents[0])
		return
	}
	o.writeResult(out, indent, contents)
	o.writeItems(out, indent, s.Method, contents)
}

// IsError reports whether a JSON-RPC response is an error, or a result with isError.
func IsError(reply map[string]any) bool {
	return reply["error"] != nil || jsonvalue.Get(reply, "result", "isError") == true
}

// AddSecrets adds the credentials within a value that is sent, such as a request's arguments.
func AddSecrets(secrets *secret.Masker, value any) {
	secret.Rewrite(value, func(key, text string) string {
		if IsCredential(key, text) {
			secrets.Add(text)
		} else {
			secrets.AddVariable("", text)
		}
		return text
	})
}

// IsCredential reports whether a value that is sent under a key is a secret as a whole.
func IsCredential(key, text string) bool {
	isNumber := strings.Trim(text, "-.0123456789") == ""
	isID := isNumber || idName().MatchString(key) || hashName().MatchString(key) || placeName().MatchString(key) || uuid().MatchString(text) || commit().MatchString(text)
	return secret.IsField(key, text) || secret.Likely("", text) && !isID && !isEncodedFile(text)
}

// isEncodedFile reports whether a text is the base64 of an image, a sound or a PDF.
func isEncodedFile(text string) bool {
	const start = 64
	data, _ := base64.StdEncoding.DecodeString(text[:min(len(text), start)]) // What precedes a fault is enough.
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "audio/wave", "application/pdf"}, http.DetectContentType(data))
}

// WriteInput adds a value that is sent, such as an answer under client, less its secrets.
func (o Options) WriteInput(out *yamlwriter.Document, indent, key string, value any) {
	out.Value(indent, key, o.input("", value), flow)
}

// input puts templates in the place of the variables and secrets of a value that stands under key.
func (o Options) input(key string, value any) any {
	switch v := value.(type) {
	case []any:
		elements := make([]any, len(v))
		for i, element := range v {
			elements[i] = o.input(key, element)
		}
		return elements
	case map[string]any:
		members := map[string]any{}
		for _, name := range jsonvalue.Keys(v) {
			members[o.Secrets.RedactUnnamed("", name)] = o.input(name, v[name])
		}
		return members
	case string, json.Number:
		if variable := o.variable(key, v); variable != "" {
			return variable
		}
		text := fmt.Sprint(v)
		if IsCredential(key, text) || o.Secrets.RedactUnnamed(key, text) != text {
			return o.refer(key, v)
		}
		// In the reply a 1 may as well be the id that a variable stands for.
		if o.variable("", text) == "" {
			o.guess.give(key, text)
		}
	}
	return value
}

func (o Options) variable(key string, value any) placeholder {
	if o.Variable == nil {
		return ""
	}
	if text := o.Variable(key, value); text != "" {
		return placeholder(yamlwriter.Scalar(text))
	}
	return ""
}

func (o Options) refer(key string, value any) any {
	if o.Refer == nil {
		return secret.Masked
	}
	reference := o.Refer(key, fmt.Sprint(value))
	if _, isNumber := value.(json.Number); isNumber {
		reference = "<<fromJSON(" + strings.Trim(reference, "<>") + ")>>"
	}
	return placeholder(yamlwriter.Scalar(reference))
}

func (o Options) writeError(out *yamlwriter.Document, indent string, reply map[string]any, content *step.Content) {
	entries, message := []string{"kind: tool"}, textOf(content)
	if failure := reply["error"]; failure != nil {
		entries, message = []string{"kind: protocol"}, jsonvalue.String(failure, "message")
		if code, ok := jsonvalue.Int(jsonvalue.Get(failure, "code")); ok {
			entries[0] = "code: " + strconv.Itoa(code)
		}
	}
	switch pattern, isWhole := o.pattern([]string{message}); {
	case isWhole:
		entries = append(entries, "contains: "+o.flowText(message))
	case pattern != "":
		entries = append(entries, "matches: "+o.flowText(pattern))
	}
	out.Object(indent, "error", entries)
}

// textOf is the text that a step's checks read.
func textOf(content *step.Content) string {
	if value, err := content.Value(); content.Text == "" && err == nil {
		text, _ := template.AsText(value) // It came from JSON.
		return text
	}
	return content.Text
}

func (o Options) writeResult(out *yamlwriter.Document, indent string, contents []*step.Content) {
	var values []any
	var prose []string
	for _, content := range contents {
		value, _ := content.Value()
		// A sample that is one string reads the text, with any quotes that it has.
		if _, isText := value.(string); isText {
			value = textOf(content)
		} else if !json.Valid([]byte(content.Text)) && !Repeats(content.Text, value) {
			prose = append(prose, content.Text)
		}
		values = append(values, value)
	}
	if !slices.ContainsFunc(values, func(value any) bool { return value != "" }) {
		out.Object(indent, "result", []string{`equals: ""`})
		return
	}
	before := len(out.Lines())
	o.Write(out, indent, values...)
	if len(out.Lines()) == before {
		writeForm(out, indent, values)
		return
	}
	// A model reads the text, which may say more than the structuredContent beside it.
	if len(prose) == len(contents) {
		if pattern, _ := o.pattern(prose); pattern != "" {
			out.Add(indent + "  matches: " + o.flowText(pattern))
		}
	}
}

// writeForm keeps the form of a text that changes as a whole, if it has a known one.
func writeForm(out *yamlwriter.Document, indent string, values []any) {
	texts, ok := all[string](values)
	isNoUUID := func(text string) bool { return !uuid().MatchString(text) }
	isNoTime := func(text string) bool {
		_, err := time.Parse(time.RFC3339, text)
		return err != nil
	}
	switch {
	case !ok:
	case !slices.ContainsFunc(texts, isNoUUID):
		out.Object(indent, "result", []string{"equals: <<any.uuid>>"})
	case !slices.ContainsFunc(texts, isNoTime):
		out.Object(indent, "result", []string{"equals: <<any.datetime>>"})
	}
}

// Repeats reports whether a text says what structuredContent does. SDKs wrap a
// value that is no object in one with a single key.
func Repeats(text string, structured any) bool {
	candidates := []any{structured}
	if object := jsonvalue.Object(structured); len(object) == 1 {
		candidates = append(candidates, object[jsonvalue.Keys(object)[0]])
	}
	value, err := jsonvalue.Decode([]byte(text))
	return slices.ContainsFunc(candidates, func(candidate any) bool {
		return candidate == any(text) || err == nil && jsonvalue.Equal(value, candidate)
	})
}

// writeItems asserts on the content that is no text, as a sample does not see it.
func (o Options) writeItems(out *yamlwriter.Document, indent, method string, contents []*step.Content) {
	prefix := ""
	if method == GetPrompt {
		prefix = "content."
	}
	var assertions []string
	for i, item := range contents[0].Items[:min(len(contents[0].Items), maxElements)] {
		if jsonvalue.Get(item, strings.Split(prefix+"text", ".")...) != nil {
			continue
		}
		for _, field := range []string{"type", "mimeType", "uri", "data", "blob", "resource.mimeType", "resource.uri", "resource.text", "resource.blob"} {
			path, keys := fmt.Sprintf("content[%d].%s%s", i, prefix, field), strings.Split(prefix+field, ".")
			text := jsonvalue.String(item, keys...)
			differs := slices.ContainsFunc(contents, func(other *step.Content) bool {
				return i >= len(other.Items) || jsonvalue.String(other.Items[i], keys...) != text
			})
			switch isBinary := field == "data" || strings.HasSuffix(field, "blob"); {
			// An assertion may not hold what looks like a template.
			case text == "" || differs || strings.Contains(text, "<<"):
			case isBinary && len(contents) > 1:
				assertions = append(assertions, fmt.Sprintf("len(%s) == %d", path, len(text)))
			case !isBinary && o.canKeep(field, text) && o.variable(field, text) == "":
				assertions = append(assertions, fmt.Sprintf("%s == %q", path, text))
			}
		}
	}
	if len(assertions) > 0 {
		out.Add(indent + "assert:")
	}
	for _, assertion := range assertions {
		if strings.Contains(assertion, ": ") || strings.Contains(assertion, " #") {
			assertion = yamlwriter.Scalar(assertion)
		}
		out.Add(indent + "  - " + assertion)
	}
}
