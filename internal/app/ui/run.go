package ui

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/spec"
)

var errRunning = errors.New("a run is going on; wait for it, or stop it")

// A runRequest leaves out what it does not narrow: the empty one runs everything.
type runRequest struct {
	testKey
	// Draft, if set, is run in place of the files, and its results are not kept.
	Draft *selection `json:"draft"`
}

// run replies when the run has ended. Meanwhile status tells how far it is.
func (u *UI) run(_ context.Context, request runRequest) ([]shownResult, error) {
	if request.Draft != nil {
		return u.runDraft(*request.Draft)
	}
	var suites []*spec.Suite
	for _, file := range u.loadFolder(true) {
		if name, _ := u.folder.name(file.Path); request.File == "" || request.File == name {
			suites = append(suites, file.Suites...)
		}
	}
	var names []string
	if request.Name != "" {
		names = []string{request.Name}
		suites = slices.DeleteFunc(suites, func(s *spec.Suite) bool { return suite.Of(s).Secrets.Mask(s.Name()) != request.Suite })
	}
	if len(suites) == 0 {
		return nil, errors.New("there is no suite without mistakes to run")
	}
	if request.File == "" && !u.runs.isRunning() {
		u.dropAllChanges()
	}
	_, err := u.execute(suites, names, func(key testKey) bool {
		return request.File == "" || key == request.testKey || request.Name == "" && key.File == request.File
	})
	return []shownResult{}, err
}

func (u *UI) runDraft(selected selection) ([]shownResult, error) {
	s, err := u.load(selected.draft, true)
	if err != nil {
		return nil, err
	}
	test := s.find(selected)
	switch {
	case len(s.mistakes) > 0:
		return nil, errors.New("the suite has mistakes, so nothing was run")
	case test == nil:
		return nil, errors.New("choose a test to run")
	}
	suites, names := s.locate([]*yamltree.Node{test})
	result, err := u.execute(suites, names, nil)
	if err != nil {
		return nil, errors.New(s.secrets.Mask(err.Error()))
	}
	return u.showReport(result)
}

// execute runs the tests of some names, or with no name all. If replaces is not
// nil, their results take the place of the last results that it matches.
func (u *UI) execute(suites []*spec.Suite, names []string, replaces func(testKey) bool) (*engine.Report, error) {
	if !u.runs.active.TryLock() {
		return nil, errRunning
	}
	defer u.runs.active.Unlock()
	ctx, interrupt := context.WithCancel(u.ctx)
	defer interrupt()
	aborted, abort := context.WithCancel(context.Background())
	defer abort()
	go func() {
		select {
		case <-u.options.Abort:
			abort()
		case <-aborted.Done():
		}
	}()
	u.runs.begin(interrupt, abort)
	defer u.runs.end()

	// The explored server may hold the port, the lock or the setup that the tests need.
	if u.explorer.acquire(ctx) == nil {
		defer u.explorer.release()
		u.explorer.close()
	}
	options := engine.Options{Abort: aborted.Done()}
	var mask func(string) string
	var reviews sync.Map
	options.Masker = func(m func(string) string) { mask = m }
	options.Review = func(path string, content []byte) { reviews.Store(path, content) }
	// Changes wait for the end of the run, as a later test can reveal a secret in one.
	defer reviews.Range(func(path, content any) bool {
		u.propose(path.(string), content.([]byte), mask)
		return true
	})
	// fileNames has the page's name for each file whose results are kept.
	fileNames := map[string]string{}
	options.Progress = func(p engine.Progress) {
		p.Test.File = fileNames[p.Test.File]
		u.runs.advance(p)
	}
	if replaces != nil {
		for _, loaded := range suites {
			fileNames[loaded.File()], _ = u.folder.name(loaded.File())
		}
		u.runs.forget(replaces)
		options.Finished = u.keep
	}
	if names != nil {
		options.Run = matchAny(names)
	}
	u.dropChanges(suites, options.Run)
	return engine.Run(ctx, suites, options)
}

func matchAny(names []string) *regexp.Regexp {
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = suite.NamePattern(name)
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

func (u *UI) keep(finished *engine.SuiteResult) {
	name, _ := u.folder.name(finished.File)
	u.runs.keep(name, finished)
}
