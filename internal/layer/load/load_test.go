package load

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

// A fakeServer stands behind all sessions. Its tests run on a fake clock.
type fakeServer struct {
	// answer is given the number of each call, from 1.
	answer func(n int, secrets *secret.Masker) (took time.Duration, ids []string)
	// refuses is given the number of each opening, from 1.
	refuses func(n int) bool
	// startStop is how long a session takes to open, and to close.
	startStop time.Duration

	calls, openings, open atomic.Int64
	secrets               secret.Masker
	found                 finding.Set
	progress              []string
}

type fakeSession struct {
	server *fakeServer
	isOpen bool
}

func (s *fakeSession) Open(_ context.Context, found *finding.Set) bool {
	if n := int(s.server.openings.Add(1)); s.server.refuses != nil && s.server.refuses(n) {
		found.Add(session.IdentifyRule.Newf("refused"))
		return false
	}
	time.Sleep(s.server.startStop)
	s.isOpen = true
	s.server.open.Add(1)
	return true
}

func (s *fakeSession) Call(ctx context.Context, secrets *secret.Masker, found *finding.Set) outcome {
	n := int(s.server.calls.Add(1))
	took, ids := s.server.answer(n, secrets)
	if !clock.Sleep(ctx, took) {
		ids = []string{"server.reply"}
	}
	for _, id := range ids {
		found.Add(finding.Finding{ID: id, Severity: finding.Error, Message: fmt.Sprint("in call ", n)})
	}
	return outcome{Ended: time.Now(), Broken: len(ids) > 0 && strings.HasPrefix(ids[0], "server.")}
}

func (*fakeSession) KeepTraffic() {}

func (s *fakeSession) Close(*finding.Set) {
	if s.isOpen {
		time.Sleep(s.server.startStop)
		s.isOpen = false
		s.server.open.Add(-1)
	}
}

func (f *fakeServer) test(options Options) test {
	loadTest := test{Options: &options, Findings: &f.found, Secrets: &f.secrets, Progress: func(line string) { f.progress = append(f.progress, line) }}
	for range options.Sessions {
		loadTest.Sessions = append(loadTest.Sessions, &fakeSession{server: f})
	}
	return loadTest
}

func (f *fakeServer) run(t *testing.T, options Options) (result layer.Result) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { result.Metrics, result.Attachments = runLoad(t.Context(), f.test(options)) })
	if left := f.open.Load(); left != 0 {
		t.Errorf("%d sessions were left open", left)
	}
	return result
}

func (f *fakeServer) wantErrors(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, found := range f.found.Items {
		if found.Severity == finding.Error {
			got = append(got, found.ID)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("errors %v, want %v\n%+v", got, want, f.found.Items)
	}
}

// failing answers in a millisecond, and fails every nth call.
func failing(every int, ids ...string) *fakeServer {
	return &fakeServer{answer: func(n int, _ *secret.Masker) (time.Duration, []string) {
		if n%every == 0 {
			return ms, ids
		}
		return ms, nil
	}}
}

func TestFigures(t *testing.T) {
	for name, c := range map[string]struct {
		options          Options
		calls, perSecond float64
	}{
		"calls":             {Options{Sessions: 10, Calls: 1000}, 1000, 10_000},
		"duration":          {Options{Sessions: 3, Duration: time.Second}, 3000, 3000},
		"rate and calls":    {Options{Sessions: 3, Calls: 100, Rate: 30}, 100, 30},
		"rate and duration": {Options{Sessions: 50, Duration: 2 * time.Second, Rate: 7}, 14, 7},
	} {
		t.Run(name, func(t *testing.T) {
			server := failing(1)
			want := map[string]float64{"p50Ms": 1, "p95Ms": 1, "p99Ms": 1, "errorRate": 0, "calls": c.calls, "callsPerSecond": c.perSecond}
			if diff := cmp.Diff(want, server.run(t, c.options).Metrics); diff != "" {
				t.Error(diff)
			}
			server.wantErrors(t)
		})
	}
}

func TestAStallCountsForEveryCallThatWasDue(t *testing.T) {
	stalling := func() *fakeServer {
		return &fakeServer{answer: func(n int, _ *secret.Masker) (time.Duration, []string) {
			if n == 100 {
				return time.Second, nil
			}
			return ms, nil
		}}
	}
	server := stalling()
	paced := server.run(t, Options{Sessions: 1, Calls: 1000, Rate: 100}).Metrics
	flatOut := stalling().run(t, Options{Sessions: 1, Calls: 1000}).Metrics
	if paced["p95Ms"] < 500 || paced["p50Ms"] != 1 || flatOut["p99Ms"] != 1 {
		t.Errorf("at a fixed rate %v, flat out %v", paced, flatOut)
	}
	server.wantErrors(t) // It caught up.
}

func TestAServerThatCannotKeepUp(t *testing.T) {
	for _, options := range []Options{{Sessions: 1, Calls: 5000, Rate: 5000}, {Sessions: 1, Duration: time.Second, Rate: 5000}} {
		server := failing(1)
		metrics := server.run(t, options).Metrics
		server.wantErrors(t, "load.rate")
		if metrics["callsPerSecond"] != 1000 || metrics["p99Ms"] < 1000 {
			t.Error(metrics)
		}
	}
}

func TestErrorRate(t *testing.T) {
	for name, c := range map[string]struct {
		server *fakeServer
		limit  float64
		want   []string
	}{
		"one is too many":       {failing(100, "assert"), 0, []string{"load.errors", "assert"}},
		"at the limit":          {failing(10, "assert"), 0.1, nil},
		"over the limit":        {failing(9, "assert"), 0.1, []string{"load.errors", "assert"}},
		"none passed":           {failing(1, "assert"), 1, []string{"load.errors", "assert"}},
		"timeouts are excused":  {failing(10, "server.timeout"), 0.1, nil},
		"a crash is not":        {failing(100, "server.crash"), 0.1, []string{"server.crash"}},
		"a broken MUST is not":  {failing(100, "protocol.id"), 0.1, []string{"protocol.id"}},
		"a new snapshot is not": {failing(100, "contract.created"), 0.1, []string{"contract.created"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.server.run(t, Options{Sessions: 1, Calls: 100, MaxErrorRate: c.limit})
			c.server.wantErrors(t, c.want...)
			if c.server.calls.Load() != 100 {
				t.Errorf("%d calls", c.server.calls.Load())
			}
		})
	}
}

func TestRepeatsAreCountedOncePerCall(t *testing.T) {
	server := failing(4, "assert", "assert", "capture", "result.equals")
	server.found.Policy.Ignores = []finding.Ignore{{Rule: "capture", Reason: "known"}}
	result := server.run(t, Options{Sessions: 1, Calls: 100})
	want := [][]string{{"assert", "25", "25%", "in call 4"}, {"result.equals", "25", "25%", "in call 4"}}
	if diff := cmp.Diff(want, result.Tables[0].Rows); diff != "" {
		t.Error(diff)
	}
	if ignored := server.found.Ignored; len(ignored) != 1 || ignored[0].Reason != "known" || result.Metrics["errorRate"] != 0.25 {
		t.Errorf("ignored %v, metrics %v", ignored, result.Metrics)
	}
}

func TestKindsAreBounded(t *testing.T) {
	var k kinds
	for i := range 10 * maxKinds {
		k.add(&finding.Set{Items: []finding.Finding{{ID: "protocol.x", Tool: fmt.Sprint(i)}}}, inCalls)
	}
	if len(k.all) != maxKinds+1 || k.sorted()[0].count != 9*maxKinds {
		t.Errorf("%d kinds, the largest of %d", len(k.all), k.sorted()[0].count)
	}
}

func TestSessionsAreAccountedFor(t *testing.T) {
	options := Options{Sessions: 5, Calls: 1000, MaxErrorRate: 0.5}
	t.Run("one does not open", func(t *testing.T) {
		server := failing(1)
		server.refuses = func(n int) bool { return n == 3 }
		result := server.run(t, options)
		server.wantErrors(t, "load.sessions", "mcp.initialize")
		if server.calls.Load() != 0 || len(result.Metrics) != 0 {
			t.Errorf("%d calls, metrics %v", server.calls.Load(), result.Metrics)
		}
	})
	t.Run("one reopens at the third try", func(t *testing.T) {
		server := failing(501, "server.timeout")
		server.refuses = func(n int) bool { return n == 6 || n == 7 }
		result := server.run(t, options)
		server.wantErrors(t)
		if !strings.HasSuffix(result.Remarks[0], "1 failed, 1 session reopened") {
			t.Error(result.Remarks)
		}
	})
	t.Run("none reopens", func(t *testing.T) {
		server := failing(100, "server.timeout")
		server.refuses = func(n int) bool { return n > 5 }
		server.run(t, options)
		server.wantErrors(t, "load.sessions", "server.timeout", "mcp.initialize")
	})
	t.Run("the server only ever hangs", func(t *testing.T) {
		server := failing(1, "server.timeout")
		server.run(t, options)
		server.wantErrors(t, "load.errors", "load.sessions", "server.timeout")
		if server.calls.Load() != 5*maxFailures {
			t.Errorf("%d calls", server.calls.Load())
		}
	})
}

func TestSessionsStartAndStopTogetherUnmeasured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, began := failing(1), time.Now()
		server.startStop = time.Second
		metrics, _ := runLoad(t.Context(), server.test(Options{Sessions: 50, Calls: 50}))
		if took := time.Since(began); took != 2*time.Second+ms || metrics["p99Ms"] != 1 || server.progress[0] != "0/50 sessions open" {
			t.Errorf("took %v, with %v and %q", took, metrics, server.progress)
		}
	})
}

func TestInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := failing(1)
		ctx, cancel := context.WithTimeout(t.Context(), 300*ms+ms/2)
		defer cancel()
		metrics, _ := runLoad(ctx, server.test(Options{Sessions: 2, Duration: time.Hour}))
		server.wantErrors(t)
		if metrics["calls"] != 600 || metrics["errorRate"] != 0 || server.open.Load() != 0 {
			t.Errorf("%v, with %d open", metrics, server.open.Load())
		}
		if len(server.progress) != 1 || !strings.HasPrefix(server.progress[0], "0s of 1h0m0s, ") || !strings.HasSuffix(server.progress[0], "p95 1 ms, 0 failed") {
			t.Errorf("progress %q", server.progress)
		}
	})
}

func TestOnlySecretsThatMayBeShownAreKept(t *testing.T) {
	value := func(n int) string { return fmt.Sprintf("minted-%05d", n) }
	server := &fakeServer{answer: func(n int, secrets *secret.Masker) (time.Duration, []string) {
		secrets.Add(value(n))
		if n == 3000 {
			return ms, []string{"assert"}
		}
		return ms, nil
	}}
	server.run(t, Options{Sessions: 1, Calls: 6000})
	for n, want := range map[int]bool{1: true, 1500: false, 2500: true, 3000: true, 4000: false, 6000: true} {
		if got := server.secrets.Mask(value(n)) == secret.Masked; got != want {
			t.Errorf("call %d: masked is %v", n, got)
		}
	}
}

// BenchmarkCall is what pacing and counting add to a call.
func BenchmarkCall(b *testing.B) {
	server := &fakeServer{answer: func(int, *secret.Masker) (time.Duration, []string) { return 0, nil }}
	b.ReportAllocs()
	runLoad(b.Context(), server.test(Options{Sessions: 50, Calls: b.N}))
}
