package mock

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// cancelWait is how long a request that was recorded with no reply stays open,
// so that the client can cancel it again.
const cancelWait = 5 * time.Second

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func checkLogLevel(level any) *turn {
	if slices.Contains(logLevels, jsonvalue.String(level)) {
		return nil
	}
	return failed(wire.CodeInvalidParams, "The log level %s is not one of %s", jsonvalue.Show(level), strings.Join(logLevels, ", "))
}

// play takes a request from one of its turns to its reply.
func (r *request) play(t *turn) {
	r.proceed(r.begin(t), r.finish)
}

// begin sends what comes first in a turn. It passes over questions that the
// client need not be asked, and returns the turn that this leads to.
func (r *request) begin(t *turn) *turn {
	for {
		if refusal := r.missingCapability(t); refusal != nil {
			return refusal
		}
		r.send(t.before, r.exchange.Send)
		if t.next == nil || slices.ContainsFunc(t.questions, r.canAsk) {
			return t
		}
		t = r.follow(t, nil)
	}
}

// proceed passes the last turn to end, or nil if the client cancels first.
func (r *request) proceed(t *turn, end func(*turn)) {
	switch {
	case t.next != nil && r.revision.Modern():
		end(succeeded(map[string]any{"resultType": "input_required", "inputRequests": r.inputRequests(t), "requestState": t.state}))
	case t.next != nil || t.unanswered:
		r.wait(func(ctx context.Context) { end(r.converse(ctx, t)) })
	default:
		end(t)
	}
}

// converse asks a legacy client the questions of each turn.
func (r *request) converse(ctx context.Context, t *turn) *turn {
	for t.next != nil {
		answers := map[string]any{}
		for _, q := range t.questions {
			if !r.canAsk(q) {
				continue
			}
			response := r.ask(ctx, q.method, r.questionParams(q))
			if response == nil {
				return nil
			}
			answers[q.key] = response.Fields["result"]
		}
		t = r.begin(r.follow(t, answers))
	}
	if t.unanswered {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(cancelWait):
		}
	}
	return t
}

// finish sends the reply of a last turn, and what follows it.
func (r *request) finish(t *turn) {
	switch {
	case t == nil:
		r.reply(nil)
		return
	case t.failure != nil:
		r.reply(wire.Response(r.id, nil, r.adaptFailure(t.failure)))
	default:
		r.reply(wire.Response(r.id, r.adaptResult(r.method, t.result), nil))
	}
	r.send(t.after, r.client.peer.Send)
}

// send sends those of the server's own messages that the client wants.
func (r *request) send(messages []message, to func([]byte)) {
	modern := r.revision.Modern()
	for _, m := range messages {
		switch token := jsonvalue.Get(r.params, "_meta", "progressToken"); {
		case m.isRequest:
			// No reply depends on the answer.
			if q := (question{message: m}); !modern && r.canAsk(q) {
				to(encode(r.client.newID(), m.method, r.questionParams(q)))
			}
		case m.method == "notifications/progress":
			if token != nil {
				to(encode(nil, m.method, with(m.params, "progressToken", token)))
			}
		case m.method == "notifications/message":
			if r.logLevel != "" && slices.Index(logLevels, jsonvalue.String(m.params, "level")) >= slices.Index(logLevels, r.logLevel) {
				to(encode(nil, m.method, m.params))
			}
		case m.method == resourceUpdated || changedList(m.method) != "":
			r.announce(m)
		case m.method != elicitationComplete || !modern && r.declares("elicitation", "url"):
			to(encode(nil, m.method, m.params))
		}
	}
}

const (
	resourceUpdated     = "notifications/resources/updated"
	elicitationComplete = "notifications/elicitation/complete"
)

// changedList is the capability whose list a notification says has changed, or "".
func changedList(method string) string {
	for _, name := range []string{"tools", "prompts", "resources"} {
		if method == "notifications/"+name+"/list_changed" {
			return name
		}
	}
	return ""
}

// announce sends a change to the session or, if it is modern, to each
// subscription that asked for it.
func (r *request) announce(m message) {
	c, uri := r.client, jsonvalue.String(m.params, "uri")
	c.mu.Lock()
	defer c.mu.Unlock()
	if !r.revision.Modern() {
		if c.capabilities[changedList(m.method)] != nil || c.subscribed[uri] {
			c.peer.Send(encode(nil, m.method, m.params))
		}
		return
	}
	for listener := range c.listeners {
		filter := jsonvalue.Object(listener.params, "notifications")
		if filter[changedList(m.method)+"ListChanged"] == true || slices.Contains(jsonvalue.Strings(filter, "resourceSubscriptions"), uri) {
			listener.exchange.Send(encode(nil, m.method, withMeta(m.params, session.MetaSubscription, listener.id)))
		}
	}
}
