package decode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

var (
	globalNames   = suite.GlobalNames()
	sessionNames  = suite.SessionNames()
	replyNames    = suite.ReplyNames()
	yieldingNames = suite.YieldingNames()
)

// IsReserved reports whether mcpspec gives the name a value.
func IsReserved(name string) bool {
	return slices.Contains(globalNames, name) || slices.Contains(sessionNames, name) || slices.Contains(replyNames, name) ||
		name == "any" || name == "regex" || name == "newUUID"
}

// A View is what can be referred to from one place in a suite.
type View struct {
	vars suite.Vars
	// local holds the names of a test's rows and of the captures so far.
	local []string
	// captured holds those of the captures alone, and rows are the test's.
	captured []string
	rows     []suite.Row
	// requiredEnv need not be set, as the tests are then skipped.
	requiredEnv []string
	// stubs are the names of the suite's.
	stubs []string
	// call is that of the flow whose steps are being checked, if any.
	call *suite.FlowCall
	// Skipped means that nothing here will be evaluated, so the environment may lack variables.
	Skipped bool
	// Suite, Part and profile are those being checked.
	Suite   *suite.Suite
	Part    *suite.Part
	profile *suite.Profile
}

// With returns a view that has further names.
func (v View) With(names ...string) View {
	v.local = slices.Concat(v.local, names)
	return v
}

func (v View) withCaptures(names ...string) View {
	v.captured = slices.Concat(v.captured, names)
	return v.With(names...)
}

// After returns the view after the captures of the steps, which it does not check.
func (v View) After(steps []*suite.Step) View {
	for _, step := range steps {
		for _, capture := range step.Captures {
			v = v.withCaptures(capture.Name)
		}
	}
	return v
}

// Has reports whether the variable can be read here.
func (v View) Has(name string) bool {
	return v.vars[name] != nil || slices.Contains(v.local, name) || slices.Contains(globalNames, name)
}

// CheckReferences makes sure that each variable exists where it is used.
func (d *Decoder) CheckReferences(s *suite.Suite, profile *suite.Profile, lacksServer bool) {
	own := d.partView(s, profile, s.Own)
	own.Skipped = own.Skipped || lacksServer
	d.CheckTemplates(own, profile.Server.Templates()...)
	d.CheckTemplates(own, suite.StubTemplates(s.Own.Stubs)...)
	afterSetup := d.checkHook(own, s.Own.Setup)

	for _, part := range s.Parts() {
		v := afterSetup
		if part != s.Own {
			v = d.partView(s, profile, part)
			d.CheckTemplates(v, part.Workspace.Templates()...)
			d.CheckTemplates(v, suite.StubTemplates(part.Stubs)...)
			v = d.checkHook(v.withCaptures(afterSetup.captured...), part.Setup)
		}
		d.checkHook(v, part.Cleanup)
		for _, check := range d.partChecks[part] {
			check(v)
		}
		for _, test := range part.Tests {
			d.checkVariablesOf(v, test)
		}
	}
}

// partView checks a part's variables and returns what they let it see.
func (d *Decoder) partView(s *suite.Suite, profile *suite.Profile, part *suite.Part) View {
	v := View{Suite: s, Part: part, profile: profile, stubs: s.StubNames(), vars: s.VarsOf(profile, part), requiredEnv: slices.Concat(s.Own.Requires.Env, part.Requires.Env)}
	// Variables are evaluated only when read, so one may serve just the tests
	// that require its environment.
	lazy := v
	for _, test := range part.Tests {
		lazy.requiredEnv = append(lazy.requiredEnv, test.Requires.Env...)
	}
	finished := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(v.vars)) {
		d.CheckTemplates(lazy, v.vars[name])
		d.refuseCycle(v.vars, []string{name}, finished)
	}
	return v
}

func (d *Decoder) refuseCycle(vars suite.Vars, chain []string, finished map[string]bool) {
	name := chain[len(chain)-1]
	if finished[name] {
		return
	}
	for _, use := range vars[name].Uses() {
		if i := slices.Index(chain, use.Name); i >= 0 && !use.Braces {
			d.Errorf(use.Pos, "the variable %s is built from itself: %s", use.Name, strings.Join(append(slices.Clone(chain[i:]), use.Name), " -> "))
		} else if !use.Braces {
			d.refuseCycle(vars, append(chain, use.Name), finished)
		}
	}
	finished[name] = true
}

func (d *Decoder) checkVariablesOf(v View, t *suite.Test) {
	v.requiredEnv = append(slices.Clip(v.requiredEnv), t.Requires.Env...)
	v.Skipped = v.Skipped || t.Skip != ""
	v = v.With(d.checkRows(v, t)...)
	v.rows = t.Rows
	v = d.CheckAs(v, t.As)
	d.checkTestStubs(v, t.Stubs)
	if c := t.Client; c != nil {
		d.CheckTemplates(v, slices.Concat(c.Roots, c.Elicitation, c.Sampling)...)
	}
	if check := d.testChecks[t]; check != nil {
		check(v)
	}
	d.CheckSteps(d.CheckSteps(v, t.Steps), t.Cleanup)
}

// checkRows returns the names that the rows give, each of which must have a value in all.
func (d *Decoder) checkRows(v View, t *suite.Test) []string {
	columns := map[string]*template.Template{}
	for _, row := range t.Rows {
		maps.Copy(columns, row.Vars)
	}
	names := slices.Sorted(maps.Keys(columns))
	for i, row := range t.Rows {
		for _, name := range names {
			if row.Vars[name] == nil && !v.Has(name) {
				d.Errorf(columns[name].Pos(), "row %d of each has no %s; give it one there, or a default under vars", i+1, name)
			}
			d.CheckTemplates(v.With(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })...), row.Vars[name])
		}
	}
	return names
}

// checkHook checks a part's setup or cleanup, and returns the view after its captures.
func (d *Decoder) checkHook(v View, steps []*suite.Step) View {
	if len(steps) == 0 {
		return v
	}
	return v.withCaptures(d.CheckSteps(d.CheckAs(v, v.Part.Defaults.As), steps).captured...)
}

// CheckSteps checks the variables of steps, and returns the view after their captures.
func (d *Decoder) CheckSteps(v View, steps []*suite.Step) View {
	entered := map[*suite.FlowCall]enteredFlow{}
	for _, step := range steps {
		own := d.CheckAs(d.inFlow(v, step.Flow, entered), step.As)
		d.CheckTemplates(own, step.Templates()...)
		d.refuseCapturedCode(own, step.Command)
		if len(step.Captures)+len(step.Asserts) == 0 {
			continue
		}
		for _, name := range []string{suite.VarStubs, suite.VarStderr} {
			if step.Action == "" && step.Reads(name) && !own.Has(name) {
				d.Errorf(step.Pos, "%s has what comes during a step, and this test has no step", name)
			}
		}
		own = own.With(sessionNames...).With(yieldingNames...)
		if step.HasReply() {
			own = own.With(replyNames...)
		}
		for _, capture := range step.Captures {
			d.CheckExpression(own, capture)
			own, v = own.With(capture.Name), v.withCaptures(capture.Name)
		}
		for _, assert := range step.Asserts {
			d.CheckExpression(own, assert)
		}
	}
	return v
}

// CheckExpression refuses each variable of an expression that v lacks.
func (d *Decoder) CheckExpression(v View, e suite.Expression) {
	for _, reference := range e.References() {
		d.checkUse(v, template.Use{Reference: reference, Pos: e.Pos})
	}
}

// CheckTemplates refuses each variable of the templates that v lacks.
func (d *Decoder) CheckTemplates(v View, templates ...*template.Template) {
	for _, t := range templates {
		for _, use := range t.Uses() {
			d.checkUse(v, use)
		}
	}
}

func (d *Decoder) checkUse(v View, use template.Use) {
	name := use.Name
	switch {
	case use.Braces:
		if written := strings.TrimSuffix(name+"."+use.Field, "."); v.Has(name) {
			d.Errorf(use.Pos, `variables are written <<%s>>, not {{%[1]s}}; for that very text write <<"{{%[1]s}}">>`, written)
		}
	case name == suite.VarEnv:
		d.checkEnv(v, use)
	case v.Has(name):
		d.UseVariable(name)
	case name == suite.VarStubs && len(v.stubs) == 0:
		d.Errorf(use.Pos, "the suite has no stubs; declare them under stubs, beside server")
	case name == suite.VarStubs:
		if use.Field != "" && !slices.Contains(v.stubs, use.Field) {
			d.Errorf(use.Pos, "the suite has no stub named %s%s", use.Field, suggest.HintOrList(use.Field, v.stubs))
		}
	case slices.Contains(replyNames, name) && slices.Contains(v.local, suite.VarServer):
		d.Errorf(use.Pos, "there is no %s, as this step gets no reply from a tool, resource, prompt or request", name)
	case name == "any":
		d.Errorf(use.Pos, "<<any>> and its kinds stand alone as values in a result sample")
	case IsReserved(name):
		d.Errorf(use.Pos, "only assert and capture see %s; capture what you need from it", name)
	default:
		known := slices.Concat(v.local, slices.Sorted(maps.Keys(v.vars)), globalNames)
		hint := cmp.Or(v.elsewhere(name), suggest.Hint(name, known))
		if _, inEnv := d.Env.Lookup(name); inEnv {
			hint = "; did you mean env." + name + "?"
		}
		if call := v.call; call != nil && hint == "" {
			hint = fmt.Sprintf("; give it under with at %s:%d, or a default under the flow's vars", call.Pos.File.Path, call.Pos.Line)
		}
		d.Errorf(use.Pos, "unknown variable %s%s", name, hint)
	}
}

// elsewhere says why a variable that the suite has cannot be seen from here.
func (v View) elsewhere(name string) string {
	if slices.ContainsFunc(v.Suite.Profiles, func(p *suite.Profile) bool { return p.Vars[name] != nil }) {
		return " in the profile " + v.profile.Name + "; give it a value there, or a default under vars"
	}
	for _, user := range slices.Sorted(maps.Keys(v.profile.Users)) {
		if v.profile.Users[user].Vars[name] != nil {
			return "; only what runs as a user that has it, such as " + user + ", sees it; give it a default under vars"
		}
	}
	captures := func(step *suite.Step) bool {
		return slices.ContainsFunc(step.Captures, func(e suite.Expression) bool { return e.Name == name })
	}
	for _, part := range v.Suite.Parts() {
		if slices.ContainsFunc(part.Tests, func(t *suite.Test) bool { return slices.ContainsFunc(t.Steps, captures) }) {
			return "; a capture is seen by the later steps of its test, and one in setup by every test"
		}
	}
	return ""
}

func (d *Decoder) checkEnv(v View, use template.Use) {
	value, set := d.Env.Lookup(use.Field)
	switch {
	case use.Field == "":
		d.Errorf(use.Pos, "name one environment variable, as in env.HOME")
	case set:
		d.Secrets.AddVariable(use.Field, value)
	case !use.Optional && !v.Skipped && !d.Offline && !slices.Contains(v.requiredEnv, use.Field):
		d.Errorf(use.Pos, "the environment variable %s is not set; set it, give a default as in env.%[1]s ?? \"x\", or list it under requires.env", use.Field)
	}
}
