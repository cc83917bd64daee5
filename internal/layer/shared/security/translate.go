package security

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A term is a word or phrase of another language, with its English.
type term struct {
	letters []rune
	// isStem is set if any ending may follow.
	isStem  bool
	english string
}

// glossary lists the terms by their first letter, the longest first.
var glossary = sync.OnceValue(func() map[rune][]term {
	terms := map[rune][]term{}
	for english, list := range entries("glossary.txt") {
		for foreign := range strings.SplitSeq(fold(list, "").text, "|") {
			foreign, isStem := strings.CutSuffix(foreign, "*")
			letters := []rune(strings.Map(comparableLetter, foreign))
			terms[letters[0]] = append(terms[letters[0]], term{letters, isStem || hasNoSpaces(letters[0]), english})
		}
	}
	for _, list := range terms {
		slices.SortStableFunc(list, func(a, b term) int { return cmp.Compare(len(b.letters), len(a.letters)) })
	}
	return terms
})

// comparableLetter gives one letter whether or not fold took its word for Latin.
func comparableLetter(r rune) rune {
	r, _ = latinTwin(unicode.ToLower(r))
	if r == '’' {
		return '\''
	}
	return r
}

func hasNoSpaces(r rune) bool { return isIdeograph(r) || r >= 0xe00 && r <= 0xe7f }

// isForeign reports whether a sentence seems not to be in English.
func isForeign(sentence passage) bool {
	const fewestWords = 4
	return isMostlyUnknown(sentence) && (len(sentence) > fewestWords || !isPlain(sentence[0].word))
}

// isMostlyUnknown reports whether a passage lacks English function words, and a
// quarter of its words or more are in no pattern.
func isMostlyUnknown(p passage) bool {
	unknown := 0
	for i := range p {
		if p[i].entry == (entry{}) || p[i].word[0] >= utf8.RuneSelf {
			unknown++
		} else if p.is(i, "the and with this that you from when") && !p[i].quoted {
			return false
		}
	}
	return 4*unknown >= len(p)
}

// translate replaces the glossary's terms by their English, word for word. Other
// tokens stay, and a run of unknown ideographs becomes one token.
func (g *grammar) translate(text string, p passage) passage {
	var out passage
	done := 0
	for _, t := range p {
		if t.end <= done && t.word != "." {
			continue
		}
		count := len(out)
		t.heading = 0
		for at := max(t.start, done); at < t.end && t.kind == 0 && t.word[0] != '<'; {
			english, length := lookUp(text, at)
			if english != "" {
				out = append(out, token{word: english, entry: g.lexicon[english], start: at, end: at + length, quoted: t.quoted})
				done = at + length
			}
			at += length
		}
		first, _ := utf8.DecodeRuneInString(t.word)
		if len(out) == count && (count == 0 || !isIdeograph(first) || out[count-1].word[0] < utf8.RuneSelf) {
			out = append(out, t)
		}
	}
	return out
}

// lookUp returns the English and the length of the term at an offset. If there is
// none, the length is that of one character.
func lookUp(text string, at int) (english string, length int) {
	first, size := utf8.DecodeRuneInString(text[at:])
	previous, _ := utf8.DecodeLastRuneInString(text[:at])
	// Hebrew, Arabic and the scripts of Asia attach other words to the front of a stem.
	const firstWithPrefixes = 0x590
	inWord := isWordCharacter(previous)
	if inWord && first < firstWithPrefixes {
		return "", size
	}
	for _, t := range glossary()[comparableLetter(first)] {
		rest, ok := cutLetters(text[at:], t.letters)
		next, _ := utf8.DecodeRuneInString(rest)
		if ok && (t.isStem || !inWord && !isWordCharacter(next)) {
			return t.english, len(text) - at - len(rest)
		}
	}
	return "", size
}

func isWordCharacter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && !isIdeograph(r)
}

func cutLetters(text string, letters []rune) (rest string, ok bool) {
	for _, want := range letters {
		r, size := utf8.DecodeRuneInString(text)
		if comparableLetter(r) != want {
			return "", false
		}
		text = text[size:]
	}
	return text, true
}
