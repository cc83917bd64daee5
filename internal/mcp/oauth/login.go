package oauth

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
)

// DefaultLogin is the name of a login that was given none.
const DefaultLogin = "default"

// A Login is what the browser flow leaves in the store. Its tokens go only to
// the server and the endpoints that it names, whatever the server says later.
type Login struct {
	// Server is a ServerID.
	Server             string `json:"server"`
	Name               string `json:"name"`
	Resource           string `json:"resource"`
	Issuer             string `json:"issuer"`
	TokenEndpoint      string `json:"tokenEndpoint"`
	RevocationEndpoint string `json:"revocationEndpoint,omitempty"`
	Client             Client `json:"client"`
	// ClientGiven means that the user named the client, and RedirectURI is what
	// the user named for that. Signing in again keeps both.
	ClientGiven bool   `json:"clientGiven,omitempty"`
	RedirectURI string `json:"redirectUri,omitempty"`
	Token
}

func (l Login) isIncomplete() bool {
	return slices.Contains([]string{l.Server, l.Name, l.Resource, l.TokenEndpoint, l.Client.ID, l.Access}, "")
}

func (l Login) endpoint(server *httpclient.Client, secrets *secret.Masker) tokenEndpoint {
	return tokenEndpoint{server, secrets, l.TokenEndpoint, l.Client, l.Resource}
}

// setToken keeps the scopes if the issuer did not repeat them.
func (l *Login) setToken(token Token) {
	if len(token.Scopes) == 0 {
		token.Scopes = l.Scopes
	}
	if token.Refresh == "" {
		token.RenewAt = time.Time{}
	}
	l.Token = token
}

// LoginCommand is the command that signs in to a server.
func LoginCommand(server *url.URL, name string, scopes ...string) string {
	words := []string{"mcpspec", "login", server.String()}
	if name != DefaultLogin {
		words = append(words, "--as", name)
	}
	for _, scope := range scopes {
		words = append(words, "--scope", scope)
	}
	return shellwords.Join(words)
}

// FromLogin returns a source of the tokens of a stored login.
func FromLogin(server *httpclient.Client, store Store, name string, secrets *secret.Masker) *Source {
	return newSource(loginGrant{server, store, name, secrets}, secrets)
}

type loginGrant struct {
	server  *httpclient.Client
	store   Store
	name    string
	secrets *secret.Masker
}

func (g loginGrant) next(ctx context.Context, current Token, refusal *httpclient.Refusal) (Token, error) {
	logins, err := g.store.Logins(g.server.Target())
	if err != nil {
		return Token{}, err
	}
	login, found := logins[g.name]
	switch {
	case !found && len(logins) > 0:
		return Token{}, g.needsLogin("this server has no login named %s, only %s", g.name, printable.List(slices.Sorted(maps.Keys(logins)), "and"))
	case !found:
		return Token{}, g.needsLogin("this server has no login named %s", g.name)
	case login.usableAfter(refusal):
		return login.Token, nil
	case !wantsNewToken(refusal):
		return current, nil
	}
	var token Token
	err = g.store.locked(ctx, func(file *storeFile) (err error) {
		token, err = g.refresh(ctx, file, refusal)
		return err
	})
	return token, err
}

// refresh runs under the store's lock.
func (g loginGrant) refresh(ctx context.Context, file *storeFile, refusal *httpclient.Refusal) (Token, error) {
	i := file.index(ServerID(g.server.Target()), g.name)
	if i < 0 {
		return Token{}, g.needsLogin("the login %s was removed during the run", g.name)
	}
	login := &file.Logins[i]
	if login.usableAfter(refusal) {
		return login.Token, nil // Another process was first.
	}
	if login.Refresh == "" {
		return Token{}, g.needsLogin("the server no longer takes the login %s, which has no refresh token", g.name)
	}
	// Do not spend the refresh token if its successor could not be saved.
	if err := g.store.write(file); err != nil {
		return Token{}, err
	}
	g.secrets.Add(login.Access)
	token, err := login.endpoint(g.server, g.secrets).refresh(ctx, login.Refresh, url.Values{})
	if _, refused := errors.AsType[grantError](err); refused {
		return Token{}, g.needsLogin("the login %s has expired or was revoked: %v", g.name, err)
	}
	if err != nil {
		return Token{}, fmt.Errorf("the login %s could not be refreshed: %w", g.name, err)
	}
	login.setToken(token)
	return login.Token, g.store.write(file)
}

func (g loginGrant) needsLogin(format string, args ...any) error {
	return fmt.Errorf("%s\nto sign in, run: %s", fmt.Sprintf(format, args...), LoginCommand(g.server.Target(), g.name))
}

func (g loginGrant) advice(current Token, refusal *httpclient.Refusal) []string {
	if refusal.Status == http.StatusUnauthorized {
		return []string{"to sign in again, run: " + LoginCommand(g.server.Target(), g.name)}
	}
	if wider := union(current.Scopes, refusal.Scopes()); len(wider) > len(union(current.Scopes)) {
		return []string{"to sign in with those scopes too, run: " + LoginCommand(g.server.Target(), g.name, wider...)}
	}
	return nil
}
