package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// exchange makes a request and returns whatever comes in time. It records no outcome.
func (p *probe) exchange(r *wire.Request) answer { return p.exchangeWithin(r, p.timeout()) }

func (p *probe) exchangeWithin(r *wire.Request, wait time.Duration) answer {
	ctx, cancel := session.WithTimeout(p.ctx, wait)
	defer cancel()
	a := call(ctx, p.session, r)
	if a.reply != nil {
		p.slowest = max(p.slowest, a.reply.Latency)
	} else {
		p.maybeDead, p.unanswered = true, true
	}
	return a
}

func call(ctx context.Context, s *session.Session, r *wire.Request) answer {
	a := answer{request: r}
	a.reply, a.err = s.Conn.Call(ctx, r)
	if a.reply != nil {
		a.head = a.reply.HTTP
	} else {
		a.head = wire.HeadOf(a.err)
	}
	return a
}

// startCall is call in the background.
func startCall(ctx context.Context, s *session.Session, r *wire.Request) <-chan answer {
	done := make(chan answer, 1)
	go func() { done <- call(ctx, s, r) }()
	return done
}

// ask sends a request that must be answered. If the answer is missing or inconclusive, it
// records that and returns false.
func (p *probe) ask(r *wire.Request, what string) (answer, bool) {
	a := p.await(r)
	return a, p.usable(a, what)
}

// askSlow is ask for a request that may take real work, so a timeout is no fault.
func (p *probe) askSlow(r *wire.Request, what string) (answer, bool) {
	a := p.exchangeWithin(r, p.run.limits.Timeout)
	return a, p.usable(a, what)
}

// usable reports whether an answer can be checked, and if not records why.
func (p *probe) usable(a answer, what string) bool {
	if a.reply == nil {
		p.maybeDead = true
	} else {
		p.slowest = max(p.slowest, a.reply.Latency)
	}
	switch {
	case a.blocked():
		p.undecided("%s was blocked: %s", what, a.evidence()[1])
	case a.reply != nil && len(responseProblems(a.reply.Message)) > 0:
		p.undecided("the reply to %s is not well-formed", what)
	case a.reply != nil || a.head != nil:
		return true
	case p.interrupted():
	case p.gotMangledReply():
		p.undecided("the reply to %s could not be matched to it", what)
	case errors.Is(a.err, errIgnored):
		p.ignoresRequests = true
		p.fail("Server did not answer "+what, append(a.evidence(), "received: "+errIgnored.Error())...)
	case p.exited(a.err):
		p.reportExit(p.rule.severity, "Server exited on "+what, a.evidence()...)
	case errors.Is(a.err, wire.ErrClosed), dropped(a.err) && p.dropsAgain(a.request):
		p.fail("Server hung up on "+what, a.evidence()...)
	default:
		p.undecided("%s got no answer: %v", what, a.err)
	}
	return false
}

// gotMangledReply reports whether a reply was malformed or had the wrong id. The Watcher
// reports that, so the missing reply is not reported as well.
func (p *probe) gotMangledReply() bool {
	return slices.ContainsFunc(p.receivedEvents(), func(e wire.Event) bool {
		m := e.Received
		wrongID := m.IsResponse() && m.Has("jsonrpc") && e.Match == wire.Unasked
		malformed := m.Malformed != nil && bytes.Contains(m.Raw, []byte(`"jsonrpc"`))
		return wrongID || malformed
	})
}

// dropsAgain repeats a request whose connection dropped, to rule out a bad network.
func (p *probe) dropsAgain(r *wire.Request) bool {
	return p.responsive() && dropped(p.exchange(r).err) && p.responsive()
}

// crashesOn reports whether a request gets HTTP 500 twice while other requests work.
func (p *probe) crashesOn(head *wire.Head, again func() *wire.Head) bool {
	crashed := func(head *wire.Head) bool {
		return head != nil && head.Status == http.StatusInternalServerError && p.responsive()
	}
	return crashed(head) && crashed(again())
}

// crashed reports whether a request got HTTP 500 and no reply, and gets 500 again when repeated.
func (p *probe) crashed(a answer) bool {
	return a.reply == nil && p.crashesOn(a.head, func() *wire.Head { return p.exchange(a.request).head })
}

// exited reports whether err was caused by the server's process ending.
func (p *probe) exited(err error) bool {
	return p.transport == session.Stdio && errors.Is(err, wire.ErrClosed) && p.session.Process.ExitsWithin(time.Second)
}

func (p *probe) reportExit(severity finding.Severity, message string, evidence ...string) {
	f := p.rule.finding(p.revision, severity, message, append(evidence, "it "+p.session.Process.Ending()))
	f.Stderr = p.session.Process.Stderr()
	p.recorded = true
	p.results.add(f)
}

// expectError records a violation unless the request was refused with the given code.
func (p *probe) expectError(a answer, what string, severity finding.Severity, code int) {
	p.checkErrorCode(a)
	if a.hasCode(code) {
		return
	}
	got := "a result"
	if failure := a.failure(); failure != nil {
		got = fmt.Sprint(failure.Code)
	} else if a.reply == nil {
		got = a.head.String()
	}
	p.report(severity, fmt.Sprintf("Server answered %s with %s, not the error %d", what, got, code), a.evidence()...)
}

var errorCode = &rule{
	id: "protocol.error-code", severity: should, page: "basic/index",
	summary: "Where a standard error is due, the code is neither one of JSON-RPC's five nor from -32000 to -32099. The code 0, which the Python SDK 1 sends, is a note.",
	reason:  "Clients cannot tell what went wrong from a code such as HTTP's 500.",
	fix:     "Use -32601 for an unknown method and -32602 for bad parameters.",
}

func (p *probe) checkErrorCode(a answer) {
	const firstServerError, lastServerError = -32000, -32099
	failure := a.failure()
	if failure == nil {
		return
	}
	code := failure.Code
	isStandard := code == wire.CodeParse || code <= wire.CodeInvalidRequest && code >= wire.CodeInternal
	isServerError := code <= firstServerError && code >= lastServerError
	if isStandard || isServerError {
		p.results.setOutcome(errorCode, finding.Held, "")
		return
	}
	message := fmt.Sprintf("Server refused %s with the code %d, which is not one of JSON-RPC's", a.request.Method, code)
	p.results.add(errorCode.finding(p.revision, noteIf(code == 0, should), message, a.evidence()))
}
