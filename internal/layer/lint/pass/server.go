package pass

import (
	"slices"
	"strconv"

	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxLabel is the longest name that MCP allows.
const maxLabel = 128

// A Server is a catalog whose tools have been read.
type Server struct {
	Catalog *catalog.Catalog
	// Revision is the protocol revision of the listing, or empty if unknown.
	Revision revision.Revision
	Tools    []*Tool

	byName map[string]*Tool
}

// A Tool is one declared tool.
type Tool struct {
	catalog.Item
	// Index is its place in the listing.
	Index int
	// Input and Output are never nil; one that is not a JSON object has no nodes.
	Input, Output *Schema
}

// NewServer reads a catalog.
func NewServer(c *catalog.Catalog, listedOn revision.Revision) *Server {
	s := &Server{Catalog: c, Revision: listedOn, byName: make(map[string]*Tool, len(c.Tools))}
	for i, item := range c.Tools {
		t := &Tool{Item: item, Index: i, Input: newSchema(item, "inputSchema"), Output: newSchema(item, "outputSchema")}
		s.Tools = append(s.Tools, t)
		if name := t.Name(); name != "" && s.byName[name] == nil {
			s.byName[name] = t
		}
	}
	return s
}

// Named returns the first tool of that name, or nil.
func (s *Server) Named(name string) *Tool { return s.byName[name] }

// Label names the tool in a message.
func (t *Tool) Label() string { return Label(t.Item, t.Index) }

// Schemas returns the input and the output schema.
func (t *Tool) Schemas() []*Schema { return []*Schema{t.Input, t.Output} }

// UndeclaredHints returns those of the hints that the tool does not declare.
func (t *Tool) UndeclaredHints(hints ...string) []string {
	return slices.DeleteFunc(slices.Clone(hints), func(hint string) bool {
		_, declared := t.Hint(hint)
		return declared
	})
}

// Is reports whether the tool declares a hint to be true.
func (t *Tool) Is(hint string) bool {
	value, _ := t.Hint(hint)
	return value
}

// Label names an item in a message, by its place in its list if it has no name.
func Label(item catalog.Item, index int) string {
	if item.Name() == "" {
		return "number " + strconv.Itoa(index+1)
	}
	return Name(item.Name())
}

// Name cuts a name that a server chose to a length that fits a message.
func Name(name string) string { return printable.Clip(name, maxLabel) }
