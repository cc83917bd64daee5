package spec

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// uses reads the files that n names, and those that they use in turn. chain is
// the files that led here, and seen those that the suite has already.
func (d *decoder) uses(n *node, user *suite.Part, chain []string, seen map[string]bool) []*suite.Part {
	var parts []*suite.Part
	for _, item := range decode.OneOrMore(n.Get("use")) {
		path, origin := d.usedFile(item)
		key := canonical(path)
		switch {
		case path == "":
			continue
		case slices.Contains(chain, key):
			d.Errorf(item.Pos, "use goes round in a circle: %s leads back to this file", cmp.Or(item.Get("path"), item).Text)
			continue
		case seen[key]:
			continue
		}
		seen[key], d.usedFiles[key] = true, true
		d.Origins[path] = origin
		data, err := d.readSuite(path)
		if err != nil {
			d.Errorf(item.Pos, "%s: %v", path, err)
			continue
		}
		for _, document := range d.suiteDocuments(path, data) {
			part := d.usedPart(document, user)
			parts = append(parts, d.uses(document, part, append(chain, key), seen)...)
			parts = append(parts, part)
		}
	}
	return parts
}

// usedFile finds the file that an entry of use names. After a mistake its path is empty.
func (d *decoder) usedFile(n *node) (string, decode.Origin) {
	if n.Kind == yamltree.Map {
		return d.remoteFile(n)
	}
	name := d.Name(n, "use")
	if name != "" && !isPack(name) {
		name = d.Path(n.Pos, name)
	}
	return name, d.OriginOf(n.Pos)
}

// usedPart leaves behind what is about the file's own server.
func (d *decoder) usedPart(n *node, user *suite.Part) *suite.Part {
	part := d.part(n, user)
	part.Requires.Commands = nil
	if server := n.Get("server"); d.Object(server, serverKeys) {
		part.Workspace = d.workspace(server)
	}
	maps.Copy(part.Vars, user.Vars)
	maps.Copy(part.Policy.Levels, user.Policy.Levels)
	part.Policy.Ignores = user.Policy.Ignores
	part.Requires.Env = append(part.Requires.Env, user.Requires.Env...)
	part.SecretNames = append(part.SecretNames, user.SecretNames...)
	return part
}

// nameApart puts its file's name before a used test whose own name is taken.
func nameApart(s *suite.Suite) {
	taken := map[string]bool{}
	for _, part := range append([]*suite.Part{s.Own}, s.Used...) {
		for _, test := range part.Tests {
			if taken[test.Name] {
				test.Name = part.Name + ": " + test.Name
			}
			for n, qualified := 2, test.Name; taken[test.Name]; n++ {
				test.Name = qualified + " (" + strconv.Itoa(n) + ")"
			}
			taken[test.Name] = true
		}
	}
}
