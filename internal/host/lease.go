package host

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
)

// Want says what a lease is for.
type Want struct {
	Test     *suite.Test
	Part     *suite.Part
	Row      suite.Row
	Revision revision.Revision
}

// A Lease is one attempt's use of a server. It starts nothing until it is asked
// to, and must be released. The errors of its methods are for Report.
type Lease struct {
	Want
	// User is the one that the test runs as, known once it has started. It is
	// empty for the server's own credentials.
	User string
	// Protocol is the revision of the first session that it handed out.
	Protocol revision.Revision
	// Limits, if set, bound each request on its sessions.
	Limits *session.Limits
	// Cleanup is the steps that Release runs, by default the test's.
	Cleanup []*suite.Step
	// CheckAnswers makes Release report the answers of the test's own client that nobody asked for.
	CheckAnswers bool
	// TraceID, if set, is sent with the requests of cleanup, which has a context of its own.
	TraceID string

	pool  *Pool
	found *finding.Set
	// fresh means that no other test gets its sessions, or over stdio its server.
	fresh bool
	// ranCommand is set once a step has run one.
	ranCommand bool
	// noSetup is set by WithoutSetup.
	noSetup   bool
	rowValues string
	// firstUser is the user of the first step, or else the test's. A test whose steps
	// all name one then needs no process with the server's own credentials.
	firstUser string

	server   *server
	scope    *scope.Scope
	sessions []userSession
}

type userSession struct {
	user string
	*step.Session
}

// Lease returns a lease that adds to found whatever it observes on the way.
func (p *Pool) Lease(w Want, found *finding.Set) *Lease {
	mode := w.Test.Session
	return &Lease{Want: w, Cleanup: w.Test.Cleanup, pool: p, found: found, fresh: mode == suite.Fresh || mode == "" && !p.isStdio()}
}

// WithoutSetup returns another lease, for a look at what the server declares. It
// takes a running server or starts one with no setup, and drops what it observes.
func (l *Lease) WithoutSetup() *Lease {
	other := l.pool.Lease(l.Want, l.found.Empty())
	other.noSetup, other.Cleanup, other.fresh = true, nil, other.fresh || !l.IsStdio()
	other.TraceID = l.TraceID
	return other
}

// Session returns the attempt's one session as a user, and opens it if need be.
// The empty user is the test's own.
func (l *Lease) Session(ctx context.Context, user string) (*step.Session, error) {
	if err := l.Start(ctx); err != nil {
		return nil, err
	}
	user = cmp.Or(user, l.User)
	for _, held := range l.sessions {
		if held.user == user {
			return held.Session, nil
		}
	}
	// An answer may need a capture of setup.
	client, err := FillClient(l.Test.Client, l.Scope())
	if err != nil && !l.noSetup {
		return nil, l.failure(err)
	}
	sess, err := l.connect(ctx, user, client)
	if err != nil {
		l.stopIfDead()
		return nil, l.failure(err)
	}
	l.sessions = append(l.sessions, userSession{user, sess})
	sess.SetClient(client)
	if err := sess.Gone(ctx); err != nil {
		return nil, l.failure(err)
	}
	sess.Limits, l.Protocol = l.Limits, cmp.Or(l.Protocol, sess.Revision)
	l.add(sess.Opening)
	return sess, nil
}

func (l *Lease) connect(ctx context.Context, user string, client session.Client) (*step.Session, error) {
	p, s := l.pool, l.server
	if l.IsStdio() {
		return p.processOf(ctx, s, user, l.scope)
	}
	key := sessionKey{user: user}
	if !l.fresh {
		key.handshake, key.inputs = l.handshake(), p.inputs(user, l.scope)
		if shared := s.sessions[key]; shared != nil {
			return shared, nil
		}
	}
	ctx, cancel := session.WithTimeout(ctx, step.Timeout(l.Test.Timeout))
	defer cancel()
	opened, err := p.open(ctx, s, user, l.scope, l.Revision, client)
	if err != nil || l.fresh {
		return opened, err
	}
	// Newest may turn out to be a revision that has a session already.
	key.handshake = l.handshakeOn(opened.Revision)
	if s.sessions[key] == nil {
		s.sessions[key] = opened
	} else {
		opened.Close(ctx)
	}
	return s.sessions[key], nil
}

// Open opens a further session as a user, whose traffic nobody judges. The caller closes it.
func (l *Lease) Open(ctx context.Context, user string) (*session.Session, error) {
	endpoint, err := l.pool.endpoint(l.server, cmp.Or(user, l.User), l.scope)
	if err != nil {
		return nil, err
	}
	endpoint.Observe = nil
	if !l.IsStdio() { // A process has its startTimeout.
		var cancel context.CancelFunc
		ctx, cancel = session.WithTimeout(ctx, step.Timeout(l.Test.Timeout))
		defer cancel()
	}
	return session.Open(ctx, endpoint, cmp.Or(l.Protocol, l.Revision), session.Client{})
}

// NewRunner returns a runner of steps on the lease's sessions. The lease must have started.
func (l *Lease) NewRunner(found *finding.Set) *step.Runner {
	return &step.Runner{Host: l, Users: l.pool.profile.Users, User: l.User, Scope: l.Scope(), Findings: found, Goldens: l.Goldens(), Timeout: l.Test.Timeout}
}

// add adds findings that have no better place than the test's name.
func (l *Lease) add(findings []finding.Finding) {
	l.found.Add(step.LocateAll(findings, l.Test.Pos)...)
}

// handshake is that of the sessions which the attempt could share.
func (l *Lease) handshake() handshake {
	return l.handshakeOn(cmp.Or(l.Revision, l.pool.newest))
}

func (l *Lease) handshakeOn(r revision.Revision) handshake {
	c := l.Test.Client
	if r.Modern() || c == nil {
		return handshake{revision: r}
	}
	told := fmt.Append(nil, c.Roots != nil, len(c.Elicitation) > 0, len(c.Sampling) > 0)
	for _, root := range c.Roots {
		told = fmt.Append(told, "\n", root.Node.Text)
		if len(root.Uses()) > 0 {
			told = fmt.Append(told, "\n", l.Row.Label)
		}
	}
	return handshake{r, string(told)}
}
