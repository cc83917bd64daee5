package conformance

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	// maxIssuers is how many of a server's authorization servers are checked.
	maxIssuers = 3
	noOAuth    = "the server has no OAuth metadata"
)

var (
	authResource = &rule{
		id: "protocol.auth-resource", severity: must, page: authDiscoveryPage, revisions: withResourceMetadata, transports: overHTTP, ownConnection: true,
		summary: "The resource in the protected resource metadata is missing, or is neither the server's URL nor a prefix of it.",
		reason:  "Clients refuse such metadata, or get a token for another resource.",
		fix:     "Set resource to the URL that clients connect to.",
	}
	authServerMetadata = &rule{
		id: "protocol.auth-server-metadata", severity: must, page: authDiscoveryPage, revisions: withOAuth, transports: overHTTP, ownConnection: true,
		summary: "An authorization server has no metadata, or its metadata names another issuer, no token endpoint, or an endpoint without TLS off loopback.",
		reason:  "Clients cannot find where to sign in, or must refuse to.",
		fix:     "List the issuer exactly as its own metadata spells it, and serve that metadata and each endpoint over https.",
	}
	authPKCE = &rule{
		id: "protocol.auth-pkce", severity: must, page: "basic/authorization/security-considerations", revisions: withOAuth, transports: overHTTP, ownConnection: true,
		summary: "An authorization server's code_challenge_methods_supported lacks S256. Before 2025-11-25, leaving the field out is a warning.",
		reason:  "Clients must refuse to sign in without it.",
		fix:     "Support PKCE with S256, and list it in the authorization server's metadata.",
	}
)

// A document is the outcome of looking for metadata at some addresses.
type document struct {
	// fields is nil if none was found.
	fields  map[string]any
	address *url.URL
	// evidence is the last response.
	evidence []string
	// unreadable says why an address could not be read, so that a document may exist after all.
	unreadable string
}

// findDocument returns the first JSON object that has one of the keys. The client
// has no credentials, and applies the run's network policy to every address.
func (p *probe) findDocument(s *signIn, addresses []*url.URL, keys ...string) document {
	ctx, cancel := session.WithTimeout(p.ctx, p.run.limits.Timeout)
	defer cancel()
	var d document
	for _, address := range addresses {
		header := http.Header{"Accept": {"application/json"}, "Connection": {"close"}}
		head, err := wire.Fetch(ctx, s.anonymous, httpclient.Request{Method: http.MethodGet, URL: address, Header: header})
		if err != nil {
			d.unreadable = err.Error()
			continue
		}
		sent := "sent: GET " + wire.Excerpt([]byte(httpclient.Origin(address)+address.EscapedPath()))
		d.address, d.evidence = address, append([]string{sent}, describeHead(head)...)
		value, err := jsonvalue.Decode(head.Body)
		cutShort := err != nil && bytes.HasPrefix(head.Body, []byte("{")) && !bytes.HasSuffix(bytes.TrimSpace(head.Body), []byte("}"))
		switch {
		case head.OK() && slices.ContainsFunc(keys, func(key string) bool { return jsonvalue.Get(value, key) != nil }):
			d.fields, d.unreadable = jsonvalue.Object(value), ""
			return d
		case inconclusive(head) && head.Status != http.StatusUnauthorized:
			d.unreadable = "it got " + head.String()
		case head.OK() && cutShort:
			d.unreadable = "it did not arrive whole"
		}
	}
	return d
}

// ownIssuerAddress is where 2025-03-26 has the authorization server's metadata.
func ownIssuerAddress(target *url.URL) []*url.URL {
	return oauth.IssuerAddresses(&url.URL{Scheme: target.Scheme, Host: target.Host})[:1]
}

// checkChallenge follows a refusal to the protected resource metadata, as a host does.
func (p *probe) checkChallenge(s *signIn) {
	head, target := s.refusal.head, s.anonymous.Target()
	header := strings.Join(head.Header.Values("WWW-Authenticate"), ", ")
	evidence := []string{"received: " + head.String() + ", WWW-Authenticate: " + cmp.Or(wire.Excerpt([]byte(header)), "none")}
	var hasBearer bool
	s.bearer, hasBearer = httpclient.BearerChallenge(head.Header)

	addresses := oauth.ResourceAddresses(target)
	named, err := httpclient.ParseTarget(s.bearer["resource_metadata"])
	if err == nil {
		named.User = nil
		addresses = []*url.URL{named}
	}
	malformed := named == nil && strings.Contains(header, "resource_metadata")
	s.resource = p.findDocument(s, addresses, "resource", "authorization_servers")
	found := s.resource.fields != nil
	s.usesOAuth = found || named != nil || malformed || p.findDocument(s, ownIssuerAddress(target), "issuer").fields != nil

	switch {
	case !s.usesOAuth && hasBearer:
		p.report(advisory, "Server asks for a bearer token but has no OAuth metadata, so hosts cannot sign in by themselves", evidence...)
	case !s.usesOAuth:
		p.skip(noOAuth)
	case head.Status != http.StatusUnauthorized && !hasBearer && head.Status != http.StatusForbidden:
		// A gateway may have missed one of the test's other headers.
		p.undecided("a request without credentials got %s", head)
	case head.Status != http.StatusUnauthorized:
		p.fail("Server refused a request without a token with another status than 401", evidence...)
	case !withResourceMetadata.has(p.revision):
	case malformed:
		p.report(warningIf(found), "The server's challenge has no resource_metadata that is a quoted, absolute URL", evidence...)
	case !found && s.resource.unreadable != "":
		p.undecided("its metadata could not be read: %s", s.resource.unreadable)
	case !found && named != nil:
		p.fail("The resource_metadata URL of the server's challenge does not serve metadata", append(evidence, s.resource.evidence...)...)
	case !found:
		// With no session, the server may turn out to speak only 2025-03-26.
		p.report(warningIf(p.run.newest == ""), "Server uses OAuth but has no protected resource metadata", append(evidence, s.resource.evidence...)...)
	case len(jsonvalue.Strings(s.resource.fields, "authorization_servers")) == 0:
		p.fail("The server's OAuth metadata names no authorization server", s.resource.evidence...)
	case named == nil && slices.Contains(p.run.offered, revision.V20250618):
		p.report(warningIf(p.revision > revision.V20250618), "The server's 401 does not name its resource_metadata, as 2025-06-18 requires", evidence...)
	}
}

func (p *probe) checkResource(s *signIn) {
	if s.resource.fields == nil || !withResourceMetadata.has(p.revision) {
		p.skip("the server has no protected resource metadata")
		return
	}
	target := s.anonymous.Target()
	resource, err := httpclient.ParseTarget(jsonvalue.String(s.resource.fields, "resource"))
	evidence := []string{"resource: " + showField(s.resource.fields, "resource"), "the server: " + httpclient.Origin(target) + target.EscapedPath()}
	switch {
	case err != nil || resource.Fragment != "":
		p.fail("The resource in the server's OAuth metadata is not an absolute URL without a fragment", evidence...)
	case oauth.Covers(resource, target):
	case !oauth.SameServer(s.resource.address, target) && oauth.SameServer(s.resource.address, resource):
		p.undecided("the server calls itself %s, and may have been reached through a proxy", httpclient.Origin(resource))
	default:
		p.fail("The server's OAuth metadata is for another resource", evidence...)
	}
}

func (p *probe) checkIssuers(s *signIn) {
	issuers := jsonvalue.Strings(s.resource.fields, "authorization_servers")
	if s.usesOAuth && !withResourceMetadata.has(p.revision) && len(issuers) == 0 {
		issuers = []string{""}
	}
	if len(issuers) == 0 {
		for _, r := range []*rule{authServerMetadata, authPKCE} {
			p.alsoCheck(r, func(p *probe) { p.skip("the server names no authorization server") })
		}
	}
	for _, issuer := range issuers[:min(len(issuers), maxIssuers)] {
		var metadata document
		p.alsoCheck(authServerMetadata, func(p *probe) { metadata = p.checkIssuer(s, issuer) })
		p.alsoCheck(authPKCE, func(p *probe) { p.checkPKCE(metadata) })
	}
}

// checkIssuer returns an authorization server's metadata. The empty issuer is
// the one at the server's own origin, where 2025-03-26 has it.
func (p *probe) checkIssuer(s *signIn, issuer string) document {
	addresses := ownIssuerAddress(s.anonymous.Target())
	if issuer != "" || withResourceMetadata.has(p.revision) {
		base, err := httpclient.ParseTarget(issuer)
		if err != nil || lacksTLS(issuer) {
			p.fail("An authorization server is not named by an https URL", "authorization_servers: "+jsonvalue.Show(issuer))
			return document{}
		}
		addresses = oauth.IssuerAddresses(base)
	}
	d := p.findDocument(s, addresses, "issuer", "token_endpoint")
	switch own := jsonvalue.String(d.fields, "issuer"); {
	case d.fields == nil && (d.unreadable != "" || issuer == ""):
		p.undecided("an authorization server's metadata could not be read: %s", cmp.Or(d.unreadable, "there is none"))
	case d.fields == nil:
		p.fail("An authorization server publishes no metadata", d.evidence...)
	case issuer != "" && !oauth.SameIssuer(own, issuer):
		p.fail("An authorization server's metadata names another issuer", "issuer: want "+jsonvalue.Show(issuer)+", got "+showField(d.fields, "issuer"))
	case jsonvalue.String(d.fields, "token_endpoint") == "":
		p.fail("An authorization server's metadata has no token_endpoint", d.evidence...)
	}
	for _, key := range []string{"authorization_endpoint", "token_endpoint", "registration_endpoint"} {
		if lacksTLS(jsonvalue.String(d.fields, key)) {
			p.fail("An authorization server has an endpoint without TLS", key+": "+showField(d.fields, key))
		}
	}
	return d
}

func lacksTLS(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Scheme == "http" && !httpclient.IsLocalHost(parsed.Hostname())
}

func (p *probe) checkPKCE(d document) {
	const key = "code_challenge_methods_supported"
	grants := jsonvalue.Strings(d.fields, "grant_types_supported")
	switch {
	case d.fields == nil:
		p.undecided("an authorization server's metadata could not be read")
	case d.fields["authorization_endpoint"] == nil || len(grants) > 0 && !slices.Contains(grants, "authorization_code"):
		p.skip("the authorization server has no authorization code flow")
	case !slices.Contains(jsonvalue.Strings(d.fields, key), "S256"):
		severity := warningIf(d.fields[key] == nil && p.revision < revision.V20251125)
		p.report(severity, "An authorization server does not offer PKCE with S256", d.evidence[0], key+": "+showField(d.fields, key))
	}
}
