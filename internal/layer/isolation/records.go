package isolation

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// payloads returns the data in a reply: its structured content and each of its
// texts, read as JSON where they are that.
func (r *reply) payloads() []any {
	response := r.body["response"]
	if items, isList := response.([]any); isList {
		return []any{items}
	}
	var list []any
	if structured := jsonvalue.Get(response, "structuredContent"); structured != nil {
		list = append(list, jsonvalue.MapScalars(structured, func(_ string, scalar any) any { return parsed(scalar) }))
	}
	for _, item := range slices.Concat(jsonvalue.Array(response, "content"), jsonvalue.Array(response, "contents"), jsonvalue.Array(response, "messages")) {
		for _, inner := range []string{"content", "resource", "text"} {
			if value := jsonvalue.Get(item, inner); value != nil {
				item = value
			}
		}
		if data, err := base64.StdEncoding.DecodeString(jsonvalue.String(item, "blob")); err == nil && len(data) > 0 && utf8.Valid(data) {
			item = string(data)
		}
		list = append(list, parsed(item))
	}
	return list
}

// parsed reads a string that is a JSON object or array.
func parsed(value any) any {
	if text := strings.TrimSpace(textOf(value)); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		if decoded, err := jsonvalue.Decode([]byte(text)); err == nil {
			return decoded
		}
	}
	return value
}

// records returns the parts of a reply that are about a private value: the item
// of a list that has it, or else the object or the line of text. isInList says
// that there was such an item.
func (x *test) records(r *reply) (list []any, isInList bool) {
	var visit func(value, item, object any)
	visit = func(value, item, object any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				if jsonvalue.Object(element) != nil {
					visit(element, element, nil)
				} else {
					visit(element, item, nil)
				}
			}
		case map[string]any:
			for _, key := range jsonvalue.Keys(value) {
				visit(value[key], item, value)
			}
		default:
			switch text := textOf(value); {
			case !x.hasPrivate(text):
			case item != nil:
				list, isInList = append(list, item), true
			case object != nil && !strings.Contains(text, "\n"):
				list = append(list, object)
			default:
				for line := range strings.Lines(text) {
					if x.hasPrivate(line) {
						list = append(list, line)
					}
				}
			}
		}
	}
	for _, payload := range r.payloads() {
		visit(payload, nil, nil)
	}
	return list, isInList
}

// hasPrivate reports whether a JSON value has any private value, or a fragment of one.
func (x *test) hasPrivate(value any) bool {
	return slices.ContainsFunc(x.private, func(p *privateValue) bool { return find(value, p.needles) != nil })
}

// hasWholePrivate leaves out the fragments.
func (x *test) hasWholePrivate(value any) bool {
	return slices.ContainsFunc(x.private, func(p *privateValue) bool { return p.isIn(value) })
}
