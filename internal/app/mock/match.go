package mock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
)

// maxDifferences is how many an error shows.
const maxDifferences = 10

// choices are the recordings of one method, or of the answers to one set of questions.
type choices struct {
	all   []*recording
	byKey map[string]*recording
	// masked are those that hold a masked secret, which no key can find.
	masked []*recording
}

// A recording is all that was recorded after the same params.
type recording struct {
	params map[string]any
	// tracks are in the order of the file.
	tracks []*track
	// refusal is what a modern client got while it lacked a capability.
	refusal *turn
	// rounds has the request's turns with questions, by their requestState.
	rounds map[string]*turn
	// next has the recordings after its questions, by the methods of those.
	next map[string]*choices
}

// A track is a recording's turns within one conversation.
type track struct {
	conversation int
	// client is the one that had the conversation.
	client settings
	turns  []*turn
	// begins is set if the conversation begins with its first turn, and ends if it ends with its last.
	begins, ends bool
}

// significant is the part of a request's params that must be as recorded.
func significant(params map[string]any) map[string]any {
	kept := make(map[string]any, len(params))
	for key, value := range params {
		isEmpty := value == nil || (key == "arguments" || key == "context") && jsonvalue.Object(value) != nil && len(jsonvalue.Object(value)) == 0
		if !isEmpty && !slices.Contains([]string{"_meta", "task", "inputResponses", "requestState"}, key) {
			kept[key] = value
		}
	}
	return kept
}

// add returns the recording with these params, which is new if there was none.
func (c *choices) add(params map[string]any) *recording {
	key := jsonvalue.Fingerprint(params)
	if c.byKey[key] == nil {
		if c.byKey == nil {
			c.byKey = map[string]*recording{}
		}
		c.byKey[key] = &recording{params: params}
		c.all = append(c.all, c.byKey[key])
		if strings.Contains(key, secret.Masked) {
			c.masked = append(c.masked, c.byKey[key])
		}
	}
	return c.byKey[key]
}

func (r *recording) add(c *call, t *turn, begins bool) {
	if n := len(r.tracks); n == 0 || r.tracks[n-1].conversation != c.conversation {
		r.tracks = append(r.tracks, &track{conversation: c.conversation, client: c.client, begins: begins})
	}
	last := r.tracks[len(r.tracks)-1]
	last.turns, last.ends = append(last.turns, t), last.ends || c.isLast
}

// find returns the recording that params match, or nil. c may be nil.
func (c *choices) find(params map[string]any) *recording {
	if c == nil {
		return nil
	}
	if exact := c.byKey[jsonvalue.Fingerprint(params)]; exact != nil {
		return exact
	}
	for _, r := range c.masked {
		if len(differences("", r.params, params)) == 0 {
			return r
		}
	}
	return nil
}

// notRecorded is the error that shows the nearest recording, and how params differ from it.
func (c *choices) notRecorded(code int, what string, params map[string]any) *turn {
	var nearest *recording
	var fewest []difference
	least := 0
	for _, r := range c.all {
		found, distance := differences("", r.params, params), 0
		for _, d := range found {
			distance += d.distance()
		}
		if nearest == nil || distance < least {
			nearest, fewest, least = r, found, distance
		}
	}
	if nearest == nil {
		return failed(code, "%s was not recorded: the recording ends before it", what)
	}
	lines := make([]string, min(len(fewest), maxDifferences))
	for i := range lines {
		lines[i] = fewest[i].String()
	}
	t := failed(code, "%s was not recorded. The nearest recording is %s, which differs in %s", what, jsonvalue.Show(nearest.params), strings.Join(lines, "; "))
	t.failure.Data = map[string]any{"nearest": nearest.params, "differences": lines}
	return t
}

type difference struct {
	path          string
	recorded, got any
}

// absent stands for the member that one side lacks.
type absent struct{}

func (d difference) String() string {
	show := func(value any) string {
		if _, isAbsent := value.(absent); isAbsent {
			return "nothing"
		}
		return jsonvalue.Show(value)
	}
	return fmt.Sprintf("%s: recorded %s, got %s", d.path, show(d.recorded), show(d.got))
}

// distance is less for texts that begin or end alike. Another tool or prompt
// is further off than any arguments.
func (d difference) distance() int {
	const whole = 100
	a, b := jsonvalue.String(d.recorded), jsonvalue.String(d.got)
	shorter, start, end := min(len(a), len(b)), 0, 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	distance := 2*whole - whole*(start+end)/max(len(a), len(b), 1)
	if d.path == "name" {
		return distance * whole * whole
	}
	return distance
}

func differences(path string, recorded, got any) (found []difference) {
	switch recorded := recorded.(type) {
	case map[string]any:
		// Arguments that are left out are compared as none.
		other, isObject := got.(map[string]any)
		if !isObject && path != "arguments" {
			break
		}
		for _, key := range jsonvalue.Keys(recorded) {
			value, ok := other[key]
			if !ok {
				value = absent{}
			}
			found = append(found, differences(jsonvalue.KeyPath(path, key), recorded[key], value)...)
		}
		for _, key := range jsonvalue.Keys(other) {
			if _, ok := recorded[key]; !ok {
				found = append(found, difference{jsonvalue.KeyPath(path, key), absent{}, other[key]})
			}
		}
		return found
	case []any:
		other, isArray := got.([]any)
		if !isArray || len(other) != len(recorded) {
			break
		}
		for i := range recorded {
			found = append(found, differences(jsonvalue.IndexPath(path, i), recorded[i], other[i])...)
		}
		return found
	case string:
		if fitsMasked(path, recorded, got) {
			return nil
		}
	default:
		if _, isAbsent := got.(absent); !isAbsent && jsonvalue.Equal(recorded, got) {
			return nil
		}
	}
	return []difference{{path, recorded, got}}
}
