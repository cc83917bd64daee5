package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/process"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// exitTimeout is how long to wait for a process to exit after its connection broke.
const exitTimeout = 2 * time.Second

// A Failure is why a session could not be opened or a request got no reply.
type Failure struct {
	Finding finding.Finding
	// Observed is what the observer found on a connection that never opened.
	Observed []finding.Finding
	// Blocked means that the server could not be started, reached or signed in to.
	Blocked bool
	// Restart means that the discovery probe ended Server.Host, and that the
	// next process will not be sent it.
	Restart bool
	Cause   error
}

func (f *Failure) Error() string { return f.Finding.Message }
func (f *Failure) Unwrap() error { return f.Cause }

// Is reports whether err is a Failure of the given rule.
func Is(err error, rule finding.Rule) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Finding.ID == rule.ID
}

// A timeout is the cause of a context that WithTimeout ended.
type timeout time.Duration

func (t timeout) Error() string { return "no reply within " + time.Duration(t).String() }

// WithTimeout is context.WithTimeout, but a Failure can name the limit.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, timeout(limit))
}

// NotStarted is the Failure of a process that exited, or reached the time limit,
// before it did what was awaited.
func NotStarted(p *process.Process, limit time.Duration, awaited string) *Failure {
	f := StartRule.Newf("Server did not %s within %s of its launch", awaited, limit).With("raise server.startTimeout if it is only slow")
	if p.ExitsWithin(0) {
		f = StartRule.Newf("Server %s before it could %s", p.Ending(), awaited)
	}
	f.Stderr = p.Stderr()
	return &Failure{Finding: f, Blocked: true}
}

// Crashed is the Failure of a process that was found to have ended between two sessions.
func Crashed(p *process.Process) *Failure {
	f := CrashRule.Newf("Server %s while it was idle", p.Ending())
	f.Stderr = p.Stderr()
	return &Failure{Finding: f}
}

// openingFailure explains a handshake that got no reply, or an error for one.
func (s *Session) openingFailure(ctx context.Context, request string, err error) *Failure {
	f, blocked := notIdentified(fmt.Sprintf("%s: %v", request, err)), false
	status, isStatus := errors.AsType[*wire.StatusError](err)
	limit, timedOut := errors.AsType[timeout](context.Cause(ctx))
	fromClient, isFromClient := httpFailure(err)
	switch {
	case isSignInError(err):
		f, blocked = fromClient, fromClient.ID != URLRule.ID
	case isStatus && (status.Status == http.StatusUnauthorized || status.Status == http.StatusForbidden):
		f, blocked = AuthRule.Newf("Server did not let us in: %v", status).With(s.rejectionDetails(status.Head)...), true
	case isStatus:
		f = f.With(responseDetails(status.Head)...)
	case s.Transport == Stdio && (s.died(err) || timedOut):
		f, blocked = NotStarted(s.Process, time.Duration(limit), "answer "+request).Finding, true
	case s.Transport != Stdio && s.died(err):
		// It had started, as it was listening.
		f = CrashRule.Newf("Server %s during %s", s.Process.Ending(), request)
	case timedOut && s.awaitsToken():
		// It is not blocked, as the server may be what hangs.
		f = slowSignIn(limit)
	case timedOut:
		f = TimeoutRule.Newf("No reply to %s within %s", request, time.Duration(limit))
	case isFromClient:
		f, blocked = fromClient, fromClient.ID != URLRule.ID
	}
	return s.withStderr(&Failure{Finding: f, Blocked: blocked, Cause: err})
}

func notIdentified(details ...string) finding.Finding {
	return IdentifyRule.Newf("MCP server did not identify itself").With(details...)
}

// callFailure explains a request that got no reply. method is empty if the
// server was found gone before anything was asked.
func (s *Session) callFailure(ctx context.Context, method string, err error) *Failure {
	when := "during " + method
	if method == "" {
		when = "while the session was idle"
	}
	f := replyRule.Newf("Server gave no reply %s: %v", when, err)
	status, isStatus := errors.AsType[*wire.StatusError](err)
	limit, timedOut := errors.AsType[timeout](context.Cause(ctx))
	fromClient, isFromClient := httpFailure(err)
	switch {
	case isSignInError(err):
		f = fromClient
	case isStatus && s.undeclared(status.Failure()) != "":
		f = s.capabilityFinding(method, status.Failure())
	case isStatus && status.OK():
		f = replyRule.Newf("Server answered %s with %v", method, status).With(responseDetails(status.Head)...)
	case isStatus:
		f = RejectedRule.Newf("MCP server rejected %s: %v", method, status).With(s.rejectionDetails(status.Head)...)
	case s.died(err):
		f = CrashRule.Newf("Server %s %s", s.Process.Ending(), when)
	case timedOut && s.awaitsToken():
		f = slowSignIn(limit)
	case timedOut:
		f = TimeoutRule.Newf("No reply to %s within %s", method, time.Duration(limit))
		if inbox := s.Notifications(); inbox.dropped > 0 {
			f = f.With("it sent " + printable.Count(inbox.count(), "notification") + ", more than can be kept")
		}
	case isFromClient:
		f = fromClient
	}
	return s.withStderr(&Failure{Finding: f, Cause: err})
}

// died reports whether err was caused by the exit of the server's process.
func (s *Session) died(err error) bool {
	if s.Process == nil {
		return false
	}
	_, isNetwork := errors.AsType[*httpclient.NetworkError](err)
	if isNetwork || errors.Is(err, wire.ErrClosed) {
		return s.Process.ExitsWithin(exitTimeout)
	}
	// A child that left the process group can hold the pipes of a dead process open.
	_, timedOut := errors.AsType[timeout](err)
	return timedOut && s.Process.ExitsWithin(0)
}

// withStderr adds the server's stderr to a failure, and returns the failure.
func (s *Session) withStderr(failure *Failure) *Failure {
	if s.Process != nil {
		failure.Finding.Stderr = s.Process.Stderr()
	}
	if s.Conn != nil {
		s.Conn.Client().MaskCookiesIn([]byte(strings.Join(failure.Finding.Stderr, "\n")))
	}
	return failure
}

// awaitsToken reports whether a request was waiting for its token, and not for the server.
func (s *Session) awaitsToken() bool { return s.Conn != nil && s.Conn.Client().AwaitsToken() }

func slowSignIn(limit timeout) finding.Finding {
	return AuthRule.Newf("Could not sign in").With("no token came within " + time.Duration(limit).String() + ": the issuer, auth.command or the server's OAuth discovery is too slow")
}

func isSignInError(err error) bool {
	_, ok := errors.AsType[*httpclient.SignInError](err)
	return ok
}

// httpFailure explains the errors of the HTTP client.
func httpFailure(err error) (finding.Finding, bool) {
	if refused, ok := errors.AsType[*httpclient.RefusedError](err); ok {
		return URLRule.Newf("Server was not contacted: %v", refused), true
	}
	if signIn, ok := errors.AsType[*httpclient.SignInError](err); ok {
		return AuthRule.Newf("Could not sign in").With(strings.Split(signIn.Error(), "\n")...), true
	}
	if network, ok := errors.AsType[*httpclient.NetworkError](err); ok {
		return unreachableRule.Newf("Server could not be reached at %s", network.Origin).With(network.Err.Error()), true
	}
	return finding.Finding{}, false
}

// rejectionDetails is responseDetails, with advice on signing in if that could help.
func (s *Session) rejectionDetails(head *wire.Head) []string {
	return append(responseDetails(head), s.http.SignInAdvice(head.Status, head.Header)...)
}

// responseDetails picks the parts of an HTTP response to show in a finding.
func responseDetails(head *wire.Head) []string {
	var lines []string
	for _, name := range []string{"Location", "WWW-Authenticate", "Retry-After"} {
		if value := head.Header.Get(name); value != "" {
			lines = append(lines, name+": "+wire.Excerpt([]byte(value)))
		}
	}
	if head.Status == http.StatusSeeOther {
		lines = append(lines, "a 303 is not followed from an address that has answered a POST itself, as the request may have run")
	}
	if head.Status/100 == 3 {
		lines = append(lines, "redirects are followed five times at most, and never from https to http")
	} else if body := wire.Excerpt(head.Body); body != "" {
		lines = append(lines, "body: "+body)
	}
	return lines
}

// Unreadable is the Failure of a reply with neither a result object nor an error.
func Unreadable(reply *wire.Reply) error {
	return &Failure{Finding: replyRule.Newf("Server's reply has neither a result object nor an error").With(reply.Excerpt())}
}
