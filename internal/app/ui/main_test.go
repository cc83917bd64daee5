package ui

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
	"github.com/mcpspec/mcpspec/spec"
)

func TestMain(m *testing.M) { suitetest.Main(m) }

const file = "a.mcp.yaml"

// A fixture is a UI on a folder of its own, with a stdio server that logs what it gets.
type fixture struct {
	testing.TB
	*UI
	dir, log string
	// command starts the server, and server is the line of a suite that has it.
	command []string
	server  string
	// replies is all that the page has been sent.
	replies strings.Builder
}

func newFixture(tb testing.TB, script faulty.Script) *fixture {
	tb.Helper()
	f := &fixture{TB: tb, dir: tb.TempDir(), log: filepath.Join(tb.TempDir(), "log")}
	script.Log = f.log
	f.command = faulty.Command(script)
	f.server = "server: {command: " + encode(f.command) + "}\n"
	ctx, cancel := context.WithCancel(context.Background())
	var err error
	f.UI, err = New(ctx, Options{
		Path: f.dir, Specs: spec.Options{Env: os.Environ(), CacheDir: tb.TempDir()},
		AddLogin: func(*spec.Options) error { return nil },
		Rerun:    func(_ string, test *engine.TestResult) string { return "rerun " + test.Name },
	})
	f.must(err)
	tb.Cleanup(func() {
		cancel()
		f.must(f.Close())
	})
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, text string) {
	f.Helper()
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600))
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.dir, name)) // A missing file is empty.
	return string(data)
}

// suite writes the fixture's suite with some further lines, and opens it.
func (f *fixture) suite(lines string) draft {
	f.Helper()
	f.write(file, f.server+lines)
	return post[draft](f, "open", draft{Name: file})
}

func (f *fixture) received() faulty.Log {
	f.Helper()
	log, err := faulty.ReadLog(f.log)
	f.must(err)
	return log
}

func (f *fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// send makes a request as the page does.
func send[Out any](ctx context.Context, f *fixture, route string, in any) (out Out, body string, err error) {
	w := httptest.NewRecorder()
	f.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "/"+f.token+"/api/"+route, strings.NewReader(encode(in))))
	if body = w.Body.String(); w.Code != http.StatusOK {
		return out, body, errors.New(body)
	}
	err = json.Unmarshal([]byte(body), &out)
	return out, body, err
}

func post[Out any](f *fixture, route string, in any) Out {
	f.Helper()
	out, body, err := send[Out](f.Context(), f, route, in)
	f.replies.WriteString(body)
	f.must(err)
	return out
}

func (f *fixture) refuses(route string, in any, want string) {
	f.Helper()
	_, body, err := send[any](f.Context(), f, route, in)
	f.replies.WriteString(body)
	if err == nil || !strings.Contains(body, want) {
		f.Errorf("%s: want an error with %q, got %s", route, want, body)
	}
}

func object(text string) (value map[string]any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}
