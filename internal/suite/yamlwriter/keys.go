package yamlwriter

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// keyOrder is how the keys of a test or a step are usually written. Others go before its steps.
var keyOrder = []string{
	"name", "tier", "protocol", "as", "client", "expectedTools", "maxLatency",
	"tool", "resource", "prompt", "arguments", "capture", "result", "error", "assert", "", "steps", "cleanup",
}

func rank(key string) int {
	if !slices.Contains(keyOrder, key) {
		key = ""
	}
	return slices.Index(keyOrder, key)
}

func sortedKeys(test map[string]any) []string {
	keys := jsonvalue.Keys(test)
	slices.SortStableFunc(keys, func(a, b string) int { return rank(a) - rank(b) })
	return keys
}

func isSteps(key string, value any) bool {
	steps := jsonvalue.Array(value)
	isEmpty := func(step any) bool { return len(jsonvalue.Object(step)) == 0 }
	return (key == "steps" || key == "cleanup") && len(steps) > 0 && !slices.ContainsFunc(steps, isEmpty)
}

func asWritten(text string) string { return text }

// writeKeys writes a test or a step whose strings are templates already.
func writeKeys(test map[string]any) []string {
	var lines []string
	for _, key := range sortedKeys(test) {
		lines = append(lines, writeKey(key, test[key])...)
	}
	return lines
}

// flowKeys is writeKeys between braces.
func flowKeys(test map[string]any) string {
	var entries []string
	for _, key := range sortedKeys(test) {
		entries = append(entries, Scalar(key)+": "+Flow(test[key], asWritten))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func writeKey(key string, value any) []string {
	if !isSteps(key, value) {
		var d Document
		// The key will stand at the indent of a step's.
		const indent = "        "
		d.Value(indent, Scalar(key), value, func(value any) string { return Flow(value, asWritten) })
		for i := range d.lines {
			d.lines[i] = d.lines[i][len(indent):]
		}
		return d.lines
	}
	lines := []string{key + ":"}
	for _, step := range jsonvalue.Array(value) {
		lines = append(lines, itemLines(writeKeys(jsonvalue.Object(step)), "  - ")...)
	}
	return lines
}
