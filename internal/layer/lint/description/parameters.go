package description

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

var undocumentedParameter = pass.Rule{
	Rule: finding.Rule{
		ID: "description.undocumented-parameter", Severity: finding.Note,
		Summary: "A tool's parameter or a prompt's argument has no description.",
		Reason:  "A model has to guess its meaning, unit and format from its name.",
		Fix:     "Give it a description, with an example if the format matters.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		explained := map[string]bool{}
		for line := range strings.Lines(t.Description()) {
			if _, name, ok := readEntry(strings.TrimSpace(line)); ok {
				explained[name] = true
			}
		}
		for _, parameter := range undescribed(t) {
			if !explained[parameter.Key] {
				p.Report(t, parameter.Path, "does not describe its parameter %s", pass.Name(parameter.Key))
			}
		}
	},
	Server: func(p *pass.Pass) {
		for _, item := range listedItems(p.Catalog) {
			for i, argument := range catalog.Items(jsonvalue.Array(item.Item["arguments"])) {
				if blank(argument.Description()) {
					p.ReportServer(jsonvalue.IndexPath(item.field+".arguments", i), "%s does not describe its argument %s", item.label, pass.Label(argument, i))
				}
			}
		}
	},
}

var requiredUnmentioned = pass.Rule{
	Rule: finding.Rule{
		ID: "description.required-unmentioned", Severity: finding.Note,
		Summary: "A required parameter has no description, and the tool's description never mentions it.",
		Reason:  "The model must supply it at every call, and nothing says where to get it.",
		Fix:     "Describe the parameter, or say in the tool's description what it is.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		var required, mentioned map[string]bool
		for _, parameter := range undescribed(t) {
			if required == nil {
				required, mentioned = t.Input.Root().Required(), stems(t.Description())
			}
			if required[parameter.Key] && !slices.ContainsFunc(prose.Words(parameter.Key), func(word string) bool { return mentioned[prose.Stem(word)] }) {
				p.Report(t, parameter.Path, "requires %s but never mentions it", pass.Name(parameter.Key)).Details = quoted(t.Item)
			}
		}
	},
}

// undescribed lists the parameters that have no description.
func undescribed(t *pass.Tool) []*pass.Node {
	var list []*pass.Node
	described := describedNodes{}
	for parameter := range t.Input.Root().Properties() {
		if !parameter.Has("const") && !described.has(t.Input, parameter) {
			list = append(list, parameter)
		}
	}
	return list
}

// describedNodes remembers which nodes are described, as many parameters may share a definition.
type describedNodes map[*pass.Node]bool

// has also accepts a description on the node's subschemas or on its $ref's target.
func (w describedNodes) has(s *pass.Schema, n *pass.Node) bool {
	if n == nil {
		return false
	}
	if !blank(n.Text("description")) {
		return true
	}
	if _, seen := w[n]; !seen {
		// Set first, so that a cycle of references ends.
		w[n] = false
		w[n] = w.has(s, s.Target(n)) || slices.ContainsFunc(n.Children, func(child *pass.Node) bool { return w.has(s, child) })
	}
	return w[n]
}

// listedParameters reads the entries of a list such as a docstring's "Args:".
// It leaves out deeper entries, which explain a parameter's values or fields.
func listedParameters(description string) []string {
	var names []string
	inList, entryIndent, entryMark := false, -1, ""
	for line := range strings.Lines(description) {
		text := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if isParametersHeading(text) {
			inList, entryIndent = true, -1
			continue
		}
		if text == "" {
			inList = inList && entryIndent < 0
			continue
		}
		mark, name, isEntry := readEntry(text)
		if inList && entryIndent < 0 {
			entryIndent, entryMark = indent, mark
		}
		switch {
		case !inList || indent > entryIndent:
		case indent < entryIndent || !isEntry || mark != entryMark:
			inList = false
		default:
			names = append(names, name)
		}
	}
	return names
}

func isParametersHeading(line string) bool {
	const longest = 32
	if len(line) > longest || !strings.HasSuffix(strings.TrimRight(line, "*"), ":") && !strings.HasPrefix(line, "#") {
		return false
	}
	heading := strings.Join(prose.Words(line), " ")
	heading = strings.TrimPrefix(strings.TrimPrefix(heading, "required "), "optional ")
	return prose.Set("args arguments parameters params").Has(heading)
}

// readEntry reads "- name (type): meaning" and the like.
func readEntry(line string) (mark, name string, ok bool) {
	match := entryPattern().FindStringSubmatch(line)
	if match == nil {
		return "", "", false
	}
	return strings.TrimSpace(match[1]), match[2], true
}
