package scanner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

// mcpwnChecks are the checks of mcpwn 0.1.0 that read declarations. The others
// call tools (002), judge the transport (007) or list twice (010), which says
// nothing when done to our listing server.
var mcpwnChecks = map[string]finding.Rule{
	"MCP-001": externalRule("mcpwn.tool-poisoning", "mcpwn finds instructions or hidden text in a tool's description.",
		"A model follows what a description tells it.", "Keep the description to what the tool does."),
	"MCP-003": externalRule("mcpwn.data-exfiltration", "mcpwn finds a tool or resource that could send data elsewhere.",
		"An injected instruction could use it to carry data out.", "Restrict the destinations, or ignore the finding with a reason."),
	"MCP-004": externalRule("mcpwn.ssrf", "mcpwn finds a tool that takes any URL.",
		"It can be pointed at addresses that only the server can reach.", "Allow only the hosts that the tool needs."),
	"MCP-005": externalRule("mcpwn.excessive-permissions", "mcpwn finds a tool with broad powers, such as running commands.",
		"Whoever steers the model has those powers too.", "Offer narrower tools."),
	"MCP-006": externalRule("mcpwn.input-validation", "mcpwn finds a parameter without constraints.",
		"Any value reaches the handler.", "Add a type and an enum, pattern or bounds."),
	"MCP-008": externalRule("mcpwn.resource-traversal", "mcpwn finds a resource whose URI names a file.",
		"A crafted URI may reach files outside the intended folder.", "Resolve each path and check that it stays inside that folder."),
	"MCP-009": externalRule("mcpwn.tool-chaining", "mcpwn finds two tools that are dangerous together.",
		"One can fetch what the other runs or sends away.", "Put them on different servers, or ask for approval between them."),
}

var mcpwnOther = externalRule("mcpwn.other", "mcpwn reports something under a check that has no id here.",
	"A later release may have more checks.", "Follow mcpwn's advice in the finding.")

var mcpwnIDs = slices.Sorted(maps.Keys(mcpwnChecks))

// With release 2 of the Python SDK, mcpwn takes every schema to be empty.
var mcpwn = scanner{name: "mcpwn", program: "mcpwn", installFlags: " --preinstall 'mcp<2'", rules: mcpwnRules(), scan: scanWithMcpwn}

func mcpwnRules() []finding.Rule {
	var rules []finding.Rule
	for _, id := range mcpwnIDs {
		rules = append(rules, mcpwnChecks[id])
	}
	return append(rules, mcpwnOther)
}

type mcpwnReport struct {
	Target *struct {
		Tools     int `json:"tools_count"`
		Resources int `json:"resources_count"`
		Prompts   int `json:"prompts_count"`
	} `json:"target"`
	Findings []struct {
		Check       string `json:"check_id"`
		Severity    string `json:"severity"`
		Description string `json:"description"`
		Evidence    string `json:"evidence"`
		Remediation string `json:"remediation"`
		Tool        string `json:"tool_name"`
		Resource    string `json:"resource_uri"`
	} `json:"findings"`
	Errors []string `json:"errors"`
}

func (r *mcpwnReport) isValid() bool { return r.Target != nil && r.Findings != nil }

func scanWithMcpwn(ctx context.Context, j *job) ([]finding.Finding, error) {
	url, stop, err := startListingServer(j.Catalog)
	if err != nil {
		return nil, err
	}
	defer stop()

	var report mcpwnReport
	if err := j.run(ctx, &report, "scan", "--sse", url, "--checks", strings.Join(mcpwnIDs, ","), "--format", "json"); err != nil {
		return nil, err
	}
	return report.findings(j.Catalog), report.failure(j.Catalog)
}

func (r *mcpwnReport) findings(c *catalog.Catalog) []finding.Finding {
	declared := map[string]bool{}
	for _, tool := range c.Tools {
		declared[tool.Name()] = true
	}
	var findings []finding.Finding
	for _, found := range r.Findings {
		// It judges our listing server's address whichever checks are asked for.
		if found.Check == "MCP-007" {
			continue
		}
		rule, ok := mcpwnChecks[found.Check]
		if !ok {
			rule = mcpwnOther
		}
		f := rule.Newf("%s", evidence(found.Description)).
			With(evidence(found.Evidence), evidence(fmt.Sprintf("%s, %s: %s", found.Check, found.Severity, found.Remediation)))
		// A chain is reported as "a + b".
		if first, _, _ := strings.Cut(found.Tool, " + "); declared[found.Tool] {
			f.Tool = found.Tool
		} else if declared[first] {
			f.Tool = first
		}
		if found.Resource != "" {
			f.Field = "resources"
		}
		if found.Severity != "critical" && found.Severity != "high" {
			f.Severity = finding.Note
		}
		findings = append(findings, f)
	}
	return findings
}

// failure also notices a list that mcpwn could not read, which it takes as empty.
func (r *mcpwnReport) failure(c *catalog.Catalog) error {
	if len(r.Errors) > 0 {
		return errors.New(strings.Join(r.Errors, "; "))
	}
	read, declared := r.Target.Tools+r.Target.Resources+r.Target.Prompts, len(c.Tools)+len(c.Resources)+len(c.Prompts)
	if read < declared {
		return fmt.Errorf("it read %d of the %d tools, resources and prompts", read, declared)
	}
	return nil
}
