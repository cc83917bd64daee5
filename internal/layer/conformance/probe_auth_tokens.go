package conformance

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

// foreignResource is the audience of a token that the server must refuse. Nothing is sent to it.
const foreignResource = foreignOrigin + "/mcp"

var (
	authTokenValidated = &rule{
		id: "protocol.auth-token-validated", severity: must, page: authPage, revisions: withOAuth, transports: overHTTP, ownConnection: true,
		summary: "A server that refuses a request with no token serves one with a made-up token. It is a warning where the server has no OAuth metadata.",
		reason:  "Anyone can then sign in, as anyone.",
		fix:     "Verify each token's signature, or look it up at its issuer, before serving a request.",
	}
	authInvalidToken = &rule{
		id: "protocol.auth-invalid-token", severity: must, page: authPage, revisions: withOAuth, transports: overHTTP, ownConnection: true,
		summary: "A server that uses OAuth refuses an invalid token with another status than 401.",
		reason:  "Only 401 makes a host refresh its token or sign in again.",
		fix:     `Answer an invalid or expired token with 401 and WWW-Authenticate: Bearer error="invalid_token".`,
	}
	authAudience = &rule{
		id: "protocol.auth-audience", severity: must, page: authPage, revisions: withResourceMetadata, transports: overHTTP, ownConnection: true,
		summary: "A token that the server's issuer made for another resource is accepted. It needs auth.oauth.",
		reason:  "Any other service that gets a user's token can then use this server as that user.",
		fix:     "Refuse a token whose audience is not this server.",
	}
)

type madeUpToken struct{ description, value string }

// madeUpTokens has JWTs with the right claims, for a server that decodes and does not verify.
func (s *signIn) madeUpTokens() []madeUpToken {
	tokens := []madeUpToken{{"a made-up token", "mcpspec-made-up-token"}}
	if !s.usesOAuth {
		return tokens
	}
	now := time.Now().Unix()
	claims := map[string]any{"sub": "mcpspec", "client_id": "mcpspec", "iat": now, "exp": now + 600, "aud": s.resource.fields["resource"], "scope": s.scope()}
	if issuers := jsonvalue.Strings(s.resource.fields, "authorization_servers"); len(issuers) > 0 {
		claims["iss"] = issuers[0]
	}
	payload, _ := json.Marshal(claims) // It is made of JSON values.
	encode := base64.RawURLEncoding.EncodeToString
	jwt := func(algorithm string, signature []byte) string {
		return encode([]byte(`{"alg":"`+algorithm+`","typ":"JWT"}`)) + "." + encode(payload) + "." + encode(signature)
	}
	return append(tokens,
		madeUpToken{"a JWT with a made-up signature", jwt("RS256", make([]byte, 256))},
		madeUpToken{"a JWT with no signature", jwt("none", nil)},
	)
}

// scope is the one that a host would ask for.
func (s *signIn) scope() string {
	return cmp.Or(s.bearer["scope"], strings.Join(jsonvalue.Strings(s.resource.fields, "scopes_supported"), " "))
}

// sendToken repeats, with a token, the request that was refused without one.
func (p *probe) sendToken(s *signIn, token string) answer {
	handshake, list := p.connectWith(s.anonymous.WithToken(token))
	if list.request != nil && (s.atList || list.status() == http.StatusUnauthorized) {
		return list
	}
	return handshake
}

func tokenEvidence(description string, a answer) []string {
	return append([]string{"sent: " + a.request.Method + " with " + description}, a.evidence()[1:]...)
}

func (p *probe) checkMadeUpTokens(s *signIn) {
	for _, token := range s.madeUpTokens() {
		a := p.sendToken(s, token.value)
		p.alsoCheck(authTokenValidated, func(p *probe) {
			if a.succeeded() {
				// Without OAuth, the token may be a key that tools pass on to an API.
				p.report(warningIf(!s.usesOAuth), "Server accepted "+token.description, tokenEvidence(token.description, a)...)
			} else if a.head == nil || a.throttled() {
				p.undecided("%s was neither served nor refused", token.description)
			}
		})
		if a.succeeded() {
			return
		}
		p.alsoCheck(authInvalidToken, func(p *probe) { p.checkTokenStatus(s, token, a) })
	}
}

func (p *probe) checkTokenStatus(s *signIn, token madeUpToken, a answer) {
	report := func(severity finding.Severity) {
		p.report(severity, fmt.Sprintf("Server answered an invalid token with HTTP %d, not 401", a.head.Status), tokenEvidence(token.description, a)...)
	}
	switch status := a.status(); {
	case !s.usesOAuth:
		p.skip(noOAuth)
	case status == http.StatusUnauthorized:
	case status == 0, a.throttled(), status > http.StatusInternalServerError, s.refusal.status() != http.StatusUnauthorized:
		p.undecided("%s got no clear answer", token.description)
	case status != http.StatusInternalServerError:
		report(must)
	case p.sendToken(s, token.value).status() != status:
		p.undecided("%s got HTTP 500 only once", token.description)
	default:
		// Unless a valid token works, the issuer may be down.
		valid, _ := p.connectWith(p.run.server.HTTP)
		report(warningIf(!valid.succeeded()))
	}
}

// checkAudience needs a JWT that names another audience. An opaque token proves
// nothing, as the issuer may have ignored the resource parameter.
func (p *probe) checkAudience(s *signIn) {
	if !s.usesOAuth || !withResourceMetadata.has(p.revision) {
		p.skip(noOAuth)
		return
	}
	ctx, cancel := session.WithTimeout(p.ctx, p.run.limits.Timeout)
	defer cancel()
	token, err := p.run.server.HTTP.TokenFor(ctx, foreignResource, s.scope())
	audience := audienceOf(token)
	switch {
	case errors.Is(err, httpclient.ErrNoOAuth):
		p.skip("getting a token for another resource needs auth.oauth")
	case err != nil:
		p.skip("the issuer gave no token for another resource")
	case !slices.Equal(audience, []string{foreignResource}):
		p.skip("the issuer's token does not say that it is only for another resource")
	default:
		const description = "a token whose audience is " + foreignResource
		if a := p.sendToken(s, token); a.succeeded() {
			p.fail("Server accepted a token for another resource", tokenEvidence(description, a)...)
		} else if !isRefusal(a.head) {
			p.undecided("%s was neither served nor refused", description)
		}
	}
}

// audienceOf reads the aud claim of a JWT. It returns nil for any other token.
func audienceOf(token string) []string {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return nil
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1]) // What does not decode has no claims.
	claims, _ := jsonvalue.Decode(payload)
	if one := jsonvalue.String(claims, "aud"); one != "" {
		return []string{one}
	}
	return jsonvalue.Strings(claims, "aud")
}
