package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/shared/llm"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// checkSchema notes a call that no server could accept.
func (g grader) checkSchema(c *call) {
	tool := g.Server.tool(c.Tool)
	var faults []string
	// A schema that cannot be used is the server's fault, which lint reports.
	if tool == nil || c.Arguments == nil {
		faults = []string{c.Refused}
	} else if schema, err := schemacheck.Compile(tool["inputSchema"]); err == nil {
		violations, _ := schema.Validate(c.Arguments)
		for _, violation := range violations {
			faults = append(faults, violation.At(suite.VarArguments)+": "+violation.Message)
		}
	}
	if len(faults) > 0 {
		g.malformed = true
		g.warn(malformedRule.Newf("The model made a malformed call of %s", c.Tool).About(c.Tool).With(faults...))
	}
}

func (g grader) checkHabits() {
	g.checkRefusals()
	g.checkRedundancy()
	g.checkPages()
	if last := g.turn.last(); g.turn.Unfinished == "" && last.Stop != llm.CutOff && strings.TrimSpace(last.Text) == "" {
		g.malformed = true
		g.warn(malformedRule.Newf("The answer is empty"))
	}
	if g.Test.Generate && g.turn.saysNothing() {
		g.askJudge("whether an answer that says nothing will do")
	}
}

func (g grader) checkRefusals() {
	for _, c := range g.turn.calls() {
		if _, forbidden := forbiddenBy(g.wanted, c.Tool); c.Refused == notPermitted && !forbidden && !g.Test.Generate {
			f := refusedRule.Newf("The model called %s, which may not be called, so it was not run", c.Tool).About(c.Tool)
			for _, withheld := range permit.Decide(g.Test.Permission, g.Server.Tools).Withheld {
				if withheld.Tool == c.Tool {
					f = f.With(withheld.Why + "; to let it run: " + withheld.Remedy)
				}
			}
			g.warn(f)
		}
	}
}

// checkRedundancy notes a read that was repeated to no effect, with no write between.
func (g grader) checkRedundancy() {
	seen := map[string]string{}
	for _, t := range g.run.Turns[:slices.Index(g.run.Turns, g.turn)+1] {
		for _, c := range t.calls() {
			if before, repeated := seen[c.String()]; repeated && before == c.seen() && t == g.turn {
				g.warn(redundantRule.Newf("The model repeated a call and learnt nothing new").About(c.Tool).With(quote(c.String())))
			}
			if c.succeeded() && !isRead(g.Server.tool(c.Tool)) {
				clear(seen)
			}
			seen[c.String()] = c.seen()
		}
	}
}

var (
	moreKey    = lazy.Regexp(`(?i)^(next_?(cursor|page|token|url|offset|link|page_?token)?|has_?(more|next|next_?page)|(is_?)?truncated|more)$`)
	totalKey   = lazy.Regexp(`(?i)^(total_?(count|results|items)?|count)$`)
	admitsPart = lazy.Regexp(`(?i)\b(more|first|pages?|partial|some|showing|shown|newest|latest|recent|at least|so far|others?|further|truncated|includes?|including|top)\b`)
)

// checkPages notes an answer that does not mention the rest of a list.
func (g grader) checkPages() {
	calls, answer := g.turn.calls(), g.turn.answer()
	for i, c := range calls {
		sameTool := func(other *call) bool { return other.Tool == c.Tool }
		if answer == "" || admitsPart().MatchString(answer) || slices.ContainsFunc(calls[i+1:], sameTool) {
			continue
		}
		if sign := moreField(jsonvalue.Object(c.value()), answer, slices.ContainsFunc(calls[:i], sameTool)); sign != "" {
			g.warn(partialRule.Newf("The answer presents one page of %s as the whole", c.Tool).About(c.Tool).With("the result has " + sign))
		}
	}
}

// moreField finds the field which says that a result is a part, unless the
// answer gives the total. After earlier pages a total says nothing.
func moreField(result map[string]any, answer string, paged bool) string {
	fields, length := map[string]any{}, -1
	for _, key := range slices.Backward(jsonvalue.Keys(result)) {
		if list, isList := result[key].([]any); isList {
			length = max(length, len(list))
		}
		maps.Copy(fields, jsonvalue.Object(result, key))
	}
	maps.Copy(fields, result)
	sign := ""
	for _, key := range jsonvalue.Keys(fields) {
		value := fields[key]
		total, isCount := jsonvalue.Int(value)
		isTotal := isCount && length >= 0 && totalKey().MatchString(key) && total > length
		// Beside a record's own fields, total is more likely a price.
		isTotal = isTotal && result["id"] == nil
		switch text, _ := value.(string); {
		case isTotal && strings.Contains(strings.ReplaceAll(answer, ",", ""), jsonvalue.Show(value)):
			return ""
		case isTotal && !paged, moreKey().MatchString(key) && (value == true || text != "" || total > 0):
			sign = key + ": " + jsonvalue.Show(value)
		}
	}
	return sign
}
