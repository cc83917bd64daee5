// Package scaffold writes a first suite for a server, from what it declares.
package scaffold

import (
	"context"
	"os"
	"path/filepath"

	"github.com/mcpspec/mcpspec/engine"
	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

// Options say what to write a suite for, and where.
type Options struct {
	inspect.Options
	// Read holds the environment variables that went into the target.
	Read map[string]string
	// Output is the suite's file, or its folder, where it is named after the server.
	Output string
	// Call has it call the read-only tools, and those that match Allow, for samples.
	Call  bool
	Allow []string
	// Progress, if not nil, is told what is being done.
	Progress func(engine.Progress)
}

// A Result is a suite that has been saved.
type Result struct {
	// Contract is empty if the server's declarations could not be listed.
	Suite, Contract string
	// Report is that of a run of the suite, which may have failed.
	Report *engine.Report
	// Ignores is empty if it did, so that the report's lines are those of the file.
	Ignores []Ignore
	// IgnorePaths are the declarations that differ at each start of the server.
	IgnorePaths []string
	Variables   []suitefile.Variable
	// Calls has one for each tool, if tools were to be called.
	Calls []*Call
}

// Write inspects a server, drafts a suite, runs it, and saves it with its
// contract, whether or not it passes. With an error it leaves nothing behind.
func Write(ctx context.Context, o Options) (_ *Result, err error) {
	// Refuse a file that exists before the server is started, if its name is known.
	if !isFolder(o.Output) {
		if _, err := newFiles(o.Output); err != nil {
			return nil, err
		}
	}
	// The server may repeat a secret, so secrets are found before the server's name,
	// which their variables are named after, is known.
	unnamed, err := suitefile.NewServer(o.Target, o.Read, "", ".")
	if err != nil {
		return nil, err
	}
	o.Secrets = unnamed.Secrets()

	// The draft is run on the newest revision, and its conformance test finds the others.
	o.OnlyNewest = true
	if o.Progress != nil {
		o.Progress(engine.Progress{Total: 1, Activity: "reading what the server declares"})
	}
	found, err := inspect.Take(ctx, o.Options)
	if err != nil {
		return nil, err
	}
	if isFolder(o.Output) {
		o.Output = filepath.Join(o.Output, suitefile.Stem(found.Name())+".mcp.yaml")
	}
	files, err := newFiles(o.Output)
	if err != nil {
		return nil, err
	}
	d := newDraft(found)
	d.contract, d.digest = filepath.Base(files.contract), digestOf(found)
	if d.server, err = suitefile.NewServer(o.Target, o.Read, found.Name(), filepath.Dir(files.suite)); err != nil {
		return nil, err
	}

	defer func() {
		if err != nil {
			files.discard()
		}
	}()
	// A path such as <<specDir>>/.. does not resolve until the folder exists.
	if err := files.makeFolder(); err != nil {
		return nil, err
	}
	newest := found.Protocol
	d.survey.Revisions = []string{"newest"} // The other tests then share the handshake test's process.
	var tools []catalog.Item
	var calls map[string]*Call
	if o.Call {
		tools = nameable(found.Tools)
		if calls, err = o.callTools(ctx, d, tools, files.suite); err != nil {
			return nil, err
		}
		d.calls = callLines(tools, calls)
	}
	report, err := o.runDraft(ctx, d, files)
	for err == nil && skipUnsteady(calls, report) {
		d.calls = callLines(tools, calls)
		report, err = o.run(ctx, d, files.suite, engine.Options{})
	}
	if err != nil {
		return nil, err
	}
	d.survey.Revisions = offeredRevisions(report, newest)
	if report.Summary.Failed == 0 {
		d.ignores = ignoresFor(findingsOf(report))
	}
	if err := files.saveSuite(d.yaml()); err != nil {
		return nil, err
	}
	if _, err := os.Stat(files.contract); err != nil {
		files.contract = ""
	}
	result := &Result{Suite: files.suite, Contract: files.contract, Report: report, Ignores: d.ignores, IgnorePaths: d.ignorePaths, Variables: d.server.Variables()}
	for _, tool := range tools {
		result.Calls = append(result.Calls, calls[tool.Name()])
	}
	return result, nil
}
