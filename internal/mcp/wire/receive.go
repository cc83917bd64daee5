package wire

import (
	"context"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// answerTimeout bounds the sending of our answer to a server's request.
const answerTimeout = 10 * time.Second

// A source says where a message arrived.
type source struct {
	stream  int64
	eventID string
	// frame is what the stream responds to, on Streamable HTTP.
	frame *frame
	// wholeBody is set if the message is the entire body of the frame's response.
	wholeBody bool
}

func (c *Conn) receive(messages []*Message, from source) error {
	if err := overLimit(messages); err != nil {
		return err
	}
	for _, m := range messages {
		event := Event{Received: m, Stream: from.stream, EventID: from.eventID}
		from.eventID = "" // The rest of a batch is in the same event.
		if !m.IsResponse() {
			c.tap(event)
			c.dispatch(m)
			continue
		}
		answered, match := c.match(m, from)
		event.Match = match
		if answered != nil {
			event.Request = answered.request
		}
		c.tap(event)
		if answered != nil {
			answered.reply <- m
		}
	}
	return nil
}

// match finds the call that a response answers, and removes it from pending.
func (c *Conn) match(m *Message, from source) (*call, Match) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := m.Fields["id"]
	answered := c.pending[idKey(id)]
	if answered == nil {
		answered = c.matchUnknownID(m, from)
	}
	if answered == nil {
		if i, ok := jsonvalue.Int(id); ok && i > 0 && i <= c.lastID {
			return nil, Repeated
		}
		return nil, Unasked
	}
	delete(c.pending, answered.key)
	switch {
	case answered.abandoned:
		return answered, Late
	case jsonvalue.Equal(id, answered.request.ID):
		return answered, Exact
	default:
		return answered, WrongID
	}
}

// matchUnknownID finds the call that a response with an unknown id must be meant for.
func (c *Conn) matchUnknownID(m *Message, from source) *call {
	noID := m.Fields["id"] == nil
	if f := from.frame; f != nil {
		if len(f.calls) == 1 && (from.wholeBody || noID) {
			return c.pending[f.calls[0].key]
		}
		return nil
	}
	// Any other error with no id may be a reply to a notification.
	if failure := m.Failure(); !noID || failure == nil || failure.Code != CodeParse {
		return nil
	}
	var only *call
	for _, waiting := range c.pending {
		if waiting.abandoned {
			continue
		}
		if only != nil {
			return nil
		}
		only = waiting
	}
	return only
}

// answered reports whether each of a frame's calls has its reply.
func (c *Conn) answered(f *frame) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waiting := range f.calls {
		if c.pending[waiting.key] == waiting {
			return false
		}
	}
	return true
}

func (c *Conn) dispatch(m *Message) {
	switch {
	case m.Method() == "":
	case m.Fields["id"] == nil:
		if c.handlers.Notified != nil {
			c.handlers.Notified(m)
		}
	case c.handlers.Answer != nil:
		c.answer(m)
	}
}

func (c *Conn) answer(request *Message) {
	response := map[string]any{"jsonrpc": "2.0", "id": request.Fields["id"]}
	if result, failure := c.handlers.Answer(request); failure != nil {
		response["error"] = failure
	} else {
		response["result"] = result
	}
	body, err := jsonvalue.Encode(response)
	if err != nil {
		c.end(err)
		return
	}
	select {
	case c.answering <- struct{}{}:
	case <-c.life.Done():
		return
	}
	// Do not block the reader: the server may not read until it has finished writing.
	c.spawn(func() {
		defer func() { <-c.answering }()
		ctx, cancel := context.WithTimeout(c.life, answerTimeout)
		defer cancel()
		_, _ = c.send(ctx, &frame{body: body}) // The request that prompted it reports any trouble.
	})
}
