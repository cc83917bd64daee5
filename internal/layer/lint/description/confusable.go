package description

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

var confusableNames = pass.Rule{
	Rule: finding.Rule{
		ID: "description.confusable-names", Severity: finding.Warning,
		Summary: "Two tools' names differ only in case or separators; as a note, in a synonym, a plural or word order.",
		Reason:  "A model cannot tell from such names which one it wants, and calls either.",
		Fix:     "Name each tool for what sets it apart, or merge the two.",
	},
	Server: func(p *pass.Pass) {
		spelt, meant := firstByKey{}, firstByKey{}
		for _, t := range p.Tools {
			if p.Named(t.Name()) != t {
				continue
			}
			words := prose.Words(t.Name())
			sameSpelling, sameMeaning := spelt.firstWith(strings.Join(words, ""), t), meant.firstWith(nameMeaning(words), t)
			if sameSpelling != nil {
				p.Report(t, "name", "differs from %s only in case or separators", sameSpelling.Label()).Details = bothNames(t, sameSpelling)
			} else if sameMeaning != nil {
				f := p.Report(t, "name", "has a name that means much the same as %s", sameMeaning.Label())
				f.Severity, f.Details = finding.Note, bothNames(t, sameMeaning)
			}
		}
	},
}

func bothNames(t, other *pass.Tool) []string {
	return []string{pass.Quote("name", t.Name()), pass.Quote("other", other.Name())}
}

var confusableDescriptions = pass.Rule{
	Rule: finding.Rule{
		ID: "description.confusable-descriptions", Severity: finding.Warning,
		Summary: "Two tools have the same description; as a note, the same but for synonyms and small words.",
		Reason:  "One was probably copied from the other, and a model has nothing to choose between them by.",
		Fix:     "Say in each description what that tool does that the other does not.",
	},
	Server: func(p *pass.Pass) {
		spelt, meant := firstByKey{}, firstByKey{}
		for _, t := range p.Tools {
			if p.Named(t.Name()) != t || isVague(t.Description()) {
				continue
			}
			sameSpelling := spelt.firstWith(strings.TrimRight(strings.ToLower(strings.Join(strings.Fields(t.Description()), " ")), "."), t)
			sameMeaning := meant.firstWith(strings.Join(meaning(prose.Words(t.Description())), " "), t)
			if sameSpelling != nil {
				p.Report(t, "description", "has the same description as %s", sameSpelling.Label()).Details = quoted(t.Item)
			} else if sameMeaning != nil {
				f := p.Report(t, "description", "has nearly the same description as %s", sameMeaning.Label())
				f.Severity, f.Details = finding.Note, append(quoted(t.Item), pass.Quote("other", sameMeaning.Description()))
			}
		}
	},
}

// firstByKey finds alike tools by a key that they share, so that no tool is
// compared with every other.
type firstByKey map[string]*pass.Tool

// firstWith returns the first tool that had the key, or nil if t is the first.
func (f firstByKey) firstWith(key string, t *pass.Tool) *pass.Tool {
	first := f[key]
	if first == nil && key != "" {
		f[key] = t
	}
	return first
}

// nameMeaning is the same for get_user, fetch_users and user_get. Only the verb
// may move, since json_to_csv is not csv_to_json.
func nameMeaning(words []string) string {
	words = meaning(words)
	if i := slices.IndexFunc(words, func(word string) bool { return prose.EffectOf(word) != prose.NoVerb }); i > 0 {
		words = slices.Concat(words[i:i+1], words[:i], words[i+1:])
	}
	return strings.Join(words, " ")
}

var synonyms = map[string]string{
	"fetch": "get", "retrieve": "get", "read": "get", "obtain": "get", "lookup": "get",
	"find":   "search",
	"remove": "delete", "erase": "delete", "destroy": "delete",
	"modify": "update", "edit": "update", "change": "update",
	"add": "create", "make": "create",
	"execute": "run", "exec": "run",
}

// meaning drops the small words, and replaces the others with their stems or common synonyms.
func meaning(words []string) []string {
	meant := make([]string, 0, len(words))
	for _, word := range words {
		word = prose.Stem(word)
		if !prose.Set("a an the this tool").Has(word) {
			meant = append(meant, cmp.Or(synonyms[word], word))
		}
	}
	return meant
}
