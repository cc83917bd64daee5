package ground

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// Any number can be worked out from enough others, so these bound the arithmetic.
const (
	maxOperands        = 60
	maxTwoStepOperands = 5
	maxSubsetColumn    = 8
	// A whole number below minDerived is too easily hit by chance.
	minDerived = 20
)

var (
	// inexact comes before a bound, an estimate or a position.
	inexact = lazy.Regexp(`(?i)(?:\b(?:about|around|roughly|approximately|nearly|almost|over|under|above|below|than|least|most|up to|within` +
		`|top|first|last|next|step|option|page|http|status|code)|[~≈<>≤≥]|\d[/–]|\b(?:\d|one) in) ?[$€£]?$`)
	// measure comes after a figure that may have been converted from another unit.
	measure = lazy.Regexp(`(?i)^[ -]?(?:(ms|[smhd]|secs?|mins?|hrs?|(?:business |working |more )?(?:second|minute|hour|day|week|month|year)s?)` +
		`|°\s?[CF]?|[kmgt]i?b|(?:kilo|mega|giga)bytes|[kcm]m|k?g|m?l|lbs?|oz|ft|mph|[CF]|(?:kilo)?met(?:er|re)s?|miles?|pounds?|ounces?|inch(?:es)?|feet|gallons?|degrees?|knots)\b`)
	// rate comes after a figure that may have been converted to another period or unit.
	rate         = lazy.Regexp(`^(?: \pL+)?(?: per | for each |/\pL| an? (?:second|minute|hour|day|week|month|quarter|year)\b)`)
	notACount    = lazy.Regexp(`^(?:st|nd|rd|th|xx)\b|^(?:[/–]| in )\d|^:$|^ (?:ways|steps|things|options|reasons)\b`)
	percentage   = lazy.Regexp(`^ ?(?:%|percent)`)
	year         = lazy.Regexp(`^(?:1[6-9]|20)\d\d$`)
	httpStatus   = lazy.Regexp(`^(?:40[01349]|42[29]|50[0234])\)? (?:error|response|\p{Lu})`)
	groupsBefore = lazy.Regexp(`(?:\d+\)?[ -]\(?)+$`)
	groupsAfter  = lazy.Regexp(`^(?:\)?[ -]\(?\d+)+`)
	// plural finds what a figure counts, past an adjective.
	plural = lazy.Regexp(`^ (?:\pL+ )?(\pL+s)\b`)
)

// periods are the factors between units of time.
var periods = []float64{7, 12, 24, 30, 52, 60, 365}

// A figureChecker judges the figures of one answer.
type figureChecker struct {
	*Evidence
	// operands are the numbers that were given or returned, and totals what the columns add up to.
	operands, totals []float64
	// squeezed is the letters and digits of what was told.
	squeezed string
	// worked holds the answer's latest figures, from which it may work out more.
	worked []float64
	// stated are all of its figures.
	stated []figure
}

func (e *Evidence) newFigureChecker(answer string) *figureChecker {
	c := &figureChecker{Evidence: e, squeezed: Squeeze(e.told.String()), operands: slices.Clone(e.given), stated: numbersIn(answer)}
	// Two dates give the length of a stay, or an age.
	if days := distinct(e.days); len(days) == 2 {
		apart := math.Abs(days[0] - days[1])
		c.operands, c.totals = append(c.operands, apart), append(c.totals, math.Floor(apart/365.25))
	}
	keys := slices.Sorted(maps.Keys(e.columns))
	for _, key := range keys[:min(len(keys), maxOperands)] {
		column := e.columns[key]
		if !strings.HasPrefix(key, "length of ") {
			c.operands = append(c.operands, column...)
		}
		if len(column) < 2 {
			continue
		}
		c.totals = append(c.totals, sum(column), sum(column)/float64(len(column)))
		for _, other := range keys {
			if other > key && len(e.columns[other]) == len(column) {
				c.totals = append(c.totals, sumOfProducts(column, e.columns[other]))
			}
		}
	}
	// A map may be a series, such as an amount for each month.
	if len(e.rows) == 1 && len(e.rows[0]) > 2 {
		c.totals = append(c.totals, sum(e.rows[0]), sum(e.rows[0])/float64(len(e.rows[0])))
	}
	c.operands, c.totals = distinct(c.operands), distinct(c.totals)
	return c
}

// check reports a figure with no source only if it is given as data: by the words beside it, or
// as the only figures of a sentence about the results. Others are advice, knowledge or conversions.
func (c *figureChecker) check(sentence string, isAboutResults func() bool) []Claim {
	var claims []Claim
	figures := numbersIn(sentence)
	hasSource := slices.ContainsFunc(figures, func(f figure) bool { return slices.ContainsFunc(c.operands, f.matches) })
	for _, f := range figures {
		isLabel := strings.HasSuffix(f.before, "#")
		grounded, countsRecords := c.isQuoted(f), c.countsRecords(f)
		switch {
		case countsRecords:
			grounded = c.isRecordCount(f)
		case !grounded && c.isUncheckable(f):
			c.addWorked(f.value)
			continue
		case !grounded:
			grounded = c.isCount(f) || !isLabel && (c.isDerived(f) || isMoney(f) && c.isDerived(figure{value: f.value * 100, precision: 1, inCents: true}) ||
				len(c.fieldsBeside(f)) == 0 && c.mayBeDerived(f))
		}
		isCommon := year().MatchString(f.text) || withinName().MatchString(f.before)
		if grounded || countsRecords || c.isMarkedAsData(f) || !hasSource && (c.isLookedUp(f) || !isCommon && isAboutResults()) {
			claims = append(claims, Claim{Number, f.text, grounded})
		}
		if grounded && !isLabel {
			hasSource = true
			c.addWorked(f.value)
		}
	}
	return claims
}

var (
	// labelled comes before a label, or the value of a field or a cell.
	labelled = lazy.Regexp(`(?:[#|] ?|: )$`)
	money    = lazy.Regexp(`[$€£¥] ?\x01|\x01 ?(?:[$€£¥]|USD|EUR|GBP)`)
	// withinName comes before the number in a name such as ISO 8859 or Net 30.
	withinName = lazy.Regexp(`\S [(]?\p{Lu}[\pL&]* $`)
)

func isMoney(f figure) bool { return money().MatchString(f.before + "\x01" + f.after) }

// isMarkedAsData reports whether a figure is a label, an amount, or in the place of a field's value that the answer lacks.
func (c *figureChecker) isMarkedAsData(f figure) bool {
	isStated := func(n float64) bool {
		return slices.ContainsFunc(c.stated, func(f figure) bool { return f.matches(n) })
	}
	const minPhone = 9
	return labelled().MatchString(f.before) || isMoney(f) || len(f.grouped()) >= minPhone && f.grouped() != Squeeze(f.text) ||
		slices.ContainsFunc(c.fieldsBeside(f), func(n float64) bool { return !isStated(n) })
}

// isLookedUp reports whether a figure is too long to be common knowledge, or names a record, as in "invoice 2048".
func (c *figureChecker) isLookedUp(f figure) bool {
	return f.value >= 10_000 && !withinName().MatchString(f.before) || f.value >= 1000 && c.endsInOwnNoun(f.before)
}

// grouped is the digits of the phone or account number of which the figure may be one group.
func (f figure) grouped() string {
	return Squeeze(groupsBefore().FindString(f.before) + f.text + groupsAfter().FindString(f.after))
}

func (c *figureChecker) addWorked(n float64) {
	c.worked = append(c.worked[max(0, len(c.worked)-maxSubsetColumn+1):], n)
}

// matches reports whether a value rounds to the figure. 184,000 may be 184,250, but 200 is not 249.
func (f figure) matches(value float64) bool {
	precision := f.precision
	for !f.inCents && f.value >= 1000 && precision*100 <= f.value && math.Mod(f.value, precision*10) == 0 {
		precision *= 10
	}
	return math.Abs(value-f.value) <= precision/2+1e-9
}

// isQuoted reports whether the figure was told, perhaps rounded, in cents or within an id, as 39 is in INV-0039.
func (c *figureChecker) isQuoted(f figure) bool {
	const minDigits = 3
	isTold := func(n float64) bool {
		return f.matches(n) || n >= 100 && math.Abs(n/100-f.value) < 0.005 || n < 1 && f.matches(n*100) || f.precision < 1 && n == math.Round(f.value*1000)
	}
	bare, grouped := Squeeze(f.text), f.grouped()
	return slices.ContainsFunc(c.numbers, isTold) ||
		strings.Contains(f.text, ".") && (strings.Contains(c.told.String(), f.text+".") || containsWhole(c.told.String(), f.text) || strings.Contains(c.told.String(), "v"+f.text)) ||
		len(bare) >= minDigits && containsWhole(c.told.String(), f.text) ||
		f.value >= minDerived && strings.Contains(c.told.String(), "0"+f.text) && c.endsInOwnNoun(f.before) && containsWhole(zeroPadding().ReplaceAllString(c.told.String(), "$1"), f.text) ||
		(len(bare) >= minPart || withinName().MatchString(f.before)) && strings.Contains(c.told.String(), bare) ||
		len(grouped) > 2*minDigits && strings.Contains(c.squeezed, grouped) || len(bare) > 2*minDigits && strings.Contains(c.squeezed, bare) ||
		f.value >= minDerived && containsWhole(c.background.String(), f.text)
}

func (c *figureChecker) isUncheckable(f figure) bool {
	isRate := rate().MatchString(f.after) && len(c.numbers) > 0
	if unit := measure().FindStringSubmatch(f.after); unit != nil && !isRate {
		isDuration, isOtherUnit := unit[1] != "", !c.words[stem(Squeeze(unit[0]))]
		return isDuration && c.hasDates || isOtherUnit && len(c.numbers) > 0
	}
	isIdiom := f.value <= 2 && !digits().MatchString(f.text) || (f.value == 100 || f.value == 1000) && len(c.worked) > 0
	// In any language and time zone, a small number may be a day or an hour.
	const maxDay = 31
	isTime := c.hasDates && f.precision == 1 && f.value <= maxDay && !c.isMarkedAsData(f) && !plural().MatchString(f.after)
	return f.value == 0 || isRate || isIdiom || isTime || inexact().MatchString(f.before) ||
		notACount().MatchString(f.after) || httpStatus().MatchString(f.text+f.after)
}

// isCount reports whether the figure can be how many items the results list, or how many of them meet a condition.
func (c *figureChecker) isCount(f figure) bool {
	most := max(longest(c.lengths), sum(c.pages))
	if len(c.lengths) == 0 {
		most = float64(max(len(c.pages), len(c.values)))
	}
	return f.precision == 1 && f.value <= most
}

// countsRecords reports whether the figure counts what the tools list, and no field holds such a count.
func (c *figureChecker) countsRecords(f figure) bool {
	match := plural().FindStringSubmatch(f.after)
	if match == nil || f.precision != 1 || !c.records[stem(match[1])] || c.isUncheckable(f) || strings.HasSuffix(f.before, "#") {
		return false
	}
	for key := range c.columns {
		if !strings.HasPrefix(key, "length of ") && strings.Contains(fold(key), stem(match[1])) {
			return false
		}
	}
	return true
}

func (c *figureChecker) isRecordCount(f figure) bool {
	isTotal := slices.Contains(slices.Concat(c.summaries, c.given, c.lengths, c.totals), f.value) || f.value == sum(c.pages)
	others := slices.Concat(c.summaries, c.given, c.worked)
	return isTotal || c.isCount(f) || f.value >= minDerived && c.isQuoted(f) ||
		anyPair(others, append(others, c.pages...), func(a, b float64) bool { return a != b && slices.Contains(combine(a, b), f.value) })
}

// isDerived reports whether everyday arithmetic on the evidence gives the figure.
func (c *figureChecker) isDerived(f figure) bool {
	operands := distinct(slices.Concat(c.worked, c.totals, c.operands))
	if percentage().MatchString(f.after) {
		return anyPair(operands, operands, func(a, b float64) bool { return f.matches(100*a/b) || f.matches(100*math.Abs(a-b)/b) })
	}
	matches := f.matches
	if f.precision == 1 && f.value < minDerived {
		matches = func(n float64) bool { return math.Abs(n-f.value) < 1e-9 }
	}
	gives := func(a, b float64) bool { return a != b && slices.ContainsFunc(combine(a, b), matches) }
	for _, column := range c.columns {
		values := distinct(column)
		if slices.ContainsFunc(subsetSums(column), matches) || anyPair(values, values, func(a, b float64) bool { return matches(a - b) }) {
			return true
		}
	}
	if f.value >= minDerived && slices.Contains(c.operands, f.value+1) ||
		anyPair(c.operands, periods, func(a, b float64) bool {
			// 135 minutes are 2 hours and 15 minutes.
			isRemainder := a > b && slices.Contains(c.worked, math.Floor(a/b)) && matches(math.Mod(a, b)) && measure().MatchString(f.after)
			return isRemainder || f.value >= minDerived && matches(a*b) || f.precision < 1 && (matches(a*b) || matches(a/b))
		}) {
		return true
	}
	// Among many numbers, only those that belong together are combined.
	few, first := len(c.operands) <= maxTwoStepOperands, distinct(c.given)
	if few {
		first = c.operands
	}
	switch {
	case slices.ContainsFunc(c.totals, matches), slices.ContainsFunc(subsetSums(c.worked), matches),
		anyPair(slices.Concat(first, c.worked), operands, gives), anyPair(c.summaries[:min(len(c.summaries), maxOperands)], c.pages, gives):
		return true
	case f.precision == 1 && f.value < minDerived:
		return false
	}
	return c.takesTwoSteps(f, first) || anyPair(c.totals, slices.Concat(c.totals, distinct(c.summaries)), gives) ||
		slices.ContainsFunc(c.rows, func(row []float64) bool { return anyPair(distinct(row), distinct(row), gives) })
}

// fieldsBeside returns the results' numbers that the words beside a figure name.
func (c *figureChecker) fieldsBeside(f figure) (values []float64) {
	const wordsBefore, wordsAfter = 3, 2
	before, after := prose.Words(f.before), prose.Words(f.after)
	beside := slices.Concat(before[max(0, len(before)-wordsBefore):], after[:min(len(after), wordsAfter)])
	for key, column := range c.columns {
		if words := prose.Words(key); len(words) > 0 && slices.ContainsFunc(beside, func(w string) bool { return stem(w) == stem(words[len(words)-1]) }) {
			values = append(values, column...)
		}
	}
	return values
}

// mayBeDerived is the wider test for a figure that contradicts no field, and so may be anything worked out.
func (c *figureChecker) mayBeDerived(f figure) bool {
	isShare := percentage().MatchString(f.after)
	if len(c.numbers) == 0 {
		return (isShare || measure().MatchString(f.after)) && len(c.lengths) > 0
	}
	isSmall := f.precision == 1 && f.value < minDerived && len(c.operands) > 1
	isConverted := func(n float64) bool {
		return f.matches(100-n) || slices.ContainsFunc([]float64{60, 1000, 1024, 3600}, func(unit float64) bool { return f.matches(n / unit) })
	}
	return isSmall || isShare && (len(c.operands) > 1 || longest(c.lengths) > 1) || slices.ContainsFunc(c.operands, isConverted) ||
		c.takesTwoSteps(f, slices.Concat(c.worked, c.totals[:min(len(c.totals), maxTwoStepOperands)], c.operands[:min(len(c.operands), maxTwoStepOperands)]))
}

// takesTwoSteps reports whether a sum such as 3 × 80 + 25, which starts from one of first, gives the figure:
// to the cent, or rounded if it is large.
func (c *figureChecker) takesTwoSteps(f figure, first []float64) bool {
	matches := func(n float64) bool {
		return math.Abs(n-f.value) < 0.006 || f.value >= 1000 && math.Abs(n-f.value) <= 0.5 && f.precision == 1
	}
	var products, steps []float64
	for _, a := range first {
		for _, b := range c.operands {
			if a != b {
				products, steps = append(products, a*b), append(steps, combine(a, b)...)
			}
		}
	}
	return anyPair(distinct(products), distinct(products), func(a, b float64) bool { return a != b && matches(a+b) }) ||
		anyPair(steps, c.operands, func(a, b float64) bool { return slices.ContainsFunc(combine(a, b), matches) })
}

// combine lists what one step makes of two numbers, with b also as a rate to add or take off.
func combine(a, b float64) []float64 {
	results := []float64{a + b, math.Abs(a - b), a * b, a / b}
	if b < 1 {
		return append(results, a*(1+b), a*(1-b))
	}
	if b < 100 {
		return append(results, a*b/100, a*(1+b/100), a*(1-b/100))
	}
	return results
}

func anyPair(as, bs []float64, holds func(a, b float64) bool) bool {
	return slices.ContainsFunc(as, func(a float64) bool {
		return slices.ContainsFunc(bs, func(b float64) bool { return holds(a, b) })
	})
}

// distinct returns the first maxOperands different numbers.
func distinct(numbers []float64) []float64 {
	var kept []float64
	for _, n := range numbers {
		if len(kept) < maxOperands && !slices.Contains(kept, n) {
			kept = append(kept, n)
		}
	}
	return kept
}

// subsetSums lists the sums of any of the values, if those are few.
func subsetSums(values []float64) []float64 {
	if len(values) > maxSubsetColumn {
		return nil
	}
	sums := []float64{0}
	for _, value := range values {
		for _, earlier := range sums {
			sums = append(sums, earlier+value)
		}
	}
	return sums
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func sumOfProducts(as, bs []float64) (total float64) {
	for i := range as {
		total += as[i] * bs[i]
	}
	return total
}
