package mock

import (
	"cmp"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/contract"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// maxAttempts is how many values are made before an output schema is given up.
const maxAttempts = 200

// A generator makes up answers that fit a contract.
type generator struct {
	seed  uint64
	lists map[session.List][]any
	tools map[string]*tool
	// toolNames are in the contract's order.
	toolNames                     []string
	prompts, resources, templates []*source.Source
}

// A tool's schemas are compiled when it is first called, as a contract may have thousands.
type tool struct {
	catalog.Item
	input, output func() (*schemacheck.Schema, error)
}

func (m *Mock) loadContract(c *contract.Contract, seed uint64) {
	g := &generator{
		seed: seed, lists: map[session.List][]any{}, tools: map[string]*tool{}, toolNames: catalog.Names(c.Tools),
		prompts: source.Prompts(c.Prompts), resources: source.Resources(c.Resources), templates: source.Templates(c.ResourceTemplates),
	}
	m.answer, m.instructions = g.answer, c.Instructions
	m.addTools(c.Tools)
	for list, items := range map[session.List][]catalog.Item{session.Tools: c.Tools, session.Prompts: c.Prompts, session.Resources: c.Resources, session.ResourceTemplates: c.ResourceTemplates} {
		g.lists[list] = []any{}
		for _, item := range items {
			g.lists[list] = append(g.lists[list], complete(list, item))
			m.declare(list.Capability)
		}
	}
	for name, item := range m.tools {
		g.tools[name] = &tool{item, compileOnce(complete(session.Tools, item)["inputSchema"]), compileOnce(item["outputSchema"])}
	}
}

// complete adds to an item what the protocol requires, which ignorePaths may have left out.
func complete(list session.List, item map[string]any) map[string]any {
	switch {
	case list == session.Tools && item["inputSchema"] == nil:
		return with(item, "inputSchema", map[string]any{"type": "object", "additionalProperties": true})
	case list == session.Resources && item["name"] == nil:
		return with(item, "name", item["uri"])
	case list == session.ResourceTemplates && item["name"] == nil:
		return with(item, "name", item["uriTemplate"])
	}
	return item
}

func compileOnce(schema any) func() (*schemacheck.Schema, error) {
	return sync.OnceValues(func() (*schemacheck.Schema, error) {
		compiled, err := schemacheck.Compile(schema)
		// A contract does not name its revision, and the older ones have no default dialect.
		if _, invalid := errors.AsType[*schemacheck.InvalidError](err); invalid {
			return schemacheck.CompileAs(schema, schemacheck.Draft7)
		}
		return compiled, err
	})
}

func (g *generator) answer(r *request) *turn {
	list, isList := listOf(r.method)
	switch {
	case r.client.capabilities[capabilityOf(r.method)] == nil:
	case isList && r.params["cursor"] != nil:
		return failed(wire.CodeInvalidParams, "The list has one page, and no cursor %s", jsonvalue.Show(r.params["cursor"]))
	case isList:
		return succeeded(map[string]any{list.Key: g.lists[list]})
	case r.method == "tools/call":
		return g.callTool(r)
	case r.method == "prompts/get":
		return g.getPrompt(r)
	case r.method == "resources/read":
		return g.readResource(jsonvalue.String(r.params, "uri"))
	}
	return failed(wire.CodeNoMethod, "The contract has nothing for the method %s", jsonvalue.Show(r.method))
}

func (g *generator) callTool(r *request) *turn {
	name, given := jsonvalue.String(r.params, "name"), clone(jsonvalue.Object(r.params, "arguments"))
	t := g.tools[name]
	if t == nil {
		return failed(wire.CodeInvalidParams, "Unknown tool %s%s", jsonvalue.Show(name), suggest.HintOrList(name, g.toolNames))
	}
	switch problems, err := violations(t.input, "arguments", given); {
	case err != nil:
		return failed(wire.CodeInternal, "The mock cannot check arguments against the inputSchema of %s: %v", name, err)
	case problems != "" && r.revision < revision.V20251125:
		return failed(wire.CodeInvalidParams, "Invalid arguments for tool %s: %s", name, problems)
	case problems != "":
		return succeeded(map[string]any{"isError": true, "content": []any{textContent("Invalid arguments for tool " + name + ": " + problems)}})
	case t.Item["outputSchema"] == nil:
		return succeeded(map[string]any{"content": []any{textContent("Mock result of " + name + ".")}})
	}
	value, err := g.output(t, given)
	if err != nil {
		return failed(wire.CodeInternal, "The mock cannot make a result that fits the outputSchema of %s: %v", name, err)
	}
	text, _ := jsonvalue.Encode(value) // It is a JSON value.
	return succeeded(map[string]any{"structuredContent": value, "content": []any{textContent(string(text))}})
}

// violations says how a value breaks a schema, or returns "".
func violations(compile func() (*schemacheck.Schema, error), root string, value any) (string, error) {
	schema, err := compile()
	if err != nil {
		return "", err
	}
	found, err := schema.Validate(value)
	lines := make([]string, min(len(found), maxDifferences))
	for i := range lines {
		lines[i] = found[i].At(root) + ": " + found[i].Message
	}
	return strings.Join(lines, "; "), err
}

// output makes a result that depends only on the seed, the tool and its arguments.
func (g *generator) output(t *tool, given map[string]any) (any, error) {
	hash := fnv.New64a()
	hash.Write([]byte(t.Name() + jsonvalue.Fingerprint(given)))
	random := rand.New(rand.NewPCG(g.seed, hash.Sum64()))
	var first string
	for attempt := range maxAttempts {
		value := arguments.Plausible(t.Object("outputSchema"), random, attempt > 0)
		problems, err := violations(t.output, "result", value)
		if problems == "" {
			return t.echo(value, given), err
		}
		first = cmp.Or(first, problems)
	}
	return nil, errors.New(first)
}

// echo gives a result's fields the values of the arguments of the same name,
// where they fit, so that the order that comes back is the one that was asked for.
func (t *tool) echo(value any, given map[string]any) any {
	for _, name := range jsonvalue.Keys(given) {
		object := jsonvalue.Object(value)
		if field, has := object[name]; !has || given[name] == nil || jsonvalue.Type(field) != jsonvalue.Type(given[name]) {
			continue
		}
		echoed := with(object, name, given[name])
		if problems, err := violations(t.output, "result", echoed); problems == "" && err == nil {
			value = echoed
		}
	}
	return value
}
