package isolation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// connect opens the user's session. It does so after the steps, since a server may
// read its data when a session opens.
func (x *test) connect(ctx context.Context, o *otherUser) {
	s, err := x.Attempt.Lease.Session(ctx, o.name)
	switch {
	case err == nil:
		o.session = s.Session
		x.checkUnprompted(o, "the handshake", map[string]any{"response": s.Handshake.Result()})
		_ = s.Subscribe(ctx) // If the session is broken, the next request reports it.
	case o.name == suite.Anonymous && !isOutage(err):
		o.status = "not let in"
	default:
		o.status = "could not sign in"
		f := unprovenRule.Newf("The user %s could not sign in, so nothing was tried as that user", o.name).With(err.Error())
		if failure, ok := errors.AsType[*session.Failure](err); ok {
			f = f.With(failure.Finding.Details...).WithStderr(failure.Finding.Stderr)
		}
		x.Report(o.name, f)
	}
}

func isOutage(err error) bool {
	status, isStatus := errors.AsType[*wire.StatusError](err)
	_, isNetwork := errors.AsType[*httpclient.NetworkError](err)
	return isNetwork || isStatus && isUnavailable(status.Status) || session.Is(err, session.TimeoutRule)
}

// checkServed reports a user whose handshake was accepted, but whose every request
// for private data was turned away for want of a sign-in.
func (x *test) checkServed(ctx context.Context, o *otherUser) {
	at := slices.IndexFunc(x.reads, func(q *request) bool { return len(q.shows) > 0 })
	if o.served || o.session == nil || o.name == suite.Anonymous || at < 0 {
		return
	}
	// Some servers use the same words for a record that is someone else's, or nobody's.
	control := x.withUnknownIDs(x.reads[at])
	r := x.attempt(ctx, o, control)
	if r == nil || o.served || x.send(ctx, x.Session, control).isSignInOrOutage() {
		return
	}
	o.status = "could not sign in"
	x.Report(o.name, unprovenRule.Newf("The user %s could not sign in, so no leak could have been seen", o.name).With(fmt.Sprintf("%s: %s", control.subject, r)))
}

// checkStillServed reports a user whose token ran out on the way, since the
// refusals after that look like those of a sound server.
func (x *test) checkStillServed(ctx context.Context, o *otherUser) {
	if !o.wasRefused || o.workingRead == nil || o.name == suite.Anonymous || o.status != "" {
		return
	}
	if r := x.attempt(ctx, o, o.workingRead); r != nil && r.isSignInOrOutage() {
		f := unprovenRule.Newf("The user %s was no longer served by the end of the test, so the later refusals prove nothing", o.name)
		x.Report(o.name, f.With(fmt.Sprintf("%s worked at first, and then gave: %s", o.workingRead.subject, r)))
	}
}

// withUnknownIDs returns the request for a record that does not exist.
func (x *test) withUnknownIDs(q *request) *request {
	unknown := func(_ string, scalar any) any {
		text := textOf(scalar)
		switch number, isNumber := jsonvalue.Int(scalar); {
		case !x.isID(scalar):
			return scalar
		case isNumber:
			return jsonvalue.Number(number + 987_654)
		case strings.HasSuffix(text, "9"):
			return text[:len(text)-1] + "8"
		default:
			return text[:len(text)-1] + "9"
		}
	}
	control := *q
	control.arguments = jsonvalue.Object(jsonvalue.MapScalars(q.arguments, unknown))
	if q.action == suite.ReadResource && q.byID {
		control.target += "987654"
	}
	return &control
}
