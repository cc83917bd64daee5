package exercise

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/layer/shared/permit"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxNotCalledRows is the longest table of withheld tools that is shown without -v.
const maxNotCalledRows = 10

// Finish puts the findings and the layer's tables in the attempt's result.
func (r *Run) Finish(ctx context.Context, tables ...finding.Table) {
	// A crash may come after the reply to the last call.
	if r.Calls > 0 && ctx.Err() == nil {
		if o := r.CheckAlive(ctx); o != nil {
			r.Report("", r.Rules.Crash.Newf("Server stopped serving after the last call").With(o.Text).WithStderr(o.Stderr))
		}
	}
	result := r.Attempt.Result
	result.Add(r.findings...)
	result.Metrics = map[string]float64{
		"tools": float64(len(r.Advertised)), "notCalled": float64(len(r.Decision.Withheld)),
		"calls": float64(r.Calls), "restarts": float64(r.Restarts),
	}
	unverified := slices.DeleteFunc(slices.Clone(r.Tools), func(t *Tool) bool { return slices.Contains(r.verified, t.Name()) })
	if len(unverified) > 0 && len(r.verified) > 0 {
		result.Remarks = append(result.Remarks, fmt.Sprintf("Not verified, since no call succeeded: %d of %s", len(unverified), printable.Count(len(r.Tools), "tool")))
	}
	advice := r.allowAdvice()
	result.Remarks = append(result.Remarks, advice...)
	// A long table would push the advice, which names the same tools, off the screen.
	notCalled := r.Decision.Table()
	notCalled.Detail = len(advice) > 0 && len(notCalled.Rows) > maxNotCalledRows
	for _, table := range append(tables, notCalled) {
		if len(table.Rows) > 0 {
			result.Tables = append(result.Tables, table)
		}
	}
	switch {
	case ctx.Err() != nil:
		result.SkipReason = layer.Interrupted
	case len(r.Advertised) == 0 && r.Calls == 0:
		result.SkipReason = "the server advertises no tools"
	case r.Calls == 0:
		result.SkipReason = "no tool may be called; name some under allow"
	case len(r.verified) == 0:
		result.SkipReason = "no call succeeded, so no tool was verified"
	}
}

// allowAdvice returns allow lists to paste: one that adds the tools that look like
// reads, and one that adds the others after them.
func (r *Run) allowAdvice() []string {
	mayWrite := map[string]bool{}
	for _, item := range r.Advertised {
		// A name may be listed twice.
		mayWrite[item.Name()] = mayWrite[item.Name()] || len(permit.Changes(item)) > 0 || newToolWithoutSchemas(item).Effect != Reads
	}
	var reads, others []string
	for _, w := range r.Decision.Withheld {
		switch {
		case !w.NeedsAllow:
		case mayWrite[w.Tool]:
			others = append(others, permit.Literal(w.Tool))
		default:
			reads = append(reads, permit.Literal(w.Tool))
		}
	}
	var lines []string
	patterns := permit.Patterns(r.allow)
	if len(reads) > 0 {
		patterns = append(patterns, reads...)
		lines = append(lines, "To call the tools that look read-only, check this list and put it under "+r.Attempt.Layer+":", "  allow: "+permit.List(patterns...))
	}
	if len(others) > 0 {
		lines = append(lines, "To call the tools that may change or delete data too, if the data can be lost, put this under "+r.Attempt.Layer+":", "  allow: "+permit.List(append(patterns, others...)...))
	}
	return lines
}
