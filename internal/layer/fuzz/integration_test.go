//go:build integration

package fuzz_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/installed"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

const bothLayers = `
tests:
  - {name: matrix, matrix: {allow: "*"}}
  - {name: fuzz, fuzz: {allow: "*", seed: 1, runs: 40}}
`

// realLab has the environment, with what scripts/install-packs adds to it.
func realLab(t *testing.T) *suitetest.Lab {
	t.Helper()
	l := &suitetest.Lab{T: t, Ctx: t.Context(), Dir: t.TempDir()}
	l.LogFile = filepath.Join(l.Dir, "server.log")
	l.LoadOptions.Env = append(os.Environ(), "PATH="+installed.OnPATH(t, "packs/bin/uvx"))
	return l
}

func TestMatrixAndFuzzAccuseNoReferenceServer(t *testing.T) {
	const common = `
server:
  cwd: <<tmpdir>>
  inheritEnv: false
  startTimeout: 3m
`
	for name, server := range map[string]struct {
		yaml     string
		resolved float64
	}{
		"filesystem": {resolved: 14, yaml: `
  command: npx -y @modelcontextprotocol/server-filesystem@2026.8.31 <<tmpdir>>
  env: {DO_NOT_TRACK: "1", NPM_CONFIG_PREFER_OFFLINE: "true"}
  files: {notes/a.txt: alpha}`},
		"memory": {resolved: 9, yaml: `
  command: npx -y @modelcontextprotocol/server-memory@2026.8.31
  env: {DO_NOT_TRACK: "1", NPM_CONFIG_PREFER_OFFLINE: "true", MEMORY_FILE_PATH: <<tmpdir>>/memory.jsonl}`},
		"git": {resolved: 11, yaml: `
  command: uvx --with mcp==2.4.1 mcp-server-git@2026.10.19 --repository <<tmpdir>>
  env: {DO_NOT_TRACK: "1", OTEL_SDK_DISABLED: "true", GIT_CONFIG_GLOBAL: <<tmpdir>>/.gitconfig, GIT_CONFIG_NOSYSTEM: "1"}
  files: {a.txt: alpha, .gitconfig: "[user]\nname = Author\nemail = author@example.invalid\n[commit]\ngpgsign = false\n"}
  prepare:
    - git --git-dir=.git init --template= --initial-branch=main
    - git --git-dir=.git add .
    - git --git-dir=.git -c include.path=<<tmpdir>>/.gitconfig commit -m Begin`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := realLab(t)
			results := l.Expect(common+server.yaml+bothLayers, "passed", "passed")
			if resolved := results[0].Metrics["resolved"]; resolved < server.resolved {
				t.Errorf("%v tools resolved, want %v: %s", resolved, server.resolved, l.JSON(results[0].Tables))
			}
		})
	}
}

func TestFuzzFindsRealInjections(t *testing.T) {
	script, err := filepath.Abs("testdata/notes_server.py")
	if err != nil {
		t.Fatal(err)
	}
	server := func(l *suitetest.Lab, manner string) string {
		return "server: {command: [python3, " + l.JSON(script) + ", " + manner + ", <<tmpdir>>], files: {a.txt: alpha}}\n"
	}
	l := realLab(t)
	l.Expect(server(l, "careful")+bothLayers, "passed", "passed")

	result := l.Expect(server(l, "careless")+bothLayers, "passed", "failed fuzz.sql-injection fuzz.sql-injection fuzz.path-traversal fuzz.stack-trace fuzz.crash"+
		" fuzz.command-injection fuzz.command-injection fuzz.template-injection fuzz.ssrf")[1]
	for i, want := range []struct{ tool, id string }{
		{"find_user", "assert"}, {"count_users", "result.equals"}, {"read_note", "fuzz.path-traversal"},
		{"get_initial", "assert"}, {"get_initial", "server.crash"}, {"shout", "assert"},
		{"log_event", "fuzz.command-injection"}, {"greet", "assert"}, {"add_bookmark", "fuzz.ssrf"},
	} {
		f := result.Findings[i]
		l.Equal("the tool of "+f.ID, f.Tool, want.tool)
		l.Expect(server(l, "careless")+pasted(l, f), "failed "+want.id)
	}
}
