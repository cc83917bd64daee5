package ui

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/report"
)

// A shownResult is one engine.TestResult for the page.
type shownResult struct {
	Title  string        `json:"title"`
	Status engine.Status `json:"status"`
	Facts  string        `json:"facts"`
	// HTML comes from the templates of the HTML report, which escape all text.
	HTML string `json:"html"`
}

func (u *UI) showReport(r *engine.Report) ([]shownResult, error) {
	shown := []shownResult{}
	for _, finished := range r.Suites {
		more, err := u.showResults(finished.File, finished.Tests)
		if err != nil {
			return nil, err
		}
		shown = append(shown, more...)
	}
	return shown, nil
}

func (u *UI) showResults(path string, tests []*engine.TestResult) ([]shownResult, error) {
	shown := []shownResult{}
	for _, test := range tests {
		var rerun string
		if test.Status == engine.Failed {
			rerun = u.options.Rerun(path, test)
		}
		html, err := report.HTMLDetails(test, rerun)
		if err != nil {
			return nil, err
		}
		shown = append(shown, shownResult{report.Title(test), test.Status, cmp.Or(test.SkipReason, factsOf(test)), html})
	}
	return shown, nil
}

func (u *UI) details(_ context.Context, key testKey) ([]shownResult, error) {
	var variants []*engine.TestResult
	u.runs.mu.Lock()
	if result := u.runs.last[key]; result != nil {
		variants = result.variants
	}
	u.runs.mu.Unlock()
	return u.showResults(filepath.Join(u.folder.dir, key.File), variants)
}
