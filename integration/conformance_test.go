//go:build integration

package integration

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/spec"
)

func TestMinimalServersGetNoWarning(t *testing.T) {
	t.Parallel()
	const python = "../.cache/servers/python/bin/python "
	for _, command := range []string{"node minimal/server.cjs", python + "minimal/high_level.py", python + "minimal/low_level.py"} {
		for _, profile := range []string{"stdio", "http"} {
			t.Run(path.Base(command)+"/"+profile, func(t *testing.T) {
				t.Parallel()
				text := `
server: {command: ` + command + `, env: {NODE_PATH: ../.cache/servers/node/node_modules}, startTimeout: 2m}
profiles:
  stdio:
  http: {server: {args: <<port>>, url: "http://127.0.0.1:<<port>>/mcp"}}
tests:
  - {name: conformance, conformance: true}
  - {name: a call, tool: add, arguments: {a: 1, b: 2}, assert: text == "3"}`
				suites, err := spec.Parse("minimal.mcp.yaml", []byte(text), spec.Options{Env: os.Environ(), Profiles: []string{profile}})
				for _, test := range run(t, suites, err) {
					if test.Status != engine.Passed || len(test.Findings) > 0 {
						t.Errorf("%s %s: %+v", test.Name, test.Status, test.Findings)
					}
				}
			})
		}
	}
}

// Each of these errors was read against the specification; docs/conformance.md lists them.
func TestConformanceRaisesOnlyTrueErrors(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, profile, errors string }{
		{"everything.mcp.yaml", "stdio", ""},
		{"everything.mcp.yaml", "http", "protocol.http-origin protocol.session-ended"},
		{"everything.mcp.yaml", "sse", "protocol.http-origin"},
		{"fastmcp.mcp.yaml", "stdio", ""},
		{"fastmcp.mcp.yaml", "http", ""},
	} {
		t.Run(c.file+"/"+c.profile, func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(c.file)
			if err != nil {
				t.Fatal(err)
			}
			server, _, _ := strings.Cut(string(data), "\ntests:")
			server, _, _ = strings.Cut(server, "\ndefaults:")
			text := server + "\ntests: [{name: conformance, conformance: true}, {name: lint, lint: true}]"
			suites, err := spec.Parse(c.file, []byte(text), spec.Options{Env: os.Environ(), Profiles: []string{c.profile}})
			var ids []string
			for _, test := range run(t, suites, err) {
				for _, f := range test.Findings {
					if f.Severity == engine.Error {
						ids = append(ids, f.ID)
					}
				}
			}
			if got := strings.Join(slices.Compact(ids), " "); got != c.errors {
				t.Errorf("got the errors %q, want %q", got, c.errors)
			}
		})
	}
}
