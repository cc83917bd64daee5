package host

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
)

// maxRowServers bounds the running servers whose commands were filled in from rows.
const maxRowServers = 8

// Start finds or starts the attempt's server, and has it set up. Session calls
// it, so it is needed only to keep that time out of a timeout.
func (l *Lease) Start(ctx context.Context) error {
	if l.server != nil {
		return nil
	}
	if err := l.Identify(); err != nil {
		return err
	}
	s, err := l.runningServer()
	if s == nil && err == nil {
		err = l.unlessFailedBefore(nil, func() (err error) {
			s, err = l.startServer(ctx)
			return err
		})
	}
	if err == nil && !l.noSetup {
		err = l.unlessFailedBefore(l.Part, func() error { return l.enterPart(ctx, s) })
		if err != nil && l.IsStdio() && l.fresh {
			l.pool.stop(s, l.found)
		}
	}
	if err != nil {
		return err
	}
	l.server = s
	l.scope = l.newScope()
	if l.noSetup {
		return nil
	}
	if err := s.useRoutes(l.Scope(), l.Test.Stubs, l.Part.Stubs); err != nil {
		return l.failure(err)
	}
	return nil
}

// Identify sets User, and what else chooses the server. Start calls it.
func (l *Lease) Identify() error {
	p := l.pool
	if len(l.Row.Vars) > 0 {
		l.rowValues = p.scopeOf(p.suite.Own, p.scope).ForAttempt(l.Row.Vars).Inputs(p.profile.Server.LaunchTemplates())
	}
	var firstAs *template.Template
	if len(l.Test.Steps) > 0 && !l.noSetup {
		firstAs = l.Test.Steps[0].FixedAs()
	}
	if l.Test.As == nil && firstAs == nil {
		return nil
	}
	// This scope is only for naming users. The attempt's own descends from its server's.
	vars := l.newScope()
	var err error
	if l.User, err = p.profile.Users.Named(l.Test.As, vars); err != nil {
		return l.failure(err)
	}
	first, err := p.profile.Users.Named(firstAs, vars)
	if err != nil {
		first = "" // The step reports it.
	}
	l.firstUser = cmp.Or(first, l.User)
	return nil
}

// serverRow is the row, if the server's command or files read it.
func (l *Lease) serverRow() suite.Vars {
	if l.rowValues == "" {
		return nil
	}
	return l.Row.Vars
}

func (l *Lease) findServer() *server {
	if l.IsStdio() && l.fresh {
		return nil
	}
	wanted := l.handshake()
	for _, s := range l.pool.servers {
		if s.rowValues == l.rowValues && (!l.IsStdio() || s.handshake == wanted) {
			return s
		}
	}
	return nil
}

// runningServer takes over a server from the tests before, if one is fit for it.
// Its error is a crash that no test has been charged with.
func (l *Lease) runningServer() (*server, error) {
	p, s := l.pool, l.findServer()
	if s == nil {
		return nil, nil
	}
	if s.part != l.Part {
		p.leavePart(s, p.cleanupFindings)
	}
	var err error
	switch {
	case s.unusable:
	case s.hasDied():
		err = l.failure(session.Crashed(s.process))
	default:
		return s, nil
	}
	p.stop(s, p.cleanupFindings)
	return nil, err
}

func (l *Lease) startServer(ctx context.Context) (*server, error) {
	p := l.pool
	p.makeRoom()
	s, err := p.newServer(ctx, l.serverRow())
	s.rowValues, p.servers = l.rowValues, append(p.servers, s)
	if err == nil && l.IsStdio() {
		if l.startsWithOwnRoutes() {
			l.useRoutesAtLaunch(s)
		}
		err = l.launchFirstProcess(ctx, s)
	}
	if err != nil {
		p.stop(s, l.found)
		return nil, err
	}
	// Only now is it known that newest is a revision which has a process already.
	if twin := l.findServer(); twin != nil && twin != s {
		p.stop(s, l.found)
		return twin, nil
	}
	if l.noSetup {
		return s, nil
	}
	if err := l.setUp(ctx, s, p.suite.Own, s.scope, func() { s.isSetUp = true }); err != nil {
		p.stop(s, p.cleanupFindings)
		return nil, err
	}
	return s, nil
}

// makeRoom stops what a new server replaces. Two at a URL would need the same port.
func (p *Pool) makeRoom() {
	if !p.isStdio() {
		p.stopAll(p.cleanupFindings)
	}
	ofRows := slices.DeleteFunc(slices.Clone(p.servers), func(s *server) bool { return s.rowValues == "" })
	if len(ofRows) >= maxRowServers {
		p.stop(ofRows[0], p.cleanupFindings)
	}
}

// launchFirstProcess learns the revision of a stdio server. The process is that
// of setup's user, since another's environment may need what setup captures.
func (l *Lease) launchFirstProcess(ctx context.Context, s *server) (err error) {
	p := l.pool
	user, vars := l.firstUser, p.scopeOf(l.Part, s.scope).ForAttempt(l.Row.Vars)
	// The handshake needs only to know that there are answers, so errors wait for the test.
	s.client, _ = FillClient(l.Test.Client, p.as(user, vars))
	if own := p.suite.Own; len(own.Setup) > 0 && !l.noSetup {
		vars = s.scope
		if user, err = p.profile.Users.Named(cmp.Or(own.Setup[0].FixedAs(), own.Defaults.As), vars); err != nil {
			return err
		}
	}
	first, err := p.open(ctx, s, user, vars, l.Revision, s.client)
	if err != nil {
		return err
	}
	s.handshake = l.handshakeOn(first.Revision)
	s.sessions[sessionKey{s.handshake, user, p.inputs(user, vars)}] = first
	return nil
}
