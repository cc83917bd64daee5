package report

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/layer/all"
)

func TestSARIFKeepsTheMostSevereThatFit(t *testing.T) {
	result := func(level, text string) sarifResult {
		return sarifResult{Level: level, Message: sarifText{text}, Locations: make([]sarifLocation, 1)}
	}
	ignored := result("error", "")
	ignored.Suppressions = make([]sarifSuppression, 1)
	for text, want := range map[string]int{"short": 25_000, strings.Repeat("x", 4000): 2251} {
		got := fitSARIF(append(slices.Repeat([]sarifResult{result("note", text)}, 30_000), ignored, result("error", "")))
		if len(got) != want || got[0].Level != "error" || got[1].Level != "note" {
			t.Errorf("got %d results, starting with %s and %s; want %d", len(got), got[0].Level, got[1].Level, want)
		}
	}
}

func TestSARIFSaysWhatIsLeftOut(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	note := engine.Finding{ID: "assert", Severity: engine.Note, Message: "m"}
	run := sarifOf(t, reportOf(failing("t", slices.Repeat([]engine.Finding{note}, maxSARIFResults+1)...)))
	wantAll(t, run.Invocations[0].Notifications[0].Message.Text, "25000 most severe of 25001")
}

func TestRulesFitGitHubsDescriptions(t *testing.T) {
	for _, rule := range all.Rules() {
		if rule.Summary == "" || max(len(rule.Summary), len(rule.Reason)) > 1024 {
			t.Errorf("%s needs a summary, and a summary and reason of at most 1,024 characters", rule.ID)
		}
	}
}

func TestSARIFFollowsLinks(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "real.yaml"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("real.yaml", filepath.Join(root, "orders.mcp.yaml")); err != nil {
		t.Skip(err)
	}
	wantAll(t, render(t, "sarif", reportOf(failing("t", mismatch())), Options{Root: root, Dir: root}), `"uri": "real.yaml"`)
}

func TestJUnitFitsGitLab(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	cases := slices.Repeat([]junitCase{{Output: strings.Repeat(`"`, 200_000)}}, 60)
	data, err := junitRun{Suites: []junitSuite{{Cases: cases}}}.marshal()
	if err != nil {
		t.Fatal(err)
	}
	var run junitRun
	if err := xml.Unmarshal(data, &run); err != nil || len(data) > maxJUnitSize || len(run.Suites[0].Cases) != len(cases) {
		t.Errorf("got %d bytes and %v", len(data), err)
	}
}

func TestJUnitNamesNoAttachment(t *testing.T) {
	r := reportOf(failing("t", engine.Finding{ID: "assert", Severity: engine.Error, Message: "[[[ATTACHMENT|.env]]"}))
	if got := render(t, "junit", r, Options{}); strings.Contains(got, "[[ATTACHMENT") || !strings.Contains(got, "ATTACHMENT|.env") {
		t.Errorf("got %s", got)
	}
}
