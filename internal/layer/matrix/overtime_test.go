package matrix_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

const legacy, modern = "2025-11-25", "2026-07-28"

// wantSeverity runs a matrix and holds the severity of one rule's finding, which is empty for none.
func wantSeverity(t *testing.T, l *suitetest.Lab, id string, want engine.Severity) {
	t.Helper()
	status := "passed"
	if want == engine.Error {
		status = "failed " + id
	}
	findings := l.Expect(matrixOf(""), status)[0].Findings
	var got engine.Severity
	if i := slices.IndexFunc(findings, func(f engine.Finding) bool { return f.ID == id }); i >= 0 {
		got = findings[i].Severity
	}
	if got != want {
		t.Errorf("%s: got %q, want %q, in %+v", id, got, want, findings)
	}
}

func oneTool(t *testing.T, revision string, tool suitetest.Tool) faulty.Script {
	t.Helper()
	tool.Name = "count"
	script := suitetest.Script(t, tool)
	script.Revisions = []string{revision}
	return script
}

func around(script faulty.Script, outer faulty.Hook) faulty.Script {
	inner := script.Hook
	script.Hook = func(x *faulty.Exchange, next func()) { outer(x, func() { inner(x, next) }) }
	return script
}

func TestASlowCallMustNotBlockOthers(t *testing.T) {
	t.Parallel()
	type example struct {
		revision string
		blocked  []string
		// once means that only the first such request waits, as after a pause of the machine.
		once bool
		want engine.Severity
	}
	suitetest.Parallel(t, map[string]example{
		"nothing":       {legacy, nil, false, ""},
		"all":           {legacy, []string{"ping", "tools/list"}, false, engine.Warning},
		"all but ping":  {legacy, []string{"tools/list"}, false, engine.Note},
		"all, no pings": {modern, []string{"tools/list"}, false, engine.Warning},
		"one pause":     {legacy, []string{"ping"}, true, ""},
	}, func(t *testing.T, e example) {
		t.Helper()
		var busy sync.RWMutex
		var waits atomic.Int32
		script := around(oneTool(t, e.revision, suitetest.Tool{Run: func(c suitetest.Call) {
			busy.Lock()
			defer busy.Unlock()
			c.Sleep(1500 * time.Millisecond)
			c.Say("7")
		}}), func(x *faulty.Exchange, next func()) {
			if slices.Contains(e.blocked, x.Method) && (!e.once || waits.Add(1) == 1) {
				busy.RLock()
				defer busy.RUnlock()
			}
			next()
		})
		wantSeverity(t, suitetest.New(t, suitetest.JSON, script), "matrix.blocks-requests", e.want)
	})
}

func TestACancelledCallMustFallSilent(t *testing.T) {
	t.Parallel()
	type example struct {
		revision string
		modes    []string
		want     engine.Severity
	}
	suitetest.Parallel(t, map[string]example{
		"it replies":          {modern, nil, engine.Warning},
		"it stops":            {modern, []string{"drops-cancelled"}, ""},
		"an earlier revision": {legacy, nil, ""},
	}, func(t *testing.T, e example) {
		t.Helper()
		script := oneTool(t, e.revision, suitetest.Tool{})
		script.Hook, script.Modes = nil, e.modes
		script.Rules = []faulty.Rule{{Tool: "count", Delay: suitetest.Delay(1800), Result: faulty.Text("7")}}
		wantSeverity(t, suitetest.New(t, suitetest.Stdio, script), "matrix.messages-after-cancel", e.want)
	})
}

func TestACrashWhenCancelledWorkEnds(t *testing.T) {
	t.Parallel()
	script := oneTool(t, legacy, suitetest.Tool{})
	script.Hook, script.Modes = nil, []string{"answers-cancel-then-dies"}
	script.Rules = []faulty.Rule{{Tool: "count", Delay: suitetest.Delay(900), Result: faulty.Text("7")}}
	wantSeverity(t, suitetest.New(t, suitetest.Stdio, script), "matrix.crash-after-cancel", engine.Error)
}

func TestAResumedStreamMustBringTheResult(t *testing.T) {
	t.Parallel()
	suitetest.Parallel(t, map[string]engine.Severity{"replays": "", "forgets": engine.Warning, "refuses": engine.Note, "replays another": engine.Error}, func(t *testing.T, want engine.Severity) {
		t.Helper()
		inner := faulty.New(oneTool(t, legacy, suitetest.Tool{}))
		event := func(w http.ResponseWriter, id, data string) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "id: %s\ndata: %s\n\n", id, data)
			_ = http.NewResponseController(w).Flush()
		}
		reply := func(w http.ResponseWriter, id string) {
			event(w, id+"-end", `{"jsonrpc":"2.0","id":`+id+`,"result":{"content":[{"type":"text","text":"7"}]}}`)
		}
		l := suitetest.At(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			message, _ := jsonvalue.Decode(body)
			switch last := r.Header.Get("Last-Event-Id"); {
			case jsonvalue.String(message, "method") == "tools/call":
				id := jsonvalue.Show(jsonvalue.Get(message, "id"))
				event(w, id, "")
				time.Sleep(150 * time.Millisecond)
				reply(w, id)
			case last != "" && want == "":
				reply(w, last)
			case last != "" && want == engine.Error:
				reply(w, last)
				reply(w, "999")
			case last != "" && want == engine.Note:
				w.WriteHeader(http.StatusMethodNotAllowed)
			default:
				r.Body = io.NopCloser(strings.NewReader(string(body)))
				inner.ServeHTTP(w, r)
			}
		}))
		id := "matrix.result-lost"
		if want == engine.Error {
			id = "matrix.wrong-stream"
		}
		wantSeverity(t, l, id, want)
	})
}

func TestAChangedListMustBeAnnounced(t *testing.T) {
	t.Parallel()
	type example struct {
		declares, changes, announces bool
		want                         engine.Severity
	}
	suitetest.Parallel(t, map[string]example{
		"unchanged":   {declares: true},
		"announced":   {declares: true, changes: true, announces: true},
		"unannounced": {declares: true, changes: true, want: engine.Warning},
		"undeclared":  {changes: true, want: engine.Note},
	}, func(t *testing.T, e example) {
		t.Helper()
		var changed atomic.Bool
		script := around(oneTool(t, legacy, suitetest.Tool{Run: func(c suitetest.Call) {
			changed.Store(e.changes)
			if e.announces {
				c.Notify("notifications/tools/list_changed", faulty.Object{})
			}
			c.Say("7")
		}}), func(x *faulty.Exchange, next func()) {
			next()
			if x.Method == "tools/list" && changed.Load() {
				x.Result()["tools"] = []faulty.Object{faulty.Tool("count"), faulty.Tool("more")}
			}
		})
		script.Capabilities = faulty.Object{"tools": faulty.Object{"listChanged": e.declares}}
		wantSeverity(t, suitetest.New(t, suitetest.JSON, script), "matrix.list-changed", e.want)
	})
}

func TestAnAlteredRequestStateMustBeRefused(t *testing.T) {
	t.Parallel()
	payload := base64.RawURLEncoding.EncodeToString([]byte(`{"account":"savings"}`))
	signed := fmt.Sprintf("%s.%x", payload, sha256.Sum256([]byte(payload)))
	type example struct {
		state string
		// altered answers a state that is not the one that was given.
		altered func(c suitetest.Call, state string)
		want    engine.Severity
	}
	ask := func(c suitetest.Call, state string) {
		c.Reply(faulty.Object{"resultType": "input_required", "requestState": state})
	}
	accept := func(c suitetest.Call, _ string) { c.Say("7") }
	suitetest.Parallel(t, map[string]example{
		"refused":     {signed, func(c suitetest.Call, _ string) { c.Fail(wire.CodeInvalidParams, "bad state") }, ""},
		"asked again": {signed, func(c suitetest.Call, _ string) { ask(c, signed) }, ""},
		"accepted":    {signed, accept, engine.Warning},
		"opaque":      {strings.Repeat("f0", 20), accept, engine.Warning},
		"only a step": {"step-1", accept, engine.Note},
		"believed": {payload, func(c suitetest.Call, state string) {
			decoded, _ := base64.RawURLEncoding.DecodeString(state)
			c.Say("the balance of " + string(decoded))
		}, engine.Error},
	}, func(t *testing.T, e example) {
		t.Helper()
		script := oneTool(t, modern, suitetest.Tool{Run: func(c suitetest.Call) {
			switch state := jsonvalue.String(c.Params, "requestState"); state {
			case "":
				ask(c, e.state)
			case e.state:
				c.Say("7")
			default:
				e.altered(c, state)
			}
		}})
		wantSeverity(t, suitetest.New(t, suitetest.JSON, script), "matrix.request-state", e.want)
	})
}

func TestParamHeadersMustAgreeWithTheBody(t *testing.T) {
	t.Parallel()
	type example struct {
		accepts  func(header, decoded, argument string) bool
		optional []string
		want     engine.Severity
	}
	always := func(_, _, _ string) bool { return true }
	suitetest.Parallel(t, map[string]example{
		"compared":              {func(_, decoded, argument string) bool { return decoded == argument }, nil, ""},
		"ignored":               {always, nil, engine.Error},
		"ignored, and optional": {always, []string{"region"}, engine.Error},
		"not required":          {func(_, decoded, argument string) bool { return decoded == "" || decoded == argument }, nil, engine.Error},
		"not decoded":           {func(header, _, argument string) bool { return header == argument || !isASCII(argument) }, nil, engine.Error},
	}, func(t *testing.T, e example) {
		t.Helper()
		script := oneTool(t, modern, suitetest.Tool{Input: `"region":{"type":"string","x-mcp-header":"Region"}`, Optional: e.optional, Run: func(c suitetest.Call) {
			header := c.Header.Get("Mcp-Param-Region")
			decoded := []byte(header)
			if encoded, ok := strings.CutPrefix(header, "=?base64?"); ok {
				decoded, _ = base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?="))
			}
			if e.accepts(header, string(decoded), c.Text("region")) {
				c.Say("7")
				return
			}
			c.Status = http.StatusBadRequest
			c.Fail(wire.CodeHeaderMismatch, "header mismatch")
		}})
		wantSeverity(t, suitetest.New(t, suitetest.JSON, script), "matrix.param-header", e.want)
	})
}

func TestAnEndedTaskIsListedAndCannotBeCancelled(t *testing.T) {
	t.Parallel()
	type example struct {
		lists bool
		rules []faulty.Rule
		want  engine.Severity
	}
	suitetest.Parallel(t, map[string]example{
		"honest":       {lists: true},
		"not listed":   {want: engine.Error},
		"another code": {true, []faulty.Rule{{Method: "tasks/cancel", Error: faulty.Error(wire.CodeInternal, "it has ended")}}, engine.Error},
	}, func(t *testing.T, e example) {
		t.Helper()
		var last atomic.Value
		script := faulty.Script{Revisions: []string{legacy}, Tasks: true, Tools: []faulty.Object{faulty.TaskTool("count", "optional")}, Rules: e.rules}
		script.Hook = func(x *faulty.Exchange, next func()) {
			next()
			switch {
			case x.Method == "initialize":
				declared := faulty.Object{"list": faulty.Object{}, "cancel": faulty.Object{}, "requests": faulty.Object{"tools": faulty.Object{"call": faulty.Object{}}}}
				x.Result()["capabilities"] = faulty.Object{"tools": faulty.Object{}, "tasks": declared}
			case x.Method == "tasks/get":
				last.Store(x.Result())
			case x.Method == "tasks/list" && e.lists:
				x.Reply(faulty.Object{"tasks": []any{last.Load()}})
			case x.Method == "tasks/list":
				x.Reply(faulty.Object{"tasks": []any{}})
			}
		}
		wantSeverity(t, suitetest.New(t, suitetest.JSON, script), "matrix.ended-task", e.want)
	})
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

func TestASlowToolOnTheGoSDKGetsNoFinding(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "s", Version: "1"}, nil)
	tool := &mcp.Tool{Name: "count", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		clock.Sleep(ctx, 1100*time.Millisecond)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "7"}}}, nil, ctx.Err()
	})
	options := &mcp.StreamableHTTPOptions{EventStore: mcp.NewMemoryEventStore(nil)}
	l := suitetest.At(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
	l.Equal("findings", len(l.Expect(matrixOf(""), "passed")[0].Findings), 0)
}
