package report

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// parsePage returns each element with the names of its attributes, and the text.
func parsePage(t *testing.T, page string) (elements []string, text string) {
	t.Helper()
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for n := range document.Descendants() {
		if n.Type == html.TextNode {
			all.WriteString(n.Data)
			continue
		}
		element := n.Data
		for _, a := range n.Attr {
			element += " " + a.Key
		}
		elements = append(elements, element)
	}
	return elements, all.String()
}

func TestHTMLShowsEverything(t *testing.T) {
	page := render(t, "html", sample(), Options{})
	_, text := parsePage(t, page)
	wantAll(t, text, "4 passed, 1 failed, 1 skipped", "orders.mcp.yaml:14:26", "result: {contains: {quantity: 2}}", `want 2, got "2" (a string)`,
		`{"id":3,"result":{}}`, "needs the sandbox", "Tool find says little", "to be removed", "not over HTTP", "200 calls on 4 sessions",
		"8.3 ms", "Throughput (calls/s)", "p95Ms", "1 covered, 2 not covered", "1 s – 3 s")
	wantAll(t, page, `{contains: {<span class="caret"></span>quantity`, `<polyline points="0.00,50.00 50.00,0.00 100.00,25.00"/>`, `<rect width="25.00%"`)
	if _, results, _ := strings.Cut(page, `class="results"`); strings.Index(results, "read back") >= strings.Index(results, "identifies itself") {
		t.Error("the failure does not come first")
	}
}

func TestHTMLAllowsOnlyItsOwnStyle(t *testing.T) {
	page := render(t, "html", sample(), Options{})
	hash := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page)[1]))
	wantAll(t, html.UnescapeString(page), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"';")
	if found := regexp.MustCompile(`<script|<link| src=| style=|url\(|@import`).FindString(page); found != "" {
		t.Errorf("the page has %s", found)
	}
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	for _, hostile := range hostileTexts {
		page := renderFilled(t, "html", hostile)
		elements, text := parsePage(t, page)
		if found := regexp.MustCompile(`(?i)injected|script|onclick`).FindString(strings.Join(elements, " ")); found != "" || strings.Contains(page, `href="javascript`) {
			t.Errorf("%q became markup: %s", hostile, found)
		}
		wantAll(t, text, printable.Inert(hostile))
	}
}

func TestHTMLOfAHugeRunStaysSmall(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	page := render(t, "html", large(2*maxDetailed, 1), Options{})
	traces, sources, messages := strings.Count(page, `class="wire"`), strings.Count(page, `class="source"`), strings.Count(page, mismatch().Message)
	if traces != maxTraced || sources != maxDetailed || messages != 2*maxDetailed {
		t.Errorf("it has %d traces, %d spec lines and %d messages", traces, sources, messages)
	}
}

func TestDiffPieces(t *testing.T) {
	for _, c := range []struct{ id, line, want string }{
		{"result.equals", `a: want "x, got y", got 2`, `a: <want want "x, got y">, <got got 2>`},
		{"contract.wording", "reads a [-file-]{+folder+} here", "reads a <removed [-file-]><added {+folder+}> here"},
		{"assert", "text = [-x-]", "text = [-x-]"},
	} {
		var got strings.Builder
		for _, p := range diffPieces(engine.Finding{ID: c.id}, c.line) {
			if p.Class != "" {
				p.Text = "<" + p.Class + " " + p.Text + ">"
			}
			got.WriteString(p.Text)
		}
		if diff := cmp.Diff(c.want, got.String()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLineChartEdges(t *testing.T) {
	for want, points := range map[string][]finding.Point{
		"0.00,0.00 100.00,0.00":     {{Value: 3}},
		"0.00,100.00 100.00,100.00": {{}, {}},
		"0.00,100.00 100.00,0.00":   {{Value: -2}, {Value: 2}},
	} {
		if got := newChartView(finding.Chart{Kind: finding.Line, Points: points}).Line; got != want {
			t.Errorf("%v: got %s, want %s", points, got, want)
		}
	}
}
