package mock

import (
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/secret"
)

// fitsMasked reports whether a value is the recorded text, with a secret
// wherever that is masked. Markdown has *** too, so not every text will do.
func fitsMasked(path, recorded string, got any) bool {
	text, isText := got.(string)
	switch {
	case !isText:
		return recorded == secret.Masked && isID(got)
	case text == recorded:
		return true
	case !strings.Contains(recorded, secret.Masked):
		return false
	}
	name := path[strings.LastIndex(path, ".")+1:]
	// A form may mark any of its fields as secret.
	isForSecret := secret.IsName(name) || secret.IsFormSecret(name) || recorded == secret.Masked && strings.HasPrefix(path, "answer")
	parts := strings.Split(recorded, secret.Masked)
	rest, ok := strings.CutPrefix(text, parts[0])
	for i := 1; ok && i < len(parts); i++ {
		var value string
		if i == len(parts)-1 {
			value, ok = strings.CutSuffix(rest, parts[i])
		} else {
			value, rest, ok = strings.Cut(rest, parts[i])
		}
		ok = ok && (isForSecret || couldBeSecret(value) || secret.IsCredentialPlace(parts[i-1], parts[i]))
	}
	return ok
}

// couldBeSecret is false for ordinary words.
func couldBeSecret(value string) bool {
	if strings.ContainsFunc(value, unicode.IsSpace) {
		return len(secret.FindByShape(value)) > 0
	}
	return value == secret.Masked || strings.ContainsFunc(value, unicode.IsDigit) || !secret.IsWeak(value)
}
