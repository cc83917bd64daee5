package load

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/host/traffic"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
)

// maxRefusals bounds the refused requests of one connection, which remembers each.
const maxRefusals = 1000

// A client implements caller on a lease of its own. Over stdio it is a process.
type client struct {
	*target
	// lease is nil while the client is closed.
	lease  *host.Lease
	runner *step.Runner
	// recorder is that of the last call or opening.
	recorder *traffic.Recorder
	broken   bool
}

func (c *client) Open(ctx context.Context, found *finding.Set) bool {
	if c.lease == nil {
		c.lease = c.Lease.Fork(found)
		c.lease.Limits = c.limits
	}
	c.recorder = c.lease.Recorder()
	ready, err := c.connect(ctx, found)
	c.lease.Report(err)
	c.broken = !ready
	return ready
}

func (c *client) connect(ctx context.Context, found *finding.Set) (ready bool, err error) {
	if err := c.lease.Start(ctx); err != nil {
		return false, err
	}
	c.runner = c.lease.NewRunner(found)
	if err := c.runner.Connect(ctx, slices.Concat(c.steps, c.Cleanup)); err != nil {
		return false, err
	}
	if listed, err := c.runner.CheckResourcesAndPrompts(ctx, c.Test); !listed {
		return false, err
	}
	// Listing now keeps it out of the first call's latency.
	callsTools := slices.ContainsFunc(c.steps, func(s *suite.Step) bool {
		return s.Action == suite.CallTool && s.As == nil && s.FixedAs() == nil && !s.ExpectsStatus()
	})
	if callsTools || len(c.ExpectedTools)+len(c.ForbiddenTools) > 0 {
		return c.runner.CheckTools(ctx, c.Test)
	}
	return true, nil
}

func (c *client) Call(ctx context.Context, secrets *secret.Masker, found *finding.Set) outcome {
	c.recorder = c.lease.Recorder()
	c.recorder.Forget()
	vars := c.lease.NewScope().WithMasker(secrets)
	if c.Client != nil {
		answers, err := host.FillClient(c.Client, vars)
		if err != nil {
			found.Add(step.Explain(err, c.Pos)...)
			return outcome{Ended: time.Now()}
		}
		for s := range c.lease.Sessions() {
			s.SetClient(answers)
		}
	}
	c.runner.Scope, c.runner.Findings = vars, found
	began := time.Now()
	err := c.runner.Steps(ctx, c.steps)
	ended := time.Now()
	if err != nil {
		found.Add(step.Explain(err, c.Pos)...)
	}
	// The wait to see whether the server's process has ended is not its latency.
	if lost := c.checkSessions(); lost != nil && lost.After(began) {
		ended = *lost
	}
	if len(c.Cleanup) > 0 {
		c.cleanUp(ctx, vars, found)
	}
	return outcome{Ended: ended, Broken: c.broken}
}

// checkSessions notes whether a session has broken, and returns when. A 429 or
// 5xx leaves it intact, and another handshake would add to the load.
func (c *client) checkSessions() (lostAt *time.Time) {
	for s := range c.lease.Sessions() {
		refused, lost := s.FailedRequests()
		c.broken, lostAt = c.broken || lost != nil || refused >= maxRefusals, cmp.Or(lostAt, lost)
	}
	return lostAt
}

// gone returns the failure of a session whose server has gone away, or nil.
func (c *client) gone() error {
	for s := range c.lease.Sessions() {
		if err := s.Gone(c.lease.CleanupContext()); err != nil {
			return err
		}
	}
	return nil
}

// cleanUp runs one call's cleanup, on a new client if this one is broken.
func (c *client) cleanUp(ctx context.Context, vars *scope.Scope, found *finding.Set) {
	cleaning, cleaner := c.lease.CleanupContext(), c
	if c.broken && ctx.Err() == nil && (!c.lease.IsStdio() || c.gone() != nil) {
		cleaner = &client{target: c.target}
		defer cleaner.Close(found)
		if opening := found.Empty(); !cleaner.Open(cleaning, opening) {
			found.Merge(step.InCleanup(opening))
			return
		}
	}
	// A new runner would charge each call with what was found in the tool list.
	cleaner.runner.Scope, cleaner.runner.Findings = vars, found
	if err := cleaner.runner.CleanUp(cleaning, c.Cleanup, c.Timeout); err != nil {
		found.Add(step.Explain(err, c.Pos)...)
	}
	cleaner.checkSessions()
}

func (c *client) KeepTraffic() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.traffic = c.recorder.Recent()
}

func (c *client) Close(found *finding.Set) {
	if c.lease == nil {
		return
	}
	if err := c.gone(); err != nil && !c.broken {
		found.Add(step.Explain(err, c.Pos)...)
		c.broken = true
	}
	switch {
	case c.lease != c.Lease:
		c.lease.Close(found)
	case c.broken: // Otherwise later tests go on with this process.
		c.lease.Discard()
	}
	c.lease = nil
}
