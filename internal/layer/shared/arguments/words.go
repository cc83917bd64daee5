package arguments

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// Words splits a name such as listOrderIDs into lower-case, singular words.
func Words(name string) []string {
	words := prose.Words(name)
	for i, word := range words {
		switch word {
		case "ids", "uris", "skus":
			words[i] = strings.TrimSuffix(word, "s")
		default:
			words[i] = prose.Stem(word)
		}
	}
	return words
}

// HasWord reports whether any word of a name is in the set.
func HasWord(name string, set prose.Set) bool { return slices.ContainsFunc(Words(name), set.Has) }

// EndsIn reports whether the last word of a name is in the set.
func EndsIn(name string, set prose.Set) bool {
	words := Words(name)
	return len(words) > 0 && set.Has(words[len(words)-1])
}
