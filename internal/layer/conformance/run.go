package conformance

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/security"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	// maxParallel is how many sessions may be checked at once.
	maxParallel = 5
	// quickReply is the latency below which a server's sessions are checked in turn.
	quickReply = 50 * time.Millisecond
	// remarkPrefix is followed by the revisions that were checked.
	remarkPrefix = "checked on "
)

// A run is one conformance test.
type run struct {
	server  session.Server
	limits  *session.Limits
	schemas *schemacheck.Cache
	// tap sees all traffic, and progress is told which rule is running.
	tap      wire.Tap
	progress func(activity string)
	// everyRevision is false if the test names a revision, or newest.
	everyRevision bool

	results   *results
	transport session.Transport
	// newest is the newest revision that is checked.
	newest revision.Revision
	// refusedDiscovery is set if the first process refused server/discover and carried on.
	refusedDiscovery bool
	// supportedVersions is from the server's reply to server/discover.
	supportedVersions []string
	// parallel is how many sequences of jobs may run at once.
	parallel int
	// startTime is a generous guess at how long a first reply takes.
	startTime time.Duration
	// secondSessionErr is the failure of a session that was opened beside another.
	secondSessionErr error
	// running counts the sequences of jobs that are in progress.
	running atomic.Int32
	// oneHandshake is set once a process has failed a second handshake.
	oneHandshake atomic.Bool
	// holdsBackGET is set once a GET has gone unanswered, so that only one is waited for.
	holdsBackGET atomic.Bool

	mu      sync.Mutex
	offered []revision.Revision
	// listings are the distinct large lists that have been read.
	listings []fetchedList
	observed map[revision.Revision]observedBehavior
}

// check checks a server. It returns an error if no session could be opened, and
// then adds the findings that explain it.
func check(ctx context.Context, a *layer.Attempt, server session.Server) error {
	if server.Transport == session.Stdio && a.Revision == revision.Newest {
		// Detecting again shows how it treats server/discover, which saves a process.
		server.Detection = &session.DetectionCache{}
	}
	// The resources and prompts that are sampled may be poisoned.
	var outputs security.Watcher
	defer func() { a.Add(outputs.Drain()...) }()
	recorder := a.Lease.Recorder()
	tap := func(e wire.Event) {
		recorder.Observe(e)
		outputs.Observe(e)
	}
	r := &run{
		server: server, limits: a.Lease.Limits, schemas: a.Schemas, tap: tap, progress: a.Progress,
		everyRevision: a.Revision == revision.Newest && !a.Pinned,
		results:       newResults(), parallel: maxParallel, observed: map[revision.Revision]observedBehavior{},
	}
	r.progress("conformance: connecting")
	first := r.newProbe(ctx, server.Transport, a.Revision)
	if err := first.open(); err != nil {
		r.parallel = 1
		first.checkOpenFailure(err)
		a.Add(r.results.findings()...)
		return err
	}
	r.transport, r.supportedVersions = first.session.Transport, first.session.Identity.Versions
	first.transport, r.startTime = r.transport, 2*first.session.Handshake.Latency
	r.newest = first.revision
	first.noteDiscovery()
	if r.transport != session.Stdio {
		r.checkSecondSession(first)
	}
	if r.parallel > 1 && r.everyRevision && first.hasLargeToolList() {
		r.parallel = 1
	}

	r.runAllJobs(ctx, first, !r.newest.Modern() && a.Revision == revision.Newest)
	a.Add(r.results.findings()...)
	if len(r.offered) > 0 {
		slices.Sort(r.offered)
		a.Checks, a.Protocol = r.results.checks(r.offered, r.transport), slices.Max(r.offered)
		a.Remarks = []string{remarkPrefix + strings.Join(revision.Strings(r.offered), ", ")}
	}
	return context.Cause(ctx)
}

// CheckedRevisions reads from a test's remarks the revisions that the server
// offered, oldest first. It returns nil for a test of another layer.
func CheckedRevisions(remarks []string) []string {
	for _, remark := range remarks {
		if list, ok := strings.CutPrefix(remark, remarkPrefix); ok {
			return strings.Split(list, ", ")
		}
	}
	return nil
}

// checkSecondSession learns whether sessions at a URL can be checked in parallel.
func (r *run) checkSecondSession(first *probe) {
	worked := first.exchange(first.cheapRequest()).succeeded()
	second := r.newProbe(first.ctx, r.transport, first.revision)
	defer second.close()
	r.secondSessionErr = second.open()
	if r.secondSessionErr == nil && worked {
		if a := first.exchange(first.cheapRequest()); isRefusal(a.head) && !a.blocked() {
			r.secondSessionErr = errors.New("once it had opened, the first session got " + a.head.String())
			first.close()
		}
	}
	// Running in turn costs little on a quick server, and is safer, as a simple one
	// may share its state between sessions.
	if r.secondSessionErr != nil || first.slowest < quickReply {
		r.parallel = 1
	}
}

// mayConflict reports whether err may have been caused by our other processes.
func (r *run) mayConflict(err error) bool {
	return r.parallel > 1 && session.Is(err, session.StartRule)
}

// checkRevision opens a session on the probe's revision, if the server offers it, and checks it.
func (p *probe) checkRevision() {
	err := p.open()
	if err == nil {
		p.checkSession()
		return
	}
	p.dropWatchers() // err carries their findings already.
	switch {
	case p.reused, p.run.mayConflict(err):
		p.retryAlone = err
	case !session.Is(err, session.RevisionRule):
		if failure, ok := errors.AsType[*session.Failure](err); ok {
			p.results.add(failure.Observed...)
		}
		for _, rule := range p.sessionRules() {
			p.results.setOutcome(rule, finding.Undecided, "no session could be opened on "+string(p.revision)+": "+summarize(err))
		}
	case p.transport == p.run.transport && slices.Contains(p.run.supportedVersions, string(p.revision)):
		message := "server/discover names " + string(p.revision) + ", which initialize does not accept"
		p.results.add(discover.finding(revision.Latest, should, message, []string{summarize(err)}))
	}
}

// checkSSEToo covers a URL that serves HTTP+SSE beside Streamable HTTP.
func (p *probe) checkSSEToo() {
	p.transport = session.SSE
	brief, cancel := context.WithTimeout(p.ctx, quietTime*4)
	defer cancel()
	s, err := session.Dial(brief, p.server(), session.Client{})
	if err != nil {
		return
	}
	s.Close(p.ctx)
	for _, rev := range legacy.list() {
		other := p.run.newProbe(p.ctx, session.SSE, rev)
		other.checkRevision()
		other.close()
	}
}

// sessionRules are the rules that are checked on each revision's session.
func (p *probe) sessionRules() []*rule {
	return slices.DeleteFunc(all(), func(r *rule) bool {
		return r.ownConnection || !r.revisions.has(p.revision) || !r.appliesTo(p.transport)
	})
}

func (p *probe) checkSession() {
	for _, rule := range p.sessionRules() {
		if rule.probe != nil {
			p.runRule(rule)
		}
	}
	r := p.run
	r.mu.Lock()
	defer r.mu.Unlock()
	r.observed[p.revision] = p.observedBehavior
	if !slices.Contains(r.offered, p.revision) {
		r.offered = append(r.offered, p.revision)
	}
}

// summarize puts an error, with its evidence, on one line.
func summarize(err error) string {
	if failure, ok := errors.AsType[*session.Failure](err); ok && len(failure.Finding.Details) > 0 {
		return failure.Finding.Message + " (" + strings.Join(failure.Finding.Details, "; ") + ")"
	}
	return err.Error()
}

// checkOpenFailure runs the rules that can explain why no session opened.
func (p *probe) checkOpenFailure(err error) {
	var rules []*rule
	switch {
	case session.Is(err, session.AuthRule):
		rules = []*rule{authDiscovery}
	case session.Is(err, session.IdentifyRule) || session.Is(err, session.TimeoutRule):
		rules = []*rule{sseEndpoint, httpAccept}
	}
	if p.transport == session.Auto {
		p.transport = session.HTTP
	}
	if p.revision == revision.Newest || p.revision.Modern() {
		p.revision = revision.LastLegacy
	}
	p.refusal = wire.HeadOf(err)
	for _, r := range rules {
		p.rule = r
		if p.transport != session.Stdio && p.ctx.Err() == nil {
			r.probe(p)
		}
	}
	p.discard()
	if session.Is(err, session.IdentifyRule) && p.ctx.Err() == nil {
		p.rule = discover
		p.checkUndeclaredModern()
	}
	// The failure already carries what was observed on its own connection.
	p.discard()
}
