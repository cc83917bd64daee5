package conformance

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/conformance/shape"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// These limit the memory that a flood of faults can take.
const (
	maxFindings = 50
	maxEvidence = 8
)

// A Watcher checks the traffic of one connection. It learns all that it needs,
// from the revision to the tools' schemas, from that same traffic.
type Watcher struct {
	transport session.Transport
	schemas   *schemacheck.Cache
	// probing adds the rules that only a conformance test applies.
	probing bool

	mu sync.Mutex
	// revision is empty until the handshake has ended.
	revision           revision.Revision
	serverCapabilities map[string]any
	clientCapabilities map[string]any
	logsAsked          bool
	// inHandshake lasts from initialize to notifications/initialized.
	inHandshake bool
	// sentInvalid means that we have sent something that is not JSON-RPC.
	sentInvalid bool
	tools       map[string]*listedTool
	progress    progressLog
	tasks       taskLog
	unmatched   unmatchedLog
	// sessionID is the one that an HTTP server has issued, and events holds the event ids since.
	sessionID string
	events    idSet
	// requests and elicitations hold the ids that the server has used in this session.
	requests, elicitations idSet
	// listens holds the ids of our subscriptions, and filters each id with each thing that it asked for.
	listens, filters idSet

	violations []violation
	// applied holds the rules that had a message to check.
	applied map[*rule]bool
}

// A violation becomes a finding once the revision is known.
type violation struct {
	rule          *rule
	revision      revision.Revision
	severity      finding.Severity
	message, tool string
	evidence      []string
}

// NewWatcher returns a Watcher for the rules that hold in every test.
func NewWatcher(transport session.Transport, schemas *schemacheck.Cache) *Watcher {
	return &Watcher{
		transport: transport, schemas: schemas, tools: map[string]*listedTool{}, applied: map[*rule]bool{},
		events: idSet{}, requests: idSet{}, elicitations: idSet{}, listens: idSet{}, filters: idSet{},
	}
}

// Drain returns the findings since it was last called.
func (w *Watcher) Drain() []finding.Finding {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unmatched.check()
	var findings []finding.Finding
	for _, v := range w.violations {
		// What came before the handshake ended belongs to the revision that it agreed on.
		rev := cmp.Or(v.revision, w.revision)
		f := v.rule.finding(cmp.Or(rev, revision.LastLegacy), v.severity, v.message, v.evidence).About(v.tool)
		if rev == "" {
			f.Revisions = nil
		}
		findings = append(findings, f)
	}
	w.violations = nil
	return findings
}

func (w *Watcher) appliedRules() []*rule {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.applied))
}

// Observe implements session.Observer.
func (w *Watcher) Observe(e wire.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if e.Head != nil && e.Request != nil && e.Request.Method == "initialize" {
		w.sessionID = e.Head.Header.Get(httpclient.SessionHeader)
	}
	switch {
	case e.Sent != nil:
		w.noteSent(e)
	case e.Received != nil:
		w.checkReceived(observation{Event: e, watcher: w, revision: w.revision})
	case w.probing && e.Request != nil && (e.Request.Method != session.Discover || w.revision.Modern()):
		w.checkResponse(observation{Event: e, watcher: w, revision: cmp.Or(askedOn(e.Request), w.revision)})
	}
}

// noteSent keeps what the checks of later messages need to know of one of ours.
func (w *Watcher) noteSent(e wire.Event) {
	r := e.Request
	if r == nil || r.ID != nil && !shape.IsID(r.ID) {
		w.sentInvalid = w.sentInvalid || r != nil || !isAnswerOrBatch(e.Sent)
		return
	}
	if w.probing {
		w.unmatched.sent(r)
	}
	switch r.Method {
	case "initialize":
		w.clientCapabilities, w.inHandshake = jsonvalue.Object(r.Params, "capabilities"), true
		clear(w.requests)
		clear(w.events)
	case session.ListenMethod:
		w.noteSubscription(r.ID, jsonvalue.Object(r.Params, "notifications"))
	case "notifications/initialized":
		w.inHandshake = false
	case "tasks/get":
		w.tasks.polled(r)
	}
	meta := jsonvalue.Object(r.Params, "_meta")
	if meta == nil {
		return
	}
	if meta[session.MetaVersion] != nil && r.Method != session.Discover && w.revision == "" {
		w.revision = askedOn(r)
	}
	w.logsAsked = w.logsAsked || meta[session.MetaLogLevel] != nil
	w.progress.expect(meta["progressToken"])
}

// isAnswerOrBatch reports whether bytes that we sent are a reply or a batch, rather than
// an invalid message sent on purpose.
func isAnswerOrBatch(data []byte) bool {
	value, _ := jsonvalue.Decode(data)
	return jsonvalue.Array(value) != nil || jsonvalue.Get(value, "result") != nil || jsonvalue.Get(value, "error") != nil
}

// askedOn is the revision of a modern request or of initialize, and else empty.
func askedOn(r *wire.Request) revision.Revision {
	if jsonvalue.Get(r.Params, "_meta", session.MetaVersion) != nil {
		return revision.Latest
	}
	if offer := revision.Revision(jsonvalue.String(r.Params, "protocolVersion")); r.Method == "initialize" && offer.Known() {
		return min(offer, revision.LastLegacy)
	}
	return ""
}

// An observation is an event and the revision to check it against.
type observation struct {
	wire.Event
	watcher  *Watcher
	revision revision.Revision
	// tool is what a finding is about, where the request does not say.
	tool string
}

// applies reports whether a rule applies here, and notes that it was tried.
func (o observation) applies(r *rule) bool {
	// Until the revision is known, only the rules of every revision apply.
	inSpan := r.revisions == span{} || o.revision != "" && r.revisions.has(o.revision)
	applies := inSpan && r.appliesTo(o.watcher.transport)
	if applies && o.watcher.probing {
		o.watcher.applied[r] = true
	}
	return applies
}

func (o observation) fail(r *rule, message string, evidence ...string) {
	o.report(r, r.severity, message, evidence...)
}

// report folds repeats of one fault into one finding.
func (o observation) report(r *rule, severity finding.Severity, message string, evidence ...string) {
	w := o.watcher
	if o.Received != nil {
		evidence = append(evidence, "received: "+o.Received.Excerpt())
	}
	tool := o.tool
	if o.Request != nil && o.Request.Method == "tools/call" {
		tool = jsonvalue.String(o.Request.Params, "name")
	}
	i := slices.IndexFunc(w.violations, func(v violation) bool { return v.rule == r && v.message == message && v.severity == severity })
	if i < 0 && len(w.violations) < maxFindings {
		w.violations = append(w.violations, violation{r, o.revision, severity, message, tool, evidence})
	}
	// Keep several lines, as they help to find what prints them.
	if i >= 0 && r == stdoutClean && len(w.violations[i].evidence) < maxEvidence && !slices.Contains(w.violations[i].evidence, evidence[0]) {
		w.violations[i].evidence = append(w.violations[i].evidence, evidence...)
	}
}

// subject names a message for the start of a sentence.
func (o observation) subject() string {
	switch method := o.Received.Method(); {
	case o.Request != nil && o.Request.Method == "tools/call":
		return "The result of tool " + jsonvalue.String(o.Request.Params, "name")
	case o.Request != nil:
		return "The reply to " + o.Request.Method
	case method != "":
		return "The server's " + printable.Clip(method, 100)
	default:
		return "A message"
	}
}
