package monitor

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpspec/mcpspec/internal/app/watch"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/spec"
)

// loadedFiles holds the last good version of each spec, by path.
type loadedFiles map[string]loadedFile

type loadedFile struct {
	suites []*spec.Suite
	// checksum covers the file and those that it names.
	checksum [sha256.Size]byte
	// problem is why the file's current text cannot be used.
	problem string
}

// reloaded loads every spec again, changed or not. Watching files would miss some
// changes, such as a token that was rotated in an env file.
func (l loadedFiles) reloaded(o Options) loadedFiles {
	// Hash first, so that an edit during the load shows as a change next time.
	checksums := map[string][sha256.Size]byte{}
	for path := range l {
		checksums[path] = checksumOf(path)
	}
	next := loadedFiles{}
	keep := func(path string, problem error) {
		next[path] = loadedFile{l[path].suites, l[path].checksum, problem.Error()}
	}
	options, err := o.Specs()
	if err != nil {
		for path := range l {
			keep(path, err)
		}
		return next
	}

	files, unsearched := spec.LoadFiles(o.Paths, options)
	for _, file := range files {
		checksum, known := checksums[file.Path]
		if !known {
			checksum = checksumOf(file.Path)
		}
		next[file.Path] = loadedFile{suites: file.Suites, checksum: checksum}
		if len(file.Mistakes) > 0 {
			keep(file.Path, file.Mistakes)
			unsearched = append(unsearched, spec.Mistake{File: file.Path, Message: file.Mistakes[0].Message})
		}
	}
	// An edit that renames a skipped tag must not start the tests that have it.
	if err := all.CheckTags(next.suites(), o.Engine.SkipTags); err != nil {
		for path, file := range next {
			if file.checksum != l[path].checksum {
				keep(path, fmt.Errorf("--skip-tag: %w", err))
			}
		}
	}
	// The suites of a folder that cannot be read, or is unmounted, have not been deleted.
	for path := range l {
		if _, found := next[path]; found {
			continue
		}
		if i := slices.IndexFunc(unsearched, func(m spec.Mistake) bool { return isWithin(m.File, path) }); i >= 0 {
			keep(path, unsearched[i])
		}
	}
	return next
}

func (l loadedFiles) suites() (suites []*spec.Suite) {
	for _, file := range l {
		suites = append(suites, file.suites...)
	}
	return suites
}

func isWithin(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && rel != "." && filepath.IsLocal(rel)
}

func checksumOf(path string) [sha256.Size]byte {
	var set watch.Set
	set.AddSpec(path)
	hash := sha256.New()
	for _, name := range slices.Concat(set.Sources, set.Goldens) {
		// Opening a named pipe would block.
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(name); err == nil {
			_, _ = io.Copy(hash, file) // Loading says what is wrong with it.
			_ = file.Close()
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
