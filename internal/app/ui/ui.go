// Package ui serves the page on which suites are written and run. The page holds
// unsaved text, and sends it with each request; the files on disk are all other state.
package ui

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/spec"
)

// maxRequest has room for the largest suite, escaped as JSON.
const maxRequest = 2 * yamltree.MaxFileSize

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; media-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed page
var page embed.FS

// Options say what the page works on.
type Options struct {
	// Path is a folder, or one suite.
	Path  string
	Specs spec.Options
	// HostConfig names a host's configuration that may be read although it is outside Path.
	HostConfig string
	// AddLogin gives the target of a new suite its default login, if it has one.
	AddLogin func(*spec.Options) error
	// Rerun returns the command that runs one test again.
	Rerun func(file string, test *engine.TestResult) string
	// Abort, once closed, ends cleanup and kills servers.
	Abort <-chan struct{}
}

// A UI is the handler of the page and its requests.
type UI struct {
	options Options
	token   string
	routes  *http.ServeMux
	folder  *folder
	// ctx ends with the command, so that a run outlasts a reload of the page.
	ctx context.Context

	placeholders  placeholders
	variables     variables
	runs          runs
	explorer      explorer
	refreshTokens oauth.RefreshTokens
}

// New returns a UI that has started nothing. Close it after ctx has ended.
func New(ctx context.Context, options Options) (*UI, error) {
	folder, err := openFolder(options.Path)
	if err != nil {
		return nil, err
	}
	u := &UI{options: options, token: rand.Text(), routes: http.NewServeMux(), folder: folder, ctx: ctx}
	u.explorer.busy = make(chan struct{}, 1)
	u.runs.last, u.runs.changes = map[testKey]*lastResult{}, map[string]*change{}

	files, _ := fs.Sub(page, "page") // The name is valid.
	u.routes.HandleFunc("GET /{$}", u.serveIndex)
	u.routes.Handle("GET /{token}/{file}", http.StripPrefix("/"+u.token, http.FileServerFS(files)))
	u.routes.HandleFunc("GET /{token}/report.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, report.Style())
	})
	for name, handler := range map[string]http.Handler{
		"list": api(u.list), "details": api(u.details), "changes": api(u.changes), "accept": api(u.accept),
		"run": api(u.run), "status": api(u.status), "stop": api(u.stop),
		"open": api(u.open), "check": api(u.check), "edit": api(u.edit), "save": api(u.save),
		"configs": api(u.configs), "create": api(u.create),
		"connect": api(u.connect), "call": api(u.call), "disconnect": api(u.disconnect),
	} {
		u.routes.Handle("POST /{token}/api/"+name, handler)
	}
	return u, nil
}

// Query is what the page's address needs after its host.
func (u *UI) Query() string { return "/?token=" + u.token }

// Close waits for the run to clean up, and ends the server that is being explored.
func (u *UI) Close() error {
	u.runs.active.Lock()
	u.explorer.busy <- struct{}{}
	u.explorer.close()
	return u.folder.root.Close()
}

// ServeHTTP wants the token in the query of the page, and at the start of every
// other path. A cookie would also be sent to each other port of the host.
func (u *UI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if subtle.ConstantTimeCompare([]byte(cmp.Or(first, r.URL.Query().Get("token"))), []byte(u.token)) != 1 {
		http.Error(w, "Open the whole address that mcpspec ui printed, with its token.", http.StatusForbidden)
		return
	}
	u.routes.ServeHTTP(w, r)
}

func (u *UI) serveIndex(w http.ResponseWriter, _ *http.Request) {
	index, _ := page.ReadFile("page/index.html") // It is embedded.
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, strings.ReplaceAll(string(index), "{{token}}", u.token))
}

// nothing is the request or the reply of a route that has none.
type nothing struct{}

// api serves a function as JSON. Its error is shown to the user, so it must hold no secret.
func api[In, Out any](handle func(context.Context, In) (Out, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest))
		decoder.UseNumber()
		var in In
		var out Out
		err := decoder.Decode(&in)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			err = fmt.Errorf("the suite is larger than %d MiB; split it", yamltree.MaxFileSize>>20)
		}
		if err == nil {
			out, err = handle(r.Context(), in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // The page has gone.
	})
}

// specOptions returns those for loading the named file. Only a load that the user asked for may start git.
func (u *UI) specOptions(name string, mayFetch bool) spec.Options {
	options := u.options.Specs
	options.Env = slices.Concat(options.Env, u.variables.of(name).List())
	options.NoFetch, options.Warn = !mayFetch, nil
	return options
}

// shareTokens lets suites use the refresh tokens that earlier loads were given.
func (u *UI) shareTokens(suites []*spec.Suite) {
	for _, loaded := range suites {
		suite.Of(loaded).RefreshTokens = &u.refreshTokens
	}
}
