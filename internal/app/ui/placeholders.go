package ui

import (
	"crypto/rand"
	"errors"
	"strings"
	"sync"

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
	mu           sync.Mutex
	names, texts map[string]string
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

func (p *placeholders) name(text string) string {
	if strings.Trim(text, "*") == "" {
		return text
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.names == nil {
		p.names, p.texts = map[string]string{}, map[string]string{}
	}
	for p.names[text] == "" {
		if name := secret.Masked + "{#" + strings.ToLower(rand.Text()[:6]) + "}"; p.texts[name] == "" {
			p.names[text], p.texts[name] = name, text
		}
	}
	return p.names[text]
}

// restore puts the secrets back, and adds them to a masker, as a change to the text may hide that they are secret. A placeholder from
// another process would be saved in place of its secret, so it is an error.
func (p *placeholders) restore(text string, secrets *secret.Masker) (restored string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	restored = placeholder().ReplaceAllStringFunc(text, func(name string) string {
		if p.texts[name] == "" {
			err = errors.New(name + " stood for a secret in an earlier mcpspec ui; write the value, or better <<env.NAME>>")
		}
		secrets.Add(p.texts[name])
		return p.texts[name]
	})
	return restored, err
}
