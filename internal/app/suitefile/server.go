package suitefile

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/spec"
)

// A Server is the server key of a new suite. Its secrets are read from the environment.
type Server struct {
	keys  []string
	refer *references
}

// NewServer describes a target for a suite in the folder specDir. read holds the
// variables that went into a host's configuration. The variables that are made
// up for secrets start with name, which is the server's.
func NewServer(target spec.Options, read map[string]string, name, specDir string) (*Server, error) {
	return newServer(target, newReferences(target, read, name), specDir)
}

// NewTypedServer is NewServer for a target that the user has typed for this suite.
// Its variables and headers are written as they are, unless they look secret.
func NewTypedServer(target spec.Options, name, specDir string) (*Server, error) {
	refer := newReferences(target, nil, name)
	refer.isTyped = true
	return newServer(target, refer, specDir)
}

func newServer(target spec.Options, refer *references, specDir string) (*Server, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if specDir, err = filepath.Abs(specDir); err != nil {
		return nil, err
	}
	return &Server{serverKeys(target, refer, dir, specDir), refer}, nil
}

var notInStem = lazy.Regexp(`[^a-z0-9]+`)

// Stem makes a safe file name, without an extension, from a server's name.
func Stem(server string) string {
	const maxStem = 40
	stem := notInStem().ReplaceAllString(strings.ToLower(server[strings.LastIndex(server, "/")+1:]), "-")
	return cmp.Or(strings.Trim(stem[:min(len(stem), maxStem)], "-"), "server")
}

// Variables lists those that the suite reads.
func (s *Server) Variables() []Variable { return s.refer.variables }

// Environment returns env with the value of each of those variables.
func (s *Server) Environment(env []string) []string {
	env = slices.Clone(env)
	for _, v := range s.refer.variables {
		env = append(env, v.Name+"="+v.value)
	}
	return env
}

// Secrets lists the credentials among the values that are not saved.
func (s *Server) Secrets() []string {
	var values []string
	for _, v := range s.refer.variables {
		if v.isSecret {
			values = append(values, v.value)
		}
	}
	return values
}

// Write adds the server key, with a comment on each variable that must be set.
func (s *Server) Write(out *yamlwriter.Document) {
	if len(s.refer.variables) > 0 {
		out.Add("", "# From the environment, or from --env-file:")
	}
	var unmarked []string
	for _, v := range s.refer.variables {
		out.Comment("", "  "+v.Name+": "+v.Origin)
		if v.isSecret && !secret.Is(v.Name, v.value) {
			unmarked = append(unmarked, "env."+v.Name)
		}
	}
	out.Add("server:")
	out.Add(s.keys...)
	if len(unmarked) > 0 {
		out.List("", "secrets", unmarked)
	}
}

// serverKeys writes what goes under server, for a suite in the absolute folder
// specDir. dir is the absolute current folder.
func serverKeys(target spec.Options, refer *references, dir, specDir string) []string {
	// The words of a command line may be templates; those of a host's configuration are text.
	given, escape := spec.Server{URL: target.URL, Command: target.Command}, asTyped
	if target.Server != nil {
		given = *target.Server
	}
	if target.Server != nil && !refer.isTyped {
		escape = template.Escape
	}
	if given.Dir == "" {
		given.Dir = dir
	}

	var d yamlwriter.Document
	if len(given.Command) > 0 {
		paths := relocation{given.Dir, specDir}
		words := []string{escape(paths.program(given.Command[0]))}
		if strings.ContainsAny(given.Command[0], " =") {
			words[0] = refer.word("", paths.program(given.Command[0]), escape)
		}
		for i, word := range given.Command[1:] {
			if moved, ok := paths.argument(word, escape); ok {
				words = append(words, moved)
			} else {
				words = append(words, refer.word(given.Command[i], word, escape))
			}
		}
		d.List("  ", "command", yamlwriter.Scalars(words))
		if cwd := paths.relative(given.Dir); cwd != "." {
			d.Add("  cwd: " + yamlwriter.Flow(cwd, template.Escape) + " # Paths are relative to this file.")
		}
		d.Object("  ", "env", pairs(given.Env, refer.variable))
	}
	if given.URL != "" {
		d.Add("  url: " + yamlwriter.Scalar(refer.word("", given.URL, escape)))
		if given.Transport != "" {
			d.Add("  transport: " + yamlwriter.Scalar(given.Transport))
		}
		headers := map[string]string{}
		maps.Copy(headers, given.Headers)
		for name, value := range target.Headers {
			maps.DeleteFunc(headers, func(other, _ string) bool { return strings.EqualFold(other, name) })
			headers[name] = value
		}
		d.Object("  ", "headers", pairs(headers, refer.header))
		if target.Login != "" {
			d.Add("  auth: {login: " + yamlwriter.Flow(target.Login, template.Escape) + "} # From mcpspec login.")
		}
	}
	return d.Lines()
}

func pairs(values map[string]string, refer func(name, value string) string) []string {
	var written []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if value != "" {
			value = refer(name, value)
		}
		written = append(written, yamlwriter.Scalar(name)+": "+yamlwriter.Scalar(value))
	}
	return written
}

// A relocation rewrites the paths of a server that runs in dir for a suite in
// specDir, so that they work in another checkout.
type relocation struct{ dir, specDir string }

func (r relocation) relative(path string) string {
	if rel, err := filepath.Rel(r.specDir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// movesWithSuite reports whether an absolute path moves with the suite.
func (r relocation) movesWithSuite(path string) bool {
	return filepath.IsAbs(path) && r.dir != filepath.Dir(r.dir) && isWithin(r.dir, path) && isWithin(r.dir, r.specDir)
}

func isWithin(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// program returns a path relative to the suite, whose folder is searched before cwd.
func (r relocation) program(word string) string {
	switch {
	case r.movesWithSuite(word):
	case filepath.IsAbs(word) || filepath.Base(word) == word || strings.HasPrefix(word, "<<"):
		return word
	default:
		word = filepath.Join(r.dir, word)
	}
	word = r.relative(word)
	if strings.HasPrefix(word, "../") || filepath.IsAbs(word) {
		return word
	}
	return "./" + word
}

// argument keeps an absolute path absolute, as the server may need it so.
func (r relocation) argument(word string, escape func(string) string) (string, bool) {
	before, path := "", word
	if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "-") {
		before, path = flag+"=", value
	}
	if !r.movesWithSuite(path) || len(secret.Find(path)) > 0 {
		return "", false
	}
	return escape(before) + strings.TrimSuffix("<<specDir>>/"+escape(r.relative(path)), "/."), true
}
