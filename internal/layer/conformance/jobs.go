package conformance

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

// A job is the checks of one revision's session, or one rule that has its own connection.
type job struct {
	// revision is the one to run on. If it is empty, that is the newest offered in the rule's span.
	revision revision.Revision
	rule     *rule
	run      func(*probe)
	// first is the probe whose session is open already.
	first *probe
}

// A sequence is jobs that run in order. Over stdio each passes its process on to the next.
type sequence []job

func ruleJobs(rules ...*rule) sequence {
	var jobs sequence
	for _, r := range rules {
		jobs = append(jobs, job{rule: r, run: func(p *probe) { p.runRule(r) }})
	}
	return jobs
}

// runAllJobs checks every revision, and every rule that has its own connection.
func (r *run) runAllJobs(ctx context.Context, first *probe, mayBeModern bool) {
	newest := sequence{{revision: r.newest, run: (*probe).checkSession, first: first}}
	var older, undeclared sequence
	// 2025-03-26 is last because a batch can break the process.
	for _, rev := range []revision.Revision{revision.V20251125, revision.V20250618, revision.V20241105, revision.V20250326} {
		if rev < r.newest && r.everyRevision {
			older = append(older, job{revision: rev, run: (*probe).checkRevision})
		}
	}
	if mayBeModern {
		undeclared = sequence{{revision: r.newest, run: func(p *probe) {
			p.rule = discover
			p.checkUndeclaredModern()
			p.dropWatchers() // A legacy server need not answer these requests properly.
		}}}
	}

	var sequences []sequence
	switch {
	case r.transport != session.Stdio:
		if r.server.Transport == session.Auto && r.transport == session.HTTP && r.everyRevision {
			older = append(older, job{revision: revision.V20241105, run: (*probe).checkSSEToo})
		}
		sequences = slices.Collect(slices.Chunk(slices.Concat(newest, older, undeclared), 1))
	case r.newest.Modern():
		// A process that speaks both stays legacy or modern, as it was first asked.
		sequences = []sequence{
			slices.Concat(newest, ruleJobs(sdkClient, malformedID, exitOnEOF)),
			slices.Concat(older, ruleJobs(versionCounterOffer, versionRefused, noEarlyRequests)),
			ruleJobs(stateless),
		}
	default:
		sequences = []sequence{
			slices.Concat(newest, older, ruleJobs(versionCounterOffer, versionRefused, sdkClient)),
			slices.Concat(undeclared, ruleJobs(noEarlyRequests, malformedID, legacyExitOnEOF)),
			ruleJobs(discoveryProbe),
		}
	}
	if r.transport == session.Stdio {
		r.offered, r.observed[r.newest] = []revision.Revision{r.newest}, first.readLists()
	}
	done := slices.Concat(sequences...)
	r.runSequences(ctx, sequences)

	// The other rules need to know every revision that is offered.
	rest := slices.DeleteFunc(all(), func(rule *rule) bool {
		return !rule.ownConnection || rule.probe == nil || slices.ContainsFunc(done, func(j job) bool { return j.rule == rule })
	})
	r.runSequences(ctx, slices.Collect(slices.Chunk(ruleJobs(rest...), 1)))
}

// readLists reads the declared lists early, for the jobs that run beside this session.
func (p *probe) readLists() observedBehavior {
	for _, list := range allLists() {
		if p.session.Identity.Declares(list.Capability) && !p.maybeDead {
			p.list(list)
		}
	}
	observed := p.observedBehavior
	observed.lists = maps.Clone(p.lists)
	return observed
}

// runSequences runs sequences in parallel. One whose process could not start is
// continued alone afterwards, as the server may hold a lock or a port.
func (r *run) runSequences(ctx context.Context, sequences []sequence) {
	var group errgroup.Group
	group.SetLimit(r.parallel)
	for i := range sequences {
		remaining := &sequences[i]
		group.Go(func() error {
			*remaining = r.runSequence(ctx, *remaining)
			return nil
		})
	}
	_ = group.Wait() // No goroutine returns an error.
	for _, remaining := range sequences {
		if len(remaining) > 0 {
			r.parallel = 1
			r.runSequence(ctx, remaining)
		}
	}
}

// runSequence returns the jobs that must be retried alone.
func (r *run) runSequence(ctx context.Context, jobs sequence) sequence {
	r.running.Add(1)
	defer r.running.Add(-1)
	var previous *probe
	defer func() { previous.close() }()
	for i, j := range jobs {
		rev, applies := r.revisionFor(j)
		if !applies {
			continue
		}
		p := j.first
		if p == nil {
			p = r.newProbe(ctx, r.transport, rev)
		}
		previous = p.runJob(j, previous)
		// Only a new process can prove a fault, as earlier jobs may have caused it.
		if p.reused && (p.retryAlone != nil || !r.results.covers(p.results)) {
			previous.discard()
			p = r.newProbe(ctx, r.transport, rev)
			previous = p.runJob(j, nil)
		}
		if p.retryAlone != nil {
			return jobs[i:]
		}
		if p.results != r.results {
			r.results.merge(p.results)
			p.results = r.results
		}
	}
	return nil
}

func (r *run) revisionFor(j job) (revision.Revision, bool) {
	if j.rule == nil {
		return j.revision, true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, rev := range slices.Backward(j.rule.revisions.list()) {
		if slices.Contains(r.offered, rev) {
			return rev, j.rule.appliesTo(r.transport)
		}
	}
	return "", false
}
