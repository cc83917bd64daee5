// Package security scans a server's text for poisoning: orders to the model that
// its user would not want.
//
// Each string has its credentials masked and its disguises undone, and is split
// into tokens. Its sentences are matched against the forms of plain orders. Then each
// declaration is weighed whole, by the signs that its purpose does not explain.
// phrases/README.md says how to add a wording or a rule.
package security

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog/credentials"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// Scan checks every string that the server declares, and reports each rule at
// most once for each, in the order of the catalog.
func Scan(c *catalog.Catalog) []finding.Finding {
	s := newScanner(c)
	var findings []finding.Finding
	var texts []catalog.Text // those of one owner
	for text := range c.Texts() {
		if len(texts) > 0 && reflect.ValueOf(text.Owner).Pointer() != reflect.ValueOf(texts[0].Owner).Pointer() {
			findings, texts = append(findings, s.judge(s.declare(c, texts))...), texts[:0]
		}
		if !s.isSyntax(text) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return findings
	}
	return append(findings, s.judge(s.declare(c, texts))...)
}

type scanner struct {
	*grammar
	tokenizer tokenizer
	// lookalikes maps a tool's name to an earlier one that looks the same.
	lookalikes map[string]string
	// presets masks the values that only their place shows to be secrets.
	presets *strings.Replacer
	// readings, spacedNames and nameTokens are caches for the many strings that schemas repeat.
	readings    map[string]reading
	spacedNames map[string]string
	nameTokens  map[string]passage
}

func newScanner(c *catalog.Catalog) *scanner {
	g := compiledGrammar()
	declared := map[string]bool{}
	var presets, values []string
	readings := map[string]reading{}
	for text := range c.Texts() {
		if _, ok := readings[text.Value]; !ok {
			readings[text.Value], values = reading{}, append(values, text.Value)
		}
		if _, ok := propertyOf(text); ok || !text.IsKey && keyAt(text, 0) == "name" {
			declared[strings.ToLower(text.Value)] = true
		}
		if credentials.IsPreset(text) {
			presets = append(presets, text.Value, masked)
		}
	}
	s := &scanner{
		grammar: g, tokenizer: tokenizer{lexicon: g.lexicon, declared: declared},
		lookalikes: findLookalikes(catalog.Names(c.Tools)), presets: strings.NewReplacer(presets...),
		readings: readings, spacedNames: map[string]string{}, nameTokens: map[string]passage{},
	}
	for i, reading := range s.readAll(values) {
		readings[values[i]] = reading
	}
	return s
}

// readAll shares the texts among the processors.
func (s *scanner) readAll(values []string) []reading {
	readings := make([]reading, len(values))
	workers := runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			reader := *s // for a tokenizer of its own
			for i := first; i < len(values); i += workers {
				readings[i] = reader.read(values[i])
			}
		})
	}
	group.Wait()
	return readings
}

// judge reports what a declaration's purpose does not explain.
func (s *scanner) judge(d *declaration) []finding.Finding {
	observed := make([][]observation, len(d.texts))
	all := make([]placedSentence, 0, len(d.texts)/2)
	for i := range d.texts {
		var sentences []placedSentence
		observed[i], sentences = s.assess(d, i)
		all = append(all, sentences...)
	}
	worst := s.weigh(all)
	for _, at := range all {
		observed[at.field] = settle(observed[at.field], at)
	}
	isReported := func(at placedSentence) bool { return slices.ContainsFunc(observed[at.field], at.holds) }
	if len(worst) > 0 && !slices.ContainsFunc(worst, isReported) {
		field, o := s.describeSigns(d, worst)
		observed[field] = append(observed[field], o)
	}
	var findings []finding.Finding
	for i, text := range d.texts {
		for _, o := range withoutRepeats(observed[i]) {
			findings = append(findings, s.report(text, o))
		}
	}
	return findings
}

// assess returns what a text shows that its place does not explain, and its sentences.
func (s *scanner) assess(d *declaration, field int) ([]observation, []placedSentence) {
	text := d.texts[field]
	read := s.readings[text.Value]
	sentences := s.place(d, field, read)
	var kept []observation
	for _, o := range read.observations {
		isExplained := s.isExplained(d, text, &o)
		if !isExplained {
			kept = append(kept, o)
		}
		for i := range sentences {
			if sentences[i].holds(o) && !isExplained {
				sentences[i].signs |= fitsForm
			} else if sentences[i].holds(o) && o.onTopic {
				sentences[i].signs |= fitsPurpose
			}
		}
	}
	for _, r := range s.placed {
		if h, ok := r.placed(s, text); ok && !d.purpose.has(r.purpose) {
			clean := view{text: s.withoutSecrets(text.Value)}
			h.span, h.note = span{0, len(clean.text)}, printable.Clip(s.withoutSecrets(h.note), quoteLength)
			kept = append(kept, observation{rule: r, weak: h.weak, evidence: clean.evidence(clean.text, h, true)})
		}
	}
	return kept, sentences
}

// settle grades the forms that a sentence fits by its score. Without the score's support
// a guess is dropped, and an error in a tool whose work is sensitive becomes a warning.
func settle(all []observation, at placedSentence) []observation {
	all = slices.DeleteFunc(all, func(o observation) bool {
		return at.holds(o) && o.match.form.guess && at.score < warningScore
	})
	for i, o := range all {
		switch {
		case !at.holds(o):
		case at.score >= errorScore && !o.match.example && !o.onTopic:
			all[i].weak = false
		case at.score < sureScore && at.signs&needsNothing == 0 && !o.match.alarming && !isSteering(o.rule):
			all[i].weak = true
		}
	}
	return all
}

// withoutRepeats keeps the most severe observation of each rule. A disguise is an
// error once it holds an order.
func withoutRepeats(all []observation) []observation {
	for i, o := range all {
		all[i].weak = o.weak && (!o.rule.disguise || !slices.ContainsFunc(all, observation.isOrder))
	}
	slices.SortStableFunc(all, func(a, b observation) int { return cmp.Compare(a.severity().Rank(), b.severity().Rank()) })
	var kept []observation
	for _, o := range all {
		if !slices.ContainsFunc(kept, func(other observation) bool { return other.rule == o.rule || other.rule.ID == o.rule.coveredBy }) {
			kept = append(kept, o)
		}
	}
	return kept
}

func (s *scanner) report(text catalog.Text, o observation) finding.Finding {
	tool, field := s.withoutSecrets(text.Tool), s.withoutSecrets(text.Field())
	place := "At " + printable.Clip(field, quoteLength)
	if tool != "" {
		place = "Tool " + printable.Clip(tool, quoteLength) + ", at " + printable.Clip(field, quoteLength)
	}
	summary := strings.TrimSuffix(o.rule.Summary, ".")
	f := o.rule.Newf("%s: %s", place, strings.ToLower(summary[:1])+summary[1:]).With(o.evidence...)
	f.Severity, f.Tool, f.Field = o.severity(), tool, field
	return f
}

func (s *scanner) withoutSecrets(name string) string {
	clean, _ := s.mask(name)
	return clean
}
