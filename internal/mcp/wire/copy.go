package wire

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// CopyLines copies a stdio stream byte for byte until it ends. It shows watch
// each line before the end of that line is written, unless the line is over a limit.
func CopyLines(dst io.Writer, src io.Reader, watch func([]*Message)) error {
	through := newPassThrough(dst, src)
	for through.err == nil {
		// What cannot be read as a message is copied all the same.
		_ = readLines(through, func(messages []*Message) error {
			watch(messages)
			return nil
		})
	}
	return through.result()
}

// CopyEvents is CopyLines for an event stream. endpoint is given the address
// that an HTTP+SSE server names.
func CopyEvents(dst io.Writer, src io.Reader, watch func([]*Message), endpoint func(*url.URL)) error {
	through := newPassThrough(dst, src)
	events := newEventReader(through)
	for through.err == nil {
		e, _ := events.next() // As in CopyLines.
		if e.messages != nil {
			watch(e.messages)
		} else if address, err := url.Parse(strings.TrimSpace(string(e.data))); err == nil && e.name == "endpoint" {
			endpoint(address)
		}
	}
	return through.result()
}

// A passThrough writes out what it has read once its reader asks for more, and
// so has dealt with all of it.
type passThrough struct {
	dst    io.Writer
	src    io.Reader
	buffer []byte
	// held is not yet written, and unread is its end that the reader has not had.
	held, unread []byte
	srcErr, err  error
}

func newPassThrough(dst io.Writer, src io.Reader) *passThrough {
	return &passThrough{dst: dst, src: src, buffer: make([]byte, 32<<10)}
}

func (p *passThrough) Read(into []byte) (int, error) {
	for len(p.unread) == 0 && p.err == nil {
		if len(p.held) > 0 {
			_, p.err = p.dst.Write(p.held)
		}
		if p.err == nil {
			p.err = p.srcErr
		}
		if p.err == nil {
			var n int
			n, p.srcErr = p.src.Read(p.buffer)
			p.held, p.unread = p.buffer[:n], p.buffer[:n]
		}
	}
	n := copy(into, p.unread)
	p.unread = p.unread[n:]
	return n, p.err
}

func (p *passThrough) result() error {
	if p.err == io.EOF { //nolint:errorlint // Readers return it unwrapped.
		return nil
	}
	return p.err
}

// Forward sends another client's line as it is, and waits until each request
// in it has its reply. The replies reach only the Tap. written is called, perhaps
// more than once, when the line has left.
func (c *Conn) Forward(ctx context.Context, messages []*Message, header http.Header, written func()) (*Head, error) {
	f := &frame{body: messages[0].Raw, header: header, written: written}
	for _, m := range messages {
		if m.IsRequest() {
			f.calls = append(f.calls, c.expect(&Request{ID: m.Fields["id"], Method: m.Method()}))
		}
	}
	if len(messages) == 1 && len(f.calls) == 1 {
		f.request = f.calls[0].request
	}
	defer c.forget(f.calls)
	head, err := c.send(ctx, f)
	written()
	for _, waiting := range f.calls {
		if err == nil {
			_, err = c.await(ctx, waiting)
		}
	}
	return head, err
}

func (c *Conn) forget(calls []*call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waiting := range calls {
		if c.pending[waiting.key] == waiting {
			delete(c.pending, waiting.key)
		}
	}
}
