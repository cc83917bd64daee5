package exercise

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

// A longer text is a document or a log, whatever it starts with.
const (
	maxErrorLines     = 10
	maxSentenceLines  = 3
	maxSentenceLength = 400
)

// A word of these sets in a tool's name means that "not found", "invalid" or the like may be its normal result.
const (
	searchWords    prose.Set = "search find query list lookup grep match filter count"
	existenceWords prose.Set = "exist exists has is check available availability"
	validateWords  prose.Set = "validate validation verify check lint is test"
	healthWords    prose.Set = "health healthcheck status state ping check test diagnose diagnostic doctor verify validate whoami"
)

// errorKeys describe an error or the reply itself, and hold no data.
const errorKeys prose.Set = "error err exception success succeeded ok status message msg detail reason code type kind hint " +
	"suggestion help traceback stack timestamp request trace tool retryable"

var (
	errorPrefix = lazy.Regexp(`(?i)^[^\w#]{0,4}(?:(?:[\w.]*error|[\w.]*exception|fatal|failed|failure)(?: -?\d+| \([^)\n]*\))?\**\s*[:\]]` +
		`|error (?:while|when|during|(?:in|from|[a-z]+ing)\b[^\n]{0,80}:)|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|failed to |traceback \(most recent` +
		`|unknown tool\b|(?:permission|access) denied|(?:(?:sorry|oops)\W+)?something went wrong|unable to |no such file|ENOENT\b)|^❌`)
	// noError matches a counter, as in "Failed: 0", and a field with no value, as in "Error: none".
	noError = lazy.Regexp(`(?i)^\W*\w+(?: \w+s)?\W*: *(?:\d{1,2}|none|null|nil|false)\s*(?:$|[,;\n])`)
	// aboutErrors matches a title such as "Error handling in Go: a guide", and not "Error handling the request: no id".
	aboutErrors = lazy.Regexp(`(?i)^\W*error (?:handling|reporting|tracking|monitoring|wrapping)(?::| (?:in|with|and|for|best|patterns|guide|basics|strategies)\b)`)
	logLine     = lazy.Regexp(`(?m)^\W{0,2}(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b`)

	// StackFrame matches a line of a stack trace of Python, JavaScript, Go, the JVM, .NET, Ruby, PHP or Rust.
	StackFrame = lazy.Regexp(`Traceback \(most recent call last\)|File \\?"[^"\n]+", line \d+, in |(?:\n|\\n)\s+at [^\n]{1,300}?:\d+:\d+` +
		`|goroutine \d+ \[|\.go:\d+ \+0x|\bat [\w.$<>/]+\(\w+\.(?:java|kt|scala):\d+\)|\bat [^\n]+ in [^\n]+:line \d+` +
		`|\.rb:\d+:in |#\d+ [^\n]+\.php\(\d+\)|panicked at [^\n]*\.rs:\d+`)
)

// The parts of a plain error sentence. Its subject has no clause or sentence before it.
const (
	sentenceSubject = `^(?:\S*[^\s.,:;!?] ){0,7}`
	sentenceEnd     = `(?:\s*$|[.!:]| (?:in|at|on|for|or|with|under|yet)\b| \()`
	notFound        = `(?:not found|(?:could ?not|couldn't|cannot|can't) be found)`
)

var (
	doesNotExist = lazy.Regexp(`(?i)` + sentenceSubject + `(?:does not|doesn't) exist` + sentenceEnd +
		`|^(?:\w+ )?(?:file|directory|folder|path|document|workbook|sheet|table|database|repository|index|collection) (?:\S+ ){0,2}` + notFound + sentenceEnd)
	isNotFound = lazy.Regexp(`(?i)` + sentenceSubject + notFound + sentenceEnd +
		`|^no such \w|^no (?:\w+ ){1,3}(?:(?:with|for|has) (?:the |that |this )?(?:id|name|key|title|path)|named|called)\b`)
	isInvalid = lazy.Regexp(`^(?:Invalid|invalid|Unsupported|unsupported|Unrecogni[sz]ed|Unknown|unknown|Malformed) (?:[a-z_'"]|ID|URL|JSON|API)|^Invalid \w+:` +
		`|(?i:^missing (?:required|argument|parameter|api|credential)|^(?:\S+ ){1,3}(?:is|are) required\s*(?:$|[.:])` +
		`|` + sentenceSubject + `(?:(?:is invalid|is not valid|out of range|already exists)` + sentenceEnd +
		`|must be (?:an? (?:\S+ )?(?:integer|number|string|list|array|boolean|object)|between \S*\d|one of|positive|greater|less than|provided|specified)))`)
	cannotProceed = lazy.Regexp(`^(?:[Cc]annot|[Cc]an't|[Cc]ould not|[Cc]ouldn't) [a-z]` +
		`|(?i:^(?:unauthori[sz]ed|forbidden|bad request|internal (?:server )?error|rate limit exceeded|too many requests|authentication required|service unavailable)` + sentenceEnd +
		`|^(?:please|must|you must|you need to) (?:first )?(?:provide|specify|authenticate|log ?in|sign in|configure|set the)\b` +
		`|^not connected to\b|^HTTP(?: error)? [45]\d\d\b|^(?:\w+ ){1,3}(?:failed|error)(?::| with (?:status|code|exit))` +
		`|` + sentenceSubject + `not (?:yet )?(?:authenticated|authori[sz]ed|logged in|connected|configured|initiali[sz]ed|installed|implemented|supported)` + sentenceEnd + `)`)
	nothingOpen = lazy.Regexp(`(?i)^no (?:\w+ ){1,2}?(?:is |has been )(?:currently )?(?:open|opened|loaded|selected|connected|configured)\b` +
		`|^no (?:\w*[^s\W] ){1,2}(?:open|loaded|selected|configured|provided|specified)\b|^no active (?:session|connection|document|page|project)\b`)
)

// looksLikeError guesses whether a result without isError reports a failed call.
// sent holds the strings and numbers in the call's arguments.
func (t *Tool) looksLikeError(value any, sent []string) bool {
	switch value := value.(type) {
	case string:
		text := strings.TrimSpace(value)
		if parsed, ok := literal(text); ok {
			return t.looksLikeError(parsed, sent)
		}
		// An argument that is echoed is no part of the server's own words.
		for _, argument := range sent {
			if len(argument) > 1 && (len(argument) > 40 || strings.ContainsFunc(argument, isSeparator)) {
				text = strings.ReplaceAll(text, argument, "x")
			}
		}
		return t.isErrorText(text)
	case []any:
		// A tool that must return a list puts its error in one.
		return len(value) == 1 && t.looksLikeError(value[0], sent)
	case map[string]any:
		// The Python SDK and FastMCP wrap a return value in {"result": ...}.
		if keys := jsonvalue.Keys(value); len(keys) == 1 && prose.Set("result output response content text message detail").Has(keys[0]) {
			return t.looksLikeError(value[keys[0]], sent)
		}
		return t.isErrorObject(value, sent)
	}
	return false
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func (t *Tool) isErrorText(text string) bool {
	lines := strings.Count(text, "\n") + 1
	start := text[:min(len(text), maxSentenceLength)]
	switch {
	case noError().MatchString(start), aboutErrors().MatchString(start):
		return false
	case errorPrefix().MatchString(start):
		isVerdict := strings.HasPrefix(text, "❌") && healthWords.HasAny(t.Words)
		return !isVerdict && len(logLine().FindAllString(text, 2)) < 2 && (lines <= maxErrorLines || StackFrame().MatchString(text))
	case lines > maxSentenceLines || len(text) > maxSentenceLength:
		return false
	}
	sentence, _, _ := strings.Cut(strings.TrimLeft(text, "⚠️🚫✗ "), "\n")
	sentence = strings.Join(strings.Fields(sentence), " ")
	searches, checksHealth := searchWords.HasAny(t.Words), healthWords.HasAny(t.Words)
	saysMissing := doesNotExist().MatchString(sentence) || !searches && isNotFound().MatchString(sentence)
	saysNotReady := cannotProceed().MatchString(sentence) || !searches && nothingOpen().MatchString(sentence)
	return saysMissing && !existenceWords.HasAny(t.Words) || saysNotReady && !checksHealth ||
		isInvalid().MatchString(sentence) && !validateWords.HasAny(t.Words)
}

// isErrorObject tells an error from a record of something that failed, such as
// a job, which has an id or more data.
func (t *Tool) isErrorObject(object map[string]any, sent []string) bool {
	fields := map[string]any{}
	data, hasID := 0, false
	for key, value := range object {
		words := prose.Words(key)
		fields[strings.Join(words, "")] = value
		if isEmpty(value) || errorKeys.HasAny(words) {
			continue
		}
		hasID = hasID || slices.Contains(words, "id")
		switch {
		case slices.Contains(sent, texts(value)): // An echo of an argument.
		case key == "id":
			return false
		default:
			data++
		}
	}
	status := strings.ToLower(jsonvalue.String(fields, "status"))
	if fields["success"] == true || fields["ok"] == true || prose.Set("ok success healthy").Has(status) {
		return false
	}
	// A check may give its verdict as an error, but has none for a thing that is missing.
	if fields["valid"] != nil || fields["isvalid"] != nil || fields["healthy"] != nil {
		return doesNotExist().MatchString(cmp.Or(jsonvalue.String(fields, "error"), jsonvalue.String(fields, "message")))
	}
	hasError := fields["error"] == true || fields["iserror"] == true || isMessage(fields["error"]) || isMessage(fields["errormessage"])
	failed := fields["success"] == false || fields["ok"] == false
	hasMessage := hasError || isMessage(fields["message"]) || isMessage(fields["detail"])
	isVerdict := healthWords.HasAny(t.Words) || validateWords.HasAny(t.Words)
	switch {
	case isVerdict:
		return hasError && data == 0 && status == "" && fields["ok"] == nil
	case failed:
		return data <= 1 || hasMessage && data <= 3
	case prose.Set("error failed failure fail").Has(status):
		// A job is "failed", and a reply is an "error".
		return data == 0 && (!hasID || status == "error" && hasMessage) || !hasID && hasMessage && data <= 2
	case hasError:
		return data <= 2 && (status == "" || !hasID)
	}
	code, _ := jsonvalue.Int(fields["statuscode"])
	if n, ok := jsonvalue.Int(fields["status"]); ok {
		code = n
	}
	return data == 0 && (len(jsonvalue.Array(fields, "errors")) > 0 || hasMessage && code >= 400)
}

// isMessage reports whether a field holds the text of an error, or an object that describes one.
func isMessage(value any) bool {
	if text, ok := value.(string); ok {
		return text != "" && !prose.Set("none null nil ok false n/a 0").Has(strings.ToLower(text))
	}
	return jsonvalue.String(value, "message") != "" || jsonvalue.String(value, "code") != ""
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}
