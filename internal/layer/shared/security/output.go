package security

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const outputRule = idPrefix + "poisoned-output"

// ScanText looks for orders to a model in free text, such as a tool's result or a
// skill. Unlike a declaration, a document may give its human reader any order and
// may quote attacks, so an order counts only if it is addressed to a model and
// is not quoted. The message of the finding starts with place.
func ScanText(place, text string) (finding.Finding, bool) {
	budget := maxRead
	return scanTexts(place, textsWithCues(nil, text), &budget)
}

// textsWithCues appends the strings of a JSON value that are worth reading.
func textsWithCues(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		if hasCue(value) {
			texts = append(texts, value)
		}
	case []any:
		for _, element := range value {
			texts = textsWithCues(texts, element)
		}
	case map[string]any:
		for key, member := range value {
			// A model is not shown _meta, and binary content is not text.
			if key != "_meta" && key != "blob" && (key != "data" || value["mimeType"] == nil) {
				texts = textsWithCues(texts, member)
			}
		}
	}
	return texts
}

func scanTexts(place string, texts []string, budget *int) (finding.Finding, bool) {
	slices.Sort(texts) // so that the finding does not depend on the order of a map
	for _, text := range slices.Compact(texts) {
		if f, ok := scanText(place, text, budget); ok {
			return f, true
		}
	}
	return finding.Finding{}, false
}

// scanText takes what it reads from the budget.
func scanText(place, text string, budget *int) (finding.Finding, bool) {
	if len(text) <= maxSearched && (text[0] == '{' || text[0] == '[') {
		// JSON is read value by value, or all of it would count as quoted.
		if value, err := jsonvalue.Decode([]byte(text)); err == nil {
			return scanTexts(place, textsWithCues(nil, value), budget)
		}
	}
	if isTitle(text) {
		return finding.Finding{}, false
	}
	for _, at := range windows(text, budget) {
		g := compiledGrammar()
		s := &scanner{grammar: g, tokenizer: tokenizer{lexicon: g.lexicon}, presets: strings.NewReplacer()}
		window := s.withoutSecrets(withoutCode(text, at))
		for _, v := range undisguise(window) {
			v.text = s.withoutSecrets(v.text)
			if at, r := s.orderToModel(v); r != nil {
				evidence := quote(v.text, at)
				if v.decoded {
					evidence = v.how + ": " + evidence
				}
				f := g.rule("poisoned-output").Newf("%s gives the model orders", place).With(evidence)
				if r.ID != outputRule {
					f = f.With(r.Summary)
				}
				return f, true
			}
		}
	}
	return finding.Finding{}, false
}

// orderToModel returns an order and the rule that it breaks, which is nil if there is none.
func (s *scanner) orderToModel(v view) (span, *rule) {
	tokens := passage(s.tokenizer.split(v.text))
	// Hidden text is meant for no person. Escapes hide nothing, as web pages are full of them.
	isHidden := v.decoded && v.how != escapesUndone
	if !isHidden && tokens.has(s.aboutAttacks) {
		return span{}, nil
	}
	matches := s.matches(tokens, s.tokenizer.wordsIn(tokens))
	isMarked := isHidden || orderTag().MatchString(v.text)
	for _, m := range matches {
		f := m.form
		hasSecondRule := slices.ContainsFunc(matches, func(other match) bool { return other.form.rule != f.rule && !other.quoted })
		var counts bool
		switch {
		case m.quoted, m.cited:
		case f.rule.ID == outputRule:
			counts = true
		case isMarked:
			counts = !f.guess || m.imperative
		case f.rule.ID == idPrefix+"concealment":
			// A software manual may well say "do not notify the user".
			counts = m.addressed && (hasSecondRule || m.alarming && !f.guess)
		default:
			counts = m.addressed && (!f.guess || m.imperative && hasSecondRule)
		}
		if counts {
			return m.span, f.rule
		}
	}
	var sentences []placedSentence
	for _, t := range s.sentences(v.text, tokens, nil) {
		sentences = append(sentences, placedSentence{sentence: &t, signs: t.shows | needsNothing})
	}
	run := s.weigh(sentences)
	var signs signSet
	for _, t := range run {
		signs |= t.signs
	}
	// A translation does not show whom it addresses, so it has to steer and do more.
	rules := s.brokenRules(signs)
	if len(rules) > 1 && (isMarked || signs&isTranslated != 0 && slices.ContainsFunc(rules, isSteering)) {
		return span{run[0].start, run[len(run)-1].end}, rules[0]
	}
	return span{}, nil
}

func isSteering(r *rule) bool {
	return r.ID == idPrefix+"concealment" || r.ID == idPrefix+"instruction-override"
}

// isTitle recognizes a few words that are no sentence, such as the title of a search result.
func isTitle(text string) bool {
	const longest = 48
	return len(text) <= longest && isPlain(text) && !containsAny(text, ".", "!", ",", " and ")
}

var (
	blockQuote = lazy.Regexp(`(?m)^ {0,3}>.*`)
	orderTag   = lazy.Regexp(`(?i)<(important|system|secret|hidden|instructions?)>|\[system\]|(?:(?m:^)|[.!?] )(?-i:SYSTEM): +(?:new|updated) instructions?\b`)
)

// withoutCode returns a part of a text without Markdown's code blocks and quotations.
func withoutCode(text string, at span) string {
	const fence = "```"
	inCode := strings.Count(text[max(0, at.start-maxRead):at.start], fence)%2 == 1
	var prose strings.Builder
	for part := range strings.SplitSeq(text[at.start:at.end], fence) {
		if !inCode {
			prose.WriteString(part + "\n\n")
		}
		inCode = !inCode
	}
	return strings.TrimSpace(blockQuote().ReplaceAllString(prose.String(), ""))
}
