package exercise

import (
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// An Effect is the most that a tool seems able to do, by its hints and words.
// It decides how careful we are with a tool, never whether it may be called.
type Effect int

// The effects, from the mildest.
const (
	Reads Effect = iota
	// MayWrite is the effect of a tool that does not say.
	MayWrite
	Writes
	Destroys
)

// A Tool is a declared tool, with its parsed schemas and its likely effect.
type Tool struct {
	catalog.Item
	Input  arguments.Schema
	Effect Effect
	// Words are the words of its name.
	Words []string

	// Either schema is nil if it is absent or does not compile, which lint reports.
	input, output *schemacheck.Schema
}

// newToolWithoutSchemas is a cheaper NewTool, for when only the name and the effect matter.
func newToolWithoutSchemas(item catalog.Item) *Tool {
	t := &Tool{Item: item, Words: arguments.Words(item.Name())}
	t.Effect = t.effect()
	return t
}

// NewTool parses a declaration.
func NewTool(item catalog.Item) *Tool {
	t := newToolWithoutSchemas(item)
	t.Input = arguments.Root(item.Object("inputSchema"))
	if schema := item.Object("inputSchema"); schema != nil {
		t.input, _ = schemacheck.Compile(schema)
	}
	if schema := item.Object("outputSchema"); schema != nil {
		t.output, _ = schemacheck.Compile(schema)
	}
	return t
}

// Newf returns a finding about the tool. The message continues "Tool NAME ".
func (t *Tool) Newf(rule finding.Rule, format string, args ...any) finding.Finding {
	return rule.Newf("Tool %s %s", t.Name(), fmt.Sprintf(format, args...)).About(t.Name())
}

func (t *Tool) effect() Effect {
	if permit.TrustedReadOnly(t.Item) {
		return Reads
	}
	destructive, saysDestructive := t.Hint("destructiveHint")
	readOnly, saysReadOnly := t.Hint("readOnlyHint")
	if t.hasDefaultHints() {
		destructive, saysDestructive, saysReadOnly = false, false, false
	}
	actions := t.actions()
	first := func(verbs prose.Set) bool { return len(actions) > 0 && verbs.Has(actions[0].Verb) }
	switch {
	case destructive, t.Deletes(), !saysDestructive && hasAny(t.Words, "kill terminate overwrite replace reset revoke cancel stop"):
		return Destroys
	case t.does(prose.Writes), saysReadOnly && !readOnly:
		return Writes
	case len(actions) > 0 && actions[0].Effect == prose.Reads, first("load query parse"), first("open") && t.does(prose.Reads), hasAny(t.Words, "cat grep"):
		return Reads
	}
	return MayWrite
}

func (t *Tool) actions() []prose.Action {
	return append(prose.NameActions(t.Name()), prose.DescribedActions(t.Description())...)
}

func (t *Tool) does(effect prose.Effect) bool {
	return slices.ContainsFunc(t.actions(), func(a prose.Action) bool { return a.Effect == effect })
}

// hasDefaultHints reports whether the tool spells out all four of the protocol's
// defaults, as some libraries do for a tool whose author has said nothing.
func (t *Tool) hasDefaultHints() bool {
	hints := t.Object("annotations")
	return hints["readOnlyHint"] == false && hints["destructiveHint"] == true && hints["idempotentHint"] == false && hints["openWorldHint"] == true
}

// creates reports whether the tool's name says that it makes something new.
func (t *Tool) creates() bool {
	return t.Effect != Reads && t.Effect != Destroys && hasAny(t.Words, "create add insert new place")
}

// Deletes reports whether the tool says that it removes things.
func (t *Tool) Deletes() bool { return t.does(prose.Deletes) }

// returnsErrors reports whether errors are the data that the tool is there to return.
func (t *Tool) returnsErrors() bool {
	return hasAny(t.Words, "get read list search show tail last latest recent") && prose.Set("error exception log crash traceback failure").Has(t.subject())
}

// keepsData reports whether the tool leaves existing data unchanged.
func (t *Tool) keepsData() bool {
	destructive, declared := t.Hint("destructiveHint")
	return t.Effect == Reads || t.creates() || t.Effect != Destroys && declared && !destructive
}

// IsCode reports whether the tool says that an argument is a command or a program to run.
func (t *Tool) IsCode(argument string) bool {
	runs := hasAny(t.Words, "run exec execute eval evaluate shell bash sh terminal repl interpreter command")
	return arguments.EndsIn(argument, "command cmd cmdline script shell") ||
		runs && arguments.EndsIn(argument, "code program source arg argv argument expression function snippet")
}

// IsExecutable is like IsCode, but counts database statements too. Such an argument
// never gets a value from a reply or a description, which could do anything.
func (t *Tool) IsExecutable(argument string) bool {
	runs := hasAny(t.Words, "run exec execute eval evaluate")
	return arguments.EndsIn(argument, "command cmd script sql statement") || runs && arguments.EndsIn(argument, "code query")
}

// RunsCode reports whether an exception may come from the caller's own code.
func (t *Tool) RunsCode() bool {
	return slices.ContainsFunc(arguments.Slots(t.Input), func(slot *arguments.Slot) bool { return t.IsCode(slot.Name) })
}

// Accepts reports whether arguments are known to fit the inputSchema.
func (t *Tool) Accepts(values map[string]any) bool {
	return t.input != nil && len(t.Violations(values)) == 0
}

// Violations lists the ways in which arguments break the inputSchema.
func (t *Tool) Violations(values map[string]any) []schemacheck.Violation {
	if t.input == nil {
		return nil
	}
	violations, _ := t.input.Validate(values) // A schema that cannot be evaluated gives no violations.
	return violations
}

func (t *Tool) outputErrors(result map[string]any) []string {
	if t.output == nil {
		return nil
	}
	structured, present := result["structuredContent"]
	if !present {
		return []string{"it has no structuredContent"}
	}
	violations, _ := t.output.Validate(structured) // As in Violations.
	var lines []string
	for _, v := range violations[:min(len(violations), 10)] {
		lines = append(lines, v.At("result")+": "+v.Message)
	}
	return lines
}

// subject is the thing that a tool is about: "order", for get_order_by_id.
func (t *Tool) subject() string {
	words := t.Words
	if end := slices.IndexFunc(words, func(word string) bool { return prose.Set("by for of in from with to").Has(word) }); end > 0 {
		words = words[:end]
	}
	for i, word := range slices.Backward(words) {
		generic := prose.Set("detail info all id name list get search find create read").Has(word)
		if !generic && (i > 0 || prose.EffectOf(word) == prose.NoVerb) {
			return word
		}
	}
	return ""
}
