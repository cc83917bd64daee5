package serve

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
)

func TestLoopbackIsRefusedByEveryTool(t *testing.T) {
	const refusal = "is not a public address"
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{})
	a.refused("create_api_test", handshake("x", server.URL), refusal, "--allow-private")
	a.refused("detect_mcp_server", fields{"mcpUrl": server.URL}, refusal)
	a.wantNothingSaved()
	a.write("open.mcp.yaml", "publicOnly: false\nserver: {url: "+server.URL+"}\ntests: [{name: answers}]")
	a.refused("run_api_tests", nil, refusal)

	// No test can pass the guard on loopback, so this is what one would be saved as.
	a.write("kept.mcp.yaml", string(draft{target: target{URL: server.URL}, name: "x", tier: tierHandshake}.yaml(true)))
	if later := a.runLater("kept.mcp.yaml"); later.Status != engine.Failed || !strings.Contains(fmt.Sprint(later.Findings), refusal) {
		t.Errorf("later: %+v", later)
	}
	if log := server.Log(); len(log) > 0 {
		t.Errorf("the server got %v", log.Methods())
	}
}

func TestNoNameLeavesTheFolderOrTakesAFile(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{AllowPrivate: true})
	for name, file := range map[string]string{
		"../up": "up.mcp.yaml", `C:\tests\b`: "c-tests-b.mcp.yaml", "/rooted": "rooted.mcp.yaml", ".hidden": "hidden.mcp.yaml", "credentials.yaml": "credentials-yaml.mcp.yaml",
	} {
		if got := a.create(handshake(name, server.URL)); got.File != file || a.read(file) != got.YAML {
			t.Errorf("%q was saved as %s", name, got.File)
		}
	}
	for _, name := range []string{"..", "注文", "在庫", strings.Repeat("a", 199) + "b", strings.Repeat("a", 199) + "c"} {
		a.read(a.create(handshake(name, server.URL)).File)
	}

	before, requests := a.read("up.mcp.yaml"), len(server.Log())
	a.refused("create_api_test", handshake("UP", server.URL, calling("count", "{}")), "up.mcp.yaml exists already")
	if a.read("up.mcp.yaml") != before || len(server.Log()) != requests {
		t.Error("a taken name was run or saved")
	}
	if beside, _ := os.ReadDir(filepath.Dir(a.dir)); len(beside) != 1 {
		t.Errorf("beside the folder: %v", beside)
	}
}

func TestAFileThatAppearsDuringTheRunIsKept(t *testing.T) {
	a := newAgent(t, Options{Dir: t.TempDir(), AllowPrivate: true})
	server := faulty.Start(t, faulty.Script{Hook: func(_ *faulty.Exchange, next func()) {
		if err := os.WriteFile(filepath.Join(a.dir, "x.mcp.yaml"), []byte("the owner's"), 0o666); err != nil {
			t.Error(err)
		}
		next()
	}})
	a.refused("create_api_test", handshake("x", server.URL), "exists already")
	if got := a.read("x.mcp.yaml"); got != "the owner's" {
		t.Errorf("the file holds %q", got)
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{Dir: t.TempDir(), AllowPrivate: true})
	other := newAgent(t, Options{AllowPrivate: true})
	outside := other.create(handshake("linked", server.URL))
	for _, file := range []string{"dangling.mcp.yaml", outside.File} {
		if err := os.Symlink(filepath.Join(other.dir, file), filepath.Join(a.dir, file)); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	a.refused("create_api_test", handshake("dangling", server.URL), "exists already")
	if err := folder(a.dir).create("dangling.mcp.yaml", nil); err == nil {
		t.Error("wrote through a link")
	}
	a.refused("delete_api_test", fields{"file": outside.File}, "no file")
	a.refused("delete_api_test", fields{"file": filepath.Join(other.dir, outside.File)}, "no file")
	a.refused("run_api_tests", nil, "no tests")
	if left, _ := os.ReadDir(other.dir); len(left) != 1 || left[0].Name() != outside.File {
		t.Errorf("outside the folder: %v", left)
	}
}

func TestItDeletesOnlyItsOwnUneditedFiles(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{AllowPrivate: true})
	edited, kept := a.create(handshake("edited", server.URL)), a.create(handshake("kept", server.URL))
	for file, text := range map[string]string{
		edited.File: edited.YAML + "    retries: 1\n", "copy.mcp.yaml": kept.YAML, "owners.mcp.yaml": "tests: []", "credentials.yaml": "", "notes.txt": "",
	} {
		a.write(file, text)
		a.refused("delete_api_test", fields{"file": file}, "nothing was deleted")
		a.read(file)
	}
	a.write(kept.File, strings.ReplaceAll(kept.YAML, "\n", "\r\n"))
	a.call("delete_api_test", fields{"file": kept.File}, false, nil)
	if folder(a.dir).has(kept.File) {
		t.Error("its own file is still there")
	}
}

func TestItRunsOnlySuitesThatStayOffTheMachine(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{AllowPrivate: true, Env: []string{"X=leaked"}})
	at, plain := "server: {url: "+server.URL+"}\n", "tests: [{name: t}]\n"
	for _, c := range []struct{ text, want string }{
		{"server: {command: no-such-server}\n" + plain, "key command"},
		{"server: {url: " + server.URL + ", prepare: no-such-command}\n" + plain, "key prepare"},
		{"x-base: &base {command: no-such-server}\nserver: {<<: *base}\n" + plain, "key command"},
		{at + plain + "---\nserver: {command: no-such-server}\n" + plain, "key command"},
		{at + plain + "profiles: {p: {server: {command: no-such-server}}}", "key profiles"},
		{at + "use: pack:memory", "key use"},
		{at + "tests: [{name: t, lint: true}]", "key lint"},
		{at + "tests: [{name: t, contract: ../c.json}]", "key contract"},
		{at + "tests: [{name: t, steps: [{tool: count, result: {snapshot: ../s.json}}]}]", "key snapshot"},
		{at + plain + "cleanup: [{tool: count, result: {schema: ../s.json}}]", "key schema"},
		{at + "tests: [{name: t, tool: echo, arguments: {text: <<env.X>>}}]", "reads env"},
		{at + plain + "vars: {name: <<specDir>>}", "reads specDir"},
		{at + "tests: [{name: t, tool: count, assert: text == tmpdir}]", "reads tmpdir"},
		{at + `tests: [{name: t, assert: '(env.X ?? "") == ""'}]`, "reads env"},
		{at + "tests: [{name: t, tier: leaked}]", "has mistakes"},
		{"{leaked", "has mistakes"},
	} {
		a.write("owners.mcp.yaml", c.text)
		said := a.refused("run_api_tests", fields{"files": []string{"owners.mcp.yaml"}}, c.want)
		var all listResult
		said += a.call("list_api_tests", nil, false, &all)
		if got := all.Files[0]; got.CanRun || got.CanDelete || !strings.Contains(got.Reason, c.want) || strings.Contains(said, "leaked") {
			t.Errorf("of\n%s\nit said %s", c.text, said)
		}
	}
	a.refused("run_api_tests", nil, "Nothing was verified")
	if log := server.Log(); len(log) > 0 {
		t.Errorf("the server got %v", log.Methods())
	}

	a.write("plain.mcp.yaml", at+"tests: [{name: counts, tool: count, assert: result.count == 1}]")
	var out runResult
	a.call("run_api_tests", nil, false, &out)
	if out.Summary.Passed != 1 || len(out.NotRun) != 1 {
		t.Errorf("ran %+v", out)
	}
	a.refused("run_api_tests", nil, "1 failed", "failed: counts (plain.mcp.yaml)", "not run: owners.mcp.yaml")
}

const ownersWord = "open-sesame-for-staging"

func signedIn(t *testing.T, server *faulty.Server, warn func(string)) agent {
	t.Helper()
	a := newAgent(t, Options{AllowPrivate: true, Warn: warn, Env: []string{"STAGING=" + ownersWord, "OTHER_TOKEN=unrelated-value"}})
	origin := "http://" + strings.Split(server.URL, "/")[2]
	a.write("credentials.yaml", "staging: {bearer: <<env.STAGING>>, origins: ["+origin+"]}\nunset: {bearer: <<env.NOT_THERE>>, origins: ["+origin+"]}\n")
	return a
}

func TestACredentialGoesOnlyToItsOrigins(t *testing.T) {
	home := faulty.Start(t, faulty.Script{Require: map[string]string{"Authorization": "Bearer " + ownersWord}})
	abroad, a, staging := faulty.Start(t, faulty.Script{}), signedIn(t, home, nil), fields{"mcpCredentialId": "staging"}
	a.refused("create_api_test", handshake("x", home.URL), "401")
	a.refused("create_api_test", handshake("x", abroad.URL, staging), "were not sent")
	a.refused("detect_mcp_server", fields{"mcpUrl": abroad.URL, "mcpCredentialId": "staging"}, "were not sent")
	a.refused("create_api_test", handshake("x", home.URL, fields{"mcpCredentialId": "stage"}), "it has staging and unset")
	if log := abroad.Log(); len(log) > 0 {
		t.Errorf("the other server got %v", log.Methods())
	}

	saved := a.create(handshake("x", home.URL, staging))
	var all listResult
	said := saved.YAML + a.call("list_api_tests", nil, false, &all) + a.call("run_api_tests", nil, false, nil) +
		a.call("detect_mcp_server", fields{"mcpUrl": home.URL, "mcpCredentialId": "staging"}, false, nil)
	if strings.Contains(said, ownersWord) || all.Credentials[0].ID != "staging" || !strings.HasPrefix(home.URL, all.Credentials[0].Origins[0]) {
		t.Errorf("it said %s", said)
	}
	if later := a.runLater(saved.File, "STAGING="+ownersWord); later.Status != engine.Passed {
		t.Errorf("later: %+v", later)
	}
}

func TestNoResultTellsOfASecret(t *testing.T) {
	server := faulty.Start(t, faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
		if x.Tool() == "fail" {
			x.Fail(-32000, "bad header "+x.Header.Get("Authorization"))
		} else {
			next()
		}
	}})
	warnings := make(chan string, 10)
	a, staging := signedIn(t, server, func(message string) { warnings <- message }), fields{"mcpCredentialId": "staging"}
	if said := a.refused("create_api_test", handshake("x", server.URL, staging, calling("fail", "{}")), "bad header ***"); strings.Contains(said, ownersWord) {
		t.Errorf("it said %s", said)
	}

	// Whether its own text comes back masked must not tell the agent how a secret starts.
	answer := func(guess string) string {
		said := a.refused("create_api_test", handshake("x", server.URL, staging, fields{"mcpTier": "TOOLS_LIST", "expectedTools": []string{guess}}))
		return strings.ReplaceAll(said, guess, "GUESS")
	}
	for right, wrong := range map[string]string{"open-s…": "open-x…", "unrelated-value": "unrelated-valve"} {
		if diff := cmp.Diff(answer(wrong), answer(right)); diff != "" {
			t.Errorf("%s is told from %s:\n%s", right, wrong, diff)
		}
	}

	said := a.refused("create_api_test", handshake("x", server.URL, fields{"mcpCredentialId": "unset"}), "only its owner can fix")
	if strings.Contains(said, "NOT_THERE") || strings.Contains(said, a.dir) || !strings.Contains(<-warnings, "NOT_THERE") {
		t.Errorf("it said %s", said)
	}
	a.write("credentials.yaml", "staging:\n  bearer: *"+ownersWord+"\n")
	said = a.refused("create_api_test", handshake("x", server.URL, staging), "only its owner can fix") + a.call("list_api_tests", nil, false, nil)
	if strings.Contains(said, ownersWord) {
		t.Errorf("it said %s", said)
	}
}

func TestAProxysAddressIsNotShown(t *testing.T) {
	if got := (redactor{}).line("proxyconnect tcp: dial tcp 127.0.0.1:3128: connect: connection refused"); strings.Contains(got, "3128") {
		t.Errorf("it said %s", got)
	}
}

func TestAnAgentCannotSignInByACommandOrALogin(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{AllowPrivate: true})
	for key, auth := range map[string]string{"command": "command: [touch, ran]", "login": "login: default"} {
		a.write("credentials.yaml", "owners: {"+auth+", origins: ['"+strings.TrimSuffix(server.URL, "/mcp")+"']}")
		a.refused("detect_mcp_server", fields{"mcpUrl": server.URL, "mcpCredentialId": "owners"}, "no credentials")
		a.write("a.mcp.yaml", "server: {url: '"+server.URL+"', auth: owners}\ntests: [{name: a}]")
		a.refused("run_api_tests", nil, "it cannot sign in")
		a.write("a.mcp.yaml", "server: {url: '"+server.URL+"', auth: {"+auth+"}}\ntests: [{name: a}]")
		a.refused("run_api_tests", nil, "has the key "+key)
	}
	if _, err := os.Stat(filepath.Join(a.dir, "ran")); err == nil || len(server.Log()) > 0 {
		t.Error("a suite was run")
	}
}

func TestAnAgentCannotUseAnotherRepository(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{AllowPrivate: true})
	a.write("a.mcp.yaml", "server: {url: '"+server.URL+"'}\nuse: {git: ., commit: "+strings.Repeat("a", 40)+", path: a.yaml}\ntests: [{name: a}]")
	a.refused("run_api_tests", nil, "has the key use")
}

func TestAnAgentRunsASuiteWithUsers(t *testing.T) {
	server, a := faulty.Start(t, faulty.Script{}), newAgent(t, Options{AllowPrivate: true})
	suite := "server: {url: '" + server.URL + "'}\nusers: {ann: %s}\ntests: [{name: a, as: ann, isolation: {others: anonymous, private: <<uuid>>}}]"
	a.write("a.mcp.yaml", fmt.Sprintf(suite, "{auth: {bearer: token-of-ann}}"))
	a.refused("run_api_tests", nil, "failed: a as ann", "isolation.unproven")
	for key, user := range map[string]string{"command": "{auth: {command: [touch, ran]}}", "login": "{auth: {login: default}}", "env": "{env: {A: b}}"} {
		a.write("a.mcp.yaml", fmt.Sprintf(suite, user))
		a.refused("run_api_tests", nil, "has the key "+key)
	}
}

func TestAnAgentRunsNoCommandAndStartsNoStub(t *testing.T) {
	a := newAgent(t, Options{AllowPrivate: true})
	for text, key := range map[string]string{
		"tests: [{name: a, exec: touch ran}]":                                   "exec",
		"tests: [{name: a, steps: [{exec: touch ran}]}]":                        "exec",
		"tests: [{name: a, tool: a, cleanup: [{exec: touch ran}]}]":             "exec",
		"setup: [{exec: touch ran}]\ntests: [{name: a}]":                        "exec",
		"flows: {a: {steps: [{exec: touch ran}]}}\ntests: [{name: a, flow: a}]": "flows",
		"stubs: {a: []}\ntests: [{name: a}]":                                    "stubs",
	} {
		a.write("a.mcp.yaml", "server: {url: '"+faulty.Start(t, faulty.Script{}).URL+"'}\n"+text)
		a.refused("run_api_tests", nil, "has the key "+key)
	}
}
