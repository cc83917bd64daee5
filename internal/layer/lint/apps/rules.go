package apps

import "github.com/mcpspec/mcpspec/internal/finding"

// Family is the prefix of this package's rules.
const Family = "apps"

const specification = "https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/2026-01-26/apps.mdx"

var (
	toolRule = finding.Rule{
		ID: "apps.tool-metadata", Severity: finding.Error, Reference: specification + "#resource-discovery",
		Summary: "A tool's _meta.ui has a resourceUri that is no ui:// address, or a visibility other than model and app. A key that hosts ignore there is a warning.",
		Reason:  "A host then shows no view, or hides the tool.",
		Fix:     `Write _meta: {ui: {resourceUri: "ui://...", visibility: ["model", "app"]}}, and put csp and permissions on the resource.`,
	}
	unreadableRule = finding.Rule{
		ID: "apps.view-unreadable", Severity: finding.Error, Reference: specification + "#resource-discovery",
		Summary: "The view that a tool names cannot be read. It need not be listed. A refusal that blames permissions or a limit is a warning.",
		Reason:  "The user sees an error where the view should be.",
		Fix:     "Serve that very URI in resources/read, and ship the built page with the server.",
	}
	typeRule = finding.Rule{
		ID: "apps.view-type", Severity: finding.Error, Reference: specification + "#ui-resource-format",
		Summary: "A view's mimeType is not text/html;profile=mcp-app, or its content is not HTML.",
		Reason:  "Hosts render no other type.",
		Fix:     "Return an HTML document, with that mimeType in the contents of resources/read.",
	}
	metadataRule = finding.Rule{
		ID: "apps.view-metadata", Severity: finding.Error, Reference: specification + "#ui-resource-format",
		Summary: "A view's _meta.ui has a value of the wrong type, or a csp entry that is not one origin. A misspelt key, or an entry that allows every origin, is a warning.",
		Reason:  "A host builds the view's Content Security Policy from it, and blocks whatever it could not read.",
		Fix:     "List origins such as https://api.example.com under csp.connectDomains, resourceDomains, frameDomains or baseUriDomains.",
	}
	blockedRule = finding.Rule{
		ID: "apps.undeclared-origin", Severity: finding.Warning, Reference: specification + "#ui-resource-format",
		Summary: "A view's HTML loads a script, style, image or frame from an origin that its csp does not list.",
		Reason:  "Hosts block it, so the view is blank or broken.",
		Fix:     "Add the origin to _meta.ui.csp on the resource, or put the file in the page.",
	}
)

// Rules lists what this package reports.
func Rules() []finding.Rule {
	return []finding.Rule{toolRule, unreadableRule, typeRule, metadataRule, blockedRule}
}
