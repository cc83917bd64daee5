// Package listen opens the address of a --listen flag, and keeps web pages away
// from what is served there.
package listen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Open listens at PORT, :PORT or HOST:PORT, on loopback unless a host is named.
// Port 0 is a free one.
func Open(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, fmt.Errorf("want a port or HOST:PORT, such as 8080 or 0.0.0.0:8080, got %q", address)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
}

// URL is where a client on this machine reaches the listener, with no path.
func URL(listener net.Listener) string {
	address := listener.Addr().String()
	if parsed, err := netip.ParseAddrPort(address); err == nil && parsed.Addr().IsUnspecified() {
		address = "127.0.0.1:" + strconv.Itoa(int(parsed.Port()))
	}
	return "http://" + address
}

// Serve answers with the handler, behind Guard, until ctx ends. Responses have
// no time limit, as they may be streams.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: Guard(listener.Addr(), handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Guard answers 403 to a request that a web page could have made against the
// user's will. On loopback the Host must be a local name. At any address an
// Origin must be the server's own, and a local name too.
func Guard(address net.Addr, next http.Handler) http.Handler {
	loopback := IsLoopback(address)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch {
		case loopback && !IsLocalName(r.Host):
			http.Error(w, "This server listens on loopback, and answers only to localhost or an IP address.", http.StatusForbidden)
		case origin != "" && (!strings.EqualFold(origin, "http://"+r.Host) || !IsLocalName(r.Host)):
			http.Error(w, "This server does not answer pages of another origin.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// IsLoopback reports whether only this machine can reach the address.
func IsLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// IsLocalName reports whether a Host header is localhost or an IP address. Any
// other name could be DNS rebinding.
func IsLocalName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	_, err := netip.ParseAddr(name)
	return err == nil || strings.EqualFold(name, "localhost")
}
