package host

import (
	"errors"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// A Failure is what kept a lease from getting its server or a session.
type Failure struct {
	// Findings explain it, and have been graded.
	Findings *finding.Set
	// Blocked means that the server could not be started, reached or signed in to.
	Blocked bool
	// Repeated means that it was not tried again, as it failed for an earlier test.
	Repeated bool
	// KilledByProbe means that our own probe of its revision ended the server.
	KilledByProbe bool

	cause error
}

func (f *Failure) Error() string {
	if len(f.Findings.Items) == 0 {
		return f.cause.Error()
	}
	return f.Findings.Items[0].Message
}

func (f *Failure) Unwrap() error { return f.cause }

// failure explains an error at the line of the spec that it is most about.
func (l *Lease) failure(err error) *Failure {
	if explained, ok := errors.AsType[*Failure](err); ok {
		return explained
	}
	pos := l.pool.profile.Server.Pos
	switch {
	case session.Is(err, session.RevisionRule) && l.Test.ProtocolPos.File != nil:
		pos = l.Test.ProtocolPos
	case session.Is(err, session.CrashRule):
		pos = l.Test.Pos
	}
	f := &Failure{Findings: l.found.Empty(), cause: err}
	f.Findings.Add(step.Explain(err, pos)...)
	if cause, ok := errors.AsType[*session.Failure](err); ok {
		f.Blocked, f.KilledByProbe = cause.Blocked, cause.Restart
	}
	return f
}

// Report adds the explanation of any error to the test's findings.
func (l *Lease) Report(err error) {
	if failure, ok := errors.AsType[*Failure](err); ok {
		l.found.Merge(failure.Findings)
	} else if err != nil {
		l.found.Add(step.Explain(err, l.Test.Pos)...)
	}
}

type startKey struct {
	sessionKey
	// part is set if it was a used file's setup that failed.
	part *suite.Part
}

type startFailure struct {
	Failure
	times int
}

// unlessFailedBefore starts or sets up a server. What has failed is tried again
// only as often as a test's retries allow.
func (l *Lease) unlessFailedBefore(part *suite.Part, start func() error) error {
	p := l.pool
	key := startKey{sessionKey{l.handshakeOn(l.Revision), l.firstUser, l.rowValues}, part}
	if l.startsWithOwnRoutes() {
		// The outcome says nothing of a start with other routes.
		if err := start(); err != nil {
			return l.failure(err)
		}
		return nil
	}
	earlier := p.startFailures[key]
	if earlier != nil && earlier.times > l.Test.Retries {
		repeated := earlier.Failure
		repeated.Repeated = true
		return &repeated
	}
	err := start()
	if err == nil {
		delete(p.startFailures, key)
		return nil
	}
	failure := l.failure(err)
	// A URL that was down for one test may be up for the next.
	if !failure.KilledByProbe && (!failure.Blocked || len(p.profile.Server.Command) > 0) {
		p.startFailures[key] = &startFailure{*failure, 1}
		if earlier != nil {
			p.startFailures[key].times += earlier.times
		}
	}
	return failure
}
