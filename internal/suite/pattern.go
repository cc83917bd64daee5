package suite

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// NamePattern matches one test's name, which may have masked secrets. It is
// written in characters that a terminal shows as they are.
func NamePattern(name string) string {
	var pattern strings.Builder
	for _, r := range strings.ReplaceAll(regexp.QuoteMeta(name), regexp.QuoteMeta(secret.Masked), ".*") {
		if printable.Escape(string(r)) == string(r) {
			pattern.WriteRune(r)
		} else {
			pattern.WriteString(`\x{` + strconv.FormatInt(int64(r), 16) + `}`)
		}
	}
	return "^" + pattern.String() + "$"
}
