package exercise

import (
	"context"
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/source"
	"github.com/mcpspec/mcpspec/internal/step"
)

// SourceTool describes a resource, a template or a prompt as a tool that reads.
func SourceTool(s *source.Source) *Tool {
	t := NewTool(s.AsTool())
	t.Effect = Reads
	return t
}

// ForSources returns a finder for TrySource. It starts with the values that
// the tools have returned, and what it learns is not given to them.
func (f *Finder) ForSources() *Finder {
	return &Finder{Run: f.Run, seen: slices.Clone(f.seen), Tries: map[*Tool][]*Try{}}
}

// TrySource requests a resource, template or prompt until some arguments work, and returns
// the best try. It starts from the known values. The try has no Outcome if no safe
// request could be made.
func (f *Finder) TrySource(ctx context.Context, s *source.Source, known []Choice) *Try {
	t := SourceTool(s)
	values := map[string]any{}
	known = slices.DeleteFunc(slices.Clone(known), func(c Choice) bool {
		return c.Guess && needsSafeValue(t.RoleOf(t.Input.Property(c.Name)))
	})
	for _, c := range known {
		values[c.Name] = c.Value
	}
	f.Given = func(*Tool) map[string]any { return values }
	for n := range maxTries + 1 {
		try := f.newTry(t, min(n, maxTries-1))
		if n == maxTries {
			try.inventNumbers()
		}
		if s.HasVariableHost() {
			try.Unsafe = append(try.Unsafe, try.Guesses()...)
		}
		for _, c := range known {
			try.set(c)
		}
		if len(try.Unsafe) > 0 && n == 0 {
			return try
		}
		if len(try.Unsafe) > 0 || f.hasTried(t, try.Values) {
			continue
		}
		method, params := s.Request(f.ExpandTmpdir(try.Values))
		try.Outcome = f.Ask(ctx, method, params)
		if try.Worked() && s.Kind != source.Prompt && len(try.Text) <= maxKept {
			content := step.ReadContent(method, jsonvalue.Object(try.Value))
			value, _ := content.Value()
			f.keepValues(t, &Try{Choices: try.Choices, Outcome: &Outcome{Kind: Succeeded, Value: value}})
		}
		if !try.Failed() || try.Leak != "" {
			return try
		}
		f.Tries[t] = append(f.Tries[t], try)
	}
	best := f.Best(t)
	if best != nil {
		best.AlwaysThrew = f.AlwaysThrew(t)
	}
	return best
}

// inventNumbers replaces each invented value with a number. Prompts and
// templates have no schema that could say that they want one.
func (t *Try) inventNumbers() {
	t.Values = maps.Clone(t.Values)
	for i, c := range t.Choices {
		if c.Source == string(arguments.Invented) {
			t.Values[c.Name], t.Choices[i].Value = "1", "1"
		}
	}
}
