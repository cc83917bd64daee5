package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed" // for the page and its style
	"encoding/base64"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/buildinfo"
	"github.com/mcpspec/mcpspec/internal/layer/all"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// These keep the page of a huge run small enough to open.
const (
	// maxOpen is how many tests start unfolded, and maxOpenRows how many rows of suites.
	maxOpen     = 20
	maxOpenRows = 500
	// maxTraced is how many failures have their wire trace.
	maxTraced = 100
	// maxDetailed is how many tests have more than their findings' messages.
	maxDetailed = 1000
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// Style is the style sheet of the HTML report, for pages that share its look.
func Style() string { return pageStyle }

type page struct {
	*engine.Report
	Release             string
	Verdict, Incomplete string
	Style               template.CSS
	StyleHash           string
	Layers              []layerSummary
	Filters             *filters
	Latency, Slowest    *chartView
	Failures            group
	Groups              []group
	Servers             []coveredList
}

// A group is the failures, or the other tests of one suite.
type group struct {
	Name, File string
	Open       bool
	Classes    string
	Tests      []testView
}

func (g group) Counts() string {
	var s engine.Summary
	for _, test := range g.Tests {
		s.Add(test.Status)
	}
	return strings.Replace(counts(s), ", 0 failed", "", 1)
}

type testView struct {
	*engine.TestResult
	Suite, Rerun, Classes string
	Open, Traced, Brief   bool
}

// HasBody reports whether there is anything to unfold.
func (t testView) HasBody() bool {
	return t.Status == engine.Failed || len(t.Findings)+len(t.Ignored)+len(t.Checks)+len(t.Metrics) > 0 || hasAttachments(t.TestResult)
}

var templates = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page").Funcs(template.FuncMap{
		"show": printable.Inert, "count": printable.Count, "duration": printable.Milliseconds, "number": number, "join": strings.Join, "split": strings.Split,
		"counts": counts, "layer": layerOf, "ranAs": RanAs, "warned": hasWarning, "location": location, "byRule": byRule, "fix": fixOf,
		"caret": newCaretView, "diff": diffPieces, "table": newTableView, "chart": newChartView, "checks": groupChecks,
		"overviews": overviews, "shares": statusShares, "covered": coverageShares,
	}).Parse(pageTemplate)
})

// HTMLDetails returns what the HTML report shows under a test's name, for a page with its Style.
func HTMLDetails(test *engine.TestResult, rerun string) (string, error) {
	t, err := templates()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.ExecuteTemplate(&out, "body", testView{TestResult: test, Rerun: rerun, Traced: len(test.Wire) > 0})
	return out.String(), err
}

func writeHTML(w io.Writer, r *engine.Report, options Options) error {
	t, err := templates()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := t.Execute(out, newPage(r, options)); err != nil {
		return err
	}
	return out.Flush()
}

func newPage(r *engine.Report, options Options) *page {
	p := &page{Report: r, Release: buildinfo.Version(), Verdict: verdict(r), Incomplete: incompleteReason(r), Layers: byLayer(r), Servers: coverage(r)}
	p.Latency, p.Slowest = latencyCharts(r)
	p.Filters = newFilters(p.Layers)

	// Failures come first, so that the limits on detail favour them.
	b := groupBuilder{options: options, filters: p.Filters}
	p.Failures = b.group(r.Suites, true)
	for i, suite := range r.Suites {
		if g := b.group(r.Suites[i:i+1], false); len(g.Tests) > 0 {
			g.Name, g.File, g.Open = suite.Name, suite.File, r.Summary.Passed+r.Summary.Skipped <= maxOpenRows
			p.Groups = append(p.Groups, g)
		}
	}

	// A browser hashes the style with LF line ends.
	style := strings.ReplaceAll(pageStyle, "\r\n", "\n") + p.Filters.style()
	hash := sha256.Sum256([]byte(style))
	p.Style, p.StyleHash = template.CSS(style), base64.StdEncoding.EncodeToString(hash[:])
	return p
}

type groupBuilder struct {
	options                  Options
	filters                  *filters
	opened, traced, detailed int
}

// group takes the tests of some suites that failed, or those that did not.
func (b *groupBuilder) group(suites []*engine.SuiteResult, failed bool) group {
	var g group
	classes := map[string]bool{}
	for _, suite := range suites {
		for _, test := range suite.Tests {
			if failed != (test.Status == engine.Failed) {
				continue
			}
			view, own := b.view(suite, test), b.filters.classify(test)
			view.Classes = strings.Join(own, " ")
			g.Tests = append(g.Tests, view)
			for _, class := range own {
				classes[class] = true
			}
		}
	}
	g.Classes = strings.Join(slices.Sorted(maps.Keys(classes)), " ")
	return g
}

func (b *groupBuilder) view(suite *engine.SuiteResult, test *engine.TestResult) testView {
	take := func(used *int, limit int) bool {
		*used++
		return *used <= limit
	}
	v, failed := testView{TestResult: test}, test.Status == engine.Failed
	v.Brief = v.HasBody() && !take(&b.detailed, maxDetailed)
	v.Open = (failed || hasAttachments(test)) && take(&b.opened, maxOpen)
	v.Traced = len(test.Wire) > 0 && take(&b.traced, maxTraced)
	if failed {
		v.Suite = cmp.Or(suite.Name, suite.File)
	}
	if failed && !v.Brief && b.options.Rerun != nil {
		v.Rerun = b.options.Rerun(suite.File, test)
	}
	return v
}

func fixOf(f engine.Finding) string {
	rule, _ := all.Find(f.ID)
	return rule.Fix
}
