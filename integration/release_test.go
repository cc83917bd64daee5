//go:build integration

package integration

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/installed"
)

// A folder runs commands, which must succeed.
type folder struct {
	t    *testing.T
	path string
	env  []string
}

func (f folder) output(program string, args ...string) string {
	f.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = f.path, append(os.Environ(), f.env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// newClone commits the working tree, less what Git ignores, to a new repository.
func newClone(t *testing.T) folder {
	t.Helper()
	clone := folder{t: t, path: t.TempDir()}
	checkout := folder{t: t, path: ".."}
	for name := range strings.SplitSeq(checkout.output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if info, err := os.Lstat(filepath.Join(checkout.path, name)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		data, err := os.ReadFile(filepath.Join(checkout.path, name))
		if err != nil {
			t.Fatal(err)
		}
		clone.write(name, data)
	}
	clone.output("git", "init", "--quiet")
	// With no remote, GoReleaser does not look for the commit.
	clone.output("git", "remote", "add", "origin", clone.path)
	clone.output("git", "add", ".")
	clone.output("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "--quiet", "--message=test")
	return clone
}

func (f folder) write(name string, data []byte) {
	f.t.Helper()
	path := filepath.Join(f.path, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		f.t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// checkBinary tries the mcpspec in a folder, once the clone that it came from is gone.
func checkBinary(t *testing.T, bin, clone folder, version string) {
	t.Helper()
	if err := os.RemoveAll(clone.path); err != nil {
		t.Fatal(err)
	}
	binary := filepath.Join(bin.path, "mcpspec")
	if got := bin.output(binary, "version"); !regexp.MustCompile("^mcpspec " + version + "$").MatchString(got) {
		t.Errorf("got %q, want the version %s", got, version)
	}
	if got := bin.output(binary, "run", "pack:memory", "--tag", "calls", "--fail-on-skip"); !strings.Contains(got, "PASS advertises its tools") {
		t.Errorf("the pack did not run:\n%s", got)
	}
	if runtime.GOOS != "linux" {
		return
	}
	file, err := elf.Open(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if libraries, err := file.ImportedLibraries(); err != nil || len(libraries) > 0 {
		t.Errorf("it is not static: %v %v", libraries, err)
	}
}

func TestGoInstallFromAClone(t *testing.T) {
	t.Parallel()
	clone, bin := newClone(t), folder{t: t, path: t.TempDir()}
	// -trimpath lets a new folder use the build cache.
	clone.env = []string{"CGO_ENABLED=0", "GOFLAGS=-trimpath", "GOBIN=" + bin.path}
	clone.output("go", "install", "-buildvcs=false", "./cmd/mcpspec")
	if got := bin.output(filepath.Join(bin.path, "mcpspec"), "version"); got != "mcpspec dev" {
		t.Errorf("with no stamp: %q", got)
	}
	clone.output("go", "install", "./cmd/mcpspec")
	checkBinary(t, bin, clone, `0\.0\.0-\d{14}-`+clone.output("git", "rev-parse", "--short=12", "HEAD"))
}

// From a URL, Go refuses a replace directive and some file names, and leaves
// nested modules out. With -n it checks all that, and compiles nothing.
func TestGoInstallFromAURL(t *testing.T) {
	t.Parallel()
	const module = "github.com/mcpspec/mcpspec"
	clone, elsewhere := newClone(t), folder{t: t, path: t.TempDir()}
	clone.output("git", "tag", "v1.2.0")
	downloads := "file://" + filepath.ToSlash(clone.output("go", "env", "GOMODCACHE")) + "/cache/download"
	elsewhere.env = []string{
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + clone.path + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + module, "GOPROXY=" + downloads + "," + clone.output("go", "env", "GOPROXY"), "GOSUMDB=off",
		"GOMODCACHE=" + t.TempDir(), "GOBIN=" + elsewhere.path, "GOFLAGS=-modcacherw -trimpath",
	}
	if got := elsewhere.output("go", "install", "-n", module+"/cmd/mcpspec@v1.2.0"); !strings.Contains(got, filepath.Join(elsewhere.path, "mcpspec")) {
		t.Errorf("it would not install mcpspec:\n%.2000s", got)
	}
}

func TestSnapshotArchive(t *testing.T) {
	t.Parallel()
	clone, bin := newClone(t), folder{t: t, path: t.TempDir()}
	config, err := os.ReadFile("../.goreleaser.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// goreleaser build --single-target would make no archive.
	target := runtime.GOOS + "_" + runtime.GOARCH
	clone.write(".goreleaser.yaml", regexp.MustCompile(`targets: \[.*\]`).ReplaceAll(config, []byte("targets: ["+target+"]")))
	clone.env = []string{"PATH=" + installed.OnPATH(t, "ci-tools/bin/goreleaser")}
	clone.output("bash", "scripts/release", "--snapshot")
	for pattern, want := range map[string]int{"*.whl": 1, "*.tgz": 2} {
		if got, err := filepath.Glob(filepath.Join(clone.path, "dist", pattern)); len(got) != want {
			t.Errorf("want %d of %s, got %q and %v", want, pattern, got, err)
		}
	}

	version := "0.0.1-snapshot." + clone.output("git", "rev-parse", "--short", "HEAD")
	bin.output("tar", "-xzf", filepath.Join(clone.path, "dist", "mcpspec_"+version+"_"+target+".tar.gz"))
	checkBinary(t, bin, clone, regexp.QuoteMeta(version))
}
