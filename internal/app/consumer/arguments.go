package consumer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
	"github.com/mcpspec/mcpspec/matchers"
)

const argumentsRule = "mcp.tool.arguments"

// An argumentCheck holds the arguments of one call to the tool's input schema.
type argumentCheck struct {
	*caseCheck
	subject string
	tool    catalog.Item
	// node is where they are written, and pos the place to point at if that is nil.
	node *yamltree.Node
	pos  yamltree.Pos
	// partial arguments need not have the required ones.
	allowUnknown, partial bool
	// settled holds the paths that have been reported, or that only a run can judge.
	settled []string
}

func (c *caseCheck) newArgumentCheck(subject string, tool catalog.Item, node *yamltree.Node, pos yamltree.Pos) *argumentCheck {
	return &argumentCheck{caseCheck: c, subject: subject, tool: tool, node: node, pos: pos}
}

// givenArguments checks those that a layer's key has for a tool.
func (c *caseCheck) givenArguments(given layer.Arguments) {
	if given.Values == nil || given.Tool.Object("inputSchema") == nil {
		return
	}
	c.result.checked = true
	values := given.Values.Outline(c.vars)
	if given.IsSample {
		input := jsontype.FromSchema(c.server.schema(given.Tool, "inputSchema"), given.Tool.Name(), suite.VarArguments)
		sampleCheck{caseCheck: c, id: argumentsRule, node: given.Values.Node, values: true}.walk(nil, values, input)
		return
	}
	if given.AsText {
		values, given.Tool = asTexts(values), closed(given.Tool)
	}
	check := c.newArgumentCheck(given.Of, given.Tool, given.Values.Node, given.Values.Pos())
	check.partial = true
	check.run(values)
}

// asTexts stands for arguments that are sent as strings.
func asTexts(arguments any) any {
	if jsonvalue.Object(arguments) == nil {
		return arguments
	}
	texts := map[string]any{}
	for name := range jsonvalue.Object(arguments) {
		texts[name] = ""
	}
	return texts
}

// closed has the description of a prompt or template as a tool allow no further arguments.
func closed(tool catalog.Item) catalog.Item {
	tool.Object("inputSchema")["additionalProperties"] = false
	return tool
}

func (a *argumentCheck) at(path golden.Path) yamltree.Pos {
	if a.node == nil {
		return a.pos
	}
	return step.Position(a.node, matchers.Path(path))
}

func spell(path golden.Path) string {
	return append(golden.Path{}.Key(suite.VarArguments), path...).String()
}

func (a *argumentCheck) isSettled(path string) bool {
	return slices.ContainsFunc(a.settled, func(above string) bool {
		return path == above || strings.HasPrefix(path, above+".") || strings.HasPrefix(path, above+"[")
	})
}

// unknown reports an argument that the schema does not list.
func (a *argumentCheck) unknown(parent golden.Path, name string, f finding.Finding) {
	path := parent.Key(name)
	switch {
	case a.isSettled(spell(path)):
	case a.server.mayIgnoreField(a.tool.Name(), "inputSchema", name):
		a.unchecked(a.at(path), "the contract may leave out %s of %s", spell(path), a.tool.Name())
	default:
		a.add(f.About(a.tool.Name()), a.at(path))
	}
	a.settled = append(a.settled, spell(path))
}

func (a *argumentCheck) run(arguments any) {
	source := a.server.schema(a.tool, "inputSchema")
	filled := a.fill(nil, arguments, jsontype.FromSchema(source, a.tool.Name(), suite.VarArguments))
	schema, err := a.server.schemas.Compile(source)
	var violations []schemacheck.Violation
	if err == nil {
		violations, err = schema.Validate(filled)
	}
	if err != nil {
		a.unchecked(a.pos, "the values of the arguments of %s, as its input schema cannot be applied: %v", a.tool.Name(), err)
	}
	for _, v := range violations {
		var path golden.Path
		value, isPresent := filled, true
		for _, token := range v.Path {
			if index, err := strconv.Atoi(token); err == nil && jsonvalue.Array(value) != nil {
				path = path.Index(index)
			} else {
				path = path.Key(token)
			}
			value, isPresent = schemacheck.Child(value, token)
		}
		if !a.isSettled(spell(path)) && (isPresent || !a.partial) {
			a.refused(path, v.Message)
		}
	}
}

func (a *argumentCheck) refused(path golden.Path, why string) {
	a.add(newf(argumentsRule, "%s would refuse %s: %s", a.subject, spell(path), why).About(a.tool.Name()), a.at(path))
}

// fill checks the names in a value and the parts of it that are known only by
// their types. It returns the value with a stand-in for each of those.
func (a *argumentCheck) fill(path golden.Path, value any, t jsontype.Type) any {
	if t.IsUnion() && !isKnown(value) {
		// What is not known may decide which alternative applies.
		defer func() { a.settled = append(a.settled, spell(path)) }()
	}
	switch value := value.(type) {
	case jsontype.Type:
		if value.Excludes(t) && !a.isSettled(spell(path)) {
			got := value.String()
			if value.Owner != "" {
				got += fmt.Sprintf(" (%s of %s)", value.Path, value.Owner)
			}
			a.refused(path, "want "+t.String()+", got "+got)
		}
		a.settled = append(a.settled, spell(path))
		return "<<" + spell(path) + ">>"
	case []any:
		filled, element := make([]any, len(value)), t.Element()
		for i := range value {
			filled[i] = a.fill(path.Index(i), value[i], element)
		}
		return filled
	case map[string]any:
		filled := map[string]any{}
		for _, name := range jsonvalue.Keys(value) {
			field, presence := t.Field(name)
			if presence == jsontype.Lacking && t.Kinds()&jsontype.Object != 0 && !a.allowUnknown {
				f := newf(argumentsRule, "%s has no argument %s%s", a.subject, path.Key(name), suggest.Hint(name, t.Fields()))
				a.unknown(path, name, f.With(listed(t)))
			}
			filled[name] = a.fill(path.Key(name), value[name], field)
		}
		return filled
	default:
		return value
	}
}

func listed(t jsontype.Type) string {
	return "its schema lists " + cmp.Or(printable.Names(t.Fields()), "none")
}
