package portability

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

var strictMode = rule{
	Rule: finding.Rule{
		ID: "portability.strict-mode", Severity: finding.Error,
		Summary: "A schema does not fit a strict mode. Checked only when hosts names openai-strict or anthropic-strict.",
		Reason:  "Strict modes compile the schema to a grammar, and refuse a request with anything that they cannot express.",
		Fix:     "Close every object with additionalProperties: false and drop the keywords named. For OpenAI, require every property and allow null instead.",
	},
	tool: func(c checker, t *pass.Tool) {
		if c.checks(openAIStrict) {
			checkOpenAIShape(c, t.Input)
			checkOpenAISize(c, t.Input)
		}
		if c.checks(anthropicStrict) {
			checkAnthropicShape(c, t.Input)
		}
	},
	server: func(c checker) {
		if c.checks(anthropicStrict) {
			checkAnthropicSize(c)
		}
	},
}

func (c checker) forbid(s *pass.Schema, l limit, keywords ...string) {
	for _, keyword := range keywords {
		c.reportFirst(s, func(n *pass.Node) bool { return n.Has(keyword) }, keyword, "uses "+keyword, l)
	}
}

func (c checker) wantClosed(s *pass.Schema, l limit) {
	isOpen := func(n *pass.Node) bool { return n.HasType("object") && n.Keywords["additionalProperties"] != false }
	c.reportFirst(s, isOpen, "", "has an object without additionalProperties: false", l)
}

// optional returns a test for the properties that their object does not require.
func optional(s *pass.Schema) func(*pass.Node) bool {
	required := map[*pass.Node]map[string]bool{}
	for _, n := range s.Nodes {
		if n.Has("required") {
			required[n] = n.Required()
		}
	}
	return func(n *pass.Node) bool { return n.Under == "properties" && !required[n.Parent][n.Key] }
}

func checkOpenAIShape(c checker, s *pass.Schema) {
	c.wantClosed(s, openAIStrictLimit)
	c.reportFirst(s, optional(s), "", "has a property that is not required", openAIStrictLimit)
	c.forbid(s, openAIStrictLimit, "allOf", "not", "if")
	if root := s.Root(); root.Has("anyOf") {
		c.report(at(root, "anyOf", "has anyOf at the root"), openAIStrictLimit)
	}
}

func checkOpenAISize(c checker, s *pass.Schema) {
	var properties, levels, characters, enumValues, longestEnum int
	level := map[*pass.Node]int{}
	for _, n := range s.Nodes {
		if !n.IsDefinition() {
			level[n] = level[n.Parent]
		}
		if n.HasType("object") {
			level[n]++
		}
		levels = max(levels, level[n])
		if n.Under == "properties" {
			properties++
		}
		members := jsonvalue.Array(n.Keywords, "enum")
		enumLength := utf8.RuneCountInString(strings.Join(jsonvalue.Strings(members), ""))
		if len(members) > strictLongEnum {
			longestEnum = max(longestEnum, enumLength)
		}
		enumValues += len(members)
		characters += enumLength + utf8.RuneCountInString(n.Key+n.Text("const"))
	}
	over := func(size, most int, unit string) {
		c.bound(openAIStrictLimit, s.Field, "has", size, most, unit)
	}
	over(properties, strictProperties, "properties")
	over(levels, strictLevels, "levels of objects")
	over(characters, strictCharacters, "characters of names and values")
	over(enumValues, strictEnumValues, "enum values")
	over(longestEnum, strictEnumCharacters, "characters in one long enum")
}

// bound reports a size that is over its limit.
func (c checker) bound(l limit, field, subject string, size, most int, unit string) {
	l.max = most
	if size > most {
		c.report(violation{field: field, what: fmt.Sprintf("%s %d %s", subject, size, unit)}, l)
	}
}

func checkAnthropicShape(c checker, s *pass.Schema) {
	l := anthropicStrictLimit
	c.wantClosed(s, l)
	c.forbid(s, l, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "maxItems")
	c.reportFirst(s, needsSeveralItems, "minItems", "has a minItems above 1", l)
	c.reportFirst(s, hasContainerInEnum, "enum", "has an object or array in an enum", l)
	c.reportFirst(s, func(n *pass.Node) bool { return s.RefKind(n) == schemacheck.Remote }, "$ref", "refers to another document", l)
	if n := recursion(s, s.Root(), map[*pass.Node]bool{}); n != nil {
		c.report(at(n, "", "has a recursive schema"), l)
	}
}

func needsSeveralItems(n *pass.Node) bool {
	least, _ := jsonvalue.Int(n.Keywords["minItems"])
	return least > 1
}

func hasContainerInEnum(n *pass.Node) bool {
	return slices.ContainsFunc(jsonvalue.Array(n.Keywords, "enum"), func(member any) bool {
		kind := jsonvalue.Type(member)
		return kind == "object" || kind == "array"
	})
}

// recursion returns a node that contains itself, or nil. A node is true in
// open while it is being searched, and false afterwards.
func recursion(s *pass.Schema, n *pass.Node, open map[*pass.Node]bool) *pass.Node {
	if isOpen, seen := open[n]; isOpen {
		return n
	} else if seen || n == nil {
		return nil
	}
	open[n] = true
	found := recursion(s, s.Target(n), open)
	for _, child := range n.Children {
		if found == nil && !child.IsDefinition() {
			found = recursion(s, child, open)
		}
	}
	open[n] = false
	return found
}

func checkAnthropicSize(c checker) {
	var optionals, unions int
	for _, t := range c.Tools {
		isOptional := optional(t.Input)
		for _, n := range t.Input.Nodes {
			if isOptional(n) {
				optionals++
			}
			if n.Under == "properties" && (n.Has("anyOf") || len(jsonvalue.Array(n.Keywords, "type")) > 1) {
				unions++
			}
		}
	}
	c.bound(anthropicStrictLimit, "tools", "Server has", optionals, strictOptionalParameters, "optional parameters")
	c.bound(anthropicStrictLimit, "tools", "Server has", unions, strictUnionParameters, "parameters of several types")
}

var implicitHints = rule{
	Rule: finding.Rule{
		ID: "portability.implicit-hints", Severity: finding.Error,
		Summary: "A tool leaves out a hint that OpenAI's app review asks for. Checked only when hosts names openai-apps.",
		Reason:  "The review does not accept the protocol's defaults.",
		Fix:     "Declare readOnlyHint, destructiveHint and openWorldHint on every tool.",
	},
	tool: func(c checker, t *pass.Tool) {
		if !c.checks(openAIApps) {
			return
		}
		if absent := t.UndeclaredHints("readOnlyHint", "destructiveHint", "openWorldHint"); len(absent) > 0 {
			c.report(violation{"annotations", "does not declare " + printable.List(absent, "or"), pass.Quote("annotations", t.Item["annotations"])}, explicitHintsLimit)
		}
	},
}
