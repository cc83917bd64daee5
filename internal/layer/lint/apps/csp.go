package apps

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
)

// maxOrigins bounds the undeclared origins that are reported for one view.
const maxOrigins = 10

var (
	cspKeys        = []string{"connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"}
	permissionKeys = []string{"camera", "microphone", "geolocation", "clipboardWrite"}
)

// A metaChecker collects the faults of a view's _meta.ui.
type metaChecker []finding.Finding

func checkMeta(meta any) []finding.Finding {
	var c metaChecker
	ui := c.object("_meta.ui", meta, "csp", "permissions", "domain", "prefersBorder")
	csp := c.object("_meta.ui.csp", ui["csp"], cspKeys...)
	for _, key := range cspKeys {
		path := "_meta.ui.csp." + key
		origins, isList := csp[key].([]any)
		c.checkType(path, csp[key], isList, "a list of origins")
		for _, entry := range origins {
			c.origin(path, entry)
		}
		if ui[key] != nil {
			c.report(finding.Warning, "has _meta.ui.%s, which hosts read only under csp", key)
		}
	}
	permissions := c.object("_meta.ui.permissions", ui["permissions"], permissionKeys...)
	for _, key := range permissionKeys {
		c.object("_meta.ui.permissions."+key, permissions[key])
	}
	_, isText := ui["domain"].(string)
	c.checkType("_meta.ui.domain", ui["domain"], isText, "a string")
	_, isBool := ui["prefersBorder"].(bool)
	c.checkType("_meta.ui.prefersBorder", ui["prefersBorder"], isBool, "true or false")
	return c
}

func (c *metaChecker) report(severity finding.Severity, format string, args ...any) {
	*c = append(*c, metadataRule.Newf(format, args...).WithSeverity(severity))
}

// checkType reports a value that is present but not of the wanted type.
func (c *metaChecker) checkType(path string, value any, fits bool, want string) {
	if value != nil && !fits {
		c.report(finding.Error, "has %s in %s; want %s", jsonvalue.Show(value), path, want)
	}
}

func (c *metaChecker) object(path string, value any, known ...string) map[string]any {
	object, isObject := value.(map[string]any)
	c.checkType(path, value, isObject, "an object")
	for _, key := range jsonvalue.Keys(object) {
		if meant, ok := misspelt(key, known...); ok && object[meant] == nil {
			c.report(finding.Warning, "has the key %s in %s; did you mean %s?", pass.Name(key), path, meant)
		}
	}
	return object
}

func (c *metaChecker) origin(path string, entry any) {
	switch text := jsonvalue.String(entry); {
	// A host joins the entries into a header, where these would add sources or directives.
	case text == "" || strings.ContainsAny(text, " \t\r\n;,'\""):
		c.report(finding.Error, "has %s in %s; want one origin, such as https://example.com", jsonvalue.Show(entry), path)
	case slices.Contains([]string{"*", "https:", "http:", "https://*", "http://*"}, text):
		c.report(finding.Warning, "has %s in %s, which allows every origin", jsonvalue.Show(entry), path)
	}
}

// checkOrigins looks at the tags of the page. What its scripts fetch cannot be seen.
func (v *View) checkOrigins() []finding.Finding {
	var findings []finding.Finding
	reported := map[string]bool{}
	for tokens := html.NewTokenizer(bytes.NewReader(v.Data)); len(findings) < maxOrigins; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			break
		}
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		tag := tokens.Token()
		address, key := loads(tag)
		target, err := url.Parse(strings.TrimSpace(address))
		if err != nil || target.Host == "" {
			continue
		}
		origin := cmp.Or(target.Scheme, "https") + "://" + target.Host
		if !reported[key+origin] && !slices.ContainsFunc(jsonvalue.Strings(v.Meta, "csp", key), func(entry string) bool { return allows(entry, target) }) {
			reported[key+origin] = true
			findings = append(findings, blockedRule.Newf("has a <%s> from %s, which is not in _meta.ui.csp.%s", tag.Data, pass.Name(origin), key))
		}
	}
	return findings
}

// loads returns the address that a tag loads, if any, and the key of csp that must allow it.
func loads(tag html.Token) (address, key string) {
	attributes := map[string]string{}
	for _, attribute := range tag.Attr {
		attributes[attribute.Key] = attribute.Val
	}
	switch tag.Data {
	case "script", "img", "audio", "video", "source":
		return attributes["src"], "resourceDomains"
	case "iframe":
		return attributes["src"], "frameDomains"
	case "link":
		if strings.EqualFold(attributes["rel"], "stylesheet") {
			return attributes["href"], "resourceDomains"
		}
	}
	return "", ""
}

// allows compares only hosts, so that it never reports what a browser would load.
func allows(entry string, target *url.URL) bool {
	if entry == cmp.Or(target.Scheme, "https")+":" {
		return true
	}
	if _, rest, hasScheme := strings.Cut(entry, "://"); hasScheme {
		entry = rest
	}
	entry, _, _ = strings.Cut(strings.ToLower(entry), "/")
	entry, _, _ = strings.Cut(entry, ":")
	host := strings.ToLower(target.Hostname())
	suffix, isWildcard := strings.CutPrefix(entry, "*")
	return host == entry || isWildcard && strings.HasSuffix(host, suffix)
}
