package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/layer/lint"
	"github.com/mcpspec/mcpspec/internal/layer/lint/portability"
	"github.com/mcpspec/mcpspec/internal/layer/lint/scanner"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/schemas"
)

const (
	everyKeyFile = "testdata/v1.yaml"
	// cacheDir holds the commit that it uses.
	cacheDir = "testdata/cache"
)

func suiteSchema(t *testing.T) (source any, compiled *schemacheck.Schema) {
	t.Helper()
	data, err := schemas.Files.ReadFile("suite.schema.json")
	if err == nil {
		source, err = jsonvalue.Decode(data)
	}
	if err == nil {
		compiled, err = schemacheck.Compile(source)
	}
	if err != nil {
		t.Fatal(err)
	}
	return source, compiled
}

// loadersKeys learns the keys of each kind of map from the loader's own messages,
// by adding an unknown key to every map of a suite that has them all.
func loadersKeys(t *testing.T) map[string]bool {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, credentialsFile), []byte("unknown: {qqqq: 1}"), 0o600); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	changed := []byte("server: {url: 'http://localhost', auth: unknown}\ntests: [{name: t}]\n")
	documents, _ := yamltree.Parse("v1.yaml", text)
	for _, document := range documents {
		encoded, _ := jsonvalue.Encode(withUnknownKey(document))
		changed = fmt.Appendf(changed, "---\n%s\n", encoded)
	}
	_, err = Parse(filepath.Join(dir, "v1.yaml"), changed, Options{})
	sets := map[string]bool{}
	for _, match := range regexp.MustCompile(`"qqqq" in .*; the keys are (.*)`).FindAllStringSubmatch(fmt.Sprint(err), -1) {
		sets[strings.Join(slices.Sorted(strings.SplitSeq(match[1], ", ")), ", ")] = true
	}
	return sets
}

func withUnknownKey(n *node) any {
	switch n.Kind {
	case yamltree.Map:
		object := map[string]any{"qqqq": "1"}
		for _, entry := range n.Entries {
			object[entry.Key.Text] = withUnknownKey(entry.Value)
		}
		return object
	case yamltree.List:
		array := []any{}
		for _, item := range n.Items {
			array = append(array, withUnknownKey(item))
		}
		return array
	}
	value, _ := n.Scalar()
	return value
}

func TestSchemaDescribesTheLoadersKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	schema, _ := suiteSchema(t)
	loaders, schemas := loadersKeys(t), map[string]bool{}
	definitions := maps.Clone(jsonvalue.Object(schema, "$defs"))
	definitions[""] = schema
	for name, definition := range definitions {
		properties := jsonvalue.Object(definition, "properties")
		if len(properties) > 0 {
			schemas[strings.Join(jsonvalue.Keys(properties), ", ")] = true
		}
		for key, property := range properties {
			shared := schemacheck.NewResolver(schema).Target(jsonvalue.Object(property))
			if jsonvalue.String(property, "description")+jsonvalue.String(shared, "description") == "" {
				t.Errorf("%s of $defs/%s has no description", key, name)
			}
		}
	}
	wantSame(t, "the keys of each kind of map", schemas, loaders)

	for pointer, want := range map[string][]string{
		"families":                     lint.Families(),
		"lint/properties/hosts":        portability.Hosts(),
		"lint/properties/scanners":     scanner.Names(),
		"defaults/properties/protocol": slices.Concat([]string{"newest"}, revision.Strings(revision.All()), []string{"NEWEST_SUPPORTED"}),
	} {
		one := schemacheck.NewResolver(schema).Target(map[string]any{"$ref": "#/$defs/" + pointer + "/anyOf/0"})
		wantSame(t, "the choices of "+pointer, jsonvalue.Strings(one, "enum"), want)
	}
}

// verdicts says what the schema and the loader hold against a suite.
func verdicts(t *testing.T, schema *schemacheck.Schema, value any) (violations []schemacheck.Violation, mistakes error) {
	t.Helper()
	text, err := jsonvalue.Encode(value)
	if err == nil {
		violations, err = schema.Validate(value)
	}
	if err != nil {
		t.Fatal(err)
	}
	_, mistakes = Parse(everyKeyFile, text, Options{CacheDir: cacheDir})
	return violations, mistakes
}

func yamlValue(t *testing.T, text string) any {
	t.Helper()
	d := newLoader(Options{}).newDecoder()
	documents := d.Parse("", []byte(text))
	if len(d.mistakes) > 0 {
		t.Fatal(d.mistakes)
	}
	return d.PlainValue(documents[0])
}

func TestSchemaAndLoaderGiveOneVerdict(t *testing.T) {
	_, schema := suiteSchema(t)
	for keys, valid := range map[string]bool{
		"tier: Tools-List": true, "tier: tools": false,
		"protocol: NEWEST_SUPPORTED": true, "protocol: 2025-01-01": false, "protocol: []": false,
		"timeout: 1m30s": true, "timeout: 1.5 s": true, "timeout: 30": false,
		"maxLatency: 0.5": true, "maxLatency: 0": false,
		"retries: 0": true, "retries: -1": false, "retries: 0.5": false,
		"tool: a, arguments: <<vars>>": true, "tool: a, arguments: text": false, "tool: <<vars>>": false,
		"tool: a, result: {equals: null}": true, "tool: a, result: {}": false, "tool: a, result: {contains: []}": false,
		"tool: a, result: {anyOrder: true}": false, "tool: a, result: {validJson: false}": false,
		"tool: a, poll: {every: 1s}": false, "tool: a, capture: {my-id: result}": false,
		"steps: [{tool: a, prompt: b}]": false, "steps: [{assert: true}]": false, "steps: []": false,
		"lint: security": true, "lint: [secure]": false, "conformance: false": false, "contract: {failOn: any}": false,
		"fuzz: true": true, "fuzz: {runs: 0}": false, "tool: a, load: {calls: 1, maxErrorRate: 2}": false,
		"client: {elicitation: {action: agree}}": false, "eval: {prompt: []}": false, "x-note: a": false,
	} {
		violations, mistakes := verdicts(t, schema, yamlValue(t, anyServer+"vars: {vars: {}}\ntests: [{name: t, "+keys+"}]"))
		if valid != (mistakes == nil) || valid != (len(violations) == 0) {
			t.Errorf("%s: want valid=%t; the loader says %v, the schema %v", keys, valid, mistakes, violations)
		}
	}
}

// TestEveryShapeInEveryPlace puts each kind of value in each place of a suite
// that has every key. The schema must accept whatever loads, and refuse
// whatever the loader refuses for its kind.
func TestEveryShapeInEveryPlace(t *testing.T) {
	if testing.Short() {
		t.Skip("its size makes it slow under the race detector")
	}
	_, schema := suiteSchema(t)
	data, err := os.ReadFile(everyKeyFile)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Parse(everyKeyFile, data, Options{CacheDir: cacheDir}); err != nil {
		t.Fatal(err)
	}
	whole := jsonvalue.Object(yamlValue(t, string(data)))
	shapes := []any{nil, true, json.Number("1"), "", "a", []any{}, []any{nil}, map[string]any{}, map[string]any{"a": nil}}
	wrongKind := regexp.MustCompile(`want (a map|a list|text|true or false|a number|an expression), got`)

	// Each key and each test gets a small suite of its own, which is quicker.
	type keyed struct {
		key   string
		value any
	}
	var pieces []keyed
	for _, test := range jsonvalue.Array(whole, "tests") {
		pieces = append(pieces, keyed{"tests", []any{test}})
	}
	delete(whole, "tests")
	for key, value := range whole {
		pieces = append(pieces, keyed{key, value})
	}
	for _, p := range pieces {
		key := p.key
		piece := jsonvalue.Object(yamlValue(t, "{server: {command: a, url: 'http://a'}, vars: {id: a, sku: a}, tests: []}"))
		if key == "tests" || key == "defaults" {
			piece["users"], piece["stubs"] = whole["users"], map[string]any{"shop": []any{}}
		}
		if key == "tests" || key == "evals" {
			piece["models"], piece["evals"] = whole["models"], whole["evals"]
		}
		if key == "tests" {
			piece["flows"] = whole["flows"]
		}
		piece[key] = p.value
		if violations, mistakes := verdicts(t, schema, piece); mistakes != nil || len(violations) > 0 {
			t.Fatalf("%s: the loader says %v, the schema %v", key, mistakes, violations)
		}
		eachPlace(piece, "", func(path string, set func(any)) {
			if !strings.HasPrefix(path, "/"+key) {
				return
			}
			for _, shape := range shapes {
				set(shape)
				violations, mistakes := verdicts(t, schema, piece)
				if mistakes == nil && len(violations) > 0 || len(violations) == 0 && wrongKind.MatchString(fmt.Sprint(mistakes)) {
					t.Errorf("%s = %s: the loader says %v, the schema %v", path, jsonvalue.Show(shape), mistakes, violations)
				}
			}
		})
	}
}

// eachPlace lets visit replace each value within a JSON value, and puts it back.
func eachPlace(value any, path string, visit func(path string, set func(any))) {
	enter := func(step, child any, set func(any)) {
		path := fmt.Sprint(path, "/", step)
		visit(path, set)
		set(child)
		eachPlace(child, path, visit)
	}
	array, object := jsonvalue.Array(value), jsonvalue.Object(value)
	for i, item := range array {
		enter(i, item, func(v any) { array[i] = v })
	}
	for _, key := range jsonvalue.Keys(object) {
		enter(key, object[key], func(v any) { object[key] = v })
	}
}
