// Package yamlwriter writes readable suites, and quotes text so that it cannot
// change their structure.
package yamlwriter

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// MaxWidth is the longest line on which a list or a map is written whole.
const MaxWidth = 100

var (
	plainText = lazy.Regexp(`^(?:-{0,2}[A-Za-z_/]|\.\.?/|<<[\w.]+>>)(?: ?[\w./@=+-]|:[\w/]| ?<<[\w.]+>>)*$|^\.\.$|^\d+(ms|[smh])$`)
	// Editors that read YAML 1.1 take more words for booleans than we do.
	reservedWord = lazy.Regexp(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// Scalar writes text so that YAML reads it back, in a block or between brackets.
func Scalar(text string) string {
	switch {
	case plainText().MatchString(text) && !reservedWord().MatchString(text):
		return text
	case strings.ContainsAny(text, `"\`) && printable.Escape(text) == text:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	quoted, _ := jsonvalue.Encode(text) // A string always has a JSON form.
	return string(printable.EscapeJSON(quoted))
}

// Scalars writes each text as Scalar does.
func Scalars(texts []string) []string {
	written := make([]string, len(texts))
	for i, text := range texts {
		written[i] = Scalar(text)
	}
	return written
}

// Flow writes a JSON value on one line, for a key that takes templates. escape
// turns each string and key into a template, as template.Escape does.
func Flow(value any, escape func(string) string) string {
	switch v := value.(type) {
	case string:
		return Scalar(escape(v))
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = Flow(item, escape)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		return "{" + strings.Join(Entries(v, escape), ", ") + "}"
	default:
		text, _ := jsonvalue.Encode(value) // It came from JSON.
		return string(text)
	}
}

// Entries writes each key of an object with its value, as Flow does.
func Entries(object map[string]any, escape func(string) string) []string {
	var written []string
	for _, key := range jsonvalue.Keys(object) {
		written = append(written, Flow(key, escape)+": "+Flow(object[key], escape))
	}
	return written
}

// A Document is YAML that is being written.
type Document struct{ lines []string }

// Add appends lines as they are.
func (d *Document) Add(lines ...string) { d.lines = append(d.lines, lines...) }

// Comment appends text as a comment of one line.
func (d *Document) Comment(indent, text string) {
	const maxComment = 160
	d.Add(indent + "# " + printable.Escape(printable.Clip(text, maxComment)))
}

// List appends written items under a key, on one line if they fit.
func (d *Document) List(indent, key string, items []string) {
	d.collection(indent, key, "["+strings.Join(items, ", ")+"]", "- ", items)
}

// Object is List for the entries of a map. It leaves out an empty one.
func (d *Document) Object(indent, key string, entries []string) {
	if len(entries) > 0 {
		d.collection(indent, key, "{"+strings.Join(entries, ", ")+"}", "", entries)
	}
}

// Value appends a JSON value under a written key, on one line if it fits. flow writes a value or key on one line.
func (d *Document) Value(indent, key string, value any, flow func(any) string) {
	line := indent + key + ": " + flow(value)
	array, object := jsonvalue.Array(value), jsonvalue.Object(value)
	if len(line) <= MaxWidth || len(array)+len(object) == 0 {
		d.Add(line)
		return
	}
	d.Add(indent + key + ":")
	for _, element := range array {
		d.Add(indent + "  - " + flow(element))
	}
	for _, name := range jsonvalue.Keys(object) {
		d.Value(indent+"  ", flow(name), object[name], flow)
	}
}

func (d *Document) collection(indent, key, whole, bullet string, parts []string) {
	if line := indent + key + ": " + whole; len(line) <= MaxWidth {
		d.Add(line)
		return
	}
	d.Add(indent + key + ":")
	for _, part := range parts {
		d.Add(indent + "  " + bullet + part)
	}
}

// Lines returns what has been written.
func (d *Document) Lines() []string { return d.lines }

// Bytes returns the text of the file.
func (d *Document) Bytes() []byte {
	return []byte(strings.Join(slices.Concat(d.lines, []string{""}), "\n"))
}
