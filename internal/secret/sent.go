package secret

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// NoteSent keeps a JSON value that a suite sends, for WithSent. It is not searched
// until then, since most runs show nothing of it. The value must not change later.
func (m *Masker) NoteSent(value map[string]any) {
	if len(value) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sent = append(m.sent, value)
}

// WithSent returns a masker for reports, which also hides the credentials in what
// was sent. They are kept out of m, so that they change no verdict and no stored file.
func (m *Masker) WithSent() *Masker {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.inSent == nil {
		m.inSent = &Masker{}
	}
	for _, value := range m.sent {
		walk("", "", value, m.inSent.addField)
	}
	m.sent = nil
	if len(m.inSent.secrets) == 0 {
		return m
	}
	both := &Masker{}
	for _, from := range []*Masker{m, m.inSent} {
		for value, added := range from.secrets {
			both.put(value, added)
		}
	}
	return both
}

func (m *Masker) addField(_, key, text string) {
	m.addParts("", text)
	switch {
	case !IsField(key, text):
	case isPlainWords(text) && (kindOf(key) == alwaysSecret || len(text) >= minLength):
		// Tests send "wrong" and "invalid_token", which servers also say.
		m.add("", text, inPlace)
		m.add("", strings.Trim(jsonvalue.Show(text), `"`), inPlace)
	default:
		m.AddHeader(key, text)
	}
}

// isPlainWords reports whether a value is weak, or is made of ordinary words.
func isPlainWords(value string) bool {
	words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" _-", r) })
	return IsWeak(value) || !slices.ContainsFunc(words, func(word string) bool { return !wordShape().MatchString(word) || !isWord(strings.ToLower(word)) })
}
