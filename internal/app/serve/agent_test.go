package serve

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/spec"
)

type fields = map[string]any

// An agent is the go-sdk's client of a server with a folder of its own.
type agent struct {
	*testing.T
	dir     string
	session *mcp.ClientSession
}

func newAgent(t *testing.T, options Options) agent {
	t.Helper()
	if options.Dir == "" {
		options.Dir = filepath.Join(t.TempDir(), "tests")
	}
	server, err := New(options)
	must(t, err)
	near, far := mcp.NewInMemoryTransports()
	_, err = server.Connect(t.Context(), far, nil)
	must(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return agent{t, options.Dir, session}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call returns a result's text, and reads its structured content into out.
func (a agent) call(tool string, arguments fields, wantError bool, out any) string {
	a.Helper()
	result, err := a.session.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(a.T, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != wantError {
		a.Fatalf("%s %v: isError is %t:\n%s", tool, arguments, result.IsError, text)
	}
	if out != nil {
		structured, err := json.Marshal(result.StructuredContent)
		must(a.T, err)
		must(a.T, json.Unmarshal(structured, out))
	}
	return text
}

func (a agent) create(arguments fields) (out createResult) {
	a.Helper()
	a.call("create_api_test", arguments, false, &out)
	return out
}

// refused wants an error result with each of the given parts in its text.
func (a agent) refused(tool string, arguments fields, parts ...string) string {
	a.Helper()
	text := a.call(tool, arguments, true, nil)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			a.Errorf("%s %v: the error lacks %q:\n%s", tool, arguments, part, text)
		}
	}
	return text
}

// write puts a file of the owner's in the folder.
func (a agent) write(file, text string) {
	a.Helper()
	must(a.T, os.MkdirAll(a.dir, 0o777))
	must(a.T, os.WriteFile(filepath.Join(a.dir, file), []byte(text), 0o666))
}

func (a agent) read(file string) string {
	a.Helper()
	data, err := os.ReadFile(filepath.Join(a.dir, file))
	must(a.T, err)
	return string(data)
}

func (a agent) wantNothingSaved() {
	a.Helper()
	if saved, _ := filepath.Glob(filepath.Join(a.dir, "*.mcp.yaml")); len(saved) > 0 {
		a.Errorf("saved %v", saved)
	}
}

// runLater runs a saved file as mcpspec run would, with a whole environment.
func (a agent) runLater(file string, env ...string) *engine.TestResult {
	a.Helper()
	suites, err := spec.Load([]string{filepath.Join(a.dir, file)}, spec.Options{Env: env})
	must(a.T, err)
	report, err := engine.Run(a.Context(), suites, engine.Options{})
	must(a.T, err)
	return report.Suites[0].Tests[0]
}

func handshake(name, url string, more ...fields) fields {
	arguments := fields{"name": name, "type": "MCP", "mcpUrl": url, "mcpTier": "HANDSHAKE"}
	for _, other := range more {
		maps.Copy(arguments, other)
	}
	return arguments
}

func calling(tool, arguments string) fields {
	return fields{"mcpTier": "TOOL_CALL", "toolName": tool, "toolArgumentsJson": arguments}
}

func checking(tier, sample string) fields {
	return fields{"mcpResultValidationTier": tier, "mcpResultValidationSample": sample}
}
