package conformance

import (
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

const metaLabel = `[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?`

var (
	metaKeyForm = lazy.Regexp(`^(?:` + metaLabel + `(?:\.` + metaLabel + `)*/)?(?:[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?$`)
	uriScheme   = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	// notInURI leaves out letters beyond ASCII, which clients take as they would in an IRI.
	notInURI = lazy.Regexp(`[\x00-\x20"<>\\^{|}` + "`]")
)

var metaKey = &rule{
	id: "protocol.meta-key", severity: must, page: "basic/index", revisions: span{first: revision.V20250618},
	summary: "An extension's identifier is not of the form prefix/name. A malformed key in the _meta of a listed item is a warning, or a note if a host or a framework chose it.",
	reason:  "The prefix keeps one vendor's keys apart from another's, and clients may drop a key that they cannot read.",
	fix:     "Write com.example/name: labels that start with a letter, one slash, and a name that starts and ends with a letter or digit.",
	probe: func(p *probe) {
		for _, id := range jsonvalue.Keys(jsonvalue.Object(p.session.Identity.Capabilities, "extensions")) {
			if p.revision.Modern() && (!strings.Contains(id, "/") || !metaKeyForm().MatchString(id)) {
				p.fail("An extension's identifier is not of the form prefix/name", "capabilities.extensions: "+jsonvalue.Show(id))
			}
		}
		reported := map[string]bool{}
		for _, list := range p.declaredLists() {
			for _, item := range list.Items {
				for _, key := range jsonvalue.Keys(item.Object("_meta")) {
					if metaKeyForm().MatchString(key) || reported[key] || len(reported) == maxEvidence {
						continue
					}
					reported[key] = true
					imposed := key == "_fastmcp" || strings.HasPrefix(key, "openai/")
					p.report(noteIf(imposed, should), "The _meta key "+jsonvalue.Show(key)+" is malformed", "in "+jsonvalue.Show(item.Name()))
				}
			}
		}
	},
}

var resourceURI = &rule{
	id: "protocol.resource-uri", severity: must, page: "server/resources", capability: "resources",
	summary: "The uri of a listed resource has no valid scheme. A character that must be percent-encoded, such as a space, is a warning.",
	reason:  "Clients that parse it reject the whole list, or ask for it in another spelling.",
	fix:     "Write a URI as RFC 3986 has it, such as notes://inbox/first%20note.",
	probe: func(p *probe) {
		var noScheme, unescaped []string
		for _, item := range p.items(session.Resources) {
			switch uri, ok := item["uri"].(string); {
			case !ok: // protocol.message-shape reports it.
			case !uriScheme().MatchString(uri):
				noScheme = append(noScheme, "uri: "+jsonvalue.Show(uri))
			case notInURI().MatchString(uri):
				unescaped = append(unescaped, "uri: "+jsonvalue.Show(uri))
			}
		}
		if len(noScheme) > 0 {
			p.fail("The uri of a listed resource has no valid scheme", noScheme[:min(len(noScheme), maxEvidence)]...)
		}
		if len(unescaped) > 0 {
			p.report(should, "The uri of a listed resource has a character that must be percent-encoded", unescaped[:min(len(unescaped), maxEvidence)]...)
		}
	},
}
