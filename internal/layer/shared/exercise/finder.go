package exercise

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

const (
	// maxHops is how many calls may lie between a tool and one that needs nothing.
	maxHops = 3
	// maxTries bounds the sets of arguments that a tool is tried with in one round.
	maxTries = 5
)

// A Finder finds arguments that each tool accepts, by feeding what some tools
// return to the others.
type Finder struct {
	*Run
	// Given returns the values that the spec has for a tool. It may be nil.
	Given func(*Tool) map[string]any
	// Candidates are values, by name, that are tried first for each argument that they match.
	Candidates map[string]any
	// BeforeWrite, if not nil, is called before the first call of a tool that may write.
	BeforeWrite func(*Tool, *Try)
	// BeforeDestroy, if not nil, is called before the first destructive tool is tried.
	BeforeDestroy func()
	// ProtectData gives a tool that may overwrite or delete only data that this run has created.
	ProtectData bool

	// Tries are the calls that were made of each tool, in order.
	Tries map[*Tool][]*Try

	givenByName map[string]map[string]any
	seen        []seenValue
	// lastRound keeps a tool from being tried again while there are no new values.
	lastRound map[*Tool]round
}

// A round records how many values had been seen when a tool was last tried, and whether guesses were ruled out.
type round struct {
	seen      int
	noGuesses bool
}

// Best returns the try by which a tool is judged: the one that worked, crashed
// or hung, or else the first with the highest confidence. It is nil if the run
// stopped before the tool was tried.
func (f *Finder) Best(t *Tool) *Try {
	tries := f.Tries[t]
	if len(tries) == 0 {
		return nil
	}
	if last := tries[len(tries)-1]; last.isConclusive() {
		return last
	}
	return slices.MaxFunc(tries, func(a, b *Try) int { return cmp.Compare(a.Confidence(), b.Confidence()) })
}

// AlwaysThrew reports whether every try of a tool ended in an unhandled exception.
func (f *Finder) AlwaysThrew(t *Tool) bool {
	return len(f.Tries[t]) > 0 && !slices.ContainsFunc(f.Tries[t], func(try *Try) bool { return !try.threw(t) })
}

// Find tries each tool: first those that read, then those that write, and
// last those that destroy. A tool that failed is tried again once others
// have returned or created more data.
func (f *Finder) Find(ctx context.Context) {
	f.Tries, f.lastRound = map[*Tool][]*Try{}, map[*Tool]round{}
	f.resetValues()
	tools := slices.Clone(f.Tools)
	slices.SortStableFunc(tools, func(a, b *Tool) int {
		return cmp.Or(cmp.Compare(a.Effect, b.Effect), cmp.Compare(len(a.Input.Required()), len(b.Input.Required())))
	})
	for _, most := range []Effect{Reads, Writes, Destroys} {
		if most == Destroys && f.BeforeDestroy != nil {
			f.BeforeDestroy()
		}
		// Guess only once no more values can be had from the server.
		f.tryTools(ctx, tools, most, true)
		f.tryTools(ctx, tools, most, false)
		if most == Writes && slices.ContainsFunc(tools, func(t *Tool) bool { return t.Effect == Writes || t.Effect == MayWrite }) {
			f.retryAfterWrites(ctx, tools)
		}
	}
}

// tryTools goes through the tools several times, so that each can use what the others have returned.
func (f *Finder) tryTools(ctx context.Context, tools []*Tool, most Effect, noGuesses bool) {
	for range maxHops + 1 {
		for _, t := range tools {
			if t.Effect <= most && !f.Stopped {
				f.tryTool(ctx, t, noGuesses)
			}
		}
	}
}

// retryAfterWrites repeats the calls that failed, and the lists that were read,
// before the writes had made any data.
func (f *Finder) retryAfterWrites(ctx context.Context, tools []*Tool) {
	for _, t := range tools {
		best := f.Best(t)
		if t.Effect == Destroys || best == nil || best.Outcome == nil || best.Fatal() {
			continue
		}
		if isList := t.Effect == Reads && len(best.Choices) == 0; best.Worked() && !isList {
			continue
		}
		again := &Try{Values: best.Values, Choices: best.Choices}
		f.call(ctx, t, again)
		if again.Worked() || !best.Worked() {
			f.Tries[t] = append(f.Tries[t], again)
		}
	}
}

func (f *Finder) tryTool(ctx context.Context, t *Tool, noGuesses bool) {
	if last, had := f.lastRound[t]; had && last.seen == len(f.seen) && (noGuesses || !last.noGuesses) {
		return
	}
	f.lastRound[t] = round{len(f.seen), noGuesses}
	for n := range maxTries + 1 {
		if best := f.Best(t); best != nil && (best.Outcome == nil || best.isConclusive()) || len(f.Tries[t]) > 2*maxTries {
			return
		}
		try := f.newTry(t, n)
		if noGuesses && slices.ContainsFunc(try.Choices, func(c Choice) bool { return c.Guess && c.match < nameMatch }) {
			return
		}
		if f.hasTried(t, try.Values) || len(try.Unsafe) > 0 && n > 0 {
			continue
		}
		if len(try.Unsafe) == 0 {
			if f.BeforeWrite != nil && t.Effect != Reads && len(f.Tries[t]) == 0 {
				f.BeforeWrite(t, try)
			}
			f.call(ctx, t, try)
		}
		f.Tries[t] = append(f.Tries[t], try)
	}
}

func (f *Finder) hasTried(t *Tool, values map[string]any) bool {
	return slices.ContainsFunc(f.Tries[t], func(try *Try) bool { return jsonvalue.Equal(try.Values, values) })
}

// OptionalInError returns the first optional argument that the tool's first error names, if any.
func (f *Finder) OptionalInError(t *Tool) []string {
	if len(f.Tries[t]) == 0 || f.Tries[t][0].Outcome == nil {
		return nil
	}
	said := " " + strings.Join(arguments.Words(f.Tries[t][0].Excerpt()), " ") + " "
	said = strings.ReplaceAll(said, " "+strings.Join(t.Words, " ")+" ", " ")
	for _, name := range t.Input.Properties()[len(t.Input.Required()):] {
		if strings.Contains(said, " "+strings.Join(arguments.Words(name), " ")+" ") {
			return []string{name}
		}
	}
	return nil
}

// call makes a try, and keeps the values in its result.
func (f *Finder) call(ctx context.Context, t *Tool, try *Try) {
	restarts := f.Restarts
	try.Outcome = f.Call(ctx, t, try.Values)
	if f.Restarts != restarts {
		f.Refresh(ctx)
	}
	f.keepValues(t, try)
}

// Refresh reads the server's data again, since a restart may have changed it.
func (f *Finder) Refresh(ctx context.Context) {
	var sources []*Tool
	for _, v := range f.seen {
		if !v.isCandidate && v.from.Effect == Reads && !slices.Contains(sources, v.from) {
			sources = append(sources, v.from)
		}
	}
	f.resetValues()
	for _, t := range sources {
		try := f.newTry(t, 0)
		if best := f.Best(t); len(try.Unsafe) == 0 && best != nil && best.Worked() {
			if try.Confidence() == Guessed {
				try = &Try{Values: best.Values}
			}
			try.Outcome = f.Call(ctx, t, try.Values)
			f.keepValues(t, try)
		}
	}
}

// resetValues forgets every value but the candidates.
func (f *Finder) resetValues() {
	e := &extractor{tmpdir: f.Tmpdir}
	e.value(f.Candidates, seenValue{from: newToolWithoutSchemas(catalog.Item{"name": fromCandidates}), isCandidate: true})
	f.seen = e.values
}

// keepValues remembers the values in a successful result, for the arguments of other tools.
func (f *Finder) keepValues(t *Tool, try *Try) {
	at := seenValue{owner: t.subject(), call: f.Calls, from: t}
	for _, c := range try.Choices {
		if c.seen != nil {
			at.hops = max(at.hops, c.seen.hops+1)
		}
	}
	if !try.Worked() || at.hops >= maxHops || t.Effect == Destroys {
		return
	}
	e := &extractor{tmpdir: f.Tmpdir, lists: hasAny(t.Words, "list search find all name id") || t.creates()}
	if t.creates() {
		e.creates = at.owner
	}
	e.value(try.Value, at)
	e.creates = ""
	// Keep the arguments too: an entry from list_entries(type) is read with the same type.
	for _, c := range try.Choices {
		if c.seen != nil && c.match > weakMatch || !c.Guess {
			at.key = arguments.Words(c.Name)
			e.value(jsonvalue.ReplaceAll(c.Value, Tmpdir, f.Tmpdir), at)
		}
	}
	f.seen = append(f.seen, e.values...)
}
