package host_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/dev/suitetest"
)

// wrapper is a server whose tool fetch passes a request on to an API.
func wrapper(t *testing.T) *suitetest.Lab {
	t.Helper()
	client := &http.Client{Transport: &http.Transport{}}
	t.Cleanup(client.CloseIdleConnections)
	fetch := suitetest.Tool{Name: "fetch", Input: suitetest.TakingText("url", "body"), Optional: []string{"body"}, Run: func(c suitetest.Call) {
		method := http.MethodGet
		if c.Text("body") != "" {
			method = http.MethodPost
		}
		request, _ := http.NewRequestWithContext(t.Context(), method, c.Text("url"), strings.NewReader(c.Text("body")))
		request.Header.Set("Authorization", "Bearer "+builtInToken)
		response, err := client.Do(request)
		if err != nil {
			c.Say("dropped")
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		c.Reply(faulty.Text(response.Status[:4] + response.Header.Get("X-Note") + string(body)))
	}}
	return suitetest.New(t, suitetest.JSON, suitetest.Script(t, fetch))
}

const builtInToken = "k9Zq71xPw40Lm"

func TestStubsAnswerInOrderAndInTurn(t *testing.T) {
	l := wrapper(t)
	l.Write("body.txt", "from a file")
	l.Write("used.yaml", "stubs: {api: [{request: {path: /used}, response: {file: body.txt}}, {request: {path: /a}, response: {text: used}}]}")
	l.Expect(`
use: used.yaml
vars: {api: <<stubs.api.url>>, word: suite}
stubs:
  api:
    - {request: {method: get, path: /a}, response: {text: <<word>>}}
    - {request: {path: /turns}, response: [{status: 503, headers: {X-Note: busy}}, {drop: true}, {json: [1], delay: 1ms}]}
    - {request: {path: <<regex("^/q")>>, query: {page: 2, n: <<any.integer>>, tag: [a, b]}, headers: {authorization: <<any>>}, json: {a: [1]}}}
setup: [{tool: fetch, arguments: {url: <<api>>/a}, result: {equals: 200 suite}}]
cleanup: [{tool: fetch, arguments: {url: <<api>>/a}, result: {equals: 200 suite}}]
tests:
  - {name: row, each: [{word: row}], tool: fetch, arguments: {url: <<api>>/a}, result: {equals: 200 row}}
  - {name: used, tool: fetch, arguments: {url: <<api>>/used}, result: {equals: 200 from a file}}
  - name: turns
    each: [{n: 1}, {n: 2}]
    steps:
      - {tool: fetch, arguments: {url: <<api>>/turns}, result: {equals: 503 busy}}
      - {tool: fetch, arguments: {url: <<api>>/turns}, result: {equals: dropped}}
      - {tool: fetch, arguments: {url: <<api>>/turns}, result: {equals: "200 [1]"}}
      - {tool: fetch, arguments: {url: <<api>>/turns}, result: {equals: "200 [1]"}, assert: len(stubs.api.requests) == 1}
      - {wait: {for: 1ms}, assert: len(stubs.api.requests) == 1}
  - name: what was sent
    tool: fetch
    arguments: {url: "<<api>>/q%20r?page=2&n=3&tag=b&tag=a", body: '{"a":[2,1]}'}
    capture: {sent: "stubs.api.requests[0]"}
    assert: ['sent.path == "/q r"', 'sent.query.tag == ["b", "a"]', 'sent.json.a[0] == 2', '"Authorization" in stubs.api.requests[0].headers']
  - {name: load, tool: fetch, arguments: {url: <<api>>/b}, stubs: {api: [{request: {path: /b}}]}, load: {sessions: 3, calls: 30}, assert: len(stubs.api.requests) > 0}
  - name: own
    stubs: {api: [{request: {path: /a}, response: {text: <<uuid>>}}]}
    steps: [{tool: fetch, arguments: {url: <<api>>/a}, result: {equals: 200 <<uuid>>}}]
    cleanup: [{tool: fetch, arguments: {url: <<api>>/a}, result: {equals: 200 <<uuid>>}}]
`, "passed", "passed", "passed", "passed", "passed", "passed", "passed")
}

func TestAnUnmatchedRequestFailsItsTestAlone(t *testing.T) {
	l := wrapper(t)
	results := l.Expect(`
stubs:
  api:
    - {request: {path: /users}}
    - {request: {method: GET, path: /issues, query: {state: open}}}
tests:
  - {name: query, tool: fetch, arguments: {url: "<<stubs.api.url>>/issues?state=all"}}
  - {name: path, tool: fetch, arguments: {url: "<<stubs.api.url>>/issue"}}
  - {name: next, tool: fetch, arguments: {url: "<<stubs.api.url>>/users"}}
  - {name: secret, tool: fetch, arguments: {url: "<<stubs.api.url>>/users"}, assert: 'stubs.api.requests[0].headers.authorization == "x"'}
`, "failed stub.unmatched", "failed stub.unmatched", "passed", "failed assert")
	l.Says(results[0], "no route for GET /issues", "the nearest route is GET /issues", `query.state: want "open", got "all"`)
	l.Says(results[1], `path: want "/issues", got "/issue"`)
	if report := l.JSON(l.Report); strings.Contains(report, builtInToken) {
		t.Errorf("the report shows the server's token: %s", report)
	}
}

func TestAVariableNamedStubsComesFirst(t *testing.T) {
	suitetest.New(t, suitetest.JSON, faulty.Script{}).Expect(`
vars: {stubs: mine}
tests: [{name: t, tool: echo, arguments: {text: <<stubs>>}, assert: text contains stubs}]
`, "passed")
}

func TestStubsAnswerUnderGeneratedCalls(t *testing.T) {
	var api atomic.Value
	l := suitetest.New(t, suitetest.JSON, suitetest.Script(t,
		suitetest.Tool{Name: "connect", Input: suitetest.TakingText("url"), Writes: true, Run: func(c suitetest.Call) {
			api.Store(c.Text("url"))
			c.Say("connected")
		}},
		suitetest.Tool{Name: "list", Run: func(c suitetest.Call) {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, api.Load().(string)+"/items", nil)
			if response, err := http.DefaultClient.Do(request); err == nil {
				response.Body.Close()
			}
			c.Say("no items")
		}},
	))
	l.Expect(`
stubs: {api: []}
setup: [{tool: connect, arguments: {url: <<stubs.api.url>>}}]
tests:
  - {name: matrix, matrix: true, stubs: {api: [{request: {path: /items}}]}}
  - {name: no route, matrix: true}
  - {name: fuzz, fuzz: {runs: 2, seed: 1, only: list}, stubs: {api: [{}]}}
`, "passed", "failed stub.unmatched", "passed")
}

func TestStubsSeeTheHostHeader(t *testing.T) {
	wrapper(t).Expect(`
stubs: {api: [{request: {headers: {Host: <<any>>}}, response: {text: ok}}]}
tests:
  - {name: t, tool: fetch, arguments: {url: <<stubs.api.url>>/a}, assert: '"http://" + stubs.api.requests[0].headers.host == stubs.api.url'}
`, "passed")
}
