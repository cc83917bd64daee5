package httpclient

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// ParseLink reads an address that the document or server at from has named. As
// with a redirect, https does not lead to http.
func ParseLink(from *url.URL, address string) (*url.URL, error) {
	link, err := url.Parse(address)
	switch {
	case err != nil || !isWeb(link):
		return nil, fmt.Errorf("%.200q is not an http(s) address", address)
	case from.Scheme == "https" && link.Scheme == "http":
		return nil, fmt.Errorf("%.200q is not https, though %s is", address, from.Host)
	}
	return link, nil
}

// CheckPublic applies the network's policy to an address that a browser will open.
func (c *Client) CheckPublic(ctx context.Context, address *url.URL) error {
	if !c.network.other.publicOnly {
		return nil
	}
	return refusePrivateHost(ctx, address.Hostname())
}

// SignInClient returns a client for metadata and tokens. It is under the
// network's policy and sends none of the target's credentials.
func (c *Client) SignInClient() *http.Client {
	return &http.Client{Transport: signInTransport{c}, CheckRedirect: checkSignInRedirect}
}

func checkSignInRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	// A POST holds a secret, so it may only be repeated as it is, at the same origin.
	changesPost := first.Method != http.MethodGet && (next.Method != first.Method || Origin(next.URL) != Origin(first.URL))
	if len(via) > maxRedirects || changesPost {
		return http.ErrUseLastResponse
	}
	_, err := ParseLink(via[len(via)-1].URL, next.URL.String())
	return err
}

type signInTransport struct{ client *Client }

func (t signInTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.client.network.roundTrip(request.Clone(request.Context()), t.client.isTargetOrigin(request.URL))
}
