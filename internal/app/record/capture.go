package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const (
	// maxLeaves bounds the values of one request or reply that are searched, and maxWords those of one text.
	maxLeaves = 5000
	maxWords  = 50
)

var (
	word      = lazy.Regexp(`[\pL\pN](?:[\pL\pN_-]*[\pL\pN])?`)
	notInName = lazy.Regexp(`[^A-Za-z0-9_]+`)
)

// A field is a string or a number under a key.
type field struct {
	key, text string
	isNumber  bool
}

func fieldOf(key string, value any) field {
	_, isNumber := value.(json.Number)
	return field{key, textOf(value), isNumber}
}

// A leaf is a field with the expression that reads it.
type leaf struct {
	field
	path string
}

func appendLeaves(leaves []leaf, path, key string, value any) []leaf {
	if len(leaves) >= maxLeaves {
		return leaves
	}
	for i, element := range jsonvalue.Array(value) {
		leaves = appendLeaves(leaves, jsonvalue.IndexPath(path, i), key, element)
	}
	object := jsonvalue.Object(value)
	for _, name := range jsonvalue.Keys(object) {
		member := path + "[" + strconv.Quote(name) + "]"
		if plain := path + "." + name; jsonvalue.KeyPath(path, name) == plain {
			member = plain
		}
		leaves = appendLeaves(leaves, member, name, object[name])
		// A record may stand under its id.
		if len(object) == 1 && hasDigit(name) && jsonvalue.Object(object, name) != nil {
			leaves = append(leaves, leaf{field{text: name}, "keys(" + path + ")[0]"})
		}
	}
	if f := fieldOf(key, value); f.text != "" {
		leaves = append(leaves, leaf{f, path})
	}
	return leaves
}

func newStep(c *call, index int) *testStep {
	s := &testStep{call: c, index: index, inputs: appendLeaves(nil, "", "", c.Arguments), templates: map[field]string{}}
	if c.Method == sample.ReadResource {
		s.inputs = appendLeaves(s.inputs, "", "uri", c.Target)
	}
	if len(c.Replies) == 0 {
		return s
	}
	content := step.ReadContent(c.Method, jsonvalue.Object(c.Replies[0], "result"))
	value, err := content.Value()
	if _, isText := value.(string); err == nil && !isText {
		s.outputs = appendLeaves(nil, suite.VarResult, "", value)
	}
	if !json.Valid([]byte(content.Text)) {
		s.text = content.Text + jsonvalue.String(c.Replies[0], "error", "message")
	}
	for i, item := range content.Items {
		if path := jsonvalue.IndexPath(suite.VarContent, i); c.Method == sample.CallTool {
			s.outputs = appendLeaves(s.outputs, path+".uri", "uri", jsonvalue.Get(item, "uri"))
			s.outputs = appendLeaves(s.outputs, path+".resource.uri", "uri", jsonvalue.Get(item, "resource", "uri"))
		}
	}
	return s
}

// A capture is a value of one step's reply that a later step sends.
type capture struct {
	field
	name, expression string
	source           *testStep
	// changes means that another run is likely to get another value.
	changes bool
}

// as is the template that gives the capture the type of a field.
func (c *capture) as(f field) string {
	switch {
	case f.isNumber && !c.isNumber:
		return "<<fromJSON(" + c.name + ")>>"
	case !f.isNumber && c.isNumber:
		return "<<string(" + c.name + ")>>"
	}
	return "<<" + c.name + ">>"
}

// link finds the earlier replies that a step's inputs came from.
func (t *test) link(s *testStep) {
	for _, input := range s.inputs {
		if c := t.captureFor(s, input.field); c != nil {
			s.templates[input.field] = c.as(input.field)
		}
	}
	// Whole values come first, as their keys make the better names.
	for _, input := range s.inputs {
		if _, done := s.templates[input.field]; !done && !input.isNumber {
			s.templates[input.field] = t.linkWords(s, input.field)
		}
	}
}

// linkWords returns a template for a text, such as a URI, with captures within it, or "".
func (t *test) linkWords(s *testStep, sent field) string {
	var written, rest strings.Builder
	done := 0
	for _, at := range word().FindAllStringIndex(sent.text, maxWords) {
		part := field{text: sent.text[at[0]:at[1]]}
		if sent.key == "uri" && at[1] == len(sent.text) {
			part.key = "id"
		}
		// A token may go on past the word, as a JWT does.
		if whole := strings.TrimRight(strings.Fields(sent.text[at[0]:min(len(sent.text), at[0]+4096)])[0], `.,;"')`); len(whole) > len(part.text) && t.secrets.maskLearnt(whole) == secret.Masked {
			part.text = whole
		}
		if at[0] < done || part.text == sent.text || !hasDigit(part.text) {
			continue
		}
		if c := t.captureFor(s, part); c != nil {
			written.WriteString(template.Escape(sent.text[done:at[0]]) + "<<" + c.name + ">>")
			rest.WriteString(sent.text[done:at[0]] + " ")
			done = at[0] + len(part.text)
		}
	}
	if others := rest.String() + sent.text[done:]; done == 0 || t.secrets.mask(others) != others {
		return ""
	}
	return written.String() + template.Escape(sent.text[done:])
}

// captureFor finds or makes the capture of a value that a step sends. It is nil
// if no reply had it, or the host had sent it before any did.
func (t *test) captureFor(user *testStep, sent field) *capture {
	distinct := isDistinct(sent.text)
	if !distinct && !sent.isID() && sent.handle() == "" {
		return nil
	}
	// The host has this from the server's environment, whichever reply repeats it.
	if distinct && t.secrets.known.Mask(sent.text) == secret.Masked {
		return nil
	}
	for _, source := range t.steps[:min(user.sent, user.index)] {
		wasSent := func(l leaf) bool {
			if distinct || sent.handle() != "" {
				return indexWord(l.text, sent.text) >= 0
			}
			return l.text == sent.text && l.key == sent.key && source.templates[l.field] == ""
		}
		if slices.ContainsFunc(source.inputs, wasSent) {
			return nil
		}
		if len(source.Replies) == 0 || sample.IsError(source.Replies[0]) {
			continue
		}
		if found := source.find(user, sent, distinct); found != nil && t.secrets.mask(found.expression) == found.expression {
			return t.use(user, found, sent)
		}
	}
	return nil
}

// find returns a capture, not yet named, of a value in the step's reply.
func (s *testStep) find(user *testStep, sent field, distinct bool) *capture {
	var best *leaf
	for i, output := range s.outputs {
		if output.text != sent.text {
			continue
		}
		if isSameThing(s, output, user, sent) {
			best = &s.outputs[i]
			break
		}
		if distinct && best == nil {
			best = &s.outputs[i]
		}
	}
	if best != nil {
		return &capture{field: best.field, expression: best.path, source: s}
	}
	texts := []leaf{{field{text: s.text}, suite.VarText}}
	if distinct {
		texts = append(texts, s.outputs...)
	}
	for _, within := range texts {
		if expression := cut(within, sent.text, distinct); expression != "" {
			return &capture{field: field{text: sent.text}, expression: expression, source: s}
		}
	}
	return nil
}

// use names a capture, unless the test has it already, and writes again the steps that it changes.
func (t *test) use(user *testStep, c *capture, sent field) *capture {
	if i := slices.IndexFunc(t.captures, func(other *capture) bool { return other.source == c.source && other.expression == c.expression }); i >= 0 {
		user.uses = append(user.uses, t.captures[i])
		return t.captures[i]
	}
	isSecret := t.secrets.mask(c.text) != c.text
	c.changes = isSecret || c.mayChange(sent)
	unnamed := "id"
	if isSecret {
		unnamed = "token"
	}
	c.name = t.unusedName(cmp.Or(sent.key, c.key, unnamed))
	// A run masks a capture by its name.
	if isSecret && !secret.Is(c.name, c.text) {
		c.name = t.unusedName(c.name + "_secret")
	}
	t.captures, user.uses = append(t.captures, c), append(user.uses, c)
	for _, s := range t.steps[c.source.index:user.index] {
		if s == c.source || s.mentions(c.text) && isDistinct(c.text) {
			t.write(s)
		}
	}
	return c
}

func (t *test) unusedName(key string) string {
	name := strings.Trim(notInName().ReplaceAllString(key, "_"), "_")
	if t.names[name] == 0 && !t.isName(name) {
		name = "the_" + name
	}
	unused := name
	for t.names[unused] > 0 {
		t.names[name]++
		unused = fmt.Sprint(name, t.names[name])
	}
	t.names[unused] = 1
	return unused
}

// isName reports whether a capture can have a name without hiding another meaning of it.
func (t *test) isName(name string) bool {
	trial := []string{"steps:", "- {tool: a, capture: {" + name + ": result.a}}", "- {tool: b, arguments: {b: <<" + name + ">>}}"}
	return !slices.Contains(append(suite.YieldingNames(), "true", "false", "nil"), name) && t.mistakeIn(trial) == ""
}

// captureIn returns the template for a value of a step's reply, or for a word of
// its text, which has no key. It is "" unless that is a capture.
func (t *test) captureIn(s *testStep, f field) string {
	for _, c := range t.captures {
		if c.text != f.text || c.source.index > s.index {
			continue
		}
		isUsed := slices.Contains(s.uses, c)
		switch {
		case f.key == "":
			if c.changes && (isUsed || c.source == s || isDistinct(c.text)) {
				return c.as(f)
			}
		case c.source != s && (isDistinct(c.text) || isUsed && f.key == c.key):
			return c.as(f)
		}
	}
	return ""
}
