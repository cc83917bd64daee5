package record

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const (
	// maxLearnt bounds the secrets from messages that are masked wherever they stand.
	maxLearnt = 1024
	// groupSize keeps small the masker that each new secret makes anew.
	groupSize = 16
)

var (
	// labelled matches "your token is x8Kq2..." and the like.
	labelled = lazy.Regexp("(?i)((?:\\w+[ _-])?(?:token|password|passphrase|secret|api[ _-]?key))(?: is| was)?[ :=\"'`*]+([\\w+/=~-][\\w.+/=~-]{6,}[\\w+/=~-])")
	asksFor  = lazy.Regexp(`(?i)\b(password|passphrase|passcode|secret|token|api key|pin)\b`)
)

// secrets knows those of the server's command and environment, and learns more from messages.
type secrets struct {
	known *secret.Masker
	// count is how many have been learnt.
	count int
	// formFields names the fields of the server's forms that are for a secret.
	formFields map[string]bool

	// mu guards groups, which only the queue's goroutine changes.
	mu     sync.Mutex
	groups []*secret.Masker
}

func (s *secrets) learnt() []*secret.Masker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.groups
}

// all returns one masker with every secret.
func (s *secrets) all() *secret.Masker {
	if s.count == 0 {
		return s.known
	}
	all := &secret.Masker{}
	all.Merge(s.known)
	for _, group := range s.learnt() {
		all.Merge(group)
	}
	return all
}

func (s *secrets) mask(text string) string { return s.known.Mask(s.maskLearnt(text)) }

func (s *secrets) maskLearnt(text string) string {
	for _, group := range s.learnt() {
		text = group.Mask(text)
	}
	return text
}

// add returns those of the values that are new.
func (s *secrets) add(values ...string) (added []string) {
	for _, value := range values {
		if strings.TrimSpace(value) == "" || s.maskLearnt(value) == secret.Masked {
			continue
		}
		s.mu.Lock()
		if s.count%groupSize == 0 {
			kept := s.groups[max(0, len(s.groups)+1-maxLearnt/groupSize):]
			s.groups = append(slices.Clone(kept), &secret.Masker{})
		}
		s.groups[len(s.groups)-1].Add(value)
		s.mu.Unlock()
		s.count++
		added = append(added, value)
	}
	return added
}

func (s *secrets) learnHeader(name string, values []string) []string {
	var found []string
	for _, value := range values {
		scheme, credential, hasScheme := strings.Cut(value, " ")
		switch {
		case strings.HasSuffix(name, "Cookie"):
			if name == "Set-Cookie" {
				value, _, _ = strings.Cut(value, ";")
			}
			cookies, _ := http.ParseCookie(value) // One that cannot be read is not sent back either.
			for _, cookie := range cookies {
				if !secret.IsWeak(cookie.Value) {
					found = append(found, cookie.Value)
				}
			}
		case hasScheme && !strings.ContainsAny(scheme, "=,"):
			_, password, _ := (&http.Request{Header: http.Header{"Authorization": {value}}}).BasicAuth()
			found = append(found, credential, password)
		default:
			found = append(found, value)
		}
	}
	return s.add(found...)
}

// learn returns the secrets that a message is the first to show.
func (s *secrets) learn(fromClient bool, message map[string]any) []string {
	result := jsonvalue.Object(message, "result")
	// Declarations are full of credentials' names, and of examples.
	if !fromClient && slices.ContainsFunc([]string{"tools", "prompts", "resourceTemplates", "capabilities"}, func(key string) bool { return result[key] != nil }) {
		return nil
	}
	f := finder{secrets: s, fromClient: fromClient}
	f.walk("", message["params"])
	f.walk("", message["result"])
	f.walk("", message["error"])
	return s.add(f.found...)
}

// A finder gathers the credentials in one message.
type finder struct {
	*secrets
	fromClient bool
	found      []string
}

func (f *finder) walk(key string, value any) {
	switch v := value.(type) {
	case []any:
		for _, element := range v {
			f.walk(key, element)
		}
	case map[string]any:
		f.noteForm(v)
		for name, member := range v {
			switch {
			case name == "requestedSchema" || name == "requestState" || name == "progressToken" || strings.HasPrefix(name, "io.modelcontextprotocol/"):
			case name == "blob" || name == "data" && v["mimeType"] != nil:
			case f.fromClient && key == "content" && f.formFields[name] && member != true && member != false:
				f.found = append(f.found, textOf(member))
			default:
				f.walk(name, member)
			}
		}
	case json.Number:
		if f.isCredential(key, v.String()) && (f.fromClient || key != "token") {
			f.found = append(f.found, v.String())
		}
	case string:
		if f.isCredential(key, v) {
			f.found = append(f.found, v)
		} else {
			f.search(v)
		}
	}
}

func (f *finder) isCredential(key, text string) bool {
	if f.fromClient {
		return sample.IsCredential(key, text)
	}
	// A result may count tokens, or name a kind of auth.
	return secret.IsField(key, text) && (secret.IsFormSecret(key) || !secret.IsWeak(text) && strings.Trim(text, "0123456789") != "")
}

// search finds the credentials within a text.
func (f *finder) search(text string) {
	const shortest = 10
	if len(text) < shortest {
		return
	}
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") {
		if value, err := jsonvalue.Decode([]byte(trimmed)); err == nil {
			f.walk("", value)
			return
		}
	}
	// A document that the host sends should stay in its step if it only speaks of a password.
	isDocument := f.fromClient && strings.Contains(text, "\n")
	for _, span := range secret.Find(text) {
		value := text[span.Start:span.End]
		isNamed := strings.HasPrefix(span.Origin, "the value of")
		couldBeCode := isDocument || secret.IsWeak(value) || strings.ContainsAny(value, "().")
		if !span.IsGuess && (!isNamed || secret.IsField(span.Name, value) && (secret.LooksRandom(value) || !couldBeCode)) {
			f.found = append(f.found, value)
		}
	}
	lower := strings.ToLower(text)
	if !slices.ContainsFunc([]string{"token", "pass", "secret", "key"}, func(word string) bool { return strings.Contains(lower, word) }) {
		return
	}
	for _, match := range labelled().FindAllStringSubmatch(text, -1) {
		if secret.IsName(match[1]) && secret.LooksRandom(match[2]) {
			f.found = append(f.found, match[2])
		}
	}
}

// noteForm remembers the fields for a secret, if the object is an elicitation.
func (f *finder) noteForm(params map[string]any) {
	const maxFields = 256
	fields := jsonvalue.Object(params, "requestedSchema", "properties")
	for name, field := range fields {
		isSecret := secret.IsFormSecret(name) || secret.IsFormSecret(jsonvalue.String(field, "title")) || jsonvalue.String(field, "format") == "password" ||
			len(fields) == 1 && jsonvalue.Get(field, "enum") == nil && asksFor().MatchString(jsonvalue.String(params, "message")+" "+jsonvalue.String(field, "description"))
		if f.formFields == nil || len(f.formFields) == maxFields {
			f.formFields = map[string]bool{}
		}
		f.formFields[name] = isSecret
	}
}

// maskMessage returns a copy of a message with *** for each secret.
func (s *secrets) maskMessage(message map[string]any) map[string]any {
	groups := s.learnt()
	masked := maps.Clone(message)
	for _, member := range []string{"params", "result", "error"} {
		if message[member] == nil {
			continue
		}
		masked[member] = secret.Rewrite(message[member], func(key, text string) string {
			text = s.known.RedactUnnamed(key, text)
			for _, group := range groups {
				switch key {
				case "", "name", "type", "required", "description", "role", "action", "method", "code":
					// A password that is an ordinary word must not change the protocol's own.
					text = group.RedactUnnamed(key, text)
				default:
					text = group.Mask(text)
				}
			}
			return text
		})
	}
	return masked
}

// textOf is a string itself, or a number as it was written. It is empty for any other value.
func textOf(value any) string {
	if number, ok := value.(json.Number); ok {
		return number.String()
	}
	text, _ := value.(string)
	return text
}
