package conformance

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// A request that takes no work gets baseTimeout, plus a multiple of the server's slowest
// reply, before we ask whether the server is still there.
const (
	baseTimeout     = 2500 * time.Millisecond
	slowReplyFactor = 5
)

// silenceTime replaces baseTimeout in waitFor. Tests can shorten it safely, because waitFor
// reports a request as ignored only after a later one was answered.
var silenceTime = baseTimeout

var (
	// errIgnored means that a request got no reply, though a later one did.
	errIgnored   = errors.New("nothing, though it answered a later request")
	errNoReplies = errors.New("the request after it got none either")
)

// scaled lengthens a wait for a slow server.
func (p *probe) scaled(base time.Duration) time.Duration {
	return min(base+slowReplyFactor*p.slowest, p.run.limits.Timeout)
}

// timeout is how long to wait for a reply. Running out does not by itself fail a check.
func (p *probe) timeout() time.Duration { return p.replyTime(baseTimeout) }

// silenceTimeout is how long waitFor waits before it checks that the server is alive.
func (p *probe) silenceTimeout() time.Duration { return p.replyTime(silenceTime) }

func (p *probe) replyTime(base time.Duration) time.Duration {
	if p.ignoresRequests {
		base /= 4
	}
	return p.scaled(base)
}

// waitFor waits for something that takes the server no work. After the timeout it sends
// another request, to rule out a stalled server or machine. If that is answered and the
// grace period passes too, it returns errIgnored.
func waitFor[T any](p *probe, timeout, grace time.Duration, work func(context.Context) T) (result T, silence error) {
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	done := make(chan T, 1)
	go func() { done <- work(ctx) }()
	select {
	case result = <-done:
		return result, nil
	case <-time.After(timeout):
	}
	silence = errIgnored
	if !p.responsive() {
		silence, grace = errNoReplies, quietTime
	}
	select {
	case result = <-done:
		return result, nil
	case <-time.After(p.scaled(grace)):
	}
	cancel()
	p.unanswered = true
	return <-done, silence
}

// await is waitFor for one request.
func (p *probe) await(r *wire.Request) answer { return p.awaitWithin(r, p.silenceTimeout()) }

func (p *probe) awaitWithin(r *wire.Request, timeout time.Duration) answer {
	s := p.session
	a, silence := waitFor(p, timeout, silenceTime, func(ctx context.Context) answer { return call(ctx, s, r) })
	if silence != nil && a.reply == nil && a.head == nil {
		a.err = silence
	}
	return a
}

// cheapRequest is a request that every server should answer, at no cost.
func (p *probe) cheapRequest() *wire.Request {
	switch list, hasList := p.workingList(); {
	case p.revision.Modern():
		return p.session.RequestAs(p.revision, session.Discover, nil)
	case !p.noPing:
		return p.session.Request("ping", nil)
	case hasList:
		return p.session.Request(list.Method, nil)
	default:
		return p.session.Request(noSuchMethod, nil)
	}
}

// responsive reports whether the session answers a request. It can be wrong about a slow server.
func (p *probe) responsive() bool { return p.answersWithin(p.scaled(baseTimeout)) }

// lostSession reports whether an earlier request has left the session unresponsive.
func (p *probe) lostSession() bool { return p.maybeDead && !p.responsive() }

// stopped reports whether the session is dead. It waits long enough to be sure.
func (p *probe) stopped() bool {
	return !p.responsive() && !p.answersWithin(p.scaled(3*baseTimeout)) && p.ctx.Err() == nil
}

func (p *probe) answersWithin(wait time.Duration) bool {
	if p.session.Conn.Err() != nil {
		return false
	}
	a := p.exchangeWithin(p.cheapRequest(), wait)
	ended := a.status() == http.StatusNotFound && !a.hasCode(wire.CodeNoMethod)
	alive := a.reply != nil && !ended || a.throttled()
	p.maybeDead = !alive
	return alive
}

// canCheckLiveness records the rule as undecided if no request can show that the server is
// alive.
func (p *probe) canCheckLiveness() bool {
	if p.noPing && !p.responsive() {
		p.undecided("no request works that could show that the server is alive")
		return false
	}
	return true
}
