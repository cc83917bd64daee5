package ui

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	placeholder = lazy.Regexp(`\*\*\*\{#[a-z2-7]{6}\}`)
	stars       = lazy.Regexp(`\*{3,}`)
)

// placeholders let the page edit a text without seeing the secrets in it. Each
// stands for the very characters that it replaced, however the secret was spelt.
type placeholders struct {
	mu sync.Mutex
	// A value is a string or a json.Number.
	names  map[any]string
	values map[string]any
}

// hide replaces each secret in a text. The lines keep their numbers.
func (p *placeholders) hide(text string, secrets *secret.Masker) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		// The line is the parts that are kept, in order, with a secret between each two.
		kept := stars().Split(secrets.Mask(line), -1)
		rest := strings.TrimPrefix(line, kept[0])
		out.WriteString(kept[0])
		for i, part := range kept[1:] {
			size := strings.Index(rest, part)
			if i == len(kept)-2 {
				size = len(rest) - len(part)
			}
			out.WriteString(p.name(rest[:size]) + part)
			rest = rest[size+len(part):]
		}
	}
	return out.String()
}

func (p *placeholders) name(value any) string {
	if text := fmt.Sprint(value); strings.Trim(text, "*") == "" {
		return text
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.names == nil {
		p.names, p.values = map[any]string{}, map[string]any{}
	}
	for p.names[value] == "" {
		if name := secret.Masked + "{#" + strings.ToLower(rand.Text()[:6]) + "}"; p.values[name] == nil {
			p.names[value], p.values[name] = name, value
		}
	}
	return p.names[value]
}

// value is nil for a name that this process has not given.
func (p *placeholders) value(name string) any {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.values[name]
}

// restore puts the secrets back, and adds them to a masker, as a change to the text may hide that
// they are secret. A placeholder from another process would be saved in place of its secret, so it is an error.
func (p *placeholders) restore(text string, secrets *secret.Masker) (restored string, err error) {
	restored = placeholder().ReplaceAllStringFunc(text, func(name string) string {
		value := p.value(name)
		if value == nil {
			err = errors.New(name + " stood for a secret in an earlier mcpspec ui; write the value, or better <<env.NAME>>")
			return name
		}
		secrets.AddValue(value)
		return fmt.Sprint(value)
	})
	return restored, err
}

// hideTest is hide for the value of a test.
func (p *placeholders) hideTest(test any, secrets *secret.Masker) any {
	test = jsonvalue.MapScalars(test, func(_ string, value any) any {
		if number, ok := value.(json.Number); ok && secrets.Mask(string(number)) != string(number) {
			return p.name(number)
		}
		return value
	})
	return secret.Rewrite(test, func(_, text string) string { return p.hide(text, secrets) })
}

// restoreTest undoes hideTest, for a test from the page's form.
func (p *placeholders) restoreTest(test map[string]any, secrets *secret.Masker) (restored map[string]any, err error) {
	withNumbers := jsonvalue.MapScalars(test, func(_ string, value any) any {
		if number, ok := p.value(fmt.Sprint(value)).(json.Number); ok {
			secrets.AddValue(number)
			return number
		}
		return value
	})
	restored = jsonvalue.Object(secret.Rewrite(withNumbers, func(_, text string) string {
		text, failure := p.restore(text, secrets)
		err = errors.Join(err, failure)
		return text
	}))
	return restored, err
}
