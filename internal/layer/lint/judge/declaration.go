package judge

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

// A declaration is a tool, prompt or resource, or what the server says of itself.
type declaration struct {
	label string
	// catalog holds only this declaration, to locate a quote in it.
	catalog *catalog.Catalog
	// text is what the model is shown, and hash the key of its verdict.
	text, hash string
}

func (j Judge) declarations(c *catalog.Catalog) []declaration {
	var all []declaration
	add := func(label, kind string, value any, alone *catalog.Catalog) {
		data, _ := jsonvalue.Encode(map[string]any{kind: j.redacted(value)}) // It was read from JSON.
		text := strings.TrimSpace(string(data))
		sum := sha256.Sum256([]byte(j.ID + "\n" + text))
		all = append(all, declaration{j.Redact(label), alone, text, hex.EncodeToString(sum[:])})
	}
	if c.Instructions != "" {
		add("the server's instructions", "instructions", c.Instructions, &catalog.Catalog{Instructions: c.Instructions})
	}
	for _, item := range c.Tools {
		add("tool "+item.Name(), "tool", map[string]any(item), &catalog.Catalog{Tools: []catalog.Item{item}})
	}
	for _, item := range c.Prompts {
		add("prompt "+item.Name(), "prompt", map[string]any(item), &catalog.Catalog{Prompts: []catalog.Item{item}})
	}
	for _, item := range c.ResourceTemplates {
		add("template "+item.Name(), "resourceTemplate", map[string]any(item), &catalog.Catalog{ResourceTemplates: []catalog.Item{item}})
	}
	for _, item := range c.Resources {
		// A size or a date would change the hash at each run.
		words := map[string]any{"name": item["name"], "title": item["title"], "description": item["description"]}
		add("resource "+item.Name(), "resource", words, &catalog.Catalog{Resources: []catalog.Item{item}})
	}
	return all
}

// redacted copies a JSON value without its secrets.
func (j Judge) redacted(value any) any {
	switch value := value.(type) {
	case string:
		return j.Redact(value)
	case []any:
		clean := make([]any, len(value))
		for i, element := range value {
			clean[i] = j.redacted(element)
		}
		return clean
	case map[string]any:
		clean := make(map[string]any, len(value))
		for _, key := range jsonvalue.Keys(value) {
			clean[j.Redact(key)] = j.redacted(value[key])
		}
		return clean
	}
	return value
}
