package step

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// checkError compares the outcome with the step's error, or with its lack of one.
func (o *outcome) checkError() ([]finding.Finding, error) {
	want := o.step.Error
	switch {
	case o.exit != nil:
		return o.checkExit()
	case want == nil && !o.failed():
		return nil, nil
	case want == nil && o.missingCapability() != nil:
		return nil, o.missingCapability()
	case want == nil:
		rule := requestErrorRule
		if o.step.Action == suite.CallTool || o.isError {
			rule = toolErrorRule
		}
		return []finding.Finding{rule.Newf("%s returned an error", o.subject()).With(o.errorLines()...)}, nil
	case !o.failed():
		value, _ := o.content.Value()
		f := expectedErrorRule.Newf("%s succeeded, but the step expects an error", o.subject()).With("result: " + jsonvalue.Show(value))
		return located(f, want.Pos), nil
	}
	c := errorComparison{outcome: o, want: want}
	c.compareCode()
	if err := cmp.Or(c.compareStatus(), c.compareMessage()); err != nil {
		return nil, err
	}
	if len(c.differences) == 0 && !c.named {
		c.requireRefusal()
	}
	if len(c.differences) == 0 {
		return nil, nil
	}
	if err := o.missingCapability(); err != nil {
		return nil, err
	}
	f := expectedErrorRule.Newf("%s returned another error than the step expects", o.subject()).With(c.differences...).With(o.errorLines()...)
	return located(f, want.Pos), nil
}

// missingCapability explains an error that came because the test's client lacks a capability.
func (o *outcome) missingCapability() error {
	if o.session == nil {
		return nil
	}
	return o.session.MissingCapability(o.subject(), o.failure)
}

// An errorComparison compares an error with the one that a step expects.
type errorComparison struct {
	*outcome
	want        *suite.ExpectedError
	differences []string
	// named is set if the step gives this error's code, status or words. It is then accepted
	// even if it is an outage or the like.
	named bool
}

func (c *errorComparison) differs(format string, args ...any) {
	c.differences = append(c.differences, fmt.Sprintf(format, args...))
}

func (c *errorComparison) compareCode() {
	if kind := c.errorKind(); c.want.Kind != "" && c.want.Kind != kind {
		c.differs("kind: want %s, got %s", c.want.Kind, kind)
	}
	switch code := c.want.Code; {
	case code == nil:
		if c.failure != nil && c.failure.Code == wire.CodeInternal && (c.want.Status == nil || c.head == nil || c.head.OK()) {
			c.differs("code: -32603 means that the server broke, not that it refused; write code: -32603 to accept it")
		}
	case c.failure == nil && c.reply == nil:
		c.differs("code: want %d, got a response with no JSON-RPC error", *code)
	case c.failure == nil:
		c.differs("code: want %d, got a result with isError, which has no code", *code)
	case *code != c.failure.Code:
		c.differs("code: want %d, got %d", *code, c.failure.Code)
	default:
		c.named = true
	}
}

func (c *errorComparison) compareStatus() error {
	if c.want.Status == nil {
		return nil
	}
	value, err := c.want.Status.Eval(c.vars)
	if err != nil {
		return err
	}
	statuses, err := suite.Statuses(value)
	if err != nil {
		return &template.Error{Pos: c.want.Status.Pos(), Err: err}
	}
	switch {
	case c.head == nil:
		c.differs("status: want %s, got none, as the reply came over %s", jsonvalue.Show(value), c.session.Transport)
	case !slices.Contains(statuses, c.head.Status):
		c.differs("status: want %s, got %d", jsonvalue.Show(value), c.head.Status)
	case !c.head.OK():
		c.named = true
	}
	return nil
}

func (c *errorComparison) compareMessage() error {
	message := c.errorMessage()
	if c.want.Contains != nil {
		part, err := c.want.Contains.Text(c.vars)
		switch {
		case err != nil:
			return err
		case part == "":
			c.differs("contains is empty once filled in, so it would match any message")
		case !strings.Contains(message, part):
			c.differs("message: want it to contain %s", jsonvalue.Show(part))
		}
		c.named = c.named || c.isNamedBy(part)
	}
	if c.want.Matches != nil {
		re, err := compilePattern(c.want.Matches, c.vars)
		if err != nil {
			return err
		}
		if !re.MatchString(message) {
			c.differs("message: want it to match %s", re)
		}
		// A pattern such as .+ matches this message without being about it.
		matchesNonsense := re.MatchString("Zq zq zq zq zq zq zq zq")
		c.named = c.named || !matchesNonsense && c.isNamedBy(re.FindString(message))
	}
	return nil
}

var (
	// vagueWords fit "Order not found" as well as "Method not found".
	vagueWords = lazy.Regexp(`(?i)^\W*(.{0,2}|(not )?found|not|errors?|fail\w*|invalid|unknown)\W*$`)
	literals   = lazy.Regexp("\"[^\"]*\"|'[^']*'|`[^`]*`|-?\\d+")
)

// isNamedBy reports whether text is a part of the error's message that tells it from other errors.
func (c *errorComparison) isNamedBy(text string) bool {
	return !vagueWords().MatchString(text) && strings.Contains(c.errorMessage(), text)
}

// isNamedByAssertion reports whether a literal in an assertion is the error's code, status or words.
func (c *errorComparison) isNamedByAssertion(assertion suite.Expression) bool {
	return slices.ContainsFunc(literals().FindAllString(assertion.String(), -1), func(literal string) bool {
		number, err := strconv.Atoi(literal)
		if err != nil {
			return c.isNamedBy(literal[1 : len(literal)-1])
		}
		return c.failure != nil && number == c.failure.Code || c.head != nil && !c.head.OK() && number == c.head.Status
	})
}

// isNamedBySample reports whether a sample holds the error's words. A snapshot holds them all.
func (c *errorComparison) isNamedBySample(s *suite.Sample) bool {
	sample, _ := s.Value.Eval(c.vars) // The sample's own check reports an error.
	named := s.Matcher == suite.Snapshot
	eachString("", sample, func(_, text string) { named = named || c.isNamedBy(text) })
	return named || s.Pattern != nil && s.Pattern.Compiled != nil && c.isNamedBy(s.Pattern.Compiled.FindString(c.errorMessage()))
}

// requireRefusal fails an error that any request would have got.
func (c *errorComparison) requireRefusal() {
	cause := c.otherCause()
	if cause == "" || slices.ContainsFunc(c.step.Asserts, c.isNamedByAssertion) || slices.ContainsFunc(c.step.Samples, c.isNamedBySample) {
		return
	}
	naming := "contains: " + jsonvalue.Show(printable.Clip(c.errorMessage(), 60))
	switch {
	case c.head != nil && causeOfStatus(c.head.Status) != "":
		naming = fmt.Sprint("status: ", c.head.Status)
	case c.failure != nil:
		naming = fmt.Sprint("code: ", c.failure.Code)
	}
	c.differs("this is %s, not a refusal of this request; if it is meant, write error: {%s}", cause, naming)
}
