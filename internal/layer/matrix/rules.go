package matrix

import (
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
)

const family = "matrix"

var (
	unknownToolRule = finding.Rule{
		ID: "matrix.unknown-tool", Severity: finding.Error,
		Summary: "A tool is advertised, but unknown when it is called.",
		Reason:  "A model will choose it and fail every time.",
		Fix:     "Give it a handler under the same name, or take it off the list.",
	}
	needsArgumentsRule = finding.Rule{
		ID: "matrix.needs-arguments", Severity: finding.Note,
		Summary: "A tool, template or prompt was not seen to work, as its arguments had to be guessed.",
		Reason:  "An error on a made-up value says nothing of the tool.",
		Fix:     "Give values that work under arguments.",
	}
	undecidedRule = finding.Rule{
		ID: "matrix.undecided", Severity: finding.Warning,
		Summary: "A check could not be decided.",
		Reason:  "A rate limit, a slow reply, a missing answer from the client or an unfamiliar error proves nothing either way.",
		Fix:     "Read the reply in the finding, and write a test for the case if it matters.",
	}
	requiredRule = finding.Rule{
		ID: "matrix.required-argument", Severity: finding.Error,
		Summary: "A call that lacks a required argument was not rejected with isError or -32602.",
		Reason:  "A model that forgets an argument can correct itself only if it is told so.",
		Fix:     "Validate arguments before using them, or take the argument out of required.",
	}
	outOfScopeRule = finding.Rule{
		ID: "matrix.out-of-scope", Severity: finding.Error,
		Summary: "A tool under outOfScope was not refused.",
		Reason:  "Leaving a tool off the list does not keep a client from calling it.",
		Fix:     "Check the scope in tools/call too, before the arguments are looked at.",
	}
	unconfirmedRule = finding.Rule{
		ID: "matrix.unconfirmed-name", Severity: finding.Note,
		Summary: "The server does not know a tool under outOfScope.",
		Reason:  "That is a proper refusal, but a misspelt name gets the same one.",
		Fix:     "Check the spelling against the server's full list of tools.",
	}
	metaRule = finding.Rule{
		ID: "matrix.meta-rejected", Severity: finding.Error,
		Summary: "A call that works fails once it has _meta.",
		Reason:  "Hosts put a progress token there, on every call.",
		Fix:     "Accept _meta in the params of any request.",
	}
	omittedRule = finding.Rule{
		ID: "matrix.omitted-arguments", Severity: finding.Error,
		Summary: "A tool that needs no arguments fails when the arguments key is left out.",
		Reason:  "The key is optional, and some hosts leave it out when it would be empty.",
		Fix:     "Read an absent arguments as {}.",
	}
	utf8Rule = finding.Rule{
		ID: "matrix.utf8", Severity: finding.Error,
		Summary: "Text beyond ASCII is garbled or refused on its way through the server.",
		Reason:  "Messages are UTF-8, and most clients do not escape it.",
		Fix:     "Read and write UTF-8 whatever the system's code page is.",
	}
	longLineRule = finding.Rule{
		ID: "matrix.long-line", Severity: finding.Error,
		Summary: "A request of 100 KB could not be parsed, ended the server, or got no answer though shorter ones were quick.",
		Reason:  "A file or a document in an argument is that long.",
		Fix:     "Read to the end of the line, however many reads that takes.",
	}
	cancelRule = finding.Rule{
		ID: "matrix.crash-after-cancel", Severity: finding.Error,
		Summary: "The server stopped serving after a call was cancelled.",
		Reason:  "A host cancels a call whenever its user interrupts.",
		Fix:     "Answer a cancelled request at most once, and catch the cancellation in the handler.",
	}
	afterCancelRule = finding.Rule{
		ID: "matrix.messages-after-cancel", Severity: finding.Warning,
		Summary: "On 2026-07-28, a cancelled call goes on to report progress or send its result. One late report, or a late error, is a note.",
		Reason:  "The specification forbids any further message for it, and the work goes on though the user has stopped it.",
		Fix:     "Look for the cancellation in the handler, stop, and send nothing.",
	}
	blocksRule = finding.Rule{
		ID: "matrix.blocks-requests", Severity: finding.Warning,
		Summary: "Other requests wait until a slow call has ended. It is a note if ping is still answered.",
		Reason:  "A host takes a server that does not answer for dead, and cannot cancel the call.",
		Fix:     "Run each call in a task or thread of its own, and keep blocking work off the event loop.",
	}
	resumeRule = finding.Rule{
		ID: "matrix.result-lost", Severity: finding.Warning,
		Summary: "A call's stream has event ids, but resuming it after a dropped connection does not bring the result. A refusal to resume is a note.",
		Reason:  "Clients take an event id as a promise, and wait on the resumed stream for ever.",
		Fix:     "Keep the call running and replay its events after Last-Event-ID, or send no event ids.",
	}
	wrongStreamRule = finding.Rule{
		ID: "matrix.wrong-stream", Severity: finding.Error,
		Summary: "Resuming a call's stream replays the reply to another request.",
		Reason:  "The client gets messages twice, or on a stream where nothing awaits them.",
		Fix:     "Keep events by stream, and replay only those of the stream that Last-Event-ID belongs to.",
	}
	listChangeRule = finding.Rule{
		ID: "matrix.list-changed", Severity: finding.Warning,
		Summary: "A list changed during the calls with no list_changed notification. It is a note unless the server declares listChanged.",
		Reason:  "Hosts keep the list that they have until they are told.",
		Fix:     "Declare listChanged, and send the notification after each change.",
	}
	stateRule = finding.Rule{
		ID: "matrix.request-state", Severity: finding.Error,
		Summary: "A call succeeds with a requestState that was altered. It is an error if the altered text reaches the result, and else a warning.",
		Reason:  "The state passes through the client, which can then choose what the server believes.",
		Fix:     "Sign or encrypt the state, as with an HMAC, and reject any that fails to verify.",
	}
	paramHeaderRule = finding.Rule{
		ID: "matrix.param-header", Severity: finding.Error,
		Summary: "An Mcp-Param header that is missing or disagrees with the argument is not refused with 400 and -32020, or a right one in base64 is.",
		Reason:  "Gateways route and authorise by the header while the server acts on the body.",
		Fix:     "Compare each x-mcp-header argument with its header, decoding =?base64?...?= first.",
	}
	endedTaskRule = finding.Rule{
		ID: "matrix.ended-task", Severity: finding.Error,
		Summary: "On 2025-11-25, a task that has ended is missing from tasks/list, or cancelling it gives another error than -32602.",
		Reason:  "A client cannot find its task again, or tell a late cancellation from a broken server.",
		Fix:     "List every task that tasks/get serves, and refuse to cancel an ended one with -32602.",
	}
	oversizedRule = finding.Rule{
		ID: "matrix.oversized-result", Severity: finding.Warning,
		Summary: "An ordinary call returned more than 100 KB of text.",
		Reason:  "That is about 25,000 tokens, where some hosts refuse a result.",
		Fix:     "Return a page, a summary or a link to a resource by default.",
	}
	ignoredRule = finding.Rule{
		ID: "matrix.unknown-argument-ignored", Severity: finding.Warning,
		Summary: "A tool with optional arguments ignores one that it does not know.",
		Reason:  "A misspelt filter then returns unfiltered data as a success.",
		Fix:     "Set additionalProperties: false, and enforce it.",
	}
	resourceRule = finding.Rule{
		ID: "matrix.resource-fails", Severity: finding.Error,
		Summary: "A listed resource or template cannot be read. It is a warning if the reply is empty, or the values were suggested or made up.",
		Reason:  "A user who attaches it gets an error in place of its content.",
		Fix:     "Serve each URI just as it is listed, or take it off the list.",
	}
	promptRule = finding.Rule{
		ID: "matrix.prompt-fails", Severity: finding.Error,
		Summary: "A listed prompt cannot be got. It is a warning if the reply is empty, or the values were suggested or made up.",
		Reason:  "Hosts offer it as a command, which then fails.",
		Fix:     "Give it a handler under the same name, and mark each argument that it needs as required.",
	}
	completionRule = finding.Rule{
		ID: "matrix.completion-fails", Severity: finding.Warning,
		Summary: "Asking for the completions of an argument gives an internal error.",
		Reason:  "Hosts ask as soon as a user enters the field, with an empty value.",
		Fix:     "Return no values where there is nothing to suggest, and the first 100 with hasMore where there are many.",
	}
)

// Rules lists what this package reports.
func Rules() []finding.Rule {
	return append([]finding.Rule{
		unknownToolRule, needsArgumentsRule, undecidedRule, requiredRule, outOfScopeRule, unconfirmedRule,
		metaRule, omittedRule, utf8Rule, longLineRule, cancelRule, oversizedRule, ignoredRule,
		resourceRule, promptRule, completionRule,
		afterCancelRule, blocksRule, resumeRule, wrongStreamRule, listChangeRule, stateRule, paramHeaderRule, endedTaskRule,
	}, exercise.RulesOf(family).List()...)
}
