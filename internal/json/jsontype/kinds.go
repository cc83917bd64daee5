package jsontype

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// Kinds is a set of the kinds of JSON value.
type Kinds uint8

// The kinds. A Fraction is a number that is no integer.
const (
	Null Kinds = 1 << iota
	Boolean
	String
	Integer
	Fraction
	Array
	Object

	Number = Integer | Fraction
	Any    = Object<<1 - 1
)

var kindNames = []struct {
	kinds        Kinds
	name, phrase string
}{
	{String, "string", "a string"}, {Number, "number", "a number"}, {Integer, "integer", "an integer"}, {Fraction, "fraction", "a number"},
	{Boolean, "boolean", "a boolean"}, {Array, "array", "an array"}, {Object, "object", "an object"}, {Null, "null", "null"},
}

func kindsNamed(names ...string) Kinds {
	var kinds Kinds
	for _, k := range kindNames {
		if slices.Contains(names, k.name) {
			kinds |= k.kinds
		}
	}
	return kinds
}

func kindOf(value any) Kinds {
	if jsonvalue.IsInteger(value) {
		return Integer
	}
	return kindsNamed(jsonvalue.Type(value)) &^ Integer
}

func (k Kinds) String() string {
	var phrases []string
	for _, kind := range kindNames {
		if k&kind.kinds == kind.kinds {
			phrases, k = append(phrases, kind.phrase), k&^kind.kinds
		}
	}
	return printable.List(phrases, "or")
}

// Widened has both kinds of number if k has either.
func (k Kinds) Widened() Kinds {
	if k&Number != 0 {
		return k | Number
	}
	return k
}

func (b branch) kinds() Kinds {
	kinds := Any
	for _, part := range b {
		if named := kindsNamed(append(jsonvalue.Strings(part, "type"), jsonvalue.String(part, "type"))...); named != 0 {
			kinds &= named
		}
	}
	if values, limited := b.values(); limited {
		var listed Kinds
		for _, value := range values {
			listed |= kindOf(value)
		}
		kinds &= listed
	}
	return kinds
}

func (b branch) values() (values []any, limited bool) {
	for _, part := range b {
		if value, ok := part["const"]; ok {
			return []any{value}, true
		}
		if enum, ok := part["enum"].([]any); ok && !limited {
			values, limited = enum, true
		}
	}
	return values, limited
}

// Kinds returns those that a value of the type may have.
func (t Type) Kinds() Kinds {
	var kinds Kinds
	for _, b := range t.branches {
		kinds |= b.kinds()
	}
	if kinds == 0 {
		return Any
	}
	return kinds
}

// values lists the only values of the type, or returns nil if it is not limited to a few.
func (t Type) values() []any {
	var all []any
	for _, b := range t.branches {
		values, limited := b.values()
		if !limited && b.kinds() != Null {
			return nil
		}
		if !limited {
			values = []any{nil}
		}
		all = append(all, values...)
	}
	return all
}

// Excludes reports whether no value is of both types. Two arrays exclude each other if their elements do.
func (t Type) Excludes(other Type) bool {
	const maxDepth = 8
	for range maxDepth {
		common, ours, theirs := t.Kinds()&other.Kinds(), t.values(), other.values()
		isTheirs := func(value any) bool {
			return slices.ContainsFunc(theirs, func(their any) bool { return jsonvalue.Equal(value, their) })
		}
		if common == 0 || ours != nil && theirs != nil && !slices.ContainsFunc(ours, isTheirs) {
			return true
		}
		if common&^Null != Array {
			break
		}
		t, other = t.Element(), other.Element()
	}
	return false
}

// String describes the type within a sentence: a string or null.
func (t Type) String() string {
	const maxListed = 10
	if values := t.values(); values != nil && len(values) <= maxListed {
		var shown []string
		for _, value := range values {
			shown = append(shown, jsonvalue.Show(value))
		}
		return printable.List(shown, "or")
	} else if values != nil {
		return "one of " + printable.Count(len(values), "listed value")
	}
	if elements := t.Element().Kinds(); t.Kinds() == Array && elements != Any {
		return "an array in which each is " + elements.String()
	}
	return t.Kinds().String()
}
