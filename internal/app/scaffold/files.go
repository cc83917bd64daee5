package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var suiteSuffix = lazy.Regexp(`(?i)(\.mcp)?\.ya?ml$`)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path == "" || os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir()
}

// files are the paths of a suite and its contract. made lists what to remove after an error.
type files struct {
	suite, contract string
	made            []string
}

// newFiles fails if the suite or its contract exists.
func newFiles(suite string) (*files, error) {
	f := &files{suite: filepath.Clean(suite)}
	f.contract = suiteSuffix().ReplaceAllString(f.suite, "") + ".contract.json"
	for _, path := range []string{f.suite, f.contract} {
		switch _, err := os.Lstat(path); {
		case err == nil:
			return nil, errExists(path)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
		}
	}
	return f, nil
}

func errExists(path string) error {
	return fmt.Errorf("%s exists already, and init overwrites nothing; remove it, or name another file with --output", path)
}

func (f *files) makeFolder() error {
	for dir := filepath.Dir(f.suite); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			f.made = slices.Insert(f.made, 0, dir)
		}
	}
	return os.MkdirAll(filepath.Dir(f.suite), 0o777)
}

// saveSuite fails if the file has appeared while the suite ran.
func (f *files) saveSuite(data []byte) error {
	err := atomicfile.Create(f.suite, data)
	if errors.Is(err, fs.ErrExist) {
		return errExists(f.suite)
	}
	return err
}

func (f *files) discard() {
	for _, path := range slices.Backward(f.made) {
		_ = os.Remove(path) // A folder that someone else has filled meanwhile stays.
	}
}
