// Package layer is the seam between the engine and the kinds of test. Each kind
// is a package below this one, and is listed in package all.
package layer

import (
	"context"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/schemacheck"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// A Layer is one kind of test.
type Layer struct {
	// Key makes a test one of this kind, and is one of its tags.
	Key   string
	Rules func() []finding.Rule
	Traits

	// Decode reads the value of Key. What it returns is kept in the test's Options.
	Decode func(d *decode.Decoder, value *yamltree.Node, t *suite.Test) any
	// TestKeys may stand beside Key in a layer that lacks HasSteps. DecodeTest reads them, after Decode.
	TestKeys   []string
	DecodeTest func(d *decode.Decoder, test *yamltree.Node, t *suite.Test)
	// SuiteKeys are the layer's own keys of a suite, if any. DecodeSuite reads
	// them, and what it returns is kept in the part's Options under Key.
	SuiteKeys   []string
	DecodeSuite func(d *decode.Decoder, document *yamltree.Node, p *suite.Part) any

	// Relies, if not nil, says what the layer's key needs of a server that declares a catalog.
	Relies func(*Case, *catalog.Catalog) Reliance

	// Validate, if not nil, refuses bad settings before anything is run.
	Validate func([]*suite.Suite, *Settings) error
	// New is called once for each suite of a run that has tests of the layer.
	New func(*suite.Suite, *Settings) (Runner, error)
}

// Traits are what other packages need to know of a layer, in place of its name.
type Traits struct {
	// HasSteps is set if its tests are written as steps. In the others, timeout
	// and maxLatency bound each request.
	HasSteps bool
	// CallsTools is set if its tests say something about coverage.
	CallsTools bool
	// RunsAlone is set if other tests would skew its results.
	RunsAlone bool
	// Costly, if not nil, names the layer's tests where nobody would want them
	// run each minute by accident. It returns "" where they are cheap.
	Costly func(ModelMode) string
}

// A ModelMode says whether models are called.
type ModelMode string

// The modes.
const (
	Replay ModelMode = "replay"
	Record ModelMode = "record"
	Live   ModelMode = "live"
)

// Settings are the options of a run that layers need.
type Settings struct {
	Mode ModelMode
	// Models, if not empty, are the only ones to run on.
	Models []string
	// Baseline is the file of earlier scores, if any, and Update rewrites it.
	Baseline string
	Update   bool
	// Selects reports whether a test passes the run's filters.
	Selects func(*suite.Test) bool
	Schemas schemacheck.Cache
}

// A Runner runs the tests of one layer in one suite, one at a time.
type Runner interface {
	// Plan returns the cases that a case stands for.
	Plan(Case) []Case
	// Run makes one attempt. Its error is what kept the test from being carried out.
	Run(context.Context, *Attempt) error
	// Finish is called after a profile's last test, with the layer's results. It
	// may add to those, and returns any further ones.
	Finish([]*Result) []*Result
}

// Simple returns the New of a layer that only needs Run.
func Simple(run func(context.Context, *Attempt) error) func(*suite.Suite, *Settings) (Runner, error) {
	return func(*suite.Suite, *Settings) (Runner, error) { return simple(run), nil }
}

type simple func(context.Context, *Attempt) error

func (simple) Plan(c Case) []Case                          { return []Case{c} }
func (s simple) Run(ctx context.Context, a *Attempt) error { return s(ctx, a) }
func (simple) Finish([]*Result) []*Result                  { return nil }
