package security

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// A wordID numbers a word that some pattern uses. Zero is any other word.
type wordID uint16

type wordSet []uint64

func (s *wordSet) grow(size int) {
	if size > len(*s) {
		*s = append(*s, make(wordSet, size-len(*s))...)
	}
}

func (s *wordSet) add(id wordID) {
	s.grow(int(id/64) + 1)
	(*s)[id/64] |= 1 << (id % 64)
}

func (s *wordSet) addAll(other wordSet) {
	s.grow(len(other))
	for i, set := range other {
		(*s)[i] |= set
	}
}

func (s wordSet) holds(id wordID) bool {
	return int(id/64) < len(s) && s[id/64]&(1<<(id%64)) != 0
}

func (s wordSet) all() iter.Seq[wordID] {
	return func(yield func(wordID) bool) {
		for i, set := range s {
			for ; set != 0; set &= set - 1 {
				if !yield(wordID(i*64 + bits.TrailingZeros64(set))) {
					return
				}
			}
		}
	}
}

func (s wordSet) has(t *token) bool {
	return s.holds(t.exact) || s.holds(t.lemma) || s.holds(t.kind)
}

func (s wordSet) meets(other wordSet) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

type inflection uint8

const (
	plain inflection = iota
	thirdPerson
	participle
	gerund
)

// An entry is what a spelling stands for: itself, the word that it is an
// inflection of, or both.
type entry struct {
	exact, lemma wordID
	inflection   inflection
}

type lexicon map[string]entry

func (l lexicon) intern(word string) wordID {
	if _, ok := l[word]; !ok {
		l[word] = entry{exact: wordID(len(l) + 1)}
	}
	return l[word].exact
}

// inflect adds the inflections of every word. No word may be interned later.
func (l lexicon) inflect(irregular string) {
	link := func(spelling, word string, how inflection) {
		if e := l[spelling]; e.lemma == 0 {
			l[spelling] = entry{exact: e.exact, lemma: l[word].exact, inflection: how}
		}
	}
	// "noted" is no form of "not", nor "feed" of "fee".
	words := slices.DeleteFunc(slices.Sorted(maps.Keys(l)), func(word string) bool {
		return len(word) < 3 || slices.Contains([]string{"not", "the", "new", "her", "for", "all", "can", "but", "our", "your", "fee", "pas"}, word)
	})
	// Plain endings come first, so that "passed" is from "pass" and not "passe".
	for _, word := range words {
		link(word+"s", word, thirdPerson)
		link(word+"ing", word, gerund)
		link(word+"ed", word, participle)
		if endsWithAny(word, "s", "x", "h", "o") {
			link(word+"es", word, thirdPerson)
		}
	}
	for _, word := range words {
		switch stem, last := word[:len(word)-1], word[len(word)-1:]; {
		case last == "e" && word != "see":
			link(word+"d", word, participle)
			link(stem+"ing", word, gerund)
		case last == "y":
			link(stem+"ies", word, thirdPerson)
			link(stem+"ied", word, participle)
		default:
			link(word+last+"ed", word, participle)
			link(word+last+"ing", word, gerund)
		}
	}
	for pair := range strings.SplitSeq(irregular, "|") {
		word, spelling, _ := strings.Cut(pair, " ")
		link(spelling, word, participle)
	}
}
