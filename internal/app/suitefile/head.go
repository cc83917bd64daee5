package suitefile

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/spec"
)

// Head copies what the tests of the last suite in the file from run with, for a new suite at the path to.
func Head(from, to string, options spec.Options, secrets *secret.Masker) ([]byte, error) {
	fromDir, err := os.Stat(filepath.Dir(from))
	if err != nil {
		return nil, err
	}
	if toDir, err := os.Stat(filepath.Dir(to)); err != nil || !os.SameFile(fromDir, toDir) {
		return nil, errors.New("a suite's paths start from its folder, so save into that one")
	}
	data, err := read(from)
	if err != nil {
		return nil, err
	}
	documents, err := parse(from, data)
	if err != nil {
		return nil, err
	}
	var out yamlwriter.Document
	for _, entry := range documents[len(documents)-1].Entries {
		if key := entry.Key.Text; !slices.Contains([]string{"name", "description", "tests", "use"}, key) && !strings.HasPrefix(key, "x-") {
			out.Node("", key, entry.Value)
		}
	}
	head := string(out.Bytes())
	if secrets.Mask(head) != head {
		return nil, errors.New("a secret is written in it; have it read that from the environment")
	}
	_, err = spec.Parse(to, []byte(head+"tests: [{name: any}]"), options)
	if mistakes, ok := errors.AsType[spec.Mistakes](err); ok {
		return nil, errors.New("without its tests and its use: " + mistakes[0].Message)
	}
	return []byte(head), err
}
