package eval

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// conclude turns the grades of a case into its result.
func (j *Job) conclude(grades []*grade, modelID string) outcome {
	result := j.Result
	result.Tables = transcripts(grades)
	decided := slices.DeleteFunc(slices.Clone(grades), (*grade).skipped)
	var runs, passed, open int
	for _, g := range grades {
		switch {
		case g.retried:
			result.Retried = true
			continue
		case g.skipped():
			open++
		case !g.failed():
			passed++
		}
		runs++
	}
	// The verdict must be the same whichever way the undecided conversations would go.
	reaches := func(n int) bool { return float64(n)/float64(runs) >= j.Test.MinPassRate }
	holds := reaches(passed + open)
	// Where each conversation must pass and has had its retry, its own findings say all.
	if !holds && runs > 1 && (j.Case.repeat > 1 || j.Test.MinPassRate < 1) {
		f := passRateRule.Newf("Passed %d of %d conversations, want %s", passed, runs-open, percent(j.Test.MinPassRate))
		result.Findings.Add(suite.Locate(f, j.Test.Pos))
	}
	var found []finding.Finding
	for _, g := range grades {
		if holds || !g.retried {
			found = append(found, g.report(holds)...)
			result.Findings.Ignored = appendNew(result.Findings.Ignored, slices.Concat(g.findings.Ignored, g.warnings.Ignored)...)
		}
	}
	result.Findings.Items = append(result.Findings.Items, fold(found)...)

	skipped := slices.IndexFunc(grades, (*grade).skipped)
	if open == runs || holds && !reaches(passed) {
		result.SkipReason, result.Retried = grades[skipped].undecided, false
		return outcome{undecidable: true, unproved: j.Case.question == "" || j.Case.tag != ""}
	}
	score := j.newCaseScore(decided, modelID)
	result.Metrics, result.Remarks = score.metrics(), []string{score.summary()}
	if skipped >= 0 {
		result.Remarks = append(result.Remarks, fmt.Sprintf("%s not counted: %s", printable.Count(len(grades)-len(decided), "conversation"), grades[skipped].undecided))
	}
	return outcome{score: score}
}

// report lists the findings of a run. If the case passes all the same, its errors become notes.
func (g *grade) report(casePassed bool) []finding.Finding {
	var found []finding.Finding
	for _, f := range g.findings.Items {
		if casePassed && f.Severity == finding.Error {
			f.Severity, f.Message = finding.Note, "In a conversation that failed: "+f.Message
		}
		found = appendNew(found, f)
	}
	if !g.retried {
		found = appendNew(found, g.warnings.Items...)
	}
	return found
}

// fold keeps the first of the findings that say the same, so that fifty
// conversations with one fault read as one fault.
func fold(all []finding.Finding) []finding.Finding {
	var kept []finding.Finding
	var more []int
	for _, f := range all {
		i := slices.IndexFunc(kept, func(other finding.Finding) bool {
			return f.ID == other.ID && f.Message == other.Message && f.Tool == other.Tool && f.Line == other.Line && f.Column == other.Column
		})
		if i < 0 {
			kept, more = append(kept, f), append(more, 0)
		} else {
			more[i]++
		}
	}
	for i, times := range more {
		if times > 0 {
			kept[i] = kept[i].With(fmt.Sprintf("and %s; the transcripts (-v) have each", printable.Count(times, "more time")))
		}
	}
	return kept
}

func appendNew[T any](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.ContainsFunc(list, func(other T) bool { return reflect.DeepEqual(item, other) }) {
			list = append(list, item)
		}
	}
	return list
}

func percent(share float64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

// maxCell is as much of one message as a transcript shows.
const maxCell = 4000

func transcripts(grades []*grade) []finding.Table {
	var tables []finding.Table
	for i, g := range grades {
		verdict := "passed"
		if g.skipped() {
			verdict = "undecided"
		} else if g.failed() {
			verdict = "failed"
		}
		table := finding.Table{Title: fmt.Sprintf("Transcript %d of %d (%s)", i+1, len(grades), verdict), Columns: []string{"from", "text"}, Detail: true}
		add := func(from, text string) {
			if text != "" {
				table.Rows = append(table.Rows, []string{from, printable.Clip(text, maxCell)})
			}
		}
		for _, t := range g.run.Turns {
			add("user", t.Prompt)
			for _, r := range t.Replies {
				add("model", r.Text)
				for _, c := range r.Calls {
					add("call", c.String())
					add("result", c.seen())
				}
			}
			if said := t.Judgement; said != nil && said.Score != nil {
				add("judge", strings.TrimSpace(fmt.Sprintf("%.2f %s\n%s", *said.Score, said.Reason, said.Quote)))
			}
		}
		tables = append(tables, table)
	}
	return tables
}
