// Package wire moves JSON-RPC messages over MCP's three transports. It repairs
// nothing, and shows every byte to a Tap, because the checks judge what the
// server really sent. It also has the server's side of stdio and Streamable HTTP.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	// MaxMessageSize bounds one message, after any decompression.
	MaxMessageSize = 128 << 20
	maxBatch       = 10_000
)

// Error codes of JSON-RPC and MCP.
const (
	CodeParse              = -32700
	CodeInvalidRequest     = -32600
	CodeNoMethod           = -32601
	CodeInvalidParams      = -32602
	CodeInternal           = -32603
	CodeNoResource         = -32002
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022
	CodeURLRequired        = -32042
)

var (
	// ErrClosed is a connection or stream that ended while a reply was due.
	ErrClosed = errors.New("the connection ended")
	// ErrTooLarge is wrapped by the error for a message that is over a limit.
	ErrTooLarge = errors.New("a message is too large")
	errTooLong  = fmt.Errorf("%w: it is longer than the limit of %d MiB", ErrTooLarge, MaxMessageSize>>20)
	// ErrFraming is a stdio server that frames its messages as a language server does.
	ErrFraming = errors.New("it frames messages with Content-Length headers; MCP over stdio is one JSON message a line")
)

// A Request is a request or notification of ours.
type Request struct {
	// ID is a string or json.Number. Call chooses one if it is nil.
	ID     any
	Method string
	Params map[string]any
	// Header is laid over the connection's HTTP headers; a nil value removes one.
	Header http.Header
	// Client, if set, sends it with other credentials and cookies than the connection's.
	Client *httpclient.Client
}

// Encode writes the request as JSON-RPC.
func (r *Request) Encode() ([]byte, error) {
	const usualSize = 384
	data := append(make([]byte, 0, usualSize), `{"jsonrpc":"2.0"`...)
	var err error
	add := func(member string, value any, present bool) {
		if present && err == nil {
			data, err = jsonvalue.Append(append(data, member...), value)
		}
	}
	add(`,"id":`, r.ID, r.ID != nil)
	add(`,"method":`, r.Method, true)
	add(`,"params":`, r.Params, r.Params != nil)
	if err != nil {
		return nil, err
	}
	return append(data, '}'), nil
}

// A Message is something that the other side sent, whether or not it is JSON-RPC.
type Message struct {
	Raw []byte
	// Fields is nil unless it is a JSON object.
	Fields map[string]any
	// Malformed says why it is not JSON.
	Malformed error
	// Batched is set if it came in an array. Raw is then the whole array in the
	// first of them, and its own element in the rest.
	Batched bool
	// Unfinished is set if the output ended in the middle of this object.
	Unfinished bool
}

// Footprint estimates the bytes of memory that keeping the message takes.
func (m *Message) Footprint() int { return len(m.Raw) + jsonvalue.Footprint(m.Raw) }

// Method is empty in a response.
func (m *Message) Method() string { return jsonvalue.String(m.Fields, "method") }

// Params is nil unless the message has an object there.
func (m *Message) Params() map[string]any { return jsonvalue.Object(m.Fields, "params") }

// Result is nil unless the message has an object there.
func (m *Message) Result() map[string]any { return jsonvalue.Object(m.Fields, "result") }

// Has reports whether the message has a member, even a null one.
func (m *Message) Has(member string) bool {
	_, ok := m.Fields[member]
	return ok
}

// IsResponse reports whether the message is a response, even a malformed one.
func (m *Message) IsResponse() bool {
	return !m.Has("method") && (m.Has("id") || m.Has("jsonrpc") && (m.Has("error") || m.Has("result")))
}

// Failure is the message's error member, or nil.
func (m *Message) Failure() *Error {
	member := m.Fields["error"]
	if member == nil {
		return nil
	}
	failure := &Error{Message: jsonvalue.String(member, "message"), Data: jsonvalue.Get(member, "data")}
	failure.Code, _ = jsonvalue.Int(jsonvalue.Get(member, "code"))
	if jsonvalue.Object(member) == nil {
		failure.Message = jsonvalue.Show(member)
	}
	return failure
}

// Excerpt is the start of the message's bytes, for a finding.
func (m *Message) Excerpt() string { return Excerpt(m.Raw) }

// Excerpt is the start of some bytes, for a finding.
func Excerpt(data []byte) string {
	const runes = 300
	return printable.Clip(strings.TrimSpace(string(data[:min(len(data), 8*runes)])), runes)
}

// Parse reads one line, event or body, which may be a batch or no JSON at all.
func Parse(data []byte) []*Message {
	value, err := jsonvalue.Decode(data)
	batch := jsonvalue.Array(value)
	if len(batch) == 0 || jsonvalue.Get(batch[0], "jsonrpc") == nil {
		return []*Message{{Raw: data, Fields: jsonvalue.Object(value), Malformed: err}}
	}
	if len(batch) > maxBatch {
		return []*Message{{Raw: data, Malformed: fmt.Errorf("it is a batch of %d, which is %w of %d", len(batch), jsonvalue.ErrLimit, maxBatch)}}
	}
	var elements []json.RawMessage
	_ = json.Unmarshal(data, &elements) // It has just been read as an array.
	messages := make([]*Message, len(batch))
	for i, element := range batch {
		messages[i] = &Message{Raw: elements[i], Fields: jsonvalue.Object(element), Batched: true}
	}
	messages[0].Raw = data
	return messages
}

// overLimit is the error for a message that was too large to parse. It may be
// the reply, so the caller should stop waiting.
func overLimit(messages []*Message) error {
	if err := messages[0].Malformed; err != nil && errors.Is(err, jsonvalue.ErrLimit) {
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return nil
}

// An Error is a JSON-RPC error.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (e *Error) Error() string {
	return fmt.Sprintf("JSON-RPC error %d: %s", e.Code, printable.Clip(e.Message, 1000))
}

// A Reply is the server's response to a request.
type Reply struct {
	*Message
	// HTTP is the response that carried it, on Streamable HTTP.
	HTTP    *Head
	Latency time.Duration
}

// A Head is the start of an HTTP response.
type Head struct {
	// Method is that of the HTTP request.
	Method string
	Status int
	Header http.Header
	// Body is kept only where it held no reply.
	Body []byte
	// address is where the redirects led. It may hold credentials.
	address *url.URL
}

// OK reports whether the status is 2xx.
func (h *Head) OK() bool { return h.Status/100 == 2 }

// MediaType is the content type without its parameters.
func (h *Head) MediaType() string {
	mediaType, _, _ := strings.Cut(h.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// Failure is the JSON-RPC error in the body, if there is one.
func (h *Head) Failure() *Error {
	if message := Parse(h.Body)[0]; jsonvalue.Get(message.Fields, "error", "code") != nil {
		return message.Failure()
	}
	return nil
}

func (h *Head) String() string {
	return strings.TrimSpace("HTTP " + strconv.Itoa(h.Status) + " " + http.StatusText(h.Status))
}

// A StatusError is an HTTP response that held no reply to our request.
type StatusError struct {
	*Head
}

func (e *StatusError) Error() string {
	if e.OK() {
		return e.String() + " with no JSON-RPC reply"
	}
	return e.String()
}

// HeadOf returns the response of a StatusError, and nil for any other error.
func HeadOf(err error) *Head {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Head
	}
	return nil
}
