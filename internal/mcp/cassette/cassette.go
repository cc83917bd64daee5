// Package cassette reads and writes the file in which `record` keeps
// conversations and from which `mock` repeats them.
//
// A cassette is one JSON document with a message on each line. Unlike JSON
// Lines, that tells a file that was cut short from a whole one.
package cassette

import (
	"encoding/json"
	"slices"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// Version is the format version.
const Version = 1

// A Side is who sent a message.
type Side string

// The two sides of a conversation.
const (
	Client Side = "client"
	Server Side = "server"
)

// An Entry is one JSON-RPC message. A batch is an entry for each element.
type Entry struct {
	// Conversation tells apart the conversations in a file, whose entries may be interleaved.
	Conversation string `json:"conversation"`
	From         Side   `json:"from"`
	// Message has secret.Masked where a secret was, as a whole string or within one.
	Message map[string]any `json:"message"`
}

// A Cassette is the conversations of a file, in the order in which they began.
type Cassette struct {
	Conversations []*Conversation
}

// A Conversation is what one client and one server said to each other.
type Conversation struct {
	ID      string
	Entries []Entry
}

// An Exchange is a request and what came of it, or a notification.
type Exchange struct {
	// Request is the whole message. It has no id if it is a notification.
	Request map[string]any
	// Response is the whole message, or nil if none came.
	Response map[string]any
	// During is the server's own notifications and requests before the response,
	// and After those that followed it while no other request was open. A
	// request's Response there is the client's answer.
	During, After []*Exchange
}

// Method is the request's method.
func (e *Exchange) Method() string { return jsonvalue.String(e.Request, "method") }

// Params is the request's parameters, or nil.
func (e *Exchange) Params() map[string]any { return jsonvalue.Object(e.Request, "params") }

// IsNotification reports whether the request wants no response.
func (e *Exchange) IsNotification() bool { return e.Request["id"] == nil }

// Exchanges returns the client's requests and notifications in the order in
// which it sent them. What the server said before the first is left out.
func (c *Conversation) Exchanges() []*Exchange {
	var all, open []*Exchange
	var last *Exchange
	asked := map[string]*Exchange{}
	closeRequest := func(id any) *Exchange {
		i := slices.IndexFunc(open, func(e *Exchange) bool { return jsonvalue.Equal(e.Request["id"], id) })
		if i < 0 {
			return nil
		}
		last = open[i]
		open = slices.Delete(open, i, i+1)
		return last
	}
	for _, entry := range c.Entries {
		exchange := &Exchange{Request: entry.Message}
		id := entry.Message["id"]
		switch isResponse := exchange.Method() == ""; {
		case entry.From == Client && isResponse:
			if question := asked[IDKey(id)]; question != nil {
				question.Response = entry.Message
			}
		case entry.From == Client:
			all = append(all, exchange)
			switch {
			case !exchange.IsNotification():
				open = append(open, exchange)
			case exchange.Method() == "notifications/cancelled":
				closeRequest(exchange.Params()["requestId"])
			default:
				last = exchange
			}
		case isResponse:
			if answered := closeRequest(id); answered != nil {
				answered.Response = entry.Message
			}
		default:
			if !exchange.IsNotification() {
				asked[IDKey(id)] = exchange
			}
			if cause := causeOf(exchange, open); cause != nil {
				cause.During = append(cause.During, exchange)
			} else if last != nil {
				last.After = append(last.After, exchange)
			}
		}
	}
	return all
}

// causeOf returns the open request that a message of the server's names, or else the latest.
func causeOf(message *Exchange, open []*Exchange) *Exchange {
	token := message.Params()["progressToken"]
	subscription := jsonvalue.Get(message.Params(), "_meta", "io.modelcontextprotocol/subscriptionId")
	var latest *Exchange
	for _, request := range open {
		if token != nil && jsonvalue.Equal(token, jsonvalue.Get(request.Params(), "_meta", "progressToken")) ||
			subscription != nil && jsonvalue.Equal(subscription, request.Request["id"]) {
			return request
		}
		if request.Method() != "subscriptions/listen" {
			latest = request
		}
	}
	return latest
}

// IDKey makes a map key of a JSON-RPC id, so that 1 and "1" differ.
func IDKey(id any) string {
	if number, ok := id.(json.Number); ok {
		return jsonvalue.CanonicalNumber(number)
	}
	text, _ := id.(string)
	return `"` + text
}
