// Package gitcache keeps the files of Git commits in the user's cache folder.
package gitcache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const timeout = 120 * time.Second

var (
	fullHash = lazy.Regexp(`^(?i:[0-9a-f]{40}|[0-9a-f]{64})$`)
	// A host that starts with - would be an option of ssh.
	remote = lazy.Regexp(`^((https?|ssh|git)://([^/]*@)?[\w\[]|file://|(\w[\w.-]*@)?\w[\w.-]+:($|[^:/]|/[^/]))`)
)

// IsHash reports whether text is the full hash of a commit.
func IsHash(text string) bool { return fullHash().MatchString(text) }

// IsURL reports whether git takes text for an address, and not for an option, a helper program or a folder.
func IsURL(text string) bool { return remote().MatchString(text) }

// A Cache fetches each commit once.
type Cache struct {
	// Dir is what os.UserCacheDir returns.
	Dir string
	// Env is the environment of git.
	Env environ.Env
	// NoFetch keeps git from being run.
	NoFetch bool
}

// Checkout returns the absolute folder that holds the files of a commit, which
// must be a full hash. repository is a URL or an absolute path. The error may quote it.
func (c Cache) Checkout(repository, commit string) (string, error) {
	if c.Dir == "" {
		return "", errors.New("there is no cache folder to keep it in; set HOME")
	}
	commit = strings.ToLower(commit)
	dir, err := filepath.Abs(filepath.Join(c.Dir, "mcpspec", "git", commit))
	if err != nil || exists(dir) {
		return dir, err
	}
	if c.NoFetch {
		return "", errors.New("it has not been fetched yet; running the suite fetches it")
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), "fetch-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	if err := c.fetch(scratch, repository, commit); err != nil {
		return "", err
	}
	// The folder appears whole. If another run was first, it has the same files.
	if err := os.Rename(scratch, dir); err != nil && !exists(dir) {
		return "", err
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c Cache) fetch(dir, repository, commit string) error {
	program, err := c.Env.LookPath("git")
	if err != nil {
		return errors.New("git is not on PATH; install Git")
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	git := func(args ...string) error {
		cmd := exec.CommandContext(ctx, program, append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "maintenance.auto=false"}, args...)...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = dir, c.environment(), time.Second
		output, err := cmd.CombinedOutput()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("git did not finish within %s", timeout)
		}
		cause, _, _ := strings.Cut(strings.ReplaceAll(string(output), "\r", ""), "\n\n")
		return errors.New("git says: " + cmp.Or(strings.Join(strings.Fields(cause), " "), err.Error()))
	}

	format := "sha1"
	if len(commit) == 64 {
		format = "sha256"
	}
	if err := git("init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	if err := git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", repository, commit); err != nil {
		if strings.Contains(err.Error(), "not our ref") {
			return errors.New("it has no such commit; check the hash, and that it has been pushed")
		}
		return err
	}
	// The repository's attributes must neither start a filter program nor change a byte.
	info := filepath.Join(dir, ".git", "info")
	if err := errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "attributes"), []byte("* -filter -text -ident -working-tree-encoding\n"), 0o600)); err != nil {
		return err
	}
	if err := git("checkout", "--quiet", "--detach", commit+"^{commit}"); err != nil {
		return err
	}
	// FETCH_HEAD may hold the address.
	return os.RemoveAll(filepath.Join(dir, ".git"))
}

func (c Cache) environment() []string {
	env := maps.Clone(c.Env)
	// In a Git hook these name the user's own repository.
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"} {
		env.Unset(name)
	}
	env.Set("GIT_TERMINAL_PROMPT", "0")
	env.Set("LC_ALL", "C")
	return env.List()
}
