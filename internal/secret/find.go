package secret

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// A Span is the place of a credential within a longer text. Spans may overlap.
type Span struct {
	Start, End int
	// Name is that of its parameter, or a word such as "password".
	Name string
	// Origin says where it stands, such as "the URL's user".
	Origin string
	// IsGuess is set where only its looks make it a credential.
	IsGuess bool
}

var (
	// The groups are the user with any password, and the path. The second form
	// is a password with a / ? or # that should have been escaped.
	address = lazy.Regexp(`(?:[:"']|^)//(?:([^/?#\s"]*|[^/?#\s":@]*:\d*[^\d/?#\s"@][^\s"@]*)@)?[^/?#\s",]*([^?#\s",]*)`)
	// Go's MySQL driver, Oracle's and proxy settings take a password without a scheme before it.
	driverPassword = lazy.Regexp(`\w:([^\s"/]+)@(?:tcp|unix)\(|\boracle:\w+:\w+/([^\s"@]+)@|^[\w.-]+:([^\s"/]+)@[\w.-]+:\d{2,5}(?:/|$)`)
	pathSegment    = lazy.Regexp(`[^/]+`)
	queryPair      = lazy.Regexp(`[?&]([\w.%-]+)=([^&#\s"']+)`)
	// In a connection string a value runs to the semicolon.
	connectionPair = lazy.Regexp(`([A-Za-z][\w ]*?) *= *(?:\{([^}]+)\}|([^;"'{][^;"]*))`)
	// The groups are the name, the separator and three ways to write the value.
	assignment = lazy.Regexp(`([\w.-]+)\\?["']?(\s*[=:]\s*| +)(?:\\?"` + scheme + `([^"\\]*)|'` + scheme + `([^']*)|` + scheme + `([^\s"'&;,{}\[\]]+))`)
	wholeWord  = lazy.Regexp(`^([\w.-]+)(?:=|: ?)` + scheme + `((?s).+)$`)
	keyPiece   = lazy.Regexp(`[\w+.~-]+=*`)
)

const scheme = `(?i:(?:Bearer|Basic|Token) +)?`

// Find lists the credentials within a URL, a connection string, JSON, a script
// or a line of YAML. It reads the text itself, since a malformed URL is shown too.
func Find(text string) []Span {
	spans := slices.Concat(findInURLs(text), findByName(text), FindByShape(text))
	return slices.DeleteFunc(spans, func(s Span) bool { return s.Start == s.End || containsAny(text[s.Start:s.End], "<<", "${") })
}

// FindInArgument is Find for a word of a command line that follows previous.
func FindInArgument(previous, word string) []Span {
	flag := ""
	if strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && !strings.HasPrefix(word, "-") {
		flag = previous
	}
	if isNamedValue(flag, word) {
		return append(Find(word), Span{End: len(word), Name: flag, Origin: "the argument after " + flag})
	}
	spans := Find(word)
	if match := wholeWord().FindStringSubmatchIndex(word); match != nil {
		name, value := word[:match[3]], word[match[4]:]
		isHeader := flag == "--header" || flag == "-H"
		isNamed := isNamedValue(name, value) && (isHeader || name[0] == '-' || Is(name, value))
		if isNamed || (isHeader || looksLikeKey(value)) && !strings.Contains(value, "${") {
			return append(spans, Span{match[4], len(word), name, "the value of " + name + " in the command", !isNamed})
		}
	}
	if user, password, _ := strings.Cut(word, ":"); (flag == "-u" || flag == "--user") && strings.Trim(password, "0123456789") != "" {
		spans = append(spans, Span{Start: len(user) + 1, End: len(word), Name: "password", Origin: "the password after " + flag})
	}
	// After -p stands a port, a package or a password.
	if flag == "-p" && hasRandomPart(word) && !strings.ContainsAny(word, "/:@.") {
		spans = append(spans, Span{End: len(word), Name: "password", Origin: "the argument after -p"})
	}
	// Paths, packages and images are full of hashes.
	pieces := [][]int{{0, len(word)}}
	if !strings.ContainsAny(word, `/\@`) {
		pieces = append(pieces, keyPiece().FindAllStringIndex(word, -1)...)
	}
	for _, at := range pieces {
		if looksLikeKey(word[at[0]:at[1]]) {
			spans = append(spans, Span{at[0], at[1], "key", "an argument that looks like a key", true})
		}
	}
	return spans
}

// isNamedValue is Is for a flag or a query, where a key is seldom an id.
func isNamedValue(name, value string) bool {
	return (Is(name, value) || IsName(name) && !isSetting(value)) && !strings.Contains(value, "<<")
}

func findInURLs(text string) []Span {
	var spans []Span
	if strings.Contains(text, "@") {
		for _, groups := range driverPassword().FindAllStringSubmatchIndex(text, -1) {
			start, end := lastGroup(groups)
			spans = append(spans, Span{Start: start, End: end, Name: "password", Origin: "the connection string's password"})
		}
	}
	if !strings.Contains(text, "//") {
		return spans
	}
	for _, match := range address().FindAllStringSubmatchIndex(text, -1) {
		if start, end := match[2], match[3]; start >= 0 {
			user, password, hasPassword := strings.Cut(text[start:end], ":")
			if hasPassword {
				spans = append(spans, Span{Start: start + len(user) + 1, End: end, Name: "password", Origin: "the URL's password, as it is written there"})
			}
			// A token goes in the user's place, with no password or a fixed one.
			isToken := looksLikeKey(user) || password == "" && hasRandomPart(user) || password == "x-oauth-basic"
			if isToken || !hasPassword && strings.HasSuffix(strings.TrimSuffix(text[:match[0]], "s"), "http") {
				spans = append(spans, Span{start, start + len(user), "user", "the URL's user", !isToken})
			}
		}
		for _, at := range pathSegment().FindAllStringIndex(text[match[4]:match[5]], -1) {
			if start, end := match[4]+at[0], match[4]+at[1]; looksLikeKey(text[start:end]) {
				spans = append(spans, Span{start, end, "path_key", "the key in the URL's path", true})
			}
		}
	}
	for _, at := range queryPair().FindAllStringSubmatchIndex(text, -1) {
		name, _ := url.QueryUnescape(text[at[2]:at[3]]) // A malformed name says nothing.
		if value := text[at[4]:at[5]]; isNamedValue(name, value) || looksLikeKey(value) {
			spans = append(spans, Span{at[4], at[5], name, name + " in the URL's query, as it is written there", !isNamedValue(name, value)})
		}
	}
	return spans
}

func findByName(text string) []Span {
	var spans []Span
	add := func(name string, start, end int) {
		spans = append(spans, Span{Start: start, End: end, Name: name, Origin: "the value of " + name})
	}
	for from := 0; strings.ContainsAny(text[from:], "=:-"); {
		rest := text[from:]
		match := assignment().FindStringSubmatchIndex(rest)
		if match == nil {
			break
		}
		name, separator := rest[match[2]:match[3]], strings.TrimSpace(rest[match[4]:match[5]])
		start, end := lastGroup(match)
		switch value := rest[start:end]; {
		case separator == "" && !strings.HasPrefix(name, "-"): // As in "get token now".
		case separator == "=" && value == "=": // A comparison, as in an assertion.
		case name == "auth" && separator == ":" && !hasRandomPart(value): // A suite names an entry of credentials.yaml so.
		case Is(name, value) && !strings.HasPrefix(value, "-") && !strings.HasPrefix(rest[start:], "${"):
			add(name, from+start, from+end)
		case separator == "=" && looksLikeKey(value):
			spans = append(spans, Span{from + start, from + end, name, "the value of " + name, true})
		}
		from += match[3]
	}
	// A script has a space after its semicolons, and more than assignments.
	if pairs := strings.Count(text, "="); pairs > 1 && strings.Contains(text, ";") && pairs >= strings.Count(text, ";")-1 && !containsAny(text, " -", "./", "export ") {
		for _, match := range connectionPair().FindAllStringSubmatchIndex(text, -1) {
			if start, end := lastGroup(match); Is(text[match[2]:match[3]], text[start:end]) {
				add(text[match[2]:match[3]], start, end)
			}
		}
	}
	return spans
}

// FindByShape is the part of Find that goes by looks alone, such as a vendor's prefix.
func FindByShape(text string) []Span {
	var spans []Span
	for _, shape := range Shapes() {
		if shape.unmarked {
			continue
		}
		for _, match := range shape.Find(text) {
			if !match.IsSample {
				spans = append(spans, Span{Start: match.Start, End: match.End, Name: "key", Origin: shape.Noun})
			}
		}
	}
	return spans
}
