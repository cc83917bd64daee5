package call

import (
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

func object(t *testing.T, text string) map[string]any {
	t.Helper()
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return jsonvalue.Object(value)
}

func TestValuesAreTypedByTheSchema(t *testing.T) {
	const definitions = `"$defs": {"n": {"type": "integer"}, "loop": {"anyOf": [{"$ref": "#/$defs/loop"}, {"$ref": "#/$defs/loop"}, {"$ref": "#/$defs/loop"}]}}`
	for _, c := range []struct{ schema, pairs, want string }{
		{`{"type": "string"}`, "v=12", `"12"`},
		{`{"type": "string"}`, `v="a"=b`, `"\"a\"=b"`},
		{`{"type": "string"}`, "v=", `""`},
		{`{"type": "string"}`, "v=null", `"null"`},
		{`{"type": "integer"}`, "v=18446744073709551617", `18446744073709551617`},
		{`{"type": "number"}`, "v=-1.10", `-1.10`},
		{`{"type": "boolean"}`, "v=True", `true`},
		{`{"type": ["string", "null"]}`, "v=null", `null`},
		{`{"type": "integer", "nullable": true}`, "v=null", `null`},
		{`{"anyOf": [{"type": "string"}, {"type": "null"}]}`, "v=5", `"5"`},
		{`{"anyOf": [{"not": {}}, {"type": "string"}]}`, "v=5", `"5"`},
		{`{"anyOf": [{"type": "null"}, {"$ref": "#/$defs/n"}]}`, "v=5", `5`},
		{`{"allOf": [{"description": "d"}, {"type": "string"}]}`, "v=5", `"5"`},
		{`{"type": ["string", "integer"]}`, "v=007", `"007"`},
		{`{"enum": ["1", 2]}`, "v=1", `"1"`},
		{`{"enum": ["1", 2]}`, "v=2", `2`},
		{`{"enum": ["a"]}`, "v=3", `"3"`},
		{`{"type": "array", "items": {"type": "string"}}`, "v=1 v=2", `["1","2"]`},
		{`{"type": "array", "items": {"$ref": "#/$defs/n"}}`, "v=1", `[1]`},
		{`{"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "number"}}`, "v=1 v=2", `["1",2]`},
		{`{"type": "array", "items": {"type": "object"}}`, `v={"a":1}`, `[{"a":1}]`},
		{`{"type": "array", "items": {"enum": [1, 2]}}`, "v=3", `[3]`},
		{`{"type": "array"}`, "v=[]", `[]`},
		{`{"type": "object"}`, `v={"a":[1]}`, `{"a":[1]}`},
		{`{}`, "v=1", `1`},
		{`{"$ref": "#/$defs/loop"}`, "v=a", `"a"`},
		{`{"type": "integer"}`, "v=1.5", `the argument v: want an integer, got "1.5"`},
		{`{"type": "boolean"}`, "v=1", `the argument v: want a boolean, got "1"`},
		{`{"type": "array"}`, "v=[a]", `the argument v: "[a]" is not JSON`},
		{`{"type": "string"}`, "v=a v=b", `the argument v: it is given 2 times`},
	} {
		root := object(t, `{"allOf": [{"properties": {"v": `+c.schema+`}}], `+definitions+`}`)
		values, err := readPairs(jsontype.FromSchema(root, "", ""), strings.Fields(c.pairs))
		got, _ := jsonvalue.Encode(values["v"])
		if err == nil && string(got) != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s with %s: got %s, %v; want %s", c.schema, c.pairs, got, err, c.want)
		}
	}
}

func TestUnknownArgumentsAreFoundThroughReferences(t *testing.T) {
	s := object(t, `{"oneOf": [{"$ref": "#/$defs/a"}, {"properties": {"b": {}}}], "$defs": {"a": {"properties": {"a": {}}}}}`)
	if !allows(s, "a") || !allows(s, "b") || allows(s, "c") {
		t.Errorf("it allows a: %t, b: %t, c: %t", allows(s, "a"), allows(s, "b"), allows(s, "c"))
	}
}
