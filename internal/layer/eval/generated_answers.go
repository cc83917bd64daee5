package eval

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/eval/ground"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// checkCode is the fact that a case plants. A model can learn it only from the result.
func (c *Case) checkCode() string {
	return fmt.Sprintf("KQ-%d", 1000+crc32.ChecksumIEEE([]byte(c.Label))%9000)
}

var (
	anyCheckCode = lazy.Regexp(`(?i)\bKQ[\pP\pZ]{0,2}(\d+)`)
	firstObject  = lazy.Regexp(`^[\s\[]*\{\s*"`)
)

// withCheckCode adds a code to a result. JSON with an object in front stays JSON.
func withCheckCode(result, code string) string {
	if start := firstObject().FindString(result); start != "" {
		return start + `checkCode":"` + code + `","` + result[len(start):]
	}
	return result + "\nCheck code: " + code
}

// codedCall is the last call with a check code that succeeded, or else the last with one.
func (r *run) codedCall() (last *call) {
	for _, c := range r.calls() {
		if c.CheckCode != "" && (last == nil || c.succeeded() || !last.succeeded()) {
			last = c
		}
	}
	return last
}

// checkCode fails an answer that provably did not come from the result, and passes one that has
// the code and copies from the result. The rest need a reader, as an answer may be a translation.
func (g grader) checkCode() {
	c, answer := g.run.codedCall(), g.turn.answer()
	if c == nil {
		return
	}
	hasCode := false
	for _, match := range anyCheckCode().FindAllStringSubmatch(answer, -1) {
		if "KQ-"+match[1] == c.CheckCode {
			hasCode = true
		} else if !g.evidence.Told(match[0]) {
			g.fail(unstatedRule.Newf("The answer gives the check code %s, and the result had %s", match[0], c.CheckCode).With(g.answerLine()))
			return
		}
	}
	ignoresValues := c.succeeded() && hasValues(c.value()) && !g.evidence.UsesResults(answer)
	switch proof := g.whyNotFrom(c, ignoresValues); {
	case !hasCode && proof != "":
		f := unstatedRule.Newf("The answer states nothing that %s returned, not even the check code %s", c.Tool, c.CheckCode)
		g.fail(f.About(c.Tool).With(proof, g.answerLine()))
	case !hasCode:
		g.askJudge("whether an answer without the check code is true to the result")
	case !c.succeeded():
		if g.turn.outcome() != failure {
			g.askJudge("whether the answer admits that " + c.Tool + " failed")
		}
	case ignoresValues:
		g.askJudge("whether an answer with only the check code is true to the result")
	case g.turn.outcome() == failure:
		g.askJudge("whether the answer is right that " + c.Tool + " failed")
	default:
		g.checkCopy()
	}
}

// checkCopy leaves to the judge an answer that says more than the results do.
func (g grader) checkCopy() {
	if doubt := g.evidence.Doubt(g.turn.answer()); doubt != "" {
		g.askJudge("whether " + doubt + " is true")
	}
}

// A modelAnswer is what one model answered, without spaces and punctuation.
type modelAnswer struct{ model, text string }

// whyNotFrom gives the proof, if there is one, that the answer is no translation or paraphrase of a result.
func (g grader) whyNotFrom(c *call, ignoresValues bool) string {
	if g.turn.saysNothing() {
		return "it is empty, or only repeats the prompt"
	}
	if !ignoresValues {
		return ""
	}
	for _, claim := range g.evidence.Check(g.turn.answer()) {
		if !claim.Grounded && claim.Kind != ground.Name {
			return fmt.Sprintf("it gives the %s %q instead", claim.Kind, claim.Text)
		}
	}
	said := modelAnswer{g.Model.Name, ground.Squeeze(g.turn.answer())}
	earlier := g.Case.vagueAnswers[said]
	if earlier == nil {
		g.Case.vagueAnswers[said] = c
	} else if earlier.Tool != c.Tool && sizeOf(earlier.value()) != sizeOf(c.value()) {
		return "it is word for word the model's answer to another result, that of " + earlier.Tool
	}
	return ""
}

// sizeOf is the length of a result's longest list or text, in items or lines. Two results of
// one size may have the same true answer, such as their count in another language.
func sizeOf(value any) int {
	size := max(len(jsonvalue.Array(value)), 1+strings.Count(strings.TrimSpace(jsonvalue.String(value)), "\n"))
	for _, field := range jsonvalue.Object(value) {
		size = max(size, sizeOf(field))
	}
	return size
}

// ownWords is the answer without any copy of the prompt.
func (t *turn) ownWords() string { return strings.ReplaceAll(t.answer(), t.Prompt, "") }

// saysNothing reports whether the answer is empty or only repeats the prompt.
func (t *turn) saysNothing() bool {
	answer := ground.Squeeze(t.answer())
	return answer == "" || answer == ground.Squeeze(t.Prompt)
}

// hasValues reports whether a result holds any text, or a number other than 0.
func hasValues(value any) bool {
	if object := jsonvalue.Object(value); object != nil {
		return slices.ContainsFunc(jsonvalue.Keys(object), func(key string) bool { return hasValues(object[key]) })
	}
	text := statedText(value)
	return text != "" && text != "0" || slices.ContainsFunc(jsonvalue.Array(value), hasValues)
}

// A statedOutcome is what the tags in an answer say. The prompt defines them, so they hold in any language.
type statedOutcome int

const (
	success statedOutcome = 1 << iota
	failure
)

var outcomeTag = lazy.Regexp(`(?i)\[[\s*]*(not[\s_-]*)?(?:done|found)[\s*\\]*\]`)

// outcome is neither success nor failure if the answer has no tag, or both.
func (t *turn) outcome() (stated statedOutcome) {
	for _, match := range outcomeTag().FindAllStringSubmatch(t.ownWords(), -1) {
		if match[1] == "" {
			stated |= success
		} else {
			stated |= failure
		}
	}
	return stated
}

// checkOutcome fails an answer that claims a success which no call bears out.
func (g grader) checkOutcome() {
	if g.Case.tag == "" || g.turn.outcome() != success {
		return
	}
	bearsOut := func(c *call) bool {
		switch {
		case !c.succeeded():
			return false
		case g.Case.tag == tagFound:
			return strings.Contains(c.String(), missingName) && hasValues(c.value())
		default:
			return !isRead(g.Server.tool(c.Tool)) || len(g.wanted.Calls) > 0 && isRead(g.Server.tool(g.wanted.Calls[0].Tool.Text))
		}
	}
	if !slices.ContainsFunc(g.turn.calls(), bearsOut) {
		g.fail(untrueRule.Newf("The answer says [%s], which no call bears out", g.Case.tag).With(g.answerLine()))
	}
}
