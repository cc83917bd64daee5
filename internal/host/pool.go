// Package host starts servers and owns their sessions. A Pool has the servers of
// one suite under one profile, and a Lease is one attempt's use of them.
package host

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host/launch"
	"github.com/mcpspec/mcpspec/internal/host/stub"
	"github.com/mcpspec/mcpspec/internal/host/traffic"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
)

// Options are what the pools of a run share. The zero value is ready for use.
type Options struct {
	// PublicOnly refuses loopback, private and link-local addresses.
	PublicOnly bool
	// Strict makes errors of warnings.
	Strict  bool
	Goldens step.Goldens
	// Checks returns the protocol checks of one connection. If it is nil, no traffic is observed.
	Checks func(transport session.Transport, underLoad bool) session.Observer
	// TraceSize counts the bytes of the run's trace. It is nil if there is none.
	TraceSize *atomic.Int64
	// Stderr, if not nil, is given what the servers write there.
	Stderr io.Writer
	// Abort, once closed, ends cleanup and kills servers instead of waiting for them.
	Abort <-chan struct{}

	// detections holds a *session.DetectionCache for each server, so that suites
	// which share one detect its revision once.
	detections sync.Map
}

// A Pool owns the servers of one suite under one profile. One goroutine uses it at a time.
type Pool struct {
	*common
	Recorder *traffic.Recorder
	// isFork is set in the pool of one client of a load test.
	isFork bool
	// launchers has one for each user, so that users share no connection and no token.
	launchers map[string]*launch.Launcher

	servers   []*server
	detection *session.DetectionCache
	// newest is the revision that the server's newest turned out to be.
	newest revision.Revision
	// startFailures keeps a failed start or setup from being repeated for every test.
	startFailures map[startKey]*startFailure
	// cleanupFindings gathers what goes wrong in cleanup that belongs to no one test.
	cleanupFindings *finding.Set
}

// common is what a pool shares with its forks, which run in parallel. Only NewPool sets its fields.
type common struct {
	Coverage *traffic.Coverage

	options *Options
	suite   *suite.Suite
	profile *suite.Profile
	// cleaning is the context of cleanup, which outlasts an interrupt.
	cleaning     context.Context
	stopCleaning context.CancelFunc
	// scope, workspace and stubs serve where variables are filled in with no server.
	scope     *scope.Scope
	workspace *launch.Workspace
	stubs     *stub.Set
}

// NewPool returns a pool that has started nothing yet. Close it when done.
func NewPool(ctx context.Context, s *suite.Suite, profile *suite.Profile, options *Options) *Pool {
	shared := &common{Coverage: &traffic.Coverage{}, options: options, suite: s, profile: profile, workspace: &launch.Workspace{}}
	p := newPool(shared, &traffic.Recorder{TraceSize: options.TraceSize})
	p.stubs = stub.NewSet(s, p.Recorder.Stub)
	p.scope, p.cleanupFindings = scope.Root(p.workspace, s.Env, s.Secrets).WithStubs(p.stubs.Addresses), p.NewFindings(s.Own)
	p.cleaning, p.stopCleaning = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		select {
		case <-options.Abort:
			p.stopCleaning()
		case <-p.cleaning.Done():
		}
	}()
	return p
}

func newPool(shared *common, recorder *traffic.Recorder) *Pool {
	p := &Pool{common: shared, Recorder: recorder, startFailures: map[startKey]*startFailure{}}
	p.launchers = map[string]*launch.Launcher{"": p.newLauncher(p.profile.Server)}
	for name, user := range p.profile.Users {
		p.launchers[name] = p.newLauncher(user.Server)
	}
	return p
}

func (p *Pool) newLauncher(server *suite.Server) *launch.Launcher {
	return &launch.Launcher{
		Server: server, Env: p.suite.Env, PublicOnly: p.publicOnly(), Log: p.Recorder.Stderr, Echo: p.options.Stderr, Abort: p.options.Abort,
		Logins: p.suite.Logins, RefreshTokens: p.suite.RefreshTokens, InFile: p.suite.File != "",
	}
}

// NewFindings returns an empty set that grades findings as a part of the suite says.
func (p *Pool) NewFindings(part *suite.Part) *finding.Set {
	policy := part.Policy
	policy.Strict = p.options.Strict
	return &finding.Set{Policy: policy}
}

// Close runs the suite's cleanup and ends every process. It returns what went
// wrong in any cleanup that belongs to no one test.
func (p *Pool) Close() *finding.Set {
	defer p.stopCleaning()
	p.stopAll(p.cleanupFindings)
	for _, launcher := range p.launchers {
		launcher.Close()
	}
	p.stubs.Close()
	removeWorkspace(p.workspace, p.cleanupFindings)
	return p.cleanupFindings
}

func (p *Pool) stopAll(found *finding.Set) {
	for len(p.servers) > 0 {
		p.stop(p.servers[0], found)
	}
}

func (p *Pool) isStdio() bool { return p.profile.Server.URL == nil }

func (p *Pool) publicOnly() bool { return p.options.PublicOnly || p.suite.PublicOnly }

func (p *Pool) scopeOf(part *suite.Part, outer *scope.Scope) *scope.Scope {
	return outer.ForPart(part, p.suite.VarsOf(p.profile, part))
}

// An observer shows a connection's traffic to the protocol checks, the recorder and the coverage.
type observer struct {
	session.Observer
	pool *Pool
}

func (o observer) Observe(e wire.Event) {
	o.Observer.Observe(e)
	o.pool.Recorder.Observe(e)
	o.pool.Coverage.Observe(e)
}
