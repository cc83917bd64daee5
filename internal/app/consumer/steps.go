package consumer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// actions are the requests that a step can also send by their method.
var actions = map[string]suite.Action{"tools/call": suite.CallTool, "prompts/get": suite.GetPrompt, "resources/read": suite.ReadResource}

// A request is what a step asks for, as far as that is known.
type request struct {
	action suite.Action
	// target is the name or URI, and pos its place.
	target any
	pos    yamltree.Pos
	// arguments are written in node, which may be nil.
	arguments any
	node      *yamltree.Node
	// wantsTask is set if it is sent by hand and asks for a task, so that its result is not the tool's.
	wantsTask bool
}

func (c *caseCheck) steps(steps []*suite.Step) {
	own, entered := c.vars, map[*suite.FlowCall]variables{}
	for _, s := range steps {
		c.step = s
		own.problem = func(p expression.TypeProblem) { c.typeProblem("variable", p, cmp.Or(s.Arguments.Pos(), s.Pos)) }
		c.vars = own.inFlow(s.Flow, entered).as(s.As)
		c.vars.problem = own.problem
		c.checkStep(s)
	}
	own.problem = nil
	c.step, c.vars = nil, own
}

func (c *caseCheck) requestOf(s *suite.Step) request {
	q := request{action: s.Action, target: s.Target.Outline(c.vars), pos: s.Pos, arguments: map[string]any{}}
	if s.Arguments != nil {
		q.arguments, q.node = s.Arguments.Outline(c.vars), s.Arguments.Node
	}
	if method, _ := q.target.(string); s.Action == suite.SendRequest && actions[method] != "" && q.node != nil && jsonvalue.Object(q.arguments) != nil {
		params, key := jsonvalue.Object(q.arguments), "name"
		if actions[method] == suite.ReadResource {
			key = "uri"
		}
		q = request{action: actions[method], target: params[key], pos: q.node.KeyPos(key), arguments: params["arguments"], node: q.node.Get("arguments")}
		if q.arguments == nil {
			q.arguments = map[string]any{}
		}
		q.wantsTask = params["task"] != nil
	}
	return q
}

func (c *caseCheck) checkStep(s *suite.Step) {
	q := c.requestOf(s)
	var result jsontype.Type
	switch {
	case q.action == suite.CallTool:
		tool := c.call(s, q)
		if tool != nil && s.Error == nil && !q.wantsTask {
			result = c.server.resultType(tool)
		}
		readOnly, _ := tool.Hint("readOnlyHint")
		c.hasWritten = c.hasWritten || !readOnly
	case q.action == suite.Exec:
		c.hasWritten = true
	case s.Error != nil:
	case q.action == suite.GetPrompt:
		c.prompt(s, q)
	case q.action == suite.ReadResource:
		c.resource(s, q)
	}

	reply := map[string]any{suite.VarResult: result, suite.VarResponse: map[string]any{"structuredContent": result, "content": jsontype.Type{}}}
	for _, capture := range s.Captures {
		value, problems := capture.Infer(c.vars.with(reply).value)
		for _, p := range problems {
			c.typeProblem("capture", p, capture.Pos)
		}
		c.vars.capture(capture.Name, value)
	}
	for _, sample := range s.Samples {
		if result.Owner != "" {
			c.sample(sample, result)
		}
	}
	for _, assertion := range s.Asserts {
		for _, p := range assertion.Refute(c.vars.with(reply).value) {
			c.typeProblem("assert", p, assertion.Pos)
		}
		if s.Action == "" {
			c.assertOnTools(assertion)
		}
	}
}

// call checks a call of a tool, and returns the tool if the contract has it.
func (c *caseCheck) call(s *suite.Step, q request) catalog.Item {
	name, known := q.target.(string)
	tool := c.server.tools.Find(name)
	switch {
	case !known || s.Action == suite.SendRequest && s.Error != nil:
		return nil
	case tool == nil && s.ExpectsStatus():
		c.missing("tools", name, doubtful(c.server.tools.Missing(name), "the step can pass only if its user is refused the tool list too"), q.pos)
		return nil
	case tool == nil:
		c.missing("tools", name, c.server.tools.Missing(name), q.pos)
		return nil
	}
	c.result.checked = true
	if tool.Object("inputSchema") == nil {
		c.unchecked(q.pos, "the contract has no input schema for %s", name)
		return tool
	}
	// A run refuses an unknown argument before it calls, even where an error is expected.
	arguments := jsonvalue.Object(q.arguments)
	check := c.newArgumentCheck("Tool "+name, tool, q.node, q.pos)
	check.allowUnknown = s.AllowUnknownArguments
	if s.Action == suite.CallTool {
		for _, argument := range jsonvalue.Keys(arguments) {
			for _, f := range c.server.tools.CheckCall(s, name, map[string]any{argument: nil}) {
				check.unknown(nil, argument, f)
			}
		}
	}
	if s.Error == nil {
		check.run(q.arguments)
		c.task(s, q, tool)
	}
	return tool
}

// task reports a call that cannot be made as the task that its tool needs, and the reverse.
func (c *caseCheck) task(s *suite.Step, q request, tool catalog.Item) {
	support, why := tool.Text("execution", "taskSupport"), ""
	switch {
	case support == "forbidden" && s.Task != nil && *s.Task && slices.ContainsFunc(slices.Concat(s.Asserts, s.Captures), needsTask):
		c.add(newf("assert", "Tool %s does not run as a task, and the step reads task", tool.Name()).About(tool.Name()), q.pos)
	case support != "required":
	case s.Task != nil && !*s.Task:
		why = "the step has task: false"
	case s.Action == suite.SendRequest && !q.wantsTask:
		why = "a request step makes a plain call"
	case slices.ContainsFunc(c.Protocols, func(r revision.Revision) bool { return r != revision.Newest && r < revision.V20251125 }):
		why = "the test pins a revision that has no tasks"
	}
	if why != "" {
		c.add(newf("mcp.tool.isError", "Tool %s must be called as a task, and %s", tool.Name(), why).About(tool.Name()), q.pos)
	}
}

func needsTask(e suite.Expression) bool {
	return slices.ContainsFunc(e.References(), func(r expression.Reference) bool { return r.Name == suite.VarTask && r.Field != "" && !r.Optional })
}

// assertOnTools evaluates an assertion that reads the tool list and nothing else of the server.
func (c *caseCheck) assertOnTools(assertion suite.Expression) {
	tools := make([]any, len(c.server.Tools))
	for i, tool := range c.server.Tools {
		tools[i] = map[string]any(tool)
	}
	vars, readsTools := c.vars.with(map[string]any{suite.VarTools: tools}), false
	for _, reference := range assertion.References() {
		if !isKnown(vars.value(reference.Name)) {
			return
		}
		readsTools = readsTools || reference.Name == suite.VarTools
	}
	if !readsTools {
		return
	}
	c.result.checked = true
	for _, f := range step.Assert(assertion, vars) {
		_, _, err := assertion.Test(vars)
		if err != nil || len(c.server.ignored) > 0 || c.mayHaveOtherTools() || dependsOnOrder().MatchString(assertion.String()) {
			f = doubtful(f, "a run may differ, as a contract holds one server's tools, sorted and less its ignorePaths")
		}
		c.add(f, assertion.Pos)
	}
}

var dependsOnOrder = lazy.Regexp(`\[-?\d|[=!]= *\[|\] *[=!]=|\b(first|last|join|toJSON|string)\(`)

// mayHaveOtherTools reports whether the case's server may list other tools than the one that the contract is of.
func (c *caseCheck) mayHaveOtherTools() bool {
	return c.As != nil || c.Client != nil || len(c.Suite.Profiles) > 1
}

// typeProblem reports where an expression at pos does not fit an output schema.
func (c *caseCheck) typeProblem(id string, p expression.TypeProblem, pos yamltree.Pos) {
	if p.Field != "" {
		c.field(id, p.Of, p.Field, p.Presence, pointAt(pos, p.Field))
		return
	}
	name := strings.TrimSuffix(p.Of.Path[strings.LastIndex(p.Of.Path, ".")+1:], "[*]")
	c.otherType(id, p.Of, p.Wanted, pointAt(pos, name))
}

// pointAt moves a place along its line to a field's name, if that stands there.
func pointAt(pos yamltree.Pos, name string) yamltree.Pos {
	line := []rune(pos.File.Line(int(pos.Line)))
	rest := string(line[min(max(int(pos.Column)-1, 0), len(line)):])
	if at := regexp.MustCompile(`[."']` + regexp.QuoteMeta(name) + `\b`).FindStringIndex(rest); at != nil {
		pos.Column += int32(utf8.RuneCountInString(rest[:at[0]])) + 1
	}
	return pos
}
