package mock

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// recordings are a cassette's calls by method.
type recordings map[string]*choices

// loadCassette reports whether the cassette has a request.
func (m *Mock) loadCassette(file *cassette.Cassette) bool {
	var calls []*call
	for i, conversation := range file.Conversations {
		calls = append(calls, markEnds(readCalls(i, conversation))...)
	}
	if len(calls) == 0 {
		return false
	}
	recorded := recordings{}
	m.answer = recorded.answer
	m.readIdentity(calls)
	var lastResorts []*call
	for _, c := range calls {
		m.declareFor(c)
		switch _, isList := listOf(c.method); {
		case isList && c.last().unanswered: // addMissingPages does better.
		case c.isLastResort():
			lastResorts = append(lastResorts, c)
		default:
			recorded.add(c)
		}
	}
	for _, c := range lastResorts {
		recorded.addLastResort(c)
	}
	// A capability with nothing behind it is left out, so that clients do not ask.
	for _, name := range []string{"tools", "prompts", "resources", "completions"} {
		if !slices.ContainsFunc(calls, func(c *call) bool { return capabilityOf(c.method) == name && !c.lacksMethod() }) {
			delete(m.capabilities, name)
			maps.DeleteFunc(recorded, func(method string, _ *choices) bool { return capabilityOf(method) == name })
		}
	}
	for _, list := range lists {
		if m.capabilities[list.Capability] != nil {
			recorded.addMissingPages(list, calls)
		}
	}
	return true
}

// readIdentity takes the server's name, instructions and capabilities from its first handshake.
func (m *Mock) readIdentity(calls []*call) {
	i := slices.IndexFunc(calls, func(c *call) bool {
		return (c.method == "initialize" || c.method == "server/discover") && c.last().result["capabilities"] != nil
	})
	if i < 0 {
		return
	}
	result := calls[i].last().result
	m.instructions = jsonvalue.String(result, "instructions")
	m.capabilities = with(jsonvalue.Object(result, "capabilities"), "tasks", nil)
	if extensions := jsonvalue.Object(m.capabilities, "extensions"); extensions != nil {
		m.capabilities["extensions"] = with(extensions, session.TasksExtension, nil)
	}
}

// capabilityOf is the capability that a method belongs to.
func capabilityOf(method string) string {
	if method == "completion/complete" {
		return "completions"
	}
	name, _, _ := strings.Cut(method, "/")
	if slices.ContainsFunc(lists, func(list session.List) bool { return list.Capability == name }) {
		return name
	}
	return ""
}

// declareFor declares what a call shows that the server has, as the handshake may not be recorded.
func (m *Mock) declareFor(c *call) {
	if c.info != nil {
		m.info = c.info
	}
	if name := capabilityOf(c.method); name != "" && !c.lacksMethod() {
		m.declare(name)
	}
	if c.method == "resources/subscribe" && !c.lacksMethod() {
		m.declare("resources", "subscribe")
	}
	if c.method == session.Tools.Method {
		m.addTools(catalog.Items(jsonvalue.Array(c.last().result, "tools")))
	}
	m.hasTasks = m.hasTasks || c.turns[0].task != nil
	for _, t := range c.turns {
		for _, sent := range slices.Concat(t.before, t.after) {
			if sent.method == "notifications/message" {
				m.declare("logging")
			} else if name := changedList(sent.method); name != "" {
				m.declare(name, "listChanged")
			}
		}
	}
}

func (c *call) lacksMethod() bool {
	return c.last().failure != nil && c.last().failure.Code == wire.CodeNoMethod
}

// isLastResort reports whether a call got no reply, or was refused for how it
// was sent. A client tries again after those, and that is the one to repeat.
func (c *call) isLastResort() bool {
	t := c.last()
	codes := []int{wire.CodeNoMethod, wire.CodeHeaderMismatch, wire.CodeMissingCapability, wire.CodeUnsupportedVersion}
	return t.unanswered || t.failure != nil && slices.Contains(codes, t.failure.Code)
}

func (all recordings) addLastResort(c *call) {
	if retried := all[c.method].find(c.params); retried == nil {
		all.add(c)
	} else if c.last().failure.Code == wire.CodeMissingCapability {
		retried.refusal = c.last()
	}
}

func (all recordings) add(c *call) {
	if all[c.method] == nil {
		all[c.method] = &choices{}
	}
	first := all[c.method].add(c.params)
	recorded, path := first, c.method
	for i, t := range c.turns {
		recorded.add(c, t, c.isFirst && i == 0)
		t.outdated = all.outdatedBy(c, t)
		if len(t.questions) == 0 {
			return
		}
		// Calls that asked alike share what follows, so the client's answer picks among them.
		var asked, keys []string
		for _, q := range t.questions {
			asked, keys = append(asked, q.method), append(keys, q.key)
		}
		methods := strings.Join(asked, " ")
		path = digest(path, jsonvalue.Fingerprint(recorded.params), methods, strings.Join(keys, " "))
		if recorded.next == nil {
			recorded.next = map[string]*choices{}
		}
		if recorded.next[methods] == nil {
			recorded.next[methods] = &choices{}
		}
		t.next, t.state = recorded.next[methods], path
		if first.rounds == nil {
			first.rounds = map[string]*turn{}
		}
		first.rounds[t.state] = t
		if i < len(c.answers) {
			recorded = t.next.add(decisive(t.questions, c.answers[i]))
		}
	}
}

// digest makes a requestState that is the same in every process of the mock.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(sum[:16])
}

func (all recordings) answer(r *request) *turn {
	known := all[r.method]
	if known == nil {
		code := wire.CodeNoMethod
		if name := capabilityOf(r.method); r.client.capabilities[name] != nil && slices.Contains(itemMethods, r.method) {
			code = notFoundCode(r.method)
		}
		return failed(code, "%s was not recorded, nor any other of its method. The mock can answer: %s", subject(r), cmp.Or(strings.Join(all.requestMethods(), ", "), "only the handshake"))
	}
	params := significant(r.params)
	recorded := known.find(params)
	if recorded == nil {
		return known.notRecorded(notFoundCode(r.method), subject(r), params)
	}
	if refusal := recorded.refusal; refusal != nil && r.revision.Modern() && !hasAll(r.declared, jsonvalue.Object(refusal.failure.Data, "requiredCapabilities")) {
		return refusal
	}
	state := r.params["requestState"]
	if state == nil {
		return r.position().take(recorded, r)
	}
	asked := recorded.rounds[jsonvalue.String(state)]
	if asked == nil {
		return failed(wire.CodeInvalidParams, "The requestState is not one that was given for this request")
	}
	return r.follow(asked, jsonvalue.Object(r.params, "inputResponses"))
}

// hasAll reports whether every capability of one set is in another.
func hasAll(declared, required map[string]any) bool {
	for name := range required {
		if declared[name] == nil || !hasAll(jsonvalue.Object(declared, name), jsonvalue.Object(required, name)) {
			return false
		}
	}
	return true
}

// itemMethods are those that a capability brings beside its lists.
var itemMethods = []string{"tools/call", "prompts/get", "resources/read", "resources/subscribe"}

func notFoundCode(method string) int {
	if method == "resources/read" {
		return wire.CodeNoResource
	}
	return wire.CodeInvalidParams
}

func subject(r *request) string {
	if name, ok := wire.NameOf(r.method, r.params); ok && name != "" {
		return "This " + r.method + " of " + printable.Clip(name, 200)
	}
	return "This " + printable.Clip(r.method, 200)
}

func (all recordings) requestMethods() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(method string) bool {
		return method == "initialize" || method == "server/discover" || strings.HasPrefix(method, "notifications/")
	})
}
