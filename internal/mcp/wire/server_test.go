package wire

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A pipedServer is a stdio server behind a relay, played by the test.
type pipedServer struct {
	*Relay
	lines  chan string
	stdout *io.PipeWriter
}

func (s *pipedServer) Write(line []byte) (int, error) {
	s.lines <- strings.TrimSuffix(string(line), "\n")
	return len(line), nil
}

func (s *pipedServer) Close() { s.stdout.Close() }

func (s *pipedServer) say(lines ...string) { fmt.Fprintln(s.stdout, strings.Join(lines, "\n")) }

type relayLab struct {
	t       *testing.T
	url     string
	servers chan *pipedServer
}

func newRelayLab(t *testing.T) *relayLab {
	t.Helper()
	lab := &relayLab{t: t, servers: make(chan *pipedServer, 8)}
	endpoint := NewHTTPServer(func(peer *Peer) (Service, error) {
		reader, writer := io.Pipe()
		s := &pipedServer{lines: make(chan string, 8), stdout: writer}
		s.Relay = NewRelay(peer, s, func(bool, []*Message) {})
		go func() { _ = s.Run(reader) }()
		lab.servers <- s
		return s, nil
	}, 8)
	server := httptest.NewServer(endpoint)
	t.Cleanup(server.Close)
	t.Cleanup(endpoint.Close)
	lab.url = server.URL
	return lab
}

type httpAnswer struct {
	status        int
	session, body string
}

func (lab *relayLab) request(ctx context.Context, method, body string, header ...string) (*http.Response, error) {
	r, _ := http.NewRequestWithContext(ctx, method, lab.url, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	return http.DefaultClient.Do(r)
}

func (lab *relayLab) start(ctx context.Context, method, body string, header ...string) <-chan httpAnswer {
	answer := make(chan httpAnswer, 1)
	go func() {
		defer close(answer)
		if response, err := lab.request(ctx, method, body, header...); err == nil {
			defer response.Body.Close()
			data, _ := io.ReadAll(response.Body)
			answer <- httpAnswer{response.StatusCode, response.Header.Get("Mcp-Session-Id"), string(data)}
		}
	}()
	return answer
}

func (lab *relayLab) post(body string, header ...string) <-chan httpAnswer {
	return lab.start(lab.t.Context(), http.MethodPost, body, header...)
}

func asEvents(messages ...string) string {
	return "event: message\ndata: " + strings.Join(messages, "\n\nevent: message\ndata: ") + "\n\n"
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

const initializeLine = `{"jsonrpc":"2.0", "id":0,"method":"initialize"}`

func TestRelayOfALegacySession(t *testing.T) {
	lab := newRelayLab(t)
	opening := lab.post(initializeLine)
	server := <-lab.servers
	same(t, <-server.lines, initializeLine)
	server.say(`{"id":0, "result":{}}`)
	opened := <-opening
	same(t, opened.body, `{"id":0, "result":{}}`)
	session := []string{"Mcp-Session-Id", opened.session}

	first := lab.post(`{"id":1,"method":"a","params":{"_meta":{"progressToken":7}}}`, session...)
	<-server.lines
	second := lab.post("{\"id\":2,\r\n\"method\":\"b\"}\n", session...)
	same(t, <-server.lines, `{"id":2,  "method":"b"}`)
	progress, question, changed := `{"method":"notifications/progress","params":{"progressToken":7}}`, `{"id":1,"method":"roots/list"}`, `{"method":"notifications/tools/list_changed"}`
	server.say(progress, changed, question, "not JSON", `{"id":2,"result":2}`, `{"id":1,"result":1}`)
	same(t, (<-first).body, asEvents(progress, `{"id":1,"result":1}`))
	same(t, (<-second).body, asEvents(question, "not JSON", `{"id":2,"result":2}`))
	same(t, <-lab.post(`{"id":1,"result":{}}`, session...), httpAnswer{status: 202})
	same(t, <-server.lines, `{"id":1,"result":{}}`)

	stream, err := lab.request(t.Context(), http.MethodGet, "", session...)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	e, _ := newEventReader(bufio.NewReader(stream.Body)).next()
	same(t, string(e.data), changed)

	malformed := lab.post(`{"id":`, session...)
	same(t, <-server.lines, `{"id":`)
	same(t, (<-malformed).status, 202)

	batch := lab.post(`[{"jsonrpc":"2.0","id":3,"method":"a"},{"id":4,"method":"a"}]`, session...)
	<-server.lines
	server.say(`{"id":4,"result":4}`, `{"id":3,"result":3}`)
	same(t, (<-batch).body, asEvents(`{"id":4,"result":4}`, `{"id":3,"result":3}`))

	slow := lab.post(`{"id":5,"method":"a"}`, session...)
	<-server.lines
	<-lab.post(`{"method":"notifications/cancelled","params":{"requestId":5}}`, session...)
	same(t, <-slow, httpAnswer{status: 200})

	same(t, (<-lab.post(`{"id":6,"method":"a"}`)).status, 400)
	same(t, (<-lab.post(`{"id":6,"method":"a"}`, append(session, VersionHeader, "junk")...)).status, 400)
	same(t, (<-lab.start(t.Context(), http.MethodGet, "")).status, 405)
	same(t, (<-lab.start(t.Context(), http.MethodDelete, "", session...)).status, 204)
	same(t, (<-lab.post(`{"id":6,"method":"a"}`, session...)).status, 404)
}

func TestRelayOfStatelessClients(t *testing.T) {
	lab := newRelayLab(t)
	const call = `{"id":1,"method":"tools/call","params":{"name":"é","_meta":{"progressToken":1,"` + MetaVersion + `":"2026-07-28","` + MetaCapabilities + `":{}}}}`
	header := []string{VersionHeader, "2026-07-28", MethodHeader, "tools/call", NameHeader, "=?base64?w6k=?="}
	for i := 0; i < len(header); i += 2 {
		refused := <-lab.post(call, append(header[:i:i], header[i+2:]...)...)
		if refused.status != 400 || !strings.Contains(refused.body, "-32020") {
			t.Errorf("without %s: %v", header[i], refused)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	lab.start(ctx, http.MethodPost, call, header...)
	server := <-lab.servers
	same(t, <-server.lines, call)
	second := lab.post(call, header...)
	id := Parse([]byte(<-server.lines))[0].Fields["id"]
	server.say(fmt.Sprintf(`{"method":"notifications/progress","params":{"progressToken":%q}}`, id), fmt.Sprintf(`{"id":%q,"result":2}`, id))
	same(t, <-second, httpAnswer{status: 200, body: asEvents(`{"method":"notifications/progress","params":{"progressToken":1}}`, `{"id":1,"result":2}`)})
	cancel()
	same(t, <-server.lines, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)

	third := lab.post(call, header...)
	id = Parse([]byte(<-server.lines))[0].Fields["id"]
	server.say(`{"id":1,"result":"late"}`, fmt.Sprintf(`{"id":%q,"error":{"code":-32601}}`, id))
	same(t, <-third, httpAnswer{status: 404, body: `{"error":{"code":-32601},"id":1}`})

	fourth := lab.post(call, header...)
	<-server.lines
	server.Close()
	same(t, (<-fourth).status, 502)
}

// An echoService answers each line with itself, and counts itself while open.
type echoService struct{ open *atomic.Int32 }

func (echoService) Handle(x *Exchange) { x.Reply(x.Messages[0].Raw) }
func (s echoService) Close()           { s.open.Add(-1) }

func (s echoService) start(*Peer) (Service, error) {
	s.open.Add(1)
	return s, nil
}

func TestAbandonedSessionsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		echo := echoService{new(atomic.Int32)}
		endpoint := NewHTTPServer(echo.start, 3)
		defer endpoint.Close()
		post := func(body, session string) *httptest.ResponseRecorder {
			time.Sleep(time.Second)
			r, w := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
			r.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Session-Id": {session}}
			endpoint.ServeHTTP(w, r)
			synctest.Wait()
			return w
		}
		used := post(initializeLine, "").Header().Get("Mcp-Session-Id")
		for range 10 {
			post(initializeLine, "")
			same(t, post(`{"id":1,"method":"ping"}`, used).Code, 200)
		}
		same(t, echo.open.Load(), 3)
		time.Sleep(SessionIdleTime)
		same(t, post(`{"id":1,"method":"ping"}`, used).Code, 404)
		same(t, echo.open.Load(), 0)
	})
}

func TestServeStdio(t *testing.T) {
	echo := echoService{new(atomic.Int32)}
	var out strings.Builder
	err := ServeStdio(t.Context(), strings.NewReader("{ \"id\":1 }\r\nnot JSON\n[]"), &out, echo.start)
	same(t, err, nil)
	same(t, out.String(), "{ \"id\":1 }\nnot JSON\n[]\n")
	same(t, echo.open.Load(), 0)
}
