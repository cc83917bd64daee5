package decode

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
)

// Command reads the words of a command, of which there must be some.
func (d *Decoder) Command(n *yamltree.Node, what string) []*template.Template {
	before := d.mistakes
	words := d.Words(n, what)
	if n != nil && len(words) == 0 && d.mistakes == before {
		d.Errorf(n.Pos, "%s is empty", what)
	}
	return words
}

// Words reads a list, or a string that it splits as a shell would.
func (d *Decoder) Words(n *yamltree.Node, what string) []*template.Template {
	items := OneOrMore(n)
	if n != nil && n.Kind != yamltree.List {
		words, err := shellwords.Split(d.Text(n, what), template.Length)
		if err != nil {
			d.Report(n.Pos, err.Error())
		}
		items = nil
		for _, word := range words {
			items = append(items, &yamltree.Node{Kind: yamltree.String, Pos: n.Pos, Text: word})
		}
	}
	var templates []*template.Template
	previous := ""
	for _, item := range items {
		if t := d.TextTemplate(item, what); t != nil {
			templates = append(templates, t)
			d.Secrets.AddArgument(previous, item.Text)
			previous = item.Text
		}
	}
	return templates
}

func (d *Decoder) exec(step *yamltree.Node, s *suite.Step, n *yamltree.Node) {
	s.Command = d.Command(n, "exec")
	d.RefuseKeys(step, []string{"arguments", "cancelAfter"}, "a step that makes a request")
	if s.Error == nil {
		return
	}
	d.RefuseKeys(step.Get("error"), []string{"kind", "status"}, "the error of a request; a command's exit code is code")
	if code := s.Error.Code; code != nil && *code == 0 {
		d.Errorf(step.Get("error").Get("code").Pos, "the exit code 0 is no error; leave error out")
	}
}

var (
	posixShells = []string{"sh", "bash", "zsh", "dash", "ash", "ksh", "fish"}
	commandFlag = lazy.Regexp(`^-[a-zA-Z]*c[a-zA-Z]*$`)
	// namesShell matches a variable's value, and expressions such as env.SHELL and which("bash").
	namesShell = lazy.Regexp(`(?i)(^|[/\\"' |])(` + strings.Join(posixShells, "|") + `)(\.exe)?($|["' |])|\benv\.SHELL\b`)
)

// mayGive reports whether a word is filled in, and it or the value of one of its variables matches a pattern.
func (v View) mayGive(word *template.Template, pattern *regexp.Regexp) bool {
	_, isConstant := word.Constant()
	return !isConstant && slices.ContainsFunc(v.sources(word), func(t *template.Template) bool { return pattern.MatchString(t.Node.Text) })
}

// refuseCapturedCode keeps a server's text from choosing the program, or being run by a shell.
func (d *Decoder) refuseCapturedCode(v View, command []*template.Template) {
	if len(command) > 0 && v.readsCapture(command[0]) {
		d.Errorf(command[0].Pos(), "a captured value cannot name the program to run, only be an argument of it")
	}
	for i, word := range command {
		var script []*template.Template
		rest := command[i+1:]
		switch name := strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(word.Node.Text, `\`, "/"))), ".exe"); {
		case slices.Contains(posixShells, name) || v.mayGive(word, namesShell()):
			if flag := slices.IndexFunc(rest, func(t *template.Template) bool {
				return commandFlag().MatchString(t.Node.Text) || v.mayGive(t, commandFlag())
			}); flag >= 0 {
				rest = rest[flag+1:]
				script = rest[:slices.IndexFunc(rest, func(t *template.Template) bool { return !strings.HasPrefix(t.Node.Text, "-") })+1]
			}
		case i == 0 && (name == "cmd" || name == "powershell" || name == "pwsh"):
			// These take all of their arguments for one script.
			if !slices.ContainsFunc(rest, func(t *template.Template) bool { return strings.EqualFold(t.Node.Text, "-File") }) {
				script = rest
			}
		}
		if at := slices.IndexFunc(script, v.readsCapture); at >= 0 {
			d.Errorf(script[at].Pos(), `a shell would run this captured value as code; pass it as an argument, as in [sh, -c, 'echo "$1"', sh, <<value>>]`)
		}
	}
}
