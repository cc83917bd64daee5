// Package decode reads the parts of a suite that the loader and the layers
// share: values, steps and references to variables.
package decode

import (
	"fmt"
	"sync"

	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

// Shared is what the decoders of one load have in common.
type Shared struct {
	Env     environ.Env
	Secrets *secret.Masker
	// Offline is set if nothing will be run, so the environment may lack variables.
	Offline bool
	// ReadFile reads a file that a spec names.
	ReadFile func(path string) ([]byte, error)
	// UseVariable is called with each variable that a spec reads.
	UseVariable func(name string)

	expressions expression.Cache
	schemas     schemacheck.Cache
	patterns    sync.Map
}

// A Decoder reads one file, with those that it uses. It reports each mistake and
// keeps reading. Its methods take a nil node for a key that was left out, and
// their parameter what is the name of the value in a message.
type Decoder struct {
	*Shared
	Compile template.Compiler
	// Documents are all that have been parsed.
	Documents []*yamltree.Node
	// Sources are the files that have been parsed, and Goldens the contracts and snapshots that they name.
	Sources []string
	Goldens []suite.GoldenUse
	// Origins has that of each used file, by its path.
	Origins map[string]Origin

	onMistake func(yamltree.Pos, string)
	mistakes  int
	// settled holds the places that have their mistake, of which others would only be echoes.
	settled map[yamltree.Pos]bool
	// misplaced holds the keys that a map lacks because their own keys stand in it.
	misplaced     map[misplacedKey]bool
	testChecks    map[*suite.Test]func(View)
	partChecks    map[*suite.Part][]func(View)
	responseFiles map[string][]byte
	flows         flows
}

type misplacedKey struct {
	from *yamltree.Node
	key  string
}

// New returns a decoder that passes each mistake to onMistake.
func New(shared *Shared, onMistake func(pos yamltree.Pos, message string)) *Decoder {
	d := &Decoder{
		Shared: shared, onMistake: onMistake, settled: map[yamltree.Pos]bool{}, misplaced: map[misplacedKey]bool{},
		testChecks: map[*suite.Test]func(View){}, partChecks: map[*suite.Part][]func(View){}, responseFiles: map[string][]byte{},
	}
	d.Compile = template.Compiler{Expressions: &shared.expressions, Report: d.Report, Check: d.checkExpressionTrust}
	d.Origins = map[string]Origin{}
	return d
}

// Report reports a mistake.
func (d *Decoder) Report(pos yamltree.Pos, message string) {
	if !d.settled[pos] {
		d.mistakes++
		d.onMistake(pos, message)
	}
}

// Errorf is Report with a format.
func (d *Decoder) Errorf(pos yamltree.Pos, format string, args ...any) {
	d.Report(pos, fmt.Sprintf(format, args...))
}

// ReportLast reports a mistake, and no further one at that place.
func (d *Decoder) ReportLast(pos yamltree.Pos, message string) {
	d.Report(pos, message)
	d.settled[pos] = true
}

// Parse reads the documents of a file.
func (d *Decoder) Parse(path string, data []byte) []*yamltree.Node {
	documents, problems := yamltree.Parse(path, data)
	for _, problem := range problems {
		// It may quote a password that YAML took for a tag or an alias.
		var onLine secret.Masker
		onLine.AddAssignments(problem.Pos.File.Line(int(problem.Pos.Line)))
		d.ReportLast(problem.Pos, onLine.Mask(problem.Message))
	}
	d.Documents, d.Sources = append(d.Documents, documents...), append(d.Sources, path)
	return documents
}

// CheckTest has check called under each profile, with the variables that the test starts with.
func (d *Decoder) CheckTest(t *suite.Test, check func(View)) { d.testChecks[t] = check }

// CheckPart has check called under each profile, with the variables after the part's setup.
func (d *Decoder) CheckPart(p *suite.Part, check func(View)) {
	d.partChecks[p] = append(d.partChecks[p], check)
}
