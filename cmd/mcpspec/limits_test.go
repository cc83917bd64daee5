package main

import (
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// limits names, by the start of its row in the manual, the constants of each limit as FILE:NAME.
var limits = map[string]string{
	"Size of a spec":        "internal/suite/yamltree/limits:MaxFileSize",
	"Nesting of lists":      "internal/suite/yamltree/limits:maxDepth",
	"Keys in one map":       "internal/suite/yamltree/limits:maxKeys",
	"Characters in a key":   "internal/suite/yamltree/limits:maxKeyLength",
	"Punctuation":           "internal/suite/yamltree/limits:maxPunctuation",
	"What a file's aliases": "internal/suite/yamltree/limits:maxAliasNodes,maxAliasText",
	"Results of one suite":  "spec/suite:maxCases",
	"Time to fetch":         "internal/sys/gitcache/gitcache:timeout",
	"`sessions`":            "internal/layer/load/options:maxSessions",
	"A variable or text":    "internal/suite/template/template:MaxSize",
	"Time of one expr":      "internal/suite/expression/evaluation:timeLimit",
	"Elements and":          "internal/suite/expression/evaluation:memoryBudget",
	"Length of a message":   "internal/mcp/wire/message:MaxMessageSize",
	"Memory that a message": "internal/json/jsonvalue/limits:maxFootprint",
	"Nesting of JSON":       "internal/json/jsonvalue/limits:maxDepth",
	"Messages in a batch":   "internal/mcp/wire/message:maxBatch",
	"Pages of a list":       "internal/mcp/session/list:maxPages",
	"Memory that a list":    "internal/mcp/session/list:maxListSize",
	"Times that one":        "internal/mcp/session/call:maxInputRounds",
	"Redirects":             "internal/mcp/httpclient/client:maxRedirects",
	"Tokens that":           "internal/mcp/httpclient/tokens:maxTokens",
	"Time and length of an": "internal/mcp/oauth/discovery:requestTimeout,maxDocument",
	"Length of what":        "internal/host/launch/signin:maxToken",
	"Wait for another":      "internal/mcp/oauth/store:lockTimeout",
	"Wait for the user":     "internal/app/login/login:userTimeout",
	"Failures in a row":     "internal/mcp/wire/reconnect:maxResumeFailures",
	"Notifications":         "internal/mcp/session/inbox:maxNotifications,maxNotificationSize",
	"Resources, templates":  "internal/layer/matrix/sources:maxSources,maxResourceSize",
	"Views that lint":       "internal/layer/lint/apps/apps:MaxViews",
	"Files of skills":       "internal/layer/lint/skills/skills:maxReads,maxReadSize",
	"Requests to stubs":     "internal/host/stub/watch:maxRequests,maxKept",
	"The body of a request": "internal/host/stub/request:maxBody",
	"Unmatched requests":    "internal/host/stub/unmatched:maxUnmatched",
	"Nesting of flows":      "internal/suite/decode/flows:maxFlowDepth,maxFlowSteps",
	"Output of a command":   "internal/sys/process/output:maxOutput",
	"The time between two":  "internal/mcp/session/follow:minPollInterval,maxPollInterval",
	"The server's stderr":   "internal/sys/process/tail:tailLines,lineRunes",
	"Traffic in":            "internal/host/traffic/recorder:maxTrace",
	"Indentation":           "internal/json/jsonvalue/limits:maxIndentation",
	"Size of a schema":      "internal/json/schemacheck/cost:maxSubschemas,maxSchemaValues",
	"Nesting of a schema":   "internal/json/schemacheck/cost:maxSchemaDepth,maxValueDepth",
	"Digits":                "internal/json/schemacheck/cost:maxNumberSize",
	"Time of one valid":     "internal/json/schemacheck/cost:maxDuration",
	"Time of one match":     "internal/json/schemacheck/pattern:maxBacktracking",
	"Length of a model":     "internal/layer/shared/llm/endpoint:maxResponseBytes",
	"Declarations that":     "internal/layer/lint/judge/judge:maxRequests,maxDeclarationSize",
	"Text of one reply":     "internal/layer/shared/security/cues:maxRead",
	"Calls in a test that":  "internal/app/record/test:maxSteps,maxTestSize",
	"A reply that a rec":    "internal/app/record/test:maxSampled",
	"Secrets that `record`": "internal/app/record/secrets:maxLearnt",
	"Time that `record`":    "internal/app/record/queue:maxWait",
	"Messages that then":    "internal/app/record/queue:maxQueued,maxQueuedSize",
	"Sessions of `record":   "internal/app/record/proxy/proxy:maxProcesses,maxConversations",
	"Sessions of `mock`":    "internal/app/mock/mock:maxSessions",
	"Time that a session":   "internal/mcp/wire/sessions:SessionIdleTime",
	"Messages that wait":    "internal/mcp/wire/sessions:maxBacklog",
	"Clients without a":     "internal/app/mock/position:maxPositions",
	"Tasks that one":        "internal/app/mock/tasks:maxTasks",
	"Entries of a folder":   "internal/app/watch/scan:maxEntries",
}

// constantsOf reads constants from their source, as most are not exported. A duration is in milliseconds.
func constantsOf(t *testing.T, place string) []int64 {
	t.Helper()
	file, names, _ := strings.Cut(place, ":")
	source := strings.NewReplacer("time.Millisecond", "1", "time.Second", "1000").Replace(readPage(t, "../../"+file+".go"))
	var values []int64
	for name := range strings.SplitSeq(names, ",") {
		match := regexp.MustCompile(`(?m)^(?:const |\t)` + name + ` +=(.*)`).FindStringSubmatch(source)
		if match == nil {
			t.Fatalf("%s.go has no constant %s", file, name)
		}
		result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, match[1])
		if err != nil {
			t.Fatal(err)
		}
		value, _ := constant.Int64Val(result.Value)
		values = append(values, value)
	}
	return values
}

func figuresIn(cell string) []int64 {
	units := map[string]int64{"": 1, " KiB": 1 << 10, " MiB": 1 << 20, " ms": 1, " s": 1000}
	var figures []int64
	for _, match := range regexp.MustCompile(`(\d+(?:,\d{3})*)(?:( [KM]iB| m?s)\b)?`).FindAllStringSubmatch(cell, -1) {
		figure, _ := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 64)
		figures = append(figures, figure*units[match[2]])
	}
	return figures
}

func TestTheManualStatesTheRealLimits(t *testing.T) {
	page := readPage(t, "../../docs/limits.md")
	if rows := strings.Count(page, "\n| ") - 1; rows != len(limits) {
		t.Errorf("the table has %d rows, and this test knows %d", rows, len(limits))
	}
	for start, place := range limits {
		row := regexp.MustCompile(`\n\| ` + regexp.QuoteMeta(start) + `[^|]*\|([^|]*)`).FindStringSubmatch(page)
		if want := constantsOf(t, place); row == nil || !slices.Equal(figuresIn(row[1]), want) {
			t.Errorf("%s: the manual has %q, and %s is %v", start, row, place, want)
		}
	}
}
