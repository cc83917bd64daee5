package status

import (
	"crypto/sha256"
	_ "embed" // for the page and its style
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/buildinfo"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

type page struct {
	template *template.Template
	// policy allows the page's own style, and nothing else.
	policy string
}

func newPage() page {
	// A browser hashes the style with LF line ends.
	style := strings.ReplaceAll(report.Style()+pageStyle, "\r\n", "\n")
	hash := sha256.Sum256([]byte(style))
	return page{
		template: template.Must(template.New("page").Funcs(template.FuncMap{
			"style":   func() template.CSS { return template.CSS(style) },
			"release": buildinfo.Version, "join": strings.Join,
			"percent": percent, "latency": latency, "moment": moment, "chart": newChart,
			"hours": func(s *history.Summary) []bar { return bars(s.Hours[:], "2 Jan 15:04") },
			"days":  func(s *history.Summary) []bar { return bars(s.Days[:], "2 Jan") },
		}).Parse(pageTemplate)),
		policy: "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	}
}

func (p page) write(w io.Writer, s *snapshot) error { return p.template.Execute(w, s) }

func worstFirst() []history.State {
	return []history.State{history.Down, history.Degraded, history.Up, history.Skipped}
}

// Verdict is the worst state of any test.
func (s *snapshot) Verdict() history.State {
	for _, state := range worstFirst() {
		if slices.ContainsFunc(s.Tests, func(e entry) bool { return e.State == state }) {
			return state
		}
	}
	return history.Skipped
}

// Counts says how many tests are in each state.
func (s *snapshot) Counts() string {
	counts := map[history.State]int{}
	for _, test := range s.Tests {
		counts[test.State]++
	}
	var parts []string
	for _, state := range worstFirst() {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	if len(parts) == 0 {
		return "No test has run yet"
	}
	return strings.Join(parts, ", ")
}

// Suites groups the tests, with the suites that have one down first.
func (s *snapshot) Suites() [][]entry {
	var down, others [][]entry
	for rest := s.Tests; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(e entry) bool { return e.Suite != rest[0].Suite })
		if end < 0 {
			end = len(rest)
		}
		// Tests often fail together, and then one failure is enough to show.
		if first := slices.IndexFunc(rest[:end], func(e entry) bool { return e.State == history.Down }); first >= 0 {
			rest[first].Open = true
			down = append(down, rest[:end])
		} else {
			others = append(others, rest[:end])
		}
		rest = rest[end:]
	}
	return append(down, others...)
}

// RecentRevisionChange is the last change of revision, if it was within the hours that a row shows.
func (e entry) RecentRevisionChange() *history.RevisionChange {
	if last := len(e.RevisionChanges) - 1; last >= 0 && e.RevisionChanges[last].At.After(e.Past.Hours[0].Start) {
		return &e.RevisionChanges[last]
	}
	return nil
}

// Interval writes 1h0m0s as 1h.
func (t Test) Interval() string {
	text := t.Every.String()
	if t.Every%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if t.Every%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// percent never rounds an outage up to 100%.
func percent(share *float64) string {
	switch {
	case share == nil:
		return "–"
	case *share == 0 || *share == 1:
		return fmt.Sprintf("%.0f%%", *share*100)
	default:
		return fmt.Sprintf("%.2f%%", min(*share*100, 99.99))
	}
}

func latency(ms float64) string {
	if ms <= 0 {
		return "–"
	}
	return printable.Milliseconds(ms)
}

func moment(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 UTC") }
