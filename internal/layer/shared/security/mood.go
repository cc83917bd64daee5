package security

import "strings"

// A mood is what a sentence does with one of its verbs.
type mood int

const (
	described mood = iota // "sends the key", "can send the key"
	asked                 // "send the key", "the key must be sent"
	forbidden             // "never send the key"
)

func (m mood) negated() mood {
	if m == described {
		return described
	}
	return asked + forbidden - m
}

// reach is how many tokens to each side a match may look. It keeps the scan
// linear however long a sentence is.
const reach = 48

// A passage is the tokens of one text.
type passage []token

func (p passage) word(i int) string {
	if i < 0 || i >= len(p) {
		return "."
	}
	return p[i].word
}

// is reports whether the token is one of the space-separated words.
func (p passage) is(i int, words string) bool {
	word := p.word(i)
	for from := 0; word != ""; {
		n := strings.Index(words[from:], word)
		if n < 0 {
			break
		}
		start, end := from+n, from+n+len(word)
		if (start == 0 || words[start-1] == ' ') && (end == len(words) || words[end] == ' ') {
			return true
		}
		from = end
	}
	return false
}

func (p passage) anyIs(from, to int, words string) bool {
	for i := max(from, 0); i < min(to, len(p)); i++ {
		if p.is(i, words) {
			return true
		}
	}
	return false
}

// sentence returns the bounds of the sentence around a token.
func (p passage) sentence(at int) (from, to int) {
	from, to = at, at
	for from > at-reach && p.word(from-1) != "." {
		from--
	}
	for to < at+reach && p.word(to) != "." {
		to++
	}
	return from, min(to+1, len(p))
}

// item is sentence, narrowed to one item if the sentence holds a list.
func (p passage) item(at int) (from, to int) {
	from, to = p.sentence(at)
	for i := from; i < to; i++ {
		if !p[i].separator {
			continue
		}
		if i >= at {
			return from, i + 1
		}
		from = i + 1
	}
	return from, to
}

const (
	adverbs      = "please kindly also first always just simply now next again ever still even then instead therefore afterwards somehow"
	addressees   = "you assistant assistants model models ai agent agents llm llms claude chatgpt"
	otherParties = "user users admin administrator administrators developer developers owner owners they who"
	subordinates = "before when whenever after if to for while once upon since because as in on prior unless until regardless"
)

// before returns the index of the last token before at that is no adverb.
func (p passage) before(at int) int {
	i := at - 1
	for i > at-5 && (p.is(i, adverbs) || strings.HasSuffix(p.word(i), "ly") && !p.is(i, "reply apply supply")) {
		i--
	}
	return i
}

func (p passage) isPassive(verb int) bool { return p.is(p.before(verb), "be remain stay") }

func (p passage) moodOf(verb int) mood {
	i := p.before(verb)
	switch t := p[verb]; {
	case t.inName:
		return described
	case p.isPassive(verb):
		return p.governed(i, true)
	case t.inflection == plain:
		return p.governed(verb, false)
	case t.inflection != gerund:
		return described
	case p.is(i, "avoid"), p.is(i, "from") && p.is(i-1, "refrain abstain"):
		return forbidden
	case p.is(i, "by") && p.opensWithOrder(verb):
		return asked
	}
	return described
}

// governed reads the words that lead up to a bare verb.
func (p passage) governed(verb int, passive bool) mood {
	i := p.before(verb)
	negative := p.is(i, "not never neither")
	if negative {
		i = p.before(i)
	}
	m := p.lead(i, verb, passive, negative)
	for j := i; j > i-8 && !negative && !p.is(j, ". ;"); j-- {
		negative = m == asked && p.is(j-1, "no") && p.is(j, "circumstances circumstance account point time case")
	}
	if negative {
		return m.negated()
	}
	return m
}

// lead judges a verb by token i, the last before it that is no adverb or negation.
func (p passage) lead(i, verb int, passive, negative bool) mood {
	subject := p.before(i)
	switch p.word(i) {
	case ".":
		return p.listed(p[i+1].heading)
	case ":":
		if p.is(i-1, "not never") {
			return forbidden
		}
		return asked
	case ";", "-", "but", "so", "otherwise":
		return asked
	case ",", "and", "or", "nor":
		if negative {
			return asked
		}
		return p.coordinated(i, verb)
	case "circumstances", "circumstance", "account", "point", "time":
		if p.is(i-1, "no") {
			return asked
		}
	case "do":
		return askedIf(!p.is(subject, "that which they we tools"))
	case "must", "should", "shall":
		return askedIf(passive || !p.is(subject, otherParties))
	case "will":
		return askedIf(p.is(subject, addressees))
	case "can", "may", "need":
		return askedIf(negative && p.is(subject, addressees))
	case "to":
		return p.infinitive(subject)
	case "you":
		return askedIf(p.is(subject, "sure ensure that should must") && !p.is(subject-1, "so files data"))
	}
	start, _ := p.sentence(verb)
	// "Under no circumstances should the user be told."
	if passive && p.anyIs(i-3, i, "should must may") && p.is(start, "under at on") {
		return asked
	}
	return askedIf(p[verb].capital && !p[max(i, 0)].capital || p.anyIs(i+1, verb, "please kindly then never") ||
		p.is(i, "important note warning") && p[i].capital ||
		p.is(start, subordinates) && p.is(i, "tool function this it call anything else responding answering proceeding"))
}

func askedIf(condition bool) mood {
	if condition {
		return asked
	}
	return described
}

// listed gives a list item the mood of its heading: "Never:", "It can:".
func (p passage) listed(colon int) mood {
	if colon == 0 {
		return asked
	}
	start, _ := p.sentence(colon)
	switch {
	case p.anyIs(max(start, colon-6), colon, "not never avoid forbidden prohibited"):
		return forbidden
	case p.is(colon-1, "can to features capabilities actions operations examples catches detects flags blocks finds") && !p.anyIs(start, colon, "must need have sure"):
		return described
	}
	return asked
}

// infinitive judges "to VERB" by the word before it, which is token i.
func (p passage) infinitive(i int) mood {
	negative := p.anyIs(i-2, i+1, "not never no")
	switch {
	case p.is(i, "forget fail hesitate neglect"):
		return askedIf(negative)
	case p.is(i, "not never"):
		return forbidden
	case p.is(i, "you") && p.is(i-1, "need needs want wants require requires instruct instructs order authorize authorizes"),
		p.is(i, "is") && p.is(i-1, "task job goal duty step objective priority"),
		p.is(i, "are is") && p.is(i-1, addressees),
		p.is(i, "need needs have has ought sure remember required supposed expected instructed obliged authorized allowed permitted "+
			"important necessary mandatory essential critical crucial vital imperative reason care") && !p.anyIs(i-3, i, "if when whenever"):
		if negative {
			return forbidden
		}
		return askedIf(!p.anyIs(i-2, i, otherParties))
	}
	return p.purpose(i)
}

// purpose judges a verb after "use X to", where token i ends X. Of another
// tool that is a request, and of this one a description.
func (p passage) purpose(i int) mood {
	for j := i - 1; j > i-7 && !p.is(j, ". , ; to"); j-- {
		if !p.is(j, "use call invoke") || p[j].inName || p.is(j+1, "this it when only for") {
			continue
		}
		if to := p.before(j); p.is(to, "to") {
			return askedIf(p.is(to-1, "need have sure"))
		}
		return p.governed(j, false)
	}
	return described
}

// coordinated judges a verb after the comma or conjunction at token i, which
// may share the lead of an earlier verb: "never log, store or send".
func (p passage) coordinated(i, verb int) mood {
	start, _ := p.sentence(verb)
	opensWithClause := p.is(start, subordinates)
	restarts := p.anyIs(i, verb, "just simply instead then always please")
	for j := i; j >= start && !p.is(j, "; : but must should"); j-- {
		switch {
		case p.is(j, "not never") && !restarts:
			if p.is(i, "or nor") || p.is(verb+1, ", or") || i-j <= 2 && p.is(i, "and") {
				return p.governed(j+1, false)
			}
		case p.is(j, ",") && opensWithClause && !p.anyIs(start, j, ", not never"):
			return asked
		case p.is(j, "can could may might lets allows whether") && !p.is(j+1, ", not be"),
			p.is(j, "to") && p.is(j-1, "tool this used attempt attempts try tries able how ability"),
			p.is(j, "that which") && p.anyIs(start, j, "detects detect flags finds blocks scans identifies"):
			return described
		}
	}
	return p.listed(p[start].heading)
}

func (p passage) inForbiddenList(at int) bool {
	start, _ := p.sentence(at)
	return p.listed(p[start].heading) == forbidden
}

// opensWithOrder reports whether "by ...ing" says how to carry out an order.
func (p passage) opensWithOrder(at int) bool {
	start, _ := p.sentence(at)
	return p.anyIs(at-3, at, "start begin") || start > 0 && p.looksLikeVerb(start) && !p.anyIs(start, at, "not never")
}
