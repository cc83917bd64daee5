// Package skills reads the skills that a server declares, checks them against
// their entries, and scans them for poisoning.
package skills

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/layer/shared/security"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

const (
	extension = "io.modelcontextprotocol/skills"
	mainFile  = "/SKILL.md"

	// maxReads bounds the files that are read, and maxReadSize each of them.
	maxReads    = 300
	maxReadSize = 8 << 20
)

var list = session.List{Method: "skills/list", Key: "skills"}

// A Result is what was learnt of a server's skills.
type Result struct {
	Entries []catalog.Item
	// Findings are of this family and of the security family.
	Findings []finding.Finding
	// Unread counts the files that were left out for a limit.
	Unread int
}

type checker struct {
	Result
	session *session.Session
	reads   int
}

// A file is one that a skill's entry names. Its entry is nil if the skill is dynamic.
type file struct {
	skill, entry catalog.Item
	uri          string
}

// Check reads the skills. With an error, which means that the server stopped
// answering, it returns what it had found.
func Check(ctx context.Context, s *session.Session, declared *catalog.Catalog) (Result, error) {
	c := &checker{session: s}
	err := c.listSkills(ctx)
	for _, skill := range c.Entries {
		c.checkEntry(skill)
	}
	for _, f := range filesOf(c.Entries, declared.Resources) {
		if err == nil && f.uri != "" {
			err = c.checkFile(ctx, f)
		}
	}
	return c.Result, err
}

// filesOf lists the files to read. Each SKILL.md comes first, so that one large skill cannot use up the limit.
func filesOf(skills, resources []catalog.Item) []file {
	var mains, others []file
	isSkill := map[string]bool{}
	for _, skill := range skills {
		main := file{skill: skill, uri: skill.Text("uri")}
		for _, entry := range catalog.Items(jsonvalue.Array(skill["resources"])) {
			if entry.Text("uri") == main.uri {
				main.entry = entry
			} else {
				others = append(others, file{skill, entry, entry.Text("uri")})
			}
		}
		mains, isSkill[main.uri] = append(mains, main), true
	}
	// Some servers offer skills as plain resources, which a model reads all the same.
	for _, resource := range resources {
		if uri := resource.Text("uri"); strings.HasSuffix(uri, mainFile) && !isSkill[uri] {
			mains = append(mains, file{uri: uri})
		}
	}
	return append(mains, others...)
}

func (c *checker) report(rule finding.Rule, severity finding.Severity, message string, details ...string) {
	c.Findings = append(c.Findings, rule.Newf("%s", message).WithSeverity(severity).With(details...))
}

// listSkills fills in the entries, and tries skills/get on the first.
func (c *checker) listSkills(ctx context.Context) error {
	if !c.session.Identity.Declares("extensions", extension) {
		return nil
	}
	// The extension is written for the modern revisions, and its drafts had other methods.
	severity := finding.Warning
	if c.session.Revision.Modern() {
		severity = finding.Error
	}
	if !c.session.Identity.Declares("resources") {
		c.report(methodRule, severity, "Server declares skills, but not resources")
	}
	listing, err := c.session.List(ctx, list)
	switch {
	case session.Is(err, session.RejectedRule):
		c.report(methodRule, finding.Warning, "Server declares skills, but skills/list was turned away", err.Error())
		return nil
	case err != nil:
		return err
	case listing.Refusal != nil:
		c.report(methodRule, severity, "Server declares skills, but skills/list fails", listing.Refusal.Error())
	case listing.Pages[0].Result()[list.Key] == nil:
		c.report(methodRule, severity, "Server declares skills, but the result of skills/list has no skills")
	}
	c.Entries = listing.Items
	if len(c.Entries) == 0 || c.Entries[0].Text("uri") == "" {
		return nil
	}
	uri := c.Entries[0].Text("uri")
	reply, err := c.session.Call(ctx, c.session.Request("skills/get", map[string]any{"uri": uri}))
	if err == nil && jsonvalue.String(reply.Result(), "skill", "uri") != uri {
		c.report(methodRule, severity, "Skill "+pass.Name(uri)+" is listed, but skills/get does not return it", "received: "+reply.Excerpt())
	}
	return err
}

func (c *checker) checkFile(ctx context.Context, f file) error {
	size, hasSize := jsonvalue.Int(f.entry["size"])
	if c.reads == maxReads || size > maxReadSize {
		c.Unread++
		return nil
	}
	c.reads++
	content, err := source.Read(ctx, c.session, f.uri)
	if err != nil {
		return err
	}
	name := "Skill file " + pass.Name(f.uri)
	if utf8.Valid(content.Data) {
		if poisoned, ok := security.ScanText(name, string(content.Data)); ok {
			c.Findings = append(c.Findings, poisoned)
		}
	}
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(content.Data))
	switch {
	case f.skill == nil:
	case content.Refused:
		c.report(unreadableRule, finding.Warning, name+" could not be checked", content.Failure)
	case content.Failure != "":
		c.report(unreadableRule, finding.Error, name+" cannot be read", content.Failure)
	case hasSize && size != len(content.Data):
		c.report(mismatchRule, finding.Error, fmt.Sprintf("%s has %d bytes, and its entry says %d", name, len(content.Data), size))
	case digestForm().MatchString(f.entry.Text("digest")) && f.entry.Text("digest") != digest:
		c.report(mismatchRule, finding.Error, name+" does not have the digest of its entry", "entry: "+f.entry.Text("digest"), "file:  "+digest)
	case f.uri == f.skill.Text("uri"):
		if differences := compareFrontmatter(content.Data, f.skill.Object("frontmatter")); len(differences) > 0 {
			c.report(mismatchRule, finding.Error, name+" does not have the frontmatter of its entry", differences...)
		}
	}
	return nil
}
