package conformance

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

const (
	subscriptionsPage = "basic/patterns/subscriptions"
	// subscriptionID is a number, to show a server that turns it into text.
	subscriptionID = 8000
)

var listenAckFirst = &rule{
	id: "protocol.listen-ack-first", severity: must, page: subscriptionsPage, revisions: modern,
	summary: "A subscription does not open with notifications/subscriptions/acknowledged.",
	reason:  "Clients wait for it, to learn what they will be told of.",
	fix:     "Send the acknowledgment before anything else on the subscription.",
	probe: func(p *probe) {
		s := p.subscribe()
		switch {
		case len(s.messages) > 0:
			if s.messages[0].Method() != session.Acknowledged {
				p.fail("A subscription did not open with its acknowledgment", "received: "+s.messages[0].Excerpt())
			}
		case s.refused():
			p.skip(refusesListen)
		case s.succeeded():
			p.fail("Server did not acknowledge a subscription", s.evidence()...)
		case errors.Is(s.silence, errIgnored) && !p.ignoresRequests && !p.gotMangledReply():
			p.fail("Server did not acknowledge a subscription", s.evidence()[0], "received: "+errIgnored.Error())
		default:
			p.undecided("nothing came on a subscription")
		}
		p.subscription = s
	},
}

var listenFilter = &rule{
	id: "protocol.listen-filter", severity: must, page: subscriptionsPage, revisions: modern,
	summary: "A subscription carries a notification that was not asked for, or one without its subscriptionId.",
	reason:  "Over stdio the id is all that tells subscriptions apart.",
	fix:     "Send only the types in the filter, each with the request's id as io.modelcontextprotocol/subscriptionId.",
	probe: func(p *probe) {
		s := p.subscription
		if s.refused() {
			p.skip(refusesListen)
		} else if len(s.messages) == 0 {
			p.undecided("nothing came on a subscription")
		}
		for _, m := range s.messages {
			if !slices.Contains([]string{session.Acknowledged, "notifications/cancelled", s.wanted}, m.Method()) {
				p.fail("A subscription carried a notification that was not asked for", s.evidence()[0], "received: "+m.Excerpt())
			} else if m.Method() != "notifications/cancelled" && !jsonvalue.Equal(jsonvalue.Get(m.Params(), "_meta", session.MetaSubscription), s.request.ID) {
				p.fail("A notification of a subscription lacks its subscriptionId", s.evidence()[0], "received: "+m.Excerpt())
			}
		}
	},
}

// A subscription is the outcome of listening for one kind of change.
type subscription struct {
	answer
	wanted   string
	messages []*wire.Message
	// silence is waitFor's error if nothing came.
	silence error
}

const refusesListen = "the server refuses subscriptions/listen"

func (s subscription) refused() bool {
	return len(s.messages) == 0 && !s.blocked() && (s.failure() != nil || s.head != nil && !s.head.OK())
}

// subscribe opens a subscription, collects what comes on it at first, and cancels it.
func (p *probe) subscribe() subscription {
	list, _ := p.workingList()
	name := cmp.Or(list.Capability, "tools")
	request := p.session.Request("subscriptions/listen", map[string]any{"notifications": map[string]any{name + "ListChanged": true}})
	request.ID = jsonvalue.Number(subscriptionID)
	s := subscription{wanted: "notifications/" + name + "/list_changed"}

	ctx, cancel := context.WithCancel(p.ctx)
	ended := startCall(ctx, p.session, request)
	_, s.silence = waitFor(p, p.silenceTimeout(), silenceTime, func(waiting context.Context) struct{} {
		for len(p.subscriptionMessages()) == 0 && len(ended) == 0 && waiting.Err() == nil {
			clock.Sleep(p.ctx, quietTime/10)
		}
		return struct{}{}
	})
	clock.Sleep(p.ctx, quietTime)
	s.messages = p.subscriptionMessages()
	cancel()
	s.answer = <-ended
	if s.reply == nil && p.transport == session.Stdio {
		_, _ = p.session.Conn.Notify(p.ctx, &wire.Request{Method: "notifications/cancelled", Params: map[string]any{"requestId": request.ID}})
	}
	p.maybeDead = true
	return s
}

// subscriptionMessages returns what has come that belongs to a subscription. Logs, progress
// and requests count only if they name one, as they have rules of their own.
func (p *probe) subscriptionMessages() []*wire.Message {
	var messages []*wire.Message
	for _, e := range p.receivedEvents() {
		m, method := e.Received, e.Received.Method()
		tagged := jsonvalue.Get(m.Params(), "_meta", session.MetaSubscription) != nil
		hasOwnRule := m.Has("id") || method == "notifications/message" || method == "notifications/progress"
		if method != "" && (tagged || !hasOwnRule) {
			messages = append(messages, m)
		}
	}
	return messages
}
