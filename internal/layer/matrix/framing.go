package matrix

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const (
	// nonASCII starts and ends with ASCII so that its echo can be found. Its bytes
	// include some that Windows code pages leave undefined.
	nonASCII = "zq1Đà 日本語 🙂1qz"
	longLine = 100_000
)

// garbled is the echo of nonASCII with bytes replaced, or with 日 read as Latin text.
var garbled = lazy.Regexp(`zq1[^\n]{0,60}(?:\x{fffd}|æ[—\x{97}]¥|µùÑ)[^\n]{0,60}1qz`)

var (
	// questionMarks is its echo through a code page that has none of its letters.
	questionMarks = lazy.Regexp(`zq1\S{2,4} \?{3,9} \?{1,4}1qz`)
	// A tool whose description matches this may replace letters on purpose.
	recodes = lazy.Regexp(`(?i)ascii|latin|encod|charset|code ?page|saniti|translit|normali`)
)

// freeText finds an argument that takes any text.
func freeText(t *exercise.Tool) *arguments.Slot {
	for _, slot := range arguments.Slots(t.Input) {
		if slot.Type() == "string" && slot.Fits(nonASCII) && slot.Format() == "" && slot.Argument() == slot.Path {
			if role := t.RoleOf(slot.Schema); role == exercise.Plain || role == exercise.Path {
				return slot
			}
		}
	}
	return nil
}

// checkUTF8 sends the same text raw and as escapes. Both are the same JSON string,
// so the results must not differ.
func (m *matrix) checkUTF8(ctx context.Context, c call) {
	slot := freeText(c.tool)
	if slot == nil || m.Reported(utf8Rule.ID, "", "") {
		return
	}
	values := slot.With(c.Values, nonASCII)
	raw := m.Call(ctx, c.tool, values)
	if !raw.Fatal() {
		m.reportFaults(c.tool, values, raw)
	}
	if raw.Kind == exercise.Undecided || strings.Contains(raw.Text, nonASCII) {
		return
	}
	escaped := m.CallEdited(ctx, c.tool, values, func(r *wire.Request) { r.Params["arguments"] = asASCII(r.Params["arguments"]) })
	f := utf8Rule.Newf("Text in UTF-8 does not get through %s", c.tool.Name()).With(exercise.ArgumentsLine(values))
	switch {
	case raw.Fatal() && escaped.Fatal():
		m.reportFaults(c.tool, values, raw)
	case m.needsEscapes(ctx, c.tool, values, raw, escaped):
		m.Report("", withReply(f, raw).With("the same text in \\u escapes gets "+escaped.String()))
	case garbled().MatchString(raw.Text), questionMarks().MatchString(raw.Text) && !recodes().MatchString(c.tool.Name()+" "+c.tool.Description()):
		m.Report("", withReply(f, raw))
	}
}

// needsEscapes reports whether the raw text is what made the call fail. A doubtful call is made
// again, since a tool that stores the text, or fails or is slow by chance, may differ once.
func (m *matrix) needsEscapes(ctx context.Context, t *exercise.Tool, values map[string]any, raw, escaped *exercise.Outcome) bool {
	switch {
	case raw.Kind == exercise.Crashed, raw.Code == wire.CodeParse:
		return true
	case raw.Kind == exercise.Hung:
		return m.Call(ctx, t, values).Fatal()
	default:
		return onlyEscapesWork(raw, escaped) && onlyEscapesWork(m.Call(ctx, t, values), escaped)
	}
}

// onlyEscapesWork reports whether raw text failed, or was lost, where escapes worked.
func onlyEscapesWork(raw, escaped *exercise.Outcome) bool {
	lost := strings.Contains(escaped.Text, nonASCII) && !strings.Contains(raw.Text, nonASCII)
	return escaped.Worked() && (raw.Failed() || raw.Worked() && lost)
}

// asASCII spells a JSON value with \u escapes.
func asASCII(value any) json.RawMessage {
	data, _ := jsonvalue.Encode(value) // Arguments are JSON values.
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(string(data))) {
		if unit < 0x80 {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return ascii
}

// checkLongLine accepts any answer that shows that the request was read.
func (m *matrix) checkLongLine(ctx context.Context, calls []call) {
	c := calls[0]
	var slot *arguments.Slot
	for _, other := range calls {
		if text := freeText(other.tool); text != nil && other.tool.Effect <= max(c.tool.Effect, exercise.MayWrite) {
			c, slot = other, text
			break
		}
	}
	where := "_meta"
	if slot != nil {
		where = slot.Path
	} else if m.Reported(metaRule.ID, "", "") {
		return
	}
	send := func(length int) *exercise.Outcome {
		padding := strings.Repeat("z", length)
		if slot != nil {
			return m.Call(ctx, c.tool, slot.With(c.Values, padding))
		}
		return m.CallEdited(ctx, c.tool, c.Values, func(r *wire.Request) {
			r.Params = session.WithMeta(r.Params, map[string]any{"mcpspec/padding": padding})
		})
	}
	o := send(longLine)
	report := func(rule finding.Rule, what string) {
		m.Report("", withReply(rule.Newf("A call of %s with 100 KB of text in %s %s", c.tool.Name(), where, what), o))
	}
	switch {
	case o.Code == wire.CodeParse:
		report(longLineRule, "could not be parsed")
	case o.Kind == exercise.Crashed:
		report(longLineRule, "crashed the server")
	case o.Kind != exercise.Hung:
	case m.IsSlow(longLine, send):
		report(undecidedRule, "took longer than the timeout; the tool is slow on shorter texts too")
	default:
		report(longLineRule, "got no answer, though shorter ones were answered quickly")
	}
}
