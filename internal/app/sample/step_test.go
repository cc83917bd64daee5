package sample

import (
	"strings"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

func TestWriteStep(t *testing.T) {
	o := Options{
		Secrets: &secret.Masker{}, Now: time.Date(2026, 3, 5, 10, 20, 0, 0, time.UTC), Local: []string{"/app/"},
		Refer: func(key, _ string) string { return "<<env." + key + ">>" },
		Variable: func(_ string, value any) string {
			return map[any]string{"captured": "<<id>>"}[jsonvalue.String(value)]
		},
	}
	decode := func(text string) map[string]any {
		value, err := jsonvalue.Decode([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return jsonvalue.Object(value)
	}
	value := func(text string) string { return `{"result": {"structuredContent": ` + text + `}}` }
	text := func(text string) string { return `{"result": {"content": [{"type": "text", "text": "` + text + `"}]}}` }
	for _, c := range []struct{ arguments, reply, want string }{
		{`{}`, value(`{"id": 7, "ref": "ord_1001", "line_1": "x", "total": 9007199254740993}`), `result: equals: {id: <<any.number>>, line_1: x, ref: <<any.string>>, total: 9007199254740993}`},
		{`{"id": "ord_1"}`, value(`{"id": "ord_1"}`), `arguments: {id: ord_1} result: equals: {id: ord_1}`},
		{`{}`, value(`{"born": "1990-01-02", "due": "2026-04-01", "expiresAt": 1800000000}`), `result: equals: {born: "1990-01-02", due: <<any.string>>, expiresAt: <<any.number>>}`},
		{`{"from": "2026-03-05"}`, value(`["2026-03-05", "2026-04-01"]`), `arguments: {from: "2026-03-05"} result: equals: ["2026-03-05", "2026-04-01"]`},
		{`{}`, value(`{"a": "/app", "b": "/apple"}`), `result: equals: {a: <<any.string>>, b: /apple}`},
		{`{}`, text(`Created note 17 at 3:04:05 PM`), `result: {matches: '^Created note \S+ at \S+ \S+$'}`},
		{`{}`, text(`new balance: 17, valid=true`), `result: {equals: "new balance: 17, valid=true"}`},
		{`{}`, text(`\"a\"`), `result: {equals: '"a"'}`},
		{`{}`, text(`It is Friday, not Monday`), `result: {matches: '^It is \S+ not Monday$'}`},
		{`{}`, `{"result": {"content": [{"text": "one left"}], "structuredContent": {"a": 1}}}`, `result: equals: {a: 1} matches: "^one left$"`},
		{`{}`, `{"result": {"content": [{"text": "one left"}], "structuredContent": {"a": "one left"}}}`, `result: equals: {a: one left}`},
		{`{"quantity": 1}`, value(`{"id": 1, "quantity": 1, "ts": 1772706000123456789}`), `arguments: {quantity: 1} result: equals: {id: <<any.number>>, quantity: 1, ts: <<any.number>>}`},
		{`{"quantity": 1}`, text(`Created order 1 of 1 item at=1772706000`), `arguments: {quantity: 1} result: {matches: '^Created order \S+ of 1 item \S+$'}`},
		{`{}`, `{"result": {"content": [{"type": "resource_link", "uri": "a:<<b>>"}]}}`, `result: {equals: ""} assert: - content[0].type == "resource_link"`},
		{`{}`, text(`7c9e6679-7425-40de-944b-e07fc1f90ae7`), `result: {equals: <<any.uuid>>}`},
		{`{}`, text(`2026-03-05T10:20:00Z`), `result: {equals: <<any.datetime>>}`},
		{`{}`, value(`{"orderNumber": 1280, "line_number": 3}`), `result: equals: {line_number: 3, orderNumber: <<any.number>>}`},
		{`{"a": 12345678901234567890}`, value(`[12345678901234567890]`), `arguments: {a: 12345678901234567890} result: equals: [12345678901234567890]`},
		{`{"revision": "f3786850e387550fdab836ed7e6dc881de23001b"}`, text(`ok`), `arguments: {revision: f3786850e387550fdab836ed7e6dc881de23001b} result: {equals: ok}`},
		{`{}`, text(`Done in 12 ms (0.31s), wait 30 seconds`), `result: {matches: '^Done in \S+ ms \S+ wait 30 seconds$'}`},
		{`{}`, value(`{"duration": 0.012, "random": 4, "seconds": 90, "time_ms": 3}`), `result: equals: {duration: <<any.number>>, random: <<any.number>>, seconds: 90, time_ms: <<any.number>>}`},
		{`{}`, text(`Saved to /tmp/tmpk_xwzqab/a`), `result: {matches: '^Saved to \S+$'}`},
		{`{}`, text(`Report of Mar 5 2026: batch 20260305`), `result: {matches: '^Report of \S+ \S+ \S+ batch \S+$'}`},
		{`{}`, value(`{"share": 0.6666666666666666, "value": 0.8444218515250481}`), `result: equals: {share: 0.6666666666666666, value: <<any.number>>}`},
		{`{"x": 1}`, value(`[0.8414709848078965]`), `arguments: {x: 1} result: equals: [0.8414709848078965]`},
		{`{}`, text(``), `result: {equals: ""}`},
		{`{"key": "colour", "order": "7c9e6679-7425-40de-944b-e07fc1f90ae7"}`, text(`ok`), `arguments: {key: colour, order: "7c9e6679-7425-40de-944b-e07fc1f90ae7"} result: {equals: ok}`},
		{`{"password": "open sesame"}`, text(`tried open sesame`), `arguments: {password: <<env.password>>} result: {matches: "^tried (?s:.+)$"}`},
		{`{"a": {"password": 48151623}, "db": "postgres://u:hunter22@h/d"}`, text(`ok`), `arguments: {a: {password: "<<fromJSON(env.password)>>"}, db: <<env.db>>} result: {equals: ok}`},
		{`{"a": "captured"}`, value(`{"b": "captured"}`), `arguments: {a: <<id>>} result: equals: {b: <<id>>}`},
		{`{"<<a>>": 1}`, `{"error": {"code": -32602, "message": "no <<a>>"}}`, `arguments: {'<<"<<">>a>>': 1} error: {code: -32602, contains: 'no <<"<<">>a>>'}`},
		{`{}`, `{"result": {"isError": true, "content": [{"type": "text", "text": "failed, request req_81"}]}}`, `error: {kind: tool, matches: '^failed, request \S+$'}`},
	} {
		var out yamlwriter.Document
		o.WriteStep(&out, "", Step{Method: CallTool, Target: "t", Arguments: decode(c.arguments), Replies: []map[string]any{decode(c.reply)}})
		if got := strings.Join(strings.Fields(string(out.Bytes())), " "); got != "tool: t "+c.want {
			t.Errorf("%s:\n got %s\nwant tool: t %s", c.reply, got, c.want)
		}
	}
}

func TestTheNumbersOfARandomToolAreLeftOut(t *testing.T) {
	reply := map[string]any{"result": map[string]any{"content": []any{map[string]any{"type": "text", "text": "You got 4"}}}}
	for tool, want := range map[string]string{"roll_dice": `You got \S+`, "getRandomNumber": `You got \S+`, "roll_back": "You got 4"} {
		var out yamlwriter.Document
		Options{Secrets: &secret.Masker{}}.WriteStep(&out, "", Step{Method: CallTool, Target: tool, Replies: []map[string]any{reply}})
		if !strings.Contains(string(out.Bytes()), want) {
			t.Errorf("got %s, want %s", out.Bytes(), want)
		}
	}
}
