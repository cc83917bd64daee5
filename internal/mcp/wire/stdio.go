package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// lingerTime is how long a write may block, or the last bytes be read, once
// the caller has stopped waiting.
const lingerTime = 250 * time.Millisecond

type stdio struct {
	stdin   io.WriteCloser
	stdout  io.ReadCloser
	drained chan struct{}
	writing sync.Mutex
}

// Stdio returns a connection over a process's pipes. Stop the process before
// closing the connection, which then reads what is left and closes both.
func Stdio(ctx context.Context, stdin io.WriteCloser, stdout io.ReadCloser, handlers Handlers) *Conn {
	c := newConn(ctx, nil, handlers)
	s := &stdio{stdin: stdin, stdout: stdout, drained: make(chan struct{})}
	c.transport = s
	c.spawn(func() {
		defer close(s.drained)
		var indented indentedReply
		c.end(readLines(stdout, func(messages []*Message) error {
			return c.receive(append(messages, indented.add(messages[0].Raw)...), source{})
		}))
	})
	return c
}

// An indentedReply gathers a reply that is printed over several lines. The tap
// still sees each as a stray line; this only saves the caller from a timeout.
type indentedReply struct {
	text []byte
}

// add returns the reply that a line completes, if any.
func (r *indentedReply) add(line []byte) []*Message {
	const maxSize = 1 << 20
	switch {
	case string(line) == "{":
		r.text = []byte("{")
	case r.text == nil || len(r.text)+len(line) > maxSize:
		r.text = nil
	case string(line) != "}":
		r.text = append(r.text, line...)
	default:
		m := Parse(append(r.text, '}'))[0]
		r.text = nil
		if m.Has("jsonrpc") && m.IsResponse() {
			return []*Message{m}
		}
	}
	return nil
}

// readLines parses each line, and returns why the lines ended.
func readLines(r io.Reader, each func([]*Message) error) error {
	reader := bufio.NewReaderSize(r, 16<<10)
	var line buffer
	defer line.reset()
	for {
		chunk, readErr := reader.ReadSlice('\n')
		if _, err := line.Write(chunk); err != nil {
			return err
		}
		if errors.Is(readErr, bufio.ErrBufferFull) {
			continue
		}
		if line.size() == 0 {
			return ErrClosed
		}
		var messages []*Message
		var framed bool
		err := line.drain(func(data []byte) {
			messages, framed = Parse(bytes.TrimRight(data, "\r\n")), isFramingHeader(data)
			messages[0].Unfinished = readErr != nil && messages[0].Malformed != nil && data[0] == '{'
		})
		if err == nil {
			err = each(messages)
		}
		switch {
		case err != nil:
			return err
		case readErr != nil:
			return ErrClosed
		case framed:
			return ErrFraming
		}
	}
}

// isFramingHeader recognizes a language server's framing. A log line that dumps
// HTTP headers ends in a bare newline, and does not count.
func isFramingHeader(line []byte) bool {
	return bytes.HasPrefix(line, []byte("Content-Length:")) && bytes.HasSuffix(line, []byte("\r\n"))
}

func (s *stdio) send(ctx context.Context, f *frame) (*Head, error) {
	// Closing the pipe is the only portable way out of a blocked write.
	var written atomic.Bool
	defer written.Store(true)
	defer context.AfterFunc(ctx, func() {
		time.Sleep(lingerTime)
		if !written.Load() {
			s.stdin.Close()
		}
	})()
	s.writing.Lock()
	defer s.writing.Unlock()
	if _, err := s.stdin.Write(append(f.body, '\n')); err != nil {
		return nil, ErrClosed
	}
	return nil, nil
}

func (s *stdio) close(context.Context) {
	s.stdin.Close()
	timer := time.AfterFunc(lingerTime, func() { s.stdout.Close() })
	<-s.drained
	timer.Stop()
	s.stdout.Close()
}
