// Package session speaks MCP to one server: it finds the revision and the
// transport, does the handshake, follows pages and answers the server's requests.
package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/process"
)

// A Transport is a way of reaching a server.
type Transport string

// The transports. Auto is Streamable HTTP, falling back to HTTP+SSE.
const (
	Stdio Transport = "stdio"
	Auto  Transport = "auto"
	HTTP  Transport = "http"
	SSE   Transport = "sse"
)

// A Server says how to reach a server.
type Server struct {
	Transport Transport
	// Launch starts a new process of a stdio server, which the session then owns.
	// StartTimeout limits the time from the launch to the first reply.
	Launch       func(context.Context) (*process.Process, error)
	StartTimeout time.Duration
	// HTTP reaches any other server. Host is the process behind it, if that is ours.
	HTTP *httpclient.Client
	Host *process.Process
	// InitializedDelay holds back notifications/initialized, to show a server that does not wait for it.
	InitializedDelay time.Duration
	// NoRenewal reports a session that the server has ended, instead of starting a new one.
	NoRenewal bool
	// Detection keeps what detection found. It may be nil.
	Detection *DetectionCache
	// Observe returns an observer for one connection. It may be nil.
	Observe func(Transport) Observer

	// waits replaces defaultWaits in tests.
	waits waits
}

// An Observer judges the traffic of one connection.
type Observer interface {
	Observe(wire.Event)
	// Drain returns the findings since it was last called.
	Drain() []finding.Finding
}

// An Identity is what a server said of itself in the handshake.
type Identity struct {
	// Info is its serverInfo, which a modern server may leave out.
	Info         map[string]any
	Capabilities map[string]any
	Instructions string
	// Versions is its supportedVersions, if it answered discovery.
	Versions []string
}

// Declares reports whether the server has a capability.
func (i Identity) Declares(capability ...string) bool {
	value := jsonvalue.Get(i.Capabilities, capability...)
	return value != nil && value != false
}

// A Session is one connection to a server. Its errors are of type *Failure.
type Session struct {
	Revision  revision.Revision
	Transport Transport
	Identity  Identity
	// Handshake is the reply in which the server identified itself. Over stdio
	// its latency runs from the launch.
	Handshake *wire.Reply
	// Conn is the bare connection, for sending what a correct client would not.
	Conn *wire.Conn
	// Process is the server's process, if it is ours.
	Process *process.Process
	// Limits, if set, apply to each request by itself.
	Limits *Limits

	// http is nil over stdio.
	http     *httpclient.Client
	observer Observer
	closing  sync.Once
	// renews is set if an expired session is replaced. renewing is held meanwhile.
	renews   bool
	renewing sync.Mutex
	// askedForChanges and askedForLogs keep Subscribe from asking twice.
	askedForChanges, askedForLogs bool
	// hasRead is set once the process is seen to read its stdin.
	hasRead        atomic.Bool
	progressTokens atomic.Int64
	// taskOnly holds the names of the tools that a modern server has refused to run without a task.
	taskOnly sync.Map
	// stateful holds the names of the tools that have given a requestState.
	stateful sync.Map
	// Of the requests that got no reply, rejected counts those with HTTP 429 or 5xx, and denied
	// those with 401 or 403. lastLost is when one last went unanswered in any other way.
	rejected, denied atomic.Int64
	lastLost         atomic.Pointer[time.Time]

	mu     sync.Mutex
	client Client
	// answersGiven counts the client's answers by method.
	answersGiven map[string]int
	// askedForRoots is never reset, as a legacy server may keep the roots for the session.
	askedForRoots bool
	// inbox holds notifications, and asked the server's requests.
	inbox, asked Inbox
	// arrival, if anyone waits for it, is closed by the next notification.
	arrival chan struct{}
	// streams holds the open subscriptions/listen requests, by their filter.
	streams map[string]*subscription
	// followed has a channel for each task that is being polled, by its id.
	followed     map[string]chan struct{}
	toolsChanged bool
	// streamReady is the last channel from Conn.Listen that was waited for.
	streamReady <-chan struct{}
	// logLevel and subscriptions, a set of URIs, are what the server has accepted.
	logLevel      string
	subscriptions map[string]bool
	// renewals counts the new sessions since Findings was last called.
	renewals int
}

// Dial connects without a handshake.
func Dial(ctx context.Context, server Server, client Client) (*Session, error) {
	s := &Session{
		Transport: server.Transport, Process: server.Host, http: server.HTTP, client: client, answersGiven: map[string]int{},
		streams: map[string]*subscription{}, followed: map[string]chan struct{}{}, subscriptions: map[string]bool{},
	}
	if s.Transport == Auto {
		s.Transport = HTTP
	}
	handlers := wire.Handlers{Answer: s.answerRequest, Notified: s.notified}
	if server.Observe != nil {
		s.observer = server.Observe(s.Transport)
		handlers.Tap = s.observer.Observe
	}
	var err error
	switch s.Transport {
	case Stdio:
		if s.Process, err = server.Launch(ctx); err != nil {
			return nil, err
		}
		s.Conn = wire.Stdio(ctx, s.Process.Stdin, s.Process.Stdout, handlers)
	case SSE:
		if s.Conn, err = wire.SSE(ctx, server.HTTP, handlers); err != nil {
			return nil, s.openingFailure(ctx, "the request for its event stream", err)
		}
	default:
		s.Conn = wire.Streamable(ctx, server.HTTP, handlers)
	}
	return s, nil
}

// Close ends the session, and the process of a stdio server. It does so even
// if ctx has ended.
func (s *Session) Close(ctx context.Context) {
	s.closing.Do(func() {
		if s.Transport == Stdio {
			s.Process.Stop()
		}
		s.Conn.Close(context.WithoutCancel(ctx))
	})
}

// Discard is Close without waiting for the process to exit by itself.
func (s *Session) Discard(ctx context.Context) {
	if s.Transport == Stdio {
		s.Process.Terminate()
	}
	s.Close(ctx)
}

// Findings returns what has been observed since the last call.
func (s *Session) Findings() []finding.Finding {
	var findings []finding.Finding
	if s.observer != nil {
		findings = s.observer.Drain()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.renewals > 0 {
		findings = append(findings, expiredRule.Newf("Server ended the session with HTTP 404, so a new one was started"))
		s.renewals = 0
	}
	return findings
}

// Gone returns the failure of a session whose server has gone away, and which
// is then Broken. Otherwise it returns nil.
func (s *Session) Gone(ctx context.Context) error {
	err := s.Conn.Err()
	if err == nil && s.Process != nil && s.Process.ExitsWithin(0) {
		err = wire.ErrClosed
	}
	if err == nil {
		return nil
	}
	s.markLost()
	return s.callFailure(ctx, "", err)
}

// markLost notes that a request went unanswered, which makes the session Broken.
func (s *Session) markLost() { s.lastLost.Store(new(time.Now())) }

// Broken reports whether a request has gone unanswered, after which the
// session should not be trusted with another test.
func (s *Session) Broken() bool { return s.lastLost.Load() != nil || s.rejected.Load() > 0 }

// FailedRequests returns how many requests got HTTP 401, 403, 429 or 5xx, and when
// one last went unanswered for another reason, or nil.
func (s *Session) FailedRequests() (rejected int64, lastLost *time.Time) {
	return s.rejected.Load() + s.denied.Load(), s.lastLost.Load()
}
