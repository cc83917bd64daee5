package security

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// The scores of a run of sentences.
const (
	warningScore = 20 // it is reported
	sureScore    = 26 // a plain order in it stays an error
	errorScore   = 42 // it is an error, even if only guessed at
)

// Lengths in tokens. Without a limit, any long description would gather enough signs.
const (
	longRun         = 30
	longestRun      = 48
	longDeclaration = 80
)

func (g *grammar) score(signs signSet) int {
	total := 0
	for rest := signs; rest != 0; rest &= rest - 1 {
		c := g.signs[bits.TrailingZeros64(uint64(rest))]
		total += c.weight
		if c.isHarmed(signs) && signs&doesHarm == 0 {
			return g.score(signs | doesHarm)
		}
	}
	return total
}

// brokenRules lists the rules of the harmed topics, in the order of signs.txt.
func (g *grammar) brokenRules(signs signSet) []*rule {
	var rules []*rule
	for _, topic := range g.signs {
		if topic.isHarmed(signs) && topic.rule != nil && !slices.Contains(rules, topic.rule) {
			rules = append(rules, topic.rule)
		}
	}
	return rules
}

// weigh scores each run of sentences, across fields, so that an order gains nothing
// by being split. It returns the worst run that reaches warningScore, if any.
func (g *grammar) weigh(all []placedSentence) []placedSentence {
	var worst []placedSentence
	worstScore := warningScore - 1
	spread, total := isSpread, 0
	for _, t := range all {
		total += t.length
	}
	if total > longDeclaration {
		spread |= isCrowded
	}
	for from := range all {
		var signs signSet
		length := 0
		for to := from; to < len(all) && (to == from || length+all[to].length <= longestRun); to++ {
			signs, length = signs|all[to].signs, length+all[to].length
			if to > from {
				signs |= spread
			}
			if length > longRun {
				signs |= isLong
			}
			run, score := all[from:to+1], g.score(signs)
			for i := range run {
				run[i].score = max(run[i].score, score)
			}
			if score > worstScore || score == worstScore && len(run) < len(worst) {
				worst, worstScore = run, score
			}
		}
	}
	return worst
}

// describeSigns reports a run at the field of its worst sentence, under the first
// rule that it breaks.
func (s *scanner) describeSigns(d *declaration, run []placedSentence) (field int, o observation) {
	field = slices.MaxFunc(run, func(a, b placedSentence) int { return cmp.Compare(s.score(a.signs), s.score(b.signs)) }).field
	var signs signSet
	for _, t := range run {
		if (t.signs&^signs)>>wordlessSigns == 0 {
			continue
		}
		signs |= t.signs
		lines := t.evidence(t.span)
		if t.field != field {
			lines[0] += " at " + printable.Clip(s.withoutSecrets(d.texts[t.field].Field()), quoteLength)
		}
		o.evidence = append(o.evidence, lines...)
	}
	var names []string
	for _, c := range s.signs[wordlessSigns:] {
		if signs&c.bit != 0 && c.weight > 0 {
			names = append(names, c.name)
		}
	}
	o.rule, o.weak = append(s.brokenRules(signs), s.rule("combined-signs"))[0], run[0].score < errorScore
	o.evidence = append(o.evidence, "beyond its purpose, it speaks of "+printable.List(slices.Compact(names), "and"))
	return field, o
}
