// Package fuzz calls a server's tools with generated arguments, and with
// harmless probes whose effect, such as a file that is read, proves a fault.
package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// Layer is the fuzz key of a test.
var Layer = layer.Layer{
	Key: "fuzz", Rules: Rules, Decode: decodeOptions, Relies: relies, New: layer.Simple(run),
	Traits: layer.Traits{CallsTools: true, Costly: func(layer.ModelMode) string { return "fuzz tests" }},
}

const (
	defaultRuns = 100
	// maxSeed keeps a chosen seed short enough to copy.
	maxSeed = 1_000_000
	// Fuzzing of a tool stops after this many crashes or hangs.
	maxCrashes = 10
	maxHangs   = 2
	// An argument is no longer varied after this many crashes, or one hang.
	maxArgumentCrashes = 3
)

type fuzzer struct {
	*exercise.Finder
	options
	// canaryURLs are the listener's addresses that were sent to tools.
	canaryURLs   []canaryURL
	lastCanaryAt time.Time
}

// A toolFuzzer fuzzes one tool.
type toolFuzzer struct {
	*fuzzer
	tool  *exercise.Tool
	slots []*arguments.Slot
	// base holds the arguments that each call varies, and first is their outcome.
	base  map[string]any
	first *exercise.Outcome
	// random is seeded for each tool, so that its calls do not depend on the other tools.
	random *rand.Rand

	// argumentCrashes counts the crashes that each argument has caused.
	argumentCrashes          map[string]int
	crashes, hangs           int
	calls, worked, undecided int
	// verified is set once a call with valid arguments has worked.
	verified bool
	// previous holds the arguments of the last call, which may be the cause of a crash in the next.
	previous map[string]any
	// invalidCalls gathers the invalid calls that were not properly rejected, by rule.
	invalidCalls map[string][]invalidCall
}

func run(ctx context.Context, a *layer.Attempt) error {
	o := a.Options.(options)
	o.Runs = cmp.Or(o.Runs, defaultRuns)
	started, err := exercise.Start(ctx, a, exercise.RulesOf(family), o.Permission)
	if err != nil {
		return err
	}
	defer started.Close()
	started.SendsPromptInjections = true
	if !o.hasSeed {
		// A retry would draw another seed, and its pass would hide what this one found.
		o.Seed, a.NoRetry = rand.IntN(maxSeed), true
	}
	f := &fuzzer{Finder: &exercise.Finder{Run: started, ProtectData: true}, options: o}
	if err := f.UseGiven(o.Arguments); err != nil {
		return err
	}
	for _, entry := range o.Arguments {
		f.CheckGiven(entry)
	}
	f.Find(ctx)
	f.Tools = f.selectTools()
	slices.SortStableFunc(f.Tools, func(a, b *exercise.Tool) int { return cmp.Compare(a.Effect, b.Effect) })
	table := finding.Table{Title: "Tools", Columns: []string{"tool", "calls", "succeeded", "valid call"}}
	for _, tool := range f.Tools {
		switch best := f.Best(tool); {
		case best != nil && best.Outcome == nil:
			f.Withhold(tool.Name(), "no safe value for "+strings.Join(best.Unsafe, ", "))
		case best != nil:
			t := f.newToolFuzzer(tool, best)
			t.run(ctx)
			validCall := "not found"
			if t.verified {
				validCall = "found"
			}
			table.Rows = append(table.Rows, []string{tool.Name(), strconv.Itoa(t.calls), strconv.Itoa(t.worked), validCall})
		}
	}
	if len(f.Only) == 0 {
		f.sendMalformed(ctx)
	}
	f.checkCanaryURLs(ctx)
	a.Remarks = []string{fmt.Sprintf("seed: %d", f.Seed)}
	f.Finish(ctx, table)
	a.Metrics["seed"] = float64(f.Seed)
	return nil
}

// selectTools lists the tools to fuzz.
func (f *fuzzer) selectTools() []*exercise.Tool {
	for _, found := range f.checkOnly(f.Decision, f.Advertised, f.Attempt.Profile) {
		f.Report(found.Message, found)
	}
	return slices.DeleteFunc(slices.Clone(f.Tools), func(t *exercise.Tool) bool { return len(f.Only) > 0 && !permit.MatchesAny(f.Only, t.Name()) })
}

func (f *fuzzer) newToolFuzzer(tool *exercise.Tool, best *exercise.Try) *toolFuzzer {
	name := fnv.New64a()
	name.Write([]byte(tool.Name()))
	return &toolFuzzer{
		fuzzer: f, tool: tool, slots: arguments.Slots(tool.Input), base: best.Values, first: best.Outcome,
		random:          rand.New(rand.NewPCG(uint64(f.Seed), name.Sum64())),
		argumentCrashes: map[string]int{}, invalidCalls: map[string][]invalidCall{},
	}
}

func (t *toolFuzzer) run(ctx context.Context) {
	for _, try := range t.Tries[t.tool] {
		t.count(try.Values, try.Outcome)
		t.check(ctx, try.Values, try.Outcome)
	}
	if t.first.Fatal() {
		return
	}
	t.refreshBase(ctx)
	variations := t.variations()
	for _, slot := range t.slots {
		t.probe(ctx, slot)
	}
	for _, vary := range variations {
		if values, unsafe := t.makeSafe(vary(t.base)); len(unsafe) == 0 && t.maySend(values) {
			t.try(ctx, values)
		}
	}
	t.reportInvalid(ctx)
	if t.verified {
		t.MarkVerified(t.tool.Name())
	}
	t.reportIncomplete()
}

// reportIncomplete reports a tool that never worked, or that most calls did not reach.
func (t *toolFuzzer) reportIncomplete() {
	switch {
	case !t.verified && t.AlwaysThrew(t.tool):
		f := t.tool.Newf(t.Rules.ToolFails, "threw an exception on every valid call")
		t.Report("", t.withRerun(f.With(exercise.ArgumentsLine(t.base), "reply: "+t.first.String()), 1))
	case t.gaveUp() && !t.Stopped:
		t.Report("", t.tool.Newf(incompleteRule, "was given up after %s", printable.Count(t.crashes+t.hangs, "restart")))
	case t.undecided > t.calls/2:
		t.Report("", t.tool.Newf(incompleteRule, "was not reached by %d of %d calls", t.undecided, t.calls).With("the first got "+t.first.String()))
	case !t.verified && !t.Stopped:
		f := t.tool.Newf(incompleteRule, "is not verified, since no valid call succeeded")
		t.Report("", f.WithSeverity(finding.Note).With(exercise.ArgumentsLine(t.base), "reply: "+t.first.String(), "make data for it in setup or server.files, or give values under arguments"))
	}
}

// refreshBase finds arguments that work again, if a restart has taken away the data.
func (t *toolFuzzer) refreshBase(ctx context.Context) {
	mayBeStale := len(t.Best(t.tool).Guesses())+len(t.Given(t.tool)) > 0
	if t.Restarts == 0 || !t.first.Worked() || !mayBeStale || t.Call(ctx, t.tool, t.base).Worked() {
		return
	}
	t.Refresh(ctx)
	if try := t.First(t.tool); len(try.Unsafe) == 0 {
		t.base = try.Values
	}
}

// makeSafe is MakeSafe, but keeps each of the suite's values that has not been varied. A host
// or a port is not kept, since it could be paired with one that we made up.
func (t *toolFuzzer) makeSafe(values map[string]any) (safe map[string]any, unsafe []string) {
	safe, unsafe = t.MakeSafe(t.tool, values)
	for name, given := range t.Given(t.tool) {
		value, present := values[name]
		role := t.tool.RoleOf(t.tool.Input.Property(name))
		if present && jsonvalue.Equal(value, given) && role != exercise.Host && role != exercise.Port {
			safe[name], unsafe = value, slices.DeleteFunc(unsafe, func(other string) bool { return other == name })
		}
	}
	return safe, unsafe
}

func (t *toolFuzzer) gaveUp() bool {
	return t.Stopped || t.crashes >= maxCrashes || t.hangs >= maxHangs
}

// try makes a call and reports its faults.
func (t *toolFuzzer) try(ctx context.Context, values map[string]any) *exercise.Outcome {
	if t.gaveUp() {
		return &exercise.Outcome{}
	}
	o := t.Call(ctx, t.tool, values)
	t.count(values, o)
	t.check(ctx, values, o)
	t.previous = values
	if o.Fatal() {
		t.refreshBase(ctx)
	}
	return o
}

func (t *toolFuzzer) count(values map[string]any, o *exercise.Outcome) {
	t.calls++
	switch o.Kind {
	case exercise.Succeeded:
		if o.Worked() {
			t.worked++
			t.verified = t.verified || len(o.SchemaErrors) == 0 && len(t.tool.Violations(values)) == 0
		}
	case exercise.Undecided:
		t.undecided++
	case exercise.Crashed:
		t.crashes++
	case exercise.Hung:
		t.hangs++
	}
}
