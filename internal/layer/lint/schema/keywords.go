package schema

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
)

var misspeltKeyword = pass.Rule{
	Rule: finding.Rule{
		ID: "schema.misspelt-keyword", Severity: finding.Warning,
		Summary: "A key in a schema is one typo away from a keyword.",
		Reason:  "Validators ignore keys that they do not know, so the constraint silently does nothing.",
		Fix:     "Spell it as JSON Schema does. Start a key of your own with x-.",
	},
	Tool: eachNode(func(p *pass.Pass, t *pass.Tool, _ *pass.Schema, n *pass.Node) {
		var unknown []string
		for key := range n.Keywords {
			if !schemacheck.IsKnownKey(key) {
				unknown = append(unknown, key)
			}
		}
		slices.Sort(unknown)
		for _, key := range unknown {
			if meant := meantKeyword(n, key); meant != "" && !n.Has(meant) {
				p.Report(t, n.Field(key), "has the unknown keyword %s; did you mean %s?", pass.Name(key), meant).Details = quoteKeyword(n, key)
			}
		}
	}),
}

func meantKeyword(n *pass.Node, key string) string {
	meant, _ := schemacheck.Misspelt(key)
	return cmp.Or(keywordForAlias(n, key), meant)
}

var aliases = map[string]string{"desc": "description", "regex": "pattern", "defaultValue": "default", "props": "properties", "property": "properties"}

// keywordForAlias knows the names that validation libraries give to keywords.
func keywordForAlias(n *pass.Node, key string) string {
	_, isNumber := n.Keywords[key].(json.Number)
	isBound := (key == "min" || key == "max") && isNumber
	switch {
	case isBound && n.HasType("string"):
		return key + "Length"
	case isBound && n.HasType("array"):
		return key + "Items"
	case isBound:
		return key + "imum"
	case key == "choices" && jsonvalue.Array(n.Keywords, key) != nil:
		return "enum"
	default:
		return aliases[key]
	}
}
