//go:build integration

// Package installed finds what the installers in scripts put into .cache.
package installed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Path returns the absolute path of a file in .cache, such as "ci-tools/bin/actionlint".
// If that is missing, it ends the test and names the installer. Call it before t.Chdir.
func Path(t *testing.T, name string) string {
	t.Helper()
	goMod, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), ".cache", name)
	if _, err := os.Stat(path); err != nil {
		installer, _, _ := strings.Cut(name, "/")
		t.Fatalf("%v; run scripts/install-%s", err, installer)
	}
	return path
}

// OnPATH returns a PATH that has the folder of such a program first.
func OnPATH(t *testing.T, program string) string {
	t.Helper()
	return filepath.Dir(Path(t, program)) + string(filepath.ListSeparator) + os.Getenv("PATH")
}
