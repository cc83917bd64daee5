// Package pass is what the lint families share: a rule that can run, and a
// server's declarations in a form that is read once for all of them.
package pass

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxPerTool keeps one generated schema from filling a report with one rule.
const maxPerTool = 20

// A Rule is a finding.Rule with its checks, either of which may be nil.
type Rule struct {
	finding.Rule
	// Tool checks one tool. Different tools are checked at the same time.
	Tool func(*Pass, *Tool)
	// Server checks the server as a whole.
	Server func(*Pass)
}

// A Pass is one run of a rule on a server.
type Pass struct {
	*Server
	rule     finding.Rule
	findings []finding.Finding
}

// Report adds a finding about a tool's field, and returns it for the caller to
// complete at once. The message continues "Tool NAME ".
func (p *Pass) Report(t *Tool, field, format string, args ...any) *finding.Finding {
	if t.Name() == "" {
		field = jsonvalue.IndexPath("tools", t.Index) + "." + field
	}
	f := p.ReportServer(field, "Tool %s %s", t.Label(), fmt.Sprintf(format, args...))
	f.Tool = t.Name()
	return f
}

// ReportServer is Report for a field that belongs to no tool.
func (p *Pass) ReportServer(field, format string, args ...any) *finding.Finding {
	f := p.rule.Newf(format, args...)
	f.Field = field
	p.findings = append(p.findings, f)
	return &p.findings[len(p.findings)-1]
}

// Run applies the rules. Findings come tool by tool in the server's order,
// then those about the whole server.
func Run(s *Server, rules []Rule) []finding.Finding {
	byTool := make([][]finding.Finding, len(s.Tools))
	workers := min(runtime.GOMAXPROCS(0), len(s.Tools))
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(s.Tools); i += workers {
				byTool[i] = checkTool(s, s.Tools[i], rules)
			}
		})
	}
	group.Wait()

	findings := slices.Concat(byTool...)
	for _, rule := range rules {
		if rule.Server != nil {
			p := Pass{Server: s, rule: rule.Rule}
			rule.Server(&p)
			findings = append(findings, p.findings...)
		}
	}
	return findings
}

func checkTool(s *Server, t *Tool, rules []Rule) []finding.Finding {
	var findings []finding.Finding
	p := Pass{Server: s}
	for _, rule := range rules {
		if rule.Tool != nil {
			p.rule, p.findings = rule.Rule, p.findings[:0]
			rule.Tool(&p, t)
			findings = append(findings, mostSevere(p.findings)...)
		}
	}
	// A compiled schema is many times the size of its source.
	t.Input.compiled, t.Output.compiled = nil, nil
	return findings
}

func mostSevere(findings []finding.Finding) []finding.Finding {
	if len(findings) <= maxPerTool {
		return findings
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return a.Severity.Rank() - b.Severity.Rank() })
	last := &findings[maxPerTool-1]
	*last = last.With("and " + printable.Count(len(findings)-maxPerTool, "more place") + " in this tool")
	return findings[:maxPerTool]
}
