// Package schemacheck validates JSON values against schemas that may be
// hostile. It reads no file, contacts no host and gives up on work that would
// not end. The format keyword is an annotation in every dialect, except in a sample.
package schemacheck

import (
	"errors"
	"fmt"
	"net/url"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// The scheme is made up, so a relative $ref leads nowhere.
	documentURL = "mcpspec://schema/root"
	negationURL = "mcpspec://negation/root"
)

// A Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	document *document
	node     *jsonschema.Schema
}

// A document is what a schema and its subschemas share.
type document struct {
	source        any
	dialect       Dialect
	assertsFormat bool

	// mu guards the rest: the compiled nodes all report to one meter.
	mu       sync.Mutex
	compiler *jsonschema.Compiler
	meter    meter
	adapted  map[*jsonschema.Schema]bool
	patterns map[string]*pattern
	// negation is {"not": ...}. Under not, the library decides without
	// collecting reasons, which takes far less time and memory.
	negation *jsonschema.Schema
}

// Compile compiles a JSON value as a schema of the dialect that its $schema
// names, else 2020-12. The error is an *InvalidError or a *RefError, or wraps
// ErrUnknownDialect or ErrUndecided. The value must not change afterwards.
func Compile(schema any) (*Schema, error) {
	return CompileAs(schema, Draft2020)
}

// CompileAs is Compile with the dialect to use where $schema is absent.
func CompileAs(schema any, fallback Dialect) (*Schema, error) {
	return compileAs(schema, fallback, false)
}

func compileAs(schema any, fallback Dialect, assertsFormat bool) (*Schema, error) {
	if err := checkSchemaSize(schema); err != nil {
		return nil, err
	}
	dialect, err := dialectOf(schema, fallback)
	if err != nil {
		return nil, err
	}
	d := &document{
		source:        schema,
		dialect:       dialect,
		assertsFormat: assertsFormat,
		compiler:      jsonschema.NewCompiler(),
		adapted:       map[*jsonschema.Schema]bool{},
		patterns:      map[string]*pattern{},
	}
	if assertsFormat {
		d.compiler.AssertFormat()
	}
	d.compiler.DefaultDraft(dialect.draft())
	d.compiler.UseLoader(jsonschema.SchemeURLLoader{})
	d.compiler.UseRegexpEngine(d.compilePattern)
	if err := errors.Join(
		d.compiler.AddResource(documentURL, schema),
		d.compiler.AddResource(negationURL, map[string]any{"title": "negation"}),
	); err != nil {
		return nil, err
	}
	d.negation, err = d.compiler.Compile(negationURL)
	if err != nil {
		return nil, err
	}
	// The library takes a node's location to be a prefix of its children's.
	d.negation.Location = ""
	root, err := d.compile("")
	if err != nil {
		return nil, err
	}
	// A $dynamicRef can land on nodes that no exported field leads to. One
	// that does not compile is not such a node, or the root would have failed.
	for _, anchor := range findKeyword(schema, "$dynamicAnchor") {
		_, _ = d.compile(anchor.pointer)
	}
	return root, nil
}

// Source is the JSON value of the whole schema, which must not be changed.
func (s *Schema) Source() any { return s.document.source }

// Sub returns the subschema at a JSON pointer such as /properties/id. The
// pointer starts at the root of the document, and the root's $refs resolve.
func (s *Schema) Sub(pointer string) (*Schema, error) {
	s.document.mu.Lock()
	defer s.document.mu.Unlock()
	if _, ok := lookup(s.document.source, pointer); !ok {
		return nil, &RefError{Ref: "#" + pointer}
	}
	return s.document.compile(pointer)
}

func (d *document) compile(pointer string) (schema *Schema, err error) {
	defer recoverUndecided(&err)
	fragment := url.URL{Fragment: pointer}
	node, err := d.compiler.Compile(documentURL + "#" + fragment.EscapedFragment())
	if err != nil {
		return nil, d.compileError(err)
	}
	d.adapt(node)
	return &Schema{document: d, node: node}, nil
}

// Validate returns every way in which a JSON value breaks the schema, sorted
// by path. The error wraps ErrUndecided.
func (s *Schema) Validate(value any) ([]Violation, error) {
	size, err := measure(value, maxValueDepth)
	if err != nil {
		return nil, err
	}
	d := s.document
	d.mu.Lock()
	defer d.mu.Unlock()

	d.negation.Not = s.node
	negated, err := d.run(d.negation, value, size, size.stepsToDecide())
	if err != nil || negated != nil {
		return nil, err
	}
	failure, err := d.run(s.node, value, size, size.stepsToExplain())
	switch {
	case err != nil:
		return []Violation{{Message: "does not fit the schema, which branches too much to say where"}}, nil
	case failure == nil:
		return nil, nil
	case hasRefCycle(failure):
		return nil, fmt.Errorf("%w: a $ref leads back to itself", ErrUndecided)
	}
	return explain(failure, value), nil
}

func (d *document) run(node *jsonschema.Schema, value any, s size, steps int) (failure *jsonschema.ValidationError, err error) {
	defer recoverUndecided(&err)
	d.meter.reset(steps, s)
	errors.As(node.Validate(value), &failure)
	return failure, nil
}
