package description

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const (
	identifier = `([A-Za-z_][\w-]*)`
	// token is an identifier with the quote that opens it, if any.
	token = "([`'\"]?)" + identifier + "[`'\"]?"
)

var (
	entryPattern      = lazy.Regexp("^([-*•] +|\\d+\\. +|:param +)?[*`]*" + identifier + "[*`]*(?: *\\([^()]*\\))?[*`]*(?::| -) +\\S")
	identifierPattern = lazy.Regexp(identifier)
	// Each of these captures the word before the phrase, then a token.
	nameThenNoun = lazy.Regexp(`(?i)(?:^|(\w*)\W*\s)` + token + ` (?:parameter|param|argument|arg)\b(?:[^-\w]|$)`)
	nounThenName = lazy.Regexp(`(?i)(\w*)\s*\b(?:parameter|param|argument|arg) ` + token + `(?:[^\w(/=.]|\.?$)`)
	passName     = lazy.Regexp(`(?i)(?:^|[,;] |\b(?:or|and|optionally|can|may) )(pass|set|specify|provide|supply) ` + token + `(?:=| ?: ?(?:true|false)| to | if | when | for |[.,;]?$)`)
	// These two need their quotes: "`a` and `b` parameters", "an optional `a`".
	listThenNoun = lazy.Regexp("(?i)()(`)" + identifier + "`(?:(?:,| and|, and) `[\\w-]+`)* (?:parameters|params|arguments|flags?)\\b")
	optionalName = lazy.Regexp("(?i)\\b(?:takes?|accepts?|with) an (optional) (`)" + identifier + "`")
)

var unknownParameter = pass.Rule{
	Rule: finding.Rule{
		ID: "description.unknown-parameter", Severity: finding.Warning,
		Summary: "A description promises a parameter that the schema lacks.",
		Reason:  "The model sends it as told, and the server refuses the call or, worse, ignores the argument.",
		Fix:     "Add the parameter to inputSchema, or correct the description.",
	},
	Tool: func(p *pass.Pass, t *pass.Tool) {
		mentioned := mentions(p.Server, t)
		if len(mentioned) == 0 || takesAnything(t.Input) {
			return
		}
		known := knownWords(t)
		parameters := slices.Sorted(maps.Keys(jsonvalue.Object(t.Input.Value, "properties")))
		declared := pass.Quote("parameters", append([]string{}, parameters...))
		const maxSuggested = 5
		suggested := 0
		for _, mention := range mentioned {
			if known[strings.ToLower(mention.name)] || p.Named(mention.name) != nil {
				continue
			}
			known[strings.ToLower(mention.name)] = true
			hint := ""
			suggested++
			if suggested <= maxSuggested {
				hint = suggest.Hint(mention.name, parameters)
			}
			p.Report(t, "description", "describes a parameter %s that its schema lacks%s", pass.Name(mention.name), hint).
				Details = []string{pass.Quote("description", mention.text), declared}
		}
	},
}

// A mention is a name that a description gives as one of the tool's parameters.
type mention struct{ name, text string }

func mentions(s *pass.Server, t *pass.Tool) []mention {
	// Python frameworks fill these in themselves, though docstrings list them.
	const notParameters prose.Set = "ctx context self kwargs args none"
	var found []mention
	for _, name := range listedParameters(t.Description()) {
		if isLowerFirst(name) && !notParameters.Has(name) {
			found = append(found, mention{name, name + ": …"})
		}
	}
	// A sentence about another tool is often followed by one about its parameters.
	elsewhere := false
	for _, sentence := range prose.Sentences(t.Description()) {
		names := mentionedIn(sentence)
		followsOther := elsewhere
		elsewhere = namesAnotherTool(s, t, sentence)
		if len(names) == 0 || elsewhere || followsOther || isAboutOtherParameters(sentence) {
			continue
		}
		for _, name := range names {
			found = append(found, mention{name, sentence})
		}
	}
	return found
}

func mentionedIn(sentence string) []string {
	const (
		// adjectives stand where a name would in "the same argument".
		adjectives prose.Set = "same other first second third last only required optional following above below previous " +
			"next given specified provided correct right appropriate corresponding relevant input output search filter " +
			"pagination main single new old original named string boolean numeric integer array object time date " +
			"additional extra missing invalid respective matching former latter default selected chosen current " +
			"function method type model template configuration true false null"
		introducers prose.Set = "the optional"
	)
	lower := strings.ToLower(sentence)
	var patterns []*regexp.Regexp
	if strings.Contains(lower, "param") || strings.Contains(lower, "arg") {
		patterns = append(patterns, nameThenNoun(), nounThenName())
	}
	if slices.ContainsFunc([]string{"pass ", "set ", "specify ", "provide ", "supply "}, func(verb string) bool { return strings.Contains(lower, verb) }) {
		patterns = append(patterns, passName())
	}
	if strings.Contains(sentence, "`") {
		patterns = append(patterns, listThenNoun(), optionalName())
	}
	var names []string
	for _, expression := range patterns {
		for _, match := range expression.FindAllStringSubmatch(sentence, -1) {
			before, quote, name := strings.ToLower(match[1]), match[2], match[3]
			var plain bool
			switch expression {
			case nameThenNoun():
				// A bare word is a name only in advice: "use the limit parameter".
				plain = quote != "" || introducers.Has(before) && prose.Set("use set pass specify provide accept take").HasAny(prose.Words(lower))
			case nounThenName():
				plain = quote != ""
			default:
				plain = quote == "`" || strings.HasSuffix(match[0], "=")
			}
			if (plain || looksLikeCode(name)) && isLowerFirst(name) && (!adjectives.Has(name) || quote != "" && !prose.Set("true false null").Has(name)) {
				names = append(names, name)
			}
		}
	}
	return names
}

func isLowerFirst(name string) bool { return name[0] >= 'a' && name[0] <= 'z' }

func looksLikeCode(name string) bool {
	return strings.Contains(name, "_") || len(name) > 3 && name[2:] != strings.ToLower(name[2:])
}

// isAboutOtherParameters reports whether a sentence denies a parameter, or
// speaks of those of a URL, a program, a result or an unnamed tool.
func isAboutOtherParameters(sentence string) bool {
	const signs prose.Set = "no not never without t removed deprecated formerly legacy ignored unsupported instead unlike " +
		"url uri link header cli env environment config script code function callback constructor endpoint api " +
		"tool another other subsequent later returned"
	sentence = strings.NewReplacer("this tool", "", "This tool", "").Replace(sentence)
	words := strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return r != '_' && r != '`' && (r < 'a' || r > 'z') })
	return signs.HasAny(words) || strings.Contains(sentence, "query param")
}

func namesAnotherTool(s *pass.Server, t *pass.Tool, sentence string) bool {
	for _, at := range identifierPattern().FindAllStringIndex(sentence, -1) {
		name := sentence[at[0]:at[1]]
		quoted := at[0] > 0 && strings.IndexByte("`'\"", sentence[at[0]-1]) >= 0
		if other := s.Named(name); other != nil && other != t && (quoted || looksLikeCode(name) || strings.Contains(name, "-")) {
			return true
		}
	}
	return false
}

// takesAnything reports whether a mentioned name may belong somewhere that the
// schema leaves open: among further arguments, or inside a free-form one.
func takesAnything(s *pass.Schema) bool {
	root := s.Root()
	if extra := root.Keywords["additionalProperties"]; root.Keywords == nil || extra != nil && extra != false && !root.Has("properties") {
		return true
	}
	return slices.ContainsFunc(s.Nodes, func(n *pass.Node) bool {
		const bags prose.Set = "param parameter arg argument option kwarg body payload json"
		freeForm := n != root && n.HasType("object") && len(jsonvalue.Object(n.Keywords, "properties")) == 0
		return freeForm || n.Has("patternProperties") || n.Has("$ref") && s.Target(n) == nil ||
			n.Parent == root && !n.Has("properties") && bags.HasAny(prose.Words(n.Key))
	})
}

// knownWords are the names and values that the tool's schemas hold at any
// depth, and the identifiers that their descriptions use.
func knownWords(t *pass.Tool) map[string]bool {
	known := map[string]bool{}
	add := func(words ...string) {
		for _, word := range words {
			known[strings.ToLower(word)] = true
		}
	}
	for _, s := range t.Schemas() {
		for _, n := range s.Nodes {
			add(n.Key, n.Text("const"))
			add(jsonvalue.Strings(n.Keywords, "enum")...)
			for _, word := range identifierPattern().FindAllString(n.Text("description"), -1) {
				if looksLikeCode(word) {
					add(word)
				}
			}
			// "the date parameter" loosely names start_date.
			add(prose.Words(n.Key)...)
		}
	}
	return known
}
