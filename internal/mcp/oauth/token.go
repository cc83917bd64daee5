package oauth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	secretInForm   = "client_secret_post"
	secretInHeader = "client_secret_basic"
)

// A Client is how mcpspec is known to an authorization server.
type Client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	// AuthMethod is how the secret is sent. If it is empty, both ways are tried.
	AuthMethod string `json:"authMethod,omitempty"`
}

// authMethod is empty unless the issuer takes a secret in only one way.
func authMethod(supported []string) string {
	switch form, header := slices.Contains(supported, secretInForm), slices.Contains(supported, secretInHeader); {
	case form == header:
		return ""
	case form:
		return secretInForm
	default:
		return secretInHeader
	}
}

func (c Client) authStyle() oauth2.AuthStyle {
	switch {
	case c.Secret == "" || c.AuthMethod == secretInForm:
		return oauth2.AuthStyleInParams
	case c.AuthMethod == secretInHeader:
		return oauth2.AuthStyleInHeader
	default:
		return oauth2.AuthStyleAutoDetect
	}
}

func (c Client) basic() string {
	return base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(c.ID) + ":" + url.QueryEscape(c.Secret)))
}

// A Token is what a token endpoint gave.
type Token struct {
	Access  string `json:"accessToken"`
	Refresh string `json:"refreshToken,omitempty"`
	// RenewAt is shortly before Access expires. If it is zero, only a 401 tells.
	RenewAt time.Time `json:"renewAt,omitzero"`
	Scopes  []string  `json:"scopes,omitempty"`
}

func (t Token) needsRenewal() bool { return !t.RenewAt.IsZero() && !time.Now().Before(t.RenewAt) }

// usableAfter reports whether the token is worth sending after a refusal, which may be nil.
func (t Token) usableAfter(refusal *httpclient.Refusal) bool {
	return !t.needsRenewal() && (refusal == nil || refusal.Token != t.Access)
}

// A tokenEndpoint issues the tokens of one client for one resource.
type tokenEndpoint struct {
	server   *httpclient.Client
	secrets  *secret.Masker
	address  string
	client   Client
	resource string
}

// A grantError is an issuer's refusal to give a token, as opposed to an outage.
type grantError struct{ error }

// request asks for a token with any type of grant. It uses clientcredentials for all,
// as no other part of x/oauth2 can send resource with a refresh token.
func (e tokenEndpoint) request(ctx context.Context, form url.Values) (Token, error) {
	if e.client.Secret != "" {
		e.secrets.Add(e.client.Secret)
		e.secrets.Add(e.client.basic())
	}
	e.secrets.Add(form.Get("refresh_token"))
	form.Set("resource", e.resource)
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, e.server.SignInClient()), requestTimeout)
	defer cancel()
	config := clientcredentials.Config{ClientID: e.client.ID, ClientSecret: e.client.Secret, AuthStyle: e.client.authStyle(), TokenURL: e.address, EndpointParams: form}
	issued, err := config.Token(ctx)
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return Token{}, e.explain(answer)
	}
	if err != nil {
		return Token{}, fmt.Errorf("no token came from the issuer: %w", err)
	}
	e.secrets.Add(issued.AccessToken)
	e.secrets.Add(issued.RefreshToken)
	if !httpguts.ValidHeaderFieldValue(issued.AccessToken) {
		return Token{}, errors.New("the issuer's token has a line break or control character in it")
	}
	granted, _ := issued.Extra("scope").(string)
	token := Token{Access: issued.AccessToken, Refresh: issued.RefreshToken, Scopes: strings.Fields(granted)}
	if !issued.Expiry.IsZero() {
		token.RenewAt = issued.Expiry.Add(-min(30*time.Second, time.Until(issued.Expiry)/4)).UTC()
	}
	return token, nil
}

// refresh goes on when its context ends, as the issuer may already have replaced
// the refresh token, and the new one would be lost.
func (e tokenEndpoint) refresh(ctx context.Context, refreshToken string, form url.Values) (Token, error) {
	if err := ctx.Err(); err != nil {
		return Token{}, err
	}
	form.Set("grant_type", "refresh_token")
	form.Set("refresh_token", refreshToken)
	return e.request(context.WithoutCancel(ctx), form)
}

func (e tokenEndpoint) explain(answer *oauth2.RetrieveError) error {
	status, said := answer.Response.StatusCode, string(answer.Body)
	if answer.ErrorCode != "" {
		said = strings.TrimSuffix(answer.ErrorCode+": "+answer.ErrorDescription, ": ")
	}
	// Masking comes first, as half a secret would not be recognised.
	err := fmt.Errorf("%s answered HTTP %d: %q", e.address, status, printable.Clip(e.secrets.Mask(strings.TrimSpace(said)), 300))
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return err
	}
	return grantError{err}
}

// union joins lists of scopes, without repeats, in the order in which they first appear.
func union(lists ...[]string) []string {
	var all []string
	for _, scope := range slices.Concat(lists...) {
		if !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
