package step

import (
	"context"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

var (
	missingResourceRule = rule("mcp.resources.contains", "A resource or template that the test expects is not listed.",
		"A user can pick only the resources that the server lists.", "Restore the resource, or correct its URI in the spec.")
	missingPromptRule = rule("mcp.prompts.contains", "A prompt that the test expects is not listed.",
		"A host offers only the prompts that prompts/list shows.", "Restore the prompt, or correct its name in the spec.")
)

// CheckResourcesAndPrompts checks expectedResources and expectedPrompts, and
// reports whether steps should follow.
func (r *Runner) CheckResourcesAndPrompts(ctx context.Context, t *suite.Test) (proceed bool, err error) {
	if !t.ExpectsResourcesOrPrompts() {
		return true, nil
	}
	if err := r.actAs(ctx, actor{}); err != nil {
		return false, err
	}
	found := r.Findings.Empty()
	for _, e := range []expectation{
		{"Resource", missingResourceRule, t.ExpectedResources, []session.List{session.Resources, session.ResourceTemplates}},
		{"Prompt", missingPromptRule, t.ExpectedPrompts, []session.List{session.Prompts}},
	} {
		missing, err := r.findMissing(ctx, e)
		found.Add(LocateAll(r.session.Findings(), t.Pos)...)
		found.Add(missing...)
		if err != nil {
			found.Add(Explain(err, t.Pos)...)
			break
		}
	}
	r.Findings.Merge(found)
	return !found.Failed(), nil
}

// An expectation is names that must be in one of some lists.
type expectation struct {
	noun  string
	rule  finding.Rule
	names []suite.Name
	lists []session.List
}

func (r *Runner) findMissing(ctx context.Context, e expectation) ([]finding.Finding, error) {
	if len(e.names) == 0 {
		return nil, nil
	}
	capability := e.lists[0].Capability
	keys := map[session.List]string{session.Resources: "uri", session.ResourceTemplates: "uriTemplate", session.Prompts: "name"}
	var listed, details []string
	uriOfName := map[string]string{}
	for _, list := range e.lists {
		// A host does not ask for what is not declared.
		if !r.session.Identity.Declares(capability) {
			details = []string{"the server does not declare " + capability}
			break
		}
		listing, err := r.session.List(ctx, list)
		r.Listing += listing.Latency
		if err != nil {
			return nil, err
		}
		if listing.Refusal != nil {
			details = append(details, list.Method+" was answered with "+listing.Refusal.Error())
		}
		for _, item := range listing.Items {
			listed = append(listed, item.Text(keys[list]))
			uriOfName[item.Name()] = item.Text(keys[list])
		}
	}
	if len(listed) > 0 {
		details = append(details, "the server lists "+printable.Names(listed))
	} else if len(details) == 0 {
		details = []string{"the server lists no " + capability}
	}
	var missing []finding.Finding
	for _, name := range e.names {
		if slices.Contains(listed, name.Text) {
			continue
		}
		hint := suggest.Hint(name.Text, listed)
		if uri := uriOfName[name.Text]; uri != "" {
			hint = "; did you mean " + printable.Clip(uri, 300) + "?"
		}
		missing = append(missing, suite.Locate(e.rule.Newf("%s %s is missing%s", e.noun, name.Text, hint).With(details...), name.Pos))
	}
	return missing, nil
}
