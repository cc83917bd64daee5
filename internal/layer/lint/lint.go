// Package lint checks what a server declares, with no tool call.
// Each family of rules is a package below this one.
package lint

import (
	"context"
	"slices"
	"sync"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/lint/annotations"
	"github.com/mcpspec/mcpspec/internal/layer/lint/apps"
	"github.com/mcpspec/mcpspec/internal/layer/lint/description"
	"github.com/mcpspec/mcpspec/internal/layer/lint/directory"
	"github.com/mcpspec/mcpspec/internal/layer/lint/judge"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/layer/lint/portability"
	"github.com/mcpspec/mcpspec/internal/layer/lint/scanner"
	"github.com/mcpspec/mcpspec/internal/layer/lint/schema"
	"github.com/mcpspec/mcpspec/internal/layer/lint/skills"
	"github.com/mcpspec/mcpspec/internal/layer/shared/security"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

const securityFamily = "security"

// Options says what to check. The zero value runs no scanner, and every family but the directories'.
type Options struct {
	// Families are the families to run; none means all but the directories'.
	Families []string
	// Hosts are those whose known rejections are errors. Naming one runs the
	// portability family, whatever Families says.
	Hosts []string
	// Scanners are the external scanners to run.
	Scanners []string
	// Judge names the model that reads the declarations too. Run does not call it.
	Judge string
	// Revision is the one on which the catalog was listed, if known.
	Revision revision.Revision

	// Views are those that have been read, and SkillFindings what reading the skills found.
	Views         []*apps.View
	SkillFindings []finding.Finding

	// Env is the environment in which scanners are found and run.
	Env environ.Env
	// SourceDir is the folder of the server's source, or empty if it is not here.
	SourceDir string
}

// Families lists the names that Options.Families may hold.
func Families() []string {
	return []string{"schema", "annotations", "description", securityFamily, "portability", apps.Family, skills.Family, directory.Claude, directory.OpenAI}
}

// Rules lists every rule of the layer, family by family, then the scanners'.
func Rules() []finding.Rule {
	var rules []finding.Rule
	for _, rule := range passRules(Options{}) {
		rules = append(rules, rule.Rule)
	}
	rules = slices.Concat(rules, security.Rules(), judge.Rules(), apps.Rules(), skills.Rules())
	slices.SortStableFunc(rules, func(a, b finding.Rule) int {
		return slices.Index(Families(), a.Family()) - slices.Index(Families(), b.Family())
	})
	return append(rules, scanner.Rules()...)
}

func passRules(o Options) []pass.Rule {
	return slices.Concat(schema.Rules(), annotations.Rules(), description.Rules(), portability.Rules(o.Hosts), directory.Rules(o.Views))
}

// Run checks a catalog. Findings come in the order of Rules, and within a rule in
// the order of the server's listing; the scanners' come last. Only the scanners use ctx.
func Run(ctx context.Context, c *catalog.Catalog, o Options) []finding.Finding {
	rules := slices.DeleteFunc(passRules(o), func(r pass.Rule) bool { return !o.runs(r.Family()) })
	// The security scan runs even if it is not asked for, to find the credentials.
	var threats []finding.Finding
	var scan sync.WaitGroup
	scan.Go(func() { threats = security.Scan(c) })
	findings := pass.Run(pass.NewServer(c, o.Revision), rules)
	scan.Wait()
	for _, f := range slices.Concat(threats, apps.Check(c, o.Views), o.SkillFindings) {
		if o.runs(familyOf(f)) {
			findings = append(findings, f)
		}
	}
	findings = inRuleOrder(findings)
	findings = append(findings, scanner.Run(ctx, o.Scanners, scanner.Target{Catalog: c, SourceDir: o.SourceDir, Env: o.Env})...)
	withholdCredentials(findings, threats)
	return findings
}

func (o Options) runs(family string) bool {
	isOptional := family == directory.Claude || family == directory.OpenAI
	return len(o.Families) == 0 && !isOptional || slices.Contains(o.Families, family) || family == "portability" && len(o.Hosts) > 0
}

func familyOf(f finding.Finding) string { return finding.Rule{ID: f.ID}.Family() }

func inRuleOrder(findings []finding.Finding) []finding.Finding {
	byRule := map[string][]finding.Finding{}
	for _, f := range findings {
		byRule[f.ID] = append(byRule[f.ID], f)
	}
	ordered := findings[:0]
	for _, rule := range Rules() {
		ordered = append(ordered, byRule[rule.ID]...)
	}
	return ordered
}
