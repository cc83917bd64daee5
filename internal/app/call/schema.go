package call

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/step"
)

// allows is stricter than a run, as it also finds a misspelt name behind references and combinators.
func allows(schema map[string]any, name string) bool {
	_, presence := jsontype.FromSchema(schema, "", "").Field(name)
	return step.AllowsArgument(schema, name) && presence != jsontype.Lacking
}

// readPairs types the values of NAME=VALUE pairs by the fields of an object.
func readPairs(object jsontype.Type, pairs []string) (map[string]any, error) {
	texts := map[string][]string{}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		texts[name] = append(texts[name], text)
	}
	values := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		field, _ := object.Field(name)
		value, err := readArgument(field, texts[name])
		if err != nil {
			return nil, fmt.Errorf("the argument %s: %w", name, err)
		}
		values[name] = value
	}
	return values, nil
}

// readArgument reads the texts that were given for one name, which may be the elements of an array.
func readArgument(t jsontype.Type, texts []string) (any, error) {
	takesArray := t.Kinds()&jsontype.Array != 0
	if len(texts) == 1 {
		value, err := readValue(t, texts[0])
		if err == nil || !takesArray || strings.HasPrefix(texts[0], "[") {
			return value, err
		}
	}
	if !takesArray {
		return nil, fmt.Errorf("it is given %d times, and is no array", len(texts))
	}
	elements := make([]any, len(texts))
	for i, text := range texts {
		var err error
		if elements[i], err = readValue(t.ElementAt(i), text); err != nil {
			return nil, err
		}
	}
	return elements, nil
}

func readValue(t jsontype.Type, text string) (any, error) {
	takes := func(kinds jsontype.Kinds) bool { return t.Kinds()&kinds != 0 }
	value, err := jsonvalue.Decode([]byte(text))
	asJSON := jsontype.Of(value)
	// Of the enum ["1", 2], the text 1 is the string.
	isListedText := !takes(jsontype.Array) && asJSON.Excludes(t) && !jsontype.Of(text).Excludes(t)
	switch {
	case err == nil && takes(asJSON.Kinds()&^jsontype.String) && !isListedText:
		return value, nil
	case takes(jsontype.String):
		return text, nil
	case takes(jsontype.Boolean) && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return strings.EqualFold(text, "true"), nil
	case err != nil && (takes(jsontype.Array) && strings.HasPrefix(text, "[") || takes(jsontype.Object) && strings.HasPrefix(text, "{")):
		return nil, fmt.Errorf("%s is not JSON (%w); put it in single quotes, so that the shell keeps its double ones", jsonvalue.Show(text), err)
	default:
		return nil, fmt.Errorf("want %s, got %s; --arguments sends any JSON", t.Kinds(), jsonvalue.Show(text))
	}
}
