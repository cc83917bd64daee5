// Package jsontype says what a JSON Schema tells of a value that is not at hand:
// its kinds, its fields and its elements. What it cannot tell, it allows.
package jsontype

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
)

// maxWork bounds the subschemas and combinations that make up one Type, and so ends a cycle of references.
const maxWork = 2000

// A Type is the values that a schema allows. The zero Type allows every value.
type Type struct {
	// Owner names the schema, such as by its tool, and Path the value within it.
	// Both are empty for a type that no schema gave.
	Owner, Path string

	refs *schemacheck.Resolver
	// A value fits at least one of the branches.
	branches []branch
}

// A branch is subschemas that all hold for one value.
type branch []map[string]any

// FromSchema returns the type of a whole schema, which must not change afterwards.
func FromSchema(schema any, owner, path string) Type {
	return Type{Owner: owner, refs: schemacheck.NewResolver(schema)}.child(path, [][]any{{schema}})
}

// Named returns the type that JSON Schema calls by a name, such as string.
func Named(name string) Type { return Type{branches: []branch{{{"type": name}}}} }

// Of returns the type of a JSON value, which may be or hold a Type.
func Of(value any) Type {
	switch value := value.(type) {
	case Type:
		return value
	case map[string]any:
		return Named("object")
	case []any:
		if len(value) > 0 && !slices.ContainsFunc(value, func(element any) bool { return !isScalar(element) }) {
			return Type{branches: []branch{{{"type": "array", "items": map[string]any{"enum": value}}}}}
		}
		return Named("array")
	default:
		return Type{branches: []branch{{{"const": value}}}}
	}
}

func isScalar(value any) bool {
	return slices.Contains([]string{"null", "boolean", "string", "number"}, jsonvalue.Type(value))
}

// ArrayOf returns the type of an array whose elements are of the type t.
func ArrayOf(t Type) Type { return Type{branches: []branch{{{"type": "array", elementKeyword: t}}}} }

// elementKeyword holds the Type that ArrayOf was given. No schema can hold a Type.
const elementKeyword = "$element"

// child is the type of a value that fits every schema of one of the alternatives.
func (t Type) child(path string, alternatives [][]any) Type {
	child := Type{Owner: t.Owner, refs: t.refs}
	if t.Owner != "" {
		child.Path = path
	}
	e := expander{refs: t.refs}
	for _, schemas := range alternatives {
		child.branches = append(child.branches, e.all(schemas)...)
	}
	if e.work > maxWork {
		child.branches = nil
	}
	return child
}

// An expander turns references and combinators into branches.
type expander struct {
	refs *schemacheck.Resolver
	work int
}

func (e *expander) all(schemas []any) []branch {
	branches := []branch{{}}
	for _, schema := range schemas {
		branches = e.both(branches, e.expand(schema))
	}
	return branches
}

func (e *expander) both(a, b []branch) []branch {
	e.work += len(a) * len(b)
	if e.work > maxWork {
		return nil
	}
	var product []branch
	for _, x := range a {
		for _, y := range b {
			product = append(product, slices.Concat(x, y))
		}
	}
	return product
}

func (e *expander) expand(schema any) []branch {
	keywords := jsonvalue.Object(schema)
	e.work++
	if not := jsonvalue.Object(keywords, "not"); e.work > maxWork || schema == false || not != nil && len(not) == 0 {
		return nil
	}
	branches := e.both([]branch{{keywords}}, e.all(jsonvalue.Array(keywords, "allOf")))
	if keywords["$ref"] != nil {
		target, kind := e.refs.Resolve(keywords)
		if kind != schemacheck.Local {
			target = map[string]any{"$dynamicRef": ""} // Either leads to what we cannot see.
		}
		branches = e.both(branches, e.expand(target))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		var union []branch
		for _, alternative := range jsonvalue.Array(keywords, keyword) {
			union = append(union, e.expand(alternative)...)
		}
		if len(union) > 0 {
			branches = e.both(branches, union)
		}
	}
	if keywords["nullable"] == true {
		branches = append(branches, branch{{"type": "null"}})
	}
	return branches
}

func (b branch) has(keywords ...string) bool {
	return slices.ContainsFunc(b, func(part map[string]any) bool {
		return slices.ContainsFunc(keywords, func(keyword string) bool { return part[keyword] != nil })
	})
}

// isConditional reports whether the branch has constraints that a Type does not follow.
func (b branch) isConditional() bool {
	return b.has("if", "dependentSchemas", "dependencies", "$dynamicRef", "$recursiveRef")
}

// only lists the branches that allow a kind of value.
func (t Type) only(kind Kinds) []branch {
	if len(t.branches) == 0 {
		return []branch{{}}
	}
	return slices.DeleteFunc(slices.Clone(t.branches), func(b branch) bool { return b.kinds()&kind == 0 })
}

// IsUnion reports whether one part of an object or array may decide what its other parts must be.
func (t Type) IsUnion() bool {
	branches := t.only(Object | Array)
	return len(branches) > 1 || len(branches) == 1 && (branches[0].isConditional() || branches[0].has("not", "contains", "enum", "const"))
}

// OrNull returns a type that allows null too.
func OrNull(t Type) Type {
	if len(t.branches) > 0 {
		t.branches = append(slices.Clip(t.branches), branch{{"type": "null"}})
	}
	return t
}
