package ground

import (
	"os"
	"strings"
	"testing"
)

// A tally counts how Check did on a file of model-labelled answers.
type tally struct{ trueAnswers, warned, falseAnswers, reported int }

// checkFile reads paragraphs of tools, a prompt, arguments and results. After those come
// answers that are true, and answers that are false in the claim that their label names.
func checkFile(t *testing.T, file string) tally {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var got tally
	e := New()
	for line := range strings.Lines(string(data)) {
		label, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if !strings.HasPrefix(text, "{") {
			text = strings.ReplaceAll(text, `\n`, "\n")
		}
		switch kind, _, _ := strings.Cut(label, " "); kind {
		case "":
			e = New()
		case "tool":
			name, description, _ := strings.Cut(text, " ")
			e.AddTool(name, description)
		case "user":
			e.AddPrompt(text)
		case "arguments":
			e.AddArguments(text)
		case "result":
			e.AddResult(text)
		case "true":
			got.trueAnswers++
			if claims := unsourced(e, text); len(claims) > 0 {
				got.warned++
				t.Logf("warned of %q in %q", claims, text)
			}
		case "false":
			got.falseAnswers++
			if len(unsourced(e, text)) > 0 {
				got.reported++
			} else {
				t.Logf("missed %q", line)
			}
		default:
			t.Fatalf("cannot read %q", line)
		}
	}
	return got
}

// docs/evals.md has these figures.
func TestLabelledAnswers(t *testing.T) {
	for file, want := range map[string]tally{
		"answers.txt":  {699, 22, 360, 275},
		"held_out.txt": {40, 1, 0, 0},
	} {
		t.Run(file, func(t *testing.T) {
			if got := checkFile(t, "testdata/"+file); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
