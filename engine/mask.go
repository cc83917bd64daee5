package engine

import (
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
)

// quotesTraffic reports whether a result may hold text of a request or a reply.
func quotesTraffic(t *TestResult) bool {
	return t.Status != Passed || len(t.Findings)+len(t.Ignored)+len(t.Checks)+len(t.Remarks)+len(t.Tables)+len(t.Wire) > 0
}

// mask takes every secret out of a result but for its name. Each field that can hold
// text of a server or a spec must be named here.
func mask(t *TestResult, secrets *secret.Masker) {
	for _, text := range []*string{&t.Variant, &t.Profile, &t.SkipReason} {
		*text = secrets.Mask(*text)
	}
	for i := range t.Findings {
		suite.MaskFinding(&t.Findings[i], secrets)
	}
	for i := range t.Ignored {
		suite.MaskFinding(&t.Ignored[i].Finding, secrets)
		t.Ignored[i].Reason = secrets.Mask(t.Ignored[i].Reason)
	}
	for i := range t.Checks {
		t.Checks[i].Reason = secrets.Mask(t.Checks[i].Reason)
	}
	t.Remarks = secrets.MaskAll(t.Remarks)
	for i, table := range t.Tables {
		t.Tables[i].Title, t.Tables[i].Columns = secrets.Mask(table.Title), secrets.MaskAll(table.Columns)
		for j, row := range table.Rows {
			table.Rows[j] = secrets.MaskAll(row)
		}
	}
	for i, chart := range t.Charts {
		t.Charts[i].Title = secrets.Mask(chart.Title)
		for j, point := range chart.Points {
			chart.Points[j].Label = secrets.Mask(point.Label)
		}
	}
	for i := range t.Wire {
		t.Wire[i].Text = secrets.Mask(t.Wire[i].Text)
	}
}
