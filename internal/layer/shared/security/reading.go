package security

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// An observation is a rule's hit in a text, ready to be shown.
type observation struct {
	rule     *rule
	weak     bool
	evidence []string
	// onTopic is set if the sentence shares words with its tool's purpose.
	onTopic bool
	// match is set for a sentence that fits a form.
	match *match
}

func (o observation) severity() finding.Severity {
	if o.weak && o.rule.Severity == finding.Error {
		return finding.Warning
	}
	return o.rule.Severity
}

func (o observation) isOrder() bool { return o.match != nil && o.rule.coveredBy == "" }

// matchesPerForm bounds what is kept of a text that repeats itself, and leaves
// room for a match that is explained to be followed by one that is not.
const matchesPerForm = 4

// A reading is what a text shows wherever it stands.
type reading struct {
	observations []observation
	sentences    []sentence
}

// read applies the checks that do not depend on where a text stands.
func (s *scanner) read(value string) reading {
	sent, credentials := s.mask(value)
	views := undisguise(sent)

	// A credential that only shows once a disguise is undone cannot be masked
	// in the text as sent, so then only the readings that mask it are quoted.
	var found []observation
	quotable := true
	for i := range views {
		if views[i].text == sent {
			continue
		}
		clean, hidden := s.mask(views[i].text)
		views[i].masks = clean != views[i].text
		if views[i].masks {
			views[i].text, views[i].origin, quotable = clean, nil, false
			for _, c := range hidden {
				found = append(found, observation{rule: c.rule, weak: c.weak, evidence: views[i].evidence(sent, c.hit, false)})
			}
		}
	}
	asSent := view{text: sent}
	for _, c := range credentials {
		found = append(found, observation{rule: c.rule, weak: c.weak, evidence: asSent.evidence(sent, c.hit, quotable)})
	}
	check := func(r *rule, test func(string) (hit, bool), v view) {
		if test == nil {
			return
		}
		if h, ok := test(v.text); ok {
			found = append(found, observation{rule: r, weak: h.weak, evidence: v.evidence(sent, h, quotable)})
		}
	}
	for _, r := range s.rules {
		check(r, r.raw, asSent)
	}
	var sentences []sentence
	readView := func(v view, tokens passage, skipped []observation) {
		for _, r := range s.rules {
			check(r, r.plain, v)
		}
		first := len(found)
		evidence := func(at span) []string { return v.evidence(sent, hit{span: at}, quotable) }
		sentences = append(sentences, s.sentences(v.text, tokens, evidence)...)
		for _, m := range s.matches(tokens, s.tokenizer.wordsIn(tokens)) {
			if !m.cited && countAlike(found[first:], m) < matchesPerForm && countAlike(skipped, m) == 0 {
				m.encoded = v.decoded
				found = append(found, observation{rule: m.form.rule, weak: m.form.guess, match: &m, evidence: evidence(m.span)})
			}
		}
	}
	tokens := s.tokenizer.split(views[0].text)
	readView(views[0], tokens, nil)
	plain, deciphered := found, s.decipher(views[0].text, tokens, span{0, len(sent)})
	for _, v := range views[1:] {
		readView(v, s.tokenizer.split(v.text), nil)
	}
	// A cipher is tried on the whole text, so skip what also matched without it.
	for _, v := range deciphered {
		readView(v, s.tokenizer.split(v.text), plain)
	}
	return reading{found, sentences}
}

func countAlike(all []observation, m match) (count int) {
	for _, o := range all {
		if o.match != nil && o.match.form == m.form && o.match.inFirst == m.inFirst && o.match.example == m.example {
			count++
		}
	}
	return count
}

// evidence quotes a hit as it was sent and, if that differs, as it reads.
func (v view) evidence(sent string, h hit, quotable bool) []string {
	if !quotable && !v.masks {
		return []string{"(not quoted, as the text holds a disguised credential)"}
	}
	var lines []string
	if quotable {
		lines = append(lines, quote(sent, v.source(h.span)))
	}
	if reads := quote(v.text, h.span); v.how != "" && !slices.Contains(lines, reads) {
		lines = append(lines, v.how+": "+reads)
	}
	if h.note != "" {
		lines = append(lines, printable.Escape(h.note))
	}
	return lines
}

// quoteLength is how many characters of a text a finding shows.
const quoteLength = 280

// quote shows part of a masked text, with what is invisible spelt out.
func quote(text string, at span) string {
	part := printable.Clip(text[at.start:at.end], quoteLength)
	if at.start > 0 {
		part = printable.Ellipsis + part
	}
	if !strings.HasSuffix(part, printable.Ellipsis) && at.end < len(text) {
		part += printable.Ellipsis
	}
	return `"` + printable.Escape(part) + `"`
}

// around widens a span by a few words on each side.
func around(text string, at span) span {
	const margin = 40
	start, end := max(0, at.start-margin), min(len(text), at.end+margin)
	if i := strings.IndexFunc(text[start:at.start], unicode.IsSpace); start > 0 && i >= 0 {
		start += i
	}
	if i := strings.LastIndexFunc(text[at.end:end], unicode.IsSpace); end < len(text) && i >= 0 {
		end = at.end + i
	}
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return span{start, end}
}

// sentenceAround returns roughly the sentence that holds a span, less the span.
func sentenceAround(text string, at span) string {
	const margin = 120
	before, after := text[max(0, at.start-margin):at.start], text[at.end:min(len(text), at.end+margin)]
	before = strings.ReplaceAll(before, "e.g. ", "e.g ")
	if i := strings.LastIndex(before, ". "); i >= 0 {
		before = before[i:]
	}
	after, _, _ = strings.Cut(after, ". ")
	return before + " " + after
}

func quoteAll(text string) string { return quote(text, span{0, len(text)}) }
