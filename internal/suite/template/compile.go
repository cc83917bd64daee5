package template

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/pattern"
	"github.com/mcpspec/mcpspec/matchers"
)

// A Compiler turns YAML into templates. It reports each mistake and carries on.
type Compiler struct {
	Expressions *expression.Cache
	Report      func(pos yamltree.Pos, message string)
	// Check, if not nil, is shown each expression.
	Check func(yamltree.Pos, *expression.Expression)
}

// Value compiles any JSON value.
func (c Compiler) Value(node *yamltree.Node) *Template {
	return (&compilation{Compiler: c}).template(node)
}

// Sample compiles a JSON value that may hold placeholders such as <<any>>.
func (c Compiler) Sample(node *yamltree.Node) *Template {
	return (&compilation{Compiler: c, sample: true}).template(node)
}

// Text compiles a scalar as it was written, so that 1.10 and 007 stay so.
func (c Compiler) Text(node *yamltree.Node) *Template {
	return c.Value(&yamltree.Node{Kind: yamltree.String, Plain: node.Plain, Pos: node.Pos, Text: node.Text})
}

type compilation struct {
	Compiler
	sample bool
	uses   []Use
}

func (c *compilation) template(node *yamltree.Node) *Template {
	value := c.value(node)
	return &Template{Node: node, value: value, uses: c.uses}
}

func (c *compilation) value(node *yamltree.Node) any {
	switch node.Kind {
	case yamltree.String:
		return c.text(node, false)
	case yamltree.List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = c.value(item)
		}
		if slices.ContainsFunc(items, isComputed) {
			return list(items)
		}
		return items
	case yamltree.Map:
		return c.object(node)
	default:
		value, err := node.Scalar()
		if err != nil {
			c.Report(node.Pos, err.Error())
		}
		return value
	}
}

func (c *compilation) object(node *yamltree.Node) any {
	fields, computed := make(object, len(node.Entries)), false
	for i, entry := range node.Entries {
		fields[i] = field{c.text(entry.Key, true), c.value(entry.Value)}
		computed = computed || isComputed(fields[i].key) || isComputed(fields[i].value)
	}
	if computed {
		return fields
	}
	constant := make(map[string]any, len(fields))
	for _, f := range fields {
		constant[f.key.(string)] = f.value
	}
	return constant
}

var braces = lazy.Regexp(`\{\{\s*([A-Za-z_]\w*)(?:\.(\w+))?\s*\}\}`)

func (c *compilation) text(node *yamltree.Node, asText bool) any {
	var parts []part
	for rest := node.Text; rest != ""; {
		literal, _, found := strings.Cut(rest, "<<")
		c.noteBraces(literal, node.Pos)
		if !found && len(parts) == 0 {
			return node.Text
		}
		if literal != "" {
			parts = append(parts, part{literal: literal})
		}
		rest = rest[len(literal):]
		if !found {
			break
		}
		length := Length(rest)
		if length == 0 {
			c.Report(node.Pos, `this << is never closed; if the expression has a comma, a bracket or " #", quote the whole value, and for the brackets themselves write <<"<<">>`)
			return node.Text
		}
		source := strings.TrimSpace(rest[2 : length-2])
		if placeholder, ok := c.placeholder(source, node, !asText && length == len(node.Text)); ok {
			return placeholder
		}
		compiled, ok := c.expression(source, node.Pos)
		if !ok {
			return node.Text
		}
		parts, rest = append(parts, compiled), rest[length:]
	}
	if len(parts) == 0 {
		return ""
	}
	return &text{node.Pos, parts, asText}
}

func (c *compilation) noteBraces(literal string, pos yamltree.Pos) {
	if strings.Contains(literal, "{{") {
		for _, match := range braces().FindAllStringSubmatch(literal, -1) {
			c.uses = append(c.uses, Use{expression.Reference{Name: match[1], Field: match[2]}, pos, true})
		}
	}
}

func (c *compilation) expression(source string, pos yamltree.Pos) (part, bool) {
	compiled, err := c.Expressions.Compile(source)
	if err != nil {
		c.Report(pos, fmt.Sprintf("<<%s>>: %v", source, err))
		return part{}, false
	}
	if c.Check != nil {
		c.Check(pos, compiled)
	}
	for _, reference := range compiled.References() {
		c.uses = append(c.uses, Use{Reference: reference, Pos: pos})
	}
	return part{expression: compiled}, true
}

var (
	anyPlaceholder   = lazy.Regexp(`^any(?:\.(\w+))?$`)
	regexPlaceholder = lazy.Regexp(`(?s)^regex\(\s*(.*?)\s*\)$`)
	quotedPattern    = lazy.Regexp(`(?s)^(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')$`)
)

// placeholder compiles <<any...>> and <<regex(...)>>, if source is one of them.
func (c *compilation) placeholder(source string, node *yamltree.Node, alone bool) (any, bool) {
	kind, argument := anyPlaceholder().FindStringSubmatch(source), regexPlaceholder().FindStringSubmatch(source)
	var (
		placeholder matchers.Placeholder
		err         error
	)
	switch {
	case kind == nil && argument == nil:
		return nil, false
	case !c.sample:
		err = fmt.Errorf("<<%s>> works only in a result sample", source)
	case !alone:
		c.Report(node.Pos, fmt.Sprintf("<<%s>> must be a whole value; to match part of a string write <<regex(...)>> alone", source))
		return node.Text, true
	case kind != nil:
		placeholder, err = matchers.Any(kind[1])
	default:
		quoted := quotedPattern().FindStringSubmatch(argument[1])
		if quoted == nil {
			compiled, _ := c.expression(argument[1], node.Pos)
			return variablePattern{&text{pos: node.Pos, parts: []part{compiled}}}, true
		}
		// Unlike expr, keep the backslash of \d and \b, which people rarely double.
		placeholder, err = regex(strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(quoted[1] + quoted[2]))
	}
	if err != nil {
		c.Report(node.Pos, err.Error())
		return node.Text, true
	}
	return placeholder, true
}

func regex(source string) (matchers.Placeholder, error) {
	if re, err := regexp.Compile(source); err == nil && pattern.MatchesAll(re) {
		return matchers.Placeholder{}, fmt.Errorf("the pattern %q matches every text; for any text write <<any.string>>", source)
	}
	return matchers.Regex(source)
}

// Length measures the <<expression>> that starts text, and is 0 if none does.
func Length(text string) int {
	if !strings.HasPrefix(text, "<<") {
		return 0
	}
	var quote byte
	for i := 2; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case strings.HasPrefix(text[i:], ">>"):
			return i + 2
		}
	}
	return 0
}
