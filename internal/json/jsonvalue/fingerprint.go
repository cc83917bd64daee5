package jsonvalue

import (
	"encoding/json"
	"strconv"
)

// Fingerprint is the same for equal values, and only for those.
func Fingerprint(value any) string {
	return string(appendFingerprint(nil, value))
}

func appendFingerprint(out []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return strconv.AppendQuote(out, value)
	case json.Number:
		return append(out, CanonicalNumber(value)...)
	case bool:
		return strconv.AppendBool(out, value)
	case []any:
		out = append(out, '[')
		for _, element := range value {
			out = append(appendFingerprint(out, element), ',')
		}
		return append(out, ']')
	case map[string]any:
		out = append(out, '{')
		for _, key := range Keys(value) {
			out = append(appendFingerprint(strconv.AppendQuote(out, key), value[key]), ',')
		}
		return append(out, '}')
	default:
		return append(out, "null"...)
	}
}
