package ground

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// A Kind is a kind of claim.
type Kind string

// The kinds of claim.
const (
	ID     Kind = "id"
	Number Kind = "number"
	Name   Kind = "name"
)

// A Claim is something in an answer that had to come from somewhere.
type Claim struct {
	Kind     Kind
	Text     string
	Grounded bool
}

var (
	// commands and their options are the model's own advice.
	commands = lazy.Regexp("(?s)```(?:sh|bash|shell|console|sql|python|js|go)\\b.*?```|`\\w[\\w-]* [^`\n]*[-|=*][^`\n]*`")
	// notStated is the part of a sentence that asks, advises, supposes, denies or gives an example.
	notStated = lazy.Regexp(`(?i)(?:\b(?:if|unless|might|may be|maybe|perhaps|probably|typically|usually|often|generally|try|consider|recommend|looks? like|such as|for example|e\.g` +
		`|(?:you|we) (?:can|could|should))\b|\(like\b|^to \w[^,]*,).*|.*\bwould\b.*|[^;—]*\?\W*$|\b(?:no|without|(?:not|n't) (?:find|see|have)(?: an?y?)?) ["']?[\w./-]+`)
	inlineMarker = lazy.Regexp(`\(\d\)`)
	// offer starts advice that may hand the user a reference, unless it gives an example.
	offer     = lazy.Regexp(`(?i)^you (?:can|could|should)\b`)
	example   = lazy.Regexp(`(?i)\b(?:like|such as|for example|e\.g|say)\b`)
	reference = lazy.Regexp(`(?i)[\w.+-]+@[a-z][\w.-]*\w|\b[\w-]*[a-z][_-]?\d{4,}[\w-]*`)
)

// referencesIn keeps, of a clause that states nothing, the addresses and long ids that it tells the user to use.
func referencesIn(clause string) string {
	if !offer().MatchString(clause) || example().MatchString(clause) {
		return blank(clause)
	}
	return "\x00" + strings.Join(reference().FindAllString(clause, -1), "\x00")
}

// bullet replaces the marker of each list item.
const bullet = "•"

// Check returns each claim of an answer once, in order.
func (e *Evidence) Check(answer string) []Claim {
	answer = listMarker().ReplaceAllString(markup.Replace(commands().ReplaceAllString(answer, "")), bullet)
	var claims []Claim
	figures, names := e.newFigureChecker(answer), e.newNameChecker(answer)
	usesResults := e.UsesResults(answer)
	for i, sentence := range prose.Sentences(title().ReplaceAllString(answer, "$1 ")) {
		sentence = notStated().ReplaceAllStringFunc(inlineMarker().ReplaceAllString(sentence, ""), referencesIn)
		// An answer that has nothing of the results offers whatever it says in their place.
		standsIn := !usesResults && len(figures.worked) == 0
		isAboutResults := sync.OnceValue(func() bool { return standsIn || pronoun().MatchString(sentence) || e.UsesResults(sentence) })
		ids, rest := e.checkIDs(sentence, standsIn, i == 0)
		for _, claim := range slices.Concat(ids, figures.check(rest, isAboutResults), names.check(rest, standsIn || i == 0)) {
			if !slices.Contains(claims, claim) {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

var (
	pronoun = lazy.Regexp(`(?i)^(?:its?|they|their|your|there)\b`)
	// term is a token such as Q3, IPv6 or SHA-256, which is more often a common term than an id.
	term = lazy.Regexp(`(?i)^(?:[a-z]+\d|[a-z]\d{1,2}[a-z]|(?:sha|utf|iso|rfc|rsa|aes|base|int|float|arm|amd|x)-?\d+)$`)
	// generated is an id that nobody knows by heart, unlike ES2019, t3.large or package.json.
	generated = lazy.Regexp(`[@_]|-.*\d{2}|(?:\d.*){5}|^[\da-f]{6,}$`)
	letter    = lazy.Regexp(`\pL`)
	lastWord  = lazy.Regexp(`(\pL{4,})(?: is| by| via| with|:)? ?$`)
)

// endsInOwnNoun reports whether the last word of a text is the conversation's own, as in "invoice 7".
func (e *Evidence) endsInOwnNoun(text string) bool {
	noun := lastWord().FindStringSubmatch(text)
	return noun != nil && (e.records[stem(noun[1])] || containsWhole(e.told.String(), fold(noun[1])))
}

// shapeOf is the same for NH107 and JL1, and for two files of one type.
func shapeOf(id string) string {
	return cmp.Or(fileName().FindString(id), digits().ReplaceAllString(letter().ReplaceAllString(id, "a"), "0"))
}

// checkIDs also returns the sentence without its ids, dates and times.
func (e *Evidence) checkIDs(sentence string, standsIn, isFirst bool) (claims []Claim, rest string) {
	rest = withoutDates(sentence)
	for _, at := range token().FindAllStringIndex(rest, -1) {
		t, isHandle := rest[at[0]:at[1]], strings.HasSuffix(" "+rest[:at[0]], " @")
		if !isID(t) && !isHandle {
			continue
		}
		isData := standsIn || isHandle || isFirst && fileName().MatchString(t) || generated().MatchString(t) || e.shapes[shapeOf(t)] || e.endsInOwnNoun(rest[:at[0]])
		if grounded := e.knowsID(t); grounded || isData && !term().MatchString(t) {
			claims = append(claims, Claim{ID, t, grounded})
		}
		rest = rest[:at[0]] + blank(t) + rest[at[1]:]
	}
	return claims, rest
}

// withoutDates blanks dates and times, but not those within an id: 5d6d may start a UUID.
func withoutDates(text string) string {
	const minIDRest = 8
	undated := []byte(dateOrTime().ReplaceAllStringFunc(text, blank))
	for _, at := range token().FindAllStringIndex(text, -1) {
		t, rest := text[at[0]:at[1]], strings.ReplaceAll(string(undated[at[0]:at[1]]), "\x00", "")
		if len(rest) >= minIDRest || strings.Contains(t, "_") {
			copy(undated[at[0]:], t)
		}
	}
	return string(undated)
}

var (
	hash = lazy.Regexp(`^[0-9a-f]{6,}$`)
	// joined splits what an answer may have put together: pkg@1.2, Issue-42, ord_1001-1003, LH441.
	joined = lazy.Regexp(`^(.+?)(@v?|-v|-|)(\d[\d.]*)$`)
)

// minPart is the length of the groups in which a long id, such as an IBAN or a card's number, is written.
const minPart = 4

func (e *Evidence) knowsID(id string) bool {
	id = fold(id)
	told, bare := e.told.String(), strings.TrimPrefix(id, "v")
	known := func(part string) bool { return containsWhole(told, part) || containsWhole(e.background.String(), part) }
	parts := joined().FindStringSubmatch(id)
	return known(id) || known(strings.TrimSuffix(bare, ".x")) || known("v"+id) || e.Told(id) ||
		(hash().MatchString(id) || len(id) == minPart && !strings.ContainsAny(id, "-_.")) && strings.Contains(told, id) || !word().MatchString(id) && len(id) > 9 && strings.Contains(told, Squeeze(id)) ||
		parts != nil && (known(parts[1]) || parts[2] != "" && len(parts[3]) > 2) && (known(parts[3]) || known("v"+parts[3])) ||
		slices.ContainsFunc(numbersIn(id), func(f figure) bool { return f.text == id && slices.Contains(e.numbers, f.value) })
}
