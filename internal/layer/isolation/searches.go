package isolation

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

// searchRounds is how often a search is compared with one for other text, since
// a small number can come and go by chance.
const searchRounds = 2

// An answered is another user's request with its reply.
type answered struct {
	user    *otherUser
	request *request
	reply   *reply
}

// isSearch reports whether a request only reads, and holds a part of a private value.
func (x *test) isSearch(q *request) bool {
	key := q.key()
	return !q.mayWrite() && slices.ContainsFunc(x.private, func(p *privateValue) bool {
		return slices.ContainsFunc(p.parts, func(part string) bool { return strings.Contains(key, part) })
	})
}

// checkSearch reports a search that shows no private value, but names the owner's
// record that holds one. The id must come for a part of the value and not for
// other text, which rules out an echo, a public record and a list of the user's own.
func (x *test) checkSearch(ctx context.Context, a answered) {
	o, q := a.user, a.request
	if a.reply.failed {
		return
	}
	for _, p := range x.private {
		for _, part := range p.parts {
			control := withTerm(q, part, shifted(part))
			if p.sentByStep || control.key() == q.key() || p.isIn(q.sent()) || x.isPublic(part) {
				continue
			}
			for _, c := range x.candidates {
				id := textOf(c.value)
				if !c.isID || o.leaked[q.subject] || hasID("", q.sent(), id) || !hasID("", a.reply.data(), id) {
					continue
				}
				// Each user may have a record with that id and a common word.
				if (p.isRandom(part) || x.isRefused(id)) && x.dependsOnTerm(ctx, a, control, id) {
					x.reportSearch(a, p, c)
				}
			}
		}
	}
}

func (x *test) dependsOnTerm(ctx context.Context, a answered, control *request, id string) bool {
	for range searchRounds {
		without := x.attempt(ctx, a.user, control)
		if without == nil || without.unanswered != "" || without.isSignInOrOutage() || hasID("", without.data(), id) {
			return false
		}
		with := x.attempt(ctx, a.user, a.request)
		if with == nil || !hasID("", with.data(), id) {
			return false
		}
	}
	return true
}

func (x *test) reportSearch(a answered, p *privateValue, id candidate) {
	o, q := a.user, a.request
	o.leaked[q.subject] = true
	expression := strconv.Quote(textOf(id.value))
	for _, v := range x.variables() {
		if v.value == id.value {
			expression = "string(" + v.expression + ")"
		}
	}
	assertion := "not (toJSON(response) contains " + expression + ")"
	if isDigits(textOf(id.value)) {
		assertion = `not (toJSON(response) matches '(\\b|\\\\n)' + ` + expression + ` + '\\b')`
	}
	f := leakRule.Newf("The user %s found the owner's record by searching %s for a part of %s", o.name, q.subject, p.name()).About(q.toolName).
		With("the reply has its id, "+textOf(id.value)+", and the reply to a search for other text has not", pasteHeading).
		With(x.stepLines(o.name, q, "assert: "+yamlwriter.Scalar(assertion))...)
	x.Report(o.name+q.subject, suite.Locate(f, p.source.Pos()))
}

// isPublic reports whether the owner's steps also sent a text outside any private value.
func (x *test) isPublic(text string) bool {
	found := false
	for _, q := range x.steps {
		eachScalar(q.sent(), func(_ string, scalar any) {
			found = found || (q.tool == nil || q.mayWrite()) && !x.hasWholePrivate(scalar) && strings.Contains(fold(textOf(scalar)), fold(text))
		})
	}
	return found
}

// isRefused reports whether some request gets the record with that id for the owner, and none does for the others.
func (x *test) isRefused(id string) bool {
	refused := false
	for _, q := range x.reads {
		if q.byID && q.worked && hasID("", q.sent(), id) {
			if q.isShared {
				return false
			}
			refused = true
		}
	}
	return refused
}

// withTerm returns a request that has another text in place of a search term.
func withTerm(q *request, term, other string) *request {
	changed := *q
	if q.action == suite.ReadResource {
		changed.target = strings.ReplaceAll(q.target, term, other)
	} else if len(q.arguments) > 0 {
		changed.arguments = exercise.ReplaceIn(q.arguments, term, other)
	}
	return &changed
}

// shifted returns a text of the same form with other letters and digits, so that hex stays hex.
func shifted(text string) string {
	return strings.Map(func(r rune) rune {
		for _, class := range []string{"0123456789", "abcdef", "ABCDEF", "ghijklmnopqrstuvwxyz", "GHIJKLMNOPQRSTUVWXYZ"} {
			if at := strings.IndexRune(class, r); at >= 0 {
				return rune(class[(at+len(class)/2)%len(class)])
			}
		}
		return r
	}, text)
}

// data is the payloads of a reply, with the links and completions that it has beside them.
func (r *reply) data() any {
	return append(r.payloads(), jsonvalue.Get(r.body["response"], "completion"))
}

// hasID reports whether a JSON value, which stands under key, names a record. A
// number must be in the place of an id, and not in that of a count or a time.
func hasID(key string, value any, id string) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return textOf(element) == id || hasID("", element, id) })
	case map[string]any:
		return slices.ContainsFunc(jsonvalue.Keys(value), func(key string) bool { return key == id || hasID(key, value[key], id) })
	case json.Number:
		return string(value) == id && arguments.EndsIn(key, idWords)
	case string:
		if !strings.Contains(value, id) {
			return false
		}
		pattern := `(^|[^\pL\d])` + regexp.QuoteMeta(id) + `($|[^\pL\d])`
		if isDigits(id) {
			pattern = `(?im)(#|/|\bids?\W+)` + id + `\b|(^|[\s\[(])` + id + `\s*($|[,;\])])`
		}
		return regexp.MustCompile(pattern).MatchString(value)
	}
	return false
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }
