//go:build integration

package load_test

import (
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/installed"
)

func TestLoadOnServerEverything(t *testing.T) {
	server := installed.Path(t, "servers/bin/mcp-server-everything")
	suite := runLoad(t.Context(), t, engine.Options{}, `
profiles:
  stdio: {server: {command: [%q]}}
  http: {server: {command: [%[1]q, streamableHttp], inheritEnv: false, env: {PORT: <<port>>}, url: "http://127.0.0.1:<<port>>/mcp"}}
tests:
  - {name: t, load: {sessions: 10, calls: 300}, tool: echo, arguments: {message: <<uuid>>}, result: {contains: <<uuid>>}}`, server)
	if len(suite.Tests) != 2 {
		t.Fatalf("%d results", len(suite.Tests))
	}
	for _, result := range suite.Tests {
		wantLoadErrors(t, result)
		if result.Metrics["calls"] != 300 {
			t.Errorf("%s: %v", result.Variant, result.Metrics)
		}
	}
}
