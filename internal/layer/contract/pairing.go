package contract

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// maxRenameComparisons bounds the search for similar names.
const maxRenameComparisons = 10_000

// An entry is a named thing: a tool, a parameter, a resource.
type entry struct {
	name  string
	value any
}

type pair struct{ before, after entry }

func renamed(p pair) string {
	return showName(p.before.name) + " renamed to " + showName(p.after.name)
}

// pairUp finds what each entry has become. Those of one name pair by content first,
// and what is left over may have been renamed.
func pairUp(before, after []entry) (pairs []pair, removed, added []entry) {
	if len(before) == 0 || len(after) == 0 {
		return nil, before, after
	}
	p := pairer{removed: before, added: after}
	p.by(func(e entry) string { return jsonvalue.Fingerprint([]any{e.name, e.value}) })
	p.by(func(e entry) string { return "name " + e.name })
	if len(p.removed) == 1 && len(p.added) == 1 {
		p.by(func(e entry) string { return jsonvalue.Fingerprint(e.value) })
	}
	// Without a description, many parameters have the same content by chance.
	p.by(func(e entry) string {
		if jsonvalue.String(e.value, "description") == "" {
			return ""
		}
		return jsonvalue.Fingerprint(e.value)
	})
	p.by(func(e entry) string { return jsonvalue.String(e.value, "description") })
	if len(p.removed)*len(p.added) <= maxRenameComparisons {
		p.bySimilarName()
	}
	return p.pairs, p.removed, p.added
}

type pairer struct {
	pairs          []pair
	removed, added []entry
}

// by pairs entries that have the same key, unless it is empty.
func (p *pairer) by(keyOf func(entry) string) {
	waiting := map[string][]int{}
	for i, e := range p.added {
		if key := keyOf(e); key != "" {
			waiting[key] = append(waiting[key], i)
		}
	}
	p.take(func(e entry, _ []bool) int {
		key := keyOf(e)
		queue := waiting[key]
		if len(queue) == 0 {
			return -1
		}
		waiting[key] = queue[1:]
		return queue[0]
	})
}

func (p *pairer) bySimilarName() {
	p.take(func(e entry, taken []bool) int {
		names := make([]string, len(p.added))
		for i, candidate := range p.added {
			if !taken[i] && sameKind(e.value, candidate.value) {
				names[i] = candidate.name
			}
		}
		if nearest, ok := suggest.Nearest(e.name, names); ok {
			return slices.Index(names, nearest)
		}
		return -1
	})
}

// sameKind keeps get_user and set_user apart: similar names are not enough.
func sameKind(a, b any) bool {
	same := func(keys ...string) bool {
		return jsonvalue.Equal(jsonvalue.Get(a, keys...), jsonvalue.Get(b, keys...))
	}
	return same("type") && same("name") && same("inputSchema", "required")
}

// take pairs each removed entry with the added one that choose names, if any.
func (p *pairer) take(choose func(e entry, taken []bool) int) {
	taken := make([]bool, len(p.added))
	var removed, added []entry
	for _, e := range p.removed {
		if i := choose(e, taken); i >= 0 {
			p.pairs, taken[i] = append(p.pairs, pair{e, p.added[i]}), true
		} else {
			removed = append(removed, e)
		}
	}
	for i, e := range p.added {
		if !taken[i] {
			added = append(added, e)
		}
	}
	p.removed, p.added = removed, added
}
