package eval

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// Version 1 has *** for every secret, offers app-only tools to the model, and has no
// check codes or tags in generated cases.
const recordingVersion = 2

// A Recording is the conversations of one case on one model, with what they
// depended on. That of a generated test itself has no runs.
type Recording struct {
	Version int    `json:"version"`
	Test    string `json:"test"`
	Variant string `json:"variant,omitempty"`
	Model   string `json:"model,omitempty"`
	// Tools holds a hash of each tool's definition, and Instructions one of the server's.
	Tools        map[string]string `json:"tools"`
	Instructions string            `json:"instructions,omitempty"`
	Case         map[string]string `json:"case,omitempty"`
	// Shallow names the tools whose full cases ran on another profile.
	Shallow []string `json:"shallow,omitempty"`
	Runs    []*run   `json:"runs,omitempty"`

	hasBareMasks bool
}

// A RecordingFile says where one recording is kept.
type RecordingFile struct {
	// SpecFile, Suite, Test and Variant identify it.
	SpecFile, Suite, Test, Variant string
	// Rerecord is the command that makes it anew.
	Rerecord string
	Secrets  *secret.Masker
}

var notInSlug = lazy.Regexp(`[^a-z0-9]+`)

// Path is the recording's file, in a folder beside the spec. The hash keeps
// apart names that differ only in what a file name cannot hold.
func (rf RecordingFile) Path() string { return rf.path(rf.redact) }

// redact is for names and hashes, which must be the same whatever a secret is called.
func (rf RecordingFile) redact(text string) string { return rf.Secrets.RedactUnnamed("", text) }

func (rf RecordingFile) path(mask func(string) string) string {
	const maxSlug, hashLength = 80, 6
	name := mask(rf.Test + "\n" + rf.Variant)
	slug := notInSlug().ReplaceAllString(strings.ToLower(name), "-")
	slug = strings.TrimLeft(strings.TrimRight(slug[:min(len(slug), maxSlug)], "-")+"-"+hash(rf.Suite + "\n" + name)[:hashLength], "-")
	return filepath.Join(suite.RecordingsDir(rf.SpecFile), slug+".json")
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// fingerprint hashes what a model is shown of each tool, and the instructions.
func fingerprint(server Server, mask func(string) string) (tools map[string]string, instructions string) {
	tools = map[string]string{}
	for _, tool := range server.Tools {
		shown, _ := jsonvalue.Encode([]any{tool["description"], tool["inputSchema"]}) // It was read from JSON.
		tools[mask(tool.Name())] = hash(mask(server.Anonymize(string(shown))))
	}
	if server.Instructions != "" {
		instructions = hash(mask(server.Anonymize(server.Instructions)))
	}
	return tools, instructions
}

func (rf RecordingFile) newRecording(server Server, definition map[string]string) *Recording {
	r := &Recording{Version: recordingVersion, Test: rf.Test, Variant: rf.Variant, Case: definition}
	r.Tools, r.Instructions = fingerprint(server, rf.redact)
	return r
}

// Save writes a recording, without the secrets that are known by now.
func (rf RecordingFile) Save(r *Recording) error {
	r.redact(rf.Secrets)
	data, err := jsonvalue.EncodeIndented(r)
	if err == nil {
		err = atomicfile.Write(rf.Path(), data)
	}
	if err != nil {
		return &findingError{Finding: notSaved("recording", err)}
	}
	return nil
}

// notSaved is the finding for a file that could not be written.
func notSaved(what string, err error) finding.Finding {
	return recordingRule.Newf("The %s could not be saved: %v", what, err)
}

func (rf RecordingFile) read() (*Recording, error) {
	data, err := os.ReadFile(rf.Path())
	if errors.Is(err, fs.ErrNotExist) {
		data, err = os.ReadFile(rf.path(rf.Secrets.Mask)) // Version 1 masked ordinary words too.
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &findingError{Finding: recordingRule.Newf("There is no recording to replay").With("looked for "+rf.Path(), "record it: "+rf.Rerecord)}
	}
	if err != nil {
		return nil, rf.unusable(err.Error())
	}
	r, err := decodeRecording(data)
	if err != nil {
		return nil, rf.unusable(err.Error())
	}
	r.hasBareMasks = r.Version == 1 && bytes.Contains(data, []byte(secret.Masked))
	return r, nil
}

// checkCurrent fills in a recording's secrets, and fails if the server or the case has changed since.
func (rf RecordingFile) checkCurrent(r *Recording, server Server, definition map[string]string) error {
	if r.hasBareMasks {
		r.matchMasks(rf.Secrets, definition)
	} else {
		r.fill(rf.Secrets, definition)
	}
	now := rf.newRecording(server, definition)
	// A secret that was masked when the hashes were made may be an ordinary word here.
	if tools, instructions := fingerprint(server, rf.Secrets.Mask); maps.Equal(r.Tools, tools) && r.Instructions == instructions {
		now.Tools, now.Instructions = tools, instructions
	}
	changes := differences(r.Tools, now.Tools, func(name, _, _ string) string { return "the description or input schema of " + name + " changed" }, "the tool ")
	if r.Instructions != now.Instructions {
		changes = append(changes, "the server's instructions changed")
	}
	changes = append(changes, differences(r.Case, now.Case, func(name, was, is string) string {
		return fmt.Sprintf("%s was %q and is now %q", name, quote(was), quote(is))
	}, "")...)
	if len(changes) > 0 {
		return rf.stale(changes...)
	}
	return nil
}

func decodeRecording(data []byte) (*Recording, error) {
	// The version is checked first, as a later one may not fit our types.
	value, err := jsonvalue.Decode(data)
	if err != nil {
		return nil, err
	}
	if version, _ := jsonvalue.Int(jsonvalue.Get(value, "version")); version < 1 || version > recordingVersion {
		return nil, fmt.Errorf("it is in format version %d, and this mcpspec reads up to version %d", version, recordingVersion)
	}
	var r Recording
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&r); err != nil {
		return nil, err
	}
	isBroken := func(t *turn) bool {
		return t == nil || slices.Contains(t.Replies, nil) || slices.Contains(t.calls(), nil)
	}
	if slices.ContainsFunc(r.Runs, func(r *run) bool { return r == nil || slices.ContainsFunc(r.Turns, isBroken) }) {
		return nil, errors.New("it has null for a part of a conversation")
	}
	return &r, nil
}

func differences(was, is map[string]string, changed func(name, was, is string) string, noun string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if now, kept := is[name]; !kept {
			lines = append(lines, noun+name+" is gone")
		} else if now != was[name] {
			lines = append(lines, changed(name, was[name], now))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if _, known := was[name]; !known {
			lines = append(lines, noun+name+" is new")
		}
	}
	return lines
}

func (rf RecordingFile) stale(changes ...string) error {
	f := staleRule.Newf("The recording is stale: %s", changes[0])
	if len(changes) > 1 {
		f = staleRule.Newf("The recording is stale, after %s", printable.Count(len(changes), "change")).With(changes...)
	}
	return &findingError{Finding: f.With("record it again: " + rf.Rerecord)}
}

func (rf RecordingFile) unusable(why string) error {
	return &findingError{Finding: recordingRule.Newf("The recording %s cannot be used: %s", rf.Path(), why).With("record it again: " + rf.Rerecord)}
}
