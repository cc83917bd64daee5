package contract

import (
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// maxBranches is the most branches that are held against each other for a normal form.
const maxBranches = 500

// An alternative is a branch of a union. It is compared as written, where a
// $ref still shows that a recursive schema has come back to itself.
type alternative struct {
	written any
	form    map[string]any
}

func unionKeyword(schema map[string]any) string {
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if jsonvalue.Array(schema, keyword) != nil {
			return keyword
		}
	}
	return ""
}

// normalizeUnion gives a union one branch for each type and one for all its
// listed values. A oneOf whose branches may overlap stays as it is.
func (v *version) normalizeUnion(form map[string]any, keyword string) {
	list, exclusive := v.alternatives(jsonvalue.Array(form, keyword), keyword == "oneOf")
	if len(list) == 0 || keyword == "oneOf" && !exclusive {
		return
	}
	// The default of a nullable value may stand inside the union or beside it.
	others := slices.DeleteFunc(slices.Clone(list), func(a alternative) bool { return isValueList(a.form) })
	if len(others) == 1 && has(others[0].form, "default") && !has(form, "default") {
		i := slices.IndexFunc(list, func(a alternative) bool { return has(a.form, "default") })
		form["default"], list[i].written = list[i].form["default"], without(list[i].form, "default")
	}
	form[keyword] = asWritten(list)
}

// alternatives rewrites a union's branches, and is nil if one is no schema. If
// asked, it also reports whether no value can fit two of them.
func (v *version) alternatives(branches []any, checkExclusive bool) (list []alternative, exclusive bool) {
	for _, written := range branches {
		schema, ok := asSchema(written)
		switch {
		case v.isFalse(written):
			continue
		case !ok:
			return nil, false
		}
		form := v.normal(schema)
		if parts := v.parts(form); parts != nil && len(list)+len(parts) <= maxBranches {
			list = append(list, parts...)
		} else {
			list = append(list, alternative{written, form})
		}
	}
	list, repeats := joinValueLists(list)
	if !checkExclusive {
		return absorb(list), false
	}
	return list, !repeats && v.areExclusive(asWritten(list))
}

func asWritten(list []alternative) []any {
	branches := make([]any, len(list))
	for i, a := range list {
		branches[i] = a.written
	}
	return branches
}

// parts splits a schema that is only a union, or that has several types. The
// first part takes the annotations. It is nil for any other schema.
func (v *version) parts(form map[string]any) []alternative {
	annotations, constraints := splitAnnotations(form)
	var branches []any
	if keyword := unionKeyword(constraints); keyword != "" {
		if len(constraints) > 1 {
			return nil
		}
		branches = jsonvalue.Array(constraints, keyword)
		if keyword == "oneOf" && !v.areExclusive(branches) {
			return nil
		}
	} else if types := declaredTypes(form); len(types) > 1 && !isValueList(form) {
		for _, name := range types {
			part := maps.Clone(constraints)
			maps.DeleteFunc(part, func(keyword string, _ any) bool {
				return !appliesTo([]string{name}, keyword) || keyword == "format" && name != "string" && slices.Contains(types, "string")
			})
			part["type"] = name
			branches = append(branches, part)
		}
	}
	var parts []alternative
	for i, branch := range branches {
		schema, ok := asSchema(branch)
		if !ok {
			return nil
		}
		part := alternative{branch, v.normal(schema)}
		if i == 0 && len(annotations) > 0 {
			if part.form, ok = merge(annotations, part.form); !ok {
				return nil
			}
			part.written = part.form
		}
		parts = append(parts, part)
	}
	return parts
}

func (v *version) areExclusive(branches []any) bool {
	for i, branch := range branches {
		if len(branches) > maxBranches || slices.ContainsFunc(branches[:i], func(other any) bool { return !v.exclusive(branch, other) }) {
			return false
		}
	}
	return true
}

func splitAnnotations(schema map[string]any) (annotations, constraints map[string]any) {
	annotations, constraints = map[string]any{}, map[string]any{}
	for keyword, value := range schema {
		if isAnnotation(keyword) {
			annotations[keyword] = value
		} else {
			constraints[keyword] = value
		}
	}
	return annotations, constraints
}

// constrainsOnly reports whether a schema has nothing but these keywords and wording.
func constrainsOnly(form map[string]any, keywords ...string) bool {
	for keyword := range form {
		if !isWording(keyword) && keyword != "deprecated" && !slices.Contains(keywords, keyword) {
			return false
		}
	}
	return true
}

func isBareType(form map[string]any) bool { return has(form, "type") && constrainsOnly(form, "type") }

// isValueList reports whether a schema only lists values, as null and boolean do too.
func isValueList(form map[string]any) bool {
	_, limited := choicesOf(form)
	return limited && constrainsOnly(form, "type", "enum", "const")
}

// joinValueLists makes one enum of the branches that only list values, and
// reports whether two of them had the same value.
func joinValueLists(list []alternative) (joined []alternative, repeats bool) {
	var lists []alternative
	place := 0
	for _, a := range list {
		if !isValueList(a.form) {
			joined = append(joined, a)
			continue
		}
		if lists == nil {
			place = len(joined)
		}
		lists = append(lists, a)
	}
	if len(lists) < 2 {
		return list, false
	}
	values, seen := []any{}, map[string]bool{}
	for _, a := range lists {
		own, _ := choicesOf(a.form)
		for _, value := range own {
			if key := jsonvalue.Fingerprint(value); seen[key] {
				repeats = true
			} else {
				values, seen[key] = append(values, value), true
			}
		}
	}
	form := withWordingOf(map[string]any{"enum": values}, lists...)
	return slices.Insert(joined, place, alternative{form, form}), repeats
}

// withWordingOf copies a schema and adds the wording of the branches that it replaces.
func withWordingOf(form map[string]any, replaced ...alternative) map[string]any {
	wording := map[string][]any{}
	for _, a := range append([]alternative{{form: form}}, replaced...) {
		for keyword, value := range a.form {
			if isWording(keyword) {
				wording[keyword] = append(wording[keyword], value)
			}
		}
	}
	form = maps.Clone(form)
	for keyword, values := range wording {
		form[keyword] = joinWording(values)
	}
	return form
}

// absorb takes out of an anyOf the values and types that a branch with nothing
// but a type allows anyway, as in "a, b or any string".
func absorb(list []alternative) []alternative {
	for wide := 0; wide < len(list) && len(list) <= maxBranches; wide++ {
		if !isBareType(list[wide].form) || isValueList(list[wide].form) {
			continue
		}
		types := declaredTypes(list[wide].form)
		for i := len(list) - 1; i >= 0; i-- {
			form := list[i].form
			values, _ := choicesOf(form)
			left := slices.DeleteFunc(slices.Clone(values), func(value any) bool { return allows(types, typeOfValue(value)) })
			switch {
			case i == wide:
			case (isValueList(form) || isBareType(form)) && allowsAll(types, typesOf(form)):
				form = withWordingOf(list[wide].form, list[i])
				list[wide] = alternative{form, form}
				list = slices.Delete(list, i, i+1)
				if i < wide {
					wide--
				}
			case isValueList(form) && len(left) < len(values):
				form = withWordingOf(map[string]any{"enum": left}, list[i])
				list[i] = alternative{form, form}
			}
		}
	}
	return list
}

// asUnion moves into branches the constraints of a plain schema that the other
// version does not have beside its own branches.
func (v *version) asUnion(plain, other map[string]any, keyword string) map[string]any {
	outer, inner := splitAnnotations(plain)
	for key, value := range inner {
		if has(other, key) {
			outer[key] = value
			delete(inner, key)
		}
	}
	if len(inner) == 0 || interact(outer, inner) {
		return plain
	}
	outer[keyword] = []any{inner}
	v.normalizeUnion(outer, keyword)
	return outer
}

// distribute moves into each branch of a union the constraints that the other
// version has in each of its branches.
func (v *version) distribute(union map[string]any, otherVersion *version, other map[string]any) map[string]any {
	keyword := unionKeyword(union)
	_, moved := splitAnnotations(without(union, "anyOf", "oneOf", "unevaluatedProperties", "unevaluatedItems"))
	maps.DeleteFunc(moved, func(key string, _ any) bool {
		return has(other, key) || slices.ContainsFunc(jsonvalue.Array(other, unionKeyword(other)), func(branch any) bool {
			form := otherVersion.normal(jsonvalue.Object(branch))
			return !has(form, key) && (key != "type" || !hasValueList(form))
		})
	})
	rest := without(union, jsonvalue.Keys(moved)...)
	if len(moved) == 0 || interact(rest, moved) {
		return union
	}
	var branches []any
	for _, branch := range jsonvalue.Array(union, keyword) {
		schema, isSchema := asSchema(branch)
		merged, ok := merge(moved, v.normal(schema))
		if !isSchema || !ok {
			return union
		}
		branches = append(branches, merged)
	}
	rest[keyword] = branches
	return rest
}
