package mock

import (
	"slices"
	"sync"
)

// A position is how far a session has come through a cassette.
type position struct {
	mu sync.Mutex
	// following holds the conversations that went as the session's latest requests did.
	following []int
	served    map[*recording]served
}

// served is how often a recording was used, and the conversation of the last time.
type served struct{ times, conversation int }

func (p *position) reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.following, p.served = nil, nil
}

// take returns a recording's next turn. The nth request gets the nth turn of
// the first conversation that the session follows. After those come the turns
// of later ones, and then the last again.
func (p *position) take(recorded *recording, r *request) *turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.served[recorded]
	nth := func(t *track) *turn { return t.turns[min(before.times, len(t.turns)-1)] }
	tracks := prefer(recorded.tracks, func(t *track) bool { return r.missingCapability(nth(t)) == nil })
	_, isList := listOf(r.method)
	if isList {
		// Some servers list a tool only to a client that can answer its questions.
		tracks = preferAlike(tracks, r.settings)
	}
	tracks = prefer(tracks, func(t *track) bool {
		_, follows := slices.BinarySearch(p.following, t.conversation)
		return follows
	})
	tracks = preferAlike(tracks, r.settings)
	tracks = prefer(tracks, func(t *track) bool { return before.times < len(t.turns) })
	chosen := tracks[0]
	if before.times >= len(chosen.turns) {
		later := slices.IndexFunc(tracks, func(t *track) bool { return t.conversation > before.conversation })
		if later < 0 {
			later = len(tracks) - 1
		}
		chosen = tracks[later]
	}

	// Any client lists, so that says nothing of which conversation it is having.
	if !isList && r.id != nil {
		p.following = p.following[:0]
		for _, t := range tracks {
			p.following = append(p.following, t.conversation)
		}
	}
	if p.served == nil {
		p.served = map[*recording]served{}
	}
	p.served[recorded] = served{before.times + 1, chosen.conversation}
	t := nth(chosen)
	if before.times >= len(chosen.turns) && (isList || r.method == "resources/read") {
		// A client that asks again after each change would never stop.
		quiet := *t
		quiet.before, quiet.after = nil, nil
		return &quiet
	}
	return t
}

// preferAlike returns the tracks whose client was most like this one, as a
// server's answer may depend on that.
func preferAlike(tracks []*track, client settings) []*track {
	for _, name := range []string{"elicitation", "sampling", "roots"} {
		tracks = prefer(tracks, func(t *track) bool { return t.client.declares(name) == client.declares(name) })
	}
	return prefer(tracks, func(t *track) bool { return t.client.revision == client.revision })
}

// prefer returns the tracks that are wanted, or all if none is.
func prefer(tracks []*track, wanted func(*track) bool) []*track {
	if len(tracks) == 1 || !slices.ContainsFunc(tracks, wanted) {
		return tracks
	}
	return slices.DeleteFunc(slices.Clone(tracks), func(t *track) bool { return !wanted(t) })
}
