package exercise

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// A Try is one set of arguments for a tool.
type Try struct {
	Values  map[string]any
	Choices []Choice
	// Unsafe names the arguments for which no safe value could be made, so
	// that there was no call and is no Outcome.
	Unsafe []string
	// AlwaysThrew is set by TrySource if every set of values ended in an exception that none of them explains.
	AlwaysThrew bool
	*Outcome
}

// isConclusive reports whether the call worked, crashed or hung, so that no other arguments need be tried.
func (t *Try) isConclusive() bool { return t.Outcome != nil && (t.Worked() || t.Fatal()) }

// Guesses names the arguments whose values may be why the call failed.
func (t *Try) Guesses() []string {
	var names []string
	for _, c := range t.Choices {
		if c.Guess {
			names = append(names, c.Name)
		}
	}
	return names
}

// unhandled matches the messages of runtimes for a bug in the handler. SDKs often
// pass on the message without the name of the exception.
var unhandled = lazy.Regexp(`\b(?:Name|Attribute|Reference|Import|ModuleNotFound|UnboundLocal|Key|Recursion|Assertion)Error\b` +
	`|\b(?:NullPointer|NullReference|ClassCast)Exception|Object reference not set|nil pointer dereference|assignment to entry in nil map|interface conversion:` +
	`|Cannot (?:read|set|destructure) propert|\S is not (?:a function|a constructor|iterable)|(?:^|: )(?:name ')?\w+'? is not defined\W*$|before initialization|Cannot find module` +
	`|has no attribute '|object is not (?:subscriptable|callable|iterable)|positional arguments?\b|unexpected keyword argument|unsupported operand type` +
	`|No module named|cannot access local variable|undefined method|unwrap\(\)\S* on a|no such (?:table|column): |(?i:(?:^|: )internal (?:server )?error\W*$)`)

// threw reports whether a try failed with an unhandled exception that none of
// the guessed values explains.
func (t *Try) threw(tool *Tool) bool {
	if t.Outcome == nil || !t.Failed() || !unhandled().MatchString(t.Text) || tool.RunsCode() || len(tool.Violations(t.Values)) > 0 {
		return false
	}
	return !slices.ContainsFunc(t.Choices, func(c Choice) bool {
		// The schema may not say what a free-form object must hold.
		if object, ok := c.Value.(map[string]any); ok && len(object) == 0 {
			return true
		}
		return c.Guess && slices.ContainsFunc(scalars(jsonvalue.ReplaceAll(c.Value, Tmpdir, "")), func(value string) bool {
			return len(value) > 2 && strings.Contains(t.Text, value) || strings.HasSuffix(t.Text, ": "+value) || strings.Contains(t.Text, "'"+value+"'")
		})
	})
}

// A Confidence says how likely it is that a try's guessed values are right.
type Confidence int

// The levels of confidence, from the lowest.
const (
	// Guessed values are made up, or come from the server but may not belong together.
	Guessed Confidence = iota
	// FromServer values all come from one reply, under the names of the arguments.
	FromServer
	// SameKind is FromServer, with a value of the kind of thing that the tool is about.
	SameKind
	// SameKindID is SameKind, where that value is an identifier.
	SameKindID
)

// Confidence grades the try's guesses.
func (t *Try) Confidence() Confidence {
	confidence, call := Guessed, 0
	for _, c := range t.Choices {
		if !c.Guess {
			continue
		}
		if c.match < nameMatch || call != 0 && c.seen.call != call {
			return Guessed
		}
		confidence, call = max(confidence, c.confidence), c.seen.call
	}
	return confidence
}

// First returns the arguments that a tool would be tried with first.
func (f *Finder) First(t *Tool) *Try { return f.newTry(t, 0) }

// newTry makes the nth set of arguments for a tool. The last set adds an optional
// argument that an error named, since a tool may need one of several.
func (f *Finder) newTry(t *Tool, n int) *Try {
	var given map[string]any
	if f.Given != nil {
		given = f.Given(t)
	}
	names := t.Input.Required()
	if n == maxTries && len(given) == 0 {
		names, n = append(names, f.OptionalInError(t)...), 0
	}
	try, generated := &Try{}, map[string]any{}
	for _, name := range names {
		if _, ok := given[name]; !ok {
			choices := f.choices(t, t.Input.Property(name), try.Choices, 0)
			choice := choices[min(n, len(choices)-1)]
			choice.Name, generated[name] = name, choice.Value
			try.Choices = append(try.Choices, choice)
		}
	}
	try.Values, try.Unsafe = f.MakeSafe(t, generated)
	try.dropMixedAddress(t, given)
	try.Unsafe = slices.DeleteFunc(try.Unsafe, func(name string) bool { return given[name] != nil })
	for _, name := range jsonvalue.Keys(try.Values) {
		if _, ok := given[name]; !ok && !jsonvalue.Equal(try.Values[name], generated[name]) {
			try.set(Choice{Name: name, Value: try.Values[name], Source: safeValueSource(try.Values[name]), Guess: true})
		}
	}
	for _, name := range jsonvalue.Keys(given) {
		try.set(Choice{Name: name, Value: given[name], Source: FromSuite})
	}
	maps.Copy(try.Values, given)
	return try
}

// dropMixedAddress avoids pairing the suite's host with our listener's port, or the reverse.
func (t *Try) dropMixedAddress(tool *Tool, given map[string]any) {
	isPart := func(name string) bool {
		role := tool.RoleOf(tool.Input.Property(name))
		return role == Host || role == Port
	}
	if !slices.ContainsFunc(jsonvalue.Keys(given), isPart) {
		return
	}
	for _, name := range jsonvalue.Keys(t.Values) {
		if !isPart(name) {
			continue
		}
		delete(t.Values, name)
		if slices.Contains(tool.Input.Required(), name) {
			t.Unsafe = append(t.Unsafe, name)
		}
	}
}

func (t *Try) set(choice Choice) {
	t.Choices = append(slices.DeleteFunc(t.Choices, func(c Choice) bool { return c.Name == choice.Name }), choice)
}

func safeValueSource(value any) string {
	switch text := texts(value); {
	case strings.Contains(text, loopback):
		return fromListener
	case strings.Contains(text, Tmpdir):
		return fromTmpdir
	}
	return string(arguments.Invented)
}
