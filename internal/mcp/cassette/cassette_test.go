package cassette_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/schemas"
)

const version1 = "testdata/v1.cassette.json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func ping(conversation string, id int) cassette.Entry {
	return cassette.Entry{Conversation: conversation, From: cassette.Client, Message: map[string]any{"id": jsonvalue.Number(id), "method": "ping"}}
}

// wantWhole checks that any JSON reader takes the file, and how many entries it has.
func wantWhole(t *testing.T, path string, entries int) {
	t.Helper()
	document := must(jsonvalue.Decode(must(os.ReadFile(path))))
	schema := must(schemacheck.Compile(must(jsonvalue.Decode(must(schemas.Files.ReadFile("cassette.schema.json"))))))
	for _, violation := range must(schema.Validate(document)) {
		t.Errorf("%s: %s", violation.At("cassette"), violation.Message)
	}
	if got := len(jsonvalue.Array(document, "messages")); got != entries {
		t.Errorf("got %d entries, want %d", got, entries)
	}
}

func outline(exchanges []*cassette.Exchange) string {
	var parts []string
	for _, e := range exchanges {
		part := e.Method()
		if len(e.During) > 0 {
			part += "(" + outline(e.During) + ")"
		}
		if e.Response != nil {
			part += "!"
		}
		if len(e.After) > 0 {
			part += "[" + outline(e.After) + "]"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestVersion1IsRead(t *testing.T) {
	wantWhole(t, version1, 15)
	var got []string
	for _, conversation := range must(cassette.Read(version1)).Conversations {
		got = append(got, outline(conversation.Exchanges()))
	}
	want := []string{
		"initialize! notifications/initialized tools/list! tools/call(elicitation/create! notifications/progress)![notifications/tools/list_changed] tools/call notifications/cancelled",
		"tools/call!",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestACassetteIsAppendedToHoweverItWasSaved(t *testing.T) {
	text := string(must(os.ReadFile(version1)))
	want := must(cassette.Read(version1)).Conversations
	for name, saved := range map[string]string{
		"as written":      text,
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"byte order mark": "\ufeff" + text,
		"no last newline": strings.TrimSpace(text),
		"formatted":       string(must(json.MarshalIndent(must(jsonvalue.Decode([]byte(text))), "", "  "))),
	} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, saved)
			if err := must(cassette.Open(path)).Append(ping("new", 1)); err != nil {
				t.Fatal(err)
			}
			wantWhole(t, path, 16)
			if diff := cmp.Diff(want, must(cassette.Read(path)).Conversations[:2]); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnAppendThatWasKilledLosesOnlyItself(t *testing.T) {
	const torn = `{"conversation":"b","from":"client","message":{"method":"ping"}}` + "\n]}\n"
	for n := range len(torn) + 1 {
		path := filepath.Join(t.TempDir(), "c.json")
		running := must(cassette.Open(path))
		if err := running.Append(ping("a", 1)); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, append(must(os.ReadFile(path)), torn[:n]...), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := must(cassette.Read(path)).Conversations; len(got) != 1 {
			t.Fatalf("after %d bytes there are %d conversations", n, len(got))
		}
		if n%2 == 0 {
			running = must(cassette.Open(path))
		}
		if err := running.Append(ping("a", 2)); err != nil {
			t.Fatal(err)
		}
		wantWhole(t, path, 2)
	}
}

func TestWritersShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "c.json")
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			writer := must(cassette.Open(path))
			for id := range 50 {
				if err := writer.Append(ping(fmt.Sprint(i), id)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	wantWhole(t, path, 200)
}

func TestADamagedFileIsRefusedAndLeftAlone(t *testing.T) {
	text := string(must(os.ReadFile(version1)))
	for _, c := range []struct {
		text, want string
		otherKind  bool
	}{
		{text[:len(text)/2], "it ends too soon", false},
		{strings.TrimSuffix(text, "]}\n"), "is damaged after message 15: it ends too soon", false},
		{strings.Replace(text, `"from":"server"`, "<<<<<<<", 1), "is damaged after message 1: invalid character", false},
		{strings.Replace(text, `"from":"server"`, `"from":"host"`, 1), "message 2 needs", false},
		{text + "more", "other text follows", false},
		{`{"messages": [7], "version": 2}`, "has format version 2", false},
		{`{"version": 1, "messages": {}}`, "is not a list", false},
		{`{"version": 1, "tools": []}`, `lacks "messages"`, true},
		{`{"messages": [{"role": "user"}]}`, `lacks "version"`, true},
		{"tests: []\n", "is not a cassette: invalid character", true},
	} {
		path := fileWith(t, c.text)
		_, readErr := cassette.Read(path)
		_, openErr := cassette.Open(path)
		for _, err := range []error{readErr, openErr} {
			if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, cassette.ErrOtherKind) != c.otherKind {
				t.Errorf("got %v, want %s", err, c.want)
			}
		}
		if string(must(os.ReadFile(path))) != c.text {
			t.Errorf("the file for %q was changed", c.want)
		}
	}
}
