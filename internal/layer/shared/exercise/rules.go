package exercise

import "github.com/mcpspec/mcpspec/internal/finding"

// Rules are the rules that matrix and fuzz share, each under its own prefix.
type Rules struct {
	UnknownName, ToolFails, Crash, Hang, Leak, OutputSchema, ErrorAsSuccess finding.Rule
}

// RulesOf returns the rules with ids in the given family.
func RulesOf(family string) Rules {
	return Rules{
		UnknownName: finding.Rule{
			ID: family + ".unknown-name", Severity: finding.Error,
			Summary: "The test names a tool or an argument that the server does not have.",
			Reason:  "A misspelt name leaves a tool untested, or calls one that was meant to be left alone.",
			Fix:     "Correct the name, or take it out.",
		},
		ToolFails: finding.Rule{
			ID: family + ".tool-fails", Severity: finding.Error,
			Summary: "A tool returned only errors, and the arguments were not the cause.",
			Reason:  "A tool that cannot succeed wastes a model's turns.",
			Fix:     "Read the error. If the tool needs some state, make it in setup, or give values under arguments.",
		},
		Crash: finding.Rule{
			ID: family + ".crash", Severity: finding.Error,
			Summary: "A request ended the server's process, or broke the connection.",
			Reason:  "One bad call from a model then takes away every tool.",
			Fix:     "Check the arguments before using them, and turn a handler's failure into a result with isError.",
		},
		Hang: finding.Rule{
			ID: family + ".hang", Severity: finding.Error,
			Summary: "A call got no reply within the test's timeout.",
			Reason:  "The model that made it waits until its host gives up.",
			Fix:     "Answer on every path, failures too. Raise timeout if the tool is only slow.",
		},
		Leak: finding.Rule{
			ID: family + ".leak", Severity: finding.Error,
			Summary: "A reply holds a credential.",
			Reason:  "Replies go to the model, to its provider and into logs.",
			Fix:     "Keep configuration, and the requests that the server makes itself, out of results and error messages.",
		},
		OutputSchema: finding.Rule{
			ID: family + ".output-schema", Severity: finding.Error,
			Summary: "A result does not fit the tool's outputSchema.",
			Reason:  "Clients that validate results turn it into an error.",
			Fix:     "Return structuredContent that fits on every path, or widen the schema.",
		},
		ErrorAsSuccess: finding.Rule{
			ID: family + ".error-as-success", Severity: finding.Warning,
			Summary: "A result reads as an error, but does not have isError.",
			Reason:  "Hosts and scripts treat it as a success.",
			Fix:     "Set isError: true where a call fails.",
		},
	}
}

// List returns the rules in the order of the manual.
func (r Rules) List() []finding.Rule {
	return []finding.Rule{r.UnknownName, r.ToolFails, r.Crash, r.Hang, r.Leak, r.OutputSchema, r.ErrorAsSuccess}
}

// Check lists what is wrong with an outcome, whatever the arguments were.
func (r Rules) Check(t *Tool, o *Outcome) []finding.Finding {
	var faults []finding.Finding
	add := func(rule finding.Rule, what string, details ...string) {
		faults = append(faults, t.Newf(rule, "%s", what).With(details...).WithStderr(o.Stderr))
	}
	switch {
	case o.Kind == Crashed:
		add(r.Crash, "crashed the server", o.Text)
	case o.Kind == Hung:
		add(r.Hang, "did not answer", o.Text)
	case len(o.SchemaErrors) > 0:
		add(r.OutputSchema, "returned a result that does not fit its outputSchema", o.SchemaErrors...)
	}
	if o.Leak != "" {
		add(r.Leak, "leaked "+o.Leak, "reply: "+o.Excerpt())
	}
	if o.LooksLikeError {
		add(r.ErrorAsSuccess, "seems to have returned an error without isError", "reply: "+o.Excerpt())
	}
	return faults
}
