package process

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

const maxOutput = 16 << 20

// ErrTooLong is the error of an Output that was given more than it keeps.
var ErrTooLong = fmt.Errorf("is over the limit of %d MiB", maxOutput>>20)

// An Output keeps what a process writes. It is safe for concurrent use.
type Output struct {
	mu      sync.Mutex
	data    []byte
	tooLong bool
}

func (o *Output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tooLong = o.tooLong || len(o.data)+len(data) > maxOutput
	if o.tooLong {
		o.data = nil
		return 0, ErrTooLong
	}
	o.data = append(o.data, data...)
	return len(data), nil
}

// Text returns all that has been written, or ErrTooLong.
func (o *Output) Text() (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.tooLong {
		return "", ErrTooLong
	}
	return string(o.data), nil
}

// A stderrPipe passes on what a process writes to stderr. It keeps a writing end
// of the pipe: once a marker that it writes there comes back, all before it has been read.
type stderrPipe struct {
	tail
	echo   io.Writer
	writer *os.File
	marker []byte
	// marked gets a value for each marker that is read, and drained is closed at the pipe's end.
	marked, drained chan struct{}
	catchingUp      sync.Mutex

	outputsMu sync.Mutex
	outputs   []*Output
}

func newStderrPipe(writer *os.File, c Command) *stderrPipe {
	s := &stderrPipe{tail: tail{log: c.Log}, echo: c.Echo, writer: writer, marker: []byte("\xff" + rand.Text()), marked: make(chan struct{}, 1), drained: make(chan struct{})}
	if c.Stderr != nil {
		s.outputs = []*Output{c.Stderr}
	}
	return s
}

// drain reads the pipe to its end. A read error only ends the log early.
func (s *stderrPipe) drain(reader io.Reader) {
	defer close(s.drained)
	buffer, held := make([]byte, 8<<10), 0
	for {
		n, err := reader.Read(buffer[held:])
		data := buffer[:held+n]
		// Only one marker is in the pipe at a time.
		if before, after, found := bytes.Cut(data, s.marker); found {
			s.pass(before)
			s.marked <- struct{}{}
			data = after
		}
		if err != nil {
			s.pass(data)
			s.flush()
			return
		}
		// A marker may be split between two reads.
		end := bytes.LastIndexByte(data, s.marker[0])
		if end < 0 || !bytes.HasPrefix(s.marker, data[end:]) {
			end = len(data)
		}
		s.pass(data[:end])
		held = copy(buffer, data[end:])
	}
}

func (s *stderrPipe) pass(data []byte) {
	_, _ = s.Write(data) // A tail never fails.
	if s.echo != nil && len(data) > 0 {
		_, _ = s.echo.Write(data) // The process must not stall because nobody reads.
	}
	s.outputsMu.Lock()
	defer s.outputsMu.Unlock()
	for _, output := range s.outputs {
		_, _ = output.Write(data) // Its Text has the error.
	}
}

// catchUp returns once all that has been written so far has been passed on.
func (s *stderrPipe) catchUp() {
	s.catchingUp.Lock()
	defer s.catchingUp.Unlock()
	_, _ = s.writer.Write(s.marker) // It fails once the process has ended, and then the pipe ends too.
	select {
	case <-s.marked:
	case <-s.drained:
	}
}

// WatchStderr keeps what the process writes to stderr from now until stop. What it
// wrote before a call of read is in that call's text.
func (p *Process) WatchStderr() (read func() (string, error), stop func()) {
	s, output := p.stderr, &Output{}
	s.catchUp()
	s.outputsMu.Lock()
	defer s.outputsMu.Unlock()
	s.outputs = append(s.outputs, output)
	read = func() (string, error) {
		s.catchUp()
		return output.Text()
	}
	return read, func() {
		s.outputsMu.Lock()
		defer s.outputsMu.Unlock()
		s.outputs = slices.DeleteFunc(s.outputs, func(other *Output) bool { return other == output })
	}
}
