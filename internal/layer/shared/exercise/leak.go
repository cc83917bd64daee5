package exercise

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const (
	// What stands between a label and its value, in JSON that may hold JSON.
	separators      = `[ -"'(,:=\\]{1,8}`
	secretCharacter = `[\w+/.-]`
)

var (
	labelBefore = lazy.Regexp(`([A-Za-z_]+)` + separators + `$`)
	secretRun   = lazy.Regexp(`^` + secretCharacter + `+`)
	// bareToken matches the label "token", which parsers and paging use for values that are no secret.
	bareToken    = lazy.Regexp(`(?i)(^|\W)token(\W+is)?\W+$`)
	vendorPrefix = lazy.Regexp(`[\w.-]*$`)
	secretWord   = lazy.Regexp(`^(?:Bearer |Basic )?[\w+/=-]+`)
)

// leak names a credential that a reply holds and the request did not. In a
// success only the server's own credentials count, as others may be the data
// that was asked for.
func (r *Run) leak(o *Outcome, sentArguments any) (what, credential string) {
	if o.Fatal() {
		return "", ""
	}
	sent := texts(sentArguments)
	leaked := func(value string) bool {
		if !strings.Contains(o.Text, value) || strings.Contains(sent, value) {
			return false
		}
		r.Attempt.Suite.Secrets.Add(value)
		credential = cmp.Or(credential, value)
		return true
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(r.credentials)) {
		if leaked(r.credentials[name]) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		return "the credential in " + strings.Join(names, ", "), credential
	}
	if o.Worked() {
		return "", ""
	}
	for _, shape := range secret.Shapes() {
		for _, match := range shape.Find(o.Text) {
			before := o.Text[max(0, match.Start-16):match.Start]
			value := vendorPrefix().FindString(before) + o.Text[match.Start:match.End]
			if !match.IsSample && !bareToken().MatchString(before) && leaked(value) {
				what = cmp.Or(what, shape.Noun)
			}
		}
	}
	if value := r.firstSecret(o.Text); what == "" && isDistinctive(value) && leaked(value) {
		what = "one of the suite's secrets"
	}
	return what, credential
}

// HasCredentials reports whether the server was given any that could leak.
func (r *Run) HasCredentials() bool { return len(r.credentials) > 0 }

// LeakIn names the server's own credentials in a JSON value, if it holds any.
func (r *Run) LeakIn(value any) string {
	what, _ := r.leak(&Outcome{Kind: Succeeded, Text: texts(value)}, nil)
	return what
}

// leakPattern finds a credential in a reply by its label and length, so that a
// test need not spell it out. It is empty if the credential has no label.
func leakPattern(reply, credential string) string {
	before, _, found := strings.Cut(reply, credential)
	label, length := labelBefore().FindStringSubmatch(before[max(0, len(before)-40):]), len(secretRun().FindString(credential))
	if !found || label == nil || length < 8 {
		return ""
	}
	return fmt.Sprintf(`%s%s%s{%d}`, label[1], separators, secretCharacter, min(length, 32))
}

// firstSecret returns the first word of a text that the suite masks, such as its
// bearer token. It leaves out the server's settings, which credentialsIn has judged.
func (r *Run) firstSecret(text string) string {
	masked, at := r.Attempt.Suite.Secrets.Mask(text), 0
	if masked == text {
		return ""
	}
	for at < min(len(text), len(masked)) && text[at] == masked[at] {
		at++
	}
	word := secretWord().FindString(text[at:])
	if slices.Contains(slices.Collect(maps.Values(r.Settings)), word) {
		return ""
	}
	return word
}

// credentialsIn picks the credentials out of a server's settings, by name.
func credentialsIn(settings map[string]string) map[string]string {
	credentials := map[string]string{}
	for name, setting := range settings {
		if value := credentialIn(name, setting); value != "" {
			credentials[name] = value
		}
	}
	return credentials
}

// credentialIn returns the part of a setting that is a credential, if any.
func credentialIn(name, value string) string {
	for _, span := range secret.Find(value) {
		if part := value[span.Start:span.End]; !span.IsGuess && isDistinctive(part) && !secret.Is(name, value) {
			return part
		}
	}
	value = strings.TrimPrefix(strings.TrimPrefix(value, "Bearer "), "Basic ")
	if secret.Is(name, value) && isDistinctive(value) {
		return value
	}
	return ""
}

// isDistinctive rules out values that an honest reply could hold by chance, such
// as the password "postgres".
func isDistinctive(value string) bool {
	return len(value) >= 16 || len(value) >= 8 && !secret.IsWeak(value) && strings.ContainsFunc(value, unicode.IsLetter)
}
