package step

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// DeclaredTools makes the checks that a run makes against a tool list, with no server.
type DeclaredTools struct{ list *toolList }

// NewDeclaredTools returns the checks against some tools.
func NewDeclaredTools(tools []catalog.Item) DeclaredTools {
	return DeclaredTools{newToolList(&session.Listing{Items: tools})}
}

// Find returns the tool that a step would call, or nil.
func (d DeclaredTools) Find(name string) catalog.Item { return d.list.byName[name] }

// Missing is the finding for a tool that is not among them.
func (d DeclaredTools) Missing(name string) finding.Finding { return d.list.missing(name) }

// Forbidden reports those that a test forbids.
func (d DeclaredTools) Forbidden(t *suite.Test) []finding.Finding { return d.list.forbidden(t) }

// CheckCall reports what would keep a step from calling its tool at all.
func (d DeclaredTools) CheckCall(s *suite.Step, tool string, arguments map[string]any) []finding.Finding {
	return d.list.callFindings(s, request{target: tool, arguments: arguments})
}
