package serve

import (
	"context"
	"errors"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// These keep one server from filling a model's context.
const (
	maxDetectedTools = 500
	maxDetailedTools = 50
	maxDescription   = 500
	maxSchema        = 4000
)

type detectResult struct {
	ServerName    string         `json:"serverName"`
	ServerVersion string         `json:"serverVersion"`
	Transport     string         `json:"transport"`
	Revisions     []string       `json:"revisions" jsonschema:"The protocol revisions that it accepts, oldest first."`
	Tools         []detectedTool `json:"tools" jsonschema:"Its tools. Those far down a long list have only a name, a signature and hints."`
	OmittedTools  int            `json:"omittedTools,omitempty" jsonschema:"How many more it has."`
}

type detectedTool struct {
	Name        string   `json:"name"`
	Signature   string   `json:"signature"`
	Hints       []string `json:"hints,omitempty" jsonschema:"What the server claims of it, such as read-only or destructive."`
	Description string   `json:"description,omitempty"`
	InputSchema string   `json:"inputSchemaJson,omitempty" jsonschema:"The JSON Schema of its arguments, cut short if it is very long."`
}

func (s *service) detect(ctx context.Context, t target) (detectResult, error) {
	var p problems
	t.check(&p)
	env := s.environmentFor(t, &p)
	if err := p.err(); err != nil {
		return detectResult{}, err
	}
	d := draft{target: t, name: "detect", tier: tierHandshake}
	loaded, err := s.loadDraft(fileName(d.name), d.yaml(!s.AllowPrivate), env, t.redactor())
	if err != nil {
		return detectResult{}, err
	}
	found, err := inspect.Of(ctx, loaded, inspect.Options{PublicOnly: !s.AllowPrivate, Abort: s.Abort})
	if err != nil {
		return detectResult{}, errors.New(strings.Join(t.redactor().lines(strings.Split(err.Error(), "\n")), "\n"))
	}

	out := detectResult{
		ServerName:    printable.Clip(found.Name(), maxName),
		ServerVersion: printable.Clip(jsonvalue.String(found.Server, "version"), maxName),
		Transport:     found.Transport,
		Revisions:     append([]string{}, found.Revisions...),
		Tools:         []detectedTool{},
		OmittedTools:  max(0, len(found.Tools)-maxDetectedTools),
	}
	for i, tool := range found.Tools[:len(found.Tools)-out.OmittedTools] {
		out.Tools = append(out.Tools, describe(tool, i < maxDetailedTools))
	}
	return out, nil
}

func describe(tool catalog.Item, inDetail bool) detectedTool {
	described := detectedTool{Name: printable.Clip(tool.Name(), maxName), Signature: printable.Clip(inspect.Signature(tool), maxDescription), Hints: inspect.Hints(tool)}
	if inDetail {
		schema, _ := jsonvalue.Encode(tool["inputSchema"]) // It came from JSON.
		described.Description, described.InputSchema = printable.Clip(tool.Description(), maxDescription), printable.Clip(string(schema), maxSchema)
	}
	return described
}
