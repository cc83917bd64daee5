package listen

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOpen(t *testing.T) {
	for _, address := range []string{"0", ":0", "localhost:0", "127.0.0.1:0"} {
		listener, err := Open(t.Context(), address)
		if err != nil {
			t.Fatalf("%s: %v", address, err)
		}
		if !IsLoopback(listener.Addr()) || URL(listener) != "http://"+listener.Addr().String() {
			t.Errorf("%s listens at %s, with the URL %s", address, listener.Addr(), URL(listener))
		}
		listener.Close()
	}
	for _, address := range []string{"", ":", "localhost", "127.0.0.1", "65536", "-1", "localhost:http", "http://localhost:80"} {
		if _, err := Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "want a port") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func TestGuard(t *testing.T) {
	loopback, everywhere := net.IPv4(127, 0, 0, 1), net.IPv4zero
	for _, c := range []struct {
		ip           net.IP
		host, origin string
		want         int
	}{
		{loopback, "LOCALHOST:80", "", 200},
		{loopback, "[::1]:80", "http://[::1]:80", 200},
		{loopback, "rebound.test:80", "", 403},
		{loopback, "localhost.rebound.test", "", 403},
		{loopback, "localhost:80", "http://localhost:81", 403},
		{loopback, "localhost:80", "https://page.test", 403},
		{loopback, "localhost:80", "null", 403},
		{everywhere, "mock:80", "", 200},
		{everywhere, "rebound.test:80", "http://rebound.test:80", 403},
	} {
		r, w := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
		r.Host = c.host
		r.Header.Set("Origin", c.origin)
		Guard(&net.TCPAddr{IP: c.ip}, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(w, r)
		if w.Code != c.want {
			t.Errorf("%+v: got %d", c, w.Code)
		}
	}
}
