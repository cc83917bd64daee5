package yamlwriter

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

const commented = `# top
tests:
  # first
  - name: one # named
    tool: echo
    # about the arguments
    arguments:
      text: |
        # no comment
      n: 007 # padded

  - {name: two, tool: add} # short
  - name: three
    steps:
      - tool: a # one
      # between
      - {tool: b}
      - tool: c
        assert: 'text != " # no comment"'
vars: {a: 1} # last
---
tests:
-   name: four
`

func testAt(t *testing.T, text string, document, index int) map[string]any {
	t.Helper()
	documents, problems := yamltree.Parse("", []byte(text))
	if len(problems) > 0 {
		t.Fatalf("%s in\n%s", problems[0].Message, text)
	}
	return jsonvalue.Object(Tests(documents[document])[index].Value())
}

func TestSetTestWritesOnlyWhatChanges(t *testing.T) {
	for name, c := range map[string]struct {
		document, index int
		change          func(test map[string]any)
		old, new        string
	}{
		"nothing":      {0, 0, func(map[string]any) {}, "", ""},
		"a name":       {0, 0, func(test map[string]any) { test["name"] = "a: b" }, "name: one #", `name: "a: b" #`},
		"a new key":    {0, 0, func(test map[string]any) { test["tier"] = "tool_call" }, "    tool: echo\n", "    tier: tool_call\n    tool: echo\n"},
		"the first":    {0, 0, func(test map[string]any) { delete(test, "name") }, "  - name: one # named\n    tool", "  # named\n  - tool"},
		"in braces":    {0, 1, func(test map[string]any) { test["maxLatency"] = "1s" }, "two, tool", "two, maxLatency: 1s, tool"},
		"a later file": {1, 0, func(test map[string]any) { test["tool"] = "x" }, "name: four\n", "name: four\n    tool: x\n"},
		"a block": {0, 0, func(test map[string]any) { test["arguments"] = map[string]any{"id": "<<id>>"} },
			"arguments:\n      text: |\n        # no comment\n      n: 007 # padded\n", "# padded\n    arguments: {id: <<id>>}\n"},
		"a step":      {0, 2, func(test map[string]any) { jsonvalue.Object(jsonvalue.Array(test, "steps")[0])["tool"] = "z" }, "tool: a #", "tool: z #"},
		"a step less": {0, 2, func(test map[string]any) { test["steps"] = slices.Delete(jsonvalue.Array(test, "steps"), 1, 2) }, "      - {tool: b}\n", ""},
		"a step more": {0, 2, func(test map[string]any) {
			test["steps"] = append(jsonvalue.Array(test, "steps"), map[string]any{"tool": "d"})
		}, "\nvars", "\n      - tool: d\nvars"},
	} {
		test := testAt(t, commented, c.document, c.index)
		c.change(test)
		got, err := SetTest(commented, c.document, c.index, test)
		if diff := cmp.Diff(strings.Replace(commented, c.old, c.new, 1), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestSetTestAddsToTheChosenDocument(t *testing.T) {
	got, err := SetTest(commented, 0, -1, map[string]any{"tool": "x", "name": "new"})
	if diff := cmp.Diff(strings.Replace(commented, "vars:", "  - name: new\n    tool: x\nvars:", 1), got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestSetTestRefusesToChangeAnotherTest(t *testing.T) {
	for _, text := range []string{
		"tests:\n  - name: a\n    arguments: &same {n: 1}\n  - {name: b, arguments: *same}\n",
		"x-test: &test {name: a}\ntests:\n  - *test\n",
		"tests: [{name: a}, {name: b}]\n",
	} {
		if got, err := SetTest(text, 0, 0, map[string]any{"name": "a", "arguments": "other"}); err == nil {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSetTestKeepsEveryComment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	values := []any{"x", "a # b", "two\nlines", true, nil, []any{}, map[string]any{"k": strings.Repeat("long ", 30)}}
	mutate := func(object map[string]any) {
		key := []string{"name", "tool", "arguments", "assert", "skip"}[random.IntN(5)]
		object[key] = values[random.IntN(len(values))]
		if len(object) > 1 && random.IntN(3) == 0 {
			delete(object, key)
		}
	}
	for range 40 {
		text := commented
		for range 8 {
			index := random.IntN(3)
			test := testAt(t, text, 0, index)
			switch steps := jsonvalue.Array(test, "steps"); {
			case len(steps) > 1 && random.IntN(3) == 0:
				at := random.IntN(len(steps))
				test["steps"] = slices.Delete(steps, at, at+1)
			case len(steps) > 0 && random.IntN(2) == 0:
				mutate(jsonvalue.Object(steps[random.IntN(len(steps))]))
			default:
				mutate(test)
			}
			changed, err := SetTest(text, 0, index, test)
			if err != nil {
				t.Fatalf("%v: %v in\n%s", err, test, text)
			}
			text = changed
		}
		for _, comment := range []string{"top", "first", "named", "about the arguments", "padded", "short", "one", "between", "last"} {
			if !strings.Contains(text, "# "+comment) {
				t.Fatalf("the comment %q is lost in\n%s", comment, text)
			}
		}
	}
}

func TestWithOnlyTestKeepsTheRestOfItsDocument(t *testing.T) {
	got, err := WithOnlyTest(commented, 0, map[string]any{"name": "only"})
	documents, _ := yamltree.Parse("", []byte(got))
	if err != nil || len(documents) != 1 || len(Tests(documents[0])) != 1 || documents[0].Get("vars") == nil {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestDeleteTestRemovesOnlyItsLines(t *testing.T) {
	for _, c := range []struct {
		document, index int
		gone            string
	}{{0, 1, "  - {name: two, tool: add} # short\n"}, {1, 0, "-   name: four\n"}} {
		got, err := DeleteTest(commented, c.document, c.index)
		if diff := cmp.Diff(strings.Replace(commented, c.gone, "", 1), got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	if got, err := DeleteTest("tests:\n  - {name: a, arguments: &same {n: 1}}\n  - {name: b, arguments: *same}\n", 0, 0); err == nil {
		t.Errorf("an anchor that is in use was deleted:\n%s", got)
	}
}
