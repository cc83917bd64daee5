package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog/credentials"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
)

type connectRequest struct {
	target
	As string `json:"as"`
	// Resume starts nothing: it gets the last survey if that was of the same server, and else nil.
	Resume bool `json:"resume"`
}

// A survey is what a server declares to a user. If its trial failed, it has nothing else.
type survey struct {
	trial
	Server    entry   `json:"server"`
	Transport string  `json:"transport"`
	Protocol  string  `json:"protocol"`
	Tools     []entry `json:"tools"`
	Resources []entry `json:"resources"`
	Prompts   []entry `json:"prompts"`

	// key stands for the server and the user.
	key string
}

// An entry is one declaration with its lint findings.
type entry struct {
	Declaration any      `json:"declaration"`
	Hints       []string `json:"hints"`
	// Severity is that of the gravest finding.
	Severity finding.Severity `json:"severity"`
	HTML     string           `json:"html"`
}

func (u *UI) connect(ctx context.Context, request connectRequest) (*survey, error) {
	test := map[string]any{"name": "connects", "tier": "handshake"}
	if request.As != "" {
		test["as"] = request.As
	}
	x, err := u.newExperiment(request.target, test, !request.Resume)
	if err != nil {
		return nil, err
	}
	e := &u.explorer
	key := x.key + "\n" + request.As
	if request.Resume {
		if last := e.survey.Load(); last != nil && last.key == key {
			return last, nil
		}
		return nil, nil
	}
	if err := u.acquireExplorer(ctx); err != nil {
		return nil, err
	}
	defer e.release()

	var opened *step.Session
	var declared *catalog.Catalog
	t, err := u.try(x, func(lease *host.Lease, _ *finding.Set) (err error) {
		if opened, err = lease.Session(ctx, ""); err != nil {
			return err
		}
		ctx, cancel := x.limit(ctx)
		defer cancel()
		if declared, err = opened.Catalog(ctx); err == nil {
			credentials.Mask(declared, e.secrets)
		}
		return err
	})
	if err != nil || declared == nil {
		return &survey{trial: t}, err
	}
	linted := &finding.Set{Policy: x.suite.Own.Policy}
	linted.Add(lint.Run(ctx, declared, lint.Options{Revision: opened.Revision})...)
	s, err := newSurvey(declared, linted.Items, e.secrets)
	s.trial, s.Transport, s.Protocol = t, string(opened.Transport), string(opened.Revision)
	s.key = key
	e.survey.Store(s)
	return s, err
}

// newSurvey gives each finding to the declaration that it is about, or else to the server.
func newSurvey(c *catalog.Catalog, findings []finding.Finding, secrets *secret.Masker) (s *survey, err error) {
	newEntry := func(item catalog.Item, isAbout func(finding.Finding) bool) entry {
		var own []finding.Finding
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
			isOwn := isAbout(f)
			if isOwn {
				own = append(own, f)
			}
			return isOwn
		})
		shown := entry{Declaration: mask(map[string]any(item), secrets), Hints: inspect.Hints(item)}
		if len(own) > 0 {
			slices.SortStableFunc(own, func(a, b finding.Finding) int { return a.Severity.Rank() - b.Severity.Rank() })
			html, failure := showFindings(own, nil, secrets)
			shown.Severity, shown.HTML, err = own[0].Severity, html, cmp.Or(err, failure)
		}
		return shown
	}
	entries := func(list string, items []catalog.Item) []entry {
		shown := []entry{}
		for _, item := range items {
			field := jsonvalue.KeyPath(list, item.Name())
			shown = append(shown, newEntry(item, func(f finding.Finding) bool {
				rest, isWithin := strings.CutPrefix(f.Field, field)
				namesField := isWithin && (rest == "" || rest[0] == '.' || rest[0] == '[')
				namesTool := list == "tools" && f.Tool != "" && f.Tool == item.Name()
				return namesField || namesTool
			}))
		}
		return shown
	}
	s = &survey{
		Tools: entries("tools", c.Tools), Prompts: entries("prompts", c.Prompts),
		Resources: append(entries("resources", c.Resources), entries("resourceTemplates", c.ResourceTemplates)...),
	}
	server := catalog.Item{"serverInfo": c.Server, "capabilities": c.Capabilities, "instructions": c.Instructions}
	s.Server = newEntry(server, func(finding.Finding) bool { return true })
	return s, err
}
