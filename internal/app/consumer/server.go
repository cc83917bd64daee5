package consumer

import (
	"os"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/contract"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/spec"
)

// A server is what a contract tells of one.
type server struct {
	*catalog.Catalog
	tools *step.ToolList
	// ignored is what the contract is known to leave out.
	ignored []golden.IgnorePath

	// relaxed holds the schemas that have been read, by their originals.
	relaxed map[schemacheck.ID]any
	schemas schemacheck.Cache
}

func readServer(o Options, suites []*spec.Suite) (*server, error) {
	c, err := contract.Read(o.File)
	if err != nil {
		return nil, err
	}
	s := &server{
		Catalog: &catalog.Catalog{Tools: c.Tools, Prompts: c.Prompts, Resources: c.Resources, ResourceTemplates: c.ResourceTemplates},
		tools:   step.NewToolList(&session.Listing{Items: c.Tools}), relaxed: map[schemacheck.ID]any{},
		ignored: slices.Clone(o.IgnorePaths),
	}
	file, err := os.Stat(o.File)
	if err != nil {
		return nil, err
	}
	for _, handle := range suites {
		for _, use := range suite.Of(handle).Goldens {
			if other, err := os.Stat(use.File); err == nil && os.SameFile(file, other) {
				s.ignored = append(s.ignored, use.IgnorePaths...)
			}
		}
	}
	return s, nil
}

func (s *server) isEmpty(section string) bool {
	sizes := map[string]int{"tools": len(s.Tools), "prompts": len(s.Prompts), "resources": len(s.Resources), "resourceTemplates": len(s.ResourceTemplates)}
	return sizes[section] == 0
}

// mayIgnoreField reports whether ignorePaths could have taken a property out of one of a tool's schemas.
func (s *server) mayIgnoreField(tool, schema, name string) bool {
	below, ignored := golden.Descend(s.ignored, golden.Path{}.Key("tools").Key(tool).Key(schema))
	return ignored || golden.MayEndAt(below, name) || golden.MayEndAt(below, "properties")
}

// schema returns one of a tool's schemas as it is to be read, or nil if the contract has none.
func (s *server) schema(tool catalog.Item, key string) any {
	original := tool.Object(key)
	if original == nil {
		return nil
	}
	id := schemacheck.Identify(original)
	if s.relaxed[id] == nil {
		s.relaxed[id], _ = jsonvalue.From(original) // A copy of a JSON value.
		root := jsonvalue.Object(s.relaxed[id])
		relax(root)
		// This is what remains when a result loses its last field. Deeper down it often means any object.
		if fields := jsonvalue.Object(root, "properties"); key == "outputSchema" && fields != nil && len(fields) == 0 && root["additionalProperties"] == nil {
			root["additionalProperties"] = false
		}
	}
	return s.relaxed[id]
}

// resultType is that of a tool's result. It allows anything if the tool has no output schema.
func (s *server) resultType(tool catalog.Item) jsontype.Type {
	return jsontype.FromSchema(s.schema(tool, "outputSchema"), tool.Name(), suite.VarResult)
}

// relax drops the constraints in which a secret was replaced, and has OpenAPI's nullable allow null.
func relax(schema map[string]any) {
	for _, keyword := range []string{"const", "enum", "pattern"} {
		if encoded, _ := jsonvalue.Encode(schema[keyword]); strings.Contains(string(encoded), secret.Masked) {
			delete(schema, keyword)
		}
	}
	if name, ok := schema["type"].(string); ok && name != "null" && schema["nullable"] == true {
		schema["type"] = []any{name, "null"}
		delete(schema, "nullable")
		if enum, ok := schema["enum"].([]any); ok && !slices.Contains(enum, nil) {
			schema["enum"] = append(enum, nil)
		}
	}
	for sub := range schemacheck.Subschemas(schema) {
		relax(jsonvalue.Object(sub.Value))
	}
}
