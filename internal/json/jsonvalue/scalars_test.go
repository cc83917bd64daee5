package jsonvalue

import (
	"slices"
	"testing"
)

func TestMapScalarsGivesTheNearestKey(t *testing.T) {
	var keys []string
	MapScalars([]any{"bare", map[string]any{"b": []any{true, nil}, "a": map[string]any{"c": "x"}}}, func(key string, scalar any) any {
		keys = append(keys, key)
		return scalar
	})
	if want := []string{"", "c", "b", "b"}; !slices.Equal(keys, want) {
		t.Errorf("got %q, want %q", keys, want)
	}
}

func TestReplaceAllChangesOnlyTheStringsOfACopy(t *testing.T) {
	value := map[string]any{"1": []any{"1-1", Number(1)}}
	if got, want := Show(ReplaceAll(value, "1", "2")), `{"1":["2-2",1]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := Show(value), `{"1":["1-1",1]}`; got != want {
		t.Errorf("the original became %s", got)
	}
}
