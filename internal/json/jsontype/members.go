package jsontype

import (
	"regexp"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// A Presence is what a schema says of a field. A later one beats an earlier one in a union.
type Presence int

// The presences.
const (
	// Lacking fields are not among those that the schema lists, or the value is no object.
	Lacking Presence = iota
	// Tolerated ones are not among them either, but the schema says that any other may be there.
	Tolerated
	// Unknown ones may be there, as the schema does not say what its fields are.
	Unknown
	Listed
)

// Field returns the type of an object's field.
func (t Type) Field(name string) (Type, Presence) {
	presence := Lacking
	var alternatives [][]any
	for _, b := range t.only(Object) {
		schemas, p := b.field(name)
		if p >= Unknown {
			alternatives = append(alternatives, schemas)
		}
		presence = max(presence, p)
	}
	field := t.child(jsonvalue.KeyPath(t.Path, name), alternatives)
	if presence != Listed && field.Kinds() == Any {
		return Type{}, presence
	}
	return field, presence
}

func (b branch) field(name string) ([]any, Presence) {
	var listed, others []any
	listsSome, closed, tolerant := false, false, false
	for _, part := range b {
		properties := jsonvalue.Object(part, "properties")
		schema, ok := properties[name]
		switch {
		case schema == false:
			return nil, Lacking
		case ok:
			listed = append(listed, schema)
		case slices.Contains(jsonvalue.Strings(part, "required"), name):
			listed = append(listed, true)
		}
		patterns := jsonvalue.Object(part, "patternProperties")
		for _, pattern := range jsonvalue.Keys(patterns) {
			if matched, err := regexp.MatchString(pattern, name); err != nil {
				others = append(others, true)
			} else if matched {
				listed = append(listed, patterns[pattern])
			}
		}
		for _, keyword := range []string{"additionalProperties", "unevaluatedProperties"} {
			if len(jsonvalue.Object(part, keyword)) > 0 {
				others = append(others, part[keyword])
			}
			closed, tolerant = closed || part[keyword] == false, tolerant || part[keyword] != nil && part[keyword] != false
		}
		listsSome = listsSome || len(properties) > 0
	}
	switch {
	case len(listed) > 0:
		return listed, Listed
	case b.isConditional():
		return nil, Unknown
	case len(others) > 0 || !listsSome && !closed:
		return others, Unknown
	case tolerant && !closed:
		return nil, Tolerated
	default:
		return nil, Lacking
	}
}

// Fields names, in order, those that the schema lists for an object.
func (t Type) Fields() []string {
	var names []string
	for _, part := range slices.Concat(t.only(Object)...) {
		names = append(names, jsonvalue.Keys(jsonvalue.Object(part, "properties"))...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Required names, in order, the fields that every object of the type has.
func (t Type) Required() []string {
	var common []string
	for i, b := range t.only(Object) {
		var names []string
		for _, part := range b {
			names = append(names, jsonvalue.Strings(part, "required")...)
		}
		if i > 0 {
			names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(common, name) })
		}
		common = names
	}
	slices.Sort(common)
	return slices.Compact(common)
}

// IsClosed reports whether an object may have only the fields that the schema lists.
func (t Type) IsClosed() bool {
	return !slices.ContainsFunc(t.only(Object), func(b branch) bool {
		return !slices.ContainsFunc(b, func(part map[string]any) bool { return part["additionalProperties"] == false })
	})
}

// Element returns the type of an array's elements, wherever they stand.
func (t Type) Element() Type { return t.ElementAt(-1) }

// ElementAt returns the type of the element at an index, or of all if that is negative.
func (t Type) ElementAt(index int) Type {
	var alternatives [][]any
	for _, b := range t.only(Array) {
		var schemas []any
		for _, part := range b {
			if element, ok := part[elementKeyword].(Type); ok {
				return element
			}
			tuple, rest := jsonvalue.Array(part, "prefixItems"), part["items"]
			if list, ok := rest.([]any); ok {
				tuple, rest = list, part["additionalItems"]
			}
			if most, ok := jsonvalue.Int(part["maxItems"]); ok && most <= len(tuple) {
				rest = false
			}
			choices := append(slices.Clone(tuple), rest)
			if index >= 0 {
				choices = []any{choices[min(index, len(tuple))]}
			}
			schemas = append(schemas, map[string]any{"anyOf": choices})
		}
		alternatives = append(alternatives, schemas)
	}
	return t.child(t.Path+"[*]", alternatives)
}
