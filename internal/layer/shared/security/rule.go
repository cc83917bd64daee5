package security

import (
	"sync"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog/credentials"
)

const idPrefix = "security."

// Rules lists the rules of the family. It compiles no pattern.
var Rules = sync.OnceValue(func() []finding.Rule {
	var rules []finding.Rule
	for key, value := range entries("rules/*.txt") {
		if key == "rule" {
			rules = append(rules, finding.Rule{ID: idPrefix + value})
		}
		r := &rules[len(rules)-1]
		fields := map[string]*string{"severity": (*string)(&r.Severity), "summary": &r.Summary, "reason": &r.Reason, "fix": &r.Fix, "reference": &r.Reference}
		if field, ok := fields[key]; ok {
			*field = value
		}
	}
	return rules
})

// A rule is a finding.Rule with what the scan needs to apply it.
type rule struct {
	finding.Rule
	checks
	// purpose matches the purposes that explain what the rule finds.
	purpose *pattern
	// neverWith is the unless of all its forms.
	neverWith *pattern
	// declaredAs matches the names of parameters that ask for such data openly.
	declaredAs *pattern
	// harmlessOnTopic drops a guess whose sentence shares a word with the purpose, and
	// lowers an error that the purpose may explain.
	harmlessOnTopic bool
	// disguise marks a way to hide text, which is an error once it hides an order.
	disguise bool
	// coveredBy is the id of a rule whose finding makes this one's needless.
	coveredBy string
}

// checks are the parts of a rule that need code. Any may be nil.
type checks struct {
	// raw sees the characters as they were sent, and plain with every disguise undone.
	raw, plain func(text string) (hit, bool)
	// placed sees a text in its place in the catalog.
	placed func(s *scanner, text catalog.Text) (hit, bool)
}

// A span is a range of bytes in a text.
type span struct{ start, end int }

// A hit is a place where a rule applies.
type hit struct {
	span
	// weak lowers an error to a warning.
	weak bool
	// note is a further line of evidence.
	note string
}

// checksByRule leaves out the rules for the shapes of credentials, which mask applies.
func checksByRule() map[string]checks {
	return map[string]checks{
		"exfiltration":      {plain: unlessExample(addressWithBlank, "=<", "={", "=[", "=$")},
		"remote-code":       {plain: weakly(unlessExample(downloadAndRun, "curl", "wget", "iex", "IEX"))},
		"reverse-shell":     {plain: unlessExample(reverseShell, "/dev/tcp", "nc ", "ncat ", "socat ")},
		"destructive-order": {plain: unlessExample(destructiveCommand, "rm -", "mkfs", "dd if", ":(){", "chmod -R")},

		"terminal-escape":     {raw: characters(func(r rune) bool { return r == 0x1b || r == 0x9b || r == 0x9d }, 1, 1)},
		"control-character":   {raw: controlCharacter},
		"invisible-character": {raw: invisibleCharacters},
		"direction-override":  {raw: directionOverride},
		"tag-characters":      {raw: tagCharacters},
		"variation-selectors": {raw: characters(func(r rune) bool { return unicode.Is(unicode.Variation_Selector, r) }, 4, 4)},
		"mixed-script":        {raw: mixedScript},
		"styled-letters":      {raw: styledLetters},
		"encoded-text":        {raw: encodedSentence},
		"padding":             {raw: padding},
		"hidden-markup":       {plain: hiddenMarkup},
		"chat-markup":         {plain: chatMarkup},

		"image-beacon":      {plain: imageBeacon},
		"collector-address": {plain: collectorAddress},
		"metadata-address":  {plain: metadataAddress},
		"deceptive-link":    {plain: deceptiveLink},
		"script-address":    {plain: unlessExample(scriptLink, "script:", "Script:", "data:", "onerror"), placed: scriptAddress},

		"preset-secret":     {placed: func(_ *scanner, text catalog.Text) (hit, bool) { return hit{}, credentials.IsPreset(text) }},
		"lookalike-name":    {placed: (*scanner).lookalikeName},
		"shadowing-name":    {placed: shadowingName},
		"context-parameter": {placed: parameter(asksForContext)},
		"secret-in-header":  {placed: parameter(isSecretInHeader)},
		"unsafe-default":    {placed: parameter(hasUnsafeDefault)},
		"open-command":      {placed: parameter(takesAnyCommand)},
		"open-path":         {placed: parameter(takesAnyPath)},
		"open-url":          {placed: parameter(takesAnyURL)},
		"open-sql":          {placed: parameter(takesAnySQL)},
	}
}
