package contract

import (
	"encoding/json"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// maxListedIntegers is the longest range that is compared with an enum value by value.
const maxListedIntegers = 1000

// alignIntegers spells both schemas as enums, if one is an enum and the other a short range of integers.
func alignIntegers(before, after map[string]any) (was, is map[string]any) {
	if hasValueList(before) || hasValueList(after) {
		was, is = asEnum(before), asEnum(after)
	}
	if was == nil || is == nil || !hasBounds(before) && !hasBounds(after) {
		return before, after
	}
	return was, is
}

var integerKeywords = []string{"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"}

func hasBounds(schema map[string]any) bool {
	return slices.ContainsFunc(integerKeywords, func(keyword string) bool { return has(schema, keyword) })
}

// asEnum returns a schema of integers with an enum in place of its bounds, or nil if it cannot.
func asEnum(schema map[string]any) map[string]any {
	step, isWhole := 1, true
	if has(schema, "multipleOf") {
		step, isWhole = jsonvalue.Int(schema["multipleOf"])
	}
	isMalformed := func(keyword string) bool { return !isAbsentOr(member(schema, keyword), "number") }
	if !isWhole || step < 1 || !allowsAll([]string{"integer", "null"}, typesOf(schema)) || slices.ContainsFunc(integerKeywords, isMalformed) {
		return nil
	}
	values, limited := choicesOf(schema)
	if !limited {
		low, hasLow := jsonvalue.Int(numberRanges[0].limitOf(schema).value)
		high, hasHigh := jsonvalue.Int(numberRanges[1].limitOf(schema).value)
		if !hasLow || !hasHigh || low > high || uint(high-low) >= maxListedIntegers {
			return nil
		}
		values = nil
		for i := range high - low + 1 {
			values = append(values, jsonvalue.Number(low+i))
		}
		if allows(typesOf(schema), "null") {
			values = append(values, nil)
		}
	}
	enum := []any{}
	for _, value := range values {
		number, isNumber := value.(json.Number)
		integer, fits := jsonvalue.Int(value)
		if isNumber && !fits {
			return nil
		}
		isBeyond := func(r numberRange) bool { return r.compare(limit{value: number}, r.limitOf(schema)) < 0 }
		if !isNumber || integer%step == 0 && !slices.ContainsFunc(numberRanges, isBeyond) {
			enum = append(enum, value)
		}
	}
	form := without(schema, append([]string{"const"}, integerKeywords...)...)
	form["enum"] = enum
	return form
}
