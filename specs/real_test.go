//go:build integration

package specs_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/installed"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/spec"
)

// withUV is the environment with what scripts/install-packs adds to it.
func withUV(t *testing.T) spec.Options {
	t.Helper()
	return spec.Options{Env: append(os.Environ(), "PATH="+installed.OnPATH(t, "packs/bin/uvx"))}
}

func onlyCalls() engine.Options { return engine.Options{Tags: []string{"calls"}} }

func run(t *testing.T, s *spec.Suite, options engine.Options) *engine.SuiteResult {
	t.Helper()
	r, err := engine.Run(t.Context(), []*spec.Suite{s}, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Suites) == 0 || len(r.Suites[0].Tests) == 0 {
		t.Fatal("no test was run")
	}
	return r.Suites[0]
}

// mustPass allows no skip.
func mustPass(t *testing.T, s *spec.Suite, options engine.Options) *engine.SuiteResult {
	t.Helper()
	result := run(t, s, options)
	for _, test := range result.Tests {
		if test.Status == engine.Passed {
			continue
		}
		t.Errorf("%s %s: %s %s", test.Name, test.Variant, test.Status, test.SkipReason)
		for _, f := range test.Findings {
			t.Logf("%s:%d: %s: %s\n%s", f.File, f.Line, f.ID, f.Message, strings.Join(f.Details, "\n"))
		}
	}
	return result
}

func TestPacksPassAndCallEveryTool(t *testing.T) {
	t.Parallel()
	eachPack(t, func(t *testing.T, pack string) {
		t.Helper()
		s := load(t, pack, withUV(t))
		result := mustPass(t, s, engine.Options{})
		if len(result.Coverage) != 1 || len(result.Coverage[0].NotCalled) > 0 {
			t.Errorf("want every tool called, got %+v", result.Coverage)
		}

		var ignored []engine.IgnoredFinding
		for _, test := range result.Tests {
			ignored = append(ignored, test.Ignored...)
		}
		for _, ignore := range definition(s).Own.Policy.Ignores {
			if !slices.ContainsFunc(ignored, func(f engine.IgnoredFinding) bool {
				return f.ID == ignore.Rule && (ignore.Tool == "" || f.Tool == ignore.Tool)
			}) {
				t.Errorf("it ignores %s %s, which the server does not do", ignore.Rule, ignore.Tool)
			}
		}
	})
}

// commandOf returns the words that start a pack's own server.
func commandOf(t *testing.T, pack string) []string {
	t.Helper()
	var words []string
	for _, word := range definition(load(t, pack, spec.Options{})).Profiles[0].Server.Command {
		words = append(words, word.Node.Text)
	}
	return words
}

func TestFilesystemHoldsAnotherCommand(t *testing.T) {
	t.Parallel()
	options := withUV(t)
	options.Command = commandOf(t, "pack:filesystem")
	mustPass(t, load(t, "pack:filesystem", options), engine.Options{})
}

func TestARetargetedPackForgivesNothing(t *testing.T) {
	t.Parallel()
	options := withUV(t)
	options.Command = commandOf(t, "pack:sqlite")
	result := run(t, load(t, "pack:sqlite", options), engine.Options{Run: regexp.MustCompile("missing table")})
	if test := result.Tests[0]; test.Status != engine.Failed || test.Findings[0].ID != "result.error" {
		t.Errorf("want the server's unmarked error to fail the test, got %+v", test)
	}
}

func TestPacksPassWhenUsedAndInReverse(t *testing.T) {
	t.Parallel()
	eachPack(t, func(t *testing.T, pack string) {
		t.Helper()
		words, err := json.Marshal(commandOf(t, pack))
		if err != nil {
			t.Fatal(err)
		}
		source := "use: [" + pack + "]\nserver:\n  startTimeout: 3m\n  cwd: <<tmpdir>>\n  command: " + string(words) + "\n" + map[string]string{
			"pack:context7":   "  env: {CONTEXT7_API_URL: <<stubs.context7.url>>, OTEL_SDK_DISABLED: 'true'}",
			"pack:duckdb":     "  env: {FASTMCP_CHECK_FOR_UPDATES: 'off'}\nignore: [{rule: result.error, tool: list_columns, reason: It sets no isError.}]",
			"pack:gitlab":     "  env: {GITLAB_API_URL: <<stubs.gitlab.url>>, GITLAB_PERSONAL_ACCESS_TOKEN: another-token}\nignore: [{rule: result.error, reason: It refuses with -32603.}]",
			"pack:memory":     "  env: {MEMORY_FILE_PATH: <<tmpdir>>/own.jsonl}",
			"pack:playwright": "  args: [--config, <<tmpdir>>/playwright/config.json]",
			"pack:sqlite":     "ignore: [{rule: result.error, reason: It sets no isError.}]",
		}[pack]
		s := parse(t, source, withUV(t))
		// Backwards, a test that leans on an earlier one fails. A process for each would take minutes.
		slices.Reverse(definition(s).Used[0].Tests)
		mustPass(t, s, onlyCalls())
	})
}

// parrot advertises the tools, does nothing, and answers each call with its arguments.
func parrot(t *testing.T, tools []suite.Name) (url string) {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "parrot", Version: "1"}, nil)
	for _, name := range tools {
		tool := &mcp.Tool{Name: name.Text, InputSchema: map[string]any{"type": "object", "additionalProperties": true}}
		server.AddTool(tool, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
		})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	return web.URL
}

func TestAServerThatDoesNothingFailsEveryCall(t *testing.T) {
	t.Parallel()
	eachPack(t, func(t *testing.T, pack string) {
		t.Helper()
		options := withUV(t)
		options.URL = parrot(t, definition(load(t, pack, options)).Own.Tests[0].ExpectedTools)
		results := run(t, load(t, pack, options), onlyCalls()).Tests
		if listing := results[0]; listing.Status != engine.Passed {
			t.Fatalf("the parrot was not reached: %+v", listing)
		}
		for _, test := range results[1:] {
			if test.Status != engine.Failed {
				t.Errorf("%s %s: %s", test.Name, test.Variant, test.Status)
			}
		}
	})
}
