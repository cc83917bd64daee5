package contract

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// keywordType names the one type of value that a keyword is about, if any.
func keywordType(keyword string) string {
	switch keyword {
	case "minLength", "maxLength", "pattern":
		return "string"
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return "integer"
	case "items", "prefixItems", "additionalItems", "minItems", "maxItems", "uniqueItems":
		return "array"
	case "properties", "required", "additionalProperties", "propertyNames", "minProperties", "maxProperties":
		return "object"
	}
	return ""
}

// appliesTo reports whether a keyword can say anything about a value of one of the types.
func appliesTo(types []string, keyword string) bool {
	if keyword == "format" {
		return allows(types, "string") || allows(types, "integer")
	}
	name := keywordType(keyword)
	return name == "" || allows(types, name)
}

// declaredTypes lists the types that a schema names; nil means that it names none.
func declaredTypes(schema map[string]any) []string {
	if name, ok := schema["type"].(string); ok {
		return []string{name}
	}
	return jsonvalue.Strings(schema, "type")
}

func setTypes(schema map[string]any, types []string) {
	var list []any
	for _, name := range slices.Compact(slices.Sorted(slices.Values(types))) {
		list = append(list, name)
	}
	schema["type"] = list
	if len(list) == 1 {
		schema["type"] = list[0]
	}
}

// typesOf is declaredTypes, or the types of the values where a schema lists them.
func typesOf(schema map[string]any) []string {
	if !hasValueList(schema) {
		return declaredTypes(schema)
	}
	values, _ := choicesOf(schema)
	types := []string{}
	for _, value := range values {
		if name := typeOfValue(value); !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	return types
}

func typeOfValue(value any) string {
	if jsonvalue.IsInteger(value) {
		return "integer"
	}
	return jsonvalue.Type(value)
}

func commonTypes(a, b []string) []string {
	return slices.DeleteFunc(slices.Concat(a, b), func(name string) bool { return !allows(a, name) || !allows(b, name) })
}

func allows(types []string, name string) bool {
	return types == nil || slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number")
}

func allowsAll(types, others []string) bool {
	return types == nil || others != nil && !slices.ContainsFunc(others, func(name string) bool { return !allows(types, name) })
}

// types grades the type keyword, and reports whether its meaning changed.
func (s *schemaDiffer) types(at golden.Path, before, after map[string]any) bool {
	_, wasLimited := choicesOf(before)
	_, isLimited := choicesOf(after)
	if wasLimited && isLimited && (hasValueList(before) || hasValueList(after)) {
		// The values say it all.
		return false
	}
	was, is := typesOf(before), typesOf(after)
	lost, gained := !allowsAll(is, was), !allowsAll(was, is)
	e := ofConstraint(lost, gained)
	switch {
	case lost && gained:
		e = breaks
	case !lost && !gained:
		return false
	}
	s.changed(at.Key("type"), e, member(before, "type"), member(after, "type"))
	return true
}

func hasValueList(schema map[string]any) bool {
	return jsonvalue.Array(schema, "enum") != nil || has(schema, "const")
}

// choicesOf lists the only values that a schema allows, if its enum, const or type limits it to a few.
func choicesOf(schema map[string]any) (values []any, limited bool) {
	types := declaredTypes(schema)
	values, limited = schema["enum"].([]any)
	if only, ok := schema["const"]; ok {
		if limited && len(missingFrom(values, []any{only})) > 0 {
			return nil, true
		}
		values, limited = []any{only}, true
	}
	if !limited && allowsAll([]string{"null", "boolean"}, types) {
		values, limited = []any{false, true, nil}, true
	}
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool { return !allows(types, typeOfValue(value)) }), limited
}

func (s *schemaDiffer) choices(at golden.Path, before, after map[string]any) {
	if !hasValueList(before) && !hasValueList(after) {
		return
	}
	if has(before, "enum") || has(after, "enum") {
		at = at.Key("enum")
	} else {
		at = at.Key("const")
	}
	was, wasLimited := choicesOf(before)
	is, isLimited := choicesOf(after)
	switch {
	case wasLimited && isLimited:
		if lost := missingFrom(is, was); len(lost) > 0 {
			s.add(at, narrows, "no longer allows "+showValues(lost))
		}
		if gained := missingFrom(was, is); len(gained) > 0 {
			s.add(at, widens, "now also allows "+showValues(gained))
		}
	case isLimited:
		s.add(at, narrows, "now allows only "+showValues(is))
	case wasLimited:
		s.add(at, widens, "no longer limited to "+showValues(was))
	}
}

// missingFrom lists the values that a list lacks.
func missingFrom(list, values []any) []any {
	present := make(map[string]bool, len(list))
	for _, value := range list {
		present[jsonvalue.Fingerprint(value)] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool { return present[jsonvalue.Fingerprint(value)] })
}

func showValues(values []any) string {
	const maxListed = 10
	if len(values) == 0 {
		return "an empty list of values"
	}
	var shown []string
	for _, value := range values[:min(len(values), maxListed)] {
		shown = append(shown, jsonvalue.Show(value))
	}
	if more := len(values) - maxListed; more > 0 {
		return strings.Join(shown, ", ") + " and " + printable.Count(more, "other")
	}
	return printable.List(shown, "and")
}
