package conformance

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

const (
	streamablePage = "basic/transports/streamable-http"
	eventStream    = "text/event-stream"
)

var (
	httpContentType = &rule{
		id: "protocol.http-content-type", severity: must, page: streamablePage, revisions: span{first: revision.V20250326}, transports: overHTTP,
		summary: "A request is answered with a content type other than application/json or text/event-stream.",
		reason:  "Clients pick their parser by it, and give up on any other.",
		fix:     "Set Content-Type on every successful response to a request.",
	}
	httpAccepted = &rule{
		id: "protocol.http-202", severity: must, page: streamablePage, revisions: span{first: revision.V20250326}, transports: overHTTP,
		summary: "An accepted notification is answered with something other than 202 and no body.",
		reason:  "Clients try to read a reply from any other success.",
		fix:     "Answer notifications with 202 Accepted and nothing else.",
	}
	sessionIDASCII = &rule{
		id: "protocol.session-id-ascii", severity: must, page: streamablePage, revisions: legacyHTTP, transports: overHTTP,
		summary: "A session id has a character that is not visible ASCII.",
		reason:  "Clients and proxies may not send it back unchanged.",
		fix:     "Use only the characters 0x21 to 0x7E, as a UUID does.",
	}
	eventID = &rule{
		id: "protocol.event-id", severity: must, page: streamablePage, revisions: legacyHTTP, transports: overHTTP,
		summary: "Two streams of one session have the same event id. It is a note if that is the session's id, as on the Java SDK.",
		reason:  "Last-Event-ID then cannot say which stream to resume, or where.",
		fix:     "Put the stream's own id in each event id, or send none.",
	}
)

func (w *Watcher) checkEventID(o observation) {
	const message = "Two streams of one session have the same event id"
	if o.EventID == "" || !o.applies(eventID) {
		return
	}
	// A stream that is resumed may bring one of its own events again.
	onStream := []any{o.EventID, jsonvalue.Number(int(o.Stream))}
	seenOnOtherStream := w.events.has(o.EventID) && w.events.lacks(onStream)
	switch {
	case !seenOnOtherStream:
	case o.EventID != w.sessionID:
		o.fail(eventID, message, "id: "+jsonvalue.Show(o.EventID))
	case w.probing:
		o.report(eventID, advisory, message, "id: that of the session")
	}
	w.events.add(o.EventID)
	w.events.add(onStream)
}

// checkResponse checks the HTTP response to a message of ours.
func (w *Watcher) checkResponse(o observation) {
	head := o.Head
	if w.sentInvalid {
		return
	}
	if o.Request.ID == nil {
		o.checkAccepted()
	}
	if !head.OK() {
		return
	}
	// A request that is taken for a notification has no reply, which its probe reports.
	unanswered := (head.Status == http.StatusAccepted || head.Status == http.StatusNoContent) && len(head.Body) == 0
	isReadable := head.MediaType() == "application/json" || head.MediaType() == eventStream
	if o.Request.ID != nil && !unanswered && o.applies(httpContentType) && !isReadable {
		o.fail(httpContentType, "Server answered a request with neither JSON nor an event stream", describeHead(head)...)
	}
	id := head.Header.Get(httpclient.SessionHeader)
	if id != "" && o.applies(sessionIDASCII) && strings.ContainsFunc(id, func(r rune) bool { return r < '!' || r > '~' }) {
		o.fail(sessionIDASCII, "A session id has a character that is not visible ASCII", httpclient.SessionHeader+": "+jsonvalue.Show(id))
	}
}

// checkAccepted checks the HTTP response to a notification.
func (o observation) checkAccepted() {
	head := o.Head
	evidence := append([]string{"sent: " + o.Request.Method}, describeHead(head)...)
	has := func(member string) bool { return bytes.Contains(head.Body, []byte(`"`+member+`"`)) }
	switch {
	case answer{head: head}.throttled():
	// An HTTP error may explain itself with a JSON-RPC one.
	case has("jsonrpc") && (has("result") || head.OK() && has("error")):
		o.fail(notificationNoReply, "Server replied to a notification", evidence...)
	case head.OK() && o.applies(httpAccepted) && (head.Status != http.StatusAccepted || len(bytes.TrimSpace(head.Body)) > 0):
		o.fail(httpAccepted, "Server accepted a notification with something other than an empty 202", evidence...)
	}
}
