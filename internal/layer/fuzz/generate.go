package fuzz

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

// A variation makes one call's arguments out of those that work.
type variation func(base map[string]any) map[string]any

// variations lists a tool's generated calls: each argument at its edges, then
// random ones. They are all drawn here, so no reply can change them.
func (t *toolFuzzer) variations() []variation {
	var list []variation
	for _, slot := range t.slots {
		if slot.IsRequired {
			list = append(list, slot.Without)
		}
		for _, edge := range slot.Edges() {
			list = append(list, func(base map[string]any) map[string]any { return slot.With(base, edge) })
		}
	}
	list = append(list, func(base map[string]any) map[string]any {
		return overlay(base, map[string]any{"no_such_argument": arguments.Word})
	})
	if len(t.slots) == 0 {
		return list
	}
	if most := t.Runs - t.Runs/5; len(list) > most {
		t.random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		list = list[:most]
	}
	for len(list) < t.Runs {
		drawn := jsonvalue.Object(t.tool.Input.Random(t.random))
		// Some arguments stay as they are, or no call would get past the id.
		for _, name := range jsonvalue.Keys(drawn) {
			if len(drawn) > 1 && t.random.IntN(3) == 0 {
				delete(drawn, name)
			}
		}
		list = append(list, func(base map[string]any) map[string]any { return overlay(base, drawn) })
	}
	return list
}

func overlay(base, changes map[string]any) map[string]any {
	values := maps.Clone(base)
	maps.Copy(values, changes)
	return values
}

// maySend reports whether generated arguments are safe to send. It rules out an
// argument that has crashed the server too often, a blank name for a tool
// that destroys, which may stand for everything, and a huge amount for one that writes.
func (t *toolFuzzer) maySend(values map[string]any) bool {
	if slices.ContainsFunc(t.changed(values), func(name string) bool { return t.argumentCrashes[name] >= maxArgumentCrashes }) {
		return false
	}
	return !slices.ContainsFunc(t.slots, func(slot *arguments.Slot) bool {
		text, isText := slot.In(values).(string)
		return t.tool.Effect == exercise.Destroys && isText && strings.TrimSpace(text) == "" ||
			t.tool.Effect >= exercise.Writes && isHugeAmount(slot, values)
	})
}

// isHugeAmount reports whether a slot asks for a great deal of work, which its schema does not bound.
func isHugeAmount(slot *arguments.Slot, values map[string]any) bool {
	n, ok := slot.In(values).(json.Number)
	return ok && jsonvalue.CompareNumbers(n, "1000") > 0 && slot.Fits(json.Number("1e15")) &&
		arguments.HasWord(slot.Name, "count n num number size length step time repeat iteration copy depth width height byte")
}

// changed names the arguments that differ from the base.
func (t *toolFuzzer) changed(values map[string]any) []string {
	return slices.DeleteFunc(jsonvalue.Keys(overlay(t.base, values)), func(name string) bool {
		was, had := t.base[name]
		is, has := values[name]
		return had == has && jsonvalue.Equal(was, is)
	})
}
