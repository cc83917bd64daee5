package conformance

import (
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

var unexpectedChange = &rule{
	id: "protocol.unexpected-change", severity: should, page: "server/tools",
	summary: "The server announces a change to a list without declaring listChanged, or from 2026-07-28 announces one outside a subscription.",
	reason:  "Clients listen only for what was declared and subscribed to, so they keep the old list.",
	fix:     "Declare listChanged in the capability. From 2026-07-28, send changes on the subscriptions that asked for them.",
}

// checkChange checks a notification that a list or a resource has changed.
func (w *Watcher) checkChange(o observation) {
	method := o.Received.Method()
	list, isList := strings.CutSuffix(strings.TrimPrefix(method, "notifications/"), "/list_changed")
	isList = isList && (list == "tools" || list == "prompts" || list == "resources")
	if !isList && method != "notifications/resources/updated" || w.serverCapabilities == nil || !o.applies(unexpectedChange) {
		return
	}
	if isList && jsonvalue.Get(w.serverCapabilities, list, "listChanged") != true {
		o.fail(unexpectedChange, "Server sent "+method+" but does not declare "+list+".listChanged")
	}
	if !o.revision.Modern() {
		return
	}
	filter := "resourceSubscriptions"
	if isList {
		filter = list + "ListChanged"
	}
	switch id := jsonvalue.Get(o.Received.Params(), "_meta", session.MetaSubscription); {
	case id == nil:
		o.fail(unexpectedChange, "Server sent "+method+" outside a subscription")
	case !w.probing && w.filters.lacks([]any{id, filter}): // The probe of this rule has better evidence.
		o.fail(listenFilter, "A subscription carried a notification that was not asked for")
	}
}

// noteSubscription notes what a subscriptions/listen request asks for.
func (w *Watcher) noteSubscription(id any, filter map[string]any) {
	w.listens.add(id)
	for name, value := range filter {
		if value != false {
			w.filters.add([]any{id, name})
		}
	}
}
