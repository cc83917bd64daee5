package wire

import (
	"container/list"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// SessionIdleTime is how long a session lasts with no request or stream open.
	SessionIdleTime = 1800 * time.Second
	// maxBacklog is how many bytes of messages wait for a session's GET stream.
	maxBacklog = 64 << 10
	// statelessID cannot be a header's value, so no request can name that session.
	statelessID = "\n"
)

// A sessionTable holds the sessions of an HTTPServer.
type sessionTable struct {
	open     Opener
	limit    int
	services sync.WaitGroup
	// opening makes sure that there is one stateless session.
	opening sync.Mutex

	mu   sync.Mutex
	byID map[string]*httpSession
	// idle has the sessions with no open request, the longest idle first.
	idle   list.List
	closed bool
}

type httpSession struct {
	id      string
	peer    *Peer
	service Service
	// users counts the open requests. These three are guarded by the table's lock.
	users  int
	idle   *list.Element
	expiry *time.Timer

	mu sync.Mutex
	// listener is the GET stream, and endListener ends it.
	listener    http.ResponseWriter
	endListener func()
	backlog     [][]byte
	backlogSize int
}

// acquire returns a live session, which stays in use until release, or nil.
func (t *sessionTable) acquire(id string) *httpSession {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byID[id]
	if s == nil || s.peer.Context.Err() != nil {
		return nil
	}
	s.users++
	t.stopIdling(s)
	return s
}

// stopIdling needs the lock.
func (t *sessionTable) stopIdling(s *httpSession) {
	s.expiry.Stop()
	if s.idle != nil {
		t.idle.Remove(s.idle)
		s.idle = nil
	}
}

func (t *sessionTable) release(s *httpSession) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.users--
	if s.users == 0 && s.peer.Context.Err() == nil {
		s.idle = t.idle.PushBack(s)
		s.expiry.Reset(SessionIdleTime)
	}
}

func (t *sessionTable) start() (*httpSession, error) { return t.add(rand.Text()) }

func (t *sessionTable) stateless() (*httpSession, error) {
	t.opening.Lock()
	defer t.opening.Unlock()
	if s := t.acquire(statelessID); s != nil {
		return s, nil
	}
	return t.add(statelessID)
}

// add opens a session, and acquires it.
func (t *sessionTable) add(id string) (*httpSession, error) {
	ctx, end := context.WithCancel(context.Background())
	s := &httpSession{id: id, users: 1, expiry: time.AfterFunc(SessionIdleTime, end)}
	s.expiry.Stop()
	s.peer = &Peer{Stateless: id == statelessID, Context: ctx, End: end, Send: s.send}
	if err := t.insert(s); err != nil {
		end()
		return nil, err
	}
	service, err := t.open(s.peer)
	s.service = service
	if err != nil {
		end()
	}
	context.AfterFunc(ctx, func() {
		defer t.services.Done()
		t.remove(s)
		if err == nil {
			service.Close()
		}
	})
	return s, err
}

func (t *sessionTable) insert(s *httpSession) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return ErrClosed
	}
	if len(t.byID) >= t.limit {
		if t.idle.Len() == 0 {
			return fmt.Errorf("%d sessions are in use, which is the limit", t.limit)
		}
		oldest := t.idle.Front().Value.(*httpSession)
		t.stopIdling(oldest)
		oldest.peer.End()
		delete(t.byID, oldest.id)
	}
	t.byID[s.id] = s
	t.services.Add(1)
	return nil
}

func (t *sessionTable) remove(s *httpSession) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopIdling(s)
	if t.byID[s.id] == s {
		delete(t.byID, s.id)
	}
}

func (t *sessionTable) close() {
	t.mu.Lock()
	t.closed = true
	for _, s := range t.byID {
		s.peer.End()
	}
	t.mu.Unlock()
	t.services.Wait()
}

func (s *httpSession) send(data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.listener != nil:
		writeEvent(s.listener, data)
	case !s.peer.Stateless:
		s.backlog = append(s.backlog, data)
		s.backlogSize += len(data)
		for s.backlogSize > maxBacklog && len(s.backlog) > 1 {
			s.backlogSize -= len(s.backlog[0])
			s.backlog = s.backlog[1:]
		}
	}
}

// stream serves a GET. It replaces an earlier one, whose client may have gone unnoticed.
func (s *httpSession) stream(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	s.mu.Lock()
	if s.listener != nil {
		s.endListener()
	}
	s.listener, s.endListener = w, cancel
	startEvents(w)
	for _, data := range s.backlog {
		writeEvent(w, data)
	}
	s.backlog, s.backlogSize = nil, 0
	s.mu.Unlock()

	select {
	case <-ctx.Done():
	case <-s.peer.Context.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listener == w {
		s.listener = nil
	}
}
