package load

import (
	"math"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/step"
)

const (
	maxPeriods = 64
	// firstWidth is a power of two, so that doubling it reaches whole seconds.
	firstWidth = time.Second / 64
)

// A timeline sorts calls by when they ended. Its periods widen as the run goes
// on, so that there are never more than maxPeriods.
type timeline struct {
	width   time.Duration
	periods []period
}

type period struct {
	calls, failed int
	latencies     latencies
}

func (p *period) merge(other period) {
	if p.calls == 0 {
		*p = other
	} else if other.calls > 0 {
		p.calls, p.failed = p.calls+other.calls, p.failed+other.failed
		p.latencies.Merge(other.latencies.Histogram)
	}
}

func (t *timeline) add(c call) {
	for c.ended/t.width >= maxPeriods {
		t.widen()
	}
	i := int(c.ended / t.width)
	for len(t.periods) <= i {
		t.periods = append(t.periods, period{})
	}
	p := &t.periods[i]
	p.calls++
	if p.calls == 1 {
		p.latencies = newLatencies(2)
	}
	if c.failed {
		p.failed++
	}
	p.latencies.record(c.ended - c.due)
}

func (t *timeline) widen() {
	wider := make([]period, (len(t.periods)+1)/2)
	for i, p := range t.periods {
		wider[i/2].merge(p)
	}
	t.width, t.periods = 2*t.width, wider
}

// charts draws a run whose last call ended at end. No call may be added afterwards.
func (t *timeline) charts(end time.Duration) []finding.Chart {
	// The last period is cut short, and its rate alone would be misleading.
	if last := len(t.periods) - 1; last > 0 {
		t.periods[last-1].merge(t.periods[last])
		t.periods = t.periods[:last]
	}
	if len(t.periods) < 2 {
		return nil
	}
	throughput := finding.Chart{Title: "Throughput over time", Kind: finding.Line, Unit: "calls/s"}
	latency := finding.Chart{Title: "p95 latency over time", Kind: finding.Line, Unit: "ms"}
	failures := finding.Chart{Title: "Failures over time", Kind: finding.Line, Unit: "calls/s"}
	for i, p := range t.periods {
		from, to := time.Duration(i)*t.width, time.Duration(i+1)*t.width
		if i == len(t.periods)-1 {
			to = end
		}
		label := showTime(to)
		throughput.Points = append(throughput.Points, finding.Point{Label: label, Value: perSecond(p.calls, to-from)})
		failures.Points = append(failures.Points, finding.Point{Label: label, Value: perSecond(p.failed, to-from)})
		latency.Points = append(latency.Points, finding.Point{Label: label, Value: t.p95From(i)})
	}
	if !slices.ContainsFunc(t.periods, func(p period) bool { return p.failed > 0 }) {
		return []finding.Chart{throughput, latency}
	}
	return []finding.Chart{throughput, latency, failures}
}

// p95From is in milliseconds, to the two digits that a period keeps. One in
// which no call ended has the figure of the calls that waited through it.
func (t *timeline) p95From(i int) float64 {
	for t.periods[i].calls == 0 {
		i++
	}
	latency := t.periods[i].latencies.percentile(95)
	return step.Milliseconds(latency.Round(time.Duration(math.Pow10(int(math.Log10(float64(latency))) - 1))))
}

// perSecond is rounded, so that a run which kept up has exactly the rate that was asked for.
func perSecond(n int, in time.Duration) float64 {
	return math.Round(float64(n)/max(in, time.Microsecond).Seconds()*1000) / 1000
}
