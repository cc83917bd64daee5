package serve

import (
	"context"

	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

type listResult struct {
	Files       []listedFile `json:"files"`
	Credentials []credential `json:"credentials" jsonschema:"What a test can sign in with."`
	Problem     string       `json:"credentialsProblem,omitempty" jsonschema:"Why some may be missing."`
}

type listedFile struct {
	File      string   `json:"file"`
	Tests     []string `json:"tests,omitempty" jsonschema:"The names of its tests."`
	CanRun    bool     `json:"canRun"`
	Reason    string   `json:"reason,omitempty" jsonschema:"Why it cannot be run from here."`
	CanDelete bool     `json:"canDelete" jsonschema:"Whether create_api_test saved it and nobody has edited it."`
	YAML      string   `json:"yaml,omitempty" jsonschema:"The text of a file that can be deleted."`
}

func (s *service) list(context.Context, struct{}) (listResult, error) {
	files, err := s.folder.files()
	if err != nil {
		return listResult{}, err
	}
	out := listResult{Files: []listedFile{}}
	for _, file := range files {
		out.Files = append(out.Files, s.listFile(file))
	}
	credentials, err := s.credentials()
	out.Credentials = append([]credential{}, credentials...)
	if err != nil {
		out.Problem = err.Error()
	}
	return out, nil
}

// listFile shows no more of the owner's files than the names of their tests,
// as the rest may hold a secret.
func (s *service) listFile(file string) listedFile {
	data, err := s.folder.read(file)
	if err != nil {
		return listedFile{File: file, Reason: err.Error()}
	}
	l := listedFile{File: file, CanRun: true, CanDelete: isSealed(file, data)}
	if l.CanDelete {
		l.YAML = string(data)
	}
	if _, err := s.loadRunnable(file, data); err != nil {
		l.CanRun, l.Reason = false, err.Error()
	}
	documents, _ := yamltree.Parse(file, data) // loadRunnable has reported its mistakes.
	for _, document := range documents {
		for _, test := range items(document.Get("tests")) {
			if name := test.Get("name"); name != nil {
				l.Tests = append(l.Tests, name.Text)
			}
		}
	}
	return l
}
