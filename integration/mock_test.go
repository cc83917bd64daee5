//go:build integration

package integration

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// listenMock starts the mock on HTTP, and returns the URL that it prints.
func listenMock(t *testing.T, command []string) string {
	t.Helper()
	mock := exec.CommandContext(t.Context(), command[0], append(command[1:], "--listen", "0")...)
	stderr, err := mock.StderrPipe()
	if err == nil {
		err = mock.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mock.Wait() }) // The context has killed it.
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, url, ok := strings.Cut(strings.TrimSpace(line), " at ")
	if !ok {
		t.Fatalf("the mock printed %q", line)
	}
	return url
}

func buildProgram(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "mcpspec")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../cmd/mcpspec").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

func TestOfficialClientsUseTheMock(t *testing.T) {
	program := buildProgram(t)
	type seen struct {
		Tools     int
		Text, URI string
	}
	const notes, shop = "notes.cassette.json", "shop.contract.json"
	node, python := []string{"node", "clients/client.cjs"}, []string{"../.cache/servers/python/bin/python", "clients/client.py"}
	for name, c := range map[string]struct {
		client, args []string
		file         string
		want         seen
	}{
		"TypeScript, a question":   {node, []string{"delete"}, notes, seen{10, "deleted", "notes://1"}},
		"TypeScript, a task":       {node, []string{"export"}, notes, seen{10, "exported", "notes://1"}},
		"TypeScript, a contract":   {node, []string{"get_order"}, shop, seen{4, `"id":1,`, "shop://logo"}},
		"Python, a question":       {python, []string{"legacy", "delete"}, notes, seen{10, "deleted", "notes://1"}},
		"Python, a further round":  {python, []string{"auto", "delete"}, notes, seen{10, "deleted", "notes://1"}},
		"Python, a contract":       {python, []string{"auto", "get_order"}, shop, seen{4, `"id":1,`, "shop://logo"}},
		"Python, a legacy session": {python, []string{"legacy", "get_order"}, shop, seen{4, `"id":1,`, "shop://logo"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stdio := []string{program, "mock", "../internal/app/mock/testdata/" + c.file}
			for _, target := range [][]string{stdio, {listenMock(t, stdio)}} {
				client := exec.CommandContext(t.Context(), c.client[0], slices.Concat(c.client[1:], c.args, target)...)
				var stderr strings.Builder
				client.Env, client.Stderr = append(os.Environ(), "NODE_PATH=../.cache/servers/node/node_modules"), &stderr
				out, err := client.Output()
				var got seen
				if err != nil || json.Unmarshal(out, &got) != nil || got.Tools != c.want.Tools || got.URI != c.want.URI || !strings.Contains(got.Text, c.want.Text) {
					t.Errorf("%s: %v: got %s, want %+v\n%s", target[0], err, out, c.want, stderr.String())
				}
			}
		})
	}
}
