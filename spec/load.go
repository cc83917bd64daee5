package spec

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// Load reads the suites in the given files and folders. In a folder they are
// the *.mcp.yaml and *.mcp.yml files at any depth, less hidden folders and
// node_modules, and also behind symbolic links. pack:NAME is a built-in suite. If
// anything is wrong it returns Mistakes and no suite.
func Load(paths []string, options Options) ([]*Suite, error) {
	l := newLoader(options)
	files, mistakes := findFiles(paths)
	return l.finish(l.decode(files), mistakes)
}

func (l *loader) decode(files []string) []*decoder {
	decoders := make([]*decoder, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range files {
		decoders[i] = l.newDecoder()
		group.Go(func() error {
			if data, err := l.readSuite(path); err != nil {
				decoders[i].mistakes = append(decoders[i].mistakes, Mistake{File: path, Message: err.Error()})
			} else {
				decoders[i].file(path, data)
			}
			return nil
		})
	}
	_ = group.Wait() // Each decoder keeps its own mistakes.
	return decoders
}

// Parse is Load for the text of one file. Paths in it are relative to path,
// which need not exist.
func Parse(path string, data []byte, options Options) ([]*Suite, error) {
	l := newLoader(options)
	d := l.newDecoder()
	d.file(path, data)
	return l.finish([]*decoder{d}, nil)
}

// A loader is what the files of one load share.
type loader struct {
	options Options
	env     environ.Env
	secrets *secret.Masker
	shared  *decode.Shared
	// wantedVars holds each name in options.Vars that a suite declares or reads.
	wantedVars    sync.Map
	refreshTokens oauth.RefreshTokens
	// checkouts holds the fetch of each repository and commit.
	checkouts sync.Map
}

func newLoader(options Options) *loader {
	l := &loader{options: options, env: environ.FromList(options.Env), secrets: &secret.Masker{}}
	l.shared = &decode.Shared{Env: l.env, Offline: options.Offline, Secrets: l.secrets, ReadFile: readFile, UseVariable: l.useVariable}
	// A server inherits the environment, and may print it.
	l.secrets.AddEnvironment(l.env)
	for _, name := range slices.Sorted(maps.Keys(options.Vars)) {
		l.secrets.AddVariable(name, options.Vars[name])
	}
	return l
}

func (l *loader) useVariable(name string) {
	if _, given := l.options.Vars[name]; given {
		l.wantedVars.Store(name, true)
	}
}

func (l *loader) finish(decoders []*decoder, mistakes Mistakes) ([]*Suite, error) {
	var suites []*Suite
	var profiles []string
	for _, d := range decoders {
		if d.isPartOfAnother(decoders) {
			continue
		}
		mistakes, profiles = append(mistakes, d.withoutSecrets()...), append(profiles, d.profileNames...)
		for _, s := range d.suites {
			suites = append(suites, suite.Wrap(s))
		}
	}
	for _, name := range l.options.Profiles {
		if !slices.Contains(profiles, name) && len(mistakes) == 0 {
			mistakes = append(mistakes, Mistake{Message: "no suite has a profile named " + name + suggest.HintOrList(name, profiles)})
		}
	}
	if len(mistakes) > 0 {
		return nil, l.tidy(mistakes)
	}
	for _, name := range slices.Sorted(maps.Keys(l.options.Vars)) {
		if _, wanted := l.wantedVars.Load(name); !wanted && l.options.Warn != nil {
			l.options.Warn("no suite has or reads the variable " + name)
		}
	}
	return suites, nil
}

// isPartOfAnother reports whether the file has no server and is checked and run
// by one that uses it. Two that use only each other must speak for themselves.
func (d *decoder) isPartOfAnother(all []*decoder) bool {
	return !d.namesServer && slices.ContainsFunc(all, func(other *decoder) bool {
		return other.usedFiles[d.path] && (other.namesServer || !d.usedFiles[other.path])
	})
}

// tidy masks and sorts mistakes, and drops those that profiles, aliases and
// shared files repeat.
func (l *loader) tidy(mistakes Mistakes) Mistakes {
	for i := range mistakes {
		m := &mistakes[i]
		m.Message = l.secrets.Mask(m.Message)
		if m.Source != "" {
			m.Source, m.Caret = suite.MaskSource(m.Source, m.Caret, l.secrets)
		}
	}
	slices.SortFunc(mistakes, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(mistakes)
}

// suiteName is a file's name without the suffix that marks it as a suite.
func suiteName(fileName string) string {
	for _, suffix := range []string{".mcp.yaml", ".mcp.yml"} {
		if cut := len(fileName) - len(suffix); cut > 0 && strings.EqualFold(fileName[cut:], suffix) {
			return fileName[:cut]
		}
	}
	return fileName
}

func (l *loader) readSuite(path string) ([]byte, error) {
	for unsaved, data := range l.options.Unsaved {
		if canonical(unsaved) == canonical(path) {
			return data, nil
		}
	}
	return readFile(path)
}

// readFile reads one byte more than a spec may have, so that the parser refuses it.
func readFile(path string) ([]byte, error) {
	if isPack(path) {
		return readPack(path)
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		var data []byte
		if data, err = io.ReadAll(io.LimitReader(file, yamltree.MaxFileSize+1)); err == nil {
			return data, nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("no such file or folder")
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return nil, fmt.Errorf("cannot be read: %w", err)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
