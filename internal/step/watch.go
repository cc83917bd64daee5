package step

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/sys/process"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// Stubs are the stand-ins for the APIs that a server calls.
type Stubs interface {
	// Watch keeps their requests until stop. read gives the value of stubs.
	Watch(secrets *secret.Masker) (read func() (map[string]any, error), stop func())
	// Unmatched reports each request that no route has matched, once.
	Unmatched(secrets *secret.Masker) []finding.Finding
}

// watches collect the server's stderr and its requests to stubs, for a step that reads them.
type watches struct {
	stubs func() (map[string]any, error)
	// stderr reads what process has written.
	stderr  func() (string, error)
	process *process.Process
	stops   []func()
}

// watch starts keeping what a step reads. A wait carries on from the step before it.
func (r *Runner) watch(s *suite.Step) {
	if s.Action != suite.Listen {
		r.stopWatching()
	}
	w := &r.watches
	if w.stubs == nil && s.Watches(suite.VarStubs) {
		var stop func()
		w.stubs, stop = r.Host.Stubs().Watch(r.vars.Secrets())
		w.stops = append(w.stops, stop)
	}
	if r.session != nil && r.session.Process != nil && r.session.Process != w.process && s.Watches(suite.VarStderr) {
		var stop func()
		w.process = r.session.Process
		w.stderr, stop = w.process.WatchStderr()
		w.stops = append(w.stops, stop)
	}
}

func (r *Runner) stopWatching() {
	for _, stop := range r.watches.stops {
		stop()
	}
	r.watches = watches{}
}

// addUnmatched puts the requests that no route matched first, as they explain the rest.
func (r *Runner) addUnmatched(s *suite.Step, found *finding.Set) {
	if unmatched := r.Host.Stubs().Unmatched(r.Scope.Secrets()); len(unmatched) > 0 {
		all := found.Empty()
		all.Add(LocateAll(unmatched, s.Pos)...)
		all.Merge(found)
		*found = *all
	}
}

var headerName = lazy.Regexp(`[\w-]+`)

// stubsVariable also gives each header the spelling that the expression has for
// it, so that "Authorization" not in headers cannot hold by letter case alone.
func (o outcomeScope) stubsVariable() (any, error) {
	stubs, err := o.watches.stubs()
	words := headerName().FindAllString(o.expression.String(), -1)
	for _, stub := range stubs {
		for _, request := range jsonvalue.Array(stub, "requests") {
			headers := jsonvalue.Object(request, "headers")
			for _, word := range words {
				if value, ok := headers[strings.ToLower(word)]; ok {
					headers[word] = value
				}
			}
		}
	}
	return stubs, err
}

func (o *outcome) stderrVariable() (any, error) {
	switch {
	case o.exit != nil:
		return o.exit.stderr, nil
	case o.session == nil:
		return o.sessionVariable(suite.VarStderr)
	case o.watches.stderr == nil:
		return nil, errors.New("there is no stderr, as mcpspec did not start the server")
	}
	text, err := o.watches.stderr()
	if err != nil {
		return nil, fmt.Errorf("the server's stderr in this step %w", err)
	}
	return text, nil
}
