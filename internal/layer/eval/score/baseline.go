package score

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
	"github.com/mcpspec/mcpspec/internal/text/textfile"
)

const baselineVersion = 1

// DefaultMaxDrop is how far Health may fall where a suite does not say.
const DefaultMaxDrop = 0.05

// A Key says whose score an entry is. Scores of different keys are never mixed.
type Key struct {
	Suite   string `json:"suite"`
	Profile string `json:"profile,omitempty"`
	Model   string `json:"model"`
}

// A Baseline is the accepted Health of each key.
type Baseline map[Key]float64

type baselineFile struct {
	Version int     `json:"version"`
	Entries []entry `json:"entries"`
}

type entry struct {
	Key
	Health *float64 `json:"health"`
}

// ReadBaseline reads a file. If there is none, the error is fs.ErrNotExist.
func ReadBaseline(path string) (Baseline, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	baseline, err := parseBaseline(data)
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", path, err)
	}
	return baseline, nil
}

func parseBaseline(data []byte) (Baseline, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	data = []byte(text)
	// The version comes first: a later file may have any other shape.
	var head struct{ Version int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return nil, fmt.Errorf("not a baseline file: %w", err)
	case head.Version > baselineVersion:
		return nil, fmt.Errorf("version %d needs a newer mcpspec; this one reads version %d", head.Version, baselineVersion)
	case head.Version < 1:
		return nil, errors.New("not a baseline file: it has no version")
	}
	var file baselineFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("not a baseline file: %w", err)
	}
	baseline := Baseline{}
	for i, e := range file.Entries {
		switch _, repeated := baseline[e.Key]; {
		case e.Model == "":
			return nil, fmt.Errorf("entries[%d] names no model", i)
		case e.Health == nil || *e.Health < 0 || *e.Health > 1:
			return nil, fmt.Errorf("entries[%d]: want a health from 0 to 1", i)
		case repeated:
			return nil, fmt.Errorf("entries[%d] repeats the suite, profile and model of an earlier entry", i)
		}
		baseline[e.Key] = *e.Health
	}
	return baseline, nil
}

// A Comparison sets a score against the baseline's.
type Comparison struct {
	Was float64
	// Regressed is a drop of more than was allowed.
	Regressed bool
}

// Compare returns false if the baseline has no entry for the key.
func (b Baseline) Compare(key Key, health, maxDrop float64) (Comparison, bool) {
	was, ok := b[key]
	if !ok {
		return Comparison{}, false
	}
	return Comparison{Was: was, Regressed: round(was-health) > maxDrop}, true
}

// UpdateBaseline puts scores into a file, which it creates if need be. The
// other entries stay, so that a filtered run loses nothing, and suites and
// processes may update one file at once. A file that is no baseline is left alone.
func UpdateBaseline(path string, scores Baseline) error {
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return fmt.Errorf("baseline %s: %w", path, err)
	}
	defer unlock()
	baseline, err := ReadBaseline(path)
	if errors.Is(err, fs.ErrNotExist) {
		baseline = Baseline{}
	} else if err != nil {
		return err
	}
	maps.Copy(baseline, scores)

	file := baselineFile{Version: baselineVersion, Entries: []entry{}}
	for key, health := range baseline {
		file.Entries = append(file.Entries, entry{key, new(round(health))})
	}
	slices.SortFunc(file.Entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Profile, b.Profile), cmp.Compare(a.Model, b.Model))
	})
	data, err := jsonvalue.EncodeIndented(file)
	if err != nil {
		return fmt.Errorf("baseline %s: %w", path, err)
	}
	return atomicfile.Write(path, data)
}
