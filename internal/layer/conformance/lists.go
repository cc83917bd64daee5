package conformance

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// mainLists are the lists that a declared capability requires.
func mainLists() []session.List {
	return []session.List{session.Tools, session.Prompts, session.Resources}
}

func allLists() []session.List { return append(mainLists(), session.ResourceTemplates) }

// A fetchedList is a list as it was read on the probe's session.
type fetchedList struct {
	*session.Listing
	list session.List
	err  error
}

func (l fetchedList) complete() bool { return l.err == nil && l.Refusal == nil }

// blocked reports whether a rate limit, a sign-in or an outage stopped the listing.
func (l fetchedList) blocked() bool {
	if l.Refusal == nil {
		return answer{head: wire.HeadOf(l.err)}.blocked()
	}
	last := l.Pages[len(l.Pages)-1]
	return answer{reply: last, head: last.HTTP}.blocked()
}

// workingList returns the first list that was read without a fault, for probes that need a
// request known to work.
func (p *probe) workingList() (session.List, bool) {
	for _, list := range mainLists() {
		if l, ok := p.lists[list]; ok && l.complete() && l.Pages[0].Result()[list.Key] != nil {
			return list, true
		}
	}
	return session.List{}, false
}

func (p *probe) listAgain(list session.List) fetchedList {
	listing, err := p.session.List(p.ctx, list)
	p.maybeDead = p.maybeDead || err != nil
	for _, page := range listing.Pages {
		p.slowest = max(p.slowest, page.Latency)
	}
	return fetchedList{listing, list, err}
}

// list reads a list once for all rules.
func (p *probe) list(list session.List) fetchedList {
	if _, ok := p.lists[list]; !ok {
		p.lists[list] = p.run.deduplicate(p.listAgain(list))
	}
	return p.lists[list]
}

// declaredLists reads each list that the server declares, and skips the rule if there is none.
func (p *probe) declaredLists() []fetchedList {
	var lists []fetchedList
	for _, list := range allLists() {
		if p.session.Identity.Declares(list.Capability) {
			lists = append(lists, p.list(list))
		}
	}
	if len(lists) == 0 {
		p.skip("the server declares no tools, prompts or resources")
	}
	return lists
}

// completeLists is declaredLists without those that fail. If all fail, the rule is
// undecided.
func (p *probe) completeLists() []fetchedList {
	lists := slices.DeleteFunc(p.declaredLists(), func(l fetchedList) bool { return !l.complete() })
	if len(lists) == 0 && !p.recorded {
		p.undecided("no list could be read")
	}
	return lists
}

// items returns a list's items. If there are none, it records the rule's outcome.
func (p *probe) items(list session.List) []catalog.Item {
	if !p.needs(list.Capability) {
		return nil
	}
	l := p.list(list)
	switch {
	case len(l.Items) > 0:
	case l.complete():
		p.skip("the server lists no " + list.Key)
	default:
		p.undecided("%s failed", list.Method)
	}
	return l.Items
}

// itemsIfAny is items for a rule that also checks other things, and so is not skipped
// if the list is undeclared or empty.
func (p *probe) itemsIfAny(list session.List) []catalog.Item {
	if !p.session.Identity.Declares(list.Capability) {
		return nil
	}
	if l := p.list(list); l.complete() {
		return l.Items
	}
	return p.items(list)
}

// unlisted lengthens a made-up name until the list does not have it.
func (p *probe) unlisted(list session.List, name string) string {
	for names := catalog.Names(p.list(list).Items); slices.Contains(names, name); {
		name += "_"
	}
	return name
}

// largeList is the memory above which one session at a time may read a list.
const largeList = 4 << 20

func (l fetchedList) isLarge() bool {
	if l.Listing == nil {
		return false
	}
	size := 0
	for _, page := range l.Pages {
		size += page.Footprint()
	}
	return size > largeList
}

func (p *probe) hasLargeToolList() bool {
	return p.session != nil && p.session.Identity.Declares(session.Tools.Capability) && p.list(session.Tools).isLarge()
}

// deduplicate returns an earlier copy of a large list if it has the same results.
// That saves memory, as each revision's lists are kept until the test ends.
func (r *run) deduplicate(l fetchedList) fetchedList {
	if !l.complete() || !l.isLarge() {
		return l
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	sameResult := func(a, b *wire.Reply) bool { return jsonvalue.Equal(a.Result(), b.Result()) }
	for _, earlier := range r.listings {
		if earlier.list == l.list && slices.EqualFunc(earlier.Pages, l.Pages, sameResult) {
			return earlier
		}
	}
	r.listings = append(r.listings, l)
	return l
}
