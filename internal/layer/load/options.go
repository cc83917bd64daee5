package load

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const (
	maxSessions = 10_000
	minRate     = 0.001
	maxRate     = 1_000_000
)

var keys = decode.NewKeys("load", "sessions", "duration", "calls", "rate", "maxErrorRate", "assert")

// Options are those of a load test, which repeats the test's steps.
type Options struct {
	Pos      yamltree.Pos
	Sessions int
	// One of Calls and Duration is set.
	Calls    int
	Duration time.Duration
	// Rate is iterations a second over all sessions, or 0 for as many as can be.
	Rate         float64
	MaxErrorRate float64
	Asserts      []suite.Expression
}

// The figures of a load test, as its assertions and reports name them.
const (
	metricP50            = "p50Ms"
	metricP95            = "p95Ms"
	metricP99            = "p99Ms"
	metricErrorRate      = "errorRate"
	metricCallsPerSecond = "callsPerSecond"
	metricCalls          = "calls"
)

// assertedMetrics lists what a load test's assertions see.
var assertedMetrics = []string{metricP50, metricP95, metricP99, metricErrorRate, metricCallsPerSecond, metricCalls}

// decodeOptions reads the load key n of a test whose steps have been read.
func decodeOptions(d *decode.Decoder, n *yamltree.Node, t *suite.Test) any {
	load := &Options{Pos: n.Pos}
	if n.Kind != yamltree.Map {
		d.Errorf(n.Pos, "load: want a map such as {sessions: 10, calls: 1000}, got %s", n.Kind)
		return load
	}
	d.Object(n, keys)
	if !slices.ContainsFunc(t.Steps, func(s *suite.Step) bool { return s.Action != "" && s.Action != suite.Listen && s.Action != suite.Exec }) {
		d.Errorf(n.Pos, "load has nothing to repeat; give the test a tool, resource, prompt, request or steps")
	}

	load.Sessions = cmp.Or(d.Positive(n.Get("sessions"), "sessions"), 1)
	if load.Sessions > maxSessions {
		d.Errorf(n.Get("sessions").Pos, "sessions: want %d at most, got %d", maxSessions, load.Sessions)
	}
	decodeLength(d, n, load)
	load.Rate = d.NumberWithin(n.Get("rate"), minRate, maxRate, "rate: want calls a second, from 0.001 to 1000000")
	load.MaxErrorRate = d.NumberWithin(n.Get("maxErrorRate"), 0, 1, "maxErrorRate: want a share from 0 to 1 (0.01 is 1%)")
	load.Asserts = d.Asserts(n.Get("assert"))
	d.CheckTest(t, func(v decode.View) {
		for _, assert := range load.Asserts {
			d.CheckExpression(v.With(assertedMetrics...), assert)
		}
	})
	return load
}

// decodeLength reads how long a load test goes on.
func decodeLength(d *decode.Decoder, n *yamltree.Node, load *Options) {
	calls, duration := n.Get("calls"), n.Get("duration")
	load.Calls, load.Duration = d.Positive(calls, "calls"), d.Duration(duration, "duration")
	misspelt := func(e yamltree.Entry) bool { return suggest.Hint(e.Key.Text, []string{"calls", "duration"}) != "" }
	switch {
	case calls != nil && duration != nil:
		d.Errorf(n.KeyPos("duration"), "load has both calls and duration; keep the one that should end it")
	case calls == nil && duration == nil && !slices.ContainsFunc(n.Entries, misspelt):
		d.Errorf(n.Pos, "load needs calls or duration, such as calls: 1000 or duration: 10s")
	case load.Calls > 0 && load.Calls < load.Sessions:
		d.Errorf(calls.Pos, "calls is the total of all sessions, so %d would leave some of the %d idle", load.Calls, load.Sessions)
	}
}
