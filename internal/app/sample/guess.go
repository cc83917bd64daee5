package sample

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const (
	punctuation = `.,;:!?()[]{}"'` + "`"
	digits      = "0123456789"
)

var (
	uuid = lazy.Regexp(`^(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	// idPart matches ord_1001, ORD-1001, #17 and id=17.
	idPart = lazy.Regexp(`(?i)\b[a-z]+_[a-z]*\d[a-z\d]*\b|\b[a-z]{2,}-\d{3,}\b|#\d+\b|(\bid|_id|(?-i:Id))"?[=:]"?\w|[0-9a-f]{8}-[0-9a-f]{4}-|/tmp/tmp\.?\w{6}|/var/folders/`)
	// longToken is an id if it mixes letters and digits.
	longToken = lazy.Regexp(`[A-Za-z\d]{8,}`)
	// beforeID matches the end of the words that lead up to one.
	beforeID   = lazy.Regexp(`(?i)(\b|_)(p?id|uuid)\W+(is\W+)?$|\b(created|inserted|opened|started)\s+(a )?(new )?[a-z]+\W+$`)
	afterID    = lazy.Regexp(`(?i)^\s+(was |has been )?(created|inserted|opened|started)\b`)
	clockTime  = lazy.Regexp(`(^|[^\d:])\d\d?:\d\d(\D|$)`)
	isoDate    = lazy.Regexp(`\d{4}-\d\d-\d\d`)
	timeName   = lazy.Regexp(`[a-z](At|_at)$|(?i:time|date|expir|deadline)`)
	serialKey  = lazy.Regexp(`(?i)^(pid|etag|nonce|seq|request_?(count|number|no)|next_?(cursor|page_?token)|cursor|(order|ticket|invoice|receipt|confirmation|tracking|reference)_?(number|no))$`)
	randomName = lazy.Regexp(`(?i)random|(^|[_-])(rand|dice|roll$)([_-]|$)`)
	// A time that was measured has a fraction, or follows words that say so.
	measuredKey  = lazy.Regexp(`(?i)^(ms|duration|seconds|time)(_?(ms|s|secs?|seconds))?$`)
	beforeTiming = lazy.Regexp(`(?i)\b(took|elapsed|latency|duration|time|(done|completed|finished|results?|rows?|ran|executed) in)\W+$`)
	fraction     = lazy.Regexp(`^\d+\.\d{2,}$`)
	fullFraction = lazy.Regexp(`^0\.\d{13,}$`)
	timing       = lazy.Regexp(`^\W*\d[\d.]* ?(s|secs?|seconds?|ms|milliseconds?)\b`)
	// hashName matches the names of values that look as random as a key, and are none.
	hashName = lazy.Regexp(`(?i)(commit|revision|(^|_)(rev|ref)|hash|digest|checksum|etag|cursor)s?$`)
	// placeName matches the names of a place in a list, or of a record.
	placeName = lazy.Regexp(`(?i)(page|next|continuation|pagination|sync)[_-]?token$|(cache|idempotency|object|row|partition|sort)[_-]?key$` +
		`|^(after|before|next|page|offset|marker|continuation|oid|parent|version|doc|document|folder|(spread)?sheet)s?$|^(starting|ending)_(after|before)$`)
	commit = lazy.Regexp(`^[0-9a-f]{40}$`)
)

// A guess tells ids and times by their looks, for a request that could not be
// repeated until they change. A nil one finds none.
type guess struct {
	keepsIDs bool
	// isRandom is set for a tool such as roll_dice.
	isRandom bool
	// given holds the values of the request and their words, which a reply may repeat.
	given     map[string]bool
	givesDate bool
	// givesNumber means that a number in the reply may have been computed from the request.
	givesNumber bool
	// amounts are the whole numbers among them that are no ids.
	amounts map[string]bool
}

func (g *guess) give(key, text string) {
	if g == nil {
		return
	}
	g.given[text], g.givesDate = true, g.givesDate || isoDate().MatchString(text)
	g.givesNumber = g.givesNumber || strings.ContainsAny(text, digits)
	if _, err := strconv.Atoi(text); err == nil && !idName().MatchString(key) {
		g.amounts[text] = true
	}
	for word := range strings.FieldsSeq(text) {
		g.given[strings.Trim(word, punctuation)] = true
	}
}

func (g *guess) wasGiven(text string) bool {
	return g != nil && (g.given[text] || g.given[strings.Trim(text, punctuation)])
}

// mayBeNewID is true of the id 1 after a request with the quantity 1, which it only happens to repeat.
func (g *guess) mayBeNewID(text string) bool { return !g.keepsIDs && g.amounts[text] }

// LooksSteady reports whether a text that stands under key has no secret, id or time in it.
func (o Options) LooksSteady(key, text string) bool {
	o.guess = &guess{}
	return o.canKeep(key, text)
}

// valueChanges judges a string or a number that stands under key.
func (o Options) valueChanges(key, text string) bool {
	if o.guess == nil {
		return false
	}
	if !o.guess.keepsIDs && (idName().MatchString(key) || serialKey().MatchString(key) || randomName().MatchString(key)) {
		return true
	}
	if measuredKey().MatchString(key) && (strings.HasSuffix(strings.ToLower(key), "ms") || fraction().MatchString(text)) {
		return true
	}
	if !o.guess.keepsIDs && !o.guess.givesNumber && isRandomFraction(text) {
		return true
	}
	const epochDigits = 10
	if _, err := strconv.Atoi(text); err == nil && len(text) >= epochDigits && timeName().MatchString(key) {
		return true
	}
	words := wordOrSpace().FindAllString(text, -1)
	for i := range words {
		if o.wordChanges(words, i) {
			return true
		}
	}
	return false
}

// isRandomFraction is true of a number between 0 and 1 in full precision, unless it is a ratio such as 2/3.
func isRandomFraction(text string) bool {
	const maxDivisor, rounding = 1000, 1e-10
	if !fullFraction().MatchString(text) {
		return false
	}
	number, _ := strconv.ParseFloat(text, 64)
	for divisor := 1.0; divisor <= maxDivisor; divisor++ {
		if product := number * divisor; math.Abs(product-math.Round(product)) < rounding {
			return false
		}
	}
	return true
}

// wordChanges judges one of the words and spaces of a text.
func (o Options) wordChanges(words []string, i int) bool {
	g, word := o.guess, words[i]
	bare := strings.Trim(word, punctuation)
	switch {
	case g == nil || strings.TrimSpace(bare) == "" || g.wasGiven(word) && !g.mayBeNewID(bare):
		return false
	case g.wasGiven(word):
		return standsAsID(words, i)
	case o.variable("", bare) != "" || slices.ContainsFunc(o.Local, func(local string) bool { return strings.Contains(bare+string(filepath.Separator), local) }):
		return true
	case slices.ContainsFunc([]int{-1, 0, 1}, func(days int) bool { return bare == o.Now.AddDate(0, 0, days).Weekday().String() }):
		// It is today somewhere.
		return !g.givesDate
	case bare == "AM" || bare == "PM":
		return i >= 2 && o.wordChanges(words, i-2)
	case isoDate().MatchString(word):
		// A date of the last year or the future may be counted from today, or from a date that was given.
		date, _ := time.Parse(time.DateOnly, isoDate().FindString(word))
		return !g.keepsIDs && clockTime().MatchString(word) || !g.givesDate && date.After(o.Now.AddDate(-1, -1, 0))
	case clockTime().MatchString(word), standsAsTiming(words, i):
		return true
	case g.keepsIDs:
		return false
	}
	return g.isRandom && strings.ContainsAny(word, digits) || standsAsID(words, i) || idPart().MatchString(word) || slices.ContainsFunc(longToken().FindAllString(word, -1), secret.LooksRandom)
}

// standsAsID goes by the words around one, as in "Created note 17".
func standsAsID(words []string, i int) bool {
	before, after := around(words, i)
	return strings.ContainsAny(words[i], digits) && (beforeID().MatchString(before) || afterID().MatchString(after))
}

// standsAsTiming is true of the numbers in "took 12 ms" and "(0.31s)", and not of "wait 30 seconds".
func standsAsTiming(words []string, i int) bool {
	before, after := around(words, i)
	return timing().MatchString(words[i]+after) && (beforeTiming().MatchString(before) || strings.Contains(strings.TrimRight(words[i], punctuation), "."))
}

func around(words []string, i int) (before, after string) {
	const count = 8
	return strings.Join(words[max(i-count, 0):i], ""), strings.Join(words[i+1:min(i+1+count, len(words))], "")
}
