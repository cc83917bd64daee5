package step

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/pattern"
	"github.com/mcpspec/mcpspec/matchers"
)

// maxMismatches bounds the mismatches that one finding lists.
const maxMismatches = 100

// A sampleCheck is how one key under result is checked. Its rule is result.KEY.
type sampleCheck struct {
	matcher           suite.Matcher
	summary, headline string
	compare           func(context.Context, *outcome, *suite.Sample) (difference, error)
}

// A difference is how a result differs from a sample. It has no details if it does not.
type difference struct {
	details []string
	// path is the part of the sample to point at.
	path matchers.Path
}

func differs(details ...string) (difference, error) { return difference{details: details}, nil }

var sampleChecks = []sampleCheck{
	{suite.ValidJSON, "The result is not JSON.", "Result is not JSON", compareJSON},
	{suite.ContainsFields, "The result lacks a field of the sample, or has it with another type.", "Result does not have the expected fields", compareValue},
	{suite.ExactFields, "The result's fields or their types differ from the sample's.", "Result does not have exactly the expected fields", compareValue},
	{suite.Contains, "The result lacks a value of the sample.", "Result does not contain the expected values", compareValue},
	{suite.Equals, "The result differs from the sample.", "Result does not equal the expected value", compareValue},
	{suite.Matches, "The result's text does not match the pattern.", "Result does not match the pattern", comparePattern},
	{suite.Schema, "The result does not fit the JSON Schema.", "Result does not fit the schema", compareSchema},
}

func (c sampleCheck) rule() finding.Rule {
	return rule("result."+string(c.matcher), c.summary, "The result is not what the spec says it should be.",
		"Read the mismatches by path; correct the server, or the sample if the change is meant.")
}

func (o *outcome) checkSample(ctx context.Context, s *suite.Sample) ([]finding.Finding, error) {
	check := sampleChecks[slices.IndexFunc(sampleChecks, func(c sampleCheck) bool { return c.matcher == s.Matcher })]
	if !o.hasResult() {
		f := check.rule().Newf("%s", check.headline).With("there is no result, as the reply is a JSON-RPC or HTTP error; check that under error")
		return located(f, s.Pos), nil
	}
	d, err := check.compare(ctx, o, s)
	if err != nil || len(d.details) == 0 {
		return nil, err
	}
	if extra := len(d.details) - maxMismatches; extra > 0 {
		d.details = append(d.details[:maxMismatches], fmt.Sprintf("and %d more", extra))
	}
	pos := s.Pos
	if s.Value != nil {
		pos = Position(s.Value.Node, d.path)
	}
	return located(check.rule().Newf("%s", check.headline).With(d.details...), pos), nil
}

func compareJSON(_ context.Context, o *outcome, _ *suite.Sample) (difference, error) {
	if _, err := o.content.Value(); err != nil {
		return differs(err.Error(), "text: "+jsonvalue.Show(o.text()))
	}
	return difference{}, nil
}

func comparePattern(_ context.Context, o *outcome, s *suite.Sample) (difference, error) {
	re, err := compilePattern(s.Pattern, o.vars)
	switch {
	case err != nil:
		return difference{}, err
	case !re.MatchString(o.text()):
		return differs(fmt.Sprintf("text: want a match for %s, got %s", re, jsonvalue.Show(o.text())))
	case o.isBlank() && re.String() != "^$":
		return differs(`the reply has no text, so the pattern checked nothing; if that is meant, write equals: ""`)
	default:
		return difference{}, nil
	}
}

func compilePattern(p *suite.Pattern, vars expression.Scope) (*regexp.Regexp, error) {
	if p.Compiled != nil {
		return p.Compiled, nil
	}
	source, err := p.Source.Pattern(vars)
	if err != nil {
		return nil, err
	}
	re, err := regexp.Compile(source)
	if err == nil && pattern.MatchesAll(re) {
		err = errors.New("it is " + jsonvalue.Show(source) + ", which matches every text")
	}
	if err != nil {
		return nil, &template.Error{Pos: p.Source.Pos(), Err: fmt.Errorf("the pattern: %w", err)}
	}
	return re, nil
}

func compareSchema(_ context.Context, o *outcome, s *suite.Sample) (difference, error) {
	if err := o.content.overLimit(); err != nil {
		return differs(err.Error())
	}
	value, _ := o.content.Value()
	violations, err := s.Schema.Validate(value)
	if err != nil {
		return differs("it could not be decided: " + err.Error())
	}
	var d difference
	for _, violation := range violations {
		d.details = append(d.details, violation.At(suite.VarResult)+": "+violation.Message)
	}
	return d, nil
}

func compareValue(ctx context.Context, o *outcome, s *suite.Sample) (difference, error) {
	sample, err := s.Value.Eval(o.vars)
	if err != nil {
		return difference{}, err
	}
	if s.Matcher.AcceptsAll(sample) {
		return differs("the sample is empty once filled in, so it would check nothing")
	}
	if empty := EmptyVariable(s.Value.Node, sample); empty != nil && s.Matcher == suite.Contains {
		return differs(empty.Text + " holds no value to look for, so it would check nothing; for an empty array use equals or an assertion")
	}
	root, value := o.subjectOf(sample, s.Matcher)
	if root == suite.VarResult && o.content.overLimit() != nil {
		return differs(o.content.overLimit().Error())
	}
	mismatches, err := match(ctx, s, sample, value)
	if err != nil {
		f := session.TimeoutRule.Newf("The comparison with %s did not end within the test's timeout", s.Matcher)
		return difference{}, &session.Failure{Finding: suite.Locate(f, s.Pos), Cause: err}
	}
	if len(mismatches) == 0 {
		return difference{}, nil
	}
	d := difference{path: mismatches[0].SamplePath}
	for _, mismatch := range mismatches {
		d.details = append(d.details, mismatch.Describe(root))
	}
	return d, nil
}

func match(ctx context.Context, s *suite.Sample, sample, value any) ([]matchers.Mismatch, error) {
	switch {
	case s.Matcher == suite.ContainsFields:
		return matchers.ContainsFields(sample, value), nil
	case s.Matcher == suite.ExactFields:
		return matchers.ExactFields(sample, value), nil
	case s.Matcher == suite.Contains:
		return matchers.ContainsContext(ctx, sample, value)
	case s.AnyOrder:
		return matchers.EqualsAnyOrderContext(ctx, sample, value)
	default:
		return matchers.Equals(sample, value), nil
	}
}

// EmptyVariable returns the first variable in a sample that was filled in with only
// empty arrays and objects, or nil. Under contains, those match any array or object.
func EmptyVariable(n *yamltree.Node, filled any) *yamltree.Node {
	if n.Kind == yamltree.String && !hasScalar(filled) {
		return n
	}
	for i, item := range n.Items {
		if empty := EmptyVariable(item, jsonvalue.Array(filled)[i]); empty != nil {
			return empty
		}
	}
	for _, entry := range n.Entries {
		if member, ok := jsonvalue.Object(filled)[entry.Key.Text]; ok {
			if empty := EmptyVariable(entry.Value, member); empty != nil {
				return empty
			}
		}
	}
	return nil
}

func hasScalar(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasScalar)
	case map[string]any:
		for _, member := range value {
			if hasScalar(member) {
				return true
			}
		}
		return false
	default:
		return true
	}
}

// subjectOf picks what a sample is compared with: the text for a string, and else the result.
func (o *outcome) subjectOf(sample any, matcher suite.Matcher) (name string, value any) {
	_, isString := sample.(string)
	if isString && (matcher == suite.Contains || matcher == suite.Equals) {
		return suite.VarText, o.text()
	}
	value, _ = o.content.Value()
	if placeholder, ok := sample.(matchers.Placeholder); ok && placeholder.IsText() && jsonvalue.Type(value) != "string" {
		return suite.VarText, o.text()
	}
	return suite.VarResult, value
}

// Position follows a path into a sample, as far as the spec spells it out.
func Position(n *yamltree.Node, path matchers.Path) yamltree.Pos {
	pos := n.Pos
	for _, segment := range path {
		switch {
		case segment.Index >= 0 && segment.Index < len(n.Items):
			n = n.Items[segment.Index]
			pos = n.Pos
		case segment.Index < 0 && n.Get(segment.Key) != nil:
			pos, n = n.KeyPos(segment.Key), n.Get(segment.Key)
		default:
			return pos
		}
	}
	return pos
}
