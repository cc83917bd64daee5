package ui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

func TestSaveRunsWhatHasChanged(t *testing.T) {
	const counts = "  - {name: counts, tool: count, assert: result.count == %d}\n"
	for name, c := range map[string]struct{ before, added, refusal, calls string }{
		"a test that passes":     {"", fmt.Sprintf(counts, 1), "", "count"},
		"one that fails":         {"", fmt.Sprintf(counts, 2), "a test failed", "count"},
		"one that passes alone":  {"  - {name: first, tool: count}\n", fmt.Sprintf(counts, 1), "a test failed", "count count"},
		"after an old failure":   {"  - {name: old, tool: fail}\n", fmt.Sprintf(counts, 1), "", "fail count"},
		"one that is skipped":    {"  - {name: old, tool: count}\n", "  - {name: new, skip: later}\n", "nothing was verified", "count"},
		"a mistake":              {"", "  - {name: new, tol: count}\n", "the suite has mistakes", ""},
		"a comment":              {"  - {name: old, tool: fail}\n", "# why\n", "", ""},
		"what all tests rely on": {"  - {name: old, tool: fail}\n", "vars: {a: 1}\n", "a test failed", "fail"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, faulty.Script{})
			d := f.suite("tests:\n  - name: starts\n" + c.before)
			old := d.Text
			d.Text += c.added
			reply := post[saveReply](f, "save", saveRequest{draft: d})
			if calls := strings.Join(f.received().Tools(), " "); reply.Refusal != c.refusal || calls != c.calls {
				t.Errorf("got the refusal %q after the calls %q", reply.Refusal, calls)
			}
			if c.refusal != "" {
				if f.read(file) != old {
					t.Error("it was saved at the first step")
				}
				post[saveReply](f, "save", saveRequest{d, true})
			}
			if f.read(file) != d.Text {
				t.Errorf("the file has:\n%s", f.read(file))
			}
		})
	}
}

func TestSaveKeepsTheFilesLineEndsAndMark(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	saved := func(name string) string {
		return "\uFEFF" + strings.ReplaceAll("# Mine.\n"+f.server+"tests:\n  - name: "+name+" # why\n", "\n", "\r\n")
	}
	f.write(file, saved("old"))
	d := post[draft](f, "edit", editRequest{selection{draft: post[draft](f, "open", draft{Name: file})}, object(`{"name": "new"}`)})
	reply := post[saveReply](f, "save", saveRequest{draft: d})
	if got := f.read(file); got != saved("new") || reply.Version != versionOf([]byte(got)) {
		t.Errorf("got %q", got)
	}
}

func TestSaveOverwritesNoChangeOnDisk(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	d := f.suite("tests:\n  - name: starts\n")
	f.write(file, d.Text+"# theirs\n")
	d.Text += "# mine\n"
	f.refuses("save", saveRequest{d, true}, "has changed on disk")
	f.refuses("save", saveRequest{draft{Name: file, Text: "as if it were new"}, true}, "has changed on disk")
	disk := post[outline](f, "check", selection{draft: d}).Disk
	f.contains(disk.Diff, "-# theirs\n+# mine")
	d.Version = disk.Version
	post[saveReply](f, "save", saveRequest{draft: d})
	f.contains(f.read(file), "# mine")
}

func TestANewSuiteSavesNoSecret(t *testing.T) {
	f := newFixture(t, suitetest.WithTools(faulty.Script{}, "login"))
	f.write(".mcp.json", encode(map[string]any{"mcpServers": map[string]any{
		"shop": map[string]any{"command": f.command[0], "args": f.command[1:], "env": map[string]any{"SHOP_TOKEN": "hidden-in-config"}},
	}}))
	found := post[[]config](f, "configs", config{})
	d := post[draft](f, "create", createRequest{Name: "team/shop", Config: found[0].Name, Server: found[0].Servers[0]})
	test := object(`{"name": "signs in", "tool": "login", "arguments": {"password": "hidden-typed"}, "allowUnknownArguments": true}`)
	d = post[draft](f, "edit", editRequest{selection{draft: d, Test: -1}, test})
	f.contains(encode(post[outline](f, "check", selection{draft: d}).Variables), `["MCP_PASSWORD","SHOP_TOKEN"]`)
	post[saveReply](f, "save", saveRequest{draft: d})
	f.contains(f.read("team/shop.mcp.yaml"), "<<env.SHOP_TOKEN>>", "password: <<env.MCP_PASSWORD>>")
	f.contains(encode(f.received().Of("tools/call")[0].Arguments()), "hidden-typed")
	if strings.Contains(f.replies.String()+f.read("team/shop.mcp.yaml"), "hidden-") {
		t.Error("a secret was shown or saved")
	}
	f.refuses("create", createRequest{Name: "team/shop", URL: "http://127.0.0.1:1"}, "exists already")
	f.refuses("create", createRequest{Name: "other", Command: "a | b"}, "shell")
}

func BenchmarkEditAmong1000Tests(b *testing.B) {
	f := newFixture(b, faulty.Script{})
	var tests strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&tests, "  - name: test %d\n    tool: echo\n    arguments: {text: <<uuid>>}\n    result: {contains: {text: <<uuid>>}}\n", i)
	}
	selected := selection{draft: f.suite("tests:\n" + tests.String()), Test: 500}
	for b.Loop() {
		selected.draft = post[draft](f, "edit", editRequest{selected, object(`{"name": "changed"}`)})
		f.replies.Reset()
	}
}
