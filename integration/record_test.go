//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/spec"
)

func TestAnOfficialClientsConversationBecomesASuiteThatPasses(t *testing.T) {
	t.Parallel()
	suite := filepath.Join(t.TempDir(), "everything.mcp.yaml")
	client := exec.CommandContext(t.Context(), "node", "clients/client.cjs", "get-tiny-image",
		buildProgram(t), "record", "--output", suite, "--", "../.cache/servers/bin/mcp-server-everything")
	client.Env = append(os.Environ(), "NODE_PATH=../.cache/servers/node/node_modules")
	if out, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	text, err := os.ReadFile(suite)
	if err != nil {
		t.Fatal(err)
	}
	for written, want := range map[string]engine.Status{
		string(text): engine.Passed,
		strings.Replace(string(text), "image/png", "image/gif", 1): engine.Failed,
	} {
		suites, err := spec.Parse(suite, []byte(written), spec.Options{Env: os.Environ()})
		if tests := run(t, suites, err); len(tests) != 1 || tests[0].Status != want || !strings.Contains(written, "- resource: ") {
			t.Errorf("got %+v, want %s\n%s", tests[0], want, written)
		}
	}
}
