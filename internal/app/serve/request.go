package serve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/suite"
)

const (
	tierHandshake = "HANDSHAKE"
	tierToolsList = "TOOLS_LIST"
	tierToolCall  = "TOOL_CALL"

	checkNone           = "NONE"
	checkValidJSON      = "VALID_JSON"
	checkContainsFields = "CONTAINS_FIELDS"
	checkExactFields    = "EXACT_FIELDS"
	checkContains       = "CONTAINS"
	checkEquals         = "EQUALS"

	newestSupported = "NEWEST_SUPPORTED"
)

// matcherOf is the key under result for each check but NONE.
var matcherOf = map[string]suite.Matcher{
	checkValidJSON: suite.ValidJSON, checkContainsFields: suite.ContainsFields, checkExactFields: suite.ExactFields,
	checkContains: suite.Contains, checkEquals: suite.Equals,
}

// A target is a server as the agent names it.
type target struct {
	URL        string `json:"mcpUrl"`
	Credential string `json:"mcpCredentialId"`
}

// A request is the arguments of create_api_test, which have passed its schema.
type request struct {
	target
	Name             string   `json:"name"`
	Tier             string   `json:"mcpTier"`
	Revision         string   `json:"mcpProtocolRevision"`
	ExpectedTools    []string `json:"expectedTools"`
	Tool             string   `json:"toolName"`
	Arguments        string   `json:"toolArgumentsJson"`
	Check            string   `json:"mcpResultValidationTier"`
	Sample           *string  `json:"mcpResultValidationSample"`
	MaxLatencyMillis int      `json:"mcpMaxLatencyMillis"`
}

// problems are all that is wrong with a call, so that one retry can fix it.
type problems []string

func (p *problems) addf(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p problems) err() error {
	if len(p) == 0 {
		return nil
	}
	return errors.New("nothing was run or saved:\n- " + strings.Join(p, "\n- "))
}

func (t target) check(p *problems) {
	// A digit can stand wherever a generated value can.
	switch address, err := httpclient.ParseTarget(generatedValue().ReplaceAllString(t.URL, "1")); {
	case err != nil:
		p.addf("mcpUrl must be an absolute http:// or https:// URL, such as https://example.com/mcp; a command cannot be tested here")
	case address.User != nil:
		p.addf("mcpUrl has a user or password, which would be saved with the test; sign in with mcpCredentialId")
	}
}

// draft checks the request. Its result is valid only if it adds no problem.
func (r request) draft(p *problems) draft {
	d := draft{target: r.target, name: r.Name, tier: r.Tier, revision: r.Revision, expectedTools: r.ExpectedTools, maxLatencyMillis: r.MaxLatencyMillis}
	if strings.TrimSpace(r.Name) == "" {
		p.addf("name is empty; say what the test shows")
	}
	r.check(p)
	r.refuseUnused(p)
	for _, name := range r.ExpectedTools {
		checkToolName(p, "expectedTools", name)
		if strings.Contains(name, ", ") {
			p.addf("expectedTools: %q looks like several names; give each as an element of its own", name)
		}
	}
	if r.Tier == tierToolsList && len(r.ExpectedTools) == 0 {
		p.addf("TOOLS_LIST needs expectedTools, with at least one name")
	}
	if r.Tier == tierToolCall {
		d.call = &call{tool: r.tool(p), arguments: r.arguments(p)}
		d.call.matcher, d.call.sample = r.sample(p)
	}
	return d
}

// refuseUnused allows an unused field that is empty, as some models fill in every field.
func (r request) refuseUnused(p *problems) {
	refuse := func(field string, isGiven bool, tiers ...string) {
		if isGiven && !slices.Contains(tiers, r.Tier) {
			p.addf("%s does not use %s; leave it out, or set mcpTier to %s", r.Tier, field, strings.Join(tiers, " or "))
		}
	}
	refuse("expectedTools", len(r.ExpectedTools) > 0, tierToolsList, tierToolCall)
	refuse("toolName", r.Tool != "", tierToolCall)
	refuse("toolArgumentsJson", r.Arguments != "" && r.Arguments != "{}", tierToolCall)
	refuse("mcpResultValidationTier", r.Check != "" && r.Check != checkNone, tierToolCall)
	refuse("mcpResultValidationSample", r.hasSample(), tierToolCall)
}

func (r request) hasSample() bool { return r.Sample != nil && *r.Sample != "" }

func checkToolName(p *problems, field, name string) {
	switch {
	case strings.TrimSpace(name) == "":
		p.addf("%s: a tool's name cannot be empty", field)
	case strings.Contains(name, "<<"):
		p.addf("%s: a test cannot name the tool %q, as it has << in it; no variable works in a tool's name", field, name)
	}
}

func (r request) tool(p *problems) string {
	if r.Tool == "" {
		p.addf("TOOL_CALL needs toolName")
		return ""
	}
	checkToolName(p, "toolName", r.Tool)
	return r.Tool
}

func (r request) arguments(p *problems) map[string]any {
	if r.Arguments == "" {
		p.addf("TOOL_CALL needs toolArgumentsJson; write {} for no arguments")
		return nil
	}
	value, err := jsonvalue.Decode([]byte(r.Arguments))
	switch {
	case err != nil && generatedValue().MatchString(r.Arguments):
		p.addf(`toolArgumentsJson is not JSON: %v; a variable goes within quotes, as in {"id": "{{uuid}}"}`, err)
	case err != nil:
		p.addf("toolArgumentsJson is not JSON: %v; write an object, or {} for no arguments", err)
	case jsonvalue.Object(value) == nil:
		p.addf("toolArgumentsJson must be a JSON object, not %s; write {} for no arguments", jsonvalue.Type(value))
	}
	return jsonvalue.Object(value)
}

// sample returns the key under result, if there is to be one, and its value.
func (r request) sample(p *problems) (suite.Matcher, any) {
	switch matcher := matcherOf[r.Check]; {
	case matcher == "" || matcher == suite.ValidJSON:
		if r.hasSample() {
			p.addf("mcpResultValidationSample would not be checked; leave it out, or set mcpResultValidationTier to CONTAINS_FIELDS, EXACT_FIELDS, CONTAINS or EQUALS")
		}
		return matcher, true
	case r.Sample == nil:
		p.addf("%s needs mcpResultValidationSample", r.Check)
		return "", nil
	default:
		return matcher, r.readSample(p, *r.Sample)
	}
}

// readSample reads a sample as JSON, or as text where the check allows that.
func (r request) readSample(p *problems, text string) any {
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		value = text
	}
	switch {
	case r.Check == checkEquals:
	case r.Check == checkContains:
		if _, isText := value.(string); !isText && !isCollection(value) {
			value = text // 42 is sought in "order 42".
		}
		if object, isObject := value.(map[string]any); value == "" || isObject && len(object) == 0 || hasEmptyArray(value) {
			p.addf("mcpResultValidationSample is empty or has [] in it, which under CONTAINS checks nothing; use EQUALS for what must be empty, or CONTAINS_FIELDS for any array")
		}
	case err != nil:
		p.addf("mcpResultValidationSample is not JSON, which %s needs: %v", r.Check, err)
	case !isCollection(value):
		p.addf("mcpResultValidationSample has no fields; %s needs a JSON object or array", r.Check)
	}
	return value
}

func isCollection(value any) bool {
	_, isArray := value.([]any)
	return isArray || jsonvalue.Object(value) != nil
}

func hasEmptyArray(value any) bool {
	if array, ok := value.([]any); ok {
		return len(array) == 0 || slices.ContainsFunc(array, hasEmptyArray)
	}
	for _, field := range jsonvalue.Object(value) {
		if hasEmptyArray(field) {
			return true
		}
	}
	return false
}
