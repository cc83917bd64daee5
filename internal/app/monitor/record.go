package monitor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/app/monitor/webhook"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// These bound what is kept of a test, whatever its server says.
const (
	maxLine            = 500
	maxDetails         = 20
	maxRevisionChanges = 10
)

// record saves a finished run.
func (m *Monitor) record(j *job, p plan, results []*engine.TestResult, now time.Time) {
	tests := applyResults(m.testsOf(j), p.label, results, now.UTC())
	m.publish(j, p, tests, tests, now.UTC())
}

// recordEarly marks tests as down while their run goes on. The run is counted, and
// its failures get their details, when it ends.
func (m *Monitor) recordEarly(j *job, p plan, failures []engine.Failure, now time.Time) {
	tests := slices.Clone(m.testsOf(j))
	for _, f := range failures {
		id := history.ID{Suite: p.label, Name: printable.Escape(f.Name), Variant: printable.Escape(f.Variant)}
		duplicate := id
		duplicate.Variant = numbered(id.Variant, 2)
		if indexOf(tests, duplicate) >= 0 {
			continue // Several tests have this name, and only the full results tell which one failed.
		}
		i := indexOf(tests, id)
		if i < 0 {
			i, tests = len(tests), append(tests, history.Test{ID: id})
		}
		if tests[i].State != history.Down {
			rule, _ := all.Find(f.Rule)
			finding := engine.Finding{ID: f.Rule, Severity: engine.Error, Message: cmp.Or(rule.Summary, "The test failed.")}
			tests[i] = applyResult(tests[i], &engine.TestResult{Layer: f.Layer, Status: engine.Failed, TraceID: f.TraceID, Findings: []engine.Finding{finding}}, now.UTC())
		}
	}
	m.publish(j, p, tests, nil, now.UTC())
}

func indexOf(tests []history.Test, id history.ID) int {
	return slices.IndexFunc(tests, func(test history.Test) bool { return test.ID == id })
}

func (m *Monitor) testsOf(j *job) []history.Test {
	m.mu.Lock()
	defer m.mu.Unlock()
	return j.tests
}

// publish saves a job's tests, updates the view, and logs and announces those that changed
// state now. counted are the tests whose last run is added to the history and the metrics.
func (m *Monitor) publish(j *job, p plan, tests, counted []history.Test, now time.Time) {
	var notices []history.Notice
	for i := range tests {
		if text := announce(&tests[i], m.options.Webhook != nil); text != "" {
			notices = append(notices, history.Notice{ID: uuid.Must(uuid.NewV7()).String(), At: now, Text: text})
		}
	}
	m.logStoreError(m.options.Store.Record(p.key(), tests, counted, notices))

	m.mu.Lock()
	if !j.removed {
		m.metrics.forget(j.tests, tests)
		m.metrics.count(counted)
	}
	emptied := len(tests) == 0 && (!j.ran || len(j.tests) > 0)
	j.tests, j.ran = tests, true
	m.mu.Unlock()

	if emptied {
		m.logf("%s has no test that the tags select", p.label)
	}
	for _, test := range tests {
		switch {
		case !test.Since.Equal(now):
		case test.State == history.Down:
			m.logf("%s is down: %s", test.ID, test.LastFailure.Message)
		default:
			m.logf("%s is %s", test.ID, test.State)
		}
	}
	if len(notices) > 0 {
		m.options.Webhook.Add(notices...)
	}
}

// applyResults returns a job's tests after a run. Those that it no longer has are left out.
func applyResults(before []history.Test, label string, results []*engine.TestResult, now time.Time) []history.Test {
	known := map[history.ID]history.Test{}
	for _, test := range before {
		known[test.ID] = test
	}
	var tests []history.Test
	variants := map[string]map[string]bool{}
	for _, result := range results {
		id := history.ID{Suite: label, Name: printable.Escape(result.Name)}
		if variants[id.Name] == nil {
			variants[id.Name] = map[string]bool{}
		}
		// Rows that differ only in a secret have one label.
		id.Variant = unique(printable.Escape(result.Variant), variants[id.Name])
		test := known[id]
		test.ID = id
		tests = append(tests, applyResult(test, result, now))
	}
	ran := tests
	for _, test := range before {
		inOutage := test.State == history.Down || !test.Announced.IsZero()
		switch {
		case !inOutage || indexOf(ran, test.ID) >= 0:
		case hasRecovered(test, ran):
			tests = append(tests, applyResult(test, &engine.TestResult{Status: engine.Passed}, now))
		case test.Cleanup:
			tests = append(tests, applyResult(test, &engine.TestResult{Status: engine.Skipped, SkipReason: "no test passed"}, now))
		}
	}
	return tests
}

// hasRecovered reports whether a test with no result in this run has passed. Two kinds
// have a result only when they fail: a suite's cleanup, and a generated eval, which is
// otherwise reported as its cases. Some test must have passed, or the server may never
// have been reached.
func hasRecovered(absent history.Test, ran []history.Test) bool {
	return slices.ContainsFunc(ran, func(test history.Test) bool {
		isItsCase := test.Name == absent.Name && (absent.Variant == "" || strings.HasPrefix(test.Variant, absent.Variant+", "))
		return test.State.Passed() && (absent.Cleanup || isItsCase)
	})
}

// applyResult returns a test as it is after one more result.
func applyResult(test history.Test, result *engine.TestResult, now time.Time) history.Test {
	if state := stateOf(result); state != test.State {
		test.State, test.Since = state, now
	}
	test.LastRun, test.LatencyMs, test.SkipReason = now, result.LatencyMs, printableLine(result.SkipReason)
	test.Cleanup = result.Layer == ""
	if revision := printableLine(result.Protocol); revision != "" {
		if test.Revision != "" && test.Revision != revision {
			kept := test.RevisionChanges[max(0, len(test.RevisionChanges)-maxRevisionChanges+1):]
			test.RevisionChanges = append(slices.Clip(kept), history.RevisionChange{At: now, From: test.Revision, To: revision})
		}
		test.Revision = revision
	}
	if test.State == history.Down {
		test.LastFailure = failureOf(result, now)
	}
	return test
}

func stateOf(result *engine.TestResult) history.State {
	switch {
	case result.Status == engine.Failed:
		return history.Down
	case result.Status == engine.Skipped:
		return history.Skipped
	case result.Flaky:
		return history.Degraded
	default:
		return history.Up
	}
}

// failureOf describes the first error, and lists the others after its evidence.
func failureOf(result *engine.TestResult, now time.Time) *history.Failure {
	failure := &history.Failure{At: now, TraceID: result.TraceID}
	var details []string
	for _, f := range result.Findings {
		switch {
		case f.Severity != engine.Error:
			continue
		case failure.Rule == "":
			failure.Rule, failure.Message = f.ID, printableLine(f.Message)
		default:
			details = append(details, f.ID+": "+f.Message)
		}
		details = append(details, f.Details...)
	}
	for _, detail := range details[:min(len(details), maxDetails)] {
		failure.Details = append(failure.Details, printableLine(detail))
	}
	if more := len(details) - maxDetails; more > 0 {
		failure.Details = append(failure.Details, "and "+printable.Count(more, "more line"))
	}
	return failure
}

func printableLine(text string) string { return printable.Escape(printable.Clip(text, maxLine)) }

// announce returns the webhook message for a test, if one is needed, and notes it as
// sent. A skipped run says nothing of the server, so it ends no outage.
func announce(test *history.Test, hasWebhook bool) (text string) {
	switch announced := !test.Announced.IsZero(); {
	case test.State == history.Down && !announced && hasWebhook:
		test.Announced = test.Since
		return webhook.DownText(*test)
	case test.State.Passed() && announced:
		if hasWebhook {
			text = webhook.RecoveredText(*test)
		}
		test.Announced = time.Time{}
	}
	return text
}
