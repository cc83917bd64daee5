package call

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const clientHint = `--client takes a test's client key as JSON: '{"elicitation": {"action": "accept", "content": {"name": "Ann"}}}'`

var capability = lazy.Regexp(`(?i)elicit|sampling|\broots\b`)

// prepare finds the tool or prompt, and types the arguments.
func (c *caller) prepare(ctx context.Context, s *step.Session) error {
	if c.Method == sample.ReadResource {
		return nil
	}
	list, noun := session.Tools, "tool"
	if c.Method == sample.GetPrompt {
		list, noun = session.Prompts, "prompt"
	}
	listing, err := s.List(ctx, list)
	if err != nil {
		return err
	}
	if listing.Refusal != nil && s.Identity.Declares(list.Capability) {
		return &session.Failure{Finding: listing.Refused(list)}
	}
	names := catalog.Names(listing.Items)
	at := slices.Index(names, c.Name)
	if at < 0 {
		return usagef("the server has no %s %s%s", noun, c.Name, cmp.Or(suggest.HintOrList(c.Name, names), "; it has none"))
	}
	declared := listing.Items[at].Object("inputSchema")
	if c.Method == sample.GetPrompt {
		declared = source.Prompts(listing.Items[at : at+1])[0].AsTool().Object("inputSchema")
	} else {
		c.step.Tool = listing.Items[at]
	}

	input := jsontype.FromSchema(declared, "", "")
	values, err := readPairs(input, c.Pairs)
	if err != nil {
		return usageError{err}
	}
	c.step.Arguments = map[string]any{}
	maps.Copy(c.step.Arguments, c.Arguments)
	maps.Copy(c.step.Arguments, values)
	c.secrets.AddVariable("arguments", c.step.Arguments)
	for _, name := range jsonvalue.Keys(c.step.Arguments) {
		if !c.AllowUnknownArguments && !allows(declared, name) {
			return usagef("the %s %s has no argument %s%s", noun, c.Name, name, cmp.Or(suggest.HintOrList(name, input.Fields()), "; it takes none"))
		}
		if c.Method == sample.GetPrompt {
			c.step.Arguments[name], _ = template.AsText(c.step.Arguments[name]) // It came from JSON.
		}
	}
	return nil
}

// send makes the request, and keeps its reply.
func (c *caller) send(ctx context.Context, s *step.Session) error {
	var request *wire.Request
	switch c.Method {
	case sample.ReadResource:
		request = s.Request(c.Method, map[string]any{"uri": c.Name})
	case sample.GetPrompt:
		request = s.Request(c.Method, map[string]any{"name": c.Name, "arguments": c.step.Arguments})
	default:
		request = s.ToolCall(c.step.Tool, c.step.Arguments)
		if c.Task && s.OffersTask(c.step.Tool) {
			s.AskForTask(request)
		}
	}
	ctx, cancel := session.WithTimeout(ctx, step.Timeout(c.test.Timeout))
	defer cancel()
	reply, err := s.Call(ctx, request)
	if err != nil {
		return err
	}
	if reply.Failure() == nil && reply.Result() == nil {
		return session.Unreadable(reply)
	}
	if err := s.MissingCapability(c.Name, reply.Failure()); err != nil {
		return err
	}
	c.step.Replies = append(c.step.Replies, reply.Fields)
	return nil
}

// noteQuestions tells of what the server asked and got no answer to, as the result may depend on it.
func (c *caller) noteQuestions(s *step.Session) {
	_, questions := s.TakeMessages()
	for _, question := range questions {
		if method := question.Method(); method != "ping" && s.AnswersGiven(method) == 0 {
			c.notef("the server asked for %s and got no answer: %s\n  %s", printable.Escape(method), jsonvalue.Show(question.Params()), clientHint)
			return
		}
	}
}

// noteCause tells what may have caused an error. The request is sent whatever the
// schema says, so that a server's own refusal can be seen and saved.
func (c *caller) noteCause(ctx context.Context, s *step.Session) {
	if c.Method == sample.ReadResource {
		if listing, err := s.List(ctx, session.Resources); err == nil {
			var uris []string
			for _, resource := range listing.Items {
				uris = append(uris, resource.Text("uri"))
			}
			if nearest, ok := suggest.Nearest(c.Name, uris); ok && !slices.Contains(uris, c.Name) {
				c.notef("the server lists no resource %s; did you mean %s?", c.Name, printable.Escape(nearest))
			}
		}
		return
	}
	// Before 2026-07-28 a server can say only in words that it needs a capability.
	if reply, _ := jsonvalue.Encode(c.step.Replies[0]); c.test.Client == nil && len(c.notes) == 0 && capability().Match(reply) {
		c.notef("%s", clientHint)
	}
	c.noteViolations("the arguments do not fit "+inspect.Signature(c.step.Tool), "inputSchema", c.step.Arguments)
}

// noteViolations tells where a value does not fit one of the tool's schemas, if it has that one.
func (c *caller) noteViolations(heading, key string, value any) {
	compiled, err := schemacheck.Compile(c.step.Tool[key])
	if err != nil {
		return
	}
	violations, _ := compiled.Validate(value) // What cannot be decided is no hint.
	if len(violations) == 0 {
		return
	}
	const maxViolations = 10
	lines := []string{heading}
	for _, violation := range violations[:min(len(violations), maxViolations)] {
		lines = append(lines, strings.TrimPrefix(violation.At("value"), "value.")+": "+violation.Message)
	}
	for i, line := range lines {
		lines[i] = printable.Escape(c.secrets.Mask(line))
	}
	c.notef("%s", strings.Join(lines, "\n  "))
}
