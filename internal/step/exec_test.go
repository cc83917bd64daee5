//go:build unix

package step_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

func readFile(l *suitetest.Lab, name string) string {
	data, err := os.ReadFile(filepath.Join(l.Dir, name))
	if err != nil {
		l.Error(err)
	}
	return strings.TrimSpace(string(data))
}

func TestExec(t *testing.T) {
	l := suitetest.New(t, suitetest.Stdio, faulty.Script{})
	l.LoadOptions.Env = []string{"PATH=" + os.Getenv("PATH")}
	results := l.Expect(`
server: {$SERVER, env: {WHO: server}}
users: {ann: {env: {WHO: ann}}}
setup: [{exec: [echo, '{"id": 7}'], capture: {id: result.id}}]
cleanup: [{exec: [sh, -c, 'echo $1 > cleaned', sh, <<id>>]}]
tests:
  - name: one argument
    steps:
      - {tool: echo, arguments: {text: "a b; $(touch x) <<id>>"}, capture: {said: result.text}}
      - {exec: "printf [%s] <<said>>", result: {equals: "[a b; $(touch x) 7]"}}
  - {name: env, steps: [{exec: printenv WHO, result: {equals: server}}, {as: ann, exec: printenv WHO, assert: text == "ann"}]}
  - name: expected
    exec: [sh, -c, "echo out; echo locked >&2; exit 3"]
    error: {code: 3, contains: locked}
    assert: [error.code == 3, text == "out", stderr == "locked\n"]
  - {name: exit, exec: [sh, -c, "echo locked >&2; exit 3"]}
  - {name: other code, exec: "false", error: {code: 2}}
  - {name: no error, exec: "true", error: true}
  - {name: missing, exec: ./absent, error: true}
  - {name: endless, exec: "yes", error: true}
  - {name: child, exec: [sh, -c, "sleep 600 & echo $! > child"]}
  - {name: slow, timeout: 50ms, exec: sleep 600, error: true}
  - {name: missing in a shell, exec: [sh, -c, ./absent], error: true}
  - {name: meant to be missing, exec: [sh, -c, ./absent], error: {code: 127}}
`, "passed", "passed", "passed", "failed exec.exit", "failed result.error", "failed result.error", "failed exec", "failed exec", "passed", "failed exec",
		"failed result.error", "passed")
	l.Says(results[3], "exited with status 3", "stderr: locked")
	l.Says(results[7], "over the limit")
	l.Says(results[9], "did not finish")
	l.Equal("cleanup", readFile(l, "cleaned"), "7")
	// Where nothing reaps orphans, a dead one stays as a zombie.
	child, _ := strconv.Atoi(readFile(l, "child"))
	if stat, _ := os.ReadFile("/proc/" + strconv.Itoa(child) + "/stat"); suitetest.IsRunning(child) && !strings.Contains(string(stat), ") Z") {
		t.Errorf("process %d outlived its step", child)
	}
}

func TestCommandsCleanUpWithoutTheServer(t *testing.T) {
	l := suitetest.New(t, suitetest.Stdio, suitetest.WithRules(faulty.Rule{Tool: "echo", Exit: new(1)}))
	l.LoadOptions.Env = []string{"PATH=" + os.Getenv("PATH")}
	l.Run(`
setup: [{exec: "true"}]
cleanup: [{tool: echo, arguments: {text: a}}, {exec: touch suite}]
tests: [{name: t, steps: [{exec: "false"}], cleanup: [{exec: touch test}]}]
`)
	l.Equal("files", readFile(l, "suite")+readFile(l, "test"), "")
}

func TestStderrIsThatOfTheStep(t *testing.T) {
	long := strings.Repeat("x", 100_000) + " looked up"
	script := suitetest.WithRules(faulty.Rule{Method: faulty.Launch, Stderr: "started"}, faulty.Rule{Tool: "echo", Stderr: long})
	suitetest.OnRoutes(t, []suitetest.Route{suitetest.Stdio, suitetest.Hosted}, script, func(l *suitetest.Lab, _ suitetest.Route) {
		l.Expect(`
tests:
  - {name: always, tool: echo, arguments: {text: a}, assert: 'len(trim(stderr)) == 100010', load: {sessions: 1, calls: 50}}
  - name: its own
    steps:
      - {tool: echo, arguments: {text: a}}
      - {wait: {for: 1ms}, assert: stderr contains "looked up"}
      - {request: {method: tools/list}, assert: stderr == ""}
  - {name: denied, tool: echo, arguments: {text: a}, assert: not (stderr contains "looked up")}
  - {name: mine, each: [{stderr: a}], tool: echo, arguments: {text: a}, assert: result.text == stderr}
`, "passed", "passed", "failed assert", "passed")
	})
	l := suitetest.New(t, suitetest.JSON, faulty.Script{})
	results := l.Expect(`tests: [{name: t, tool: echo, arguments: {text: a}, assert: stderr == ""}]`, "failed assert")
	l.Says(results[0], "did not start the server")
}
