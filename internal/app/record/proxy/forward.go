package proxy

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// A forwarder passes HTTP requests to a server at a URL.
type forwarder struct {
	*Proxy
	conversations conversations
	warnsOfSignIn sync.Once
}

func newForwarder(p *Proxy) *forwarder {
	return &forwarder{Proxy: p, conversations: conversations{begin: p.Begin}}
}

func (f *forwarder) close() { f.conversations.closeAll() }

func (f *forwarder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	target := f.Server.HTTP.Target()
	address, query := *target, r.URL.Query()
	talk := f.conversations.find(endpointKey(r.URL))
	switch {
	case talk != nil:
		address, query = *talk.endpoint, nil
	case r.URL.Path == Path || r.URL.Path == target.Path:
		address.RawQuery = strings.Trim(target.RawQuery+"&"+r.URL.RawQuery, "&")
	default:
		// Our credentials are for the endpoint, not for all of its origin.
		http.Error(w, "The MCP endpoint is "+Path+".", http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, wire.MaxMessageSize))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	f.SeeRequest(r.Header, query)
	x := &exchange{forwarder: f, talk: talk, request: r}
	request := httpclient.Request{Method: r.Method, URL: &address, Header: http.Header{}}
	if len(body) > 0 {
		request.Body = body
		x.watchRequest(wire.Parse(body))
	}
	header := endToEnd(r.Header)
	// The listener has checked Origin. Without Accept-Encoding the reply comes to us plain.
	for _, name := range []string{"Origin", "Accept-Encoding", "Content-Length", "Expect"} {
		header.Del(name)
	}
	// Only what MCP itself needs follows a redirect to another origin.
	for name, values := range header {
		if strings.HasPrefix(name, "Mcp-") || name == "Accept" || name == "Content-Type" || name == "Last-Event-Id" {
			request.Header[name] = values
		}
	}
	response, err := f.Server.HTTP.OnBehalfOf(header).Do(r.Context(), request)
	if err == nil {
		err = x.respond(w, response)
	} else if r.Context().Err() == nil {
		f.Warn("the server did not answer: " + err.Error())
		http.Error(w, f.Mask(err.Error()), http.StatusBadGateway)
		err = nil
	}
	x.finish()
	if err != nil {
		// The host must not take a response that broke off for a whole one.
		panic(http.ErrAbortHandler)
	}
}

// endToEnd returns the headers that are not about one connection.
func endToEnd(all http.Header) http.Header {
	header := all.Clone()
	for name := range strings.SplitSeq(all.Get("Connection")+",Connection,Keep-Alive,Proxy-Authenticate,Proxy-Authorization,Proxy-Connection,Te,Trailer,Transfer-Encoding,Upgrade", ",") {
		header.Del(strings.TrimSpace(name))
	}
	return header
}

// An exchange is one HTTP request and its response.
type exchange struct {
	*forwarder
	request *http.Request
	// talk is nil until a message shows which conversation this is.
	talk *conversation
	// opening is the initialize that the request holds, and modern its modern request.
	opening, modern *wire.Message
	// clientID is the id of a request that is recorded as recordedID, since another client has that id open.
	clientID, recordedID any
	answered             bool
}

func (x *exchange) sessionKey() string {
	return "session " + x.request.Header.Get(httpclient.SessionHeader)
}

// noSession is the key of the conversation of all requests that name no session.
const noSession = "session "

func endpointKey(address *url.URL) string { return "endpoint " + address.RequestURI() }

func (x *exchange) watchRequest(messages []*wire.Message) {
	first := messages[0]
	switch {
	case x.talk != nil:
	case first.Method() == "initialize":
		x.opening, x.talk = first, &conversation{Watcher: x.Begin()}
	case first.Method() == "server/discover" && x.sessionKey() == noSession:
		x.talk = x.conversations.put(noSession, &conversation{Watcher: x.Begin()})
	default:
		x.talk = x.conversations.findOrBegin(x.sessionKey())
	}
	if first.IsRequest() && !first.Batched && x.sessionKey() == noSession {
		x.clientID, x.recordedID = first.Fields["id"], first.Fields["id"]
		if !x.talk.claim(x.recordedID) {
			x.recordedID = rand.Text()
			messages = []*wire.Message{withID(first, x.recordedID)}
		}
		if first.Version() != "" {
			x.modern = first
		}
	}
	x.talk.Watch(true, messages)
}

func withID(m *wire.Message, id any) *wire.Message {
	changed := *m
	changed.Fields = maps.Clone(m.Fields)
	changed.Fields["id"] = id
	return &changed
}

func (x *exchange) watchResponse(messages []*wire.Message) {
	first := messages[0]
	if !first.Has("jsonrpc") {
		return
	}
	if x.talk == nil {
		x.talk = x.conversations.findOrBegin(x.sessionKey())
	}
	if first.IsResponse() && x.recordedID != nil && jsonvalue.Equal(first.Fields["id"], x.clientID) {
		x.answered = true
		messages = append([]*wire.Message{withID(first, x.recordedID)}, messages[1:]...)
	}
	x.talk.Watch(false, messages)
	if x.answered {
		x.talk.release(x.recordedID)
	}
}

func (x *exchange) respond(w http.ResponseWriter, response *http.Response) error {
	defer response.Body.Close()
	x.SeeResponse(response.Header)
	if response.StatusCode == http.StatusUnauthorized {
		x.warnsOfSignIn.Do(func() {
			x.Warn("the server answered HTTP 401, and a host cannot sign in through the recorder; use mcpspec login or --header")
		})
	}
	head := wire.Head{Status: response.StatusCode, Header: response.Header}
	if x.opening != nil && head.OK() {
		x.conversations.put(noSession+response.Header.Get(httpclient.SessionHeader), x.talk)
		x.opening = nil
	}
	if x.request.Method == http.MethodDelete && head.OK() {
		x.conversations.close(x.sessionKey())
	}
	maps.Copy(w.Header(), endToEnd(response.Header))
	if head.MediaType() == "text/event-stream" {
		w.WriteHeader(response.StatusCode)
		out := flushing{w}
		_, _ = out.Write(nil) // It sends the head. A host that has gone fails the next write.
		return wire.CopyEvents(out, response.Body, x.watchResponse, func(named *url.URL) { x.openEndpoint(named, response.Request.URL) })
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, wire.MaxMessageSize+1))
	if err == nil && len(body) <= wire.MaxMessageSize {
		x.watchResponse(wire.Parse(body))
	}
	if w.Header().Get("Content-Type") == "" {
		w.Header()["Content-Type"] = nil // Or net/http would guess one.
	}
	w.WriteHeader(response.StatusCode)
	_, copyErr := io.Copy(w, io.MultiReader(bytes.NewReader(body), response.Body))
	if errors.Is(copyErr, http.ErrBodyNotAllowed) {
		return err
	}
	return errors.Join(err, copyErr)
}

// openEndpoint starts a conversation over HTTP+SSE, whose messages the host will post to the named address.
func (x *exchange) openEndpoint(named, base *url.URL) {
	if x.talk == nil {
		x.talk = x.conversations.put(endpointKey(x.request.URL.ResolveReference(named)), &conversation{Watcher: x.Begin(), endpoint: base.ResolveReference(named)})
	}
}

func (x *exchange) finish() {
	if x.recordedID != nil && !x.answered {
		if x.modern != nil && x.request.Context().Err() != nil {
			// A modern host cancels by closing the response. A cassette has the form that stdio uses.
			data, _ := (&wire.Request{Method: "notifications/cancelled", Params: map[string]any{"requestId": x.recordedID}}).Encode()
			x.talk.Watch(true, wire.Parse(data))
		}
		x.talk.release(x.recordedID)
	}
	if x.opening != nil {
		x.talk.Close()
	}
}

// flushing sends each write at once.
type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}
