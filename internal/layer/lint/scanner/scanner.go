// Package scanner runs other people's security scanners and turns their reports
// into findings. A scanner is given the server's source, or a server of ours that lists
// its declarations, and never the server itself.
package scanner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	// timeLimit ends a scanner that hangs when the caller has set no deadline.
	timeLimit = 10 * time.Minute
	// maxEvidence is as much of a scanner's own text as one line of a finding carries.
	maxEvidence = 400
)

// A Target is what a scanner may be shown.
type Target struct {
	Catalog *catalog.Catalog
	// SourceDir is the folder of the server's source, or empty.
	SourceDir string
	// Env is where the scanner is looked up. It gets only the part that it needs.
	Env environ.Env
}

type scanner struct {
	// name is what a spec calls it, and program its command and PyPI package.
	name, program string
	installFlags  string
	// variables are the prefixes of the environment variables that are its own.
	variables []string
	rules     []finding.Rule
	// scan may return both findings and an error, if it got part of the way.
	scan func(context.Context, *job) ([]finding.Finding, error)
}

var scanners = []scanner{semgrep, mcpwn, agentScan}

var (
	skipped = finding.Rule{
		ID: "scanner.skipped", Severity: finding.Note,
		Summary: "A scanner that the spec names is not installed, or has nothing to read.",
		Reason:  "Its checks were not made, so the test is skipped unless it has errors.",
		Fix:     "Install it on the PATH, or take it out of scanners. Where it is optional, turn this rule off.",
	}
	failed = finding.Rule{
		ID: "scanner.failed", Severity: finding.Error,
		Summary: "A scanner is installed but did not finish its scan.",
		Reason:  "Some or all of its checks were not made.",
		Fix:     "Follow the scanner's own message.",
	}
)

// SkipReason says which scanners among a test's findings checked nothing, or is empty.
func SkipReason(findings []finding.Finding) string {
	var reasons []string
	for _, f := range findings {
		if f.ID == skipped.ID {
			reasons = append(append(reasons, f.Message), f.Details...)
		}
	}
	return strings.Join(reasons, "; ")
}

// errNoSource is why a scanner of source code may have nothing to do.
var errNoSource = errors.New("there is no source code for it to read")

// Names lists the scanners.
func Names() []string {
	var names []string
	for _, s := range scanners {
		names = append(names, s.name)
	}
	return names
}

// Rules lists the ids under which Run reports.
func Rules() []finding.Rule {
	rules := []finding.Rule{skipped, failed}
	for _, s := range scanners {
		rules = append(rules, s.rules...)
	}
	return rules
}

// Run runs the named scanners, in the order of Names. Whatever keeps one from finishing is a finding.
func Run(ctx context.Context, names []string, target Target) []finding.Finding {
	var findings []finding.Finding
	for _, s := range scanners {
		if slices.Contains(names, s.name) {
			findings = append(findings, s.run(ctx, target)...)
		}
	}
	return findings
}

func (s scanner) run(ctx context.Context, target Target) []finding.Finding {
	path, err := target.Env.LookPath(s.program)
	if err != nil {
		return []finding.Finding{skipped.Newf("Scanner %s was not run: %s is not on the PATH", s.name, s.program).
			With("install it with: pipx install " + s.program + s.installFlags)}
	}
	j := &job{Target: target, path: path, env: s.environment(target.Env)}
	findings, err := s.runInTempDir(ctx, j)
	switch {
	case errors.Is(err, errNoSource):
		findings = append(findings, skipped.Newf("Scanner %s checked nothing: %v", s.name, err))
	case err != nil:
		f := failed.Newf("Scanner %s failed: %s", s.name, evidence(err.Error()))
		for _, line := range j.output {
			f = f.With(evidence(line))
		}
		findings = append(findings, f)
	}
	return findings
}

func (s scanner) runInTempDir(ctx context.Context, j *job) (findings []finding.Finding, err error) {
	j.dir, err = os.MkdirTemp("", "mcpspec-scan-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(j.dir)
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("it ran for %v", timeLimit))
	defer cancel()
	return s.scan(ctx, j)
}

// environment keeps the user's secrets from a program that has no use for them.
func (s scanner) environment(all environ.Env) environ.Env {
	env := all.ForLauncher()
	for name, value := range all {
		if slices.ContainsFunc(s.variables, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			env.Set(name, value)
		}
	}
	// Our listing server must not be reached through a proxy.
	direct := strings.TrimSuffix(loopback+","+cmp.Or(all.Get("no_proxy"), all.Get("NO_PROXY")), ",")
	env.Set("no_proxy", direct)
	env.Set("NO_PROXY", direct)
	env.Set("NO_COLOR", "1")
	env.Set("PYTHONUTF8", "1")
	return env
}

func evidence(text string) string { return printable.Escape(printable.Clip(text, maxEvidence)) }

// externalRule describes a rule whose findings come from a scanner. None is an error, as
// we cannot verify them.
func externalRule(id, summary, reason, fix string) finding.Rule {
	return finding.Rule{ID: id, Severity: finding.Warning, Summary: summary, Reason: reason, Fix: fix}
}

// ruleFor returns the rule with that id, or else the last, which takes what a
// newer release of the scanner may add.
func ruleFor(rules []finding.Rule, id string) finding.Rule {
	if i := slices.IndexFunc(rules, func(r finding.Rule) bool { return r.ID == id }); i >= 0 {
		return rules[i]
	}
	return rules[len(rules)-1]
}
