package oauth

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/secret"
)

var errSlow = errors.New("no token came within the request's time")

// A Source keeps one user's token for all of that user's sessions, and gets
// another when it is about to expire or is refused.
type Source struct {
	grant   grant
	secrets *secret.Masker
	// renewing is held while the grant works.
	renewing *semaphore.Weighted
	current  atomic.Pointer[Token]
}

// A grant is one way to get tokens.
type grant interface {
	// next returns the token that follows current, which is zero at first.
	// refusal is nil unless the server has refused current.
	next(ctx context.Context, current Token, refusal *httpclient.Refusal) (Token, error)
	// advice says what the user can do about a refusal that no new token got past.
	advice(current Token, refusal *httpclient.Refusal) []string
}

func newSource(g grant, secrets *secret.Masker) *Source {
	return &Source{grant: g, secrets: secrets, renewing: semaphore.NewWeighted(1)}
}

// Token implements httpclient.TokenSource.
func (s *Source) Token(ctx context.Context, refusal *httpclient.Refusal) (string, error) {
	if current := s.current.Load(); current != nil && current.usableAfter(refusal) {
		return current.Access, nil
	}
	if err := s.renewing.Acquire(ctx, 1); err != nil {
		return "", signInError(errSlow)
	}
	defer s.renewing.Release(1)
	if current := s.current.Load(); current != nil && current.usableAfter(refusal) {
		return current.Access, nil
	}
	current := s.last()
	if current.needsRenewal() && refusal != nil && refusal.Token != current.Access {
		refusal = nil // It is about an earlier token.
	}
	token, err := s.grant.next(ctx, current, refusal)
	if err != nil {
		return "", signInError(err)
	}
	s.secrets.Add(token.Access)
	s.secrets.Add(token.Refresh)
	s.current.Store(&token)
	if ctx.Err() != nil {
		return "", signInError(errSlow)
	}
	return token.Access, nil
}

func (s *Source) last() Token {
	if current := s.current.Load(); current != nil {
		return *current
	}
	return Token{}
}

// signInError wraps err, unless it is a failure to reach the server itself.
func signInError(err error) error {
	if _, unreachable := errors.AsType[*httpclient.NetworkError](err); unreachable {
		return err
	}
	return &httpclient.SignInError{Err: err}
}

// Advice says what the user can do about a refusal that no new token got past.
func (s *Source) Advice(refusal *httpclient.Refusal) []string {
	return s.grant.advice(s.last(), refusal)
}

// Wait returns once no refresh is under way, so that exiting loses no token.
func (s *Source) Wait() {
	_ = s.renewing.Acquire(context.Background(), 1) // That context never ends.
	s.renewing.Release(1)
}

// wantsNewToken reports whether a token with the same scopes could help.
func wantsNewToken(refusal *httpclient.Refusal) bool {
	return refusal == nil || refusal.Status == http.StatusUnauthorized && !refusal.Repeated
}

// FromCommand returns a source that calls run for its first token, and after a 401.
func FromCommand(run func(context.Context) (string, error), secrets *secret.Masker) *Source {
	return newSource(commandGrant(run), secrets)
}

type commandGrant func(context.Context) (string, error)

func (run commandGrant) next(ctx context.Context, current Token, refusal *httpclient.Refusal) (Token, error) {
	if !wantsNewToken(refusal) {
		return current, nil
	}
	token, err := run(ctx)
	return Token{Access: token}, err
}

func (commandGrant) advice(Token, *httpclient.Refusal) []string { return nil }
