package fuzz

import (
	"context"
	"net/http"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// An invalidCall has invalid arguments that were not properly rejected.
type invalidCall struct {
	values map[string]any
	// place is where they are invalid, and how says in what way.
	place, how string
}

func (t *toolFuzzer) recordInvalid(ctx context.Context, values map[string]any, o *exercise.Outcome) {
	id := acceptedRule.ID
	if o.Kind == exercise.InternalError {
		id = internalRule.ID
	} else if !o.Worked() {
		return
	}
	if o.Status == http.StatusInternalServerError && t.tool.Accepts(values) && !t.Reported(id, t.tool.Name(), "valid") {
		f := t.tool.Newf(internalRule, "answered valid arguments with HTTP 500")
		is500 := func(o *exercise.Outcome) bool { return o.Status == http.StatusInternalServerError }
		small := t.shrink(values, maxShrinks, func(candidate map[string]any) bool { return is500(t.Call(ctx, t.tool, candidate)) })
		t.Report("valid", t.withTest(ctx, f, small, expectation{reproduces: is500}))
	}
	for _, violation := range t.tool.Violations(values) {
		place := violation.At("")
		if o.Worked() && t.mayBeCoerced(place, values) {
			continue
		}
		if !slices.ContainsFunc(t.invalidCalls[id], func(c invalidCall) bool { return c.place == place }) {
			t.invalidCalls[id] = append(t.invalidCalls[id], invalidCall{values, place, violation.Message})
		}
	}
}

// mayBeCoerced reports whether a lenient server may treat an invalid value as a
// valid one: null for an optional argument, a number for its text, or an argument
// that it does not know, which the matrix checks.
func (t *toolFuzzer) mayBeCoerced(place string, values map[string]any) bool {
	at := slices.IndexFunc(t.slots, func(slot *arguments.Slot) bool { return slot.Path == place })
	if at < 0 {
		return true
	}
	slot := t.slots[at]
	value := slot.In(values)
	return value == nil && (!slot.IsRequired || slot.Default() != nil) || slot.Type() == "string" && jsonvalue.Type(value) == "number"
}

// reportInvalid gives each rule one finding for the tool.
func (t *toolFuzzer) reportInvalid(ctx context.Context) {
	report := func(rule finding.Rule, what string) {
		calls := t.invalidCalls[rule.ID]
		if len(calls) == 0 {
			return
		}
		f := t.tool.Newf(rule, "%s invalid values in %s", what, printable.Count(len(calls), "place"))
		for _, c := range calls[:min(len(calls), 10)] {
			f = f.With(c.place + ": " + c.how)
		}
		t.Report("", t.withTest(ctx, f, calls[0].values, expectation{rejection: true}))
	}
	report(acceptedRule, "accepted")
	report(internalRule, "had an internal error on")
}
