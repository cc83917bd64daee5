package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/secret"
)

// Credentials get tokens with no browser: by RefreshToken if there is one, and
// otherwise by the client credentials grant.
type Credentials struct {
	// Issuer is the only authorization server that is used, whichever the server names.
	Issuer                 string
	ClientID, ClientSecret string
	// Scope, if not empty, is asked for in place of what the server names, and is never widened.
	Scope        string
	Audience     string
	RefreshToken string
}

// FromCredentials returns a source of tokens for a server.
func FromCredentials(server *httpclient.Client, c Credentials, rotated *RefreshTokens, secrets *secret.Masker) (*Source, error) {
	issuer, err := httpclient.ParseTarget(c.Issuer)
	if err != nil {
		return nil, fmt.Errorf("the OAuth issuer %q is not an absolute http(s) URL", c.Issuer)
	}
	return newSource(&credentialsGrant{Credentials: c, server: server, issuer: issuer, rotated: rotated, secrets: secrets}, secrets), nil
}

type credentialsGrant struct {
	Credentials
	server  *httpclient.Client
	issuer  *url.URL
	rotated *RefreshTokens
	secrets *secret.Masker

	// endpoint is nil until discovery has found it.
	endpoint *tokenEndpoint
	scopes   []string
	// denied holds each wider set of scopes that the issuer has refused.
	denied []string
}

func (g *credentialsGrant) next(ctx context.Context, current Token, refusal *httpclient.Refusal) (Token, error) {
	switch {
	case g.endpoint == nil:
		if err := g.discover(ctx, refusal); err != nil || g.endpoint == nil {
			return Token{}, err
		}
	case refusal != nil && refusal.Status == http.StatusForbidden:
		return g.stepUp(ctx, current, refusal)
	case !wantsNewToken(refusal):
		return current, nil
	}
	if g.RefreshToken != "" {
		return g.refresh(ctx, refusal)
	}
	return g.endpoint.request(ctx, g.form(g.scopes))
}

// discover finds no endpoint for a server that neither asks for a token nor has
// OAuth metadata, such as a local copy with sign-in turned off.
func (g *credentialsGrant) discover(ctx context.Context, refusal *httpclient.Refusal) error {
	d := discovery{server: g.server, pinned: g.issuer, endpoint: g.server.Target(), refusal: refusal}
	if refusal == nil {
		if err := d.askServer(ctx); err != nil {
			return err
		}
	}
	resource, err := d.resource(ctx)
	switch {
	case errors.Is(err, errNotFound) && d.refusal == nil:
		return nil // A 401 starts discovery again.
	case err != nil:
		// The user has named the issuer, and the token will be for this server alone.
		resource = d.defaultResource(g.Issuer)
	case !slices.ContainsFunc(resource.AuthorizationServers, func(named string) bool { return SameIssuer(named, g.Issuer) }):
		return notPinned(strings.Join(resource.AuthorizationServers, ", "), g.issuer)
	}
	metadata, err := d.issuer(ctx, g.issuer)
	if errors.Is(err, errNotFound) {
		metadata = &oauthex.AuthServerMeta{TokenEndpoint: g.issuer.JoinPath("token").String()}
	} else if err != nil {
		return err
	}
	client := Client{ID: g.ClientID, Secret: g.ClientSecret, AuthMethod: authMethod(metadata.TokenEndpointAuthMethodsSupported)}
	g.endpoint = &tokenEndpoint{g.server, g.secrets, metadata.TokenEndpoint, client, resource.Resource}
	g.scopes = strings.Fields(g.Scope)
	if g.mayWiden() {
		g.scopes = d.scopes(resource)
	}
	return nil
}

// mayWiden reports whether we may ask for more scopes. A suite that names its scopes may
// be testing what they do not allow, and a refresh token cannot gain any.
func (g *credentialsGrant) mayWiden() bool { return g.Scope == "" && g.RefreshToken == "" }

func (g *credentialsGrant) form(scopes []string) url.Values {
	form := url.Values{}
	if len(scopes) > 0 {
		form.Set("scope", strings.Join(scopes, " "))
	}
	if g.Audience != "" {
		form.Set("audience", g.Audience)
	}
	return form
}

// stepUp asks for the scopes that a 403 names, beside those that we have. If the
// issuer says no, the 403 stands.
func (g *credentialsGrant) stepUp(ctx context.Context, current Token, refusal *httpclient.Refusal) (Token, error) {
	had := union(g.scopes, current.Scopes)
	wider := union(had, refusal.Scopes())
	if !g.mayWiden() || len(wider) == len(had) || slices.Contains(g.denied, strings.Join(wider, " ")) {
		return current, nil
	}
	token, err := g.endpoint.request(ctx, g.form(wider))
	if _, denied := errors.AsType[grantError](err); denied {
		g.denied = append(g.denied, strings.Join(wider, " "))
		return current, nil
	}
	if err == nil {
		g.scopes = wider
	}
	return token, err
}

func (g *credentialsGrant) advice(_ Token, refusal *httpclient.Refusal) []string {
	switch {
	case refusal.Status != http.StatusForbidden || len(refusal.Scopes()) == 0:
		return nil
	case g.RefreshToken != "":
		return []string{"a refresh token cannot gain scopes; get one that has those which the server names"}
	case g.Scope != "":
		return []string{"oauth.scopes is never widened; add those that the server names, or leave the key out"}
	default:
		return []string{"asking the issuer for those scopes did not help"}
	}
}

// TokenFor implements httpclient.TokenSource. It cannot be done with an audience,
// which would make the token one for this server.
func (s *Source) TokenFor(ctx context.Context, resource, scope string) (string, error) {
	g, ok := s.grant.(*credentialsGrant)
	if !ok || g.RefreshToken != "" || g.Audience != "" {
		return "", httpclient.ErrNoOAuth
	}
	if _, err := s.Token(ctx, nil); err != nil {
		return "", err
	}
	if err := s.renewing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer s.renewing.Release(1)
	if g.endpoint == nil {
		return "", httpclient.ErrNoOAuth
	}
	other := *g.endpoint
	other.resource = resource
	token, err := other.request(ctx, g.form(strings.Fields(scope)))
	return token.Access, err
}

// RefreshTokens remembers what has replaced each refresh token that suites give,
// since an issuer may take each only once. The zero value is ready for use.
type RefreshTokens struct {
	// chains holds a *refreshChain for each issuer, client and given token.
	chains sync.Map
}

type refreshChain struct {
	mu     sync.Mutex
	latest string
	// tokens has the access token for each resource, audience and scope.
	tokens map[[3]string]Token
}

func (g *credentialsGrant) refresh(ctx context.Context, refusal *httpclient.Refusal) (Token, error) {
	shared, _ := g.rotated.chains.LoadOrStore([3]string{g.Issuer, g.ClientID, g.RefreshToken}, &refreshChain{latest: g.RefreshToken, tokens: map[[3]string]Token{}})
	chain := shared.(*refreshChain)
	chain.mu.Lock()
	defer chain.mu.Unlock()
	key := [3]string{g.endpoint.resource, g.Audience, g.Scope}
	if token, ok := chain.tokens[key]; ok && token.usableAfter(refusal) {
		return token, nil
	}
	token, err := g.endpoint.refresh(ctx, chain.latest, g.form(g.scopes))
	if _, refused := errors.AsType[grantError](err); refused {
		return token, fmt.Errorf("%w\nan issuer that rotates refresh tokens takes each only once, so an earlier run may have used this one", err)
	}
	if err == nil {
		chain.latest, chain.tokens[key] = token.Refresh, token
	}
	return token, err
}
