package conformance

import (
	"bytes"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/conformance/shape"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

var (
	envelope = &rule{
		id: "protocol.envelope", severity: must, page: "basic/index",
		summary: "A message is not well-formed JSON-RPC 2.0, or is a reply that nobody awaits.",
		reason:  "Clients drop such a message or the whole connection.",
		fix:     `Send "jsonrpc": "2.0", and in a reply either a result object or an error with an integer code and a message, once.`,
	}
	validUTF8 = &rule{
		id: "protocol.utf8", severity: must, page: "basic/transports/index", revisions: span{first: revision.V20250326},
		summary: "A message is not valid UTF-8.",
		reason:  "Clients garble the text or fail to decode it.",
		fix:     "Write UTF-8, whatever the system's code page is.",
	}
	stdoutClean = &rule{
		id: "protocol.stdout-clean", severity: must, page: "basic/transports/stdio", transports: overStdio,
		summary: "Something other than one MCP message a line is written to stdout.",
		reason:  "Hosts show parse errors, and some clients end the session.",
		fix:     "Send logs and banners to stderr, those of dependencies too, and never break a message over lines.",
	}
)

func (w *Watcher) checkReceived(o observation) {
	m := o.Received
	w.unmatched.answered(o.Request)
	// A message cut short by the server's exit is not reported as malformed.
	if m.Unfinished || o.Request != nil && !w.setRevision(&o) {
		return
	}
	if o.applies(validUTF8) && !utf8.Valid(m.Raw) {
		o.fail(validUTF8, o.subject()+" is not valid UTF-8")
	}
	w.checkEventID(o)
	if !o.isMessage() {
		return
	}
	if w.probing && m.IsResponse() && o.Match == wire.Unasked {
		w.unmatched.add(o)
		return
	}
	o.checkEnvelope()
	switch {
	case !m.IsResponse():
		w.checkServerMessage(o)
	case o.Request != nil:
		w.checkReply(o)
	}
}

// setRevision sets the revision of a reply, and reports whether to check it. A legacy
// server's answer to server/discover is not checked.
func (w *Watcher) setRevision(o *observation) bool {
	result := o.Received.Result()
	if asked := askedOn(o.Request); asked != "" {
		o.revision = asked
	}
	switch o.Request.Method {
	case session.Discover:
		best, _ := revision.Best(jsonvalue.Strings(result, "supportedVersions"))
		if !best.Modern() {
			return w.revision.Modern()
		}
		w.revision, w.serverCapabilities = best, jsonvalue.Object(result, "capabilities")
	case "initialize":
		if agreed := revision.Revision(jsonvalue.String(result, "protocolVersion")); agreed.Known() {
			o.revision = min(agreed, revision.LastLegacy)
		}
		if o.revision == "" {
			o.revision = revision.LastLegacy
		}
		if result != nil && !w.revision.Modern() {
			w.revision, w.serverCapabilities = o.revision, jsonvalue.Object(result, "capabilities")
		}
	}
	return true
}

// isMessage reports whether the output is meant as JSON-RPC, and records a violation if
// not.
func (o observation) isMessage() bool {
	m := o.Received
	meant := m.Has("jsonrpc") || m.Has("id") && (m.Has("result") || m.Has("error") || m.Has("method")) || o.Request != nil
	switch onStdout := o.applies(stdoutClean); {
	case meant:
		return true
	case onStdout && len(bytes.TrimSpace(m.Raw)) == 0:
		o.Received = nil
		o.report(stdoutClean, should, "Server wrote a blank line to stdout", "received: an empty line")
	case onStdout:
		o.fail(stdoutClean, "Server wrote something to stdout that is not an MCP message")
	case o.applies(envelope):
		o.fail(envelope, "Server sent something that is not a JSON-RPC message")
	}
	return false
}

func (o observation) checkEnvelope() {
	o.applies(envelope)
	m := o.Received
	var problems []string
	if version := m.Fields["jsonrpc"]; version != "2.0" {
		problems = append(problems, `jsonrpc: want "2.0", got `+showField(m.Fields, "jsonrpc"))
	}
	if m.Batched && o.revision != revision.V20250326 {
		problems = append(problems, "it came in a batch, which only 2025-03-26 has")
	}
	if m.Has("method") {
		problems = append(problems, requestProblems(m)...)
	} else if !o.isPingResult() {
		problems = append(problems, responseProblems(m)...)
	}
	if m.Has("result") && m.Fields["id"] == nil && o.Request == nil {
		problems = append(problems, "id: a result needs that of its request, got "+showField(m.Fields, "id"))
	}
	if len(problems) > 0 {
		o.fail(envelope, o.subject()+" is not well-formed JSON-RPC", problems...)
	}

	// An error about a request that could not be read may have no id.
	failure := m.Failure()
	unreadable := failure != nil && m.Fields["id"] == nil && (failure.Code == wire.CodeParse || failure.Code == wire.CodeInvalidRequest)
	switch {
	case !m.IsResponse() || o.watcher.sentInvalid:
	case o.Match == wire.WrongID && !unreadable:
		o.fail(idEcho, "A reply's id is not that of its request", "id: want "+jsonvalue.Show(o.Request.ID)+", got "+showField(m.Fields, "id"))
	case o.Match == wire.Repeated:
		o.report(envelope, should, "Server replied twice to one request")
	case o.Match == wire.Unasked:
		o.report(envelope, should, "Server sent a reply that answers no request")
	}
}

// isPingResult reports whether the message is a result that the ping rule checks instead.
func (o observation) isPingResult() bool {
	m := o.Received
	return o.watcher.probing && o.Request != nil && o.Request.Method == "ping" && m.Has("result") && !m.Has("error")
}

func requestProblems(m *wire.Message) []string {
	var problems []string
	if _, ok := m.Fields["method"].(string); !ok {
		problems = append(problems, "method: want a string, got "+showField(m.Fields, "method"))
	}
	if m.Has("id") && !shape.IsID(m.Fields["id"]) {
		problems = append(problems, "id: want a string or an integer, or none in a notification, got "+showField(m.Fields, "id"))
	}
	if m.Has("params") && m.Params() == nil {
		problems = append(problems, "params: want an object, got "+showField(m.Fields, "params"))
	}
	return problems
}

func responseProblems(m *wire.Message) []string {
	failure := jsonvalue.Object(m.Fields, "error")
	_, hasMessage := failure["message"].(string)
	switch {
	case m.Has("result") && m.Has("error"):
		return []string{"it has both result and error"}
	case !m.Has("result") && !m.Has("error"):
		return []string{"it has no method, result or error"}
	case m.Has("result") && m.Result() == nil:
		return []string{"result: want an object, got " + showField(m.Fields, "result")}
	case m.Has("result"):
		return nil
	case failure == nil:
		return []string{"error: want an object, got " + showField(m.Fields, "error")}
	case !jsonvalue.IsInteger(failure["code"]):
		return []string{"error.code: want an integer, got " + showField(failure, "code")}
	case !hasMessage:
		return []string{"error.message: want a string, got " + showField(failure, "message")}
	default:
		return nil
	}
}

// showField formats a member's value for a finding.
func showField(object map[string]any, member string) string {
	value, present := object[member]
	if !present {
		return "nothing"
	}
	return jsonvalue.Show(value)
}
