package layer

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
)

// A Reliance is what a layer's key needs of a server, as far as a catalog can tell.
type Reliance struct {
	// Names counts the tools and patterns that were looked up, and Findings are what a run would say of them.
	Names    int
	Findings []finding.Finding
	// Steps are those that the layer keeps in its options, in the order in which they run.
	Steps     []*suite.Step
	Arguments []Arguments
}

// Arguments are some of those of a tool. Whoever calls it supplies the rest.
type Arguments struct {
	// Of names the tool at the start of a message.
	Of     string
	Tool   catalog.Item
	Values *template.Template
	// AsText is set if they are sent as strings, and IsSample if they are matched as by contains.
	AsText, IsSample bool
}
