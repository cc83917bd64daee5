package monitor

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/app/monitor/webhook"
)

var epoch = time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC)

func resultIn(name string, state history.State) *engine.TestResult {
	result := &engine.TestResult{Name: name, Layer: "calls", Status: engine.Passed, Flaky: state == history.Degraded, LatencyMs: 20}
	if state == history.Skipped {
		result.Status = engine.Skipped
	}
	if state == history.Down {
		result.Status, result.LatencyMs, result.TraceID = engine.Failed, 0, "abc"
		result.Findings = []engine.Finding{{ID: "call.error", Severity: engine.Error, Message: "It\nbroke"}}
	}
	return result
}

// notices records a run a minute, each as if after a restart, and returns what waits to be posted.
func (l *lab) notices(runs ...[]*engine.TestResult) (texts []string) {
	l.Helper()
	var err error
	l.options.Webhook, err = webhook.New("http://never-run.test")
	l.must(err)
	l.write("a.mcp.yaml", suiteText("", "one"))
	p := l.plans()[0]
	for i, results := range runs {
		tests, err := l.options.Store.Tests(p.key())
		l.must(err)
		l.jobs[p.key()] = &job{plan: p, tests: tests}
		l.record(l.jobs[p.key()], p, results, epoch.Add(time.Duration(i)*time.Minute))
	}
	notices, err := l.options.Store.Notices()
	l.must(err)
	for _, notice := range notices {
		texts = append(texts, notice.Text)
	}
	return texts
}

func TestEachOutageIsAnnouncedOnce(t *testing.T) {
	var runs [][]*engine.TestResult
	for state := range strings.FieldsSeq("up degraded down down skipped down skipped degraded up skipped down") {
		runs = append(runs, []*engine.TestResult{resultIn("one", history.State(state))})
	}
	const down = "DOWN: a › one\ncall.error: It\\nbroke\nTrace id: abc"
	if diff := cmp.Diff([]string{down, "RECOVERED: a › one is up again after 5m0s", down}, newLab(t).notices(runs...)); diff != "" {
		t.Error(diff)
	}
}

func TestASuitesCleanupRecovers(t *testing.T) {
	l, well, cleanup := newLab(t), []*engine.TestResult{resultIn("one", history.Up)}, resultIn("cleanup", history.Down)
	cleanup.Layer = ""
	// While the server is away its cleanup neither fails nor passes.
	away := []*engine.TestResult{resultIn("one", history.Skipped)}
	if got := l.notices([]*engine.TestResult{well[0], cleanup}, away, away, well, well); len(got) != 2 || got[1] != "RECOVERED: a › cleanup is up again after 3m0s" {
		t.Errorf("got %q", got)
	}
	l.wantTests("a › one")
}

func TestAGeneratedEvalRecoversThroughItsCases(t *testing.T) {
	l, generated := newLab(t), resultIn("one", history.Up)
	generated.Variant = "model, case"
	got := l.notices([]*engine.TestResult{resultIn("one", history.Down), resultIn("deleted", history.Down)}, []*engine.TestResult{generated}, []*engine.TestResult{generated})
	l.wantText(strings.Join(got, "\n"), "RECOVERED: a › one", "!RECOVERED: a › deleted")
	l.wantTests("a › one [model, case]")
}

func TestMetrics(t *testing.T) {
	l := newLab(t)
	var results []*engine.TestResult
	for _, state := range append(history.States(), history.Up) {
		results = append(results, resultIn(string(state), state))
	}
	results = append(results, resultIn("bad\xff", history.Up))
	results[0].Protocol = "2025-11-25"
	l.notices(results)
	l.wantText(l.get("/metrics"),
		`mcpspec_test_up{suite="a",test="up",variant=""} 1`,
		`mcpspec_test_up{suite="a",test="up",variant="#2"} 1`,
		`mcpspec_test_up{suite="a",test="degraded",variant=""} 1`,
		`mcpspec_test_up{suite="a",test="down",variant=""} 0`,
		`!mcpspec_test_up{suite="a",test="skipped"`,
		`mcpspec_test_state{state="skipped",suite="a",test="skipped",variant=""} 1`,
		`mcpspec_test_runs_total{state="down",suite="a",test="up",variant=""} 0`,
		`mcpspec_test_latency_seconds_sum{suite="a",test="up",variant=""} 0.02`,
		`!mcpspec_test_latency_seconds_sum{suite="a",test="down"`,
		`mcpspec_test_revision_info{revision="2025-11-25",suite="a",test="up",variant=""} 1`,
	)
}

func TestRevisionMoves(t *testing.T) {
	var test history.Test
	for i, revision := range []string{"2025-06-18", "", "2025-06-18", "2025-11-25", ""} {
		test = applyResult(test, &engine.TestResult{Protocol: revision}, epoch.Add(time.Duration(i)))
	}
	if diff := cmp.Diff([]history.RevisionChange{{At: epoch.Add(3), From: "2025-06-18", To: "2025-11-25"}}, test.RevisionChanges); diff != "" {
		t.Error(diff)
	}
}

func TestASuiteWithNothingSelectedIsNotWaitedFor(t *testing.T) {
	l := newLab(t)
	l.notices(nil)
	l.wantText(l.get("/api/tests"), `"tests":[],"waitingSuites":[]`)
	l.wantText(strings.Join(l.log, "\n"), "a has no test")
}
