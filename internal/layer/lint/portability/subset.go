package portability

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
)

// The rules of this file are about Gemini, which takes a subset of OpenAPI in
// place of JSON Schema.

var nonStringEnum = rule{
	Rule: finding.Rule{
		ID: "portability.non-string-enum", Severity: finding.Warning,
		Summary: "An enum has a member that is not a string.",
		Reason:  "Gemini takes only strings there, and refuses the whole request.",
		Fix:     "Use strings and convert them in the handler, or minimum and maximum for a range.",
	},
	tool: func(c checker, t *pass.Tool) {
		for _, n := range t.Input.Nodes {
			members := jsonvalue.Array(n.Keywords, "enum")
			isOther := func(member any) bool { return member != nil && jsonvalue.Type(member) != "string" }
			if slices.ContainsFunc(members, isOther) {
				c.report(at(n, "enum", "has an enum that is not all strings"), nonStringEnumLimit)
			} else if slices.Contains(members, nil) {
				c.report(at(n, "enum", "has null in an enum"), nonStringEnumLimit.withCaveat("known only of numbers and booleans"))
			}
		}
	},
}

var undefinedRequired = rule{
	Rule: finding.Rule{
		ID: "portability.undefined-required", Severity: finding.Warning,
		Summary: "An object requires a name that is not among its own properties.",
		Reason:  "Gemini refuses the whole request, even if the name is defined elsewhere in the schema.",
		Fix:     "Define the property beside the required list, or take it out.",
	},
	tool: func(c checker, t *pass.Tool) {
		for _, n := range t.Input.Nodes {
			// Branches without a type are portability.object-keywords.
			if !n.HasType("object") {
				continue
			}
			properties := jsonvalue.Object(n.Keywords, "properties")
			for _, name := range jsonvalue.Strings(n.Keywords, "required") {
				if _, ok := properties[name]; !ok {
					c.report(at(n, "required", "requires "+pass.Name(name)+", which is not among the properties beside it"), undefinedRequiredLimit)
					break
				}
			}
		}
	},
}

var objectKeywords = rule{
	Rule: finding.Rule{
		ID: "portability.object-keywords", Severity: finding.Warning,
		Summary: "A schema that is not of type object has properties or required.",
		Reason:  "Gemini refuses the whole request.",
		Fix:     `Add "type": "object", or move the keywords to where they belong, such as under items.`,
	},
	tool: func(c checker, t *pass.Tool) {
		for _, n := range t.Input.Nodes {
			if n.Parent == nil || !n.Has("properties", "required") || n.HasType("object") {
				continue
			}
			l := objectKeywordsLimit
			if !n.Has("type") {
				l = l.withCaveat(geminiField)
			}
			c.report(at(n, "", "has properties or required on a schema whose type is not object"), l)
		}
	},
}

var schemaSubset = rule{
	Rule: finding.Rule{
		ID: "portability.schema-subset", Severity: finding.Note,
		Summary: "An inputSchema has a const, a list of types, or a property with no type.",
		Reason:  "Gemini's older parameters field has none of these, and not every host converts them.",
		Fix:     "Use a one-member enum for const, give each property one type, and leave a parameter out of required instead of allowing null.",
	},
	tool: func(c checker, t *pass.Tool) {
		c.reportFirst(t.Input, func(n *pass.Node) bool { return n.Has("const") }, "const", "uses const", constLimit)
		c.reportFirst(t.Input, func(n *pass.Node) bool { return jsonvalue.Array(n.Keywords, "type") != nil }, "type", "has a list of types", typeListLimit)
		c.reportFirst(t.Input, isUntyped, "", "has a property with no type", untypedLimit)
	},
}

func isUntyped(n *pass.Node) bool {
	return n.Under == "properties" && n.Keywords != nil && !n.Has("type", "$ref", "const", "anyOf", "oneOf", "allOf")
}
