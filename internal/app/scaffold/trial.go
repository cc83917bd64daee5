package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/layer/conformance"
	"github.com/mcpspec/mcpspec/internal/layer/contract"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
	"github.com/mcpspec/mcpspec/spec"
)

// runDraft runs the draft, which records its contract. If that differs from what
// an earlier start declared, it adds what keeps changing to the draft's
// ignorePaths, and runs the draft again.
func (o Options) runDraft(ctx context.Context, d *draft, f *files) (*engine.Report, error) {
	f.made = append(f.made, f.contract)
	report, err := o.run(ctx, d, f.suite, engine.Options{Update: true})
	if err != nil {
		return nil, err
	}
	// If no contract could be recorded, the report says why.
	if recorded, _ := contract.Read(f.contract); recorded == nil || recorded.Digest() == d.digest {
		return report, nil
	}
	if d.ignorePaths, err = o.varyingPaths(ctx, *d, f.suite); err != nil {
		return nil, err
	}
	return o.run(ctx, d, f.suite, engine.Options{})
}

func digestOf(s *inspect.Survey) string {
	c := contract.Contract{Instructions: s.Instructions, Tools: s.Tools, Prompts: s.Prompts, Resources: s.Resources, ResourceTemplates: s.ResourceTemplates}
	return c.Digest()
}

// offeredRevisions are those on which the run's conformance test completed a handshake.
func offeredRevisions(report *engine.Report, newest string) []string {
	for _, test := range report.Suites[0].Tests {
		if revisions := conformance.CheckedRevisions(test.Remarks); revisions != nil {
			return revisions
		}
	}
	return []string{newest}
}

func findingsOf(report *engine.Report) []engine.Finding {
	var findings []engine.Finding
	for _, test := range report.Suites[0].Tests {
		findings = append(findings, test.Findings...)
	}
	return findings
}

// wholeItem matches the path of a tool, prompt or resource itself. Its first group is the list.
var wholeItem = lazy.Regexp(`^(\w+)(\.[^.\[]+|\["([^"\\]|\\.)*"\])$`)

// varyingPaths starts the server a few more times, and lists the declarations
// that go on changing. One that changed only once is left out.
func (o Options) varyingPaths(ctx context.Context, d draft, suitePath string) ([]string, error) {
	const starts = 4
	scratch, err := os.MkdirTemp("", "mcpspec-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	var paths []string
	var previous *contract.Contract
	for i := range starts {
		// A time in a declaration may be given only to the second.
		if i == starts-1 && !clock.Sleep(ctx, time.Second) {
			return nil, ctx.Err()
		}
		d.contract = filepath.Join(scratch, strconv.Itoa(i)+".json")
		if err := o.record(ctx, &d, suitePath); err != nil {
			return nil, err
		}
		current, err := contract.Read(d.contract)
		if err != nil {
			continue // The server did not answer this time.
		}
		for _, change := range contract.Diff(cmp.Or(previous, current), current, nil) {
			// A name that changes cannot be a path. Tools that come and go are left to the user.
			if item := wholeItem().FindStringSubmatch(change.Path); item == nil {
				paths = append(paths, change.Path)
			} else if item[1] != "tools" {
				paths = append(paths, item[1])
			}
		}
		previous = current
	}
	slices.Sort(paths)
	var outermost []string
	for _, path := range slices.Compact(paths) {
		if !slices.ContainsFunc(outermost, func(above string) bool {
			return strings.HasPrefix(path, above+".") || strings.HasPrefix(path, above+"[")
		}) {
			outermost = append(outermost, path)
		}
	}
	return outermost, nil
}

// record writes the draft's contract, if the server lists its declarations.
func (o Options) record(ctx context.Context, d *draft, suitePath string) error {
	_, err := o.run(ctx, d, suitePath, engine.Options{Update: true, Tags: []string{"contract"}})
	return err
}

func (o Options) load(d *draft, suitePath string) ([]*spec.Suite, error) {
	suites, err := spec.Parse(suitePath, d.yaml(), spec.Options{Env: d.server.Environment(o.Target.Env), ConfigDir: o.Target.ConfigDir})
	if mistakes, ok := errors.AsType[spec.Mistakes](err); ok {
		// Its lines are in no file that anyone could open.
		return nil, fmt.Errorf("no valid suite can be written for this server: %s", mistakes[0].Message)
	}
	return suites, err
}

func (o Options) run(ctx context.Context, d *draft, suitePath string, options engine.Options) (*engine.Report, error) {
	suites, err := o.load(d, suitePath)
	if err != nil {
		return nil, err
	}
	options.PublicOnly, options.Abort, options.Progress = o.PublicOnly, o.Abort, o.Progress
	report, err := engine.Run(ctx, suites, options)
	if err == nil && report.Interrupted {
		return nil, context.Canceled
	}
	return report, err
}
