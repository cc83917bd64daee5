package wire

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"time"
)

const eventStream = "text/event-stream"

// An event is one server-sent event.
type event struct {
	name string
	// id is the event's own, and not one that an earlier event set.
	id   string
	data []byte
	// messages is nil in an event of another name, and in the empty events that
	// only give a stream an id to resume from.
	messages []*Message
}

// An eventReader parses text/event-stream as the HTML standard describes.
type eventReader struct {
	reader *bufio.Reader
	// lastID and retry say where and when to resume.
	lastID string
	retry  time.Duration
	// hadMessage is set once the current connection has carried a message.
	hadMessage bool
	// afterCR means that a line feed would belong to the line just read.
	afterCR bool
	// data collects the event's data, and field any other part of a line.
	data, field buffer
}

func newEventReader(r io.Reader) *eventReader {
	// Each call has one, and net/http has a larger buffer behind it.
	const size = 1024
	return &eventReader{reader: bufio.NewReaderSize(r, size)}
}

// resume carries on with the same stream on a new connection.
func (r *eventReader) resume(body io.Reader) {
	r.reader.Reset(body)
	r.hadMessage, r.afterCR = false, false
}

// next returns the next event. One that the stream leaves unfinished is dropped.
func (r *eventReader) next() (event, error) {
	defer r.data.reset()
	defer r.field.reset()
	var e event
	id, hasData := r.lastID, false
	for {
		name, hasValue, err := r.readName()
		if err != nil {
			return event{}, err
		}
		if name == "" && !hasValue {
			// The id counts only now: resuming after an event that was cut short would lose it.
			r.lastID = id
			if hasData {
				return r.finish(e)
			}
			e = event{}
			continue
		}

		into := &r.field
		if name == "data" {
			if hasData {
				r.data.tail = append(r.data.tail, '\n')
			}
			into, hasData = &r.data, true
		}
		if hasValue {
			err = r.readValue(into)
		}
		if err == nil && r.data.size() > MaxMessageSize {
			err = errTooLong
		}
		if err != nil {
			return event{}, err
		}
		switch value := r.takeField(); name {
		case "event":
			e.name = value
		case "id":
			if !strings.ContainsRune(value, 0) {
				id, e.id = value, value
			}
		case "retry":
			if ms, err := strconv.ParseUint(value, 10, 32); err == nil {
				r.retry = time.Duration(ms) * time.Millisecond
			}
		}
	}
}

func (r *eventReader) finish(e event) (event, error) {
	err := r.data.drain(func(data []byte) {
		e.data = data
		if (e.name == "" || e.name == "message") && len(bytes.TrimSpace(data)) > 0 {
			e.messages, r.hadMessage = Parse(data), true
		}
	})
	return e, err
}

// readName reads a line up to its colon, or to its end if it has none.
func (r *eventReader) readName() (name string, hasValue bool, err error) {
	if r.afterCR {
		r.skip('\n')
	}
	end, err := r.copyUntil(&r.field, ":\r\n")
	return strings.TrimPrefix(r.takeField(), "\ufeff"), end == ':', err
}

// readValue reads the rest of a line.
func (r *eventReader) readValue(into *buffer) error {
	r.skip(' ')
	_, err := r.copyUntil(into, "\r\n")
	return err
}

// takeField empties field. No name, id or delay that means anything is large.
func (r *eventReader) takeField() string {
	defer r.field.reset()
	if r.field.size() >= largeMessage {
		return "\x00"
	}
	return string(r.field.tail)
}

func (r *eventReader) skip(b byte) {
	if next, err := r.reader.Peek(1); err == nil && next[0] == b {
		_, _ = r.reader.Discard(1)
	}
}

// copyUntil reads up to one of the delimiters, and returns which. It does not
// wait to see what follows a CR.
func (r *eventReader) copyUntil(into *buffer, delimiters string) (byte, error) {
	for {
		if _, err := r.reader.Peek(1); err != nil {
			return 0, err
		}
		chunk, _ := r.reader.Peek(r.reader.Buffered())
		end := bytes.IndexAny(chunk, delimiters)
		if end >= 0 {
			chunk = chunk[:end]
		}
		if _, err := into.Write(chunk); err != nil {
			return 0, err
		}
		_, _ = r.reader.Discard(len(chunk))
		if end >= 0 {
			delimiter, err := r.reader.ReadByte()
			r.afterCR = delimiter == '\r'
			return delimiter, err
		}
	}
}
