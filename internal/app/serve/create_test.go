package serve

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
)

func startDemo(t *testing.T) (url string) {
	t.Helper()
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, "../../../examples/orders").CombinedOutput(); err != nil {
		t.Fatalf("build the demo server: %v\n%s", err, out)
	}
	server := exec.CommandContext(t.Context(), filepath.Join(bin, "orders"), "--http", "127.0.0.1:0")
	server.Env = append(os.Environ(), "ORDERS_TOKEN=")
	stderr, err := server.StderrPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // It has been killed.
	line, err := bufio.NewReader(stderr).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "orders: listening on "))
}

func TestEveryToolAgainstTheDemoServer(t *testing.T) {
	url, a := startDemo(t), newAgent(t, Options{AllowPrivate: true})
	var found detectResult
	a.call("detect_mcp_server", fields{"mcpUrl": url}, false, &found)
	i := slices.IndexFunc(found.Tools, func(tool detectedTool) bool { return tool.Name == "search_orders" })
	if found.ServerName != "orders" || len(found.Revisions) != 5 || i < 0 || !strings.Contains(found.Tools[i].InputSchema, `"query"`) {
		t.Fatalf("detected %+v", found)
	}
	a.refused("run_api_tests", nil, "no tests yet")

	for _, revision := range found.Revisions {
		if got := a.create(handshake("speaks "+revision, url, fields{"mcpProtocolRevision": revision})); got.Result.Protocol != revision {
			t.Errorf("pinned %s and spoke %s", revision, got.Result.Protocol)
		}
	}
	a.create(handshake("lists", url, fields{"mcpTier": "TOOLS_LIST", "expectedTools": []string{"get_order"}, "mcpProtocolRevision": "NEWEST_SUPPORTED"}))
	got := a.create(handshake("A fresh query finds nothing", url, calling("search_orders", `{"query": "{{uuid}}"}`),
		checking("CONTAINS_FIELDS", `{"results": []}`), fields{"expectedTools": []string{"get_order"}, "mcpMaxLatencyMillis": 60000}))
	_, body, _ := strings.Cut(a.read("a-fresh-query-finds-nothing.mcp.yaml"), "\n")
	want := `name: A fresh query finds nothing
server:
  url: ` + url + `
tests:
  - name: A fresh query finds nothing
    tier: tool_call
    maxLatency: 60000ms
    timeout: 65000ms
    expectedTools: [get_order]
    tool: search_orders
    arguments: {query: <<uuid>>}
    result:
      containsFields: {results: []}
`
	if diff := cmp.Diff(want, body); diff != "" || got.YAML != a.read(got.File) {
		t.Errorf("saved (-want +got):\n%s\nand returned:\n%s", diff, got.YAML)
	}

	// It knows its own files after a restart.
	a = newAgent(t, Options{Dir: a.dir, AllowPrivate: true})
	a.call("delete_api_test", fields{"file": "lists.mcp.yaml"}, false, nil)
	var all listResult
	a.call("list_api_tests", nil, false, &all)
	if len(all.Files) != 6 {
		t.Fatalf("listed %+v", all)
	}
	if diff := cmp.Diff(listedFile{File: got.File, Tests: []string{got.Result.Name}, CanRun: true, CanDelete: true, YAML: got.YAML}, all.Files[0]); diff != "" {
		t.Error(diff)
	}
	for files, arguments := range map[int]fields{6: nil, 1: {"files": []string{got.File, got.File}}} {
		var out runResult
		a.call("run_api_tests", arguments, false, &out)
		if out.Summary != (engine.Summary{Passed: files}) || out.Results[0].File != got.File {
			t.Errorf("ran %+v", out)
		}
	}
}

func TestEachValidationTierCanPassAndFail(t *testing.T) {
	server := faulty.Start(t, faulty.Script{
		Tools: []faulty.Object{faulty.Tool("echo"), faulty.Tool("prose")},
		Rules: []faulty.Rule{{Method: "tools/call", Tool: "prose", Result: faulty.Text("order 42 is ready")}},
	})
	a := newAgent(t, Options{AllowPrivate: true})
	echo, prose := calling("echo", `{"id": 9007199254740993, "tags": ["a"]}`), calling("prose", "{}")
	for i, c := range []struct {
		call, check fields
		passes      bool
	}{
		{prose, fields{"mcpResultValidationTier": "NONE"}, true},
		{echo, fields{"mcpResultValidationTier": "VALID_JSON"}, true},
		{prose, fields{"mcpResultValidationTier": "VALID_JSON"}, false},
		{echo, checking("CONTAINS_FIELDS", `{"id": 0}`), true},
		{echo, checking("CONTAINS_FIELDS", `{"id": ""}`), false},
		{echo, checking("EXACT_FIELDS", `{"id": 0, "tags": []}`), true},
		{echo, checking("EXACT_FIELDS", `{"id": 0}`), false},
		{echo, checking("EXACT_FIELDS", `{}`), false},
		{echo, checking("CONTAINS", `{"id": 9007199254740993}`), true},
		{echo, checking("CONTAINS", `{"id": 9007199254740992}`), false},
		{echo, checking("CONTAINS", `{"id": "<<any>>"}`), false},
		{prose, checking("CONTAINS", "42"), true},
		{prose, checking("CONTAINS", `"is ready"`), true},
		{prose, checking("CONTAINS", "is late"), false},
		{echo, checking("EQUALS", `{"tags": ["a"], "id": 9007199254740993.0}`), true},
		{echo, checking("EQUALS", `{"tags": ["a"]}`), false},
		{echo, checking("EQUALS", "null"), false},
		{prose, checking("EQUALS", "order 42 is ready"), true},
		{prose, checking("EQUALS", ""), false},
	} {
		var out createResult
		a.call("create_api_test", handshake(fmt.Sprint("case ", i), server.URL, c.call, c.check), !c.passes, &out)
		_, err := os.Stat(filepath.Join(a.dir, fmt.Sprintf("case-%d.mcp.yaml", i)))
		if out.Saved != c.passes || (err == nil) != c.passes || !c.passes && !strings.HasPrefix(out.Result.Failures[0].ID, "result.") {
			t.Errorf("%v: got %+v, and of the file %v", c.check, out, err)
		}
	}
}

func TestFieldsThatAskForNothingAreLetBe(t *testing.T) {
	url, a := faulty.Start(t, faulty.Script{}).URL, newAgent(t, Options{AllowPrivate: true})
	blank := fields{"mcpCredentialId": "", "expectedTools": []string{}, "toolName": "", "toolArgumentsJson": "{}", "mcpMaxLatencyMillis": nil}
	if got := a.create(handshake("x", url, blank, checking("NONE", ""))); !strings.HasSuffix(got.YAML, "tier: handshake\n") {
		t.Errorf("saved %s", got.YAML)
	}
	a.create(handshake("y", url, blank, calling("add", `{"a": 1, "b": 2}`), checking("VALID_JSON", "")))
	a.refused("create_api_test", handshake("z", url, fields{"mcpTier": nil}), "mcpTier", "required")
}

func TestTheTextOfAResultIsReadable(t *testing.T) {
	url, a := faulty.Start(t, faulty.Script{}).URL, newAgent(t, Options{AllowPrivate: true})
	if text := a.call("create_api_test", handshake("x", url, calling("echo", `{"text": "{{uuid}}"}`)), false, nil); !strings.Contains(text, "<<uuid>>") {
		t.Errorf("got %s", text)
	}
}

func TestAFailedCreateTellsEveryFailure(t *testing.T) {
	a := newAgent(t, Options{AllowPrivate: true})
	url := faulty.Start(t, faulty.Script{}).URL
	a.refused("create_api_test", handshake("x", url, fields{"mcpTier": "TOOLS_LIST", "expectedTools": []string{"ecko", "add", "gone"}}),
		"nothing was saved", "Tool ecko is missing", "Tool gone is missing", "mcp.tools.contains")
	a.refused("create_api_test", handshake("x", url, calling("fail", "{}")), "Tool fail returned an error", "as it always does")

	a.refused("create_api_test", handshake("x", url, calling("add", `{"a": 1, "b": 2, "c": 3}`)), "has no argument c", "only a suite that the owner writes")

	slow := faulty.Start(t, faulty.Script{Rules: []faulty.Rule{{Method: "tools/call", Delay: faulty.Duration(20 * time.Millisecond)}}})
	a.refused("create_api_test", handshake("x", slow.URL, calling("add", `{"a": 1, "b": 2}`), checking("EQUALS", `{"sum": 4, "unit": "m"}`), fields{"mcpMaxLatencyMillis": 1}),
		"sum", "unit", "limit 1 ms")
	old := faulty.Start(t, faulty.Script{Revisions: []string{"2025-06-18"}})
	a.refused("create_api_test", handshake("x", old.URL, fields{"mcpProtocolRevision": "2025-11-25"}), "Server no longer speaks protocol 2025-11-25")
	if _, err := os.Stat(a.dir); err == nil {
		t.Error("the folder was made")
	}
}

func TestBadInputIsExplainedAndContactsNoServer(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{AllowPrivate: true})
	echo := calling("echo", "{}")
	for _, c := range []struct {
		with []fields
		want []string
	}{
		{[]fields{{"type": "HTTP"}}, []string{"type", "MCP"}},
		{[]fields{{"mcpTier": "DEEP"}}, []string{"mcpTier", "TOOLS_LIST"}},
		{[]fields{{"command": "ls"}}, []string{"command"}},
		{[]fields{{"mcpProtocolRevision": "2020-01-01"}}, []string{"mcpProtocolRevision", "NEWEST_SUPPORTED"}},
		{[]fields{{"mcpMaxLatencyMillis": 0}}, []string{"mcpMaxLatencyMillis"}},
		{[]fields{{"name": " ", "mcpUrl": "node server.js"}}, []string{"name is empty", "mcpUrl must be an absolute"}},
		{[]fields{{"mcpUrl": "<<env.URL>>"}}, []string{"mcpUrl must be an absolute"}},
		{[]fields{{"mcpUrl": strings.Replace(server.URL, "//", "//me:word@", 1)}}, []string{"sign in with mcpCredentialId"}},
		{[]fields{{"mcpCredentialId": "staging"}}, []string{"mcpCredentialId: there are no credentials"}},
		{[]fields{calling("echo", `{"a": 1}`), checking("EQUALS", "1"), {"mcpTier": "HANDSHAKE", "expectedTools": []string{"echo"}}}, []string{
			"use expectedTools", "use toolName", "use toolArgumentsJson", "use mcpResultValidationTier", "use mcpResultValidationSample",
		}},
		{[]fields{{"mcpTier": "TOOLS_LIST", "toolName": "echo"}}, []string{"needs expectedTools", "TOOLS_LIST does not use toolName"}},
		{[]fields{{"mcpTier": "TOOLS_LIST", "expectedTools": []string{"", "a, b", "<<env.X>>"}}}, []string{"cannot be empty", "several names", "has << in it"}},
		{[]fields{{"mcpTier": "TOOL_CALL"}}, []string{"needs toolName", "needs toolArgumentsJson"}},
		{[]fields{calling("echo", "[]")}, []string{"must be a JSON object"}},
		{[]fields{calling("echo", "{} {}")}, []string{"is not JSON"}},
		{[]fields{calling("echo", `{"n": {{randomInt}}}`)}, []string{"within quotes"}},
		{[]fields{calling("echo", `{"n": `+strings.Repeat("[", 200)+strings.Repeat("]", 200)+"}")}, []string{"a suite cannot hold this test"}},
		{[]fields{echo, {"mcpResultValidationSample": "{}"}}, []string{"would not be checked"}},
		{[]fields{echo, checking("VALID_JSON", "{}")}, []string{"would not be checked"}},
		{[]fields{echo, {"mcpResultValidationTier": "EQUALS"}}, []string{"EQUALS needs mcpResultValidationSample"}},
		{[]fields{echo, checking("CONTAINS", `{"a": [{"b": []}]}`)}, []string{"checks nothing"}},
		{[]fields{echo, checking("CONTAINS", "")}, []string{"checks nothing"}},
		{[]fields{echo, checking("CONTAINS_FIELDS", "{id}")}, []string{"is not JSON"}},
		{[]fields{echo, checking("EXACT_FIELDS", "1")}, []string{"has no fields"}},
	} {
		a.refused("create_api_test", handshake("x", server.URL, c.with...), c.want...)
	}
	a.refused("detect_mcp_server", fields{"mcpUrl": "example"}, "mcpUrl must be an absolute")
	a.refused("run_api_tests", fields{"files": []string{"x.mcp.yaml"}}, `no file "x.mcp.yaml"`)
	a.wantNothingSaved()
	if log := server.Log(); len(log) > 0 {
		t.Errorf("the server got %v", log.Methods())
	}
}
