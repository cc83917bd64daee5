// Package shape says whether what a server sends has the fields and types that
// its revision of the protocol gives it. Extra fields are always legal.
package shape

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxProblems limits the work on a long list that has a fault in every item.
const maxProblems = 20

// A Problem is one place where a message departs from its shape.
type Problem struct {
	// Path is relative to the message, as in result.content[0].text.
	Path    string
	Message string
	// Mild is set if it breaks the schema but no MUST, or if clients tolerate it.
	Mild bool
}

func (p Problem) String() string { return p.Path + ": " + p.Message }

// Result checks the result of a request.
func Result(r revision.Revision, method string, result map[string]any) []Problem {
	validate := results()[method]
	if r.Modern() && result["resultType"] == "input_required" {
		validate = inputRequired()
	}
	if validate == nil {
		validate = object(resultMeta())
	}
	return check(r, "result", validate, result)
}

// Params checks a notification or request of the server's, given whole. One
// with an unknown method has no shape to break.
func Params(r revision.Revision, method string, message map[string]any) []Problem {
	if validate := serverMessages()[method]; validate != nil {
		return check(r, "", validate, message)
	}
	return nil
}

func check(r revision.Revision, root string, validate validator, value any) []Problem {
	const usualDepth = 4
	c := checker{revision: r, root: root, path: make([]segment, 0, usualDepth)}
	validate(&c, value)
	return c.problems
}

// A validator checks one value, and reports its problems to the checker.
type validator func(c *checker, value any)

type checker struct {
	revision revision.Revision
	root     string
	// path holds keys and indexes, and is spelt out only for a problem.
	path     []segment
	problems []Problem
}

type segment struct {
	key   string
	index int
}

func (c *checker) at(s segment, validate validator, value any) {
	c.path = append(c.path, s)
	validate(c, value)
	c.path = c.path[:len(c.path)-1]
}

func key(name string) segment { return segment{name, -1} }

func (c *checker) report(mild bool, format string, args ...any) {
	if len(c.problems) >= maxProblems {
		return
	}
	path := c.root
	for _, s := range c.path {
		if s.index < 0 {
			path = jsonvalue.KeyPath(path, s.key)
		} else {
			path = jsonvalue.IndexPath(path, s.index)
		}
	}
	c.problems = append(c.problems, Problem{path, fmt.Sprintf(format, args...), mild})
}

func (c *checker) want(what string, got any) {
	c.report(false, "want %s, got %s", what, jsonvalue.Show(got))
}

func is[T any](what string) validator {
	return func(c *checker, value any) {
		if _, ok := value.(T); !ok {
			c.want(what, value)
		}
	}
}

var (
	text      = is[string]("a string")
	boolean   = is[bool]("true or false")
	number    = is[json.Number]("a number")
	anyObject = is[map[string]any]("an object")
)

func anything(*checker, any) {}

func integer(c *checker, value any) {
	if !jsonvalue.IsInteger(value) {
		c.want("an integer", value)
	}
}

// IsID reports whether a value can be the id of a request.
func IsID(value any) bool {
	_, isString := value.(string)
	return isString || jsonvalue.IsInteger(value)
}

func id(c *checker, value any) {
	if !IsID(value) {
		c.want("a string or an integer", value)
	}
}

func fraction(c *checker, value any) {
	n, ok := value.(json.Number)
	if !ok || jsonvalue.CompareNumbers(n, "0") < 0 || jsonvalue.CompareNumbers(n, "1") > 0 {
		c.want("a number from 0 to 1", value)
	}
}

func oneOf(words ...string) validator {
	return func(c *checker, value any) {
		if word, _ := value.(string); !slices.Contains(words, word) {
			c.want(printable.List(words, "or"), value)
		}
	}
}

func arrayOf(element validator) validator {
	return func(c *checker, value any) {
		array, ok := value.([]any)
		if !ok {
			c.want("an array", value)
		}
		for i, item := range array {
			c.at(segment{index: i}, element, item)
		}
	}
}

func mapOf(element validator) validator {
	return func(c *checker, value any) {
		anyObject(c, value)
		fields := jsonvalue.Object(value)
		for _, name := range jsonvalue.Keys(fields) {
			c.at(key(name), element, fields[name])
		}
	}
}

// A field is a member of an object, from one revision up to another.
type field struct {
	name        string
	validator   validator
	required    bool
	first, last revision.Revision
}

func must(name string, v validator) field { return field{name, v, true, "", revision.Latest} }
func may(name string, v validator) field  { return field{name, v, false, "", revision.Latest} }

func (f field) since(r revision.Revision) field { f.first = r; return f }
func (f field) until(r revision.Revision) field { f.last = r; return f }

func object(fields ...field) validator {
	return func(c *checker, value any) {
		members, ok := value.(map[string]any)
		if !ok {
			c.want("an object", value)
			return
		}
		for _, f := range fields {
			switch member, present := members[f.name]; {
			case c.revision < f.first || c.revision > f.last:
			case present:
				c.at(key(f.name), f.validator, member)
			case f.required:
				c.at(key(f.name), missing, nil)
			}
		}
	}
}

func missing(c *checker, _ any) { c.report(false, "missing; it is required") }

// either passes if one alternative does, and else reports the one with the fewest problems.
func either(alternatives ...validator) validator {
	return func(c *checker, value any) {
		before := c.problems
		var nearest []Problem
		for i, alternative := range alternatives {
			c.problems = nil
			alternative(c, value)
			if i == 0 || len(c.problems) < len(nearest) {
				nearest = c.problems
			}
			if len(nearest) == 0 {
				break
			}
		}
		c.problems = append(before, nearest...) //nolint:gocritic // It restores the earlier problems.
	}
}

// fromNovember2025 marks a form that is a problem on the revisions before 2025-11-25.
func fromNovember2025(validate validator) validator {
	return func(c *checker, value any) {
		if c.revision < november2025 {
			c.report(false, "this form does not exist before %s", november2025)
		}
		validate(c, value)
	}
}

// A variant is one value of a member such as type.
type variant struct {
	tag       string
	validator validator
	first     revision.Revision
}

// tagged picks a variant by one member. In the first two revisions, keeping to the
// negotiated one is only a SHOULD, so a later revision's variant is mild there.
func tagged(member string, variants ...variant) validator {
	return func(c *checker, value any) {
		if _, ok := value.(map[string]any); !ok {
			c.want("an object", value)
			return
		}
		tag := jsonvalue.Get(value, member)
		var known []string
		for _, v := range variants {
			if v.tag == tag {
				if c.revision < v.first {
					c.report(c.revision < june2025, "the %s %s does not exist before %s", member, v.tag, v.first)
				}
				v.validator(c, value)
				return
			}
			if c.revision >= v.first {
				known = append(known, v.tag)
			}
		}
		c.at(key(member), oneOf(known...), tag)
	}
}
