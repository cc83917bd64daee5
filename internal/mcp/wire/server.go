package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// A Service is the server's side of one session.
type Service interface {
	// Handle is given each line or POST, and may answer it after returning. On
	// stdio the next line waits for it; on HTTP calls overlap.
	Handle(*Exchange)
	// Close is called once, after the peer's context has ended.
	Close()
}

// An Opener starts the service of a new session.
type Opener func(*Peer) (Service, error)

// A Peer is the client of one session.
type Peer struct {
	// Stateless marks the one peer that stands for every modern client on HTTP.
	// Their ids may clash, and they can be reached only through an Exchange.
	Stateless bool
	// Context ends with the session.
	Context context.Context
	// End ends the session from the server's side.
	End func()
	// Send sends a message that belongs to no request. On HTTP it goes on the
	// GET stream, and a few are kept until there is one.
	Send func(data []byte)
}

// An Exchange is one line or POST of the client's, with the way back. It is
// safe for concurrent use.
type Exchange struct {
	// Messages has several for a batch. The first one's Raw is all that was sent.
	Messages []*Message
	// Header is nil on stdio.
	Header http.Header
	// Context ends with the session and, on HTTP, with the response.
	Context context.Context
	// Send sends a message that belongs to the request, ahead of its reply.
	Send func(data []byte)
	// Reply sends the last message. With nil it ends the exchange without one,
	// as after a cancel. A POST that holds no request needs no Reply.
	Reply func(data []byte)
}

// IsRequest reports whether the message asks for a response.
func (m *Message) IsRequest() bool { return m.Has("method") && m.Fields["id"] != nil }

// Response encodes the response to a request: the failure if there is one, or
// else the result.
func Response(id, result any, failure *Error) []byte {
	member := `,"result":`
	if failure != nil {
		member, result = `,"error":`, failure
	}
	data, err := jsonvalue.Append([]byte(`{"jsonrpc":"2.0","id":`), id)
	if err == nil {
		data, err = jsonvalue.Append(append(data, member...), result)
	}
	if err != nil {
		return Response(nil, nil, &Error{Code: CodeInternal, Message: err.Error()})
	}
	return append(data, '}')
}

// ServeStdio serves one session until the input or ctx ends, or the service
// ends it. The service may still send while it closes.
func ServeStdio(ctx context.Context, stdin io.Reader, stdout io.Writer, open Opener) error {
	life, end := context.WithCancelCause(ctx)
	defer end(nil)
	var writing sync.Mutex
	send := func(data []byte) {
		if data == nil {
			return
		}
		writing.Lock()
		defer writing.Unlock()
		if _, err := stdout.Write(append(slices.Clip(data), '\n')); err != nil {
			end(err)
		}
	}
	service, err := open(&Peer{Context: life, End: func() { end(ErrClosed) }, Send: send})
	if err != nil {
		return err
	}
	defer service.Close()
	// A read of stdin cannot be interrupted, so nothing waits for this goroutine.
	go func() {
		end(readLines(stdin, func(messages []*Message) error {
			if life.Err() == nil {
				service.Handle(&Exchange{Messages: messages, Context: life, Send: send, Reply: send})
			}
			return life.Err()
		}))
	}()
	<-life.Done()
	if err := context.Cause(life); ctx.Err() == nil && !errors.Is(err, ErrClosed) {
		return err
	}
	return nil
}
