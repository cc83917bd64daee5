package consumer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/spec"
)

const contractFile = "testdata/shop.contract.json"

func check(t *testing.T, source string, o Options, env ...string) *engine.Report {
	t.Helper()
	suites, err := spec.Parse(filepath.Join("testdata", "a.mcp.yaml"), []byte(source), spec.Options{Offline: true, Env: env})
	if err != nil {
		t.Fatal(err)
	}
	o.File = cmp.Or(o.File, contractFile)
	r, err := Check(suites, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// expect wants one finding for each line of want, which it holds.
func expect(t *testing.T, r *engine.Report, want string) {
	t.Helper()
	var got []string
	for _, test := range r.Suites[0].Tests {
		for _, f := range test.Findings {
			got = append(got, fmt.Sprintf("%s %s: %s", f.Severity, f.ID, f.Message))
		}
	}
	lines := strings.FieldsFunc(want, func(r rune) bool { return r == '\n' })
	ok := len(got) == len(lines)
	for i := 0; ok && i < len(got); i++ {
		ok = strings.Contains(got[i], lines[i]) && (strings.HasPrefix(got[i], "error") || strings.HasPrefix(got[i], lines[i]))
	}
	if !ok {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), want)
	}
}

func TestTests(t *testing.T) {
	const get = "tool: get_order, arguments: {id: a}, "
	const capture = "steps: [{" + get + "capture: {n: result.quantity, id: result.id, items: result.items, none: 'result?.gone'}}, "
	for _, c := range [][2]string{
		{"tool: get_ordr", "mcp.tools.contains: Tool get_ordr is missing; did you mean get_order?"},
		{"tool: gone, error: true", "Tool gone is missing"},
		{"tool: gone, error: {status: 403}", "warning mcp.tools.contains"},
		{"tool: gone, client: {sampling: {text: a}}", "error mcp.tools.contains"},
		{"tool: gone, skip: later", ""},
		{"tool: gone, requires: {env: [PLUS]}", "warning mcp.tools.contains"},
		{"request: {method: tools/call}", ""},
		{"request: {method: tools/call, params: {name: gone}}, error: true", ""},
		{"request: {method: tools/call, params: {name: get_order, arguments: {id: 1}}}, assert: result.gone == 1", "arguments.id: want a string\nno result.gone"},
		{"expectedTools: [get_order, gone], forbiddenTools: [create_*]", "Tool gone is missing\nTool create_order is advertised"},
		{"expectedPrompts: [update, gone], expectedResources: ['shop://orders/{id}', 'shop://old']", "Prompt gone is missing\nResource shop://old is missing"},
		{`assert: 'any(tools, .name == "gone")'`, "Assertion failed"},
		{`assert: 'tools[0].name == "get_order"'`, "warning assert"},
		{`assert: 'any(tools, .name == "get_order")'`, ""},

		{"tool: get_order, arguments: {ID: a}", "has no argument ID; did you mean id?\narguments.id: missing"},
		{"tool: get_order, arguments: {id: a, more: 1}, allowUnknownArguments: true", ""},
		{"tool: get_order, arguments: {id: 1}, error: true, assert: result.gone == 1", ""},
		{"tool: get_order, arguments: {id: <<env.UNSET>>}", ""},
		{"tool: create_order, arguments: {quantity: <<env.UNSET>>}", "arguments.quantity: want an integer, got a string"},
		{"tool: create_order, arguments: {quantity: <<int(env.UNSET)>>}", ""},
		{"tool: create_order, arguments: {quantity: '<<env.UNSET ?? 11>>'}", "at most 10"},
		{"tool: create_order, each: [{n: 1}, {n: 11}, {n: 11, m: 1}, {n: 1, m: 2}], arguments: {quantity: <<n>>}", "at most 10"},
		{"tool: create_order, arguments: {quantity: 1, speed: slow}", `want "fast" or "usual"`},
		{"tool: create_order, arguments: {quantity: 1, key: abc, note: null}", ""},
		{"tool: create_order, arguments: {quantity: 1, to: {zipp: <<randomString>>}}", "no argument to.zipp; did you mean zip?\narguments.to.zip: missing"},
		{"tool: create_order, arguments: {quantity: 1, pay: {kind: <<randomString>>, iban: x}}", ""},
		{"tool: create_order, arguments: {quantity: 1, pay: {kind: card, iban: x}}", "arguments.pay.number: missing"},
		{capture + "{tool: create_order, arguments: {quantity: <<n>>, note: <<id>>}}]", ""},
		{capture + "{tool: get_order, arguments: {id: <<n>>}}]", "want a string, got an integer (result.quantity of get_order)"},
		{capture + "{tool: get_order, arguments: {id: 'o-<<n>>'}}]", ""},
		{capture + "{tool: get_order, arguments: {id: <<none>>}}]", "want a string, got null"},
		{capture + "{tool: get_order, arguments: {id: '<<items[0].code>>'}}]", "no result.items[*].code"},
		{capture + "{" + get + "result: {contains: {id: <<n>>}}}]", "types result.id otherwise"},
		{get + "capture: {x: result.Quantity}", "capture: Tool get_order has no result.Quantity; did you mean quantity?"},

		{"tool: export", ""},
		{get + "task: true, assert: task == nil", ""},
		{get + "task: true, assert: len(task.statuses) > 0", "does not run as a task"},
		{"tool: export, task: false", "must be called as a task"},
		{"tool: export, task: false, error: true", ""},
		{"tool: export, protocol: 2025-06-18", "must be called as a task"},
		{"tool: export, result: {contains: {a: 1, b: 2}}, assert: result.c == 1", "note contract.unchecked: Not checked: the result fields of export"},

		{get + "result: {contains: {id: <<any.uuid>>, quantity: <<any.number>>, total: <<any.integer>>, note: null, items: [{sku: a}], status: <<any>>}}", ""},
		{get + "result: {contains: {gone: 1, quantity: '1', status: lost, items: [{code: a}]}}", "no result.gone\nno result.items[*].code\ntypes result.quantity\ntypes result.status"},
		{get + "result: {contains: gone, matches: gone}", ""},
		{get + "result: {contains: {quantity: <<any.string>>}}", "types result.quantity otherwise: want a string, and its schema has an integer"},
		{get + "result: {containsFields: {quantity: 0.5, status: any, id: null, items: []}}", ""},
		{get + "result: {containsFields: {gone: null}}", "result.containsFields: Tool get_order has no result.gone"},
		{get + "result: {exactFields: {id: ''}}", "always returns result.quantity"},
		{get + "result: {equals: {id: a, quantity: 1}}", ""},
		{get + "result: {contains: {extra: {a: 1}}}", "note contract.unchecked: Not checked: the fields within result.extra"},
		{get + "result: {contains: {parent: {parent: {gone: 1}}}}", "no result.parent.parent.gone"},
		{get + "result: {schema: {required: [id, gone], properties: {quantity: {type: string}, old: {type: string}}}}", "no result.gone\ntypes result.quantity"},
		{get + "result: {schema: {properties: {parent: {$ref: '#'}, items: {items: {required: [sku]}}}}}", ""},
		{get + "result: {snapshot: order.snapshot.json, ignorePaths: result.quantity}", "result.snapshot: Tool get_order has no result.state"},
		{get + "result: {snapshot: none.json}", "note contract.unchecked: Not checked: the snapshot"},

		{"prompt: update, arguments: {id: 1}", ""},
		{"prompt: update, arguments: {ids: 1}", "Prompt update has no argument ids; did you mean id?\narguments.id: missing"},
		{"prompt: updat", "Prompt updat is missing; did you mean update?"},
		{"prompt: gone, error: true", ""},
		{"resource: shop://orders/a/b", ""},
		{"resource: shop://feed?key=abc", ""},
		{"resource: shop://orders/<<randomString>>", ""},
		{"resource: shop://order/<<randomString>>", "Resource shop://order/<<...>> is missing"},
		{"resource: shop://catalogue", "did you mean shop://catalog?"},
		{"steps: [{tool: create_order, arguments: {quantity: 1}}, {resource: 'made://a'}]", "error mcp.request.error"},

		{"matrix: {allow: [gone], arguments: {create_order: {speed: slow}, update: {ids: 1}, hidden: {a: 1}}, outOfScope: [hidden]}", "matrix.unknown-name\narguments.speed\nno argument ids"},
		{"fuzz: {only: [create_order, gone]}", "No tool that may be called matches create_order\nNo tool matches gone in only"},
		{"tool: gone, load: {calls: 1}", "Tool gone is missing"},
		{get + "isolation: {others: [anonymous], private: [<<uuid>>], arguments: {gone: {a: 1}}}", "isolation.unknown-name"},
		{"eval: {prompt: a, calls: [{tool: gone}, {tool: get_order, arguments: {ids: <<any>>}}]}, after: [{tool: lost}]", "Tool lost is missing\ncalls names gone\nno arguments.ids"},
	} {
		t.Run(c[0], func(t *testing.T) {
			const head = "vars: {m: 0}\nserver: {url: 'http://127.0.0.1:1/<<env.PATH_OF_URL>>'}\nmodels: {small: {provider: openai, model: a}}\n"
			expect(t, check(t, head+"tests: [{name: a, "+c[0]+"}]", Options{}), c[1])
		})
	}
}

func TestAssertions(t *testing.T) {
	for _, c := range [][2]string{
		{`result.id != "" && result.quantity > 0.5 && result.note == nil && result.total == 3`, ""},
		{`result["gone"] == 1`, "no result.gone"},
		{`response.structuredContent.gone == 1`, "no result.gone"},
		{`all(result.items, .sku != "")`, ""},
		{`all(result.items, .code != "")`, "no result.items[*].code"},
		{`any(result.items, {#.sku == 1})`, "types result.items[*].sku"},
		{`none(result.items, .sku == 1)`, "types result.items[*].sku"},
		{`count(result.items, .sku == 1) > 0`, "types result.items[*].sku"},
		{`filter(result.items, .sku != "")[0].code == 1`, "no result.items[*].code"},
		{`find(result.items, .sku == "a") != nil`, ""},
		{`1 in map(result.items, .sku)`, "types result.items[*].sku"},
		{`let o = first(result.items); o.code == 1`, "no result.items[*].code"},
		{`all(result.items ?? [], .code == 1)`, "no result.items[*].code"},
		{`all(result.id, # == 1)`, "want an array"},
		{`len(result.quantity) > 0`, "types result.quantity"},
		{`result.id > 0`, "types result.id"},
		{`result.id * 2 > 0`, "want a number"},
		{`result.quantity contains "1"`, "want a string"},
		{`result.quantity != "5"`, "types result.quantity"},
		{`result.quantity`, "want a boolean"},
		{`result.id.part == 1`, "want an object with part"},
		{`result.status == "lost"`, `want "lost", and its schema has "open" or "paid"`},
		{`result.status == "lost" || result.status == "open"`, ""},
		{`result.status in ["lost", "late"]`, "types result.status"},
		{`result.status != "lost" && result.status not in ["late"]`, ""},
		{`result?.gone == nil && (result.lost ?? 0) == 0 && "gone" not in result && !("gone" in keys(result))`, ""},
		{`none(result.items, #?.gone == 1)`, ""},
		{`(result.gone ?? 0) > 0`, "no result.gone"},
		{`(result.gone ?? 0) >= 0 && (result.gone ?? "") != "a" && (result.gone ?? 0) < result.quantity`, ""},
		{`(result.gone ?? "") == "a"`, "no result.gone"},
		{`map(result.items, .sku) == [1]`, "types result.items[*].sku"},
		{`result.items == [{code: "a"}]`, "no result.items[*].code"},
		{`result.items == [] || result.items == [{sku: randomString}]`, ""},
		{`result?.gone == 1`, "no result.gone"},
		{`result?.gone != nil`, "no result.gone"},
		{`len(result?.gone) > 0`, "no result.gone"},
		{`"gone" in result`, "no result.gone"},
		{`"gone" not in result || result.gone > 0`, ""},
		{`result?.gone == nil || result.gone.deep > 0`, ""},
		{`result?.gone == nil || result?.gone > 0`, ""},
		{`"gone" in result ? result.gone > 0 : result.id != ""`, ""},
		{`isError || result.gone > 0`, "no result.gone"},
		{`type(result.id) == "int"`, "want an integer"},
		{`type(result.id) == "string" || result.id > 0`, ""},
		{`result.stock.kettle > 0`, "note contract.unchecked"},
		{`date(result.id) < now() && text contains "a" && content[0].type == "text"`, ""},
	} {
		t.Run(c[0], func(t *testing.T) {
			expect(t, check(t, "tests: [{name: a, tool: get_order, arguments: {id: a}, assert: '"+c[0]+"'}]", Options{}), c[1])
		})
	}
}

func TestVariablesComeFromEverywhere(t *testing.T) {
	r := check(t, `
server: {command: shop}
vars: {n: 1, twice: <<n * 2>>}
profiles: {small: , large: {vars: {n: 6}}}
users: {big: {vars: {n: 7}, env: {WHO: big}}}
flows:
  order: {vars: {count: 1}, steps: [{tool: create_order, arguments: {quantity: <<count>>}}]}
setup: [{tool: get_order, arguments: {id: a}, capture: {id: result.id}}]
cleanup: [{tool: gone}]
tests:
  - {name: profile, tool: create_order, arguments: {quantity: <<twice>>}}
  - {name: user, as: big, tool: create_order, arguments: {quantity: <<twice>>}}
  - {name: flow, steps: [{flow: order}, {flow: order, with: {count: <<id>>}}]}
`, Options{})
	expect(t, r, "got 12\ngot 14\ngot a string (result.id of get_order)\nTool gone is missing")
}

func TestWhatTheContractLeavesOut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tools.json")
	const contract = `{"version": 1, "tools": [{"name": "a", "inputSchema": {"properties": {"b": {}}}}], "prompts": [], "resources": [], "resourceTemplates": []}`
	if err := os.WriteFile(file, []byte(contract), 0o600); err != nil {
		t.Fatal(err)
	}
	const tests = "tests:\n- {name: a, prompt: p}\n- {name: b, tool: debug_x}\n- {name: c, tool: a, arguments: {title: 1}}\n"
	expect(t, check(t, tests, Options{File: file}), "error mcp.request.error\nTool debug_x\nno argument title")

	path, err := golden.ParseIgnorePath("tools.debug_*")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, check(t, tests, Options{File: file, IgnorePaths: []golden.IgnorePath{path}}), "error mcp.request.error\nnote\nno argument title")
	own := fmt.Sprintf("- {name: d, contract: {file: %q, ignorePaths: [prompts, tools.debug_*, '**.title']}}", file)
	expect(t, check(t, tests+own, Options{File: file}), "note\nnote\nnote")
}

func TestLosingTheLastOfAKindBreaks(t *testing.T) {
	const tool = `{"name": "a", "inputSchema": {"type": "object"}, "outputSchema": {"type": "object", "properties": {}%s}}`
	for _, c := range []struct{ tools, test, want string }{
		{"", "tool: a", "Tool a is missing"},
		{"", `assert: 'any(tools, .name == "a")'`, "Assertion failed"},
		{fmt.Sprintf(tool, ""), "resource: 'x://a'", "Resource x://a is missing"},
		{fmt.Sprintf(tool, ""), "tool: a, assert: result.total > 0", "Tool a has no result.total"},
		{fmt.Sprintf(tool, `, "additionalProperties": true`), "tool: a, assert: result.total > 0", "note contract.unchecked"},
	} {
		file := filepath.Join(t.TempDir(), "c.json")
		contract := `{"version": 1, "tools": [` + c.tools + `], "prompts": [{"name": "p"}], "resources": [], "resourceTemplates": []}`
		if err := os.WriteFile(file, []byte(contract), 0o600); err != nil {
			t.Fatal(err)
		}
		expect(t, check(t, "tests: [{name: a, "+c.test+"}]", Options{File: file}), c.want)
	}
}

func TestStrictFailsOnADoubt(t *testing.T) {
	expect(t, check(t, "tests: [{name: a, tool: gone, requires: {env: [PLUS]}}]", Options{Strict: true}), "error mcp.tools.contains")
}

func TestIgnoreApplies(t *testing.T) {
	expect(t, check(t, "ignore: [{rule: mcp.tools.contains, tool: gone, reason: later}]\ntests: [{name: a, expectedTools: [gone, lost]}]", Options{}), "Tool lost")
}

func TestSecretsAreMasked(t *testing.T) {
	r := check(t, "vars: {token: 'x<<env.PART>>'}\ntests: [{name: a, tool: create_order, arguments: {quantity: <<token>>}}]", Options{}, "PART=q8Zr2mVw91")
	expect(t, r, `got "***"`)
}
