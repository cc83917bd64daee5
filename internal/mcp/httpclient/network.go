package httpclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/mcpspec/mcpspec/internal/buildinfo"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

const (
	connectTimeout = 10 * time.Second
	// idleTimeout is below that of common servers, which would otherwise close
	// a connection just as we reuse it.
	idleTimeout = 1500 * time.Millisecond
)

// Options say how a Network connects.
type Options struct {
	// Env gives the proxy variables.
	Env        environ.Env
	PublicOnly bool
	TLS        TLS
}

// TLS names PEM files.
type TLS struct {
	CA, Cert, Key string
	Insecure      bool
}

// A Network is a pool of connections.
type Network struct {
	// Only the route to the target's origin offers the client certificate.
	target, other *route
}

// NewNetwork returns a Network. Close it to release its connections.
func NewNetwork(o Options) (*Network, error) {
	config := &tls.Config{InsecureSkipVerify: o.TLS.Insecure}
	if o.TLS.CA != "" {
		pem, err := os.ReadFile(o.TLS.CA)
		if err != nil {
			return nil, fmt.Errorf("tls.ca: %w", err)
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("tls.ca: " + o.TLS.CA + " holds no PEM certificate")
		}
	}
	withCertificate := config.Clone()
	if o.TLS.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(o.TLS.Cert, cmp.Or(o.TLS.Key, o.TLS.Cert))
		if err != nil {
			return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
		}
		withCertificate.Certificates = []tls.Certificate{certificate}
	}
	return &Network{target: newRoute(o, withCertificate), other: newRoute(o, config)}, nil
}

// Close ends the idle connections.
func (n *Network) Close() {
	for _, r := range []*route{n.target, n.other} {
		r.direct.CloseIdleConnections()
		r.proxied.CloseIdleConnections()
	}
}

func (n *Network) roundTrip(request *http.Request, toTarget bool) (*http.Response, error) {
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", "mcpspec/"+buildinfo.Version())
	}
	if request.Header.Get("Traceparent") == "" {
		request.Header.Set("Traceparent", traceparent(request.Context()))
	}
	if toTarget {
		return n.target.roundTrip(request)
	}
	return n.other.roundTrip(request)
}

// A route has two transports because publicOnly checks the address that is
// dialled, and a proxy's own address may be private.
type route struct {
	direct, proxied *http.Transport
	proxy           func(*url.URL) (*url.URL, error)
	publicOnly      bool
}

func newRoute(o Options, config *tls.Config) *route {
	proxyVariable := func(name string) string { return cmp.Or(o.Env.Get(name), o.Env.Get(strings.ToLower(name))) }
	all := proxyVariable("ALL_PROXY")
	proxies := httpproxy.Config{
		HTTPProxy:  cmp.Or(proxyVariable("HTTP_PROXY"), all),
		HTTPSProxy: cmp.Or(proxyVariable("HTTPS_PROXY"), all),
		NoProxy:    proxyVariable("NO_PROXY"),
	}
	transport := func(dialer *net.Dialer) *http.Transport {
		return &http.Transport{
			DialContext:         dialer.DialContext,
			TLSClientConfig:     config.Clone(),
			TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2:   true,
			IdleConnTimeout:     idleTimeout,
			MaxIdleConnsPerHost: 1024,
		}
	}
	direct := &net.Dialer{Timeout: connectTimeout}
	if o.PublicOnly {
		direct.Control = refusePrivate
	}
	r := &route{
		direct:     transport(direct),
		proxied:    transport(&net.Dialer{Timeout: connectTimeout}),
		proxy:      proxies.ProxyFunc(),
		publicOnly: o.PublicOnly,
	}
	r.proxied.Proxy = func(request *http.Request) (*url.URL, error) { return r.proxy(request.URL) }
	return r
}

func (r *route) roundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := r.proxy(request.URL)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return r.direct.RoundTrip(request)
	}
	if r.publicOnly {
		if err := refusePrivateHost(request.Context(), request.URL.Hostname()); err != nil {
			return nil, err
		}
	}
	return r.proxied.RoundTrip(request)
}
