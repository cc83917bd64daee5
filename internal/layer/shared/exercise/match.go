package exercise

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// A match says how well a value fits an argument.
type match int

const (
	noMatch match = iota
	// weakMatch is a value under a similar key, which may belong to another kind of thing.
	weakMatch
	// nameMatch is a value under the argument's own name.
	nameMatch
	// exactMatch is the same attribute of the same kind of thing.
	exactMatch
)

// attributes are keys that say little without their owner.
const attributes prose.Set = "id uid guid name key slug uuid code number title path sha hash ref identifier"

// A field is what a key names: order_id is the attribute id of an order, and
// so is id where an order owns it. A bare "order" has no attribute.
type field struct{ noun, attribute string }

func fieldOf(key []string, owner string) field {
	switch last := len(key) - 1; {
	case last < 0:
		return field{noun: owner}
	case !hasAny(key[last:], attributes):
		return field{noun: key[last]}
	case last == 0:
		return field{owner, key[last]}
	default:
		return field{key[last-1], key[last]}
	}
}

// match compares the value with an argument, given its name and the field that it asks for.
func (v *seenValue) match(t *Tool, name []string, want field) match {
	sameNoun := v.field.noun == want.noun && want.noun != ""
	sameAttribute := v.field.attribute == want.attribute && want.attribute != ""
	switch {
	case sameNoun && sameAttribute, v.isCandidate && (slices.Equal(v.key, name) || sameAttribute && v.field.noun == ""):
		return exactMatch
	case sameNoun && (v.field.attribute == "" || want.attribute == ""), sameAttribute && len(name) == 1 && slices.Contains(t.Words, v.field.noun):
		return nameMatch
	case sameAttribute, len(v.key) == 0 && want.attribute != "":
		return weakMatch
	// Any identifier of a thing may do, such as the apiId of a type.
	case v.field.attribute != "" && want.noun != "" && (v.owner == want.noun || v.from.subject() == want.noun):
		return weakMatch
	case (v.field.attribute == "name" || v.field.attribute == "title") && (want.noun == "query" || want.noun == "q" || want.noun == "keyword"):
		return weakMatch
	}
	return noMatch
}

// confidence grades the value for an argument of a tool that is about the given subject.
func (v *seenValue) confidence(m match, want field, subject string) Confidence {
	if m < nameMatch || want.noun != subject || v.field.noun != subject {
		return FromServer
	}
	// A reference in another record may be stale, or name something that we may not see.
	isOwnField := v.owner == subject || v.from.subject() == subject
	if m == exactMatch && isOwnField && prose.Set("id uid guid uuid slug sha").Has(want.attribute) {
		return SameKindID
	}
	return SameKind
}

// hasAny is Set.HasAny for words that are stems already.
func hasAny(words []string, set prose.Set) bool { return slices.ContainsFunc(words, set.Has) }
