package monitor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/app/monitor/status"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

const (
	minReloadPause, maxReloadPause = time.Second, 30 * time.Second
	// reloadPauseFactor is how many times longer the pause is than a reload takes.
	reloadPauseFactor = 50
)

func (m *Monitor) keepReloading(ctx context.Context) {
	var previous time.Duration
	for pause := minReloadPause; clock.Sleep(ctx, pause); {
		began := time.Now()
		m.reload(ctx)
		took := time.Since(began)
		// Use the quicker of two loads, in case the machine was busy.
		pause = min(max(minReloadPause, reloadPauseFactor*min(previous, took)), maxReloadPause)
		previous = took
	}
}

// reload starts, updates and stops jobs to match the specs.
func (m *Monitor) reload(ctx context.Context) {
	m.files = m.files.reloaded(m.options)
	plans, specs := m.files.plans(m.options)

	m.mu.Lock()
	before := m.specs
	m.specs = specs
	wanted, started := map[string]bool{}, 0
	for _, p := range plans {
		wanted[p.key()] = true
		switch j := m.jobs[p.key()]; {
		case j == nil:
			m.addJob(ctx, p, stagger(started, p.every))
			started++
		case j.removed:
			// It is still cleaning up, and a later reload replaces it.
		case j.plan.checksum != p.checksum:
			// An edit is tried at once, whatever the interval.
			j.plan = p
			j.wake(stagger(started, p.every))
			started++
		default:
			j.plan = p
		}
	}
	for key, j := range m.jobs {
		if !wanted[key] && !j.removed {
			j.removed = true
			j.stop()
			m.metrics.forget(j.tests, nil)
		}
	}
	m.mu.Unlock()
	m.logProblems(before, specs)
}

// addJob starts a job from where the store left it. The caller holds m.mu.
func (m *Monitor) addJob(ctx context.Context, p plan, delay time.Duration) {
	tests, err := m.options.Store.Tests(p.key())
	m.logStoreError(err)
	ctx, stop := context.WithCancel(ctx)
	j := &job{plan: p, tests: tests, stop: stop, edited: make(chan time.Duration, 1)}
	m.jobs[p.key()] = j
	m.workers.Go(func() {
		m.runJob(ctx, j, delay)
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.jobs, p.key())
	})
}

func (m *Monitor) logProblems(before, after []status.Spec) {
	earlier := map[string][]string{}
	for _, s := range before {
		earlier[s.File] = s.Problems
	}
	for _, s := range after {
		switch {
		case slices.Equal(s.Problems, earlier[s.File]):
		case len(s.Problems) == 0:
			m.logf("%s loads again", s.File)
		default:
			m.logf("%s\n%s", s.Notice(), strings.Join(s.Problems, "\n"))
		}
	}
}

// view returns the monitor's current state.
func (m *Monitor) view() status.View {
	m.mu.Lock()
	defer m.mu.Unlock()
	v := status.View{Specs: m.specs}
	if m.options.Shard != nil {
		v.Shard = m.options.Shard.String()
	}
	var jobs []*job
	for _, j := range m.jobs {
		if !j.removed {
			jobs = append(jobs, j)
		}
	}
	slices.SortFunc(jobs, func(a, b *job) int { return cmp.Compare(a.plan.key(), b.plan.key()) })
	// Profiles whose names differ only in a secret would give one series twice, and fail the scrape.
	seen := map[history.ID]bool{}
	for _, j := range jobs {
		if len(j.tests) == 0 && !j.ran && !slices.Contains(v.Waiting, j.plan.label) {
			v.Waiting = append(v.Waiting, j.plan.label)
		}
		for _, test := range j.tests {
			if !seen[test.ID] {
				seen[test.ID] = true
				v.Tests = append(v.Tests, status.Test{Test: test, Every: j.plan.every})
			}
		}
	}
	return v
}
