package spec

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/sys/gitcache"
)

var remoteKeys = decode.NewKeys("an entry of use", "git", "commit", "path", "trust")

// remoteFile fetches the file that an entry of use names. After a mistake its path is empty.
func (d *decoder) remoteFile(n *node) (string, decode.Origin) {
	if address := n.Get("git"); address != nil && strings.Contains(address.Text, "://") {
		d.secrets.AddURL(address.Text)
	}
	before := len(d.mistakes)
	d.Object(n, remoteKeys)
	git, commit, file := d.Required(n, "git", remoteKeys.What), d.Required(n, "commit", remoteKeys.What), d.Required(n, "path", remoteKeys.What)
	repository, name := d.repository(git), filepath.FromSlash(d.Name(file, "path"))
	origin := decode.Origin{Untrusted: !d.Boolean(n.Get("trust"), "trust", false)}
	isPinned := d.IsScalar(commit, "commit") && gitcache.IsHash(commit.Text)
	if commit != nil && !isPinned {
		d.Errorf(commit.Pos, "commit is a full hash of 40 or 64 digits, so that the tests cannot change unseen; git ls-remote prints that of a branch or tag")
	}
	if name != "" && !filepath.IsLocal(name) {
		d.Errorf(file.Pos, "%s is not a path within the repository", file.Text)
	}
	if len(d.mistakes) > before || !isPinned || repository == "" || name == "" || d.OriginOf(n.Pos).Untrusted {
		return "", origin
	}

	var err error
	if origin.Checkout, err = d.checkout(repository, commit.Text); err != nil {
		d.Errorf(git.Pos, "cannot fetch %.12s from %s: %v", commit.Text, git.Text, err)
		return "", origin
	}
	path := filepath.Join(origin.Checkout, name)
	switch info, err := os.Stat(path); {
	case origin.Escapes(path):
		d.Errorf(file.Pos, "%s is not a path within the repository", file.Text)
	case err != nil || info.IsDir():
		d.Errorf(file.Pos, "commit %.12s has no file %s", commit.Text, file.Text)
	default:
		return path, origin
	}
	return "", origin
}

// repository reads a URL, or a folder, which it makes absolute so that git cannot take it for anything else.
func (d *decoder) repository(n *node) string {
	name := d.Name(n, "git")
	switch {
	case name == "" || gitcache.IsURL(name):
		return name
	case strings.HasPrefix(name, "-") || strings.Contains(name, ":") && !filepath.IsAbs(name):
		d.Errorf(n.Pos, "git: want an https, http, ssh, git or file URL, USER@HOST:PATH, or a folder")
		return ""
	}
	return absolute(suite.Beside(n.Pos, name))
}

// checkout runs git once for a commit, however many files use it.
func (l *loader) checkout(repository, commit string) (string, error) {
	once, _ := l.checkouts.LoadOrStore([2]string{repository, commit}, sync.OnceValues(func() (string, error) {
		return gitcache.Cache{Dir: l.options.CacheDir, Env: l.env, NoFetch: l.options.NoFetch}.Checkout(repository, commit)
	}))
	return once.(func() (string, error))()
}

// checkFixtureLinks refuses a link that would lead the server out of tmpdir.
func (d *decoder) checkFixtureLinks(n *node, fixtures string) {
	if !d.OriginOf(n.Pos).Untrusted {
		return
	}
	_ = fs.WalkDir(os.DirFS(fixtures), ".", func(name string, entry fs.DirEntry, err error) error { // The copy reports what cannot be read.
		if err == nil && entry.Type() == fs.ModeSymlink {
			path := filepath.Join(fixtures, name)
			if _, err := os.Stat(path); err != nil || (decode.Origin{Checkout: fixtures}).Escapes(path) {
				d.NeedTrust(n.Pos, "the link "+name+" leads outside the fixtures")
			}
		}
		return err
	})
}

// checkServerTrust keeps an untrusted file from deciding what is started, or where credentials go.
func (d *decoder) checkServerTrust(s *suite.Suite) {
	if !slices.ContainsFunc(d.parts, func(n *node) bool { return d.OriginOf(n.Pos).Untrusted }) {
		return
	}
	var templates, folders []*template.Template
	prepares := slices.ContainsFunc(s.Used, func(part *suite.Part) bool { return len(part.Workspace.Prepare) > 0 })
	for _, part := range s.Used {
		templates = slices.Concat(append(part.Workspace.Prepare, templates)...)
	}
	for _, profile := range s.Profiles {
		templates, folders = append(templates, profile.Server.Templates()...), append(folders, profile.Server.Cwd)
		prepares = prepares || len(profile.Server.Workspace.Prepare) > 0
		for _, user := range profile.Users {
			templates = append(templates, user.Server.Templates()...)
		}
	}

	read := variablesIn(s, templates)
	for _, part := range s.Used {
		for _, test := range part.Tests {
			for _, row := range test.Rows {
				for name, value := range row.Vars {
					if read[name] {
						d.NeedTrust(value.Pos(), name+" changes how the server is started or reached")
					}
				}
			}
		}
	}
	// Interpreters and launchers load code from the folder that they run in.
	if prepares || variablesIn(s, folders)[suite.VarTmpdir] {
		for _, n := range d.parts {
			for _, key := range []string{"files", "fixtures"} {
				if server := n.Get("server"); server.Get(key) != nil {
					d.NeedTrust(server.KeyPos(key), key+" writes to the folder that this suite's commands run in")
				}
			}
		}
	}
}

// variablesIn returns the names that the templates read, and those that these read in turn.
func variablesIn(s *suite.Suite, templates []*template.Template) map[string]bool {
	names, declared := map[string]bool{}, allVars(s)
	for i := 0; i < len(templates); i++ {
		for _, use := range templates[i].Uses() {
			if !names[use.Name] {
				names[use.Name] = true
				for _, vars := range declared {
					templates = append(templates, vars[use.Name])
				}
			}
		}
	}
	return names
}
