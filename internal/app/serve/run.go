package serve

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/spec"
)

type runRequest struct {
	Files []string `json:"files"`
}

type runResult struct {
	Summary engine.Summary `json:"summary"`
	Results []outcome      `json:"results,omitempty"`
	NotRun  []refusal      `json:"notRun,omitempty" jsonschema:"The files that cannot be run from here."`
}

type refusal struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// An outcome is as much of a test's result as the agent sees. Paths, source
// lines and traffic are left out.
type outcome struct {
	File       string        `json:"file,omitempty"`
	Name       string        `json:"name"`
	Variant    string        `json:"variant,omitempty" jsonschema:"The row or pinned revision."`
	As         []string      `json:"as,omitempty" jsonschema:"The user that each step ran as."`
	Status     engine.Status `json:"status" jsonschema:"passed, failed or skipped."`
	SkipReason string        `json:"skipReason,omitempty"`
	Protocol   string        `json:"protocol,omitempty" jsonschema:"The revision that was spoken."`
	LatencyMs  float64       `json:"latencyMs" jsonschema:"The time that mcpMaxLatencyMillis limits."`
	Failures   []failure     `json:"failures,omitempty"`
}

type failure struct {
	ID      string   `json:"id" jsonschema:"The rule that was broken, such as mcp.tools.contains."`
	Message string   `json:"message"`
	Details []string `json:"details,omitempty" jsonschema:"The evidence, such as each mismatch."`
}

func newOutcome(t *engine.TestResult, redact redactor) outcome {
	o := outcome{
		Name: redact.line(t.Name), Variant: redact.line(t.Variant), As: redact.lines(t.As),
		Status: t.Status, SkipReason: redact.line(t.SkipReason), Protocol: t.Protocol, LatencyMs: t.LatencyMs,
	}
	for _, f := range t.Findings {
		if f.Severity == engine.Error {
			o.Failures = append(o.Failures, failure{f.ID, redact.line(f.Message), redact.lines(f.Details)})
		}
	}
	return o
}

// String escapes each line, so that a server's text cannot pass for a line of ours.
func (o outcome) String() string {
	lines := []string{strings.TrimSpace(fmt.Sprintf("%s: %s %s", o.Status, o.Name, o.Variant))}
	if len(o.As) > 0 {
		lines[0] += " " + report.RanAs(&engine.TestResult{As: o.As})
	}
	if o.File != "" {
		lines[0] += " (" + o.File + ")"
	}
	if o.SkipReason != "" {
		lines = append(lines, "- "+o.SkipReason)
	}
	for _, f := range o.Failures {
		lines = append(lines, "- "+f.Message+" ["+f.ID+"]")
		for _, detail := range f.Details {
			lines = append(lines, "    "+detail)
		}
	}
	for i, line := range lines {
		lines[i] = printable.Escape(line)
	}
	return strings.Join(lines, "\n")
}

func (r runResult) String() string {
	lines := []string{fmt.Sprintf("%d passed, %d failed, %d skipped.", r.Summary.Passed, r.Summary.Failed, r.Summary.Skipped)}
	for _, result := range r.Results {
		if result.Status != engine.Passed {
			lines = append(lines, result.String())
		}
	}
	for _, refused := range r.NotRun {
		lines = append(lines, printable.Escape("not run: "+refused.File+": "+refused.Reason))
	}
	return strings.Join(lines, "\n")
}

func (s *service) run(ctx context.Context, r runRequest) (runResult, error) {
	files, err := s.chosen(r.Files)
	if err != nil {
		return runResult{}, err
	}
	var out runResult
	var suites []*spec.Suite
	redactors := map[string]redactor{}
	for _, file := range files {
		var runnable runnableFile
		data, err := s.folder.read(file)
		if err == nil {
			runnable, err = s.loadRunnable(file, data)
		}
		if err != nil {
			out.NotRun = append(out.NotRun, refusal{file, err.Error()})
		}
		suites, redactors[file] = append(suites, runnable.suites...), runnable.redactor
	}
	if len(r.Files) > 0 && len(out.NotRun) > 0 {
		return out, resultError("Nothing was run, as not all of these files can be.\n" + out.String())
	}

	report, err := s.execute(ctx, suites)
	if err != nil {
		return runResult{}, err
	}
	out.Summary = report.Summary
	for _, result := range report.Suites {
		file := filepath.Base(result.File)
		for _, test := range result.Tests {
			o := newOutcome(test, redactors[file])
			o.File = file
			out.Results = append(out.Results, o)
		}
	}
	switch {
	case out.Summary.Failed > 0:
		return out, resultError(out.String())
	case out.Summary.Passed == 0:
		return out, resultError("Nothing was verified.\n" + out.String())
	default:
		return out, nil
	}
}

// chosen returns the named files, each once, or all if none is named.
func (s *service) chosen(named []string) ([]string, error) {
	files, err := s.folder.files()
	switch {
	case err != nil:
		return nil, err
	case len(named) == 0 && len(files) == 0:
		return nil, errors.New("there are no tests yet; create_api_test saves one")
	case len(named) == 0:
		return files, nil
	}
	var p problems
	for _, file := range named {
		if err := requireListed(file, files); err != nil {
			p.addf("files: %v", err)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !slices.Contains(named, file) }), p.err()
}

// execute runs suites. Unless the owner allows private addresses it refuses them, whatever the suites say.
func (s *service) execute(ctx context.Context, suites []*spec.Suite) (*engine.Report, error) {
	report, err := engine.Run(ctx, suites, engine.Options{PublicOnly: !s.AllowPrivate, Abort: s.Abort})
	if err == nil && report.Interrupted {
		return nil, errors.New("the run was interrupted")
	}
	return report, err
}
