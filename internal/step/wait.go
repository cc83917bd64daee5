package step

import (
	"context"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// begin notes the start of a step. A wait sees what has come since the step before it
// began. Several waits for notifications in a row all look back as far as the first.
func (r *Runner) begin(s *suite.Step) {
	now := time.Now()
	switch {
	case r.previous == nil:
		r.waitFrom = now
	case !awaitsNotification(s) || !awaitsNotification(r.previous):
		r.waitFrom = r.began
	}
	r.began, r.previous = now, s
}

func awaitsNotification(s *suite.Step) bool { return s.Wait != nil && s.Wait.Notification != "" }

// wait runs a step that listens. One that names a notification ends as soon as
// that has come and its checks hold.
func (r *Runner) wait(ctx context.Context, s *suite.Step, found *finding.Set) error {
	if err := r.session.Subscribe(ctx); err != nil {
		return err
	}
	r.session.ForgetMessagesBefore(r.waitFrom)
	r.watch(s)
	deadline := time.Now().Add(s.Wait.For)
	for more := true; ; {
		inbox := r.session.Notifications()
		messages, overLimit := inbox.Messages()
		came := slices.ContainsFunc(messages, func(m *wire.Message) bool { return m.Method() == s.Wait.Notification })
		switch {
		case !more && !came && awaitsNotification(s):
			found.Add(suite.Locate(missingNotification(s.Wait, messages, overLimit), s.Pos))
			return nil
		case !more || came:
			r.listIsCurrent = false
			checked := found.Empty()
			o, err := r.send(ctx, s, request{})
			if err == nil {
				err = r.check(ctx, o, checked)
			}
			if err != nil || !more || !checked.Failed() {
				found.Merge(checked)
				return err
			}
		}
		var err error
		more, err = r.session.AwaitNotification(ctx, inbox, deadline)
		if err != nil {
			return err
		}
	}
}

func missingNotification(w *suite.Wait, messages []*wire.Message, overLimit error) finding.Finding {
	methods := make([]string, len(messages))
	for i, m := range messages {
		methods[i] = m.Method()
	}
	slices.Sort(methods)
	methods = slices.Compact(methods)
	f := waitRule.Newf("No %s came within %s%s", w.Notification, w.For, suggest.Hint(w.Notification, methods))
	switch {
	case overLimit != nil:
		return f.With(overLimit.Error())
	case len(methods) == 0:
		return f.With("no notification came at all")
	default:
		return f.With("these came: " + printable.Names(methods))
	}
}
