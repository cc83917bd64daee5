package contract

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"

	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

// canonical returns a copy as it is saved and compared: masked, less the
// ignored paths, and sorted wherever order means nothing. It empties c as it
// goes, so that a large contract is not in memory twice.
func (c *Contract) canonical(ignore []golden.IgnorePath, redact func(key, text string) string) *Contract {
	out := &Contract{Version: golden.FormatVersion}
	if _, ignored := golden.Descend(ignore, golden.Path{}.Key("instructions")); !ignored {
		out.Instructions = redact("", c.Instructions)
	}
	for _, s := range sections {
		var items []any
		for i, original := range *s.items(c) {
			(*s.items(c))[i] = nil
			item := jsonvalue.Object(secret.Rewrite(map[string]any(original), redact))
			below, ignored := golden.Descend(ignore, golden.Path{}.Key(s.key).Key(jsonvalue.String(item, s.identity)))
			if ignored {
				continue
			}
			sortItem(item)
			kept := jsonvalue.Object(golden.Prune(item, below))
			if identity, ok := item[s.identity]; ok {
				kept[s.identity] = identity
			}
			items = append(items, kept)
		}
		sortBy(items, s.identity)
		*s.items(out) = catalog.Items(items)
	}
	return out
}

// Digest is the same for two contracts that would be saved alike.
func (c *Contract) Digest() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(c.clone().canonical(nil, unchanged)) // It is made of JSON values.
	return string(hash.Sum(nil))
}

func unchanged(_, text string) string { return text }

// clone copies the lists, and shares their items.
func (c Contract) clone() *Contract {
	for _, s := range sections {
		*s.items(&c) = slices.Clone(*s.items(&c))
	}
	return &c
}

func has(object map[string]any, key string) bool {
	_, ok := object[key]
	return ok
}

func sortItem(item map[string]any) {
	sortBy(jsonvalue.Array(item, "arguments"), "name")
	sortValues(jsonvalue.Array(item, "icons"))
	sortValues(jsonvalue.Array(item, "annotations", "audience"))
	for _, key := range []string{"inputSchema", "outputSchema"} {
		sortSchema(item[key], indexedRefs(item[key]))
	}
}

// sortSchema sorts the lists that are sets, but not the branches that a $ref
// picks by index, nor an enum whose labels are listed beside it.
func sortSchema(root any, indexedRefs []string) {
	eachSchema(root, rootPointer, func(schema map[string]any, pointer func() string) {
		sortValues(jsonvalue.Array(schema, "required"))
		sortValues(jsonvalue.Array(schema, "type"))
		if !has(schema, "enumNames") && !has(schema, "enumDescriptions") {
			sortValues(jsonvalue.Array(schema, "enum"))
		}
		for _, keyword := range []string{"dependentRequired", "dependencies"} {
			for names := range maps.Values(jsonvalue.Object(schema, keyword)) {
				sortValues(jsonvalue.Array(names))
			}
		}
		for _, keyword := range combinators {
			inside := func(ref string) bool { return strings.HasPrefix(ref, pointer()+"/"+keyword+"/") }
			if !slices.ContainsFunc(indexedRefs, inside) {
				sortValues(jsonvalue.Array(schema, keyword))
			}
		}
	})
}

func sortValues(values []any) {
	sortKeyed(values, jsonvalue.Type)
}

// sortBy sorts objects by a member, and those of the same name by their content.
func sortBy(objects []any, key string) {
	sortKeyed(objects, func(object any) string { return jsonvalue.String(object, key) })
}

func sortKeyed(values []any, keyOf func(any) string) {
	if len(values) < 2 {
		return
	}
	type keyed struct {
		key, content string
		value        any
	}
	all := make([]keyed, len(values))
	for i, value := range values {
		all[i] = keyed{keyOf(value), jsonvalue.Fingerprint(value), value}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		x, _ := a.value.(json.Number)
		y, _ := b.value.(json.Number)
		return cmp.Or(cmp.Compare(a.key, b.key), jsonvalue.CompareNumbers(x, y), cmp.Compare(a.content, b.content))
	})
	for i := range all {
		values[i] = all[i].value
	}
}
