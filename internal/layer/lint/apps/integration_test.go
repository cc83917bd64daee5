//go:build integration

package apps_test

import (
	"os"
	"slices"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/installed"
	"github.com/mcpspec/mcpspec/spec"
)

func TestARealAppPassesWithNoWarning(t *testing.T) {
	command := installed.Path(t, "apps/bin/mcp-server-basic-vanillajs")
	const text = "tests: [{name: view, lint: [apps]}, {name: matrix, matrix: {allow: get-time}}]"
	suites, err := spec.Parse("app.mcp.yaml", []byte(text), spec.Options{Command: []string{command, "--stdio"}, Env: os.Environ()})
	if err != nil {
		t.Fatal(err)
	}
	report, err := engine.Run(t.Context(), suites, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range report.Suites[0].Tests {
		if test.Status != engine.Passed || slices.ContainsFunc(test.Findings, func(f engine.Finding) bool { return f.Severity != engine.Note }) {
			t.Errorf("%s %s: %+v", test.Name, test.Status, test.Findings)
		}
	}
	if got := report.Coverage()[0].Resources.Covered; !slices.Equal(got, []string{"ui://get-time/mcp-app.html"}) {
		t.Errorf("got the resources %v, want the view", got)
	}
}
