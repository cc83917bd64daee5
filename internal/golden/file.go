// Package golden reads and writes the reviewed files, contracts and snapshots,
// that a run is compared with.
package golden

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/mcpspec/mcpspec/internal/secret"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
	"github.com/mcpspec/mcpspec/internal/text/textfile"
)

// The format versions of contract and snapshot files. They differ only in what
// stands for a secret: *** in the first, and ***{NAME} in the latest.
const (
	FormatVersion = 1
	LatestVersion = 2
)

// Options say where a contract or a snapshot is kept and how it is compared.
type Options struct {
	File string
	// IgnorePaths are neither saved nor compared.
	IgnorePaths []IgnorePath
	// Replacements apply to the result that a snapshot holds.
	Replacements []Replacement
	// Update rewrites the file in place of comparing with it.
	Update bool
	// KeepMissing leaves a missing file missing, unless Update is set.
	KeepMissing bool
	// Review, if not nil, is given what Update would write, and nothing is written.
	Review func(file string, content []byte)
	// Secrets, which may be nil, are saved and compared by name.
	Secrets *secret.Masker
}

// Read opens a versioned file that has the required keys and no unknown ones.
func Read(path, noun string, required []string, optional ...string) (map[string]any, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	value, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %w", path, err)
	}
	document := jsonvalue.Object(value)
	switch version, _ := jsonvalue.Int(document["version"]); {
	case version > LatestVersion:
		return nil, fmt.Errorf("%s has format version %d, and this mcpspec reads version %d; upgrade mcpspec", path, version, LatestVersion)
	case version < FormatVersion:
		return nil, fmt.Errorf(`%s is not a %s: it lacks "version": %d`, path, noun, FormatVersion)
	}
	known := slices.Concat(required, optional, []string{"version", "$schema"})
	for _, key := range jsonvalue.Keys(document) {
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("%s is not a %s: it has the key %s%s", path, noun, jsonvalue.Show(key), suggest.Hint(key, known))
		}
	}
	for _, key := range required {
		if _, ok := document[key]; !ok {
			return nil, fmt.Errorf("%s is not a %s: it lacks the key %q", path, noun, key)
		}
	}
	return document, nil
}

func decode(data []byte) (any, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	data = []byte(text)
	value, err := jsonvalue.Decode(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := data[:min(max(int(syntax.Offset)-1, 0), len(data))]
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
	}
	return value, err
}

// CompareOrWrite reports the drift, or writes current to a file that is missing
// or is to be updated. readErr is the error from reading the file.
func CompareOrWrite(noun string, current any, drift []finding.Finding, readErr error, o Options) []finding.Finding {
	missing := errors.Is(readErr, fs.ErrNotExist)
	if o.Review != nil && (readErr != nil || len(drift) > 0) && !IsOtherFile(o.File, strings.ToLower(noun)) {
		if data, err := encode(current); err == nil {
			o.Review(o.File, data)
		}
	}
	switch {
	case readErr == nil && !o.Update:
		return drift
	case !missing && !o.Update:
		return []finding.Finding{fileRule.Newf("%s cannot be read: %v", noun, readErr)}
	case o.Review != nil:
		return []finding.Finding{fileRule.Newf("%s %s is missing; review what the server gave, and accept it", noun, o.File)}
	case o.KeepMissing && !o.Update:
		return []finding.Finding{fileRule.Newf("%s %s is missing; write it with mcpspec run, and review it", noun, o.File)}
	}
	switch written, err := writeFile(o.File, current); {
	case err != nil:
		return []finding.Finding{fileRule.Newf("%s cannot be saved: %v", noun, err)}
	case !written && o.Update:
		return nil
	case !o.Update:
		return []finding.Finding{createdRule.Newf("%s %s was missing and has been written; review and commit it", noun, o.File)}
	}
	updated := updatedRule.Newf("%s %s has been written", noun, o.File)
	for _, f := range drift {
		updated.Details = append(append(updated.Details, f.Message), f.Details...)
	}
	return []finding.Finding{updated}
}

// writeFile does not touch a file that already holds the document.
func writeFile(path string, document any) (written bool, err error) {
	data, err := encode(document)
	if err != nil {
		return false, err
	}
	if existing, err := os.ReadFile(path); err == nil && bytes.Equal(existing, data) {
		return false, nil
	}
	return true, atomicfile.Write(path, data)
}

// encode writes \u escapes for the characters that a reviewer could not see.
func encode(document any) ([]byte, error) {
	data, err := jsonvalue.EncodeIndented(document)
	var out bytes.Buffer
	for _, r := range string(data) {
		if r < unicode.MaxASCII || printable.Escape(string(r)) == string(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.Bytes(), err
}
