package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	// labelled matches "your token is x8Kq2..." and the like.
	labelled = lazy.Regexp("(?i)((?:\\w+[ _-])?(?:token|password|passphrase|secret|api[ _-]?key))(?: is| was)?[ :=\"'`*]+([\\w+/=~-][\\w.+/=~-]{6,}[\\w+/=~-])")
	// quoted matches PASSWORD 'hunter2' in SQL or a command.
	quoted = lazy.Regexp(`(?i)\b(?:password|passphrase|identified by) ['"]([^'"\s]+)['"]`)
	// envName is a name as a .env file has it.
	envName = lazy.Regexp(`^[A-Z][A-Z0-9_]*$`)
	// notSecret matches the members of an object such as "credentials" that only describe it.
	notSecret = lazy.Regexp(`(?i)id|name|user|mail|type|expir|at$|url|uri|host|region|scope`)
	asksFor   = lazy.Regexp(`(?i)\b(password|passphrase|passcode|secret|token|api key|pin)\b`)
)

// A finder gathers the credentials in one message.
type finder struct {
	*secrets
	fromClient bool
	// isSecretTool means that the message is about a tool such as set_secret or get_api_key.
	isSecretTool bool
	found        []string
}

func (f *finder) walk(key string, value any) {
	switch v := value.(type) {
	case []any:
		for i, element := range v {
			// These are --password and its value, or the two parts of a header.
			if name := textOf(v[max(i-1, 0)]); i > 0 && (strings.HasPrefix(name, "--") || len(v) == 2 && secret.IsName(name) && !secret.IsWeak(textOf(element))) {
				f.takeNamed(name, element)
			}
			f.walk(key, element)
		}
	case map[string]any:
		f.noteForm(v)
		f.takePair(v)
		for name, member := range v {
			switch {
			case name == "requestedSchema" || name == "requestState" || name == "progressToken" || strings.HasPrefix(name, "io.modelcontextprotocol/"):
			case name == "blob" || name == "data" && v["mimeType"] != nil:
			case f.fromClient && key == "content" && f.formFields[name] && member != true && member != false:
				f.found = append(f.found, textOf(member))
			case secret.LooksRandom(textOf(member)) && secret.IsCertainName(key) && !secret.IsName(name) && !secret.IsWeak(textOf(member)) && !notSecret().MatchString(name):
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
		if f.isCredential(key, v) || f.isSecretTool && f.isToolsSecret(key, v) {
			f.found = append(f.found, v)
		} else {
			f.search(v)
		}
	}
}

// takePair finds a secret whose name is in another member, as in a list of headers or a form that a browser fills in.
func (f *finder) takePair(object map[string]any) {
	for _, member := range []string{"name", "key", "field", "element", "selector"} {
		name := strings.TrimRight(jsonvalue.String(object, member), `"']`)
		f.takeNamed(name, object["value"])
		if member == "element" || member == "selector" {
			f.takeNamed(name, object["text"])
		}
	}
}

func (f *finder) takeNamed(name string, value any) {
	text := textOf(value)
	// A result may give a setting or a description under such a name.
	if text != "" && !strings.HasPrefix(text, "--") && secret.IsField(name, text) && (f.fromClient || !secret.IsWeak(text) && !strings.Contains(text, " ")) {
		f.found = append(f.found, text)
	}
}

// isToolsSecret reports whether a text is the value that a tool for a secret takes or gives.
func (f *finder) isToolsSecret(key, text string) bool {
	if f.fromClient {
		return key == "value"
	}
	return (key == "value" || key == "text" || key == "result") && !secret.IsWeak(text) && !strings.ContainsAny(text, " \n{[")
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
	const long = 1 << 10
	if len(text) <= long {
		f.keep(text, secret.Find(text), isDocument)
		f.searchProse(text)
		return
	}
	f.keep(text, secret.FindByShape(text), isDocument)
	for _, passage := range passages(text) {
		f.keep(passage, secret.Find(passage), isDocument)
		f.searchProse(passage)
	}
}

// passages returns the parts of a long text around the words that could lead up
// to a credential. Patterns would take seconds over all of it.
func passages(text string) []string {
	const before, after, longestWord = 64, 128, 4096
	// Only ASCII is changed, so that offsets stay.
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b - 'A' + 'a'
		}
	}
	var found []string
	for _, sign := range []string{"key", "secret", "pass", "pwd", "token", "auth", "cred", "cookie", "identified", "://", "@tcp("} {
		for at := 0; ; at += len(sign) {
			next := bytes.Index(lower[at:], []byte(sign))
			if next < 0 {
				break
			}
			at += next
			end := min(at+after, len(text))
			rest := text[end:min(end+longestWord, len(text))]
			if space := strings.IndexAny(rest, " \n"); space >= 0 {
				rest = rest[:space]
			}
			found = append(found, text[max(0, at-before):end+len(rest)])
			// A sign within the word that has just been taken whole needs no passage of its own.
			if len(rest) > after {
				at += len(rest) - after
			}
		}
	}
	return found
}

func (f *finder) keep(text string, spans []secret.Span, isDocument bool) {
	for _, span := range spans {
		value := text[span.Start:span.End]
		isNamed := strings.HasPrefix(span.Origin, "the value of")
		isAssigned := strings.HasSuffix(text[:span.Start], "=")
		isEnvLine := isAssigned && envName().MatchString(span.Name)
		couldBeCode := isDocument && !isEnvLine || secret.IsWeak(value) && !isAssigned || strings.ContainsAny(value, "().")
		if !span.IsGuess && (!isNamed || secret.IsField(span.Name, value) && (secret.LooksRandom(value) || !couldBeCode)) {
			f.found = append(f.found, value)
		}
	}
}

func (f *finder) searchProse(text string) {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc([]string{"token", "pass", "secret", "key", "identified"}, func(word string) bool { return strings.Contains(lower, word) }) {
		return
	}
	for _, match := range labelled().FindAllStringSubmatch(text, -1) {
		if secret.IsName(match[1]) && secret.LooksRandom(match[2]) {
			f.found = append(f.found, match[2])
		}
	}
	for _, match := range quoted().FindAllStringSubmatch(text, -1) {
		if !secret.IsWeak(match[1]) && secret.Is("password", match[1]) {
			f.found = append(f.found, match[1])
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
