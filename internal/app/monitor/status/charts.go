package status

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
)

// outageShare is the share of failed runs above which a bar shows as down, and not degraded.
const outageShare = 0.05

// A bar is an hour or a day, in the colour of a state.
type bar struct {
	State history.State
	Title string
}

func bars(periods []history.Period, layout string) []bar {
	all := make([]bar, len(periods))
	for i, p := range periods {
		switch {
		case float64(p.Down) > outageShare*float64(p.Runs()):
			all[i].State = history.Down
		case p.Down > 0 || p.Degraded > 0:
			all[i].State = history.Degraded
		case p.Up > 0:
			all[i].State = history.Up
		default:
			continue
		}
		all[i].Title = fmt.Sprintf("%s: %d of %d passed", p.Start.Format(layout), p.Up+p.Degraded, p.Runs())
	}
	return all
}

// A chart is the latency of recent runs, in a square of chartSize.
type chart struct {
	// Line is the points of the runs that were timed, and Failures a path with a tick for each that failed.
	Line, Failures   string
	Top, First, Last string
}

const chartSize = 100

// newChart returns nil if no run was timed.
func newChart(runs []history.Run) *chart {
	timed := slices.DeleteFunc(slices.Clone(runs), func(r history.Run) bool { return r.State == history.Skipped || r.LatencyMs <= 0 })
	if len(timed) == 0 {
		return nil
	}
	first, last, top := runs[0].At, runs[len(runs)-1].At, 0.0
	for _, run := range timed {
		top = max(top, run.LatencyMs)
	}
	x := func(run history.Run) float64 {
		return chartSize * float64(run.At.Sub(first)) / float64(max(last.Sub(first), 1))
	}
	var line, failures strings.Builder
	// The first point comes twice, so that a single run shows as a dot.
	for _, run := range slices.Concat(timed[:1], timed) {
		fmt.Fprintf(&line, "%.1f,%.0f ", x(run), chartSize*(1-run.LatencyMs/top))
	}
	for _, run := range runs {
		if run.State == history.Down {
			fmt.Fprintf(&failures, "M%.1f %dv6", x(run), chartSize)
		}
	}
	const layout = "2 Jan 15:04"
	return &chart{line.String(), failures.String(), latency(top), first.Format(layout), last.Format(layout)}
}
