// Package linttest runs the examples by which lint rules are tested.
package linttest

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

// Examples are declarations, as Catalog reads them, for one rule.
type Examples struct {
	// Errors, Warnings and Notes fire the rule and that is the highest severity.
	Errors, Warnings, Notes []string
	// NearMisses do not fire it.
	NearMisses []string
	// Field is where the first finding of the first example points.
	Field string
}

// Check runs each rule on its examples, and fails for a rule that lacks either
// one that fires it or a near miss.
func Check(t *testing.T, rules []pass.Rule, examples map[string]Examples) {
	t.Helper()
	for id := range examples {
		if !slices.ContainsFunc(rules, func(rule pass.Rule) bool { return rule.ID == id }) {
			t.Errorf("there are examples for %s, but no such rule", id)
		}
	}
	for _, rule := range rules {
		t.Run(rule.ID, func(t *testing.T) { checkRule(t, rule, examples[rule.ID]) })
	}
}

func checkRule(t *testing.T, rule pass.Rule, e Examples) {
	t.Helper()
	run := func(source string) []finding.Finding {
		return pass.Run(pass.NewServer(Catalog(t, source), ""), []pass.Rule{rule})
	}
	firing := slices.Concat(e.Errors, e.Warnings, e.Notes)
	if len(firing) == 0 || len(e.NearMisses) == 0 {
		t.Fatal("a rule needs an example that fires it and a near miss that does not")
	}
	if found := run(firing[0]); len(found) > 0 && found[0].Field != e.Field {
		t.Errorf("field is %s, want %s", found[0].Field, e.Field)
	}
	for want, sources := range map[finding.Severity][]string{
		finding.Error: e.Errors, finding.Warning: e.Warnings, finding.Note: e.Notes, finding.Off: e.NearMisses,
	} {
		for _, source := range sources {
			if found := run(source); HighestSeverity(found) != want {
				t.Errorf("%.300s\nis %s, want %s: %+v", source, HighestSeverity(found), want, found)
			}
		}
	}
}

// HighestSeverity is the highest severity among the findings, or Off if there are none.
func HighestSeverity(findings []finding.Finding) finding.Severity {
	highest := finding.Off
	for _, f := range findings {
		if f.Severity.Rank() < highest.Rank() {
			highest = f.Severity
		}
	}
	return highest
}

// Catalog reads JSON: one tool, an array of tools, or an object with tools,
// prompts, resources, resourceTemplates and instructions.
func Catalog(tb testing.TB, source string) *catalog.Catalog {
	tb.Helper()
	value, err := jsonvalue.Decode([]byte(source))
	if err != nil {
		tb.Fatalf("%.300s: %v", source, err)
	}
	if tools, ok := value.([]any); ok {
		return &catalog.Catalog{Tools: catalog.Items(tools)}
	}
	if jsonvalue.Get(value, "tools") == nil {
		return &catalog.Catalog{Tools: catalog.Items([]any{value})}
	}
	list := func(key string) []catalog.Item { return catalog.Items(jsonvalue.Array(value, key)) }
	return &catalog.Catalog{
		Instructions: jsonvalue.String(value, "instructions"),
		Tools:        list("tools"), Prompts: list("prompts"), Resources: list("resources"), ResourceTemplates: list("resourceTemplates"),
	}
}

// Input is a tool whose inputSchema is an object with the given further keywords.
func Input(keywords string) string {
	return `{"name":"t","inputSchema":{"type":"object",` + keywords + `}}`
}

// Output is a tool with the given outputSchema.
func Output(schema string) string {
	return `{"name":"t","inputSchema":{"type":"object","properties":{}},"outputSchema":` + schema + `}`
}

// Parameter is a tool with one parameter, p, of the given schema.
func Parameter(schema string) string { return Input(`"properties":{"p":` + schema + `}`) }

// Tool is a tool with a name, a description and the given further members.
func Tool(name, description string, members ...string) string {
	quote := func(text string) string {
		data, _ := jsonvalue.Encode(text)
		return string(data)
	}
	return "{" + strings.Join(append([]string{`"name":` + quote(name), `"description":` + quote(description)}, members...), ",") + "}"
}

// List is a listing of the tools.
func List(tools ...string) string { return "[" + strings.Join(tools, ",") + "]" }
