package record_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/app/record"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
	"github.com/mcpspec/mcpspec/spec"
)

func TestMain(m *testing.M) {
	faulty.RunIfChild()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A recording is a running recorder, with the test as its host.
type recording struct {
	*testing.T
	record.Options
	// url is set if it listens.
	url     string
	stdin   io.WriteCloser
	replies *bufio.Reader
	stop    func() record.Result
	lastID  int

	mu   sync.Mutex
	told []string
}

func files(t *testing.T, target spec.Options) record.Options {
	t.Helper()
	dir := t.TempDir()
	return record.Options{Target: target, Output: filepath.Join(dir, "shop.mcp.yaml"), Cassette: filepath.Join(dir, "shop.json")}
}

func start(t *testing.T, options record.Options, listens bool) *recording {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	r := &recording{T: t, Options: options}
	r.Tell = func(message string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.told = append(r.told, message)
	}
	stdin, toRecorder := io.Pipe()
	fromRecorder, stdout := io.Pipe()
	r.Stdin, r.Stdout, r.stdin, r.replies = stdin, stdout, toRecorder, bufio.NewReader(fromRecorder)
	if listens {
		r.Listener = must(listen.Open(ctx, "0"))
		r.url = listen.URL(r.Listener) + "/mcp"
	}
	done := make(chan record.Result)
	go func() {
		result, err := record.Run(ctx, r.Options)
		if err != nil {
			t.Error(err)
		}
		stdin.Close()
		stdout.Close()
		done <- result
	}()
	r.stop = sync.OnceValue(func() record.Result {
		defer cancel()
		if listens {
			cancel()
		}
		toRecorder.Close()
		_, _ = io.Copy(io.Discard, r.replies)
		return <-done
	})
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *recording) send(format string, args ...any) {
	must(fmt.Fprintf(r.stdin, `{"jsonrpc":"2.0",`+format+"}\n", args...))
}

func (r *recording) receive() map[string]any {
	return jsonvalue.Object(must(jsonvalue.Decode(must(r.replies.ReadBytes('\n')))))
}

func (r *recording) request(method, params string) map[string]any {
	r.lastID++
	r.send(`"id":%d,"method":%q,"params":%s`, r.lastID, method, params)
	return r.receive()
}

func (r *recording) initialize(version string) *recording {
	r.request("initialize", `{"protocolVersion":"`+version+`","capabilities":{"elicitation":{},"sampling":{},"roots":{}},"clientInfo":{"name":"host","version":"1"}}`)
	r.send(`"method":"notifications/initialized"`)
	r.request("tools/list", "{}")
	return r
}

// call returns the first message that follows the call.
func (r *recording) call(tool, arguments string, args ...any) map[string]any {
	return r.request("tools/call", `{"name":"`+tool+`","arguments":`+fmt.Sprintf(arguments, args...)+`}`)
}

func (r *recording) suite() string { return string(must(os.ReadFile(r.Output))) }

func (r *recording) wantInSuite(parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(r.suite(), part) {
			r.Errorf("the suite lacks %s\n%s", part, r.suite())
		}
	}
}

func (r *recording) wantNowhere(secrets ...string) {
	r.Helper()
	must(cassette.Read(r.Cassette))
	for _, text := range []string{r.suite(), string(must(os.ReadFile(r.Cassette))), strings.Join(r.told, "\n")} {
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				r.Errorf("%s is in\n%s", secret, text)
			}
		}
	}
}

func wantRun(t *testing.T, suites []*spec.Suite, want engine.Summary) {
	t.Helper()
	result := must(engine.Run(t.Context(), suites, engine.Options{}))
	if result.Summary.Passed != want.Passed || result.Summary.Failed != want.Failed {
		var text strings.Builder
		for _, test := range result.Suites[0].Tests {
			text.WriteString(report.Explain("", test, report.Options{}))
		}
		t.Errorf("got %+v, want %+v\n%s", result.Summary, want, &text)
	}
}

func (r *recording) wantReplay(options spec.Options, want engine.Summary) {
	r.Helper()
	suites, err := spec.Load([]string{r.Output}, options)
	if err != nil {
		r.Fatalf("%v\n%s", err, r.suite())
	}
	wantRun(r.T, suites, want)
}
