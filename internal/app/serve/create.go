package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/spec"
)

type createResult struct {
	Saved  bool    `json:"saved"`
	File   string  `json:"file,omitempty" jsonschema:"The file that was saved, by which the test is run or deleted."`
	YAML   string  `json:"yaml,omitempty" jsonschema:"The text of that file."`
	Result outcome `json:"result" jsonschema:"How the test's first run ended."`
}

// create runs a suite, and saves the same text if it passes.
func (s *service) create(ctx context.Context, r request) (createResult, error) {
	var p problems
	d, file := r.draft(&p), fileName(r.Name)
	env := s.environmentFor(r.target, &p)
	// Check the name before the run, which may call a tool that writes.
	if s.folder.has(file) {
		p.addf("%v", nameTakenError(file))
	}
	if err := p.err(); err != nil {
		return createResult{}, err
	}

	data := seal(file, d.yaml(!s.AllowPrivate))
	loaded, err := s.loadDraft(file, data, env, d.redactor())
	if err != nil {
		return createResult{}, err
	}
	report, err := s.execute(ctx, []*spec.Suite{loaded})
	if err != nil {
		return createResult{}, err
	}
	result := newOutcome(report.Suites[0].Tests[0], d.redactor())
	result.Name = r.Name
	if result.Status != engine.Passed {
		return createResult{Result: result}, resultError("The test did not pass, so nothing was saved.\n" + result.String())
	}

	switch err := s.folder.create(file, data); {
	case errors.Is(err, fs.ErrExist):
		return createResult{}, nameTakenError(file)
	case err != nil:
		return createResult{}, fmt.Errorf("the test passed, but %s could not be saved: %w", file, err)
	}
	return createResult{Saved: true, File: file, YAML: string(data), Result: result}, nil
}

func nameTakenError(file string) error {
	return fmt.Errorf("name: %s exists already, and nothing is overwritten; choose another name, or delete that test first", file)
}

func (t target) redactor() redactor { return redactor{signsIn: t.Credential != ""} }

func (s *service) environmentFor(t target, p *problems) []string {
	var ids []string
	if t.Credential != "" {
		ids = append(ids, t.Credential)
	}
	env, err := s.environment(ids...)
	if err != nil {
		p.addf("mcpCredentialId: %v", err)
	}
	return env
}

// loadDraft loads a draft. Its error has only the mistakes in the agent's own text.
func (s *service) loadDraft(file string, data []byte, env []string, redact redactor) (*spec.Suite, error) {
	suites, err := s.parse(file, data, env)
	if err == nil {
		return suites[0], nil
	}
	mistakes, ok := errors.AsType[spec.Mistakes](err)
	if !ok {
		return nil, err
	}
	var p problems
	for _, mistake := range mistakes {
		if filepath.Base(mistake.File) != file {
			s.warn(mistakes)
			return nil, errCredentials
		}
		p.addf("a suite cannot hold this test: %s", redact.line(mistake.Message))
	}
	return nil, p.err()
}
