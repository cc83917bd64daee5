package session

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	// listenTimeout bounds the wait for a stream to open, as some servers send
	// its headers only with the first event.
	listenTimeout = 500 * time.Millisecond

	setLevelMethod  = "logging/setLevel"
	defaultLogLevel = "debug"
)

// Subscribe asks for the notifications that a server sends only when asked: logs
// on a legacy revision, changes to its lists on a modern one. A log level that
// has been set already is kept.
func (s *Session) Subscribe(ctx context.Context) error {
	s.SubscribeToChanges(ctx)
	if s.Revision.Modern() || s.askedForLogs {
		return nil
	}
	s.askedForLogs = true
	if !s.Identity.Declares("logging") || s.currentLogLevel() != "" {
		return nil
	}
	// A refusal only means that the server picks the level itself.
	_, err := s.send(ctx, setLevel(defaultLogLevel))
	return err
}

// SubscribeToChanges is Subscribe without the logs.
func (s *Session) SubscribeToChanges(ctx context.Context) {
	if !s.Revision.Modern() {
		s.listen(ctx)
		return
	}
	if filter := s.Identity.Changes(); len(filter) > 0 && !s.askedForChanges {
		s.askedForChanges = true
		sub := s.openSubscription(ctx, map[string]any{"notifications": filter})
		awaitBriefly(ctx, sub.acknowledged, sub.ended)
	}
}

func setLevel(level string) *wire.Request {
	return &wire.Request{Method: setLevelMethod, Params: map[string]any{"level": level}}
}

func (s *Session) currentLogLevel() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logLevel
}

// listen keeps open the GET stream of a legacy HTTP server. If that is being
// opened or reopened, it waits briefly so that no notification is missed.
func (s *Session) listen(ctx context.Context) {
	ready := s.Conn.Listen()
	s.mu.Lock()
	awaited := ready == nil || ready == s.streamReady
	s.streamReady = ready
	s.mu.Unlock()
	if !awaited {
		awaitBriefly(ctx, ready, nil)
	}
}

func awaitBriefly(ctx context.Context, first, second <-chan struct{}) {
	select {
	case <-first:
	case <-second:
	case <-ctx.Done():
	case <-time.After(listenTimeout):
	}
}

// AskForNotifications lets the server report progress on a request and, on a
// modern revision, log while it works. A level in the request itself is kept.
func (s *Session) AskForNotifications(r *wire.Request) {
	meta := s.newProgressToken()
	if s.Revision.Modern() {
		meta[MetaLogLevel] = cmp.Or(s.currentLogLevel(), defaultLogLevel)
	}
	r.Params = WithMeta(r.Params, meta)
}

func (s *Session) newProgressToken() map[string]any {
	return map[string]any{"progressToken": "p" + strconv.FormatInt(s.progressTokens.Add(1), 10)}
}
