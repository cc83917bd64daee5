package conformance

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

var wrongStream = &rule{
	id: "protocol.wrong-stream", severity: must, page: streamablePage, revisions: legacyHTTP, transports: overHTTP, ownConnection: true,
	summary: "A reply comes on the session's GET stream, or is replayed when another request's stream is resumed.",
	reason:  "The client gets messages twice, or on a stream where nothing awaits them.",
	fix:     "Keep events by stream, and replay only those of the stream that Last-Event-ID belongs to.",
	probe: func(p *probe) {
		if !p.connect() {
			return
		}
		stop := p.collectReplies("")
		posts, ok := p.postStreams()
		clock.Sleep(p.ctx, quietTime/4)
		if ids := stop(); len(ids) > 0 {
			p.fail("Server sent a reply on the GET stream", "received: the reply to request "+jsonvalue.Show(ids[0])+", on a GET with no Last-Event-ID")
		}
		if !ok || posts[0].firstID == "" {
			return
		}
		stop = p.collectReplies(posts[0].firstID)
		clock.Sleep(p.ctx, quietTime/2+p.slowest)
		for _, id := range stop() {
			// An id that is repeated may as well be the other stream's.
			at := slices.IndexFunc(posts, func(s postStream) bool { return jsonvalue.Equal(s.request.ID, id) })
			if at > 0 && posts[at].firstID != posts[0].firstID {
				p.fail("Server replayed a message of another stream", "sent: GET with a Last-Event-ID from the stream of request "+jsonvalue.Show(posts[0].request.ID),
					"received: the reply to request "+jsonvalue.Show(id))
				return
			}
		}
	},
}

// A postStream is a request, and the first event id on its stream.
type postStream struct {
	request *wire.Request
	firstID string
}

// postStreams makes a few requests, and reads each one's stream up to its reply.
func (p *probe) postStreams() ([]postStream, bool) {
	ctx, cancel := context.WithTimeout(p.ctx, p.timeout())
	defer cancel()
	posts := make([]postStream, 3)
	for i := range posts {
		post := &posts[i]
		post.request = p.cheapRequest()
		post.request.ID = p.session.Conn.NewID()
		stream, err := p.session.Conn.PostRaw(ctx, post.request)
		if head := wire.HeadOf(err); head != nil && head.OK() {
			continue // It answers with JSON.
		}
		if err != nil {
			p.undecided("%s got no stream: %v", post.request.Method, err)
			return nil, false
		}
		post.read(stream)
	}
	return posts, true
}

func (s *postStream) read(stream *wire.RawStream) {
	defer stream.Close()
	for range maxReceived {
		id, messages, err := stream.Next()
		s.firstID = cmp.Or(s.firstID, id)
		if err != nil || slices.ContainsFunc(messages, (*wire.Message).IsResponse) {
			return
		}
	}
}

// collectReplies opens a GET stream. stop closes it, and returns the ids of the replies that came on it.
func (p *probe) collectReplies(lastEventID string) (stop func() []any) {
	ctx, cancel := context.WithCancel(p.ctx)
	conn, opened, result := p.session.Conn, make(chan struct{}), make(chan []any, 1)
	go func() {
		var ids []any
		defer func() { result <- ids }()
		stream, err := conn.GetRaw(ctx, lastEventID)
		close(opened)
		if err != nil {
			return // The stream is optional, and so is resuming.
		}
		defer stream.Close()
		for err == nil && len(ids) < maxReceived {
			var messages []*wire.Message
			_, messages, err = stream.Next()
			for _, m := range messages {
				if m.IsResponse() && m.Fields["id"] != nil {
					ids = append(ids, m.Fields["id"])
				}
			}
		}
	}()
	select {
	case <-opened:
	case <-time.After(p.scaled(quietTime)):
	}
	return func() []any {
		cancel()
		return <-result
	}
}
