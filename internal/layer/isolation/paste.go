package isolation

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
)

const (
	pasteHeading = "to reproduce it, add to the test's steps:"
	// maxQuoted bounds the start of a private value that an assertion looks for.
	maxQuoted = 64
)

// leakSteps writes the steps that fail while the leak is there.
func (x *test) leakSteps(o *otherUser, requests []*request, r *reply, p *privateValue) []string {
	lines, q := []string{pasteHeading}, requests[len(requests)-1]
	for _, earlier := range requests[:len(requests)-1] {
		lines = append(lines, x.stepLines(o.name, earlier)...)
	}
	checks := expectedError(q, r)
	if assertion := x.absenceAssertion(p, q, r); assertion != "" {
		checks = append(checks, "assert: "+yamlwriter.Scalar(assertion))
	}
	return slices.Concat(lines, x.stepLines(o.name, q, checks...), x.captureAdvice(q))
}

// writeSteps writes the other user's call, and the owner's look at what it did.
func (x *test) writeSteps(o *otherUser, q *request, r *reply, c *change) []string {
	var assertion string
	switch {
	case c.gone && c.private == nil:
		assertion = "not isError"
	case c.gone:
		assertion = "lower(toJSON(response)) contains " + callExpression("lower", x.expression(c.private))
	case len(c.added) > 0:
		assertion = "not (toJSON(response) contains " + strconv.Quote(c.added[0].value) + ")"
	default:
		assertion = "toJSON(response) contains " + strconv.Quote(c.lost[0].value)
	}
	look := x.stepLines("", c.view.request, "assert: "+yamlwriter.Scalar(assertion))
	return slices.Concat([]string{pasteHeading}, x.stepLines(o.name, q, expectedError(q, r)...), look, x.captureAdvice(q))
}

// expectedError expects the error that came, or a refusal of a request for the owner's record.
func expectedError(q *request, r *reply) []string {
	switch {
	case r.isHTTPError:
		return []string{fmt.Sprintf("error: {status: %d}", r.status)}
	case r.failed || q.byID:
		return []string{"error: true"}
	default:
		return nil
	}
}

// stepLines writes a request as a step. The empty user is the owner.
func (x *test) stepLines(user string, q *request, checks ...string) []string {
	flow := func(value any) string {
		return yamlwriter.Flow(jsonvalue.MapScalars(value, x.withVariables), func(text string) string { return text })
	}
	var lines []string
	if user != "" {
		lines = append(lines, "as: "+yamlwriter.Scalar(user))
	}
	switch {
	case q.action == suite.SendRequest:
		lines = append(lines, "request: "+flow(map[string]any{"method": q.target, "params": q.arguments}))
	case len(q.arguments) == 0:
		lines = append(lines, string(q.action)+": "+flow(q.target))
	default:
		lines = append(lines, string(q.action)+": "+flow(q.target), "arguments: "+flow(q.arguments))
	}
	lines = append(lines, checks...)
	for i, line := range lines {
		lines[i] = "    " + line
	}
	lines[0] = "  - " + strings.TrimSpace(lines[0])
	return lines
}

// captureAdvice returns a line of advice if the request has an id that will differ in the next run.
func (x *test) captureAdvice(q *request) []string {
	for _, c := range x.candidates {
		if text := textOf(c.value); q.byID && c.isID && c.origin >= fromRecord && strings.Contains(q.key(), text) {
			return []string{text + " came from a reply to the owner; capture it in the step that creates it"}
		}
	}
	return nil
}

// absenceAssertion writes an assertion that fails on the leaking reply. It looks for the value in
// base64, or for the longest stretch of it that is in the reply and not in the request.
func (x *test) absenceAssertion(p *privateValue, q *request, r *reply) string {
	encoded, _ := jsonvalue.Encode(r.body) // It came as JSON.
	lower, sent := strings.ToLower(string(encoded)), strings.ToLower(q.key())
	limit, wholeReply := min(len(p.text), maxQuoted), "toJSON([response, error, notifications])"
	if r.body["serverRequests"] != nil {
		wholeReply = "toJSON([response, error, serverRequests])"
	}
	// Base64 spells a text in one of three ways, by where it starts.
	for from := range 3 {
		length := (limit - 2) / 3 * 3
		if length >= minPrivate && strings.Contains(string(encoded), base64.StdEncoding.EncodeToString([]byte(p.text[from:from+length]))) {
			return fmt.Sprintf("none(0..2, %s contains toBase64(%s[#:#+%d]))", wholeReply, x.expression(p), length)
		}
	}
	// What was searched for may be marked in the reply, unless the whole value is there.
	overlapsSent := func(from, to int) bool {
		return to-from < limit && slices.ContainsFunc(p.parts, func(part string) bool {
			at := strings.Index(p.text, part)
			return strings.Contains(sent, strings.ToLower(part)) && from < at+len(part) && at < to
		})
	}
	for length := limit; length >= max(minPart, min(limit/2, minPrivate)); length-- {
		for from := 0; from+length <= limit; from++ {
			stretch := strings.ToLower(p.text[from : from+length])
			if strings.Contains(lower, stretch) && !strings.Contains(sent, stretch) && !overlapsSent(from, from+length) {
				return fmt.Sprintf("not (lower(%s) contains %s)", wholeReply, callExpression("lower", x.slice(p, from, from+length)))
			}
		}
	}
	return ""
}
