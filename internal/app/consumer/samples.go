package consumer

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
	"github.com/mcpspec/mcpspec/matchers"
)

// field reports a field that the suite reads and a schema does not list.
func (c *caseCheck) field(id string, of jsontype.Type, name string, presence jsontype.Presence, pos yamltree.Pos) {
	path, key := jsonvalue.KeyPath(of.Path, name), "outputSchema"
	if strings.HasPrefix(of.Path, suite.VarArguments) {
		key = "inputSchema"
	}
	switch {
	case of.Owner == "" || presence == jsontype.Listed:
	case c.server.tools.Find(of.Owner).Object(key) == nil:
		c.unchecked(pos, "the result fields of %s, which has no output schema", of.Owner)
	case presence == jsontype.Unknown || presence == jsontype.Tolerated && key == "inputSchema":
		c.unchecked(pos, "the fields within %s of %s, which its schema leaves open", of.Path, of.Owner)
	case c.server.mayIgnoreField(of.Owner, key, name):
		c.unchecked(pos, "the contract may leave out %s of %s", path, of.Owner)
	case of.Kinds()&jsontype.Object == 0:
		c.otherType(id, of, "an object with "+name, pos)
	default:
		c.add(newf(id, "Tool %s has no %s%s", of.Owner, path, suggest.Hint(name, of.Fields())).About(of.Owner).With(listed(of)), pos)
	}
}

// otherType reports a value that a schema types otherwise than the suite needs.
func (c *caseCheck) otherType(id string, of jsontype.Type, wanted string, pos yamltree.Pos) {
	c.add(newf(id, "Tool %s types %s otherwise: want %s, and its schema has %s", of.Owner, of.Path, wanted, of).About(of.Owner), pos)
}

// A sampleCheck holds one sample to the type of what it is compared with.
type sampleCheck struct {
	*caseCheck
	id string
	// node is where the sample is written, and pos the place to point at if that is nil.
	node *yamltree.Node
	pos  yamltree.Pos
	// values is set if they count and not only types, and exact if no other field may be there.
	values, exact bool
	// snapshot is set if the sample is one.
	snapshot *suite.Golden
}

func (c *caseCheck) sample(s *suite.Sample, result jsontype.Type) {
	check := sampleCheck{
		caseCheck: c, id: "result." + string(s.Matcher), pos: s.Pos,
		values: s.Matcher != suite.ContainsFields && s.Matcher != suite.ExactFields,
		exact:  s.Matcher != suite.ContainsFields && s.Matcher != suite.Contains,
	}
	switch {
	case s.Schema != nil:
		budget := maxComparisons
		check.schema(jsontype.FromSchema(s.Schema.Source(), "", ""), result, &budget)
	case s.Snapshot != nil:
		saved, err := golden.ReadSnapshot(s.Snapshot.File)
		if err != nil {
			c.unchecked(s.Snapshot.Pos, "the snapshot, which cannot be read: %v", err)
			return
		}
		check.snapshot, check.pos = s.Snapshot, s.Snapshot.Pos
		check.walk(nil, saved["result"], result)
	case s.Value != nil:
		sample := s.Value.Outline(c.vars)
		placeholder, _ := sample.(matchers.Placeholder)
		if readsText := placeholder.IsText() || check.values && isText(sample); !readsText {
			check.node = s.Value.Node
			check.walk(nil, sample, result)
		}
	}
}

// isText reports whether a sample may be one string.
func isText(sample any) bool {
	_, isPlaceholder := sample.(matchers.Placeholder)
	return !isPlaceholder && jsontype.Of(sample).Kinds()&jsontype.String != 0
}

func (s sampleCheck) at(path golden.Path) yamltree.Pos {
	if s.node == nil {
		return s.pos
	}
	return step.Position(s.node, matchers.Path(path))
}

func (s sampleCheck) ignores(path golden.Path) bool {
	if s.snapshot == nil {
		return false
	}
	_, ignored := golden.Descend(golden.WithinResult(s.snapshot.IgnorePaths), path)
	return ignored
}

func (s sampleCheck) walk(path golden.Path, sample any, t jsontype.Type) {
	if t.Owner == "" || sample == nil && !s.values || s.ignores(path) {
		return
	}
	want := s.typeOf(sample)
	array, isArray := sample.([]any)
	if isArray {
		want = jsontype.Named("array")
	}
	if want.Excludes(t) {
		s.otherType(s.id, t, want.String(), s.at(path))
		return
	}
	if !s.values {
		array = array[:min(len(array), 1)]
	}
	for i, element := range array {
		s.walk(path.Index(i), element, t.Element())
	}
	object, isObject := sample.(map[string]any)
	for _, name := range jsonvalue.Keys(object) {
		if !s.ignores(path.Key(name)) {
			field, presence := t.Field(name)
			s.field(s.id, t, name, presence, s.at(path.Key(name)))
			s.walk(path.Key(name), object[name], field)
		}
	}
	for _, name := range t.Required() {
		if _, has := object[name]; isObject && s.exact && !has && !s.ignores(path.Key(name)) {
			s.extra(t, name, s.at(path))
		}
	}
}

func (s sampleCheck) extra(t jsontype.Type, name string, pos yamltree.Pos) {
	s.add(newf(s.id, "Tool %s always returns %s, which the sample does not allow", t.Owner, jsonvalue.KeyPath(t.Path, name)).About(t.Owner), pos)
}

// typeOf is the type of the values that a sample accepts.
func (s sampleCheck) typeOf(sample any) jsontype.Type {
	switch sample := sample.(type) {
	case matchers.Placeholder:
		if sample.IsText() {
			return jsontype.Named("string")
		}
		// The other kinds have the names of JSON Schema, and <<any>> has none.
		return jsontype.Named(strings.Trim(strings.TrimPrefix(sample.String(), "<<any"), ".>"))
	case jsontype.Type:
		return sample
	case string:
		if s.snapshot != nil && (len(s.snapshot.Replacements) > 0 || strings.Contains(sample, secret.Masked)) {
			return jsontype.Named("string")
		}
	}
	if !s.values {
		return jsontype.Named(jsonvalue.Type(sample))
	}
	return jsontype.Of(sample)
}

// maxComparisons bounds the comparison of two schemas, which may both refer to themselves.
const maxComparisons = 1000

// schema holds the schema that a test wants of a result to the tool's own.
func (s sampleCheck) schema(want, t jsontype.Type, budget *int) {
	*budget--
	if *budget < 0 || t.Owner == "" || strings.Count(t.Path, ".") > maxDepth {
		return
	}
	if want.Excludes(t) {
		s.otherType(s.id, t, want.String(), s.pos)
		return
	}
	required := want.Required()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(required, want.Fields())))) {
		wanted, _ := want.Field(name)
		field, presence := t.Field(name)
		if slices.Contains(required, name) {
			s.field(s.id, t, name, presence, pointAt(s.pos, name))
		}
		if presence == jsontype.Listed && !want.IsUnion() {
			s.schema(wanted, field, budget)
		}
	}
	for _, name := range t.Required() {
		if _, presence := want.Field(name); want.IsClosed() && presence == jsontype.Lacking {
			s.extra(t, name, s.pos)
		}
	}
	if want.Kinds()&^jsontype.Null == jsontype.Array {
		s.schema(want.Element(), t.Element(), budget)
	}
}
