package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/secret"
)

const offlineAccess = "offline_access"

// An AuthorizeRequest is what the user asks of the browser flow.
type AuthorizeRequest struct {
	// Scopes, if not empty, replace those that the server names.
	Scopes []string
	// Client is registered dynamically if it has no ID. An ID may be the address of a client metadata document.
	Client      Client
	RedirectURI string
	// Previous is the login to replace, or zero. If the server still has the same
	// issuer, its scopes and client are the defaults.
	Previous Login
}

// An Authorization is an authorization code flow that waits for the user.
type Authorization struct {
	// URL is the http(s) address for the user to open.
	URL string

	server                       *httpclient.Client
	secrets                      *secret.Masker
	login                        Login
	state, verifier, redirectURI string
	requiresIss                  bool
}

// Authorize finds the server's issuer and registers with it.
func Authorize(ctx context.Context, server *httpclient.Client, r AuthorizeRequest, secrets *secret.Masker) (*Authorization, error) {
	d := discovery{server: server}
	resource, issuer, err := d.forBrowser(ctx)
	if err != nil {
		return nil, err
	}
	if r.Previous.Issuer != issuer.Issuer {
		r.Previous = Login{}
	}
	if r.Client.ID == "" && r.Previous.ClientGiven {
		r.Client = Client{ID: r.Previous.Client.ID, Secret: cmp.Or(r.Client.Secret, r.Previous.Client.Secret)}
	}
	if len(r.Scopes) == 0 {
		r.Scopes = union(d.scopes(resource), r.Previous.Scopes)
	}
	// Asked for alone, offline_access would replace the issuer's default scopes.
	if len(r.Scopes) > 0 && slices.Contains(issuer.ScopesSupported, offlineAccess) {
		r.Scopes = union(r.Scopes, []string{offlineAccess})
	}
	client, err := register(ctx, server, issuer, r)
	if err != nil {
		return nil, err
	}
	a := &Authorization{
		server: server, secrets: secrets, state: rand.Text(), verifier: oauth2.GenerateVerifier(), redirectURI: r.RedirectURI,
		requiresIss: issuer.AuthorizationResponseIssParameterSupported,
		login: Login{
			Server: ServerID(server.Target()), Resource: resource.Resource, Client: client, ClientGiven: r.Client.ID != "",
			Issuer: issuer.Issuer, TokenEndpoint: issuer.TokenEndpoint, RevocationEndpoint: issuer.RevocationEndpoint, Token: Token{Scopes: r.Scopes},
		},
	}
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(a.verifier), oauth2.SetAuthURLParam("resource", resource.Resource)}
	if slices.Contains(r.Scopes, offlineAccess) {
		// Without it an OpenID provider ignores that scope.
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	config := oauth2.Config{ClientID: client.ID, Endpoint: oauth2.Endpoint{AuthURL: issuer.AuthorizationEndpoint}, RedirectURL: r.RedirectURI, Scopes: r.Scopes}
	a.URL = config.AuthCodeURL(a.state, options...)
	return a, nil
}

// forBrowser finds the server's metadata, and the first of its issuers that supports the browser flow.
func (d *discovery) forBrowser(ctx context.Context) (*oauthex.ProtectedResourceMetadata, *oauthex.AuthServerMeta, error) {
	if err := d.askServer(ctx); err != nil {
		return nil, nil, err
	}
	resource, err := d.resource(ctx)
	// In revision 2025-03-26 a server's origin is its issuer.
	isOwnIssuer := errors.Is(err, errNotFound)
	if isOwnIssuer {
		resource = d.defaultResource(d.endpoint.Scheme + "://" + d.endpoint.Host)
	} else if err != nil {
		return nil, nil, err
	}
	var problem error
	for _, name := range resource.AuthorizationServers {
		issuer, err := d.browserIssuer(ctx, name, isOwnIssuer)
		if err == nil {
			return resource, issuer, nil
		}
		problem = cmp.Or(problem, err)
	}
	return nil, nil, problem
}

func (d *discovery) browserIssuer(ctx context.Context, name string, isOwnIssuer bool) (*oauthex.AuthServerMeta, error) {
	address, err := httpclient.ParseLink(d.endpoint, name)
	if err != nil {
		return nil, fmt.Errorf("the server's authorization server: %w", err)
	}
	issuer, err := d.issuer(ctx, address)
	switch missing := errors.Is(err, errNotFound); {
	case missing && isOwnIssuer && d.refusal == nil:
		return nil, errors.New("the server does not ask for a token and has no OAuth metadata, so there is nothing to sign in to")
	case missing && isOwnIssuer:
		// These are that revision's default paths.
		return &oauthex.AuthServerMeta{Issuer: name, AuthorizationEndpoint: name + "/authorize", TokenEndpoint: name + "/token", RegistrationEndpoint: name + "/register"}, nil
	case missing:
		return nil, fmt.Errorf("the authorization server %s publishes no metadata", address)
	case err != nil:
		return nil, err
	case !slices.Contains(issuer.CodeChallengeMethodsSupported, "S256"):
		return nil, fmt.Errorf("%s does not list S256 in code_challenge_methods_supported, and MCP forbids signing in without that", address)
	}
	page, err := httpclient.ParseLink(address, issuer.AuthorizationEndpoint)
	if err == nil {
		err = d.server.CheckPublic(ctx, page)
	}
	if err != nil {
		return nil, fmt.Errorf("the issuer's authorization_endpoint: %w", err)
	}
	for _, optional := range []string{issuer.RegistrationEndpoint, issuer.RevocationEndpoint} {
		if _, err := httpclient.ParseLink(address, optional); optional != "" && err != nil {
			return nil, fmt.Errorf("an endpoint of the issuer: %w", err)
		}
	}
	return issuer, nil
}

// register returns the given client, or else registers one.
func register(ctx context.Context, server *httpclient.Client, issuer *oauthex.AuthServerMeta, r AuthorizeRequest) (Client, error) {
	const giveID = "register a client there and name it with --client-id"
	methods := issuer.TokenEndpointAuthMethodsSupported
	switch {
	case r.Client.ID != "":
		r.Client.AuthMethod = authMethod(methods)
		return r.Client, nil
	case issuer.RegistrationEndpoint == "" && issuer.ClientIDMetadataDocumentSupported:
		return Client{}, fmt.Errorf("%s does not let clients register themselves; give --client-id the https address of a client metadata document, or %s", issuer.Issuer, giveID)
	case issuer.RegistrationEndpoint == "":
		return Client{}, fmt.Errorf("%s does not let clients register themselves; %s", issuer.Issuer, giveID)
	}
	wanted := &oauthex.ClientRegistrationMetadata{
		ClientName: "mcpspec", ApplicationType: "native", RedirectURIs: []string{r.RedirectURI},
		GrantTypes: []string{"authorization_code"}, ResponseTypes: []string{"code"}, TokenEndpointAuthMethod: "none", Scope: strings.Join(r.Scopes, " "),
	}
	if len(issuer.GrantTypesSupported) == 0 || slices.Contains(issuer.GrantTypesSupported, "refresh_token") {
		wanted.GrantTypes = append(wanted.GrantTypes, "refresh_token")
	}
	if len(methods) > 0 && !slices.Contains(methods, "none") {
		wanted.TokenEndpointAuthMethod = cmp.Or(authMethod(methods), secretInForm)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	registered, err := oauthex.RegisterClient(ctx, issuer.RegistrationEndpoint, wanted, server.SignInClient())
	if err != nil {
		return Client{}, fmt.Errorf("%s did not register mcpspec: %.300q\n%s, or if the server has no OAuth, send its token with --header or auth", issuer.RegistrationEndpoint, err.Error(), giveID)
	}
	return Client{registered.ClientID, registered.ClientSecret, cmp.Or(registered.TokenEndpointAuthMethod, wanted.TokenEndpointAuthMethod)}, nil
}

// Matches reports whether the query of a redirect answers this authorization.
func (a *Authorization) Matches(redirect url.Values) bool {
	return subtle.ConstantTimeCompare([]byte(redirect.Get("state")), []byte(a.state)) == 1
}

// Finish checks the query of the redirect and exchanges its code. The login has no name yet.
func (a *Authorization) Finish(ctx context.Context, redirect url.Values) (Login, error) {
	code := redirect.Get("code")
	a.secrets.Add(code)
	switch iss := redirect.Get("iss"); {
	case !a.Matches(redirect):
		return Login{}, errors.New("the redirect's state is not that of this sign-in")
	case !redirect.Has("iss") && a.requiresIss:
		return Login{}, fmt.Errorf("the redirect has no iss, though %s says that it sends one", a.login.Issuer)
	case redirect.Has("iss") && iss != a.login.Issuer:
		return Login{}, fmt.Errorf("the redirect's iss is %.200q, not the issuer %s", iss, a.login.Issuer)
	case redirect.Has("error"):
		return Login{}, fmt.Errorf("the issuer answered %.300q", strings.TrimSuffix(redirect.Get("error")+": "+redirect.Get("error_description"), ": "))
	case code == "":
		return Login{}, errors.New("the redirect has no code")
	}
	token, err := a.login.endpoint(a.server, a.secrets).request(ctx, url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {a.verifier}, "redirect_uri": {a.redirectURI},
	})
	login := a.login
	login.setToken(token)
	return login, err
}
