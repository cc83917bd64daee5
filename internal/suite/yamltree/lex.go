package yamltree

import (
	"strings"

	"github.com/goccy/go-yaml/scanner"
	"github.com/goccy/go-yaml/token"
)

// class is what a lexeme is. A mark of punctuation is its own class.
type class byte

const (
	plain   class = 'p'
	quoted  class = '"'
	block   class = '|' // a block scalar, from its header to its last word
	invalid class = 'x' // where the lexer gave up; always the last lexeme
	anchor  class = '&'
	alias   class = '*'
	tag     class = '!'
	colon   class = ':'
	dash    class = '-'
)

// kind is what a dash, a colon or an opening bracket starts.
func (c class) kind() Kind {
	if c == dash || c == '[' {
		return List
	}
	return Map
}

// lexeme is a token of goccy's, with its exact place in the source.
type lexeme struct {
	span
	class      class
	startsLine bool
	lastLine   int32
}

// lex finds each of goccy's tokens in the source, and leaves out comments.
func lex(source span) []lexeme {
	var s scanner.Scanner
	s.Init(mask(source.text()))
	tokens, _ := s.Scan() // an error is also the last token
	lexemes := make([]lexeme, 0, len(tokens))
	var lastLine int32
	brackets := 0
	for i := 0; i < len(tokens); i++ {
		source.skipBlanks()
		t, text := tokens[i], source.text()
		if t.Type == token.CommentType {
			if source.pos.Column > 1 && !isBlank(source.pos.File.text[source.start-1]) {
				// The lexer would drop the rest of "Order "#12" or [red,#fff].
				return append(lexemes, lexeme{class: invalid, span: source.take(0)})
			}
			source.advance(len(firstLine(text)))
			continue
		}
		l := lexeme{startsLine: source.pos.Line != lastLine}
		size := -1
		switch t.Type {
		case token.InvalidType:
		case token.SingleQuoteType, token.DoubleQuoteType:
			l.class, size = quoted, quotedSize(text)
		case token.LiteralType, token.FoldedType:
			if i+1 < len(tokens) && tokens[i+1].Type == token.CommentType {
				i++
			}
			l.class, size = block, len(firstLine(text))
			if i+1 < len(tokens) && tokens[i+1].Type == token.StringType {
				i++
				size = matchFrom(text, size, tokens[i].Value)
			}
		case token.AnchorType, token.AliasType:
			i++
			if i < len(tokens) && tokens[i].Indicator == token.NotIndicator && text != "" {
				l.class, size = class(text[0]), matchFrom(text, 1, tokens[i].Value)
			}
		default:
			l.class, size = plain, matchFrom(text, 0, t.Value)
			if t.Indicator != token.NotIndicator {
				l.class = class(t.Value[0])
			}
		}
		if size <= 0 {
			l.class, l.span = invalid, source.take(0)
			return append(lexemes, l)
		}
		l.span = source.take(size)
		lastLine = source.pos.Line
		l.lastLine = lastLine
		switch l.class {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets--
		case plain:
			// In brackets the lexer also ends text at a line that starts left of its key.
			if brackets > 0 && continuesText(lexemes[len(lexemes)-1], tokens[i-1:]) {
				previous := &lexemes[len(lexemes)-1]
				previous.end, previous.lastLine = l.end, l.lastLine
				continue
			}
		}
		lexemes = append(lexemes, l)
	}
	source.skipBlanks()
	if source.text() != "" {
		return append(lexemes, lexeme{class: invalid, span: source.take(0), startsLine: source.pos.Line != lastLine})
	}
	return lexemes
}

// continuesText reports whether tokens[1] directly follows plain text and is no key.
func continuesText(previous lexeme, tokens token.Tokens) bool {
	return previous.class == plain && tokens[0].Type != token.CommentType &&
		len(tokens) > 2 && tokens[2].Type != token.MappingValueType
}

// matchFrom returns where a token's masked value ends in text, blanks aside,
// or -1 if it is not there.
func matchFrom(text string, at int, value string) int {
	for _, c := range []byte(value) {
		if isBlank(c) {
			continue
		}
		for at < len(text) && isBlank(text[at]) {
			at++
		}
		if at == len(text) || text[at] != c && c != filler && c != '&' {
			return -1
		}
		at++
	}
	return at
}

// quotedSize returns the size of the quoted scalar that text starts with, or -1.
func quotedSize(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[0] == '"' && text[i] == '\\', text[0] == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return -1
}

// Comments lists the comments in some lines of valid YAML.
func Comments(text string) []string {
	var comments []string
	done := 0
	whole := span{pos: Pos{File: newFile("", text), Line: 1, Column: 1}, end: len(text)}
	for _, l := range append(lex(whole), lexeme{span: span{start: len(text), end: len(text)}}) {
		for line := range strings.Lines(text[done:l.start]) {
			if comment := strings.TrimSpace(line); comment != "" {
				comments = append(comments, comment)
			}
		}
		done = l.end
	}
	return comments
}
