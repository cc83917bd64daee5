package decode

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const (
	maxFlowDepth = 16
	// maxFlowSteps bounds the steps that the flows of one file stand for.
	maxFlowSteps = 200_000
)

var flowKeys = NewKeys("a flow", "vars", "steps")

// A flow is the definition of one, and the index of the document that has it.
type flow struct {
	node     *yamltree.Node
	document int
}

// flows is what the decoder knows of the flows of one suite.
type flows struct {
	// byDocument starts with the suite's own.
	byDocument []map[string]*flow
	// document and call are where the steps that are being read stand.
	document int
	call     *suite.FlowCall
	called   map[*flow]bool
	steps    int
}

// WithFlows calls read for each document of a suite, its own first, with the flows of all in reach.
func (d *Decoder) WithFlows(documents []*yamltree.Node, read func(document int)) {
	d.flows = flows{called: map[*flow]bool{}, steps: d.flows.steps}
	for i, document := range documents {
		declared := map[string]*flow{}
		for _, entry := range d.Entries(document.Get("flows"), "flows") {
			declared[d.Name(entry.Key, "a flow's name")] = &flow{entry.Value, i}
			if d.Object(entry.Value, flowKeys) {
				d.Required(entry.Value, "steps", "a flow")
			}
		}
		d.flows.byDocument = append(d.flows.byDocument, declared)
	}
	for i := range documents {
		d.flows.document = i
		read(i)
	}
	// A flow that nothing runs has its mistakes reported all the same.
	goldens := len(d.Goldens)
	for _, declared := range d.flows.byDocument {
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			if f := declared[name]; !d.flows.called[f] {
				d.expand(f, &suite.FlowCall{Name: name, Definition: f.node})
			}
		}
	}
	d.Goldens = d.Goldens[:goldens]
}

// findFlow prefers the document's own. A used file cannot run the flows of the suite that uses it.
func (d *Decoder) findFlow(n *yamltree.Node) *flow {
	name, known := d.Name(n, "a flow's name"), []string{}
	all := d.flows.byDocument
	for _, declared := range slices.Concat(all[d.flows.document:], all[1:]) {
		if f := declared[name]; f != nil {
			if !d.OriginOf(f.node.Pos).Untrusted {
				d.NeedTrust(n.Pos, "this runs a flow of a trusted file")
			}
			return f
		}
		known = slices.AppendSeq(known, maps.Keys(declared))
	}
	slices.Sort(known)
	if name != "" {
		d.Errorf(n.Pos, "there is no flow named %s%s", name, suggest.HintOrList(name, slices.Compact(known)))
	}
	return nil
}

// FlowSteps reads the flow and with keys of a step or a test, and returns the flow's steps.
func (d *Decoder) FlowSteps(n *yamltree.Node, as *template.Template) []*suite.Step {
	others := slices.DeleteFunc(slices.Concat(ActionKeys, CheckKeys), func(key string) bool { return key == "flow" || key == "with" })
	d.RefuseKeys(n, others, "a step of its own, and this one runs a flow")
	name := n.Get("flow")
	f := d.findFlow(name)
	if f == nil {
		return nil
	}
	call := &suite.FlowCall{Name: name.Text, Pos: name.Pos, Definition: f.node, Outer: d.flows.call, As: as, With: d.flowValues(n.Get("with"), "with")}
	chain := []string{call.Name}
	for outer := call.Outer; outer != nil; outer = outer.Outer {
		chain = slices.Insert(chain, 0, outer.Name)
		if outer.Definition == f.node {
			d.ReportLast(name.Pos, "the flow "+call.Name+" runs itself: "+strings.Join(chain, " -> "))
			return nil
		}
	}
	if len(chain) > maxFlowDepth {
		d.Errorf(name.Pos, "flows are nested deeper than the limit of %d", maxFlowDepth)
		return nil
	}
	before := d.mistakes
	steps := d.expand(f, call)
	if d.mistakes == before && len(steps) > 0 {
		d.refuseUnknownValues(n.Get("with"), call, steps)
	}
	return steps
}

func (d *Decoder) expand(f *flow, call *suite.FlowCall) []*suite.Step {
	list := f.node.Get("steps")
	d.flows.called[f] = true
	if list == nil || d.flows.steps > maxFlowSteps {
		return nil
	}
	d.flows.steps += len(list.Items)
	if d.flows.steps > maxFlowSteps {
		d.Errorf(list.Pos, "this file's flows stand for more than the limit of %d steps", maxFlowSteps)
		return nil
	}
	if list.Kind == yamltree.List && len(list.Items) == 0 {
		d.Errorf(list.Pos, "steps is empty")
	}
	call.Defaults = slices.DeleteFunc(d.flowValues(f.node.Get("vars"), "vars"), func(value suite.Pair) bool {
		return slices.ContainsFunc(call.With, func(given suite.Pair) bool { return given.Name == value.Name })
	})
	document, outer := d.flows.document, d.flows.call
	d.flows.document, d.flows.call = f.document, call
	steps := d.Steps(list, "steps")
	d.flows.document, d.flows.call = document, outer
	return steps
}

func (d *Decoder) flowValues(n *yamltree.Node, what string) []suite.Pair {
	var values []suite.Pair
	for _, entry := range d.Entries(n, what) {
		d.CheckVariableName(entry.Key)
		value := d.Compile.Value(entry.Value)
		if constant, ok := value.Constant(); ok {
			d.Secrets.AddVariable(entry.Key.Text, constant)
		}
		values = append(values, suite.Pair{Name: entry.Key.Text, Value: value})
	}
	return values
}

// refuseUnknownValues refuses a name under with that the flow neither declares nor reads.
func (d *Decoder) refuseUnknownValues(with *yamltree.Node, call *suite.FlowCall, steps []*suite.Step) {
	var known []string
	if vars := call.Definition.Get("vars"); vars != nil {
		for _, entry := range vars.Entries {
			known = append(known, entry.Key.Text)
		}
	}
	templates := suite.Values(call.Defaults)
	for _, s := range steps {
		if s.Flow == call {
			templates = append(append(templates, s.As), s.Templates()...)
			for _, e := range slices.Concat(s.Asserts, s.Captures) {
				for _, reference := range e.References() {
					known = append(known, reference.Name)
				}
			}
		}
		for inner := s.Flow; inner != call; inner = inner.Outer {
			if inner.Outer == call {
				templates = append(append(templates, inner.As), suite.Values(inner.With)...)
			}
		}
	}
	for _, t := range templates {
		for _, use := range t.Uses() {
			known = append(known, use.Name)
		}
	}
	slices.Sort(known)
	known = slices.DeleteFunc(slices.Compact(known), IsReserved)
	for _, value := range call.With {
		if !slices.Contains(known, value.Name) {
			d.Errorf(with.KeyPos(value.Name), "the flow %s takes no value named %s%s", call.Name, value.Name, suggest.HintOrList(value.Name, known))
		}
	}
}

// flowValue is what is known of a flow's value before the run.
type flowValue struct {
	name string
	// constant is nil unless it is written out.
	constant   *template.Template
	fromServer bool
}

// enteredFlow is what a flow's call adds to a view.
type enteredFlow struct {
	values []flowValue
	// userVars are those of the user that the call, or one around it, names.
	userVars []string
}

// inFlow returns v as the steps of a call see it. It checks the call's values when
// it first meets it, and notes that in entered.
func (d *Decoder) inFlow(v View, call *suite.FlowCall, entered map[*suite.FlowCall]enteredFlow) View {
	if call == nil {
		return v
	}
	e, ok := entered[call]
	if !ok {
		outer := d.inFlow(v, call.Outer, entered)
		caller := d.CheckAs(outer, call.As)
		e.userVars = slices.Concat(entered[call.Outer].userVars, caller.local[len(outer.local):])
		for _, value := range call.With {
			e.values = append(e.values, d.checkFlowValue(caller, value))
		}
		v.call = call
		for _, value := range call.Defaults {
			e.values = append(e.values, d.checkFlowValue(v.withFlow(e), value))
		}
		entered[call] = e
	}
	v.call = call
	return v.withFlow(e)
}

func (d *Decoder) checkFlowValue(v View, value suite.Pair) flowValue {
	d.CheckTemplates(v, value.Value)
	checked := flowValue{name: value.Name, fromServer: v.readsCapture(value.Value)}
	if _, ok := value.Value.Constant(); ok {
		checked.constant = value.Value
	}
	return checked
}

func (v View) withFlow(e enteredFlow) View {
	v = v.With(e.userVars...)
	v.vars = maps.Clone(v.vars)
	for _, value := range e.values {
		v.captured = slices.DeleteFunc(slices.Clone(v.captured), func(name string) bool { return name == value.name })
		delete(v.vars, value.name)
		switch {
		case value.constant != nil:
			v.vars[value.name] = value.constant
		case value.fromServer:
			v = v.withCaptures(value.name)
		default:
			v = v.With(value.name)
		}
	}
	return v
}

func (v View) readsCapture(t *template.Template) bool {
	return slices.ContainsFunc(v.sources(t), func(source *template.Template) bool {
		return slices.ContainsFunc(source.Uses(), func(use template.Use) bool { return !use.Braces && slices.Contains(v.captured, use.Name) })
	})
}

// sources lists a template and those of the variables and rows that it is built from, at any depth.
func (v View) sources(t *template.Template) []*template.Template {
	list, seen := []*template.Template{t}, map[string]bool{}
	for i := 0; i < len(list); i++ {
		for _, use := range list[i].Uses() {
			if use.Braces || seen[use.Name] {
				continue
			}
			seen[use.Name] = true
			if value := v.vars[use.Name]; value != nil {
				list = append(list, value)
			}
			for _, row := range v.rows {
				if value := row.Vars[use.Name]; value != nil {
					list = append(list, value)
				}
			}
		}
	}
	return list
}
