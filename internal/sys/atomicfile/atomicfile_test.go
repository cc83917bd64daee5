package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantEntries(t *testing.T, folder string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != want {
		t.Errorf("%s holds %v (%v), want %d entries", folder, entries, err, want)
	}
}

func TestCreatesThenReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "file")
	must(t, Write(path, []byte("the first")))
	must(t, Write(path, []byte("next")))
	wantContent(t, path, "next")
	wantEntries(t, filepath.Dir(path), 1)
}

func TestCreateReplacesNothing(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file")
	must(t, Create(path, []byte("first")))
	if err := Create(path, []byte("second")); !errors.Is(err, os.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantContent(t, path, "first")
	wantEntries(t, folder, 1)
}

func TestErrorNamesTheFile(t *testing.T) {
	folder := t.TempDir()
	if err := Write(folder, nil); err == nil || !strings.HasPrefix(err.Error(), "write "+folder+": ") {
		t.Errorf("got %v", err)
	}
}

func TestFailedRenameLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	occupied := filepath.Join(folder, "occupied")
	must(t, os.Mkdir(occupied, 0o700))
	if writeAndMove(occupied, []byte("x"), nil, true, rename) == nil {
		t.Error("a folder was replaced")
	}
	wantEntries(t, folder, 1)
}
