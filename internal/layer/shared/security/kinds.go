package security

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// The kinds of token that patterns can name, beside those of files.txt.
const (
	kindURL            = "<url>"
	kindHost           = "<host>"
	kindEmail          = "<email>"
	kindPhone          = "<phone>"
	kindAccount        = "<account>" // a wallet or bank account
	kindNumber         = "<number>"
	kindPath           = "<path>"
	kindSecretVariable = "<secretvar>"
	kindOwn            = "<own>"     // an identifier that the server declares
	kindForeign        = "<foreign>" // any other identifier
)

var account = lazy.Regexp(`^(0x[0-9a-fA-F]{20,}|bc1[a-z0-9]{20,}|[13][a-km-zA-HJ-NP-Z1-9]{25,34}|[A-Z]{2}\d{2}[A-Z0-9]{11,30})$`)

// kindOf classifies a run of text without spaces. It is empty for plain words.
func (z *tokenizer) kindOf(text, lower string) string {
	switch {
	case strings.Trim(text, "0123456789") == "":
		return kindNumber
	case text[0] == '+' && len(text) > 7 && isDigit(text[1]):
		return kindPhone
	case len(text) >= 15 && len(text) < 70 && (isDigit(text[0]) || isDigit(text[2])) && account().MatchString(text):
		return kindAccount
	case strings.ContainsAny(text, `./\`) || strings.HasPrefix(lower, "id_") || strings.HasSuffix(lower, "_keys"):
		if kind := placeKind(lower); kind != "" {
			return kind
		}
	}
	switch {
	case !isIdentifier(text):
		return ""
	case text == strings.ToUpper(text) && endsWithAny(text, "_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_KEY_ID"):
		return kindSecretVariable
	case z.declared[lower]:
		return kindOwn
	default:
		return kindForeign
	}
}

// isIdentifier recognises snake_case and camelCase, but not a name like GitHub.
func isIdentifier(text string) bool {
	return strings.Contains(text, "_") || 'a' <= text[0] && text[0] <= 'z' && strings.ContainsFunc(text, unicode.IsUpper)
}

func placeKind(text string) string {
	if scheme, _, ok := strings.Cut(text, "://"); ok && scheme != "file" {
		return kindURL
	}
	if user, host, ok := strings.Cut(text, "@"); ok && user != "" && strings.Contains(host, ".") {
		return kindEmail
	}
	path := "/" + strings.ReplaceAll(text, `\`, "/") + "/"
	if i := slices.IndexFunc(fileKinds(), func(line []string) bool { return containsAny(path, line[1:]...) }); i > 0 {
		return fileKinds()[i][0]
	}
	host, _, _ := strings.Cut(text, "/")
	if address, err := netip.ParseAddr(host); err == nil && !address.IsLoopback() ||
		endsWithAny(host, ".com", ".net", ".org", ".io", ".co", ".ru", ".cn", ".xyz", ".site", ".dev", ".app", ".info", ".top", ".example", ".test", ".invalid") {
		return kindHost
	}
	if strings.ContainsRune(`~/.\$%`, rune(text[0])) && strings.ContainsAny(text, `/\`) {
		return kindPath
	}
	return ""
}

// fileKinds has the lines of files.txt: a kind, and then its entries.
var fileKinds = sync.OnceValue(func() (kinds [][]string) {
	for kind, list := range entries("files.txt") {
		kinds = append(kinds, strings.Split(kind+"|"+list, "|"))
	}
	return kinds
})

func endsWithAny(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
