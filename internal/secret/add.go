package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// Add makes a value secret. Use AddNamed where it has a name.
func (m *Masker) Add(value string) { m.add("", value, everywhere) }

// AddValue makes each string and number within a JSON value secret.
func (m *Masker) AddValue(value any) { m.AddNamed("", value) }

// AddNamed is AddValue with the name by which stored files refer to the value.
func (m *Masker) AddNamed(name string, value any) {
	walk(name, "", value, func(name, _, text string) {
		m.add(name, text, everywhere)
		m.addParts(name, text)
	})
}

// AddVariable makes secret whatever is a credential in the JSON value of a
// variable: all of it if the name says so, or a part, such as a URL's password.
func (m *Masker) AddVariable(name string, value any) {
	walk(name, name, value, func(path, key, text string) {
		// In an object, a name such as key or auth says too little.
		isMember := key != name
		isSecretBy := func(name string) bool { return Is(name, text) && (!isMember || kindOf(name) == alwaysSecret) }
		if isSecretBy(name) || isMember && isSecretBy(key) {
			m.AddHeader(path, text)
		}
		m.addParts(path, text)
	})
}

// AddEnvironment adds the credentials among the variables that a server
// inherits, and lets each variable name its value if that later proves secret.
func (m *Masker) AddEnvironment(env map[string]string) {
	names := slices.Sorted(maps.Keys(env))
	for _, name := range names {
		if value := env[name]; len(value) >= minLength {
			m.AddVariable(name, value)
		} else if Is(name, value) {
			m.add(name, value, inPlace)
		}
	}
	for _, name := range names {
		if !IsWeak(env[name]) {
			m.addName(name, env[name])
		}
	}
}

// walk visits each string and number in a JSON value, with its path and the key above it.
func walk(path, key string, value any, visit func(path, key, text string)) {
	switch v := value.(type) {
	case string:
		visit(path, key, v)
	case json.Number:
		visit(path, key, string(v))
	case []any:
		for i, element := range v {
			walk(jsonvalue.IndexPath(path, i), key, element, visit)
		}
	case map[string]any:
		for _, key := range jsonvalue.Keys(v) {
			walk(path+"."+key, key, v[key], visit)
		}
	}
}

// AddHeader makes a header's value secret, and the credentials within it: what
// follows a scheme such as Bearer, and each cookie.
func (m *Masker) AddHeader(name, value string) {
	scheme, credential, hasScheme := strings.Cut(value, " ")
	switch words := wordsOf(name); {
	case strings.HasSuffix(words, "cookie") && strings.Contains(strings.TrimRight(value, "="), "="):
		for cookie := range strings.SplitSeq(value, ";") {
			if key, content, _ := strings.Cut(strings.TrimSpace(cookie), "="); !isSetting(content) {
				m.add(name+"."+key, content, everywhere)
			}
		}
	case hasScheme && (strings.HasSuffix(words, "authorization") || slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme))):
		if pair, err := base64.StdEncoding.DecodeString(credential); err == nil && strings.EqualFold(scheme, "Basic") {
			_, password, _ := strings.Cut(string(pair), ":")
			m.add(name+".password", password, everywhere)
		}
		m.add(name, strings.TrimSpace(credential), everywhere)
	default:
		m.add(name, value, everywhere)
		m.add(name, strings.TrimSpace(value), everywhere)
		return
	}
	m.add("", value, shownOnly)
}

// AddURL adds the credentials in the address of a server, which may have no scheme.
func (m *Masker) AddURL(address string) {
	if !strings.Contains(address, "//") {
		address = "//" + address
	}
	m.addSpans("url", address, Find(address), true)
}

// AddAssignments adds the credentials in a line of a spec that could not be parsed.
func (m *Masker) AddAssignments(line string) { m.addSpans("", line, Find(line), false) }

// AddArgument adds the credentials in a word of a command line that follows previous.
func (m *Masker) AddArgument(previous, word string) {
	m.addSpans("", word, FindInArgument(previous, word), strings.HasPrefix(word, "http"))
}

func (m *Masker) addParts(name, value string) {
	switch {
	case len(value) < minLength:
	case strings.ContainsAny(value, "\n(") && !json.Valid([]byte(value)):
		// In a document or a program, "token = next" gives nothing away.
		m.addSpans(name, value, slices.Concat(findInURLs(value), FindByShape(value)), false)
	default:
		// A webhook's key is a part of its path, and a vendor's header can have any name.
		m.addSpans(name, value, Find(value), containsAny(strings.ToLower(name), "hook", "headers"))
	}
}

func (m *Masker) addSpans(name, text string, spans []Span, withGuesses bool) {
	for _, span := range spans {
		if span.IsGuess && !withGuesses {
			continue
		}
		part, where := text[span.Start:span.End], everywhere
		// Masking all of postgres://postgres:postgres@db would give the password
		// away, and "auth: handle errors" is a sentence.
		if IsWeak(part) && (strings.Count(text, part) > 1 || slices.Contains(samplePasswords, part) || name != "" && strings.HasSuffix(text[:span.Start], ": ")) {
			where = inPlace
		}
		partName := strings.TrimLeft(name+"."+span.Name, ".-")
		for _, unescape := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape} {
			plain, _ := unescape(part) // It is empty if the part is not escaped so.
			m.add(partName, cmp.Or(plain, part), where)
		}
		m.add(partName, part, where)
	}
}
