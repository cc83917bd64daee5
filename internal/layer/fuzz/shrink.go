package fuzz

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

// The calls that shrinking may make. A crash costs a restart, and a hang a wait too.
const (
	maxShrinks      = 60
	maxFatalShrinks = 16
	maxHangShrinks  = 5
)

// shrink returns the simplest arguments that it can find which still fail.
// It puts back the base's values first, and then cuts down those that matter.
func (t *toolFuzzer) shrink(values map[string]any, budget int, fails func(map[string]any) bool) map[string]any {
	valid := len(t.tool.Violations(values)) == 0
	adopt := func(candidate map[string]any) bool {
		// Shrinking must not turn a safe path or address into an unsafe one.
		safe, unsafe := t.makeSafe(candidate)
		if budget == 0 || len(unsafe) > 0 || !jsonvalue.Equal(safe, candidate) || !t.maySend(candidate) || valid && len(t.tool.Violations(candidate)) > 0 {
			return false
		}
		budget--
		if !fails(candidate) {
			return false
		}
		values = candidate
		return true
	}
	if changed := t.changed(values); len(changed) > 1 {
		for _, name := range changed {
			candidate := maps.Clone(values)
			delete(candidate, name)
			if t.base[name] != nil {
				candidate[name] = t.base[name]
			}
			adopt(candidate)
		}
	}
	for _, name := range t.changed(values) {
		adoptValue := func(value any) bool { return adopt(overlay(values, map[string]any{name: value})) }
		for shrunk := true; shrunk; {
			shrunk = slices.ContainsFunc(simpler(values[name]), adoptValue)
		}
	}
	return values
}

// simpler lists values that are smaller than the given one, the smallest first.
func simpler(value any) []any {
	var list []any
	switch value := value.(type) {
	case string:
		return simplerTexts(value)
	case json.Number:
		if n, ok := jsonvalue.Int(value); ok && (n > 1 || n < -1) {
			for _, divisor := range []int{max(n, -n), 1 << 20, 1 << 10, 2} {
				if n/divisor != 0 {
					list = append(list, jsonvalue.Number(n/divisor))
				}
			}
		}
	case []any:
		if half := len(value) / 2; half > 0 {
			return []any{value[:half], value[half:], value[1:]}
		}
		for _, element := range value {
			for _, smaller := range simpler(element) {
				list = append(list, []any{smaller})
			}
		}
	case map[string]any:
		for _, key := range jsonvalue.Keys(value) {
			without := maps.Clone(value)
			delete(without, key)
			list = append(list, without)
			for _, smaller := range simpler(value[key]) {
				list = append(list, overlay(value, map[string]any{key: smaller}))
			}
		}
	}
	return list
}

func simplerTexts(text string) []any {
	runes := []rune(text)
	// Part of a probe is no longer known to be harmless, but a single punctuation mark is.
	if strings.ContainsAny(text, "/$`;|&<*"+exercise.Tmpdir) {
		var marks []any
		for _, mark := range `'"{$;(` {
			if strings.ContainsRune(text, mark) && len(runes) > 3 {
				marks = append(marks, "zz"+string(mark))
			}
		}
		return marks
	}
	if len(runes) < 2 {
		return nil
	}
	var list []any
	half := len(runes) / 2
	for _, part := range [][]rune{runes[:half], runes[half:], runes[:len(runes)-max(half/2, 1)], runes[max(half/2, 1):]} {
		if !slices.Contains(list, any(string(part))) {
			list = append(list, string(part))
		}
	}
	return list
}
