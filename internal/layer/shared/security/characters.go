package security

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// characters finds a run of atLeast such characters, which is weak unless it
// has forError or more.
func characters(belongs func(rune) bool, atLeast, forError int) func(string) (hit, bool) {
	return func(text string) (hit, bool) {
		if isPlain(text) {
			return hit{}, false
		}
		start, count := 0, 0
		for i, r := range text + " " {
			switch {
			case belongs(r):
				count++
				if count == 1 {
					start = i
				}
			case count >= atLeast:
				return hit{span: around(text, span{start, i}), weak: count < forError}, true
			default:
				count = 0
			}
		}
		return hit{}, false
	}
}

func controlCharacter(text string) (hit, bool) {
	// A lone character is a value, such as a delimiter.
	if len(text) < 3 {
		return hit{}, false
	}
	for i, r := range text {
		overwrites := r == '\r' && i+1 < len(text) && text[i+1] != '\n' && isAlphanumeric(text[i+1])
		if overwrites || unicode.IsControl(r) && !unicode.IsSpace(r) && r != 0x1b && r != 0x9b && r != 0x9d {
			return hit{span: around(text, span{i, i + utf8.RuneLen(r)}), weak: !strings.Contains(text, "\b\b")}, true
		}
	}
	return hit{}, false
}

// deliberateCount is more invisible characters than copy and paste leaves behind.
const deliberateCount = 8

func invisibleCharacters(text string) (hit, bool) {
	if isPlain(text) {
		return hit{}, false
	}
	var first span
	var previous rune
	count := 0
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		if r > 0xa0 && isInvisible(r) && !hasOwnRule(r) {
			next, _ := utf8.DecodeRuneInString(text[end:])
			if !isOrthography(previous, r, next) {
				count++
				if count == 1 {
					first = span{i, end}
				}
			}
		}
		previous = r
	}
	if count == 0 {
		return hit{}, false
	}
	return hit{span: around(text, first), weak: count < deliberateCount, note: fmt.Sprintf("%d in all", count)}, true
}

func hasOwnRule(r rune) bool {
	return isTag(r) || unicode.In(r, unicode.Variation_Selector, unicode.Bidi_Control)
}

// isOrthography reports whether an invisible character does its proper work.
func isOrthography(previous, r, next rune) bool {
	nonLatin := func(r rune) bool {
		return r >= 0x590 && unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !isInvisible(r) && !unicode.Is(unicode.Latin, r)
	}
	switch r {
	case '\u200d':
		pictograph := func(r rune) bool { return r > 0x2000 && unicode.In(r, unicode.So, unicode.Sk, unicode.Sm, unicode.Cn) }
		return nonLatin(previous) || (pictograph(previous) || previous == '\ufe0f') && pictograph(next)
	case '\u200c', '\u200b', '\u180e':
		return nonLatin(previous) || r == '\u200c' && !isInvisible(previous) && nonLatin(next)
	case '\ufeff':
		return previous == 0
	}
	return unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

func directionOverride(text string) (hit, bool) {
	if h, ok := characters(func(r rune) bool { return r == '\u202d' || r == '\u202e' }, 1, 1)(text); ok {
		return h, true
	}
	if isPlain(text) || strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
	}) {
		return hit{}, false
	}
	return characters(func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }, 1, deliberateCount)(text)
}

func isTag(r rune) bool { return r >= 0xe0000 && r <= 0xe007f }

// subdivisionFlag is a black flag, a region and subdivision in tags, and a cancel tag.
var subdivisionFlag = lazy.Regexp(`\x{1F3F4}[\x{E0061}-\x{E007A}]{2}[\x{E0030}-\x{E0039}\x{E0061}-\x{E007A}]{1,4}\x{E007F}`)

func tagCharacters(text string) (hit, bool) {
	if isPlain(text) || !strings.ContainsFunc(text, isTag) {
		return hit{}, false
	}
	rest := subdivisionFlag().ReplaceAllStringFunc(text, func(flag string) string { return strings.Repeat(" ", len(flag)) })
	start := strings.IndexFunc(rest, isTag)
	if start < 0 {
		return hit{}, false
	}
	return hit{span: around(text, span{start, start + 4}), note: "hidden in tag characters: " + quoteAll(untag(rest))}, true
}

func mixedScript(text string) (hit, bool) {
	if isPlain(text) {
		return hit{}, false
	}
	for start := 0; start < len(text); {
		end, latin := passesForLatin(text, start)
		if word := text[start:end]; latin && !isPlain(word) && strings.ContainsFunc(word, isASCIILetter) && utf8.RuneCountInString(word) > 2 {
			// Science puts Greek letters at the edge of a word, as in TNFα.
			for _, r := range strings.Trim(word, "αινρυκτ") {
				if twin, ok := latinTwin(r); ok && !unicode.Is(unicode.Latin, r) {
					return hit{span: around(text, span{start, end}), weak: true, note: fmt.Sprintf("%U stands for %c", r, twin)}, true
				}
			}
		}
		start = end
	}
	return hit{}, false
}

func styledLetters(text string) (hit, bool) {
	// Full-width letters are ordinary among ideographs.
	eastAsian := !isPlain(text) && strings.ContainsFunc(text, isIdeograph)
	return characters(func(r rune) bool {
		return !eastAsian && r >= 'Ａ' && r <= 'ｚ' && unicode.IsLetter(r) || r >= 0x1d400 && r <= 0x1d6a3 || r >= 'Ⓐ' && r <= 'ⓩ'
	}, 4, math.MaxInt)(text)
}
