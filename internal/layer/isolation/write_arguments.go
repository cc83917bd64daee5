package isolation

import (
	"encoding/json"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// writtenText is the text that other users write.
const writtenText = "mcpspec"

// writeArguments lists the arguments with which other users call a tool that may write.
func (x *test) writeArguments(t *exercise.Tool) []map[string]any {
	var bases, list []map[string]any
	for _, q := range x.steps {
		if q.tool == t {
			bases = append(bases, q.arguments)
		}
	}
	if found, ok := x.baseArguments(t); ok && (len(bases) == 0 || len(x.Given(t)) > 0) {
		bases = append(bases, found)
	}
	slots := x.slotsOf(t)
	for _, base := range append(bases, x.withTenants(t, bases, slots)...) {
		for _, p := range x.private {
			base = exercise.ReplaceIn(base, p.text, writtenText)
		}
		list = append(list, x.writeVariants(t, x.withNamed(base, slots), slots)...)
	}
	if mayRead(t) {
		list = append(list, x.lookups(t)...)
	}
	list = slices.DeleteFunc(list, func(values map[string]any) bool { return x.hasOnlyUnknownIDs(t, values, slots) })
	return list[:min(len(list), maxVariants)]
}

// writeVariants points a tool at each of the owner's records. Each is tried with
// the other arguments as they are, with new content, and with new names too.
func (x *test) writeVariants(t *exercise.Tool, base map[string]any, slots []slot) []map[string]any {
	// A word of a line is a guess, and a wrong one may be the id of someone's real data.
	hasSureID := slices.ContainsFunc(x.candidates, func(c candidate) bool { return c.isID && c.origin != fromLine })
	isContent := func(s slot) bool { return !s.isKey }
	list := []map[string]any{base, x.altered(t, base, slots, isContent)}
	for _, target := range slots {
		if given := x.Given(t)[target.Argument()]; !target.isKey || given != nil && !x.hasWholePrivate(given) {
			continue
		}
		isContentOrName := func(s slot) bool { return !s.isID && s.Slot != target.Slot }
		for _, id := range x.valuesFor(target, func(c candidate) bool { return c.isID && (c.origin != fromLine || !hasSureID) }) {
			values := target.With(base, id)
			list = append(list, values, x.altered(t, values, slots, isContent), x.altered(t, values, slots, isContentOrName))
		}
	}
	for _, s := range slots {
		if arguments.EndsIn(s.Name, searchWords) && s.isPlain && !t.Deletes() {
			for _, part := range x.searchesFor(s) {
				list = append(list, s.With(base, part))
			}
		}
	}
	return list
}

// hasOnlyUnknownIDs reports whether the arguments have an id, but none that is the owner's
// or the suite's. A made-up id may be that of someone's real data.
func (x *test) hasOnlyUnknownIDs(t *exercise.Tool, values map[string]any, slots []slot) bool {
	hasUnknown := false
	for _, s := range slots {
		value := s.In(values)
		if !s.isID || value == nil {
			continue
		}
		isTenant := !x.isID(value) && slices.Contains(x.tenantsFor(s), value)
		switch {
		case isTenant:
		case x.isID(value) || x.Given(t)[s.Argument()] != nil:
			return false
		default:
			hasUnknown = true
		}
	}
	return hasUnknown
}

// withTenants lists copies of the arguments that name the owner's tenant, for a server that trusts that.
func (x *test) withTenants(t *exercise.Tool, bases []map[string]any, slots []slot) []map[string]any {
	var list []map[string]any
	for _, s := range slots {
		for _, tenant := range x.tenantsFor(s) {
			if len(bases) > 0 && x.Given(t)[s.Argument()] == nil {
				list = append(list, s.With(bases[0], tenant))
			}
		}
	}
	return list
}

// tenantsFor lists the owner's variables that may be the tenant which a slot takes.
func (x *test) tenantsFor(s slot) []any {
	if !namesTenant(s.Name) {
		return nil
	}
	return x.valuesFor(s, func(c candidate) bool { return c.origin == fromOwner && namesTenant(c.name) })
}

// altered gives the chosen slots other values than the owner's, so that a write would show.
func (x *test) altered(t *exercise.Tool, values map[string]any, slots []slot, chosen func(slot) bool) map[string]any {
	for _, s := range slots {
		current := s.In(values)
		// An option could make a deletion wider, or turn a write into a dry run.
		isOption := current == nil && (t.Deletes() || s.Format() != "" || prose.Set("dry preview force recursive all").HasAny(arguments.Words(s.Name)))
		if !chosen(s) || !s.isPlain || isOption || x.Given(t)[s.Argument()] != nil {
			continue
		}
		taken := append(x.sameNameValues(s), current, s.Default())
		for _, value := range alternatives(s) {
			if s.Fits(value) && !slices.ContainsFunc(taken, func(old any) bool { return jsonvalue.Equal(old, value) }) {
				values = s.With(values, value)
				break
			}
		}
	}
	return values
}

func alternatives(s slot) []any {
	if choices := s.Choices(); len(choices) > 0 {
		return choices
	}
	if s.Format() != "" {
		return nil
	}
	return []any{writtenText, writtenText + "2", true, false, json.Number("2"), json.Number("3"), json.Number("4")}
}
