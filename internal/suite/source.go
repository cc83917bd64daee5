package suite

import (
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// Locate points a finding at a place in a spec, unless it has one already. The
// line is kept as written: see MaskSource.
func Locate(f finding.Finding, pos yamltree.Pos) finding.Finding {
	if f.Line == 0 && pos.File != nil && pos.File.Path != "" {
		f.File, f.Line, f.Column = pos.File.Path, int(pos.Line), int(pos.Column)
		f.Source = pos.File.Line(f.Line)
	}
	return f
}

// MaskSource returns a line of a spec as it may be shown, with no secret and
// not too long, and the column in it that corresponds to the given one.
func MaskSource(line string, column int, secrets *secret.Masker) (source string, caret int) {
	const reach = 100
	var written secret.Masker
	written.AddAssignments(line)
	mask := func(text string) string { return written.Mask(secrets.Mask(strings.ReplaceAll(text, "\t", " "))) }

	runes := []rune(line)
	before := string(runes[:min(max(column-1, 0), len(runes))])
	runes = []rune(strings.TrimRight(mask(line), " "))
	offset := min(utf8.RuneCountInString(mask(before)), len(runes))
	if offset > reach {
		runes, offset = append([]rune(printable.Ellipsis), runes[offset-reach/2:]...), reach/2+1
	}
	return printable.Clip(string(runes), offset+reach), offset + 1
}

// Beside resolves a path against the file in which pos stands.
func Beside(pos yamltree.Pos, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) || pos.File == nil {
		return path
	}
	return filepath.Join(filepath.Dir(pos.File.Path), path)
}

// MaskFinding takes every secret out of a finding.
func MaskFinding(f *finding.Finding, secrets *secret.Masker) {
	for _, text := range []*string{&f.Message, &f.Tool, &f.Field} {
		*text = secrets.Mask(*text)
	}
	f.Details, f.Stderr = secrets.MaskAll(f.Details), secrets.MaskAll(f.Stderr)
	if f.Line > 0 {
		f.Source, f.Caret = MaskSource(f.Source, f.Column, secrets)
	}
}
