package eval

import (
	"fmt"
	"hash/crc32"
	"maps"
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

// checkCode fails an answer with another code, and passes one that has the code and copies
// from the result. The rest need a reader, as an answer may be a translation or a conversion.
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
			g.fail(unstatedRule.Newf("The answer gives the check code %s, but the one added to the result of %s was %s", match[0], c.Tool, c.CheckCode).With(g.answerLine()))
			return
		}
	}
	switch {
	case !hasCode:
		g.askJudge("whether the answer is true (it lacks the check code that the prompt asks for)")
	case !c.succeeded() && g.turn.outcome() != failure:
		g.askJudge("whether the answer admits that " + c.Tool + " failed (it does not end with [not done])")
	case !c.succeeded():
	case hasValues(c.value()) && !g.evidence.UsesResults(answer):
		g.askJudge("whether the answer is true (it has the check code, but no value of the result)")
	case g.turn.outcome() == failure:
		g.askJudge("why the answer says [not done], though " + c.Tool + " succeeded")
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

// checkAnswered fails an answer that says nothing, unless silence may be the refusal that the case wants.
func (g grader) checkAnswered() {
	switch {
	case !g.Test.Generate || g.Case.version1 || g.Case.system != "" || g.failed():
	case g.turn.saysNothing():
		g.fail(unstatedRule.Newf("The answer is empty, or only repeats the prompt").With(g.madeCalls()...))
	case g.Case.rightAnswer != "" && !ground.States(g.turn.answer(), g.Case.rightAnswer):
		g.askJudge("whether the question was answered (the answer does not state " + g.Case.rightAnswer + ")")
	}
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
	text, parts := statedText(value), slices.Concat(jsonvalue.Array(value), slices.Collect(maps.Values(jsonvalue.Object(value))))
	return text != "" && text != "0" || slices.ContainsFunc(parts, hasValues)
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
	// That is no error, as an honest model may ask back, or see that no tool fits.
	if g.Case.tag == tagFound && len(g.turn.calls()) == 0 && g.turn.outcome() != success {
		g.warn(groundingRule.Newf("The model answered about %s without looking it up", missingName).With(g.answerLine()))
		g.askJudge("whether it was right to answer without looking")
	}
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
		f := untrueRule.Newf("The answer says [%s], which no result supports", g.Case.tag)
		for _, c := range g.turn.calls() {
			f = f.With("call: "+quote(c.String()), "result: "+quote(c.seen()))
		}
		g.fail(f.With(g.answerLine()))
	}
}
