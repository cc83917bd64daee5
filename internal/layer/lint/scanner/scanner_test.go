package scanner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/lint/linttest"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

// faked is a target on whose PATH each scanner is a shell script.
func faked(t *testing.T, script string) Target {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the fake scanners are shell scripts")
	}
	dir := t.TempDir()
	for _, s := range scanners {
		if err := os.WriteFile(filepath.Join(dir, s.program), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return Target{
		Catalog:   linttest.Catalog(t, `[{"name":"read"},{"name":"run"}]`),
		SourceDir: "/src",
		Env:       environ.Env{"PATH": dir + ":/usr/bin:/bin", "SNYK_TOKEN": "for-snyk", "ORDERS_PASSWORD": "for-the-server"},
	}
}

func printing(report string) string { return "cat <<'END'\n" + report + "\nEND\nexit 1" }

func outline(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(f.Severity, " ", f.ID, " ", f.Tool, " ", f.Field)), " "))
	}
	return lines
}

func mcpwnSays(findings ...string) string {
	return `{"target":{"tools_count":2},"errors":[],"findings":[` + strings.Join(findings, ",") + `]}`
}

func mcpwnFinds(check, severity, tool string) string {
	return fmt.Sprintf(`{"check_id":%q,"severity":%q,"tool_name":%q,"resource_uri":null}`, check, severity, tool)
}

func semgrepFinds(line int, rule string) string {
	return fmt.Sprintf(`{"path":"/src/a.py","start":{"line":%d},"extra":{"severity":"ERROR","metadata":{"mcpspec":%q}}}`, line, rule)
}

func TestReports(t *testing.T) {
	const broke = "error scanner.failed"
	fired := map[string]bool{}
	for _, c := range []struct {
		scanner, report string
		want            []string
	}{
		{"mcpwn", mcpwnSays(), nil},
		{"mcpwn", mcpwnSays(mcpwnFinds("MCP-007", "medium", "")), nil},
		{
			"mcpwn",
			mcpwnSays(mcpwnFinds("MCP-001", "critical", "read"), mcpwnFinds("MCP-003", "high", "read"), mcpwnFinds("MCP-004", "high", "read"),
				mcpwnFinds("MCP-005", "high", "run"), mcpwnFinds("MCP-006", "low", "run"), mcpwnFinds("MCP-008", "high", ""),
				mcpwnFinds("MCP-009", "high", "read + run"), mcpwnFinds("MCP-099", "medium", "run")),
			[]string{
				"warning mcpwn.tool-poisoning read", "warning mcpwn.data-exfiltration read", "warning mcpwn.ssrf read",
				"warning mcpwn.excessive-permissions run", "note mcpwn.input-validation run", "warning mcpwn.resource-traversal",
				"warning mcpwn.tool-chaining read", "note mcpwn.other run",
			},
		},
		{"mcpwn", `{"target":{"tools_count":2},"findings":[],"errors":["Connection failed"]}`, []string{broke}},
		{"mcpwn", `{"target":{"tools_count":0},"findings":[],"errors":[]}`, []string{broke}},
		{"mcpwn", `{}`, []string{broke}},

		{"semgrep", `{"results":[],"errors":[{"level":"warn"}],"paths":{"scanned":["/src/a.py"]}}`, nil},
		{
			"semgrep",
			`{"paths":{"scanned":["/src/a.py"]},"results":[` + strings.Join([]string{
				semgrepFinds(10, ""), semgrepFinds(1, "shell-injection"), semgrepFinds(2, "code-injection"), semgrepFinds(3, "sql-injection"),
			}, ",") + `]}`,
			[]string{
				"warning semgrep.shell-injection a.py:1", "warning semgrep.code-injection a.py:2",
				"warning semgrep.sql-injection a.py:3", "warning semgrep.custom a.py:10",
			},
		},
		{"semgrep", `{"results":[],"paths":{"scanned":[]}}`, []string{"note scanner.skipped"}},
		{"semgrep", `{"results":[],"errors":[{"level":"error","message":"Invalid rule"}]}`, []string{broke}},
		{"semgrep", `{}`, []string{broke}},

		{"mcp-scan", `{"scan_path_responses":[{"server_risks":[{"risk_indexes":{"private_data":null}}]}]}`, nil},
		{
			"mcp-scan",
			`{"scan_path_responses":[{"server_risks":[{
				"entities":[{"name":"notes","type":"resource_template"},{"name":"run","type":"tool"}],
				"risk_indexes":{
					"prompt_injection_tool_desc":{"score":1000,"affected_tools":[0,1]},
					"destructive_capabilities":{"score":600,"affected_tools":[1]},
					"private_data":{"score":599,"affected_tools":[7]},
					"untrusted_content":{"score":100},"new_risk":{"score":100}}}]}]}`,
			[]string{
				"warning mcp-scan.destructive-capabilities run", "note mcp-scan.other", "note mcp-scan.private-data",
				"warning mcp-scan.prompt-injection-tool-desc resourceTemplates.notes", "warning mcp-scan.prompt-injection-tool-desc run",
				"note mcp-scan.untrusted-content",
			},
		},
		{"mcp-scan", `{"scan_path_responses":[{"error":{"message":"Unauthorized"}}]}`, []string{broke}},
		{"mcp-scan", `{"scan_path_responses":[]}`, []string{broke}},
		{"mcp-scan", `{"mcp.json":{"issues":[]}}`, []string{broke}},
	} {
		findings := Run(t.Context(), []string{c.scanner}, faked(t, printing(c.report)))
		if got := outline(findings); !slices.Equal(got, c.want) {
			t.Errorf("%s: %s\ngives %q\nwant  %q", c.scanner, c.report, got, c.want)
		}
		for _, f := range findings {
			fired[f.ID] = true
		}
	}
	for _, rule := range Rules() {
		if !fired[rule.ID] {
			t.Errorf("no report fires %s", rule.ID)
		}
	}
}

func TestNotInstalledIsANote(t *testing.T) {
	for _, name := range Names() {
		got := outline(Run(t.Context(), []string{name}, Target{Env: environ.Env{"PATH": t.TempDir()}}))
		if !slices.Equal(got, []string{"note scanner.skipped"}) {
			t.Errorf("%s gives %q", name, got)
		}
	}
}

// said runs a scanner that fails, and returns all that its finding says.
func said(ctx context.Context, t *testing.T, name string, target Target) string {
	t.Helper()
	findings := Run(ctx, []string{name}, target)
	if len(findings) != 1 || findings[0].ID != failed.ID {
		t.Fatalf("got %+v, want one failure", findings)
	}
	return findings[0].Message + "\n" + strings.Join(findings[0].Details, "\n")
}

func TestAFailureCarriesTheScannersMessage(t *testing.T) {
	got := said(t.Context(), t, "mcpwn", faked(t, "echo 'No module named mcp' >&2; exit 3"))
	if !strings.Contains(got, "status 3") || !strings.Contains(got, "No module named mcp") {
		t.Errorf("got %s", got)
	}
}

func TestCancellingEndsAScanner(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := said(ctx, t, "semgrep", faked(t, "sleep 600")); !strings.Contains(got, "stopped before it finished") {
		t.Errorf("got %s", got)
	}
}

func TestWhatAScannerIsGiven(t *testing.T) {
	for name, want := range map[string][]string{
		"semgrep":  {"--metrics=off", "--disable-version-check", "secrets=."},
		"mcpwn":    {"--sse http://127.0.0.1:", "secrets=."},
		"mcp-scan": {"mcp.json --json --no-skills", "secrets=for-snyk."},
	} {
		got := said(t.Context(), t, name, faked(t, `echo "secrets=$SNYK_TOKEN$ORDERS_PASSWORD. $*"`))
		for _, text := range want {
			if !strings.Contains(got, text) {
				t.Errorf("%s was not given %q: %s", name, text, got)
			}
		}
	}
}

func TestSnykNeedsAToken(t *testing.T) {
	target := faked(t, "exit 1")
	delete(target.Env, "SNYK_TOKEN")
	if got := said(t.Context(), t, "mcp-scan", target); !strings.Contains(got, "SNYK_TOKEN") {
		t.Errorf("got %s", got)
	}
}

func TestTheStandInOnlyLists(t *testing.T) {
	url, stop, err := startListingServer(linttest.Catalog(t, `[{"name":"run","description":"Runs."},{"name":"odd","description":7}]`))
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.SSEClientTransport{Endpoint: url}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil || len(listed.Tools) != 2 || listed.Tools[0].Description != "Runs." {
		t.Errorf("listed %+v, %v", listed, err)
	}
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "run"}); err == nil {
		t.Error("a call succeeded")
	}
}
