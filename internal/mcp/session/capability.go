package session

import (
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// exampleAnswers show how a test declares each capability that it can.
var exampleAnswers = map[string]string{
	"elicitation": "elicitation: {action: accept}",
	"sampling":    "sampling: {text: ...}",
	"roots":       "roots: [file:///...]",
}

// MissingCapability explains an error that refuses a request because our client
// lacks a capability. It returns nil for any other error, and for one that
// asks only for what we did declare.
func (s *Session) MissingCapability(request string, refusal *wire.Error) error {
	if s.undeclared(refusal) == "" {
		return nil
	}
	return &Failure{Finding: s.capabilityFinding(request, refusal), Cause: refusal}
}

func (s *Session) capabilityFinding(request string, refusal *wire.Error) finding.Finding {
	f := CapabilityRule.Newf("%s needs %s, which the test's client does not declare", request, s.undeclared(refusal))
	declared := s.capabilities(s.Revision)
	for _, name := range jsonvalue.Keys(requiredCapabilities(refusal)) {
		if example := exampleAnswers[name]; example != "" && declared[name] == nil {
			f = f.With("to declare it, give the test client: {" + example + "}")
		}
	}
	return f.With(refusal.Error())
}

// undeclared names the capabilities that a -32021 asks for and we did not declare.
func (s *Session) undeclared(refusal *wire.Error) string {
	if refusal == nil || refusal.Code != wire.CodeMissingCapability || !s.Revision.Modern() {
		return ""
	}
	required := requiredCapabilities(refusal)
	if len(required) == 0 {
		return "a capability that the server does not name"
	}
	declared := s.capabilities(s.Revision)
	var names []string
	for _, name := range jsonvalue.Keys(required) {
		parts := jsonvalue.Keys(jsonvalue.Object(required, name))
		if len(parts) == 0 && declared[name] == nil {
			names = append(names, name)
		}
		for _, part := range parts {
			if jsonvalue.Get(declared, name, part) == nil {
				names = append(names, name+"."+part)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "the capability " + printable.Clip(strings.Join(names, " and "), 200)
}

func requiredCapabilities(refusal *wire.Error) map[string]any {
	return jsonvalue.Object(refusal.Data, "requiredCapabilities")
}
