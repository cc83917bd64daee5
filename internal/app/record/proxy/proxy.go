// Package proxy passes messages between a host and a server, and shows them to
// a watcher. Either side may be stdio or HTTP.
package proxy

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// Path is where Handler serves.
const Path = "/mcp"

// A host need not end its session, so those of a command and of a URL are bounded.
const (
	maxProcesses     = 32
	maxConversations = 64
)

// A Watcher is shown one conversation, from several goroutines.
type Watcher interface {
	// Watch sees each line, body or event before it is passed on. It must not change it.
	Watch(fromClient bool, messages []*wire.Message)
	// Close ends the conversation.
	Close()
}

// A Proxy stands before one server.
type Proxy struct {
	Server session.Server
	// Begin starts a conversation.
	Begin func() Watcher
	// SeeRequest is shown the headers of each of a host's HTTP requests, and the query that it chose.
	SeeRequest func(http.Header, url.Values)
	// SeeResponse is shown the headers of each response that goes from a URL to an HTTP host.
	SeeResponse func(http.Header)
	// Mask hides the secrets in an error that the host is told of.
	Mask func(string) string
	// Warn tells the user of trouble with the server.
	Warn func(string)
}

// ServeStdio serves one host until the conversation or ctx ends. It returns the
// exit code of the server's process, if there is one.
func (p *Proxy) ServeStdio(ctx context.Context, stdin io.Reader, stdout io.Writer) (int, error) {
	watcher := p.Begin()
	defer watcher.Close()
	if p.Server.Transport == session.Stdio {
		return p.pipe(ctx, stdin, stdout, watcher)
	}
	return 0, p.bridge(ctx, stdin, stdout, watcher)
}

// Handler serves any number of hosts at /mcp. Call stop once it gets no more requests.
func (p *Proxy) Handler(ctx context.Context) (handler http.Handler, stop func()) {
	if p.Server.Transport != session.Stdio {
		forwarder := newForwarder(p)
		return forwarder, forwarder.close
	}
	server := wire.NewHTTPServer(func(peer *wire.Peer) (wire.Service, error) { return p.relay(ctx, peer) }, maxProcesses)
	mux := http.NewServeMux()
	mux.HandleFunc(Path, func(w http.ResponseWriter, r *http.Request) {
		p.SeeRequest(r.Header, r.URL.Query())
		server.ServeHTTP(w, r)
	})
	return mux, server.Close
}
