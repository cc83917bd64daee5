package scanner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
)

// highRisk is where the upper two of snyk-agent-scan's four bands begin, out of 1000.
const highRisk = 600

// The ids follow the risk names of snyk-agent-scan 0.6.9.
var agentScanRules = []finding.Rule{
	externalRule("mcp-scan.prompt-injection-tool-desc", "Snyk finds instructions to the model in a tool's description.",
		"A model follows what a description tells it.", "Keep the description to what the tool does."),
	externalRule("mcp-scan.untrusted-content", "Snyk finds a tool that returns content that outsiders can write.",
		"Such content can carry instructions to the model.", "Mark it as data in the result, and keep such tools apart from those that act."),
	externalRule("mcp-scan.private-data", "Snyk finds a tool that reads private data.",
		"Together with a way to send, it lets an injected instruction leak that data.", "Return only the fields that the task needs."),
	externalRule("mcp-scan.destructive-capabilities", "Snyk finds a tool that can do lasting harm.",
		"An injected instruction could call it.", "Mark it destructive, so that hosts ask first."),
	externalRule("mcp-scan.other", "Snyk reports a risk that has no id here.",
		"Its service may add kinds of risk.", "Follow the evidence in the finding."),
}

// agentScan is the scanner that was called mcp-scan. It sends the declarations
// to Snyk's service, which does the judging.
var agentScan = scanner{name: "mcp-scan", program: "snyk-agent-scan", variables: []string{"SNYK_TOKEN"}, rules: agentScanRules, scan: scanWithSnyk}

type agentScanReport struct {
	Paths []struct {
		Servers []agentScanServer `json:"server_risks"`
		Error   *agentScanError   `json:"error"`
	} `json:"scan_path_responses"`
}

type agentScanServer struct {
	Entities []struct {
		Name string `json:"name"`
		Type string `json:"type"`
	} `json:"entities"`
	Risks map[string]*struct {
		Score    int    `json:"score"`
		Evidence string `json:"evidence"`
		// Affected are places in Entities.
		Affected []int `json:"affected_tools"`
	} `json:"risk_indexes"`
	Error *agentScanError `json:"error"`
}

type agentScanError struct {
	Message   string `json:"message"`
	Exception string `json:"exception"`
}

func (e *agentScanError) err() error {
	if e == nil {
		return nil
	}
	return errors.New(cmp.Or(e.Message, e.Exception, "it reported an error without a message"))
}

func (r *agentScanReport) isValid() bool { return r.Paths != nil }

func scanWithSnyk(ctx context.Context, j *job) ([]finding.Finding, error) {
	// Without a token it exits with its message suppressed by --json.
	if j.env.Get("SNYK_TOKEN") == "" {
		return nil, errors.New("it needs a Snyk account's token in SNYK_TOKEN")
	}
	url, stop, err := startListingServer(j.Catalog)
	if err != nil {
		return nil, err
	}
	defer stop()
	config, err := json.Marshal(map[string]any{"mcpServers": map[string]any{"server": map[string]string{"type": "sse", "url": url}}})
	if err != nil {
		return nil, err
	}
	path := filepath.Join(j.dir, "mcp.json")
	if err := os.WriteFile(path, config, 0o600); err != nil {
		return nil, err
	}
	// Naming a file keeps it from scanning the user's own configurations, so the
	// consent that the long flag gives covers only our listing server.
	var report agentScanReport
	if err := j.run(ctx, &report, "scan", path, "--json", "--no-skills", "--dangerously-run-mcp-servers",
		"--storage-file", filepath.Join(j.dir, "storage")); err != nil {
		return nil, err
	}
	return report.findings()
}

func (r *agentScanReport) findings() ([]finding.Finding, error) {
	var findings []finding.Finding
	var failure error
	judged := false
	for _, path := range r.Paths {
		failure = cmp.Or(failure, path.Error.err())
		for _, server := range path.Servers {
			judged, failure = true, cmp.Or(failure, server.Error.err())
			findings = append(findings, server.findings()...)
		}
	}
	if !judged && failure == nil {
		failure = errors.New("its report does not cover the server")
	}
	return findings, failure
}

func (s agentScanServer) findings() []finding.Finding {
	var findings []finding.Finding
	for _, name := range slices.Sorted(maps.Keys(s.Risks)) {
		risk := s.Risks[name]
		if risk == nil {
			continue
		}
		f := ruleFor(agentScanRules, "mcp-scan."+strings.ReplaceAll(name, "_", "-")).
			Newf("%s", evidence(risk.Evidence)).With(evidence(fmt.Sprintf("%s: %d of 1000", name, risk.Score)))
		if risk.Score < highRisk {
			f.Severity = finding.Note
		}
		before := len(findings)
		for _, i := range risk.Affected {
			if i < 0 || i >= len(s.Entities) {
				continue
			}
			located := f
			if entity := s.Entities[i]; entity.Type == "tool" {
				located.Tool = entity.Name
			} else {
				located.Field = strings.Replace(entity.Type, "_t", "T", 1) + "s." + entity.Name
			}
			findings = append(findings, located)
		}
		if len(findings) == before {
			findings = append(findings, f)
		}
	}
	return findings
}
