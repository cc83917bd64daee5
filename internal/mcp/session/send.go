package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// send makes one request, and cancels it if ctx ends first.
func (s *Session) send(ctx context.Context, r *wire.Request) (*wire.Reply, error) {
	ctx, cancel := s.Limits.withTimeout(ctx)
	defer cancel()
	sent := ctx.Err() == nil
	reply, err := s.callRenewing(ctx, r)
	if err == nil {
		s.Limits.record(reply.Latency)
		if reply.Failure() == nil {
			s.remember(r)
		}
		return reply, nil
	}
	if failure, ok := errors.AsType[*Failure](err); ok { // No new session could be started.
		s.markLost()
		return nil, failure
	}
	switch status, ok := errors.AsType[*wire.StatusError](err); {
	case ok && (status.Status == http.StatusUnauthorized || status.Status == http.StatusForbidden):
		s.denied.Add(1)
	case ok && (status.Status == http.StatusTooManyRequests || status.Status/100 == 5):
		s.rejected.Add(1)
	default:
		s.markLost()
	}
	if sent && ctx.Err() != nil && !s.cancelsByClosing() {
		s.notifyCancelled(ctx, r.ID, fmt.Sprint(context.Cause(ctx)))
	}
	return nil, s.callFailure(ctx, r.Method, err)
}

// cancelsByClosing reports whether closing a request's response is what cancels it.
func (s *Session) cancelsByClosing() bool { return s.Transport == HTTP && s.Revision.Modern() }

func (s *Session) notifyCancelled(ctx context.Context, id any, reason string) {
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer done()
	// The next request shows whether the server is still there.
	_, _ = s.Conn.Notify(ctx, &wire.Request{Method: "notifications/cancelled", Params: map[string]any{"requestId": id, "reason": reason}})
}

// Limits are for the layers whose tests make many requests, and may be shared
// between sessions.
type Limits struct {
	Timeout time.Duration

	mu      sync.Mutex
	slowest time.Duration
}

// Slowest is the latency of the slowest request that was answered.
func (l *Limits) Slowest() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.slowest
}

func (l *Limits) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if l == nil {
		return ctx, func() {}
	}
	return WithTimeout(ctx, l.Timeout)
}

func (l *Limits) record(latency time.Duration) {
	if l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.slowest = max(l.slowest, latency)
	}
}
