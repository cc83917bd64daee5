package host_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

const oneCall = "\ntests: [{name: t, tool: count}]"

func TestRequestsNameUsAndTheirTrace(t *testing.T) {
	t.Parallel()
	suitetest.OnRoutes(t, []suitetest.Route{suitetest.JSON, suitetest.SSE}, suitetest.LegacyWith(faulty.Rule{Tool: "count", Nth: 1, Status: http.StatusBadGateway}), func(l *suitetest.Lab, _ suitetest.Route) {
		results := l.Expect("tests: [{name: a, steps: [{tool: count}], retries: 1, cleanup: [{tool: count}]}, {name: b, tool: count}]", "passed", "passed")
		var traces []string
		for _, request := range l.Received() {
			parent := regexp.MustCompile(`^00-([0-9a-f]{32})-[0-9a-f]{16}-01$`).FindStringSubmatch(request.Header.Get("Traceparent"))
			if parent == nil || !strings.HasPrefix(request.Header.Get("User-Agent"), "mcpspec/") {
				l.Fatalf("%s has the headers %v", request.Method, request.Header)
			}
			if len(traces) == 0 || traces[len(traces)-1] != parent[1] {
				traces = append(traces, parent[1])
			}
		}
		l.Equal("traces", traces, []string{results[0].TraceID, results[1].TraceID})
	})
}

func TestCallsOnASharedSessionHaveTheirOwnTestsTrace(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, suitetest.LegacyWith())
	results := l.Expect("defaults: {session: shared}\ntests: [{name: a, tool: count}, {name: b, tool: count}]", "passed", "passed")
	var traces []string
	for _, request := range l.Received() {
		if request.Method == "tools/call" {
			traces = append(traces, strings.Split(request.Header.Get("Traceparent"), "-")[1])
		}
	}
	l.Equal("traces", traces, []string{results[0].TraceID, results[1].TraceID})
}

func TestEachFormOfAuth(t *testing.T) {
	t.Parallel()
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:open sesame"))
	for keys, want := range map[string][2]string{
		"auth: {bearer: <<env.GIVEN>>}":                     {"Authorization", "Bearer given"},
		"auth: {basic: {user: ann, password: open sesame}}": {"Authorization", basic},
		"auth: {headers: {X-Pass: <<env.GIVEN>>}}":          {"X-Pass", "given"},
		"headers: {X-Tenant: acme}":                         {"X-Tenant", "acme"},
	} {
		suitetest.OnRoutes(t, []suitetest.Route{suitetest.JSON, suitetest.SSE}, faulty.Script{Require: map[string]string{want[0]: want[1]}}, func(l *suitetest.Lab, _ suitetest.Route) {
			l.LoadOptions.Env = []string{"GIVEN=given\n"}
			l.Expect("server: {$SERVER, "+keys+"}"+oneCall, "passed")
			l.Says(l.Expect(oneCall, "failed server.auth")[0], "HTTP 401")
		})
	}
	l := suitetest.New(t, suitetest.JSON, faulty.Script{Require: map[string]string{"Authorization": basic}})
	l.Expect("server: {url: '"+strings.Replace(l.URL, "//", "//ann:open%20sesame@", 1)+"?a=b', auth: {query: {sig: x&y}}}"+oneCall, "passed")
	l.Equal("URL", l.Received("tools/call")[0].URL, "/mcp?a=b&sig=x%26y")
}

func TestNamedCredentialsGoOnlyToTheirOrigins(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, faulty.Script{Require: map[string]string{"Authorization": "Bearer given"}})
	l.Write("credentials.yaml", "here: {bearer: given, origins: ['"+strings.TrimSuffix(l.URL, "/mcp")+"']}\nthere: {bearer: given, origins: ['"+l.Listen(http.NotFoundHandler())+"']}")
	l.Says(l.Expect("onBlocked: skip\nserver: {$SERVER, auth: there}"+oneCall, "failed server.auth")[0], "were not sent")
	l.Equal("requests", len(l.Received()), 0)
	l.Expect("server: {$SERVER, auth: here}"+oneCall, "passed")
}

// A simpleIssuer gives out tokens, of which only the latest is good.
type simpleIssuer struct {
	url    string
	tokens atomic.Int32
}

func (i *simpleIssuer) token() string { return fmt.Sprint("issued-", i.tokens.Load(), "-for-tests") }

func (i *simpleIssuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.URL.Path == "/.well-known/oauth-authorization-server":
		_ = json.NewEncoder(w).Encode(faulty.Object{
			"issuer": i.url, "token_endpoint": i.url + "/token", "authorization_endpoint": i.url + "/authorize",
			"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{"client_secret_post"},
		})
	case r.URL.Path != "/token":
		http.NotFound(w, r)
	case r.FormValue("client_secret") != "right one" || r.FormValue("grant_type") != "client_credentials" || r.FormValue("resource") == "":
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, `{"error":"invalid_client"}`)
	default:
		i.tokens.Add(1)
		_ = json.NewEncoder(w).Encode(faulty.Object{"access_token": i.token(), "token_type": "Bearer"})
	}
}

func TestOAuthWithAPinnedIssuer(t *testing.T) {
	t.Parallel()
	named, other := &simpleIssuer{}, &simpleIssuer{}
	server := faulty.New(faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		if x.Tool() == "fail" {
			x.Fail(-32000, "not with "+x.Header.Get("Authorization"))
			return
		}
		next()
	}})
	l := suitetest.At(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/metadata":
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(faulty.Object{"resource": "http://" + r.Host + "/mcp", "authorization_servers": []string{named.url}})
		case r.Header.Get("Authorization") != "Bearer "+named.token():
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/metadata"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			server.ServeHTTP(w, r)
		}
	}))
	named.url, other.url = l.Listen(named), l.Listen(other)
	suite := func(i *simpleIssuer, secret string) string {
		return "server: {$SERVER, auth: {oauth: {issuer: '" + i.url + "', clientId: id, clientSecret: " + secret + "}}}"
	}
	l.Says(l.Expect(suite(other, "right one")+oneCall, "failed server.auth")[0], "not the pinned issuer")
	l.Says(l.Expect(suite(named, "wrong one")+oneCall, "failed server.auth")[0], "invalid_client")
	l.Equal("tokens", named.tokens.Load()+other.tokens.Load(), int32(0))

	l.AfterTests(2, func() { named.tokens.Add(10) }) // The first token is no longer good.
	results := l.Expect(suite(named, "right one")+"\ntests: [{name: a, tool: count}, {name: b, tool: count}, {name: c, tool: fail}]",
		"passed", "passed", "failed mcp.tool.isError")
	l.Equal("tokens", named.tokens.Load(), int32(12))
	l.Says(results[2], "not with Bearer ***")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(faulty.New(faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		next()
		if x.Tool() == "count" {
			x.ReplyValue(faulty.Object{"certificates": len(x.HTTP.TLS.PeerCertificates)})
		}
	}}))
	server.TLS, server.Config.ErrorLog, server.EnableHTTP2 = &tls.Config{ClientAuth: tls.RequestClientCert}, log.New(io.Discard, "", 0), true
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	l := suitetest.At(t, http.RedirectHandler(server.URL, http.StatusTemporaryRedirect))
	l.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	l.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	for _, c := range []struct {
		url, tls     string
		certificates int
		want, says   string
	}{
		{server.URL, "{}", 0, "failed server.unreachable", "certificate"},
		{server.URL, "{insecure: true}", 0, "passed", ""},
		{server.URL, "{ca: cert.pem}", 0, "passed", ""},
		{server.URL, "{ca: key.pem}", 0, "failed server.url", "holds no PEM certificate"},
		{server.URL, "{ca: cert.pem, cert: cert.pem, key: key.pem}", 1, "passed", ""},
		{l.URL, "{ca: cert.pem, cert: cert.pem, key: key.pem}", 0, "passed", ""},
	} {
		suite := fmt.Sprintf("server: {url: '%s', tls: %s}\ntests: [{name: t, tool: count, result: {equals: {certificates: %d}}}]", c.url, c.tls, c.certificates)
		l.Says(l.Expect(suite, c.want)[0], c.says)
	}
}

func TestSessionsWorkBehindARedirect(t *testing.T) {
	t.Parallel()
	suitetest.OnRoutes(t, []suitetest.Route{suitetest.JSON, suitetest.SSE}, suitetest.LegacyWith(), func(l *suitetest.Lab, _ suitetest.Route) {
		front := l.Listen(http.RedirectHandler(l.URL, http.StatusFound))
		l.Expect("server: {url: '"+front+"', auth: {bearer: given}}"+oneCall, "passed")
		for _, request := range l.Received() {
			l.Equal("Authorization", request.Header.Get("Authorization"), "")
		}
	})
	l := suitetest.At(t, http.RedirectHandler("/again", http.StatusTemporaryRedirect))
	l.Says(l.Expect(oneCall, "failed mcp.initialize")[0], "HTTP 307", "Location: /again")
}

func TestAddressesThatAreNeverContacted(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, faulty.Script{})
	l.LoadOptions.Env = []string{"TARGET=" + strings.TrimPrefix(l.URL, "http://")}
	l.Says(l.Expect("onBlocked: skip\nserver: {url: <<env.TARGET>>}"+oneCall, "failed server.url")[0], "malformed target URL")
	l.Says(l.Expect("onBlocked: skip\npublicOnly: true"+oneCall, "failed server.url")[0], "not a public address")
	l.RunOptions.PublicOnly = true
	l.Expect("server: {$SERVER, transport: sse}"+oneCall, "failed server.url")
	l.Equal("requests", len(l.Received()), 0)
}

func TestArgumentsAreMirroredInHeaders(t *testing.T) {
	t.Parallel()
	property := func(kind, header string) faulty.Object { return faulty.Object{"type": kind, "x-mcp-header": header} }
	l := suitetest.New(t, suitetest.JSON, faulty.Script{Tools: []faulty.Object{{"name": "find", "inputSchema": faulty.Object{"type": "object", "properties": faulty.Object{
		"region": property("string", "Region"), "city": property("string", "City"), "n": property("integer", "N"),
		"dry": property("boolean", "Dry"), "absent": property("string", "Absent"),
		"deep": faulty.Object{"type": "object", "properties": faulty.Object{"padded": property("string", "Padded")}},
	}}}}})
	l.Expect(`tests: [{name: t, protocol: [newest, 2025-11-25], tool: find, arguments: {region: eu, city: Zürich, n: 1.0e+3, dry: false, deep: {padded: " a"}}}]`, "passed", "passed")
	encoded := func(text string) string { return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?=" }
	for i, want := range []map[string]string{{"Region": "eu", "City": encoded("Zürich"), "N": "1000", "Dry": "false", "Padded": encoded(" a")}, {}} {
		got := map[string]string{}
		for name, values := range l.Received("tools/call")[i].Header {
			if name, ok := strings.CutPrefix(name, "Mcp-Param-"); ok {
				got[name] = values[0]
			}
		}
		l.Equal("headers", got, want)
	}
}

func TestStreamIsResumedOnLegacyRevisionsOnly(t *testing.T) {
	t.Parallel()
	var reply atomic.Value
	events := func(x *faulty.Exchange, text string) {
		x.Refuse(http.StatusOK, text)
		x.ReplyHeader.Set("Content-Type", "text/event-stream")
	}
	l := suitetest.New(t, suitetest.JSON, faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		switch {
		case x.Tool() == "count":
			next()
			data, _ := json.Marshal(x.Response)
			reply.Store(string(data))
			events(x, "id: 1\nretry: 1\ndata:\n\nid: 2\ndata: {\"cut")
		case x.Header.Get("Last-Event-Id") == "1":
			events(x, "id: 2\ndata: "+reply.Load().(string)+"\n\n")
		case x.Method == http.MethodGet:
			events(x, "")
		default:
			next()
		}
	}})
	l.Expect("tests: [{name: t, tool: count, protocol: [2025-11-25, 2026-07-28], timeout: 5s}]", "passed", "failed server.reply")
	l.Equal("resumptions", len(l.Received(http.MethodGet)), 1)
}
