package all

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/internal/finding"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

const page = "../../../docs/rules.md"

func TestRulesAreComplete(t *testing.T) {
	validID := regexp.MustCompile(`^[a-z][a-zA-Z-]*(\.[a-zA-Z0-9-]+)*$`)
	seen := map[string]bool{}
	for _, rule := range Rules() {
		if seen[rule.ID] || !validID.MatchString(rule.ID) {
			t.Errorf("the id %q is taken or malformed", rule.ID)
		}
		seen[rule.ID] = true
		if rule.Severity.Rank() > finding.Note.Rank() || rule.Fix == "" || rule.Reason == "" || !strings.HasSuffix(rule.Summary, ".") {
			t.Errorf("%s needs a severity, a reason, a fix and a summary that is a sentence", rule.ID)
		}
	}
}

func TestMatching(t *testing.T) {
	for pattern, want := range map[string]string{
		"assert":     "assert",
		"mcp.list.*": "mcp.list mcp.list.endless",
		"mcp.tool.*": "mcp.tool.arguments mcp.tool.isError",
		"mcp":        "",
		"mcp.t*":     "",
	} {
		var ids []string
		for _, rule := range Matching(pattern) {
			ids = append(ids, rule.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("Matching(%q) = %q, want %q", pattern, got, want)
		}
	}
}

func TestThePageComesFromTheRegistry(t *testing.T) {
	want := render()
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(page)
	if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); err != nil || diff != "" {
		t.Errorf("run go test ./internal/layer/all -update: %v\n%s", err, diff)
	}
}

// The other pages may name a rule or count a family only as the registry has it.
func TestOtherPagesAgree(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	families := strings.Join(families(), "|")
	named := regexp.MustCompile("`((?:protocol|security|portability|annotations|description)\\.[a-z0-9-]+)`")
	counted := regexp.MustCompile("(\\d+) (?:`?(" + families + ")`? )?rules")
	for _, path := range append(pages, "../../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range named.FindAllStringSubmatch(string(text), -1) {
			if _, ok := Find(match[1]); !ok {
				t.Errorf("%s names the unknown rule %s", path, match[1])
			}
		}
		for _, match := range counted.FindAllStringSubmatch(string(text), -1) {
			want := len(Rules())
			if match[2] != "" {
				want = len(Matching(match[2] + ".*"))
			}
			if match[1] != fmt.Sprint(want) {
				t.Errorf("%s says %q, and there are %d", path, match[0], want)
			}
		}
	}
}

func families() []string {
	var names []string
	for _, pattern := range Patterns() {
		if family, ok := strings.CutSuffix(pattern, ".*"); ok {
			names = append(names, family)
		}
	}
	return names
}

func render() string {
	var out strings.Builder
	fmt.Fprintf(&out, `# Rules

<!-- Written by "go test ./internal/layer/all -update". -->

Every finding has the id of one of these %d rules. `+"`mcpspec rules ID`"+` explains one.
The severity is the gravest that the rule reports; a suite changes it with
`+"[`rules` and `ignore`](format.md#rules-and-ignore)"+`, except where it is fixed.
`, len(Rules()))
	section := func(title string, belongs func(finding.Rule) bool) {
		fmt.Fprintf(&out, "\n## %s\n\n| Rule | Severity | Finds | Why it matters | Fix |\n|---|---|---|---|---|\n", title)
		cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`, "_", `\_`, "$", `\$`).Replace
		for _, rule := range Rules() {
			if !belongs(rule) {
				continue
			}
			id, severity := "`"+rule.ID+"`", string(rule.Severity)
			if rule.Reference != "" {
				id = "[" + id + "](" + rule.Reference + ")"
			}
			if rule.Fixed {
				severity += ", fixed"
			}
			fmt.Fprintf(&out, "| %s | %s | %s | %s | %s |\n", id, severity, cell(rule.Summary), cell(rule.Reason), cell(rule.Fix))
		}
	}
	section("Steps", func(r finding.Rule) bool { return r.Family() == r.ID })
	for _, family := range families() {
		section(family, func(r finding.Rule) bool { return r.Family() == family && r.ID != family })
	}
	return out.String()
}
