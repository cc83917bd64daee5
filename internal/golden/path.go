package golden

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/matchers"
)

// A Path is a place in a contract, in which a tool or prompt is indexed by its name.
type Path []matchers.Segment

// Key returns the path of a member.
func (p Path) Key(key string) Path {
	return append(slices.Clip(p), matchers.Segment{Key: key, Index: -1})
}

// Index returns the path of an element.
func (p Path) Index(i int) Path {
	return append(slices.Clip(p), matchers.Segment{Index: i})
}

func (p Path) String() string {
	text := ""
	for _, segment := range p {
		if segment.Index >= 0 {
			text = jsonvalue.IndexPath(text, segment.Index)
			continue
		}
		text = jsonvalue.KeyPath(text, segment.Key)
	}
	return text
}

// An IgnorePath names parts of a contract or a result to leave out.
type IgnorePath struct{ steps []step }

// A step matches one segment of a path, or with anyDepth any run of them.
type step struct {
	exact    matchers.Segment
	glob     *regexp.Regexp
	anyDepth bool
}

func (s step) isWildcard() bool {
	return s.anyDepth || s.glob != nil && s.glob.MatchString("")
}

func (s step) matches(segment matchers.Segment) bool {
	switch {
	case s.glob != nil:
		return s.glob.MatchString(segment.Key)
	case segment.Index >= 0 && s.exact.Index < 0:
		return s.exact.Key == strconv.Itoa(segment.Index)
	default:
		return s.exact == segment
	}
}

var stepForm = lazy.Regexp(`^(?:\.([^.\[\]\s"']+)|\[(\d{1,9}|\*|"(?:[^"\\]|\\.)*")\])`)

// ParseIgnorePath reads a path as findings write it: items[0].id or
// tools["get-sum"]. A * stands for any key, index or part of a key, and ** for
// any depth.
func ParseIgnorePath(text string) (IgnorePath, error) {
	refuse := func(why string) (IgnorePath, error) {
		return IgnorePath{}, fmt.Errorf(`%s is not a path to ignore: %s; write it like items[*].id or tools["a.b"].description`, jsonvalue.Show(text), why)
	}
	rest := text
	switch {
	case text == "":
		return refuse("it is empty")
	case strings.HasPrefix(text, "/"):
		return refuse("it starts with a slash")
	case strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$["):
		rest = text[1:]
	case !strings.HasPrefix(text, "["):
		rest = "." + text
	}
	var p IgnorePath
	for rest != "" {
		m := stepForm().FindStringSubmatch(rest)
		if m == nil {
			return refuse("it cannot be read from " + jsonvalue.Show(rest[max(0, len(rest)-len(text)):]))
		}
		s, err := parseStep(m[1], m[2])
		if err != nil {
			return refuse(m[2] + " is not a JSON string")
		}
		p.steps, rest = append(p.steps, s), rest[len(m[0]):]
	}
	if !slices.ContainsFunc(p.steps, func(s step) bool { return !s.isWildcard() }) {
		return refuse("it has only wildcards")
	}
	return p, nil
}

func parseStep(bare, bracketed string) (step, error) {
	s := step{exact: matchers.Segment{Key: bare, Index: -1}}
	var err error
	switch text := bare + bracketed; {
	case text == "**":
		s.anyDepth = true
	case strings.HasPrefix(bracketed, `"`):
		err = json.Unmarshal([]byte(bracketed), &s.exact.Key)
	case strings.Contains(text, "*"):
		s.glob, err = regexp.Compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + "$")
	case bracketed != "":
		s.exact.Index, err = strconv.Atoi(bracketed)
	}
	return s, err
}

// descend returns what is left of the paths below a segment, and whether one
// of them ends at it.
func descend(paths []IgnorePath, segment matchers.Segment) (below []IgnorePath, ignored bool) {
	for _, p := range paths {
		steps := p.steps
		for len(steps) > 0 && steps[0].anyDepth {
			if len(steps) == 1 {
				return nil, true
			}
			below = appendOnce(below, steps)
			steps = steps[1:]
		}
		if len(steps) > 0 && steps[0].matches(segment) {
			if len(steps) == 1 {
				return nil, true
			}
			below = appendOnce(below, steps[1:])
		}
	}
	return below, false
}

// appendOnce keeps a path with several ** from multiplying at each level.
func appendOnce(paths []IgnorePath, steps []step) []IgnorePath {
	if slices.ContainsFunc(paths, func(p IgnorePath) bool { return &p.steps[0] == &steps[0] }) {
		return paths
	}
	return append(paths, IgnorePath{steps})
}

// Descend returns what is left of the paths below a place, and whether one of
// them ends at or above it.
func Descend(paths []IgnorePath, to Path) (below []IgnorePath, ignored bool) {
	for _, segment := range to {
		paths, ignored = descend(paths, segment)
		if ignored {
			break
		}
	}
	return paths, ignored
}

// MayEndAt reports whether one of the paths could leave out a key of that name, at any depth.
func MayEndAt(paths []IgnorePath, key string) bool {
	return slices.ContainsFunc(paths, func(p IgnorePath) bool {
		last := p.steps[len(p.steps)-1]
		return last.anyDepth || last.matches(matchers.Segment{Key: key, Index: -1})
	})
}

// Prune returns a value without its ignored keys. An ignored element becomes
// null, so that the others keep their indexes.
func Prune(value any, paths []IgnorePath) any {
	if len(paths) == 0 {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		kept := make(map[string]any, len(value))
		for key, member := range value {
			if below, ignored := descend(paths, matchers.Segment{Key: key, Index: -1}); !ignored {
				kept[key] = Prune(member, below)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, element := range value {
			if below, ignored := descend(paths, matchers.Segment{Index: i}); !ignored {
				kept[i] = Prune(element, below)
			}
		}
		return kept
	default:
		return value
	}
}
