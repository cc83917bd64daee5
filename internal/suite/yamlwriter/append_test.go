package yamlwriter

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

const newTest = "- name: z\n  tool: t\n"

func TestAppendTest(t *testing.T) {
	const block, flow = "  - name: z\n    tool: t\n", "{name: z, tool: t}"
	for _, c := range []struct{ name, src, want string }{
		{"empty file", "", "tests:\n" + block},
		{"only a comment", "# c", "# c\ntests:\n" + block},
		{"no tests", "name: é\n", "name: é\n\ntests:\n" + block},
		{"no value", "tests: # c\nname: a\n", "tests: # c\n" + block + "name: a\n"},
		{"null", "tests: null", "tests:\n" + block},
		{"empty list", "tests: [] # c\n\nname: a\n", "tests: # c\n" + block + "\nname: a\n"},
		{"not the last key", "tests:\n  - a: 1\n  - b: 2\n    # own\n\n# next\nname: a\n", "tests:\n  - a: 1\n  - b: 2\n    # own\n" + block + "\n# next\nname: a\n"},
		{"spaced", "tests:\n- a: 1\n\n# b\n- b: 2\n# end\n", "tests:\n- a: 1\n\n# b\n- b: 2\n# end\n\n" + newTest},
		{"kept lines", "tests:\n  - a: |+\n      # x\n\nname: a\n", "tests:\n  - a: |+\n      # x\n\n" + block + "\nname: a\n"},
		{"CRLF and a mark", "\uFEFFtests:\r\n- {a: 1}", "\uFEFFtests:\r\n- {a: 1}\r\n\r\n- name: z\r\n  tool: t\r\n"},
		{"documents", "tests: []\n---\ntests:\n...\n# c\n", "tests: []\n---\ntests:\n" + block + "...\n# c\n"},
		{"brackets", "tests: [{é: [1]}] # [c]\n", "tests: [{é: [1]}, " + flow + "] # [c]\n"},
		{"brackets over lines", "tests: [\n  {a: 1},\n]\n", "tests: [\n  {a: 1},\n  " + flow + "\n]\n"},
		{"JSON", `{"tests": [], "tags": ["a"]}`, `{"tests": [` + flow + `], "tags": ["a"]}`},
		{"braces with no tests", "{name: a}", "{name: a, tests: [" + flow + "]}"},
	} {
		got, err := AppendTest([]byte(c.src), newTest)
		if string(got) != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestAppendTestRefuses(t *testing.T) {
	for _, c := range []struct{ src, test, says string }{
		{"tests: [", newTest, "line 1: "},
		{"- a", newTest, "a suite is a map"},
		{"a: 1\ntests: 3", newTest, "line 2: tests must be a list"},
		{"x: &l\n- a: 1\ntests: *l\n", newTest, "not an alias"},
		{"tests: &l\n- a: 1\nx: *l\n", newTest, "not an alias"},
		{"tests:\n", "name: z", "one list item"},
		{"tests:\n", newTest + newTest, "one list item"},
		{"tests:\n", "- a: [", "not valid YAML"},
	} {
		if _, err := AppendTest([]byte(c.src), c.test); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q and %q: got %v, want %q", c.src, c.test, err, c.says)
		}
	}
}

func TestAppendTestKeepsEveryByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	filler := func() string { return pick("", "", "\n", "# c ]\n", "\n\n# c\n\n") }
	codecs := []encoding.Encoding{encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}
	for range 1500 {
		text := pick("", "---\n", "tests: [{a: 1}]\n---\n") + filler() + "vars: &v {é: 😀}\n" + filler()
		count, margin := random.IntN(4), 2*random.IntN(3)
		switch {
		case count == 0:
			text += pick("", "tests:\n", "tests: # c\n")
		case random.IntN(4) == 0:
			text += "tests: [" + strings.Repeat("{a: [é]}, ", count-1) + pick("{a: ']'}", "*v,", "\n  {a: 1} # c\n", "{a: 1}, # c\n  ") + "]\n"
		default:
			text += pick("tests:\n", "tests: &all\n", "'tests': # c\n")
			for range count {
				text += filler() + indented(pick("- a: 1\n", "- {a: 1,\n   b: 2}\n", "- *v\n", "-\n  a:\n", "- <<: *v\n  b: x\n    y\n", "- a: |\n    x\n    # y\n",
					"- a: |+\n    x\n\n", "- a: >-\n    x\n", "- a:\n  - 1\n  # c\n", "- a: \"x\n    # y\"\n"), margin)
			}
		}
		text += filler() + pick("", "", "tags: [a]\n", "tags:\n- a\n", "about: |\n  x\n", "...\n", "---\n# c\n")
		if random.IntN(3) == 0 {
			text = strings.TrimSuffix(text, "\n")
		}
		newline := pick("\n", "\r\n", "\r")
		text = strings.ReplaceAll(text, "\n", newline)
		codec := codecs[random.IntN(len(codecs))]
		src, _ := codec.NewEncoder().Bytes([]byte(text))

		data, err := AppendTest(src, pick(newTest, "- name: z\n  a: |+\n    x\n\n", "# c\n- {name: z, a: <<b>>}"))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		got, _ := codec.NewDecoder().Bytes(data)
		rest := text
		for i := range got {
			rest = strings.TrimPrefix(rest, string(got[i:i+1]))
		}
		documents, _ := yamltree.Parse("", data)
		tests := documents[len(documents)-1].Get("tests").Items
		if rest != "" || len(tests) != count+1 || tests[count].Get("name").Text != "z" || strings.ContainsAny(strings.ReplaceAll(string(got), newline, ""), "\r\n") {
			t.Fatalf("%q became %q", text, got)
		}
	}
}
