package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	// A test holds the start of a conversation, since the later calls may rely on it.
	maxSteps    = 500
	maxTestSize = 8 << 20
	// maxSampled is the longest reply that a step checks.
	maxSampled = 1 << 20
)

// A test is the YAML of one conversation.
type test struct {
	*recorder
	draft    *suitefile.Draft
	steps    []*testStep
	captures []*capture
	// names counts the captures that wanted each name.
	names map[string]int
	size  int
	took  time.Duration
	// subjects are the first few things that it calls.
	subjects []string
	// answers are those under client, and client is their lines.
	answers []answer
	client  []string
	// ending says why it takes no more steps.
	ending    string
	isUnsaved bool
	// name is the one that it was saved under.
	name string
}

func (t *test) add(c *call) {
	if c.replySize > maxSampled {
		c.replySize = 0
		if sample.IsError(c.Replies[0]) {
			c.Replies = []map[string]any{{"result": map[string]any{"isError": true}}}
		} else {
			c.Replies = nil
		}
	}
	t.size += c.size + c.replySize
	switch {
	case len(t.steps) == maxSteps:
		t.end(fmt.Sprintf("The conversation went on, but a recorded test holds %d calls.", maxSteps))
		return
	case t.size > maxTestSize:
		t.end(fmt.Sprintf("The conversation went on, but a recorded test holds %d MiB of calls.", maxTestSize>>20))
		return
	}
	if t.file == nil {
		file, err := t.newFile()
		if err != nil {
			t.lose("the suite could not be written", err)
			return
		}
		t.file = file
	}
	s := newStep(c, len(t.steps))
	t.steps = append(t.steps, s)
	t.took += c.ended.Sub(c.began)
	t.link(s)
	t.write(s)
	t.addSubject(c)
	for _, given := range c.answers {
		hasRoots := slices.ContainsFunc(t.answers, func(other answer) bool { return other.method == session.ListRoots })
		if given.result != nil && (given.method != session.ListRoots || !hasRoots) {
			t.answers = append(t.answers, given)
			s.waitsForRoots = s.waitsForRoots || given.method == session.ListRoots && c.followsRoots
			t.writeClient()
		}
	}
}

func (t *test) end(reason string) {
	if t.ending == "" {
		t.ending, t.isUnsaved = reason, len(t.steps) > 0
		t.tell(reason)
	}
}

// hide writes again whatever holds a value that has proved to be a secret.
func (t *test) hide(value string) {
	for _, s := range t.steps {
		if s.mentions(value) {
			t.write(s)
		}
	}
	if slices.ContainsFunc(t.client, func(line string) bool { return strings.Contains(line, value) }) {
		t.writeClient()
	}
}

const maxSubjects = 3

func (t *test) addSubject(c *call) {
	subject := c.Target
	switch c.Method {
	case sample.GetPrompt:
		subject = "the prompt " + subject
	case sample.ReadResource:
		subject = "a resource" // Its URI may hold an id or a secret.
	}
	subject = printable.Line(printable.Clip(t.secrets.known.RedactUnnamed("", subject), 60))
	if len(t.subjects) <= maxSubjects && !slices.Contains(t.subjects, subject) {
		t.subjects = append(t.subjects, subject)
	}
}

func (t *test) title() string {
	if len(t.subjects) > maxSubjects {
		return strings.Join(t.subjects[:maxSubjects], ", ") + " and more"
	}
	return strings.Join(t.subjects, ", then ")
}

func (t *test) writeClient() {
	var roots, elicitation, sampling []any
	for _, given := range t.answers {
		switch result := given.result; given.method {
		case session.ListRoots:
			roots = []any{}
			for _, root := range jsonvalue.Array(result, "roots") {
				roots = append(roots, jsonvalue.String(root, "uri"))
			}
		case session.Elicit:
			kept := map[string]any{"action": result["action"]}
			if content := jsonvalue.Object(result, "content"); content != nil && result["action"] == "accept" {
				kept["content"] = content
			}
			elicitation = append(elicitation, kept)
		case session.Sample:
			// From 2025-11-25 the content may be a list.
			text := jsonvalue.String(result, "content", "text") + step.ReadContent(sample.CallTool, result).Text
			sampling = append(sampling, map[string]any{"text": text})
		}
	}
	var out yamlwriter.Document
	options := t.sampleOptions(time.Now())
	options.Variable = t.secretVariable
	if roots != nil {
		options.WriteInput(&out, "  ", "roots", roots)
	}
	for i, answers := range [][]any{elicitation, sampling} {
		key := []string{"elicitation", "sampling"}[i]
		if len(answers) == 1 {
			options.WriteInput(&out, "  ", key, answers[0])
		} else if len(answers) > 1 {
			options.WriteInput(&out, "  ", key, answers)
		}
	}
	t.client, t.isUnsaved = nil, true
	if lines := append([]string{"client:"}, out.Lines()...); len(lines) > 1 && t.mistakeIn(append(lines, "tool: any")) == "" {
		t.client = append(t.variableNotes("", lines), lines...)
	}
}

func (t *test) keys() []string {
	keys := make([]string, 0, 5*len(t.steps))
	if first := t.steps[0]; first.revision.Known() {
		keys = append(keys, "protocol: "+string(first.revision))
	}
	// The host had a process to itself. At a URL each test has its own session anyway.
	if t.target.URL == "" && (t.target.Server == nil || t.target.Server.URL == "") {
		keys = append(keys, "session: fresh")
	}
	// The default is 30s.
	if allowed := 3 * t.took; allowed > 30*time.Second {
		keys = append(keys, fmt.Sprintf("timeout: %dm", allowed/time.Minute+1))
	}
	keys = append(append(keys, t.client...), "steps:")
	for _, s := range t.steps {
		if s.waitsForRoots {
			keys = append(keys, "  - wait: {for: 1s} # The server asks for the roots by itself.")
		}
		keys = append(keys, s.lines...)
	}
	if t.ending != "" {
		keys = append(keys, "  # "+t.ending)
	}
	return keys
}

// save reports its own error.
func (t *test) save() error {
	if !t.isUnsaved {
		return nil
	}
	if t.draft == nil {
		t.draft = &suitefile.Draft{File: t.file}
	}
	added, err := t.draft.Save(t.title(), t.keys())
	if err != nil {
		t.report("the suite could not be written", err)
		return err
	}
	t.name, t.isUnsaved = added.Name, false
	return nil
}

// summary is empty if there is no test.
func (t *test) summary() string {
	if t.name == "" {
		return ""
	}
	text := fmt.Sprintf("added the test %q, with %s, to %s", t.name, printable.Count(len(t.steps), "call"), t.file.Path)
	var unset []string
	for _, v := range t.file.Server.Variables() {
		if !v.IsSet {
			unset = append(unset, v.Name)
		}
	}
	if len(unset) > 0 {
		text += "; to run it, set " + printable.Clip(printable.List(unset, "and"), 300)
	}
	return text
}
