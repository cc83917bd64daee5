// Package apps checks the views of MCP Apps: the HTML resources that tools name in _meta.ui.
package apps

import (
	"bytes"
	"context"
	"mime"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const (
	// MaxViews bounds the views that are read.
	MaxViews = 100

	viewType = "text/html;profile=mcp-app"
	// flatKey is the deprecated place of a view's URI, and openAIKey the one that ChatGPT had before MCP Apps.
	flatKey    = "ui/resourceUri"
	openAIKey  = "openai/outputTemplate"
	openAIType = "text/html+skybridge"
)

// A View is a resource that a tool names.
type View struct {
	URI string
	// Tool is the first tool that names it, in Field.
	Tool, Field string
	source.Content
	// Meta is its _meta.ui, from its content or else from the list of resources.
	Meta any

	// onlyOpenAI is set if no tool names it as an MCP App.
	onlyOpenAI bool
}

// Find lists the views that the tools name, once each.
func Find(c *catalog.Catalog) []*View {
	var views []*View
	seen := map[string]bool{}
	for _, keys := range [][]string{{"_meta", "ui", "resourceUri"}, {"_meta", flatKey}, {"_meta", openAIKey}} {
		field := ""
		for _, key := range keys {
			field = jsonvalue.KeyPath(field, key)
		}
		for _, tool := range c.Tools {
			if uri := tool.Text(keys...); strings.HasPrefix(uri, "ui://") && !seen[uri] {
				seen[uri] = true
				views = append(views, &View{URI: uri, Tool: tool.Name(), Field: field, onlyOpenAI: keys[1] == openAIKey})
			}
		}
	}
	return views
}

// Read fills in the views. With an error it returns those that were read before it.
func Read(ctx context.Context, s *session.Session, c *catalog.Catalog, views []*View) ([]*View, error) {
	for i, v := range views {
		var err error
		if v.Content, err = source.Read(ctx, s, v.URI); err != nil {
			return views[:i], err
		}
		v.Meta = v.Item.Object("_meta")["ui"]
		if at := slices.IndexFunc(c.Resources, func(r catalog.Item) bool { return r.Text("uri") == v.URI }); v.Meta == nil && at >= 0 {
			v.Meta = c.Resources[at].Object("_meta")["ui"]
		}
	}
	return views, nil
}

// Check reports the faults of the tools' metadata and of the views that were read.
func Check(c *catalog.Catalog, views []*View) []finding.Finding {
	var findings []finding.Finding
	for _, tool := range c.Tools {
		findings = append(findings, checkTool(tool)...)
	}
	for _, v := range views {
		for _, f := range v.check(c) {
			f.Message = "View " + pass.Name(v.URI) + " of tool " + pass.Name(v.Tool) + " " + f.Message
			f.Tool, f.Field = v.Tool, v.Field
			findings = append(findings, f)
		}
	}
	return findings
}

func checkTool(tool catalog.Item) []finding.Finding {
	var findings []finding.Finding
	report := func(severity finding.Severity, field, what string) {
		f := toolRule.Newf("Tool %s %s", pass.Name(tool.Name()), what).WithSeverity(severity).About(tool.Name())
		f.Field = field
		findings = append(findings, f)
	}
	ui, flat := tool.Object("_meta", "ui"), tool.Object("_meta")[flatKey]
	uri, flatField := ui["resourceUri"], jsonvalue.KeyPath("_meta", flatKey)
	switch {
	case strings.HasPrefix(tool.Text("_meta", "ui"), "ui://"):
		report(finding.Error, "_meta.ui", "has a URI in _meta.ui, where hosts want {resourceUri: ...}")
	case uri != nil && !strings.HasPrefix(jsonvalue.String(uri), "ui://"):
		report(finding.Error, "_meta.ui.resourceUri", "names the view "+jsonvalue.Show(uri)+", which does not start with ui://")
	case uri == nil && flat != nil && !strings.HasPrefix(jsonvalue.String(flat), "ui://"):
		report(finding.Error, flatField, "names the view "+jsonvalue.Show(flat)+", which does not start with ui://")
	case uri == nil && flat != nil:
		report(finding.Note, flatField, "names its view only under a deprecated key")
	case flat != nil && !jsonvalue.Equal(uri, flat):
		report(finding.Warning, flatField, "names two different views")
	}
	if visibility := ui["visibility"]; visibility != nil {
		list, isList := visibility.([]any)
		if !isList || slices.ContainsFunc(list, func(who any) bool { return who != "model" && who != "app" }) {
			report(finding.Error, "_meta.ui.visibility", "has the visibility "+jsonvalue.Show(visibility)+`; want a list of "model", "app" or both`)
		} else if len(list) == 0 {
			report(finding.Warning, "_meta.ui.visibility", "is visible to neither the model nor the app")
		}
	}
	for _, key := range jsonvalue.Keys(ui) {
		if key == "csp" || key == "permissions" {
			report(finding.Warning, "_meta.ui."+key, "has "+key+", which hosts read only on the view's resource")
		} else if meant, ok := misspelt(key, "resourceUri", "visibility"); ok && ui[meant] == nil {
			report(finding.Warning, jsonvalue.KeyPath("_meta.ui", key), "has the key "+pass.Name(key)+"; did you mean "+meant+"?")
		}
	}
	return findings
}

// misspelt returns the known key that an unknown one is close to. Other unknown keys may be a later revision's.
func misspelt(key string, known ...string) (string, bool) {
	meant, isNear := suggest.Nearest(key, known)
	return meant, isNear && !slices.Contains(known, key)
}

// check returns findings whose messages continue the view's name.
func (v *View) check(c *catalog.Catalog) []finding.Finding {
	if v.Refused {
		return []finding.Finding{unreadableRule.Newf("could not be checked").WithSeverity(finding.Warning).With(v.Failure)}
	}
	if v.Failure != "" {
		f := unreadableRule.Newf("cannot be read").With(v.Failure)
		var listed []string
		for _, resource := range c.Resources {
			listed = append(listed, resource.Text("uri"))
		}
		if meant, ok := misspelt(v.URI, listed...); ok {
			f = f.With("the server lists " + pass.Name(meant))
		}
		return []finding.Finding{f}
	}
	findings := v.checkType()
	// Such a view has its policy under other keys.
	if v.onlyOpenAI {
		return findings
	}
	return slices.Concat(findings, checkMeta(v.Meta), v.checkOrigins())
}

func (v *View) checkType() []finding.Finding {
	var findings []finding.Finding
	given := v.Item.Text("mimeType")
	mediaType, parameters, _ := mime.ParseMediaType(given) // One that is malformed gives no parameters.
	switch {
	case given == viewType, v.onlyOpenAI && given == openAIType:
	case mediaType == "text/html" && parameters["profile"] == "mcp-app":
		findings = append(findings, typeRule.Newf("has the mimeType %s; a host may compare it with %s letter by letter", jsonvalue.Show(given), viewType).WithSeverity(finding.Warning))
	case given == "":
		findings = append(findings, typeRule.Newf("has no mimeType; want %s", viewType))
	default:
		findings = append(findings, typeRule.Newf("has the mimeType %s; want %s", jsonvalue.Show(given), viewType))
	}
	if !bytes.Contains(v.Data, []byte("<")) {
		findings = append(findings, typeRule.Newf("is not HTML").With("it holds "+jsonvalue.Show(string(v.Data))))
	}
	return findings
}
