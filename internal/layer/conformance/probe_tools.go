package conformance

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var validToolName = lazy.Regexp(`^[A-Za-z0-9_.-]{1,128}$`)

var toolName = &rule{
	id: "protocol.tool-name", severity: should, page: "server/tools", revisions: span{first: revision.V20251125},
	summary: "A tool's name is not 1 to 128 letters, digits, _, - and ., or is not unique.",
	reason:  "Hosts rename or drop such a tool, and cannot call two of one name.",
	fix:     "Rename the tool.",
	probe: func(p *probe) {
		seen := map[string]bool{}
		for _, name := range catalog.Names(p.items(session.Tools)) {
			evidence := "name: " + jsonvalue.Show(name)
			if !validToolName().MatchString(name) {
				p.failTool(name, "The tool name "+jsonvalue.Show(name)+" is not 1 to 128 letters, digits, _, - and .", evidence)
			}
			if seen[name] {
				p.failTool(name, "Two tools are named "+jsonvalue.Show(name), evidence)
			}
			seen[name] = true
		}
	},
}

var schemasValid = &rule{
	id: "protocol.schemas-valid", severity: must, page: "basic/index", revisions: span{first: revision.V20251125},
	summary: "A tool's inputSchema or outputSchema is not valid in its dialect, which is 2020-12 unless $schema says otherwise.",
	reason:  "Clients that compile the schema drop the tool.",
	fix:     "Correct the schema, or name its dialect with $schema.",
	probe: func(p *probe) {
		for _, tool := range p.items(session.Tools) {
			for _, field := range []string{"inputSchema", "outputSchema"} {
				// A root of another type has a rule of its own.
				if tool.Object(field) == nil || field == "inputSchema" && tool.Text(field, "type") != "object" {
					continue
				}
				err := p.run.schemas.Check(tool[field])
				if invalid, ok := errors.AsType[*schemacheck.InvalidError](err); ok {
					message := "The " + field + " of tool " + tool.Name() + " is not valid " + invalid.Dialect
					p.failTool(tool.Name(), message, describeViolations(invalid.Violations, field)...)
				} else if errors.Is(err, schemacheck.ErrUndecided) || errors.Is(err, schemacheck.ErrUnknownDialect) {
					p.undecided("the %s of tool %s: %v", field, tool.Name(), err)
				}
			}
		}
	},
}

var headerAnnotation = &rule{
	id: "protocol.header-annotation", severity: must, page: "server/tools", revisions: modern, transports: overHTTP,
	summary: "An x-mcp-header is not a unique header name on a string, integer or boolean that properties alone lead to.",
	reason:  "HTTP clients must drop the tool.",
	fix:     "Correct or remove the annotation.",
	probe: func(p *probe) {
		annotated := false
		for _, tool := range p.items(session.Tools) {
			walk := headerWalk{}
			walk.schema(tool.Object("inputSchema"), "inputSchema", placeRoot)
			annotated = annotated || len(walk.names)+len(walk.problems) > 0
			if len(walk.problems) > 0 {
				p.failTool(tool.Name(), "Tool "+tool.Name()+" has an invalid x-mcp-header", walk.problems...)
			}
		}
		if !annotated && !p.recorded {
			p.skip("no tool has an x-mcp-header")
		}
	},
}

type headerWalk struct {
	names, problems []string
}

// A place says where in the schema a subschema is.
type place int

const (
	placeRoot place = iota
	placeProperty
	placeElsewhere
)

func (w *headerWalk) schema(schema map[string]any, path string, at place) {
	if value, ok := schema["x-mcp-header"]; ok {
		if problem := w.check(value, schema["type"], at); problem != "" {
			w.problems = append(w.problems, path+": "+jsonvalue.Show(value)+" "+problem)
		}
	}
	for _, keyword := range jsonvalue.Keys(schema) {
		value, inner := schema[keyword], jsonvalue.KeyPath(path, keyword)
		switch keyword {
		case "default", "const", "enum", "examples":
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			next := placeElsewhere
			if keyword == "properties" && at != placeElsewhere {
				next = placeProperty
			}
			for _, name := range jsonvalue.Keys(jsonvalue.Object(value)) {
				w.schema(jsonvalue.Object(value, name), jsonvalue.KeyPath(inner, name), next)
			}
		default:
			w.schema(jsonvalue.Object(value), inner, placeElsewhere)
			for i, item := range jsonvalue.Array(value) {
				w.schema(jsonvalue.Object(item), jsonvalue.IndexPath(inner, i), placeElsewhere)
			}
		}
	}
}

func (w *headerWalk) check(value, schemaType any, at place) string {
	name, _ := value.(string)
	types := slices.DeleteFunc(append(jsonvalue.Strings(schemaType), jsonvalue.String(schemaType)), func(t string) bool { return t == "" || t == "null" })
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return "is not a header name"
	case slices.Contains(w.names, strings.ToLower(name)):
		return "is used twice"
	case at != placeProperty:
		return "is not on a property that properties alone lead to"
	case slices.ContainsFunc(types, func(t string) bool { return t != "string" && t != "integer" && t != "boolean" }):
		return "is on a property of type " + jsonvalue.Show(schemaType)
	}
	w.names = append(w.names, strings.ToLower(name))
	return ""
}

var unknownTool = &rule{
	id: "protocol.unknown-tool", severity: advisory, page: "server/tools", capability: "tools",
	summary: "A call of a tool that does not exist is not answered with a JSON-RPC error.",
	reason:  "A host can then not tell a missing tool from one that ran and failed.",
	fix:     "Answer with the error -32602.",
	probe: func(p *probe) {
		const what = "a call of an unknown tool"
		a, ok := p.ask(p.session.ToolCall(catalog.Item{"name": p.unlisted(session.Tools, noSuchTool)}, map[string]any{}), what)
		if !ok {
			return
		}
		p.checkErrorCode(a)
		if a.failure() == nil {
			p.fail("Server did not answer "+what+" with a JSON-RPC error", a.evidence()...)
		}
	},
}
