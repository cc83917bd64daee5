package matrix

import (
	"context"
	"fmt"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

// slowCall is the least time for which being blocked matters.
const slowCall = time.Second

// checkBlocking makes requests that take no work while a slow call runs.
func (m *matrix) checkBlocking(ctx context.Context, c call) {
	if m.Stopped || c.Latency < slowCall || m.Reported(blocksRule.ID, "", "") {
		return
	}
	s := m.Session
	methods := []string{session.Tools.Method}
	if !s.Revision.Modern() {
		methods = []string{"ping", session.Tools.Method}
	}
	waiting, stop := context.WithTimeout(ctx, 2*s.Limits.Timeout)
	defer stop()
	running := m.start(waiting, m.Request(c.tool, c.Values))
	clock.Sleep(ctx, c.Latency/5)
	var others []*pending
	for _, method := range methods {
		others = append(others, m.start(waiting, s.Request(method, nil)))
	}
	running.wait()
	for i, other := range others {
		waited := other.wait().ended.Sub(other.began)
		if running.reply == nil || other.reply == nil || waited < max(c.Latency/2, slowCall/2) || other.ended.Before(running.ended.Add(-margin)) {
			continue
		}
		// The request may be slow by itself.
		alone := m.start(waiting, s.Request(methods[i], nil)).wait().reply
		if alone == nil || alone.Latency > waited/4 {
			continue
		}
		f := blocksRule.Newf("Server did not answer %s until a call of %s had ended", methods[i], c.tool.Name()).With(exercise.ArgumentsLine(c.Values),
			fmt.Sprintf("it took %s, and %s with no call running", waited.Round(time.Millisecond), alone.Latency.Round(time.Millisecond)))
		if i > 0 {
			f = f.WithSeverity(finding.Note)
		}
		m.Report("", f)
	}
	m.survives(ctx, m.Rules.Crash, c, "had other requests beside it")
}
