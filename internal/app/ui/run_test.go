package ui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

// statuses writes the last results in a line.
func (f *fixture) statuses() string {
	f.Helper()
	var words []string
	for _, result := range post[status](f, "status", nothing{}).Results {
		words = append(words, result.Name+" "+string(result.Status))
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

func (f *fixture) waitUntil(holds func() bool) {
	f.Helper()
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			f.Fatal("waited a minute")
		}
	}
}

func TestARunKeepsItsResults(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	f.suite("tests:\n  - {name: a, tool: count}\n  - {name: b, tool: add, arguments: {a: <<n>>, b: 1}, result: {equals: {sum: 2}}, each: [{n: 1}, {n: 2}]}\n")
	f.write("broken.mcp.yaml", f.server+"tests:\n  - {name: c, tol: x}\n")
	if got := post[listing](f, "list", nothing{}).Files[1].Mistakes[0]; got.Line != 3 || !strings.Contains(got.Source, "tol") {
		t.Errorf("got the mistake %+v", got)
	}
	b := testKey{file, "a", "b"}
	for _, c := range []struct {
		key  testKey
		want string
	}{{b, "b failed"}, {testKey{}, "a passed, b failed"}, {b, "a passed, b failed"}} {
		post[any](f, "run", runRequest{testKey: c.key})
		if got := f.statuses(); got != c.want {
			t.Errorf("after %v: got %s", c.key, got)
		}
	}
	f.contains(post[[]shownResult](f, "details", b)[1].HTML, "a.mcp.yaml:4:", "want 2", "got 3", "Wire trace", "rerun b")
}

func TestResultsArriveAndARunCanBeStopped(t *testing.T) {
	f := newFixture(t, suitetest.WithRules(faulty.Rule{Tool: "echo", Silent: true}))
	f.suite("tests:\n  - {name: a, tool: count}\n  - {name: b, tool: echo, arguments: {text: x}, timeout: 1h}\n  - {name: c, tool: count}\n")
	ended := make(chan error)
	go func() {
		_, _, err := send[any](t.Context(), f, "run", runRequest{})
		ended <- err
	}()
	f.waitUntil(func() bool { return f.statuses() == "a passed, b running" })
	f.refuses("run", runRequest{}, "a run is going on")
	explored := target{draft: post[draft](f, "open", draft{Name: file})}
	f.refuses("connect", connectRequest{target: explored}, "a run is going on")
	post[*survey](f, "connect", connectRequest{target: explored, Resume: true})
	post[any](f, "stop", nothing{})
	f.must(<-ended)
	if got := f.statuses(); got != "a passed, b skipped, c skipped" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAnAcceptedChangeIsWritten(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	run := func(n, want string) []change {
		t.Helper()
		f.suite("tests:\n  - {name: a, tool: add, arguments: {a: 1, b: " + n + "}, result: {snapshot: sum.json}}\n")
		before := f.read("sum.json")
		post[any](f, "run", runRequest{})
		if got := f.statuses(); got != want || f.read("sum.json") != before {
			t.Errorf("got %s, and the snapshot %s", got, f.read("sum.json"))
		}
		return post[[]change](f, "changes", nothing{})
	}
	post[any](f, "accept", run("1", "a failed")[0])
	three := run("2", "a failed")[0]
	f.contains(three.Diff, `-    "sum": 2`, `+    "sum": 3`)
	four := run("3", "a failed")[0]
	f.refuses("accept", three, "review it again")
	f.write("sum.json", f.read("sum.json")+"\n")
	f.refuses("accept", four, "has changed on disk")
	if left := run("1", "a passed"); len(left) > 0 {
		t.Errorf("a test that passes has the change %v", left)
	}
}

func TestASuiteOfTheSameNameHidesNoFailure(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	f.suite("name: s\ntests: [{name: a, tool: fail}]\n---\n" + f.server + "name: s\ntests: [{name: a, tool: count}]\n")
	for range 2 {
		post[any](f, "run", runRequest{})
		if got, results := f.statuses(), post[[]shownResult](f, "details", testKey{file, "s", "a"}); got != "a failed" || len(results) != 2 {
			t.Errorf("got %s, from %d results", got, len(results))
		}
	}
}

func TestAnyNameCanBeMatched(t *testing.T) {
	for _, name := range []string{"a (b", "not \xff UTF-8", "two\nlines"} {
		if pattern := matchAny([]string{"other", name}); !pattern.MatchString(name) || pattern.MatchString(name+"s") {
			t.Errorf("%q has the pattern %s", name, pattern)
		}
	}
}

func TestAChangeGoesWithItsTest(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	for want, check := range []string{"{validJson: true}", "{snapshot: a.json}"} {
		f.suite("tests: [{name: a, tool: count, result: {snapshot: old.json}}]\n")
		post[any](f, "run", runRequest{})
		f.suite("tests: [{name: a, tool: count, result: " + check + "}]\n")
		post[any](f, "run", runRequest{})
		if got := post[[]change](f, "changes", nothing{}); len(got) != want {
			t.Errorf("with %s: got %v", check, got)
		}
	}
}
