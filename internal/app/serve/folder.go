package serve

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

var notInStem = lazy.Regexp(`[^a-z0-9]+`)

// fileName turns a test's name into the name of a file, which is never a path.
func fileName(test string) string {
	const maxStem = 60
	stem := strings.Trim(notInStem().ReplaceAllString(strings.ToLower(test), "-"), "-")
	// A hash keeps apart the names that differ only in what was dropped.
	if stem == "" || len(stem) > maxStem || strings.ContainsFunc(test, func(r rune) bool { return r > unicode.MaxASCII }) {
		sum := sha256.Sum256([]byte(test))
		stem = fmt.Sprintf("%s-%x", strings.TrimRight(stem[:min(len(stem), maxStem)], "-"), sum[:4])
	}
	return strings.TrimPrefix(stem, "-") + ".mcp.yaml"
}

// seal adds a line with a checksum of the name and text. The agent may read
// and delete a file only while its checksum matches.
func seal(file string, body []byte) []byte {
	sum := sha256.Sum256(slices.Concat([]byte(file+"\n"), body))
	return fmt.Appendf(nil, "# Created through mcpspec serve, which can delete it until it is edited. Seal: %x\n%s", sum[:8], body)
}

func isSealed(file string, data []byte) bool {
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) // As git may check it out.
	_, body, _ := bytes.Cut(data, []byte("\n"))
	return bytes.Equal(data, seal(file, body))
}

// A folder is the absolute path of the one place that the agent can change.
// Its errors do not show that path.
type folder string

func (f folder) path(file string) string { return filepath.Join(string(f), file) }

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// files lists the suites, sorted. Links and subfolders are out of the agent's reach.
func (f folder) files() ([]string, error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder of tests cannot be read: %w", withoutPath(err))
	}
	var files []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && suite.IsFileName(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, entry.Name())
		}
	}
	return files, nil
}

// requireListed keeps a name that the agent gives from being used as a path.
func requireListed(file string, files []string) error {
	if slices.Contains(files, file) {
		return nil
	}
	return fmt.Errorf("list_api_tests shows no file %q%s", file, suggest.Hint(file, files))
}

func (f folder) read(file string) ([]byte, error) {
	source, err := os.OpenInRoot(string(f), file)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", withoutPath(err))
	}
	defer source.Close()
	// One byte too many makes the parser refuse it.
	data, err := io.ReadAll(io.LimitReader(source, yamltree.MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", withoutPath(err))
	}
	return data, nil
}

func (f folder) has(file string) bool {
	_, err := os.Lstat(f.path(file))
	return err == nil
}

// create fails with fs.ErrExist if anything has the name, even a dangling link.
func (f folder) create(file string, data []byte) error {
	if file != filepath.Base(file) || !filepath.IsLocal(file) {
		return fs.ErrInvalid
	}
	return withoutPath(atomicfile.Create(f.path(file), data))
}

func (f folder) remove(file string) error {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return withoutPath(err)
	}
	defer root.Close()
	return withoutPath(root.Remove(file))
}
