// Package description checks the words from which a model chooses a tool and
// fills in its arguments.
package description

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// Rules returns the family's rules.
func Rules() []pass.Rule {
	return []pass.Rule{
		missing, vague, repeatsName, noVerb, undocumentedParameter, requiredUnmentioned,
		confusableNames, confusableDescriptions, unknownParameter, contradictsRequired, contradictsDefault,
	}
}

// filler words carry no meaning of their own.
const filler prose.Set = "a an the this that it is are of for to in on from with by and or your you its"

// A listedItem is a prompt, a resource or a resource template.
type listedItem struct {
	catalog.Item
	// label is as in "Prompt review", and field as in "prompts.review".
	label, field string
}

func listedItems(c *catalog.Catalog) []listedItem {
	var all []listedItem
	add := func(kind, list string, items []catalog.Item) {
		for i, item := range items {
			field := list + "." + pass.Name(item.Name())
			if item.Name() == "" {
				field = jsonvalue.IndexPath(list, i)
			}
			all = append(all, listedItem{item, kind + " " + pass.Label(item, i), field})
		}
	}
	add("Prompt", "prompts", c.Prompts)
	add("Resource", "resources", c.Resources)
	add("Resource template", "resourceTemplates", c.ResourceTemplates)
	return all
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func quoted(item catalog.Item) []string {
	return []string{pass.Quote("description", item["description"])}
}

var missing = pass.Rule{
	Rule: finding.Rule{
		ID: "description.missing", Severity: finding.Warning,
		Summary: "A tool has no description. On a prompt or resource this is a note.",
		Reason:  "A model that has only a name to go by picks the wrong tool, or never picks this one.",
		Fix:     "Say what it does, what it returns and when to use it.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		value := t.Item["description"]
		if _, isText := value.(string); value != nil && !isText {
			p.Report(t, "description", "has %s for a description, not text", jsonvalue.Describe(value)).Details = quoted(t.Item)
		} else if blank(t.Description()) {
			p.Report(t, "description", "has no description")
		}
	},
	Server: func(p *pass.Pass) {
		for _, item := range listedItems(p.Catalog) {
			if blank(item.Description()) {
				p.ReportServer(item.field+".description", "%s has no description", item.label).Severity = finding.Note
			}
		}
	},
}

var vague = pass.Rule{
	Rule: finding.Rule{
		ID: "description.vague", Severity: finding.Warning,
		Summary: `A description is a placeholder, or holds only words such as "does stuff".`,
		Reason:  "It tells a model no more than having no description would.",
		Fix:     "Say what it acts on, what it returns and when to use it.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		if isVague(t.Description()) {
			p.Report(t, "description", "has a description that does not say what it does").Details = quoted(t.Item)
		}
	},
	Server: func(p *pass.Pass) {
		for _, item := range listedItems(p.Catalog) {
			if isVague(item.Description()) {
				f := p.ReportServer(item.field+".description", "%s has a description that does not say what it is", item.label)
				f.Severity, f.Details = finding.Note, quoted(item.Item)
			}
		}
	},
}

func isVague(description string) bool {
	const empty prose.Set = "tool function helper utility util method handler stuff thing something anything everything " +
		"various misc miscellaneous general generic purpose useful simple basic some do doe handle perform process " +
		"manage work help use used data operation action description desc here goe no none null undefined provided " +
		"available n na tbd fixme xxx placeholder foo bar my mcp"
	if blank(description) {
		return false
	}
	text := strings.ToLower(strings.TrimSpace(description))
	if strings.HasPrefix(text, "todo:") || strings.HasPrefix(text, "lorem ipsum") || strings.Trim(text, ".") == "todo" || text == "test" {
		return true
	}
	return !slices.ContainsFunc(prose.Words(description), func(word string) bool {
		return !filler.Has(word) && !empty.Has(prose.Stem(word))
	})
}

var repeatsName = pass.Rule{
	Rule: finding.Rule{
		ID: "description.repeats-name", Severity: finding.Note,
		Summary: "A description only repeats the tool's name.",
		Reason:  "The model has read the name already, and still does not know what comes back or when to choose the tool.",
		Fix:     "Add what it returns, and how it differs from the tools beside it.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		if blank(t.Description()) || isVague(t.Description()) {
			return
		}
		named := stems(t.Name())
		for _, word := range prose.Words(t.Description()) {
			if !filler.Has(word) && word != "tool" && !named[prose.Stem(word)] {
				return
			}
		}
		p.Report(t, "description", "has a description that only repeats its name").Details = quoted(t.Item)
	},
}

func stems(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range prose.Words(text) {
		set[prose.Stem(word)] = true
	}
	return set
}

var noVerb = pass.Rule{
	Rule: finding.Rule{
		ID: "description.no-verb", Severity: finding.Note,
		Summary: "A short description names a subject but no action.",
		Reason:  `"Customer records" does not say whether the tool reads, changes or deletes them.`,
		Fix:     `Open with what the tool does: "Lists the customer records that match a name".`,
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		// A long text is sure to hold some verb, if only one that we do not know.
		const longest = 12
		words := prose.Words(t.Description())
		if len(words) == 0 || len(words) > longest || !looksEnglish(words, t.Name()) || isVague(t.Description()) {
			return
		}
		if !opensLikeVerb(words) && !slices.ContainsFunc(words, prose.IsVerb) {
			p.Report(t, "description", "has a description with no action verb").Details = quoted(t.Item)
		}
	},
}

// opensLikeVerb finds a verb that we do not know by its ending, or by the
// article after it: "Geocode an address".
func opensLikeVerb(words []string) bool {
	first := prose.Stem(words[0])
	return slices.ContainsFunc([]string{"ize", "ise", "ify", "ate"}, func(ending string) bool { return strings.HasSuffix(first, ending) }) ||
		len(words) > 1 && !filler.Has(first) && prose.Set("a an the all").Has(words[1])
}

// looksEnglish takes a word shared with the name as evidence too, since names
// are in English on servers described in any language.
func looksEnglish(words []string, name string) bool {
	const (
		english prose.Set = "the of for and about with from to information data"
		foreign prose.Set = "de la el le les un une una uno der die das und ein eine einen du des en por para di il het een um uma yang dan"
	)
	if !prose.IsASCII(words) || slices.ContainsFunc(words, foreign.Has) {
		return false
	}
	named := stems(name)
	return english.HasAny(words) || slices.ContainsFunc(words, func(word string) bool { return named[prose.Stem(word)] })
}
