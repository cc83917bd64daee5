package step

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/golden"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
)

func (o *outcome) checkSnapshot(g *suite.Golden, goldens Goldens) []finding.Finding {
	value, _ := o.content.Value()
	switch {
	case !o.hasResult():
		value = o.errorValue()
	case o.isBlank() && len(o.content.Items) > 0:
		// Any image would equal the empty text.
		value = o.content.Items
	}
	return LocateAll(golden.CheckSnapshot(value, goldens.Options(g, o.vars.Secrets())), g.Pos)
}

// Goldens says when a run writes contracts and snapshots, as golden.Options does.
type Goldens struct {
	Update, KeepMissing bool
	Review              func(file string, content []byte)
}

// Options says how to hold a run against a contract or snapshot.
func (w Goldens) Options(g *suite.Golden, secrets *secret.Masker) golden.Options {
	if g.ReadOnly {
		w = Goldens{KeepMissing: true}
	}
	return golden.Options{
		File: g.File, IgnorePaths: g.IgnorePaths, Replacements: g.Replacements,
		Update: w.Update, KeepMissing: w.KeepMissing, Review: w.Review, Secrets: secrets,
	}
}
