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

// checkBlocking reports a server that answers nothing else while a slow call runs.
func (m *matrix) checkBlocking(ctx context.Context, c call) {
	if m.Stopped || c.Latency < slowCall || m.Reported(blocksRule.ID, "", "") {
		return
	}
	// It must happen twice, since a pause of the machine or the network looks the same.
	if m.findBlocked(ctx, c) != nil {
		if f := m.findBlocked(ctx, c); f != nil {
			m.Report("", *f)
		}
	}
	m.survives(ctx, m.Rules.Crash, c, "had other requests beside it")
}

// findBlocked makes requests that take no work while a call runs. It returns
// a finding for the first that had to wait for the call, or nil.
func (m *matrix) findBlocked(ctx context.Context, c call) *finding.Finding {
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
	for _, other := range others {
		other.wait()
	}
	for i, other := range others {
		waited := other.ended.Sub(other.began)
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
			f.Severity = finding.Note
		}
		return &f
	}
	return nil
}
