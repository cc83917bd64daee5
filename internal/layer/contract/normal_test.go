package contract

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
)

const (
	draft4    = `"$schema":"http://json-schema.org/draft-04/schema#",`
	draft7    = `"$schema":"http://json-schema.org/draft-07/schema#",`
	draft2020 = `"$schema":"https://json-schema.org/draft/2020-12/schema",`

	cat = `"properties":{"kind":{"const":"cat"}},"required":["kind"]`
	dog = `"properties":{"kind":{"type":"string","enum":["dog"]}},"required":["kind"]`
)

func TestSpellingsOfOneSchemaAreCompatible(t *testing.T) {
	for name, spellings := range map[string][]string{
		"choices": {
			`{"type":"string","enum":["s","m"]}`, `{"enum":["m","s"]}`, `{"type":"string","enum":["s","m",1]}`,
			`{"type":"string","oneOf":[{"const":"s"},{"const":"m"}]}`,
			`{"anyOf":[{"type":"string","const":"s"},{"type":"string","enum":["m"]}]}`,
			`{"allOf":[{"$ref":"#/definitions/Size"}],"definitions":{"Size":{"enum":["s","m"]}}}`,
		},
		"nullable choices": {
			`{"enum":["s","m",null]}`, `{"type":["string","null"],"enum":["s","m",null]}`,
			`{"anyOf":[{"$ref":"#/$defs/Size"},{"type":"null"}],"$defs":{"Size":{"type":"string","enum":["s","m"]}}}`,
			`{"oneOf":[{"const":"s"},{"const":"m"},{"const":null}]}`, `{"type":"string","enum":["s","m"],"nullable":true}`,
		},
		"nullable": {
			`{"type":["string","null"],"format":"date","default":"x"}`, `{"type":"string","format":"date","nullable":true,"default":"x"}`,
			`{"anyOf":[{"type":"string","format":"date"},{"type":"null"}],"default":"x"}`,
			`{"oneOf":[{"type":"string","format":"date","default":"x"},{"enum":[null]}]}`,
			`{"anyOf":[{"anyOf":[{"not":{}},{"type":"string","format":"date"}]},{"type":"null"}],"default":"x"}`,
		},
		"several types": {
			`{"type":["string","number","boolean","null"]}`, `{"type":["string","number","integer","boolean","null"]}`,
			`{"anyOf":[{"type":["string","number"]},{"type":"boolean"},{"type":"null"}]}`,
			`{"anyOf":[{"anyOf":[{"type":"string"},{"type":"integer"},{"type":"number"}]},{"enum":["auto",true,false,null]}]}`,
		},
		"redundant branch": {`{"type":["string","null"]}`, `{"anyOf":[{"type":"string"},{"type":"string","maxLength":1},{"type":"null"}]}`},
		"boolean":          {`{"type":"boolean"}`, `{"enum":[true,false]}`, `{"anyOf":[{"const":true},{"const":false}]}`},
		"integer bounds": {
			`{"type":"integer","minimum":1,"maximum":9}`, `{"type":"integer","exclusiveMinimum":0,"exclusiveMaximum":10}`,
			`{"type":"integer","minimum":0.5,"maximum":9.5,"multipleOf":1}`, `{"type":"number","multipleOf":1,"minimum":0,"exclusiveMinimum":0,"maximum":9}`,
			`{` + draft4 + `"type":"integer","minimum":0,"exclusiveMinimum":true,"maximum":9,"exclusiveMaximum":false}`,
			`{"type":"integer","allOf":[{"minimum":1},{"minimum":0,"maximum":9}]}`,
		},
		"negative bounds": {`{"type":"integer","minimum":-2,"maximum":-1}`, `{"type":"integer","minimum":-2.5,"exclusiveMaximum":-0.5}`},
		"range as enum": {
			`{"type":"integer","minimum":1,"maximum":3}`, `{"enum":[3,2,1]}`, `{"type":"integer","enum":[1,2,3,4],"exclusiveMaximum":4}`,
			`{"anyOf":[{"const":1},{"const":2},{"const":3}]}`,
		},
		"even or null": {`{"type":["integer","null"],"minimum":-1,"maximum":3,"multipleOf":2}`, `{"enum":[0,2,null]}`},
		"any integer":  {`{"type":"integer"}`, `{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}`},
		"tuple": {
			`{` + draft7 + `"type":"array","items":[{"type":"string"},{}],"additionalItems":false}`,
			`{` + draft7 + `"type":"array","items":[{"type":"string"},true],"maxItems":2}`,
			`{` + draft2020 + `"type":"array","prefixItems":[{"type":"string"},{}],"items":false}`,
		},
		"defaults": {
			`{}`, `{"additionalProperties":{},"items":true,"required":[],"properties":{},"patternProperties":{},"propertyNames":{"type":"string"}}`,
			`{"minLength":0,"minItems":0,"uniqueItems":false,"readOnly":false,"deprecated":false,"nullable":false,"allOf":[true]}`,
			`{"$id":"https://example.com/a","type":["null","boolean","number","string","array","object"]}`,
		},
		"closed": {
			`{` + cat + `,"additionalProperties":false}`, `{` + cat + `,"additionalProperties":{"not":{}}}`, `{` + cat + `,"unevaluatedProperties":false}`,
		},
		"dependencies": {
			`{` + draft7 + `"dependencies":{"a":["b"],"c":{"minProperties":2}}}`,
			`{"dependentRequired":{"a":["b"]},"dependentSchemas":{"c":{"minProperties":2}}}`,
		},
		"intersection": {
			`{"type":"object","properties":{"a":{},"b":{}},"required":["a","b"]}`,
			`{"allOf":[{"type":"object","properties":{"a":{}},"required":["a"]},{"type":"object","properties":{"b":{}},"required":["b"]}]}`,
		},
		"tagged union": {
			`{"anyOf":[{"type":"object",` + cat + `},{"type":"object",` + dog + `}]}`, `{"type":"object","oneOf":[{` + cat + `},{` + dog + `}]}`,
			`{"oneOf":[{"$ref":"#/$defs/C"},{"$ref":"#d"}],"discriminator":{"propertyName":"kind"},` +
				`"$defs":{"C":{"type":"object",` + cat + `},"D":{"$anchor":"d","type":"object",` + dog + `}}}`,
		},
		"recursive": {
			`{"type":"object","properties":{"next":{"anyOf":[{"$ref":"#"},{"type":"null"}]}}}`,
			`{` + draft7 + `"$ref":"#/definitions/N","definitions":{"N":{"type":"object","properties":{"next":{"allOf":[{"$ref":"#/definitions/N"}],"nullable":true}}}}}`,
		},
		"unused definition": {`{"definitions":{"a":{"title":"A"}}}`, `{"$defs":{"a":{"title":"A"}}}`},
		"groups":            {`{"pattern":"^(ab|c)+(d)$"}`, `{"pattern":"^(?:ab|c)+d$"}`},
		"pattern":           {`{"pattern":"^\\d+\\/x$"}`, `{"pattern":"^[0-9]{1,}/x$"}`},
	} {
		t.Run(name, func(t *testing.T) {
			for i, before := range spellings {
				for _, after := range spellings[:i] {
					wantGrades(t, before, after, Compatible, Compatible)
					wantGrades(t, after, before, Compatible, Compatible)
				}
			}
		})
	}
}

func TestRespellingHidesNoNarrowing(t *testing.T) {
	for _, tt := range [][2]string{
		{`{"enum":["s","m","l"]}`, `{"type":"string","oneOf":[{"const":"s"},{"const":"m"}]}`},
		{`{"enum":["s",1]}`, `{"type":"string","anyOf":[{"const":"s"},{"const":1}]}`},
		{`{"enum":["s",null]}`, `{"const":"s"}`},
		{`{"type":"boolean"}`, `{"const":true}`},
		{`{"type":"number","exclusiveMinimum":0}`, `{"type":"number","minimum":1}`},
		{`{"type":"integer","minimum":0}`, `{"type":"integer","exclusiveMinimum":0}`},
		{`{"type":"integer","minimum":1,"maximum":3}`, `{"enum":[1,3]}`},
		{`{"enum":[0,1,2]}`, `{"type":"integer","minimum":1,"maximum":2}`},
		{`{"maximum":1}`, `{` + draft4 + `"maximum":1,"exclusiveMaximum":true}`},
		{`{"type":"string","nullable":true}`, `{"type":"string"}`},
		{`{` + draft7 + `"items":[{}]}`, `{"prefixItems":[{}],"items":false}`},
		{`{` + draft7 + `"$ref":"#/$defs/a","maximum":1,"$defs":{"a":{}}}`, `{` + draft2020 + `"$ref":"#/$defs/a","maximum":1,"$defs":{"a":{}}}`},
		{`{` + draft7 + `"unevaluatedProperties":false}`, `{` + draft2020 + `"unevaluatedProperties":false}`},
		{`{"propertyNames":{"type":"string"}}`, `{"propertyNames":{"maxLength":1}}`},
	} {
		wantGrades(t, tt[0], tt[1], Breaking, Compatible)
		wantGrades(t, tt[1], tt[0], Compatible, Breaking)
	}
	wantGrades(t, `{"enum":[1,2]}`, `{"oneOf":[{"const":1},{"enum":[1,2]}]}`, Breaking, Breaking)
	wantGrades(t, `{"$schema":"https://example.com/a"}`, `{}`, Breaking, Breaking)
}

func TestRespellingHidesNoWording(t *testing.T) {
	for _, schema := range []string{
		`{"oneOf":[{"const":"s","description":"%s"},{"const":"m","description":"Medium."}]}`,
		`{"anyOf":[{"const":"s","description":"%s"},{"type":"string"}]}`,
		`{"anyOf":[{"type":["string","array"],"description":"%s"},{"type":"null"}]}`,
		`{"allOf":[{"description":"%s"},{"description":"Other."}]}`,
		`{"type":"string","properties":{"a":{"description":"%s"}}}`,
	} {
		wantGrades(t, fmt.Sprintf(schema, "Small."), fmt.Sprintf(schema, "Mail the file."), Wording, Wording)
	}
}

func TestNormalFormAllowsTheSameValues(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	values := parse(`[null,true,false,0,1,1.5,2,3,"","a","ab",[],[1],["a"],[null],{},{"a":1},{"a":"a"},{"b":null}]`).([]any)
	for range 600 {
		text := "{" + strings.Join(randomKeywords(r, 2), ",") + "}"
		schema := parse(text).(map[string]any)
		form := newVersion(schema, schema).normal(schema)
		written, rewritten := must(schemacheck.Compile(schema)), must(schemacheck.Compile(form))
		for _, value := range values {
			if (must(written.Validate(value)) == nil) != (must(rewritten.Validate(value)) == nil) {
				t.Fatalf("%v fits only one of\n%s\n%s", value, text, asText(form))
			}
		}
	}
}
