package sample

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	wordOrSpace = lazy.Regexp(`\S+|\s+`)
	isTiming    = lazy.Regexp(`(?i:elapsed|latency|uptime|^took)|(?i:(query|response|execution|processing)_?time)|(?i:duration_?ms)`)
	idName      = lazy.Regexp(`(^|[_-])(?i:(uu|gu|u)?ids?|sha)$|[a-z](Ids?|IDs?|Uuid|UUID)$`)
	// capturable matches a value that means itself in a pattern.
	capturable = lazy.Regexp(`[\w-]+`)
	fieldName  = lazy.Regexp(`^[A-Za-z_]+\d{0,3}[A-Za-z_]*$`)
	// epoch matches a Unix time in seconds, ms, µs or ns, and its group is the seconds.
	epoch    = lazy.Regexp(`(?:^|\D)(\d{10})(?:\d{3}){0,3}\b`)
	duration = lazy.Regexp(`^\(?\d[\d.]*(ms|µs|ns)\W*$`)
)

// pattern matches the start of each text, and is empty if no word stays the same.
// isWhole means that the texts are one, which is short and can be kept as it is.
func (o Options) pattern(texts []string) (pattern string, isWhole bool) {
	var split [][]string
	for _, text := range texts {
		split = append(split, wordOrSpace().FindAllString(o.mask(text), -1))
	}
	// In texts of different lengths the words after the first change do not line up.
	aligned := !slices.ContainsFunc(split, func(words []string) bool { return len(words) != len(split[0]) })
	hasYear := strings.Contains(texts[0], strconv.Itoa(o.Now.Year()))

	pattern, end := "^", "$"
	hasWord, isWhole := false, aligned
	for i, word := range split[0] {
		looksUnsteady := secret.Likely("", word) || o.isNow(word, hasYear) || duration().MatchString(word)
		isCaptured := o.Captured[capturable().FindString(word)] != "" && len(capturable().FindAllString(word, 2)) == 1
		varies := strings.Contains(word, secret.Masked) || !isCaptured && (looksUnsteady && !o.guess.wasGiven(word) || o.wordChanges(split[0], i)) ||
			slices.ContainsFunc(split, func(words []string) bool { return i >= len(words) || words[i] != word })
		if varies && !aligned || len(pattern)+len(word) > o.limit(maxText) {
			end, isWhole = "", false
			break
		}
		isWhole = isWhole && !varies
		switch isSpace := strings.Trim(word, " \t\r\n\f") == ""; {
		case isSpace && (varies || word != " "):
			pattern += `\s+`
		case strings.Contains(word, secret.Masked):
			// A secret may have spaces in it.
			pattern += `(?s:.+)`
		case varies:
			pattern += `\S+`
		default:
			pattern, hasWord = pattern+regexp.QuoteMeta(word), hasWord || !isSpace
		}
	}
	switch {
	case !hasWord:
		return "", false
	case !aligned:
		return pattern, false
	}
	return pattern + end, isWhole
}

// flowText writes a text or its pattern, with a template for each captured value.
func (o Options) flowText(text string) string {
	return yamlwriter.Flow(text, func(text string) string {
		return capturable().ReplaceAllStringFunc(template.Escape(text), func(word string) string { return cmp.Or(o.Captured[word], word) })
	})
}

// mask hides the known secrets, and whatever else looks like a credential.
func (o Options) mask(text string) string {
	var found secret.Masker
	found.AddAssignments(text)
	return found.Mask(o.Secrets.Mask(text))
}

func (o Options) tellsTime(text string) bool {
	hasYear := strings.Contains(text, strconv.Itoa(o.Now.Year()))
	return text == o.Now.Weekday().String() || slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		return word != strconv.Itoa(o.Now.Year()) && o.isNow(word, hasYear)
	})
}

// isNow reports whether a word is the present date or time, in any zone. Beside
// the year, the name of the month or the day counts too.
func (o Options) isNow(word string, hasYear bool) bool {
	const day = 24 * time.Hour
	bare := strings.Trim(word, punctuation)
	for _, match := range epoch().FindAllStringSubmatch(word, -1) {
		if seconds, _ := strconv.ParseInt(match[1], 10, 64); o.Now.Sub(time.Unix(seconds, 0)).Abs() < day {
			return true
		}
	}
	for _, t := range []time.Time{o.Now.Add(-day), o.Now, o.Now.Add(day)} {
		for _, layout := range []string{time.DateOnly, "20060102", "2006/01/02", "1/2/2006", "01/02/2006", "02/01/2006", "02.01.2006"} {
			if strings.Contains(word, t.Format(layout)) {
				return true
			}
		}
		if hasYear && slices.Contains(strings.Fields(t.Format("2006 January Jan Monday Mon 2 02")), bare) {
			return true
		}
	}
	return strings.Contains(word, o.Now.Format("15:04")) || strings.Contains(word, o.Now.UTC().Format("15:04"))
}
