package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	// listenWait is how long the host's next message waits for the stream on which
	// the server may notify of its effects.
	listenWait = 500 * time.Millisecond
	// eofWait is how long replies are still passed on after the host's EOF. One
	// may be waiting for an answer that the host can no longer give.
	eofWait = 5 * time.Second
)

// A bridge puts a server at a URL before a stdio host. It adds what HTTP needs:
// the session's id, the headers that repeat a request, and the GET stream.
type bridge struct {
	*Proxy
	ctx     context.Context
	end     context.CancelCauseFunc
	watcher Watcher
	peer    *wire.Peer
	conn    atomic.Pointer[wire.Conn]
	// turn is closed once the host's last message has left, so that the server gets them in order.
	turn chan struct{}
	// due counts the messages that must be dealt with before the host's EOF is passed on.
	due sync.WaitGroup
	// cancels has each openRequest by its id, and schemas those of the tools that want headers.
	cancels, schemas sync.Map

	mu     sync.Mutex
	closed bool
}

func (p *Proxy) bridge(ctx context.Context, stdin io.Reader, stdout io.Writer, watcher Watcher) error {
	life, end := context.WithCancelCause(ctx)
	defer end(nil)
	err := wire.ServeStdio(life, stdin, stdout, func(peer *wire.Peer) (wire.Service, error) {
		b := &bridge{Proxy: p, ctx: life, end: end, watcher: watcher, peer: peer, turn: make(chan struct{})}
		close(b.turn)
		if p.Server.Transport == session.SSE {
			return b, b.useSSE()
		}
		b.conn.Store(wire.Streamable(life, p.Server.HTTP, wire.Handlers{Tap: b.receive}))
		return b, nil
	})
	if cause := context.Cause(life); err == nil && !errors.Is(cause, context.Canceled) {
		return cause
	}
	return err
}

func (b *bridge) useSSE() error {
	conn, err := wire.SSE(b.ctx, b.Server.HTTP, wire.Handlers{Tap: b.receive})
	if err != nil {
		return err
	}
	if old := b.conn.Swap(conn); old != nil {
		old.Close(b.ctx)
	}
	go func() {
		<-conn.Done()
		b.mu.Lock()
		defer b.mu.Unlock()
		if !b.closed {
			b.end(conn.Err())
		}
	}()
	return nil
}

func (b *bridge) Close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	defer time.AfterFunc(eofWait, func() { b.end(nil) }).Stop()
	b.due.Wait()
	b.conn.Load().Close(context.WithoutCancel(b.ctx))
}

func (b *bridge) receive(e wire.Event) {
	m := e.Received
	if m == nil {
		return
	}
	if e.Request != nil && e.Request.Method == "tools/list" && bytes.Contains(m.Raw, []byte("x-mcp-header")) {
		for _, tool := range jsonvalue.Array(m.Result(), "tools") {
			b.schemas.Store(jsonvalue.String(tool, "name"), jsonvalue.Object(tool, "inputSchema"))
		}
	}
	if e.Request != nil && e.Request.Method == "initialize" && m.Result() != nil {
		b.conn.Load().SetHeader(wire.VersionHeader, jsonvalue.String(m.Result(), "protocolVersion"))
	}
	b.watcher.Watch(false, []*wire.Message{m})
	// The first of a batch holds all of it.
	if line := bytes.TrimSpace(m.Raw); !m.Batched || line[0] == '[' {
		b.peer.Send(wire.OneLine(line))
	}
}

func (b *bridge) Handle(x *wire.Exchange) {
	first := x.Messages[0]
	b.watcher.Watch(true, x.Messages)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || len(bytes.TrimSpace(first.Raw)) == 0 {
		return
	}
	if first.IsResponse() {
		// The request whose turn it is may be waiting for this answer.
		b.due.Go(func() { b.forward(b.ctx, x.Messages, func() {}) })
		return
	}
	ctx, cancel := context.WithCancel(b.ctx)
	key := cassette.IDKey(first.Fields["id"])
	if first.IsRequest() {
		b.cancels.Store(key, openRequest{cancel, first.Version() != ""})
	}
	previous, turn := b.turn, make(chan struct{})
	b.turn = turn
	pass := sync.OnceFunc(func() { close(turn) })
	// What follows the handshake or a notification relies on its effect, so it waits for the response.
	written := func() {}
	if first.IsRequest() && first.Method() != "initialize" {
		written = pass
	}
	b.due.Go(func() {
		if first.Method() == session.ListenMethod {
			context.AfterFunc(x.Context, cancel) // It has no reply to wait for.
		}
		defer cancel()
		defer pass()
		<-previous
		if first.IsRequest() {
			defer b.cancels.Delete(key)
		}
		b.send(ctx, x.Messages, written)
	})
}

type openRequest struct {
	cancel context.CancelFunc
	modern bool
}

func (b *bridge) send(ctx context.Context, messages []*wire.Message, written func()) {
	first := messages[0]
	if first.Method() == "notifications/cancelled" {
		if found, ok := b.cancels.Load(cassette.IDKey(first.Params()["requestId"])); ok {
			request, _ := found.(openRequest)
			defer request.cancel()
			if request.modern {
				return // Closing the response is the cancel.
			}
		}
	}
	b.forward(ctx, messages, written)
	if first.Method() == "notifications/initialized" {
		if ready := b.conn.Load().Listen(); ready != nil {
			select {
			case <-ready:
			case <-time.After(listenWait):
			}
		}
	}
}

func (b *bridge) forward(ctx context.Context, messages []*wire.Message, written func()) {
	first := messages[0]
	var header http.Header
	if version := first.Version(); version != "" {
		found, _ := b.schemas.Load(jsonvalue.String(first.Params(), "name"))
		header = session.ModernHeader(version, first.Method(), first.Params(), jsonvalue.Object(found))
	}
	head, err := b.conn.Load().Forward(ctx, messages, header, written)
	status, refused := errors.AsType[*wire.StatusError](err)
	if refused && first.Method() == "initialize" && b.Server.Transport == session.Auto && maySpeakSSE(status.Head) && b.useSSE() == nil {
		head, err = b.conn.Load().Forward(ctx, messages, header, written)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		b.refuse(messages, err)
		// A stdio host starts a new session only by starting us again.
		if refused && status.Status == http.StatusNotFound && b.conn.Load().SessionID() != "" {
			b.end(errors.New("the server has ended the session"))
		}
	case head != nil && first.Method() == "" && !first.IsResponse() && head.Failure() != nil:
		// This is the server's answer to a malformed line.
		b.peer.Send(wire.OneLine(bytes.TrimSpace(head.Body)))
	}
}

// refuse answers the requests that the server did not, as stdio has no statuses.
func (b *bridge) refuse(messages []*wire.Message, err error) {
	lines := []string{err.Error()}
	var failure *wire.Error
	if status, ok := errors.AsType[*wire.StatusError](err); ok {
		failure = status.Failure()
		lines = append(lines, b.Server.HTTP.SignInAdvice(status.Status, status.Header)...)
	}
	text := b.Mask(strings.Join(lines, "; "))
	if failure == nil {
		failure = &wire.Error{Code: wire.CodeInternal, Message: text}
	}
	// A host asks every server this, and the older ones refuse.
	if messages[0].Method() != "server/discover" {
		b.Warn("the server did not answer: " + text)
	}
	for _, m := range messages {
		if m.IsRequest() {
			b.peer.Send(wire.Response(m.Fields["id"], nil, failure))
		}
	}
}

// maySpeakSSE reports whether a refusal of initialize could be an HTTP+SSE server's.
func maySpeakSSE(head *wire.Head) bool {
	return head.OK() || slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, head.Status)
}
