package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// An outcome is how a request of the handshake ended.
type outcome struct {
	reply *wire.Reply
	err   error
}

// exchange makes a request of the handshake. Over stdio its latency counts from the launch.
func (s *Session) exchange(ctx context.Context, r *wire.Request) outcome {
	reply, err := s.Conn.Call(ctx, r)
	if err == nil && s.Transport == Stdio {
		reply.Latency = time.Since(s.Process.Started)
	}
	return outcome{reply, err}
}

func (o outcome) succeeded() bool {
	return o.err == nil && o.reply.Failure() == nil && (o.reply.HTTP == nil || o.reply.HTTP.OK())
}

// head is the HTTP response, if there was one.
func (o outcome) head() *wire.Head {
	if o.err != nil {
		return wire.HeadOf(o.err)
	}
	return o.reply.HTTP
}

// refusal is the JSON-RPC error, whatever id and status it came with.
func (o outcome) refusal() *wire.Error {
	if o.err == nil {
		return o.reply.Failure()
	}
	if head := o.head(); head != nil {
		return head.Failure()
	}
	return nil
}

// problem is what went wrong with an outcome that did not succeed.
func (o outcome) problem() error {
	head, refusal := o.head(), o.refusal()
	switch {
	case o.err != nil:
		return o.err
	case head == nil || head.OK() && refusal != nil:
		return refusal
	}
	withBody := *head
	withBody.Body = o.reply.Raw
	status := &wire.StatusError{Head: &withBody}
	if o.undecided() || refusal == nil {
		return status
	}
	return fmt.Errorf("%w: %w", status, refusal)
}

// describe gives the answer for a finding, whether or not it succeeded.
func (o outcome) describe() string {
	if o.succeeded() {
		return o.reply.Excerpt()
	}
	return o.problem().Error()
}

func (o outcome) notFound() bool {
	head := o.head()
	return head != nil && head.Status == http.StatusNotFound
}

func (o outcome) hungUp() bool {
	return errors.Is(o.err, wire.ErrClosed) || errors.Is(o.err, io.EOF) || errors.Is(o.err, syscall.ECONNRESET)
}

// versions returns those that the answer to the probe names, and whether only
// a modern server could have given it.
func (o outcome) versions() (versions []string, isModern bool) {
	if o.succeeded() {
		versions = jsonvalue.Strings(o.reply.Result(), "supportedVersions")
		return versions, len(versions) > 0
	}
	refusal := o.refusal()
	if refusal == nil {
		return nil, false
	}
	switch refusal.Code {
	case wire.CodeUnsupportedVersion:
		return jsonvalue.Strings(refusal.Data, "supported"), true
	case wire.CodeHeaderMismatch, wire.CodeMissingCapability:
		return nil, true
	default:
		return nil, false
	}
}

// undecided reports whether the outcome says nothing of what the server speaks.
// A plain 500 does say something: some servers answer an unknown method with it.
func (o outcome) undecided() bool {
	head := o.head()
	if head == nil {
		return false
	}
	switch head.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired, http.StatusTooManyRequests:
		return true
	}
	return head.Status/100 == 3 || head.Status > http.StatusNotImplemented
}

// refusesVersion reports whether the outcome is an error about the protocol version.
func (o outcome) refusesVersion() bool {
	if o.succeeded() || o.undecided() {
		return false
	}
	text := ""
	if refusal := o.refusal(); refusal != nil {
		if refusal.Code == wire.CodeUnsupportedVersion || refusal.Code == wire.CodeHeaderMismatch || refusal.Code == wire.CodeInvalidParams {
			return true
		}
		text = refusal.Message
	} else if head := o.head(); head != nil && head.Status == http.StatusBadRequest {
		text = string(head.Body)
	}
	return strings.Contains(strings.ToLower(text), "version")
}

// suggestsSSE reports whether a failed POST may mean that the URL serves HTTP+SSE.
func (o outcome) suggestsSSE() bool {
	head := o.head()
	if head == nil || o.undecided() || o.refusesVersion() {
		return false
	}
	return head.Status/100 == 4 || head.Status == http.StatusNotImplemented || o.err != nil && head.OK()
}
