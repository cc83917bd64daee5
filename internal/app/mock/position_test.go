package mock

import (
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A step is a tool's name and its answer, as in count=1.
func cassetteOfSteps(t *testing.T, conversations ...string) string {
	t.Helper()
	var entries []string
	for i, steps := range conversations {
		for step := range strings.FieldsSeq(steps) {
			name, answer, _ := strings.Cut(step, "=")
			entries = append(entries, recorded(fmt.Sprint(i), "tools/call", fmt.Sprintf(`"name":%q`, name), fmt.Sprintf(`"content":[{"type":"text","text":%q}]`, answer)))
		}
	}
	return cassetteOf(t, entries...)
}

func TestOrderAcrossConversations(t *testing.T) {
	alike := []string{"create=A get=a1 pay=ok get=a2", "create=B get=b1 cancel=ok get=b2"}
	for _, c := range []struct {
		conversations []string
		want          string
	}{
		{alike, "create=A get=a1 cancel=ok get=b2"},
		{alike, "create=A get=a1 pay=ok get=a2 create=B get=b1 cancel=ok get=b2 get=b2"},
		{alike, "create=A get=a1 pay=ok get=a2 get=a2"},
		{[]string{"n=1 n=2", "n=3 n=4"}, "n=1 n=2 n=3 n=4 n=4"},
		{[]string{"n=1", "n=2", "n=3"}, "n=1 n=2 n=3 n=3"},
		{[]string{"n=1", "n=1 n=2"}, "n=1 n=2 n=2"},
		{[]string{"x=ok n=1 n=2", "y=ok n=3 n=4"}, "y=ok n=3 n=4 x=ok n=1 n=2"},
	} {
		steps := strings.Fields(c.want)
		var calls []string
		for _, step := range steps {
			name, _, _ := strings.Cut(step, "=")
			calls = append(calls, toolCall(name, ""))
		}
		for i, got := range converse(t, open(t, cassetteOfSteps(t, c.conversations...), 0), calls...) {
			if _, answer, _ := strings.Cut(steps[i], "="); !strings.Contains(got, `"text":"`+answer+`"`) {
				t.Errorf("step %d of %s: got %s", i+1, c.want, got)
			}
		}
	}
}

func TestStatelessClientsHaveAPlaceEach(t *testing.T) {
	url := start(t, cassetteOfSteps(t, "n=1 n=2 n=3"))
	connect := func(name string) *mcp.ClientSession {
		s, err := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, nil).
			Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url}, &mcp.ClientSessionOptions{ProtocolVersion: "2026-07-28"})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { s.Close() })
		return s
	}
	next := func(s *mcp.ClientSession) string {
		result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "n"})
		if err != nil {
			t.Fatal(err)
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	ann := connect("ann")
	if got := next(ann) + next(connect("bob")) + next(ann) + next(connect("bob")) + next(ann); got != "11213" {
		t.Errorf("got %s, want 11213", got)
	}
}
