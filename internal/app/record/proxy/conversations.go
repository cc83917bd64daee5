package proxy

import (
	"net/url"
	"slices"
	"sync"

	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
)

// A conversation is one session of a server at a URL, or the requests that have none.
type conversation struct {
	Watcher
	key string
	// endpoint is where an HTTP+SSE server takes messages.
	endpoint *url.URL
	// open is the set of the ids in use by requests without a session.
	open sync.Map
}

// claim reports whether an id was free.
func (c *conversation) claim(id any) bool {
	_, taken := c.open.LoadOrStore(cassette.IDKey(id), true)
	return !taken
}

func (c *conversation) release(id any) { c.open.Delete(cassette.IDKey(id)) }

// conversations has the one that was used last at its end.
type conversations struct {
	begin func() Watcher

	mu  sync.Mutex
	all []*conversation
}

func (t *conversations) find(key string) *conversation {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.take(key)
	if c != nil {
		t.all = append(t.all, c)
	}
	return c
}

func (t *conversations) findOrBegin(key string) *conversation {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.take(key)
	if c == nil {
		c = &conversation{Watcher: t.begin()}
	}
	return t.add(key, c)
}

// put ends the conversation that had the key.
func (t *conversations) put(key string, c *conversation) *conversation {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.take(key); old != nil {
		old.Close()
	}
	return t.add(key, c)
}

func (t *conversations) close(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.take(key); c != nil {
		c.Close()
	}
}

func (t *conversations) closeAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.all {
		c.Close()
	}
	t.all = nil
}

func (t *conversations) add(key string, c *conversation) *conversation {
	if len(t.all) == maxConversations {
		t.take(t.all[0].key).Close()
	}
	c.key, t.all = key, append(t.all, c)
	return c
}

func (t *conversations) take(key string) *conversation {
	i := slices.IndexFunc(t.all, func(c *conversation) bool { return c.key == key })
	if i < 0 {
		return nil
	}
	c := t.all[i]
	t.all = slices.Delete(t.all, i, i+1)
	return c
}
