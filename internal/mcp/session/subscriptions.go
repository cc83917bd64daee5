package session

import (
	"context"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	// ListenMethod opens a modern subscription.
	ListenMethod = "subscriptions/listen"
	// Acknowledged is its first notification.
	Acknowledged = "notifications/subscriptions/acknowledged"
)

// A subscription is a subscriptions/listen request that is kept open.
type subscription struct {
	stop context.CancelFunc
	// id is that of the latest request, and waiting is set until that is
	// acknowledged. The session's lock guards both.
	id      any
	waiting bool
	// acknowledged is closed once agreed holds the first acknowledgement.
	acknowledged chan struct{}
	agreed       *wire.Message
	// ended is closed once last holds the reply or the error.
	ended chan struct{}
	last  outcome
}

// Changes is the filter that asks for each change that the server announces.
func (i Identity) Changes() map[string]any {
	filter := map[string]any{}
	for _, list := range []string{"tools", "prompts", "resources"} {
		if i.Declares(list, "listChanged") {
			filter[list+"ListChanged"] = true
		}
	}
	return filter
}

// openSubscription replaces any that has the same filter. It outlives ctx.
func (s *Session) openSubscription(ctx context.Context, params map[string]any) *subscription {
	s.closeSubscription(ctx, params)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	sub := &subscription{stop: stop, acknowledged: make(chan struct{}), ended: make(chan struct{})}
	s.mu.Lock()
	s.streams[filterKey(params)] = sub
	s.mu.Unlock()
	go func() {
		defer close(sub.ended)
		sub.last.reply, sub.last.err = s.Conn.Subscribe(ctx, func() *wire.Request {
			r := s.Request(ListenMethod, params)
			r.ID = s.Conn.NewID()
			s.mu.Lock()
			defer s.mu.Unlock()
			sub.id, sub.waiting = r.ID, true
			return r
		})
	}()
	return sub
}

func (s *Session) closeSubscription(ctx context.Context, params map[string]any) {
	s.mu.Lock()
	sub := s.streams[filterKey(params)]
	delete(s.streams, filterKey(params))
	s.mu.Unlock()
	if sub == nil {
		return
	}
	sub.stop()
	<-sub.ended
	if sub.last.reply == nil && !s.cancelsByClosing() {
		s.notifyCancelled(ctx, sub.id, "unsubscribed")
	}
}

func filterKey(params map[string]any) string {
	key, _ := jsonvalue.Encode(params["notifications"]) // The request itself reports what is not JSON.
	return string(key)
}

// acknowledge reports whether a subscription was waiting for m. s.mu must be held.
func (s *Session) acknowledge(m *wire.Message) bool {
	id := jsonvalue.Get(m.Params(), "_meta", MetaSubscription)
	for _, sub := range s.streams {
		if sub.waiting && (id == nil || jsonvalue.Equal(id, sub.id)) {
			sub.waiting = false
			if sub.agreed == nil {
				sub.agreed = m
				close(sub.acknowledged)
			}
			return true
		}
	}
	return false
}

// Listen opens a modern subscription, which lasts as long as the session. The
// reply is the server's refusal, or has the params of its acknowledgement as the result.
func (s *Session) Listen(ctx context.Context, params map[string]any) (*wire.Reply, error) {
	began := time.Now()
	sub := s.openSubscription(ctx, params)
	var last outcome
	select {
	case <-sub.acknowledged:
	case <-sub.ended:
		last = sub.last
	case <-ctx.Done():
		last.err = context.Cause(ctx)
		s.markLost()
	}
	s.mu.Lock()
	agreed := sub.agreed
	s.mu.Unlock()
	switch {
	case agreed != nil:
		reply := replyOf(agreed.Raw, "result", agreed.Fields["params"])
		reply.Latency = time.Since(began)
		return reply, nil
	case last.err != nil:
		return nil, s.callFailure(ctx, ListenMethod, last.err)
	case last.refusal() == nil:
		return nil, &Failure{Finding: subscriptionRule.Newf("Server ended the subscription without acknowledging it").With(last.reply.Excerpt())}
	default:
		return last.reply, nil
	}
}

// SubscribeToResource does on a modern revision what resources/subscribe does on the others.
func (s *Session) SubscribeToResource(ctx context.Context, uri string) (*wire.Reply, error) {
	reply, err := s.Listen(ctx, resourceFilter(uri))
	if err != nil || reply.Failure() != nil {
		return reply, err
	}
	if agreed := jsonvalue.Object(reply.Result(), "notifications"); !slices.Contains(jsonvalue.Strings(agreed, "resourceSubscriptions"), uri) {
		f := subscriptionRule.Newf("Server did not agree to send updates of %s", uri)
		return nil, &Failure{Finding: f.With("it acknowledged " + ListenMethod + " with " + jsonvalue.Show(agreed))}
	}
	return reply, nil
}

// UnsubscribeFromResource ends what SubscribeToResource began.
func (s *Session) UnsubscribeFromResource(ctx context.Context, uri string) (*wire.Reply, error) {
	s.closeSubscription(ctx, resourceFilter(uri))
	// A cancellation has no reply, so another request shows that the server has read it.
	reply, err := s.ping(ctx)
	if err != nil {
		return nil, err
	}
	empty := replyOf([]byte("{}"), "result", map[string]any{})
	empty.Latency = reply.Latency
	return empty, nil
}

func resourceFilter(uri string) map[string]any {
	return map[string]any{"notifications": map[string]any{"resourceSubscriptions": []any{uri}}}
}
