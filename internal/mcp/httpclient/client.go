// Package httpclient reaches a server over HTTP. It follows redirects, keeps
// cookies, sends credentials only to their origin and, if asked, refuses
// private addresses.
package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// SessionHeader carries the id of a session, which is a credential too.
const SessionHeader = "Mcp-Session-Id"

const maxRedirects = 5

// ParseTarget reads the URL of a server.
func ParseTarget(address string) (*url.URL, error) {
	target, err := url.Parse(address)
	if err != nil || !isWeb(target) {
		return nil, fmt.Errorf("malformed target URL %q: want an absolute http:// or https:// address", printable.Clip(address, 200))
	}
	return target, nil
}

func isWeb(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// Origin is a URL's scheme, host and port, in a canonical form.
func Origin(u *url.URL) string {
	return u.Scheme + "://" + HostPort(u)
}

// HostPort is the address at which a URL's server listens.
func HostPort(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// Credentials go to the target's origin and nowhere else.
type Credentials struct {
	Header http.Header
	Query  url.Values
	Tokens TokenSource
	// Advice, if not nil, says what the user can do about a refusal.
	Advice func(*Refusal) []string
	// Secrets, if not nil, is given the values of the cookies that the server sets.
	Secrets *secret.Masker
}

// A Client talks to one target.
type Client struct {
	network     *Network
	target      *url.URL
	credentials Credentials
	cookies     *cookies
	// foreignSessions is a set of foreignSession.
	foreignSessions sync.Map
	// endpoints is the set of those that have answered a POST without a redirect.
	endpoints sync.Map
	// http2 is set if the last response came by HTTP/2.
	http2       atomic.Bool
	awaitsToken atomic.Bool
}

// An endpoint is a URL without its query.
type endpoint struct {
	scheme, host, path string
}

// A foreignSession is a session id from an origin other than the target's. It
// may be sent back there.
type foreignSession struct {
	origin, id string
}

// Client returns a client of the target. A user and password in the URL become
// credentials.
func (n *Network) Client(target *url.URL, credentials Credentials) *Client {
	bare := *target
	bare.User = nil
	if target.User != nil && credentials.Header.Get("Authorization") == "" {
		password, _ := target.User.Password()
		request := http.Request{Header: http.Header{}}
		maps.Copy(request.Header, credentials.Header)
		request.SetBasicAuth(target.User.Username(), password)
		credentials.Header = request.Header
	}
	return &Client{network: n, target: &bare, credentials: credentials}
}

// Target is the server's URL, without a user or password.
func (c *Client) Target() *url.URL { return c.target }

// Anonymous returns a client of the same target that sends no credentials.
func (c *Client) Anonymous() *Client {
	return &Client{network: c.network, target: c.target, credentials: Credentials{Secrets: c.credentials.Secrets}}
}

// OnBehalfOf returns a client that also sends another client's headers, to the
// target's origin alone. Our own headers win, but an Authorization among those replaces our tokens.
func (c *Client) OnBehalfOf(header http.Header) *Client {
	other := &Client{network: c.network, target: c.target, credentials: c.credentials}
	other.credentials.Header = header.Clone()
	maps.Copy(other.credentials.Header, c.credentials.Header)
	if header.Get("Authorization") != "" {
		other.credentials.Tokens = nil
	}
	return other
}

// ForSession returns a client that keeps cookies, starting with none.
func (c *Client) ForSession() *Client {
	jar := &cookies{secrets: c.credentials.Secrets, jars: map[string]*cookiejar.Jar{}}
	return &Client{network: c.network, target: c.target, credentials: c.credentials, cookies: jar}
}

// A Request is sent unchanged after a redirect: an MCP endpoint takes a message
// only by POST, so not even 303 turns it into a GET.
type Request struct {
	Method string
	// URL is the target if nil.
	URL    *url.URL
	Header http.Header
	Body   []byte

	// token is the bearer token of one try.
	token string
}

// Do sends a request. A redirect that may not be followed is returned as the response.
// As in net/http, the response's Request.Response is the redirect that led to it.
func (c *Client) Do(ctx context.Context, r Request) (*http.Response, error) {
	address := cmp.Or(r.URL, c.target)
	var previous *http.Response
	for redirects := 0; ; redirects++ {
		response, err := c.sendSignedIn(ctx, r, address)
		if err != nil {
			return nil, err
		}
		response.Request.Response, previous = previous, response
		next := redirectTarget(response, address)
		at := endpoint{address.Scheme, address.Host, address.Path}
		_, isEndpoint := c.endpoints.Load(at)
		if next == nil && r.Method == http.MethodPost && !isEndpoint {
			c.endpoints.Store(at, true)
		}
		// From an address that does not always redirect, 303 means that the POST has run.
		hasRun := isEndpoint && r.Method == http.MethodPost && response.StatusCode == http.StatusSeeOther
		if next == nil || hasRun || redirects == maxRedirects {
			return response, nil
		}
		response.Body.Close()
		address = next
	}
}

func redirectTarget(response *http.Response, from *url.URL) *url.URL {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
	default:
		return nil
	}
	next, err := response.Location()
	if err != nil || !isWeb(next) || from.Scheme == "https" && next.Scheme == "http" {
		return nil
	}
	next.User = nil
	return next
}

func (c *Client) isTargetOrigin(address *url.URL) bool {
	return address == c.target || Origin(address) == Origin(c.target)
}

// sendRetrying repeats a request only if the server says that it did not start it.
func (c *Client) sendRetrying(ctx context.Context, r Request, address *url.URL) (*http.Response, error) {
	const maxTries = 4
	for try := 1; ; try++ {
		response, err := c.send(ctx, r, address)
		if try == maxTries || !notProcessed(err) {
			return response, err
		}
	}
}

func (c *Client) send(ctx context.Context, r Request, address *url.URL) (*http.Response, error) {
	var body io.Reader
	if r.Body != nil {
		body = bytes.NewReader(r.Body)
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, "", body)
	if err != nil {
		return nil, err
	}
	*request.URL, request.Host = *address, strings.TrimSuffix(address.Host, ":")
	if r.Header != nil {
		request.Header = maps.Clone(r.Header)
	}
	// With only the header, net/http would reuse a connection that the server is closing.
	request.Close = r.Header.Get("Connection") == "close"
	sameOrigin := c.isTargetOrigin(address)
	if sameOrigin {
		c.addCredentials(request, r.token)
	} else {
		c.removeCredentials(request)
	}
	c.cookies.addTo(request)
	preventReplay(request, c.http2.Load())
	response, err := c.network.roundTrip(request, sameOrigin)
	if err != nil {
		if _, refused := errors.AsType[*RefusedError](err); refused {
			return nil, err
		}
		return nil, &NetworkError{Origin: Origin(address), Err: err}
	}
	c.http2.Store(response.ProtoMajor == 2)
	c.cookies.store(response)
	if id := response.Header.Get(SessionHeader); id != "" && !sameOrigin {
		c.foreignSessions.Store(foreignSession{Origin(address), id}, true)
	}
	return response, nil
}

func (c *Client) addCredentials(request *http.Request, token string) {
	maps.Copy(request.Header, c.credentials.Header)
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	if len(c.credentials.Query) > 0 {
		query := request.URL.Query()
		maps.Copy(query, c.credentials.Query)
		request.URL.RawQuery = query.Encode()
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
}

func (c *Client) removeCredentials(request *http.Request) {
	if _, issued := c.foreignSessions.Load(foreignSession{Origin(request.URL), request.Header.Get(SessionHeader)}); !issued {
		request.Header.Del(SessionHeader)
	}
	// A redirect often repeats the query that it was sent.
	query := request.URL.Query()
	before := len(query)
	maps.DeleteFunc(query, func(name string, values []string) bool {
		return c.credentials.Query.Has(name) || secret.IsName(name) && values[0] == c.target.Query().Get(name)
	})
	if len(query) < before {
		request.URL.RawQuery = query.Encode()
	}
}

// A NetworkError is a request that got no HTTP response.
type NetworkError struct {
	Origin string
	Err    error
}

func (e *NetworkError) Error() string { return e.Origin + ": " + e.Err.Error() }
func (e *NetworkError) Unwrap() error { return e.Err }
