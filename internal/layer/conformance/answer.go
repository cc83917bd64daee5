package conformance

import (
	"errors"
	"maps"
	"net/http"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// throttling matches the message of a rate limit error.
var throttling = lazy.Regexp(`(?i)rate.?limit|too many requests`)

// An answer is a reply, or an HTTP response that held none.
type answer struct {
	request *wire.Request
	reply   *wire.Reply
	head    *wire.Head
	// err is why there is no reply.
	err error
}

// failure is the JSON-RPC error, even one with no id in the body of an HTTP error.
func (a answer) failure() *wire.Error {
	switch {
	case a.reply != nil:
		return a.reply.Failure()
	case a.head != nil:
		return a.head.Failure()
	default:
		return nil
	}
}

func (a answer) succeeded() bool { return a.reply != nil && a.reply.Failure() == nil }

func (a answer) result() map[string]any {
	if a.reply == nil {
		return nil
	}
	return a.reply.Result()
}

func (a answer) hasCode(code int) bool { return a.failure() != nil && a.failure().Code == code }

// status is that of the HTTP response, or 0 if there was none.
func (a answer) status() int {
	if a.head == nil {
		return 0
	}
	return a.head.Status
}

// hasStatus is always true on the transports whose replies have no status.
func (a answer) hasStatus(status int) bool { return a.head == nil || a.head.Status == status }

// evidence shows the request and what came back.
func (a answer) evidence() []string {
	var lines []string
	if sent, err := a.request.Encode(); err == nil {
		lines = append(lines, "sent: "+wire.Excerpt(withoutClientInfo(a.request, sent)))
	}
	switch {
	case a.reply != nil && a.head != nil && a.head.Status != http.StatusAccepted:
		return append(lines, "received: "+a.head.String()+": "+a.reply.Excerpt())
	case a.reply != nil:
		return append(lines, "received: "+a.reply.Excerpt())
	case a.head != nil:
		return append(lines, describeHead(a.head)...)
	default:
		return lines
	}
}

// withoutClientInfo leaves out the clientInfo of a modern request, which
// would fill the line.
func withoutClientInfo(r *wire.Request, sent []byte) []byte {
	meta := maps.Clone(jsonvalue.Object(r.Params, "_meta"))
	if meta[session.MetaClientInfo] == nil {
		return sent
	}
	delete(meta, session.MetaClientInfo)
	short := *r
	short.Params = maps.Clone(r.Params)
	short.Params["_meta"] = meta
	data, _ := short.Encode() // The longer request encoded.
	return data
}

// inconclusive reports whether a status says nothing about the protocol. 501 does say
// something: HTTP libraries send it for a method with no handler.
func inconclusive(head *wire.Head) bool {
	if head == nil {
		return false
	}
	switch head.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return true
	default:
		return head.Status >= http.StatusInternalServerError && head.Status != http.StatusNotImplemented
	}
}

// throttled reports whether a rate limit turned the request away.
func (a answer) throttled() bool {
	failure := a.failure()
	return a.status() == http.StatusTooManyRequests || failure != nil && throttling().MatchString(failure.Message)
}

// needsCapability reports whether the server named a capability that our client lacks.
// It leaves out tasks/get, whose probes expect that error.
func (a answer) needsCapability() bool {
	return a.hasCode(wire.CodeMissingCapability) && len(jsonvalue.Object(a.failure().Data, "requiredCapabilities")) > 0 &&
		(a.request == nil || a.request.Method != "tasks/get")
}

// blocked reports whether a rate limit, a sign-in, an outage or a capability that we lack
// stopped the request. A 500 with a JSON-RPC reply is the server's own answer.
func (a answer) blocked() bool {
	if a.throttled() || a.needsCapability() {
		return true
	}
	isOwnError := a.reply != nil && a.status() == http.StatusInternalServerError
	return inconclusive(a.head) && !isOwnError
}

// dropped reports whether an HTTP connection ended with no response.
func dropped(err error) bool {
	_, isNetwork := errors.AsType[*httpclient.NetworkError](err)
	return isNetwork
}

// isRefusal reports whether a response is a 4xx other than a rate limit.
func isRefusal(head *wire.Head) bool {
	return head != nil && head.Status/100 == 4 && head.Status != http.StatusTooManyRequests
}

func describeHead(head *wire.Head) []string {
	line := "received: " + head.String()
	if mediaType := head.MediaType(); mediaType != "" {
		line += ", " + mediaType
	}
	if body := wire.Excerpt(head.Body); body != "" {
		line += ": " + body
	}
	return []string{line}
}

// body is the reply as it came, or else the body of the HTTP response.
func (a answer) body() []byte {
	if a.reply != nil {
		return a.reply.Raw
	}
	return a.head.Body
}
