//go:build integration

package report

import (
	"os"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/installed"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
)

func TestSARIFFitsTheOfficialSchema(t *testing.T) {
	must := func(value any, err error) any {
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	data, err := os.ReadFile(installed.Path(t, "ci-tools/sarif/schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	schema, err := schemacheck.Compile(must(jsonvalue.Decode(data)))
	if err != nil {
		t.Fatal(err)
	}
	reports := []*engine.Report{sample(), everyRule(), {}}
	for _, text := range append([]string{"", "pack:git", "/abs/a b.yaml"}, hostileTexts...) {
		reports = append(reports, filled(text))
	}
	for i, r := range reports {
		violations, err := schema.Validate(must(jsonvalue.Decode([]byte(render(t, "sarif", r, Options{})))))
		if err != nil || len(violations) > 0 {
			t.Errorf("report %d: %v %v", i, violations, err)
		}
	}
}
