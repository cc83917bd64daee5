package wire

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

const (
	// malformedWait is how long a POST that is not JSON-RPC waits for the
	// server's error. Many servers send none.
	malformedWait = time.Second
	// maxCancelled bounds the ids that are remembered in case of a late reply.
	maxCancelled = 1024
)

// A Relay puts a stdio server behind a Peer of an HTTPServer. It passes messages unchanged, and
// finds for each of the server's the HTTP stream that it belongs on. The one
// exception is a stateless request whose id or progress token another client is
// using: the server sees a new one.
type Relay struct {
	peer    *Peer
	stdin   io.Writer
	watch   func(fromClient bool, messages []*Message)
	writing sync.Mutex

	mu sync.Mutex
	// open has the requests that await a reply, oldest first.
	open      []*relayed
	cancelled map[string]bool
}

// A relayed is a request of the client's, or a malformed message, which has no id.
type relayed struct {
	exchange *Exchange
	method   string
	// id and token are as the server sees them.
	id, token any
	// original is the client's message, if those two were changed.
	original *Message
	answered chan struct{}
}

// NewRelay returns a relay that writes to the server's stdin. It shows watch
// each line as the server sees it, before passing it on, from several goroutines.
func NewRelay(peer *Peer, stdin io.Writer, watch func(fromClient bool, messages []*Message)) *Relay {
	return &Relay{peer: peer, stdin: stdin, watch: watch, cancelled: map[string]bool{}}
}

// Handle passes on what the client sent.
func (r *Relay) Handle(x *Exchange) {
	messages := slices.Clone(x.Messages)
	var malformed *relayed
	for i, m := range messages {
		switch {
		case m.IsRequest():
			messages[i] = r.expect(x, m)
		case m.Method() == "notifications/cancelled" && r.peer.Stateless:
			return // The id could be another client's. These cancel by closing the response.
		case m.Method() == "notifications/cancelled":
			if request := r.take(hasID(m.Params()["requestId"])); request != nil && !r.awaits(request.exchange) {
				request.exchange.Reply(nil)
			}
		case len(messages) == 1 && !m.Has("method") && !m.IsResponse():
			malformed = &relayed{exchange: x, answered: make(chan struct{})}
			r.mu.Lock()
			r.open = append(r.open, malformed)
			r.mu.Unlock()
		}
	}
	r.write(messages)
	context.AfterFunc(x.Context, func() { r.abandon(x) })
	if malformed != nil {
		select {
		case <-malformed.answered:
		case <-x.Context.Done():
		case <-time.After(malformedWait):
		}
	}
}

func (r *Relay) write(messages []*Message) {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.watch(true, messages)
	// A server that has gone ends its output too, which Run reports.
	_, _ = r.stdin.Write(append(slices.Clip(OneLine(messages[0].Raw)), '\n'))
}

// expect notes a request, and returns it as the server is to see it.
func (r *Relay) expect(x *Exchange, m *Message) *Message {
	request := &relayed{exchange: x, method: m.Method(), id: m.Fields["id"], token: jsonvalue.Get(m.Params(), "_meta", "progressToken")}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.peer.Stateless && !m.Batched && (r.cancelled[idKey(request.id)] || slices.ContainsFunc(r.open, hasID(request.id)) || slices.ContainsFunc(r.open, hasToken(request.token))) {
		request.original, request.id = m, rand.Text()
		m = Parse(m.Raw)[0]
		m.Fields["id"] = request.id
		if request.token != nil {
			request.token = request.id
			jsonvalue.Object(m.Params(), "_meta")["progressToken"] = request.token
		}
		m.Raw, _ = jsonvalue.Encode(m.Fields) // It was decoded from JSON.
	}
	r.open = append(r.open, request)
	return m
}

// abandon forgets the requests of a response that has ended. For a stateless
// client that is a cancel, which on stdio is a notification.
func (r *Relay) abandon(x *Exchange) {
	for {
		request := r.take(func(other *relayed) bool { return other.exchange == x })
		if request == nil {
			return
		}
		if !r.peer.Stateless || request.id == nil || r.peer.Context.Err() != nil {
			continue
		}
		data, _ := (&Request{Method: "notifications/cancelled", Params: map[string]any{"requestId": request.id}}).Encode()
		r.write(Parse(data))
	}
}

// Run passes on the server's output until that ends, and then ends the session.
func (r *Relay) Run(stdout io.Reader) error {
	defer r.peer.End()
	err := readLines(stdout, func(messages []*Message) error {
		r.watch(false, messages)
		r.deliver(messages)
		return nil
	})
	if errors.Is(err, ErrClosed) {
		return nil
	}
	return err
}

func (r *Relay) deliver(messages []*Message) {
	first := messages[0]
	var answered *relayed
	for _, m := range messages {
		if !m.IsResponse() {
			continue
		}
		id := m.Fields["id"]
		if request := r.take(func(other *relayed) bool { return jsonvalue.Equal(other.id, id) }); request != nil {
			answered = request
		}
	}
	if answered != nil {
		send := answered.exchange.Reply
		if r.awaits(answered.exchange) {
			send = answered.exchange.Send
		}
		send(answered.restore(first))
		if answered.answered != nil {
			close(answered.answered)
		}
	} else if request := r.related(first); request != nil {
		request.exchange.Send(request.restore(first))
	} else {
		r.peer.Send(first.Raw)
	}
}

// related finds the request on whose stream a message belongs. Stdio does not
// say which request a log or a question is about, so those go with the newest.
func (r *Relay) related(m *Message) *relayed {
	matches := func(other *relayed) bool { return other.id != nil && other.method != "subscriptions/listen" }
	switch subscription := jsonvalue.Get(m.Params(), "_meta", MetaSubscription); {
	case subscription != nil:
		matches = hasID(subscription)
	case m.Method() == "notifications/progress":
		matches = hasToken(m.Params()["progressToken"])
	case m.Method() == "notifications/cancelled" && r.peer.Stateless:
		matches = hasID(m.Params()["requestId"])
	case m.IsResponse() && m.Fields["id"] != nil, strings.HasSuffix(m.Method(), "/list_changed"), m.Method() == "notifications/resources/updated":
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, request := range slices.Backward(r.open) {
		if matches(request) {
			return request
		}
	}
	return nil
}

// restore gives a message of the server's the id and token that the client chose.
func (request *relayed) restore(m *Message) []byte {
	if request.original == nil || m.Fields == nil || m.Batched {
		return m.Raw
	}
	fields := Parse(m.Raw)[0].Fields
	put := func(object map[string]any, key string, value any) {
		if object[key] == request.id {
			object[key] = value
		}
	}
	id := request.original.Fields["id"]
	put(fields, "id", id)
	put(jsonvalue.Object(fields, "params"), "requestId", id)
	put(jsonvalue.Object(fields, "params", "_meta"), MetaSubscription, id)
	put(jsonvalue.Object(fields, "result", "_meta"), MetaSubscription, id)
	put(jsonvalue.Object(fields, "params"), "progressToken", jsonvalue.Get(request.original.Params(), "_meta", "progressToken"))
	data, _ := jsonvalue.Encode(fields) // It was decoded from JSON.
	return data
}

// take removes the oldest request that matches, and returns it or nil.
func (r *Relay) take(matches func(*relayed) bool) *relayed {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.open, matches)
	if i < 0 {
		return nil
	}
	request := r.open[i]
	r.open = slices.Delete(r.open, i, i+1)
	if r.peer.Stateless && request.exchange.Context.Err() != nil {
		if len(r.cancelled) == maxCancelled {
			clear(r.cancelled)
		}
		r.cancelled[idKey(request.id)] = true
	}
	return request
}

// awaits reports whether another request of a batch is still unanswered.
func (r *Relay) awaits(x *Exchange) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.open, func(other *relayed) bool { return other.exchange == x })
}

func hasID(id any) func(*relayed) bool {
	return func(request *relayed) bool { return id != nil && jsonvalue.Equal(request.id, id) }
}

func hasToken(token any) func(*relayed) bool {
	return func(request *relayed) bool { return token != nil && jsonvalue.Equal(request.token, token) }
}
