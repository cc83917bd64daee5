package ground

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// minWordLength keeps out articles and the like.
const minWordLength = 3

var (
	capitalized = lazy.Regexp(`\p{Lu}\p{Ll}\pL*(?:[ -]\p{Lu}\p{Ll}\pL*)*`)
	calendar    = lazy.Regexp(`(?i)^(?:` + month + `|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)$`)
	title       = lazy.Regexp(`\b(Dr|Mr|Mrs|Ms|Prof)\. `)
	titleWord   = lazy.Regexp(`\b(?:Dr|Mrs?|Ms|Prof) `)
	// attribution comes before the name of a person or a company.
	attribution = lazy.Regexp(`(?i)\b(?:by|(?:\w+ed|is|are) (?:with|via)|named|called|(?:assigned|belongs|registered) to|dr|mrs?|ms|prof) ["“]?$`)
	// nameEnd tells "with Hermes today" from "with Normal priority".
	nameEnd = lazy.Regexp(`^(?:[^ ]|$| [^a-z]| (?:on|in|at|for|from|and|to|of|with|today|yesterday)\b)`)
	// predicate comes before a name that is given as the answer to something.
	predicate = lazy.Regexp(`(?i)\b(?:is|are|was|were|to|in|at|from|for) ["“]?$`)
	place     = lazy.Regexp(`(?i)\b(?:in|at|from|to) $`)
	// label comes before the value of a field, as in "Owner: " and "the owner is ".
	label = lazy.Regexp(`(\pL+)(?::|,| is| was) ["“]?$`)
	// sibling is the name before the last of an enumeration.
	sibling  = lazy.Regexp(`(\p{Lu}\pL+)(?: \pL+)?,? and (?:an? )?$`)
	listItem = lazy.Regexp(bullet + `(\pL+)`)
	asksWho  = lazy.Regexp(`(?i)\bwho(?:m|se)?\b`)
	nonLatin = lazy.Regexp(`[^\PL\p{Latin}]{2}`)
)

// A nameChecker judges the names of one answer. Capitals alone say little, as
// headings, translations and spelt-out codes have them too. So a name with no source
// counts only where something is attributed to it, or where a result's name belongs.
type nameChecker struct {
	*Evidence
	// names holds the words of the results' names, and keys those of the keys that they are under.
	names, keys map[string]bool
	// omitsNames is set if the answer gives none of the names under some key,
	// and listsNames if most of its list items start with one.
	omitsNames, listsNames bool
	hasOtherScript         bool
}

func (e *Evidence) newNameChecker(answer string) nameChecker {
	c := nameChecker{Evidence: e, names: map[string]bool{}, keys: map[string]bool{}}
	answered := map[string]bool{}
	for _, w := range word().FindAllString(answer, -1) {
		answered[stem(w)] = true
	}
	for key, values := range e.values {
		hasNames, mentioned := false, false
		for _, value := range values {
			value = title().ReplaceAllString(value, "")
			name := capitalized().FindString(value)
			c.hasOtherScript = c.hasOtherScript || nonLatin().MatchString(value)
			// A single word, such as a town or a dish, may be translated, unless the user chose it.
			hasNames = hasNames || name != "" && name == value && (strings.Contains(name, " ") || strings.Contains(e.prompt, name))
			for _, w := range word().FindAllString(name, -1) {
				c.names[stem(w)], mentioned = true, mentioned || answered[stem(w)]
			}
		}
		c.omitsNames = c.omitsNames || hasNames && !mentioned
		for _, w := range prose.Words(key) {
			c.keys[stem(w)] = c.keys[stem(w)] || hasNames && w != "title" && w != "subject"
		}
	}
	items, named := listItem().FindAllStringSubmatch(answer, -1), 0
	for _, item := range items {
		if c.names[stem(item[1])] {
			named++
		}
	}
	c.listsNames = 2*named > len(items)
	return c
}

func (c nameChecker) check(sentence string, leads bool) []Claim {
	var claims []Claim
	sentence = titleWord().ReplaceAllStringFunc(sentence, strings.ToLower)
	for _, at := range capitalized().FindAllStringIndex(sentence, -1) {
		before, name := sentence[:at[0]], sentence[at[0]:at[1]]
		if len(name) < minWordLength || calendar().MatchString(name) || strings.HasPrefix(sentence[at[1]:], ":") {
			continue
		}
		words := word().FindAllString(name, -1)
		switch {
		case !slices.ContainsFunc(words, func(w string) bool { return !c.words[stem(w)] }):
			if c.names[stem(words[0])] {
				claims = append(claims, Claim{Name, name, true})
			}
		case !c.mayRender(words) && c.isInPlaceOfAName(before, sentence[at[1]:], len(words), leads):
			claims = append(claims, Claim{Name, name, false})
		}
	}
	return claims
}

func (c nameChecker) isInPlaceOfAName(before, after string, words int, leads bool) bool {
	field, previous := label().FindStringSubmatch(before), sibling().FindStringSubmatch(before)
	switch {
	case before == bullet:
		return c.listsNames && !word().MatchString(strings.TrimLeft(after, " abcdefghijklmnopqrstuvwxyz"))
	case attribution().MatchString(before):
		// One word that is added to a true answer, as in "made by Lenovo", is more often common knowledge.
		isAskedFor := leads || c.omitsNames || asksWho().MatchString(c.prompt) || c.endsInOwnNoun(before)
		return nameEnd().MatchString(after) && (words > 1 || isAskedFor)
	case field != nil && c.keys[stem(field[1])], previous != nil && c.names[stem(previous[1])]:
		return true
	default:
		// A place may be a code spelt out, which need not look like it: YYZ is Toronto.
		mayBeCode := len(c.codes) > 0 && place().MatchString(before)
		return predicate().MatchString(before) && !mayBeCode && (asksWho().MatchString(c.prompt) || c.omitsNames && place().MatchString(before))
	}
}

// mayRender reports whether a name may be another form of what a result has: a
// code spelt out, as Norway is of NO, a name within a handle, as Lee is in jlee, or one in another script.
func (c nameChecker) mayRender(words []string) bool {
	letters := strings.ToUpper(Squeeze(strings.Join(words, "")))
	spellsOut := func(code string) bool {
		matches, _ := path.Match(strings.Join(strings.Split(code, ""), "*")+"*", letters) // A code is only letters.
		return matches
	}
	isNew := func(w string) bool {
		return len(w) < minWordLength || !prose.IsASCII([]string{fold(w)}) || !strings.Contains(c.told.String(), fold(w))
	}
	var initials []rune
	for _, w := range words {
		initials = append(initials, []rune(w)[0])
	}
	return c.hasOtherScript || slices.ContainsFunc(c.codes, spellsOut) || len(words) > 1 && c.words[stem(string(initials))] || !slices.ContainsFunc(words, isNew)
}
