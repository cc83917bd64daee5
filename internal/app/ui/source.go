package ui

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/textfile"
	"github.com/mcpspec/mcpspec/spec"
)

// reference matches what stands under the name of a credential and only says where to find it.
var reference = lazy.Regexp(`^(env|result|response|content|text)\b|<<`)

// A draft is a suite's file as the page has it, with placeholders for its secrets.
type draft struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Version is that of the file from which the text began. It is empty for a new one.
	Version string `json:"version"`
}

// A source is the true text of a suite's file, and what the loader made of it.
type source struct {
	name, path, text string
	documents        []*yamltree.Node
	// hasBadSyntax means that documents may lack some.
	hasBadSyntax bool
	suites       []*spec.Suite
	mistakes     spec.Mistakes
	secrets      *secret.Masker
}

// load reads a draft as mcpspec run would read its file.
func (u *UI) load(d draft, mayFetch bool) (*source, error) {
	path, err := u.folder.suitePath(d.Name)
	if err != nil {
		return nil, err
	}
	s := &source{name: d.Name, path: path, secrets: &secret.Masker{}}
	text, err := u.placeholders.restore(d.Text, s.secrets)
	if err != nil {
		return nil, err
	}
	return u.withText(s, text, mayFetch), nil
}

// withText loads another text of the same file. The secrets of the first stay secret.
func (u *UI) withText(from *source, text string, mayFetch bool) *source {
	s := &source{name: from.name, path: from.path, text: text, secrets: from.secrets}
	options := u.specOptions(mayFetch)
	documents, problems := yamltree.Parse(s.path, []byte(text))
	suites, err := spec.Parse(s.path, []byte(text), options)
	s.documents, s.hasBadSyntax, s.suites = documents, len(problems) > 0, suites
	s.mistakes, _ = errors.AsType[spec.Mistakes](err)
	u.shareTokens(suites)

	// A file with a mistake has no suite that knows its secrets.
	s.secrets.AddEnvironment(environ.FromList(options.Env))
	for line := range strings.Lines(text) {
		for _, span := range secret.Find(line) {
			if value := line[span.Start:span.End]; !reference().MatchString(value) {
				s.secrets.Add(value)
			}
		}
	}
	for _, document := range documents {
		for _, written := range decode.WrittenSecrets(document) {
			for line := range strings.Lines(written.Text) {
				s.secrets.Add(strings.TrimSpace(line))
			}
		}
	}
	for _, loaded := range suites {
		s.secrets.Merge(suite.Of(loaded).Secrets)
	}
	return s
}

// readDraft returns a file as it is on disk.
func (u *UI) readDraft(name string) (draft, error) {
	path, err := u.folder.suitePath(name)
	if err != nil {
		return draft{}, err
	}
	data, version, err := u.folder.read(name)
	if err != nil {
		return draft{}, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return draft{}, fmt.Errorf("%s: %w", name, err)
	}
	s := u.withText(&source{name: name, path: path, secrets: &secret.Masker{}}, text, false)
	return draft{name, u.placeholders.hide(text, s.secrets), version}, nil
}

// hideValue is placeholders.hide for a JSON value.
func (u *UI) hideValue(value any, secrets *secret.Masker) any {
	return secret.Rewrite(value, func(_, text string) string { return u.placeholders.hide(text, secrets) })
}

// restoreTest is placeholders.restore for a test from the page's form.
func (u *UI) restoreTest(test map[string]any, secrets *secret.Masker) (restored map[string]any, err error) {
	restored = jsonvalue.Object(secret.Rewrite(test, func(_, text string) string {
		text, failure := u.placeholders.restore(text, secrets)
		err = errors.Join(err, failure)
		return text
	}))
	return restored, err
}

// A mistake is a spec.Mistake for the page.
type mistake struct {
	// File is the name of the file, which may be one that the suite uses.
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Source  string `json:"source"`
	Caret   int    `json:"caret"`
}

func (u *UI) showMistakes(mistakes spec.Mistakes, secrets *secret.Masker) []mistake {
	shown := []mistake{}
	for _, m := range mistakes {
		name, isInside := u.folder.name(m.File)
		if !isInside {
			m.Source = ""
		}
		m.Source, m.Caret = suite.MaskSource(m.Source, m.Caret, secrets)
		shown = append(shown, mistake{name, m.Line, secrets.Mask(m.Message), m.Source, m.Caret})
	}
	return shown
}
