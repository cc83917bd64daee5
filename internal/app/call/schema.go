package call

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxDepth ends a schema that refers to itself, and maxBranches one that multiplies.
const (
	maxDepth    = 16
	maxBranches = 256
)

// A schema describes a value, as the alternatives that it may fit. Each has the
// keywords of its references and allOf merged in.
type schema struct {
	refs     *schemacheck.Resolver
	branches []map[string]any
}

func newSchema(root map[string]any) schema {
	return schema{refs: schemacheck.NewResolver(root)}.of(root)
}

// of describes a value that fits any of the subschemas, or anything if there are none.
func (s schema) of(subschemas ...any) schema {
	if len(subschemas) == 0 {
		subschemas = []any{true}
	}
	budget := maxDepth * maxBranches
	s.branches = nil
	for _, subschema := range subschemas {
		s.branches = append(s.branches, s.expand(subschema, 0, &budget)...)
	}
	return s
}

func (s schema) expand(subschema any, depth int, budget *int) []map[string]any {
	keywords := jsonvalue.Object(subschema)
	// Generators write "absent" as not: {}.
	if negated := jsonvalue.Object(keywords, "not"); subschema == false || negated != nil && len(negated) == 0 {
		return nil
	}
	own := map[string]any{}
	maps.Copy(own, keywords)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		delete(own, keyword)
	}
	branches := []map[string]any{own}
	*budget--
	if depth > maxDepth || *budget < 0 {
		return branches
	}
	// The value fits one subschema of each group.
	groups := [][]any{jsonvalue.Array(keywords, "anyOf"), jsonvalue.Array(keywords, "oneOf")}
	if target := s.refs.Target(keywords); target != nil {
		groups = append(groups, []any{target})
	}
	for _, part := range jsonvalue.Array(keywords, "allOf") {
		groups = append(groups, []any{part})
	}
	for _, group := range groups {
		if len(group) == 0 {
			continue
		}
		var product []map[string]any
		for _, part := range group {
			for _, added := range s.expand(part, depth+1, budget) {
				for _, branch := range branches[:min(len(branches), max(maxBranches-len(product), 0))] {
					product = append(product, merged(branch, added))
				}
			}
		}
		branches = product
	}
	if keywords["nullable"] == true {
		branches = append(branches, map[string]any{"type": "null"})
	}
	return branches
}

func merged(a, b map[string]any) map[string]any {
	both := maps.Clone(b)
	maps.Copy(both, a)
	properties := map[string]any{}
	maps.Copy(properties, jsonvalue.Object(b, "properties"))
	for name, property := range jsonvalue.Object(a, "properties") {
		if other, ok := properties[name]; ok {
			property = map[string]any{"allOf": []any{property, other}}
		}
		properties[name] = property
	}
	if len(properties) > 0 {
		both["properties"] = properties
	}
	return both
}

func (s schema) allows(name string) bool {
	return slices.ContainsFunc(s.branches, func(branch map[string]any) bool { return step.AllowsArgument(branch, name) })
}

func (s schema) names() []string {
	all := map[string]any{}
	for _, branch := range s.branches {
		maps.Copy(all, jsonvalue.Object(branch, "properties"))
	}
	return jsonvalue.Keys(all)
}

func (s schema) property(name string) schema {
	var listed, others []any
	for _, branch := range s.branches {
		if property, ok := jsonvalue.Object(branch, "properties")[name]; ok {
			listed = append(listed, property)
		} else if other := jsonvalue.Object(branch, "additionalProperties"); other != nil {
			others = append(others, other)
		}
	}
	if listed == nil {
		return s.of(others...)
	}
	return s.of(listed...)
}

func (s schema) item(index int) schema {
	var items []any
	for _, branch := range s.branches {
		if tuple := slices.Concat(jsonvalue.Array(branch, "prefixItems"), jsonvalue.Array(branch, "items")); index < len(tuple) {
			items = append(items, tuple[index])
		} else if item := jsonvalue.Object(branch, "items"); item != nil {
			items = append(items, item)
		}
	}
	return s.of(items...)
}

func choicesOf(branch map[string]any) []any {
	if value, ok := branch["const"]; ok {
		return []any{value}
	}
	return jsonvalue.Array(branch, "enum")
}

var jsonTypes = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

// types lists those that the value may have, and is empty if it may have any.
func (s schema) types() []string {
	var all []string
	for _, branch := range s.branches {
		types := append(jsonvalue.Strings(branch, "type"), jsonvalue.String(branch, "type"))
		types = slices.DeleteFunc(types, func(name string) bool { return !slices.Contains(jsonTypes, name) })
		if len(types) == 0 {
			for _, choice := range choicesOf(branch) {
				types = append(types, jsonvalue.Type(choice))
			}
		}
		if len(types) == 0 {
			return nil
		}
		all = append(all, types...)
	}
	return slices.DeleteFunc(slices.Clone(jsonTypes), func(name string) bool { return !slices.Contains(all, name) })
}

// read types the values of NAME=VALUE pairs by an object's schema.
func (s schema) read(pairs []string) (map[string]any, error) {
	texts := map[string][]string{}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		texts[name] = append(texts[name], text)
	}
	values := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		var err error
		if values[name], err = s.property(name).value(texts[name], true); err != nil {
			return nil, fmt.Errorf("the argument %s: %w", name, err)
		}
	}
	return values, nil
}

// value reads the texts that were given for one name. With mayWrap they may be the elements of an array.
func (s schema) value(texts []string, mayWrap bool) (any, error) {
	types, text := s.types(), texts[0]
	takes := func(name string) bool { return len(types) == 0 || slices.Contains(types, name) }
	if len(texts) == 1 {
		value, err := jsonvalue.Decode([]byte(text))
		kind := jsonvalue.Type(value)
		switch {
		case slices.ContainsFunc(s.branches, func(branch map[string]any) bool { return slices.Contains(choicesOf(branch), any(text)) }):
			return text, nil
		case err == nil && kind != "string" && (takes(kind) || jsonvalue.IsInteger(value) && takes("integer")):
			return value, nil
		case takes("string"):
			return text, nil
		case takes("boolean") && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
			return strings.EqualFold(text, "true"), nil
		case err != nil && (takes("array") && strings.HasPrefix(text, "[") || takes("object") && strings.HasPrefix(text, "{")):
			return nil, fmt.Errorf("%s is not JSON (%w); put it in single quotes, so that the shell keeps its double ones", jsonvalue.Show(text), err)
		case !takes("array") || !mayWrap:
			return nil, fmt.Errorf("want %s, got %s; --arguments sends any JSON", printable.List(types, "or"), jsonvalue.Show(text))
		}
	} else if !takes("array") {
		return nil, fmt.Errorf("it is given %d times, and is no array", len(texts))
	}
	elements := make([]any, len(texts))
	for i := range texts {
		var err error
		if elements[i], err = s.item(i).value(texts[i:i+1], false); err != nil {
			return nil, err
		}
	}
	return elements, nil
}
