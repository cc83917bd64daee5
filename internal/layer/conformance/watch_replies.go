package conformance

import (
	"encoding/json"
	"fmt"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/conformance/shape"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

var (
	messageShape = &rule{
		id: "protocol.message-shape", severity: must, page: "schema",
		summary: "A message lacks a required field, or has one of the wrong type.",
		reason:  "Clients that validate reject the whole message, such as every tool for the sake of one.",
		fix:     "Correct the field that the finding names. Leave an optional field out instead of sending null.",
	}
	initializeResult = &rule{
		id: "protocol.initialize-result", severity: must, page: "basic/lifecycle", revisions: legacy,
		summary: "The result of initialize lacks its protocolVersion, capabilities or serverInfo, or has them in another form.",
		reason:  "Clients refuse to go on without them.",
		fix:     "Return all three, with a name and a version in serverInfo.",
	}
	resultType = &rule{
		id: "protocol.result-type", severity: must, page: "basic/index", revisions: modern,
		summary: "A result has no resultType, or an unknown one.",
		reason:  "It is how a client tells a finished result from a request for input.",
		fix:     `Add "resultType": "complete" to every finished result.`,
	}
	serverInfo = &rule{
		id: "protocol.server-info", severity: should, page: "basic/index", revisions: modern,
		summary: "A result's _meta does not say which server it is from.",
		reason:  "With no handshake, a client has nowhere else to learn it.",
		fix:     "Put io.modelcontextprotocol/serverInfo in the _meta of every result.",
	}
	reservedCodes = &rule{
		id: "protocol.reserved-codes", severity: must, page: "basic/index", revisions: modern,
		summary: "An error has the code -32002, an undefined one from -32023 to -32099, or -32021 without the capabilities that it needs.",
		reason:  "The specification has retired the first and keeps the others for itself.",
		fix:     "Use -32602 for a missing resource, and codes outside -32768 to -32000 for your own errors.",
	}
	inputRequiredValid = &rule{
		id: "protocol.input-required-valid", severity: must, page: "basic/patterns/mrtr", revisions: modern,
		summary: "An input_required result is empty, answers a method that cannot have one, or asks for what the client did not declare.",
		reason:  "The client cannot carry on from it.",
		fix:     "Ask only in tools/call, prompts/get and resources/read, and only for the request's clientCapabilities.",
	}
	inputSchemaObject = &rule{
		id: "protocol.input-schema-object", severity: must, page: "schema",
		summary: `A tool has no inputSchema, or its root type is not "object".`,
		reason:  "Clients that validate then reject the whole tool list.",
		fix:     `Give every tool an inputSchema, {"type": "object"} if it takes nothing.`,
	}
)

func (w *Watcher) checkReply(o observation) {
	method, result := o.Request.Method, o.Received.Result()
	if w.probing {
		// These rules pass if the server sends nothing.
		o.applies(noServerRequests)
		o.applies(noUnaskedLogs)
		o.applies(clientCapsRespected)
	}
	// A task goes on, and may report progress, after its request is answered.
	isTask := session.TaskIn(o.revision, result) != nil
	if !isTask && o.Match != wire.Late {
		w.progress.finish(jsonvalue.Get(o.Request.Params, "_meta", "progressToken"), o.Stream)
	}
	o.checkReservedCode()
	if isTask {
		w.checkTaskCreated(o, result)
		return
	}
	o.checkURLsRequired()
	if result == nil || o.revision == "" {
		return
	}

	owner := messageShape
	switch method {
	case "initialize":
		owner = initializeResult
	case session.Discover:
		owner = discover
	}
	o.checkShape(owner, shape.Result(o.revision, method, result))
	if o.revision.Modern() && !o.checkModernResult(result) {
		return
	}
	switch method {
	case "tools/list":
		w.recordTools(o, catalog.Items(jsonvalue.Array(result, "tools")))
	case "tools/call":
		w.checkRanWithoutTask(o, result)
		w.checkToolResult(o, result)
	case "tasks/get", "tasks/cancel", "tasks/list", "tasks/result":
		w.checkTaskReply(o, result)
	case "resources/read":
		o.checkBinary("result.contents", jsonvalue.Array(result, "contents"))
	case "prompts/get":
		o.checkBinary("result.messages", jsonvalue.Array(result, "messages"), "content")
	}
}

func (o observation) checkReservedCode() {
	const firstUndefined, lastReserved = -32023, -32099
	failure := o.Received.Failure()
	if failure == nil || !o.applies(reservedCodes) {
		return
	}
	switch code := failure.Code; {
	case code == wire.CodeNoResource, code <= firstUndefined && code >= lastReserved:
		o.fail(reservedCodes, fmt.Sprintf("Server answered %s with the reserved error code %d", o.Request.Method, code))
	case code == wire.CodeMissingCapability && jsonvalue.Object(failure.Data, "requiredCapabilities") == nil:
		o.fail(reservedCodes, "Server answered "+o.Request.Method+" with -32021, but without data.requiredCapabilities")
	}
}

func (w *Watcher) checkToolResult(o observation, result map[string]any) {
	w.checkStructured(o, result)
	o.checkBinary("result.content", jsonvalue.Array(result, "content"))
}

func (o observation) checkShape(owner *rule, problems []shape.Problem) {
	o.applies(owner)
	if len(problems) == 0 {
		return
	}
	severity := should
	evidence := make([]string, len(problems))
	for i, problem := range problems {
		evidence[i] = problem.String()
		if !problem.Mild {
			severity = must
		}
	}
	o.report(owner, severity, o.subject()+" does not fit the protocol's schema", evidence...)
}

// checkModernResult reports whether the result is a finished one.
func (o observation) checkModernResult(result map[string]any) bool {
	if o.applies(serverInfo) && jsonvalue.Get(result, "_meta", session.MetaServerInfo) == nil {
		o.fail(serverInfo, "A result's _meta has no "+session.MetaServerInfo)
	}
	o.applies(resultType)
	switch result["resultType"] {
	case "input_required":
		o.checkInputRequired(result)
		return false
	case "complete":
	default:
		o.fail(resultType, "A result has no known resultType", "resultType: want complete or input_required, got "+showField(result, "resultType"))
	}
	o.checkCacheHints(result)
	return true
}

func (o observation) checkInputRequired(result map[string]any) {
	o.applies(inputRequiredValid)
	if method := o.Request.Method; method != "tools/call" && method != "prompts/get" && method != "resources/read" {
		o.fail(inputRequiredValid, "Server answered "+method+" with input_required")
	}
	requests := jsonvalue.Object(result, "inputRequests")
	if requests == nil && result["requestState"] == nil {
		o.fail(inputRequiredValid, "An input_required result has neither inputRequests nor requestState")
	}
	o.checkInputRequests(requests)
}

func (o observation) checkInputRequests(requests map[string]any) {
	declared := jsonvalue.Object(o.Request.Params, "_meta", session.MetaCapabilities)
	for _, key := range jsonvalue.Keys(requests) {
		method, params := jsonvalue.String(requests, key, "method"), jsonvalue.Object(requests, key, "params")
		switch method {
		case session.Elicit:
			o.checkElicitation(params)
		case session.Sample:
			o.checkSampling(params, declared)
		}
		if capability := capabilityFor[method]; capability != "" && declared[capability] == nil {
			o.fail(inputRequiredValid, "Server asked for "+capability+", which the client did not declare")
		}
	}
}

// capabilityFor is what a client must have declared to be sent each request.
var capabilityFor = map[string]string{session.ListRoots: "roots", session.Sample: "sampling", session.Elicit: "elicitation"}

func (o observation) checkCacheHints(result map[string]any) {
	switch o.Request.Method {
	case session.Discover, "tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read":
	default:
		return
	}
	o.applies(cacheHints)
	var problems []string
	if ttl := result["ttlMs"]; !jsonvalue.IsInteger(ttl) || jsonvalue.CompareNumbers(ttl.(json.Number), "0") < 0 {
		problems = append(problems, "result.ttlMs: want an integer, 0 or more, got "+showField(result, "ttlMs"))
	}
	if scope := result["cacheScope"]; scope != "public" && scope != "private" {
		problems = append(problems, "result.cacheScope: want public or private, got "+showField(result, "cacheScope"))
	}
	if len(problems) > 0 {
		o.fail(cacheHints, o.subject()+" has no valid cache hints", problems...)
	}
}

func (w *Watcher) recordTools(o observation, tools []catalog.Item) {
	for _, tool := range tools {
		w.tools[tool.Name()] = &listedTool{schema: tool["outputSchema"], taskSupport: tool.Text("execution", "taskSupport")}
		if o.applies(inputSchemaObject) && tool != nil && tool.Text("inputSchema", "type") != "object" {
			about := o
			about.Received, about.tool = nil, tool.Name()
			about.fail(inputSchemaObject, `The inputSchema of tool `+tool.Name()+` is not of type "object"`, "inputSchema: "+showField(tool, "inputSchema"))
		}
	}
}
