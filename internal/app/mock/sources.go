package mock

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

func ids(sources []*source.Source) []string {
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.ID
	}
	return names
}

func (g *generator) getPrompt(r *request) *turn {
	name, given := jsonvalue.String(r.params, "name"), jsonvalue.Object(r.params, "arguments")
	i := slices.IndexFunc(g.prompts, func(s *source.Source) bool { return s.ID == name })
	if i < 0 {
		return failed(wire.CodeInvalidParams, "Unknown prompt %s%s", jsonvalue.Show(name), suggest.HintOrList(name, ids(g.prompts)))
	}
	for _, required := range g.prompts[i].Required() {
		if given[required] == nil {
			return failed(wire.CodeInvalidParams, "Prompt %s requires the argument %s", name, required)
		}
	}
	lines := []string{"Mock prompt " + name + "."}
	for _, key := range jsonvalue.Keys(given) {
		text, ok := given[key].(string)
		if !ok {
			return failed(wire.CodeInvalidParams, "The argument %s of a prompt must be a string, not %s", jsonvalue.Show(key), jsonvalue.Describe(given[key]))
		}
		lines = append(lines, key+": "+text)
	}
	return succeeded(map[string]any{"messages": []any{map[string]any{"role": "user", "content": textContent(strings.Join(lines, "\n"))}}})
}

func (g *generator) readResource(uri string) *turn {
	all := slices.Concat(g.resources, g.templates)
	i := slices.IndexFunc(all, func(s *source.Source) bool { return s.Kind == source.Resource && s.ID == uri || s.Match(uri) != nil })
	if i < 0 {
		refusal := failed(wire.CodeNoResource, "Resource %s not found%s", jsonvalue.Show(uri), suggest.HintOrList(uri, ids(all)))
		refusal.failure.Data = map[string]any{"uri": uri}
		return refusal
	}
	contents := map[string]any{"uri": uri}
	mimeType := all[i].Item.Text("mimeType")
	if mimeType != "" {
		contents["mimeType"] = mimeType
	}
	const text = "Mock resource."
	switch kind, _, _ := strings.Cut(strings.ToLower(mimeType), ";"); {
	case strings.HasSuffix(kind, "json"):
		contents["text"] = `{"mock":true}`
	case kind == "text/html":
		contents["text"] = "<!DOCTYPE html><html><head><title>Mock</title></head><body>" + text + "</body></html>"
	case strings.HasSuffix(kind, "xml"):
		contents["text"] = "<mock/>"
	case kind == "" || strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "yaml"):
		contents["text"] = text
	case kind == "image/png":
		var pixel bytes.Buffer
		_ = png.Encode(&pixel, image.NewGray(image.Rect(0, 0, 1, 1))) // A buffer takes every write.
		contents["blob"] = base64.StdEncoding.EncodeToString(pixel.Bytes())
	default:
		contents["blob"] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return succeeded(map[string]any{"contents": []any{contents}})
}
