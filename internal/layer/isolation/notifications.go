package isolation

import (
	"context"
	"time"

	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

const (
	// maxRecent is how many of the last requests may have caused a notification.
	maxRecent = 4
	// notificationDelay is how long one is waited for, once there is known to be a leak.
	notificationDelay = 150 * time.Millisecond
)

// listen opens a session for each other user, to hear what the server broadcasts
// while the owner is at work. It returns the function that judges and closes them.
func (x *test) listen(ctx context.Context, lease *host.Lease) (stop func()) {
	listeners := map[*otherUser]*session.Session{}
	for _, template := range x.options.Others {
		// A user who cannot be named or sign in yet is tried again after the steps.
		name, err := template.Text(lease.Scope())
		if err != nil || lease.IsStdio() || x.users[name] == nil || name == lease.User {
			continue
		}
		o := x.other(name)
		if listeners[o] != nil {
			continue
		}
		if s, err := lease.Open(ctx, name); err == nil {
			s.Limits = lease.Limits
			_ = s.Subscribe(ctx) // Without a subscription the session only gets fewer notifications.
			listeners[o] = s
		}
	}
	return func() {
		for _, o := range x.others {
			if s := listeners[o]; s != nil {
				x.checkNotifications(ctx, o, takeNotifications(s))
				s.Close(ctx)
			}
		}
		clear(listeners)
	}
}

// checkNotifications reports the first notification that leaks to a user. It may come on another
// stream than the reply and later, so the last requests are repeated to find its cause.
func (x *test) checkNotifications(ctx context.Context, o *otherUser, notifications any) {
	body := map[string]any{"notifications": notifications}
	if p, _ := x.leakIn(body); p == nil || o.notified {
		return
	}
	o.notified = true
	for _, q := range o.recent {
		clock.Sleep(ctx, notificationDelay)
		o.session.ForgetMessages()
		if q.mayWrite() {
			continue // The owner's data would not be checked after a repeated write.
		}
		r := x.send(ctx, o.session, q)
		clock.Sleep(ctx, notificationDelay)
		r.body["notifications"] = append(jsonvalue.Array(r.body["notifications"]), takeNotifications(o.session)...)
		if p, m := x.leakIn(map[string]any{"notifications": r.body["notifications"]}); p != nil {
			x.reportLeak(o, []*request{q}, r, p, m)
			return
		}
	}
	x.checkUnprompted(o, "a notification", body)
}

// checkUnprompted reports a leak that no request of the user's brought about.
func (x *test) checkUnprompted(o *otherUser, subject string, body map[string]any) {
	if p, m := x.leakIn(body); p != nil {
		f := leakRule.Newf("The user %s got the owner's %s from %s", o.name, p.name(), subject).With(x.evidence(p, m)...)
		x.Report(o.name+subject, suite.Locate(f.With("no single request brings it about; to see it, run this test with --trace"), p.source.Pos()))
	}
}
