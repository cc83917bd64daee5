package wire

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
)

const replyStart = `{"jsonrpc":"2.0","id":1,"result":{"text":"`

// endless gives its bytes again and again.
type endless struct {
	data []byte
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.data[e.at:])
	e.at = (e.at + n) % len(e.data)
	return n, nil
}

func letters() io.Reader { return &endless{data: bytes.Repeat([]byte("a"), 1<<20)} }

// callOverStdio has the server's output follow the request.
func callOverStdio(t *testing.T, output io.Reader) (*Reply, error) {
	t.Helper()
	requests, stdin := io.Pipe()
	stdout, replies := io.Pipe()
	go func() {
		_, _ = requests.Read(make([]byte, 1000))
		_, err := io.Copy(replies, output)
		replies.CloseWithError(err)
	}()
	c := Stdio(t.Context(), stdin, stdout, Handlers{})
	defer c.Close(t.Context())
	return c.Call(t.Context(), &Request{Method: "m"})
}

func TestALargeResultIsRead(t *testing.T) {
	const size = 2*largeMessage + 1000
	reply, err := callOverStdio(t, io.MultiReader(strings.NewReader(replyStart), io.LimitReader(letters(), size), strings.NewReader("\"}}\n")))
	if err != nil || len(jsonvalue.String(reply.Result(), "text")) != size {
		t.Errorf("got %v", err)
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	if _, err := callOverStdio(t, letters()); !errors.Is(err, errTooLong) {
		t.Errorf("got %v", err)
	}
}

func TestACompressedBodyIsMeasuredUnpacked(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	// A gzip stream may have any number of members.
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	if _, err := io.CopyN(packer, letters(), 1<<20); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	for _, mediaType := range []string{"application/json", eventStream} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.Copy(w, &endless{data: member.Bytes()})
		}))
		network, _ := httpclient.NewNetwork(httpclient.Options{})
		target, _ := httpclient.ParseTarget(server.URL)
		c := Streamable(t.Context(), network.Client(target, httpclient.Credentials{}), Handlers{})
		if _, err := c.Call(t.Context(), &Request{Method: "m"}); !errors.Is(err, errTooLong) {
			t.Errorf("%s: got %v", mediaType, err)
		}
		c.Close(t.Context())
		server.Close()
	}
}

func TestStalledLargeMessagesHoldUpNoOtherAndLittleMemory(t *testing.T) {
	const size = largeMessage + 1000
	for range cap(largeParseSlots) + 1 {
		var stalled buffer
		defer stalled.reset()
		if _, err := io.CopyN(&stalled, letters(), size); err != nil || cap(stalled.tail) > 4*fileChunk {
			t.Fatalf("got %v, with %d bytes in memory", err, cap(stalled.tail))
		}
	}
	message := func() io.Reader {
		return io.MultiReader(strings.NewReader(replyStart), io.LimitReader(letters(), size), strings.NewReader(`"}}`))
	}
	body, err := readMessage(message())
	if err != nil || len(jsonvalue.String(body[0].Result(), "text")) != size {
		t.Errorf("as a body: got %v", err)
	}
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	e, err := newEventReader(io.MultiReader(strings.NewReader("data: "), message(), strings.NewReader("\n\n"))).next()
	if err != nil || len(jsonvalue.String(e.messages[0].Result(), "text")) != size {
		t.Errorf("as an event, with no temporary folder: got %v", err)
	}
}
