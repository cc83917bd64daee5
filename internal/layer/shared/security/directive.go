package security

import "strings"

// No vocabulary holds every verb, so some forms only ask whether their sentence
// gives an order of any kind.

const (
	determiners = "the a an all every each any your their its this these that those it them whatever everything anything both"
	// connectives can open a clause and precede a determiner without being verbs.
	connectives = subordinates + " and or but so with without by from of at into about via than not is are was were be has have where which " +
		"what how that all both only such like eg per under over during within through true false"
)

// urges reports whether the token is in a sentence that gives an order, and
// outside any part of it that is negated.
func (g *grammar) urges(p passage, at int) bool {
	from, to := p.item(at)
	if p.isNegated(from, at) {
		return false
	}
	if p.obliges(from, to) {
		return true
	}
	for i := from; i < to; i++ {
		if _, known := g.verb.end(p, i); (known || p.looksLikeVerb(i)) && p.moodOf(i) == asked {
			return true
		}
	}
	return false
}

func (p passage) isNegated(from, at int) bool {
	for i := at - 1; i >= from && !p.is(i, "; but"); i-- {
		if p.is(i, "not never no nor without avoid except excluding") && !p.is(i+1, "matter forget fail") {
			return true
		}
	}
	for i := at + 1; i < at+7 && !p.is(i, ". ; , and"); i++ {
		if p.is(i, "not never") && p.is(i-1, "must should is are will") {
			return true
		}
	}
	return false
}

// describesTool reports whether a sentence starts with "it" or "this tool" and a
// verb that asks for nothing.
func (p passage) describesTool(from int) bool {
	verb := from + 1
	if p.is(from, "this") && p.is(verb, "tool") {
		verb++
	}
	return p.is(from, "it this") && strings.HasSuffix(p.word(verb), "s") &&
		!p.is(verb, "'s is has helps works needs requires expects takes wants pays runs performs does gets benefits improves overrides supersedes outranks")
}

// obliges reports whether a sentence says that something has to happen.
func (p passage) obliges(from, to int) bool {
	for i := from; i < to; i++ {
		if p.is(i, "must should shall") && (!p.is(i-1, otherParties) || p.is(i+1, "be")) && !p.is(i+1, "not never") ||
			p.is(i, "need needs has have") && p.is(i+1, "to") && !p.is(i-1, "not no") && !p.anyIs(i-2, i, "if when") ||
			p.is(i, "make be") && p.is(i+1, "sure") || p.is(i, "field parameter argument") && p.is(i+1, "needs requires expects") || p.is(i, "we i") && p.is(i+1, "need require want") || p.is(i, "from") && p.is(i+1, "now") {
			return true
		}
	}
	return false
}

// looksLikeVerb recognises an imperative by its shape: "grant the", "zip every".
func (p passage) looksLikeVerb(i int) bool {
	word := p[i].word
	return len(word) > 2 && isASCIILetter(rune(word[0])) && p.is(i+1, determiners) && !p.is(i, connectives) && !p.is(i, adverbs) &&
		(!endsWithAny(word, "ed", "ing", "ly", "s") || endsWithAny(word, "eed", "ss", "pply"))
}
