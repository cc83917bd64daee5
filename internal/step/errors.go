package step

import (
	"cmp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxErrorText is as much of a server's error as a finding quotes.
const maxErrorText = 1000

// errorResponse returns the HTTP response that err is about, if its status is an error.
func errorResponse(err error) *wire.Head {
	if head := wire.HeadOf(err); head != nil && !head.OK() {
		return head
	}
	return nil
}

func (o *outcome) errorKind() string {
	switch {
	case o.exit != nil:
		return "exit"
	case o.failure != nil:
		return "protocol"
	case o.reply == nil:
		return "http"
	default:
		return "tool"
	}
}

func (o *outcome) errorMessage() string {
	switch {
	case o.exit != nil:
		return strings.TrimSpace(o.exit.stderr + o.content.Text)
	case o.failure != nil:
		return o.failure.Message
	case o.reply == nil && o.head != nil:
		return cmp.Or(strings.TrimSpace(string(o.head.Body)), o.head.String())
	default:
		return o.text()
	}
}

// errorValue is the error as a snapshot holds it.
func (o *outcome) errorValue() map[string]any {
	value := map[string]any{"kind": o.errorKind(), "code": nil, "message": o.errorMessage(), "data": nil}
	if o.failure != nil {
		value["code"], value["data"] = jsonvalue.Number(o.failure.Code), o.failure.Data
	}
	if o.exit != nil {
		value["code"] = jsonvalue.Number(o.exit.code)
	}
	return value
}

// errorVariable is the error as assertions and captures see it.
func (o *outcome) errorVariable() any {
	if !o.failed() {
		return nil
	}
	value := o.errorValue()
	value["status"], value["challenge"] = nil, nil
	if o.head != nil {
		value["status"], value["challenge"] = jsonvalue.Number(o.head.Status), challenge(o.head)
	}
	return value
}

// challenge returns the parameters of the Bearer challenge, or else of the first, or nil.
func challenge(head *wire.Head) any {
	challenges, err := oauthex.ParseWWWAuthenticate(head.Header.Values("WWW-Authenticate"))
	if err != nil || len(challenges) == 0 {
		return nil
	}
	bearer := slices.IndexFunc(challenges, func(c oauthex.Challenge) bool { return c.Scheme == "bearer" })
	parameters := map[string]any{}
	for name, value := range challenges[max(bearer, 0)].Params {
		parameters[name] = value
	}
	return parameters
}

// errorLines quotes the error for a finding.
func (o *outcome) errorLines() []string {
	var lines []string
	if o.head != nil && !o.head.OK() {
		lines = append(lines, o.head.String())
		if o.session == nil {
			lines[0] += ", in the handshake"
		}
	}
	if o.failure == nil {
		if o.reply != nil || len(o.head.Body) > 0 {
			message := cmp.Or(strings.TrimSpace(o.errorMessage()), "(it gave no text)")
			lines = append(lines, strings.Split(printable.Clip(message, maxErrorText), "\n")...)
		}
		return lines
	}
	lines = append(lines, strings.Split(o.failure.Error(), "\n")...)
	if o.failure.Data != nil {
		lines = append(lines, "data: "+jsonvalue.Show(o.failure.Data))
	}
	return lines
}
