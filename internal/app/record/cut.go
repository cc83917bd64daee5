package record

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	// label matches up to three plain words at the end of a text, with the marks after them.
	label = lazy.Regexp(`(?:\b\pL+ ){0,2}\b\pL+[^\pL\pN]{1,6}$|^[^\pL\pN]{1,6}$`)
	// idLabel matches the words that make an id of a small number.
	idLabel = lazy.Regexp(`(?i)(#|(\b|_)(id|` + handleWords + `)\W+(is\W+)?|\b(created|added|inserted|opened|started|new)\s+\pL+\W+)$`)
)

// indexWord finds a value in a text where it is no part of a longer word or number.
func indexWord(text, value string) int {
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for from := 0; ; from++ {
		at := strings.Index(text[from:], value)
		if at < 0 {
			return -1
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(value):])
		if !isInWord(before) && !isInWord(after) {
			return from
		}
	}
}

// cut returns an expression that takes a value out of a text, by the words before
// it and the mark after it, or "" if it is not there.
func cut(within leaf, value string, distinct bool) string {
	const margin = 60
	text := within.text
	at := indexWord(text, value)
	if at < 0 {
		return ""
	}
	before, after := text[max(0, at-margin):at], text[at+len(value):]
	if !distinct && at+len(after) > 0 && !idLabel().MatchString(before) {
		return ""
	}
	expression := within.path
	if at > 0 {
		lead := label().FindString(before)
		if lead == "" {
			last, _ := utf8.DecodeLastRuneInString(before)
			lead = string(last)
		}
		if strings.Contains(value, lead) {
			return ""
		}
		expression = fmt.Sprintf("split(%s, %s)[%d]", expression, strconv.Quote(lead), strings.Count(text[:at], lead))
		after, _, _ = strings.Cut(after, lead)
	}
	if after == "" {
		return expression
	}
	// The mark may be in the value too, as a full stop is in a token.
	next, _ := utf8.DecodeRuneInString(after)
	mark := strconv.Quote(string(next))
	if n := strings.Count(value, string(next)); n > 0 {
		return fmt.Sprintf("join(split(%s, %s)[:%d], %s)", expression, mark, n+1, mark)
	}
	return fmt.Sprintf("split(%s, %s)[0]", expression, mark)
}
