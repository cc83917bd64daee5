package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

// An HTTPServer is the endpoint of Streamable HTTP, on every revision. Each
// initialize opens a session, and all modern requests share one more.
type HTTPServer struct {
	sessions sessionTable
}

// NewHTTPServer returns an endpoint that keeps at most maxSessions. Beyond
// that a new one replaces the one that has been idle longest.
func NewHTTPServer(open Opener, maxSessions int) *HTTPServer {
	return &HTTPServer{sessionTable{open: open, limit: maxSessions, byID: map[string]*httpSession{}}}
}

// Close ends every session and waits for its service.
func (s *HTTPServer) Close() { s.sessions.close() }

func (s *HTTPServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	hasSession := r.Header.Get(httpclient.SessionHeader) != ""
	switch {
	case r.Method == http.MethodPost:
		s.post(w, r)
	case !hasSession || r.Method != http.MethodGet && r.Method != http.MethodDelete:
		w.Header().Set("Allow", "POST")
		refuse(w, http.StatusMethodNotAllowed, nil, CodeInvalidRequest, "this is an MCP endpoint: use POST, or GET and DELETE with a session's id")
	default:
		session := s.find(w, r)
		if session == nil {
			return
		}
		defer s.sessions.release(session)
		if r.Method == http.MethodGet {
			session.stream(w, r)
			return
		}
		session.peer.End()
		w.WriteHeader(http.StatusNoContent)
	}
}

// find returns the session that a request names, or refuses the request.
func (s *HTTPServer) find(w http.ResponseWriter, r *http.Request) *httpSession {
	id, version := r.Header.Get(httpclient.SessionHeader), revision.Revision(r.Header.Get(VersionHeader))
	switch {
	case id == "":
		refuse(w, http.StatusBadRequest, nil, CodeInvalidRequest, "the Mcp-Session-Id header is missing; send initialize first")
	case version != "" && !version.Known():
		refuse(w, http.StatusBadRequest, nil, CodeInvalidRequest, fmt.Sprintf("unknown protocol version %q", version))
	default:
		if session := s.sessions.acquire(id); session != nil {
			return session
		}
		refuse(w, http.StatusNotFound, nil, CodeInvalidRequest, "there is no such session; send initialize again")
	}
	return nil
}

func (s *HTTPServer) post(w http.ResponseWriter, r *http.Request) {
	if (&Head{Header: r.Header}).MediaType() != "application/json" {
		refuse(w, http.StatusUnsupportedMediaType, nil, CodeInvalidRequest, "the Content-Type must be application/json")
		return
	}
	if r.ContentLength > MaxMessageSize {
		refuse(w, http.StatusRequestEntityTooLarge, nil, CodeInvalidRequest, errTooLong.Error())
		return
	}
	messages, err := readMessage(r.Body)
	if err != nil {
		status := http.StatusBadRequest
		if errors.Is(err, ErrTooLarge) {
			status = http.StatusRequestEntityTooLarge
		}
		refuse(w, status, nil, CodeInvalidRequest, err.Error())
		return
	}

	first := messages[0]
	out := &response{w: w, request: first, done: make(chan struct{})}
	hasSession := r.Header.Get(httpclient.SessionHeader) != ""
	var session *httpSession
	switch {
	case first.Method() == "initialize" && first.IsRequest():
		if session, err = s.sessions.start(); err == nil {
			out.opens = session
		}
	case first.Version() != "" && !first.Version().Legacy() || !hasSession && (revision.Revision(r.Header.Get(VersionHeader)).Modern() || first.Fields == nil):
		if problem := headerMismatch(r.Header, first); problem != "" {
			refuse(w, http.StatusBadRequest, first.Fields["id"], CodeHeaderMismatch, problem)
			return
		}
		out.modern = true
		session, err = s.sessions.stateless()
	default:
		if session = s.find(w, r); session == nil {
			return
		}
	}
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, first.Fields["id"], CodeInternal, err.Error())
		return
	}
	defer s.sessions.release(session)

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(session.peer.Context, cancel)()
	x := &Exchange{Messages: messages, Header: r.Header, Context: ctx, Send: out.send, Reply: out.reply}
	if accept := r.Header.Get("Accept"); accept != "" && !strings.Contains(accept, eventStream) && !strings.Contains(accept, "*/*") {
		x.Send = session.peer.Send
	}
	session.service.Handle(x)
	if !slices.ContainsFunc(messages, (*Message).IsRequest) {
		out.finish(func() { w.WriteHeader(http.StatusAccepted) })
		return
	}
	select {
	case <-out.done:
	case <-ctx.Done():
		out.finish(func() {
			refuse(w, http.StatusBadGateway, first.Fields["id"], CodeInternal, "the session ended before the server replied")
			if out.opens != nil {
				session.peer.End()
			}
		})
	}
}

func refuse(w http.ResponseWriter, status int, id any, code int, message string) {
	writeJSON(w, status, Response(id, nil, &Error{Code: code, Message: message}))
}

// Version is the revision that a modern request names in its _meta, or "".
func (m *Message) Version() revision.Revision {
	return revision.Revision(jsonvalue.String(m.Fields, "params", "_meta", MetaVersion))
}
