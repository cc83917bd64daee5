package record

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// This file judges whether a value that stands in a reply and in a later request came from there.

// handleWords name what is passed back like an id, though it need not look like one.
const handleWords = `slug|code|ref|reference|key|ticket|job|session|etag|path|uri|url`

var (
	idKey     = lazy.Regexp(`^(?:(.*?)[_-])??(?i:(?:uu|gu|u)?ids?|number|handle|cursor)$|^(.*[a-z])(?:Ids?|IDs?|Uuid|UUID|Number|Handle|Cursor)$`)
	handleKey = lazy.Regexp(`(?i)(` + handleWords + `)s?$`)
	amountKey = lazy.Regexp(`(?i)total|amount|price|cost|balance|cents|sum$|count$|size$|quantity`)
	date      = lazy.Regexp(`^\d{4}-\d\d(-\d\d)?$`)
	nameWord  = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]+\b`)
	readsOnly = lazy.Regexp(`(?i)(^|[^a-z])(get|list|search|find|read|query|lookup)`)
	// vagueWord is a word of a tool's name or of a path that does not say what kind of thing is meant.
	vagueWord = lazy.Regexp(`^(get|list|search|find|read|fetch|show|create|add|new|start|update|edit|set|delete|remove|cancel|check|poll|wait|statu|result|detail|info|item|data|by|for|id)$`)
)

// isDistinct reports whether a value that stands in two places is unlikely to do so by chance.
func isDistinct(text string) bool {
	const short, long = 4, 16
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return len(strings.Trim(text, "0.-")) > short
	}
	return len(text) >= short && !strings.ContainsFunc(text, unicode.IsSpace) && !date().MatchString(text) &&
		(hasDigit(text) || len(text) >= long || !secret.IsWeak(text) && !strings.ContainsAny(text, "_-./"))
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// idOf reports whether a key is that of an id, and of what: "order" for orderId.
func idOf(key string) (subject string, isID bool) {
	match := idKey().FindStringSubmatch(key)
	if match == nil {
		return "", false
	}
	return strings.ToLower(match[1] + match[2]), true
}

func (f field) isID() bool { return idKey().MatchString(f.key) }

// handle is the kind of handle that a field holds, such as "slug", or "". A shorter value, such as an exit code, is none.
func (f field) handle() string {
	const short = 4
	if match := handleKey().FindStringSubmatch(f.key); match != nil && len(f.text) >= short {
		return strings.ToLower(match[1])
	}
	return ""
}

// isSameThing reports whether a value as short as 7 names the same thing in a reply and in a later request.
func isSameThing(source *testStep, returned leaf, user *testStep, sent field) bool {
	// Each table has a row 1.
	const fewDigits = 2
	had, isID := idOf(returned.key)
	wanted, wantsID := idOf(sent.key)
	names := func(text, subject string) bool { return strings.Contains(strings.ToLower(text), subject) }
	switch {
	case sent.handle() != "":
		return isID || sent.handle() == returned.handle()
	case !wantsID:
		return false
	case !isID:
		return returned.handle() != ""
	case had == "" && wanted == "":
		return len(sent.text) > fewDigits || mayShareSubject(source.Target+" "+returned.path, user.Target)
	case had == "":
		return names(source.Target+returned.path, wanted)
	case wanted == "":
		return names(user.Target, had)
	}
	return had == wanted
}

// mayShareSubject is false of create_user and get_order, and true of a name with no subject, such as get_status or close.
func mayShareSubject(a, b string) bool {
	subjects := func(name string) (found []string) {
		for _, part := range nameWord().FindAllString(name, -1) {
			if part = strings.TrimSuffix(strings.ToLower(part), "s"); !vagueWord().MatchString(part) {
				found = append(found, part)
			}
		}
		return found
	}
	first, second := subjects(a), subjects(b)
	return len(first) == 0 || len(second) == 0 || nameWord().FindString(b) == b ||
		slices.ContainsFunc(first, func(subject string) bool { return slices.Contains(second, subject) })
}

// mayChange reports whether another run is likely to get another value. If not, its step goes on checking it.
func (c *capture) mayChange(sent field) bool {
	switch {
	case c.isID() || sent.isID():
		return true
	case c.isNumber && amountKey().MatchString(c.key):
		return false
	case sent.handle() != "" && !readsOnly().MatchString(c.source.Target):
		return true
	}
	return hasDigit(c.text) || !strings.ContainsAny(c.text, "_-./")
}
