package ui

import (
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

func TestAUsedFileIsCheckedAndRunByItsSuite(t *testing.T) {
	const used = "common.mcp.yaml"
	f := newFixture(t, faulty.Script{})
	f.suite("use: " + used + "\nvars: {n: 2}\nsecrets: [licence]\ntests: [{name: adds}]\n")
	f.write(used, "vars: {licence: hidden-by-its-user}\ntests:\n  - {name: adds, tool: add, arguments: {a: <<n>>, b: 1}}\n")
	d := post[draft](f, "open", draft{Name: used})
	if got := post[outline](f, "check", selection{draft: d}).Mistakes; len(got) > 0 || strings.Contains(d.Text, "hidden-") {
		t.Errorf("got the mistakes %v in:\n%s", got, d.Text)
	}
	f.contains(encode(f.try(d, `{"tool": "add", "arguments": {"a": "<<n>>", "b": 5}}`).Results[0].Fields), `"shown":"7"`)
	f.contains(post[[]shownResult](f, "run", runRequest{Draft: &selection{draft: d}})[0].Title, "common: adds")

	with := func(test string) draft { return draft{d.Name, d.Text + "  - " + test + "\n", d.Version} }
	f.contains(encode(post[outline](f, "check", selection{draft: with("{name: b, tol: x}")}).Mistakes), `"line":4`)
	f.contains(post[saveReply](f, "save", saveRequest{draft: with("{name: b, tool: fail}")}).Refusal, "a test failed")
	post[saveReply](f, "save", saveRequest{draft: with("{name: b, tool: count}")})
	f.contains(f.read(used), "hidden-by-its-user", "tool: count")
	if got := post[status](f, "status", nothing{}).Results; len(got) == 0 || got[0].File != file {
		t.Errorf("got the results %v", got)
	}
}

func TestAHalfTypedFileCanBeOutlined(t *testing.T) {
	const text = "server: {url: 'http://127.0.0.1:1'}\nx-a: &a {name: é}\nprofiles:\n  p:\nsetup:\n  - tool: a\n" +
		"tests:\n  - *a\n  -\n    name: b\n  - name: c\n    steps:\n    - {tool: a}\n    -\n---\n- a\n---\ntests: [{name: d}, ]\n"
	f := newFixture(t, faulty.Script{})
	for end := range text {
		selected := selection{draft: draft{Name: file, Text: text[:end]}}
		for i, outlined := range post[outline](f, "check", selected).Suites {
			selected.Suite, selected.Test = i, len(outlined.Tests)-1
			for _, test := range []map[string]any{nil, object(`{"name": "e", "steps": [{"tool": "b"}]}`)} {
				edited, _, err := send[editReply](t.Context(), f, "edit", editRequest{selected, test})
				if err == nil && edited.Outline.Suites == nil {
					t.Errorf("%q became the invalid %q", selected.Text, edited.Text)
				}
			}
		}
	}
}

func TestABrokenFileShowsNoSecret(t *testing.T) {
	const written = `secrets: [licence]
vars:
  licence: hidden-by-name
  password: words hidden-in a phrase
  # api_key: hidden-in-a-comment is old
  private_key: |
    hidden-in-a-block
profiles:
  listed:
    server: {command: [x, --token, hidden-after-a-flag], unknown: 1}
  stacked:
    server:
      command:
        - x
        - --api-key
        - hidden-below-a-flag
  worded:
    server: {command: x -u me:hidden-with-a-user}
  remote:
    server:
      url: https://me:hidden-in-url@127.0.0.1:1/mcp?key=hidden-in-query
      headers: {Authorization: Bearer hidden-in-header, Cookie: id=hidden-in-cookie}
      auth: {bearer: hidden-as-bearer}
tests:
  - name: repeats hidden-on-the-command-line
`
	for name, text := range map[string]string{
		"a mistake":    written,
		"an open list": written + "  - name: [\n",
		"a bad indent": "name: a\n  b: c\n" + written,
		"a tab":        strings.Replace(written, "tests:\n", "tests:\n\t- name: a\n", 1),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, faulty.Script{})
			f.options.Specs.Vars = map[string]string{"token": "hidden-on-the-command-line"}
			f.write(file, text)
			post[listing](f, "list", nothing{})
			d := post[draft](f, "open", draft{Name: file})
			post[outline](f, "check", selection{draft: d})
			post[outline](f, "check", selection{draft: draft{Name: file, Text: "another version"}})
			post[saveReply](f, "save", saveRequest{d, true})
			if _, after, leaks := strings.Cut(f.replies.String(), "hidden-"); leaks || f.read(file) != text {
				t.Errorf("a secret was shown or lost: hidden-%.40s", after)
			}
		})
	}
}

func TestASecretNumberStaysANumber(t *testing.T) {
	f := newFixture(t, faulty.Script{})
	d := f.suite("secrets: [pin]\nvars: {pin: 81726354}\ntests:\n  - name: a\n    tool: add\n    arguments: {a: 81726354, b: 1}\n")
	test := post[outline](f, "check", selection{draft: d}).Value.(map[string]any)
	test["name"] = "b"
	post[saveReply](f, "save", saveRequest{post[draft](f, "edit", editRequest{selection{draft: d}, test}), true})
	f.contains(f.read(file), "name: b", "{a: 81726354, b: 1}")
	if strings.Contains(f.replies.String(), "81726354") {
		t.Error("it was shown")
	}
}

func TestOnlyTypedSecretsBecomeVariablesOfTheirFile(t *testing.T) {
	f := newFixture(t, suitetest.WithTools(faulty.Script{}, "process"))
	d := post[draft](f, "create", createRequest{Name: "new", Command: "x <<port>>", Pairs: "LEVEL=debug\nSHOP_TOKEN=hidden-typed"})
	f.contains(d.Text, "[x, <<port>>]", "LEVEL: debug", "SHOP_TOKEN: <<env.SHOP_TOKEN>>")
	post[saveReply](f, "save", saveRequest{d, true})
	remote := createRequest{Name: "far", URL: "http://me:hidden-url@127.0.0.1:1", Pairs: "X-Tenant: north\nAuthorization: Bearer hidden-token"}
	far := post[draft](f, "edit", editRequest{selection{draft: post[draft](f, "create", remote)}, object(`{"name": "a"}`)})
	f.contains(far.Text, "X-Tenant: north", "Bearer <<env.FAR_TOKEN>>", "FAR_TOKEN: what follows")

	f.suite("tests: [{name: a, tool: process, arguments: {env: <<env.SHOP_TOKEN>>}}]\n")
	files := post[listing](f, "list", nothing{}).Files
	if len(files[0].Mistakes) != 1 || len(files[1].Mistakes) != 0 || strings.Contains(f.replies.String(), "hidden-") {
		t.Errorf("got %s", &f.replies)
	}
}
