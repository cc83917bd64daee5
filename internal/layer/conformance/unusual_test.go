package conformance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/net/netutil"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/conformance"
	"github.com/mcpspec/mcpspec/spec"
)

func TestARateLimitAccusesNobody(t *testing.T) {
	t.Parallel()
	runAll(t, map[string]faulty.Rule{
		"by status":  {Status: http.StatusTooManyRequests, Error: faulty.Error(-32000, "slow down")},
		"by message": {Error: faulty.Error(-32000, "Rate limit exceeded")},
	}, func(t *testing.T, limit faulty.Rule) {
		t.Helper()
		limit.From = 5
		result := runSuite(t, conformanceSuite, streamable(t, withFeatures(script{Revisions: []string{revE}, Rules: rules{limit}})))
		if len(result.Findings) > 0 || checkOf(result, "protocol.meta-required").Outcome != finding.Undecided {
			t.Errorf("%+v:%s", checkOf(result, "protocol.meta-required"), listing(result))
		}
	})
}

func TestAServerThatKeepsOnlyItsNewestSession(t *testing.T) {
	t.Parallel()
	inner := faulty.New(withFeatures(script{Revisions: []string{revC, revD}}))
	var newest atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id := r.Header.Get("Mcp-Session-Id"); id != "" && id != newest.Load() {
			http.NotFound(w, r)
			return
		}
		inner.ServeHTTP(w, r)
		if id := w.Header().Get("Mcp-Session-Id"); id != "" {
			newest.Store(id)
		}
	}))
	t.Cleanup(server.Close)
	result := runSuite(t, conformanceSuite, spec.Options{URL: server.URL})
	if _, ok := find(result, "protocol.concurrent-sessions", engine.Warning); !ok || checkOf(result, "protocol.ping").Outcome != finding.Held {
		t.Errorf("got:%s", listing(result))
	}
	wantNoOtherError(t, result, "")
}

func TestAServerThatServesOneConnectionAtATime(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(faulty.New(withFeatures(script{Revisions: []string{revC, revD}, Rules: rules{{Method: http.MethodGet, Status: 405}}})))
	server.Listener = netutil.LimitListener(server.Listener, 1)
	server.Start()
	t.Cleanup(server.Close)
	result := runSuite(t, conformanceSuite, spec.Options{URL: server.URL})
	// wrong-stream posts while its GET is open, which takes two connections if the GET is refused late.
	isUndecided := func(c engine.Check) bool { return c.Outcome == finding.Undecided && c.ID != "protocol.wrong-stream" }
	if len(result.Findings) > 0 || slices.ContainsFunc(result.Checks, isUndecided) {
		t.Errorf("%+v:%s", result.Checks, listing(result))
	}
}

func TestFaultsOfAnOlderRevisionAlone(t *testing.T) {
	t.Parallel()
	type setting struct {
		rule     faulty.Rule
		severity engine.Severity
	}
	runAll(t, map[string]setting{
		"initialize-result": {faulty.Rule{Patch: object{"serverInfo": nil}}, engine.Error},
		"no-early-requests": {faulty.Rule{After: []string{`{"jsonrpc":"2.0","id":"r","method":"roots/list"}`}}, engine.Warning},
	}, func(t *testing.T, s setting) {
		t.Helper()
		s.rule.Method, s.rule.Revision = "initialize", revA
		result := runSuite(t, conformanceSuite, stdio(t, script{Revisions: []string{revA, revD}, Rules: rules{s.rule}}))
		if f, _ := find(result, "protocol."+path.Base(t.Name()), s.severity); !slices.Equal(f.Revisions, []string{revA}) {
			t.Errorf("got:%s", listing(result))
		}
	})
}

func TestAServerThatStartsOnlyOnceIsNotBlamedForProbes(t *testing.T) {
	t.Parallel()
	s := script{Revisions: []string{revD}, Log: filepath.Join(t.TempDir(), "log")}
	for launch := 2; launch < 100; launch++ {
		s.Rules = append(s.Rules, faulty.Rule{Method: faulty.Launch, Process: launch, Stderr: "stale lock", Exit: new(1)})
	}
	result := runSuite(t, conformanceSuite, stdio(t, s))
	if len(result.Findings) > 0 || checkOf(result, "protocol.version-counter-offer").Outcome != finding.Undecided {
		t.Errorf("got:%s", listing(result))
	}
}

func TestRefusingBatchesIsANoteBesideALaterRevision(t *testing.T) {
	t.Parallel()
	result := runSuite(t, conformanceSuite, refusingBatches(t, script{Revisions: []string{revB, revC}}))
	if _, ok := find(result, "protocol.batch-accepted", engine.Note); !ok || result.Status != engine.Passed {
		t.Errorf("%s:%s", result.Status, listing(result))
	}
}

func TestLingeringIsOneFinding(t *testing.T) {
	t.Parallel()
	result := runSuite(t, conformanceSuite, stdio(t, script{Revisions: []string{revD, revE}, Modes: []string{"orphan-after-stdin-eof"}}))
	if len(result.Findings) != 1 || result.Findings[0].ID != "protocol.exit-on-eof" {
		t.Errorf("got:%s", listing(result))
	}
}

func TestAServerWithoutPingIsAccusedOfThatAlone(t *testing.T) {
	t.Parallel()
	result := runSuite(t, conformanceSuite, streamable(t, withFeatures(script{Revisions: []string{revD}, Hook: on("ping", func(x *faulty.Exchange) {
		if x.Result() != nil {
			x.Fail(-32601, "no")
		}
	})})))
	if _, ok := find(result, "protocol.ping", engine.Error); !ok || checkOf(result, "protocol.cross-client").Outcome != finding.Held {
		t.Errorf("got:%s", listing(result))
	}
	wantNoOtherError(t, result, "protocol.ping")
}

// Each delay outlasts the first wait, after which a later request is tried.
func TestSlownessIsNotSilence(t *testing.T) {
	t.Parallel()
	const pause = faulty.Duration(silenceTime * 6 / 5)
	type setting struct {
		revision string
		rule     faulty.Rule
	}
	runAll(t, map[string]setting{
		"an unknown method": {revD, faulty.Rule{Method: "mcpspec/no-such-method", Nth: 1, Delay: pause}},
		"discovery":         {revD, faulty.Rule{Method: "server/discover", Delay: pause}},
		"a subscription":    {revE, faulty.Rule{Method: "subscriptions/listen", Delay: pause}},
		"a stall":           {revD, faulty.Rule{Method: "notifications/cancelled", Nth: 1, Block: pause}},
	}, func(t *testing.T, s setting) {
		t.Helper()
		result := runSuite(t, conformanceSuite, stdio(t, script{Revisions: []string{s.revision}, Rules: rules{s.rule}}))
		if len(result.Findings) > 0 {
			t.Errorf("got:%s", listing(result))
		}
	})
}

// A process can take seconds to start.
func TestHowManyProcessesAreStarted(t *testing.T) {
	t.Parallel()
	type setting struct {
		revisions []string
		want      int
	}
	runAll(t, map[string]setting{
		"legacy":   {[]string{revA, revB, revC, revD}, 2},
		"dual-era": {[]string{revA, revB, revC, revD, revE}, 3},
	}, func(t *testing.T, s setting) {
		t.Helper()
		log := filepath.Join(t.TempDir(), "log")
		runSuite(t, conformanceSuite, stdio(t, withFeatures(script{Revisions: s.revisions, Log: log})))
		received, err := faulty.ReadLog(log)
		// Detection may need one more on a busy machine.
		if launches := len(received.Of(faulty.Launch)); err != nil || launches < s.want || launches > s.want+1 {
			t.Errorf("%d processes were started, want %d: %v", launches, s.want, err)
		}
	})
}

func TestWhatOnlyASecondHandshakeCausesIsNoFault(t *testing.T) {
	t.Parallel()
	runAll(t, map[string]faulty.Rule{
		"a refusal":        {Error: faulty.Error(-32600, "already initialized")},
		"an exit":          {Exit: new(1)},
		"noise":            {Print: []string{"initialized twice"}},
		"the first answer": {Patch: object{"protocolVersion": revD}},
	}, func(t *testing.T, second faulty.Rule) {
		t.Helper()
		second.Method, second.From = "initialize", 2
		result := runSuite(t, conformanceSuite, stdio(t, script{Revisions: []string{revA, revB, revC, revD}, Rules: rules{second}}))
		if len(result.Findings) > 0 || len(conformance.CheckedRevisions(result.Remarks)) != 4 ||
			slices.ContainsFunc(result.Checks, func(c engine.Check) bool { return c.Outcome == finding.Undecided }) {
			t.Errorf("%q, %+v:%s", result.Remarks, result.Checks, listing(result))
		}
	})
}

func TestARepeatedAnswerHidesNoFault(t *testing.T) {
	t.Parallel()
	result := runSuite(t, conformanceSuite, stdio(t, script{Revisions: []string{revC, revD}, Rules: rules{
		{Method: "initialize", From: 2, Patch: object{"protocolVersion": revD}},
		{Method: "initialize", Revision: "1999-01-01", Patch: object{"protocolVersion": "1999-01-01"}},
	}}))
	if _, ok := find(result, "protocol.version-counter-offer", engine.Error); !ok {
		t.Errorf("got:%s", listing(result))
	}
}

func TestAFailedStartIsNotRepeatedForTheNextTest(t *testing.T) {
	t.Parallel()
	launches := func(suite string) int {
		log := filepath.Join(t.TempDir(), "log")
		runSuite(t, suite, stdio(t, script{Log: log, Rules: rules{{Method: faulty.Launch, Exit: new(1)}}}))
		received, _ := faulty.ReadLog(log) // An unreadable log counts none.
		return len(received.Of(faulty.Launch))
	}
	ownConnection, both := launches(conformanceSuite), launches("tests: [{name: t, conformance: true}, {name: u, lint: true}]")
	if ownConnection == 0 || both != ownConnection {
		t.Errorf("%d launches for one test and %d for two", ownConnection, both)
	}
}

func TestAnIndentedHandshakeIsAFaultAndNoTimeout(t *testing.T) {
	t.Parallel()
	const reply = `{
  "jsonrpc": "2.0", "id": $ID,
  "result": {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}
}`
	result := runSuite(t, "tests: [{name: t, tier: handshake}]", stdio(t, script{Revisions: []string{revD}, Rules: rules{{Method: "initialize", Raw: reply}}}))
	if len(result.Findings) != 1 || result.Findings[0].ID != "protocol.stdout-clean" {
		t.Errorf("got:%s", listing(result))
	}
}

func TestToolsMayChangeWithTime(t *testing.T) {
	t.Parallel()
	var lists atomic.Int64
	result := runSuite(t, conformanceSuite, streamable(t, script{Revisions: []string{revE}, Hook: on("tools/list", func(x *faulty.Exchange) {
		if x.Result() != nil {
			x.Result()["tools"] = []object{faulty.Tool(fmt.Sprint("t", lists.Add(1)))}
		}
	})}))
	if len(result.Findings) > 0 {
		t.Errorf("got:%s", listing(result))
	}
}
