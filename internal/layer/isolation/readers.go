package isolation

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	// maxVariants bounds the sets of arguments for one tool, template or prompt.
	maxVariants = 100
	maxChoices  = 5

	limitWords prose.Set = "limit size count max top result"
)

// A reader is a tool, a resource template or a prompt. The last two are described
// as tools, so that arguments are found for all alike.
type reader struct {
	*exercise.Tool
	request func(arguments map[string]any) *request
	// source is nil for a tool.
	source *source.Source
	// best are arguments that have shown the owner a private value, if any have.
	best map[string]any
}

func toolReader(t *exercise.Tool) *reader {
	return &reader{Tool: t, request: func(arguments map[string]any) *request { return toolRequest(t, arguments) }}
}

func sourceReader(s *source.Source) *reader {
	return &reader{Tool: exercise.SourceTool(s), source: s, request: func(arguments map[string]any) *request {
		if s.Kind == source.Prompt {
			return promptRequest(s.ID, arguments)
		}
		values := map[string]any{}
		for name, value := range arguments {
			values[name] = strings.ReplaceAll(textOf(value), exercise.Tmpdir+"/", "")
		}
		q := resourceRequest(s.URI(values))
		q.subject = "the resource template " + s.ID
		return q
	}}
}

// baseArguments are those that the finder settled on. There are none for a tool that
// needs an address that we cannot give safely, or a credential that the suite does not give.
func (x *test) baseArguments(t *exercise.Tool) (map[string]any, bool) {
	try := x.Best(t)
	if try == nil {
		try = x.First(t)
	}
	lacksCredential := slices.ContainsFunc(t.Input.Required(), func(name string) bool { return isCredential(name) && x.Given(t)[name] == nil })
	return try.Values, len(try.Unsafe) == 0 && !lacksCredential
}

// lookups lists arguments that may find the owner's data. Each changes one
// argument to an id, another of the owner's values, or a part of a private one.
func (x *test) lookups(t *exercise.Tool) []map[string]any {
	found, ok := x.baseArguments(t)
	if !ok {
		return nil
	}
	slots := x.slotsOf(t)
	base := x.withNamed(found, slots)
	list := append([]map[string]any{found, base}, x.withParts(found)...)
	for _, s := range slots {
		isSearch := arguments.EndsIn(s.Name, searchWords)
		var values []any
		if s.isPlain && !s.isID {
			values = x.searchesFor(s)
		}
		values = append(values, x.valuesFor(s, func(c candidate) bool {
			_, isText := c.value.(string)
			switch {
			case x.hasWholePrivate(c.value):
				return c.isID && s.isID
			case namesTenant(s.Name) && c.mayBeTenant():
				return true
			case isSearch && !c.isID:
				return isText && c.origin == fromStep
			default:
				return c.isID && (s.isKey || c.origin == fromCapture && s.Type() == "string")
			}
		})...)
		if !s.IsRequired {
			values = append(values, x.ServerValues(t, s.Schema)...)
		}
		if isSearch && s.IsRequired && s.Fits("") {
			values = append(values, "")
		}
		for _, value := range values {
			list = append(list, s.With(base, value))
		}
	}
	return list[:min(len(list), maxVariants)]
}

func (x *test) searchesFor(s slot) []any {
	var list []any
	for _, p := range x.private {
		for _, part := range p.parts {
			if s.Fits(part) && s.Format() == "" {
				list = append(list, part)
			}
		}
	}
	return list
}

// withParts lists copies of the arguments with a part in place of each private value.
func (x *test) withParts(arguments map[string]any) []map[string]any {
	var list []map[string]any
	for _, p := range x.private {
		for _, part := range p.parts {
			if p.isIn(arguments) {
				list = append(list, exercise.ReplaceIn(arguments, p.text, part))
			}
		}
	}
	return list
}

// widerArguments lists arguments that may reach further than the default, such as
// scope: all, includeShared: true or a higher limit.
func (x *test) widerArguments(from *reader) []map[string]any {
	base, ok := x.baseArguments(from.Tool)
	if from.best != nil {
		base = from.best
	} else if !ok {
		return nil
	}
	var list []map[string]any
	for _, s := range x.slotsOf(from.Tool) {
		values := s.Choices()
		switch {
		case len(values) > 0:
		case s.Type() == "boolean":
			values = []any{s.Default() != true}
		case arguments.EndsIn(s.Name, limitWords) && s.Type() != "string":
			limits := slices.DeleteFunc([]any{json.Number("100"), json.Number("50"), json.Number("20")}, func(n any) bool { return !s.Fits(n) })
			values = limits[:min(len(limits), 1)]
		}
		for _, value := range values[:min(len(values), maxChoices)] {
			list = append(list, s.With(base, value))
		}
	}
	return list[:min(len(list), maxVariants)]
}

// completions asks for the values of each argument of a template or a prompt.
func (x *test) completions(from *reader) []*request {
	if from.source == nil || !x.Session.Identity.Declares("completions") {
		return nil
	}
	var list []*request
	for _, name := range from.Input.Properties() {
		starts := []string{""}
		for _, p := range x.private {
			starts = append(starts, p.parts[0])
		}
		for _, start := range starts {
			params := from.source.Completion(name, start, nil)
			list = append(list, &request{action: suite.SendRequest, target: "completion/complete", arguments: params, subject: "the completions of " + from.Name()})
		}
	}
	return list
}
