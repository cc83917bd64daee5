package fuzz

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

// faults lists what is wrong with an outcome.
func (t *toolFuzzer) faults(o *exercise.Outcome) []finding.Finding {
	faults := t.Rules.Check(t.tool, o)
	if (o.Failed() || o.LooksLikeError) && exercise.StackFrame().MatchString(o.Text) && !t.tool.RunsCode() {
		faults = append(faults, t.tool.Newf(stackTraceRule, "returned a stack trace").With("reply: "+o.Excerpt()))
	}
	return faults
}

// fault returns the outcome's fault of the given rule, or nil.
func (t *toolFuzzer) fault(o *exercise.Outcome, id string) *finding.Finding {
	for _, f := range t.faults(o) {
		if f.ID == id {
			return &f
		}
	}
	return nil
}

func (t *toolFuzzer) check(ctx context.Context, values map[string]any, o *exercise.Outcome) {
	for _, f := range t.faults(o) {
		switch {
		case o.Fatal():
			t.reportFatal(ctx, values, o, f)
		case t.Reported(f.ID, f.Tool, ""):
		case f.Severity != finding.Error:
			t.Report("", f.With(exercise.ArgumentsLine(values)))
		default:
			small, last := t.shrinkFault(ctx, values, o, f.ID, maxShrinks)
			t.Report("", t.withTest(ctx, *t.fault(last, f.ID), small, t.expectationFor(f, last)))
		}
	}
	t.recordInvalid(ctx, values, o)
}

// shrinkFault returns the simplest arguments that show an outcome's fault, and their outcome.
func (t *toolFuzzer) shrinkFault(ctx context.Context, values map[string]any, o *exercise.Outcome, id string, budget int) (map[string]any, *exercise.Outcome) {
	small := t.shrink(values, budget, func(candidate map[string]any) bool {
		again := t.Call(ctx, t.tool, candidate)
		if t.fault(again, id) == nil {
			return false
		}
		o = again
		return true
	})
	return small, o
}

// reportFatal shrinks a crash or a hang, on the restarted server.
func (t *toolFuzzer) reportFatal(ctx context.Context, values map[string]any, o *exercise.Outcome, f finding.Finding) {
	hang := f.ID == t.Rules.Hang.ID
	if hang && t.isSlowOnLargeInput(ctx, values) {
		t.hangs--
		t.countCrash(values, hang)
		f = f.WithSeverity(finding.Warning).With(exercise.ArgumentsLine(values), "it may only be slow on so large a value; give the schema a maximum or maxLength")
		t.Report(t.changedNames(values), f)
		return
	}
	if t.Reported(f.ID, f.Tool, t.changedNames(values)) {
		t.countCrash(values, hang)
		return
	}
	budget, expected := maxFatalShrinks, t.expectationFor(f, o)
	if hang {
		// Waiting out the whole timeout for each smaller call would take minutes.
		limits, usual := t.Session.Limits, t.Session.Limits.Timeout
		budget, expected.timeout = maxHangShrinks, min(usual, max(2*time.Second, 10*limits.Slowest()))
		limits.Timeout = expected.timeout
		defer func() { limits.Timeout = usual }()
	}
	if !expected.reproduces(t.Call(ctx, t.tool, values)) {
		t.Report("", t.withRerun(t.blameEarlier(ctx, values, f), t.Runs))
		return
	}
	small, last := t.shrinkFault(ctx, values, o, f.ID, budget)
	if !hang {
		f = *t.fault(last, f.ID)
	}
	expected.rejection = len(t.tool.Violations(small)) > 0
	t.countCrash(small, hang)
	t.Report(t.changedNames(small), t.withTest(ctx, f, small, expected))
}

// isSlowOnLargeInput reports whether a huge count or a long text explains a timeout.
func (t *toolFuzzer) isSlowOnLargeInput(ctx context.Context, values map[string]any) bool {
	const longText = 1000
	return slices.ContainsFunc(t.slots, func(slot *arguments.Slot) bool {
		text, _ := slot.In(values).(string)
		return isHugeAmount(slot, values) || len(text) > longText && t.IsSlow(len(text), func(length int) *exercise.Outcome {
			return t.Call(ctx, t.tool, slot.With(values, strings.ToValidUTF8(text[:length], "")))
		})
	})
}

// changedNames is the subject under which a crash or a hang is reported once.
func (t *toolFuzzer) changedNames(values map[string]any) string {
	return strings.Join(t.changed(values), ",")
}

// countCrash counts a crash or a hang against an argument, if it alone differs from the base.
func (t *toolFuzzer) countCrash(values map[string]any, hang bool) {
	changed := t.changed(values)
	if len(changed) != 1 {
		return
	}
	t.argumentCrashes[changed[0]]++
	if hang {
		t.argumentCrashes[changed[0]] = maxArgumentCrashes
	}
}

// blameEarlier explains a crash or hang that its call does not reproduce by itself.
func (t *toolFuzzer) blameEarlier(ctx context.Context, values map[string]any, f finding.Finding) finding.Finding {
	if t.previous != nil && (t.Call(ctx, t.tool, t.previous).Fatal() || t.CheckAlive(ctx) != nil) {
		t.countCrash(t.previous, f.ID == t.Rules.Hang.ID)
		return f.With(exercise.ArgumentsLine(t.previous), "it answered that call first")
	}
	if f.ID == t.Rules.Hang.ID && !t.Call(ctx, t.tool, values).Fatal() {
		return f.WithSeverity(finding.Warning).With(exercise.ArgumentsLine(values), "it did not happen again, so the server may only have been slow")
	}
	return f.With(exercise.ArgumentsLine(values), "it did not happen again on a new start, so earlier calls have a part in it")
}
