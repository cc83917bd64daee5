package mock

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
	"github.com/mcpspec/mcpspec/spec"
)

const (
	notes = "testdata/notes.cassette.json"
	shop  = "testdata/shop.contract.json"
)

func open(t *testing.T, path string, seed uint64) *Mock {
	t.Helper()
	m, err := Open(path, seed)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// start serves a file on loopback until the test ends, and returns its URL.
func start(t *testing.T, path string) string {
	t.Helper()
	m := open(t, path, 0)
	listener, err := listen.Open(t.Context(), "0")
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- m.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return listen.URL(listener) + Path
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSuitesPass(t *testing.T) {
	conformance := write(t, "conformance.mcp.yaml", "server: {url: <<env.URL>>}\ntests: [{name: speaks the protocol, conformance: true}]")
	onePage := cassetteOf(t, onePageOfTools, recorded("a", "tools/call", `"name":"b"`, `"content":[]`))
	noList := cassetteOf(t, recorded("a", "prompts/get", `"name":"p","arguments":{"who":"ann"}`, `"messages":[{"role":"user","content":{"type":"text","text":"Hi"}}]`))
	for _, pair := range [][2]string{{onePage, conformance}, {noList, conformance}, {notes, "testdata/notes.mcp.yaml"}, {notes, conformance}, {shop, "testdata/shop.mcp.yaml"}, {shop, conformance}} {
		file, suite := pair[0], pair[1]
		t.Run(filepath.Base(file)+"/"+filepath.Base(suite), func(t *testing.T) {
			t.Parallel()
			suites, err := spec.Load([]string{suite}, spec.Options{Env: []string{"URL=" + start(t, file)}})
			if err != nil {
				t.Fatal(err)
			}
			report, err := engine.Run(t.Context(), suites, engine.Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, test := range report.Suites[0].Tests {
				findings := slices.DeleteFunc(test.Findings, func(f engine.Finding) bool { return f.Severity == engine.Note })
				// That cassette lists a resource which was never read.
				if file == notes && len(findings) == 1 && findings[0].ID == "protocol.listed-resource" {
					findings = nil
				}
				if test.Status != engine.Passed || len(findings) > 0 {
					t.Errorf("%s [%s] %s: %+v", test.Name, test.Variant, test.Status, findings)
				}
			}
		})
	}
}

// converse sends lines over stdio, and returns those that come back.
func converse(t *testing.T, m *Mock, lines ...string) []string {
	t.Helper()
	var out strings.Builder
	if err := m.ServeStdio(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

func line(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":"r","method":%q,"params":{%s}}`, method, params)
}

func toolCall(name, arguments string) string {
	return line("tools/call", fmt.Sprintf(`"name":%q,"arguments":{%s}`, name, arguments))
}

func entry(from, message string) string {
	return fmt.Sprintf(`{"conversation":"a","from":%q,"message":%s}`, from, message)
}

// recorded is a request and its result, as entries of a conversation.
func recorded(conversation, method, params, result string) string {
	both := entry("client", line(method, params)) + "," + entry("server", `{"id":"r","result":{`+result+`}}`)
	return strings.ReplaceAll(both, `"conversation":"a"`, `"conversation":"`+conversation+`"`)
}

func cassetteOf(t *testing.T, entries ...string) string {
	t.Helper()
	return write(t, "c.json", `{"version":1,"messages":[`+strings.Join(entries, ",")+`]}`)
}

var onePageOfTools = recorded("a", "tools/list", "", `"tools":[{"name":"a","inputSchema":{"type":"object"}}],"nextCursor":"p2"`)

func TestStdio(t *testing.T) {
	const modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	addMilk := `"name":"add","arguments":{"rank":15e-1,"text":"milk"}`
	cassette := func(entries ...string) string { return cassetteOf(t, entries...) }
	for name, c := range map[string]struct {
		file string
		// want has a part of each line that comes back.
		send, want []string
	}{
		"follows the conversation that the client is having": {notes,
			[]string{toolCall("count", ""), toolCall("add", `"text":"eggs"`), toolCall("count", "")},
			[]string{`"text":"0"`, "added", `"text":"12"`}},
		"repeats notifications with the client's token": {notes,
			[]string{line("tools/call", addMilk+`,"_meta":{"progressToken":77}`)},
			[]string{`"progressToken":77`, "saving", `"id":"r"`, "tools/list_changed"}},
		"keeps to the log level": {notes,
			[]string{line("logging/setLevel", `"level":"error"`), line("tools/call", addMilk)},
			[]string{`"result":{}`, "added", "tools/list_changed"}},
		"sends a modern client nothing that it did not ask for": {notes,
			[]string{line("tools/call", addMilk+","+modern)},
			[]string{`"resultType":"complete"`}},
		"refuses another request's state": {notes,
			[]string{line("tools/call", `"name":"publish","requestState":"s2",`+modern)},
			[]string{"requestState is not one"}},
		"leaves out a capability with no recording": {notes,
			[]string{line("initialize", `"protocolVersion":"1999-01-01"`), line("prompts/list", "")},
			[]string{`{"logging":{},"resources":{"subscribe":true},"tasks"`, "-32601"}},
		"answers what is not JSON-RPC, and goes on": {notes,
			[]string{"{", "", "[]", `{"jsonrpc":"2.0","id":{},"method":"ping"}`, line("tools/call", `"name":"count","arguments":[]`), "[" + line("ping", "") + ",7]"},
			[]string{"-32700", "-32600", `"id":null`, "must be an object", `[{"jsonrpc":"2.0","id":"r","result":{}},{"jsonrpc":"2.0","id":null`}},
		"lists the tools that were called if no list was recorded": {
			cassette(entry("client", toolCall("a", "")), entry("server", `{"id":"r","result":{"content":[]}}`)),
			[]string{line("tools/list", "")},
			[]string{`{"tools":[{"inputSchema":{"additionalProperties":true,"type":"object"},"name":"a"}]}`}},
		"ends a list with the used tools that no recorded page has": {
			cassette(onePageOfTools, recorded("a", "tools/call", `"name":"a"`, ""), recorded("a", "tools/call", `"name":"b"`, "")),
			[]string{line("tools/list", ""), line("tools/list", `"cursor":"p2"`), line("tools/list", `"cursor":"p3"`)},
			[]string{`"nextCursor":"p2"`, `{"tools":[{"inputSchema":{"additionalProperties":true,"type":"object"},"name":"b"}]}`, "was not recorded"}},
		"gives the new list after a change, however often the host listed before": {
			cassette(onePageOfTools, onePageOfTools, recorded("a", "tools/call", `"name":"a"`, ""), entry("server", `{"method":"notifications/tools/list_changed"}`), recorded("a", "tools/list", "", `"tools":[]`)),
			[]string{line("tools/list", ""), toolCall("a", ""), line("tools/list", "")},
			[]string{`"name":"a"`, "result", "list_changed", `"tools":[]`}},
		"names the methods that it can answer": {
			cassette(onePageOfTools),
			[]string{toolCall("a", "")},
			[]string{"nor any other of its method. The mock can answer: tools/list"}},
		"lists although the recorded list got no reply": {
			cassette(recorded("a", "tools/call", `"name":"a"`, ""), entry("client", line("tools/list", ""))),
			[]string{line("tools/list", "")},
			[]string{`"name":"a"`}},
		"lists a prompt with the arguments that it had": {
			cassette(recorded("a", "prompts/get", `"name":"p","arguments":{"x":"1"}`, ""), recorded("a", "prompts/get", `"name":"p","arguments":{"x":"1","y":"2"}`, "")),
			[]string{line("prompts/list", "")},
			[]string{`"arguments":[{"name":"x","required":true},{"name":"y","required":false}]`}},
		"uses up no answer for a call without an id": {
			cassette(recorded("a", "tools/call", `"name":"a"`, `"n":1`), recorded("a", "tools/call", `"name":"a"`, `"n":2`)),
			[]string{`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"a"}}`, toolCall("a", "")},
			[]string{`"n":1`}},
		"repeats each argument that fits the result": {
			contractOf(t, `{"type":"object","properties":{"id":{"type":"string"},"size":{"enum":["big"]}}}`),
			[]string{toolCall("a", `"id":"mine","size":"small"`)},
			[]string{`"structuredContent":{"id":"mine","size":"big"}`}},
		"prefers the conversation of a client like this one": {
			cassette(recorded("a", "tools/call", `"name":"a",`+modern, `"to":"modern"`), recorded("b", "tools/call", `"name":"a"`, `"to":"legacy"`)),
			[]string{toolCall("a", "")},
			[]string{`"to":"legacy"`}},
		"announces a change after a list only once": {
			cassette(entry("client", line("tools/list", "")), entry("server", `{"id":"r","result":{"tools":[]}}`), entry("server", `{"method":"notifications/tools/list_changed"}`)),
			[]string{line("tools/list", ""), line("tools/list", "")},
			[]string{`"tools":[]`, "list_changed", `"tools":[]`}},
	} {
		got := converse(t, open(t, c.file, 0), c.send...)
		if !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s: got\n%s\nwant lines with %q", name, strings.Join(got, "\n"), c.want)
		}
	}
}

func TestACallWithNoRecordedReplyWaitsForItsCancel(t *testing.T) {
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"r"}}`
	m := open(t, notes, 0)
	for next, wantsError := range map[string]bool{cancel: false, "": true} {
		synctest.Test(t, func(t *testing.T) {
			stdin, toMock := io.Pipe()
			fromMock, stdout := io.Pipe()
			go func() { stdout.CloseWithError(m.ServeStdio(t.Context(), stdin, stdout)) }()
			go func() {
				fmt.Fprintln(toMock, toolCall("slow", ""))
				time.Sleep(cancelWait / 2)
				fmt.Fprintln(toMock, next)
				time.Sleep(cancelWait)
				toMock.Close()
			}()
			if got, _ := io.ReadAll(fromMock); strings.Contains(string(got), "it was cancelled") != wantsError {
				t.Errorf("after %q: got %q", next, got)
			}
		})
	}
}

func TestSeedChoosesTheResult(t *testing.T) {
	result := func(seed uint64) string { return converse(t, open(t, shop, seed), toolCall("get_order", `"id":1`))[0] }
	if first, again, other := result(1), result(1), result(2); first != again || first == other {
		t.Errorf("the seeds 1, 1 and 2 gave\n%s\n%s\n%s", first, again, other)
	}
}

// contractOf writes a contract with one tool, a, that has an output schema.
func contractOf(t *testing.T, schema string) string {
	t.Helper()
	return write(t, "c.json", `{"version":1,"prompts":[],"resources":[],"resourceTemplates":[],"tools":[{"name":"a","outputSchema":`+schema+`}]}`)
}

func TestHardSchemasGetAResult(t *testing.T) {
	for _, schema := range []string{
		`{"oneOf":[{"type":"number"},{"type":"integer"},{"type":"string"}]}`,
		`{"oneOf":[{"type":"number"},{"type":"integer"}]}`,
		`{"anyOf":[{"type":"string","minLength":2,"maxLength":1},{"type":"null"}]}`,
		`{"type":"array","items":{"enum":[1,2,3]},"minItems":3,"uniqueItems":true}`,
		`{"type":"array","items":{"type":"integer"},"contains":{"minimum":500},"minContains":2}`,
		`{"type":"array","items":[{"type":"string"},{"type":"boolean"}],"additionalItems":false}`,
		`{"type":"object","patternProperties":{"^x-[a-z]+$":{"type":"integer"}},"additionalProperties":false,"minProperties":2}`,
		`{"type":"object","properties":{"a":{},"b":{},"c":false},"not":{"required":["a","b"]}}`,
		`{"type":"object","properties":{"k":{"const":1}},"required":["k"],"if":{"required":["k"]},"then":{"required":["m"],"properties":{"m":{"const":2}}}}`,
		`{"type":"object","properties":{"next":{"anyOf":[{"$ref":"#/properties/v"},{"type":"null"}]}},"required":["next"]}`,
		`{"type":"number","exclusiveMaximum":-1e6,"multipleOf":0.25}`,
		`{"type":"string","pattern":"^(?!-)(?=.*\\d)[a-z0-9-]{8}$"}`,
		`{"type":"string","pattern":"^[0-9a-f]{40}$"}`,
	} {
		m := open(t, contractOf(t, `{"type":"object","required":["v"],"properties":{"v":`+schema+`}}`), 0)
		if got := converse(t, m, toolCall("a", ""))[0]; !strings.Contains(got, `"structuredContent"`) {
			t.Errorf("%s: got %s", schema, got)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.json", "", "is empty"},
		{"a.json", `{"version":1,"messages":[]}`, "holds no request"},
		{"a.json", `{"version":1,"messages":[{"conver`, "is damaged"},
		{"a.json", `{"version":9,"messages":[]}`, "upgrade mcpspec"},
		{"a.json", `{"version":9,"tools":[]}`, "upgrade mcpspec"},
		{"a.json", `{"version":1,"tools":[]}`, `lacks the key "prompts"`},
		{"a.json", "{\n  nothing", "line 2"},
		{"a.mcp.YAML", "tests: []", "looks like a suite"},
	} {
		if _, err := Open(write(t, c.name, c.text), 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestGoClient(t *testing.T) {
	transports := map[string]func(path string) mcp.Transport{
		"http": func(path string) mcp.Transport { return &mcp.StreamableClientTransport{Endpoint: start(t, path)} },
		"stdio": func(path string) mcp.Transport {
			stdin, toMock := io.Pipe()
			fromMock, stdout := io.Pipe()
			m := open(t, path, 0)
			go func() { stdout.CloseWithError(m.ServeStdio(t.Context(), stdin, stdout)) }()
			return &mcp.IOTransport{Reader: fromMock, Writer: toMock}
		},
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"sure": true}}, nil
		},
	})
	for name, transport := range transports {
		for _, r := range revision.Strings(revision.All()) {
			for _, c := range []struct {
				file, tool, want string
				tools            int
			}{{notes, "delete", "deleted", 10}, {shop, "get_order", `"id":1`, 4}} {
				s, err := client.Connect(t.Context(), transport(c.file), &mcp.ClientSessionOptions{ProtocolVersion: r})
				if err != nil {
					t.Fatalf("%s on %s: %v", name, r, err)
				}
				tools := 0
				for _, err := range s.Tools(t.Context(), nil) {
					if err == nil {
						tools++
					}
				}
				result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: map[string]any{"id": 1}})
				if err != nil {
					t.Fatalf("%s on %s: %v", name, r, err)
				}
				if text := result.Content[0].(*mcp.TextContent).Text; tools != c.tools || !strings.Contains(text, c.want) || s.InitializeResult().ProtocolVersion != r {
					t.Errorf("%s on %s: got %d tools and %q on %s", name, r, tools, text, s.InitializeResult().ProtocolVersion)
				}
				s.Close()
			}
		}
	}
}
