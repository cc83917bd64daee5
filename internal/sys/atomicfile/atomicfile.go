// Package atomicfile replaces files so that a reader, or a crash, finds the old
// content or the new and never a part.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// maxLinks only guards against links that change while they are followed.
const maxLinks = 255

// Write replaces the file at path, creating its folder if need be. An existing
// file keeps its mode and a symbolic link stays a link. What cannot be
// replaced, such as a pipe or /dev/stdout, is written to directly.
func Write(path string, data []byte) error { return withPath(path, write(path, data, nil, true)) }

// WriteUnsynced is Write without its wait for the disk, which only a power cut needs.
func WriteUnsynced(path string, data []byte) error {
	return withPath(path, write(path, data, nil, false))
}

// WritePrivate is Write for a file that only its owner may read, whatever its mode was.
func WritePrivate(path string, data []byte) error {
	return withPath(path, write(path, data, new(fs.FileMode(0o600)), true))
}

// Create is Write for a file that must not exist: the error is then fs.ErrExist.
func Create(path string, data []byte) error {
	return withPath(path, writeAndMove(path, data, nil, true, renameNoReplace))
}

// withPath leaves out the temporary file's name, which would mean nothing to the reader.
func withPath(path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "write", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
}

func write(path string, data []byte, mode *fs.FileMode, syncs bool) error {
	existing, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, isReplaced := Target(path)
	if !isReplaced {
		return writeDirectly(path, data)
	}
	if mode == nil && existing != nil {
		mode = new(existing.Mode().Perm())
	}
	return writeAndMove(target, data, mode, syncs, rename)
}

// Target returns the file that a Write to path replaces or creates. There is
// none for what is written to directly.
func Target(path string) (target string, ok bool) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", false
	}
	target, err := followLinks(path)
	if err != nil || isDescriptor(target) {
		return "", false
	}
	return target, true
}

// followLinks finds the file that path stands for, which need not exist yet.
// Paths are never cleaned, as "link/.." is not ".".
func followLinks(path string) (string, error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 || isDescriptor(path) {
			return path, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
	return "", errors.New("too many symbolic links")
}

// isDescriptor reports whether path names an open file, as /dev/stdout does.
// Redirected, that looks like a regular file, but replacing it would cut off
// whatever else is written there.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func writeDirectly(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Close()
}

// writeAndMove writes a temporary file beside path, and moves it there.
func writeAndMove(path string, data []byte, exactMode *fs.FileMode, syncs bool, move func(from, to string) error) (err error) {
	folder, _ := filepath.Split(path)
	if folder != "" {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	// Not os.CreateTemp: a new file should get the mode that the umask gives.
	mode := fs.FileMode(0o666)
	if exactMode != nil {
		mode = *exactMode
	}
	temp, err := os.OpenFile(folder+".mcpspec-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = temp.Close()
			_ = os.Remove(temp.Name())
		}
	}()
	if exactMode != nil {
		// This undoes the umask. Some file systems have no modes to keep.
		_ = temp.Chmod(mode)
	}
	if _, err := temp.Write(data); err != nil {
		return err
	}
	if syncs {
		if err := temp.Sync(); err != nil {
			return err
		}
	}
	if err := temp.Close(); err != nil {
		return err
	}
	return move(temp.Name(), path)
}

// renameNoReplace is a rename that fails if the new name exists.
func renameNoReplace(from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		return os.Remove(from)
	}
	// Some file systems have no links.
	if _, absent := os.Lstat(to); errors.Is(absent, fs.ErrNotExist) {
		return rename(from, to)
	}
	return fs.ErrExist
}

// rename tries again on Windows, where it fails while a virus scanner or an
// editor has either file open.
func rename(from, to string) error {
	for pause := 5 * time.Millisecond; ; pause *= 2 {
		err := os.Rename(from, to)
		if err == nil || runtime.GOOS != "windows" || pause > time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

// CheckWritable reports why a Write to path would be refused, or would replace
// a file that is read-only. It leaves nothing behind.
func CheckWritable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = file.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return withPath(path, err)
	}
	target, _ := Target(path)
	folder := filepath.Dir(target)
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		folder = filepath.Dir(folder)
	}
	trial, err := os.CreateTemp(folder, ".mcpspec-")
	if err != nil {
		return withPath(path, err)
	}
	_ = trial.Close()
	return os.Remove(trial.Name())
}
