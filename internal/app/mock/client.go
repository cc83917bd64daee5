package mock

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// A client is the mock's side of one session.
type client struct {
	*Mock
	peer  *wire.Peer
	tasks taskTable

	mu sync.Mutex
	// settings are those of the legacy handshake. A modern request has its own.
	settings settings
	// positions are by clientKey.
	positions  map[string]*position
	subscribed map[string]bool
	listeners  map[*request]bool
	// cancels ends the requests that wait, and asked passes on the answers to
	// ours. Both are by id.
	cancels map[string]func()
	asked   map[string]chan *wire.Message
	lastID  int
}

// settings are what a client has said about itself.
type settings struct {
	revision revision.Revision
	declared map[string]any
	// logLevel is empty if the client wants no logs.
	logLevel string
}

// A request is a message of the client's that is being answered.
type request struct {
	settings
	client   *client
	exchange *wire.Exchange
	id       any
	method   string
	params   map[string]any
	// reply must be called once, with nil if there is to be no response.
	reply func([]byte)
}

func (m *Mock) open(peer *wire.Peer) (wire.Service, error) {
	return &client{
		Mock: m, peer: peer, settings: settings{revision: revision.LastLegacy, logLevel: logLevels[0]},
		positions: map[string]*position{}, subscribed: map[string]bool{}, listeners: map[*request]bool{},
		cancels: map[string]func(){}, asked: map[string]chan *wire.Message{},
	}, nil
}

// Close has nothing to do, as all that waits ends with the session's context.
func (c *client) Close() {}

func (c *client) Handle(x *wire.Exchange) {
	if x.Header == nil && len(bytes.TrimSpace(x.Messages[0].Raw)) == 0 {
		return
	}
	reply := x.Reply
	if x.Messages[0].Batched {
		reply = batchReply(x)
	}
	for _, m := range x.Messages {
		c.mu.Lock()
		r := &request{settings: c.settings, client: c, exchange: x, id: m.Fields["id"], method: m.Method(), params: m.Params(), reply: reply}
		c.mu.Unlock()
		switch problem := malformed(m); {
		case problem != nil:
			if !isID(r.id) {
				r.id = nil
			}
			reply(wire.Response(r.id, nil, problem))
		case m.IsRequest():
			r.serve(m.Version())
		case m.IsResponse():
			c.answered(m)
		default:
			r.notified()
		}
	}
}

// malformed returns the error for a message that is not JSON-RPC, or nil.
func malformed(m *wire.Message) *wire.Error {
	switch {
	case m.IsResponse():
		return nil
	case m.Malformed != nil:
		return &wire.Error{Code: wire.CodeParse, Message: "The message is not JSON: " + m.Malformed.Error()}
	case m.Fields["jsonrpc"] != "2.0" || m.Method() == "" || m.Has("id") && !isID(m.Fields["id"]):
		return &wire.Error{Code: wire.CodeInvalidRequest, Message: `A request needs "jsonrpc": "2.0", a method, and a string or a number as its id`}
	case m.IsRequest() && m.Fields["params"] != nil && m.Params() == nil:
		return &wire.Error{Code: wire.CodeInvalidParams, Message: "params must be an object"}
	}
	return nil
}

func isID(id any) bool { return slices.Contains([]string{"string", "number"}, jsonvalue.Type(id)) }

// batchReply gathers the responses of a batch, and sends them after the last.
func batchReply(x *wire.Exchange) func([]byte) {
	var mu sync.Mutex
	var responses [][]byte
	due := 0
	for _, m := range x.Messages {
		if m.IsRequest() || malformed(m) != nil {
			due++
		}
	}
	return func(data []byte) {
		mu.Lock()
		defer mu.Unlock()
		if data != nil {
			responses = append(responses, data)
		}
		due--
		switch {
		case due > 0:
		case len(responses) == 0:
			x.Reply(nil)
		default:
			x.Reply(slices.Concat([]byte("["), bytes.Join(responses, []byte(",")), []byte("]")))
		}
	}
}

func (r *request) notified() {
	c := r.client
	if r.method == "notifications/cancelled" {
		c.mu.Lock()
		cancel := c.cancels[cassette.IDKey(r.params["requestId"])]
		c.mu.Unlock()
		if cancel != nil {
			cancel()
		}
	} else if !c.peer.Stateless && strings.HasPrefix(r.method, "notifications/") {
		r.send(c.answer(r).after, c.peer.Send)
	}
}

// wait runs work that waits for the client, so that its next messages are read
// meanwhile. The context ends if the client cancels the request.
func (r *request) wait(work func(context.Context)) {
	c, key := r.client, cassette.IDKey(r.id)
	ctx, cancel := context.WithCancel(r.exchange.Context)
	// Stateless clients share ids, and cancel by closing the response.
	if !c.peer.Stateless {
		c.mu.Lock()
		c.cancels[key] = cancel
		c.mu.Unlock()
	}
	go func() {
		defer cancel()
		work(ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.cancels, key)
	}()
}

func (c *client) newID() any {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	return jsonvalue.Number(c.lastID)
}

// ask sends a legacy client a request, and returns its response, or nil if ctx ends first.
func (r *request) ask(ctx context.Context, method string, params map[string]any) *wire.Message {
	c, id, response := r.client, r.client.newID(), make(chan *wire.Message, 1)
	key := cassette.IDKey(id)
	c.mu.Lock()
	c.asked[key] = response
	c.mu.Unlock()
	r.exchange.Send(encode(id, method, params))
	select {
	case m := <-response:
		return m
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.asked, key)
		return nil
	}
}

func (c *client) answered(m *wire.Message) {
	key := cassette.IDKey(m.Fields["id"])
	c.mu.Lock()
	defer c.mu.Unlock()
	if response := c.asked[key]; response != nil {
		delete(c.asked, key)
		response <- m
	}
}

func encode(id any, method string, params map[string]any) []byte {
	data, _ := (&wire.Request{ID: id, Method: method, Params: params}).Encode() // It is made of JSON values.
	return data
}
