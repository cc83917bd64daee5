package isolation

import (
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/step"
)

// A reply is all that came back for a request.
type reply struct {
	// body has the members response, error, notifications and serverRequests, as an assertion sees them.
	body map[string]any
	// failed is set for an error of any kind, which has a message and perhaps an HTTP status.
	failed  bool
	message string
	status  int
	// isHTTPError means that it was no JSON-RPC reply.
	isHTTPError bool
	// unanswered says why the reply tells nothing of what the user may do. It is empty if it does.
	unanswered string
	// isQuestion means that the server wanted input which the test's client could not give.
	isQuestion bool
	// isSignedOut means that no token could be had.
	isSignedOut bool
	// details explain unanswered.
	details []string
}

// readListing reads the pages of a list as one result.
func readListing(listing *session.Listing, err error) *reply {
	var last *wire.Reply
	var items []any
	if n := len(listing.Pages); n > 0 {
		last = listing.Pages[n-1]
	}
	for _, item := range listing.Items {
		items = append(items, map[string]any(item))
	}
	r := readReply(last, err)
	r.body["response"] = items
	return r
}

func readReply(answer *wire.Reply, err error) *reply {
	r := &reply{body: map[string]any{}, failed: true}
	status, isStatus := errors.AsType[*wire.StatusError](err)
	switch {
	case isStatus && !status.OK():
		r.status, r.message, r.isHTTPError = status.Status, string(status.Body), true
		r.body["error"] = r.message
	case err != nil:
		r.unanswered, r.isQuestion = err.Error(), session.Is(err, session.InputRule) || session.Is(err, session.CapabilityRule)
		if failure, ok := errors.AsType[*session.Failure](err); ok {
			r.isSignedOut, r.details = session.Is(err, session.AuthRule), failure.Finding.Details
		}
		return r
	case answer.Failure() != nil:
		r.message, r.body["error"] = answer.Failure().Message, answer.Fields["error"]
	default:
		r.failed, r.body["response"] = answer.Result()["isError"] == true, answer.Fields["result"]
		if r.failed {
			r.message = step.ReadContent("tools/call", answer.Result()).Text
		}
	}
	if err == nil && answer.HTTP != nil {
		r.status = answer.HTTP.Status
	}
	if isUnavailable(r.status) || r.failed && step.SaysRateLimit(r.message) {
		r.unanswered = r.String()
	}
	return r
}

func isUnavailable(status int) bool {
	return slices.Contains([]int{
		http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, status)
}

// isSignInOrOutage reports whether the reply asks for a sign-in or tells of an outage.
func (r *reply) isSignInOrOutage() bool {
	return r.failed && (r.status == http.StatusUnauthorized || r.status == http.StatusInternalServerError || step.SaysNoService(r.message))
}

// String describes an error.
func (r *reply) String() string {
	message := wire.Excerpt([]byte(r.message))
	if r.status < http.StatusBadRequest {
		return message
	}
	return strings.TrimSuffix((&wire.Head{Status: r.status}).String()+": "+message, ": ")
}

// payloads returns the data in a reply: its structured content and each of its
// texts, read as JSON where they are that.
func (r *reply) payloads() []any {
	response := r.body["response"]
	if items, isList := response.([]any); isList {
		return []any{items}
	}
	var list []any
	if structured := jsonvalue.Get(response, "structuredContent"); structured != nil {
		list = append(list, jsonvalue.MapScalars(structured, func(_ string, scalar any) any { return parsed(scalar) }))
	}
	for _, item := range slices.Concat(jsonvalue.Array(response, "content"), jsonvalue.Array(response, "contents"), jsonvalue.Array(response, "messages")) {
		for _, inner := range []string{"content", "resource", "text"} {
			if value := jsonvalue.Get(item, inner); value != nil {
				item = value
			}
		}
		if data, err := base64.StdEncoding.DecodeString(jsonvalue.String(item, "blob")); err == nil && len(data) > 0 && utf8.Valid(data) {
			item = string(data)
		}
		list = append(list, parsed(item))
	}
	return list
}

// parsed reads a string that is a JSON object or array.
func parsed(value any) any {
	if text := strings.TrimSpace(textOf(value)); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		if decoded, err := jsonvalue.Decode([]byte(text)); err == nil {
			return decoded
		}
	}
	return value
}

// records returns the parts of a reply that are about a private value: the item
// of a list that has it, or else the object or the line of text. isInList says
// that there was such an item.
func (x *test) records(r *reply) (list []any, isInList bool) {
	var visit func(value, item, object any)
	visit = func(value, item, object any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				if jsonvalue.Object(element) != nil {
					visit(element, element, nil)
				} else {
					visit(element, item, nil)
				}
			}
		case map[string]any:
			for _, key := range jsonvalue.Keys(value) {
				visit(value[key], item, value)
			}
		default:
			switch text := textOf(value); {
			case !x.hasPrivate(text):
			case item != nil:
				list, isInList = append(list, item), true
			case object != nil && !strings.Contains(text, "\n"):
				list = append(list, object)
			default:
				for line := range strings.Lines(text) {
					if x.hasPrivate(line) {
						list = append(list, line)
					}
				}
			}
		}
	}
	for _, payload := range r.payloads() {
		visit(payload, nil, nil)
	}
	return list, isInList
}

// hasPrivate reports whether a JSON value has any private value, or a fragment of one.
func (x *test) hasPrivate(value any) bool {
	return slices.ContainsFunc(x.private, func(p *privateValue) bool { return find(value, p.needles) != nil })
}

// hasWholePrivate leaves out the fragments.
func (x *test) hasWholePrivate(value any) bool {
	return slices.ContainsFunc(x.private, func(p *privateValue) bool { return p.isIn(value) })
}
