package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// outline lists the structure that a parser of GitHub's Markdown finds.
func outline(source string) []string {
	var kinds []string
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(source)))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Kind() != ast.KindText {
			kinds = append(kinds, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return kinds
}

func TestMarkdown(t *testing.T) {
	got := render(t, "markdown", sample(), Options{})
	wantAll(t, got, "## ❌ mcpspec: 4 passed, 1 failed, 1 skipped in 2.4 s", "| calls | 1 | 1 | 1 | 0 |", "| lint | 1 | 0 | 0 | 1 |",
		"Covered 1 of 3 tools", "### Failures\n\n#### Orders › an order can be read back\n\n```text\n  orders.mcp.yaml:14:26",
		"Tool find says little", "200 calls on 4 sessions", "Orders › refunds: needs the sandbox", "| Orders | orders.mcp.yaml | 4 | 1 | 1 |")
	if strings.Contains(got, "left out") {
		t.Error("a small report says that it was cut")
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	want := outline(renderFilled(t, "markdown", "harmless"))
	for _, hostile := range hostileTexts {
		if diff := cmp.Diff(want, outline(renderFilled(t, "markdown", hostile))); diff != "" {
			t.Errorf("%q changes the structure: %s", hostile, diff)
		}
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	r := large(10_000, 1)
	r.Suites[0].Tests[0].Findings[0].Message = strings.Repeat("注", 1<<20)
	got := render(t, "markdown", r, Options{})
	if len(got) >= 1<<20 {
		t.Errorf("it has %d bytes", len(got))
	}
	wantAll(t, got, "10000 failed", "test 999\n", "```\n\n**The rest is left out")
}
