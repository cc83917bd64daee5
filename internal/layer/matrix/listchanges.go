package matrix

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// announceTime is how long a server may hold back a notification, as to send one for several changes.
const announceTime = 2 * time.Second

// A listing holds a list's items by name. Only a tool has a value, its inputSchema, since
// the descriptions and sizes of the others may follow the data.
type listing map[string]any

// A baseline is what a session listed before any call.
type baseline struct {
	session *session.Session
	lists   map[session.List]listing
	// earlier counts the notifications that had come by then.
	earlier int
}

var watchedLists = []session.List{session.Tools, session.Prompts, session.Resources}

func (m *matrix) watchLists(ctx context.Context) baseline {
	if m.Stopped || len(m.Tools) == 0 {
		return baseline{}
	}
	if len(m.Session.Identity.Changes()) > 0 {
		m.Session.SubscribeToChanges(ctx)
	}
	b := baseline{session: m.Session, lists: map[session.List]listing{}, earlier: len(m.notifications())}
	for _, list := range watchedLists {
		if m.Session.Identity.Declares(list.Capability) && !slices.Contains(m.options.Without, list.Capability) {
			b.lists[list] = m.listAfresh(ctx, list)
		}
	}
	return b
}

// listAfresh returns nil if the list cannot be read, which other checks report.
func (m *matrix) listAfresh(ctx context.Context, list session.List) listing {
	if m.Stopped {
		return nil
	}
	got, err := m.Session.List(ctx, list)
	if err != nil {
		m.CheckAlive(ctx) // The next tool must not be blamed if the server has gone.
	}
	if err != nil || got.Refusal != nil {
		return nil
	}
	items := listing{}
	for _, item := range got.Items {
		items[cmp.Or(item.Text("uri"), item.Name())] = item["inputSchema"]
	}
	return items
}

// checkListChanges reports the lists that have changed with no notification.
func (m *matrix) checkListChanges(ctx context.Context, before baseline) {
	for _, list := range watchedLists {
		if m.Stopped || m.Session != before.session || before.lists[list] == nil || m.announced(list, before) {
			continue
		}
		now := m.listAfresh(ctx, list)
		changes := differences(before.lists[list], now)
		if now == nil || len(changes) == 0 {
			continue
		}
		f := listChangeRule.Newf("The answer to %s changed, and the server did not announce it", list.Method).With(changes...)
		if !m.Session.Identity.Declares(list.Capability, "listChanged") {
			m.Report(list.Method, f.With("it does not declare "+list.Capability+".listChanged").WithSeverity(finding.Note))
			continue
		}
		if !m.awaitAnnouncement(ctx, list, before) && ctx.Err() == nil {
			m.Report(list.Method, f.With("it declares "+list.Capability+".listChanged"))
		}
	}
}

// awaitAnnouncement reports whether a list's notification comes within announceTime.
func (m *matrix) awaitAnnouncement(ctx context.Context, list session.List, since baseline) bool {
	deadline := time.Now().Add(announceTime)
	for {
		seen := m.Session.Notifications()
		if m.announced(list, since) {
			return true
		}
		// A server that has gone is reported later.
		if more, _ := m.Session.AwaitNotification(ctx, seen, deadline); !more {
			return m.announced(list, since)
		}
	}
}

// announced reports whether a list's notification has come, or may be among those that were dropped.
func (m *matrix) announced(list session.List, since baseline) bool {
	inbox := m.Session.Notifications()
	messages, err := inbox.Messages()
	return err != nil || slices.ContainsFunc(messages[since.earlier:], func(notice *wire.Message) bool {
		return notice.Method() == "notifications/"+list.Capability+"/list_changed"
	})
}

func differences(before, after listing) []string {
	names := map[string][]string{}
	for name, schema := range after {
		if old, had := before[name]; !had {
			names["added"] = append(names["added"], name)
		} else if !jsonvalue.Equal(old, schema) {
			names["changed"] = append(names["changed"], name)
		}
	}
	for name := range before {
		if _, has := after[name]; !has {
			names["removed"] = append(names["removed"], name)
		}
	}
	var lines []string
	for _, how := range slices.Sorted(maps.Keys(names)) {
		slices.Sort(names[how])
		lines = append(lines, how+": "+printable.Clip(strings.Join(names[how], ", "), 200))
	}
	return lines
}
