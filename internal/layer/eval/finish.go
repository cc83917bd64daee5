package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/eval/score"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
)

// baselineTest is the name of the results that compare a model's health with the baseline.
const baselineTest = "health against the baseline"

// An outcome is what is kept of an attempt until its profile's last test has run.
type outcome struct {
	// score is nil unless the case was decided, and recording unless it was had live.
	score     *CaseScore
	recording *Recording
	// undecidable means that the case has nothing to try on this server, or needs a judge.
	undecidable bool
	// unproved means that it is undecided, though another answer could have passed without a judge.
	unproved bool
	// version1Score is set for a recording of version 1. It counts an undecided
	// conversation as passed, as the baseline that was written with it did.
	version1Score *CaseScore
}

func readBaseline(settings *layer.Settings) (score.Baseline, error) {
	if settings.Baseline == "" {
		return nil, nil
	}
	switch baseline, err := score.ReadBaseline(settings.Baseline); {
	case errors.Is(err, fs.ErrNotExist) && settings.Update:
		return nil, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("baseline: there is no %s; --update writes it", settings.Baseline)
	default:
		return baseline, err
	}
}

// Finish adds up a profile's evals by model. The figures go with the last
// cases: as a result of their own they would count as a pass.
func (r *runner) Finish(results []*layer.Result) (more []*layer.Result) {
	defer clear(r.outcomes)
	byModel := map[string][]*layer.Result{}
	var models []string
	for _, result := range results {
		// A later test can reveal that something which an eval saw is a secret.
		if recording := r.outcomes[result].recording; recording != nil {
			r.saveAgain(result, recording)
		}
		if model := modelCaseOf(&result.Case).model; model != nil {
			if byModel[model.Name] == nil {
				models = append(models, model.Name)
			}
			byModel[model.Name] = append(byModel[model.Name], result)
		}
	}
	var scores []ModelScore
	for _, model := range models {
		own := byModel[model]
		// The baseline comes first, so that a model whose answers cease to be provable still falls below it.
		if r.Baseline != "" {
			whole, _ := r.scoreOf(model, own)
			more = append(more, r.compareWithBaseline(whole, own, results))
			r.withholdPasses(own, more[len(more)-1])
		} else {
			r.withholdPasses(own)
		}
		if modelScore, last := r.scoreOf(model, own); last != nil {
			scores = append(scores, modelScore)
			maps.Copy(last.Metrics, modelScore.Metrics())
		}
	}
	for _, result := range slices.Backward(results) {
		if r.isScored(result) {
			result.Tables = append(result.Tables, scoreTables(result.Profile.Name, scores)...)
			break
		}
	}
	return more
}

// scoreOf also returns the last result that counts, if any.
func (r *runner) scoreOf(model string, results []*layer.Result) (total ModelScore, last *layer.Result) {
	total.Model = model
	for _, result := range results {
		if r.isScored(result) {
			total.Cases, last = append(total.Cases, r.outcomes[result].score), result
		}
	}
	return total, last
}

// withholdPasses skips the generated cases that a model passed, and any results that rest on them,
// if it left more unproved. A model that lies in those would otherwise get a green run.
func (r *runner) withholdPasses(results []*layer.Result, dependent ...*layer.Result) {
	var passed []*layer.Result
	unproved := 0
	for _, result := range results {
		switch {
		case !result.Options.(*Options).Generate || modelCaseOf(&result.Case).conversation.version1:
		case result.Findings.Failed():
			return
		case r.isScored(result):
			passed = append(passed, result)
		case r.outcomes[result].unproved:
			unproved++
		}
	}
	if unproved > len(passed) {
		for _, result := range append(passed, dependent...) {
			result.SkipReason = fmt.Sprintf("its checks hold, but that says little of a model that left %d of %d generated cases undecided", unproved, unproved+len(passed))
		}
	}
}

func (r *runner) saveAgain(result *layer.Result, recording *Recording) {
	if result.Findings.Failed() {
		_ = recordingFileOf(result.Case).Save(recording) // The first save has reported any error.
	} else {
		save(result, recording)
	}
}

func (r *runner) isScored(result *layer.Result) bool {
	return r.outcomes[result].score != nil && !result.Skipped()
}

// compareWithBaseline returns the result of a model's health. own are the results of its cases.
func (r *runner) compareWithBaseline(modelScore ModelScore, own, results []*layer.Result) *layer.Result {
	first := own[0]
	s, profile := first.Suite, first.Profile
	result := &layer.Result{
		Case:       layer.Case{Test: &suite.Test{Name: baselineTest, Layer: key}, Suite: s, Part: s.Own, Profile: profile, Label: modelScore.Model},
		Findings:   finding.Set{Policy: s.Own.Policy},
		RerunFlags: []string{"--tag", key, "--baseline", r.Baseline},
	}
	result.Findings.Policy.Strict = first.Findings.Policy.Strict
	switch {
	case len(modelScore.Cases) == 0:
		result.SkipReason = "no case was graded"
		return result
	case r.lacksEvals(s, modelScore.Model, results):
		result.SkipReason = "some evals were left out or could not be graded, so the health is not that of the whole suite"
		return result
	}
	result.Metrics = modelScore.Metrics()
	entry := score.Key{Suite: s.Secrets.RedactUnnamed("", s.Name), Profile: profile.Name, Model: modelScore.Model}
	if r.Update {
		health := modelScore.Health().Score
		if err := score.UpdateBaseline(r.Baseline, score.Baseline{entry: health}); err != nil {
			result.Findings.Add(notSaved("baseline", err))
		} else {
			result.Remarks = []string{fmt.Sprintf("health %.3f, written to %s", health, r.Baseline)}
		}
		return result
	}
	command := slices.Concat([]string{"mcpspec", "run", s.File}, result.RerunFlags, []string{"--update"})
	if r.Mode == layer.Live {
		command = append(command, "--eval", string(layer.Live))
	}
	remark, findings := modelScore.compare(max(modelScore.Health().Score, r.version1Health(own)), r.baseline, entry, evalsOf(s, first.Part).MaxHealthDrop, shellwords.Join(command))
	result.Findings.Add(findings...)
	if remark != "" {
		result.Remarks = []string{remark}
	}
	return result
}

// version1Health is the health as it was counted when recordings of version 1 were made.
func (r *runner) version1Health(results []*layer.Result) float64 {
	var total ModelScore
	for _, result := range results {
		if o := r.outcomes[result]; o.version1Score != nil || o.score != nil {
			total.Cases = append(total.Cases, cmp.Or(o.version1Score, o.score))
		}
	}
	return total.Health().Score
}

// lacksEvals reports whether a filter or a failure kept a case of a model from its score.
func (r *runner) lacksEvals(s *suite.Suite, model string, results []*layer.Result) bool {
	for _, part := range s.Parts() {
		if slices.ContainsFunc(part.Tests, func(t *suite.Test) bool { return t.Layer == key && !r.Selects(t) }) {
			return true
		}
	}
	return slices.ContainsFunc(results, func(result *layer.Result) bool {
		on, meant := modelCaseOf(&result.Case).model, result.Skip != "" || r.outcomes[result].undecidable
		return (on == nil || on.Name == model) && !r.isScored(result) && !meant
	})
}
