package exercise

import (
	"encoding/json"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	maxValuesPerCall = 500
	maxValueLength   = 300
	maxElements      = 5
	maxLines         = 50
)

// A seenValue is a value that the server returned, with what is known about it.
type seenValue struct {
	value any
	// key is the words of its own key. It is empty for a bare element or line.
	key []string
	// owner is the kind of thing that it belongs to: "order", for the id in
	// {orders: [{id}]} or in the result of get_order.
	owner string
	field field
	// call and record tell which values belong together.
	call, record int
	from         *Tool
	// hops counts the earlier calls whose results were needed to get it.
	hops int
	// created says that it names something which this run has created.
	created bool
	// isCandidate says that it is one of Finder.Candidates.
	isCandidate bool
}

// An extractor collects the values in one result.
type extractor struct {
	tmpdir  string
	values  []seenValue
	records int
	// creates is the kind of thing that the call has made, if any.
	creates string
	// lists says that the tool's name suggests a list of names.
	lists bool
}

// wrappers are keys that say nothing of what they hold.
const wrappers prose.Set = "result item data content value record row list response edge node hit match text output"

// value collects the scalars within a JSON value. Each starts as a copy of at, which says where it was found.
func (e *extractor) value(value any, at seenValue) {
	switch value := value.(type) {
	case map[string]any:
		if len(at.key) > 0 && !hasAny(at.key[len(at.key)-1:], wrappers) {
			at.owner = at.key[len(at.key)-1]
		}
		e.records++
		at.record = e.records
		for _, key := range jsonvalue.Keys(value) {
			at.key = arguments.Words(key)
			e.value(value[key], at)
		}
	case []any:
		for _, element := range value[:min(len(value), maxElements)] {
			if name, ok := element.(string); ok && (len(at.key) == 0 || hasAny(at.key[:1], wrappers)) {
				bare := at
				bare.key = nil
				e.add(name, bare)
			} else {
				e.value(element, at)
			}
		}
	case string:
		if len(at.key) == 1 && hasAny(at.key, wrappers) {
			at.key = nil
		}
		if len(at.key) == 0 {
			e.text(value, at)
		} else {
			e.add(value, at)
		}
	case json.Number:
		e.add(value, at)
	}
}

var (
	labelled = lazy.Regexp(`(?:^|[,;|(]) *([A-Za-z][\w ]{0,30}?)\**(?::\** +|=)["'` + "`" + `]?([^,;|)"'` + "`" + `]+)`)
	bullet   = lazy.Regexp(`^(?:[-*•]+|\d+[.)]|\[\w+\])\s*`)
)

// text reads prose: JSON on a line, tables, "label: value" pairs, and lists of names.
func (e *extractor) text(text string, at seenValue) {
	lines := strings.SplitN(text, "\n", maxLines+1)
	var heading []string
	for _, line := range lines[:min(len(lines), maxLines)] {
		line = strings.TrimSpace(line)
		if value, ok := literal(line); ok {
			e.value(value, at)
			continue
		}
		if cells := strings.Split(line, "|"); len(cells) > 2 && cells[0] == "" {
			if len(heading) != len(cells) {
				heading = cells
			} else if strings.Trim(line, "|-: ") != "" {
				e.value(row(heading, cells), at)
			}
			continue
		}
		line = bullet().ReplaceAllString(line, "")
		for _, pair := range labelled().FindAllStringSubmatch(line, maxElements) {
			named := at
			named.key = arguments.Words(pair[1])
			e.add(strings.TrimSpace(pair[2]), named)
		}
		// Of "ord_1: a kettle" and "ord_1 (pending)", the first word is the name.
		if end := strings.IndexAny(line, ":("); end > 0 && strings.ContainsAny(line[:end], "0123456789_-") && !strings.Contains(line, "://") {
			line = strings.TrimSpace(line[:end])
		}
		for name := range strings.SplitSeq(line, ", ") {
			// A word by itself is more often "ok", or a count, than a name.
			if !strings.ContainsAny(name, " :") && (e.lists || len(lines) > 1 || strings.ContainsAny(name, "_-/")) {
				e.add(name, at)
			}
		}
	}
}

// literal reads an array or an object, in JSON or as Python prints one.
func literal(line string) (any, bool) {
	if !strings.HasPrefix(line, "[") && !strings.HasPrefix(line, "{") {
		return nil, false
	}
	value, err := jsonvalue.Decode([]byte(line))
	if err != nil {
		asJSON := strings.NewReplacer("'", `"`, ": None", ": null", ": True", ": true", ": False", ": false")
		value, err = jsonvalue.Decode([]byte(asJSON.Replace(line)))
	}
	return value, err == nil
}

// row is a line of a Markdown table, as a record.
func row(heading, cells []string) map[string]any {
	record := map[string]any{}
	for i, name := range heading {
		record[strings.TrimSpace(name)] = strings.Trim(cells[i], " `*")
	}
	return record
}

func (e *extractor) add(value any, at seenValue) {
	if text, ok := value.(string); ok {
		// Never make the server visit an address from its own data.
		if text == "" || len(text) > maxValueLength || strings.ContainsAny(text, "\n"+Tmpdir) || strings.Contains(text, "://") {
			return
		}
		value = strings.ReplaceAll(text, e.tmpdir, Tmpdir)
	}
	at.value, at.field = value, fieldOf(at.key, at.owner)
	at.created = at.isCandidate || e.creates != "" && at.field.noun == e.creates
	if len(e.values) < maxValuesPerCall {
		e.values = append(e.values, at)
	}
}
