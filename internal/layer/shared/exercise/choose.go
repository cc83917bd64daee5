package exercise

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// The sources of a value that are neither a tool nor a schema.
const (
	FromSuite       = "arguments"
	fromCandidates  = "candidates"
	fromDescription = "description"
	fromTmpdir      = "tmpdir"
	fromListener    = "our listener"
)

// These limit how deep, and in how many properties, an object is filled with the server's values.
const (
	maxNesting = 2
	maxNested  = 10
)

// A Choice is a value for an argument, and where it came from.
type Choice struct {
	Name   string
	Value  any
	Source string
	// Guess says that the value may be wrong, so an error does not prove the tool broken.
	Guess bool

	// The rest is set only for a value that the server returned.
	seen       *seenValue
	match      match
	confidence Confidence
}

// choices lists the values to try for an argument, the likeliest first. Those
// that go with the values chosen so far are likelier.
func (f *Finder) choices(t *Tool, schema arguments.Schema, chosen []Choice, depth int) []Choice {
	example, origin := schema.Example()
	if origin == arguments.FromConst {
		return []Choice{{Value: example, Source: string(origin)}}
	}
	composite := origin == arguments.Invented && depth < maxNesting
	if composite && schema.Type() == "object" {
		return []Choice{f.object(t, schema, chosen, depth), {Value: example, Source: string(origin), Guess: true}}
	}
	if composite && schema.Type() == "array" {
		if list := f.choices(t, schema.Item(0), chosen, depth+1); schema.Fits([]any{list[0].Value}) {
			for i := range list {
				list[i].Value, list[i].Guess = []any{list[i].Value}, true
			}
			return list
		}
	}
	list := f.serverChoices(t, schema, chosen)
	if role := t.RoleOf(schema); role == Path || role == Destination {
		// Any line of a result is a weak match for a path, so try tmpdir first.
		paths := f.paths(t, schema)
		likeliest := min(len(paths), 1)
		list = append(insertBeforeWeak(list, paths[:likeliest]...), paths[likeliest:]...)
	}
	if t.keepsData() && origin == arguments.Invented && !t.IsExecutable(schema.Name) {
		list = insertBeforeWeak(list, mentioned(schema)...)
	}
	// A schema's example is still a guess: the thing that it names need not exist.
	declared := Choice{Value: example, Source: string(origin), Guess: origin == arguments.Invented || origin == arguments.FromExamples}
	if origin == arguments.Invented {
		list = append(list, declared)
	} else {
		list = insertBeforeWeak(list, declared)
	}
	for _, value := range schema.Choices() {
		list = append(list, Choice{Value: value, Source: string(arguments.FromEnum)})
	}
	var distinct []Choice
	for _, c := range list {
		if len(distinct) < maxTries && !hasValue(distinct, c.Value) {
			distinct = append(distinct, c)
		}
	}
	return distinct
}

// object makes an object of the likeliest value for each required property.
func (f *Finder) object(t *Tool, schema arguments.Schema, chosen []Choice, depth int) Choice {
	example, _ := schema.Example()
	object, sources := jsonvalue.Object(example), []string(nil)
	required := schema.Required()
	for _, name := range required[:min(len(required), maxNested)] {
		choice := f.choices(t, schema.Property(name), chosen, depth+1)[0]
		object[name], chosen = choice.Value, append(slices.Clip(chosen), choice)
		if !slices.Contains(sources, choice.Source) {
			sources = append(sources, choice.Source)
		}
	}
	return Choice{Value: object, Source: cmp.Or(strings.Join(sources, " + "), string(arguments.Invented)), Guess: true}
}

// insertBeforeWeak inserts choices before the first weak match.
func insertBeforeWeak(list []Choice, choices ...Choice) []Choice {
	if at := slices.IndexFunc(list, func(c Choice) bool { return c.match == weakMatch }); at >= 0 {
		return slices.Insert(list, at, choices...)
	}
	return append(list, choices...)
}

var mention = lazy.Regexp(`(?:^|[\s(])['"` + "`" + `]([\w][\w./-]*)['"` + "`" + `]|(?:e\.g\.,?|such as|for example,?) ([\w](?:[\w./-]*\w)?)(?:[,.)]|$| or )`)

// mentioned lists the values that an argument's description quotes, or gives as examples.
func mentioned(schema arguments.Schema) []Choice {
	var list []Choice
	for _, match := range mention().FindAllStringSubmatch(schema.Description(), 2) {
		if value, ok := Convert(match[1]+match[2], schema); ok {
			list = append(list, Choice{Value: value, Source: fromDescription, Guess: true})
		}
	}
	return list
}

// ServerValues lists the values that the server has returned under an argument's name, the best first.
func (f *Finder) ServerValues(t *Tool, schema arguments.Schema) []any {
	var values []any
	for _, c := range f.serverChoices(t, schema, nil) {
		if c.match > weakMatch {
			values = append(values, c.Value)
		}
	}
	return values
}

// serverChoices lists the server's values that match an argument, the best first.
func (f *Finder) serverChoices(t *Tool, schema arguments.Schema, chosen []Choice) []Choice {
	role, name := t.RoleOf(schema), arguments.Words(schema.Name)
	// Never pass on a path that could be overwritten, an address or a command.
	if needsSafeValue(role) || t.IsExecutable(schema.Name) {
		return nil
	}
	subject := t.subject()
	want := fieldOf(name, subject)
	onlyOurs := f.ProtectData && !t.keepsData()
	var list []Choice
	for i := range f.seen {
		v := &f.seen[i]
		if v.from == t || onlyOurs && !v.created {
			continue
		}
		match := v.match(t, name, want)
		// An id of the wrong kind may still be the id of something that is then changed.
		if match == noMatch || match == weakMatch && t.Effect > MayWrite {
			continue
		}
		if value, ok := Convert(v.value, schema); ok {
			list = append(list, Choice{Value: value, Source: v.from.Name(), Guess: true, seen: v, match: match, confidence: v.confidence(match, want, subject)})
		}
	}
	rank := func(c Choice) []int {
		together := 0
		for _, other := range chosen {
			if other.seen != nil && other.seen.call == c.seen.call {
				together += 1 + boolInt(other.seen.record == c.seen.record)
			}
		}
		// Prefer to change or delete what this run created.
		return []int{boolInt(c.match > weakMatch), boolInt(c.seen.isCandidate), together, boolInt(t.Effect != Reads && c.seen.created), int(c.match)}
	}
	slices.SortStableFunc(list, func(a, b Choice) int { return slices.Compare(rank(b), rank(a)) })
	return shortlist(list)
}

// shortlist keeps the first distinct values, and leaves two tries for those from the schema.
func shortlist(list []Choice) []Choice {
	var kept []Choice
	for _, c := range list {
		// One source may list only stale things, so keep the last place for another.
		crowded := len(kept) == maxTries-3 && !slices.ContainsFunc(kept, func(k Choice) bool { return k.Source != c.Source })
		if !crowded && !hasValue(kept, c.Value) {
			kept = append(kept, c)
		}
		if len(kept) == maxTries-2 {
			break
		}
	}
	return kept
}

func hasValue(list []Choice, value any) bool {
	return slices.ContainsFunc(list, func(c Choice) bool { return jsonvalue.Equal(c.Value, value) })
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Convert gives an id the type that the schema wants, as 7 for "7".
func Convert(value any, schema arguments.Schema) (any, bool) {
	kind := schema.Type()
	switch v := value.(type) {
	case json.Number:
		if kind == "string" {
			value = string(v)
		}
	case string:
		if n, err := jsonvalue.Decode([]byte(v)); err == nil && (kind == "integer" || kind == "number") {
			value = n
		}
	}
	return value, kind != "object" && kind != "array" && schema.Fits(value)
}
