// Package eval connects a model to a server's tools, and grades what it does
// against the evidence of that same run.
package eval

import (
	"context"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/llm"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
)

// A Case is one conversation to have, in each of its phrasings.
type Case struct {
	// Label tells a generated case from the others of its test.
	Label string
	// Hard is set for a chain or a write.
	Hard bool
	// Skip says why the case cannot be tried, if so.
	Skip string

	turns  []*Turn
	repeat int
	// writes lets permitted tools run that are not read-only.
	writes bool
	generated
}

// Written is the one case of a test that spells out its prompts.
func Written(test *Options) *Case {
	return &Case{Hard: test.IsHard(), turns: test.Turns, repeat: test.Repeat, writes: true}
}

func (c *Case) phrasings() int {
	most := 0
	for _, turn := range c.turns {
		most = max(most, len(turn.Prompts))
	}
	return most
}

// A Server is what a model is shown, and the way to its tools.
type Server struct {
	// Tools are offered to the model. AppTools are only for an app's view.
	Tools, AppTools []catalog.Item
	Instructions    string
	// Anonymize takes out of a definition what differs at each start, such as tmpdir.
	Anonymize func(string) string
	// Call is nil in a replay.
	Call func(ctx context.Context, tool catalog.Item, arguments map[string]any) (*wire.Reply, error)
}

func (s Server) tool(name string) catalog.Item {
	if i := slices.Index(catalog.Names(s.Tools), name); i >= 0 && name != "" {
		return s.Tools[i]
	}
	return nil
}

// asRecorded is the server as a recording's model saw it. Version 1 offered every tool.
func (s Server) asRecorded(r *Recording) Server {
	if r.Version == 1 {
		s.Tools = slices.Concat(s.Tools, s.AppTools)
	}
	return s
}

// A Job is one case on one model.
type Job struct {
	Case *Case
	// Detail tells it from the test's other cases on the same model.
	Detail string
	Test   *Options
	Evals  *Evals
	Model  *Model
	Server Server
	File   RecordingFile
	// Result is filled in. Lease runs the test's steps.
	Result *layer.Result
	Lease  *host.Lease
	// NewScope makes the variables of one conversation, and Vars are their
	// definitions, outermost first.
	NewScope func() *scope.Scope
	Vars     []suite.Vars
	// Captures names those of setup and steps, which replace a variable.
	Captures []string
	Secrets  *secret.Masker

	// Agent and Judge are nil in a replay, and Judge also where NeedsJudge is false.
	Agent, Judge llm.Model
	// ModelID is the provider's name for Agent.
	ModelID string
	// Timeout bounds each request to a model. 0 chooses.
	Timeout time.Duration
}

// NeedsJudge reports whether a live run of the case asks a judge.
func (j *Job) NeedsJudge() bool {
	return j.Evals.Judge != nil && slices.ContainsFunc(j.Case.turns, j.isJudged)
}

// live has the conversations and grades them.
func (j *Job) live(ctx context.Context) outcome {
	if !j.checkToolNames() {
		return outcome{}
	}
	definition, err := j.definition()
	if err != nil {
		return j.stop(err)
	}
	recording := j.File.newRecording(j.Server, definition)
	recording.Model = j.ModelID
	grades, err := j.gradeAll(func(phrasing int, _ bool) (*run, expression.Scope, error) {
		vars := j.NewScope()
		r, err := j.runLive(ctx, phrasing, vars)
		recording.Runs = append(recording.Runs, r)
		return r, vars, err
	})
	if err != nil {
		return j.stop(err)
	}
	o := j.conclude(grades, j.ModelID)
	o.recording = recording
	return o
}

// replay grades the recorded conversations again. It calls no model and no tool.
func (j *Job) replay() outcome {
	recording, err := j.File.read()
	if err == nil {
		j.Server = j.Server.asRecorded(recording)
	}
	if !j.checkToolNames() {
		return outcome{}
	}
	if err != nil {
		return j.stop(err)
	}
	grades, err := j.gradeRecording(recording)
	if err != nil {
		return j.stop(err)
	}
	o := j.conclude(grades, recording.Model)
	if recording.Version == 1 {
		o.version1Score = j.newCaseScore(grades, recording.Model)
	}
	j.Result.Remarks = append(j.Result.Remarks, "replayed from a recording of "+recording.Model)
	return o
}

func (j *Job) gradeRecording(recording *Recording) ([]*grade, error) {
	definition, err := j.definition()
	if err != nil {
		return nil, err
	}
	if err := j.File.checkCurrent(recording, j.Server, definition); err != nil {
		return nil, err
	}
	left := recording.Runs
	return j.gradeAll(func(phrasing int, retry bool) (*run, expression.Scope, error) {
		i := slices.IndexFunc(left, func(r *run) bool { return r.Phrasing == phrasing+1 })
		switch {
		case i < 0 && retry:
			return nil, nil, nil
		case i < 0 || !left[i].covers(j.Case.turns):
			return nil, nil, j.File.unusable("it lacks a conversation of the case")
		}
		r := left[i]
		left = left[i+1:]
		vars, err := j.restored(r)
		return r, vars, err
	})
}

// A source gives the next conversation of a phrasing, or for a retry perhaps none.
type source func(phrasing int, retry bool) (*run, expression.Scope, error)

func (j *Job) gradeAll(next source) ([]*grade, error) {
	var grades []*grade
	for phrasing := range j.Case.phrasings() {
		for try := 0; try < j.Case.repeat || try == 1 && grades[len(grades)-1].failed(); try++ {
			retry := try == j.Case.repeat
			r, vars, err := next(phrasing, retry)
			if err != nil {
				return nil, err
			}
			if r == nil {
				break
			}
			g, err := j.grade(r, vars)
			if err != nil {
				return nil, err
			}
			if retry {
				grades[len(grades)-1].retried = true
			}
			grades = append(grades, g)
		}
	}
	return grades, nil
}

// checkToolNames reports whether the tools that the test names exist.
func (j *Job) checkToolNames() bool {
	found := j.Result.Findings.Empty()
	found.Add(j.Test.unknownTools(j.Server.Tools, j.Server.AppTools)...)
	j.Result.Findings.Merge(found)
	return !found.Failed()
}
