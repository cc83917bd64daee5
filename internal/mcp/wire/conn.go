package wire

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
)

// maxAnswers bounds how many of the server's requests are being answered at once.
const maxAnswers = 16

// Handlers receive the messages that the server sends on its own. They must not block.
type Handlers struct {
	Tap Tap
	// Answer returns the result of a request from the server.
	Answer func(request *Message) (map[string]any, *Error)
	// Notified is told of each notification.
	Notified func(*Message)
}

// A transport carries messages. It passes what it receives to Conn.receive.
type transport interface {
	// send returns once the frame has left or, on Streamable HTTP, once its
	// response has been read.
	send(ctx context.Context, f *frame) (*Head, error)
	close(ctx context.Context)
}

// A frame is one line or one POST.
type frame struct {
	body   []byte
	header http.Header
	// request is nil in a batch, and in our answers to the server.
	request *Request
	calls   []*call
	// written, if not nil, is called once the POST has left.
	written func()
}

// A call is a request that awaits its reply.
type call struct {
	request *Request
	key     string // idKey of its id
	reply   chan *Message
	// abandoned is guarded by the connection's lock.
	abandoned bool
}

// A Conn matches replies to requests. It is safe for concurrent use.
type Conn struct {
	transport transport
	// client is nil on stdio.
	client   *httpclient.Client
	handlers Handlers
	// life ends with the connection, and its cause says why.
	life       context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup
	answering  chan struct{}

	mu      sync.Mutex
	closed  bool
	lastID  int
	pending map[string]*call
	header  http.Header
}

// newConn keeps ctx's values, such as the trace id, but not its deadline.
func newConn(ctx context.Context, client *httpclient.Client, handlers Handlers) *Conn {
	c := &Conn{client: client, handlers: handlers, answering: make(chan struct{}, maxAnswers), pending: map[string]*call{}, header: http.Header{}}
	c.life, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	return c
}

// Err says why the connection has ended, and is nil until then.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// NewID returns an id for a request whose id must be known before it is sent.
func (c *Conn) NewID() json.Number {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	return jsonvalue.Number(c.lastID)
}

// Close ends the connection and waits for its goroutines.
func (c *Conn) Close(ctx context.Context) {
	c.transport.close(ctx)
	c.end(ErrClosed)
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.background.Wait()
}

// spawn runs work that Close waits for. After Close it runs it at once, which
// is quick as the connection has ended.
func (c *Conn) spawn(work func()) {
	c.mu.Lock()
	closed := c.closed
	if !closed {
		c.background.Go(work)
	}
	c.mu.Unlock()
	if closed {
		work()
	}
}

// Client is the HTTP client that holds the connection's cookies. It is nil on stdio.
func (c *Conn) Client() *httpclient.Client { return c.client }

func (c *Conn) clientFor(f *frame) *httpclient.Client {
	if f.request != nil && f.request.Client != nil {
		return f.request.Client
	}
	return c.client
}

// SessionID is the id that a Streamable HTTP server has issued, if any.
func (c *Conn) SessionID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.header.Get(httpclient.SessionHeader)
}

// SetHeader adds an HTTP header to everything that is sent from now on. An
// empty value removes it.
func (c *Conn) SetHeader(name, value string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value == "" {
		c.header.Del(name)
	} else {
		c.header.Set(name, value)
	}
}

// Header returns the connection's HTTP headers with others laid over them.
func (c *Conn) Header(layers ...http.Header) http.Header {
	c.mu.Lock()
	header := maps.Clone(c.header)
	c.mu.Unlock()
	for _, layer := range layers {
		for name, values := range layer {
			header[name] = values
			if values == nil {
				delete(header, name)
			}
		}
	}
	return header
}

// Call sends a request and waits for its reply. A JSON-RPC error is a reply.
func (c *Conn) Call(ctx context.Context, r *Request) (*Reply, error) {
	f := &frame{header: r.Header, request: r, calls: []*call{c.expect(r)}}
	defer c.abandon(f.calls)
	var err error
	if f.body, err = r.Encode(); err != nil {
		return nil, err
	}
	start := time.Now()
	head, err := c.send(ctx, f)
	if err != nil {
		return nil, err
	}
	message, err := c.await(ctx, f.calls[0])
	if err != nil {
		return nil, err
	}
	return &Reply{Message: message, HTTP: head, Latency: time.Since(start)}, nil
}

// Batch sends requests as one JSON array and waits for every reply.
func (c *Conn) Batch(ctx context.Context, requests ...*Request) ([]*Message, error) {
	f := &frame{}
	defer func() { c.abandon(f.calls) }()
	bodies := make([]json.RawMessage, len(requests))
	var err error
	for i, r := range requests {
		f.calls = append(f.calls, c.expect(r))
		if bodies[i], err = r.Encode(); err != nil {
			return nil, err
		}
	}
	if f.body, err = jsonvalue.Encode(bodies); err != nil {
		return nil, err
	}
	if _, err := c.send(ctx, f); err != nil {
		return nil, err
	}
	replies := make([]*Message, len(requests))
	for i, waiting := range f.calls {
		if replies[i], err = c.await(ctx, waiting); err != nil {
			return replies[:i], err
		}
	}
	return replies, nil
}

// Notify sends a message and awaits no reply. The Head is nil on stdio.
func (c *Conn) Notify(ctx context.Context, r *Request) (*Head, error) {
	body, err := r.Encode()
	if err != nil {
		return nil, err
	}
	return c.send(ctx, &frame{body: body, header: r.Header, request: r})
}

// SendRaw sends bytes that need not be JSON-RPC, and awaits no reply.
func (c *Conn) SendRaw(ctx context.Context, body []byte, header http.Header) (*Head, error) {
	return c.send(ctx, &frame{body: body, header: header})
}

func (c *Conn) send(ctx context.Context, f *frame) (*Head, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	c.tap(Event{Sent: f.body, Request: f.request})
	head, err := c.transport.send(ctx, f)
	if err != nil && ctx.Err() != nil {
		return head, context.Cause(ctx)
	}
	return head, err
}

func (c *Conn) await(ctx context.Context, waiting *call) (*Message, error) {
	var err error
	select {
	case message := <-waiting.reply:
		return message, nil
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-c.life.Done():
		err = c.Err()
	}
	select {
	case message := <-waiting.reply:
		return message, nil
	default:
		return nil, err
	}
}

func (c *Conn) expect(r *Request) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.ID == nil {
		c.lastID++
		r.ID = jsonvalue.Number(c.lastID)
	}
	waiting := &call{request: r, key: idKey(r.ID), reply: make(chan *Message, 1)}
	c.pending[waiting.key] = waiting
	return waiting
}

// abandon keeps unanswered calls pending, so that a late reply is not reported
// as a reply to no request.
func (c *Conn) abandon(calls []*call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waiting := range calls {
		waiting.abandoned = true
	}
}

// idKey is the same for 7, 7.0 and "7", so that a reply whose id has changed
// type is reported as that and not as a timeout.
func idKey(id any) string {
	if i, ok := jsonvalue.Int(id); ok {
		return strconv.Itoa(i)
	}
	if text, ok := id.(string); ok {
		return text
	}
	return jsonvalue.Show(id)
}

func (c *Conn) tap(e Event) {
	switch {
	case e.Received != nil:
		c.client.MaskCookiesIn(e.Received.Raw)
	case e.Head != nil:
		c.client.MaskCookiesIn(e.Head.Body)
	}
	if c.handlers.Tap != nil {
		c.handlers.Tap(e)
	}
}
