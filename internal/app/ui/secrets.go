package ui

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
)

// maxBadLines is how many lines of a file parseAround leaves out.
const maxBadLines = 8

var (
	// reference matches what stands under the name of a credential and only says where to find it.
	reference = lazy.Regexp(`^(env|result|response|content|text)\b|<<`)
	// sentence matches the start of prose, as in a comment that reads "TOKEN: comes from CI".
	sentence = lazy.Regexp(`^: [A-Za-z][a-z]* [A-Za-z]`)
)

// addWrittenSecrets adds the credentials that stand in a suite's text, which may be no valid suite.
func addWrittenSecrets(secrets *secret.Masker, text string, documents []*yamltree.Node) {
	for line := range strings.Lines(text) {
		for _, span := range secret.Find(line) {
			value := line[span.Start:span.End]
			if !reference().MatchString(value) && !sentence().MatchString(line[max(span.Start-len(": "), 0):]) {
				secrets.Add(value)
			}
		}
	}
	for _, document := range documents {
		addArguments(secrets, document)
		for _, written := range decode.WrittenSecrets(document) {
			for line := range strings.Lines(written.Text) {
				secrets.Add(strings.TrimSpace(line))
			}
		}
	}
}

// addArguments adds the credentials in each command within a node.
func addArguments(secrets *secret.Masker, n *yamltree.Node) {
	for _, item := range n.Items {
		addArguments(secrets, item)
	}
	for _, entry := range n.Entries {
		addArguments(secrets, entry.Value)
		if key := entry.Key.Text; key != "command" && key != "exec" {
			continue
		}
		words, _ := shellwords.Split(entry.Value.Text, template.Length) // The loader reports it.
		for _, item := range entry.Value.Items {
			words = append(words, item.Text)
		}
		for i := 1; i < len(words); i++ {
			secrets.AddArgument(words[i-1], words[i])
		}
	}
}

// parseAround reads what it can of a text, by leaving out the lines that are no valid YAML.
func parseAround(text string) []*yamltree.Node {
	lines := slices.Collect(strings.Lines(text))
	for attempt := 1; ; attempt++ {
		documents, problems := yamltree.Parse("", []byte(strings.Join(lines, "")))
		if len(problems) == 0 || len(lines) == 0 || attempt > 2*maxBadLines {
			return documents
		}
		bad := min(max(int(problems[0].Pos.Line), 1), len(lines)) - 1
		if attempt > maxBadLines {
			lines = lines[:bad] // What comes before it can still be read.
		} else {
			lines = slices.Delete(lines, bad, bad+1)
		}
	}
}

// addSecrets adds the values that stand under the name of a credential, or have its form.
func addSecrets(secrets *secret.Masker, value any) {
	secret.Rewrite(value, func(key, text string) string {
		secrets.AddVariable(key, text)
		return text
	})
}

func mask(value any, secrets *secret.Masker) any {
	return secret.Rewrite(value, func(_, text string) string { return secrets.Mask(text) })
}
