package ui

import (
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
	"github.com/mcpspec/mcpspec/internal/secret"
)

func TestEveryRouteNeedsTheToken(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	status := func(method, path string) int {
		w := httptest.NewRecorder()
		f.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader("{}")))
		f.contains(w.Header().Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
		return w.Code
	}
	routes := map[string]string{"/?token=TOKEN": http.MethodGet, "/TOKEN/report.css": http.MethodGet, "/TOKEN/api/list": http.MethodPost}
	scripts, _ := fs.Glob(page, "page/*.js")
	for _, script := range scripts {
		routes[strings.Replace(script, "page", "/TOKEN", 1)] = http.MethodGet
	}
	for path, method := range routes {
		for token, want := range map[string]int{f.token: http.StatusOK, "": http.StatusForbidden, f.token[1:]: http.StatusForbidden} {
			if got := status(method, strings.Replace(path, "TOKEN", token, 1)); got != want {
				t.Errorf("%s with the token %q: got %d, want %d", path, token, got, want)
			}
		}
	}
	if got := status(http.MethodGet, "/"+f.token+"/api/run"); got == http.StatusOK {
		t.Error("a link can start a run")
	}
}

func TestNothingOutsideTheFolderIsReadOrWritten(t *testing.T) {
	f, outside := newFixture(t, faulty.Script{}), newFixture(t, faulty.Script{})
	outside.write(file, f.server+"tests: [{name: private words}]\n")
	outside.write("mcp.json", `{"mcpServers": {"x": {"command": "x"}}}`)
	outside.write("notes", "private words: [")
	if err := os.Symlink(outside.dir, filepath.Join(f.dir, "link")); err != nil {
		t.Skip(err)
	}
	f.must(os.Symlink(filepath.Join(outside.dir, "new"), filepath.Join(f.dir, "dangling.mcp.yaml")))
	relative, _ := filepath.Rel(f.dir, outside.dir)
	for _, dir := range []string{"link", outside.dir, relative} {
		f.refuses("open", draft{Name: dir + "/" + file}, "is not within")
		f.refuses("save", saveRequest{draft{Name: dir + "/new.mcp.yaml", Text: "x"}, true}, "is not within")
		f.refuses("configs", config{Name: dir + "/mcp.json"}, "--host-config")
	}
	f.refuses("save", saveRequest{draft{Name: "dangling.mcp.yaml", Text: "x"}, true}, "is not within")
	f.refuses("save", saveRequest{draft{Name: ".bashrc", Text: "x"}, true}, "is not a suite")
	f.refuses("run", runRequest{}, "no suite without mistakes")
	post[listing](f, "list", nothing{})
	post[outline](f, "check", selection{draft: draft{Name: file, Text: f.server + "use: link/notes\n"}})
	if strings.Contains(f.replies.String(), "private words") {
		t.Errorf("a file outside was shown: %s", &f.replies)
	}

	f.suite("tests: [{name: a, tool: count, result: {snapshot: link/new.json}}]\n")
	post[any](f, "run", runRequest{})
	if entries, _ := os.ReadDir(outside.dir); len(entries) != 3 || len(post[[]change](f, "changes", nothing{})) > 0 {
		t.Errorf("a file outside was written or offered: %v", entries)
	}
}

func TestNothingStartsUntilItIsAskedFor(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	f.write("remote.mcp.yaml", f.server+"use: {git: ./nowhere, commit: "+strings.Repeat("a", 40)+", path: a.mcp.yaml}\n")
	d := f.suite("tests:\n  - name: a\n")
	f.contains(post[listing](f, "list", nothing{}).Files[1].Mistakes[0].Message, "has not been fetched yet")
	post[outline](f, "check", selection{draft: d})
	post[draft](f, "edit", editRequest{selection{draft: d}, object(`{"name": "b"}`)})
	if post[*survey](f, "connect", connectRequest{target: target{draft: d}, Resume: true}) != nil || len(f.received()) > 0 {
		t.Errorf("the server got %v", f.received().Methods())
	}
}

func TestSecretsNeverReachThePage(t *testing.T) {
	t.Setenv("SERVICE_TOKEN", "hidden-in-the-environment")
	const written = `secrets: [licence]
vars:
  licence: hidden-by-name
  password: "hidden-\x41-escaped" # kept
  database: postgres://app:hidden-in-url@db/x
  private_key: |
    hidden-first-line
    hidden-second-line
tests:
  - name: a
    tool: back
    arguments: {text: "<<licence>> <<database>> <<env.SERVICE_TOKEN>>"}
    allowUnknownArguments: true
    capture: {token: result.text}
    result: {snapshot: a.json}
`
	for name, mistake := range map[string]string{"valid": "", "with a mistake": "unknown: 1\n"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, suitetest.WithTools(faulty.Script{}, "back"))
			d := f.suite(written + mistake)
			f.contains(d.Text, "{token: result.text}", "# kept")
			post[listing](f, "list", nothing{})
			test := post[outline](f, "check", selection{draft: d}).Value.(map[string]any)
			if mistake == "" {
				post[any](f, "call", callRequest{target{draft: d}, test, []string{"back"}})
				post[any](f, "run", runRequest{Draft: &selection{draft: d}})
				f.contains(post[[]change](f, "changes", nothing{})[0].Diff, "***")
			}
			test["name"] = "b"
			d = post[draft](f, "edit", editRequest{selection{draft: d}, test})
			post[saveReply](f, "save", saveRequest{d, true})
			if _, after, leaks := strings.Cut(f.replies.String(), "hidden-"); leaks {
				t.Errorf("a secret was shown: hidden-%.40s", after)
			}
			if got, want := f.read(file), f.server+strings.Replace(written, "name: a", "name: b", 1)+mistake; got != want {
				t.Errorf("saved:\n%s", got)
			}
		})
	}
}

func TestPlaceholdersGiveBackTheVeryText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var secrets secret.Masker
	secrets.Add("first-secret")
	secrets.Add("second secret")
	parts := []string{"first-secret", "second secret", "second%20secret", "*", "***", " ", "\n", "key: ", "é"}
	var p placeholders
	for range 2000 {
		var text string
		for range random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		hidden := p.hide(text, &secrets)
		if restored, err := p.restore(hidden, &secret.Masker{}); err != nil || restored != text || strings.Contains(hidden, "secret") {
			t.Fatalf("%q was hidden as %q and restored as %q, %v", text, hidden, restored, err)
		}
	}
	if _, err := p.restore("key: ***{#aaaaaa}", &secrets); err == nil {
		t.Error("a placeholder of another process would be saved")
	}
}
