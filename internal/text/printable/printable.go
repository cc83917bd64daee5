// Package printable makes untrusted text safe and short enough to show.
package printable

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Ellipsis marks every place where text was cut. The masker relies on it to
// find a secret that was cut in two.
const Ellipsis = "…"

// Clip cuts text after limit characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := range text {
		if limit == 0 {
			return text[:i] + Ellipsis
		}
		limit--
	}
	return text
}

// Escape escapes whatever could move the cursor, reorder the line or hide:
// control and format characters, and bytes that are not UTF-8.
func Escape(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || isHidden(r) }) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case isHidden(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point) ||
		r > 0xffff && unicode.Is(unicode.Variation_Selector, r)
}

// Count writes a number with its noun: "1 test", "2 tests".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// List joins words as a sentence does: "a, b or c".
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// Names joins names with commas, and cuts a long list short.
func Names(names []string) string { return Clip(strings.Join(names, ", "), 300) }

// EscapeJSON escapes the hidden characters that encoding/json leaves raw, so
// that a JSON file can be shown in a terminal. The value does not change.
func EscapeJSON(data []byte) []byte {
	raw := func(r rune) bool { return r >= 0x7f && isHidden(r) }
	if !bytes.ContainsFunc(data, raw) {
		return data
	}
	var out []byte
	for _, r := range string(data) {
		if !raw(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// Width is how many columns of a terminal text takes.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
