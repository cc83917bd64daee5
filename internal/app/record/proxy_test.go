package record_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/spec"
)

const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func askingServer() faulty.Script {
	return faulty.Script{Stream: true, Tasks: true, Tools: append(faulty.DefaultTools(), faulty.Tool("ask"), faulty.TaskTool("slow", "optional"))}
}

func targets(t *testing.T, script faulty.Script) map[string]func() spec.Options {
	t.Helper()
	return map[string]func() spec.Options{
		"command": func() spec.Options { return spec.Options{Command: faulty.Command(script)} },
		"URL":     func() spec.Options { return spec.Options{URL: faulty.Start(t, script).URL} },
	}
}

func TestARunThroughTheListenerIsRecordedOnEveryRevision(t *testing.T) {
	for name, target := range targets(t, askingServer()) {
		for _, version := range revision.All() {
			t.Run(name+"/"+string(version), func(t *testing.T) {
				r := start(t, files(t, target()), true)
				wantRun(t, must(spec.Parse("", []byte(`
tests:
  - name: host
    protocol: `+version+`
    client: {sampling: [{text: one}, {text: two}], roots: [file:///home]}
    steps:
      - {tool: count, result: {equals: {count: 1}}}
      - {tool: fail, error: true}
      - {tool: ask, arguments: {method: sampling/createMessage, times: 2}}
      - {tool: ask, arguments: {method: roots/list}}
      - {tool: slow, task: true, arguments: {ms: 1}}
      - {tool: count}
`), spec.Options{URL: r.url})), engine.Summary{Passed: 1})
				r.stop()
				r.wantInSuite("protocol: "+string(version), "sampling: [{text: one}, {text: two}]", "roots: [file:///home]", "{ms: 1}", "{count: 2}", "kind: tool")
				if steps := strings.Count(r.suite(), "- tool: "); steps != 6 {
					t.Errorf("there are %d steps\n%s", steps, r.suite())
				}
				r.wantReplay(target(), engine.Summary{Passed: 1})
			})
		}
	}
}

func TestAStdioHostIsServedByEveryTransport(t *testing.T) {
	all := targets(t, askingServer())
	old := askingServer()
	old.SSE, old.Stream = true, false
	all["HTTP+SSE"] = targets(t, old)["URL"]
	for name, target := range all {
		t.Run(name, func(t *testing.T) {
			r := start(t, files(t, target()), false).initialize("2025-06-18")
			question := r.call("ask", `{"method":"elicitation/create"}`)
			// This call overlaps the first, and ends before it.
			r.call("add", `{"a":1,"b":2}`)
			r.send(`"id":%s,"result":{"action":"decline"}`, jsonvalue.Show(question["id"]))
			r.receive()
			r.request("ping", "{}")
			r.call("nothing", `{}`)
			r.call("ask", `{"method":"sampling/createMessage"}`)
			r.send(`"method":"notifications/cancelled","params":{"requestId":%d}`, r.lastID)
			r.wantInSuite("name: \"add, then ask, then nothing\"", "elicitation: {action: decline}", "request: {method: tools/call", "code: -32602")
			r.stop()
			if strings.Contains(r.suite(), "sampling") || strings.Contains(r.suite(), "ping") {
				t.Errorf("a ping or a cancelled call is a step\n%s", r.suite())
			}
			r.wantReplay(target(), engine.Summary{Passed: 1})
		})
	}
}

func TestAModernStdioHostGetsItsHeaders(t *testing.T) {
	tool := faulty.Tool("route")
	tool["inputSchema"] = faulty.Object{"type": "object", "properties": faulty.Object{"region": faulty.Object{"type": "string", "x-mcp-header": "Region"}}}
	r := start(t, files(t, spec.Options{URL: faulty.Start(t, faulty.Script{Tools: []faulty.Object{tool}}).URL}), false)
	r.request("tools/list", "{"+modernMeta+"}")
	if reply := r.request("tools/call", `{"name":"route","arguments":{"region":"nörd"},`+modernMeta+"}"); reply["result"] == nil {
		t.Errorf("got %v", reply)
	}
}

func TestAListenerKeepsApartClientsThatUseOneID(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(2)
	target := spec.Options{URL: faulty.Start(t, faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		arrived.Done()
		x.Sleep(0) // It lets the other request in.
		arrived.Wait()
		next()
	}}).URL}
	r := start(t, files(t, target), true)
	var clients sync.WaitGroup
	for _, word := range []string{"left", "right"} {
		clients.Go(func() {
			body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"` + word + `"},` + modernMeta + "}}"
			request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, r.url, strings.NewReader(body)))
			request.Header = session.ModernHeader("2026-07-28", "tools/call", map[string]any{"name": "echo"}, nil)
			request.Header.Set("Content-Type", "application/json")
			request.Header.Set("Accept", "application/json, text/event-stream")
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Error(err)
				return
			}
			response.Body.Close()
		})
	}
	clients.Wait()
	r.wantInSuite("{text: left}\n        result:\n          equals: {text: left}", "{text: right}\n        result:\n          equals: {text: right}")
}

func TestAStatusReachesAStdioHostAsAnError(t *testing.T) {
	r := start(t, files(t, spec.Options{URL: faulty.Start(t, faulty.Script{Require: map[string]string{"X-Key": "k"}}).URL}), false)
	if reply := r.request("initialize", "{}"); !strings.Contains(jsonvalue.String(reply, "error", "message"), "401") {
		t.Errorf("got %v", reply)
	}
}

func TestHTTPPassesUnchangedAndUnbuffered(t *testing.T) {
	const first, last = ": hello\r\nid: 7\r\ndata: not json\r\n\r\n", "data: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":{}}\n\nunfinished"
	seen := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			w.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Mcp-Session-Id", string(must(io.ReadAll(r.Body))))
		_, _ = io.WriteString(w, first)
		_ = http.NewResponseController(w).Flush()
		<-seen
		_, _ = io.WriteString(w, last)
	}))
	defer server.Close()
	r := start(t, files(t, spec.Options{URL: server.URL}), true)
	post := func(url, header, value string) http.Response {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader("{malformed")))
		request.Header.Set(header, value)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { response.Body.Close() })
		return *response
	}
	if got := post(r.url, "X-A", "b"); got.StatusCode != http.StatusUnauthorized || got.Header.Get("WWW-Authenticate") != `Bearer scope="read"` {
		t.Errorf("got %s %v", got.Status, got.Header)
	}
	r.mu.Lock()
	if len(r.told) != 1 || !strings.Contains(r.told[0], "mcpspec login") {
		t.Errorf("the user was told %q", r.told)
	}
	r.mu.Unlock()
	if got := post(r.url, "Origin", "https://example.com"); got.StatusCode != http.StatusForbidden {
		t.Errorf("another origin got %s", got.Status)
	}
	if got := post(r.url+"/../admin", "X-A", "b"); got.StatusCode != http.StatusNotFound {
		t.Errorf("another path got %s", got.Status)
	}
	response := post(r.url, "Authorization", "Bearer abc")
	body := bufio.NewReader(response.Body)
	must(body.Peek(len(first)))
	close(seen)
	if got := string(must(io.ReadAll(body))); got != first+last || response.Header.Get("Mcp-Session-Id") != "{malformed" {
		t.Errorf("got %q %v", got, response.Header)
	}
}

func TestAHostsCredentialsBecomeVariables(t *testing.T) {
	const token = "h0st9Tok3nXyz"
	script := faulty.Script{SSE: true, Require: map[string]string{"Authorization": "Bearer " + token}}
	for _, script.SSE = range []bool{false, true} {
		r := start(t, files(t, spec.Options{URL: faulty.Start(t, script).URL + "?api_key=qu3ry9K3y77"}), true)
		host := spec.Options{URL: r.url + "?tenant=north", Headers: map[string]string{"Authorization": "Bearer " + token}}
		wantRun(t, must(spec.Parse("", []byte("tests: [{name: host, tool: echo, arguments: {text: it is "+token+"}}]"), host)), engine.Summary{Passed: 1})
		r.stop()
		r.wantInSuite(`&tenant=north"`)
		r.wantNowhere(token, "qu3ry9K3y77")
		r.wantReplay(spec.Options{Env: []string{"SHOP_TOKEN=" + token, "SHOP_API_KEY=another9"}}, engine.Summary{Passed: 1})
	}
}
