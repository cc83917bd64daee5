// Package call makes one request of a server, shows the reply, and can save it as a test.
package call

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/host"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/spec"
)

// Options say what to ask of which server.
type Options struct {
	// Target names the server, or replaces that of Suite, which is a file.
	Target spec.Options
	Suite  string
	// Read holds the environment variables that went into the target.
	Read map[string]string
	// User is one of the suite's.
	User string

	// Method and Name are a sample.Step's Method and Target.
	Method, Name string
	// Pairs are NAME=VALUE, and are laid over Arguments.
	Pairs                 []string
	Arguments             map[string]any
	AllowUnknownArguments bool
	Task                  bool
	// Client is the value of a test's key of that name.
	Client   map[string]any
	Protocol revision.Revision
	Timeout  time.Duration

	// Save is the suite to add the call to, as the test TestName.
	Save, TestName string
	// Repeat makes the call twice for Save, even if the tool may write.
	Repeat bool

	PublicOnly bool
	// Abort, once closed, kills the server instead of waiting for it.
	Abort <-chan struct{}
}

// A Result is what came of a call. It holds no secret.
type Result struct {
	Method string
	// Reply is the JSON-RPC response.
	Reply map[string]any
	// Notes are for stderr.
	Notes []string
}

// A caller is the state of one call.
type caller struct {
	Options
	suite   *suite.Suite
	test    *suite.Test
	secrets *secret.Masker
	lease   *host.Lease
	found   finding.Set
	notes   []string

	step   sample.Step
	server serverFacts
	// head is what a new file takes over from Suite.
	head []byte
}

func (c *caller) notef(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// Run makes the call. With a result, the error says why it was not saved. Without,
// it is an inspect.Failure if the server gave no reply, and otherwise bad usage.
func Run(ctx context.Context, o Options) (*Result, error) {
	c := &caller{Options: o, step: sample.Step{Method: o.Method, Target: o.Name}}
	if err := c.load(); err != nil {
		return nil, err
	}
	// A call cannot be taken back, so a file that cannot take it is refused first.
	if err := c.checkSave(); err != nil {
		return nil, err
	}
	if err := c.converse(ctx); err != nil {
		return nil, err
	}
	var err error
	if o.Save != "" {
		err = ctx.Err()
		if err == nil {
			err = c.save()
		}
	}
	reply := secret.Rewrite(c.step.Replies[0], func(_, text string) string { return c.secrets.Mask(text) })
	return &Result{o.Method, jsonvalue.Object(reply), c.secrets.MaskAll(c.notes)}, c.masked(err)
}

// A usageError is a request that was not sent.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (c *caller) masked(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(c.secrets.Mask(err.Error()))
}

// converse does all that needs the server, and stops it.
func (c *caller) converse(ctx context.Context) error {
	pool := host.NewPool(ctx, c.suite, c.suite.Profiles[0], &host.Options{PublicOnly: c.PublicOnly, Abort: c.Abort})
	c.lease = pool.Lease(host.Want{Test: c.test, Part: c.suite.Own, Revision: c.revision()}, &c.found)
	err := c.callOnce(ctx)
	if err == nil && c.Save != "" {
		c.repeat(ctx)
	}
	c.lease.Release()
	late := slices.Concat(c.found.Items, pool.Close().Items)

	if _, isUsage := errors.AsType[usageError](err); isUsage {
		return c.masked(err)
	}
	if err != nil {
		return c.explain(err)
	}
	for _, f := range late {
		if f.Severity != finding.Note {
			c.notef("%s", inspect.NewFailure(c.secrets, f))
		}
	}
	return nil
}

func (c *caller) revision() revision.Revision {
	if c.Protocol == revision.Newest && len(c.test.Protocols) > 0 {
		return c.test.Protocols[0]
	}
	return c.Protocol
}

func (c *caller) callOnce(ctx context.Context) error {
	s, err := c.lease.Session(ctx, "")
	if err != nil {
		return err
	}
	// The start of a process is no part of the timeout.
	limited, cancel := session.WithTimeout(ctx, step.Timeout(c.test.Timeout))
	defer cancel()
	if err := c.prepare(limited, s); err != nil {
		return err
	}
	if err := c.send(ctx, s); err != nil {
		return err
	}
	c.server = c.factsOf(s)
	c.noteQuestions(s)
	if sample.IsError(c.step.Replies[0]) {
		c.noteCause(limited, s)
	} else if s.Revision >= revision.V20250618 {
		structured := jsonvalue.Get(c.step.Replies[0], "result", "structuredContent")
		c.noteViolations("the structuredContent does not fit the tool's outputSchema, so a test of this call fails", "outputSchema", structured)
	}
	return nil
}

func (c *caller) explain(err error) inspect.Failure {
	findings := step.Explain(err, yamltree.Pos{})
	if failure, ok := errors.AsType[*host.Failure](err); ok {
		findings = failure.Findings.Items
	}
	for i, f := range findings {
		switch f.ID {
		case session.TimeoutRule.ID:
			findings[i] = f.With("--timeout allows more time")
		case session.InputRule.ID, session.CapabilityRule.ID:
			findings[i] = f.With(clientHint)
		}
	}
	return inspect.NewFailure(c.secrets, findings...)
}
