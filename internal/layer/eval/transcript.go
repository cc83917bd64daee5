package eval

import (
	"cmp"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/llm"
)

// A run is one conversation. It and its parts are stored in recordings.
type run struct {
	// Phrasing counts from 1.
	Phrasing int `json:"phrasing"`
	// Variables are those that would have another value next time.
	Variables map[string]any `json:"variables,omitempty"`
	Turns     []*turn        `json:"turns"`
	// After holds the errors of the after steps.
	After []afterFailure `json:"after,omitempty"`
	// Leftovers are what a write case made and could not remove.
	Leftovers []string `json:"leftovers,omitempty"`

	// mask is set if the run was read from a recording that does not name its secrets.
	mask func(string) string
}

// A turn is a prompt and all that the model did about it.
type turn struct {
	Prompt  string   `json:"prompt"`
	Replies []*reply `json:"replies"`
	// Unfinished names the limit that ended it before an answer.
	Unfinished string     `json:"unfinished,omitempty"`
	Judgement  *judgement `json:"judgement,omitempty"`
}

// A reply is one message of the model's.
type reply struct {
	Text  string   `json:"text,omitempty"`
	Calls []*call  `json:"calls,omitempty"`
	Stop  llm.Stop `json:"stop"`
	// CutAt is the limit of ours at which the reply ended, if it did.
	CutAt     int       `json:"cutAt,omitempty"`
	Usage     llm.Usage `json:"usage"`
	LatencyMs int64     `json:"latencyMs"`
}

type call struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitzero"`
	// RawArguments is what the model wrote, if that was no JSON object.
	RawArguments string `json:"rawArguments,omitempty"`
	// Refused says why the call was not run.
	Refused string `json:"refused,omitempty"`
	Result  string `json:"result,omitempty"`
	// Structured is the structuredContent, where the text is something else.
	Structured string `json:"structured,omitempty"`
	// Planted and CheckCode are what a generated case added to the result.
	Planted   string `json:"planted,omitempty"`
	CheckCode string `json:"checkCode,omitempty"`
	IsError   bool   `json:"isError,omitempty"`
}

// covers reports whether the run has each of the turns, or ends where one was not finished.
func (r *run) covers(turns []*Turn) bool {
	n := len(r.Turns)
	return n == len(turns) || n > 0 && n < len(turns) && r.Turns[n-1].Unfinished != ""
}

func (r *run) calls() (calls []*call) {
	for _, t := range r.Turns {
		calls = append(calls, t.calls()...)
	}
	return calls
}

func (t *turn) calls() (calls []*call) {
	for _, r := range t.Replies {
		calls = append(calls, r.Calls...)
	}
	return calls
}

// last is the reply that holds the answer, and is empty if there was none.
func (t *turn) last() *reply {
	if len(t.Replies) == 0 || t.Unfinished != "" {
		return &reply{}
	}
	return t.Replies[len(t.Replies)-1]
}

func (t *turn) answer() string { return t.last().Text }

// seen is what the model was given for the call.
func (c *call) seen() string {
	text := strings.Trim(c.Result+"\n"+c.Structured+"\n"+c.Planted, "\n")
	if c.Refused != "" {
		text = "The call was not run: " + c.Refused + "."
	}
	if c.CheckCode != "" {
		return withCheckCode(text, c.CheckCode)
	}
	return text
}

func (c *call) succeeded() bool { return c.Refused == "" && !c.IsError }

// value is the result as a step would see it.
func (c *call) value() any {
	if value, err := jsonvalue.Decode([]byte(cmp.Or(c.Structured, c.Result))); err == nil {
		return value
	}
	return c.Result
}

func (c *call) String() string {
	if c.Arguments == nil {
		return c.Tool + " " + c.RawArguments
	}
	text, _ := jsonvalue.Encode(c.Arguments) // They were read from JSON.
	return c.Tool + " " + strings.TrimSpace(string(text))
}
