package isolation

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite/template"
)

const (
	// minPrivate is the fewest letters and digits in a private value.
	minPrivate     = 6
	tooShortAdvice = "with fewer than 6 letters and digits it could be in any reply by chance; use one such as <<uuid>>"
	// minPart is the shortest search term, and the fewest characters of a value that no search may hold.
	minPart   = 3
	maxPrefix = 8
	// A fragment is a run of random characters that gives a value away, as in a
	// truncated preview. It may overlap what we search for by maxOverlap.
	fragmentLength = 12
	maxOverlap     = 4
	maxFragments   = 64
)

// A privateValue is one that only the owner may see.
type privateValue struct {
	source *template.Template
	text   string
	// another is the text that another attempt would have had, or empty if that is not known.
	another string
	// isGenerated means that it is new in each attempt, as <<uuid>> is.
	isGenerated bool
	// parts are sent to the server's searches. Together they are never the whole value.
	parts []string
	// needles are what is looked for in replies: the folded value, and then its fragments.
	needles []string
	// unsent are the needles that no other user has put in a request, so they cannot come back as an echo.
	unsent []string
	// shown means that a reply had it where the request did not, and echoed that both had.
	shown, echoed bool
	// sentByStep means that one of the test's steps has sent it as another user.
	sentByStep bool
}

func isTooShort(text string) bool { return countAlphanumeric(text) < minPrivate }

func countAlphanumeric(text string) int {
	count := 0
	for _, r := range text {
		if isAlphanumeric(r) {
			count++
		}
	}
	return count
}

// newPrivate takes the value, and the one that another attempt would have had,
// which is empty if that is not known.
func newPrivate(source *template.Template, text, another string) *privateValue {
	p := &privateValue{source: source, text: text, another: another, isGenerated: text != another, parts: partsOf(text), needles: []string{fold(text)}}
	if another != "" {
		p.needles = append(p.needles, fragments(fold(text), fold(another), p.parts)...)
	}
	p.unsent = slices.Clone(p.needles)
	return p
}

// partsOf returns the start of a text, for a search by prefix or substring, and
// its longest word, for a search by words.
func partsOf(text string) []string {
	total := countAlphanumeric(text)
	prefix := text
	for i, r := range text {
		if isAlphanumeric(r) && countAlphanumeric(text[:i])+1 == min(total/2, maxPrefix) {
			prefix = text[:i] + string(r)
			break
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) })
	word := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	switch unsaid := total - countAlphanumeric(word); {
	case unsaid < minPart || len(word) < minPart || word == prefix:
		return []string{prefix}
	case strings.HasPrefix(text, word) || unsaid-countAlphanumeric(prefix) < minPart:
		return []string{word}
	default:
		return []string{prefix, word}
	}
}

// fragments lists the runs within the stretch where a folded value differs from
// another attempt's. The rest is constant, and may be in anyone's data.
func fragments(value, another string, parts []string) []string {
	start, end := 0, len(value)
	for start < min(end, len(another)) && value[start] == another[start] {
		start++
	}
	for rest := len(another); end > start && rest > start && value[end-1] == another[rest-1]; rest-- {
		end--
	}
	var list []string
	for at := start; at+fragmentLength <= end && len(list) < maxFragments; at++ {
		overlap := 0
		for _, part := range parts {
			part = fold(part)
			from := strings.Index(value, part)
			overlap += max(0, min(from+len(part), at+fragmentLength)-max(from, at))
		}
		// Constant text may also stand between two random stretches.
		fragment := value[at : at+fragmentLength]
		if overlap <= maxOverlap && !strings.Contains(fragment, " ") && !strings.Contains(another, fragment[maxOverlap/2:fragmentLength-maxOverlap/2]) {
			list = append(list, fragment)
		}
	}
	return list
}

// isRandom reports whether a part varies too much between attempts to be in anyone's data by chance.
func (p *privateValue) isRandom(part string) bool {
	const minDifferent = 4
	different, start := 0, strings.Index(p.text, part)
	for at := start; at < min(start+len(part), len(p.another)); at++ {
		if p.text[at] != p.another[at] {
			different++
		}
	}
	return different >= minDifferent && !strings.Contains(p.another, part)
}

// isIn reports whether a JSON value holds the whole private value.
func (p *privateValue) isIn(value any) bool { return find(value, p.needles[:1]) != nil }

// dropFragmentsIfIn drops the fragments that a step also stored outside any private
// value, as when a public title has the same <<uuid>> as the private body.
func (p *privateValue) dropFragmentsIfIn(public any) {
	if find(public, p.needles[1:]) != nil {
		p.needles = p.needles[:1]
		p.unsent = slices.DeleteFunc(p.unsent, func(needle string) bool { return needle != p.needles[0] })
	}
}

// absentFrom returns the needles that a JSON value does not have.
func absentFrom(value any, needles []string) []string {
	if find(value, needles) == nil {
		return needles
	}
	return slices.DeleteFunc(slices.Clone(needles), func(needle string) bool { return find(value, []string{needle}) != nil })
}

// name is the value as the suite spells it.
func (p *privateValue) name() string { return p.source.Node.Text }

func (x *test) isSecret(p *privateValue) bool { return x.Attempt.Suite.Secrets.Mask(p.text) != p.text }
