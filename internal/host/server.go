package host

import (
	"context"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host/launch"
	"github.com/mcpspec/mcpspec/internal/host/stub"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
	"github.com/mcpspec/mcpspec/internal/sys/process"
)

// A server is one running server with its workspace: a stdio process for each
// user, or whatever answers at the URL. The suite's setup and cleanup run once on each.
type server struct {
	*instance
	// sessions stay open between tests.
	sessions map[sessionKey]*step.Session
	// handshake and client are those of every stdio process.
	handshake handshake
	client    session.Client
	// reached is set once a session has opened, and pin is the revision that it asked for.
	reached bool
	pin     revision.Revision
	// ranCommand is set once a step has run one, which may leave something to clean up.
	ranCommand bool
	// unusable means that a used file's setup or cleanup left it unfit for a test.
	unusable bool
	// lastTest is charged with what is observed only as the sessions close.
	lastTest *Lease
}

// An instance is a server apart from its sessions. Forks at a URL share it, and only read it.
type instance struct {
	workspace launch.Workspace
	// stubs is nil if the suite has none. routes are those that it started with.
	stubs  *stub.Set
	routes []*stub.Route
	// process is set where we start a server at a URL.
	process *process.Process
	// rowValues are those of the row that its command or files were filled in from.
	rowValues string
	// scope is that of the command, and of the suite's setup and cleanup.
	scope *scope.Scope
	// isSetUp means that the suite's cleanup is due.
	isSetUp bool
	// part is the used file whose setup has run, and partScope its scope.
	part      *suite.Part
	partScope *scope.Scope
}

// A handshake is what a session is opened with and cannot change.
type handshake struct {
	revision revision.Revision
	// client is what a legacy server is told of the client's capabilities and roots.
	client string
}

// A sessionKey says which tests can share a session.
type sessionKey struct {
	handshake
	user string
	// inputs are the rows' values and captures that went into its address and credentials.
	inputs string
}

func (s *server) hasDied() bool { return s.process != nil && s.process.ExitsWithin(0) }

// newServer prepares a workspace and, for a server at a URL, starts its process.
// The row, which may be nil, is what they read. It returns the server even with
// an error, to be stopped.
func (p *Pool) newServer(ctx context.Context, row suite.Vars) (*server, error) {
	s := &server{instance: &instance{stubs: stub.NewSet(p.suite, p.Recorder.Stub)}, sessions: map[sessionKey]*step.Session{}}
	s.scope = p.scopeOf(p.suite.Own, scope.Root(&s.workspace, p.suite.Env, p.suite.Secrets).WithStubs(s.stubs.Addresses))
	if row != nil {
		s.scope = s.scope.ForAttempt(row)
	}
	if err := p.startStubs(s); err != nil {
		return s, err
	}
	launcher, given := p.launchers[""], p.profile.Server
	for _, part := range p.suite.Used {
		if err := launcher.Prepare(ctx, part.Workspace, &s.workspace, p.scopeOf(part, s.scope), part.Dir); err != nil {
			return s, launch.Explain(err)
		}
	}
	err := launcher.Prepare(ctx, given.Workspace, &s.workspace, s.scope, p.suite.Own.Dir)
	if err == nil && given.URL != nil && len(given.Command) > 0 {
		s.process, err = launcher.Host(ctx, s.scope)
	}
	return s, launch.Explain(err)
}

// stop runs the cleanup that is due on a server, ends it and deletes its files.
// It leaves alone one that the pool does not own, or owns no longer.
func (p *Pool) stop(s *server, found *finding.Set) {
	i := slices.Index(p.servers, s)
	if i < 0 {
		return
	}
	p.servers = slices.Delete(p.servers, i, i+1)
	p.leavePart(s, found)
	if s.isSetUp && (s.reached || s.ranCommand) {
		p.tearDown(s, p.suite.Own, s.scope, found)
	}
	for _, sess := range s.sessions {
		sess.Close(p.cleaning)
		if s.lastTest != nil {
			s.lastTest.add(sess.Findings())
		}
	}
	if s.process != nil {
		s.process.Terminate()
	}
	p.remove(s, found)
}

// remove stops the stubs of a server whose processes have ended, and deletes its files.
func (p *Pool) remove(s *server, found *finding.Set) {
	s.stubs.Close()
	found.Add(step.LocateAll(s.stubs.Unmatched(p.suite.Secrets), p.profile.Server.Pos)...)
	removeWorkspace(&s.workspace, found)
}

func removeWorkspace(w *launch.Workspace, found *finding.Set) {
	if err := w.Remove(); err != nil {
		found.Add(step.CleanupRule.Newf("The temporary folder could not be deleted: %v", err))
	}
}

// scopeFor has the variables of a part on a server, and what its setup captured.
func (p *Pool) scopeFor(s *server, part *suite.Part) *scope.Scope {
	switch part {
	case p.suite.Own:
		return s.scope
	case s.part:
		return s.partScope
	default:
		return p.scopeOf(part, s.scope)
	}
}
