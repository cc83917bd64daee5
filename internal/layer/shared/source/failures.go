package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

var (
	web          = lazy.Regexp(`(?i)^https?://`)
	variableHost = lazy.Regexp(`(?i)^(?:[^:]*\{|(?:https?|wss?|s?ftp|ssh|git|smb)://[^/]*\{[^/?#])`)
	refusal      = lazy.Regexp(`(?i)denied|forbidden|unauthori[sz]ed|unauthenticated|not (?:authori[sz]ed|authenticated|allowed|permitted)|permission|` +
		`authentication|(?:sign|log)[ -]?in\b|rate.?limit|too many requests|too (?:large|big)|\b(?:elicit\w*|sampling|roots)\b`)
)

// NeedNotBeRead reports whether a server may list a resource and not serve it: a
// client fetches a web address by itself, and a folder has no content.
func (s *Source) NeedNotBeRead() bool {
	return s.Kind != Prompt && (web().MatchString(s.ID) || s.Item.Text("mimeType") == "inode/directory")
}

// IsLargerThan reports whether a resource says that it has more bytes than the limit.
func (s *Source) IsLargerThan(limit int) bool {
	size, _ := jsonvalue.Int(s.Item["size"])
	return size > limit
}

// IsIn reports whether a list of resources has this one.
func (s *Source) IsIn(items []catalog.Item) bool {
	return slices.ContainsFunc(items, func(item catalog.Item) bool { return item.Text("uri") == s.ID })
}

// HasVariableHost reports whether a template's values choose the host, so that
// a made-up one could send the server to a real address.
func (s *Source) HasVariableHost() bool {
	return s.Kind == Template && variableHost().MatchString(s.ID)
}

// IsRefusal reports whether an error's message blames the caller's rights, its
// capabilities or a limit, and so says nothing about the source.
func (s *Source) IsRefusal(message string) bool {
	return refusal().MatchString(strings.ReplaceAll(message, s.ID, ""))
}

// IsUnknown reports whether an error's message says only that the server has no such prompt.
func (s *Source) IsUnknown(message string) bool {
	name := `(?::? +\W?` + regexp.QuoteMeta(strings.ToValidUTF8(s.ID, "")) + `\W?)?`
	wording := `(?i)(?:(?:unknown|no such) prompt(?: name)?|prompt` + name + ` (?:was |is )?(?:not found|does not exist))` + name + `\W*$`
	matched, _ := regexp.MatchString(wording, message) // A name too long to compile matches nothing.
	return s.Kind == Prompt && matched
}
