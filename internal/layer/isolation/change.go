package isolation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// clockTick is long enough for a time in seconds to change by itself.
const clockTick = 1100 * time.Millisecond

// A change is what a write did to the owner's data.
type change struct {
	view *view
	// private is the value that is no longer shown, if any. gone is set then, or if the request now fails.
	private     *privateValue
	gone        bool
	lost, added []fact
}

// changeAfter looks through each view after a write. A difference counts only once
// another look has shown that it does not come about by itself.
func (x *test) changeAfter(ctx context.Context, views []*view, write *request) *change {
	states := x.readViews(ctx, views)
	c := x.firstChange(views, states, write)
	if c != nil && !c.gone {
		if slices.ContainsFunc(c.facts(), func(f fact) bool { return hasDigit(f.value) }) {
			clock.Sleep(ctx, clockTick)
		}
		earlier := states
		states = x.readViews(ctx, views)
		for v, now := range states {
			if earlier[v] != nil {
				v.noteVolatile(earlier[v], now)
			}
		}
		c = x.firstChange(views, states, write)
	}
	if c != nil {
		for v, now := range states {
			v.baseline = now
		}
	}
	return c
}

func (x *test) firstChange(views []*view, states map[*view]*state, write *request) *change {
	stillShown := map[*privateValue]bool{}
	for _, now := range states {
		for _, p := range now.shows {
			stillShown[p] = true
		}
	}
	for _, v := range views {
		now := states[v]
		if now == nil {
			continue
		}
		switch at := slices.IndexFunc(v.baseline.shows, func(p *privateValue) bool { return !slices.Contains(now.shows, p) }); {
		case at >= 0 && (v.byID || !stillShown[v.baseline.shows[at]] || now.size < v.baseline.size):
			return &change{view: v, private: v.baseline.shows[at], gone: true}
		case at >= 0:
			v.baseline = now // Newer items have pushed it off the first page.
		case now.isEmpty && !v.baseline.isEmpty:
			return &change{view: v, gone: true}
		case !now.isEmpty:
			if c := x.difference(v, now, write); c != nil {
				return c
			}
		}
	}
	return nil
}

func (x *test) difference(v *view, now *state, write *request) *change {
	c := &change{view: v, lost: v.missing(v.baseline, now), added: v.missing(now, v.baseline)}
	wasSent := slices.ContainsFunc(x.private, func(p *privateValue) bool { return len(p.unsent) < len(p.needles) })
	hasWords := slices.ContainsFunc(c.facts(), func(f fact) bool { return strings.ContainsFunc(f.value, unicode.IsLetter) })
	switch {
	case len(c.facts()) == 0:
		return nil
	case v.byID:
		return c
	case wasSent && len(c.lost) == 0:
		return nil // A shared list rightly has the record in which another user stored the value.
	case !hasWords && !write.byID && !x.hasPrivate(write.arguments):
		v.baseline = now // A write that names none of the owner's data may move a count, or a place in a list.
		return nil
	default:
		return c
	}
}

func (c *change) facts() []fact { return slices.Concat(c.lost, c.added) }

func (c *change) verb() string {
	if c.gone {
		return "removed or replaced"
	}
	return "changed"
}

func (c *change) String() string {
	switch {
	case c.gone && c.private == nil:
		return fmt.Sprintf("afterwards %s no longer returns the owner's record", c.view.subject)
	case c.gone:
		return fmt.Sprintf("afterwards %s no longer shows the owner %s", c.view.subject, c.private.name())
	}
	path := c.facts()[0].path
	values := func(facts []fact) string {
		var words []string
		for _, f := range facts {
			if f.path == path && len(words) < maxChoices {
				words = append(words, printable.Clip(f.value, 100))
			}
		}
		return cmp.Or(strings.Join(words, " "), "nothing")
	}
	return fmt.Sprintf("afterwards, in %s, %s has %s in place of %s", c.view.subject, cmp.Or(path, "the text"), values(c.added), values(c.lost))
}
