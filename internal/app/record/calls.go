package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// maxOpen bounds what is remembered of requests that have no end yet, and of tools.
const maxOpen = 10_000

var (
	noSuchTool     = lazy.Regexp(`(?i)\b(unknown|no such) tool\b|\btool\W+(\S+ )?(was |is )?not found`)
	aboutArguments = lazy.Regexp(`(?i)argument|param|propert|validation|-32602`)
)

// A call is a request that becomes a step, with its rounds of input and its task.
type call struct {
	sample.Step
	revision revision.Revision
	// sent counts the calls that had ended when it was made, whose results it could use.
	sent         int
	began, ended time.Time
	// size is that of its messages in bytes, and replySize that of the reply alone.
	size, replySize int
	isTask          bool
	answers         []answer
	// followsRoots means that the server asked for the roots unprompted, before this call.
	followsRoots bool

	taskID string
	// questions are the inputRequests of the last reply, and state its requestState.
	questions map[string]any
	state     any
	// awaitsRetry is set while the host owes the answers.
	awaitsRetry bool
}

// An answer is the result that the host gave to a request of the server's.
type answer struct {
	method string
	result map[string]any
}

type request struct {
	method string
	// call is nil unless the request belongs to one.
	call *call
}

// calls follows one conversation, and tells when a call has ended.
type calls struct {
	tools    map[string]catalog.Item
	revision revision.Revision
	// ended counts the calls that have ended, and asked the questions that calls have brought about.
	ended, asked int
	// open has the calls in the order in which they were made.
	open []*call
	// requests has the host's by their ids, and questions the server's.
	requests, questions map[string]request
	// roots is an answer that was given outside any call.
	roots *answer
}

func (c *calls) isOverloaded() bool {
	return len(c.open)+len(c.requests)+len(c.questions)+c.asked > maxOpen
}

// see returns the call that a message ends, or nil.
func (c *calls) see(fromClient bool, m *wire.Message, now time.Time) *call {
	if c.requests == nil {
		c.requests, c.questions = map[string]request{}, map[string]request{}
	}
	id := cassette.IDKey(m.Fields["id"])
	switch {
	case fromClient && m.IsRequest():
		c.requests[id] = request{m.Method(), c.callOf(m, now)}
	case fromClient && m.Method() == "notifications/cancelled":
		id = cassette.IDKey(m.Params()["requestId"])
		// A task outlives a request about it.
		if cancelled := c.requests[id].call; cancelled != nil && cancelled.taskID == "" {
			c.drop(cancelled)
		}
		delete(c.requests, id)
	case m.IsRequest():
		c.questions[id] = request{m.Method(), c.asker(m)}
	case !m.IsResponse():
	case fromClient:
		question := c.questions[id]
		delete(c.questions, id)
		given := answer{question.method, m.Result()}
		if question.call != nil {
			c.asked++
			question.call.answers = append(question.call.answers, given)
		} else if question.method == session.ListRoots {
			c.roots = &given
		}
	default:
		asked, ok := c.requests[id]
		delete(c.requests, id)
		if ok {
			return c.reply(asked, m, now)
		}
	}
	return nil
}

func (c *calls) drop(ended *call) {
	c.open = slices.DeleteFunc(c.open, func(other *call) bool { return other == ended })
}

func (c *calls) find(matches func(*call) bool) *call {
	for _, open := range slices.Backward(c.open) {
		if matches(open) {
			return open
		}
	}
	return nil
}

// callOf returns the call that a request of the host's starts or goes on with.
func (c *calls) callOf(m *wire.Message, now time.Time) *call {
	params := m.Params()
	target, isNamed := wire.NameOf(m.Method(), params)
	if !isNamed && m.Method() != "tasks/result" {
		return nil
	}
	var found *call
	if id := jsonvalue.String(params, "taskId"); id != "" {
		found = c.find(func(open *call) bool { return open.taskID == id })
	} else if params["inputResponses"] != nil || params["requestState"] != nil {
		found = c.find(func(open *call) bool {
			return open.awaitsRetry && open.Target == target && jsonvalue.Equal(open.state, params["requestState"]) && jsonvalue.Equal(open.Arguments, jsonvalue.Object(params, "arguments"))
		})
	} else if target != "" {
		found = &call{Step: sample.Step{Method: m.Method(), Target: target, Arguments: jsonvalue.Object(params, "arguments")}}
		found.revision, found.sent, found.began, found.size = cmp.Or(m.Version(), c.revision), c.ended, now, len(m.Raw)
		c.open = append(c.open, found)
	}
	if found == nil {
		return nil
	}
	found.awaitsRetry = false
	responses := jsonvalue.Object(params, "inputResponses")
	for _, key := range jsonvalue.Keys(responses) {
		found.answers = append(found.answers, answer{jsonvalue.String(found.questions, key, "method"), jsonvalue.Object(responses, key)})
	}
	return found
}

// asker returns the call that a request of the server's is about. Unless it
// names a task, nothing says which of several that is, so it is taken to be the latest.
func (c *calls) asker(m *wire.Message) *call {
	task := jsonvalue.String(m.Params(), "_meta", session.MetaRelatedTask, "taskId")
	return c.find(func(open *call) bool { return task == "" || open.taskID == task })
}

func (c *calls) reply(asked request, m *wire.Message, now time.Time) *call {
	result, open := m.Result(), asked.call
	switch asked.method {
	case "initialize":
		c.revision = revision.Revision(jsonvalue.String(result, "protocolVersion"))
	case "tools/list":
		for _, tool := range jsonvalue.Array(result, "tools") {
			if len(c.tools) < maxOpen {
				c.tools[jsonvalue.String(tool, "name")] = catalog.Item{"inputSchema": jsonvalue.Get(tool, "inputSchema")}
			}
		}
	}
	if open == nil || !slices.Contains(c.open, open) {
		return nil
	}
	reply := m.Fields
	switch task := session.TaskIn(open.revision, result); {
	case asked.method == "tasks/cancel" && result != nil, asked.method == "tasks/get" && result["status"] == session.Cancelled, isAboutTheHost(m.Failure()):
		c.drop(open)
		return nil
	case asked.method == "tasks/get" && open.revision.Modern() && session.IsFinal(jsonvalue.String(result, "status")):
		reply = map[string]any{"result": result["result"], "error": result["error"]}
	case asked.method != "tasks/result" && open.taskID != "":
		if questions := jsonvalue.Object(result, "inputRequests"); questions != nil {
			open.questions = questions
		}
		return nil
	case task != nil && open.taskID == "":
		open.taskID, open.isTask, open.questions = jsonvalue.String(task, "taskId"), true, jsonvalue.Object(task, "inputRequests")
		return nil
	case result["resultType"] == session.InputRequired:
		open.awaitsRetry, open.state, open.questions = true, result["requestState"], jsonvalue.Object(result, "inputRequests")
		return nil
	}
	c.drop(open)
	c.ended++
	open.Replies, open.ended, open.replySize = []map[string]any{reply}, now, len(m.Raw)
	if open.Method == sample.CallTool {
		open.Tool = c.tools[open.Target]
		open.IsUnlisted = open.Tool == nil && sample.IsError(reply) && noSuchTool().Match(m.Raw)
		// With no schema to go by, an unknown argument may be what was refused.
		if open.Tool == nil && !open.IsUnlisted && sample.IsError(reply) && aboutArguments().Match(m.Raw) {
			open.Tool = catalog.Item{}
		}
	}
	if c.roots != nil {
		open.answers, open.followsRoots = append([]answer{*c.roots}, open.answers...), true
		c.roots = nil
	}
	return open
}

// isAboutTheHost reports whether an error refuses the way in which the host asked, as a test asks in its own.
func isAboutTheHost(failure *wire.Error) bool {
	return failure != nil && slices.Contains([]int{wire.CodeHeaderMismatch, wire.CodeMissingCapability, wire.CodeUnsupportedVersion, wire.CodeURLRequired}, failure.Code)
}
