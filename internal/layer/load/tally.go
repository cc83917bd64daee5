package load

import (
	"fmt"
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/mcpspec/mcpspec/internal/finding"
)

// A call holds the times of one run of the steps, from the start of the test.
type call struct {
	due, started, ended time.Duration
	failed              bool
}

// latencies is a histogram of microseconds.
type latencies struct {
	*hdrhistogram.Histogram
}

func newLatencies(digits int) latencies {
	return latencies{hdrhistogram.New(1, (24 * time.Hour).Microseconds(), digits)}
}

func (l latencies) record(latency time.Duration) {
	_ = l.RecordValue(min(max(latency.Microseconds(), 1), l.HighestTrackableValue())) // It is in range.
}

func (l latencies) percentile(p float64) time.Duration {
	return time.Duration(l.ValueAtPercentile(p)) * time.Microsecond
}

// A tally sums up calls in a fixed amount of memory.
type tally struct {
	calls, failed      int
	slowest            time.Duration
	lastStart, lastEnd time.Duration
	latencies          latencies
	timeline           timeline
}

func newTally() *tally {
	return &tally{latencies: newLatencies(3), timeline: timeline{width: firstWidth}}
}

func (t *tally) add(c call) {
	t.calls++
	if c.failed {
		t.failed++
	}
	latency := c.ended - c.due
	t.slowest, t.lastStart, t.lastEnd = max(t.slowest, latency), max(t.lastStart, c.started), max(t.lastEnd, c.ended)
	t.latencies.record(latency)
	t.timeline.add(c)
}

// percentile is never above the slowest call, as the top of its bucket may be.
func (t *tally) percentile(p float64) time.Duration { return min(t.latencies.percentile(p), t.slowest) }

func (t *tally) errorRate() float64 { return float64(t.failed) / float64(t.calls) }

// histogram has a bar for each of 1, 2, 5, 10 ms and so on, from the fastest call to the slowest.
func (t *tally) histogram() finding.Chart {
	chart := finding.Chart{Title: "Latency", Kind: finding.Bars, Unit: "calls"}
	step, shownStep := 0, -1
	for _, bar := range t.latencies.Distribution() {
		if bar.Count == 0 {
			continue
		}
		for time.Duration(bar.From)*time.Microsecond > bound(step) {
			step++
		}
		if shownStep < 0 {
			shownStep = step - 1
		}
		for shownStep < step {
			shownStep++
			chart.Points = append(chart.Points, finding.Point{Label: "up to " + showTime(bound(shownStep))})
		}
		chart.Points[len(chart.Points)-1].Value += float64(bar.Count)
	}
	return chart
}

// bound is the upper end of a bar: 0.1, 0.2, 0.5, 1 ms and so on.
func bound(step int) time.Duration {
	return []time.Duration{1, 2, 5}[step%3] * time.Duration(math.Pow10(step/3)) * 100 * time.Microsecond
}

// showTime writes a time with three significant digits.
func showTime(d time.Duration) string {
	switch seconds := d.Seconds(); {
	case seconds < 0.9995:
		return fmt.Sprintf("%.3g ms", seconds*1000)
	case seconds < 100:
		return fmt.Sprintf("%.3g s", seconds)
	default:
		return fmt.Sprintf("%.0f s", seconds)
	}
}
