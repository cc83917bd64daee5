package suitefile

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/sys/atomicfile"
)

// A Draft is a test that is saved again and again as it grows.
type Draft struct {
	File *File

	wanted string
	added  Added
	// text is the test as it stands in the file, with its margin and line ends.
	text            []byte
	margin, newline string
	// Where the file has the test in another form, as in UTF-16, text is nil and
	// these are the whole file without the test and with it.
	without, with []byte
}

// Save puts the test in the place of what was last saved, and leaves the rest of
// the file as it now is. If the user has changed the test itself, that stays and
// another is added. Only the first version is checked for mistakes.
func (d *Draft) Save(name string, keys []string) (Added, error) {
	f := d.File
	unlock, err := atomicfile.Lock(f.Path)
	if err != nil {
		return Added{}, err
	}
	defer unlock()
	old, err := read(f.Path)
	if err != nil {
		return Added{}, err
	}
	at := d.find(old)
	if at < 0 {
		return d.add(old, name, keys)
	}
	added := d.added
	if name != d.wanted {
		// The rest has no need to be parsed if it lacks the name.
		added.Name = name
		if rest := slices.Concat(old[:at], old[at+len(d.text):]); bytes.Contains(rest, []byte(name)) {
			documents, _ := yamltree.Parse(f.Path, old)
			added.Name = unusedName(name, documents)
		}
	}
	text, after := testText(added.Name, keys, d.margin, d.newline), old[at+len(d.text):]
	more, hasGrown := bytes.CutPrefix(text, d.text)
	switch {
	case len(old)-len(d.text)+len(text) > yamltree.MaxFileSize:
		err = fmt.Errorf("%s would be larger than %d MiB; use another file", f.Path, yamltree.MaxFileSize>>20)
	case hasGrown && len(after) == 0:
		err = appendTo(f.Path, more, int64(len(old)))
	default:
		err = atomicfile.WriteUnsynced(f.Path, slices.Concat(old[:at], text, after))
	}
	if err != nil {
		return Added{}, err
	}
	d.wanted, d.added, d.text = name, added, text
	return added, nil
}

func (d *Draft) add(old []byte, name string, keys []string) (Added, error) {
	if d.with != nil && bytes.Equal(old, d.with) {
		old = d.without
	}
	added, data, err := d.File.with(old, name, keys)
	if err == nil {
		err = atomicfile.Write(d.File.Path, data)
	}
	if err != nil {
		return Added{}, err
	}
	*d = Draft{File: d.File, wanted: name, added: added, newline: "\n"}
	first := []byte("- name: " + yamlwriter.Scalar(added.Name))
	if bytes.Contains(data, append(first, '\r')) {
		d.newline = "\r\n"
	}
	if at := bytes.LastIndex(data, append(first, d.newline...)); at >= 0 {
		d.margin = string(data[bytes.LastIndexByte(data[:at], '\n')+1 : at])
		d.text = testText(added.Name, keys, d.margin, d.newline)
	}
	if d.find(data) < 0 {
		d.text, d.without, d.with = nil, old, data
	}
	return added, nil
}

// find returns the offset of the test, or -1 if it is no longer as it was saved.
func (d *Draft) find(data []byte) int {
	at := len(data) - len(d.text)
	if !bytes.HasSuffix(data, d.text) {
		at = bytes.LastIndex(data, d.text)
	}
	if d.text == nil || at < 1 || data[at-1] != '\n' {
		return -1
	}
	for line := range strings.Lines(string(data[at+len(d.text):])) {
		content := strings.TrimLeft(line, " ")
		if strings.TrimSpace(content) == "" || content[0] == '#' {
			continue
		}
		if len(line)-len(content) > len(d.margin) {
			return -1 // The user has added to it.
		}
		break
	}
	return at
}

// appendTo adds to a file in one write, which is many times quicker than replacing it.
func appendTo(path string, data []byte, size int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		_ = os.Truncate(path, size) // A full disk may have taken a part.
		return err
	}
	return file.Close()
}
