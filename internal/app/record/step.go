package record

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/spec"
)

// A testStep is a call with its YAML, which is written again when a later call needs a capture from it.
type testStep struct {
	*call
	index int
	// inputs are the values that it sent, and outputs those that came back.
	inputs, outputs []leaf
	// text is that of the reply, unless the reply is JSON.
	text string
	// templates stand for those of the inputs that hold captures, which are in uses.
	templates map[field]string
	uses      []*capture

	waitsForRoots bool
	lines         []string
}

func (s *testStep) mentions(value string) bool {
	holds := func(l leaf) bool { return strings.Contains(l.text, value) }
	return strings.Contains(s.text, value) || slices.ContainsFunc(s.outputs, holds) || slices.ContainsFunc(s.inputs, holds)
}

func (t *test) sampleOptions(now time.Time) sample.Options {
	return sample.Options{Secrets: t.secrets.all(), Env: t.env, Now: now, Local: slices.Clone(t.local), Refer: t.file.Secret}
}

// secretVariable stands for a value that the host sent, if that is or holds a
// secret. A sample would leave one that is an ordinary word.
func (t *test) secretVariable(key string, value any) string {
	text := textOf(value)
	if key == "action" || t.secrets.maskLearnt(text) == text && t.secrets.known.RedactUnnamed(key, text) == text {
		return ""
	}
	_, isNumber := value.(json.Number)
	if within := t.file.SecretsWithin(text); !isNumber && within != "" && t.secrets.mask(within) == within {
		return within
	}
	// The rest of a document or a command stays in the step.
	masked := t.secrets.mask(text)
	before, after, _ := strings.Cut(masked, secret.Masked)
	rest, hasStart := strings.CutPrefix(text, before)
	part, hasEnd := strings.CutSuffix(rest, after)
	if !isNumber && hasStart && hasEnd && part != text && !secret.IsWeak(part) && len(secret.Find(masked)) == 0 {
		return template.Escape(before) + t.file.SecretPart(key, part) + template.Escape(after)
	}
	reference := t.file.Secret(key, text)
	if isNumber {
		return "<<fromJSON(" + strings.Trim(reference, "<>") + ")>>"
	}
	return reference
}

// write makes the lines of a step. One that would be a mistake loses its checks, or else is left out.
func (t *test) write(s *testStep) {
	options := t.sampleOptions(s.ended)
	options.Variable = func(key string, value any) string {
		sent := fieldOf(key, value)
		if template := s.templates[sent]; template != "" {
			return template
		}
		if slices.ContainsFunc(s.inputs, func(l leaf) bool { return l.field == sent }) {
			return t.secretVariable(key, value)
		}
		return t.captureIn(s, sent)
	}
	options.Captured = map[string]string{}
	written := s.Step
	if len(s.answers) > 0 && len(s.Replies) > 0 {
		options.Local = append(options.Local, s.unrepeatable()...)
		written.Replies = []map[string]any{s.withoutEcho()}
	}
	for _, c := range t.captures {
		if c.source == s {
			written.Captures = append(written.Captures, c.name+": "+yamlwriter.Scalar(c.expression))
		}
		if c.source.index > s.index || !c.changes || !s.mentions(c.text) || !isDistinct(c.text) {
			continue
		}
		options.Local = append(options.Local, c.text)
		if c.source != s {
			options.Captured[c.text] = "<<" + c.name + ">>"
		}
	}
	t.isUnsaved = true
	lines := s.yaml(options, written)
	mistake := ""
	if s.Method != sample.CallTool || !isPlain(lines) {
		mistake = t.mistakeIn(append([]string{"steps:"}, lines...))
	}
	if mistake != "" && len(written.Replies) > 0 && !sample.IsError(written.Replies[0]) {
		written.Replies = nil
		lines = s.yaml(options, written)
		mistake = t.mistakeIn(append([]string{"steps:"}, lines...))
	}
	if mistake != "" {
		var out yamlwriter.Document
		out.Add("  - wait: {for: 1ms}")
		out.Comment("    ", "A call could not be written here: "+t.secrets.mask(mistake))
		s.lines, s.outputs, s.text = out.Lines(), nil, ""
		return
	}
	s.lines = append(t.variableNotes("  ", lines), lines...)
}

// unrepeatable lists what the host put in its answers and a test's client does not.
func (s *testStep) unrepeatable() []string {
	var texts []string
	for _, given := range s.answers {
		texts = append(texts, jsonvalue.String(given.result, "model"), jsonvalue.String(given.result, "stopReason"))
		for _, root := range jsonvalue.Array(given.result, "roots") {
			if name := jsonvalue.String(root, "name"); !strings.HasSuffix(jsonvalue.String(root, "uri"), name) || strings.Count(s.text, name) > 1 {
				texts = append(texts, name)
			}
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// withoutEcho returns the reply with its prose masked from where it quotes one of
// the host's answers, as a test's client has other words and another order of keys.
func (s *testStep) withoutEcho() map[string]any {
	marks := s.unrepeatable()
	for _, given := range s.answers {
		for _, key := range slices.Concat(jsonvalue.Keys(given.result), jsonvalue.Keys(jsonvalue.Object(given.result, "content"))) {
			marks = append(marks, `"`+key+`":`, "'"+key+"':")
		}
	}
	hasEchoed := false
	return jsonvalue.Object(secret.Rewrite(s.Replies[0], func(key, text string) string {
		if key == "" || key == "type" || !strings.Contains(s.text, text) {
			return text
		}
		if hasEchoed && key == "text" {
			return secret.Masked
		}
		for _, mark := range marks {
			if before, _, found := strings.Cut(text, mark); found {
				text, hasEchoed = before+secret.Masked, true
			}
		}
		return text
	}))
}

func (s *testStep) yaml(options sample.Options, written sample.Step) []string {
	const indent = "    "
	var out yamlwriter.Document
	options.WriteStep(&out, indent, written)
	lines := out.Lines()
	lines[0] = "  - " + lines[0][len(indent):]
	if s.isTask {
		lines = slices.Insert(lines, 1, indent+"task: true")
	}
	return lines
}

// plainPart matches the templates and captures that are never a mistake.
var plainPart = lazy.Regexp(`<<(any\.)?\w+>>|capture: \{\w+: result\.\w+\}`)

// isPlain reports whether a step is too small to pass a limit, and has nothing else that could be a mistake.
// Loading it would take as long as all else that a call costs.
func isPlain(lines []string) bool {
	const short, shallow = 1000, 30
	text := plainPart().ReplaceAllString(strings.Join(lines, ""), "")
	return len(text) < short && len(lines)+strings.Count(text, "[")+strings.Count(text, "{") < shallow &&
		!slices.ContainsFunc([]string{"<<", "matches:", "contains:", "assert:", "capture:", "request:"}, func(mark string) bool { return strings.Contains(text, mark) })
}

// mistakeIn loads the keys of a test by themselves, as the whole file would take too long for each call.
func (t *test) mistakeIn(keys []string) string {
	text := "tests:\n- name: trial\n  " + strings.Join(keys, "\n  ") + "\n"
	options := spec.Options{URL: "http://localhost", Vars: map[string]string{}}
	if strings.Contains(text, "env.") {
		options.Env = t.file.Server.Environment(nil)
	}
	var names []string
	for _, c := range t.captures {
		if strings.Contains(text, c.name) {
			names = append(names, c.name+": 1")
		}
	}
	if len(names) > 0 {
		text += "vars: {" + strings.Join(names, ", ") + "}\n"
	}
	_, err := spec.Parse("", []byte(text), options)
	if mistakes, ok := errors.AsType[spec.Mistakes](err); ok {
		return mistakes[0].Message
	}
	return ""
}

// variableNotes returns a comment on each variable that the lines read from the environment.
func (t *test) variableNotes(indent string, lines []string) []string {
	var out yamlwriter.Document
	text := strings.Join(lines, "\n")
	for _, v := range t.file.Server.Variables() {
		if strings.Contains(text, "env."+v.Name+">") || strings.Contains(text, "env."+v.Name+")") {
			out.Comment(indent, "Set "+v.Name+" to "+t.secrets.known.Mask(v.Origin)+".")
		}
	}
	return out.Lines()
}
