package lint

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/lint/apps"
	"github.com/mcpspec/mcpspec/internal/layer/lint/directory"
	"github.com/mcpspec/mcpspec/internal/layer/lint/skills"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog/credentials"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// readViewsAndSkills reads those that the chosen families need, into the options and the
// catalog. Its error means that the server stopped answering.
func readViewsAndSkills(ctx context.Context, a *layer.Attempt, c *catalog.Catalog, o *Options) error {
	s, err := a.Session(ctx)
	if err != nil {
		return err
	}
	// What lint reads does not count as tested.
	resumeCoverage := a.Lease.Coverage().Suspend()
	defer resumeCoverage(nil)
	// Drop the poisoning findings on these reads: a model is not shown a view, and skills have their own scan.
	defer func() {
		a.Add(slices.DeleteFunc(s.Findings(), func(f finding.Finding) bool { return familyOf(f) == securityFamily })...)
	}()
	if o.runs(apps.Family) || o.runs(directory.OpenAI) {
		views := apps.Find(c)
		if len(views) > apps.MaxViews {
			a.Remarks = append(a.Remarks, fmt.Sprintf("Not read: %d of %d views", len(views)-apps.MaxViews, len(views)))
			views = views[:apps.MaxViews]
		}
		if o.Views, err = apps.Read(ctx, s.Session, c, views); err != nil {
			return err
		}
	}
	if !o.runs(skills.Family) && !o.runs(securityFamily) {
		return nil
	}
	read, err := skills.Check(ctx, s.Session, c)
	if read.Unread > 0 {
		a.Remarks = append(a.Remarks, "Not read: "+printable.Count(read.Unread, "file")+" of skills")
	}
	for _, skill := range read.Entries {
		c.Skills = append(c.Skills, skill.Object("frontmatter"))
	}
	credentials.Mask(&catalog.Catalog{Skills: c.Skills}, a.Suite.Secrets)
	o.SkillFindings = read.Findings
	return err
}
