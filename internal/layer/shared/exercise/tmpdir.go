package exercise

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
)

const (
	// Tmpdir is the placeholder for that folder in arguments, since each restart
	// makes a new one. It is a Unicode noncharacter, so no real text has it.
	Tmpdir = "\ufdd0"
	// FreeAddress is the placeholder, in a printed test, for an unused loopback port.
	FreeAddress = "\ufdd1"
	// Scratch is the prefix of every path that a tool is given to write to.
	Scratch = Tmpdir + "/mcpspec-scratch"
	// scratchFile is made whenever a call names it, for tools that change a file.
	scratchFile = Scratch + ".txt"
)

// ExpandTmpdir returns the arguments as they are sent.
func (r *Run) ExpandTmpdir(values map[string]any) map[string]any {
	return ReplaceIn(values, Tmpdir, r.Tmpdir)
}

// Show writes a value for a finding or a table, the same in every run.
func Show(value any) string {
	return jsonvalue.Show(jsonvalue.ReplaceAll(value, Tmpdir, "<<tmpdir>>"))
}

// ArgumentsLine is the line of a finding that shows a call's arguments.
func ArgumentsLine(values map[string]any) string { return "arguments: " + Show(values) }

// Standalone rewrites arguments for a pasted test, which has neither the scratch
// file nor the listener. If they name either, reproduces must make the call and
// report whether the fault is still there.
func (r *Run) Standalone(values map[string]any, reproduces func(map[string]any) bool) (map[string]any, bool) {
	text := texts(values)
	if !strings.Contains(text, scratchFile) && (r.listener == nil || !strings.Contains(text, loopback)) {
		return values, true
	}
	values = ReplaceIn(values, scratchFile, Scratch+"-absent.txt")
	visits := r.listener.connectionCount()
	if !reproduces(values) || r.listener.connectionCount() > visits {
		return nil, false
	}
	if r.listener != nil {
		values = ReplaceIn(values, r.listener.address, FreeAddress)
	}
	return values, !strings.Contains(texts(values), loopback)
}

// ReplaceIn returns a copy of the arguments with old replaced in each string.
func ReplaceIn(values map[string]any, old, with string) map[string]any {
	return jsonvalue.Object(jsonvalue.ReplaceAll(values, old, with))
}

func (r *Run) makeScratch(values map[string]any) {
	if strings.Contains(texts(values), scratchFile) {
		// If this fails, the tool reports a missing file, which is no finding.
		_ = os.WriteFile(strings.Replace(scratchFile, Tmpdir, r.Tmpdir, 1), []byte("example\n"), 0o600)
	}
}

// removeScratch removes what the run put in tmpdir, which the next test shares.
func (r *Run) removeScratch() {
	entries, _ := os.ReadDir(r.Tmpdir)
	for _, entry := range entries {
		if strings.HasPrefix(Tmpdir+"/"+entry.Name(), Scratch) {
			_ = os.RemoveAll(filepath.Join(r.Tmpdir, entry.Name())) // It goes with tmpdir in any case.
		}
	}
}

// paths lists the places in tmpdir to try for a path.
func (f *Finder) paths(t *Tool, schema arguments.Schema) []Choice {
	words := arguments.Words(schema.Name)
	const folders = "dir directory folder repo repository cwd root project workspace"
	wantsFolder := hasAny(words, folders) || !hasAny(words, "file filename") && hasAny(t.Words, folders+" list tree search")
	var paths []string
	switch {
	case t.RoleOf(schema) == Path:
		if f.Local {
			paths = f.files()
		}
		if wantsFolder {
			paths = slices.Insert(paths, 0, Tmpdir)
		} else {
			paths = append(paths, Tmpdir)
		}
	case hasAny(words, "repo repository cwd root project workspace"):
		paths = []string{Tmpdir}
	case !wantsFolder && !hasAny(words, "destination dest dst target to output out new"):
		paths = []string{scratchFile}
	}
	var list []Choice
	for _, path := range paths {
		list = append(list, Choice{Value: path, Source: fromTmpdir, Guess: true})
	}
	return list
}

// files returns the absolute and the relative path of one file in tmpdir.
func (f *Finder) files() []string {
	first := ""
	// After an error the scratch file is used.
	_ = fs.WalkDir(os.DirFS(f.Tmpdir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Type().IsRegular() && !strings.HasPrefix(Tmpdir+"/"+path, Scratch):
			first = path
			return fs.SkipAll
		}
		return nil
	})
	path := cmp.Or(first, strings.TrimPrefix(scratchFile, Tmpdir+"/"))
	return []string{Tmpdir + "/" + path, path}
}
