package eval

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/eval/score"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const key = "eval"

// Layer is the eval key of a test, with the suite's models and evals.
var Layer = layer.Layer{
	Key: key, Rules: Rules, Decode: decodeOptions, SuiteKeys: []string{"models", "evals"}, DecodeSuite: decodeEvals,
	TestKeys: []string{"steps", "after", "cleanup"}, DecodeTest: decodeSteps,
	Traits: layer.Traits{CallsTools: true, Costly: costly}, Relies: relies, Validate: validate, New: newRunner,
}

func costly(mode layer.ModelMode) string {
	if mode == layer.Live {
		return "live evals"
	}
	return ""
}

func validate(suites []*suite.Suite, settings *layer.Settings) error {
	if mode := settings.Mode; mode != layer.Replay && mode != layer.Record && mode != layer.Live {
		return fmt.Errorf("eval: want replay, record or live, got %q", mode)
	}
	var known []string
	for _, s := range suites {
		for _, part := range s.Parts() {
			for _, model := range evalsOf(s, part).Models {
				known = append(known, model.Name)
			}
		}
	}
	for _, name := range settings.Models {
		if !slices.Contains(known, name) {
			return fmt.Errorf("model: no suite has a model called %s%s", name, suggest.HintOrList(name, known))
		}
	}
	_, err := readBaseline(settings)
	return err
}

// A runner runs the evals of one suite.
type runner struct {
	*layer.Settings
	baseline score.Baseline
	// depths has the Depths of each generate test.
	depths map[*suite.Test]Depths
	// listed holds the tools that replays found, and outcomes what Finish needs of each result.
	listed   map[listing]listedTools
	outcomes map[*layer.Result]outcome
}

// A modelCase is the Data of a case: one conversation on one model. A generate test
// has none until its server's tools are known.
type modelCase struct {
	model        *Model
	conversation *Case
}

func modelCaseOf(c *layer.Case) modelCase {
	p, _ := c.Data.(modelCase)
	return p
}

func newRunner(_ *suite.Suite, settings *layer.Settings) (layer.Runner, error) {
	baseline, err := readBaseline(settings)
	return &runner{
		Settings: settings, baseline: baseline,
		depths: map[*suite.Test]Depths{}, listed: map[listing]listedTools{}, outcomes: map[*layer.Result]outcome{},
	}, err
}

// Plan gives an eval a case for each model.
func (r *runner) Plan(c layer.Case) []layer.Case {
	switch test := c.Options.(*Options); {
	case !test.Generate:
		return r.onModels(c, Written(test))
	case len(r.agents(c, false))+len(r.agents(c, true)) == 0:
		return nil
	default:
		return []layer.Case{c}
	}
}

// agents lists the models that the run has for a case.
func (r *runner) agents(c layer.Case, hard bool) []*Model {
	return slices.DeleteFunc(slices.Clone(evalsOf(c.Suite, c.Part).Agents(c.Options.(*Options), hard)), func(model *Model) bool {
		return len(r.Models) > 0 && !slices.Contains(r.Models, model.Name)
	})
}

func (r *runner) onModels(c layer.Case, conversation *Case) []layer.Case {
	var cases []layer.Case
	for _, model := range r.agents(c, conversation.Hard) {
		c.Label, c.Data = layer.JoinLabels(model.Name, conversation.Label), modelCase{model, conversation}
		cases = append(cases, c)
	}
	return cases
}

// recordingFileOf says where a case is recorded.
func recordingFileOf(c layer.Case) RecordingFile {
	// --protocol must not change the name of the file.
	if len(c.Protocols) < 2 {
		c.Revision = ""
	}
	command := []string{"mcpspec", "run", c.Suite.File, "--eval", "record", "--run", "^" + regexp.QuoteMeta(c.Name) + "$"}
	// The cases of a generated test depend on its other profiles, so all are recorded together.
	if !c.Options.(*Options).Generate {
		command = append(command, "--model", modelCaseOf(&c).model.Name)
		if c.Profile.Name != "" {
			command = append(command, "--profile", c.Profile.Name)
		}
	}
	return RecordingFile{SpecFile: c.Suite.File, Suite: c.Suite.Name, Test: c.Name, Variant: c.Variant(), Rerecord: shellwords.Join(command), Secrets: c.Suite.Secrets}
}
