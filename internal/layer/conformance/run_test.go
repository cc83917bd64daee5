package conformance_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/dev/faulty"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/conformance"
	"github.com/mcpspec/mcpspec/spec"
)

func TestCorrectServersPass(t *testing.T) {
	t.Parallel()
	type setting struct {
		over      transport
		revisions []string
	}
	runAll(t, map[string]setting{
		"stdio":             {stdio, []string{revA, revB, revC, revD, revE}},
		"stdio, oldest":     {stdio, []string{revA}},
		"stdio, modern":     {stdio, []string{revE}},
		"http":              {streamable, []string{revA, revB, revC, revD, revE}},
		"http, legacy":      {streamable, []string{revC}},
		"http, modern":      {streamable, []string{revE}},
		"http+sse, with it": {sse, []string{revA, revB, revC, revD}},
	}, func(t *testing.T, s setting) {
		t.Helper()
		log := filepath.Join(t.TempDir(), "log")
		result := runSuite(t, conformanceSuite, s.over(t, withFeatures(script{Revisions: s.revisions, PageSize: 2, Log: log})))
		if slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return f.Severity != engine.Note }) {
			t.Errorf("a correct server was accused:%s", listing(result))
		}
		if want := "checked on " + strings.Join(s.revisions, ", "); !slices.Equal(result.Remarks, []string{want}) {
			t.Errorf("got %q, want %q", result.Remarks, want)
		}
		if len(result.Checks) != len(conformance.Rules()) {
			t.Errorf("%d checks for %d rules", len(result.Checks), len(conformance.Rules()))
		}
		for _, check := range result.Checks {
			if check.Outcome == finding.Undecided || check.Outcome == finding.NotApplicable && check.Reason == "" {
				t.Errorf("%+v", check)
			}
		}
		received, err := faulty.ReadLog(log)
		if err != nil || len(received) == 0 {
			t.Fatalf("the log has %d entries: %v", len(received), err)
		}
		for _, tool := range received.Tools() {
			if !strings.HasPrefix(tool, "mcpspec_no_such") {
				t.Errorf("the tool %s was called", tool)
			}
		}
	})
}

type expectation struct {
	over     transport
	revision string
	id       string
	severity engine.Severity
}

func shippedFaults() map[string]expectation {
	return map[string]expectation{
		"stdout-log-noise":                   {stdio, revD, "protocol.stdout-clean", engine.Error},
		"lsp-content-length-framing":         {stdio, revD, "protocol.stdout-clean", engine.Error},
		"orphan-after-stdin-eof":             {stdio, revD, "portability.exit-on-eof", engine.Warning},
		"long-request-line-truncated":        {stdio, revD, "portability.long-request", engine.Warning},
		"reply-to-notification":              {stdio, revD, "protocol.notification-no-reply", engine.Error},
		"string-id-rejected":                 {streamable, revD, "protocol.id-echo", engine.Error},
		"crash-on-malformed-id":              {stdio, revD, "portability.malformed-id", engine.Warning},
		"unknown-method-silence":             {stdio, revD, "protocol.unknown-method", engine.Error},
		"exit-on-discover-probe":             {stdio, revD, "portability.discovery-probe", engine.Warning},
		"request-meta-rejected":              {stdio, revD, "protocol.request-meta", engine.Warning},
		"unknown-client-capability-rejected": {stdio, revD, "protocol.unknown-capability", engine.Warning},
		"newer-version-refused":              {stdio, revA, "portability.version-refused", engine.Warning},
		"advertised-capability-missing":      {stdio, revD, "protocol.declared-feature-works", engine.Warning},
		"cursor-never-advances":              {stdio, revD, "protocol.pagination-ends", engine.Warning},
		"empty-cursor-on-last-page":          {streamable, revD, "portability.empty-cursor", engine.Warning},
		"get-neither-sse-nor-405":            {streamable, revD, "protocol.http-get", engine.Error},
		"valid-accept-gets-406":              {streamable, revD, "protocol.http-accept", engine.Warning},
		"second-session-fails":               {streamable, revD, "protocol.concurrent-sessions", engine.Warning},
		"cross-client-response":              {streamable, revD, "protocol.cross-client", engine.Error},
		"oauth-metadata-unreachable":         {streamable, revD, "protocol.auth-discovery", engine.Error},
		// The TypeScript SDK does this too.
		"discover-gets-session-error": {streamable, revD, "portability.discovery-probe", engine.Note},
		"trailing-slash-redirect":     {overTLS("/mcp/"), revD, "mcp.initialize", engine.Error},
	}
}

func TestShippedFaults(t *testing.T) {
	t.Parallel()
	runAll(t, shippedFaults(), func(t *testing.T, e expectation) {
		t.Helper()
		_, mode, _ := strings.Cut(t.Name(), "/")
		options := e.over(t, script{Modes: []string{mode}, Revisions: []string{e.revision}})
		text := conformanceSuite
		if strings.HasPrefix(options.URL, "https") {
			text += "\nserver: {tls: {insecure: true}}"
		}
		result := runSuite(t, text, options)
		if _, ok := find(result, e.id, e.severity); !ok {
			t.Errorf("want the %s %s, got:%s", e.severity, e.id, listing(result))
		}
		wantNoOtherError(t, result, e.id)
	})
}

func overTLS(path string) transport {
	return func(t *testing.T, s script) spec.Options {
		t.Helper()
		server := httptest.NewTLSServer(faulty.New(s))
		t.Cleanup(server.Close)
		return spec.Options{URL: server.URL + path}
	}
}

func TestAFaultOnSeveralRevisionsIsOneFinding(t *testing.T) {
	t.Parallel()
	s := script{Revisions: []string{revB, revC, revD}, Hook: on("ping", func(x *faulty.Exchange) {
		if x.Revision != revC && x.Result() != nil {
			x.Reply(object{"pong": true})
		}
	})}
	result := runSuite(t, conformanceSuite, streamable(t, s))
	f, _ := find(result, "protocol.ping", engine.Error)
	if len(result.Findings) != 1 || !slices.Equal(f.Revisions, []string{revB, revD}) ||
		f.Reference != "https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/ping" ||
		!strings.Contains(strings.Join(f.Details, "\n"), `{"pong":true}`) {
		t.Errorf("got %s with the page %s", listing(result), f.Reference)
	}
}

func TestAPinKeepsToOneRevision(t *testing.T) {
	t.Parallel()
	s := script{Rules: rules{{Method: "ping", Revision: revB, Result: object{"pong": true}}}}
	result := runSuite(t, "tests: [{name: t, conformance: true, protocol: 2025-06-18}]", streamable(t, s))
	if result.Status != engine.Passed || !slices.Equal(result.Remarks, []string{"checked on " + revC}) {
		t.Errorf("%s, %q:%s", result.Status, result.Remarks, listing(result))
	}
}

func TestAServerThatCannotStartHasOneFinding(t *testing.T) {
	t.Parallel()
	result := runSuite(t, conformanceSuite, stdio(t, script{Rules: rules{{Method: faulty.Launch, Stderr: "no config", Exit: new(3)}}}))
	if f, ok := find(result, "server.start", engine.Error); !ok || len(result.Findings) != 1 || !slices.Contains(f.Stderr, "no config") {
		t.Errorf("got:%s", listing(result))
	}
}

func TestWhatCannotBeDecidedIsNeitherPassedNorFailed(t *testing.T) {
	t.Parallel()
	s := script{Revisions: []string{revD}, Rules: rules{{Method: "mcpspec/no-such-method", Status: http.StatusTooManyRequests}}}
	result := runSuite(t, conformanceSuite, streamable(t, s))
	if check := checkOf(result, "protocol.unknown-method"); check.Outcome != finding.Undecided || !strings.Contains(check.Reason, "429") || len(result.Findings) > 0 {
		t.Errorf("%+v:%s", check, listing(result))
	}
	if check := checkOf(result, "protocol.prompt-errors"); check.Outcome != finding.NotApplicable || check.Reason != "the server does not declare prompts" {
		t.Errorf("%+v", check)
	}
}

func TestAnEmptyListDoesNotHideThatARuleWasChecked(t *testing.T) {
	t.Parallel()
	s := script{
		Revisions:    []string{revD},
		Capabilities: object{"tools": object{}, "prompts": object{}, "tasks": object{"list": object{}}},
		Rules: rules{
			{Method: "tools/list", Result: object{"tools": []any{}}},
			{Method: "prompts/list", Result: object{"prompts": []any{}}},
			{Method: "resources/list", Result: object{"resources": []any{}}},
			{Method: "tasks/list", Result: object{"tasks": []any{}}},
		},
	}
	result := runSuite(t, conformanceSuite, streamable(t, s))
	for _, id := range []string{"protocol.capability-declared", "protocol.task-capability"} {
		if check := checkOf(result, id); check.Outcome != finding.Held {
			t.Errorf("%+v:%s", check, listing(result))
		}
	}
}

func TestChecksGoOnAfterAProbeKillsTheServer(t *testing.T) {
	t.Parallel()
	s := withFeatures(script{Revisions: []string{revD}, Rules: rules{{Method: "mcpspec/no-such-method", Stderr: "KeyError", Exit: new(1)}}})
	result := runSuite(t, conformanceSuite, stdio(t, s))
	f, ok := find(result, "protocol.unknown-method", engine.Error)
	if !ok || len(result.Findings) != 1 || !slices.Contains(f.Stderr, "KeyError") || checkOf(result, "protocol.prompt-errors").Outcome != finding.Held {
		t.Errorf("got:%s", listing(result))
	}
}
