package step

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

// The causes of an error that any request would have got. Such an error does not show that
// the server refused this request.
const (
	outage        = "an outage"
	rateLimit     = "a rate limit"
	missingSignIn = "a missing sign-in"
	unknownMethod = "an unknown method"
	unknownTool   = "a tool that is advertised but not there"
	bug           = "a bug in the server"
	notUnderstood = "a request that the server could not take up"
)

// otherCause names what an error is, if it is not the server's refusal of this request.
func (o *outcome) otherCause() string {
	if o.head != nil {
		if cause := causeOfStatus(o.head.Status); cause != "" {
			return cause
		}
	}
	if o.session == nil {
		return notUnderstood
	}
	if o.refusesPlainCall() {
		return ""
	}
	if capability := o.undeclaredCapability(); capability != "" {
		return "a feature that the server lacks (it does not declare " + capability + ")"
	}
	if o.failure != nil {
		if cause := o.causeOfCode(); cause != "" {
			return cause
		}
	}
	return o.causeOfMessage()
}

// refusesPlainCall reports whether a step with task: false got the error that is specified for a tool which needs a task.
func (o *outcome) refusesPlainCall() bool {
	switch {
	case o.step.Task == nil || *o.step.Task || o.failure == nil:
		return false
	case o.session.Revision.Modern():
		return o.failure.Code == wire.CodeMissingCapability && jsonvalue.Get(o.failure.Data, "requiredCapabilities", "extensions", session.TasksExtension) != nil
	default:
		return o.failure.Code == wire.CodeNoMethod && o.request.tool.Text("execution", "taskSupport") == "required"
	}
}

func causeOfStatus(status int) string {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusProxyAuthRequired:
		return missingSignIn
	case status == http.StatusTooManyRequests:
		return rateLimit
	case status == http.StatusRequestTimeout || status/100 == 5:
		return outage
	default:
		return ""
	}
}

func (o *outcome) undeclaredCapability() string {
	var capability []string
	switch family, action, _ := strings.Cut(o.method, "/"); {
	case family == "resources" && strings.HasSuffix(action, "subscribe"):
		capability = []string{family, "subscribe"}
	case family == "resources" || family == "prompts" || family == "logging" || family == "tools" && o.step.Action != suite.CallTool:
		capability = []string{family}
	case family == "completion" && o.session.Revision >= revision.V20250326:
		capability = []string{"completions"}
	}
	if capability == nil || o.session.Identity.Declares(capability...) {
		return ""
	}
	return strings.Join(capability, ".")
}

// itemMethods take the name of a tool, resource or prompt.
var itemMethods = []string{"tools/call", "resources/read", "prompts/get"}

var clientMethods = append([]string{
	"initialize", "server/discover", "ping", "tools/list", "prompts/list", "resources/list", "resources/templates/list",
	"resources/subscribe", "resources/unsubscribe", "completion/complete", "logging/setLevel", "subscriptions/listen",
	"tasks/get", "tasks/result", "tasks/list", "tasks/cancel", "tasks/update",
}, itemMethods...)

var unknownItem = lazy.Regexp(`(?i)\b(unknown|no such) (tool|resource|prompt)\b|\b(tool|resource|prompt)\b.* not found`)

func (o *outcome) causeOfCode() string {
	switch code := o.failure.Code; code {
	case wire.CodeNoMethod:
		// Some servers give this code for an unknown item too, which is a refusal.
		if slices.Contains(itemMethods, o.method) && unknownItem().MatchString(o.failure.Message) {
			return ""
		}
		return unknownMethod
	case wire.CodeParse, wire.CodeHeaderMismatch, wire.CodeMissingCapability, wire.CodeUnsupportedVersion:
		return notUnderstood
	case wire.CodeURLRequired:
		return missingSignIn
	default:
		// The Python SDK answers an unknown method as it does bad parameters.
		if !slices.Contains(clientMethods, o.method) {
			if _, misspelt := suggest.Nearest(o.method, clientMethods); misspelt || o.failure.Message == "Invalid request parameters" {
				return unknownMethod
			}
		}
		return causeOfStatus(code) // Gateways use the status as the code.
	}
}

// maxPlainMessage is the length above which a message is too long to classify by a few words.
const maxPlainMessage = 400

// statusWord matches what comes before an HTTP status in a message, and not before an id.
const statusWord = `(\bhttp(/[\d.]+)?( error)?|\bstatus( ?code)?|\berror|^)\W{0,3}`

var (
	// sdkPrefix is what SDKs put before the message of an exception.
	sdkPrefix    = lazy.Regexp(`^\W*((mcp error -?\d+|error (executing|calling) tool \S+?|\w*(error|exception))\W*:\s*)*`)
	invalidInput = lazy.Regexp(`-32602|validation|invalid (argument|param|input|value)`)
	noSuchTool   = lazy.Regexp(`^(unknown tool|no such tool|tool (\S* )?not found)`)
	noSuchMethod = lazy.Regexp(`^(method not found|unknown method(\W*$|:| \S*/)|(method |tool )?not (yet )?implemented\b)` +
		`|^(this )?(feature|method|tool) (is )?not (supported|enabled)( (by|on) this server)?\W*$`)
	limitWords = lazy.Regexp(`rate.?limit(ed\b|\W*$|( has been| was)? (exceeded|reached|hit))|(exceeded|reached|hit) (\w+ ){0,3}rate.?limit` +
		`|too many (requests|calls)|\bthrottled\b|^(api |daily |monthly )?quota exceeded(\W*$| for (this|today|quota))|` + statusWord + `429\b`)
	outageWords = lazy.Regexp(`\b(service|server|database|upstream|backend|api) (is )?(temporarily |currently )?(unavailable|down|overloaded|unreachable|busy|(under|in) maintenance)\b` +
		`|^temporarily unavailable|bad gateway|gateway time.?out|internal server error|^internal error\W*$|too many connections` +
		`|\be(connrefused|connreset|timedout|notfound|hostunreach|ai_again)\b|connection (refused|reset|timed out)|socket hang up|lookup \S+.* no such host` +
		`|^(fetch failed|connection (closed|error)|network error)\W*$|(could not|cannot|unable to|failed to) connect to|session (not found|expired)\W*$` +
		`|` + statusWord + `50[0234]\b|\b(returned|responded with) 50[0234]\W*$`)
	bugWords     = lazy.Regexp(`cannot read propert(y|ies) .*of (undefined|null)|'nonetype' object|nil pointer dereference|nullpointerexception`)
	timeoutWords = lazy.Regexp(`^(request timed out|timeout of \d+ ?ms exceeded)\W*$|context deadline exceeded`)
	signInWords  = lazy.Regexp(`^(unauthori[sz]ed|unauthenticated)\W*$|(authentication|log.?in|sign.?in) (is )?required|authentication failed|requires authentication` +
		`|not (authenticated|signed in|logged in)|(please|must)( be)? ((sign|log|signed|logged) ?in|(re-?)?authenticated?)\b` +
		`|(invalid|missing|expired|bad|no) (api.?key|(access|bearer|auth) token|credentials|authorization header)` +
		`|(api.?key|(access|bearer|auth) token) (has |is )?(expired|missing|invalid|required|not (set|configured))` +
		`|_(token|api_key|secret) (environment variable )?(is )?not (set|configured)|missing (required )?environment variable` +
		`|^(token (has )?expired|invalid.token|no token provided)\W*$|401\W{1,3}unauthori|` + statusWord + `401\b`)
)

// causeOfMessage finds the cause in the error's words, if they are plain enough. It ignores
// what the request may have caused: an echo of its arguments, an outage of an address
// that it gave, or a failed sign-in with a credential that it gave.
func (o *outcome) causeOfMessage() string {
	message := plainMessage(o.errorMessage())
	badInput := invalidInput().MatchString(message) || o.failure != nil && o.failure.Code == wire.CodeInvalidParams
	givesAddress, givesCredential := false, false
	eachString("", o.request.arguments, func(key, text string) {
		givesAddress = givesAddress || strings.Contains(text, "://") || strings.EqualFold(key, "host")
		givesCredential = givesCredential || secret.IsName(key)
		if strings.Contains(text, " ") {
			message = strings.ReplaceAll(message, strings.ToLower(text), "…")
		}
	})
	switch {
	case o.step.Action == suite.CallTool && says(message, noSuchTool) && strings.Contains(message, strings.ToLower(o.request.target)):
		return unknownTool
	case says(message, noSuchMethod):
		return unknownMethod
	case says(message, bugWords):
		return bug
	case badInput:
		return ""
	case says(message, limitWords):
		return rateLimit
	case !givesAddress && (says(message, outageWords) || !o.givesTimeout() && says(message, timeoutWords)):
		return outage
	case !givesAddress && !givesCredential && says(message, signInWords):
		return missingSignIn
	default:
		return ""
	}
}

// SaysRateLimit reports whether an error's message plainly tells of a rate limit.
func SaysRateLimit(message string) bool { return says(plainMessage(message), limitWords) }

// SaysNoService reports whether it plainly tells of a missing sign-in or an outage.
func SaysNoService(message string) bool {
	message = plainMessage(message)
	return says(message, signInWords) || says(message, outageWords) || says(message, timeoutWords)
}

// plainMessage is the message in lower case, or empty if it is too long to classify.
func plainMessage(message string) string {
	message = strings.ToLower(strings.TrimSpace(message))
	if len(message) > maxPlainMessage {
		return ""
	}
	return message
}

// says reports whether a message matches, with or without the prefix that SDKs add.
func says(message string, words func() *regexp.Regexp) bool {
	return words().MatchString(message) || words().MatchString(sdkPrefix().ReplaceAllString(message, ""))
}

func (o *outcome) givesTimeout() bool {
	return slices.ContainsFunc(jsonvalue.Keys(jsonvalue.Object(o.request.arguments)), func(key string) bool {
		return strings.Contains(strings.ToLower(key), "timeout")
	})
}

// eachString visits the strings of a JSON value, each with the key that it is under.
func eachString(key string, value any, visit func(key, text string)) {
	if text, ok := value.(string); ok && strings.TrimSpace(text) != "" {
		visit(key, text)
	}
	for _, element := range jsonvalue.Array(value) {
		eachString(key, element, visit)
	}
	for _, key := range jsonvalue.Keys(jsonvalue.Object(value)) {
		eachString(key, jsonvalue.Get(value, key), visit)
	}
}
