package portability

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/lint/pass"
)

// firstInvalidCharacter returns the first character that is no ASCII letter or digit and not
// in extra, or is empty.
func firstInvalidCharacter(name, extra string) string {
	for _, r := range name {
		if !isLetter(r) && (r < '0' || r > '9') && !strings.ContainsRune(extra, r) {
			return string(r)
		}
	}
	return ""
}

func isLetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

func startsLikeIdentifier(name string) bool {
	return name != "" && (isLetter(rune(name[0])) || name[0] == '_')
}

var nameCharacters = rule{
	Rule: finding.Rule{
		ID: "portability.name-characters", Severity: finding.Warning,
		Summary: "A tool's name has a character, such as a dot, that model APIs do not take.",
		Reason:  "A host that passes the name on as it is gets every request refused.",
		Fix:     "Start with a letter, and use only letters, digits, _ and -.",
	},
	tool: func(c checker, t *pass.Tool) {
		name := t.Name()
		v := violation{field: "name"}
		var broken []limit
		if bad := firstInvalidCharacter(name, "_-"); bad != "" {
			v.what, broken = "has "+jsonvalue.Show(bad)+" in its name", append(broken, nameCharacterLimits...)
		}
		if firstInvalidCharacter(name, "_-.:") != "" {
			broken = append(broken, geminiNameLimit)
		} else if name != "" && !startsLikeIdentifier(name) && v.what == "" {
			v.what, broken = "has a name that does not start with a letter", append(broken, geminiNameLimit.withCaveat("not where a host puts the server's name first"))
		}
		if len(broken) > 0 {
			v.evidence = pass.Quote("name", name)
			c.report(v, broken...)
		}
	},
}

var nameTooLong = rule{
	Rule: finding.Rule{
		ID: "portability.name-too-long", Severity: finding.Warning,
		Summary: "A tool's name is longer than a model API takes.",
		Reason:  "The API refuses the whole request, whichever tool the model would have used.",
		Fix:     "Shorten the name, to 40 characters or fewer if hosts are to add the server's name.",
	},
	tool: func(c checker, t *pass.Tool) {
		length := utf8.RuneCountInString(t.Name())
		if broken := exceeded(nameLengthLimits, length); len(broken) > 0 {
			c.report(violation{"name", fmt.Sprintf("has a name of %d characters", length), pass.Quote("name", t.Name())}, broken...)
		}
	},
}

// A prefixLimit is on a tool's name once a host has put the server's before it.
type prefixLimit struct {
	limit
	// added is the length of what the host adds besides the server's name, and
	// longestServer is the length at which it cuts the server's name, if it does.
	added, longestServer int
}

// Users choose the name under which a server is configured. Nearly any is as
// long as the first of these, and many are as long as the second.
const (
	shortServerName = 10
	longServerName  = 17
)

var prefixedNameTooLong = rule{
	Rule: finding.Rule{
		ID: "portability.prefixed-name-too-long", Severity: finding.Warning,
		Summary: "A tool's name leaves too little room for the server's name, which hosts put before it.",
		Reason:  "It works or fails by what each user happens to call the server in their configuration.",
		Fix:     "Shorten the name to 40 characters or fewer. The server's name need not be in it.",
	},
	tool: func(c checker, t *pass.Tool) {
		length := utf8.RuneCountInString(t.Name())
		var broken []limit
		serverName := longServerName
		for _, l := range prefixedNameLimits {
			switch {
			case l.exceededBy(length, shortServerName):
				broken, serverName = append(broken, l.limit), shortServerName
			case l.exceededBy(length, longServerName):
				broken = append(broken, l.withCaveat(fmt.Sprintf("under a server name of %d characters", longServerName)))
			}
		}
		if len(broken) > 0 {
			what := fmt.Sprintf("has a name of %d characters, too long beside a server name of %d", length, serverName)
			c.report(violation{"name", what, pass.Quote("name", t.Name())}, broken...)
		}
	},
}

func (l prefixLimit) exceededBy(tool, server int) bool {
	if l.longestServer > 0 {
		server = min(server, l.longestServer)
	}
	return tool+server+l.added > l.max
}

var propertyKey = rule{
	Rule: finding.Rule{
		ID: "portability.property-key", Severity: finding.Warning,
		Summary: "A parameter's name has a character or a length that a model API does not take.",
		Reason:  "Names such as filter[id] or $top, taken over from a web API, get the whole request refused.",
		Fix:     "Use up to 64 letters, digits and _, and map the name to the web API's in the handler.",
	},
	tool: func(c checker, t *pass.Tool) {
		for parameter := range t.Input.Root().Properties() {
			key := parameter.Key
			var broken []limit
			for _, l := range propertyKeyLimits {
				if key == "" || len(key) > l.max || firstInvalidCharacter(key, "_.-") != "" {
					broken = append(broken, l)
				}
			}
			if !startsLikeIdentifier(key) || len(key) > geminiKeyLimit.max || firstInvalidCharacter(key, "_") != "" {
				broken = append(broken, geminiKeyLimit)
			}
			if len(broken) > 0 {
				c.report(violation{parameter.Path, "has a parameter named " + jsonvalue.Show(key), pass.Quote("name", key)}, broken...)
			}
		}
	},
}
