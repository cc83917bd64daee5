// Package status serves a monitor's page and API. Both are read-only.
package status

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
)

// A View is a monitor's current state. Its text is printable and holds no secret.
type View struct {
	// Tests has those of each suite together.
	Tests []Test
	// Waiting names the suites whose first run has yet to end.
	Waiting []string
	Specs   []Spec
	Shard   string
}

// A Test is one that has run, and how often it is due.
type Test struct {
	history.Test
	Every time.Duration `json:"-"`
}

// A Spec is a file of suites.
type Spec struct {
	File string `json:"file"`
	// Problems say why it does not load, and Running that some version of it runs.
	Problems []string `json:"problems"`
	Running  bool     `json:"running"`
}

// Notice says whether a broken spec still runs.
func (s Spec) Notice() string {
	if s.Running {
		return s.File + " is broken; keeping its last good version"
	}
	return s.File + " is broken, and is not being run"
}

// Options are what there is to serve.
type Options struct {
	View    func() View
	Store   *history.Store
	Metrics http.Handler
	Now     func() time.Time
	// Loopback refuses requests that come by any name but localhost.
	Loopback bool
}

// Handler serves /, /api/tests and /metrics.
func Handler(o Options) http.Handler {
	page := newPage()
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", o.render("text/html; charset=utf-8", page.write))
	mux.Handle("GET /api/tests", o.render("application/json", func(w io.Writer, s *snapshot) error { return json.NewEncoder(w).Encode(s) }))
	mux.Handle("GET /metrics", o.Metrics)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", page.policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		if o.Loopback && !listen.IsLocalName(r.Host) {
			http.Error(w, "This monitor listens on loopback, and answers only to localhost or an IP address.", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// A snapshot is a View with each test's history. It is the JSON of /api/tests.
type snapshot struct {
	Tests   []entry   `json:"tests"`
	Waiting []string  `json:"waitingSuites"`
	Broken  []Spec    `json:"brokenSpecs"`
	Shard   string    `json:"shard,omitempty"`
	Now     time.Time `json:"now"`
}

type entry struct {
	Test
	Past         *history.Summary `json:"-"`
	Open         bool             `json:"-"`
	EverySeconds float64          `json:"everySeconds"`
	Uptime       *float64         `json:"uptime"`
	Uptime7d     *float64         `json:"uptime7d"`
	Uptime30d    *float64         `json:"uptime30d"`
	Runs         int              `json:"runs"`
}

func (o Options) snapshot() (*snapshot, error) {
	view := o.View()
	s := &snapshot{Tests: []entry{}, Waiting: append([]string{}, view.Waiting...), Broken: []Spec{}, Shard: view.Shard, Now: o.Now().UTC()}
	for _, test := range view.Tests {
		past, err := o.Store.Summarize(test.ID, s.Now)
		if err != nil {
			return nil, err
		}
		// These are the monitor's own bookkeeping.
		test.Announced, test.Cleanup = time.Time{}, false
		s.Tests = append(s.Tests, entry{
			Test: test, Past: past, EverySeconds: test.Every.Seconds(),
			Uptime: past.Day.Uptime(), Uptime7d: past.Week.Uptime(), Uptime30d: past.Month.Uptime(), Runs: past.Day.Runs(),
		})
	}
	for _, spec := range view.Specs {
		if len(spec.Problems) > 0 {
			s.Broken = append(s.Broken, spec)
		}
	}
	return s, nil
}

func (o Options) render(contentType string, write func(io.Writer, *snapshot) error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		var body bytes.Buffer
		s, err := o.snapshot()
		if err == nil {
			err = write(&body, s)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", contentType)
		_, _ = body.WriteTo(w) // The client has gone.
	}
}
