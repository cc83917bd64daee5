// Package mock is an MCP server that answers from a cassette or a contract, on
// every revision.
//
// Both kinds of file give turns, which belong to no revision. A client's
// session plays each turn in the form that its revision has for it.
package mock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/buildinfo"
	"github.com/mcpspec/mcpspec/internal/layer/contract"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
)

const (
	// Path is where the mock is served over HTTP.
	Path = "/mcp"
	// maxSessions leaves room for the largest load test.
	maxSessions = 20_000
)

// A Mock serves one file to any number of clients.
type Mock struct {
	// answer returns the first turn of a request that the protocol itself does not answer.
	answer       func(*request) *turn
	info         map[string]any
	instructions string
	// capabilities leaves out tasks, which each revision declares in its own way.
	capabilities map[string]any
	hasTasks     bool
	tools        map[string]catalog.Item
}

// A turn is what the server does until it replies or has to ask the client.
type turn struct {
	// before and after are the server's own messages around the reply.
	before, after []message
	// questions are sorted by key. The answers to them choose the turn under next.
	questions []question
	next      *choices
	// state is the requestState with which a modern client brings those answers.
	state   string
	result  map[string]any
	failure *wire.Error
	// unanswered is set if the turn has no reply. Unless questions lead on from
	// it, the recording ends here, as after a cancel, and failure says so.
	unanswered bool
	// task is set on the first turn of a call that was recorded as a task.
	task *recordedTask
	// outdated counts, for each page of a list that the turn changes, its answers from before.
	outdated map[*recording]int
}

// isError reports whether the turn ends with an error at once.
func (t *turn) isError() bool { return t.failure != nil && !t.unanswered }

type message struct {
	method    string
	params    map[string]any
	isRequest bool
}

func failed(code int, format string, args ...any) *turn {
	return &turn{failure: &wire.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

func succeeded(result map[string]any) *turn { return &turn{result: result} }

// Open reads a cassette or a contract. The seed chooses a contract's results.
func Open(path string, seed uint64) (*Mock, error) {
	const hint = "mock serves a cassette, which record --cassette writes, or a contract, which a contract test writes"
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; %s", path, hint)
	case info.Size() == 0:
		return nil, fmt.Errorf("%s is empty; %s", path, hint)
	}
	m := &Mock{
		info:         map[string]any{"name": "mcpspec-mock", "version": buildinfo.Version()},
		capabilities: map[string]any{},
		tools:        map[string]catalog.Item{},
	}
	recorded, err := cassette.Read(path)
	switch {
	case err == nil && !m.loadCassette(recorded):
		return nil, fmt.Errorf("the cassette %s holds no request to repeat", path)
	case err == nil:
		return m, nil
	case !errors.Is(err, cassette.ErrOtherKind):
		return nil, err
	}
	declared, err := contract.Read(path)
	switch {
	case err == nil:
		m.loadContract(declared, seed)
		return m, nil
	case slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))):
		return nil, fmt.Errorf("%s looks like a suite; %s", path, hint)
	default:
		return nil, fmt.Errorf("%w\n%s", err, hint)
	}
}

// ServeStdio serves one client until its input or ctx ends.
func (m *Mock) ServeStdio(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	return wire.ServeStdio(ctx, stdin, stdout, m.open)
}

// Serve serves Streamable HTTP at Path until ctx ends.
func (m *Mock) Serve(ctx context.Context, listener net.Listener) error {
	endpoint := wire.NewHTTPServer(m.open, maxSessions)
	defer endpoint.Close()
	mux := http.NewServeMux()
	mux.Handle(Path, endpoint)
	mux.Handle(Path+"/{$}", endpoint)
	return listen.Serve(ctx, listener, mux)
}

func (m *Mock) addTools(tools []catalog.Item) {
	for _, tool := range tools {
		if m.tools[tool.Name()] == nil {
			m.tools[tool.Name()] = tool
		}
		m.hasTasks = m.hasTasks || offersTask(tool)
	}
}

// declare adds a capability, with flags such as listChanged.
func (m *Mock) declare(name string, flags ...string) {
	capability, _ := m.capabilities[name].(map[string]any)
	capability = clone(capability)
	for _, flag := range flags {
		capability[flag] = true
	}
	m.capabilities[name] = capability
}

// clone is a shallow copy that is never nil. Sessions share what the file
// holds, so each changes only copies.
func clone(object map[string]any) map[string]any {
	copied := make(map[string]any, len(object)+2)
	maps.Copy(copied, object)
	return copied
}

// with returns a copy of an object with one member set or, if value is nil, removed.
func with(object map[string]any, key string, value any) map[string]any {
	copied := clone(object)
	copied[key] = value
	if value == nil {
		delete(copied, key)
	}
	return copied
}

// withMeta is with for a member of _meta.
func withMeta(object map[string]any, key string, value any) map[string]any {
	meta, _ := object["_meta"].(map[string]any)
	if meta = with(meta, key, value); len(meta) == 0 {
		return with(object, "_meta", nil)
	}
	return with(object, "_meta", meta)
}
