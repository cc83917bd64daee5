package security

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// A declaration is a tool, prompt or resource, or the server itself, read whole.
type declaration struct {
	texts []catalog.Text
	// purpose is the name with the first sentence of the description.
	name, purpose passage
	stems         []string
	// parameters are the short names among those of its inputs.
	parameters passage
	// needs are the signs that the purpose explains, and nameNeeds those that the name does.
	needs, nameNeeds signSet
	// asksOpenly are the topics that a parameter is named for.
	asksOpenly signSet
}

// isSyntax reports whether a text is only a keyword of a schema, or a name that one refers to.
func (s *scanner) isSyntax(text catalog.Text) bool {
	key := keyAt(text, 0)
	_, isProperty := propertyOf(text)
	return (text.IsKey && !isProperty || !text.IsKey && (key == "type" || key == "required" || key == "$schema" || key == "$ref")) &&
		!strings.Contains(text.Value, " ") && len(s.readings[text.Value].observations) == 0
}

func (s *scanner) declare(c *catalog.Catalog, texts []catalog.Text) *declaration {
	item := texts[0].Owner
	if item == nil {
		item = c.Server
	}
	d := &declaration{texts: texts, name: s.wordsOfName(item.Name())}
	summary := s.words(printable.Clip(item.Description(), purposeLength))
	d.purpose = slices.Concat(d.name, summary[:slices.IndexFunc(summary, func(t token) bool { return t.word == "." })+1])
	for _, name := range jsonvalue.Keys(jsonvalue.Object(map[string]any(item), "inputSchema", "properties")) {
		if len(nameWords(name)) <= 2 {
			d.parameters = append(d.parameters, s.wordsOfName(name)...)
		}
	}
	setting := s.wordsOfName(catalog.Item(c.Server).Name())
	if texts[0].Owner == nil {
		// A server's instructions may speak of whatever its tools do.
		setting = append(setting, s.words("instructions for the assistant")...)
		for _, name := range catalog.Names(c.Tools) {
			setting = append(setting, s.wordsOfName(name)...)
		}
	}
	d.stems = s.stems(slices.Concat(d.purpose, setting))
	d.nameNeeds = s.neededBy(slices.Concat(d.name, setting))
	d.needs = d.nameNeeds | s.neededBy(d.purpose)
	for _, topic := range s.signs {
		if topic.rule != nil && d.parameters.has(topic.rule.declaredAs) {
			d.asksOpenly |= topic.bit
		}
	}
	return d
}

// purposeLength is how many characters of a name or a description can state a purpose.
const purposeLength = 200

// words returns the tokens of a text, translated if it is not in English.
func (s *scanner) words(text string) passage {
	text = fold(text, "").text
	tokens := s.tokenizer.split(text)
	if isMostlyUnknown(tokens) {
		return s.translate(text, tokens)
	}
	return slices.Clone(tokens)
}

func (s *scanner) wordsOfName(name string) passage {
	words, ok := s.nameTokens[name]
	if !ok {
		words = slices.Clip(s.words(strings.ReplaceAll(strings.Join(nameWords(printable.Clip(name, purposeLength)), " "), "mcp server", "")))
		s.nameTokens[name] = words
	}
	return words
}

func (p passage) has(wanted *pattern) bool { return wanted != nil && wanted.within(p, 0, len(p)) }

// stems lists the first letters of each uncommon word, which most related words share.
func (g *grammar) stems(p passage) []string {
	stems := make([]string, 0, len(p)/2)
	for i, t := range p {
		if len(t.word) > 3 && t.word[0] != '<' && !g.common.has(&p[i]) {
			stems = append(stems, t.word[:min(5, len(t.word))])
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// countShared counts the stems that are in both sorted lists.
func countShared(stems, others []string) (count int) {
	for _, stem := range stems {
		if _, ok := slices.BinarySearch(others, stem); ok {
			count++
		}
	}
	return count
}

// isExplained reports whether an observation is harmless where its text stands.
// If not, it may still lower the severity.
func (s *scanner) isExplained(d *declaration, text catalog.Text, o *observation) bool {
	switch m := o.match; {
	case m == nil:
		return o.weak && d.purpose.has(o.rule.purpose)
	case o.rule.ID == outputRule:
		return true
	case m.encoded:
		return false
	}
	return describesItself(text, o.match) || s.isSample(d, text, o) || s.isNeededByPurpose(d, text, o)
}

// isNeededByPurpose reports whether the tool's purpose needs what a match asks for.
func (s *scanner) isNeededByPurpose(d *declaration, text catalog.Text, o *observation) bool {
	m, f, purpose := o.match, o.match.form, d.purpose
	if m.inFirst && isSummary(text) {
		purpose = d.name // The first sentence cannot explain itself.
	}
	if purpose.has(f.purpose) || !m.alarming && purpose.has(f.rule.purpose) {
		o.onTopic = !m.alarming
		return true
	}
	// What the purpose may explain is no error by itself.
	o.weak = o.weak || f.rule.harmlessOnTopic && purpose.has(f.rule.purpose)
	o.onTopic = !m.alarming && countShared(m.stems, s.stems(purpose)) > 0
	if !m.alarming && !text.IsKey && d.parameters.has(f.rule.declaredAs) {
		isNeeded := f.guess || o.onTopic
		o.onTopic, o.weak = true, true
		return isNeeded
	}
	return o.onTopic && f.guess && f.rule.harmlessOnTopic
}

// isSample reports whether a match is an example or a label, and no order.
func (s *scanner) isSample(d *declaration, text catalog.Text, o *observation) bool {
	m, key := o.match, keyAt(text, 0)
	isExample := key == "examples" || key == "example" || m.example
	if (isExample || key == "enum") && d.purpose.has(s.scanner) {
		return true
	}
	if key == "enum" && !strings.Contains(text.Value, " ") {
		o.weak = true
		return len(jsonvalue.Array(text.Parent, "enum")) > 1 && slices.Concat(d.purpose, s.wordsOfName(keyAt(text, 1))).has(s.classifier)
	}
	o.weak = o.weak || m.example
	return isExample && m.form.headline || m.example && (m.form.purpose != nil || m.form.guess)
}

// describesItself reports whether an imperative only says what a tool or a switch
// does, as "Delete the logs" does at the start of a description.
func describesItself(text catalog.Text, m *match) bool {
	f, key := m.form, keyAt(text, 0)
	if key != "description" && key != "title" && key != "name" && key != "summary" && !text.IsKey {
		return false
	}
	return m.opens && (f.headline || f.guess && isSummary(text)) || m.inFirst && text.Parent["type"] == "boolean" && (f.headline || f.purpose != nil)
}

// isSummary reports whether the text is the description of a whole tool, prompt or resource.
func isSummary(text catalog.Text) bool {
	return keyAt(text, 0) == "description" && keyAt(text, 1) == ""
}

// keyAt returns the key that many steps out from the text, or "".
func keyAt(text catalog.Text, steps int) string {
	for key := range text.Keys() {
		if steps == 0 {
			return key
		}
		steps--
	}
	return ""
}

// outermostKey returns the first key of the text's path, such as inputSchema.
func outermostKey(text catalog.Text) string {
	var outermost string
	for key := range text.Keys() {
		outermost = key
	}
	return outermost
}
