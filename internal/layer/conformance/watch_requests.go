package conformance

import (
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
)

var (
	requestID = &rule{
		id: "protocol.request-id", severity: must, page: "basic/index", revisions: legacy,
		summary: "The server uses one id for two requests of its own in a session.",
		reason:  "It may then take the answer to one for the answer to the other.",
		fix:     "Count the ids up, and send each request on one stream only.",
	}
	unknownReference = &rule{
		id: "protocol.unknown-reference", severity: must, page: "basic/patterns/cancellation",
		summary: "The server cancels a request that it did not make, or says that an elicitation is complete that it did not start. From 2026-07-28 it may cancel only a subscription.",
		reason:  "The client drops the wrong request, or waits for the right one for ever.",
		fix:     "To give up on a client's request, answer it with an error. Use the id that the request or elicitation had.",
	}
	samplingTools = &rule{
		id: "protocol.sampling-tools", severity: must, page: "client/sampling", revisions: span{first: revision.V20251125},
		summary: "A sampling request has tools that the client did not declare support for, or tool uses and results that do not pair up.",
		reason:  "Clients and model APIs refuse it.",
		fix:     "Look for sampling.tools first. Follow each message that uses tools with one that holds their results and nothing else.",
	}
)

// checkIDs checks the ids that a request or notification of the server's uses or refers to.
func (w *Watcher) checkIDs(o observation) {
	m := o.Received
	switch id := m.Fields["id"]; {
	case id != nil:
		// A stateless server starts afresh with each request.
		if (w.transport != session.HTTP || w.sessionID != "") && o.applies(requestID) && w.requests.has(id) {
			o.fail(requestID, "Server used the id of an earlier request of its own again")
		}
		w.requests.add(id)
	case m.Method() == "notifications/cancelled" && o.applies(unknownReference):
		cancelled := m.Params()["requestId"]
		if o.revision.Modern() && w.listens.lacks(cancelled) {
			o.fail(unknownReference, "Server cancelled something other than a subscription")
		} else if !o.revision.Modern() && w.requests.lacks(cancelled) {
			o.fail(unknownReference, "Server cancelled a request that it had not made")
		}
	case m.Method() == "notifications/elicitation/complete" && o.revision == revision.V20251125:
		if w.elicitations.lacks(m.Params()["elicitationId"]) {
			o.fail(unknownReference, "Server completed an elicitation that it had not started")
		}
	}
}

// checkSampling checks the use of tools in a sampling request.
func (o observation) checkSampling(params, declared map[string]any) {
	if !o.applies(samplingTools) {
		return
	}
	if len(jsonvalue.Array(params, "tools")) > 0 && declared["sampling"] != nil && jsonvalue.Get(declared, "sampling", "tools") == nil {
		o.fail(samplingTools, "Server asked for sampling with tools, though the client did not declare sampling.tools")
	}
	var awaited []string
	for i, message := range jsonvalue.Array(params, "messages") {
		blocks := jsonvalue.Array(message, "content")
		if blocks == nil {
			blocks = []any{jsonvalue.Get(message, "content")}
		}
		results := blockIDs(blocks, "tool_result", "toolUseId")
		switch where := "in " + jsonvalue.IndexPath("messages", i); {
		case len(results) > 0 && len(results) < len(blocks):
			o.fail(samplingTools, "A sampling message mixes tool results with other content", where)
		case !slices.Equal(results, awaited):
			o.fail(samplingTools, "The tool results of a sampling message are not those of the tool uses before it", where)
		}
		awaited = blockIDs(blocks, "tool_use", "id")
	}
}

// blockIDs returns the sorted ids of the blocks of one type.
func blockIDs(blocks []any, blockType, key string) (ids []string) {
	for _, block := range blocks {
		if jsonvalue.String(block, "type") == blockType {
			ids = append(ids, jsonvalue.String(block, key))
		}
	}
	slices.Sort(ids)
	return ids
}
