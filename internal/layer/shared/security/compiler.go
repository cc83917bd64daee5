package security

import (
	"math/bits"
	"strconv"
	"strings"
)

// A compiler turns our own patterns into matchers. It panics on a malformed
// one, as regexp.MustCompile does.
type compiler struct {
	lexicon lexicon
	classes map[string]string
	done    map[string]*pattern
	common  wordSet
}

// compile returns nil for an empty source.
func (c *compiler) compile(source string) *pattern {
	if p, ok := c.done[source]; ok || source == "" {
		return p
	}
	var spaced strings.Builder
	spaced.Grow(2 * len(source))
	for _, r := range source {
		if r == '|' || r == '(' || r == ')' || r == '[' || r == ']' || r == '!' || isIdeograph(r) {
			spaced.WriteByte(' ')
			spaced.WriteRune(r)
			spaced.WriteByte(' ')
		} else {
			spaced.WriteRune(r)
		}
	}
	p, rest := c.choice(strings.Fields(fold(spaced.String(), "").text))
	if len(rest) > 0 {
		panic("security: unbalanced pattern " + source)
	}
	c.done[source] = p
	return p
}

func (c *compiler) choice(items []string) (*pattern, []string) {
	p := &pattern{op: choice}
	for {
		if isWord := !strings.ContainsAny(items[0][:1], "([!~$"); isWord && endsBranch(items[1:]) {
			// Most branches are one word, which needs no pattern of its own.
			p.addWord(c.lexicon.intern(items[0]))
			items = items[1:]
		} else {
			var branch *pattern
			branch, items = c.sequence(items)
			p.add(branch)
		}
		if len(items) == 0 || items[0] != "|" {
			return p, items
		}
		items = items[1:]
	}
}

func endsBranch(items []string) bool {
	return len(items) == 0 || items[0] == "|" || items[0] == ")" || items[0] == "]"
}

func (c *compiler) sequence(items []string) (*pattern, []string) {
	branch := &pattern{op: sequence, open: true}
	for !endsBranch(items) {
		var part *pattern
		part, items = c.item(items)
		if branch.open && part.op != absent {
			branch.first.addAll(part.first)
			branch.wild = branch.wild || part.wild
			branch.open = part.open || branch.wild
		}
		branch.parts = append(branch.parts, part)
		if part.key != nil && (branch.key == nil || c.frequency(part.key) < c.frequency(branch.key)) {
			branch.key = part.key
		}
	}
	return branch, items
}

// keyed reports whether each branch of a choice so far has a key.
func (p *pattern) keyed() bool { return p.key != nil || p.words == nil && p.parts == nil }

func (p *pattern) addWord(id wordID) {
	if p.keyed() {
		p.key.add(id)
	}
	p.words.add(id)
	p.first.add(id)
}

// add makes a sequence one of a choice's branches.
func (p *pattern) add(branch *pattern) {
	if branch.key != nil && p.keyed() {
		p.key.addAll(branch.key)
	} else {
		p.key = nil
	}
	p.first.addAll(branch.first)
	p.open, p.wild = p.open || branch.open, p.wild || branch.wild
	if only := branch.parts[0]; len(branch.parts) == 1 && only.op == choice {
		p.words.addAll(only.words)
		p.parts = append(p.parts, only.parts...)
	} else {
		p.parts = append(p.parts, branch)
	}
}

func (c *compiler) item(items []string) (*pattern, []string) {
	item, rest := items[0], items[1:]
	switch item[0] {
	case '(':
		p, rest := c.choice(rest)
		return p, rest[1:]
	case '[':
		p, rest := c.choice(rest)
		return &pattern{op: optional, parts: []*pattern{p}, first: p.first, open: true, wild: p.wild}, rest[1:]
	case '!':
		p, rest := c.item(rest)
		return &pattern{op: absent, parts: []*pattern{p}, open: true}, rest
	case '~':
		if n, err := strconv.Atoi(item[1:]); err == nil {
			return &pattern{op: gap, gap: n, open: true, wild: true}, rest
		}
	case '$':
		if p := c.compile(c.classes[item[1:]]); p != nil {
			return p, rest
		}
	default:
		if c.done[item] == nil {
			p := &pattern{op: choice}
			p.words.add(c.lexicon.intern(item))
			p.first, p.key, c.done[item] = p.words, p.words, p
		}
		return c.done[item], rest
	}
	panic("security: bad pattern item " + item)
}

func newCompiler(classes map[string]string) *compiler {
	const spellings = 20_000 // roughly, once inflected
	c := &compiler{lexicon: make(lexicon, spellings), classes: classes, done: map[string]*pattern{}}
	c.common = c.compile("$common").words
	return c
}

// frequency guesses how often a sentence has one of the words.
func (c *compiler) frequency(words wordSet) int {
	total := 0
	for i, set := range words {
		total += bits.OnesCount64(set)
		if i < len(c.common) {
			total += 100 * bits.OnesCount64(set&c.common[i])
		}
	}
	return total
}
