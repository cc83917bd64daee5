// Package arguments makes values for a tool's arguments from its JSON Schema:
// plausible ones, random ones, those at a boundary and those just beyond it.
//
// It reads the common keywords and no others, so a caller that must know
// whether a value is valid asks schemacheck. It knows nothing of what a
// tool does with a value: exercise makes paths and addresses safe to send.
package arguments

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
)

// maxMerges bounds the references and branches that make up one Schema.
const maxMerges = 32

// A Schema describes one value. Its references are followed, its allOf is
// merged, and of anyOf and oneOf it takes the first branch that is not null.
type Schema struct {
	// Name is that of the property, which the items of an array share.
	Name string

	refs     *schemacheck.Resolver
	keywords map[string]any
	// vary, if set, picks the branches in place of the first.
	vary *rand.Rand
}

// Root reads a tool's inputSchema.
func Root(schema map[string]any) Schema {
	return Schema{refs: schemacheck.NewResolver(schema)}.child("", schema)
}

func (s Schema) child(name string, schema any) Schema {
	child := Schema{Name: name, refs: s.refs, vary: s.vary, keywords: map[string]any{}}
	pending := []any{schema}
	for i := 0; i < len(pending) && i < maxMerges; i++ {
		part := jsonvalue.Object(pending[i])
		child.merge(part)
		if target := s.refs.Target(part); target != nil {
			pending = append(pending, target)
		}
		pending = append(pending, jsonvalue.Array(part, "allOf")...)
		for _, keyword := range []string{"anyOf", "oneOf"} {
			branches := jsonvalue.Array(part, keyword)
			at := slices.IndexFunc(branches, allowsValues)
			if s.vary != nil && len(branches) > 0 {
				at = s.vary.IntN(len(branches))
			}
			if at >= 0 {
				pending = append(pending, branches[at])
			}
		}
		if s.vary != nil && part["if"] != nil {
			pending = append(pending, [][]any{{part["if"], part["then"]}, {part["else"]}}[s.vary.IntN(2)]...)
		}
	}
	return child
}

// allowsValues rules out the branches by which generators say "optional".
func allowsValues(branch any) bool {
	keywords := jsonvalue.Object(branch)
	negated := jsonvalue.Object(branch, "not")
	return branch != false && keywords["type"] != "null" && (negated == nil || len(negated) > 0)
}

func (s Schema) merge(part map[string]any) {
	for keyword, value := range part {
		known, has := s.keywords[keyword]
		switch {
		case !has:
			s.keywords[keyword] = value
		case keyword == "required":
			s.keywords[keyword] = slices.Concat(jsonvalue.Array(known), jsonvalue.Array(value))
		case keyword == "properties":
			properties := map[string]any{}
			maps.Copy(properties, jsonvalue.Object(known))
			for name, property := range jsonvalue.Object(value) {
				if earlier, ok := properties[name]; ok {
					property = map[string]any{"allOf": []any{earlier, property}}
				}
				properties[name] = property
			}
			s.keywords[keyword] = properties
		}
	}
}

// Type is the type that the schema names or implies, else "string".
func (s Schema) Type() string {
	if name := s.text("type"); name != "" {
		return name
	}
	for _, name := range jsonvalue.Strings(s.keywords, "type") {
		if name != "null" {
			return name
		}
	}
	switch choices := s.Choices(); {
	case len(choices) > 0:
		return jsonvalue.Type(choices[0])
	case s.has("properties", "required", "additionalProperties"):
		return "object"
	case s.has("items", "prefixItems", "minItems"):
		return "array"
	case s.has("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"):
		return "number"
	}
	return "string"
}

// Description is the schema's description, or empty.
func (s Schema) Description() string { return s.text("description") }

// Choices lists the values of const or enum, and is empty for an open schema.
func (s Schema) Choices() []any {
	if value, ok := s.keywords["const"]; ok {
		return []any{value}
	}
	return jsonvalue.Array(s.keywords, "enum")
}

// Required names an object's required properties, in the schema's order.
func (s Schema) Required() []string {
	var names []string
	seen := map[string]bool{}
	for _, name := range jsonvalue.Strings(s.keywords, "required") {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// Properties names an object's properties: the required ones, then the rest, sorted.
func (s Schema) Properties() []string {
	names := s.Required()
	optional := maps.Clone(jsonvalue.Object(s.keywords, "properties"))
	for _, name := range names {
		delete(optional, name)
	}
	return append(names, jsonvalue.Keys(optional)...)
}

// Property is the schema of an object's property.
func (s Schema) Property(name string) Schema {
	if property, ok := jsonvalue.Object(s.keywords, "properties")[name]; ok {
		return s.child(name, property)
	}
	return s.child(name, s.keywords["additionalProperties"])
}

// AllowsProperty reports whether an object's schema lists a property or explicitly allows others.
func (s Schema) AllowsProperty(name string) bool {
	return slices.Contains(s.Properties(), name) || s.has("patternProperties", "propertyNames", "anyOf", "oneOf", "if", "dependentSchemas") ||
		s.has("additionalProperties") && !s.Closed()
}

// Closed reports whether an object's schema forbids properties that it does not list.
func (s Schema) Closed() bool {
	return s.keywords["additionalProperties"] == false && !s.has("patternProperties")
}

// Default is the schema's default, or nil.
func (s Schema) Default() any { return s.keywords["default"] }

// Item is the schema of an array's element.
func (s Schema) Item(index int) Schema {
	if tuple := s.tuple(); index < len(tuple) {
		return s.child(s.Name, tuple[index])
	}
	return s.child(s.Name, s.keywords["items"])
}

func (s Schema) tuple() []any {
	if prefix := jsonvalue.Array(s.keywords, "prefixItems"); prefix != nil {
		return prefix
	}
	return jsonvalue.Array(s.keywords, "items")
}

func (s Schema) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		_, ok := s.keywords[keyword]
		return ok
	})
}

func (s Schema) text(keyword string) string { return jsonvalue.String(s.keywords, keyword) }

func (s Schema) number(keyword string) (float64, bool) {
	n, _ := s.keywords[keyword].(json.Number)
	if len(n) > maxDigits {
		return 0, false
	}
	f, err := n.Float64()
	return f, err == nil
}

// size reads the two keywords that bound a length. The lower bound is capped,
// as a schema must not decide how much memory we take.
func (s Schema) size(least, most string, limit int) (low, high int) {
	low, _ = jsonvalue.Int(s.keywords[least])
	high, bounded := jsonvalue.Int(s.keywords[most])
	if !bounded {
		high = math.MaxInt
	}
	low = min(max(low, 0), limit)
	return low, max(high, low)
}
