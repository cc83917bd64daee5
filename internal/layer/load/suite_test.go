package load_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/spec"
)

const loadEcho = "tool: echo, arguments: {text: <<uuid>>}, result: {equals: {text: <<uuid>>}}"

func runLoad(ctx context.Context, tb testing.TB, options engine.Options, format string, args ...any) *engine.SuiteResult {
	tb.Helper()
	suites, err := spec.Parse(filepath.Join(tb.TempDir(), "load.mcp.yaml"), fmt.Appendf(nil, format, args...), spec.Options{Env: os.Environ()})
	if err != nil {
		tb.Fatal(err)
	}
	report, err := engine.Run(ctx, suites, options)
	if err != nil {
		tb.Fatal(err)
	}
	return report.Suites[0]
}

// loadAt runs one test, of which it is given the keys, against a URL.
func loadAt(tb testing.TB, url, keys string) *engine.TestResult {
	tb.Helper()
	return runLoad(tb.Context(), tb, engine.Options{}, "{server: {url: %q}, tests: [{name: t, %s}]}", url, keys).Tests[0]
}

func loadCommand(script faulty.Script, flags ...string) []byte {
	command, _ := jsonvalue.Encode(faulty.Command(script, flags...)) // Strings always encode.
	return command
}

func wantLoadErrors(tb testing.TB, result *engine.TestResult, want ...string) {
	tb.Helper()
	var got []string
	for _, f := range result.Findings {
		if f.Severity == engine.Error {
			got = append(got, f.ID)
		}
	}
	if !slices.Equal(got, want) || result.Status == engine.Skipped {
		tb.Fatalf("%s with errors %v, want %v\n%+v", result.Status, got, want, result.Findings)
	}
}

// onToolCalls is a script that acts on each call of a tool, numbered from 1.
func onToolCalls(act func(n int64, x *faulty.Exchange, next func())) faulty.Script {
	var calls atomic.Int64
	return faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		if x.Tool() == "" {
			next()
		} else {
			act(calls.Add(1), x, next)
		}
	}}
}

func TestLoadMakesExactlyItsCalls(t *testing.T) {
	for name, script := range map[string]faulty.Script{
		"modern": {}, "legacy": {Revisions: []string{"2025-11-25"}, Stream: true}, "sse": {Revisions: []string{"2024-11-05"}, SSE: true},
	} {
		t.Run(name, func(t *testing.T) {
			server := faulty.Start(t, script)
			suite := runLoad(t.Context(), t, engine.Options{}, `
server: {url: %q}
vars: {label: of-<<uuid>>}
tests:
  - name: t
    each: [{wanted: 203}]
    load: {sessions: 50, calls: 203, assert: [calls == wanted, errorRate == 0, p50Ms <= p99Ms, callsPerSecond > 0]}
    steps: [{tool: echo, arguments: {text: <<label>>}, capture: {echoed: result.text}, assert: echoed == label}]
    cleanup: [{tool: count}]`, server.URL)
			wantLoadErrors(t, suite.Tests[0])
			texts, cleanups := map[any]bool{}, 0
			for _, r := range server.Log().Of("tools/call") {
				if r.Tool() == "count" {
					cleanups++
				} else {
					texts[r.Arguments()["text"]] = true
				}
			}
			if all := len(server.Log().Tools()); len(texts) != 203 || cleanups != 203 || all != 406 {
				t.Errorf("%d different texts and %d cleanups in %d requests", len(texts), cleanups, all)
			}
			if called := suite.Coverage[0].Called; !slices.Equal(called, []string{"count", "echo"}) {
				t.Errorf("coverage has %v", called)
			}
		})
	}
}

func TestLoadCatchesRepliesThatCrossClients(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		// Like a server that shares one transport, it keeps calls by their id
		// alone. It answers the first two together.
		var byID sync.Map
		both := make(chan struct{})
		script := onToolCalls(func(n int64, x *faulty.Exchange, _ func()) {
			byID.Store(x.ID, x.Arguments())
			if n == 1 {
				<-both
			} else {
				both <- struct{}{}
			}
			arguments, _ := byID.Load(x.ID)
			x.ReplyValue(arguments.(faulty.Object))
		})
		script.Revisions = []string{revision}
		result := loadAt(t, faulty.Start(t, script).URL, "load: {sessions: 2, calls: 2}, "+loadEcho)
		wantLoadErrors(t, result, "load.errors", "result.equals")
		if wire := fmt.Sprint(result.Wire); result.Metrics["errorRate"] != 0.5 || strings.Count(wire, `"method":"tools/call"`) != 1 {
			t.Errorf("metrics %v, traffic %s", result.Metrics, wire)
		}
	}
}

func TestLoadShowsAStallAtAFixedRate(t *testing.T) {
	server := faulty.Start(t, faulty.Script{Rules: []faulty.Rule{{Tool: "echo", Nth: 1, Delay: faulty.Duration(300 * time.Millisecond)}}})
	// All 20 are due within 100 ms, though only the first is slow.
	result := loadAt(t, server.URL, "load: {rate: 200, calls: 20, assert: p50Ms < 200}, "+loadEcho)
	if !slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return f.Message == "Assertion failed: p50Ms < 200" }) {
		t.Errorf("%v\n%+v", result.Metrics, result.Findings)
	}
}

func TestLoadCountsErrorsByKind(t *testing.T) {
	start := func() *faulty.Server {
		script := onToolCalls(func(n int64, x *faulty.Exchange, next func()) {
			switch {
			case n%10 == 0:
				x.Refuse(http.StatusTooManyRequests, "slow down")
			case n%20 == 1:
				x.Fail(-32603, "broke")
			case n == 5:
				x.Refuse(http.StatusBadRequest, "bad request")
			default:
				next()
			}
		})
		script.Revisions = []string{"2025-11-25"}
		return faulty.Start(t, script)
	}
	server := start()
	result := loadAt(t, server.URL, "load: {sessions: 4, calls: 100, assert: errorRate < 0.5}, "+loadEcho)
	wantLoadErrors(t, result, "load.errors", "mcp.rejected", "mcp.tool.isError", "mcp.rejected")
	var counts []string
	for _, row := range result.Tables[0].Rows {
		counts = append(counts, row[1])
	}
	// One session finds the revision, and the one that got 400 is replaced.
	if opened := len(server.Log().Of("initialize")); !slices.Equal(counts, []string{"10", "5", "1"}) || opened != 1+4+1 {
		t.Errorf("counts %v, from %d sessions", counts, opened)
	}
	wantLoadErrors(t, loadAt(t, start().URL, "load: {sessions: 4, calls: 100, maxErrorRate: 0.16}, "+loadEcho))
}

func TestLoadWatchesEverySession(t *testing.T) {
	// The second process is not the one that the test began with.
	script := faulty.Script{Log: filepath.Join(t.TempDir(), "log"), Rules: []faulty.Rule{{Tool: "echo", Process: 2, Nth: 1, Print: []string{"debugging"}}}}
	const keys = "{server: {command: %s}, tests: [{name: t, load: {sessions: 3, calls: 30, maxErrorRate: 0.5}, cleanup: [{tool: count}], %s}]}"
	result := runLoad(t.Context(), t, engine.Options{}, keys, loadCommand(script), loadEcho).Tests[0]
	wantLoadErrors(t, result, "protocol.stdout-clean")

	for _, method := range []string{faulty.Launch, "tools/list"} {
		script = faulty.Script{Rules: []faulty.Rule{{Method: method, Print: []string{"debugging"}}}}
		result = runLoad(t.Context(), t, engine.Options{}, keys, loadCommand(script), loadEcho).Tests[0]
		wantLoadErrors(t, result, "protocol.stdout-clean")
		if result.Metrics["calls"] != 30 || result.Metrics["errorRate"] != 0 {
			t.Errorf("a fault in %s gave %v", method, result.Metrics)
		}
	}
}

func TestLoadBoundsEachRequest(t *testing.T) {
	slow := faulty.Start(t, faulty.Script{Rules: []faulty.Rule{{Tool: "echo", Delay: faulty.Duration(20 * time.Millisecond)}}})
	wantLoadErrors(t, loadAt(t, slow.URL, "maxLatency: 10ms, load: {calls: 2}, "+loadEcho), "load.errors", "maxLatencyMillis")

	hung := faulty.Start(t, faulty.Script{Rules: []faulty.Rule{{Tool: "echo", Nth: 2, Silent: true}}})
	result := loadAt(t, hung.URL, "timeout: 2s, load: {calls: 4}, cleanup: [{tool: count}], "+loadEcho)
	wantLoadErrors(t, result, "load.errors", "server.timeout")
	if tools := hung.Log().Tools(); result.Metrics["errorRate"] != 0.25 || strings.Join(tools, " ")+" " != strings.Repeat("echo count ", 4) {
		t.Errorf("metrics %v after %v", result.Metrics, tools)
	}
}

func TestLoadWithoutItsToolsNeverPasses(t *testing.T) {
	url := faulty.Start(t, faulty.Script{}).URL
	wantLoadErrors(t, loadAt(t, url, "load: {calls: 3, maxErrorRate: 1}, tool: eco"), "load.errors", "mcp.tools.contains")
	wantLoadErrors(t, loadAt(t, url, "load: {sessions: 3, calls: 3}, expectedTools: [gone], "+loadEcho), "load.sessions", "mcp.tools.contains")
}

func TestLoadAnswersTheServerAnewInEachCall(t *testing.T) {
	server := faulty.Start(t, faulty.Script{Tools: []faulty.Object{faulty.Tool("ask")}})
	wantLoadErrors(t, loadAt(t, server.URL, `load: {sessions: 3, calls: 9}, client: {sampling: {text: <<uuid>>}},
  tool: ask, arguments: {method: sampling/createMessage}, assert: "result.answers[0].content.text == uuid"`))
}

func TestLoadGivesEachProcessItsFolderSetupAndCleanup(t *testing.T) {
	const sessions = 8
	script := faulty.Script{Log: filepath.Join(t.TempDir(), "log"), Tools: []faulty.Object{faulty.Tool("process"), faulty.Tool("echo"), faulty.Tool("bye")}}
	suite := runLoad(t.Context(), t, engine.Options{}, `
server: {command: %s, cwd: <<tmpdir>>}
setup: [{tool: process, capture: {pid: result.pid}}]
cleanup: [{tool: bye, arguments: {folder: <<tmpdir>>}}]
tests:
  - {name: load, load: {sessions: %d, calls: 40}, tool: process, result: {contains: {pid: <<pid>>, cwd: <<tmpdir>>}}}
  - {name: afterwards, tool: echo}`, loadCommand(script), sessions)
	wantLoadErrors(t, suite.Tests[0])
	wantLoadErrors(t, suite.Tests[1])

	log, err := faulty.ReadLog(script.Log)
	if err != nil {
		t.Fatal(err)
	}
	folders := map[string]bool{}
	for _, r := range log {
		if r.Tool() == "bye" {
			folder := r.Arguments()["folder"].(string)
			if _, err := os.Stat(folder); err == nil {
				t.Errorf("%s was left behind", folder)
			}
			folders[folder] = true
		}
	}
	if launched, ended := len(log.Of(faulty.Launch)), len(log.Of(faulty.EOF)); launched != sessions || ended != sessions || len(folders) != sessions {
		t.Errorf("%d launched, %d ended, %d cleaned up", launched, ended, len(folders))
	}
}

func TestLoadReportsACrash(t *testing.T) {
	crash := faulty.Rule{Tool: "echo", Process: 1, Stderr: "out of memory", Exit: new(3)}
	for name, c := range map[string]struct {
		server string
		flags  []string
		want   []string
	}{
		"stdio": {"", nil, []string{"server.crash"}},
		"http":  {`url: "http://127.0.0.1:<<port>>/mcp"`, []string{"-http", "127.0.0.1:<<port>>"}, []string{"load.errors", "load.sessions", "server.crash", "server.crash"}},
	} {
		t.Run(name, func(t *testing.T) {
			script := faulty.Script{Log: filepath.Join(t.TempDir(), "log"), Rules: []faulty.Rule{crash}}
			suite := runLoad(t.Context(), t, engine.Options{}, `
server: {command: %s, %s}
tests:
  - {name: load, load: {sessions: 3, calls: 30, maxErrorRate: 0.5}, %s}
  - {name: afterwards, %[3]s}`, loadCommand(script, c.flags...), c.server, loadEcho)
			result := suite.Tests[0]
			wantLoadErrors(t, result, c.want...)
			found := result.Findings[slices.Index(c.want, "server.crash")]
			if !slices.Contains(found.Stderr, "out of memory") || name == "stdio" && result.Metrics["calls"] != 30 {
				t.Errorf("%+v\n%v", found, result.Metrics)
			}
			wantLoadErrors(t, suite.Tests[1])
		})
	}
}

func TestLoadStopsWhenInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := faulty.Start(t, onToolCalls(func(n int64, x *faulty.Exchange, next func()) {
		if n == 5 {
			cancel()
			x.Hang()
		}
		next()
	}))
	result := runLoad(ctx, t, engine.Options{}, "{server: {url: %q}, tests: [{name: t, load: {duration: 1h}, cleanup: [{tool: count}], %s}]}", server.URL, loadEcho).Tests[0]
	if tools := server.Log().Tools(); result.Status != engine.Skipped || result.Metrics["calls"] != 2 || len(tools) != 6 || tools[5] != "count" {
		t.Errorf("%s with %v after %v", result.Status, result.Metrics, tools)
	}
}

func TestLoadShowsNoSecretOfAnyCall(t *testing.T) {
	server := faulty.Start(t, onToolCalls(func(n int64, x *faulty.Exchange, _ func()) {
		if n == 20 {
			x.Fail(-32000, "issued-00019 has expired")
		} else {
			x.ReplyValue(faulty.Object{"value": fmt.Sprintf("issued-%05d", n)})
		}
	}))
	var trace bytes.Buffer
	suite := runLoad(t.Context(), t, engine.Options{Trace: &trace}, `
server: {url: %q}
tests:
  - {name: fails, load: {calls: 40}, tool: count, capture: {token: result.value}, assert: 'not (token endsWith "30")'}
  - {name: passes, load: {calls: 40}, tool: count, capture: {token: result.value}}`, server.URL)
	wantLoadErrors(t, suite.Tests[0], "load.errors", "assert", "mcp.tool.isError")
	shown := fmt.Sprintf("%+v %+v %s", suite.Tests[0], suite.Tests[1], &trace)
	if strings.Contains(shown, "issued-") || !strings.Contains(shown, "*** has expired") {
		t.Error(shown)
	}
	if calls := strings.Count(trace.String(), `\"method\":\"tools/call\"`); calls != 2 {
		t.Errorf("the trace has %d calls, want one of each test", calls)
	}
}

// instantServer answers calls of tools without the work or the log of a faulty server.
func instantServer(tb testing.TB, called func()) string {
	tb.Helper()
	others := faulty.New(faulty.Script{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") != "tools/call" {
			others.ServeHTTP(w, r)
			return
		}
		var request struct {
			ID     json.RawMessage
			Params struct{ Arguments json.RawMessage }
		}
		body, _ := io.ReadAll(r.Body) // Unmarshal reports it.
		if err := json.Unmarshal(body, &request); err != nil {
			tb.Error(err)
		}
		called()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"resultType":"complete","content":[{"type":"text","text":%q}],"structuredContent":%[2]s}}`, request.ID, request.Params.Arguments)
	}))
	tb.Cleanup(server.Close)
	return server.URL
}

func TestLoadMemoryDoesNotGrowWithCalls(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	const early, late = 2000, 6000
	var calls, growth atomic.Int64
	url := instantServer(t, func() {
		if sign := map[int64]int64{early: -1, late: 1}[calls.Add(1)]; sign != 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			growth.Add(sign * int64(stats.HeapAlloc))
		}
	})
	suite := runLoad(t.Context(), t, engine.Options{Trace: io.Discard}, `
server: {url: %q}
vars: {token: "<<repeat(uuid, 10)>>"}
tests: [{name: t, load: {sessions: 2, calls: %d}, tool: echo, arguments: {text: <<token>>}}]`, url, late)
	// The charts may take up to 2 MiB, and each call's secret or traffic would take over 1 KiB.
	wantLoadErrors(t, suite.Tests[0])
	if growth.Load() > 3<<20 {
		t.Errorf("the heap grew by %d bytes in %d calls", growth.Load(), late-early)
	}
}

// BenchmarkLoad is one checked call over HTTP, with the server's share of the work.
func BenchmarkLoad(b *testing.B) {
	url := instantServer(b, func() {})
	b.ReportAllocs()
	wantLoadErrors(b, loadAt(b, url, fmt.Sprintf("load: {sessions: %d, calls: %d}, %s", min(50, b.N), b.N, loadEcho)))
}
