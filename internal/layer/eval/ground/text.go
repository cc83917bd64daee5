package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const month = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`

var (
	word   = lazy.Regexp(`\pL+`)
	digits = lazy.Regexp(`\d+`)
	token  = lazy.Regexp(`[A-Za-z0-9]+(?:(?:[-.@+]|_+)[A-Za-z0-9]+)*`)
	// dateOrTime can be written in too many forms and zones to be checked.
	dateOrTime = lazy.Regexp(`(?i)\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?\b` +
		`|\b\d{1,4}[/-]\d{1,2}[/-]\d{2,4}\b|\b\d{1,2}\.\d{1,2}\.\d{4}\b` +
		`|\b\d{1,2}(?:st|nd|rd|th)?(?: of |[ -])` + month + `(?:,?[ -]\d{4}\b)?` +
		`|\b` + month + ` \d{1,2}(?:st|nd|rd|th)?\b(?:(?:[-–]| and | to )\d{1,2}(?:st|nd|rd|th)?\b)*(?:,? \d{4}\b)?|\b` + month + `,? \d{4}\b` +
		`|\b\d{1,2}h\d\d\b|\b\d+[dhms](?: ?\d+[dhms]){1,3}\b|\b\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?|\b\d{1,2} ?(?:[ap]\.?m|o'clock)\b|\b(?:utc|gmt)[+-]\d+|\bP(?:\d+D)?T(?:[\d.]+[HMS])+\b`)
	// quantity is a number with a unit, a currency or a word joined to it, or a range.
	quantity = lazy.Regexp(`(?i)^(?:\d+(?:[.-]\d+)*[a-z]{0,4}(?:-[a-z]{2,})*(?:-\d)?|(?:x|usd|eur|gbp|top-)\d+(?:\.\d+)?|\d+x\d+)$`)
	fileName = lazy.Regexp(`(?i)\.(txt|md|json|ya?ml|csv|pdf|png|jpe?g|docx?|xlsx?|log|go|py|ts|html|zip|sql)$`)
	markup   = strings.NewReplacer(`\_`, "_", `\-`, "-", "*", "", "`", "", "’", "'", "\u2011", "-", "\u2212", "-", "\u00a0", " ", "\u202f", " ")
	// listMarker is the bullet or number of an item, or the number of a table's row.
	listMarker = lazy.Regexp(`(?m)^[ \t#]*(?:[-+•]|\(?\d{1,3}[.)]|\| *\d{1,3} *\|) +|^ `)
)

// blank replaces text that has been dealt with, and keeps its length.
func blank(text string) string { return strings.Repeat("\x00", len(text)) }

// isID reports whether a token can only be copied, and not worked out.
func isID(t string) bool {
	return strings.Contains(t, "@") || fileName().MatchString(t) ||
		digits().MatchString(t) && (word().MatchString(t) && !quantity().MatchString(t) || strings.Count(t, ".") > 1)
}

// Squeeze leaves the letters and digits of a text, in lower case.
func Squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, fold(text))
}

// fold drops letter case and the accents of Latin letters.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// stem also makes one word of "cancelled" and "canceled".
func stem(w string) string { return strings.ReplaceAll(prose.Stem(fold(w)), "ll", "l") }

// containsWhole reports whether part is in text, and not within a longer word.
// Only ASCII counts, as some scripts put no space between words.
func containsWhole(text, part string) bool {
	inWord := func(r rune, _ int) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	for from := 0; part != ""; from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		from += i
		startsWithin := inWord(utf8.DecodeLastRuneInString(text[:from])) && inWord(utf8.DecodeRuneInString(part))
		endsWithin := inWord(utf8.DecodeRuneInString(text[from+len(part):])) && inWord(utf8.DecodeLastRuneInString(part))
		if !startsWithin && !endsWithin {
			return true
		}
	}
	return false
}
