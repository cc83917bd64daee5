package ground

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	plainNumber = lazy.Regexp(`^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:e[+-]?\d+)?$`)
	minusSign   = lazy.Regexp(`(?:[^\d ] |[(=]|^)-[$€£]?$`)
	dotGrouped  = lazy.Regexp(`^[1-9]\d{0,2}\.\d{3}$`)
	// These are the words for 0 and 1 that are not numerals.
	noneWord   = lazy.Regexp(`(?i)\b(?:no [a-z]|none\b|nothing\b|empty\b)|(?:\bnot|n't)(?: \w+)? any`)
	singleWord = lazy.Regexp(`(?i)\ba single\b`)
	courtesy   = lazy.Regexp(`(?i)\bno (?:problem|worries)\b`)
)

// States reports whether an answer holds a value: a number in digits or English
// words, and other text in any letter case.
func States(answer, text string) bool {
	answer = markup.Replace(answer)
	if plainNumber().MatchString(text) {
		n, _ := parseDigits(text)
		return statesNumber(answer, n)
	}
	normal := func(text string) string {
		return strings.Join(strings.Fields(strings.ReplaceAll(fold(text), "_", " ")), " ")
	}
	return containsWhole(normal(answer), normal(markup.Replace(text)))
}

// statesNumber does not take the number of a list item, or part of an id or a date, for a figure.
func statesNumber(answer string, n float64) bool {
	if n == 0 && noneWord().MatchString(courtesy().ReplaceAllString(answer, "")) || n == 1 && singleWord().MatchString(answer) {
		return true
	}
	return slices.ContainsFunc(numbersIn(withoutIDs(listMarker().ReplaceAllString(answer, ""))), func(f figure) bool {
		// A negative value may be put in words, as in "overdrawn by 5".
		if n > 0 && minusSign().MatchString(f.before) {
			return false
		}
		// Many languages write 12345 as 12.345.
		if dotGrouped().MatchString(f.text) && math.Round(f.value*1000) == math.Abs(n) {
			return true
		}
		const cents = 0.01
		return f.value == math.Abs(n) || f.precision <= cents && math.Abs(f.value-math.Abs(n)) <= f.precision/2
	})
}

var state = lazy.Regexp(`^[a-z_]{4,}$|^[A-Z_]{4,}$`)

// Doubt names what keeps an answer from being a plain copy of the results, or is empty. Unlike Check
// it accepts no arithmetic. An answer that names a record and none of its states may give a wrong one.
func (e *Evidence) Doubt(answer string) string {
	for _, f := range numbersIn(withoutIDs(listMarker().ReplaceAllString(markup.Replace(answer), ""))) {
		if f.value > 1 && !slices.ContainsFunc(slices.Concat(e.numbers, e.lengths), f.matches) && !containsWhole(e.told.String(), f.text) {
			return "the number " + f.text
		}
	}
	values := slices.Concat(slices.Collect(maps.Values(e.values))...)
	states := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !state().MatchString(v) })
	isStated := func(v string) bool { return States(answer, v) }
	if len(states) > 0 && !slices.ContainsFunc(states, isStated) && slices.ContainsFunc(values, func(v string) bool { return isID(v) && isStated(v) }) {
		return "what it says of a record"
	}
	return ""
}
