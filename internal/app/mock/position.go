package mock

import (
	"slices"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

// maxPositions is how many stateless clients are told apart.
const maxPositions = 1000

// A position is how far a client has come through a cassette.
type position struct {
	mu sync.Mutex
	// following holds the conversations that went as the client's latest requests did.
	following []int
	served    map[*recording]served
	// finished is set if the latest request was the last of a conversation.
	finished *track
}

// served is how often a recording was used, and the conversation of the last time.
type served struct{ times, conversation int }

// clientKey tells apart the clients that share a session. On HTTP all modern
// ones do, and their clientInfo is all that they say about themselves.
func (r *request) clientKey() string {
	if !r.client.peer.Stateless {
		return ""
	}
	return digest(jsonvalue.Fingerprint(jsonvalue.Get(r.params, "_meta", session.MetaClientInfo)))
}

func (r *request) position() *position {
	c, key := r.client, r.clientKey()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.positions[key] == nil {
		if len(c.positions) == maxPositions {
			clear(c.positions)
		}
		c.positions[key] = &position{served: map[*recording]served{}}
	}
	return c.positions[key]
}

func (p *position) reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.following, p.finished = nil, nil
	clear(p.served)
}

func (p *position) follows(t *track) bool {
	_, found := slices.BinarySearch(p.following, t.conversation)
	return found
}

// moveOn starts the count again if the client has finished one conversation,
// and now begins another.
func (p *position) moveOn(recorded *recording) {
	times := p.served[recorded].times
	if p.finished == nil || slices.ContainsFunc(recorded.tracks, func(t *track) bool { return p.follows(t) && times < len(t.turns) }) {
		return
	}
	var begun []int
	for _, t := range recorded.tracks {
		if t.begins && (times == 0 || t.conversation > p.finished.conversation) {
			begun = append(begun, t.conversation)
		}
	}
	if begun != nil {
		p.following = begun
		clear(p.served)
	}
}

// take returns a recording's next turn. The nth request gets the nth turn of
// the first conversation that the client follows. After those come the turns
// of later ones, and then the last again.
func (p *position) take(recorded *recording, r *request) *turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.moveOn(recorded)
	before := p.served[recorded]
	nth := func(t *track) *turn { return t.turns[min(before.times, len(t.turns)-1)] }
	tracks := prefer(recorded.tracks, func(t *track) bool { return r.missingCapability(nth(t)) == nil })
	_, isList := listOf(r.method)
	if isList {
		// Some servers list a tool only to a client that can answer its questions.
		tracks = preferAlike(tracks, r.settings)
	}
	tracks = preferAlike(prefer(tracks, p.follows), r.settings)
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
		p.following, p.finished = p.following[:0], nil
		for _, t := range tracks {
			p.following = append(p.following, t.conversation)
		}
		if chosen.ends && before.times+1 >= len(chosen.turns) {
			p.finished = chosen
		}
	}
	p.served[recorded] = served{before.times + 1, chosen.conversation}
	t := nth(chosen)
	// The recorded host may have listed more often before the change than this client.
	for page, times := range t.outdated {
		p.served[page] = served{max(times, p.served[page].times), chosen.conversation}
	}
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
