package record

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/record/proxy"
	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/spec"
)

// A recorder saves the conversations of one run.
type recorder struct {
	options Options
	env     environ.Env
	// local is the current folder, which is another in another checkout.
	local   []string
	queue   *queue
	secrets *secrets
	// reported is the set of the kinds of trouble that the user has been told of.
	reported sync.Map
	hasLost  atomic.Bool
	// skipsSuite is set if the suite's file could not be written from the start.
	skipsSuite bool

	// Only the queue's goroutine uses the rest.

	// target gains the credentials that a host sends over HTTP, until file is made from it.
	target   spec.Options
	file     *suitefile.File
	cassette *cassette.Writer
	// tools has the tools that any conversation has listed, since a host may cache them.
	tools map[string]catalog.Item
	open  map[*conversation]bool
}

func newRecorder(o Options, known *secret.Masker) (*recorder, error) {
	r := &recorder{options: o, env: environ.FromList(o.Target.Env), target: o.Target, tools: map[string]catalog.Item{}, open: map[*conversation]bool{}}
	r.secrets = &secrets{known: known}
	file, err := r.newFile()
	if err != nil {
		return nil, fmt.Errorf("--output: %w", err)
	}
	_, suiteErr := suitefile.Check(o.Output)
	if suiteErr != nil && !isUnwritable(o.Output, suiteErr) {
		return nil, fmt.Errorf("--output: %w", suiteErr)
	}
	if o.Cassette != "" {
		switch writer, err := cassette.Open(o.Cassette); {
		case err == nil:
			r.cassette = writer
		case isUnwritable(o.Cassette, err):
			r.lose("the cassette could not be written", err)
		default:
			return nil, fmt.Errorf("--cassette: %w", err)
		}
	}
	if suiteErr != nil {
		r.skipsSuite = true
		r.lose("the suite could not be written", suiteErr)
	}
	for _, value := range file.Server.Secrets() {
		known.Add(value)
	}
	if dir, err := os.Getwd(); err == nil && dir != filepath.Dir(dir) {
		r.local = []string{dir + string(filepath.Separator)}
	}
	// The host may have given the server a key under any name.
	for name, value := range r.env {
		if secret.Likely("", value) {
			known.AddNamed(name, value)
		}
	}
	r.queue = newQueue()
	return r, nil
}

// isUnwritable tells a place that takes no data, which must not cost the host
// its server, from a wrong or damaged file.
func isUnwritable(path string, err error) bool {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeDevice != 0 {
		return true
	}
	causes := []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EROFS, fs.ErrPermission}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

func (r *recorder) newFile() (*suitefile.File, error) {
	stem, _, _ := strings.Cut(filepath.Base(r.options.Output), ".")
	return suitefile.New(r.options.Output, r.target, r.options.Read, stem)
}

func (r *recorder) tell(message string) { r.options.Tell(r.secrets.mask(message)) }

// report tells of each kind of trouble once, as a full disk stays full.
func (r *recorder) report(kind string, err error) {
	if _, told := r.reported.LoadOrStore(kind, true); !told {
		r.tell(fmt.Sprintf("%s: %v; the conversation goes on", kind, err))
	}
}

func (r *recorder) lose(kind string, err error) {
	r.hasLost.Store(true)
	r.report(kind, err)
}

// do runs work on the queue. No fault in it may end the conversation.
func (r *recorder) do(size int, work func()) bool {
	const kind = "a message was not recorded"
	accepted := r.queue.do(size, func() {
		defer func() {
			if cause := recover(); cause != nil {
				r.lose(kind, fmt.Errorf("a bug in mcpspec: %v", cause))
			}
		}()
		work()
	})
	if !accepted {
		r.lose(kind, errors.New("saving has fallen too far behind"))
	}
	return accepted
}

// close reports whether everything was saved.
func (r *recorder) close() bool {
	if !r.queue.close() {
		r.hasLost.Store(true)
		r.tell("the last messages were not recorded, as saving did not finish in time")
	}
	return !r.hasLost.Load()
}

// hide takes new secrets out of what was written before they were known as such.
func (r *recorder) hide(values []string) {
	// A server that makes a token for each call must not have the whole file read each time.
	const manySecrets, recent = 256, 64 << 10
	limit := int64(math.MaxInt64)
	if r.secrets.count > manySecrets {
		limit = recent
	}
	for _, value := range values {
		if secret.IsWeak(value) {
			continue
		}
		for c := range r.open {
			c.test.hide(value)
		}
		if r.cassette == nil {
			continue
		}
		if err := r.cassette.Erase(value, limit, r.secrets.maskMessage); err != nil {
			r.lose("a secret may be left in the cassette", err)
		}
	}
}

// A conversation turns the messages of one host into entries and a test.
type conversation struct {
	*recorder
	id    string
	calls calls
	test  test
	// unsaved are requests, which go into the cassette with the message after them.
	unsaved []cassette.Entry
	// secretCalls is the set of the ids of open calls to tools such as get_secret.
	secretCalls map[string]bool
	// hasGap is set once a message is lost, as the steps after it might rely on it.
	hasGap atomic.Bool
}

func (r *recorder) begin() proxy.Watcher {
	const idLength = 8
	c := &conversation{recorder: r, id: strings.ToLower(rand.Text()[:idLength]), secretCalls: map[string]bool{}}
	c.calls, c.test = calls{tools: r.tools}, test{recorder: r, names: map[string]int{}}
	r.do(0, func() { r.open[c] = true })
	return c
}

func (c *conversation) Watch(fromClient bool, messages []*wire.Message) {
	now := time.Now()
	accepted := c.do(len(messages[0].Raw), func() {
		for _, m := range messages {
			if m.Has("method") || m.IsResponse() {
				c.record(fromClient, m, now)
			}
		}
	})
	if !accepted || errors.Is(messages[0].Malformed, jsonvalue.ErrLimit) {
		c.hasGap.Store(true)
	}
}

func (c *conversation) record(fromClient bool, m *wire.Message, now time.Time) {
	const maxUnsaved = 16
	c.hide(c.secrets.learn(fromClient, m.Fields, c.handlesSecret(fromClient, m)))
	if c.cassette != nil {
		entry := cassette.Entry{Conversation: c.id, From: cassette.Server, Message: m.Fields}
		if fromClient {
			entry.From = cassette.Client
		}
		c.unsaved = append(c.unsaved, entry)
		if !fromClient || !m.IsRequest() || len(c.unsaved) == maxUnsaved {
			c.saveEntries()
		}
	}
	if c.skipsSuite {
		return
	}
	if c.hasGap.Load() || c.calls.isOverloaded() {
		c.test.end("The recording lost track of the conversation here.")
	}
	if c.test.ending == "" {
		if done := c.calls.see(fromClient, m, now); done != nil {
			c.test.add(done)
		}
	} else {
		c.calls = calls{}
	}
	if !fromClient && m.IsResponse() {
		c.saveTests()
	}
}

// handlesSecret reports whether a message is a call of a tool that is named for a credential, or its reply.
func (c *conversation) handlesSecret(fromClient bool, m *wire.Message) bool {
	id := cassette.IDKey(m.Fields["id"])
	switch {
	case fromClient && m.Method() == sample.CallTool && secret.IsCertainName(jsonvalue.String(m.Params(), "name")):
		c.secretCalls[id] = true
		return true
	case !fromClient && m.IsResponse() && c.secretCalls[id]:
		delete(c.secretCalls, id)
		return true
	}
	return false
}

func (c *conversation) saveEntries() {
	for i := range c.unsaved {
		c.unsaved[i].Message = c.secrets.maskMessage(c.unsaved[i].Message)
	}
	if err := c.cassette.Append(c.unsaved...); err != nil {
		c.lose("the cassette could not be written", err)
	}
	c.unsaved = nil
}

// saveTests saves those of other conversations too, which a new secret may have changed.
func (c *conversation) saveTests() {
	for other := range c.open {
		_ = other.test.save() // It has been reported, and the next call tries again.
	}
}

func (c *conversation) Close() {
	c.do(0, func() {
		if len(c.unsaved) > 0 {
			c.saveEntries()
		}
		delete(c.open, c)
		if err := c.test.save(); err != nil {
			c.hasLost.Store(true)
		} else if summary := c.test.summary(); summary != "" {
			c.tell(summary)
		}
	})
}
