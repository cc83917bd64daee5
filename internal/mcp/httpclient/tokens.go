package httpclient

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// maxTokens is how many tokens one request is tried with.
const maxTokens = 4

// A TokenSource gives the bearer tokens of one target.
type TokenSource interface {
	// Token returns the token to send, which may be empty. After a refusal it
	// returns another, or the refused one if there is no other to try.
	Token(ctx context.Context, refusal *Refusal) (string, error)
	// TokenFor asks the issuer for a token for any resource, or returns ErrNoOAuth.
	TokenFor(ctx context.Context, resource, scope string) (string, error)
}

// ErrNoOAuth means that a client has no client credentials with which to choose a token's resource.
var ErrNoOAuth = errors.New("no OAuth client is configured")

// WithToken returns a client of the same target whose only credential is a bearer token.
func (c *Client) WithToken(token string) *Client {
	other := c.Anonymous()
	other.credentials.Header = http.Header{"Authorization": {"Bearer " + token}}
	return other
}

// TokenFor asks the pinned issuer for a token for any resource. The client does not use it.
func (c *Client) TokenFor(ctx context.Context, resource, scope string) (string, error) {
	if c.credentials.Tokens == nil {
		return "", ErrNoOAuth
	}
	return c.credentials.Tokens.TokenFor(ctx, resource, scope)
}

// A Refusal is a 401, or a 403 that asks for more scopes. The request did not run.
type Refusal struct {
	Token  string
	Status int
	// Challenge holds the parameters of the Bearer challenge.
	Challenge map[string]string
	// Repeated means that this request has had a 401 for another token too.
	Repeated bool
}

// NewRefusal returns nil for a response that another token would not change.
func NewRefusal(status int, header http.Header) *Refusal {
	if status != http.StatusUnauthorized && status != http.StatusForbidden {
		return nil
	}
	challenge, _ := BearerChallenge(header)
	if status == http.StatusForbidden && challenge["error"] != "insufficient_scope" {
		return nil
	}
	return &Refusal{Status: status, Challenge: challenge}
}

// BearerChallenge returns the parameters of a response's first Bearer challenge.
func BearerChallenge(header http.Header) (params map[string]string, found bool) {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // An invalid header yields none.
	for _, challenge := range challenges {
		if strings.EqualFold(challenge.Scheme, "bearer") {
			return challenge.Params, true
		}
	}
	return nil, false
}

// Scopes are those that the server asks for.
func (r *Refusal) Scopes() []string { return strings.Fields(r.Challenge["scope"]) }

// A SignInError is a failure to get a token.
type SignInError struct {
	Err error
}

func (e *SignInError) Error() string { return e.Err.Error() }
func (e *SignInError) Unwrap() error { return e.Err }

// SignInAdvice says what the user can do about a response, if it is a refusal.
func (c *Client) SignInAdvice(status int, header http.Header) []string {
	if refusal := NewRefusal(status, header); refusal != nil && c != nil && c.credentials.Advice != nil {
		return c.credentials.Advice(refusal)
	}
	return nil
}

// sendSignedIn sends a request to one address, and repeats it with another token after a refusal.
func (c *Client) sendSignedIn(ctx context.Context, r Request, address *url.URL) (*http.Response, error) {
	if c.credentials.Tokens == nil || !c.isTargetOrigin(address) {
		return c.sendRetrying(ctx, r, address)
	}
	token, err := c.token(ctx, nil)
	if err != nil {
		return nil, err
	}
	repeated := false
	for try := 1; ; try++ {
		r.token = token
		response, err := c.sendRetrying(ctx, r, address)
		if err != nil {
			return nil, err
		}
		refusal := NewRefusal(response.StatusCode, response.Header)
		if refusal == nil || try == maxTokens {
			return response, nil
		}
		refusal.Token, refusal.Repeated = token, repeated
		token, err = c.token(ctx, refusal)
		if err == nil && token == refusal.Token {
			return response, nil
		}
		response.Body.Close()
		if err != nil {
			return nil, err
		}
		repeated = repeated || refusal.Status == http.StatusUnauthorized && refusal.Token != ""
	}
}

func (c *Client) token(ctx context.Context, refusal *Refusal) (string, error) {
	c.awaitsToken.Store(true)
	token, err := c.credentials.Tokens.Token(ctx, refusal)
	_, failed := errors.AsType[*SignInError](err)
	c.awaitsToken.Store(failed && ctx.Err() != nil)
	return token, err
}

// AwaitsToken reports whether the last request is waiting for its token, or timed out doing so.
func (c *Client) AwaitsToken() bool { return c != nil && c.awaitsToken.Load() }
