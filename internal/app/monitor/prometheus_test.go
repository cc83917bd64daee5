//go:build integration

package monitor

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/installed"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

func TestPrometheusExamples(t *testing.T) {
	for _, args := range []string{"check config ../../../examples/prometheus/prometheus.yml", "test rules testdata/alerts_test.yml"} {
		if out, err := exec.CommandContext(t.Context(), installed.Path(t, "prometheus/usr/bin/promtool"), strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, out)
		}
	}
}

func (l *lab) listen() net.Listener {
	l.Helper()
	listener, err := new(net.ListenConfig).Listen(l.Context(), "tcp", "127.0.0.1:0")
	l.must(err)
	return listener
}

func TestPrometheusScrapes(t *testing.T) {
	prometheus, promtool := installed.Path(t, "prometheus/usr/bin/prometheus"), installed.Path(t, "prometheus/usr/bin/promtool")
	examples, err := filepath.Abs("../../../examples/prometheus")
	l := newLab(t)
	l.must(err)
	l.options.Every = time.Second
	l.write("a.mcp.yaml", "server: {url: '"+faulty.Start(t, faulty.Script{}).URL+`'}
tests:
- {name: 'says "hi"', tier: handshake}
- {name: lacks, expectedTools: [absent]}`)
	listener := l.listen()
	done := make(chan error)
	go func() { done <- l.Monitor.Run(t.Context(), listener) }()
	t.Cleanup(func() { l.must(<-done) })

	l.must(os.CopyFS(".", os.DirFS(examples)))
	config, err := os.ReadFile("prometheus.yml")
	l.must(err)
	l.write("prometheus.yml", strings.NewReplacer("127.0.0.1:9464", listener.Addr().String(), "30s", "1s").Replace(string(config)))
	free := l.listen()
	l.must(free.Close())
	server := exec.CommandContext(t.Context(), prometheus, "--config.file", "prometheus.yml",
		"--web.listen-address", free.Addr().String(), "--storage.tsdb.path", t.TempDir(), "--log.level", "warn")
	server.Stderr = t.Output()
	l.must(server.Start())
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		defer cancel()
		_ = server.Wait() // It has said why it ended.
	})

	for _, query := range []string{
		`mcpspec_test_up{suite="a",test="says \"hi\""} == 1`,
		`ALERTS{alertname="MCPTestDown",test="lacks"}`,
		`increase(mcpspec_test_runs_total{state="down",test="lacks"}[1m]) > 0`,
		`histogram_quantile(0.5, rate(mcpspec_test_latency_seconds_bucket[1m])) > 0`,
		`mcpspec_test_revision_info{revision=~"20.+"}`,
		`mcpspec_test_last_run_timestamp_seconds > mcpspec_test_interval_seconds`,
		`mcpspec_spec_ok == 1`,
	} {
		for {
			out, _ := exec.CommandContext(t.Context(), promtool, "query", "instant", "http://"+free.Addr().String(), query).CombinedOutput()
			if strings.Contains(string(out), " => ") {
				break
			}
			if !clock.Sleep(ctx, time.Second) {
				t.Fatalf("nothing matches %s: %s", query, out)
			}
		}
	}

	lint := exec.CommandContext(ctx, promtool, "check", "metrics")
	lint.Stdin = strings.NewReader(l.get("/metrics"))
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("promtool check metrics: %v\n%s", err, out)
	}
}
