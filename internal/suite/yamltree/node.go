// Package yamltree reads YAML into a tree in which every value knows its
// place in the source, and explains each syntax error in plain words.
//
// goccy/go-yaml finds the tokens. Positions and scalars are read from the source,
// because goccy misplaces some and loses characters of others. The structure is
// parsed here too, since a good error message needs it.
package yamltree

import "strings"

// File is a decoded source file.
type File struct {
	Path string

	text       string
	lineStarts []int32
}

func newFile(path, text string) *File {
	starts := make([]int32, 0, strings.Count(text, "\n")+1)
	offset := 0
	for line := range strings.Lines(text) {
		starts = append(starts, int32(offset))
		offset += len(line)
	}
	return &File{Path: path, text: text, lineStarts: starts}
}

// Line returns source line n, counted from 1, or "" if there is none.
func (f *File) Line(n int) string {
	if f == nil || n < 1 || n > len(f.lineStarts) {
		return ""
	}
	return firstLine(f.text[f.lineStarts[n-1]:])
}

// LineCount is the number of the last line.
func (f *File) LineCount() int { return len(f.lineStarts) }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// Pos is a place in a file, counted from 1 and in runes. A quoted scalar is at
// its opening quote, a block scalar at its header, a block map at its first
// key, and an empty value at its key or dash.
type Pos struct {
	File         *File
	Line, Column int32
}

// Problem is a mistake in a file. Its message says the fix.
type Problem struct {
	Pos     Pos
	Message string
}

// Kind is the type of a value.
type Kind uint8

// The kinds are those of JSON.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// String names the kind as a message would: "want a list, got text".
func (k Kind) String() string {
	return [...]string{"nothing", "true or false", "a number", "text", "a list", "a map"}[k]
}

// Node is a value. Aliases share nodes, so a tree must not be changed.
type Node struct {
	Kind    Kind
	Plain   bool // an unquoted scalar that is no block scalar
	Pos     Pos
	Text    string // a scalar as written, with quotes and escapes resolved: 007, 1.10, True
	Items   []*Node
	Entries []Entry // in source order, with merged entries in the place of their <<
}

// Entry is a pair in a map. Key is a scalar, and Value is never nil.
type Entry struct {
	Key, Value *Node
}

// Get returns the value under key, or nil if n is nil, is no map or lacks it.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, entry := range n.Entries {
		if entry.Key.Text == key {
			return entry.Value
		}
	}
	return nil
}

// KeyPos returns the place of a key, or of n itself if it has no such key.
func (n *Node) KeyPos(key string) Pos {
	for _, entry := range n.Entries {
		if entry.Key.Text == key {
			return entry.Key.Pos
		}
	}
	return n.Pos
}

// Value returns the JSON value of a tree as it is written. A number that JSON lacks stays text.
func (n *Node) Value() any {
	switch n.Kind {
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Map:
		object := make(map[string]any, len(n.Entries))
		for _, entry := range n.Entries {
			object[entry.Key.Text] = entry.Value.Value()
		}
		return object
	}
	if value, err := n.Scalar(); err == nil {
		return value
	}
	return n.Text
}
