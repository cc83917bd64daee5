package session

import (
	"maps"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// The requests that a Client answers.
const (
	ListRoots = "roots/list"
	Elicit    = "elicitation/create"
	Sample    = "sampling/createMessage"
)

// A Client is what we answer when the server asks. Only the capabilities that
// have an answer are declared.
type Client struct {
	// Roots are URIs. An empty list declares the capability, and nil does not.
	Roots []string
	// Elicitation and Sampling are used in order, and the last one repeats.
	Elicitation []map[string]any
	Sampling    []string
}

func (c Client) hasCapability() bool {
	return c.Roots != nil || len(c.Elicitation) > 0 || len(c.Sampling) > 0
}

// SetClient changes the answers, and starts each list of them again. A legacy
// server keeps the capabilities that it was told in the handshake.
func (s *Session) SetClient(client Client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.client = client
	clear(s.answersGiven)
}

// AnswersGiven counts the answers to one method since SetClient.
func (s *Session) AnswersGiven(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if method == ListRoots && s.askedForRoots && !s.Revision.Modern() {
		return max(s.answersGiven[method], 1)
	}
	return s.answersGiven[method]
}

func (s *Session) capabilities(r revision.Revision) map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	capabilities := map[string]any{}
	if s.client.Roots != nil {
		capabilities["roots"] = map[string]any{}
	}
	if len(s.client.Elicitation) > 0 {
		modes := map[string]any{}
		if r >= revision.V20251125 {
			modes["form"], modes["url"] = map[string]any{}, map[string]any{}
		}
		capabilities["elicitation"] = modes
	}
	if len(s.client.Sampling) > 0 {
		capabilities["sampling"] = map[string]any{}
	}
	return capabilities
}

// answerRequest notes a request of the server's, and answers it.
func (s *Session) answerRequest(request *wire.Message) (map[string]any, *wire.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked.add(request)
	answer := s.nextAnswer(request.Method())
	if answer == nil {
		return nil, &wire.Error{Code: wire.CodeNoMethod, Message: "The client did not declare support for " + request.Method()}
	}
	// To accept a URL only means that the user would open it. We never do.
	if request.Params()["mode"] == "url" {
		delete(answer, "content")
	}
	if task := jsonvalue.Get(request.Params(), "_meta", MetaRelatedTask); task != nil {
		answer["_meta"] = map[string]any{MetaRelatedTask: task}
	}
	return answer, nil
}

// nextAnswer returns a new map, or nil if the client has no answer. s.mu must be held.
func (s *Session) nextAnswer(method string) map[string]any {
	next := func(answers int) int {
		s.answersGiven[method]++
		return min(s.answersGiven[method], answers) - 1
	}
	switch c := s.client; {
	case method == "ping":
		return map[string]any{}
	case method == ListRoots && c.Roots != nil:
		next(1)
		s.askedForRoots = true
		roots := make([]any, len(c.Roots))
		for i, uri := range c.Roots {
			roots[i] = map[string]any{"uri": uri}
		}
		return map[string]any{"roots": roots}
	case method == Elicit && len(c.Elicitation) > 0:
		return maps.Clone(c.Elicitation[next(len(c.Elicitation))])
	case method == Sample && len(c.Sampling) > 0:
		content := map[string]any{"type": "text", "text": c.Sampling[next(len(c.Sampling))]}
		return map[string]any{"role": "assistant", "content": content, "model": "mcpspec", "stopReason": "endTurn"}
	default:
		return nil
	}
}

// answerInput answers a request that came within a reply.
func (s *Session) answerInput(request map[string]any) (map[string]any, error) {
	raw, _ := jsonvalue.Encode(request) // It came as JSON.
	m := &wire.Message{Raw: raw, Fields: request}
	answer, refusal := s.answerRequest(m)
	if refusal != nil {
		f := InputRule.Newf("Server asked for %s, and the test's client has no answer to that", printable.Clip(m.Method(), 100))
		return nil, &Failure{Finding: f.With(jsonvalue.Show(request["params"]))}
	}
	return answer, nil
}

// answerInputs answers the inputRequests of a modern result or task.
func (s *Session) answerInputs(requests map[string]any) (map[string]any, error) {
	responses := make(map[string]any, len(requests))
	for _, key := range jsonvalue.Keys(requests) {
		response, err := s.answerInput(jsonvalue.Object(requests, key))
		if err != nil {
			return nil, err
		}
		responses[key] = response
	}
	return responses, nil
}
