//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/installed"
)

func TestCIExamplesAreValid(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	checked := map[string]bool{}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		example := block[1]
		name, _, _ := strings.Cut(strings.TrimPrefix(example, "# "), "\n")
		// key is one that the checker must miss when it is misspelt.
		checker, key := []string{"kubernetes-validate", "--strict"}, "restartPolicy:"
		switch {
		case strings.HasPrefix(name, ".github/workflows/"):
			checker, key = []string{"actionlint"}, "runs-on:"
		case name == ".pre-commit-config.yaml":
			checker, key = []string{"pre-commit", "validate-config"}, "hooks:"
		case name == ".gitlab-ci.yml":
			checker, key = []string{"check-jsonschema", "--builtin-schema", "vendor.gitlab-ci"}, "artifacts:"
		}
		checked[checker[0]] = true
		t.Run(filepath.Base(name), func(t *testing.T) {
			check := func(text string) ([]byte, error) {
				file := filepath.Join(t.TempDir(), "example.yaml")
				if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
				return exec.Command(installed.Path(t, "ci-tools/bin/"+checker[0]), append(checker[1:], file)...).CombinedOutput()
			}
			if out, err := check(example); err != nil {
				t.Errorf("%s: %v\n%s", checker[0], err, out)
			}
			if _, err := check(strings.Replace(example, key, "mis"+key, 1)); err == nil {
				t.Errorf("%s accepts a misspelt key", checker[0])
			}
		})
	}
	if len(checked) != 4 {
		t.Errorf("want examples for GitHub, GitLab, Kubernetes and pre-commit; ran only %v", checked)
	}
}
