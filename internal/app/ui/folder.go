package ui

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
	"github.com/mcpspec/mcpspec/internal/text/textfile"
)

var errChanged = errors.New("nothing was saved, as the file has changed on disk")

// A folder is what the page may read and write. The page knows a file by its
// name, which is its path within the folder, with slashes.
type folder struct {
	root *os.Root
	// dir is as the user wrote it, so that messages and commands have paths that work for them.
	dir string
	// only is the name of the one suite, if the user named a file.
	only string
}

func openFolder(path string) (*folder, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	f := &folder{dir: filepath.Clean(path)}
	if !info.IsDir() {
		f.dir, f.only = filepath.Dir(f.dir), filepath.Base(f.dir)
	}
	f.root, err = os.OpenRoot(f.dir)
	return f, err
}

// given is the folder or file that the user named.
func (f *folder) given() string { return filepath.Join(f.dir, f.only) }

// path returns that of a name, unless the name or a link leads out of the folder.
func (f *folder) path(name string) (string, error) {
	if _, err := f.root.Stat(name); !filepath.IsLocal(name) || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is not within %s, or is behind a link that leads outside or is absolute", name, f.dir)
	}
	return filepath.Join(f.dir, name), nil
}

// suitePath is path for a file that the editor opens or saves.
func (f *folder) suitePath(name string) (string, error) {
	switch {
	case f.only != "" && name != f.only:
		return "", fmt.Errorf("this page was opened on %s alone; give mcpspec ui a folder to work on others", f.only)
	case f.only == "" && !suite.IsFileName(filepath.Base(name)):
		return "", fmt.Errorf("%s is not a suite, as its name does not end in .mcp.yaml", name)
	}
	return f.path(name)
}

// name returns that of a path from the loader, and whether the file is in the folder.
func (f *folder) name(path string) (string, bool) {
	dir, _ := filepath.Abs(f.dir) // Without a working folder, Rel fails.
	abs, _ := filepath.Abs(path)
	name, err := filepath.Rel(dir, abs)
	if err != nil {
		return path, false
	}
	_, err = f.path(name)
	return filepath.ToSlash(name), err == nil
}

// read returns a file with its version, which is empty if the file is missing.
func (f *folder) read(name string) (data []byte, version string, err error) {
	info, err := f.root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, "", nil
	case err != nil:
		return nil, "", err
	case !info.Mode().IsRegular():
		return nil, "", fmt.Errorf("%s is not a file", name)
	case suite.IsFileName(info.Name()) && info.Size() > yamltree.MaxFileSize:
		return nil, "", fmt.Errorf("%s is larger than %d MiB; split it", name, yamltree.MaxFileSize>>20)
	}
	data, err = f.root.ReadFile(name)
	return data, versionOf(data), err
}

// readText is read for a text, which is given LF line ends.
func (f *folder) readText(name string) (text, version string, err error) {
	data, version, err := f.read(name)
	if err != nil {
		return "", "", err
	}
	if text, err = textfile.Decode(data); err != nil {
		return "", "", fmt.Errorf("%s: %w", name, err)
	}
	return text, version, nil
}

func versionOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// replace writes a file if it still has the given version. Otherwise the error is errChanged.
func (f *folder) replace(name, version string, data []byte) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	switch _, current, err := f.read(name); {
	case err != nil:
		return err
	case current != version:
		return errChanged
	}
	return atomicfile.Write(path, data)
}
