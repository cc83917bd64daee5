package yamlwriter

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	lineEnd        = lazy.Regexp(`\r\n|\r|\n`)
	documentMarker = lazy.Regexp(`^(---|\.\.\.)(\s|$)`)
	emptyValue     = lazy.Regexp(`^(\[[ \t]*\]|~|(?i:null))`)
)

// maxBrackets bounds the search for a closing bracket, as each try parses the file.
const maxBrackets = 20

// A source is the text of a file, with its own line ends. Lines count from 0.
type source struct {
	text, newline string
	// starts has the offset of each line, and then that of the end.
	starts []int
}

func newSource(text string) source {
	s := source{text: text, newline: cmp.Or(lineEnd().FindString(text), "\n"), starts: []int{0}}
	for _, end := range lineEnd().FindAllStringIndex(text, -1) {
		s.starts = append(s.starts, end[1])
	}
	if s.starts[len(s.starts)-1] < len(text) {
		s.starts = append(s.starts, len(text))
	}
	return s
}

func (s source) lineCount() int { return len(s.starts) - 1 }

func (s source) line(n int) string { return s.text[s.starts[n]:s.starts[n+1]] }

func (s source) isBlank(n int) bool { return strings.Trim(s.line(n), " \t\r\n") == "" }

func (s source) indent(n int) int { return len(s.line(n)) - len(strings.TrimLeft(s.line(n), " ")) }

func (s source) offset(pos yamltree.Pos) int {
	line := int(pos.Line) - 1
	return s.starts[line] + len(string([]rune(s.line(line))[:pos.Column-1]))
}

func (s source) startsWith(n *yamltree.Node, marks string) bool {
	return n.Pos.Line > 0 && strings.ContainsAny(s.text[s.offset(n.Pos):][:1], marks)
}

func (s source) replace(from, to int, text string) string {
	return s.text[:from] + strings.ReplaceAll(text, "\n", s.newline) + s.text[to:]
}

// splices yields the text with the test in each place where it may belong, the best first.
func (s source) splices(root *yamltree.Node, test string, item *yamltree.Node) iter.Seq[string] {
	list, end := root.Get("tests"), s.endOfTests(root)
	switch {
	case s.startsWith(root, "{") && list == nil:
		return s.beforeBracket('}', end, "tests: ["+flowNode(item)+"]")
	case s.startsWith(root, "{") && list.Kind == yamltree.Null:
		at := s.offset(list.Pos)
		return slices.Values([]string{s.replace(at, at+len(list.Text), "["+flowNode(item)+"]")})
	case list == nil:
		margin := max(int(root.Pos.Column)-1, 0)
		return s.beforeLine(root, end, indented("tests:\n"+indented(test, 2), margin), len(root.Entries) > 0)
	case len(list.Items) > 0 && s.startsWith(list, "-"):
		// The new test is set apart if the last one is.
		above := int(list.Items[len(list.Items)-1].Pos.Line) - 2
		for above > 0 && strings.HasPrefix(strings.TrimSpace(s.line(above)), "#") {
			above--
		}
		isSpaced := len(list.Items) == 1 || above >= 0 && s.isBlank(above)
		return s.beforeLine(root, end, indented(test, int(list.Pos.Column)-1), isSpaced)
	}
	at := s.offset(list.Pos)
	empty := emptyValue().FindString(s.text[at:])
	if list.Kind == yamltree.List && (empty == "" || s.startsWith(root, "{")) {
		return s.beforeBracket(']', end, flowNode(item))
	}
	if empty != "" {
		from := len(strings.TrimRight(s.text[:at], " \t"))
		// On a line of its own the indent stays, so that the lines keep their numbers.
		if from == s.starts[list.Pos.Line-1] {
			from = at
		}
		s = newSource(s.replace(from, at+len(empty), ""))
	}
	return s.beforeLine(nil, end, indented(test, int(root.Pos.Column)+1), false)
}

// endOfTests returns the place of the key after tests, or else the end of the document.
func (s source) endOfTests(root *yamltree.Node) yamltree.Pos {
	if at := slices.IndexFunc(root.Entries, isTests); at >= 0 {
		for _, entry := range root.Entries[at+1:] {
			// A merged key stands where its anchor is.
			if s.offset(entry.Key.Pos) > s.offset(root.Entries[at].Key.Pos) {
				return entry.Key.Pos
			}
		}
	}
	n := int(root.Pos.Line)
	for n < s.lineCount() && (len(root.Entries) == 0 || !documentMarker().MatchString(s.line(n))) {
		n++
	}
	return yamltree.Pos{Line: int32(n + 1)}
}

// beforeLine puts lines above end, and above the comments that lead up to it.
func (s source) beforeLine(root *yamltree.Node, end yamltree.Pos, lines string, isSpaced bool) iter.Seq[string] {
	last := min(int(end.Line)-1, s.lineCount())
	first := last
	for first > 0 && (s.isBlank(first-1) || s.line(first - 1)[0] == '#' && last < s.lineCount()) {
		first--
	}
	// Blank lines may be part of a block scalar.
	second := first
	for second < last && s.isBlank(second) {
		second++
	}
	return func(yield func(string) bool) {
		for i, n := range []int{first, second, last} {
			at, text := s.starts[n], lines
			if isSpaced && i == 0 {
				text = "\n" + text
			}
			isUnended := at > 0 && !strings.ContainsAny(s.text[at-1:at], "\r\n")
			if isUnended {
				text = "\n" + text
			}
			spliced := s.replace(at, at, text)
			if !yield(spliced) {
				return
			}
			// The line break that was missing must not join a block scalar.
			if value := lastValue(root); isUnended && value != nil && s.startsWith(value, "|>") {
				header := s.offset(value.Pos) + 1
				if header <= at && !yield(spliced[:header]+"-"+spliced[header:]) {
					return
				}
			}
		}
	}
}

func lastValue(n *yamltree.Node) *yamltree.Node {
	switch {
	case n != nil && len(n.Items) > 0:
		return lastValue(n.Items[len(n.Items)-1])
	case n != nil && len(n.Entries) > 0:
		return lastValue(n.Entries[len(n.Entries)-1].Value)
	}
	return n
}

// beforeBracket puts an entry before the last closing bracket above end that is not in a comment.
func (s source) beforeBracket(bracket byte, end yamltree.Pos, entry string) iter.Seq[string] {
	at := s.starts[end.Line-1]
	if end.Column > 0 {
		at = s.offset(end)
	}
	return func(yield func(string) bool) {
		for range maxBrackets {
			if at = strings.LastIndexByte(s.text[:at], bracket); at < 0 {
				return
			}
			after, gap := len(strings.TrimRight(s.text[:at], " \t\r\n")), " "
			if lineEnd().MatchString(s.text[after:at]) {
				line, _ := slices.BinarySearch(s.starts, after)
				gap = "\n" + strings.Repeat(" ", max(s.indent(line-1), 2))
			} else if strings.ContainsAny(s.text[max(after-1, 0):after], "[{") {
				gap = ""
			}
			for _, text := range []string{"," + gap + entry, gap + entry, gap + ", " + entry} {
				if !yield(s.replace(after, after, text)) {
					return
				}
			}
		}
	}
}

func indented(lines string, spaces int) string {
	var text strings.Builder
	for line := range strings.Lines(lines) {
		if line != "\n" {
			text.WriteString(strings.Repeat(" ", spaces))
		}
		text.WriteString(line)
	}
	return text.String()
}
