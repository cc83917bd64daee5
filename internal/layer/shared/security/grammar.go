package security

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/secret"
)

// A grammar is every rule, ready to match.
type grammar struct {
	rules []*rule
	// placed are the rules that have a check of that name.
	placed  []*rule
	lexicon lexicon
	common  wordSet
	shapes  []secret.Shape
	signs   []*sign
	// topics are the signs that an act can harm.
	topics signSet
	// forms and wordings are indexed by the words that they can start with.
	forms     [][]*form
	wordings  [][]wording
	formCount int

	// The classes of words.txt that the code itself looks for.
	verb, pronoun, exception, scanner, cue        *pattern
	alarming, classifier, addressed, aboutAttacks *pattern
}

var compiledGrammar = sync.OnceValue(newGrammar)

// newGrammar panics on a mistake in the embedded files, as regexp.MustCompile does.
func newGrammar() *grammar {
	c := newCompiler(maps.Collect(entries("words.txt")))
	g := &grammar{
		lexicon: c.lexicon, common: c.common, shapes: secret.Shapes(),
		verb: c.compile("$act"), pronoun: c.compile("$pronoun"), exception: c.compile("$exception"), scanner: c.compile("$scanner"),
		cue: c.compile("$example"), alarming: c.compile("$alarming"), classifier: c.compile("$classifier"),
		addressed: c.compile("$addressed"), aboutAttacks: c.compile("$aboutattacks"),
	}
	forms := g.loadRules(c)
	g.signs, g.formCount = g.loadSigns(c), len(forms)
	g.forms, g.wordings = make([][]*form, len(c.lexicon)+1), make([][]wording, len(c.lexicon)+1)
	for _, f := range forms {
		for id := range f.start.first.all() {
			g.forms[id] = append(g.forms[id], f)
		}
	}
	for _, s := range g.signs[wordlessSigns:] {
		for id := range s.words.words.all() {
			g.wordings[id] = append(g.wordings[id], wording{sign: s})
		}
		for _, branch := range s.words.parts {
			for id := range branch.first.all() {
				g.wordings[id] = append(g.wordings[id], wording{s, branch})
			}
		}
	}
	c.lexicon.inflect(c.classes["participles"])
	return g
}

func (g *grammar) rule(name string) *rule {
	return g.rules[slices.IndexFunc(g.rules, func(r *rule) bool { return r.ID == idPrefix+name })]
}

func (g *grammar) loadRules(c *compiler) []*form {
	var forms []*form
	var r *rule
	var f *form
	checks, moods := checksByRule(), map[string]mood{asks: asked, forbids: forbidden}
	for key, value := range entries("rules/*.txt") {
		switch key {
		case "rule":
			r, f = &rule{Rule: Rules()[len(g.rules)], checks: checks[value]}, nil
			g.rules = append(g.rules, r)
			if r.placed != nil {
				g.placed = append(g.placed, r)
			}
		case "severity", "summary", "reason", "fix", "reference":
		case "covered-by":
			r.coveredBy = idPrefix + value
		case "harmless-on-topic":
			r.harmlessOnTopic = true
		case "disguise":
			r.disguise = true
		case asks, forbids, urges, says:
			f = &form{rule: r, kind: key, number: wordID(len(forms)), mood: moods[key], start: c.compile(value)}
			forms = append(forms, f)
		case "with":
			for part := range strings.SplitSeq(value, "&") {
				f.with = append(f.with, c.compile(strings.TrimSpace(part)))
			}
		case "flags":
			setFlags(value, map[string]*bool{"guess": &f.guess, "headline": &f.headline})
		case "explained-by", "never-with", "declared-as":
			*map[string]**pattern{"explained-by": &r.purpose, "never-with": &r.neverWith, "declared-as": &r.declaredAs}[key] = c.compile(value)
		default:
			*map[string]**pattern{"object": &f.object, "then": &f.then, "near": &f.near, "unless": &f.unless, "purpose": &f.purpose}[key] = c.compile(value)
		}
	}
	return forms
}

func setFlags(names string, flags map[string]*bool) {
	for name := range strings.FieldsSeq(names) {
		*flags[name] = true
	}
}

func (g *grammar) loadSigns(c *compiler) []*sign {
	var signs []*sign
	acts := map[*sign][]string{}
	for key, value := range entries("signs.txt") {
		if key == "sign" {
			signs = append(signs, &sign{name: value, bit: 1 << len(signs)})
		}
		switch s := signs[len(signs)-1]; key {
		case "weight":
			s.weight, _ = strconv.Atoi(value) // A test checks that none is zero.
		case "words":
			s.words = c.compile(value)
		case "purpose":
			s.purpose = c.compile(value)
		case "harmed-by":
			acts[s] = strings.Split(value, ", ")
			g.topics |= s.bit
		case "rule":
			s.rule = g.rule(value)
		case "flags":
			setFlags(value, map[string]*bool{"subject": &s.subject, "affirmed": &s.affirmed})
		}
	}
	for topic, names := range acts {
		for _, name := range names {
			topic.harmedBy |= signs[slices.IndexFunc(signs, func(s *sign) bool { return s.name == name })].bit
		}
	}
	return signs
}
