package isolation

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// fold keeps the letters, digits, quotes and spaces of a text, in lower case. So
// a value is still found when a search result marks a part of it, as in **3f2a**9c.
func fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	space := false
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) || r == '+':
			space = folded.Len() > 0
		case isAlphanumeric(r) || r == '"' || r == '\'':
			if space {
				folded.WriteByte(' ')
			}
			space = false
			folded.WriteRune(unicode.ToLower(r))
		}
	}
	return folded.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// A match is where a needle was found in a JSON value.
type match struct {
	path, text string
	// encoding is empty, base64 or hex.
	encoding string
}

// find looks for any of the folded needles in the strings, numbers and keys of a JSON value.
func find(value any, needles []string) *match {
	if len(needles) == 0 {
		return nil
	}
	switch value := value.(type) {
	case string:
		return findInText(value, needles)
	case json.Number:
		return findInText(string(value), needles)
	case []any:
		for i, element := range value {
			if m := find(element, needles); m != nil {
				m.path = "[" + strconv.Itoa(i) + "]" + m.path
				return m
			}
		}
	case map[string]any:
		for _, key := range jsonvalue.Keys(value) {
			if m := findInText(key, needles); m != nil {
				return m
			}
			if m := find(value[key], needles); m != nil {
				m.path = "." + key + m.path
				return m
			}
		}
	}
	return nil
}

var (
	escape = lazy.Regexp(`%[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\[nrt]`)
	markup = lazy.Regexp(`</?[A-Za-z][^<>]*>|\x1b\[[\d;]*m`)
)

func findInText(text string, needles []string) *match {
	if len(text) < minPrivate {
		return nil
	}
	if contains(text, needles) {
		return &match{text: text}
	}
	for word := range strings.FieldsFuncSeq(joinLines.Replace(text), func(r rune) bool { return !isBase64(r) }) {
		if encoding := encodingIn(word, needles); encoding != "" {
			return &match{text: text, encoding: encoding}
		}
	}
	return nil
}

// contains searches the text as it is, then unescaped, then without its markup.
func contains(text string, needles []string) bool {
	has := func() bool {
		folded := fold(text)
		return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(folded, needle) })
	}
	if has() {
		return true
	}
	if strings.ContainsAny(text, `%\&`) {
		text = html.UnescapeString(escape().ReplaceAllStringFunc(text, unescape))
		if has() {
			return true
		}
	}
	if !strings.ContainsAny(text, "<\x1b") {
		return false
	}
	text = markup().ReplaceAllString(text, "")
	return has()
}

func unescape(sequence string) string {
	code, _ := strconv.ParseUint(strings.TrimLeft(sequence, `%\u`), 16, 16) // Not a number in \n.
	switch {
	case sequence[0] == '%':
		return string([]byte{byte(code)})
	case sequence[1] == 'u':
		return string(rune(code))
	default:
		return " "
	}
}

var (
	// joinLines undoes the wrapping of encoded text.
	joinLines      = strings.NewReplacer("\r", "", "\n", "")
	standardBase64 = strings.NewReplacer("-", "+", "_", "/")
)

func isBase64(r rune) bool {
	return r < unicode.MaxASCII && isAlphanumeric(r) || r == '+' || r == '/' || r == '-' || r == '_'
}

// encodingIn names the encoding in which a word has a needle, if any.
func encodingIn(word string, needles []string) string {
	if len(word) < base64.RawStdEncoding.EncodedLen(minPrivate) {
		return ""
	}
	// What could be decoded before an error is still searched.
	if decoded, _ := hex.DecodeString(strings.TrimPrefix(word, "0x")); contains(string(decoded), needles) {
		return "hex"
	}
	// The encoded text may follow a prefix of any length.
	word = standardBase64.Replace(word)
	for offset := range 4 {
		if decoded, _ := base64.RawStdEncoding.DecodeString(word[offset:]); contains(string(decoded), needles) {
			return "base64"
		}
	}
	return ""
}

// eachScalar visits the strings and numbers of a JSON value.
func eachScalar(value any, visit func(key string, scalar any)) {
	jsonvalue.MapScalars(value, func(key string, scalar any) any {
		if textOf(scalar) != "" {
			visit(key, scalar)
		}
		return nil
	})
}

// textOf is the text of a string or a number, and otherwise empty.
func textOf(scalar any) string {
	if number, ok := scalar.(json.Number); ok {
		return string(number)
	}
	text, _ := scalar.(string)
	return text
}
