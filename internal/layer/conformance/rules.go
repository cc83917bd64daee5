// Package conformance checks a server against the MCP specification. A Watcher checks the
// traffic of any test. The conformance layer also sends probes, none of which calls an
// advertised tool.
package conformance

import (
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// The severities of the specification's keywords.
const (
	must     = finding.Error
	should   = finding.Warning
	advisory = finding.Note
)

// noteIf lowers to a note what an official SDK does by itself, or what harms nobody.
func noteIf(harmless bool, severity finding.Severity) finding.Severity {
	if harmless {
		return advisory
	}
	return severity
}

// warningIf lowers an error to a warning.
func warningIf(lower bool) finding.Severity {
	if lower {
		return should
	}
	return must
}

// A rule is one check, and where it applies.
type rule struct {
	id       string
	severity finding.Severity
	// page is the path of the specification's page in 2026-07-28.
	page      string
	revisions span
	// transports is nil for all.
	transports []session.Transport
	// capability, if set, skips the probe on a server that does not declare it.
	capability string
	// newestOnly skips the probe on all but the server's newest revision.
	newestOnly bool

	summary, reason, fix string

	// probe checks the rule on each revision's session. If it is nil, the Watcher or another
	// rule's probe does.
	probe func(*probe)
	// ownConnection runs the probe once, on the newest revision in its span. It opens the
	// connections that it needs, and may break them.
	ownConnection bool
}

// A span is a range of revisions. An empty end is open.
type span struct{ first, last revision.Revision }

var (
	legacy = span{last: revision.LastLegacy}
	modern = span{first: revision.V20260728}
	// legacyHTTP is the revisions in which Streamable HTTP has sessions.
	legacyHTTP = span{revision.V20250326, revision.LastLegacy}

	overStdio = []session.Transport{session.Stdio}
	overHTTP  = []session.Transport{session.HTTP}
	overSSE   = []session.Transport{session.SSE}
	atURL     = []session.Transport{session.HTTP, session.SSE}
)

func (s span) has(r revision.Revision) bool { return r >= s.first && (s.last == "" || r <= s.last) }

func (s span) list() []revision.Revision {
	return slices.DeleteFunc(revision.All(), func(r revision.Revision) bool { return !s.has(r) })
}

func (r *rule) appliesTo(transport session.Transport) bool {
	return r.transports == nil || slices.Contains(r.transports, transport)
}

// scope says where the rule applies: "on 2026-07-28 over stdio".
func (r *rule) scope() string {
	var parts []string
	if all := r.revisions.list(); len(all) == 1 {
		parts = append(parts, "on "+string(all[0]))
	} else if len(all) < len(revision.All()) {
		parts = append(parts, "on "+string(all[0])+" to "+string(all[len(all)-1]))
	}
	if r.transports != nil {
		names := map[session.Transport]string{session.Stdio: "stdio", session.HTTP: "Streamable HTTP", session.SSE: "HTTP+SSE"}
		var over []string
		for _, transport := range r.transports {
			over = append(over, names[transport])
		}
		parts = append(parts, "over "+printable.List(over, "and"))
	}
	return strings.Join(parts, " ")
}

// reference is the address of the rule's page in one revision.
func (r *rule) reference(rev revision.Revision) string {
	page := r.page
	switch {
	case rev.Modern() && page == tasksPage:
		return "https://modelcontextprotocol.io/extensions/tasks/overview"
	case rev.Modern():
	case strings.HasPrefix(page, "basic/transports"):
		page = "basic/transports"
	case strings.HasPrefix(page, "basic/authorization"):
		page = "basic/authorization"
	case page == "basic/index" && rev == revision.V20241105:
		page = "basic/messages"
	case page == "schema" && rev < revision.V20250618:
		return "https://github.com/modelcontextprotocol/modelcontextprotocol/blob/main/schema/" + string(rev) + "/schema.ts"
	default:
		page = strings.Replace(page, "basic/patterns/", "basic/utilities/", 1)
	}
	return "https://modelcontextprotocol.io/specification/" + string(rev) + "/" + strings.TrimSuffix(page, "/index")
}

// finding describes a violation of the rule on one revision.
func (r *rule) finding(rev revision.Revision, severity finding.Severity, message string, evidence []string) finding.Finding {
	return finding.Finding{
		ID: r.id, Severity: severity, Message: message, Details: evidence,
		Revisions: []string{string(rev)}, Reference: r.reference(rev),
	}
}

// all lists the rules in the order in which their probes run on a session:
// first those that others build on, last those that may end it.
func all() []*rule {
	return []*rule{
		envelope, messageShape, validUTF8, stdoutClean, resultType, serverInfo, reservedCodes, noServerRequests,
		inputRequiredValid, progressValid, structuredConforms, structuredAsText, binaryBase64, mimeType,
		requestID, unknownReference, samplingTools, unexpectedChange,
		taskUnasked, taskShape, taskStatus, taskGuessable, taskSupport, elicitationSecret, elicitationURL,

		initializeResult, discover, declaredListWorks, ping, paginationEnds, emptyCursor, toolsCapabilityEmpty,
		inputSchemaObject, toolName, schemasValid, headerAnnotation, toolOrder, cacheHints, metaKey, resourceURI,
		notificationNoReply, unknownMethod, idEcho, requestMeta, unknownCapability, cancelUnknownIgnored, capabilityDeclared,
		declaredFeatureWorks, invalidCursor, unknownTool, listedResource, listedPrompt, completionWorks,
		resourceNotFound, promptErrors, errorCode, noUnaskedLogs,
		metaRequired, unsupportedVersion, listenAckFirst, listenFilter, invalidLogLevel,
		taskCapability, taskUnknown,

		httpContentType, httpAccepted, httpAccept, sessionIDASCII, eventID, sseEndpoint, httpGet, httpOrigin, httpBadVersion,
		httpHeaderCheck, httpUnknownMethod, sessionMissing, sessionEnded, clientCapsRespected,
		longRequest, batchAccepted,

		discoveryProbe, versionCounterOffer, versionKept, versionRefused, noEarlyRequests,
		stateless, listConnectionFree, initializeNamesVersions, httpNoLegacy,
		malformedID, exitOnEOF, legacyExitOnEOF, redirected, concurrentSessions, crossClient, wrongStream, sdkClient,

		authDiscovery, authResource, authServerMetadata, authPKCE, authTokenValidated, authInvalidToken, authAudience,
	}
}

// Rules lists what this package reports.
func Rules() []finding.Rule {
	var rules []finding.Rule
	for _, r := range all() {
		revisions := r.revisions.list()
		summary := r.summary
		if scope := r.scope(); scope != "" {
			summary += " Checked " + scope + "."
		}
		rules = append(rules, finding.Rule{
			ID: r.id, Severity: r.severity, Summary: summary, Reason: r.reason, Fix: r.fix,
			Reference: r.reference(revisions[len(revisions)-1]),
		})
	}
	slices.SortStableFunc(rules, func(a, b finding.Rule) int { return strings.Compare(b.Family(), a.Family()) })
	return rules
}
