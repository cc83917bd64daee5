package consumer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// lists checks what a test expects, or forbids, in the server's lists.
func (c *caseCheck) lists() {
	for _, name := range c.ExpectedTools {
		if c.server.tools.Find(name.Text) == nil {
			c.missing("tools", name.Text, c.server.tools.Missing(name.Text), name.Pos)
		} else {
			c.result.checked = true
		}
	}
	c.result.checked = c.result.checked || len(c.ForbiddenTools) > 0 && len(c.server.Tools) > 0
	for _, f := range c.server.tools.Forbidden(c.Test) {
		if c.mayHaveOtherTools() {
			f = doubtful(f, "this is fine if the contract is that of another user, client or profile")
		}
		c.add(f, c.Pos)
	}
	for _, name := range c.ExpectedPrompts {
		c.findPrompt("mcp.prompts.contains", name)
	}
	uris := c.server.uris()
	for _, name := range c.ExpectedResources {
		if slices.ContainsFunc(uris, func(uri string) bool { return fits(maskedPart(), uri, name.Text) }) {
			c.result.checked = true
			continue
		}
		section := "resources"
		if strings.Contains(name.Text, "{") {
			section = "resourceTemplates"
		}
		c.missing(section, name.Text, missingItem("mcp.resources.contains", "Resource", name.Text, uris), name.Pos)
	}
}

func missingItem(id, noun, name string, names []string) finding.Finding {
	return newf(id, "%s %s is missing%s", noun, name, suggest.Hint(name, names)).With("the contract lists " + cmp.Or(printable.Names(names), "none"))
}

// findPrompt returns the prompt of that name, or reports that there is none.
func (c *caseCheck) findPrompt(id string, name suite.Name) *source.Source {
	for _, prompt := range source.Prompts(c.server.Prompts) {
		if prompt.ID == name.Text {
			c.result.checked = true
			return prompt
		}
	}
	c.missing("prompts", name.Text, missingItem(id, "Prompt", name.Text, catalog.Names(c.server.Prompts)), name.Pos)
	return nil
}

func (c *caseCheck) prompt(s *suite.Step, q request) {
	name, known := q.target.(string)
	if !known {
		c.unchecked(q.pos, "the prompt, whose name only a run can tell")
		return
	}
	prompt := c.findPrompt("mcp.request.error", suite.Name{Text: name, Pos: q.pos})
	if _, ignored := golden.Descend(c.server.ignored, golden.Path{}.Key("prompts").Key(name).Key("arguments")); prompt == nil || ignored {
		return
	}
	tool := prompt.AsTool()
	check := c.newArgumentCheck(prompt.String(), tool, q.node, q.pos)
	check.allowUnknown = s.AllowUnknownArguments
	if !check.allowUnknown {
		closed(tool)
	}
	check.run(asTexts(q.arguments))
}

// uris lists those of the resources, then the templates.
func (s *server) uris() []string {
	var uris []string
	for _, resource := range s.Resources {
		uris = append(uris, resource.Text("uri"))
	}
	for _, template := range s.ResourceTemplates {
		uris = append(uris, template.Text("uriTemplate"))
	}
	return uris
}

// unknownPart stands in a URI for what only a run can tell.
const unknownPart = "<<...>>"

var (
	maskedPart   = lazy.Regexp(`\*\*\*(\{[^}]*\})?`)
	variablePart = lazy.Regexp(`(\*\*\*)?\{[^}]*\}|\*\*\*`)
)

// fits reports whether a URI could be a listed one, whose wildcards stand for any text. That is
// more lenient than RFC 6570, as are servers that let {path} hold a slash.
func fits(wildcard *regexp.Regexp, listed, uri string) bool {
	literals := wildcard.Split(listed, -1)
	if known := strings.Split(uri, unknownPart); len(known) > 1 && len(literals) > 0 {
		start, end := known[0], known[len(known)-1]
		first, last := literals[0], literals[len(literals)-1]
		isOpen := len(literals) > 1
		return (strings.HasPrefix(first, start) || isOpen && strings.HasPrefix(start, first)) &&
			(strings.HasSuffix(last, end) || isOpen && strings.HasSuffix(end, last))
	}
	if len(literals) < 2 {
		return listed == uri
	}
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	matched, _ := regexp.MatchString("(?s)^"+strings.Join(literals, ".*")+"$", uri)
	return matched
}

// uriOutliner keeps the known parts of a text.
type uriOutliner struct{ variables }

// Join implements template.Outliner.
func (o uriOutliner) Join(parts []any) any {
	for i, part := range parts {
		if !isKnown(part) {
			parts[i] = unknownPart
		}
	}
	return o.variables.Join(parts)
}

func (c *caseCheck) resource(s *suite.Step, q request) {
	if s.Action == suite.ReadResource {
		q.target = s.Target.Outline(uriOutliner{c.vars})
	}
	uri, known := q.target.(string)
	if !known {
		c.unchecked(q.pos, "the resource, whose URI only a run can tell")
		return
	}
	uris := c.server.uris()
	if slices.ContainsFunc(uris, func(listed string) bool { return fits(variablePart(), listed, uri) }) {
		c.result.checked = true
		return
	}
	f := missingItem("mcp.request.error", "Resource", uri, uris)
	if c.hasWritten {
		f = f.With("if an earlier step makes it and no template covers it, pass --ignore-path resources")
	}
	// Either list could have held it.
	section := "resources"
	if below, ignored := golden.Descend(c.server.ignored, golden.Path{}.Key("resourceTemplates")); ignored || golden.MayEndAt(below, uri) {
		section = "resourceTemplates"
	}
	c.missing(section, uri, f, q.pos)
}
