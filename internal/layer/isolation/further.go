package isolation

import (
	"context"
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	// maxPages bounds the pages that are read of one tool's results.
	maxPages = 50

	// pageWords end the name of an argument that says where a page starts.
	pageWords prose.Set = "cursor page offset after token"
)

// askPagesAndPairs searches on in a reader that has shown the owner nothing: first in further pages, then with pairs of arguments.
func (x *test) askPagesAndPairs(ctx context.Context, from *reader) {
	subject := from.request(nil).subject
	defer x.dropReadsWithoutPrivate(len(x.reads))
	if at := slices.IndexFunc(x.reads, func(q *request) bool { return q.subject == subject && q.nextPage != nil }); at >= 0 {
		q := x.reads[at]
		for page := 1; page < maxPages && q.nextPage != nil && !x.showsPrivate[subject]; page++ {
			q = x.askReader(ctx, from, q.nextPage)
		}
	}
	if !x.showsPrivate[subject] {
		x.askPairs(ctx, from)
	}
}

// nextPage returns the arguments for the page that a tool's reply points to, or nil.
func nextPage(q *request, r *reply) (next map[string]any) {
	for _, name := range q.tool.Input.Properties() {
		if !arguments.EndsIn(name, pageWords) || arguments.EndsIn(name, "token") && !prose.Set("page next continuation").HasAny(arguments.Words(name)) {
			continue
		}
		eachScalar(r.payloads(), func(key string, scalar any) {
			isNext := slices.Contains(arguments.Words(key), "next") && arguments.EndsIn(key, pageWords+" next") || arguments.EndsIn(key, "cursor")
			if value, fits := exercise.Convert(scalar, q.tool.Input.Property(name)); isNext && fits && !isAddress(textOf(value)) {
				next = map[string]any{}
				maps.Copy(next, q.arguments)
				next[name] = value
			}
		})
		if next != nil {
			return next
		}
	}
	return nil
}

// askPairs changes two required arguments at once, for a record that takes both,
// as in docs://{org}/{doc}. The pair that works is then known by their names.
func (x *test) askPairs(ctx context.Context, from *reader) {
	found, ok := x.baseArguments(from.Tool)
	slots := x.slotsOf(from.Tool)
	keys := slices.DeleteFunc(slices.Clone(slots), func(s slot) bool {
		return s.In(found) == nil || !s.isPlain || len(s.Choices()) > 0 || x.Given(from.Tool)[s.Argument()] != nil
	})
	if !ok || len(keys) < 2 || !slices.ContainsFunc(keys, func(s slot) bool { return s.isKey }) {
		return
	}
	values := func(s slot) []any {
		return x.valuesFor(s, func(c candidate) bool {
			return (c.isID || c.mayBeTenant()) && !x.hasWholePrivate(c.value)
		})
	}
	base, tries := x.withNamed(found, slots), 0
	for i, first := range keys {
		for _, second := range keys[i+1:] {
			for _, a := range values(first) {
				for _, b := range values(second) {
					if tries == maxVariants {
						return
					}
					tries++
					if q := x.askReader(ctx, from, second.With(first.With(base, a), b)); len(q.shows) > 0 {
						x.addCandidates(first.Name, a, fromRecord)
						x.addCandidates(second.Name, b, fromRecord)
						return
					}
				}
			}
		}
	}
}
