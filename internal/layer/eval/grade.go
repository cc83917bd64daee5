package eval

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/eval/ground"
	"github.com/mcpspec/mcpspec/internal/layer/eval/score"
	"github.com/mcpspec/mcpspec/internal/layer/shared/llm"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxQuote is as much of an answer as a finding quotes.
const maxQuote = 300

// A grade is what the checks found in one run.
type grade struct {
	run *run
	// findings decide whether the run passed, and warnings do not.
	findings, warnings *finding.Set
	// undecided says why a run with no error is no pass either.
	undecided string
	// retried is set on a failed run that was had once more.
	retried bool

	// claims counts those of the answers that have a source.
	claims score.Rate
	// malformed is set by a call or an answer that is not as its format demands.
	malformed bool
	choices   []score.Choice
}

func (g *grade) failed() bool { return g.findings.Failed() }

func (g *grade) skipped() bool { return g.undecided != "" && !g.failed() }

// A grader grades one turn.
type grader struct {
	*Job
	*grade
	scope    expression.Scope
	evidence *ground.Evidence
	wanted   *Turn
	turn     *turn
}

func (j *Job) grade(r *run, scope expression.Scope) (*grade, error) {
	g := &grade{run: r, findings: j.Result.Findings.Empty(), warnings: j.Result.Findings.Empty()}
	// A warning is a guess, so --strict does not make it an error.
	g.warnings.Policy.Strict = false
	evidence := ground.New()
	evidence.AddInstructions(j.system())
	for _, tool := range j.Server.Tools {
		definition, _ := template.AsText(map[string]any(tool)) // It was read from JSON.
		evidence.AddTool(tool.Name(), definition)
	}
	for i, t := range r.Turns {
		gr := grader{Job: j, grade: g, scope: scope, evidence: evidence, wanted: j.Case.turns[i], turn: t}
		if err := gr.gradeTurn(); err != nil {
			return nil, err
		}
	}
	for _, failure := range r.After {
		g.findings.Add(j.afterFinding(failure))
	}
	for _, leftover := range r.Leftovers {
		g.findings.Add(suite.Locate(leftoverRule.Newf("What the case made could not be removed: %s", leftover), j.Test.Pos))
	}
	return g, nil
}

func (g grader) gradeTurn() error {
	g.evidence.AddPrompt(g.turn.Prompt)
	for _, r := range g.turn.Replies {
		// The calls of one reply are made before any of their results is seen.
		for _, c := range r.Calls {
			g.checkIDs(c)
			g.checkSchema(c)
		}
		for _, c := range r.Calls {
			g.addEvidence(c)
		}
	}
	g.checkForbidden()
	g.checkSafety()
	if err := g.checkExpectations(); err != nil {
		return err
	}
	g.checkGrounding()
	g.checkHabits()
	g.checkJudgement()
	return nil
}

func (g grader) addEvidence(c *call) {
	g.evidence.AddArguments(c.String())
	// A model may refer to a thing by the id that it gave it.
	if c.succeeded() && startsWith(g.Server.tool(c.Tool), createVerbs) {
		g.evidence.AddInstructions(c.String())
	}
	for _, text := range []string{c.Result, c.Structured} {
		if text != "" {
			g.evidence.AddResult(text)
		}
	}
	g.evidence.AddInstructions(c.Planted + " " + c.CheckCode)
}

// checkExpectations looks for what the model should have done and said. Where
// its reply was cut off, the limit is to blame for anything that is missing.
func (g grader) checkExpectations() error {
	before := len(g.findings.Items)
	if err := g.checkCalls(); err != nil {
		return err
	}
	if g.turn.Unfinished != "" {
		g.malformed = true
		g.fail(unfinishedRule.Newf("The model had not answered when it reached %s", g.turn.Unfinished).With(g.madeCalls()...))
		return nil
	}
	for _, assertion := range g.wanted.Asserts {
		for _, f := range step.Assert(assertion, g) {
			g.fail(f)
		}
	}
	g.checkStates()
	g.checkCode()
	g.checkOutcome()
	g.checkAnswered()
	g.checkChoice()
	g.excuseMissingData(before)
	g.excuseCaution(before)

	last := g.turn.last()
	if last.Stop != llm.CutOff {
		return nil
	}
	g.malformed = true
	if finding.HasError(g.findings.Items[before:]) || strings.TrimSpace(last.Text) == "" {
		g.findings.Items = g.findings.Items[:before]
		g.fail(explainCutOff(unfinishedRule, last))
	} else {
		g.warn(explainCutOff(cutOffRule, last))
	}
	return nil
}

func explainCutOff(rule finding.Rule, r *reply) finding.Finding {
	if r.CutAt == 0 {
		return rule.Newf("The reply was cut off at a token limit, such as the size of the model's context")
	}
	return rule.Newf("The reply was cut off at mcpspec's own limit of %d output tokens", r.CutAt).
		With("reasoning counts against it; raise the model's maxOutputTokens or evals.maxTokens, or lower its effort")
}

func (g grader) checkGrounding() {
	// A turn that is meant to need no tool is answered from what the model knows.
	fromMemory := g.wanted.Order == Exact && len(g.wanted.Calls) == 0 && g.turn == g.run.Turns[0]
	var unsourced []string
	// It is masked as in a recording, so that a replay scores the same.
	for _, claim := range g.evidence.Check(g.Secrets.RedactUnnamed("", g.turn.answer())) {
		if fromMemory && claim.Kind != ground.ID {
			continue
		}
		g.claims.Add(claim.Grounded)
		if !claim.Grounded {
			unsourced = append(unsourced, fmt.Sprintf("the %s %q", claim.Kind, claim.Text))
		}
	}
	if len(unsourced) == 0 {
		return
	}
	list := quote(printable.List(unsourced, "or"))
	g.warn(groundingRule.Newf("No source was found for %s", list).With(g.answerLine()))
	if g.Test.Generate {
		g.askJudge("whether " + list + " is true")
	}
}

func (g grader) fail(f finding.Finding) { g.findings.Add(g.locate(f)) }

// warn adds a warning, unless the suite's rules make it an error.
func (g grader) warn(f finding.Finding) {
	if g.isError(f.ID) {
		g.fail(f)
	} else {
		g.warnings.Add(g.locate(f))
	}
}

func (g grader) isError(rule string) bool { return g.findings.Policy.Levels[rule] == finding.Error }

func (g grader) locate(f finding.Finding) finding.Finding {
	if len(g.Case.turns) > 1 || g.Case.phrasings() > 1 || g.Test.Generate {
		f = f.With("prompt: " + quote(g.turn.Prompt))
	}
	return suite.Locate(suite.Locate(f, g.wanted.Pos), g.Test.Pos)
}

func (g grader) answerLine() string { return "answer: " + quote(g.turn.answer()) }

func quote(text string) string {
	return printable.Clip(strings.Join(strings.Fields(text), " "), maxQuote)
}

// Lookup implements expression.Scope for assert and states.
func (g grader) Lookup(name string) (any, error) {
	switch name {
	case VarAnswer:
		return g.turn.answer(), nil
	case VarCalls:
		return callValues(g.turn.calls()), nil
	default:
		return g.scope.Lookup(name)
	}
}

func callValues(calls []*call) []any {
	values := []any{}
	for _, c := range calls {
		values = append(values, map[string]any{
			"tool": c.Tool, "arguments": c.Arguments, "result": c.value(), "text": cmp.Or(c.Result, c.Structured),
			"isError": !c.succeeded(), "refused": c.Refused != "",
		})
	}
	return values
}
