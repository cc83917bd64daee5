package consumer

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsontype"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/template"
)

// minted stands for what a run would mint: a value where all have one form, and otherwise a type.
var minted = map[string]any{
	suite.VarUUID:         "3f2b8c1e-7a4d-4e6f-9b5a-0c1d2e3f4a5b",
	suite.VarTimestamp:    "2026-01-31T09:30:00.000Z",
	suite.VarRandomString: jsontype.Named("string"),
	suite.VarUnixMs:       jsontype.Named("integer"),
	suite.VarRandomInt:    jsontype.Named("integer"),
	suite.VarPort:         jsontype.Named("integer"),
	suite.VarTmpdir:       jsontype.Named("string"),
	suite.VarSpecDir:      jsontype.Named("string"),
}

var errUnknown = errors.New("only a run can tell the value")

// variables gives each name what is known of its value before a run: a JSON
// value in which a jsontype.Type stands for each part that is not known.
type variables struct {
	*layer.Case
	declared, user suite.Vars
	// local holds the values of a flow and of a reply, which come first.
	local, captures map[string]any
	// evaluated holds the variables that have been filled in, and pending those that are being.
	evaluated map[string]any
	pending   []string
	// problem, if not nil, is told where an expression does not fit the type of a capture.
	problem func(expression.TypeProblem)
}

func newVariables(c *layer.Case, captures map[string]any) variables {
	v := variables{Case: c, declared: c.Suite.VarsOf(c.Profile, c.Part), captures: captures, evaluated: map[string]any{}}
	return v.as(c.As)
}

// as returns the variables of the user that a key names, if there is such a key.
func (v variables) as(key *template.Template) variables {
	if name, ok := key.Outline(v).(string); ok && v.Profile.Users[name] != nil {
		v.user, v.evaluated = v.Profile.Users[name].Vars, map[string]any{}
	}
	return v
}

// inFlow returns the variables within a flow.
func (v variables) inFlow(call *suite.FlowCall, entered map[*suite.FlowCall]variables) variables {
	if call == nil {
		return v
	}
	if inner, ok := entered[call]; ok {
		return inner
	}
	caller := v.inFlow(call.Outer, entered).as(call.As)
	inner := caller
	inner.local = map[string]any{}
	for _, pair := range call.With {
		inner.local[pair.Name] = v.hidden(pair.Name, pair.Value.Outline(caller))
	}
	for _, pair := range call.Defaults {
		inner.local[pair.Name] = v.hidden(pair.Name, pair.Value.Outline(inner))
	}
	entered[call] = inner
	return inner
}

// with returns the variables with further values.
func (v variables) with(values map[string]any) variables {
	local := maps.Clone(values)
	maps.Copy(local, v.local)
	v.local = local
	return v
}

func (v variables) value(name string) any {
	if value, ok := v.local[name]; ok {
		return value
	}
	if value, ok := v.captures[name]; ok && v.Row.Vars[name] == nil {
		return value
	}
	if value, ok := v.evaluated[name]; ok {
		return value
	}
	t := cmp.Or(v.user[name], v.declared[name])
	// A row may be built from the variable that it replaces.
	if row := v.Row.Vars[name]; row != nil && !slices.Contains(v.pending, name) {
		t = row
	}
	switch {
	case t != nil && len(v.pending) < maxDepth:
		v.local, v.pending = nil, append(slices.Clip(v.pending), name)
		v.evaluated[name] = v.hidden(name, t.Outline(v))
		if jsonvalue.Exceeds(v.evaluated[name], maxValueSize) {
			v.evaluated[name] = jsontype.Of(v.evaluated[name])
		}
		return v.evaluated[name]
	case minted[name] != nil:
		return minted[name]
	case name == suite.VarEnv:
		env := map[string]any{}
		for name, value := range v.Suite.Env {
			env[name] = value
		}
		v.evaluated[name] = env
		return env
	default:
		return jsontype.Type{}
	}
}

// capture gives a name a value, which replaces that of a row or a flow.
func (v variables) capture(name string, value any) {
	delete(v.local, name)
	v.captures[name] = value
	if v.Row.Vars[name] != nil {
		v.Row.Vars = maps.Clone(v.Row.Vars)
		delete(v.Row.Vars, name)
	}
}

// hidden returns a variable's value, after telling the masker of it.
func (v variables) hidden(name string, value any) any {
	if slices.Contains(v.Part.SecretNames, name) {
		v.Suite.Secrets.AddNamed(name, value)
	} else {
		v.Suite.Secrets.AddVariable(name, value)
	}
	return value
}

// Lookup implements expression.Scope, for the values that are known in full.
func (v variables) Lookup(name string) (any, error) {
	if value := v.value(name); isKnown(value) {
		return value, nil
	}
	return nil, errUnknown
}

// Expression implements template.Outliner.
func (v variables) Expression(e *expression.Expression) any {
	if value, err := e.Eval(v); err == nil {
		return value
	}
	value, problems := e.Infer(v.value)
	for _, p := range problems {
		if v.problem != nil {
			v.problem(p)
		}
	}
	if strings.HasPrefix(e.String(), suite.VarEnv+".") && expression.IsName(e.String()[len(suite.VarEnv)+1:]) {
		return jsontype.Named("string")
	}
	return value
}

// Join implements template.Outliner.
func (variables) Join(parts []any) any {
	var text strings.Builder
	for _, part := range parts {
		written, err := template.AsText(part)
		if err != nil || !isKnown(part) || text.Len()+len(written) > maxValueSize {
			return jsontype.Named("string")
		}
		text.WriteString(written)
	}
	return text.String()
}

// Unknown implements template.Outliner.
func (variables) Unknown(typeName string) any { return jsontype.Named(typeName) }

func isKnown(value any) bool {
	switch value := value.(type) {
	case jsontype.Type:
		return false
	case []any:
		return !slices.ContainsFunc(value, func(element any) bool { return !isKnown(element) })
	case map[string]any:
		return isKnown(slices.Collect(maps.Values(value)))
	default:
		return true
	}
}

const (
	// maxDepth bounds the walk of schemas that refer to themselves, and of variables.
	maxDepth = 32
	// maxValueSize bounds variables that are built from each other, and so can double at each step.
	maxValueSize = template.MaxSize
)
