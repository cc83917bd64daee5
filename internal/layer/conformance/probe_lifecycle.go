package conformance

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

const (
	// neverPublished is a version that no server can speak.
	neverPublished revision.Revision = "1999-01-01"
	// exitTimeout is how long a server may take to notice that its stdin has closed.
	exitTimeout = 3 * time.Second
)

var errConflict = errors.New("it failed beside other sessions")

// askFirst is ask for the first request of a new connection.
func (p *probe) askFirst(what string, build func(*session.Session) *wire.Request) (answer, bool) {
	if !p.dial() {
		return answer{}, false
	}
	request := build(p.session)
	p.initialized = p.initialized || request.Method == "initialize"
	a := p.awaitWithin(request, min(p.run.startTime+p.timeout(), p.firstReplyTimeout()))
	// A process that never answers may be waiting for a lock.
	if p.transport == session.Stdio && a.reply == nil && !errors.Is(a.err, errIgnored) && !p.causedByProbe(a.err) {
		return a, false
	}
	return a, p.usable(a, what)
}

// causedByProbe reports whether a new connection failed because of what the probe sent. If
// that is not certain, it records a retry or an undecided outcome.
func (p *probe) causedByProbe(err error) bool {
	if p.run.parallel > 1 || p.reused {
		p.retryAlone, p.recorded = cmp.Or(err, errConflict), true
		return false
	}
	return p.stillOpens()
}

func (p *probe) firstReplyTimeout() time.Duration {
	if p.transport == session.Stdio {
		return p.run.server.StartTimeout
	}
	return p.run.limits.Timeout
}

// offer opens a connection by offering a version.
func (p *probe) offer(version revision.Revision) (answer, bool) {
	initialize := func(s *session.Session) *wire.Request { return s.Initialize(version) }
	a, ok := p.askFirst("initialize with the version "+string(version), initialize)
	if ok && a.succeeded() {
		_ = p.session.Agree(a.reply) // So that closing ends it properly; the caller checks the answer.
	}
	return a, ok
}

func agreedVersion(a answer) revision.Revision {
	return revision.Revision(jsonvalue.String(a.result(), "protocolVersion"))
}

var versionCounterOffer = &rule{
	id: "protocol.version-counter-offer", severity: must, page: "basic/lifecycle", revisions: legacy, ownConnection: true,
	summary: "The server agrees to a protocol version that does not exist.",
	reason:  "A server that echoes any version tells each client that it speaks what it may not.",
	fix:     "Answer a version that you do not support with the newest that you do.",
	probe: func(p *probe) {
		a, _ := p.offer(neverPublished)
		proposed := agreedVersion(a)
		if proposed == neverPublished {
			p.fail("Server agreed to the protocol version "+string(neverPublished), a.evidence()...)
		}
		if p.retryAlone == nil {
			p.alsoCheck(versionKept, func(p *probe) { p.probeKept(proposed) })
		}
	},
}

var versionKept = &rule{
	id: "protocol.version-kept", severity: must, page: "basic/lifecycle", revisions: legacy, ownConnection: true,
	summary: "The server does not agree to a version that it has itself proposed.",
	reason:  "A client that takes the proposal can never settle on a version.",
	fix:     "Answer a version that you support with that same version.",
}

// probeKept offers the server the version that it proposed, unless the first session did so already.
func (p *probe) probeKept(proposed revision.Revision) {
	if proposed == "" || proposed == neverPublished {
		proposed = p.revision
	}
	if proposed == revision.LastLegacy && p.revision == proposed {
		return
	}
	p.close()
	if a, ok := p.offer(proposed); ok && agreedVersion(a) != proposed {
		p.fail("Server proposed "+string(proposed)+" and then did not agree to it", a.evidence()...)
	}
}

var versionRefused = &rule{
	id: "portability.version-refused", severity: should, page: "basic/lifecycle", revisions: legacy, ownConnection: true,
	summary: "A newer protocol version is refused with an error, with no version proposed in its place.",
	reason:  "Hosts offer their newest version and give up on an error.",
	fix:     "Answer initialize with a result that names the newest version that you support.",
	probe: func(p *probe) {
		if p.revision == revision.LastLegacy {
			p.skip("the server speaks the newest version that has initialize")
			return
		}
		if a, ok := p.offer(revision.LastLegacy); ok && !a.succeeded() {
			p.fail("Server refused initialize with "+string(revision.LastLegacy)+" instead of proposing its own version", a.evidence()...)
		}
	},
}

var noEarlyRequests = &rule{
	id: "protocol.no-early-requests", severity: should, page: "basic/lifecycle", revisions: legacy, ownConnection: true,
	summary: "The server sends a request other than ping before notifications/initialized.",
	reason:  "The client may not be ready to answer.",
	fix:     "Wait for notifications/initialized.",
	probe: func(p *probe) {
		// The Watcher checks the handshake. A server only sends requests to a client that declares
		// capabilities.
		var a answer
		p.alsoCheck(unknownCapability, func(p *probe) { a = p.offerUnknownCapabilities() })
		if !a.succeeded() && p.retryAlone == nil {
			p.close()
			a, _ = p.askFirst("initialize", func(s *session.Session) *wire.Request {
				s.SetClient(capableClient())
				return s.Initialize(p.revision)
			})
		}
		switch {
		case p.recorded:
		case !a.succeeded() || p.session.Agree(a.reply) != nil:
			p.undecided("initialize failed for a client with capabilities")
		default:
			p.session.Conn.Listen()
			clock.Sleep(p.ctx, quietTime)
		}
	},
}

func capableClient() session.Client {
	return session.Client{Roots: []string{}, Sampling: []string{""}, Elicitation: []map[string]any{{"action": "cancel"}}}
}

var clientCapsRespected = &rule{
	id: "protocol.client-caps-respected", severity: must, page: "basic/lifecycle", revisions: legacy,
	summary: "The server asks for roots, sampling or elicitation, which the client did not declare.",
	reason:  "Such a client refuses the request or never answers. Before 2025-06-18, or in a test that calls tools, this is a warning.",
	fix:     "Look at the client's capabilities before asking.",
	probe: func(p *probe) {
		// The Watcher checks the server's requests. Over Streamable HTTP they need a stream, on a
		// new session, as an earlier GET may have consumed them.
		if p.transport == session.HTTP && p.reconnect() {
			p.session.Conn.Listen()
			clock.Sleep(p.ctx, quietTime+p.slowest)
			p.close()
		}
	},
}

var unknownCapability = &rule{
	id: "protocol.unknown-capability", severity: should, page: "basic/index",
	summary: "A client is refused for declaring a capability or field that the server does not know.",
	reason:  "Capabilities are an open set, and each revision adds to what hosts declare.",
	fix:     "Ignore unknown keys when you decode capabilities and clientInfo.",
	probe: func(p *probe) {
		if !p.revision.Modern() {
			p.recorded = true // It needs a handshake, so noEarlyRequests checks it.
			return
		}
		request := p.session.Request(session.Discover, map[string]any{"_meta": map[string]any{session.MetaCapabilities: unknownCapabilities()}})
		if a, ok := p.ask(request, unknownClient); ok && !a.succeeded() {
			p.fail("Server refused "+unknownClient, a.evidence()...)
		}
	},
}

const unknownClient = "a client with capabilities that it may not know"

func unknownCapabilities() map[string]any {
	empty := map[string]any{}
	return map[string]any{
		"elicitation": map[string]any{"form": empty, "url": empty}, "sampling": map[string]any{"tools": empty},
		"roots": map[string]any{"listChanged": true}, "tasks": map[string]any{"list": empty},
		"extensions": map[string]any{probeKey: empty}, "experimental": map[string]any{"mcpspec": empty}, "mcpspecProbe": empty,
	}
}

func (p *probe) offerUnknownCapabilities() answer {
	a, ok := p.askFirst(unknownClient, func(s *session.Session) *wire.Request {
		s.SetClient(capableClient())
		request := s.Initialize(p.revision)
		request.Params["capabilities"] = unknownCapabilities()
		maps.Copy(jsonvalue.Object(request.Params, "clientInfo"), map[string]any{"title": "mcpspec", "description": "Tests MCP servers", "icons": []any{}})
		return request
	})
	if ok && !a.succeeded() {
		p.fail("Server refused "+unknownClient, a.evidence()...)
	}
	return a
}

var exitOnEOF = &rule{
	id: "protocol.exit-on-eof", severity: should, page: "basic/transports/stdio", revisions: modern, transports: overStdio, ownConnection: true, newestOnly: true,
	summary: "The server keeps running after its stdin is closed.",
	reason:  "That is how a host asks it to stop, and one that is killed leaves nothing else.",
	fix:     "Exit when stdin ends.",
	probe:   probeEOF,
}

var legacyExitOnEOF = &rule{
	id: "portability.exit-on-eof", severity: should, page: "basic/lifecycle", revisions: legacy, transports: overStdio, ownConnection: true, newestOnly: true,
	summary: "A server with no later revision keeps running after its stdin is closed.",
	reason:  "Hosts that send no signal, or that are killed, leave its processes to pile up.",
	fix:     "Exit when stdin ends.",
	probe:   probeEOF,
}

func probeEOF(p *probe) {
	if !p.connect() {
		return
	}
	// A server may finish its pending requests before it exits.
	if p.unanswered && !p.reconnect() {
		return
	}
	// A server that starts slowly, as on a busy machine, also stops slowly.
	wait := (p.scaled(exitTimeout) + p.run.startTime/2).Round(time.Second)
	server := p.session.Process
	server.Stdin.Close()
	// Do not count the time in which our other processes compete with it for the CPU.
	for p.run.running.Load() > 1 {
		if server.ExitsWithin(quietTime / 4) {
			return
		}
	}
	if !server.ExitsWithin(wait) && p.ctx.Err() == nil {
		p.fail("Server kept running after its stdin was closed", "sent: end of input, and no signal for "+wait.String())
	}
}
