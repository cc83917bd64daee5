package conformance

import (
	"context"
	"net/http"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	authPage          = "basic/authorization/index"
	authDiscoveryPage = "basic/authorization/authorization-server-discovery"
)

var (
	// withOAuth is the revisions that specify authorization, and
	// withResourceMetadata those that require protected resource metadata.
	withOAuth            = span{first: revision.V20250326}
	withResourceMetadata = span{first: revision.V20250618}
)

var authDiscovery = &rule{
	id: "protocol.auth-discovery", severity: must, page: authDiscoveryPage, revisions: withOAuth, transports: overHTTP, ownConnection: true,
	summary: "A server that uses OAuth does not lead a client without a token to its authorization server. A bearer token with no OAuth is a note.",
	reason:  "Hosts sign in by following the 401 to the protected resource metadata.",
	fix:     "Answer 401 with WWW-Authenticate: Bearer resource_metadata=\"URL\", and serve JSON with authorization_servers there.",
	probe:   probeAuth,
}

// A signIn is what a client without credentials can learn about how to sign in.
type signIn struct {
	anonymous *httpclient.Client
	// refusal is the answer to a request without credentials. atList is set if
	// the handshake is open to all, and only a list was refused.
	refusal answer
	atList  bool
	// bearer holds the parameters of the Bearer challenge.
	bearer map[string]string
	// resource is the protected resource metadata, if any.
	resource document
	// usesOAuth is set if the server publishes or names OAuth metadata.
	usesOAuth bool
}

// probeAuth checks every rule about signing in, as they build on one discovery.
func probeAuth(p *probe) {
	s := &signIn{anonymous: p.run.server.HTTP.Anonymous()}
	handshake, list := p.connectWith(s.anonymous)
	s.refusal = handshake
	if list.status() == http.StatusUnauthorized || list.status() == http.StatusForbidden {
		s.refusal, s.atList = list, true
	}
	switch head := s.refusal.head; {
	case head == nil:
		p.recordForAuthRules(func(p *probe) { p.undecided("a request without credentials got no response") })
	case head.OK():
		p.recordForAuthRules(func(p *probe) { p.skip("the server asks for no token") })
	case head.Status == http.StatusTooManyRequests || head.Status >= http.StatusInternalServerError:
		p.recordForAuthRules(func(p *probe) { p.undecided("a request without credentials got %s", head) })
	default:
		p.checkChallenge(s)
		p.alsoCheck(authResource, func(p *probe) { p.checkResource(s) })
		p.checkIssuers(s)
		p.checkMadeUpTokens(s)
		p.alsoCheck(authAudience, func(p *probe) { p.checkAudience(s) })
	}
}

// recordForAuthRules gives every rule about signing in the same outcome.
func (p *probe) recordForAuthRules(outcome func(*probe)) {
	outcome(p)
	for _, r := range []*rule{authResource, authServerMetadata, authPKCE, authTokenValidated, authInvalidToken, authAudience} {
		p.alsoCheck(r, outcome)
	}
}

// connectWith does a handshake with other credentials than the test's and, if
// that succeeds, asks for a list.
func (p *probe) connectWith(client *httpclient.Client) (handshake, list answer) {
	ctx, cancel := session.WithTimeout(p.ctx, p.run.limits.Timeout)
	defer cancel()
	s, err := session.Dial(ctx, session.Server{Transport: session.HTTP, HTTP: client}, session.Client{})
	if err != nil {
		return answer{err: err}, list
	}
	defer s.Close(ctx)
	s.Conn.SetHeader("Connection", "close") // A server with one thread serves one connection at a time.
	handshake = handshakeOn(ctx, s, p.revision)
	if handshake.hasCode(wire.CodeUnsupportedVersion) {
		handshake = handshakeOn(ctx, s, revision.Latest) // Without a session, the revision was a guess.
	}
	identity := session.Identity{Capabilities: jsonvalue.Object(handshake.result(), "capabilities")}
	for _, l := range mainLists() {
		if identity.Declares(l.Capability) {
			return handshake, call(ctx, s, s.Request(l.Method, nil))
		}
	}
	return handshake, list
}

func handshakeOn(ctx context.Context, s *session.Session, rev revision.Revision) answer {
	if rev.Modern() {
		s.Revision = rev
		return call(ctx, s, s.Request(session.Discover, nil))
	}
	a := call(ctx, s, s.Initialize(rev))
	if a.succeeded() && s.Agree(a.reply) == nil {
		_, _ = s.Conn.Notify(ctx, &wire.Request{Method: "notifications/initialized"}) // The next request shows any failure.
	}
	return a
}
