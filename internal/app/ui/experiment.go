package ui

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

// A target is the server of one of a draft's suites.
type target struct {
	draft
	Suite   int    `json:"suite"`
	Profile string `json:"profile"`
}

// An experiment is a test that is tried on the explored server, and is in no file.
type experiment struct {
	*suite.Test
	suite   *suite.Suite
	part    *suite.Part
	profile *suite.Profile
	key     string
	secrets *secret.Masker
}

// newExperiment loads a suite with one test in place of its own, so that their mistakes do not matter.
func (u *UI) newExperiment(t target, test map[string]any, mayFetch bool) (*experiment, error) {
	whole, err := u.load(t.draft, false) // For the secrets of its other tests.
	if err != nil {
		return nil, err
	}
	if test, err = u.placeholders.restoreTest(test, whole.secrets); err != nil {
		return nil, err
	}
	text, err := yamlwriter.WithOnlyTest(whole.text, t.Suite, test)
	if err != nil {
		return nil, errors.New(whole.secrets.Mask(err.Error()))
	}
	s := u.withText(whole, text, mayFetch)
	if len(s.mistakes) > 0 {
		return nil, errors.New(s.secrets.Mask(s.mistakes.Error()))
	}
	loaded := suite.Of(s.suites[0])
	x := &experiment{suite: loaded, profile: loaded.Profiles[0], secrets: s.secrets}
	for _, part := range loaded.Parts() {
		if last := len(part.Tests) - 1; last >= 0 && s.isAt(part.Tests[last].Pos.File.Path) {
			x.part, x.Test = part, part.Tests[last]
		}
	}
	if x.Test == nil {
		return nil, errors.New("this suite cannot be explored from here; open the file that has its server")
	}
	for _, profile := range loaded.Profiles {
		if profile.Name == t.Profile {
			x.profile = profile
		}
	}
	x.key = strings.Join([]string{t.Name, x.profile.Name, withoutTests(s.documents[0])}, "\n")
	return x, nil
}

// limit bounds what an experiment does once its server is up.
func (x *experiment) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return session.WithTimeout(ctx, step.Timeout(x.Timeout, x.Steps...))
}
