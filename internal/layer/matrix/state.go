package matrix

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

const (
	// stateMarker is what is put into a requestState.
	stateMarker = "zq7altered"
	// shortState is too short to hold a signature, or to be a key that cannot be guessed.
	shortState = 16
)

// An alteration changes a requestState. It returns false if it does not apply to that state.
type alteration struct {
	what  string
	apply func(state string) (string, bool)
}

// checkRequestState answers a tool's first input_required result with a state that has been altered.
func (m *matrix) checkRequestState(ctx context.Context, c call) {
	if m.Stopped || !m.Session.GaveState(c.tool.Name()) {
		return
	}
	// No number is changed, since a write could then act on another record.
	for _, a := range []alteration{
		{"text added to the strings in it", inJSON(markStrings)},
		{"a member added to it", inJSON(addMember)},
		{"one character changed", changeCharacter},
	} {
		// Each gets a state of its own, as one may be good for a single use.
		request := m.Request(c.tool, c.Values)
		first, err := m.SendOnce(ctx, request)
		if err != nil {
			break
		}
		state := jsonvalue.String(first.Result(), "requestState")
		if state == "" {
			break
		}
		altered, applies := a.apply(state)
		retry, err := m.Session.WithInput(request, first.Result())
		if !applies || err != nil {
			continue
		}
		retry.Params["requestState"] = altered
		reply, err := m.SendOnce(ctx, retry)
		if err != nil || !isSuccess(reply) {
			continue
		}
		f := c.tool.Newf(stateRule, "accepted a requestState with %s", a.what)
		f = f.With(exercise.ArgumentsLine(c.Values), "reply: "+reply.Excerpt())
		const harmless = "that is allowed only if altering it can do nothing worse than fail the call"
		switch {
		case bytes.Contains(reply.Raw, []byte(stateMarker)):
			f = f.With("the reply holds the added text, " + stateMarker)
		case len(state) < shortState:
			f = f.With(harmless).WithSeverity(finding.Note)
		default:
			f = f.With(harmless).WithSeverity(finding.Warning)
		}
		m.Report("", f)
		break
	}
	m.survives(ctx, m.Rules.Crash, c, "had an altered requestState")
}

// inJSON edits a state that is a JSON object, or has one in base64 between its dots. Any signature is kept.
func inJSON(edit func(map[string]any)) func(string) (string, bool) {
	rewrite := func(data []byte) ([]byte, bool) {
		value, _ := jsonvalue.Decode(data) // What is not JSON is no object.
		object := jsonvalue.Object(value)
		if object == nil {
			return nil, false
		}
		before, _ := json.Marshal(object) // It came as JSON.
		edit(object)
		after, _ := json.Marshal(object)
		return after, !bytes.Equal(before, after)
	}
	return func(state string) (string, bool) {
		if edited, ok := rewrite([]byte(state)); ok {
			return string(edited), true
		}
		parts := strings.Split(state, ".")
		// The payload of a JWT follows its header.
		for i, part := range slices.Backward(parts) {
			for _, encoding := range []*base64.Encoding{base64.URLEncoding, base64.StdEncoding, base64.RawURLEncoding, base64.RawStdEncoding} {
				data, err := encoding.DecodeString(part)
				if edited, ok := rewrite(data); ok && err == nil {
					parts[i] = encoding.EncodeToString(edited)
					return strings.Join(parts, "."), true
				}
			}
		}
		return "", false
	}
}

func addMember(object map[string]any) { object["mcpspec"] = true }

func markStrings(object map[string]any) {
	for key, value := range object {
		if text, ok := value.(string); ok {
			object[key] = text + stateMarker
		}
		markStrings(jsonvalue.Object(value))
	}
}

// changeCharacter alters a state near its end, where a signature is. The very
// last characters of base64 have bits that decoders ignore.
func changeCharacter(state string) (string, bool) {
	// A readable state of one part has no signature, and may end in a number.
	if _, readable := inJSON(addMember)(state); readable && !strings.Contains(state, ".") {
		return "", false
	}
	characters := []rune(state)
	at := max(len([]rune(strings.TrimRight(state, "=")))-3, 0)
	if characters[at] == 'a' || characters[at] == 'A' {
		characters[at] = 'b'
	} else {
		characters[at] = 'a'
	}
	return string(characters), true
}
