package suitefile

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcpspec/mcpspec/spec"
)

func newFile(t *testing.T, path string) *File {
	t.Helper()
	f, err := New(path, spec.Options{URL: "https://h/mcp", Headers: map[string]string{"Authorization": "Bearer hunter2hunter2"}}, nil, "shop")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAddAtOnce(t *testing.T) {
	const writers = 8
	path := filepath.Join(t.TempDir(), "new", "a.mcp.yaml")
	var group sync.WaitGroup
	for range writers {
		f := newFile(t, path)
		group.Go(func() {
			if _, err := f.Add("calls a", []string{"tool: a", "arguments: {pin: " + f.Secret("pin", "hunter3") + "}"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	data, _ := os.ReadFile(path)
	beside, _ := os.ReadDir(filepath.Dir(path))
	if text := string(data); strings.Count(text, "tool: a") != writers || !strings.Contains(text, "name: calls a 8") || strings.Contains(text, "hunter") || len(beside) != 1 {
		t.Errorf("the folder has %d files, and the suite is:\n%s", len(beside), text)
	}
}

func TestAddRefusesOnlyNewMistakes(t *testing.T) {
	const old = "server: {url: <<env.UNSET>>}\ntests:\n  - {name: a, tool: a}\n"
	path := filepath.Join(t.TempDir(), "a.mcp.yaml")
	if err := os.WriteFile(path, []byte(old), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := newFile(t, path).Add("b", []string{"tol: a"})
	if data, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "tol") || string(data) != old {
		t.Errorf("got %v, and the file is %q", err, data)
	}
	added, err := newFile(t, path).Add("a", []string{"tool: b"})
	if err != nil || added.Name != "a 2" || added.IsNew || len(added.Variables) > 0 {
		t.Errorf("got %+v, %v", added, err)
	}
}

func TestAddToAFileWithNoSuite(t *testing.T) {
	for old, isAdded := range map[string]bool{"# Mine.": true, "\uFEFF\n": true, `{"name": "app"}`: false} {
		path := filepath.Join(t.TempDir(), "a.yaml")
		if err := os.WriteFile(path, []byte(old), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := newFile(t, path).Add("a", []string{"tool: a"})
		data, _ := os.ReadFile(path)
		if (err == nil) != isAdded || !strings.HasPrefix(string(data), old) || strings.Contains(string(data), "\nserver:") != isAdded {
			t.Errorf("%q became %q, with the error %v", old, data, err)
		}
	}
}
