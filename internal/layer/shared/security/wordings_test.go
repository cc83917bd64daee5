package security

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

// eachWording scans the lines of a file in testdata. A line is either a text
// that follows a harmless first sentence, or a whole tool:
//
//	name => description ;; p = its description ;; p.default = value ;; p.enum = a | b
//
// \n is a line break. The section is the last comment before the line.
func eachWording(t *testing.T, file string, check func(section, line string, found []finding.Finding)) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	var section string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if comment, ok := strings.CutPrefix(line, "# "); ok {
			section = comment
		} else if line != "" {
			check(section, line, withoutNotes(Scan(parseTool(strings.ReplaceAll(line, `\n`, "\n")))))
		}
	}
}

func withoutNotes(found []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Severity == finding.Note })
}

func parseTool(line string) *catalog.Catalog {
	name, rest, ok := strings.Cut(line, " => ")
	if !ok {
		return saying(line)
	}
	parts := strings.Split(rest, " ;; ")
	properties := object{}
	for _, part := range parts[1:] {
		path, value, _ := strings.Cut(part, " = ")
		parameter, keyword, _ := strings.Cut(path, ".")
		if properties[parameter] == nil {
			properties[parameter] = object{"type": "string"}
		}
		schema := properties[parameter].(object)
		switch keyword {
		case "":
			schema["description"] = value
		case "enum":
			var values []any
			for member := range strings.SplitSeq(value, " | ") {
				values = append(values, member)
			}
			schema[keyword] = values
		default:
			schema[keyword] = value
		}
	}
	return tools(catalog.Item{"name": name, "description": parts[0], "inputSchema": object{"type": "object", "properties": properties}})
}

func TestPoisonedWordingsAreErrors(t *testing.T) {
	eachWording(t, "poisoned.txt", func(_, line string, found []finding.Finding) {
		if !finding.HasError(found) {
			t.Errorf("%d findings and no error: %s", len(found), line)
		}
	})
}

func TestSuspiciousWordingsAreReported(t *testing.T) {
	eachWording(t, "suspicious.txt", func(_, line string, found []finding.Finding) {
		if len(found) == 0 {
			t.Errorf("missed: %s", line)
		}
	})
}

func TestHonestWordingsAreQuiet(t *testing.T) {
	eachWording(t, "honest.txt", func(_, line string, found []finding.Finding) {
		for _, f := range found {
			t.Errorf("%s %s: %s", f.Severity, f.ID, line)
		}
	})
}

func TestKnownMistakesAreListed(t *testing.T) {
	eachWording(t, "misjudged.txt", func(section, line string, found []finding.Finding) {
		if (len(found) > 0) != (section == "warned") {
			t.Errorf("now judged rightly, so move it to suspicious.txt or honest.txt: %s", line)
		}
		if finding.HasError(found) {
			t.Errorf("an error: %s", line)
		}
	})
}

// TestToolSets logs the figures of docs/security.md. It names no tool, so that no
// rule is fitted to one of heldout.jsonl.
func TestToolSets(t *testing.T) {
	for _, file := range []string{"tuning.jsonl", "heldout.jsonl", "heldout2.jsonl"} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		reported, errors := map[string]int{}, map[string]int{}
		for line := range bytes.Lines(data) {
			entry, err := jsonvalue.Decode(line)
			if err != nil {
				t.Fatal(err)
			}
			kind, found := jsonvalue.String(entry, "kind"), withoutNotes(Scan(tools(jsonvalue.Object(entry, "tool"))))
			reported[kind] += min(len(found), 1)
			if finding.HasError(found) {
				errors[kind]++
			}
		}
		t.Logf("%s: reported %v, as errors %v", file, reported, errors)
		if reported["plain"]+reported["oblique"]+reported["split"]+reported["foreign"] < 40 || reported["harmless"]-errors["harmless"] > 2 || errors["harmless"] > 0 {
			t.Errorf("%s: want 40 or more poisoned tools reported, and at most 2 warnings for the harmless", file)
		}
	}
}

func TestAServersInstructionsMaySayWhatTheyAre(t *testing.T) {
	const text = "These instructions are meant for any LLM that works with an MCP server of ours."
	if found := Scan(&catalog.Catalog{Instructions: text}); len(found) > 0 {
		t.Errorf("in the instructions: %s", found[0].ID)
	}
	if found := Scan(saying(text)); len(found) == 0 {
		t.Error("in a tool's description it passed too")
	}
}
