package secret

import (
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	settingValue = lazy.Regexp(`^(?i:|true|false|yes|no|on|off|none|null|nil|undefined|enabled|disabled|required|optional|bearer|basic|[01]|\*\*\*|x(-[a-z]+){1,3})$` +
		`|^\$([{(]|[A-Z0-9_]+$)|^<<`)
	pathValue = lazy.Regexp(`^(~|\.\.?)[/\\]|^[A-Za-z]:[/\\]|^//|^/(\.?[a-z][a-z_-]*|[A-Z][a-z]+)(/[^+=]*)?$|^[\w./-]+\.(pem|json|key|p12|pfx|crt|txt|ya?ml)$`)
	idShape   = lazy.Regexp(`^[A-Z][A-Z0-9]*-\d+$|^\d{1,3}$|^[A-Za-z]{1,5}$|^[\w-]+[/#][\w./#-]+$|^[a-z_]+(\.[a-z_]+)+$`)

	tickerShape  = lazy.Regexp(`^[A-Z]{3,4}$`)
	tokenShape   = lazy.Regexp(`^[\w+=.~-]{20,}$|^[A-Za-z0-9+/]{20,}=+$`)
	tokenCore    = lazy.Regexp(`[A-Za-z0-9]{16,}`)
	uuidShape    = lazy.Regexp(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	fileSuffix   = lazy.Regexp(`\.[a-z][a-z0-9]{0,5}$`)
	innerCapital = lazy.Regexp(`[A-Z]{2}[a-z]|[a-z][A-Z]{2}`)
	randomPart   = lazy.Regexp(`[A-Za-z]\d+[A-Za-z]+\d|\d[A-Za-z]+\d+[A-Za-z]`)
)

// isSetting recognizes what stands under a credential's name and is none: a
// switch, a path, or a reference to a variable.
func isSetting(value string) bool {
	return settingValue().MatchString(value) || pathValue().MatchString(value)
}

func hasRandomPart(value string) bool {
	return randomPart().MatchString(value) || looksLikeKey(value)
}

// looksLikeKey reports whether a value is long and random enough to be taken
// for a credential without a name.
func looksLikeKey(value string) bool {
	if len(value) < 20 || !tokenShape().MatchString(value) || strings.HasPrefix(value, "-") || fileSuffix().MatchString(value) {
		return false
	}
	for _, core := range tokenCore().FindAllString(value, -1) {
		if strings.ContainsFunc(core, unicode.IsDigit) || len(innerCapital().FindAllString(core, 3)) == 3 {
			return true
		}
	}
	return uuidShape().MatchString(value)
}
