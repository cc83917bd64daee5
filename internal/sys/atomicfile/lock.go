package atomicfile

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock waits until no other caller, in any of the user's processes, is changing the file.
func Lock(path string) (unlock func(), err error) {
	lock := flock.New(lockPath(path))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// lockPath is outside the user's folder, as a lock file stays. It goes by the base
// name alone, so that every spelling of a path has the same one.
func lockPath(path string) string {
	if target, err := followLinks(path); err == nil {
		path = target
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("mcpspec-%d-%s.lock", os.Getuid(), filepath.Base(path)))
}
