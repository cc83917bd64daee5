// Package monitor runs suites on a schedule, and keeps and serves what it finds.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/app/monitor/status"
	"github.com/mcpspec/mcpspec/internal/app/monitor/webhook"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
	"github.com/mcpspec/mcpspec/spec"
)

const (
	prunePause = time.Hour
	// Clients of the status page get this long to send a request, and to take the answer.
	readTimeout, writeTimeout = 10 * time.Second, time.Minute
)

// Options say what to monitor.
type Options struct {
	// Paths are the files and folders of the suites, and Specs gives the options
	// to load them with. Both are used at each reload.
	Paths []string
	Specs func() (spec.Options, error)
	// Every is the interval of the suites that set none.
	Every time.Duration
	// Shard, if not nil, leaves out the files of other shards.
	Shard *engine.Shard
	// Engine is how each suite is run.
	Engine engine.Options

	Store     *history.Store
	Retention time.Duration
	// Webhook, if not nil, is told when a test goes down and when it recovers.
	Webhook *webhook.Sender
	// Log is told of changes and trouble. No two calls overlap.
	Log func(message string)
}

// A Monitor is one process's share of the suites.
type Monitor struct {
	options Options
	metrics *metrics
	// runSuite is engine.Run, except in tests of the schedule.
	runSuite func(context.Context, []*spec.Suite, engine.Options) (*engine.Report, error)
	files    loadedFiles
	workers  sync.WaitGroup
	// launches holds a *sync.Mutex for each file that launches HTTP servers on fixed ports.
	launches sync.Map
	logging  sync.Mutex
	// refreshTokens outlasts each run and each reload.
	refreshTokens oauth.RefreshTokens

	// mu guards what follows, and the parts of a job that change.
	mu    sync.Mutex
	jobs  map[string]*job
	specs []status.Spec
}

// New makes a monitor, which does nothing until it is run.
func New(options Options) *Monitor {
	m := &Monitor{options: options, runSuite: engine.Run, jobs: map[string]*job{}}
	m.metrics = newMetrics(m.view)
	return m
}

// Run monitors, and answers on the listener, until ctx ends. Runs that are
// under way then clean up, and are not counted.
func (m *Monitor) Run(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := m.start(ctx); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: m.handler(listen.IsLoopback(listener.Addr())), ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: 2 * writeTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Its requests only read, so none needs to finish.
	err := server.Serve(listener)
	stop()
	m.workers.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (m *Monitor) handler(loopback bool) http.Handler {
	return status.Handler(status.Options{View: m.view, Store: m.options.Store, Metrics: m.metrics.handler(), Now: time.Now, Loopback: loopback})
}

func (m *Monitor) start(ctx context.Context) error {
	store := m.options.Store
	if sender := m.options.Webhook; sender != nil {
		unsent, err := store.Notices()
		if err != nil {
			return fmt.Errorf("read the unsent webhook messages: %w", err)
		}
		sender.Add(unsent...)
		m.workers.Go(func() {
			sender.Run(ctx, func(err error) {
				m.metrics.webhookErrors.Inc()
				m.logf("webhook: %v", err)
			}, func(notice history.Notice) { m.logStoreError(store.DeleteNotice(notice)) })
		})
	}
	m.prune()
	m.workers.Go(func() {
		for clock.Sleep(ctx, prunePause) {
			m.prune()
		}
	})
	m.reload(ctx)
	m.workers.Go(func() { m.keepReloading(ctx) })
	return nil
}

func (m *Monitor) prune() { m.logStoreError(m.options.Store.Prune(time.Now(), m.options.Retention)) }

// logStoreError counts and logs an error, if any. A full disk must not stop the alerts.
func (m *Monitor) logStoreError(err error) {
	if err != nil {
		m.metrics.storeErrors.Inc()
		m.logf("history: %v", err)
	}
}

func (m *Monitor) logf(format string, args ...any) {
	m.logging.Lock()
	defer m.logging.Unlock()
	m.options.Log(fmt.Sprintf(format, args...))
}
