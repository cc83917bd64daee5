package engine_test

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

// It is not parallel, as it looks at every goroutine.
func TestNoGoroutineOutlivesARun(t *testing.T) {
	script := suitetest.WithTools(suitetest.WithRules(faulty.Rule{Tool: "fail", Silent: true}), "ask")
	script.Capabilities = faulty.Object{"tools": faulty.Object{"listChanged": true}, "logging": faulty.Object{}}
	var labs []*suitetest.Lab
	for _, via := range suitetest.Routes {
		labs = append(labs, suitetest.New(t, via, script))
	}
	// The servers are still up, so a connection that was left open shows.
	for _, l := range labs {
		l.Expect(`
defaults: {protocol: [2025-06-18, newest], session: shared, client: {roots: []}}
tests:
  - {name: listens, tool: ask, arguments: {method: roots/list}, assert: [len(notifications) == 0]}
  - {name: hangs, tool: fail, timeout: 50ms, protocol: 2025-06-18}`, "passed", "passed", "failed server.timeout")
	}
	wantNoGoroutines(t)
}

// It is not parallel either, and has the temporary folder to itself.
func TestManyRunsLeaveNothingBehind(t *testing.T) {
	script := suitetest.WithRules(faulty.Rule{Tool: "fail", Exit: new(1)}, faulty.Rule{Tool: "add", Raw: `{"jsonrpc":"2.0","id":$ID,"result":` + tooDeep + `}`})
	labs := []*suitetest.Lab{suitetest.New(t, suitetest.Stdio, script), suitetest.New(t, suitetest.Stream, script), suitetest.New(t, suitetest.Hosted, script), suitetest.New(t, suitetest.SSE, script)}
	temp := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, temp)
	}
	endings := []struct{ test, want string }{
		{"tool: echo, arguments: {text: <<tmpdir>>}", "passed"},
		{"tool: echo, arguments: {text: <<tmpdir>>}, error: true", "failed result.error"},
		{"tool: add, arguments: {a: 1, b: <<len(tmpdir)>>}", "failed server.reply"},
	}
	openFiles := func() int {
		entries, _ := os.ReadDir("/proc/self/fd") // Elsewhere there is nothing to count.
		return len(entries)
	}
	before := openFiles()
	runs := 200
	if testing.Short() {
		runs = 24 // Enough for the race detector to see each ending on each route.
	}
	for i := range runs {
		l, ending := labs[i%len(labs)], endings[i%len(endings)]
		if i%20 == 0 {
			ending.test, ending.want = "tool: fail", "failed server.crash"
		}
		// The lab itself looks for the processes in its log.
		l.Expect("tests: [{name: t, "+ending.test+"}]", ending.want)
		if err := os.Remove(l.LogFile); err != nil {
			t.Fatal(err)
		}
	}
	wantNoGoroutines(t)
	if entries, err := os.ReadDir(temp); err != nil || len(entries) > 0 {
		t.Errorf("the temporary folder holds %v (%v)", entries, err)
	}
	if after := openFiles(); after > before+10 {
		t.Errorf("%d files were open before, and %d after", before, after)
	}
}

func wantNoGoroutines(t *testing.T) {
	t.Helper()
	var left []string
	for range 500 {
		stacks := make([]byte, 4<<20)
		left = nil
		for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
			for _, ours := range []string{"mcpspec/engine.", "internal/mcp/wire.", "internal/mcp/session.", "internal/sys/process.", "http.(*persistConn)"} {
				if strings.Contains(stack, ours) {
					left = append(left, stack)
				}
			}
		}
		if left == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("left running:\n%s", strings.Join(left, "\n\n"))
}

func TestDeathBetweenTestsFailsOnlyOne(t *testing.T) {
	t.Parallel()
	suitetest.OnRoutes(t, []suitetest.Route{suitetest.Stdio, suitetest.Hosted}, faulty.Script{}, func(l *suitetest.Lab, _ suitetest.Route) {
		l.AfterTests(1, func() {
			pid := l.Received(faulty.Launch)[0].PID
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill() // The results show whether it worked.
			}
			for suitetest.IsRunning(pid) {
				time.Sleep(time.Millisecond)
			}
		})
		l.Expect("onBlocked: skip\ntests: [{name: t, tool: count, each: [{i: 1}, {i: 2}, {i: 3}]}]", "passed", "failed server.crash", "passed")
	})
}
