package secret

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	placeholder = lazy.Regexp(`\*\*\*\{[\w.#\[\]-]+\}`)
	notInName   = lazy.Regexp(`[^\w.#\[\]-]+`)
)

// Redact returns text as it may be stored. A secret becomes a placeholder with
// its name, such as ***{API_TOKEN}, which tells it from other secrets and says
// nothing of its value. A weak one is replaced only in the place of a
// credential. key is the JSON key that text stands under, or empty.
func (m *Masker) Redact(key, text string) string {
	m.mu.Lock()
	if m.stored == nil {
		m.stored = m.storedReplacer()
	}
	stored := m.stored
	m.mu.Unlock()
	if mask, isWeak := stored.placed[text]; isWeak && kindOf(key) == alwaysSecret {
		return mask
	}
	return stored.replace(text)
}

func (m *Masker) storedReplacer() *replacer {
	masks, placed := map[string]string{}, map[string]string{}
	for value, secret := range m.secrets {
		if secret.reach == shownOnly {
			continue
		}
		mask := Masked + "{" + cmp.Or(m.names[value], "secret") + "}"
		isWeak := IsWeak(value) && secret.reach != evenIfWeak
		if isWeak {
			placed[value] = mask
		}
		for _, form := range secret.spellings {
			// Two secrets can share a spelling, and the choice must not vary.
			if old, taken := masks[form]; (!isWeak || !strings.Contains(form, value)) && (!taken || mask < old) {
				masks[form] = mask
			}
		}
	}
	return newReplacer(masks, placed)
}

// Strictly returns a copy that redacts those of some values that are secrets
// wherever they stand, even if they are ordinary words.
func (m *Masker) Strictly(values []string) *Masker {
	strict := &Masker{}
	strict.Merge(m)
	for _, value := range values {
		if known := strict.secrets[value]; known != nil && known.reach == everywhere && len(value) >= minLength {
			strict.add("", value, evenIfWeak)
		}
	}
	return strict
}

// RedactUnnamed is Redact with a plain *** for each secret, for text that is
// not compared later.
func (m *Masker) RedactUnnamed(key, text string) string {
	redacted := m.Redact(key, text)
	if redacted == text {
		return text
	}
	return placeholder().ReplaceAllString(redacted, Masked)
}

// IsRedacted reports whether a text is one placeholder.
func IsRedacted(text string) bool { return text != "" && placeholder().FindString(text) == text }

// Fill replaces the placeholders in a stored text with the values that their
// names have now. One whose name is unknown stays.
func (m *Masker) Fill(text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return placeholder().ReplaceAllStringFunc(text, func(mask string) string {
		if value := m.values[mask[len(Masked)+1:len(mask)-1]]; m.secrets[value] != nil {
			return value
		}
		return mask
	})
}

// Equivalents lists what Redact may return now for the text that was stored so,
// perhaps on a machine with other secrets.
func (m *Masker) Equivalents(key, stored string) []string {
	// A value may have another first name here, or be weak.
	texts := []string{stored, m.Redact(key, m.Fill(stored))}
	// Where the password was postgres, a declared postgres://app:postgres@db was
	// masked. Here it is only an example.
	var examples []string
	for _, at := range placeholder().FindAllStringIndex(stored, -1) {
		mask := stored[at[0]:at[1]]
		if (IsCredentialPlace(stored[:at[0]], stored[at[1]:]) || mask == stored && kindOf(key) == alwaysSecret) && !slices.Contains(examples, mask) {
			examples = append(examples, mask)
			for _, sample := range samplePasswords {
				texts = append(texts, strings.ReplaceAll(stored, mask, sample))
			}
		}
	}
	return texts
}

// Rewrite returns a deep copy of a JSON value with each string, number and key
// passed through change, which also gets the key that the text stands under.
func Rewrite(value any, change func(key, text string) string) any {
	return rewrite("", value, change)
}

func rewrite(key string, value any, change func(key, text string) string) any {
	switch value := value.(type) {
	case string:
		return change(key, value)
	case json.Number:
		if changed := change(key, string(value)); changed != string(value) {
			return changed
		}
	case []any:
		array := make([]any, len(value))
		for i, element := range value {
			array[i] = rewrite(key, element, change)
		}
		return array
	case map[string]any:
		if value == nil {
			return value
		}
		object := make(map[string]any, len(value))
		for _, member := range jsonvalue.Keys(value) {
			// Two keys can be masked alike, and neither member may be lost.
			changed := change("", member)
			name := changed
			for n := 2; ; n++ {
				if _, taken := object[name]; !taken {
					break
				}
				name = changed + " (" + strconv.Itoa(n) + ")"
			}
			under := member
			if member == "default" || member == "const" {
				under = key // In a schema these are the value of the property above.
			}
			object[name] = rewrite(under, value[member], change)
		}
		return object
	}
	return value
}
