package mock

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/cassette"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// A call is one recorded request, with the further rounds and the polls that it led to.
type call struct {
	conversation int
	method       string
	params       map[string]any
	client       settings
	// answers[i] led from turns[i] to the turn after it.
	turns   []*turn
	answers []map[string]any
	// info is the server's name and version, if its reply had them.
	info map[string]any
	// state is the requestState that the call's next round will have.
	state any
	// asked has the keys of the questions that a task has put.
	asked []string
	// isFirst and isLast mark the ends of the conversation.
	isFirst, isLast bool
}

func (c *call) last() *turn { return c.turns[len(c.turns)-1] }

func unanswered() *turn {
	t := failed(wire.CodeInternal, "The reply to this request was not recorded: it was cancelled, or the recording ends before it")
	t.unanswered = true
	return t
}

// readCalls returns a conversation's calls in the order in which they began.
func readCalls(index int, conversation *cassette.Conversation) []*call {
	var calls, awaitingInput []*call
	var client settings
	tasks := map[string]*call{}
	for _, e := range withoutSessionRequests(conversation).Exchanges() {
		params := e.Params()
		if strings.HasPrefix(e.Method(), "tasks/") {
			if c := tasks[jsonvalue.String(params, "taskId")]; c != nil {
				c.followTask(e)
			}
			continue
		}
		if e.Method() == "initialize" {
			client = settings{revision: revision.Revision(jsonvalue.String(e.Response, "result", "protocolVersion")), declared: jsonvalue.Object(params, "capabilities")}
		} else if own := jsonvalue.Object(params, "_meta", session.MetaCapabilities); own != nil {
			client = settings{revision: revision.Latest, declared: own}
		}
		c := &call{conversation: index, client: client, method: e.Method(), params: significant(params), turns: []*turn{unanswered()}}
		if params["requestState"] == nil && params["inputResponses"] == nil {
			calls = append(calls, c)
		} else {
			i := slices.IndexFunc(awaitingInput, func(earlier *call) bool {
				return earlier.method == c.method && jsonvalue.Equal(earlier.state, params["requestState"]) && jsonvalue.Equal(earlier.params, c.params)
			})
			if i < 0 {
				continue
			}
			c = awaitingInput[i]
			awaitingInput = slices.Delete(awaitingInput, i, i+1)
			c.answer(jsonvalue.Object(params, "inputResponses"))
		}

		c.during(e.During)
		result := jsonvalue.Object(e.Response, "result")
		c.info = jsonvalue.Object(result, "_meta", session.MetaServerInfo)
		if c.method == "initialize" {
			c.info = jsonvalue.Object(result, "serverInfo")
		}
		if result["resultType"] == "input_required" {
			c.ask(jsonvalue.Object(result, "inputRequests"))
			c.state, awaitingInput = result["requestState"], append(awaitingInput, c)
		} else if id := taskID(e, result); id != "" {
			c.turns[0].task, tasks[id] = &recordedTask{id: id}, c
		} else {
			c.end(e.Response)
		}
		c.afterwards(e.After)
	}
	return calls
}

// markEnds marks a conversation's first and last use of the server. Any client
// may list or shake hands at any time, so those do not count.
func markEnds(calls []*call) []*call {
	uses := slices.DeleteFunc(slices.Clone(calls), func(c *call) bool {
		_, isList := listOf(c.method)
		return isList || capabilityOf(c.method) == "" || c.isLastResort()
	})
	if len(uses) > 0 {
		uses[0].isFirst, uses[len(uses)-1].isLast = true, true
	}
	return calls
}

func taskID(e *cassette.Exchange, result map[string]any) string {
	r := revision.Latest
	if e.Params()["task"] != nil {
		r = revision.V20251125
	}
	return jsonvalue.String(session.TaskIn(r, result), "taskId")
}

// withoutSessionRequests leaves out what the mock answers itself, so that the
// server's messages go with the request that caused them. A modern
// subscription becomes a resources/subscribe for each of its resources.
func withoutSessionRequests(conversation *cassette.Conversation) *cassette.Conversation {
	var entries []cassette.Entry
	for _, entry := range conversation.Entries {
		method := jsonvalue.String(entry.Message, "method")
		switch {
		case entry.From == cassette.Server:
		case method == session.ListenMethod:
			for _, uri := range jsonvalue.Strings(entry.Message, "params", "notifications", "resourceSubscriptions") {
				entries = append(entries,
					cassette.Entry{From: cassette.Client, Message: map[string]any{"id": uri, "method": "resources/subscribe", "params": map[string]any{"uri": uri}}},
					cassette.Entry{From: cassette.Server, Message: map[string]any{"id": uri, "result": map[string]any{}}})
			}
			continue
		case method == "tasks/list" || method != "resources/subscribe" && slices.Contains(legacyMethods, method):
			continue
		}
		entries = append(entries, entry)
	}
	return &cassette.Conversation{Entries: entries}
}

// readMessage returns a message of the server's without what tied it to its
// session, and whether it is one to repeat.
func readMessage(e *cassette.Exchange) (message, bool) {
	m := message{method: e.Method(), params: e.Params(), isRequest: !e.IsNotification()}
	if m.params != nil {
		m.params = withMeta(withMeta(with(m.params, "task", nil), session.MetaSubscription, nil), session.MetaRelatedTask, nil)
	}
	ofSession := m.method == session.Acknowledged || m.method == "notifications/cancelled" || strings.HasPrefix(strings.TrimPrefix(m.method, "notifications/"), "tasks")
	return m, !ofSession
}

func (c *call) during(messages []*cassette.Exchange) {
	for _, e := range messages {
		m, ok := readMessage(e)
		switch answer := e.Response["result"]; {
		case m.method == "tasks/result" && len(c.answers) > 0:
			// The client ran the last question as a task, and this is its real answer.
			for key := range c.answers[len(c.answers)-1] {
				c.answers[len(c.answers)-1][key] = answer
			}
		case !ok:
		case !m.isRequest || e.Response == nil && (question{message: m}).isOptional():
			c.last().before = append(c.last().before, m)
		default:
			key := "question" + strconv.Itoa(len(c.turns))
			c.last().questions = []question{{m, key}}
			if e.Response != nil {
				c.answer(map[string]any{key: answer})
			}
		}
	}
}

// afterwards adds what followed a reply. For a task that has not ended, that is still part of the call.
func (c *call) afterwards(messages []*cassette.Exchange) {
	if c.last().unanswered && c.turns[0].task != nil {
		c.during(messages)
		return
	}
	for _, e := range messages {
		if m, ok := readMessage(e); ok && m.method != "notifications/progress" {
			c.last().after = append(c.last().after, m)
		}
	}
}

// ask adds the questions of a modern result or task.
func (c *call) ask(requests map[string]any) {
	for _, key := range jsonvalue.Keys(requests) {
		if c.turns[0].task == nil || !slices.Contains(c.asked, key) {
			c.asked = append(c.asked, key)
			m := message{method: jsonvalue.String(requests, key, "method"), params: jsonvalue.Object(requests, key, "params")}
			c.last().questions = append(c.last().questions, question{m, key})
		}
	}
}

func (c *call) answer(answers map[string]any) {
	if len(c.last().questions) > 0 {
		c.turns, c.answers = append(c.turns, unanswered()), append(c.answers, answers)
	}
}

// end takes the result or the error from a response, or from a modern task.
func (c *call) end(response map[string]any) {
	t := c.last()
	if !t.unanswered || response["result"] == nil && response["error"] == nil {
		return
	}
	// A question that the server gave up on is not asked again.
	t.unanswered, t.questions, t.failure = false, nil, (&wire.Message{Fields: response}).Failure()
	t.result = withMeta(withMeta(jsonvalue.Object(response, "result"), session.MetaServerInfo, nil), session.MetaRelatedTask, nil)
	delete(t.result, "resultType")
}

func (c *call) followTask(e *cassette.Exchange) {
	if e.Method() == "tasks/update" {
		c.answer(jsonvalue.Object(e.Params(), "inputResponses"))
	}
	c.afterwards(e.During)
	switch state, task := jsonvalue.Object(e.Response, "result"), c.turns[0].task; {
	case e.Method() == "tasks/result":
		c.end(e.Response)
	case e.Method() != "tasks/get":
	case state["status"] == session.Working:
		if text := jsonvalue.String(state, "statusMessage"); len(c.turns) == 1 && !slices.Contains(task.working, text) {
			task.working = append(task.working, text)
		}
	default:
		c.ask(jsonvalue.Object(state, "inputRequests"))
		c.end(state)
	}
	c.afterwards(e.After)
}
