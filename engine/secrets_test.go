package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

// secretMark is in every planted secret, and is spelt the same in each encoding of text.
const secretMark = "zq7zq7"

func plant(name string) string { return secretMark + `/"<é😀+ ` + name + secretMark }

// runForSecrets fails if anything that a run gives out holds a part of a secret.
func runForSecrets(l *suitetest.Lab, suite string, want ...string) {
	l.Helper()
	var trace, told bytes.Buffer
	l.RunOptions.Trace = &trace
	l.RunOptions.Progress = func(p engine.Progress) { told.WriteString(p.Activity) }
	l.RunOptions.Finished = func(s *engine.SuiteResult) { told.WriteString(l.JSON(s)) }
	l.Expect(suite, want...)
	for name, text := range map[string]string{"report": l.JSON(l.Report), "trace": trace.String(), "callbacks": told.String()} {
		if at := strings.Index(text, secretMark); at >= 0 {
			l.Errorf("the %s has a secret: %s", name, text[max(0, at-200):min(len(text), at+100)])
		}
		if !strings.Contains(text, "***") {
			l.Errorf("the %s has no mask", name)
		}
	}
	for line := range strings.Lines(trace.String()) {
		if !json.Valid([]byte(line)) {
			l.Errorf("the trace has the line %s", line)
		}
	}
}

func TestSecretsOfAProcessAreMasked(t *testing.T) {
	t.Parallel()
	script := suitetest.WithTools(suitetest.WithRules(faulty.Rule{Tool: "fail", Stderr: "died with " + plant("inherited"), Exit: new(1)}), "process")
	script.Rules = append(script.Rules, faulty.Rule{Tool: "count", Result: faulty.Text(strings.Repeat(".", 190) + plant("late"))})
	l := suitetest.New(t, suitetest.Stdio, script)
	// The script is kept out of the suite, whose lines are quoted.
	l.Write("script.json", l.JSON(faulty.Script{Tools: script.Tools, Rules: script.Rules}))
	command := faulty.Command(script)
	l.Server = "command: " + l.JSON(append(command[:2], "script.json"))
	l.LoadOptions.Env = []string{"MY_TOKEN=" + plant("inherited"), "PLAIN=" + plant("plain"), "OTHER=" + plant("other"), "LATE=" + plant("late")}
	l.LoadOptions.Vars = map[string]string{"password": plant("flag")}
	runForSecrets(l, `
server: {$SERVER, env: {API_KEY: <<env.PLAIN>>}}
vars: {pin: '`+plant("listed")+`', password: none, accessToken: <<env.OTHER>>}
secrets: [pin, code]
tests:
  - {name: cut short before it is known, tool: count, result: {equals: other}}
  - {name: env, tool: process, arguments: {env: API_KEY}, result: {equals: {}}, assert: [result.env == ""]}
  - {name: vars, tool: echo, arguments: {text: <<pin>> <<password>> <<accessToken>>}, result: {contains: {text: <<pin>>}, matches: ^$}}
  - {name: rows, each: [{token: '`+plant("row")+`'}], tool: echo, arguments: {text: <<token>>}, error: true}
  - {name: capture, tool: process, arguments: {env: LATE}, capture: {code: result.env}, assert: [code == ""]}
  - {name: stderr, tool: fail}`,
		"failed result.equals", "failed result.equals assert", "failed result.contains result.matches", "failed result.error", "failed assert", "failed server.crash")
}

func TestSecretsThatAServerRepeatsAreMasked(t *testing.T) {
	t.Parallel()
	python := strings.NewReplacer(`"`, `\"`, "é", `\u00e9`, "😀", `\ud83d\ude00`)
	dotnet := strings.NewReplacer(`"`, `\u0022`, "<", `\u003C`, "+", `\u002B`, "é", `\u00E9`, "😀", `\uD83D\uDE00`)
	spellings := map[string]func(string) string{
		"plain": func(s string) string { return s }, "python": python.Replace, "dotnet": dotnet.Replace,
		"query": url.QueryEscape, "path": url.PathEscape, "html": html.EscapeString,
		"twice": func(s string) string { return python.Replace(strings.ReplaceAll(python.Replace(s), `\`, `\\`)) },
	}
	suitetest.Parallel(t, spellings, func(t *testing.T, spell func(string) string) {
		t.Helper()
		l := suitetest.New(t, suitetest.JSON, faulty.Script{Hook: func(x *faulty.Exchange, next func()) {
			_, password, _ := x.HTTP.BasicAuth()
			seen := fmt.Sprint(x.HTTP.URL, " ", spell(password), spell(x.Header.Get("X-Pass")), spell(x.Header.Get("Cookie")), spell(x.HTTP.URL.Query().Get("sig")))
			switch x.Tool() {
			case "count":
				x.Refuse(http.StatusForbidden, seen)
			case "fail":
				x.Fail(-32000, seen)
			default:
				next()
			}
		}})
		l.LoadOptions.Env = []string{"A=" + plant("a"), "B=" + plant("b"), "C=" + plant("c")}
		address := strings.Replace(l.URL, "//", "//"+url.UserPassword("ann", plant("url")).String()+"@", 1) + "?api_key=" + url.QueryEscape(plant("query"))
		runForSecrets(l, `
server: {url: '`+address+`', headers: {Cookie: id=<<env.A>>}, auth: {headers: {X-Pass: <<env.B>>}, query: {sig: <<env.C>>}}}
tests: [{name: a, tool: count}, {name: b, tool: fail}]`, "failed mcp.rejected", "failed mcp.tool.isError")
	})
}

// signInLab has a tool that takes credentials and repeats its text.
func signInLab(t *testing.T) *suitetest.Lab {
	t.Helper()
	return suitetest.New(t, suitetest.JSON, suitetest.Script(t, suitetest.Tool{
		Name: "sign_in", Input: suitetest.TakingText("text", "password", "token"), Optional: []string{"password", "token"},
		Run: func(c suitetest.Call) { c.Say(c.Text("text")) },
	}))
}

func TestCredentialsInArgumentsAreMasked(t *testing.T) {
	t.Parallel()
	l := signInLab(t)
	runForSecrets(l, `
setup: [{tool: sign_in, arguments: {text: a, password: zq7zq7-setup-1}}]
tests:
  - {name: literal, tool: sign_in, arguments: {text: a, password: zq7zq7-xyz-991}, error: true}
  - {name: built, tool: sign_in, arguments: {text: a, token: "<<'zq7' + 'zq7'>>-<<uuid>>"}}
  - {name: within, tool: sign_in, arguments: {text: "postgres://app:zq7zq7-db-2@db/shop"}, result: {equals: other}}
  - {name: params, request: {method: tools/call, params: {name: sign_in, arguments: {text: a, token: zq7zq7-3}}}}
  - {name: later, tool: sign_in, arguments: {text: "<<'zq7' + 'zq7'>>-setup-1"}, error: true}
`, "failed result.error", "passed", "failed result.equals", "passed", "failed result.error")
}

func TestPlainWordsInArgumentsAreMaskedOnlyInPlace(t *testing.T) {
	t.Parallel()
	l := signInLab(t)
	result := l.Expect(`
tests:
  - name: password=wrong
    tool: sign_in
    arguments: {text: wrong or invalid_token, password: wrong, token: invalid_token}
    result: {equals: other}
`, "failed result.equals")[0]
	l.Equal("name", result.Name, "password=wrong")
	l.Says(result, "wrong or invalid_token")
	wire := fmt.Sprint(result.Wire)
	if !strings.Contains(wire, `"password":"***"`) || !strings.Contains(wire, `"token":"***"`) {
		t.Errorf("the wire has %s", wire)
	}
}

func TestSnapshotThatHoldsASentCredentialStillPasses(t *testing.T) {
	t.Parallel()
	l := signInLab(t)
	l.Write("s.json", `{"version": 1, "result": "hunter2-xyz-991"}`)
	const suite = `
tests:
  - {name: fails, tool: sign_in, arguments: {text: a, password: hunter2-xyz-991}, error: true}
---
server: {$SERVER}
tests:
  - {name: stored, tool: sign_in, arguments: {text: hunter2-xyz-991, password: hunter2-xyz-991}, result: {snapshot: s.json}}
`
	l.Expect("server: {$SERVER}"+suite, "failed result.error", "passed")
}
