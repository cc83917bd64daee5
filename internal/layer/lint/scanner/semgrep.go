package scanner

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
)

// Semgrep has no rules of its own, and its registry's must be downloaded.
//
//go:embed semgrep.yaml
var semgrepConfig []byte

var semgrepRules = []finding.Rule{
	externalRule("semgrep.shell-injection", "In the source, a tool's argument reaches a shell.",
		"Whoever steers the model can run commands as the server.", "Start the program with a list of arguments and no shell."),
	externalRule("semgrep.code-injection", "In the source, a tool's argument is evaluated as code.",
		"Whoever steers the model can run code in the server.", "Parse the value instead of evaluating it."),
	externalRule("semgrep.sql-injection", "In the source, a tool's argument is pasted into SQL.",
		"Whoever steers the model can rewrite the statement.", "Pass it as a bound parameter."),
	externalRule("semgrep.custom", "One of the project's own Semgrep rules matches.",
		"The source folder has a .semgrep.yml or a .semgrep folder that says so.", "Follow the rule's message, or put nosemgrep in a comment on that line."),
}

var semgrep = scanner{name: "semgrep", program: "semgrep", rules: semgrepRules, scan: scanWithSemgrep}

type semgrepReport struct {
	Results []semgrepResult `json:"results"`
	Errors  []struct {
		Level   string `json:"level"`
		Message string `json:"message"`
		LongMsg string `json:"long_msg"`
	} `json:"errors"`
	Paths struct {
		Scanned []string `json:"scanned"`
	} `json:"paths"`
}

type semgrepResult struct {
	Check string `json:"check_id"`
	Path  string `json:"path"`
	Start struct {
		Line int `json:"line"`
	} `json:"start"`
	Extra struct {
		Message  string `json:"message"`
		Severity string `json:"severity"`
		Metadata struct {
			// Rule is set by the rules of semgrep.yaml.
			Rule string `json:"mcpspec"`
		} `json:"metadata"`
	} `json:"extra"`
}

func (r *semgrepReport) isValid() bool { return r.Results != nil }

func scanWithSemgrep(ctx context.Context, j *job) ([]finding.Finding, error) {
	if j.SourceDir == "" {
		return nil, errNoSource
	}
	source, err := filepath.Abs(j.SourceDir)
	if err != nil {
		return nil, err
	}
	config := filepath.Join(j.dir, "mcpspec.yaml")
	if err := os.WriteFile(config, semgrepConfig, 0o600); err != nil {
		return nil, err
	}
	args := []string{"scan", "--json", "--metrics=off", "--disable-version-check", "--oss-only", "--no-rewrite-rule-ids", "--config", config}
	for _, name := range []string{".semgrep.yml", ".semgrep.yaml", ".semgrep"} {
		if _, err := os.Stat(filepath.Join(source, name)); err == nil {
			args = append(args, "--config", filepath.Join(source, name))
		}
	}
	// With fresh settings it is signed in to nothing and leaves nothing behind.
	j.env.Set("SEMGREP_SETTINGS_FILE", filepath.Join(j.dir, "settings.yaml"))
	j.env.Set("SEMGREP_LOG_FILE", filepath.Join(j.dir, "semgrep.log"))

	var report semgrepReport
	if err := j.run(ctx, &report, append(args, source)...); err != nil {
		return nil, err
	}
	return report.findings(source), report.failure(source)
}

func (r *semgrepReport) findings(source string) []finding.Finding {
	slices.SortFunc(r.Results, func(a, b semgrepResult) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Start.Line-b.Start.Line, cmp.Compare(a.Check, b.Check))
	})
	var findings []finding.Finding
	for _, result := range slices.Compact(r.Results) {
		path := result.Path
		if relative, err := filepath.Rel(source, path); err == nil {
			path = relative
		}
		f := ruleFor(semgrepRules, "semgrep."+result.Extra.Metadata.Rule).
			Newf("%s", evidence(strings.TrimSpace(result.Extra.Message))).With("rule: " + evidence(result.Check))
		f.Field = fmt.Sprintf("%s:%d", filepath.ToSlash(path), result.Start.Line)
		if result.Extra.Severity == "INFO" || result.Extra.Severity == "LOW" {
			f.Severity = finding.Note
		}
		findings = append(findings, f)
	}
	return findings
}

// failure ignores Semgrep's warnings, which are about lines that it could not parse.
func (r *semgrepReport) failure(source string) error {
	for _, e := range r.Errors {
		if e.Level == "error" {
			return errors.New(cmp.Or(e.Message, e.LongMsg, "it reported an error without a message"))
		}
	}
	if len(r.Paths.Scanned) == 0 {
		return fmt.Errorf("%w in %s", errNoSource, source)
	}
	return nil
}
