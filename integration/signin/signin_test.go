//go:build integration

// Package signin signs in through Chromium at oidc-provider, an authorization
// server that others wrote. scripts/install-issuer installs it.
package signin

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpspec/mcpspec/internal/dev/browsertest"
	"github.com/mcpspec/mcpspec/internal/dev/installed"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
)

// provider configures oidc-provider, and prints its address.
const provider = `
import { createServer } from "node:http";
import Provider from "oidc-provider";

const enabled = true;
const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = "http://127.0.0.1:" + server.address().port;
  server.on("request", new Provider(issuer, {
    clients: [{ client_id: "orders", client_secret: "plum-and-pear", grant_types: ["client_credentials"], response_types: [] }],
    scopes: ["openid", "offline_access", "orders"],
    rotateRefreshToken: true,
    features: {
      clientCredentials: { enabled }, registration: { enabled }, revocation: { enabled },
      introspection: { enabled, allowedPolicy: () => true },
      resourceIndicators: { getResourceServerInfo: (_, audience) => ({ scope: "orders", audience }) },
    },
  }).callback());
  console.log(issuer);
});`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startUntilAddress starts a command, and returns the first address that it prints.
func startUntilAddress(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = t.Output()
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has ended it.
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			return lines.Text()
		}
	}
	t.Fatalf("%s printed no address", cmd.Path)
	return ""
}

func startIssuer(t *testing.T) string {
	t.Helper()
	node := exec.CommandContext(t.Context(), installed.Path(t, "issuer/bin/node"), "--input-type=module", "--eval", provider)
	node.Dir = installed.Path(t, "issuer/provider")
	return startUntilAddress(t, node)
}

type introspection struct {
	Active          bool
	Sub, Aud, Scope string
	Exp             int64
}

func introspect(issuer, token string) (found introspection, err error) {
	response, err := http.PostForm(strings.Replace(issuer, "//", "//orders:plum-and-pear@", 1)+"/token/introspection", url.Values{"token": {token}})
	if err != nil {
		return found, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&found)
	return found, err
}

// startServer serves a tool that names its caller, behind the Go SDK's check of tokens.
func startServer(t *testing.T, issuer string) string {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "orders", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get_user"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, map[string]string, error) {
		return nil, map[string]string{"user": r.Extra.TokenInfo.UserID}, nil
	})
	mux := http.NewServeMux()
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	endpoint := listener.URL + "/mcp"
	verify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		found, err := introspect(issuer, token)
		if err != nil || !found.Active || found.Aud != endpoint {
			return nil, auth.ErrInvalidToken
		}
		return &auth.TokenInfo{UserID: found.Sub, Scopes: strings.Fields(found.Scope), Expiration: time.Unix(found.Exp, 0)}, nil
	}
	guard := auth.RequireBearerToken(verify, &auth.RequireBearerTokenOptions{ResourceMetadataURL: listener.URL + "/metadata", Scopes: []string{"orders"}})
	mux.Handle("/mcp", guard(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)))
	mux.Handle("/metadata", auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{Resource: endpoint, AuthorizationServers: []string{issuer}}))
	return endpoint
}

// signInAs fills in the issuer's pages, in a new browser.
func signInAs(t *testing.T, user, address string) {
	t.Helper()
	browsertest.NewTab(t).Do(
		chromedp.Navigate(address),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), user),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), "any"),
		chromedp.Click(chromedp.CSS("[type=submit]")),
		chromedp.Click(chromedp.CSS("form:has([value=consent]) [type=submit]")),
		chromedp.WaitVisible(chromedp.CSS("body > pre")), // How Chromium shows the plain text of our page.
	)
}

func TestSignInRefreshAndSignOut(t *testing.T) {
	dir := t.TempDir()
	binary := filepath.Join(dir, "bin", "mcpspec")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/mcpspec").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	issuer := startIssuer(t)
	endpoint := startServer(t, issuer)
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Chdir(dir)
	run := func(code int, text string, args ...string) {
		t.Helper()
		cmd := exec.Command(binary, args...)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), text) {
			t.Fatalf("mcpspec %s: want exit code %d and %q, got %v:\n%s", args, code, text, cmd.ProcessState, output)
		}
	}
	configDir, err := os.UserConfigDir()
	must(t, err)
	store := oauth.Store{ConfigDir: configDir}
	stored := func() oauth.Login {
		t.Helper()
		server, err := url.Parse(endpoint)
		must(t, err)
		logins, err := store.Logins(server)
		must(t, err)
		return logins[oauth.DefaultLogin]
	}

	run(1, "mcpspec login "+endpoint, "check", endpoint)
	for name, user := range map[string]string{"default": "north", "second": "south"} {
		login := exec.CommandContext(t.Context(), binary, "login", endpoint, "--as", name, "--no-browser")
		signInAs(t, user, startUntilAddress(t, login))
		must(t, login.Wait())
	}
	run(0, "get_user", "inspect", endpoint)
	must(t, os.WriteFile("users.mcp.yaml", fmt.Appendf(nil, `
server: {url: %q, auth: {login: default}}
users:
  other: {auth: {login: second}}
  robot: {auth: {oauth: {issuer: %q, clientId: orders, clientSecret: plum-and-pear}}}
tests:
  - name: each is known as themselves
    steps:
      - {tool: get_user, result: {equals: {user: north}}}
      - {as: other, tool: get_user, result: {equals: {user: south}}}
      - {as: robot, tool: get_user, result: {equals: {user: ""}}}
      - {as: anonymous, tool: get_user, error: {status: 401}}
`, endpoint, issuer), 0o600))
	run(0, "1 passed", "run")

	// First the token is due, and then the server refuses it.
	for _, spoil := range []func(*oauth.Login){func(l *oauth.Login) { l.RenewAt = time.Now() }, func(l *oauth.Login) { l.Access = "no-longer-valid" }} {
		before := stored()
		spoil(&before)
		must(t, store.Save(t.Context(), before))
		run(0, "1 passed", "run")
		if after := stored(); after.Access == before.Access || after.Refresh == before.Refresh {
			t.Fatal("the tokens were not replaced")
		}
	}

	last := stored()
	run(0, "Signed out", "logout", endpoint)
	run(1, "no login named default", "run")
	must(t, store.Save(t.Context(), last))
	run(1, "has expired or was revoked", "run")
}
