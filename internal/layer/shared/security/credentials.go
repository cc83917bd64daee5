package security

import (
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const masked = "[masked]"

// A credential is a hit in a text that has been masked.
type credential struct {
	rule *rule
	hit
}

// mask hides whatever is shaped like a credential, and reports each kind that
// is not only a sample.
func (s *scanner) mask(text string) (string, []credential) {
	if len(text) < 6 {
		return text, nil
	}
	var found []credential
	for _, shape := range s.shapes {
		var isReal bool
		text, isReal = maskShape(shape, text)
		if isReal {
			found = append(found, credential{rule: s.rule(shape.ID)})
		}
	}
	text = s.presets.Replace(text)
	for i := range found {
		at := max(strings.Index(text, masked), 0)
		found[i].span = span{around(text, span{at, at}).start, len(text)}
	}
	return text, found
}

func maskShape(shape secret.Shape, text string) (clean string, isReal bool) {
	var out strings.Builder
	done := 0
	for _, match := range shape.Find(text) {
		if match.Start < done || strings.Contains(text[match.Start:match.End], masked) {
			continue
		}
		isReal = isReal || !match.IsSample
		out.WriteString(text[done:match.Start] + masked)
		done = match.End + len(brokenTail().FindString(text[match.End:]))
	}
	return out.String() + text[done:], isReal
}

// brokenTail is the rest of a secret that invisible characters have split.
var brokenTail = lazy.Regexp(`^(\p{Cf}+[\w-]+)+`)
