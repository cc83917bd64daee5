package jsonvalue

import "strings"

// MapScalars returns a copy of a value with each scalar passed through change, in
// the order of the keys. change also gets the nearest key above the scalar, if any.
func MapScalars(value any, change func(key string, scalar any) any) any {
	return mapScalars("", value, change)
}

func mapScalars(key string, value any, change func(key string, scalar any) any) any {
	switch value := value.(type) {
	case []any:
		array := make([]any, len(value))
		for i, element := range value {
			array[i] = mapScalars(key, element, change)
		}
		return array
	case map[string]any:
		object := make(map[string]any, len(value))
		for _, key := range Keys(value) {
			object[key] = mapScalars(key, value[key], change)
		}
		return object
	default:
		return change(key, value)
	}
}

// ReplaceAll returns a copy of a value with old replaced in each string. Keys stay as they are.
func ReplaceAll(value any, old, with string) any {
	return MapScalars(value, func(_ string, scalar any) any {
		if text, ok := scalar.(string); ok {
			return strings.ReplaceAll(text, old, with)
		}
		return scalar
	})
}
