package wire

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// eventsOf writes each event as name=data@id.
func eventsOf(r io.Reader) []string {
	var events []string
	for reader := newEventReader(r); ; {
		e, err := reader.next()
		if err != nil {
			return append(events, "@"+reader.lastID)
		}
		events = append(events, e.name+"="+string(e.data)+"@"+reader.lastID)
	}
}

var eventStreams = map[string][]string{
	"data: a\n\n":                          {"=a@", "@"},
	"\ufeffevent: e\r\ndata:a\r\n\r\n":     {"e=a@", "@"},
	"data: a\rdata:  b\r\r":                {"=a\n b@", "@"},
	": comment\n\nevent: lost\n\ndata\n\n": {"=@", "@"},
	"id: 1\n\ndata: a: b\nother: c\n\n":    {"=a: b@1", "@1"},
	"id: 1\ndata: a\n\nid: 2\ndata: cut\n": {"=a@1", "@1"},
	"id: 1\n\nid: \x00\n\n":                {"@1"},
	"id: 1\n\nid\n\n":                      {"@"},
}

func TestEventReader(t *testing.T) {
	for stream, want := range eventStreams {
		if got := eventsOf(strings.NewReader(stream)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", stream, got, want)
		}
	}
	reader := newEventReader(strings.NewReader("retry: 250\nretry: soon\ndata:\n\n"))
	if e, err := reader.next(); err != nil || e.messages != nil || reader.retry != 250*time.Millisecond {
		t.Errorf("got %v, %v and a retry of %v", e, err, reader.retry)
	}
}

// Neither how the bytes arrive nor how lines end changes the events.
func FuzzEventReader(f *testing.F) {
	for stream := range eventStreams {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		want := eventsOf(strings.NewReader(stream))
		if got := eventsOf(iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(got, want) {
			t.Errorf("byte by byte %q, at once %q", got, want)
		}
		if got := eventsOf(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream))); !slices.Equal(got, want) {
			t.Errorf("with line feeds %q, as given %q", got, want)
		}
	})
}

// Each line is handed over whole, and whatever it holds can be read as messages.
func FuzzLines(f *testing.F) {
	for _, seed := range []string{
		"", "\n\n", "a\r\nb", `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n", `[{"jsonrpc":"2.0","id":1,"error":"no"},7]` + "\n[]\n",
		"Content-Length: 2\r\n\r\n{}", "Content-Length: 2\n", "\xff{\n", strings.Repeat("a", 70_000) + "\nb\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		var got, want [][]byte
		err := readLines(iotest.HalfReader(bytes.NewReader(stream)), func(messages []*Message) error {
			got = append(got, messages[0].Raw)
			return nil
		})
		wantErr := ErrClosed
		for line := range bytes.Lines(stream) {
			want = append(want, bytes.TrimRight(line, "\r\n"))
			if isFramingHeader(line) {
				wantErr = ErrFraming
				break
			}
		}
		if !errors.Is(err, wantErr) || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("got %q and %v, want %q and %v", got, err, want, wantErr)
		}
		for _, line := range got {
			for i, m := range Parse(line) {
				if i == 0 && !bytes.Equal(m.Raw, line) || !bytes.Contains(line, m.Raw) || m.Malformed != nil && (m.IsResponse() || m.Failure() != nil) {
					t.Errorf("%q was read as %+v", line, m)
				}
			}
		}
	})
}
