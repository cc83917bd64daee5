// Package secret recognizes credentials, and keeps them out of everything that
// is shown or saved.
package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// Masked stands where a secret was.
const Masked = "***"

// minLength is the shortest value that is masked inside other text. Masking
// every "1" or "true" would garble a report and give the value away.
const minLength = 6

// A Masker hides the secrets that were added to it. Its zero value is ready for
// concurrent use.
type Masker struct {
	mu      sync.RWMutex
	secrets map[string]*entry // by value
	// names has the first name of each value, and values the last value of each name.
	names, values map[string]string
	// shown and stored are built on first use.
	shown, stored *replacer
	// sent has what NoteSent was given, until WithSent puts the credentials in it into inSent.
	sent   []map[string]any
	inSent *Masker
}

// An entry is never changed, so maskers can share it.
type entry struct {
	reach     reach
	spellings []string
}

// A reach says where a secret is masked.
type reach int

const (
	// inPlace is only where a credential stands, as after "password=".
	inPlace reach = iota
	// shownOnly is for "Bearer x", of which a stored file names the x.
	shownOnly
	// everywhere is everywhere, except that a stored file treats a weak value as inPlace.
	everywhere
	evenIfWeak
)

func (m *Masker) add(name, value string, where reach) {
	m.mu.RLock()
	old := m.secrets[value]
	isKnown := old != nil && old.reach >= where
	isNamed := name == "" || m.values[name] == value
	m.mu.RUnlock()
	if isKnown && isNamed || strings.TrimSpace(value) == "" {
		return
	}
	m.addName(name, value)
	if !isKnown {
		added := &entry{where, spellings(value)}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.put(value, added)
	}
}

func (m *Masker) put(value string, added *entry) {
	if m.secrets == nil {
		m.secrets = map[string]*entry{}
	}
	if old := m.secrets[value]; old == nil || old.reach < added.reach {
		m.secrets[value], m.shown, m.stored = added, nil, nil
	}
}

// addName gives a value the name by which stored files refer to it, should it be
// or become a secret. A value keeps its first name.
func (m *Masker) addName(name, value string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.putName(name, value)
}

func (m *Masker) putName(name, value string) {
	if name == "" {
		return
	}
	if m.names == nil {
		m.names, m.values = map[string]string{}, map[string]string{}
	}
	name = notInName().ReplaceAllString(name, "_")
	m.values[name] = value
	if m.names[value] == "" {
		m.names[value], m.stored = name, nil
	}
}

// Merge adds the secrets of another masker, with their names.
func (m *Masker) Merge(other *Masker) {
	other.mu.RLock()
	secrets, names, values := maps.Clone(other.secrets), maps.Clone(other.names), maps.Clone(other.values)
	sent := slices.Clone(other.sent)
	other.mu.RUnlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sent = append(m.sent, sent...)
	for value, added := range secrets {
		m.put(value, added)
	}
	for value, name := range names {
		m.putName(name, value)
	}
	maps.Copy(m.values, values)
}

// Mask returns text as it may be shown, with every secret replaced by ***.
// Files that a later run reads back use Redact.
func (m *Masker) Mask(text string) string {
	m.mu.Lock()
	if m.shown == nil {
		masks, placed := map[string]string{}, map[string]string{}
		for value, secret := range m.secrets {
			if secret.reach == inPlace || len(value) < minLength {
				placed[value] = Masked
			}
			if secret.reach != inPlace {
				for _, form := range secret.spellings {
					masks[form] = maskFor(form)
				}
			}
		}
		m.shown = newReplacer(masks, placed)
	}
	shown, whole := m.shown, m.secrets[text]
	m.mu.Unlock()
	if whole != nil && whole.reach != inPlace {
		return Masked
	}
	return shown.replace(text)
}

// A replacer masks some texts wherever they stand, and others only in the place of a credential.
type replacer struct {
	forms    []string
	anywhere *strings.Replacer
	placed   map[string]string
}

func newReplacer(masks, placed map[string]string) *replacer {
	// Longest first, so that a secret inside another does not split it.
	forms := slices.SortedFunc(maps.Keys(masks), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	pairs := make([]string, 0, 2*len(forms))
	for _, form := range forms {
		pairs = append(pairs, form, masks[form])
	}
	return &replacer{forms, strings.NewReplacer(pairs...), placed}
}

func (r *replacer) replace(text string) string {
	if len(r.forms) > 0 {
		text = maskCuts(r.anywhere.Replace(text), r.forms)
	}
	for value, mask := range r.placed {
		if !strings.Contains(text, value) {
			continue
		}
		var out strings.Builder
		done := 0
		for at := 0; strings.Contains(text[at:], value); {
			start := at + strings.Index(text[at:], value)
			at = start + len(value)
			if IsCredentialPlace(text[:start], text[at:]) {
				out.WriteString(text[done:start] + mask)
				done = at
			}
		}
		text = out.String() + text[done:]
	}
	return text
}

var (
	userBefore  = lazy.Regexp(`(^|[\s"'=/])[^\s:/@]*:$`)
	labelBefore = lazy.Regexp(`(?:([\w.-]+)\\*["']?\s*[:=]\s*\\*["']?|(?:^|\s)(--?[\w-]+) |\b(Bearer) |\b(?i:with (password) |(password) (?:is |was |["']))["']?)$`)
	wordGoesOn  = lazy.Regexp(`^[.:/@-]{0,3}\w`)
)

// IsCredentialPlace reports whether what stands between two texts is a URL's
// password, or the value of a credential's name.
func IsCredentialPlace(before, after string) bool {
	const margin = 80
	before = before[max(0, len(before)-margin):]
	if strings.HasPrefix(after, "@") && userBefore().MatchString(before) {
		return true
	}
	if !strings.ContainsAny(before[max(0, len(before)-1):], `:="' `) || wordGoesOn().MatchString(after) {
		return false
	}
	label := labelBefore().FindStringSubmatch(before)
	return label != nil && kindOf(strings.Join(label[1:], "")) == alwaysSecret
}

// MaskAll masks each line, into a new slice.
func (m *Masker) MaskAll(lines []string) []string {
	masked := slices.Clone(lines)
	for i, line := range masked {
		masked[i] = m.Mask(line)
	}
	return masked
}

// maskFor keeps the quotes or the : and @ around a short secret.
func maskFor(form string) string {
	switch last := len(form) - 1; {
	case form[0] == '"' && form[last] == '"':
		return `"` + Masked + `"`
	case form[0] == ':' && form[last] == '@':
		return ":" + Masked + "@"
	default:
		return Masked
	}
}

// maskCuts hides the part of a secret that is left where long text was cut.
func maskCuts(text string, forms []string) string {
	pieces := strings.Split(text, printable.Ellipsis)
	for i, piece := range pieces {
		followsCut, precedesCut := i > 0, i < len(pieces)-1
		if followsCut && precedesCut && len(piece) >= minLength && slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(form, piece) }) {
			pieces[i] = Masked
			continue
		}
		if precedesCut {
			if n := longestPart(forms, len(piece), func(form string, n int) bool { return strings.HasSuffix(piece, form[:n]) }); n > 0 {
				piece = piece[:len(piece)-n] + Masked
			}
		}
		if followsCut {
			if n := longestPart(forms, len(piece), func(form string, n int) bool { return strings.HasPrefix(piece, form[len(form)-n:]) }); n > 0 {
				piece = Masked + piece[n:]
			}
		}
		pieces[i] = piece
	}
	return strings.Join(pieces, printable.Ellipsis)
}

// longestPart returns the length of the longest part of any form that matches,
// or 0. Masking a shorter one first would leave the rest of the longer in view.
func longestPart(forms []string, limit int, matches func(form string, n int) bool) int {
	const minPart = 4
	longest := 0
	for _, form := range forms {
		for n := min(len(form)-1, limit); n >= minPart && n > longest; n-- {
			if matches(form, n) {
				longest = n
			}
		}
	}
	return longest
}
