// Package textfile decodes the text files that users give us.
package textfile

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// An EncodingError is the place of the first byte that is not text.
type EncodingError struct {
	Line, Column int // 1-based; the column counts runes
}

func (e *EncodingError) Error() string { return "the file is not UTF-8 text; save it as UTF-8" }

// Decode returns a file's text as UTF-8 with LF line ends and no byte order
// mark. It takes UTF-8, and UTF-16 with a mark. Any error is an *EncodingError.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	text := strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")
	// NUL is valid UTF-8, but none of our formats allows it.
	text, _, hasNUL := strings.Cut(text, "\x00")
	if err != nil || hasNUL {
		lastLine := text[strings.LastIndexByte(text, '\n')+1:]
		return "", &EncodingError{Line: strings.Count(text, "\n") + 1, Column: utf8.RuneCountInString(lastLine) + 1}
	}
	return text, nil
}

// EncodingOf returns an encoding that takes off the file's byte order mark and puts it back.
func EncodingOf(src []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(src, []byte{0xFF, 0xFE}):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(src, []byte{0xFE, 0xFF}):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(src, []byte("\uFEFF")):
		return unicode.UTF8BOM
	}
	return encoding.Nop
}

var endedLine = lazy.Regexp(`([^\r\n]*)(\r\n|\r|\n)`)

// Encode undoes Decode for a changed text, as the file was before: it has the same
// encoding and mark, each line that stays has the same end, and a new one that of the first.
func Encode(text string, before []byte) ([]byte, error) {
	codec := EncodingOf(before)
	old, err := codec.NewDecoder().String(string(before))
	if err != nil {
		return nil, err
	}
	usual, ends := "", map[string][]string{}
	for _, match := range endedLine().FindAllStringSubmatch(old, -1) {
		usual, ends[match[1]] = cmp.Or(usual, match[2]), append(ends[match[1]], match[2])
	}
	var out bytes.Buffer
	for line := range strings.Lines(text) {
		content, isEnded := strings.CutSuffix(line, "\n")
		end := cmp.Or(usual, "\n")
		if known := ends[content]; len(known) > 0 {
			end, ends[content] = known[0], known[1:]
		}
		out.WriteString(content)
		if isEnded {
			out.WriteString(end)
		}
	}
	return codec.NewEncoder().Bytes(out.Bytes())
}
