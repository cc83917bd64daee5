package matrix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

const (
	// margin allows for jitter wherever times are compared.
	margin = 100 * time.Millisecond
	// cancelGrace is how long a message may still come once the server has read a cancellation.
	cancelGrace = 500 * time.Millisecond
)

// checkRunningCalls disturbs calls while they run. It takes the slowest, which leave the most time for that.
func (m *matrix) checkRunningCalls(ctx context.Context, calls []call) {
	// A write is repeated only if it is slow enough to be caught. A task has no running request.
	calls = slices.DeleteFunc(slices.Clone(calls), func(c call) bool {
		return m.runsAsTask(c) || c.tool.Effect >= exercise.Writes && c.Latency < margin && c.tool != calls[0].tool
	})
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(b.Latency, a.Latency) })
	calls = calls[:min(len(calls), 3)]
	for _, c := range calls {
		m.checkBlocking(ctx, c)
	}
	if len(calls) > 0 {
		m.checkResume(ctx, calls[0])
	}
	for _, c := range calls {
		if m.Stopped {
			return
		}
		m.cancel(ctx, c)
		if !m.survives(ctx, cancelRule, c, "was cancelled") {
			return
		}
	}
}

// survives reports whether the server still answers after what happened to a call, and adds a finding if not.
func (m *matrix) survives(ctx context.Context, rule finding.Rule, c call, happened string) bool {
	o := m.CheckAlive(ctx)
	if o != nil {
		f := rule.Newf("Server stopped serving after a call of %s %s", c.tool.Name(), happened).With(exercise.ArgumentsLine(c.Values), o.Text)
		m.Report("", f.WithStderr(o.Stderr))
	}
	return o == nil
}

// A pending is a request that runs in the background. It bypasses the session, which would report a missing reply.
type pending struct {
	began time.Time
	// done is closed once ended is set, and reply if there is one.
	done  chan struct{}
	ended time.Time
	reply *wire.Reply
}

func (m *matrix) start(ctx context.Context, r *wire.Request) *pending {
	p, conn := &pending{began: time.Now(), done: make(chan struct{})}, m.Session.Conn
	go func() {
		defer close(p.done)
		p.reply, _ = conn.Call(ctx, r) // CheckAlive finds out if the server has gone.
		p.ended = time.Now()
	}()
	return p
}

func (p *pending) wait() *pending {
	<-p.done
	return p
}

// cancel starts a call, cancels it, and waits until it would have ended.
func (m *matrix) cancel(ctx context.Context, c call) {
	s, request := m.Session, m.Request(c.tool, c.Values)
	request.ID = s.Conn.NewID()
	token := fmt.Sprint("cancelled-", request.ID)
	if !m.Reported(metaRule.ID, "", "") {
		request.Params = session.WithMeta(request.Params, map[string]any{"progressToken": token})
	}
	waiting, stop := context.WithTimeout(ctx, c.Latency+c.Latency/4+margin)
	defer stop()
	open, hangUp := context.WithCancel(waiting)
	defer hangUp()
	running := m.start(open, request)
	clock.Sleep(ctx, min(max(c.Latency/4, 2*time.Millisecond), margin))

	if s.Transport == session.HTTP && s.Revision.Modern() {
		hangUp()
	} else {
		notice := &wire.Request{Method: "notifications/cancelled", Params: map[string]any{"requestId": request.ID, "reason": "the user interrupted"}}
		_, _ = s.Conn.Notify(waiting, notice) // CheckAlive finds out if the server has gone.
	}
	// Earlier revisions let a server finish the call. Over HTTP nothing can come once its stream is closed.
	if s.Transport == session.Stdio && s.Revision.Modern() && c.Latency > cancelGrace {
		m.checkSilence(waiting, c, running, token)
	}
	// A server may answer the cancellation at once, and die when the work ends.
	if reply := running.wait().reply; reply == nil || c.Worked() && !isSuccess(reply) {
		<-waiting.Done()
	}
}

// checkSilence reports the messages that a cancelled call sends before ctx ends.
func (m *matrix) checkSilence(ctx context.Context, c call, running *pending, token string) {
	// The reply to a later request shows that the cancellation has been read.
	if m.start(ctx, m.Session.Request(session.Discover, nil)).wait().reply == nil || !clock.Sleep(ctx, cancelGrace) {
		return
	}
	quietFrom, inTime := time.Now(), m.progressReports(token)
	<-ctx.Done()
	late := m.progressReports(token) - inTime
	var evidence []string
	if late > 0 {
		evidence = append(evidence, fmt.Sprintf("progress notifications more than %s after the cancellation: %d", cancelGrace, late))
	}
	lateReply := running.wait().reply != nil && running.ended.After(quietFrom)
	if lateReply {
		evidence = append(evidence, "then it replied: "+running.reply.Excerpt())
	}
	if len(evidence) == 0 {
		return
	}
	f := afterCancelRule.Newf("Server went on sending messages for a call of %s that was cancelled", c.tool.Name())
	f = f.About(c.tool.Name()).With(exercise.ArgumentsLine(c.Values)).With(evidence...)
	// A handler may look for the cancellation only between its steps, and an SDK then sends its error.
	if late <= 1 && (!lateReply || !isSuccess(running.reply)) {
		f = f.WithSeverity(finding.Note)
	}
	m.Report("", f)
}

func (m *matrix) progressReports(token string) (count int) {
	for _, notice := range m.notifications() {
		if notice.Method() == "notifications/progress" && jsonvalue.Equal(notice.Params()["progressToken"], token) {
			count++
		}
	}
	return count
}

func (m *matrix) notifications() []*wire.Message {
	inbox := m.Session.Notifications()
	messages, _ := inbox.Messages() // Those that were kept still count.
	return messages
}

// isSuccess reports whether a reply is a tool's finished result, and no error.
func isSuccess(reply *wire.Reply) bool {
	return reply != nil && reply.Result()["content"] != nil && reply.Result()["isError"] != true
}
