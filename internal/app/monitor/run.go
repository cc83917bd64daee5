package monitor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/spec"
)

// earlyFailureDelay is how long a failure waits for its run to end, which gives its details.
const earlyFailureDelay = 5 * time.Second

// runAndRecord records a failure early if the run goes on for long. Against a
// server that hangs, each test takes a whole timeout.
func (m *Monitor) runAndRecord(ctx context.Context, j *job, p plan) {
	var (
		results  []*engine.TestResult
		err      error
		failures = make(chan engine.Failure)
	)
	go func() {
		defer close(failures)
		results, err = m.run(ctx, p, func(f engine.Failure) { failures <- f })
	}()
	m.recordFailuresEarly(ctx, j, p, failures)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		m.logf("%s could not be run: %v", p.label, err)
	default:
		m.record(j, p, results, time.Now())
	}
}

// recordFailuresEarly reads failures until the run ends and closes the channel. It records
// those that have waited for earlyFailureDelay by then.
func (m *Monitor) recordFailuresEarly(ctx context.Context, j *job, p plan, failures <-chan engine.Failure) {
	var pending []engine.Failure
	var due <-chan time.Time
	for {
		select {
		case f, running := <-failures:
			if !running {
				return
			}
			pending = append(pending, f)
			if due == nil {
				due = time.After(earlyFailureDelay)
			}
		case now := <-due:
			if ctx.Err() == nil {
				m.recordEarly(j, p, pending, now)
			}
			pending, due = nil, nil
		}
	}
}

// run runs a plan once, on new sessions.
func (m *Monitor) run(ctx context.Context, p plan, failing func(engine.Failure)) ([]*engine.TestResult, error) {
	if p.launchesOnFixedPort() {
		// The servers of one file may share that port.
		value, _ := m.launches.LoadOrStore(p.suite.File, &sync.Mutex{})
		lock := value.(*sync.Mutex) //nolint:forcetypeassert // Nothing else is stored.
		lock.Lock()
		defer lock.Unlock()
	}
	options := m.options.Engine
	// Do not create a missing snapshot: nobody would review it, and later runs would pass against it.
	options.KeepMissing, options.Failing = true, failing
	handle := suite.Wrap(p.copyForRun(options.Eval))
	suite.Of(handle).RefreshTokens = &m.refreshTokens
	// The engine refuses a tag that only other suites have.
	known := all.Tags(handle)
	isUnknown := func(tag string) bool { return !slices.Contains(known, tag) }
	options.Tags = slices.DeleteFunc(slices.Clone(options.Tags), isUnknown)
	options.SkipTags = slices.DeleteFunc(slices.Clone(options.SkipTags), isUnknown)
	if len(options.Tags) == 0 && len(m.options.Engine.Tags) > 0 {
		return nil, nil
	}
	report, err := m.runSuite(ctx, []*spec.Suite{handle}, options)
	if err != nil {
		return nil, err
	}
	if report.Interrupted {
		return nil, errors.New("it was interrupted")
	}
	var results []*engine.TestResult
	for _, result := range report.Suites {
		results = append(results, result.Tests...)
	}
	return results, nil
}

func (p plan) launchesOnFixedPort() bool {
	server := p.profile.Server
	return len(server.Command) > 0 && server.URL != nil &&
		!slices.ContainsFunc(server.URL.Uses(), func(use template.Use) bool { return use.Name == suite.VarPort })
}

// copyForRun returns the suite with only the plan's profile. Unless the suite sets every, its
// costly tests are skipped. The loaded suite is unchanged, since later runs use it too.
func (p plan) copyForRun(mode engine.EvalMode) *suite.Suite {
	s := *p.suite
	s.Profiles = []*suite.Profile{p.profile}
	if s.Every > 0 {
		return &s
	}
	parts := copies(s.Parts(), func(part *suite.Part) {
		part.Tests = copies(part.Tests, func(test *suite.Test) {
			if costly := all.Traits(test.Layer).Costly; costly != nil && costly(mode) != "" && test.Skip == "" {
				test.Skip = "a monitor runs " + costly(mode) + " only in a suite that sets every"
			}
		})
	})
	s.Used, s.Own = parts[:len(parts)-1], parts[len(parts)-1]
	return &s
}

// copies returns a changed copy of each item.
func copies[T any](items []*T, change func(*T)) []*T {
	var changed []*T
	for _, item := range items {
		item = new(*item)
		change(item)
		changed = append(changed, item)
	}
	return changed
}
