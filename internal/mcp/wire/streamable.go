package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
)

// maxErrorBody is how much is read of a response that holds no reply.
const maxErrorBody = 1 << 20

type streamable struct {
	conn    *Conn
	streams atomic.Int64
	// postHeader is sent with every POST.
	postHeader http.Header
	// listener is guarded by the connection's lock.
	listener *listener
}

// Streamable returns a connection over Streamable HTTP.
func Streamable(ctx context.Context, client *httpclient.Client, handlers Handlers) *Conn {
	c := newConn(ctx, client.ForSession(), handlers)
	c.transport = &streamable{conn: c, postHeader: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStream}}}
	return c
}

func (s *streamable) send(ctx context.Context, f *frame) (*Head, error) {
	// The response outlives the call a little: reading it to its end frees the
	// connection for reuse, and shows what the server says after its reply.
	exchange, cancel := context.WithCancel(httpclient.WithTraceOf(s.conn.life, ctx))
	defer context.AfterFunc(ctx, cancel)()
	if f.written != nil {
		exchange = httptrace.WithClientTrace(exchange, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { f.written() }})
	}

	header := s.conn.Header(s.postHeader, f.header)
	head, body, err := open(exchange, s.conn.clientFor(f), httpclient.Request{Method: http.MethodPost, Header: header, Body: f.body})
	if err != nil {
		cancel()
		return nil, err
	}
	if f.request != nil && f.request.Method == "initialize" && head.OK() {
		if id := head.Header.Get(httpclient.SessionHeader); id != "" {
			header.Set(httpclient.SessionHeader, id)
			s.conn.SetHeader(httpclient.SessionHeader, id)
		}
	}
	from := source{stream: s.streams.Add(1), frame: f}
	if head.MediaType() != eventStream || !head.OK() || len(f.calls) == 0 {
		defer cancel()
		defer body.Close()
		if len(f.calls) == 0 {
			defer time.AfterFunc(lingerTime, cancel).Stop()
		}
		return head, s.readBody(head, body, from)
	}

	s.conn.tap(Event{Head: head, Request: f.request})
	replies := &stream{conn: s.conn, events: newEventReader(body), body: body, sessionID: header.Get(httpclient.SessionHeader)}
	if err := s.readReplies(exchange, head, replies, from); err != nil {
		cancel()
		return head, err
	}
	s.conn.spawn(func() {
		defer cancel()
		defer replies.body.Close()
		defer time.AfterFunc(lingerTime, cancel).Stop()
		_ = s.conn.readEvents(replies.events, from, nil) // The call has its reply.
	})
	return head, nil
}

// readBody reads a response that is not a stream.
func (s *streamable) readBody(head *Head, body io.Reader, from source) error {
	f := from.frame
	expectsReply := head.OK() && len(f.calls) > 0
	var messages []*Message
	var err error
	if expectsReply {
		messages, err = readMessage(body)
	} else {
		data, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // The status is enough.
		messages = Parse(data)
	}
	if err != nil {
		return err
	}
	data := messages[0].Raw

	// With an error status, only a JSON-RPC error with our id is a reply. Another
	// error may come from a gateway, and no client would read a result.
	if err := overLimit(messages); err != nil && expectsReply {
		return err
	}
	first := messages[0]
	isReply := len(f.calls) > 0 && first.IsResponse()
	if isReply {
		ours := idKey(first.Fields["id"]) == f.calls[0].key
		isReply = head.OK() && (ours || first.Has("jsonrpc") || first.Has("result")) || ours && first.Failure() != nil
	}
	if !isReply {
		head.Body = data
	}
	s.conn.tap(Event{Head: head, Request: f.request})
	if isReply {
		from.wholeBody = true
		_ = s.conn.receive(messages, from) // A reply is within the limits.
	}
	if !s.conn.answered(f) {
		head.Body = data
		return &StatusError{head}
	}
	return nil
}

// readMessage reads a body that is one message.
func readMessage(body io.Reader) (messages []*Message, err error) {
	var b buffer
	defer b.reset()
	// Most are small, and io.Copy would allocate more than they take.
	b.tail, err = io.ReadAll(io.LimitReader(body, largeMessage))
	if err == nil && b.size() == largeMessage {
		_, err = io.Copy(&b, body)
	}
	switch {
	case errors.Is(err, ErrTooLarge):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrClosed, err)
	}
	err = b.drain(func(data []byte) { messages = Parse(data) })
	return messages, err
}

// readReplies reads events until the frame is answered. If the server closes
// the connection after an event with an id, it resumes the stream.
func (s *streamable) readReplies(ctx context.Context, head *Head, replies *stream, from source) error {
	for {
		err := s.conn.readEvents(replies.events, from, func() bool { return s.conn.answered(from.frame) })
		if err == nil {
			return nil
		}
		replies.body.Close()
		if errors.Is(err, errEndpoint) {
			return &StatusError{head}
		}
		// Only modern requests name their method in a header, and they cannot be resumed.
		resumable := replies.events.lastID != "" && from.frame.header.Get(MethodHeader) == "" && !errors.Is(err, ErrTooLarge)
		if !resumable || !replies.resume(ctx) {
			return err
		}
	}
}

func (s *streamable) close(ctx context.Context) {
	const deleteTimeout = 2 * time.Second
	header := s.conn.Header()
	if header.Get(httpclient.SessionHeader) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	if head, body, err := open(ctx, s.conn.client, httpclient.Request{Method: http.MethodDelete, Header: header}); err == nil {
		body.Close()
		s.conn.tap(Event{Head: head})
	}
}
