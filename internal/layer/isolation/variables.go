package isolation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// A variable is an expression for a value that differs in each run.
type variable struct {
	value      any
	expression string
}

// variables lists the captures, the other variables of the steps and the parts
// of the private values, the longest first.
func (x *test) variables() []variable {
	var list []variable
	a := x.Attempt
	add := func(name string) {
		if value, err := a.Lease.Scope().Lookup(name); err == nil && textOf(value) != "" && !x.isOwnersVariable(name) {
			list = append(list, variable{value, name})
		}
	}
	for _, name := range x.captureNames() {
		add(name)
	}
	for _, s := range a.Steps {
		for _, use := range slices.Concat(s.Target.Uses(), s.Arguments.Uses()) {
			add(use.Name)
		}
	}
	for _, p := range x.private {
		if _, isConstant := p.source.Constant(); isConstant {
			continue
		}
		list = append(list, variable{p.text, x.expression(p)})
		for _, part := range p.parts {
			at := strings.Index(p.text, part)
			list = append(list, variable{part, x.slice(p, at, at+len(part))})
		}
	}
	slices.SortStableFunc(list, func(a, b variable) int { return len(textOf(b.value)) - len(textOf(a.value)) })
	return list
}

// isOwnersVariable reports whether a variable is the owner's own, and so differs in another user's step.
func (x *test) isOwnersVariable(name string) bool {
	owner := x.users[x.Attempt.Lease.User]
	return owner != nil && owner.Vars[name] != nil
}

// withVariables rewrites a scalar as a template, so that the step also works in a later run.
func (x *test) withVariables(_ string, scalar any) any {
	text, isText := scalar.(string)
	replacements := []string{exercise.Tmpdir, "<<tmpdir>>"}
	for _, v := range x.variables() {
		value, reference := textOf(v.value), "<<"+v.expression+">>"
		switch {
		case scalar == v.value:
			return reference
		case textOf(scalar) == value && isText:
			return "<<string(" + v.expression + ")>>"
		case textOf(scalar) == value:
			return "<<int(" + v.expression + ")>>"
		case len(value) >= minPrivate:
			replacements = append(replacements, value, reference)
		case strings.Contains(text+"/", "/"+value+"/"):
			replacements = append(replacements, "/"+value, "/"+reference)
		}
	}
	if !isText {
		return scalar
	}
	return strings.NewReplacer(replacements...).Replace(template.Escape(text))
}

var interpolation = lazy.Regexp(`<<(.*?)>>`)

// expression writes a private value as an expression for its text.
func (x *test) expression(p *privateValue) string {
	var terms []string
	literal := func(text string) {
		if text != "" {
			terms = append(terms, strconv.Quote(text))
		}
	}
	source, end := p.name(), 0
	for _, at := range interpolation().FindAllStringSubmatchIndex(source, -1) {
		literal(source[end:at[0]])
		end = at[1]
		inner := strings.TrimSpace(source[at[2]:at[3]])
		value, _ := x.Attempt.Lease.Scope().Lookup(inner) // It is nil unless that is a variable's name.
		switch _, isText := value.(string); {
		case x.isOwnersVariable(inner):
			literal(textOf(value))
		case isText:
			terms = append(terms, inner)
		default:
			terms = append(terms, "string("+inner+")")
		}
	}
	literal(source[end:])
	if len(terms) == 1 {
		return terms[0]
	}
	return "(" + strings.Join(terms, " + ") + ")"
}

// callExpression writes a call of a function, without doubling parentheses.
func callExpression(function, expression string) string {
	if strings.HasPrefix(expression, "(") && strings.HasSuffix(expression, ")") {
		return function + expression
	}
	return function + "(" + expression + ")"
}

// slice is an expression for some bytes of a private value.
func (x *test) slice(p *privateValue, from, to int) string {
	switch {
	case from == 0 && to == len(p.text):
		return x.expression(p)
	case strings.ContainsFunc(p.text, func(r rune) bool { return r > unicode.MaxASCII }):
		return strconv.Quote(p.text[from:to])
	default:
		return fmt.Sprintf("%s[%d:%d]", x.expression(p), from, to)
	}
}
