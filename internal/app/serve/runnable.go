package serve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/spec"
)

// The keys of a suite that the agent may run: none starts a command, or reads
// or writes a file, and only isolation chooses calls of its own. This is an allow
// list, so a key that is added to the format is refused until it is added here.
const (
	suiteKeys   = "$schema version name description tags server users vars secrets onBlocked defaults setup cleanup rules ignore every publicOnly tests"
	serverKeys  = "url transport headers auth"
	userKeys    = "auth headers vars"
	authKeys    = "bearer basic query headers oauth"
	settingKeys = "as tier protocol session maxLatency timeout retries each tags skip client expectedTools forbiddenTools expectedResources expectedPrompts"
	stepKeys    = "as tool arguments resource prompt request result error assert capture maxLatency poll allowUnknownArguments"
	testKeys    = "name description steps cleanup isolation " + settingKeys + " " + stepKeys
	resultKeys  = "validJson containsFields exactFields contains equals anyOrder matches"
)

var errMistakes = errors.New("it has mistakes, which mcpspec validate shows to its owner")

// A runnableFile is one that the agent may run.
type runnableFile struct {
	suites   []*spec.Suite
	redactor redactor
}

// loadRunnable loads a file, or says why the agent may not run it. The keys are checked
// first, as loading would read the files that some of them name.
func (s *service) loadRunnable(file string, data []byte) (runnableFile, error) {
	documents, mistakes := yamltree.Parse(file, data)
	if len(mistakes) > 0 {
		return runnableFile{}, errMistakes
	}
	var runnable runnableFile
	var credentials []string
	for _, document := range documents {
		if err := refuseKeys(document); err != nil {
			return runnableFile{}, err
		}
		if err := refuseTemplates(document); err != nil {
			return runnableFile{}, err
		}
		server := document.Get("server")
		for _, holder := range append(users(document), server) {
			if auth := holder.Get("auth"); auth != nil && auth.Kind == yamltree.String {
				credentials = append(credentials, auth.Text)
			}
		}
		if len(users(document)) > 0 || server.Get("auth") != nil || server.Get("headers") != nil {
			runnable.redactor.signsIn = true
		}
	}
	env, err := s.environment(credentials...)
	if err != nil {
		return runnableFile{}, fmt.Errorf("it cannot sign in: %w", err)
	}
	if runnable.suites, err = s.parse(file, data, env); err != nil {
		s.warn(err)
		return runnableFile{}, errMistakes
	}
	for _, loaded := range runnable.suites {
		if err := refuseExpressions(suite.Of(loaded).Own); err != nil {
			return runnableFile{}, err
		}
	}
	return runnable, nil
}

// parse loads the suites of a file in the folder.
func (s *service) parse(file string, data []byte, env []string) ([]*spec.Suite, error) {
	suites, err := spec.Parse(s.folder.path(file), data, spec.Options{Env: env})
	if err != nil {
		return nil, err
	}
	for _, loaded := range suites {
		suite.Of(loaded).RefreshTokens = &s.refreshTokens
	}
	return suites, nil
}

// refuseKeys returns an error for the first key that is not on the allow list.
func refuseKeys(document *yamltree.Node) error {
	var refused error
	only := func(n *yamltree.Node, keys string) {
		if n == nil {
			return
		}
		for _, entry := range n.Entries {
			key := entry.Key.Text
			isExtension := n == document && strings.HasPrefix(key, "x-")
			if refused == nil && !isExtension && !slices.Contains(strings.Fields(keys), key) {
				refused = ownerOnlyError("has the key " + key)
			}
		}
	}
	steps := func(owner *yamltree.Node, keys ...string) {
		for _, key := range keys {
			for _, step := range items(owner.Get(key)) {
				only(step, stepKeys)
				only(step.Get("result"), resultKeys)
			}
		}
	}
	only(document, suiteKeys)
	only(document.Get("server"), serverKeys)
	only(document.Get("server").Get("auth"), authKeys)
	for _, user := range users(document) {
		only(user, userKeys)
		only(user.Get("auth"), authKeys)
	}
	only(document.Get("defaults"), settingKeys)
	steps(document, "setup", "cleanup")
	for _, test := range items(document.Get("tests")) {
		only(test, testKeys)
		only(test.Get("result"), resultKeys)
		steps(test, "steps", "cleanup")
	}
	return refused
}

func users(document *yamltree.Node) []*yamltree.Node {
	var list []*yamltree.Node
	if n := document.Get("users"); n != nil {
		for _, entry := range n.Entries {
			list = append(list, entry.Value)
		}
	}
	return list
}

func items(list *yamltree.Node) []*yamltree.Node {
	if list == nil {
		return nil
	}
	return list.Items
}

// refuseTemplates checks every value but names and descriptions, which are no templates.
func refuseTemplates(document *yamltree.Node) error {
	// Loading reports the mistakes.
	compiler := template.Compiler{Expressions: &expression.Cache{}, Report: func(yamltree.Pos, string) {}}
	for _, holder := range slices.Concat([]*yamltree.Node{document}, items(document.Get("tests"))) {
		for _, entry := range holder.Entries {
			if key := entry.Key.Text; key == "name" || key == "description" || key == "tests" {
				continue
			}
			for _, use := range compiler.Sample(entry.Value).Uses() {
				if err := refuseVariable(use.Name); err != nil && !use.Braces {
					return err
				}
			}
		}
	}
	return nil
}

func refuseExpressions(part *suite.Part) error {
	steps := slices.Concat(part.Setup, part.Cleanup)
	for _, test := range part.Tests {
		steps = slices.Concat(steps, test.Steps, test.Cleanup)
	}
	for _, step := range steps {
		for _, e := range slices.Concat(step.Asserts, step.Captures) {
			for _, reference := range e.References() {
				if err := refuseVariable(reference.Name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// refuseVariable refuses those that describe the machine, which a failure would show.
func refuseVariable(name string) error {
	if slices.Contains([]string{suite.VarEnv, suite.VarSpecDir, suite.VarTmpdir, suite.VarPort}, name) || strings.HasPrefix(name, expression.SitePrefix) {
		return ownerOnlyError("reads " + name)
	}
	return nil
}

func ownerOnlyError(reason string) error {
	return fmt.Errorf("it %s, so only its owner can run it, with mcpspec run", reason)
}
