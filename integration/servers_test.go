//go:build integration

// Package integration runs suites against servers that others wrote.
// scripts/install-servers installs them.
package integration

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/spec"
)

// run returns the results of one suite, without their notes.
func run(t *testing.T, suites []*spec.Suite, err error) []*engine.TestResult {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	report, err := engine.Run(t.Context(), suites, engine.Options{})
	if err != nil || len(report.Suites) != 1 {
		t.Fatalf("got the report %+v and the error %v, want one suite", report, err)
	}
	for _, test := range report.Suites[0].Tests {
		test.Findings = slices.DeleteFunc(test.Findings, func(f engine.Finding) bool { return f.Severity == engine.Note })
	}
	return report.Suites[0].Tests
}

func TestSuitesPassWithNoWarning(t *testing.T) {
	t.Parallel()
	for file, profiles := range map[string][]string{
		"everything.mcp.yaml": {"stdio", "http", "sse"},
		"fastmcp.mcp.yaml":    {"stdio", "http"},
		"tasks.mcp.yaml":      {"stdio", "http"},
	} {
		for _, profile := range profiles {
			t.Run(file+"/"+profile, func(t *testing.T) {
				t.Parallel()
				suites, err := spec.Load([]string{file}, spec.Options{Env: os.Environ(), Profiles: []string{profile}})
				for _, test := range run(t, suites, err) {
					if test.Status != engine.Passed || len(test.Findings) > 0 {
						t.Errorf("%s [%s] %s: %+v", test.Name, test.Variant, test.Status, test.Findings)
					}
				}
			})
		}
	}
}

// TestWrongExpectationsFail puts tests that must fail in the place of a suite's
// own. Each is named for the finding that it must have.
func TestWrongExpectationsFail(t *testing.T) {
	t.Parallel()
	for file, tests := range map[string]string{
		"everything.mcp.yaml": `
  - {name: mcp.protocol.revision, protocol: 2026-07-28}
  - {name: mcp.tools.contains, tool: get_sum}
  - {name: mcp.tool.arguments, tool: echo, arguments: {message: a, mesage: b}}
  - {name: mcp.tool.isError, tool: get-sum, arguments: {a: 1}}
  - {name: result.contains, tool: get-structured-content, arguments: {location: Chicago}, result: {contains: {humidity: "82"}}}`,
		"fastmcp.mcp.yaml": `
  - {name: mcp.tool.isError, protocol: newest, tool: get_note, arguments: {id: 0}}
  - {name: result.equals, protocol: newest, tool: count_up, arguments: {start: 9007199254740992, steps: 1}, result: {equals: {result: 9007199254740992}}}`,
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			head, _, _ := strings.Cut(string(data), "\ntests:")
			suites, err := spec.Parse(file, []byte(head+"\ntests:"+tests), spec.Options{Env: os.Environ()})
			for _, test := range run(t, suites, err) {
				if test.Status != engine.Failed || len(test.Findings) != 1 || test.Findings[0].ID != test.Name {
					t.Errorf("%s [%s] %s: %+v", test.Name, test.Variant, test.Status, test.Findings)
				}
			}
		})
	}
}
