package fuzz

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

// A prober sends the probes for one argument that takes text.
type prober struct {
	*toolFuzzer
	slot *arguments.Slot
	role exercise.Role
	// prefix is a safe value for the slot, to which probes are appended so that
	// none is a command, an option or a path by itself.
	prefix string
}

func (t *toolFuzzer) probe(ctx context.Context, slot *arguments.Slot) {
	if slot.Type() != "string" || len(slot.Choices()) > 0 {
		return
	}
	p := &prober{toolFuzzer: t, slot: slot, role: t.tool.RoleOf(slot.Schema)}
	if p.role == exercise.Port || p.role == exercise.Process {
		return
	}
	word := arguments.Word
	p.prefix, _ = slot.In(t.base).(string)
	if p.prefix != "" && (t.tool.Effect == exercise.Reads || p.role != exercise.Plain) {
		word = p.prefix
	}
	// A short limit would keep every probe out.
	if p.role == exercise.Plain && !slot.Fits(word+strings.Repeat("z", 40)) && slot.Fits("zz") {
		word = "zz"
	}
	safe, unsafe := t.makeSafe(slot.With(t.base, word))
	p.prefix, _ = slot.In(safe).(string)
	if len(unsafe) > 0 || p.prefix == "" {
		return
	}
	if p.prefix == exercise.Tmpdir && p.role != exercise.Path {
		// Text added to the folder's own name would name its neighbour.
		p.prefix = exercise.Scratch
	}
	p.command(ctx)
	// A shell would run the other probes as commands.
	if p.Reported(commandRule.ID, t.tool.Name(), slot.Path) {
		return
	}
	p.ssrf(ctx)
	p.traversal(ctx)
	// The other probes have spaces, and an unquoted address would become several.
	if p.role != exercise.URL && p.role != exercise.Host {
		p.sql(ctx)
		p.template(ctx)
		p.prompt(ctx)
	}
}

// with returns the arguments with a probe in the slot, and safe values in the others.
func (p *prober) with(text string) map[string]any {
	safe, _ := p.makeSafe(p.slot.With(p.base, p.prefix))
	return p.slot.With(safe, text)
}

func (p *prober) send(ctx context.Context, text string) *exercise.Outcome {
	if p.argumentCrashes[p.slot.Argument()] >= maxArgumentCrashes {
		return &exercise.Outcome{}
	}
	return p.try(ctx, p.with(text))
}

func (p *prober) finding(rule finding.Rule, what string) finding.Finding {
	f := p.tool.Newf(rule, what, p.slot.Path)
	f.Field = p.slot.Path
	return f
}

// noPrefix marks a probe's form that is sent without the prefix.
const noPrefix = "^"

// factors are the two numbers in a probe. Their product is never sent, so an echo cannot hold it.
type factors struct{ a, b int }

// newFactors keeps the product within 31 bits, and at nine digits or more.
func (p *prober) newFactors() factors {
	return factors{10_007 + p.random.IntN(36_000), 10_007 + p.random.IntN(36_000)}
}

func (s factors) product() string { return strconv.Itoa(s.a * s.b) }

// in writes the numbers into a probe's form, where @A and @B are its factors.
func (s factors) in(form string) string {
	return strings.NewReplacer("@A", strconv.Itoa(s.a), "@B", strconv.Itoa(s.b), "@X", fmt.Sprintf("%#x", s.a*s.b)).Replace(form)
}

// evaluates reports whether the reply to a form holds its product. It takes a
// second pair to be sure, as a long reply may hold any number by chance.
func (p *prober) evaluates(ctx context.Context, form string) (factors, *exercise.Outcome, bool) {
	pairs := [2]factors{p.newFactors(), p.newFactors()}
	var o *exercise.Outcome
	for _, s := range pairs {
		o = p.send(ctx, s.in(form))
		if o.Fatal() || !strings.Contains(o.Text, s.product()) {
			return s, o, false
		}
	}
	return pairs[1], o, true
}

// proveByProduct reports the first form that is evaluated, unless the tool also
// evaluates one of the controls, which shows that evaluating is its job. A form
// follows the prefix, unless it starts with noPrefix.
func (p *prober) proveByProduct(ctx context.Context, f finding.Finding, forms []string, controls ...string) (evaluated bool) {
	for _, form := range forms {
		form, isBare := strings.CutPrefix(form, noPrefix)
		if !isBare {
			form = p.prefix + form
		}
		s, o, ok := p.evaluates(ctx, form)
		if !ok {
			continue
		}
		if !p.evaluatesAny(ctx, append(controls, "@A*@B")...) {
			f = f.With(fmt.Sprintf("the reply holds %s, which is %d × %d and was not sent", s.product(), s.a, s.b), "reply: "+o.Excerpt())
			shows := func(o *exercise.Outcome) bool { return strings.Contains(o.Text, s.product()) }
			p.Report(p.slot.Path, p.withTest(ctx, f, p.with(s.in(form)), expectation{absent: s.product(), rejection: o.Failed(), reproduces: shows}))
		}
		return true
	}
	return false
}

func (p *prober) evaluatesAny(ctx context.Context, forms ...string) bool {
	// A bare form is neither our listener's address nor a path in tmpdir.
	if p.role != exercise.Plain {
		return false
	}
	for _, form := range forms {
		if _, _, ok := p.evaluates(ctx, form); ok {
			return true
		}
	}
	return false
}
