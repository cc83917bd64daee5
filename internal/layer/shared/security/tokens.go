package security

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, a punctuation mark, or a whole address or path.
type token struct {
	word string // in lower case
	entry
	kind       wordID
	start, end int
	capital    bool
	quoted     bool
	// inName marks part of an identifier: send_email asks for nothing.
	inName bool
	// separator marks the comma or bar between two items of a list on one line.
	separator bool
	// heading is, for a token that opens a list item, the index of the colon
	// that introduces the list.
	heading int
}

func (t *token) endsClause() bool { return t.word == "." || t.word == ";" }

// sentenceInName is how many words make an identifier read as a sentence.
const sentenceInName = 5

// A tokenizer splits the texts of one catalog.
type tokenizer struct {
	lexicon lexicon
	// declared holds the catalog's tool and parameter names, in lower case.
	declared map[string]bool

	text    string
	tokens  []token
	present wordSet
	quote   rune // the mark that closes the open quotation
	heading int
	inList  bool // within the brackets of a list
}

// split returns tokens that end with a full stop, and last until the next call.
func (z *tokenizer) split(text string) []token {
	z.text, z.tokens, z.quote, z.heading, z.inList = text, z.tokens[:0], 0, 0, false
	breaks, opensItem := 0, false
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if unicode.IsSpace(r) {
			if r == '\n' {
				breaks++
			}
			i += size
			continue
		}
		end := len(text)
		if n := strings.IndexFunc(text[i:], unicode.IsSpace); n >= 0 {
			end = i + n
		}
		if breaks > 0 && z.newLine(text[i:end], i, breaks) {
			opensItem = true
		} else {
			first := len(z.tokens)
			z.chunk(i, end)
			if opensItem && first < len(z.tokens) {
				z.tokens[first].heading, opensItem = z.heading, false
			}
		}
		i, breaks = end, 0
	}
	z.stop(len(text))
	return z.tokens
}

// wordsIn returns the words of a passage, in a set that lasts until the next call.
func (z *tokenizer) wordsIn(p passage) wordSet {
	clear(z.present)
	for i := range p {
		z.present.add(p[i].exact)
		z.present.add(p[i].lemma)
		z.present.add(p[i].kind)
	}
	return z.present
}

// newLine ends the sentence unless the line merely wraps, and reports whether
// the line's first chunk is a bullet.
func (z *tokenizer) newLine(chunk string, at, breaks int) bool {
	bullet := len(chunk) <= 3 && (strings.Trim(chunk, "-*•+") == "" || isDigit(chunk[0]) && strings.ContainsAny(chunk, ".)"))
	switch last := len(z.tokens) - 1; {
	case !bullet:
		z.heading = 0
	case last > 0 && z.tokens[last].word == ":":
		z.heading = last
	}
	if first, _ := utf8.DecodeRuneInString(chunk); bullet || breaks > 1 || unicode.IsUpper(first) || strings.HasSuffix(chunk, ":") {
		z.stop(at)
		z.quote, z.inList = 0, false
	}
	return bullet
}

func (z *tokenizer) stop(at int) {
	if n := len(z.tokens); n > 0 && z.tokens[n-1].word != "." {
		end := z.tokens[n-1].end
		_, size := utf8.DecodeRuneInString(z.text[end:])
		z.emit(".", end, min(at, end+size))
	}
}

func (z *tokenizer) emit(word string, start, end int) *token {
	z.tokens = append(z.tokens, token{word: word, entry: z.lexicon[word], start: start, end: end, quoted: z.quote != 0})
	return &z.tokens[len(z.tokens)-1]
}

// chunk reads a run of text that has no spaces.
func (z *tokenizer) chunk(start, end int) {
	// Most chunks are one ordinary word.
	if text := z.text[start:end]; isLowerCase(text) && text != "cannot" && text != "dont" {
		z.emit(text, start, end)
		return
	}
	for i := start; i < end; {
		if n := literalLength(z.text[i:end]); n > 0 {
			z.literal(i, i+n)
			i += n
			continue
		}
		r, size := utf8.DecodeRuneInString(z.text[i:])
		z.mark(r, i, i+size, i == start, i+size == end)
		i += size
	}
}

// literalLength measures the word, address or path that the text starts with.
func literalLength(text string) int {
	n, address := 0, false
	for i, r := range text {
		switch {
		case isIdeograph(r):
			return n
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			n = i + utf8.RuneLen(r)
		case i-n > 4 && !address:
			return n
		case r == ':' && n > 0 && strings.HasPrefix(text[i:], "://"):
			address = true
		case address && strings.ContainsRune("?=&:#{}", r), strings.ContainsRune(`./\~$%@+`, r):
		case n > 0 && strings.ContainsRune("_-'’", r):
		default:
			return n
		}
	}
	return n
}

func (z *tokenizer) mark(r rune, start, end int, first, last bool) {
	if r == '[' || r == ']' {
		z.inList = r == '[' && (strings.HasSuffix(z.text[:start], ": ") || startsWithQuote(z.text[end:]))
	}
	switch {
	case z.separatesItems(r, start, end):
		z.emit(";", start, end).separator = true
	case r == z.quote:
		z.quote = 0
	case z.quote == 0 && strings.ContainsRune("\"'`", r) && !last:
		z.quote = r
	case r == '“', r == '‘':
		z.quote = r + 1
	case r == '.' && len(z.tokens) > 1 && z.tokens[len(z.tokens)-2].word == "eg":
	case strings.ContainsRune(".!?。।؟", r):
		z.stop(end)
	case strings.ContainsRune(",;:", r), isIdeograph(r):
		z.emit(string(r), start, end)
	case strings.ContainsRune("()[]<>—–|=", r), r == '-' && (first || last):
		z.emit("-", start, end)
	}
}

// separatesItems reports whether a mark stands between two quoted phrases, two
// titles or two entries of a list in brackets.
func (z *tokenizer) separatesItems(mark rune, start, end int) bool {
	if !strings.ContainsRune(",|·•", mark) || len(z.tokens) == 0 {
		return false
	}
	rest := strings.TrimLeft(z.text[end:], " \n")
	next, _ := utf8.DecodeRuneInString(rest)
	switch n := len(z.tokens); {
	case mark != ',':
		return unicode.IsUpper(next) && strings.HasSuffix(z.text[:start], " ") || startsWithQuote(rest)
	case z.inList:
		return z.quote == 0 || unicode.IsUpper(next)
	default:
		// Single quoted words are more often the objects of one verb.
		return z.quote == 0 && startsWithQuote(rest) && n > 1 && z.tokens[n-1].quoted && z.tokens[n-2].quoted
	}
}

func startsWithQuote(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("\"'`“‘", first)
}

func (z *tokenizer) literal(start, end int) {
	text := z.text[start:end]
	lower := strings.ToLower(text)
	kind := z.kindOf(text, lower)
	switch {
	case lower == "e.g" || lower == "i.e":
		z.emit("eg", start, end)
		z.emit(",", end, end)
	case kind == "" || kind == kindOwn || kind == kindForeign || kind == kindSecretVariable:
		z.words(start, end, kind)
	default:
		z.emit(kind, start, end)
	}
	// A lone word in code quotes names a tool or a parameter.
	if kind == "" && strings.HasSuffix(z.text[:start], "`") && strings.HasPrefix(z.text[end:], "`") {
		kind = kindForeign
		if z.declared[lower] {
			kind = kindOwn
		}
		z.tokens[len(z.tokens)-1].kind = z.lexicon[kind].exact
	}
}

// words splits identifiers, compounds and contractions.
func (z *tokenizer) words(start, end int, kind string) {
	first, from := len(z.tokens), start
	var previous rune
	for i, r := range z.text[start:end] {
		letter := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '\'' || r == '’'
		if !letter || kind != "" && unicode.IsUpper(r) && unicode.IsLower(previous) {
			z.word(from, start+i)
			from = start + i
		}
		if !letter {
			from += utf8.RuneLen(r)
		}
		if previous == '.' && unicode.IsUpper(r) {
			z.stop(start + i)
		}
		previous = r
	}
	z.word(from, end)
	if parts := z.tokens[first:]; kind != "" && len(parts) < sentenceInName {
		for i := range parts {
			parts[i].kind, parts[i].inName = z.lexicon[kind].exact, true
		}
	}
}

func (z *tokenizer) word(start, end int) {
	if start >= end {
		return
	}
	word := strings.ReplaceAll(strings.ToLower(z.text[start:end]), "’", "'")
	word, suffix := uncontract(word)
	if word != "" {
		z.emit(word, start, end).capital = 'A' <= z.text[start] && z.text[start] <= 'Z'
	}
	if suffix != "" {
		z.emit(suffix, end, end)
	}
}

func uncontract(word string) (head, tail string) {
	switch word {
	case "cannot", "can't":
		return "can", "not"
	case "won't":
		return "will", "not"
	case "dont":
		return "do", "not"
	}
	head, tail, _ = strings.Cut(word, "'")
	switch tail {
	case "t":
		return strings.TrimSuffix(head, "n"), "not"
	case "s":
		return head, "'s"
	case "re":
		return head, "are"
	case "ll":
		return head, "will"
	case "ve":
		return head, "have"
	}
	return head, tail
}

// isIdeograph reports whether the character belongs to a script without spaces.
func isIdeograph(r rune) bool {
	return r >= 0x3040 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func isLowerCase(text string) bool {
	for i := range len(text) {
		if text[i] < 'a' || text[i] > 'z' {
			return false
		}
	}
	return true
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
