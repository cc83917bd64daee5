package suitefile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/spec"
)

// minRecognized is the shortest value of an ordinary variable that is searched
// for in a command. A shorter one could be there by chance.
const minRecognized = 8

// A Variable is one that the suite reads from the environment, so that its
// value is not saved.
type Variable struct {
	Name string
	// Origin says where its value stood, such as "the header X-Api-Key".
	Origin string
	// IsSet means that the environment has it already.
	IsSet bool

	value    string
	isSecret bool
}

// references turns the values that must not be saved into <<env.NAME>>.
type references struct {
	env environ.Env
	// known names the variables whose values are recognized wherever they stand.
	known []string
	// marked are the values that a host's configuration calls secret.
	marked []string
	// isTyped means that a variable or header is referred to only if it looks secret.
	isTyped bool
	// prefix starts the names that we make up.
	prefix    string
	variables []Variable
}

func newReferences(target spec.Options, read map[string]string, server string) *references {
	env := environ.FromList(target.Env)
	r := &references{env: env, prefix: strings.ToUpper(variableName(Stem(server)))}
	if target.Server != nil {
		r.marked = target.Server.Secrets
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		_, wasRead := read[name]
		switch value := env[name]; {
		case value == "" || variableName(name) != name:
		case secret.Is(name, value) && !secret.IsWeak(value), wasRead && (len(value) >= minRecognized || slices.Contains(r.marked, value)):
			r.known = append(r.known, name)
		}
	}
	slices.SortStableFunc(r.known, func(a, b string) int { return len(env[b]) - len(env[a]) })
	return r
}

var notInName = lazy.Regexp(`[^A-Za-z0-9_]+`)

func variableName(text string) string {
	name := strings.Trim(notInName().ReplaceAllString(text, "_"), "_")
	if name == "" || name[0] <= '9' {
		return strings.TrimSuffix("MCP_"+name, "_")
	}
	return name
}

// refer returns <<env.NAME>> for a value. NAME is the wanted one, unless that
// has another value already.
func (r *references) refer(wanted, value, origin string, isSecret bool) string {
	wanted, isSecret = variableName(wanted), isSecret || slices.Contains(r.marked, value)
	if i := slices.IndexFunc(r.known, func(name string) bool { return r.env[name] == value }); i >= 0 && r.env[wanted] != value {
		wanted = r.known[i]
	}
	for n, name := 1, wanted; ; n++ {
		held, isSet := r.env.Lookup(name)
		switch i := slices.IndexFunc(r.variables, func(v Variable) bool { return v.Name == name }); {
		case i >= 0 && r.variables[i].value == value:
			r.variables[i].isSecret = r.variables[i].isSecret || isSecret
			return "<<env." + name + ">>"
		case i < 0 && (!isSet || held == value):
			r.variables = append(r.variables, Variable{name, origin, isSet, value, isSecret})
			return "<<env." + name + ">>"
		case n == 1 && !strings.HasPrefix(wanted, r.prefix+"_"):
			name = r.prefixed(wanted)
		default:
			name = wanted + "_" + strconv.Itoa(n+1)
		}
	}
}

func (r *references) prefixed(name string) string {
	return r.prefix + "_" + strings.ToUpper(strings.Trim(notInName().ReplaceAllString(name, "_"), "_"))
}

// variable writes the value of a variable of the server's environment.
func (r *references) variable(name, value string) string {
	switch {
	case !r.isTyped:
		return r.refer(name, value, "env."+name+" in the host's configuration", secret.Likely(name, value))
	case secret.Likely(name, value) && !strings.Contains(value, "<<"):
		return r.refer(name, value, "the server's variable "+name, true)
	}
	return r.word("", value, asTyped)
}

func asTyped(text string) string { return text }

var scheme = lazy.Regexp(`(?i)^(Bearer|Basic|Token) +(\S.*)$`)

func (r *references) header(name, value string) string {
	match := scheme().FindStringSubmatch(value)
	if r.isTyped && (strings.Contains(value, "<<") || match == nil && !secret.Likely(name, value)) {
		return r.word("", value, asTyped)
	}
	if match != nil {
		return match[1] + " " + r.refer(r.prefixed("token"), match[2], "what follows "+match[1]+" in the header "+name, true)
	}
	return r.refer(r.prefixed(strings.TrimPrefix(strings.ToLower(name), "x-")), value, "the header "+name, secret.Likely(name, value))
}

// word writes an argument or a URL. flag is the word before it, and escape
// writes the parts that stay.
func (r *references) word(flag, word string, escape func(string) string) string {
	spans := secret.FindInArgument(flag, word)
	for _, name := range r.known {
		for from := 0; strings.Contains(word[from:], r.env[name]); {
			start := from + strings.Index(word[from:], r.env[name])
			from = start + len(r.env[name])
			spans = append(spans, secret.Span{Start: start, End: from, Name: name})
		}
	}
	for _, value := range r.marked {
		if start := strings.Index(word, value); start >= 0 && value != "" {
			spans = append(spans, secret.Span{Start: start, End: start + len(value), Name: "secret", Origin: "a secret in the server's command or URL"})
		}
	}
	// Of two that overlap, the one that starts first or is longer is kept.
	slices.SortStableFunc(spans, func(a, b secret.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var written strings.Builder
	done := 0
	for _, s := range spans {
		if s.End <= done {
			continue
		}
		start := max(s.Start, done)
		value, name := word[start:s.End], s.Name
		if s.Origin != "" {
			name = r.prefixed(name)
		}
		written.WriteString(escape(word[done:start]))
		written.WriteString(r.refer(name, value, cmp.Or(s.Origin, "a part of the server's command or URL"), s.Origin != "" || secret.Likely(name, value)))
		done = s.End
	}
	return written.String() + escape(word[done:])
}
