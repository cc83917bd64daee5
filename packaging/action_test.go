//go:build integration && unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/installed"
)

// step runs one of the action's scripts as a runner would, and returns its one output.
func (p *project) step(code int, text, script string, env ...string) string {
	p.t.Helper()
	path, err := filepath.Abs(filepath.Join("action", script))
	check(p.t, err)
	p.write("output", "")
	step := *p
	step.env = slices.Concat(p.env, []string{
		"RUNNER_TEMP=" + p.t.TempDir(), "GITHUB_WORKSPACE=" + p.dir, "GITHUB_OUTPUT=" + p.dir + "/output", "GITHUB_STEP_SUMMARY=" + p.dir + "/summary",
		"INPUT_PATHS=.", "INPUT_ARGS=", "INPUT_DIRECTORY=.", "INPUT_BINARY=mcpspec",
	}, env)
	step.want(code, text, "bash", path)
	_, output, _ := strings.Cut(strings.TrimSpace(read(p.t, p.dir+"/output")), "=")
	return output
}

func testAction(p *project, _ string) {
	t := p.t
	p.write("my specs/-a b.mcp.yaml", read(t, p.dir+"/fail.mcp.yaml"))
	reports := p.step(1, "::error file=my specs/-a b.mcp.yaml,line=2", "run.sh", "INPUT_DIRECTORY=my specs", "INPUT_PATHS=-a b.mcp.yaml")
	if summary := read(t, p.dir+"/summary"); !strings.Contains(summary, "1 failed") {
		t.Errorf("got the summary %q", summary)
	}
	if sarif := read(t, p.step(0, "", "filter-sarif.sh", "REPORTS="+reports)); !strings.Contains(sarif, "my%20specs/-a%20b.mcp.yaml") {
		t.Errorf("got the SARIF file %s", sarif)
	}

	p.write("ignored.mcp.yaml", "ignore: [{rule: mcp.tools.contains, reason: later}]\n"+read(t, p.dir+"/fail.mcp.yaml"))
	reports = p.step(0, "1 passed", "run.sh", "INPUT_PATHS=ignored.mcp.yaml")
	const suppressed = `"accepted"`
	if !strings.Contains(read(t, reports+"/report.sarif"), suppressed) || strings.Contains(read(t, p.step(0, "", "filter-sarif.sh", "REPORTS="+reports)), suppressed) {
		t.Error("want the ignored finding in the report, and not in the upload")
	}

	p.write("skipped.mcp.yaml", "requires: {env: [NOT_SET_ANYWHERE]}\n"+read(t, p.dir+"/pass.mcp.yaml"))
	for code, path := range map[int]string{2: "missing.mcp.yaml", 3: "skipped.mcp.yaml"} {
		if file := p.step(0, "", "filter-sarif.sh", "REPORTS="+p.step(code, "", "run.sh", "INPUT_PATHS="+path)); file != "" {
			t.Errorf("a run that exits with %d is uploaded", code)
		}
	}
}

func TestActionInputsStayText(t *testing.T) {
	p := &project{t: t, dir: t.TempDir()}
	p.write("show args", "#!/bin/sh\nprintf '[%s]' \"$@\" \"${INPUT_ARGS-unset}\"\n")
	awkward := []string{"$(touch ran)", "`touch ran`", "a; touch ran", `"it's" \n\`, "*", "$HOME", "~", "a  b", "é > ran"}
	input := "\r\n  " + strings.Join(awkward, " \r\n\n")
	want := "[" + strings.Join(awkward, "][") + "]"
	p.step(0, "junit.xml]"+want+"[./--update][--strict]"+want+"[unset]", "run.sh",
		"INPUT_BINARY=./show args", "INPUT_PATHS="+input+"\n--update", "INPUT_ARGS=--strict\n"+input)
	p.step(1, "$(touch ran)", "run.sh", "INPUT_DIRECTORY=$(touch ran)")
	p.step(127, "touch ran", "run.sh", "INPUT_BINARY=touch ran")
	if _, err := os.Stat(p.dir + "/ran"); err == nil {
		t.Error("an input ran as a command")
	}
}

func TestActionBuildsItself(t *testing.T) {
	p := &project{t: t, dir: t.TempDir()}
	p.write("action/go.mod", "module example.com/action\n")
	p.write("action/cmd/mcpspec/main.go", "package main\n\nfunc main() { println(\"built here\") }\n")
	p.step(0, "built here", "run.sh", "INPUT_BINARY=", "GITHUB_ACTION_PATH="+p.dir+"/action")
}

func TestActionIsValid(t *testing.T) {
	p := &project{t: t, dir: t.TempDir()}
	action := read(t, "../action.yml")
	p.write("action.yml", action)
	p.want(0, "", installed.Path(t, "ci-tools/bin/check-jsonschema"), "--builtin-schema", "vendor.github-actions", "action.yml")
	if line := regexp.MustCompile(`run: ([|>]|.*\$\{\{).*`).FindString(action); line != "" {
		t.Errorf("want one line with no expression, got %q", line)
	}

	// actionlint reads steps only in a workflow.
	inputs, _, _ := strings.Cut(action, "outputs:\n")
	_, steps, _ := strings.Cut(action, "  steps:\n")
	workflow := "on:\n  workflow_call:\n    inputs:\n"
	for _, name := range regexp.MustCompile(`(?m)^  [\w-]+:$`).FindAllString(inputs, -1) {
		workflow += "    " + name + " {type: string}\n"
	}
	workflow += "jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:\n" + steps
	p.write("workflow.yml", workflow)
	p.want(0, "", installed.Path(t, "ci-tools/bin/actionlint"), "workflow.yml")
	p.write("workflow.yml", strings.Replace(workflow, "inputs.paths", "inputs.path", 1))
	p.want(1, `"path" is not defined`, installed.Path(t, "ci-tools/bin/actionlint"), "workflow.yml")
}
