package conformance

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// An unmatchedLog keeps replies that match no request. Whether one had the wrong id shows
// only later, when the request then in flight gets no reply of its own. It needs requests
// to be made one at a time, as probes do.
type unmatchedLog struct {
	inFlight  *wire.Request
	notified  bool
	unmatched []unmatchedReply
}

type unmatchedReply struct {
	observation
	// unanswered is the request that was in flight, until that is answered.
	unanswered        *wire.Request
	afterNotification bool
}

func (l *unmatchedLog) sent(r *wire.Request) {
	switch {
	case r.ID == nil:
		l.notified = true
	case r.Method == session.Discover, r.Method == "subscriptions/listen":
		l.inFlight = nil // These may rightly stay open.
	default:
		l.inFlight = r
	}
}

func (l *unmatchedLog) answered(r *wire.Request) {
	if l.inFlight == r {
		l.inFlight = nil
	}
	for i := range l.unmatched {
		if l.unmatched[i].unanswered == r {
			l.unmatched[i].unanswered = nil
		}
	}
}

func (l *unmatchedLog) add(o observation) {
	if len(l.unmatched) < maxFindings && !o.watcher.sentInvalid {
		l.unmatched = append(l.unmatched, unmatchedReply{o, l.inFlight, l.notified})
	}
}

func (l *unmatchedLog) check() {
	for _, o := range l.unmatched {
		// What a missing id becomes depends on the server's language.
		id := showField(o.Received.Fields, "id")
		switch blank := slices.Contains([]string{"nothing", "null", "0", `""`, "-1"}, id); {
		case o.unanswered != nil:
			o.fail(idEcho, "A reply's id is not that of its request", "id: want "+jsonvalue.Show(o.unanswered.ID)+", got "+id)
		case o.afterNotification && blank:
			o.fail(notificationNoReply, "Server replied to a notification")
		default:
			o.checkEnvelope()
		}
	}
	l.unmatched = nil
}
