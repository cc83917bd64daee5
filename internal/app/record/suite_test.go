package record_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/app/record"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/spec"
)

// shop starts a server whose create answers with the format filled in with id,
// and whose get answers with the price only if its arguments hold that id.
func shop(t *testing.T, format, id string, price int) spec.Options {
	t.Helper()
	hook := func(x *faulty.Exchange, next func()) {
		switch x.Tool() {
		case "create":
			x.Reply(faulty.Text(fmt.Sprintf(format, id)))
		case "get":
			if strings.Contains(string(must(jsonvalue.Encode(x.Arguments()))), id) {
				x.Reply(faulty.Text(fmt.Sprintf("Order %s costs %d euros.", id, price)))
			} else {
				x.Fail(-32602, "no such order")
			}
		default:
			next()
		}
	}
	return spec.Options{URL: faulty.Start(t, faulty.Script{Hook: hook, Tools: []faulty.Object{faulty.Tool("create"), faulty.Tool("get")}}).URL}
}

func TestAReturnedValueThatIsUsedBecomesACapture(t *testing.T) {
	const uuid, otherUUID = "0f8fad5b-d9cb-469f-a165-70867728950e", "7c9e6679-7425-40de-944b-e07fc1f90ae7"
	for _, c := range []struct{ reply, arguments, id, next, want string }{
		{`{"order":{"id":"%s"}}`, `{"orderId":"%s"}`, uuid, otherUUID, "{orderId: result.order.id}"},
		{`{"id":%s,"count":1}`, `{"id":%s,"limit":1}`, "1", "27", "{id: <<id>>, limit: 1}"},
		{`{"id":%s}`, `{"id":"%s"}`, "7", "8", "<<string(id)>>"},
		{`[{"the ref":"%s"}]`, `{"in":["%s"]}`, "ab12cd", "zz99yy", `result[0]["the ref"]`},
		{`{"ticket":"%s"}`, `{"type":"%s"}`, "qwxzvbnk", "pplkjhgf", "result.ticket"},
		{`{"ref":"%s"}`, `{"path":"orders/%s/lines"}`, "ord_41", "ord_42", "orders/<<ref>>/lines"},
		{`{"note":"Made %s for you"}`, `{"ref":"%s"}`, "ord_41", "ord_42", "split(result.note"},
		{"Created order %s.", `{"id":"%s"}`, uuid, otherUUID, `split(split(text, "Created order ")[1], ".")[0]`},
		{"Added task #%s: milk", `{"task_id":%s}`, "3", "41", "<<fromJSON(task_id)>>"},
		{`{"slug":"%s"}`, `{"slug":"%s"}`, "brave-otter", "calm-heron", "{slug: result.slug}"},
		{"Your code is %s.", `{"code":"%s"}`, "4822", "1307", "{code: <<code>>}"},
		{`{"orders":{"%s":{"lines":2}}}`, `{"id":"%s"}`, "ord_41", "ord_42", "keys(result.orders)[0]"},
		{"%s", `{"id":"%s"}`, "ord_41", "ord_42", "{id: text}"},
		{"Done.\nUse %s. Soon.", `{"auth":"Bearer %s","token":"%[1]s"}`, "ey9A.b7Cd.ef5G", "ey1B.x2Yz.qr3S", "Bearer <<token>>"},
	} {
		t.Run(c.want, func(t *testing.T) {
			r := start(t, files(t, shop(t, c.reply, c.id, 50)), false).initialize("2025-11-25")
			r.call("create", "{}")
			r.call("get", c.arguments, c.id)
			r.wantInSuite(c.want)
			r.wantReplay(shop(t, c.reply, c.next, 50), engine.Summary{Passed: 1})
			r.wantReplay(shop(t, c.reply, c.next, 60), engine.Summary{Failed: 1})
		})
	}
}

func TestACoincidenceIsNoCapture(t *testing.T) {
	r := start(t, files(t, spec.Options{URL: faulty.Start(t, faulty.Script{Tools: []faulty.Object{faulty.Tool("echo"), faulty.Tool("count")}}).URL}), false).initialize("2025-11-25")
	r.call("count", "{}")
	r.call("echo", `{"id":"ord_1001","quantity":1,"user_id":1,"gift":true}`)
	r.call("echo", `{"id":"ord_1001","quantity":1,"user_id":1,"gift":true}`)
	if strings.Contains(r.suite(), "capture") {
		t.Error(r.suite())
	}
}

// A turn is a call, and the text that answers it.
type turn struct{ tool, arguments, reply string }

// scripted starts a server that gives the replies in order, whatever it is asked.
func scripted(t *testing.T, turns ...turn) spec.Options {
	t.Helper()
	var script faulty.Script
	for _, turn := range turns {
		if !slices.ContainsFunc(script.Tools, func(tool faulty.Object) bool { return tool["name"] == turn.tool }) {
			script.Tools = append(script.Tools, faulty.Tool(turn.tool))
		}
	}
	var calls atomic.Int32
	script.Hook = func(x *faulty.Exchange, next func()) {
		if x.Tool() == "" {
			next()
			return
		}
		x.Reply(faulty.Text(turns[calls.Add(1)-1].reply))
	}
	return spec.Options{URL: faulty.Start(t, script).URL}
}

func recordTurns(t *testing.T, turns ...turn) *recording {
	t.Helper()
	r := start(t, files(t, scripted(t, turns...)), false).initialize("2025-11-25")
	for _, turn := range turns {
		r.call(turn.tool, "%s", turn.arguments)
	}
	return r
}

func TestASmallIDComesFromTheSameKindOfThing(t *testing.T) {
	recordTurns(t,
		turn{"create_user", `{}`, `{"id":1}`}, turn{"get_user", `{"id":1}`, "ok"},
		turn{"createOrder", `{}`, `{"id":1}`}, turn{"getOrder", `{"id":1}`, "ok"},
		turn{"get_product", `{"id":1}`, "ok"},
		turn{"start_job", `{}`, `{"id":2}`}, turn{"get_status", `{"id":2}`, "ok"},
	).wantInSuite("get_user\n        arguments: {id: <<id>>}", "getOrder\n        arguments: {id: <<id2>>}", "get_product\n        arguments: {id: 1}", "get_status\n        arguments: {id: <<id3>>}")
}

func TestACaptureWeakensNoCheck(t *testing.T) {
	turns := func(id, total, paid string) []turn {
		return []turn{
			{"create", `{}`, `{"id":"` + id + `","total":` + total + `}`},
			{"pay", `{"id":"ord_41","amount":129.95}`, "Paid (" + paid + ")."},
			{"get", `{"id":"ord_41"}`, "Order " + id + " was paid at 10:20:31."},
		}
	}
	r := recordTurns(t, turns("ord_41", "129.95", "ord_41")...)
	r.wantInSuite("amount: <<amount>>", "Paid (<<id>>).", "^Order <<id>> was")
	r.wantReplay(scripted(t, turns("ord_42", "129.95", "ord_42")...), engine.Summary{Passed: 1})
	r.wantReplay(scripted(t, turns("ord_42", "129.95", "ord_43")...), engine.Summary{Failed: 1})
	r.wantReplay(scripted(t, turns("ord_42", "229.95", "ord_42")...), engine.Summary{Failed: 1})
}

func TestASecretIsKnownByANameBesideIt(t *testing.T) {
	for _, c := range []turn{
		{"set", `{"key":"DB_PASSWORD","value":"qZ7xw"}`, "ok"},
		{"send", `{"headers":[{"name":"X-Api-Key","value":"qZ7xwLm4"}]}`, "ok"},
		{"send", `{"headers":[["Authorization","qZ7xwLm4"]]}`, "ok"},
		{"run", `{"args":["db","--password","qZ7xw"]}`, "ok"},
		{"type", `{"element":"Password field","text":"qZ7xw"}`, "ok"},
		{"set_secret", `{"name":"db","value":"qZ7xw"}`, "ok"},
		{"get_secret", `{"name":"db"}`, "qZ7xwLm4"},
		{"describe", `{}`, `{"env":[{"name":"API_KEY","value":"qZ7xwLm4"}]}`},
	} {
		recordTurns(t, c).wantNowhere("qZ7xw")
	}
	r := recordTurns(t,
		turn{"write", `{"content":"PORT=80\nDB_PASSWORD=qZxwLmKp\n"}`, "ok"},
		turn{"query", `{"sql":"CREATE USER a PASSWORD 'vT3nbHj8'"}`, "ok"},
		turn{"set", `{"key":"colour","value":"red","tags":["password","reset"],"args":["--token-file","./a"]}`, "ok"},
	)
	r.wantNowhere("qZxwLmKp", "vT3nbHj8")
	r.wantInSuite(`PORT=80\nDB_PASSWORD=<<env.`, "USER a PASSWORD '<<env.", "value: red", "[password, reset]", "./a")
}

func TestAnArgumentThatOnlyLooksRandomStays(t *testing.T) {
	for name, value := range map[string]string{
		"pageToken":         "CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA",
		"continuationToken": "1ueGcxLPRx1Tr/XYExHnhbYLgveDs2J/wm36Hy4vbOwM=",
		"after":             "Y3Vyc29yOnYyOpHOAAGx3Q==",
		"document":          "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms",
		"base":              "9fceb02d0ae598e95dc970b74767f19372d61af8",
		"cache_key":         "d41d8cd98f00b204e9800998ecf8427e",
		"data":              "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk",
		"token":             "ETH",
	} {
		get := turn{"get", fmt.Sprintf(`{%q:%q}`, name, value), fmt.Sprintf(`{%q:%q}`, name, value)}
		r := recordTurns(t, get)
		r.wantInSuite(value)
		r.wantReplay(scripted(t, get), engine.Summary{Passed: 1})
	}
	const hex, vendors, unnamed = "9fceb02d0ae598e95dc970b74767f19372d61af8", "R8kT2mVq7LxZ4nB9cW3yH6jD1fG5sA0pE2uI", "q7Lx4nB9cW3yH6jD1fG5sA0p"
	recordTurns(t, turn{"get", `{"api_key":"` + hex + `","after":"ghp_` + vendors + `","with":"` + unnamed + `"}`, "ok"}).wantNowhere(hex, vendors, unnamed)
}

func TestARepeatedSecretMayComeBackMasked(t *testing.T) {
	reply := func(password, user string) turn {
		return turn{"login", `{"password":"vT3nbHj8"}`, fmt.Sprintf(`{"password":%q,"user":%q}`, password, user)}
	}
	r := recordTurns(t, reply("vT3nbHj8", "ann"))
	for user, want := range map[string]engine.Summary{"ann": {Passed: 1}, "bob": {Failed: 1}} {
		options := scripted(t, reply("***", user))
		options.Env = []string{"SHOP_PASSWORD=vT3nbHj8"}
		r.wantReplay(options, want)
	}
}

func TestARefusedArgumentIsSentAgainThoughNoToolWasListed(t *testing.T) {
	tool := faulty.Tool("get")
	tool["inputSchema"] = faulty.Object{"type": "object", "properties": faulty.Object{"id": faulty.Object{"type": "string"}}}
	script := faulty.Script{Tools: []faulty.Object{tool}, Hook: func(x *faulty.Exchange, next func()) {
		if x.Tool() == "" {
			next()
			return
		}
		x.Fail(-32602, "no argument di")
	}}
	r := start(t, files(t, spec.Options{URL: faulty.Start(t, script).URL}), false)
	r.request("tools/call", `{"name":"get","arguments":{"di":"a"},`+modernMeta+"}")
	r.wantReplay(spec.Options{}, engine.Summary{Passed: 1})
}

func TestNoSecretReachesEitherFile(t *testing.T) {
	const inEnv, inHeader, password, elicited, returned, inProse, unlabelled = "3nv9S3cr3tZ", "h3ad3r9Zq7", "sunshine", "correct horse", "r3turn3d9T0k", "pr0s39T0k3n", "l4t3r9Kn0wn"
	script := faulty.Script{Stream: true, Tools: []faulty.Object{faulty.Tool("login"), faulty.Tool("echo"), faulty.Tool("unlock")}}
	script.Hook = func(x *faulty.Exchange, next func()) {
		switch x.Tool() {
		case "login":
			x.ReplyValue(faulty.Object{"access_token": returned, "hint": strings.Repeat("Welcome. ", 200) + "Your refresh token is " + inProse + ".", "value": unlabelled, "tokens": 1234, "dsn": "Host=db;Password=tangerine;", "credentials": faulty.Object{"value": "n3st3d9Valu3"}, "log": inEnv + " " + inHeader})
		case "unlock":
			field := faulty.Object{"word": faulty.Object{"type": "string", "description": "Your passphrase."}}
			answer := x.Ask("elicitation/create", faulty.Object{"message": "Who?", "requestedSchema": faulty.Object{"type": "object", "properties": field}})
			x.Reply(faulty.Text("Opened with " + jsonvalue.String(answer, "result", "content", "word") + " today"))
		default:
			next()
		}
	}
	target := spec.Options{URL: faulty.Start(t, script).URL, Env: []string{"DB_PASSWORD=" + inEnv}, Headers: map[string]string{"X-Api-Key": inHeader}}
	r := start(t, files(t, target), false).initialize("2025-11-25")
	r.call("login", `{"password":%q,"pin":482913,"key":"greeting"}`, password)
	r.call("echo", `{"note":"mine is %s","other":"db %s"}`, password, inEnv)
	r.call("echo", `{"apiKey":%q}`, unlabelled)
	question := r.call("unlock", "{}")
	r.send(`"id":%s,"result":{"action":"accept","content":{"word":%q}}`, jsonvalue.Show(question["id"]), elicited)
	r.receive()
	r.wantNowhere(inEnv, inHeader, password, "482913", "tangerine", "n3st3d9Valu3", elicited, returned, inProse, unlabelled)
	r.wantInSuite("key: greeting", "db <<env.DB_PASSWORD>>", "apiKey: <<apiKey>>", "# Set SHOP_PASSWORD")
	r.wantReplay(spec.Options{Env: []string{
		"DB_PASSWORD=other9", "SHOP_API_KEY=k", "SHOP_PASSWORD=moonlight", "SHOP_PIN=111213", "SHOP_NOTE_SECRET=a note", "SHOP_WORD_SECRET=battery",
	}}, engine.Summary{Passed: 1})
}

func TestRecordingAgainKeepsWhatTheUserWrote(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"LF":   func(text string) string { return text },
		"CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			options := files(t, spec.Options{Command: faulty.Command(faulty.Script{})})
			first := start(t, options, false).initialize("2025-11-25")
			edit := func(old, changed string) {
				text := strings.ReplaceAll(strings.TrimPrefix(first.suite(), "\ufeff"), "\r", "")
				if err := os.WriteFile(options.Output, []byte(save(strings.Replace(text, old, changed, 1))), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			first.call("count", "{}")
			first.stop()
			edit("tests:", "# Before.\ntests:")
			second, third := start(t, options, false).initialize("2025-11-25"), start(t, options, false).initialize("2025-11-25")
			second.call("count", "{}")
			third.call("count", "{}")
			edit("server:", "# Meanwhile.\nserver:")
			second.call("count", "{}")
			third.call("add", `{"a":1,"b":2}`)
			edit("equals: {sum: 3}\n", "equals: {sum: 3}\n        assert: result.sum > 0 # Mine.\n")
			third.call("count", "{}")
			first.wantInSuite("# Before.", "# Meanwhile.", "# Mine.", "name: count 2")
			first.wantReplay(spec.Options{}, engine.Summary{Passed: 4})
			if got := len(must(cassette.Read(options.Cassette)).Conversations); got != 3 {
				t.Errorf("the cassette has %d conversations", got)
			}
		})
	}
}

func TestAListBetweenBracketsGainsOneTest(t *testing.T) {
	options := files(t, spec.Options{URL: faulty.Start(t, faulty.Script{}).URL})
	if err := os.WriteFile(options.Output, []byte("server: {url: "+options.Target.URL+"}\ntests: [{name: starts}]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := start(t, options, false).initialize("2025-11-25")
	r.call("add", `{"a":1,"b":2}`)
	r.call("add", `{"a":2,"b":2}`)
	r.wantInSuite("sum: 4")
	r.wantReplay(spec.Options{}, engine.Summary{Passed: 2})
}

func TestAConversationWithNoCallAddsNothing(t *testing.T) {
	r := start(t, files(t, spec.Options{URL: faulty.Start(t, faulty.Script{}).URL}), false).initialize("2025-11-25")
	r.stop()
	if _, err := os.Stat(r.Output); err == nil {
		t.Error(r.suite())
	}
}

func TestALongConversationIsCutWithANote(t *testing.T) {
	r := start(t, files(t, spec.Options{Command: faulty.Command(faulty.Script{})}), false).initialize("2025-11-25")
	for range 510 {
		r.call("count", "{}")
	}
	r.stop()
	r.wantInSuite("{count: 500}\n      # The conversation went on")
	if got := len(must(cassette.Read(r.Cassette)).Conversations[0].Exchanges()); got != 513 {
		t.Errorf("the cassette has %d requests", got)
	}
	r.wantReplay(spec.Options{}, engine.Summary{Passed: 1})
}

func TestAFileThatCannotBeWrittenIsReportedOnceAndBreaksNothing(t *testing.T) {
	r := start(t, files(t, spec.Options{URL: faulty.Start(t, faulty.Script{}).URL}), false).initialize("2025-11-25")
	for _, path := range []string{r.Output, r.Cassette} {
		_ = os.Remove(path)
		if err := os.Mkdir(path, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for range 3 {
		if reply := r.call("echo", `{"text":%q}`, rand.Text()[:4]); reply["result"] == nil {
			t.Errorf("got %v", reply)
		}
	}
	if result := r.stop(); !result.IsIncomplete || len(r.told) != 2 {
		t.Errorf("got %+v and %q", result, r.told)
	}
}

func TestAFileThatTakesNothingFromTheStartBreaksNothing(t *testing.T) {
	for _, isSuite := range []bool{true, false} {
		options := files(t, spec.Options{URL: faulty.Start(t, faulty.Script{}).URL})
		lost, kept := &options.Cassette, &options.Output
		if isSuite {
			lost, kept = kept, lost
		}
		*lost = os.DevNull
		r := start(t, options, false).initialize("2025-11-25")
		r.call("add", `{"a":1,"b":2}`)
		if result := r.stop(); !result.IsIncomplete || !strings.Contains(r.told[0], "could not be written") {
			t.Errorf("got %+v and %q", result, r.told)
		}
		if saved := string(must(os.ReadFile(*kept))); !strings.Contains(saved, "sum") {
			t.Errorf("the other file has %s", saved)
		}
	}
}

func TestABadOutputIsRefusedBeforeTheServerStarts(t *testing.T) {
	for text, want := range map[string]string{
		"tests: [":             "no test can be added",
		"- a list":             "a suite is a map",
		"tests: {name: one}\n": "tests must be a list",
	} {
		options := files(t, spec.Options{Command: []string{filepath.Join(t.TempDir(), "absent")}})
		if err := os.WriteFile(options.Output, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := record.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
