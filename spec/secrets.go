package spec

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

func (d *decoder) secretNames(n *node) []string {
	names := d.Names(n, "secrets")
	for i, name := range names {
		if strings.HasPrefix(name, "env.") {
			d.NeedTrust(n.Pos, name+" reads the environment")
		}
		names[i] = strings.TrimPrefix(name, "env.")
	}
	return names
}

// checkSecretNames refuses a name that no part of the suite has, because the
// secret would be printed if its name is misspelt.
func (d *decoder) checkSecretNames() {
	var listed []*node
	for _, part := range d.parts {
		listed = append(listed, decode.OneOrMore(part.Get("secrets"))...)
	}
	if len(listed) == 0 {
		return
	}
	known := slices.Sorted(maps.Keys(d.options.Vars))
	for _, part := range d.parts {
		known = mentionedNames(part, known)
	}
	for _, item := range listed {
		name := strings.TrimPrefix(item.Text, "env.")
		if _, inEnv := d.env.Lookup(name); name != "" && !inEnv && !slices.Contains(known, name) {
			d.Errorf(item.Pos, "secrets lists the names of variables and captures, and this suite has none called that%s", suggest.Hint(name, known))
		}
	}
}

var envReference = lazy.Regexp(`\benv\??\.(\w+)`)

// mentionedNames lists the keys of a document and the environment variables that it reads.
func mentionedNames(n *node, names []string) []string {
	for _, match := range envReference().FindAllStringSubmatch(n.Text, -1) {
		names = append(names, match[1])
	}
	for _, item := range n.Items {
		names = mentionedNames(item, names)
	}
	for _, entry := range n.Entries {
		names = mentionedNames(entry.Value, append(names, entry.Key.Text))
	}
	return names
}

// hideLiterals adds the secrets that are written in the spec itself, since a
// message may quote their lines before anything has been evaluated.
func (d *decoder) hideLiterals(s *suite.Suite) {
	var named []string
	for _, part := range s.Parts() {
		named = append(named, part.SecretNames...)
	}
	for _, name := range named {
		d.secrets.AddNamed(name, d.env.Get(name))
	}
	// The suffix lets a snapshot tell one row's secret from another's.
	hide := func(vars suite.Vars, suffix string) {
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			switch value, isConstant := vars[name].Constant(); {
			case !isConstant:
			case slices.Contains(named, name):
				d.secrets.AddNamed(name+suffix, value)
			default:
				d.secrets.AddVariable(name+suffix, value)
			}
		}
	}
	for _, vars := range allVars(s) {
		hide(vars, "")
	}
	for _, part := range s.Parts() {
		for _, test := range part.Tests {
			for i, row := range test.Rows {
				hide(row.Vars, "#"+strconv.Itoa(i+1))
			}
		}
	}
}

// withoutSecrets returns the mistakes with the secrets that are written on
// their lines masked. It finds them by their keys, since the loader may have
// stopped before it read them as secrets.
func (d *decoder) withoutSecrets() Mistakes {
	if len(d.mistakes) == 0 {
		return nil
	}
	written := map[sourceLine][]*node{}
	for _, document := range d.Documents {
		for _, n := range decode.WrittenSecrets(document) {
			at := sourceLine{n.Pos.File.Path, int(n.Pos.Line)}
			written[at] = append(written[at], n)
		}
	}
	for i := range d.mistakes {
		m := &d.mistakes[i]
		if filepath.Base(m.File) == credentialsFile {
			m.Source = ""
		} else if m.Source != "" {
			m.Source, m.Caret = maskValues(m.Source, m.Column, written[sourceLine{m.File, m.Line}])
		}
	}
	return d.mistakes
}

type sourceLine struct {
	file string
	line int
}

// maskValues masks the scalars on a line, and returns where the given column has moved to.
func maskValues(line string, column int, values []*node) (string, int) {
	slices.SortFunc(values, func(a, b *node) int { return int(b.Pos.Column - a.Pos.Column) })
	for _, value := range slices.Compact(slices.Clone(values)) {
		runes := []rune(line)
		start := min(int(value.Pos.Column)-1, len(runes))
		before, rest := string(runes[:start]), string(runes[start:])
		// If escapes or folding hide where it ends, the rest of the line is masked too.
		quote, after, _ := strings.Cut(rest, value.Text)
		if len(quote) > 1 {
			quote, after = "", ""
		}
		line = before + quote + secret.Masked + after
		if column > start+1 {
			column = max(start+1, column+utf8.RuneCountInString(line)-len(runes))
		}
	}
	return line, column
}
