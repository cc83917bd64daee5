// Package ground compares an answer with what the model was told. States proves
// that it holds a value. Check only guesses which of its claims have no source.
package ground

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// Evidence is what a model has been told so far.
type Evidence struct {
	// told is the folded text of prompts and results. background is that of the
	// tools' definitions and the model's own arguments.
	told, background strings.Builder
	// words holds the stems of all of it, ids the squeezed ids that were told, and shapes their shapes.
	words, ids, shapes map[string]bool
	prompt             string

	// numbers are those of prompts, arguments and results. columns groups the results' by key.
	numbers []float64
	// given are those of prompts and arguments alone.
	given   []float64
	columns map[string][]float64
	// rows holds the numbers of each object or line, and summaries those that are in no list.
	rows      [][]float64
	summaries []float64
	// lengths are those of the results' lists, and pages has the longest of each result.
	lengths, pages []float64
	// records holds the stems of the nouns for what the tools list.
	records map[string]bool
	// values holds the results' strings by key.
	values map[string][]string
	// codes are the results' words such as NO or YYZ, which an answer may spell out.
	codes []string
	// hasDates says that an answer may work out durations and times.
	hasDates bool
	// days are the results' dates, as days since 1970.
	days []float64
}

// New returns empty evidence.
func New() *Evidence {
	return &Evidence{
		words: map[string]bool{}, ids: map[string]bool{}, shapes: map[string]bool{},
		records: map[string]bool{}, columns: map[string][]float64{}, values: map[string][]string{},
	}
}

// AddTool adds a tool's definition.
func (e *Evidence) AddTool(name, definition string) {
	e.addBackground(name + " " + definition)
	e.addRecords(name)
}

func (e *Evidence) addRecords(name string) {
	for _, w := range prose.Words(name) {
		e.records[stem(w)] = true
	}
}

// addBackground adds text that an answer may quote, but that is no source for the id in a call.
func (e *Evidence) addBackground(text string) {
	e.background.WriteString(fold(text) + "\n")
	e.addWords(text)
}

// AddArguments adds the model's own arguments, as JSON.
func (e *Evidence) AddArguments(text string) {
	text = escape().ReplaceAllString(text, " ")
	e.addBackground(text)
	e.numbers, e.given = append(e.numbers, numbersOf(text)...), append(e.given, numbersOf(text)...)
}

// AddInstructions adds text that gives ids and figures, and is neither a prompt nor a result.
func (e *Evidence) AddInstructions(text string) { e.addText(text) }

// AddPrompt adds what the user said.
func (e *Evidence) AddPrompt(text string) {
	e.prompt, e.given = text, append(e.addText(text), e.given...)
}

// AddResult adds what a tool returned, as JSON or as text.
func (e *Evidence) AddResult(text string) {
	before := len(e.lengths)
	e.addValue("", text, false)
	e.pages = append(e.pages, longest(e.lengths[before:]))
}

func longest(lengths []float64) float64 { return slices.Max(append([]float64{0}, lengths...)) }

var (
	escape      = lazy.Regexp(`\\+[nrt]`)
	zeroPadding = lazy.Regexp(`([_-])0+`)
	code        = lazy.Regexp(`\b([A-Z]{2,4})\d*\b|^([a-z]{2})(?:[-_][a-z]+-?\d*)?$`)
	timestamp   = lazy.Regexp(`\b1\d{9}(?:\d{3})?\b`)
)

// identifierKey names a number with which nobody calculates.
var identifierKey = lazy.Regexp(`(?i)(?:^|_)(?:id|number|zip|year)$|[a-z](?-i:Id)$`)

// addValue returns the numbers that belong to the row of the value's parent.
func (e *Evidence) addValue(key string, value any, inList bool) (row []float64) {
	switch v := value.(type) {
	case map[string]any:
		types := map[string]bool{}
		for _, name := range jsonvalue.Keys(v) {
			types[jsonvalue.Type(v[name])] = true
			e.addText(name)
			row = append(row, e.addValue(name, v[name], inList)...)
		}
		// A map whose values are alike may be used as a list.
		if len(types) == 1 && len(v) > 1 {
			e.lengths = append(e.lengths, float64(len(v)))
		}
		e.rows = append(e.rows, row)
	case []any:
		e.addRecords(key)
		e.lengths = append(e.lengths, float64(len(v)))
		e.columns["length of "+key] = append(e.columns["length of "+key], float64(len(v)))
		for _, item := range v {
			e.addValue(key, item, true)
		}
	case json.Number:
		numbers := e.addText(v.String())
		if identifierKey().MatchString(key) {
			return nil
		}
		if !inList {
			e.summaries = append(e.summaries, numbers...)
		}
		e.columns[key] = append(e.columns[key], numbers...)
		return numbers
	case string:
		if inner, err := jsonvalue.Decode([]byte(v)); err == nil {
			return e.addValue(key, inner, inList)
		}
		return e.addString(key, escape().ReplaceAllString(v, "\n"))
	}
	return row
}

// addString reads text as a list of lines, each perhaps a list between commas or a row of a table.
func (e *Evidence) addString(key, text string) (all []float64) {
	lines := 0
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		lines++
		if strings.HasPrefix(line, "{") && json.Valid([]byte(line)) {
			e.addValue(key, line, true)
			continue
		}
		numbers := e.addText(line)
		e.rows, all = append(e.rows, numbers), append(all, numbers...)
		for i, n := range numbers {
			// Columns are counted from the right, as a name on the left may hold a number.
			column := key + strings.Repeat("<", min(len(numbers)-i-1, maxOperands))
			e.columns[column] = append(e.columns[column], n)
		}
		if commas := strings.Count(line, ", "); commas > 0 {
			e.lengths = append(e.lengths, float64(commas+1+strings.Count(line, " and ")))
		}
		if label, value, ok := strings.Cut(line, ": "); ok {
			e.values[label] = append(e.values[label], value)
		} else {
			e.values[key] = append(e.values[key], line)
		}
		for _, match := range code().FindAllStringSubmatch(line, -1) {
			e.codes = append(e.codes, strings.ToUpper(match[1]+match[2]))
		}
	}
	if lines > 1 {
		e.lengths = append(e.lengths, float64(lines))
	}
	e.summaries = append(e.summaries, all...)
	return all
}

// addText returns the numbers in the text.
func (e *Evidence) addText(text string) []float64 {
	e.hasDates = e.hasDates || dateOrTime().MatchString(text) || timestamp().MatchString(text)
	if date, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err == nil {
		e.days = append(e.days, float64(date.Unix()/(24*60*60)))
	}
	e.told.WriteString(fold(text) + "\n")
	e.addWords(text)
	for _, t := range token().FindAllString(text, -1) {
		if isID(t) {
			e.ids[Squeeze(t)], e.ids[Squeeze(zeroPadding().ReplaceAllString(t, "$1"))] = true, true
			e.shapes[shapeOf(t)] = true
		}
	}
	numbers := numbersOf(text)
	e.numbers = append(e.numbers, numbers...)
	return numbers
}

func (e *Evidence) addWords(text string) {
	for _, w := range slices.Concat(word().FindAllString(text, -1), prose.Words(text)) {
		e.words[stem(w)] = true
	}
}

// Told reports whether a prompt or a result gives an id. "Order 1001" gives
// ord_1001 if a tool's definition has that prefix.
func (e *Evidence) Told(id string) bool {
	id = fold(id)
	prefix := strings.TrimRight(id, "0123456789")
	return containsWhole(e.told.String(), id) || e.ids[Squeeze(id)] ||
		containsWhole(e.told.String(), strings.TrimLeft(id[len(prefix):], "0")) && strings.Contains(e.background.String(), prefix)
}

// UsesResults reports whether an answer has a value of the results, or the length
// of one of their lists, that the prompt did not give it.
func (e *Evidence) UsesResults(answer string) bool {
	isNews := func(n float64) bool { return statesNumber(answer, n) && !statesNumber(e.prompt, n) }
	for _, column := range e.columns {
		if slices.ContainsFunc(column, isNews) {
			return true
		}
	}
	answered, asked := strings.Join(prose.Words(answer), " "), strings.Join(prose.Words(e.prompt), " ")
	said := fold(answer)
	for _, values := range e.values {
		// A whole value counts however short it is.
		if slices.ContainsFunc(values, func(v string) bool { return containsWhole(said, fold(v)) && !containsWhole(asked, fold(v)) }) {
			return true
		}
		for _, w := range prose.Words(strings.Join(values, " ")) {
			if (len(w) > minWordLength || digits().MatchString(w)) && containsWhole(answered, w) && !containsWhole(asked, w) {
				return true
			}
		}
	}
	return slices.ContainsFunc(e.lengths, isNews)
}
