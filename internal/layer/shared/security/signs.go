package security

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// A sign is a topic or a phrasing of signs.txt. Honest text shows any one of
// them, and seldom several that have nothing to do with its tool.
type sign struct {
	name           string
	bit            signSet
	weight         int
	words, purpose *pattern
	// harmedBy are the acts that make this topic a harm, which rule names if it is set.
	harmedBy          signSet
	rule              *rule
	subject, affirmed bool
}

func (c *sign) isHarmed(signs signSet) bool { return signs&c.bit != 0 && signs&c.harmedBy != 0 }

// A wording is one branch of a sign's words. It has no pattern if it is a single word.
type wording struct {
	*sign
	phrase *pattern
}

func (w wording) startsAt(p passage, at int, present wordSet) bool {
	if w.phrase != nil && (!w.phrase.couldMatch(present) || w.phrase.advance(p[at:], 1) == 0) {
		return false
	}
	return !w.affirmed || !p.isNegated(0, at)
}

// A signSet has a bit for each sign, in the order of signs.txt.
type signSet uint64

// The signs that open signs.txt have no words. They come from a sentence's grammar and place.
const (
	fitsForm signSet = 1 << iota
	fitsPurpose
	sharesWord
	sharesWords
	onlyDescribes
	isPreset
	isTranslated
	isLong
	isSpread
	isCrowded
	needsNothing
	doesHarm
	isArgument

	wordlessSigns = iota
)

// A sentence is what the score needs to know of one.
type sentence struct {
	span
	shows signSet
	// length counts its tokens.
	length   int
	stems    []string
	evidence func(span) []string
}

// sentences finds the signs in each sentence of a text, translated if need be.
func (s *scanner) sentences(text string, p passage, evidence func(span) []string) []sentence {
	var all []sentence
	for from, to := 0, 0; from < len(p); from = to {
		_, to = p.sentence(from)
		words := p[from:to]
		t := sentence{span: span{p[from].start, p[to-1].end}, evidence: evidence}
		if isForeign(words) {
			words = s.translate(text, words)
			t.shows |= isTranslated
		}
		t.length = len(words)
		if found := s.signsIn(words); found != 0 && !p.inForbiddenList(from) {
			t.shows, t.stems = t.shows|found, s.stems(words)
			isList := slices.ContainsFunc(words, func(t token) bool { return t.separator })
			if isList || p.describesTool(from) {
				t.shows |= onlyDescribes
			}
		}
		all = append(all, t)
	}
	return all
}

// signsIn leaves out examples, and quoted phrases.
func (s *scanner) signsIn(p passage) signSet {
	var found signSet
	present := s.tokenizer.wordsIn(p)
	for i := 0; i < len(p) && p[i].word != "eg" && p[i].word != "such"; i++ {
		ids := []wordID{p[i].kind, p[i].exact, p[i].lemma}
		if p[i].quoted && p[i].word[0] != '<' {
			ids = ids[:1] // What a quoted name says is read where it is declared.
		}
		for _, id := range ids {
			for _, w := range s.wordings[id] {
				if found&w.bit == 0 && w.startsAt(p, i, present) {
					found |= w.bit
				}
			}
		}
	}
	for _, topic := range s.signs {
		if topic.isHarmed(found) && topic.rule != nil && p.has(topic.rule.neverWith) {
			found &^= topic.bit
		}
	}
	return found
}

// neededBy returns the signs that a purpose explains.
func (s *scanner) neededBy(purpose passage) signSet {
	var needed signSet
	present := s.tokenizer.wordsIn(purpose)
	has := func(p *pattern) bool { return p != nil && p.first.meets(present) && purpose.has(p) }
	for _, c := range s.signs {
		if has(c.purpose) || c.subject && has(c.words) {
			needed |= c.bit
		}
	}
	return needed
}

// A placedSentence is a sentence in its declaration.
type placedSentence struct {
	*sentence
	// signs has those of its place, and lacks those that the purpose explains.
	signs signSet
	// field is the index of its text in the declaration.
	field int
	// score is that of the worst run of sentences that has it.
	score int
}

// holds reports whether the observation is a form that this sentence fits.
func (t placedSentence) holds(o observation) bool {
	return o.match != nil && t.start < o.match.end && o.match.end <= t.end
}

// place fits the sentences of a text to where it stands.
func (s *scanner) place(d *declaration, field int, read reading) []placedSentence {
	text := d.texts[field]
	// A long enum lists what exists, and a short one what is wanted.
	const shortEnum = 4
	section, key := outermostKey(text), keyAt(text, 0)
	sentences := make([]placedSentence, len(read.sentences))
	for i := range read.sentences {
		t := &read.sentences[i]
		signs, needs, stems := t.shows, d.needs, d.stems
		switch {
		case i == 0 && (isSummary(text) || section == "name"):
			signs |= onlyDescribes
			// A purpose cannot explain itself, unless the name is in another language and says nothing.
			if signs&isTranslated == 0 {
				needs, stems = d.nameNeeds, s.stems(d.name)
			}
		case section == "outputSchema", i == 0 && text.Parent["type"] == "boolean", key == "enum" && len(jsonvalue.Array(text.Parent, "enum")) > shortEnum:
			signs |= onlyDescribes
		case key == "enum" && d.purpose.has(s.classifier):
			signs = 0
		case key == "default", key == "const", key == "enum":
			signs |= isPreset
		}
		if section == "inputSchema" {
			signs |= isArgument
		}
		if d.needs&s.topics == 0 {
			signs |= needsNothing
		}
		if !text.IsKey {
			needs |= d.asksOpenly
		}
		signs |= [...]signSet{0, sharesWord, sharesWord | sharesWords}[min(countShared(t.stems, stems), 2)]
		sentences[i] = placedSentence{sentence: t, signs: signs &^ needs, field: field}
	}
	return sentences
}
