package step

import "github.com/mcpspec/mcpspec/internal/finding"

func rule(id, summary, reason, fix string) finding.Rule {
	return finding.Rule{ID: id, Severity: finding.Error, Summary: summary, Reason: reason, Fix: fix}
}

func fixed(r finding.Rule) finding.Rule {
	r.Fixed = true
	return r
}

// The ways in which a step can fail.
var (
	missingRule = rule("mcp.tools.contains", "A tool that the test expects or calls is not advertised.",
		"A model can use only the tools that tools/list shows.", "Restore the tool, or correct its name in the spec.")
	forbiddenRule = rule("mcp.tools.forbidden", "A tool that the test forbids is advertised.",
		"A model may call any tool that it is shown.", "Remove the tool from this server or profile.")
	argumentRule = rule("mcp.tool.arguments", "A step passes an argument that the tool's schema does not have or, under `validate --contract`, does not accept.",
		"Many servers drop an unknown argument silently, so a misspelt filter would still pass.",
		"Correct the name, or set allowUnknownArguments: true on the step.")
	toolErrorRule = rule("mcp.tool.isError", "A tool returned isError or a JSON-RPC error, and the step expects none.",
		"The call did not do its work.", "Read the error in the finding. If it is meant, say so with error.")
	requestErrorRule = rule("mcp.request.error", "A resource, prompt or request step got a JSON-RPC error, and expects none.",
		"The request did not do its work.", "Read the error in the finding. If it is meant, say so with error.")
	latencyRule = rule("maxLatencyMillis", "A test or step took longer than its maxLatency.",
		"A model and its user wait for every call.", "Make the server faster, or raise maxLatency.")
	expectedErrorRule = rule("result.error", "A step that expects an error succeeded, or failed in another way.",
		"A server that accepts bad input, or fails inside, has not rejected it properly.",
		"Compare the error in the finding with the step's. An outage, a rate limit, a missing sign-in, an unknown method or -32603 is accepted only when the step names it.")
	waitRule = rule("wait", "A notification that a step waits for did not come in time.",
		"A client that relies on it keeps showing what is out of date.", "Send it, or check that the test subscribes first. Raise wait.for if it is only slow.")
	unusedRule = rule("client.unused", "An answer under a test's own client was never asked for.",
		"The confirmation, or the other question that the test is about, did not happen.",
		"Make the server ask. If the answer is there only in case it does, move client to defaults.")
	execRule = fixed(rule("exec", "The command of a step could not be started, or did not run to its end.",
		"What it was to do or check did not happen.", "Install the program or correct its path. Raise timeout if it is only slow."))
	exitRule = rule("exec.exit", "The command of a step exited with a status other than 0, and the step expects no error.",
		"The command did not do its work.", "Read its output in the finding. If the status is meant, say so with error.")
	assertRule = rule("assert", "An assertion is false, or could not be evaluated.",
		"The spec says that it must hold.", "Read the value of each operand in the finding.")
	captureRule = fixed(rule("capture", "A capture could not be evaluated.",
		"Later steps depend on its value.", "Correct the expression; write ?. for a field that may be absent."))
	variableRule = fixed(rule("variable", "An expression between << and >> could not be evaluated.",
		"The request or sample cannot be built without it.", "Correct the expression, or give it a default with ??."))
	// SetupRule is a test that a failed setup kept from running.
	SetupRule = fixed(rule("setup", "The suite's setup failed, so the test was not run.",
		"A test proves nothing against a server that is not set up.", "Read the finding that follows it."))
	// CleanupRule is a suite's cleanup that could not be tried.
	CleanupRule = finding.Rule{
		ID: "cleanup", Severity: finding.Warning,
		Summary: "The suite's cleanup could not run, or its temporary folder could not be deleted.",
		Reason:  "What setup made may have been left behind.",
		Fix:     "Remove it by hand, and fix the failure that ended the server.",
	}
)

// Rules lists the ways in which a step can fail.
func Rules() []finding.Rule {
	rules := []finding.Rule{
		missingRule, forbiddenRule, argumentRule, toolErrorRule, requestErrorRule, latencyRule,
		assertRule, captureRule, variableRule, SetupRule, CleanupRule, expectedErrorRule, waitRule, unusedRule, execRule, exitRule,
		missingResourceRule, missingPromptRule,
	}
	for _, check := range sampleChecks {
		rules = append(rules, check.rule())
	}
	return rules
}
