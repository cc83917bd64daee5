package step

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// A Session is a session with its cached tool list. What was observed in
// the handshake and the tool list counts against every test that relies on
// them, so that order and filters never change a verdict.
type Session struct {
	*session.Session
	// Opening is what was observed in the handshake.
	Opening []finding.Finding
	tools   *ToolList
}

// NewSession wraps a session that has just been opened.
func NewSession(s *session.Session) *Session { return &Session{Session: s, Opening: s.Findings()} }

// Tools lists the tools. A server that does not declare any may refuse to.
func (s *Session) Tools(ctx context.Context) ([]catalog.Item, error) {
	listing, err := s.List(ctx, session.Tools)
	if err != nil {
		return nil, err
	}
	if listing.Refusal != nil && s.Identity.Declares(session.Tools.Capability) {
		return nil, &session.Failure{Finding: listing.Refused(session.Tools)}
	}
	return listing.Items, nil
}

// A ToolList is a server's tools, with the checks that need no more than that.
type ToolList struct {
	*session.Listing
	byName   map[string]catalog.Item
	observed []finding.Finding
}

// NewToolList indexes a listing. Of two tools with one name, the first is used.
func NewToolList(listing *session.Listing) *ToolList {
	tools := &ToolList{Listing: listing, byName: make(map[string]catalog.Item, len(listing.Items))}
	for _, tool := range slices.Backward(listing.Items) {
		tools.byName[tool.Name()] = tool
	}
	return tools
}

// Find returns the tool that a step would call, or nil.
func (t *ToolList) Find(name string) catalog.Item { return t.byName[name] }

// freshTools lists the tools, unless this attempt has done nothing since it last did.
func (r *Runner) freshTools(ctx context.Context, pos yamltree.Pos) (*ToolList, error) {
	if r.listIsCurrent && r.session.tools != nil {
		return r.session.tools, nil
	}
	r.Findings.Add(LocateAll(r.session.Findings(), pos)...)
	listing, err := r.session.List(ctx, session.Tools)
	r.Listing += listing.Latency
	if err != nil {
		r.session.tools = nil
		return nil, err
	}
	tools := NewToolList(listing)
	tools.observed = r.session.Findings()
	r.session.tools, r.listIsCurrent = tools, true
	r.reportListing(tools, pos)
	return tools, nil
}

// reportListing adds what the protocol checks found in a tool list, once for each attempt.
func (r *Runner) reportListing(tools *ToolList, pos yamltree.Pos) {
	if r.listed == nil || len(r.listed.observed) == 0 {
		r.listed = tools
		r.Findings.Add(LocateAll(tools.observed, pos)...)
	}
}

// CheckTools lists the tools and checks expectedTools and forbiddenTools. It
// reports whether steps should follow: assertions on the tools are checks of the
// same tier, and run even if an expectation is not met.
func (r *Runner) CheckTools(ctx context.Context, t *suite.Test) (proceed bool, err error) {
	if err := r.actAs(ctx, actor{}); err != nil {
		return false, err
	}
	tools, err := r.freshTools(ctx, t.Pos)
	if err != nil {
		r.Findings.Add(Explain(err, t.Pos)...)
		return false, nil
	}
	found := r.Findings.Empty()
	for _, name := range t.ExpectedTools {
		if tools.Find(name.Text) == nil {
			found.Add(suite.Locate(tools.Missing(name.Text), name.Pos))
		}
	}
	if tools.Refusal != nil && !found.Failed() {
		found.Add(suite.Locate(tools.Refused(session.Tools), t.Pos))
	}
	found.Add(tools.Forbidden(t)...)
	r.Findings.Merge(found)
	return !found.Failed() || t.Tier == suite.ToolsList && tools.Refusal == nil, nil
}

// Forbidden reports the tools that a test forbids.
func (t *ToolList) Forbidden(test *suite.Test) []finding.Finding {
	var findings []finding.Finding
	for _, name := range test.ForbiddenTools {
		for _, tool := range catalog.Names(t.Items) {
			if name.Forbids(tool) {
				findings = append(findings, suite.Locate(forbiddenRule.Newf("Tool %s is advertised, and must not be", tool).About(tool), name.Pos))
			}
		}
	}
	return findings
}

// Missing is the finding for a tool that is not in the list.
func (t *ToolList) Missing(name string) finding.Finding {
	names := catalog.Names(t.Items)
	if t.Refusal != nil {
		return missingRule.Newf("Tool %s is missing", name).About(name).With("tools/list was answered with " + t.Refusal.Error())
	}
	f := missingRule.Newf("Tool %s is missing%s", name, suggest.Hint(name, names)).About(name)
	if len(names) == 0 {
		return f.With("the server advertises no tools")
	}
	return f.With("the server advertises " + printable.Names(names))
}

// findTool finds the tool of a step and looks for unknown arguments. It uses the
// cached list only if the step passes against that, as the list may be out of date.
func (r *Runner) findTool(ctx context.Context, s *suite.Step, q request, found *finding.Set) (catalog.Item, error) {
	tools := r.session.tools
	if tools != nil && !r.session.ToolsChanged() && len(tools.CheckCall(s, q.target, q.arguments)) == 0 {
		r.reportListing(tools, s.Pos)
		return tools.Find(q.target), nil
	}
	tools, err := r.freshTools(ctx, s.Pos)
	unlisted := catalog.Item{"name": q.target}
	listRefused := errorResponse(err) != nil || tools != nil && tools.Refusal != nil
	if listRefused && s.ExpectsStatus() {
		// A user who may not list the tools might still be able to call one, so try.
		return unlisted, nil
	}
	if err != nil {
		return nil, err
	}
	found.Add(tools.CheckCall(s, q.target, q.arguments)...)
	if tool := tools.Find(q.target); tool != nil {
		return tool, nil
	}
	return unlisted, nil
}

// CheckCall reports what would keep a step from calling its tool at all.
func (t *ToolList) CheckCall(s *suite.Step, toolName string, arguments map[string]any) []finding.Finding {
	tool := t.Find(toolName)
	if tool == nil {
		return located(t.Missing(toolName), s.Pos)
	}
	if s.AllowUnknownArguments {
		return nil
	}
	schema := tool.Object("inputSchema")
	var unknown []string
	for name := range arguments {
		if !AllowsArgument(schema, name) {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	var findings []finding.Finding
	for _, name := range unknown {
		listed := jsonvalue.Keys(jsonvalue.Object(schema, "properties"))
		f := argumentRule.Newf("Tool %s has no argument %s%s", toolName, name, suggest.Hint(name, listed)).About(toolName)
		f = f.With("its schema lists "+cmp.Or(printable.Names(listed), "none"), "if it is meant, set allowUnknownArguments: true")
		findings = append(findings, suite.Locate(f, s.Arguments.Node.KeyPos(name)))
	}
	return findings
}

// AllowsArgument reports whether a schema lists an argument, or may allow unlisted ones.
func AllowsArgument(schema map[string]any, name string) bool {
	if _, listed := jsonvalue.Object(schema, "properties")[name]; listed || slices.Contains(jsonvalue.Strings(schema, "required"), name) {
		return true
	}
	for pattern := range jsonvalue.Object(schema, "patternProperties") {
		if matched, err := regexp.MatchString(pattern, name); matched || err != nil {
			return true
		}
	}
	return slices.ContainsFunc([]string{
		"additionalProperties", "unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf",
		"if", "$ref", "$dynamicRef", "dependentSchemas", "dependencies",
	}, func(keyword string) bool { return schema[keyword] != nil && schema[keyword] != false })
}
