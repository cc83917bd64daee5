// Package record stands between a host and a server, and writes their
// conversations as tests and into a cassette.
package record

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/app/record/proxy"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
	"github.com/mcpspec/mcpspec/spec"
)

// Options say what to record, and where.
type Options struct {
	// Target names the server.
	Target spec.Options
	// Read holds the environment variables that went into the target.
	Read map[string]string
	// Output is the suite's file. Cassette may be empty.
	Output, Cassette string
	// Listener, if not nil, is served in place of Stdin and Stdout.
	Listener net.Listener
	// Ready, if not nil, is called once the files and the server have been accepted.
	Ready func()
	Stdin io.Reader
	// Stderr is given the server's.
	Stdout, Stderr io.Writer
	// Tell shows the user a message, which holds no secret.
	Tell func(string)
	// Abort, once closed, kills the server instead of waiting for it.
	Abort <-chan struct{}
}

// A Result is how a recording ended.
type Result struct {
	// ExitCode is that of the server's process, between two stdio sides.
	ExitCode int
	// IsIncomplete means that something could not be saved, which the user has been told.
	IsIncomplete bool
}

// Run records until the stdio conversation or ctx ends. Its error is an
// inspect.Failure if the server could not be started or reached.
func Run(ctx context.Context, o Options) (result Result, err error) {
	suites, err := spec.Parse("", []byte("tests: [{name: record, tier: handshake}]"), o.Target)
	if err != nil {
		return result, err
	}
	s := suite.Of(suites[0])
	r, err := newRecorder(o, s.Secrets)
	if err != nil {
		return result, err
	}
	pool := host.NewPool(ctx, s, s.Profiles[0], &host.Options{Stderr: o.Stderr, Abort: o.Abort})
	defer pool.Close()
	lease := pool.Lease(host.Want{Test: &suite.Test{Settings: s.Own.Defaults}, Part: s.Own}, &finding.Set{}).WithoutSetup()
	defer lease.Release()

	err = lease.Probe(ctx, func(server session.Server) (err error) {
		p := &proxy.Proxy{Server: server, Begin: r.begin, SeeRequest: r.seeRequest, SeeResponse: r.seeResponse, Mask: r.secrets.mask, Warn: r.tell}
		if o.Ready != nil {
			o.Ready()
		}
		if o.Listener == nil {
			result.ExitCode, err = p.ServeStdio(ctx, o.Stdin, o.Stdout)
			return err
		}
		handler, stop := p.Handler(ctx)
		defer stop()
		return listen.Serve(ctx, o.Listener, handler)
	})
	result.IsIncomplete = !r.close()
	if err != nil && !errors.Is(err, context.Canceled) {
		return result, inspect.NewFailure(s.Secrets, step.Explain(err, yamltree.Pos{})[0])
	}
	return result, nil
}
