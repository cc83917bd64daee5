package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/internal/buildinfo"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

var sdkClient = &rule{
	id: "protocol.sdk-client", severity: should, page: "basic/index", ownConnection: true,
	summary: "The official Go SDK's client cannot connect, or does not see the tools that mcpspec sees.",
	reason:  "It is a second opinion, from a client that real hosts are built on.",
	fix:     "Fix the other findings first; the SDK's error usually follows from one of them.",
	probe: func(p *probe) {
		ours, hasTools := p.lists[session.Tools]
		if hasTools && !ours.complete() {
			p.undecided("tools/list failed")
			return
		}
		ctx, cancel := context.WithTimeout(p.ctx, min(p.run.startTime+4*p.timeout(), p.firstReplyTimeout()))
		defer cancel()
		theirs, err := p.toolsOfSDK(ctx, hasTools)
		switch {
		case p.recorded:
		case p.interrupted():
		case err != nil && throttling().MatchString(err.Error()):
			p.undecided("the SDK's client met a rate limit")
		case err != nil && !p.causedByProbe(err):
		case err != nil && ctx.Err() != nil:
			p.undecided("the SDK's client ran out of time")
		case err != nil:
			p.fail("The Go SDK's client cannot use the server", err.Error())
		case hasTools:
			p.compareTools(catalog.Names(ours.Items), theirs)
		}
	},
}

func (p *probe) compareTools(ours []string, theirs map[string]bool) {
	unseen := slices.DeleteFunc(ours, func(name string) bool { return theirs[name] })
	if len(unseen) == 0 || !p.connect() {
		return
	}
	// A tool may have been withdrawn since we looked.
	now, _ := p.namesOn(p.session, session.Tools)
	unseen = slices.DeleteFunc(unseen, func(name string) bool { return !slices.Contains(now, name) })
	if len(unseen) > 0 {
		p.fail("The Go SDK's client does not see every tool", "missing: "+printable.Names(unseen))
	}
}

func (p *probe) toolsOfSDK(ctx context.Context, hasTools bool) (map[string]bool, error) {
	server := p.run.server
	var transport mcp.Transport
	switch {
	case p.transport == session.Stdio && !p.lists[session.Tools].isLarge() && p.redial():
		relay := p.newRelay(ctx)
		defer relay.Close()
		transport = &mcp.IOTransport{Reader: relay, Writer: relay}
	case p.transport == session.Stdio:
		p.previous.close()
		p.previous = nil
		process, err := server.Launch(ctx)
		if !p.connected(err) {
			return nil, err
		}
		defer process.Stdout.Close()
		defer process.Terminate()
		defer p.waitForExit(process)
		// The SDK's Close would wait on a process that ignores its stdin.
		defer context.AfterFunc(ctx, func() { process.Stdout.Close() })()
		transport = &mcp.IOTransport{Reader: process.Stdout, Writer: process.Stdin}
	case p.transport == session.SSE:
		transport = &mcp.SSEClientTransport{Endpoint: server.HTTP.Target().String(), HTTPClient: sdkHTTPClient(server.HTTP)}
	default:
		transport = &mcp.StreamableClientTransport{Endpoint: server.HTTP.Target().String(), HTTPClient: sdkHTTPClient(server.HTTP), DisableStandaloneSSE: true}
	}

	client := mcp.NewClient(&mcp.Implementation{Name: "mcpspec", Version: buildinfo.Version()}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	s, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: string(p.revision)})
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	defer s.Close()
	names := map[string]bool{}
	if !hasTools {
		return names, nil
	}
	for tool, err := range s.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("listing tools: %w", err)
		}
		names[tool.Name] = true
	}
	return names, nil
}

// A relay lets the SDK's client talk over the connection to a process that is running already.
type relay struct {
	*io.PipeReader
	send func(line []byte) error
}

func (p *probe) newRelay(ctx context.Context) relay {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { reader.Close() })
	p.listener.redirect(func(e wire.Event) {
		// Our connection answers the server's requests itself.
		if m := e.Received; m != nil && m.Method() == "" {
			_, _ = writer.Write(slices.Concat(m.Raw, []byte("\n"))) // It fails once the SDK has finished.
		}
	})
	conn := p.session.Conn
	return relay{reader, func(line []byte) error {
		_, err := conn.SendRaw(ctx, bytes.TrimSpace(line), nil)
		return err
	}}
}

func (r relay) Write(line []byte) (int, error) { return len(line), r.send(line) }

func sdkHTTPClient(client *httpclient.Client) *http.Client {
	return &http.Client{Transport: clientTransport{client.ForSession()}}
}

// clientTransport gives the SDK our credentials, redirect rules and address guard.
type clientTransport struct {
	client *httpclient.Client
}

func (t clientTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	request := httpclient.Request{Method: r.Method, URL: r.URL, Header: r.Header}
	if r.Body != nil {
		defer r.Body.Close()
		var err error
		if request.Body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	response, err := t.client.Do(r.Context(), request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusTooManyRequests {
		// The SDK's own error would not always say so.
		response.Body.Close()
		return nil, errors.New(http.StatusText(response.StatusCode))
	}
	// Keep net/http from following a redirect that our client did not.
	response.Header.Del("Location")
	return response, nil
}
