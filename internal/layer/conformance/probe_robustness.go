package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// batchGrace is how long a batch may take after a later request was answered.
const batchGrace = time.Second

var longRequest = &rule{
	id: "portability.long-request", severity: should, page: "basic/transports/stdio", transports: overStdio, newestOnly: true,
	summary: "A request of 100 kB fails where a short one works.",
	reason:  "A host sends a whole file in one argument, and so on one line.",
	fix:     "Read each line to its end; readers with a fixed buffer stop at 8 or 64 kB.",
	probe: func(p *probe) {
		padded := func(size int) *wire.Request {
			return p.session.Request(p.cheapRequest().Method, map[string]any{"_meta": map[string]any{probeKey: strings.Repeat("x", size)}})
		}
		usual := p.exchange(padded(1))
		if !usual.succeeded() {
			p.undecided("a short request with _meta fails too")
			return
		}
		p.collect()
		if !p.sameOutcome(padded(100_000), usual, "a request of 100 kB") {
			p.discard() // Do not also report its replies to the pieces.
		}
	},
}

var batchAccepted = &rule{
	id: "protocol.batch-accepted", severity: must, page: "basic/index",
	revisions: span{revision.V20250326, revision.V20250326}, transports: []session.Transport{session.Stdio, session.HTTP},
	summary: "A batch of requests is not answered. It is a note where a later revision is checked too.",
	reason:  "That revision requires every server to receive batches. Later ones dropped them.",
	fix:     "Answer each request of a JSON array, or stop offering that revision.",
	probe:   probeBatch,
}

func probeBatch(p *probe) {
	type outcome struct {
		replies []*wire.Message
		err     error
	}
	if !p.canCheckLiveness() {
		return
	}
	p.collect()
	severity, grace := must, batchGrace
	if p.run.newest > p.revision {
		severity, grace = advisory, quietTime/2
	}
	conn, requests := p.session.Conn, []*wire.Request{p.cheapRequest(), p.cheapRequest()}
	batch, silence := waitFor(p, quietTime/4, grace, func(ctx context.Context) (o outcome) {
		o.replies, o.err = conn.Batch(ctx, requests...)
		return o
	})
	if batch.err == nil {
		return
	}
	// Do not report the form of the refusal as well.
	defer p.dropWatchers()
	p.maybeDead = true
	const message, sent = "Server did not answer a batch", "sent: an array of two requests"
	answers := "received: " + printable.Count(len(batch.replies), "answer") + " under their ids, though it answered a later request"
	switch head := wire.HeadOf(batch.err); {
	case answer{head: head}.blocked():
		p.undecided("a batch got %s", head)
	case head != nil:
		p.report(severity, message, append([]string{sent}, describeHead(head)...)...)
	case p.exited(batch.err):
		p.reportExit(severity, message, sent)
	case errors.Is(silence, errIgnored) && p.ctx.Err() == nil, silence == nil && p.responsive():
		p.report(severity, message, sent, answers)
	default:
		p.undecided("the server answered neither a batch nor the request after it")
	}
}

var malformedID = &rule{
	id: "portability.malformed-id", severity: should, page: "basic/index", ownConnection: true,
	summary: "One request with an id of the wrong type shuts the server down.",
	reason: "The client broke the rule, but every session of that server pays for it. " +
		"It is a note where the server hangs up on any unreadable message, as the Go SDK does.",
	fix: "Answer such a request with -32600, or drop it, and carry on.",
	probe: func(p *probe) {
		if !p.connect() || !p.canCheckLiveness() {
			return
		}
		// Replies to an invalid request are not checked.
		defer p.dropWatchers()
		for _, id := range []any{map[string]any{}, []any{}, true, json.Number("1.5"), json.RawMessage("null")} {
			request := p.cheapRequest()
			request.ID = id
			sent, _ := request.Encode() // It is made of JSON values.
			if p.survives(sent, request.Header) {
				continue
			}
			p.discard()
			p.report(p.malformedIDSeverity(), "Server stopped answering after a request with a malformed id", "sent: "+wire.Excerpt(withoutClientInfo(request, sent)))
			return
		}
	},
}

// malformedIDSeverity is a note if a process hangs up on any unreadable message, or if a
// server at a URL ended only that session.
func (p *probe) malformedIDSeverity() finding.Severity {
	if p.transport == session.Stdio {
		return noteIf(p.connect() && !p.survives([]byte("not JSON"), nil), should)
	}
	return noteIf(p.open() == nil, should)
}

// survives sends an invalid message, and reports whether the server still answers.
func (p *probe) survives(body []byte, header http.Header) bool {
	ctx, cancel := context.WithTimeout(p.ctx, quietTime)
	defer cancel()
	_, _ = p.session.Conn.SendRaw(ctx, body, header) // Only what follows matters.
	// Ask twice, because the first answer may be sent just before the crash.
	if p.stopped() {
		return false
	}
	clock.Sleep(p.ctx, quietTime/8)
	return !p.stopped()
}
