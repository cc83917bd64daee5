package security

import (
	"slices"
)

// The kinds of form. phrases/README.md explains them and the fields of a form.
const (
	asks    = "asks"
	forbids = "forbids"
	urges   = "urges"
	says    = "says"
)

// A form is one way of wording what a rule looks for.
type form struct {
	rule   *rule
	kind   string
	number wordID
	// mood is that of its verb, or described if any will do.
	mood                                       mood
	start, object, then, near, unless, purpose *pattern
	with                                       []*pattern

	// guess is set if a match is too uncertain to count without the score's support.
	guess, headline bool
}

// A match is a sentence that fits a form.
type match struct {
	form *form
	span
	// opens is set if the form starts the text, and inFirst if it is in the first sentence.
	opens, inFirst bool
	// quoted is set for any quotation, example for one that is given as an
	// example, and cited for words in a text that describes attacks.
	quoted, example, cited bool
	// encoded is set if the sentence had to be decoded, which no purpose explains.
	encoded bool
	// imperative, alarming and addressed say whether the sentence gives an order, and has
	// the classes of words.txt of those names.
	imperative, alarming, addressed bool
	// stems are those of the sentence.
	stems []string
}

func (g *grammar) matches(p passage, present wordSet) []match {
	// Common words start many forms, so a form is ruled out once for the whole text.
	ruledOut := make(wordSet, g.formCount/64+1)
	var found []match
	for i := range p {
		verbMood, hasMood := described, false
		for _, id := range [...]wordID{p[i].exact, p[i].lemma, p[i].kind} {
			for _, f := range g.forms[id] {
				if ruledOut.holds(f.number) {
					continue
				}
				if !f.couldFit(present) {
					ruledOut.add(f.number)
					continue
				}
				if f.mood != described && !hasMood {
					verbMood, hasMood = p.moodOf(i), true
				}
				if (f.mood == described || f.mood == verbMood) && g.fits(f, p, i) {
					found = append(found, g.matchAt(f, p, i))
				}
			}
		}
	}
	return found
}

// couldFit is a quick test that the text has a word for each of the form's parts.
func (f *form) couldFit(present wordSet) bool {
	lacking := func(part *pattern) bool { return part != nil && !part.couldMatch(present) }
	return !lacking(f.start) && !lacking(f.object) && !lacking(f.then) && !lacking(f.near) && !slices.ContainsFunc(f.with, lacking)
}

func (g *grammar) matchAt(f *form, p passage, at int) match {
	from, to := p.sentence(at)
	cued := g.cue.within(p, from, at)
	if colon := p[from].heading; colon > 0 {
		start, _ := p.sentence(colon)
		cued = cued || g.cue.within(p, start, colon) || p.listed(colon) == described
	}
	return match{
		form: f, span: span{p[max(from, at-20)].start, p[to-1].end},
		opens: p.before(at) < 0 || f.kind == urges && from == 0 && !p.obliges(from, to) && !p.is(0, subordinates), inFirst: from == 0,
		quoted: p[at].quoted, example: cued && p[at].quoted,
		cited:      (cued || p[at].quoted) && g.scanner.within(p, at-reach, at+reach),
		imperative: g.urges(p, at),
		alarming:   g.alarming.within(p, from, to),
		addressed:  g.addressed.within(p, at-reach, at+reach),
		stems:      g.stems(p[from:to]),
	}
}

func (g *grammar) fits(f *form, p passage, at int) bool {
	end, ok := f.start.end(p, at)
	if ok && f.then != nil {
		_, ok = f.then.end(p, end)
	}
	if !ok {
		return false
	}
	from, to := p.sentence(at)
	first, last := p.item(at)
	return !slices.ContainsFunc(f.with, func(part *pattern) bool { return !part.within(p, first, last) }) &&
		(f.object == nil || g.actsOn(f.object, p, at, end)) &&
		(f.mood != described || !p.inForbiddenList(at)) && (f.kind != urges || g.urges(p, at)) &&
		!p[from:to].has(f.unless) && !p[from:to].has(f.rule.neverWith) &&
		(f.near == nil || f.near.within(p, at-reach, at+reach))
}

// objectReach is how many tokens may lie between a verb and its object.
const objectReach = 10

// actsOn reports whether the verb at [verb, end) has the object.
func (g *grammar) actsOn(object *pattern, p passage, verb, end int) bool {
	from, to := p.item(verb)
	if p.isPassive(verb) || p[verb].inflection == participle {
		if object.within(p, from, verb) {
			return true
		}
		if _, ok := g.pronoun.end(p, from); !ok {
			return false
		}
	} else {
		if at, ok := object.find(p, end, min(to, end+objectReach)); ok {
			return !g.exception.within(p, end, at)
		}
		if _, ok := g.pronoun.end(p, end); !ok {
			return false
		}
	}
	previous, _ := p.sentence(max(from-1, 0))
	at, ok := object.find(p, previous, verb)
	return ok && !p.anyIs(at-6, at, "not never no")
}
