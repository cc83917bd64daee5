package contract

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"

	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
)

// References can make a comparison far larger than the two schemas.
const (
	maxSchemaSteps = 200_000
	maxSchemaDepth = 500
)

// A flow is the direction of a schema's values: into the tool or out of it.
type flow struct {
	name, memberNoun string
	// breaking is the effect that breaks callers.
	breaking effect
}

var (
	input  = flow{"input", "parameter", narrows}
	output = flow{"output", "field", widens}
)

// schemas grades the differences between two versions of a tool's schema.
func (d *differ) schemas(at golden.Path, f flow, before, after any) {
	shared := &comparison{flow: f, before: newVersion(before, after), after: newVersion(after, before), open: map[nodePair]*visit{}}
	s := schemaDiffer{comparison: shared, done: map[nodePair]*visit{}}
	s.compare(at, before, after)
	s.unusedDefinitions(at)
	switch {
	case s.exhausted():
		s.edits = []edit{{at: at, effect: ungraded, message: "changed, and is too complex to compare"}}
	case len(s.edits) == 0 && len(indexedRefs(before)) == 0 && !jsonvalue.Equal(withoutEmptyLists(before), withoutEmptyLists(after)):
		// With indexed references, order alone may be what differs.
		s.add(at, harmless, "restructured, with the same meaning")
	}
	for _, e := range s.edits {
		if e.effect == narrows || e.effect == widens {
			e.message += " (" + f.name + map[effect]string{narrows: " narrowed)", widens: " widened)"}[e.effect]
			e.effect = map[bool]effect{true: breaks, false: harmless}[e.effect == f.breaking]
		}
		d.edits = append(d.edits, e)
	}
}

// withoutEmptyLists drops the lists that say nothing, which ignoring their
// only member leaves behind.
func withoutEmptyLists(root any) any {
	root = secret.Rewrite(root, unchanged)
	eachSchema(root, rootPointer, func(schema map[string]any, _ func() string) {
		for _, keyword := range []string{"properties", "required", "$defs", "definitions"} {
			if len(jsonvalue.Object(schema, keyword))+len(jsonvalue.Array(schema, keyword)) == 0 {
				delete(schema, keyword)
			}
		}
	})
	return root
}

// A comparison is what a schemaDiffer shares with its dry runs.
type comparison struct {
	flow
	before, after   *version
	steps, repeated int
	// open holds the visits in progress, and cycles those of them that a
	// recursive schema has led back to.
	open   map[nodePair]*visit
	cycles []*visit
}

func (c *comparison) exhausted() bool { return c.steps > maxSchemaSteps }

type schemaDiffer struct {
	differ
	*comparison
	done map[nodePair]*visit
}

// dryRun compares two subschemas without recording the result.
func (s *schemaDiffer) dryRun(at golden.Path, before, after any) []edit {
	t := schemaDiffer{comparison: s.comparison, done: map[nodePair]*visit{}}
	t.compare(at, before, after)
	return t.edits
}

// compatible reports whether none of the edits breaks callers.
func (c *comparison) compatible(edits []edit) bool {
	return !slices.ContainsFunc(edits, func(e edit) bool { return e.effect == c.breaking || e.effect == breaks || e.effect == ungraded })
}

func (s *schemaDiffer) compare(at golden.Path, before, after any) {
	s.steps++
	if len(s.open) > maxSchemaDepth {
		s.steps += maxSchemaSteps
	}
	if s.before.isFalse(before) {
		before = false
	}
	if s.after.isFalse(after) {
		after = false
	}
	was, wasSchema := asSchema(before)
	is, isSchema := asSchema(after)
	switch {
	case s.exhausted():
	case wasSchema && isSchema:
		s.visit(at, was, is)
	case before == false && isSchema:
		s.changed(at, widens, before, after)
	case wasSchema && after == false:
		s.changed(at, narrows, before, after)
	default:
		s.changed(at, ungraded, before, after)
	}
}

// asSchema reads true, and the lack of a schema, as {}.
func asSchema(value any) (map[string]any, bool) {
	if value == true || isAbsent(value) {
		return map[string]any{}, true
	}
	schema, ok := value.(map[string]any)
	return schema, ok
}

// normalForms leaves a combinator unfolded in one version if it cannot be folded
// in the other, so that their branches can be paired.
func (s *schemaDiffer) normalForms(before, after map[string]any) (was, is map[string]any) {
	was, is = s.before.normal(before), s.after.normal(after)
	keep := slices.DeleteFunc(slices.Clone(combinators), func(keyword string) bool { return has(was, keyword) == has(is, keyword) })
	return s.before.normal(before, keep...), s.after.normal(after, keep...)
}

func (s *schemaDiffer) keywords(at golden.Path, before, after map[string]any) {
	first := len(s.edits)
	before, after = s.normalForms(before, after)
	before, after = s.alignUnions(at, before, after)
	before, after = alignIntegers(before, after)
	s.malformed(at, before, after)
	s.unevaluated(at, before, after)
	retyped := s.types(at, before, after)
	// When a type is added or removed, its keywords need no report of their own.
	applies := func(keyword string) bool {
		return !retyped || appliesTo(typesOf(before), keyword) && appliesTo(typesOf(after), keyword)
	}
	s.choices(at, before, after)
	if applies("minimum") {
		s.ranges(at, before, after)
	}
	if applies("properties") {
		s.properties(at, before, after)
	}
	for _, keyword := range keysOfBoth(before, after) {
		if applies(keyword) {
			s.keyword(at.Key(keyword), keyword, member(before, keyword), member(after, keyword))
		}
	}
	s.redeclared(at, before, s.edits[first:])
}

// unusedDefinitions reports changes that no $ref leads to. They do not change
// which values are valid, but the model still reads them.
func (s *schemaDiffer) unusedDefinitions(at golden.Path) {
	indexed := indexedRefs(s.after.root)
	usedBefore, _ := s.before.used()
	usedAfter, complete := s.after.used()
	isUsed := func(used map[schemacheck.ID]bool, definition any) bool {
		return !isAbsent(definition) && used[schemacheck.Identify(jsonvalue.Object(definition))]
	}
	for i, keyword := range definitionKeys {
		before, after := jsonvalue.Object(s.before.root, keyword), jsonvalue.Object(s.after.root, keyword)
		// The definitions may have moved from one keyword to the other.
		otherBefore, otherAfter := jsonvalue.Object(s.before.root, definitionKeys[1-i]), jsonvalue.Object(s.after.root, definitionKeys[1-i])
		if before == nil && otherAfter == nil {
			before = otherBefore
		} else if after == nil && otherBefore == nil && otherAfter != nil {
			continue
		}
		for _, name := range keysOfBoth(before, after) {
			ref := "#" + schemacheck.Subschema{Keyword: keyword, Name: name, Named: true}.Pointer()
			was, is, here := member(before, name), member(after, name), at.Key(keyword).Key(name)
			switch {
			case jsonvalue.Equal(was, is), isUsed(usedAfter, is), isUsed(usedBefore, was) && isAbsent(is):
			case !complete:
				s.changed(here, ungraded, was, is)
			case slices.ContainsFunc(indexed, func(r string) bool { return strings.HasPrefix(r, ref+"/") }):
				s.compare(here, was, is)
			default:
				s.add(here, rewords, "unused definition changed", changedWords(asText(was), asText(is))...)
			}
		}
	}
}
