package arguments

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
)

// fullDepth is how deep optional properties and items are filled in.
const fullDepth = 5

// Plausible returns a random value that reads like real data, with its optional
// properties. With vary it also picks the branches and those properties at
// random, for a caller whose first value did not fit.
func Plausible(schema map[string]any, r *rand.Rand, vary bool) any {
	root := Schema{refs: schemacheck.NewResolver(schema)}
	if vary {
		root.vary = r
	}
	return (&generator{}).plausible(root.child("", schema), r, 0)
}

func (g *generator) plausible(s Schema, r *rand.Rand, depth int) any {
	g.count++
	if depth > 4*fullDepth || g.count > 5*maxValues {
		return nil
	}
	if choices := s.Choices(); len(choices) > 0 {
		return choices[r.IntN(len(choices))]
	}
	if examples := slices.DeleteFunc(slices.Clone(jsonvalue.Array(s.keywords, "examples")), func(value any) bool { return !s.Fits(value) }); len(examples) > 0 && s.vary == nil {
		return examples[r.IntN(len(examples))]
	}
	full := depth < fullDepth && g.count < maxValues/4
	switch s.Type() {
	case "object":
		return g.plausibleObject(s, r, depth, full)
	case "array":
		return g.plausibleArray(s, r, depth, full)
	case "integer", "number":
		low, high := s.bounds()
		// Some schemas take only a fraction.
		if high-low <= 100 || s.vary != nil && r.IntN(2) == 0 {
			return s.randomNumber(r)
		}
		return s.nearest(min(max(low, 0), high-100) + float64(1+r.IntN(100)))
	case "boolean":
		return r.IntN(2) == 0
	case "null":
		return nil
	}
	text := s.exampleText(r.IntN(100))
	g.count += len(text) / bytesPerValue
	return text
}

func (g *generator) plausibleObject(s Schema, r *rand.Rand, depth int, full bool) map[string]any {
	object, required := map[string]any{}, len(s.Required())
	least, most := s.size("minProperties", "maxProperties", maxItems)
	// At one end all optional properties are left out, and at the other none.
	share := 4
	if s.vary != nil {
		share = r.IntN(5)
	}
	for i, name := range s.Properties() {
		wanted := len(object) < least || full && len(object) < most && r.IntN(4) < share
		if i < required || wanted && jsonvalue.Get(s.keywords, "properties", name) != false {
			object[name] = g.plausible(s.Property(name), r, depth+1)
		}
	}
	// A map gets an entry.
	if len(object) == 0 && full && share > 0 && len(jsonvalue.Object(s.keywords, "additionalProperties")) > 0 {
		least = min(max(least, 1), most)
	}
	for i := 0; len(object) < least && i < 2*least; i++ {
		names, values := s.child("", s.keywords["propertyNames"]), s.Property(strconv.Itoa(i))
		if patterns := jsonvalue.Object(s.keywords, "patternProperties"); len(patterns) > 0 {
			pattern := slices.Min(slices.Collect(maps.Keys(patterns)))
			names, values = s.child("", map[string]any{"pattern": pattern}), s.child("", patterns[pattern])
		}
		object[jsonvalue.String(g.plausible(names, r, depth+1))] = g.plausible(values, r, depth+1)
	}
	return object
}

func (g *generator) plausibleArray(s Schema, r *rand.Rand, depth int, full bool) []any {
	low, high := s.size("minItems", "maxItems", maxItems)
	containing := 0
	if s.has("contains") {
		containing, _ = s.size("minContains", "maxContains", maxItems)
		containing = max(containing, 1)
	}
	count := max(low, len(s.tuple()), containing)
	if full && len(s.tuple()) == 0 && (s.vary == nil || r.IntN(2) == 0) {
		count = max(count, 1+r.IntN(3))
	}
	count = min(count, high)
	array := []any{}
	for tries := 0; len(array) < count && tries < 20*count; tries++ {
		item := s.Item(len(array))
		if len(array) < containing {
			item = s.child(s.Name, map[string]any{"allOf": []any{s.keywords["contains"], s.keywords["items"]}})
		}
		value := g.plausible(item, r, depth+1)
		if s.keywords["uniqueItems"] != true || !slices.ContainsFunc(array, func(other any) bool { return jsonvalue.Equal(other, value) }) {
			array = append(array, value)
		}
	}
	return array
}
