package yamlwriter

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// dashOf returns what stands before a list item on its line, and whether that is only its dash.
func dashOf(item *yamltree.Node) (string, bool) {
	line := []rune(item.Pos.File.Line(int(item.Pos.Line)))
	dash := string(line[:min(int(item.Pos.Column)-1, len(line))])
	return dash, strings.TrimSpace(dash) == "-"
}

// LastLine is the line on which a list item ends.
func LastLine(item *yamltree.Node) int {
	file, last := item.Pos.File, int(item.Pos.Line)
	dash, _ := dashOf(item)
	margin := strings.Repeat(" ", max(strings.Index(dash, "-")+1, int(item.Pos.Column)-2))
	for n := last + 1; n <= file.LineCount(); n++ {
		if line := file.Line(n); strings.HasPrefix(line, margin) && strings.TrimSpace(line) != "" {
			last = n
		} else if !isGap(strings.TrimSpace(line)) {
			break
		}
	}
	return last
}

// isGap reports whether a line is empty or a comment at indent 0.
func isGap(line string) bool { return line == "" || line[0] == '#' }

// rewrite returns the lines of a test or step that has a new value, at indent 0.
func rewrite(old *yamltree.Node, value map[string]any) []string {
	first, last, margin := int(old.Pos.Line), LastLine(old), int(old.Pos.Column)-1
	lines := []string{old.Pos.File.Line(first)[margin:]}
	for n := first + 1; n <= last; n++ {
		line := old.Pos.File.Line(n)
		lines = append(lines, line[min(margin, len(line)-len(strings.TrimLeft(line, " "))):])
	}
	if jsonvalue.Equal(old.Value(), value) {
		return lines
	}
	var starts []int
	for _, entry := range old.Entries {
		if pos := entry.Key.Pos; pos.Column == old.Pos.Column && int(pos.Line) >= first && int(pos.Line) < first+len(lines) {
			starts = append(starts, int(pos.Line)-first)
		}
	}
	// It is between braces, or has merged keys.
	if len(starts) == 0 || len(starts) < len(old.Entries) || !slices.IsSorted(starts) {
		written := writeKeys(value)
		if line := flowKeys(value); strings.HasPrefix(lines[0], "{") && value["steps"] == nil && margin+len(line) <= MaxWidth {
			written = []string{line}
		}
		return withComments(lines, written)
	}

	var out []string
	added := slices.DeleteFunc(sortedKeys(value), func(key string) bool { return old.Get(key) != nil })
	for i, entry := range old.Entries {
		key := entry.Key.Text
		for len(added) > 0 && rank(added[0]) < rank(key) && i > 0 {
			out, added = append(out, writeKey(added[0], value[added[0]])...), added[1:]
		}
		chunk := lines[starts[i]:append(starts, len(lines))[i+1]]
		end := len(chunk)
		for isGap(chunk[end-1]) {
			end--
		}
		out = slices.Concat(out, rewriteKey(entry, chunk[:end], value), chunk[end:])
	}
	for _, key := range added {
		out = append(out, writeKey(key, value[key])...)
	}
	return out
}

// rewriteKey returns what takes the place of an entry's lines.
func rewriteKey(entry yamltree.Entry, lines []string, parent map[string]any) []string {
	key, old := entry.Key.Text, entry.Value
	value, isKept := parent[key]
	switch {
	case !isKept:
		return withComments(lines, nil)
	case jsonvalue.Equal(old.Value(), value):
		return lines
	case isSteps(key, value) && isBlockList(entry):
		return rewriteSteps(entry, lines, jsonvalue.Array(value))
	}
	return withComments(lines, writeKey(key, value))
}

// isBlockList reports whether an entry has items, each on lines of its own below the key.
func isBlockList(entry yamltree.Entry) bool {
	for _, item := range entry.Value.Items {
		if _, isItem := dashOf(item); !isItem || item.Pos.Line <= entry.Key.Pos.Line {
			return false
		}
	}
	return len(entry.Value.Items) > 0
}

// rewriteSteps is rewriteKey for a list of steps, of which it writes only those that change.
func rewriteSteps(entry yamltree.Entry, lines []string, steps []any) []string {
	old, first := entry.Value, int(entry.Key.Pos.Line)
	dash, _ := dashOf(old.Items[0])
	dash = dash[entry.Key.Pos.Column-1:]
	var out []string
	done := 0
	for i, item := range old.Items {
		start, end := int(item.Pos.Line)-first, min(LastLine(item)+1-first, len(lines))
		out = append(out, lines[done:start]...)
		// Where steps have gone, the first that differs is one of them.
		if len(steps) == 0 || len(steps) < len(old.Items)-i && !jsonvalue.Equal(item.Value(), steps[0]) {
			out = append(out, withComments(lines[start:end], nil)...)
		} else {
			out, steps = append(out, itemLines(rewrite(item, jsonvalue.Object(steps[0])), dash)...), steps[1:]
		}
		done = end
	}
	for _, step := range steps {
		out = append(out, itemLines(writeKeys(jsonvalue.Object(step)), dash)...)
	}
	return append(out, lines[done:]...)
}

// withComments gives new lines the comments of the old. A lone one at the end of the first stays there.
func withComments(old, lines []string) []string {
	comments := yamltree.Comments(strings.Join(old, "\n"))
	if len(comments) == 1 && len(lines) > 0 && strings.HasSuffix(old[0], comments[0]) {
		return append([]string{lines[0] + " " + comments[0]}, lines[1:]...)
	}
	return append(comments, lines...)
}

// itemLines makes a list item of lines at indent 0. Comments that lead them go above its dash.
func itemLines(lines []string, dash string) []string {
	item, prefix := make([]string, len(lines)), dash
	indent, _, _ := strings.Cut(dash, "-")
	for i, line := range lines {
		switch {
		case line == "":
		case prefix == dash && isGap(line):
			item[i] = indent + line
		default:
			item[i], prefix = prefix+line, strings.Repeat(" ", len(dash))
		}
	}
	return item
}

func asItem(lines []string, dash string) string {
	return strings.Join(itemLines(lines, dash), "\n") + "\n"
}
