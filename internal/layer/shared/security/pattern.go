package security

import "math/bits"

// A pattern matches a run of tokens. phrases/README.md gives the syntax.
// Matching tracks a set of positions, so nothing backtracks.
type pattern struct {
	op    operator
	parts []*pattern
	// words are what a choice accepts as a single token.
	words wordSet
	// first are the words that a match can start with, unless it is open: it
	// may be empty, or it is wild, which means that it may start with a gap.
	first      wordSet
	open, wild bool
	gap        int
	// key holds a word of every match, and is nil if there is no such set. It
	// is made of rare words where it can be, to rule most sentences out.
	key wordSet
}

type operator int

const (
	choice operator = iota
	sequence
	optional
	absent
	gap
)

// positions has bit n set if a match has come n tokens from its start.
type positions uint64

// end returns the end of the longest match that starts at the token.
func (p *pattern) end(tokens []token, start int) (int, bool) {
	if !p.open && (start >= len(tokens) || !p.first.has(&tokens[start])) {
		return 0, false
	}
	reached := p.advance(tokens[start:], 1)
	return start + bits.Len64(uint64(reached)) - 1, reached != 0
}

// find returns the start of the first match that starts in [from, to).
func (p *pattern) find(tokens []token, from, to int) (int, bool) {
	for i := max(from, 0); i < min(to, len(tokens)); i++ {
		if _, ok := p.end(tokens, i); ok {
			return i, true
		}
	}
	return 0, false
}

func (p *pattern) within(tokens []token, from, to int) bool {
	_, ok := p.find(tokens, from, to)
	return ok
}

// couldMatch is a quick test on the words of a text.
func (p *pattern) couldMatch(present wordSet) bool { return p.key == nil || p.key.meets(present) }

func (p *pattern) advance(tokens []token, from positions) positions {
	switch p.op {
	case sequence:
		for _, part := range p.parts {
			from = part.advance(tokens, from)
			if from == 0 {
				break
			}
		}
		return from
	case optional:
		return from | p.parts[0].advance(tokens, from)
	}
	var reached positions
	for ; from != 0; from &= from - 1 {
		reached |= p.step(tokens, bits.TrailingZeros64(uint64(from)))
	}
	return reached
}

func (p *pattern) step(tokens []token, at int) positions {
	here := positions(1) << at
	switch p.op {
	case absent:
		if p.parts[0].advance(tokens, here) != 0 {
			return 0
		}
		return here
	case gap:
		for i := at; i < min(at+p.gap, len(tokens)) && !tokens[i].endsClause(); i++ {
			here |= here << 1
		}
		return here
	}
	if at >= len(tokens) || !p.open && !p.first.has(&tokens[at]) {
		return 0
	}
	var reached positions
	if p.words.has(&tokens[at]) {
		reached = here << 1
	}
	for _, part := range p.parts {
		if part.open || part.first.has(&tokens[at]) {
			reached |= part.advance(tokens, here)
		}
	}
	return reached
}
