//go:build integration

package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/internal/dev/browsertest"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// A tab shows a report.
type tab struct {
	*testing.T
	browsertest.Tab
}

func newTab(t *testing.T) tab {
	t.Helper()
	return tab{t, browsertest.NewTab(t)}
}

func (b tab) open(page string) {
	b.Helper()
	file := filepath.Join(b.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		b.Fatal(err)
	}
	b.Do(chromedp.Navigate("file://" + filepath.ToSlash(file)))
}

// shown is the text of the matching elements that are displayed.
func (b tab) shown(selector string) []string {
	b.Helper()
	return browsertest.Evaluate[[]string](b.Tab, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.getClientRects().length).map(e => e.textContent)`, selector))
}

func (b tab) choose(row, label string) {
	b.Helper()
	selector := fmt.Sprintf("[aria-label=%s] label", row)
	i := slices.IndexFunc(b.shown(selector), func(text string) bool { return strings.HasPrefix(text, label+" ") })
	if i < 0 {
		b.Fatalf("%s has no filter %s", row, label)
	}
	b.Do(chromedp.Click(chromedp.CSS(fmt.Sprintf("%s:nth-of-type(%d)", selector, i+1))))
}

func TestBrowserFilters(t *testing.T) {
	b := newTab(t)
	b.open(render(t, "html", sample(), Options{}))
	for _, c := range []struct{ status, layer, want string }{
		{"failed", "all", "Failures 1|Orders › an order can be read back"},
		{"passed", "calls", "Orders|identifies itself [2025-06-18] flaky"},
		{"warnings", "all", "Orders|tells the truth warnings"},
		{"all", "load", "Orders|holds up"},
		{"skipped", "load", "No test matches both filters."},
		{"all", "calls", "Failures 1|Orders › an order can be read back|Orders|identifies itself [2025-06-18] flaky|refunds (needs the sandbox)"},
	} {
		b.choose("Status", c.status)
		b.choose("Layer", c.layer)
		if diff := cmp.Diff(c.want, strings.Join(b.shown(".nothing, .results h2, .name"), "|")); diff != "" {
			t.Errorf("%s of %s: %s", c.status, c.layer, diff)
		}
	}
}

func TestBrowserKeepsTextAsText(t *testing.T) {
	b := newTab(t)
	hostile := strings.Join(hostileTexts, " ")
	page := renderFilled(t, "html", hostile)
	b.open(page)
	if browsertest.Evaluate[bool](b.Tab, `"INJECTED" in window || !!document.querySelector("injected, script, img, [onclick]")`) {
		t.Error("text became markup")
	}
	if got := b.shown(".evidence div")[0]; got != printable.Inert(hostile) {
		t.Errorf("the evidence reads %q", got)
	}
	b.open(strings.Replace(page, "<main>", "<script>INJECTED = 1</script><main>", 1))
	if browsertest.Evaluate[bool](b.Tab, `"INJECTED" in window`) {
		t.Error("the policy lets a script run")
	}
}

// With -artifacts this keeps its screenshots.
func TestBrowserThemesAndWidths(t *testing.T) {
	b := newTab(t)
	b.open(render(t, "html", sample(), Options{}))
	browsertest.Evaluate[int](b.Tab, `[...document.querySelectorAll("details")].map(e => e.open = true).length`)
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		b.SetColorScheme(scheme)
		backgrounds[browsertest.Evaluate[string](b.Tab, `getComputedStyle(document.body).backgroundColor`)] = true
		for _, width := range []int64{1280, 360} {
			b.Do(chromedp.EmulateViewport(width, 2800))
			if got := browsertest.Evaluate[int64](b.Tab, `document.documentElement.scrollWidth`); got > width {
				t.Errorf("at %d pixels the page is %d wide", width, got)
			}
			picture := browsertest.Run(b.Tab, chromedp.CaptureScreenshot())
			if err := os.WriteFile(filepath.Join(t.ArtifactDir(), fmt.Sprintf("%s-%d.png", scheme, width)), picture, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("light and dark have the backgrounds %v", backgrounds)
	}
}

func TestBrowserFiltersTenThousandTests(t *testing.T) {
	b := newTab(t)
	b.open(render(t, "html", large(10_000, 100), Options{}))
	b.choose("Status", "failed")
	if got := len(b.shown(".results h2, .test")); got != 101 {
		t.Errorf("want a heading and 100 failures, got %d", got)
	}
	b.choose("Status", "passed")
	b.Do(chromedp.Click(chromedp.CSS("summary.heading")))
	if got := len(b.shown("[open] > .test, #failures")); got != 99 {
		t.Errorf("want the 99 passes of one suite, got %d", got)
	}
}
