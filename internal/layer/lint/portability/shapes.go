package portability

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
)

var arrayWithoutItems = rule{
	Rule: finding.Rule{
		ID: "portability.array-without-items", Severity: finding.Warning,
		Summary: "An array parameter has no items schema.",
		Reason:  "VS Code fails every request while the tool is enabled.",
		Fix:     `Add items. "items": {} is enough where any element will do.`,
	},
	tool: func(c checker, t *pass.Tool) {
		for _, n := range t.Input.Nodes {
			if items := n.Keywords["items"]; !n.HasType("array") || items != nil && items != false {
				continue
			}
			l := arrayItemsLimit
			if n.Defined || n.Text("type") != "array" {
				l = l.withCaveat("it does not look in definitions or type lists today")
			}
			c.report(at(n, "", "has an array without items"), l)
		}
	},
}

var rootCombinator = rule{
	Rule: finding.Rule{
		ID: "portability.root-combinator", Severity: finding.Warning,
		Summary: "An inputSchema has anyOf, oneOf, allOf or a condition at its root.",
		Reason:  "Model APIs refuse the whole request, and other hosts drop the keyword. Below the root it is fine.",
		Fix:     "List all parameters under properties, say in the description which go together, and check that in the handler.",
	},
	tool: func(c checker, t *pass.Tool) {
		root := t.Input.Root()
		for _, keyword := range []string{"anyOf", "oneOf", "allOf", "not", "if"} {
			if !root.Has(keyword) {
				continue
			}
			broken := []limit{rootRewriteLimit}
			if strings.HasSuffix(keyword, "Of") {
				broken = append(broken, rootCombinatorLimits...)
			}
			c.report(at(root, keyword, "has "+keyword+" at the root of its inputSchema"), broken...)
		}
	},
}

var dialect = rule{
	Rule: finding.Rule{
		ID: "portability.dialect", Severity: finding.Warning,
		Summary: "An inputSchema is not valid in the dialect that a host holds all schemas to.",
		Reason:  "Anthropic validates against 2020-12 and VS Code against draft-07, whatever $schema says.",
		Fix:     "Write what both accept: one schema under items, and a number for exclusiveMinimum.",
	},
	tool: func(c checker, t *pass.Tool) {
		both := append(slices.Clone(draft2020Limits), draft7Limit)
		if _, violations := t.Input.Violations(); len(violations) > 0 {
			field, value := t.Input.Locate(violations[0].Path)
			// Draft-07 does not know these keywords, so does not look inside them.
			if slices.ContainsFunc(violations[0].Path, func(key string) bool { return key == "$defs" || key == "prefixItems" }) {
				both = draft2020Limits
			}
			c.report(violation{field, "has an invalid inputSchema", pass.Quote("found", value)}, both...)
			return
		}
		for _, n := range t.Input.Nodes {
			if _, isTuple := n.Keywords["items"].([]any); isTuple {
				c.report(at(n, "items", "has a list under items, which 2020-12 does not allow"), draft2020Limits...)
			}
			for _, keyword := range []string{"exclusiveMinimum", "exclusiveMaximum"} {
				if _, isFlag := n.Keywords[keyword].(bool); isFlag {
					c.report(at(n, keyword, "has a boolean "+keyword+", which only draft-04 allows"), both...)
				}
			}
		}
	},
}

var booleanSubschema = rule{
	Rule: finding.Rule{
		ID: "portability.boolean-subschema", Severity: finding.Warning,
		Summary: "A property's schema is true or false.",
		Reason:  "That is valid JSON Schema, but clients that expect an object there discard the whole listing.",
		Fix:     "Write {} for true, or better a type. Leave out a property that is false.",
	},
	tool: func(c checker, t *pass.Tool) {
		for _, s := range t.Schemas() {
			for parameter := range s.Root().Properties() {
				if parameter.Keywords == nil {
					c.report(at(parameter, "", "has a boolean for the schema of "+pass.Name(parameter.Key)), booleanSchemaLimits...)
				}
			}
			nested := func(n *pass.Node) bool { return n.Keywords == nil && n.Under == "properties" && n.Parent.Parent != nil }
			c.reportFirst(s, nested, "", "has a boolean for the schema of a nested property", booleanSchemaLimits[0].withCaveat("known only of the root's properties"))
		}
	},
}

var localRef = rule{
	Rule: finding.Rule{
		ID: "portability.local-ref", Severity: finding.Note,
		Summary: "An inputSchema uses $ref.",
		Reason:  "Some hosts strip $defs or do not follow references, so the model never sees the parameter's shape.",
		Fix:     "Write definitions in place, unless they are recursive.",
	},
	tool: func(c checker, t *pass.Tool) {
		isLocal := func(n *pass.Node) bool {
			return t.Input.RefKind(n) == schemacheck.Local && !n.Defined
		}
		c.reportFirst(t.Input, isLocal, "$ref", "uses $ref", localRefLimits...)
	},
}

var patternSyntax = rule{
	Rule: finding.Rule{
		ID: "portability.pattern-syntax", Severity: finding.Warning,
		Summary: `A pattern uses lookaround or a \p{…} class. One that an SDK generates for a format is a note.`,
		Reason:  "The OpenAI API cannot compile it and refuses the whole request.",
		Fix:     "Publish a looser pattern or only the format, and keep the exact check in the handler.",
	},
	tool: func(c checker, t *pass.Tool) {
		for _, n := range t.Input.Nodes {
			for field, pattern := range n.Patterns() {
				feature, l := rejectedFeature(pattern)
				if feature == "" {
					continue
				}
				// Zod writes a pattern of its own beside these formats.
				if slices.Contains([]string{"email", "duration", "hostname", "emoji"}, n.Text("format")) {
					l = l.withCaveat(sdkDefault)
				}
				c.report(violation{field, "has a pattern with " + feature, pass.Quote("pattern", pattern)}, l)
			}
		}
	},
}

func rejectedFeature(pattern string) (string, limit) {
	inClass := false
	for i := 0; i < len(pattern); i++ {
		startsWith := func(prefix string) bool { return strings.HasPrefix(pattern[i:], prefix) }
		switch {
		case startsWith(`\p{`) || startsWith(`\P{`):
			return `a \p{…} class`, unicodeClassLimit
		case pattern[i] == '\\':
			i++
		case pattern[i] == '[' || pattern[i] == ']':
			inClass = pattern[i] == '['
		case !inClass && (startsWith("(?=") || startsWith("(?!") || startsWith("(?<=") || startsWith("(?<!")):
			return "lookaround", lookaroundLimit
		}
	}
	return "", limit{}
}

var noProperties = rule{
	Rule: finding.Rule{
		ID: "portability.no-properties", Severity: finding.Note,
		Summary: "A tool without arguments has no properties keyword.",
		Reason:  "The OpenAI API has refused such a schema where the host does not add the keyword.",
		Fix:     `Add "properties": {}.`,
	},
	tool: func(c checker, t *pass.Tool) {
		if root := t.Input.Root(); root.HasType("object") && !root.Has("properties", "$ref", "anyOf", "oneOf", "allOf") {
			c.report(at(root, "", "has an inputSchema without properties"), noPropertiesLimit)
		}
	},
}

var outputSchemaDraft7 = rule{
	Rule: finding.Rule{
		ID: "portability.output-schema-draft-07", Severity: finding.Note,
		Summary: "An outputSchema declares draft-07.",
		Reason:  "Clients need only know 2020-12, and some builds of Claude Code listed such a tool but refused to call it.",
		Fix:     "Leave $schema out, or generate 2020-12.",
	},
	tool: func(c checker, t *pass.Tool) {
		if root := t.Output.Root(); strings.Contains(root.Text("$schema"), "/draft-07/") {
			c.report(at(root, "$schema", "has a draft-07 outputSchema"), outputDraft7Limit)
		}
	},
}

var outputRoot = rule{
	Rule: finding.Rule{
		ID: "portability.output-root", Severity: finding.Warning,
		Summary: `An outputSchema's root is not "type": "object".`,
		Reason:  "Revision 2026-07-28 allows it, but clients on earlier ones refuse the whole listing.",
		Fix:     `Wrap the value in an object, such as {"result": …}, at least for those clients.`,
	},
	tool: func(c checker, t *pass.Tool) {
		root := t.Output.Root()
		if root.Keywords == nil || root.Text("type") == "object" {
			return
		}
		l := outputRootLimit
		if c.Revision.Modern() {
			l = l.withCaveat("only if it is sent on an earlier revision too")
		}
		c.report(at(root, "", "has an outputSchema whose root is not an object"), l)
	},
}
