package conformance

import (
	"encoding/json"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/conformance/shape"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

var (
	noServerRequests = &rule{
		id: "protocol.no-server-requests", severity: must, page: "basic/patterns/mrtr", revisions: modern,
		summary: "The server sends a request of its own.",
		reason:  "A stateless client does not answer it.",
		fix:     "Return an input_required result instead.",
	}
	progressValid = &rule{
		id: "protocol.progress-valid", severity: must, page: "basic/patterns/progress",
		summary: "A progress notification has a token that nobody gave, does not rise, or comes after the reply.",
		reason:  "Clients show it against the wrong request, or log an error.",
		fix:     "Report progress only with the request's progressToken, with a rising value, before replying.",
	}
	noUnaskedLogs = &rule{
		id: "protocol.no-unasked-logs", severity: must, page: "server/utilities/logging", revisions: modern,
		summary: "The server sends log messages for a request that named no logLevel.",
		reason:  "The client did not ask for them and may have nowhere to put them.",
		fix:     "Log only for requests with io.modelcontextprotocol/logLevel in their _meta.",
	}
)

// checkServerMessage checks a notification or request of the server's.
func (w *Watcher) checkServerMessage(o observation) {
	m := o.Received
	method, isRequest := m.Method(), m.Fields["id"] != nil
	if o.revision != "" && (!m.Has("params") || m.Params() != nil) {
		o.checkShape(messageShape, shape.Params(o.revision, method, m.Fields))
	}
	if isRequest && o.applies(noServerRequests) {
		o.fail(noServerRequests, "Server sent a request of its own, "+printable.Clip(method, 100))
	}
	if method == "notifications/progress" && o.applies(progressValid) {
		if problem := w.progress.advance(m.Params(), o.Stream); problem != "" {
			o.fail(progressValid, problem)
		}
	}
	w.checkIDs(o)
	w.checkChange(o)
	switch method {
	case session.Sample:
		o.checkSampling(m.Params(), w.clientCapabilities)
	case session.Elicit:
		o.checkElicitation(m.Params())
	case "notifications/tasks/status", "notifications/tasks":
		w.checkTaskState(o, "params", m.Params())
	}
	if capability := capabilityFor[method]; capability != "" && w.clientCapabilities[capability] == nil && o.applies(clientCapsRespected) {
		// Within a call, official SDKs ask without checking, and the tool may cope with the refusal.
		severity := warningIf(o.revision < revision.V20250618 || !w.probing)
		o.report(clientCapsRespected, severity, "Server sent "+method+" to a client that did not declare "+capability)
	}
	if method == "notifications/message" && !w.logsAsked && o.applies(noUnaskedLogs) {
		o.fail(noUnaskedLogs, "Server sent a log message though no request named a logLevel")
	}
	if !w.probing {
		return
	}

	if isRequest && method != "ping" && w.inHandshake && !o.revision.Modern() {
		o.fail(noEarlyRequests, "Server sent a request before the handshake had ended")
	}
	if method == "notifications/message" && w.serverCapabilities != nil && w.serverCapabilities["logging"] == nil {
		o.fail(capabilityDeclared, "Server sends log messages but does not declare the logging capability")
	}
}

// A progressLog follows the progress tokens that we have given out.
type progressLog struct{ tokens recentMap[progress] }

type progress struct {
	last     json.Number
	finished bool
	// stream is the one that carried the reply.
	stream int64
}

func (l *progressLog) expect(token any) {
	if token != nil {
		l.tokens.put(jsonvalue.Show(token), &progress{})
	}
}

func (l *progressLog) find(token any) *progress {
	if token == nil {
		return nil
	}
	return l.tokens.get(jsonvalue.Show(token))
}

func (l *progressLog) finish(token any, stream int64) {
	if p := l.find(token); p != nil {
		p.finished, p.stream = true, stream
	}
}

// advance says what is wrong with a progress notification, if anything is.
func (l *progressLog) advance(params map[string]any, stream int64) string {
	p := l.find(params["progressToken"])
	value, isNumber := params["progress"].(json.Number)
	switch {
	case p == nil:
		return "Server reported progress with a token that no request gave"
	case p.finished && p.stream == stream:
		return "Server reported progress after it had replied"
	case isNumber && p.last != "" && jsonvalue.CompareNumbers(value, p.last) <= 0:
		return "Server reported progress that did not rise"
	}
	p.last = value
	return ""
}
