package lint

import (
	"context"
	"errors"

	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/lint/directory"
	"github.com/mcpspec/mcpspec/internal/layer/lint/judge"
	"github.com/mcpspec/mcpspec/internal/layer/lint/portability"
	"github.com/mcpspec/mcpspec/internal/layer/lint/scanner"
	"github.com/mcpspec/mcpspec/internal/layer/shared/llm"
	"github.com/mcpspec/mcpspec/internal/layer/shared/models"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// Layer is the lint key of a test.
var Layer = layer.Layer{Key: "lint", Rules: Rules, Decode: decodeOptions, New: layer.Simple(run)}

var keys = decode.NewKeys("lint", "families", "hosts", "scanners", "judge")

func decodeOptions(d *decode.Decoder, n *yamltree.Node, t *suite.Test) any {
	switch {
	case n.Kind == yamltree.Bool:
		return Options{}
	case n.Kind != yamltree.Map:
		return Options{Families: d.Choices(n, "lint", Families())}
	}
	d.Object(n, keys)
	var judgeName suite.Name
	if value := n.Get("judge"); value != nil {
		judgeName = suite.Name{Text: d.Name(value, "judge"), Pos: value.Pos}
		d.CheckTest(t, func(v decode.View) { models.Of(v.Suite, v.Part).Require(d, judgeName) })
	}
	return Options{
		Families: d.Choices(n.Get("families"), "families", Families()),
		Hosts:    d.Choices(n.Get("hosts"), "hosts", portability.Hosts()),
		Scanners: d.Choices(n.Get("scanners"), "scanners", scanner.Names()),
		Judge:    judgeName.Text,
	}
}

func run(ctx context.Context, a *layer.Attempt) error {
	declared, err := a.Catalog(ctx)
	if err != nil {
		return err
	}
	options := a.Options.(Options)
	options.Revision, options.Env = a.Lease.Protocol, a.Suite.Env
	if command, err := a.Lease.Command(); err == nil {
		options.SourceDir = command.Dir
	}
	err = readViewsAndSkills(ctx, a, declared, &options)
	a.Add(Run(ctx, declared, options)...)
	if err != nil {
		return err
	}
	a.Remarks = append(a.Remarks, directory.Verdicts(options.Families, a.Findings.Items)...)
	if model := models.Of(a.Suite, a.Part).Find(options.Judge); model != nil {
		a.Progress("asking the model " + model.Name)
		a.Add(newJudge(ctx, a, model).Run(ctx, declared)...)
	}
	a.SkipReason = scanner.SkipReason(a.Findings.Items)
	return nil
}

func newJudge(ctx context.Context, a *layer.Attempt, model *models.Model) judge.Judge {
	return judge.Judge{
		Name: model.Name, ID: model.ID.Node.Text, Temperature: model.Temperature, File: suite.VerdictsFile(a.Suite.File),
		Redact: func(text string) string { return a.Suite.Secrets.RedactUnnamed("", text) },
		Connect: func() (llm.Model, error) {
			// A monitor would pay at every turn for a declaration that keeps changing.
			if a.Lease.Goldens().KeepMissing {
				return nil, errors.New("a monitor only reads saved verdicts; add them with mcpspec run")
			}
			client, _, err := models.Connect(ctx, a, model, a.Lease.NewScope())
			return client, err
		},
	}
}
