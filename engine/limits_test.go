package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
	"github.com/mcpspec/mcpspec/spec"
)

var tooDeep = strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001)

func hasFinding(result *engine.TestResult, id string) bool {
	return slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return f.ID == id })
}

// onCall answers the calls of count in its own way.
func onCall(answer func(*faulty.Exchange)) faulty.Script {
	return faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		next()
		if x.Tool() == "count" {
			answer(x)
		}
	}}
}

func TestAMessageOverALimitFailsOnlyItsTest(t *testing.T) {
	t.Parallel()
	script := suitetest.WithRules(faulty.Rule{Tool: "count", Raw: `{"jsonrpc":"2.0","id":$ID,"result":{"content":` + tooDeep + `}}`})
	suitetest.OnRoutes(t, suitetest.Routes, script, func(l *suitetest.Lab, _ suitetest.Route) {
		results := l.Expect("tests: [{name: deep, tool: count}, {name: next, tool: echo, arguments: {text: a}}]", "failed server.reply", "passed")
		l.Says(results[0], "nested 10003 levels deep, which is over the limit of 10000")
		l.Equal("findings", len(results[0].Findings), 1)
	})
}

func TestEveryLayerRefusesAMessageOverALimit(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	t.Parallel()
	reply := `{"jsonrpc":"2.0","id":$ID,"result":{"content":` + tooDeep + `}}`
	for method, tests := range map[string][]string{
		"tools/list": {"conformance: true, protocol: 2025-11-25", "lint: true", "contract: c.json"},
		"tools/call": {"matrix: {deny: add}", "fuzz: {deny: add, runs: 1}", "tool: count, load: {calls: 1}"},
	} {
		for _, test := range tests {
			l := suitetest.New(t, suitetest.JSON, suitetest.LegacyWith(faulty.Rule{Method: method, Raw: reply}))
			suites, err := spec.Parse(filepath.Join(l.Dir, "a.yaml"), []byte("server: {"+l.Server+"}\ntests: [{name: t, "+test+"}]"), l.LoadOptions)
			if err != nil {
				t.Fatal(err)
			}
			report, err := engine.Run(l.Ctx, suites, l.RunOptions)
			if err != nil || report.Summary.Failed != 1 {
				t.Fatalf("%s: got %v and %.2000s", test, err, l.JSON(report))
			}
			l.Says(report.Suites[0].Tests[0], "over the limit of 10000")
		}
	}
}

func TestMessagesThatWouldFillTheMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	t.Parallel()
	for says, raw := range map[string]string{
		"MiB of memory, which is over the limit": `{"jsonrpc":"2.0","id":1,"result":{"content":[` + strings.Repeat("{},", 2_000_000) + `{}]}}`,
		"a batch of 10001, which is over":        "[" + strings.Repeat(`{"jsonrpc":"2.0"},`, 10_000) + "{}]",
	} {
		l := suitetest.New(t, suitetest.JSON, onCall(func(x *faulty.Exchange) { x.Raw = []byte(raw) }))
		l.Says(l.Expect("tests: [{name: t, tool: count}]", "failed server.reply")[0], says)
	}
}

func TestATextOverALimitIsNotTakenForProse(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, suitetest.WithRules(faulty.Rule{Tool: "count", Result: faulty.Text(tooDeep)}))
	results := l.Expect(`
tests:
  - {name: sample, tool: count, result: {containsFields: []}}
  - {name: schema, tool: count, result: {schema: {type: string}}}
  - {name: assert, tool: count, assert: result != 1}
  - {name: text, tool: count, result: {contains: "[]"}}`, "failed result.containsFields", "failed result.schema", "failed assert", "passed")
	for _, result := range results[:3] {
		l.Says(result, "the text is not read as JSON", "over the limit")
	}
}

func TestAHugeNumberIsComparedButNotValidated(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, suitetest.WithRules(faulty.Rule{Tool: "count", Result: faulty.Text(`{"n":1e999999999}`)}))
	results := l.Expect(`
tests:
  - {name: equal, tool: count, result: {equals: {n: 10e999999998}}}
  - {name: schema, tool: count, result: {schema: {properties: {n: {multipleOf: 7}}}}}`, "passed", "failed result.schema")
	l.Says(results[1], "too many digits")
}

func TestPagesThatNeverRepeatNorEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	t.Parallel()
	l := suitetest.New(t, suitetest.Stdio, faulty.Script{Modes: []string{"endless-pages"}})
	l.Says(l.Expect("tests: [{name: t, tier: tools_list, timeout: 10m}]", "failed mcp.list.endless")[0], "more than the limit of 10000")

	pages := 0
	l = suitetest.New(t, suitetest.JSON, faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		next()
		if x.Method == "tools/list" {
			pages++
			x.Reply(faulty.Object{"tools": []any{}, "nextCursor": fmt.Sprint(pages), "_meta": faulty.Object{"a": slices.Repeat([]any{faulty.Object{}}, 100_000)}})
		}
	}})
	l.Says(l.Expect("tests: [{name: t, tier: tools_list, timeout: 10m}]", "failed server.reply")[0], "more than the limit of 256 MiB")
}

func TestAPartOfTheNotificationsNeverPassesForAll(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.Stream, onCall(func(x *faulty.Exchange) {
		for range 10_001 {
			x.Print(`{"jsonrpc":"2.0","method":"a"}`)
		}
	}))
	results := l.Expect(`
defaults: {timeout: 10m}
tests:
  - {name: reads them, tool: count, assert: len(notifications) <= 10000}
  - {name: does not, tool: count}`, "failed assert", "passed")
	l.Says(results[0], "10001 notifications came, which is over the limit of 10000")
}

func TestAStreamThatDripsTimesOut(t *testing.T) {
	t.Parallel()
	for mediaType, drop := range map[string]string{"application/json": " ", "text/event-stream": "data: {\"jsonrpc\":\"2.0\",\"method\":\"a\"}\n\n"} {
		server := faulty.New(faulty.Script{})
		l := suitetest.At(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Mcp-Name") != "count" {
				server.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", mediaType)
			for err := error(nil); err == nil; time.Sleep(time.Millisecond) {
				_, _ = io.WriteString(w, drop)
				err = http.NewResponseController(w).Flush()
			}
		}))
		l.Expect("tests: [{name: t, tool: count, timeout: 200ms}]", "failed server.timeout")
	}
}

func TestAMessageCutShortIsNoFurtherFault(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.Stdio, faulty.Script{Modes: []string{"death-in-mid-reply"}})
	if result := l.Expect("tests: [{name: t, tool: count}]", "failed server.crash")[0]; hasFinding(result, "protocol.stdout-clean") {
		t.Errorf("got %v", result.Findings)
	}
}

func TestAFloodOfStderrKeepsOnlyItsEnd(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.Stdio, faulty.Script{})
	flood := strings.Repeat("chatter\n", 200_000) + strings.Repeat("a", 1<<20) + "\nlast words"
	l.Write("script.json", l.JSON(suitetest.WithRules(faulty.Rule{Tool: "count", Stderr: flood, Exit: new(1)})))
	l.Server = "command: " + l.JSON(append(faulty.Command(faulty.Script{})[:2], "script.json"))
	result := l.Expect("tests: [{name: t, tool: count, timeout: 10m}]", "failed server.crash")[0]
	l.Says(result, "last words")
	if len(l.JSON(result)) > 20_000 {
		t.Errorf("the result has %d bytes", len(l.JSON(result)))
	}
}

func TestVariablesThatDoubleAtEachStep(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds values of over 100 MiB, which takes the race detector minutes")
	}
	t.Parallel()
	suite := func(step string) string {
		text := "vars:\n  v0: " + strings.Repeat("a", 100) + "\n"
		for i := range 60 {
			text += fmt.Sprintf("  v%d: "+step+"\n", i+1, i)
		}
		return text + "tests: [{name: t, each: [{row: 1}], tool: echo, arguments: {text: <<v60>>}}]"
	}
	l := suitetest.New(t, suitetest.JSON, faulty.Script{})
	l.Says(l.Expect(suite("[<<v%[2]d>>, <<v%[2]d>>]"), "failed variable")[0], "grows beyond the limit of 128 MiB")
	l.Says(l.Expect(suite("<<v%[2]d>><<v%[2]d>>"), "failed variable")[0], "grows beyond the limit of 128 MiB")
	l.Expect(suite("<<string(len(v%[2]d) + len(v%[2]d))>>"), "passed")
}

// Ten times the tools should take about ten times as long. The server is in the
// same process, and its work is counted too.
func BenchmarkManyTools(b *testing.B) {
	for _, test := range []struct{ name, keys string }{
		{"call", "tool: get_0, arguments: {id0: a}"},
		{"conformance", "conformance: true, protocol: 2026-07-28"},
		{"matrix", "matrix: true"},
	} {
		for _, count := range []int{500, 5000} {
			b.Run(fmt.Sprint(test.name, "/", count), func(b *testing.B) {
				tools := make([]faulty.Object, count)
				for i := range tools {
					properties := faulty.Object{fmt.Sprint("id", i): faulty.Object{"type": "string"}}
					tools[i] = faulty.Object{
						"name": fmt.Sprint("get_", i), "description": fmt.Sprint("Gets thing ", i), "annotations": faulty.Object{"readOnlyHint": true},
						"inputSchema": faulty.Object{"type": "object", "properties": properties},
					}
				}
				// The server would look for the tool one by one.
				server := faulty.Start(b, faulty.Script{Tools: tools, Hook: func(x *faulty.Exchange, next func()) {
					if strings.HasPrefix(x.Tool(), "get_") {
						x.ReplyValue(faulty.Object{"found": true})
					} else {
						next()
					}
				}})
				suites, err := spec.Parse("a.yaml", []byte("server: {url: '"+server.URL+"'}\ntests: [{name: t, "+test.keys+"}]"), spec.Options{})
				if err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if report, err := engine.Run(b.Context(), suites, engine.Options{}); err != nil || report.Summary.Passed != 1 {
						b.Fatal(err, report.Suites[0].Tests[0].Findings)
					}
				}
			})
		}
	}
}
