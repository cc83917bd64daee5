package record

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
)

const (
	// maxLearnt bounds the secrets from messages that are masked wherever they stand.
	maxLearnt = 1024
	// groupSize keeps small the masker that each new secret makes anew.
	groupSize = 16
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
func (s *secrets) learn(fromClient bool, message map[string]any, isSecretTool bool) []string {
	result := jsonvalue.Object(message, "result")
	// Declarations are full of credentials' names, and of examples.
	if !fromClient && slices.ContainsFunc([]string{"tools", "prompts", "resourceTemplates", "capabilities"}, func(key string) bool { return result[key] != nil }) {
		return nil
	}
	f := finder{secrets: s, fromClient: fromClient, isSecretTool: isSecretTool}
	f.walk("", message["params"])
	f.walk("", message["result"])
	f.walk("", message["error"])
	return s.add(f.found...)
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
