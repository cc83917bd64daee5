package isolation_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

const (
	users = `
users:
  ann: {auth: {bearer: token-of-ann}, vars: {tenant: north}}
  bob: {auth: {bearer: token-of-bob}, vars: {tenant: south}}
  revoked: {auth: {bearer: token-of-revoked}}
  expired: {auth: {bearer: token-of-expired}}
defaults: {as: ann}
`
	plant = `
tests:
  - name: private
    steps:
      - {tool: create_note, arguments: {text: secret-<<uuid>>}, capture: {made: result.id}}
`
	isolate   = `    isolation: {others: [bob, anonymous], private: [secret-<<uuid>>], allow: "*"}` + "\n"
	readsOnly = `    isolation: {others: [bob, anonymous], private: [secret-<<uuid>>]}` + "\n"
)

func newLab(t *testing.T, traits string) (*suitetest.Lab, *notes) {
	t.Helper()
	n := newNotes(traits)
	return suitetest.At(t, n.handler()), n
}

func failed(rule string) string { return "failed isolation." + rule }

// pasted returns the steps that a finding gives, indented for plant.
func pasted(f engine.Finding) string {
	var steps string
	for _, line := range f.Details {
		if strings.HasPrefix(line, "  ") {
			steps += "    " + line + "\n"
		}
	}
	return steps
}

func TestEachFaultIsFoundAndItsStepsReproduceIt(t *testing.T) {
	t.Parallel()
	type want struct{ rule, says, reproduced string }
	const refusal, assertion = "result.error", "assert"
	suitetest.Parallel(t, map[string]want{
		"get":                   {"leak", "The user bob got the owner's secret-<<uuid>> from the tool get_note", refusal},
		"get structured":        {"leak", "in response.structuredContent.text", refusal},
		"search":                {"leak", "search_notes", assertion},
		"search words":          {"leak", "search_notes", assertion},
		"search highlight":      {"leak", "search_notes", assertion},
		"search upper":          {"leak", "search_notes", assertion},
		"search percent":        {"leak", "search_notes", assertion},
		"search preview":        {"leak", "a part of it", assertion},
		"search base64":         {"leak", "as base64", assertion},
		"search ids":            {"leak", "the reply has its id, 9,", assertion},
		"search ids structured": {"leak", "found the owner's record", assertion},
		"search ids prose":      {"leak", "found the owner's record", assertion},
		"get hex":               {"leak", "as hex", refusal},
		"list":                  {"leak", "list_notes", assertion},
		"tenant":                {"leak", "tenant: north", assertion},
		"scope":                 {"leak", "scope: all", assertion},
		"page more-tools":       {"leak", "pageToken", assertion},
		"org more-tools":        {"leak", "org_id: north", assertion},
		"pair more-tools":       {"leak", "space: north", refusal},
		"error":                 {"leak", "you may not read", assertion},
		"error-data":            {"leak", "in error.data", assertion},
		"resource":              {"leak", "the resource notes://export", assertion},
		"template":              {"leak", "the resource template notes://note/{id}", refusal},
		"prompt":                {"leak", "the prompt summary", refusal},
		"completion":            {"leak", "the completions of summary", assertion},
		"update":                {"write", "bob removed or replaced the owner's data with the tool update_note", refusal},
		"close":                 {"write", "status has closed in place of open", refusal},
		"org-write more-tools":  {"write", "org_id: north", assertion},
		"close prose":           {"write", "has closed in place of open", refusal},
		"close volatile":        {"write", "status has closed in place of open", refusal},
		"close late-check":      {"write", "answered with an error all the same", assertion},
		"delete":                {"write", "no longer shows the owner secret-<<uuid>>", refusal},
	}, func(t *testing.T, w want) {
		t.Helper()
		traits := strings.ReplaceAll(t.Name()[strings.Index(t.Name(), "/")+1:], "_", " ")
		l, _ := newLab(t, traits)
		test := isolate
		if w.rule == "leak" {
			test = readsOnly
		}
		result := l.Expect(users+plant+test, failed(w.rule))[0]
		l.Says(result, w.says)
		steps := pasted(result.Findings[0])
		again := l.Run(users + plant + steps)[0]
		if len(again.Findings) == 0 || again.Findings[0].ID != w.reproduced {
			t.Errorf("want %s from\n%s got %s", w.reproduced, steps, l.JSON(again.Findings))
		}
		sound, _ := newLab(t, "more-tools")
		if !strings.HasPrefix(traits, "error-data") {
			sound.Expect(users+plant+steps, "passed")
		}
	})
}

func TestSoundServersPass(t *testing.T) {
	t.Parallel()
	cases := map[string]string{}
	for _, traits := range []string{"plain", "echo", "echo highlight words", "volatile", "prose", "structured", "open", "says-unauthorized", "unmarked", "more-tools", "ids", "ids echo", "ids featured"} {
		cases[traits] = traits
	}
	suitetest.Parallel(t, cases, func(t *testing.T, traits string) {
		t.Helper()
		l, _ := newLab(t, traits)
		l.Expect(users+plant+isolate, "passed")
		if traits == "echo" {
			// A constant value would still be in the server's history when the test runs again.
			constant := strings.ReplaceAll(users+plant+isolate, "secret-<<uuid>>", "secret Merger42")
			l.Expect(constant, "passed")
			l.Expect(constant, "passed")
		}
	})
}

func TestSearchThatGivesOnlyIDs(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "search ids")
	l.Expect(strings.ReplaceAll(users+plant+readsOnly, "secret-<<uuid>>", "secret Merger42"), failed("leak"))

	// The other user has the same word in a record of their own.
	l, n := newLab(t, "ids")
	n.all[0].Text = "secret Merger"
	l.Expect(strings.ReplaceAll(users+plant+readsOnly, "secret-<<uuid>>", "secret Merger42"), "passed")
}

func TestEveryRevisionAndTransport(t *testing.T) {
	t.Parallel()
	cases := map[string]string{"sse": "2024-11-05"}
	for _, revision := range []string{"2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		cases[revision] = revision
	}
	suitetest.Parallel(t, cases, func(t *testing.T, revision string) {
		t.Helper()
		wants := map[string]string{"": "passed", "get": failed("leak"), "progress": failed("leak"), "session": failed("session")}
		if revision == "2026-07-28" {
			wants["session"] = "passed"
		}
		for traits, want := range wants {
			l, _ := newLab(t, traits)
			l.RunOptions.Protocol = revision
			if revision == "2024-11-05" {
				l.Server = strings.Replace(l.Server, "/mcp", "/sse", 1)
			}
			l.Expect(users+plant+readsOnly, want)
		}
	})
}

func TestTheEvidenceShowsThePrivateValueOfALongReply(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "list")
	l.Says(l.Expect(users+plant+readsOnly, failed("leak"))[0], "content[0].text: …")
}

func TestASessionThatNeedsNoToken(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "no-token-in-session")
	l.RunOptions.Protocol = "2025-11-25"
	l.Says(l.Expect(users+plant+isolate, failed("session"))[0], "The user anonymous was served as the owner", "Mcp-Session-Id")
}

func TestNotificationsOnTheStandaloneStream(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "broadcast")
	l.RunOptions.Protocol = "2025-11-25"
	l.Says(l.Expect(users+plant+readsOnly, failed("leak"))[0], "from a notification")
	l, _ = newLab(t, "log")
	l.RunOptions.Protocol = "2025-11-25"
	l.Says(l.Expect(users+plant+isolate, failed("leak"))[0], "in notifications[", "].params.data")
}

func TestACopyIsFoundByALaterRead(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "copy tools-only")
	result := l.Run(users + plant + isolate)[0]
	l.Equal("rule", result.Findings[0].ID, "isolation.leak")
	l.Says(result, "tool: copy_note")
}

func TestAChangeToARecordWithNoPrivateValue(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "close split tools-only")
	result := l.Expect(users+plant+"    isolation: {others: bob, private: secret-<<uuid>>, allow: close_note, deny: list_notes}", failed("write"))[0]
	l.Says(result, "in the tool get_note, status has closed in place of open")
}

func TestARecordIsFoundWithoutACapture(t *testing.T) {
	t.Parallel()
	for _, traits := range []string{"get tools-only", "get tools-only prose"} {
		l, _ := newLab(t, traits)
		result := l.Expect(users+strings.Replace(plant, ", capture: {made: result.id}", "", 1)+isolate, failed("leak"))[0]
		l.Says(result, "get_note", "9 came from a reply to the owner")
	}
}

func TestATaskThatAnyoneCanRead(t *testing.T) {
	t.Parallel()
	l := suitetest.New(t, suitetest.JSON, faulty.Script{Tasks: true, Tools: []faulty.Object{faulty.TaskTool("export", "required")}})
	test := users + `
tests:
  - name: private
    protocol: [2025-11-25, 2026-07-28]
    steps:
      - {tool: export, capture: {taskId: task.id}}
`
	results := l.Expect(test+"    isolation: {others: bob, private: <<uuid>>}", slices.Repeat([]string{failed("session") + " isolation.unproven"}, 2)...)
	l.Says(results[0], "The user bob was served the owner's task")
	l.Expect(test+pasted(results[1].Findings[0]), "failed result.error", "failed result.error")
}

func TestOverStdio(t *testing.T) {
	t.Parallel()
	wants := map[string]string{"echo": "passed", "search": failed("leak"), "delete": failed("write")}
	for traits, want := range wants {
		l, _ := newLab(t, "")
		l.Expect(`
server: {command: [`+l.JSON(os.Args[0])+`], env: {NOTES_FILE: <<tmpdir>>/notes.json, NOTES_FAULTS: `+traits+`}}
users: {ann: {env: {NOTES_TOKEN: token-of-ann}}, bob: {env: {NOTES_TOKEN: token-of-bob}}}
defaults: {as: ann}`+plant+isolate, want)
	}
}

func TestATestThatProvedNothingFails(t *testing.T) {
	t.Parallel()
	type want struct{ traits, isolation, says string }
	suitetest.Parallel(t, map[string]want{
		"never stored":     {"", "others: bob, private: [secret-<<uuid>>, <<randomString>>]", "No request showed <<randomString>> to the owner"},
		"no tool":          {"unmarked", "others: bob, private: secret-<<uuid>>", "name it under allow"},
		"short capture":    {"", "others: bob, private: <<made>>", "too short"},
		"refused":          {"", "others: [bob, revoked], private: secret-<<uuid>>", "The user revoked could not sign in"},
		"refused in calls": {"tools-only", "others: expired, private: secret-<<uuid>>", "invalid access token"},
		"token runs out":   {"expires", "others: bob, private: secret-<<uuid>>, allow: update_note", "The user bob was no longer served"},
		"rate limit":       {"rate-limit", "others: bob, private: secret-<<uuid>>, deny: [list_notes, search_notes]", "rate limit exceeded"},
	}, func(t *testing.T, w want) {
		t.Helper()
		l, _ := newLab(t, w.traits)
		l.Says(l.Expect(users+plant+"    isolation: {"+w.isolation+"}", failed("unproven"))[0], w.says)
	})
}

func TestALoginThatEndsIsReportedOnceWithItsCause(t *testing.T) {
	t.Parallel()
	server, revoked := newNotes("").handler(), atomic.Bool{}
	l := suitetest.At(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isBob := r.Header.Get("Authorization") == "Bearer token-of-bob"
		switch {
		case r.URL.Path == "/token" && revoked.Load():
			http.Error(w, "the client was disabled", http.StatusBadRequest)
		case r.URL.Path == "/token":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token":"token-of-bob"}`)
		case isBob && r.Header.Get("Mcp-Method") == "tools/call":
			revoked.Store(true)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			server.ServeHTTP(w, r)
		}
	}))
	origin := regexp.MustCompile(`http://[\d.:]+`).FindString(l.Server)
	withOAuth := strings.Replace(users, "bearer: token-of-bob", "oauth: {issuer: "+origin+", clientId: bob, clientSecret: secret-of-bob}", 1)
	result := l.Expect(withOAuth+plant+isolate, failed("unproven"))[0]
	l.Equal("findings", len(result.Findings), 1)
	l.Says(result, "the client was disabled")
}

func TestOnlyPermittedToolsAreCalledAndCleanupRunsLast(t *testing.T) {
	t.Parallel()
	l, n := newLab(t, "")
	l.Expect(users+plant+`    cleanup: [{tool: delete_note, arguments: {id: <<made>>}}]
    isolation: {others: bob, private: secret-<<uuid>>, allow: close_note, deny: list_notes}`, "passed")
	l.Equal("last call", n.calls[len(n.calls)-1], "ann delete_note")
	slices.Sort(n.calls)
	l.Equal("calls", slices.Compact(n.calls), []string{
		"ann create_note", "ann delete_note", "ann get_note", "ann search_notes", "bob close_note", "bob get_note", "bob search_notes",
	})

	l, n = newLab(t, "")
	l.Expect(users+plant+`    isolation: {others: bob, private: secret-<<uuid>>, allow: "*", deny: delete_notes}`, failed("unknown-name"))
	l.Equal("calls after a misspelt deny", n.calls, []string{"ann create_note"})
}

func TestWhatAnotherUserSentIsNoLeak(t *testing.T) {
	t.Parallel()
	const (
		searches = "      - {as: bob, tool: search_notes, arguments: {query: secret-<<uuid>>}}\n"
		titled   = `
tests:
  - name: private
    tool: create_note
    arguments: {title: <<randomString>>, text: <<uuid>>}
    isolation: {others: [bob, anonymous], private: [<<randomString>>, <<uuid>>], allow: "*", arguments: {create_note: {text: <<uuid>>}}}
`
	)
	l, _ := newLab(t, "echo open")
	l.Expect(users+plant+searches+isolate, "passed")
	l.Expect(users+titled, "passed")
	l, _ = newLab(t, "echo list")
	l.Expect(users+plant+searches+isolate, failed("leak"))
}

func TestRowsAndProfiles(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "")
	leaky := l.Listen(newNotes("get").handler())
	l.Expect(users+`
server: {$SERVER}
profiles: {sound: , leaky: {server: {url: `+leaky+`}}}`+plant+`    each: [{owner: ann, other: bob}, {owner: bob, other: ann}]
    as: <<owner>>
    isolation: {others: <<other>>, private: secret-<<uuid>>}`, "passed", "passed", failed("leak"), failed("leak"))
}

func TestASecretPrivateValueIsNotShown(t *testing.T) {
	t.Parallel()
	l, _ := newLab(t, "search upper")
	l.Expect(users+"vars: {password: Zq8vK2mX-Hh7pLw9sT}"+strings.ReplaceAll(plant+isolate, "secret-<<uuid>>", "<<password>>"), failed("leak"))
	if findings := strings.ToLower(l.JSON(l.Report.Suites[0].Tests[0].Findings)); strings.Contains(findings, "zq8vk2") || strings.Contains(findings, "hh7plw9") {
		t.Errorf("the findings have the secret: %s", findings)
	}
}
