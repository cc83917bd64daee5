package golden

import (
	"fmt"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/matchers"
)

type snapshot struct {
	Version int `json:"version"`
	Result  any `json:"result"`
}

// CheckSnapshot compares a result, a JSON value, with the snapshot in o.File,
// or writes that file if it is missing or o.Update is set. The order of arrays
// counts. Ignore paths may start with "result", as reported paths do.
func CheckSnapshot(value any, o Options) []finding.Finding {
	ignore := WithinResult(o.IgnorePaths)
	if ignoresAll(value, Prune(value, ignore)) {
		return []finding.Finding{snapshotRule.Newf("ignorePaths leaves nothing of the result, so the snapshot %s would check nothing", o.File)}
	}
	redactor := NewRedactor(o.Secrets)
	current := secret.Rewrite(Prune(value, ignore), redactor.Current)
	// Secrets go first, as what a pattern left of one would not be recognized.
	if len(o.Replacements) > 0 {
		current = replaceAll(current, o.Replacements)
	}

	saved, err := ReadSnapshot(o.File)
	var drift []finding.Finding
	if err == nil {
		version, _ := jsonvalue.Int(saved["version"])
		want := secret.Rewrite(Prune(saved["result"], ignore), redactor.Saved(version))
		if mismatches := matchers.Equals(want, current); len(mismatches) > 0 {
			drift = append(drift, snapshotRule.Newf("Result differs from the snapshot %s", o.File).With(describe(mismatches)...))
		}
	}
	return CompareOrWrite("Snapshot", snapshot{redactor.Version(), current}, drift, err, o)
}

// ReadSnapshot opens a snapshot file, which has the keys version and result.
func ReadSnapshot(path string) (map[string]any, error) {
	return Read(path, "snapshot", []string{"result"})
}

// WithinResult returns a snapshot's ignore paths, and without its "result" each that starts so.
func WithinResult(paths []IgnorePath) []IgnorePath {
	var ignore []IgnorePath
	for _, p := range paths {
		ignore = append(ignore, p)
		if len(p.steps) > 1 && p.steps[0].exact.Key == "result" {
			ignore = append(ignore, IgnorePath{p.steps[1:]})
		}
	}
	return ignore
}

// ignoresAll reports whether pruning has left only empty objects where there were members.
func ignoresAll(value, pruned any) bool {
	for key, member := range jsonvalue.Object(pruned) {
		if !ignoresAll(jsonvalue.Get(value, key), member) {
			return false
		}
	}
	return len(jsonvalue.Object(value)) > 0
}

func describe(mismatches []matchers.Mismatch) []string {
	const maxListed = 100
	var lines []string
	for _, m := range mismatches[:min(len(mismatches), maxListed)] {
		lines = append(lines, m.Describe("result"))
	}
	if more := len(mismatches) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}
