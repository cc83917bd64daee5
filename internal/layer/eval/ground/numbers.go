package ground

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const (
	units = `one|two|three|four|five|six|seven|eight|nine`
	teens = `ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen`
	tens  = `twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety`
	small = `(?:(?:` + tens + `)(?:[- ](?:` + units + `))?|` + teens + `|` + units + `|zero|(?:a )?dozen)`
)

var (
	numeral = lazy.Regexp(`(?i)\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}|\d{1,3}(?:[, ']\d{3})+\b(?:[.,]\d+)?|\d+,\d{1,2}\b|\d+(?:\.\d+)?(?:e[+-]?\d+)?` +
		`|\b(?:a (?:hundred|thousand|million)|` + small + `)(?:,? (?:hundred|thousand|million)|(?:,? | and )` + small + ` (?:hundred|thousand))*\b`)
	// remainder is the end of "two hundred and five".
	remainder    = lazy.Regexp(`(?i)^(?: and)? ` + small + `\b`)
	decimalComma = lazy.Regexp(`,\d{1,2}$|\.\d{3}[.,]`)
	multiplier   = lazy.Regexp(`^(?:(k|K| thousand)|(M| million)|(B|bn| billion)|(T| trillion))\b`)
)

// A figure is a number in a text.
type figure struct {
	value               float64
	before, text, after string
	// precision is the worth of its last digit.
	precision float64
	// inCents is set on an amount that was multiplied by 100, whose last zeros are no sign of rounding.
	inCents bool
}

// numbersIn finds the numbers in a text, in digits or in English words, without their signs.
func numbersIn(text string) []figure {
	var figures []figure
	end := 0
	for _, at := range numeral().FindAllStringIndex(text, -1) {
		if at[0] < end {
			continue
		}
		end = at[1]
		f := figure{before: text[:at[0]], text: text[at[0]:end], precision: 1}
		if digits().MatchString(f.text) {
			f.value, f.precision = parseDigits(f.text)
		} else {
			if parseWords(f.text) >= 100 {
				end += len(remainder().FindString(text[end:]))
			}
			f.text = text[at[0]:end]
			f.value = parseWords(f.text)
		}
		f.after = text[end:]
		if match := multiplier().FindStringSubmatch(f.after); match != nil {
			scale := math.Pow(1000, float64(1+slices.IndexFunc(match[1:], func(s string) bool { return s != "" })))
			f.value, f.precision = f.value*scale, f.precision*scale
		}
		figures = append(figures, f)
	}
	return figures
}

func parseDigits(text string) (value, precision float64) {
	if decimalComma().MatchString(text) {
		text = strings.NewReplacer(".", "", ",", ".").Replace(text)
	}
	text = strings.NewReplacer(",", "", " ", "", "'", "").Replace(text)
	value, _ = strconv.ParseFloat(text, 64) // One that is too large is infinite, and equals no other.
	_, decimals, _ := strings.Cut(text, ".")
	return value, math.Pow10(-len(decimals))
}

func parseWords(text string) float64 {
	total, group := 0.0, 0.0
	for _, w := range word().FindAllString(strings.ToLower(text), -1) {
		switch ten := slices.Index(strings.Split(tens, "|"), w); {
		case w == "dozen":
			group = 12
		case w == "hundred":
			group = max(group, 1) * 100
		case w == "thousand":
			total, group = total+max(group, 1)*1e3, 0
		case w == "million":
			total, group = total+max(group, 1)*1e6, 0
		case ten >= 0:
			group += float64(20 + 10*ten)
		default:
			group += float64(slices.Index(strings.Split(units+"|"+teens, "|"), w) + 1)
		}
	}
	return total + group
}

// withoutIDs blanks the ids, dates and times of a text, whose digits are not numbers.
func withoutIDs(text string) string {
	return token().ReplaceAllStringFunc(withoutDates(text), func(t string) string {
		if isID(t) && numeral().FindString(t) != t {
			return blank(t)
		}
		return t
	})
}

// numbersOf gives each value that a text's figures may have: 1,234 is one number or two.
func numbersOf(text string) (numbers []float64) {
	for _, f := range numbersIn(withoutIDs(text)) {
		numbers = append(numbers, f.value)
		if strings.ContainsAny(f.text, ", ") && digits().MatchString(f.text) {
			for part := range strings.FieldsSeq(strings.ReplaceAll(f.text, ",", " ")) {
				value, _ := parseDigits(part)
				numbers = append(numbers, value)
			}
		}
	}
	return numbers
}
