// Package sample turns a request and its results into a step, less what changes
// and any secret.
package sample

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

// These keep a sample short enough to review.
const (
	maxValues   = 100
	maxElements = 10
	maxText     = 300
)

// Options say what a sample must leave out, beside what differs between the results.
type Options struct {
	Secrets *secret.Masker
	// Env is left out where a server repeats it, as another machine has another.
	Env environ.Env
	// Now is when the results came. Today's date is the same in all, but not tomorrow.
	Now time.Time

	// The rest is for WriteStep, and may be left out.

	// Local are texts that differ on another machine or run, such as the path of a tmpdir.
	Local []string
	// Variable returns a template, such as <<id>>, to write in place of a string or
	// number of the request or the result, or else "". key is the one that it stands under.
	Variable func(key string, value any) string
	// Captured has the templates of values that earlier steps got, which a text must then repeat.
	Captured map[string]string
	// Refer returns <<env.NAME>> for a secret that is sent, as suitefile's File.Secret
	// does. Without it the secret is written as ***.
	Refer func(key, value string) string

	guess *guess
}

// limit is higher for one chosen step than for a sample of each tool.
func (o Options) limit(usual int) int {
	if o.guess != nil {
		return 10 * usual
	}
	return usual
}

// Write adds a result key that each of the results passes, unless nothing can be kept.
// A result is the value that a step's samples see.
func (o Options) Write(out *yamlwriter.Document, indent string, results ...any) {
	if texts, ok := all[string](results); ok {
		switch pattern, isWhole := o.pattern(texts); {
		case isWhole:
			out.Object(indent, "result", []string{"equals: " + o.flowText(texts[0])})
		case pattern != "":
			out.Object(indent, "result", []string{"matches: " + o.flowText(pattern)})
		}
		return
	}
	// No template can stand within a regex().
	o.Captured = nil
	m := merger{Options: o}
	key, value := "equals", m.merge("", results)
	if m.isPartial {
		key, value = "contains", withoutEmpty(value)
	}
	if value == placeholder("<<any>>") {
		return
	}
	out.Add(indent + "result:")
	out.Value(indent+"  ", key, value, flow)
	// A few results cannot show that an order is fixed.
	if !m.isPartial && (m.isReordered || m.hasOrder && o.guess == nil) {
		out.Add(indent + "  anyOrder: true")
	}
}

// HoldsSecret reports whether any text within a value is or has a credential.
func (o Options) HoldsSecret(value any) bool {
	found := false
	secret.Rewrite(value, func(key, text string) string {
		found = found || o.isSecret(key, text)
		return text
	})
	return found
}

func (o Options) isSecret(key, text string) bool {
	// An id looks as random as a key.
	isID := idName().MatchString(key) && !secret.IsName(key)
	return o.mask(text) != text || !isID && secret.Likely(key, text)
}

// A placeholder stands for a value that is left out.
type placeholder string

type merger struct {
	Options
	values int
	// isPartial means that a key or an element is left out, and hasOrder that an array has several.
	isPartial, hasOrder bool
	// isReordered means that two results have elements in another order.
	isReordered bool
}

func all[T any](values []any) ([]T, bool) {
	typed := make([]T, len(values))
	for i, value := range values {
		var ok bool
		if typed[i], ok = value.(T); !ok {
			return nil, false
		}
	}
	return typed, true
}

// merge returns what the values, which stand under key, have in common.
func (m *merger) merge(key string, values []any) any {
	m.values++
	if objects, ok := all[map[string]any](values); ok {
		return m.object(objects)
	}
	if arrays, ok := all[[]any](values); ok {
		return m.array(key, arrays)
	}
	first := values[0]
	variable, text := m.variable(key, first), jsonvalue.String(first)
	// A secret that the reply repeats is left out, as a mock of the recording cannot give it.
	repeatsSecret := strings.Contains(string(variable), "<<env.") && m.mask(text) != text
	switch {
	case repeatsSecret && strings.HasPrefix(string(variable), "<<env."):
		return placeholder("<<any.string>>")
	case variable != "" && !repeatsSecret:
		return variable
	case slices.ContainsFunc(values, func(v any) bool { return jsonvalue.Describe(v) != jsonvalue.Describe(first) }):
		return placeholder("<<any>>")
	case slices.ContainsFunc(values, func(v any) bool { return !jsonvalue.Equal(v, first) }) || !m.canKeep(key, first):
		if texts, ok := all[string](values); ok && !secret.IsName(key) {
			if pattern, isWhole := m.pattern(texts); pattern != "" && !isWhole {
				return placeholder(yamlwriter.Scalar(`<<regex("` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(pattern) + `")>>`))
			}
		}
		return placeholder("<<any." + strings.Replace(jsonvalue.Type(first), "integer", "number", 1) + ">>")
	}
	return first
}

func (o Options) canKeep(key string, value any) bool {
	text, _ := value.(string)
	if number, ok := value.(json.Number); ok {
		// Two quick calls often take the same number of milliseconds.
		if isTiming().MatchString(key) {
			return false
		}
		text = number.String()
	}
	switch {
	case text == "":
		return true
	case len(text) > o.limit(maxText), o.guess != nil && strings.HasSuffix(text, secret.Masked):
		return false
	case o.guess.wasGiven(text) && o.mask(text) == text:
		return !idName().MatchString(key) || !o.guess.mayBeNewID(text)
	}
	return o.Env.Get(key) != text && !o.isSecret(key, text) && !o.tellsTime(text) && !o.valueChanges(key, text)
}

// canKeepKey is true of a field's name such as line_1, though a value like it is taken for an id.
func (o Options) canKeepKey(key string) bool {
	if fieldName().MatchString(key) {
		o.guess = nil
	}
	return !slices.Contains(o.Local, key) && o.canKeep("", key)
}

func (m *merger) object(objects []map[string]any) any {
	merged := map[string]any{}
	for _, key := range jsonvalue.Keys(objects[0]) {
		var values []any
		for _, object := range objects {
			if value, ok := object[key]; ok {
				values = append(values, value)
			}
		}
		_, isVariable := m.Env.Lookup(key)
		isVariable = isVariable && m.Env.Get(key) == objects[0][key]
		if len(values) == len(objects) && m.values < m.limit(maxValues) && !isVariable && m.canKeepKey(key) {
			merged[key] = m.merge(key, values)
		}
	}
	m.isPartial = m.isPartial || slices.ContainsFunc(objects, func(object map[string]any) bool { return len(object) != len(merged) })
	return merged
}

// array pairs each element with an equal one if there is one, and else with that in the same place.
func (m *merger) array(key string, arrays [][]any) any {
	merged := []any{}
	sameLength := !slices.ContainsFunc(arrays, func(array []any) bool { return len(array) != len(arrays[0]) })
	for i := range arrays {
		arrays[i] = slices.Clone(arrays[i])
	}
	for len(arrays[0]) > 0 && len(merged) < m.limit(maxElements) && m.values < m.limit(maxValues) {
		first := arrays[0][0]
		var values []any
		for i, array := range arrays {
			at := slices.IndexFunc(array, func(element any) bool { return jsonvalue.Equal(element, first) })
			m.isReordered = m.isReordered || at > 0
			if at < 0 && sameLength {
				at = 0
			}
			if at >= 0 {
				values = append(values, array[at])
				arrays[i] = slices.Delete(array, at, at+1)
			}
		}
		if len(values) == len(arrays) {
			merged = append(merged, m.merge(key, values))
		}
	}
	m.isPartial = m.isPartial || !sameLength || len(arrays[0]) > 0
	m.hasOrder = m.hasOrder || len(merged) > 1
	return merged
}

// withoutEmpty replaces what contains would refuse, as every array or object has it.
func withoutEmpty(value any) any {
	switch v := value.(type) {
	case []any:
		if len(v) == 0 {
			return placeholder("<<any.array>>")
		}
		for i := range v {
			v[i] = withoutEmpty(v[i])
		}
	case map[string]any:
		if len(v) == 0 {
			return placeholder("<<any.object>>")
		}
		for key := range v {
			v[key] = withoutEmpty(v[key])
		}
	}
	return value
}

func flow(value any) string {
	var parts []string
	switch v := value.(type) {
	case placeholder:
		return string(v)
	case []any:
		for _, element := range v {
			parts = append(parts, flow(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range jsonvalue.Keys(v) {
			parts = append(parts, flow(key)+": "+flow(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return yamlwriter.Flow(value, template.Escape)
}
