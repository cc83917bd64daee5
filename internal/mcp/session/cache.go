package session

import (
	"context"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

// A DetectionCache keeps what detection found out about one server, so that it is done
// once. Its zero value is ready for concurrent use.
type DetectionCache struct {
	mu       sync.Mutex
	known    detection
	detected bool
	// detecting is closed when the first detection ends.
	detecting chan struct{}
}

type detection struct {
	// A legacy server is not sent the discovery probe. A modern one is sent
	// nothing else until it has answered.
	legacy, modern bool
	sse            bool
}

// get returns what is known. Of several sessions that open at one URL
// together, the others wait until the first calls release. Processes do not
// wait for each other, as one may take long to start.
func (c *DetectionCache) get(ctx context.Context, transport Transport, pin revision.Revision) (known detection, release func(), err error) {
	release = func() {}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.detected || transport == Stdio || pin != revision.Newest:
	case c.detecting == nil:
		c.detecting = make(chan struct{})
		release = func() { close(c.detecting) }
	default:
		c.mu.Unlock()
		select {
		case <-c.detecting:
		case <-time.After(2 * defaultWaits.silence):
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		c.mu.Lock()
	}
	return c.known, release, err
}

func (c *DetectionCache) set(s *Session, pin revision.Revision) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known.sse = s.Transport == SSE
	// A session pinned to a legacy revision says nothing of the newer ones.
	if pin == revision.Newest || pin.Modern() {
		c.detected, c.known.legacy, c.known.modern = true, !s.Revision.Modern(), s.Revision.Modern()
	}
}

// assumeLegacy records the server as a legacy one, unless it is known already. It
// reports whether it did.
func (c *DetectionCache) assumeLegacy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.detected {
		return false
	}
	c.detected, c.known.legacy = true, true
	return true
}

func (c *DetectionCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.detected, c.known = false, detection{}
}
