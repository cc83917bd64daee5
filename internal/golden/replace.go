package golden

import (
	"regexp"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// A Replacement puts Text in place of each match of Pattern in a snapshot's strings.
type Replacement struct {
	Pattern *regexp.Regexp
	Text    string
}

// replaceAll returns a copy of a JSON value with the replacements made in turn. Keys stay as they are.
func replaceAll(value any, replacements []Replacement) any {
	return jsonvalue.MapScalars(value, func(_ string, scalar any) any {
		text, isText := scalar.(string)
		if !isText {
			return scalar
		}
		for _, r := range replacements {
			text = r.Pattern.ReplaceAllLiteralString(text, r.Text)
		}
		return text
	})
}
