package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestNestedFlowsAreBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	for _, c := range []struct {
		depth, width int
		want         string
	}{{20, 1, "deeper than the limit"}, {10, 100, "more than the limit"}} {
		text := anyServer + "tests: [{name: t, flow: f0}]\nflows:\n"
		for i := range c.depth {
			text += fmt.Sprintf("  f%d: {steps: [%s]}\n", i, strings.Repeat(fmt.Sprintf("{flow: f%d},", i+1), c.width))
		}
		text += fmt.Sprintf("  f%d: {steps: [{tool: a}]}\n", c.depth)
		if _, err := Parse("a.mcp.yaml", []byte(text), Options{}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%d flows of %d steps: got %v, want %q", c.depth, c.width, err, c.want)
		}
	}
}
