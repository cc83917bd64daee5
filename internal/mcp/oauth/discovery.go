// Package oauth gets the bearer tokens of a server at a URL: by the browser flow
// of the MCP specification, from a stored login, from a client's credentials or
// from a command.
package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
)

const (
	requestTimeout = 30 * time.Second
	maxDocument    = 1 << 20
)

var errNotFound = errors.New("not found")

// A discovery reads the metadata of a server and its issuer. The SDK's functions
// for that have a network policy of their own, and refuse a resource that is
// the server's origin with a slash after it.
type discovery struct {
	server *httpclient.Client
	// pinned, if not nil, is the only origin beside the server's that is asked for the server's metadata.
	pinned *url.URL
	// endpoint is the server's address, after any redirect within its origin.
	endpoint *url.URL
	// refusal is nil if the server did not ask for a token.
	refusal *httpclient.Refusal
}

// askServer sends a request with no token, to get the server's challenge.
func (d *discovery) askServer(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	d.endpoint = d.server.Target()
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for _, request := range []httpclient.Request{
		{Method: http.MethodPost, Header: header, Body: []byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)},
		{Method: http.MethodGet, Header: http.Header{"Accept": {"text/event-stream"}}}, // For HTTP+SSE.
	} {
		response, err := d.server.Do(ctx, request)
		if err != nil {
			return err
		}
		response.Body.Close()
		refusal, at := httpclient.NewRefusal(response.StatusCode, response.Header), response.Request.URL
		switch {
		case httpclient.Origin(at) == httpclient.Origin(d.endpoint):
			d.endpoint, d.refusal = at, refusal
		case refusal != nil:
			return fmt.Errorf("the server redirects to %s, and a token does not follow a redirect; use that address", ServerID(at))
		}
		if response.StatusCode != http.StatusNotFound && response.StatusCode != http.StatusMethodNotAllowed {
			break
		}
	}
	return nil
}

// resource finds the server's protected resource metadata. The error is
// errNotFound if it names and publishes none.
func (d *discovery) resource(ctx context.Context) (*oauthex.ProtectedResourceMetadata, error) {
	var namedErr error
	if d.refusal != nil && d.refusal.Challenge["resource_metadata"] != "" {
		metadata, err := d.namedResource(ctx, d.refusal.Challenge["resource_metadata"])
		if err == nil {
			return metadata, nil
		}
		// Go on, as servers behind a proxy often name an address that only they can reach.
		namedErr = err
	}
	metadata, err := readFirst(ResourceAddresses(d.endpoint), func(address *url.URL) (*oauthex.ProtectedResourceMetadata, error) {
		return d.resourceAt(ctx, address)
	})
	if err != nil {
		return nil, cmp.Or(namedErr, err)
	}
	return metadata, nil
}

// readFirst returns the first document that can be read. If there is none, the
// error is the first that is not errNotFound, or else errNotFound.
func readFirst[T any](addresses []*url.URL, read func(*url.URL) (*T, error)) (*T, error) {
	problem := errNotFound
	for _, address := range addresses {
		document, err := read(address)
		if err == nil {
			return document, nil
		}
		if errors.Is(problem, errNotFound) {
			problem = err
		}
	}
	return nil, problem
}

func (d *discovery) namedResource(ctx context.Context, address string) (*oauthex.ProtectedResourceMetadata, error) {
	link, err := httpclient.ParseLink(d.endpoint, address)
	if err != nil {
		return nil, fmt.Errorf("the server's OAuth metadata was not read: %w", err)
	}
	if origin := httpclient.Origin(link); d.pinned != nil && origin != httpclient.Origin(d.endpoint) && origin != httpclient.Origin(d.pinned) {
		return nil, notPinned(origin, d.pinned)
	}
	metadata, err := d.resourceAt(ctx, link)
	if errors.Is(err, errNotFound) {
		return nil, fmt.Errorf("the server names %.200q as its OAuth metadata, but none is there", address)
	}
	return metadata, err
}

func (d *discovery) resourceAt(ctx context.Context, link *url.URL) (*oauthex.ProtectedResourceMetadata, error) {
	metadata, err := fetch[oauthex.ProtectedResourceMetadata](ctx, d.server, link)
	if err != nil {
		return nil, err
	}
	resource, err := httpclient.ParseTarget(metadata.Resource)
	switch {
	case metadata.Resource == "" && len(metadata.AuthorizationServers) == 0:
		return nil, errNotFound
	case err != nil || !Covers(resource, d.endpoint) && !Covers(resource, d.server.Target()):
		// A token for that resource would let this server act as the user there.
		return nil, fmt.Errorf("the OAuth metadata at %s is for the resource %.200q, which is not this server", link, metadata.Resource)
	case len(metadata.AuthorizationServers) == 0:
		return nil, fmt.Errorf("the OAuth metadata at %s names no authorization server", link)
	}
	return metadata, nil
}

func notPinned(named string, pinned *url.URL) error {
	return fmt.Errorf("the server points to %.200s, which is not the pinned issuer %s", named, pinned)
}

// scopes chooses the scopes of a first token: the challenge's, or else all that the metadata lists.
func (d *discovery) scopes(resource *oauthex.ProtectedResourceMetadata) []string {
	if d.refusal != nil && len(d.refusal.Scopes()) > 0 {
		return d.refusal.Scopes()
	}
	return resource.ScopesSupported
}

// defaultResource is the metadata to assume for a server that has none.
func (d *discovery) defaultResource(issuer string) *oauthex.ProtectedResourceMetadata {
	resource := *d.server.Target()
	resource.RawQuery, resource.Fragment = "", ""
	return &oauthex.ProtectedResourceMetadata{Resource: resource.String(), AuthorizationServers: []string{issuer}}
}

// issuer finds an authorization server's metadata. The error is errNotFound if it publishes none.
func (d *discovery) issuer(ctx context.Context, issuer *url.URL) (*oauthex.AuthServerMeta, error) {
	metadata, err := readFirst(IssuerAddresses(issuer), func(address *url.URL) (*oauthex.AuthServerMeta, error) {
		metadata, err := fetch[oauthex.AuthServerMeta](ctx, d.server, address)
		switch {
		case err != nil:
			return nil, err
		case metadata.Issuer == "":
			return nil, errNotFound
		case !SameIssuer(metadata.Issuer, issuer.String()):
			return nil, fmt.Errorf("the metadata at %s is that of the issuer %.200q, not of %s", address, metadata.Issuer, issuer)
		}
		return metadata, nil
	})
	if err != nil {
		return nil, err
	}
	if _, err := httpclient.ParseLink(issuer, metadata.TokenEndpoint); err != nil {
		return nil, fmt.Errorf("the issuer's token_endpoint: %w", err)
	}
	return metadata, nil
}

// fetch reads a JSON object. A page of another kind is errNotFound, as many sites answer every path.
func fetch[T any](ctx context.Context, server *httpclient.Client, address *url.URL) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := server.SignInClient().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return nil, fmt.Errorf("%s answered HTTP %d", address, response.StatusCode)
	}
	var document T
	err = json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&document)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrongType.Field != "" && response.StatusCode == http.StatusOK {
		return nil, fmt.Errorf("in the metadata at %s, %s cannot be a JSON %s", address, wrongType.Field, wrongType.Value)
	}
	if err != nil || response.StatusCode != http.StatusOK {
		return nil, errNotFound
	}
	return &document, nil
}
