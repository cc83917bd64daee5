package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
)

// Revoke asks the issuer to end the login's tokens (RFC 7009).
func (l Login) Revoke(ctx context.Context, server *httpclient.Client) error {
	if l.RevocationEndpoint == "" {
		return errors.New("the issuer has no revocation endpoint")
	}
	if l.Refresh == "" {
		return l.revoke(ctx, server, "access_token", l.Access)
	}
	if err := l.revoke(ctx, server, "refresh_token", l.Refresh); err != nil {
		return err
	}
	_ = l.revoke(ctx, server, "access_token", l.Access) // Many issuers cannot, and let it expire.
	return nil
}

// revoke tries both ways of sending the client's secret if the right one is not known.
func (l Login) revoke(ctx context.Context, server *httpclient.Client, kind, token string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	style := l.Client.authStyle()
	err := l.postRevocation(ctx, server, kind, token, style)
	if err != nil && style == oauth2.AuthStyleAutoDetect {
		return l.postRevocation(ctx, server, kind, token, oauth2.AuthStyleInParams)
	}
	return err
}

func (l Login) postRevocation(ctx context.Context, server *httpclient.Client, kind, token string, style oauth2.AuthStyle) error {
	form := url.Values{"token": {token}, "token_type_hint": {kind}}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if style == oauth2.AuthStyleInParams {
		form.Set("client_id", l.Client.ID)
		if l.Client.Secret != "" {
			form.Set("client_secret", l.Client.Secret)
		}
	} else {
		header.Set("Authorization", "Basic "+l.Client.basic())
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.RevocationEndpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := server.SignInClient().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered HTTP %d", l.RevocationEndpoint, response.StatusCode)
	}
	return nil
}
