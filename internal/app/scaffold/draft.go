package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxExample is the size in bytes above which example arguments are left out.
const maxExample = 1000

// A draft is a suite that has not been saved yet.
type draft struct {
	// survey has no lists: they can be large, and are needed only for toolChecks and calls.
	survey            *inspect.Survey
	toolChecks, calls []string
	server            *suitefile.Server
	// digest identifies the declarations in the survey.
	digest string
	// contract is the path of the contract, relative to the suite.
	contract    string
	ignorePaths []string
	ignores     []Ignore
}

func newDraft(survey *inspect.Survey) *draft {
	tools := nameable(survey.Tools)
	var checks yamlwriter.Document
	if len(tools) > 0 {
		checks.Add("", "  - name: advertises its tools")
		checks.List("    ", "expectedTools", yamlwriter.Scalars(catalog.Names(tools)))
	}
	if unnamed := len(survey.Tools) - len(tools); unnamed > 0 {
		checks.Comment("  ", "Left to the contract, for a name that is repeated or that a suite cannot hold: "+printable.Count(unnamed, "tool")+".")
	}
	return &draft{survey: &inspect.Survey{Server: survey.Server, Revisions: survey.Revisions}, toolChecks: checks.Lines(), calls: callLines(tools, nil)}
}

func (d *draft) yaml() []byte {
	var out yamlwriter.Document
	out.Add("# Written by mcpspec init from what the server declares. It is yours to edit.")
	out.Add("name: " + yamlwriter.Scalar(printable.Clip(cmp.Or(strings.TrimSpace(d.survey.Name()), "MCP server"), yamlwriter.MaxWidth)))
	d.server.Write(&out)
	d.writeIgnores(&out)
	out.Add("", "tests:")
	d.writeChecks(&out)
	out.Add(d.calls...)
	return out.Bytes()
}

func (d *draft) writeIgnores(out *yamlwriter.Document) {
	if len(d.ignores) > 0 {
		out.Add("", "# Warnings that the server had already. Fix one, then delete its entry.", "ignore:")
	}
	for _, ignore := range d.ignores {
		out.Add("  - rule: " + yamlwriter.Scalar(ignore.Rule))
		if ignore.Tool != "" {
			out.Add("    tool: " + yamlwriter.Scalar(ignore.Tool))
		}
		out.Add("    reason: " + yamlwriter.Scalar(printable.Clip(ignore.Message, 2*yamlwriter.MaxWidth)))
	}
}

// nameable lists the tools that a suite can name, each once.
func nameable(tools []catalog.Item) []catalog.Item {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(tools), func(tool catalog.Item) bool {
		repeated := seen[tool.Name()]
		seen[tool.Name()] = true
		return repeated || !canName(tool.Name())
	})
}

// canName is false for what the format refuses as a tool's name, and for one with a secret in it.
func canName(tool string) bool {
	return strings.TrimSpace(tool) != "" && !slices.ContainsFunc([]string{"<<", ", ", secret.Masked}, func(part string) bool { return strings.Contains(tool, part) })
}

// simpleName matches a name that needs no escaping, in an expression or in YAML.
var simpleName = lazy.Regexp(`^[\w@./ -]+$`)

func (d *draft) writeChecks(out *yamlwriter.Document) {
	out.Add("  - name: identifies itself", "    tier: handshake")
	out.List("    ", "protocol", d.survey.Revisions)
	if name := d.survey.Name(); simpleName().MatchString(name) {
		out.Add(`    assert: server.name == "` + name + `"`)
	}
	out.Add(d.toolChecks...)
	out.Add(
		"", "  - {name: speaks the protocol, conformance: true}",
		"  - {name: tells the truth about itself, lint: true}",
		"", "  # Fails when a declaration changes; mcpspec run --update accepts the change.",
	)
	if len(d.ignorePaths) == 0 {
		out.Add("  - {name: has not drifted, contract: " + yamlwriter.Scalar(d.contract) + "}")
		return
	}
	out.Add("  - name: has not drifted", "    contract:", "      file: "+yamlwriter.Scalar(d.contract), "      # These differ at each start of the server.")
	out.List("      ", "ignorePaths", yamlwriter.Scalars(d.ignorePaths))
}

// callLines writes a test for each tool. calls is nil if none has been called.
func callLines(tools []catalog.Item, calls map[string]*Call) []string {
	var out yamlwriter.Document
	switch {
	case len(tools) == 0:
		return nil
	case calls == nil:
		out.Add(
			"", "  # None of these tools has been called. For each, put in real arguments, say",
			"  # what should come back, and delete its skip:",
		)
	default:
		out.Add(
			"", "  # Each result is what the server answered, less what changed; check that it is right.",
			"  # Where there is a skip, put in real arguments, say what should come back, and delete it:",
		)
	}
	out.Add("  #   result: {contains: {status: ok}}     or     error: {contains: not found}")
	for _, tool := range tools {
		out.Add("")
		signature := printable.Clip(inspect.Signature(tool), yamlwriter.MaxWidth)
		if hints := inspect.Hints(tool); len(hints) > 0 {
			signature += "  [" + strings.Join(hints, ", ") + "]"
		}
		out.Comment("  ", signature)
		out.Add("  - name: " + yamlwriter.Scalar("calls "+tool.Name()))
		call := cmp.Or(calls[tool.Name()], &Call{Skip: "not filled in yet"})
		values := call.arguments
		if call.Skip != "" {
			out.Add("    skip: " + yamlwriter.Scalar(call.Skip))
			values = example(tool)
		}
		out.Add("    tool: " + yamlwriter.Scalar(tool.Name()))
		out.Object("    ", "arguments", yamlwriter.Entries(values, template.Escape))
		out.Add(call.check...)
	}
	return out.Lines()
}

func example(tool catalog.Item) map[string]any {
	values := arguments.Example(tool.Object("inputSchema"))
	if data, err := jsonvalue.Encode(values); err != nil || len(data) > maxExample {
		return nil
	}
	return values
}
