package isolation

import (
	"cmp"
	"slices"

	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

var keys = decode.NewKeys("isolation", "others", "private", "allow", "deny", "arguments")

type options struct {
	exercise.Options
	Others, Private []*template.Template
}

func decodeOptions(d *decode.Decoder, n *yamltree.Node, t *suite.Test) any {
	if n.Kind != yamltree.Map {
		d.Errorf(n.Pos, "isolation: want a map such as {others: [other], private: [<<uuid>>]}, got %s", n.Kind)
		return &options{}
	}
	d.Object(n, keys)
	o := &options{Others: decodeTexts(d, n, "others"), Private: decodeTexts(d, n, "private"), Options: exercise.DecodeOptions(d, n)}
	if t.As == nil && len(t.Steps) > 0 && !slices.ContainsFunc(t.Steps, func(s *suite.Step) bool { return s.As == nil }) {
		t.As = t.Steps[0].As
	}
	// A process that an earlier test started may have read its data before the steps stored any.
	t.Session = cmp.Or(t.Session, suite.Fresh)
	d.CheckTest(t, func(v decode.View) { o.check(d, v.After(t.Steps), t) })
	return o
}

func decodeTexts(d *decode.Decoder, n *yamltree.Node, key string) []*template.Template {
	var texts []*template.Template
	for _, item := range d.Some(d.Required(n, key, "isolation"), key) {
		if text := d.NonEmptyText(item, key); text != nil {
			texts = append(texts, text)
		}
	}
	return texts
}

func (o *options) check(d *decode.Decoder, v decode.View, t *suite.Test) {
	owners := v.Constants(t.As)
	for _, other := range o.Others {
		d.CheckAs(v, other)
		for row, name := range v.Constants(other) {
			if name != "" && name == owners[row] {
				d.Errorf(other.Pos(), "the test runs as %s, who owns the private values and cannot be one of others", name)
			}
		}
	}
	for _, value := range o.Private {
		d.CheckTemplates(v, value)
		for _, text := range v.Constants(value) {
			if text != "" && isTooShort(text) {
				d.Errorf(value.Pos(), "this private value is too short: %s", tooShortAdvice)
			}
		}
	}
	o.CheckVariables(d, v)
}

func relies(c *layer.Case, declared *catalog.Catalog) layer.Reliance {
	return sharedRules.Reliance(c, declared.Tools, c.Options.(*options).Options)
}
