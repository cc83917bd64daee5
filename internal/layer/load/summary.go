package load

import (
	"fmt"
	"strconv"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// elapsed is the length of the run. At a fixed rate it includes the last call's whole interval.
func (r *run) elapsed() time.Duration { return max(r.tally.lastEnd, r.schedule.timeFor(r.tally.calls)) }

func (r *run) metrics() map[string]float64 {
	t := r.tally
	return map[string]float64{
		metricP50:            step.Milliseconds(t.percentile(50)),
		metricP95:            step.Milliseconds(t.percentile(95)),
		metricP99:            step.Milliseconds(t.percentile(99)),
		metricErrorRate:      t.errorRate(),
		metricCallsPerSecond: perSecond(t.calls, r.elapsed()),
		metricCalls:          float64(t.calls),
	}
}

func (r *run) attachments() finding.Attachments {
	t := r.tally
	summary := fmt.Sprintf("%s from %s in %s: %s a second, %d failed", printable.Count(t.calls, "call"), printable.Count(len(r.Sessions), "session"),
		showTime(r.elapsed()), showRate(perSecond(t.calls, r.elapsed())), t.failed)
	if r.reopened > 0 {
		summary += ", " + printable.Count(r.reopened, "session") + " reopened"
	}
	latency := fmt.Sprintf("p50 %s, p95 %s, p99 %s, slowest %s", showTime(t.percentile(50)), showTime(t.percentile(95)), showTime(t.percentile(99)), showTime(t.slowest))
	if r.schedule.rate > 0 {
		latency += ", from the scheduled start"
	}
	attachments := finding.Attachments{Remarks: []string{summary, latency}, Charts: append([]finding.Chart{t.histogram()}, t.timeline.charts(t.lastEnd)...)}

	table := finding.Table{Title: "Errors by kind", Columns: []string{"Kind", "Calls", "Share", "First"}}
	for _, k := range r.kinds.sorted() {
		if k.isError() && k.during == inCalls {
			const maxMessage = 80
			table.Rows = append(table.Rows, []string{k.id, strconv.Itoa(k.count), percent(float64(k.count) / float64(t.calls)), printable.Clip(k.example.Message, maxMessage)})
		}
	}
	if len(table.Rows) > 0 {
		attachments.Tables = []finding.Table{table}
	}
	return attachments
}

func percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

func showRate(rate float64) string {
	if rate < 100 {
		return fmt.Sprintf("%.3g", rate)
	}
	return fmt.Sprintf("%.0f", rate)
}
