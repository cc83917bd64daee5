package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxNotifications and maxNotificationSize bound what an Inbox keeps.
const (
	maxNotifications    = 10_000
	maxNotificationSize = 64 << 20
)

// An Inbox keeps the server's notifications or requests, up to its limits.
type Inbox struct {
	messages []*wire.Message
	// times says when each message came.
	times         []time.Time
	size, dropped int
	lastDropped   time.Time
}

func (in *Inbox) add(m *wire.Message) {
	if in.dropped == 0 {
		in.size += m.Footprint()
	}
	if len(in.messages) == maxNotifications || in.size > maxNotificationSize {
		in.dropped++
		in.lastDropped = time.Now()
		return
	}
	in.messages, in.times = append(in.messages, m), append(in.times, time.Now())
}

// since returns the inbox without what came before t.
func (in *Inbox) since(t time.Time) Inbox {
	first, _ := slices.BinarySearchFunc(in.times, t, time.Time.Compare)
	rest := Inbox{messages: slices.Clone(in.messages[first:]), times: slices.Clone(in.times[first:])}
	for _, m := range rest.messages {
		rest.size += m.Footprint()
	}
	if !in.lastDropped.Before(t) {
		rest.dropped, rest.lastDropped = in.dropped, in.lastDropped
	}
	return rest
}

// Messages returns them all. It fails if some were dropped, since a check on
// the rest could pass wrongly.
func (in *Inbox) Messages() ([]*wire.Message, error) {
	if in.dropped > 0 {
		return in.messages, fmt.Errorf("%s came, which is over the limit of %d, or %d MiB of memory, for one step",
			printable.Count(in.count(), "notification"), maxNotifications, maxNotificationSize>>20)
	}
	return in.messages, nil
}

func (in *Inbox) count() int { return len(in.messages) + in.dropped }

func (s *Session) notified(m *wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch m.Method() {
	case "notifications/tools/list_changed":
		s.toolsChanged = true
	case "notifications/tasks/status":
		if m.Params()["status"] != Working {
			select {
			case s.followed[jsonvalue.String(m.Params(), "taskId")] <- struct{}{}:
			default: // Nobody follows it, or a poll is due already.
			}
		}
	case Acknowledged:
		if s.acknowledge(m) {
			return
		}
	}
	s.inbox.add(m)
	if s.arrival != nil {
		close(s.arrival)
		s.arrival = nil
	}
}

// ForgetMessages forgets the notifications and requests that have come.
func (s *Session) ForgetMessages() { s.TakeMessages() }

// ForgetMessagesBefore forgets those that came before t.
func (s *Session) ForgetMessagesBefore(t time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inbox, s.asked = s.inbox.since(t), s.asked.since(t)
}

// TakeMessages returns the notifications and requests that there was room for, and forgets them.
func (s *Session) TakeMessages() (notifications, requests []*wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	notifications, requests = s.inbox.messages, s.asked.messages
	s.inbox, s.asked = Inbox{}, Inbox{}
	return notifications, requests
}

// Notifications returns those that have come since they were last forgotten.
func (s *Session) Notifications() Inbox {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inbox
}

// ServerRequests returns what the server has asked of us since it was last
// forgotten, whether as a request of its own or within a reply.
func (s *Session) ServerRequests() Inbox {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked
}

// AwaitNotification waits for one more notification than seen has. It reports
// false once the deadline has passed, and fails if the server goes or ctx ends.
func (s *Session) AwaitNotification(ctx context.Context, seen Inbox, deadline time.Time) (bool, error) {
	if !time.Now().Before(deadline) {
		return false, s.Gone(ctx)
	}
	s.mu.Lock()
	if s.arrival == nil {
		s.arrival = make(chan struct{})
	}
	arrival, missed := s.arrival, s.inbox.count() > seen.count()
	s.mu.Unlock()
	if missed {
		return true, nil
	}
	select {
	case <-arrival:
		return true, nil
	case <-time.After(time.Until(deadline)):
		return false, s.Gone(ctx)
	case <-s.Conn.Done():
		return false, s.Gone(ctx)
	case <-ctx.Done():
		return false, &Failure{Finding: TimeoutRule.Newf("The test's time ran out while it waited for notifications").With("raise timeout, or shorten wait.for"), Cause: context.Cause(ctx)}
	}
}
