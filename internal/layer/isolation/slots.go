package isolation

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// A slot is an argument that we may choose a value for.
type slot struct {
	*arguments.Slot
	// isID is set if it takes an id, and isKey if it takes anything that may select a record.
	isID, isKey bool
	// isPlain is set unless it is a path.
	isPlain bool
}

// slotsOf lists a tool's scalar arguments, except addresses, commands and credentials.
func (x *test) slotsOf(t *exercise.Tool) []slot {
	var list []slot
	for _, s := range arguments.Slots(t.Input) {
		role := t.RoleOf(s.Schema)
		isPath := role == exercise.Path || role == exercise.Destination
		if role != exercise.Plain && !isPath || s.Type() == "object" || s.Type() == "array" || t.IsCode(s.Name) || t.IsExecutable(s.Name) || isCredential(s.Name) {
			continue
		}
		isCapture := slices.ContainsFunc(x.candidates, func(c candidate) bool { return c.origin == fromCapture && sameName(c.name, s.Name) })

		isID := arguments.EndsIn(s.Name, idWords) || isCapture && !arguments.EndsIn(s.Name, nameWords)
		// In delete_order, the argument order selects a record.
		isSubject := arguments.EndsIn(s.Name, prose.Set(strings.Join(t.Words, " ")))
		isOnly := s.IsRequired && len(t.Input.Required()) == 1
		list = append(list, slot{Slot: s, isID: isID, isKey: isID || isSubject || isOnly || arguments.EndsIn(s.Name, nameWords), isPlain: !isPath})
	}
	return list
}

// valuesFor lists the candidates that fit a slot: those of its own name, then the others that are wanted.
func (x *test) valuesFor(s slot, wanted func(candidate) bool) []any {
	var named, others []any
	for _, c := range x.candidates {
		value, fits := exercise.Convert(c.value, s.Schema)
		switch {
		case !fits || isAddress(textOf(value)):
		case sameName(c.name, s.Name) && (s.isPlain || c.origin < fromRecord):
			named = append(named, value)
		case s.isPlain && !strings.Contains(textOf(value), "://") && wanted(c):
			others = append(others, value)
		}
	}
	return append(named, others...)
}

// sameNameValues lists the candidates that fit a slot and have its name.
func (x *test) sameNameValues(s slot) []any {
	return x.valuesFor(s, func(candidate) bool { return false })
}

// isAddress reports whether a text is a URL that a server might visit, and not the URI of one of its resources.
func isAddress(text string) bool {
	scheme, _, isURI := strings.Cut(strings.ToLower(text), "://")
	return isURI && prose.Set("http https ws wss ftp ssh git").Has(scheme)
}

// withNamed gives each key that is set the candidate of the same name, if there is one.
func (x *test) withNamed(values map[string]any, slots []slot) map[string]any {
	for _, s := range slots {
		named := x.sameNameValues(s)
		if s.isKey && s.In(values) != nil && len(named) > 0 && !x.hasWholePrivate(named[0]) {
			values = s.With(values, named[0])
		}
	}
	return values
}
