package mock

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// serve answers a request. version is what its _meta names.
func (r *request) serve(version revision.Revision) {
	c := r.client
	if r.method != "initialize" && (version != "" && !version.Legacy() || c.peer.Stateless || r.method == "server/discover") {
		if refusal := r.readMeta(version); refusal != nil {
			r.finish(refusal)
			return
		}
	}
	switch modern := r.revision.Modern(); {
	case r.method == "initialize":
		r.finish(r.initialize())
	case r.method == "server/discover":
		// On HTTP this is the only sign that a modern client has started again.
		if c.peer.Stateless {
			r.position().reset()
		}
		r.finish(succeeded(with(r.identity(), "supportedVersions", supportedVersions())))
	case r.method == session.ListenMethod && modern:
		r.listen()
	case strings.HasPrefix(r.method, "tasks/") && c.hasTasks && r.revision >= revision.V20251125:
		r.serveTask()
	case r.method == "tools/call":
		r.callTool()
	case !slices.Contains(legacyMethods, r.method):
		r.play(c.answer(r))
	case modern:
		r.finish(failed(wire.CodeNoMethod, "%s has no method %s", r.revision, r.method))
	default:
		r.play(r.legacyMethod())
	}
}

// legacyMethods are those that 2026-07-28 removed.
var legacyMethods = []string{"ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"}

func (r *request) legacyMethod() *turn {
	c, t := r.client, succeeded(nil)
	if r.method == "resources/subscribe" {
		t = c.answer(r)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch uri := jsonvalue.String(r.params, "uri"); {
	case r.method == "logging/setLevel":
		if refusal := checkLogLevel(r.params["level"]); refusal != nil {
			return refusal
		}
		c.settings.logLevel = jsonvalue.String(r.params, "level")
	case r.method == "resources/subscribe" && !t.isError():
		c.subscribed[uri] = true
	case r.method == "resources/unsubscribe":
		delete(c.subscribed, uri)
	}
	return t
}

func supportedVersions() []string {
	versions := revision.Strings(revision.All())
	slices.Reverse(versions)
	return versions
}

// readMeta takes the settings of a modern request, or returns its refusal.
func (r *request) readMeta(version revision.Revision) *turn {
	meta := jsonvalue.Object(r.params, "_meta")
	r.settings = settings{revision.Latest, jsonvalue.Object(meta, session.MetaCapabilities), jsonvalue.String(meta, session.MetaLogLevel)}
	switch {
	case version != "" && (!version.Known() || version.Legacy()):
		refusal := failed(wire.CodeUnsupportedVersion, "Unsupported protocol version %s in _meta", jsonvalue.Show(string(version)))
		refusal.failure.Data = map[string]any{"supported": supportedVersions(), "requested": version}
		return refusal
	case version == "" || r.declared == nil:
		return failed(wire.CodeInvalidParams, "params._meta needs %s and %s", session.MetaVersion, session.MetaCapabilities)
	case meta[session.MetaLogLevel] != nil:
		return checkLogLevel(meta[session.MetaLogLevel])
	}
	return nil
}

func (r *request) initialize() *turn {
	offer := revision.Revision(jsonvalue.String(r.params, "protocolVersion"))
	if offer == "" {
		return failed(wire.CodeInvalidParams, "initialize needs a protocolVersion")
	}
	r.revision, r.declared = offer, jsonvalue.Object(r.params, "capabilities")
	if !offer.Legacy() {
		r.revision = revision.LastLegacy
	}
	c := r.client
	c.mu.Lock()
	c.settings = r.settings
	c.mu.Unlock()
	result := r.identity()
	result["protocolVersion"], result["serverInfo"] = r.revision, c.info
	return succeeded(result)
}

// identity is what the results of initialize and server/discover have in common.
func (r *request) identity() map[string]any {
	c, empty := r.client, map[string]any{}
	capabilities := c.capabilities
	switch {
	case c.hasTasks && r.revision.Modern():
		capabilities = with(capabilities, "extensions", with(jsonvalue.Object(capabilities, "extensions"), session.TasksExtension, empty))
	case c.hasTasks && r.revision == revision.V20251125:
		capabilities = with(capabilities, "tasks", map[string]any{"list": empty, "cancel": empty, "requests": map[string]any{"tools": map[string]any{"call": empty}}})
	}
	identity := map[string]any{"capabilities": capabilities}
	if c.instructions != "" {
		identity["instructions"] = c.instructions
	}
	return identity
}

func (r *request) callTool() {
	tool := r.client.tools[jsonvalue.String(r.params, "name")]
	asksForTask := r.revision >= revision.V20251125 && session.AsksForTask(&wire.Request{Params: r.params})
	if refusal := r.checkCall(tool, asksForTask); refusal != nil {
		r.finish(refusal)
		return
	}
	if t := r.client.answer(r); asksForTask && (t.task != nil || offersTask(tool) && !t.isError()) {
		r.startTask(t)
	} else {
		r.play(t)
	}
}

func (r *request) checkCall(tool catalog.Item, asksForTask bool) *turn {
	arguments := jsonvalue.Object(r.params, "arguments")
	switch {
	case arguments == nil && r.params["arguments"] != nil:
		return failed(wire.CodeInvalidParams, "arguments must be an object")
	case r.revision == revision.V20251125 && !asksForTask && tool.Text("execution", "taskSupport") == "required":
		return failed(wire.CodeNoMethod, "Tool %s must be called as a task", tool.Name())
	case !r.client.peer.Stateless:
		return nil
	}
	want := http.Header{}
	session.MirrorArguments(want, tool.Object("inputSchema"), arguments)
	for name := range want {
		if got := r.exchange.Header.Values(name); len(got) != 1 || wire.DecodeHeader(got[0]) != wire.DecodeHeader(want.Get(name)) {
			return failed(wire.CodeHeaderMismatch, "The %s header is missing, or differs from its argument", name)
		}
	}
	return nil
}

// listen opens a subscription, which lasts until the client cancels it. It
// agrees to the changes that are declared and the resources that are recorded.
func (r *request) listen() {
	c, filter, agreed := r.client, jsonvalue.Object(r.params, "notifications"), map[string]any{}
	for name := range (session.Identity{Capabilities: c.capabilities}).Changes() {
		if filter[name] == true {
			agreed[name] = true
		}
	}
	var updates []message
	for _, uri := range jsonvalue.Strings(filter, "resourceSubscriptions") {
		subscribe := *r
		subscribe.method, subscribe.params = "resources/subscribe", map[string]any{"uri": uri}
		if t := c.answer(&subscribe); !t.isError() {
			agreed["resourceSubscriptions"] = append(jsonvalue.Array(agreed, "resourceSubscriptions"), uri)
			updates = slices.Concat(updates, t.before, t.after)
		}
	}
	r.params = map[string]any{"notifications": agreed}
	// The lock keeps every change behind the acknowledgement, and loses none after it.
	c.mu.Lock()
	c.listeners[r] = true
	r.exchange.Send(encode(nil, session.Acknowledged, withMeta(r.params, session.MetaSubscription, r.id)))
	c.mu.Unlock()
	r.wait(func(ctx context.Context) {
		<-ctx.Done()
		c.mu.Lock()
		delete(c.listeners, r)
		c.mu.Unlock()
		r.reply(nil)
	})
	r.send(updates, c.peer.Send)
}
