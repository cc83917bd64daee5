package step

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/sys/process"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
)

// The exit codes with which shells, env and npx say that they could not run a program.
const (
	cannotExecute = 126
	notFound      = 127
)

// An exit is how the command of an exec step ended.
type exit struct {
	code   int
	stderr string
	// details show the command and the last that it wrote.
	details []string
}

// needsSession reports whether a step has anything to do with the server.
func needsSession(s *suite.Step) bool {
	return s.Action != suite.Exec || s.Listens() || slices.ContainsFunc([]string{suite.VarTools, suite.VarServer, suite.VarProtocol}, s.Reads)
}

func execFailure(f finding.Finding) error { return &session.Failure{Finding: f} }

// exec runs a step's command to its end. Whatever it has started ends with it.
func (r *Runner) exec(ctx context.Context, o *outcome) error {
	command, err := r.Host.Exec(ctx, r.user, o.step.Command, r.vars)
	if _, inTemplate := errors.AsType[*template.Error](err); inTemplate {
		return err
	}
	var stdout, stderr process.Output
	var p *process.Process
	if err == nil {
		command.Protocol, command.Stderr = true, &stderr
		p, err = process.Start(command)
	}
	if err != nil {
		return execFailure(execRule.Newf("Command could not be started: %v", err))
	}
	r.listIsCurrent, o.request.target = false, command.Args[0]
	ctx, cancel := context.WithTimeout(ctx, Timeout(r.Timeout, o.step))
	defer cancel()
	finished := collect(ctx, p, &stdout)
	o.latency = time.Since(p.Started)

	text, outErr := stdout.Text()
	written, errErr := stderr.Text()
	details := []string{printable.Clip(shellwords.Join(command.Args), maxErrorText)}
	for _, line := range p.Stderr() {
		details = append(details, "stderr: "+line)
	}
	switch {
	case outErr != nil || errErr != nil:
		return execFailure(execRule.Newf("The output of the command %s %v", command.Args[0], process.ErrTooLong).With(details...))
	case !finished:
		return execFailure(execRule.Newf("Command %s did not finish within the timeout", command.Args[0]).With(details...))
	case p.ExitCode() < 0:
		return execFailure(execRule.Newf("Command %s %s", command.Args[0], p.Ending()).With(details...))
	}
	text = strings.TrimRight(text, "\r\n")
	if text != "" {
		details = append(details, "stdout: "+printable.Clip(text, maxErrorText))
	}
	o.content = Content{Text: text, hasText: true}
	o.exit, o.isError = &exit{p.ExitCode(), written, details}, p.ExitCode() != 0
	return nil
}

// collect reads a process's stdout and releases the process. It reports whether that exited by itself.
func collect(ctx context.Context, p *process.Process, stdout io.Writer) (finished bool) {
	// drainGrace bounds the wait for a pipe that a child outside the process group holds open.
	const drainGrace = 2 * time.Second
	p.Stdin.Close()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(stdout, p.Stdout) // Closing the pipe stops a process that writes too much.
		p.Stdout.Close()
	}()
	select {
	case <-p.Exited():
		finished = true
	case <-ctx.Done():
	}
	p.Terminate()
	defer time.AfterFunc(drainGrace, func() { p.Stdout.Close() }).Stop()
	<-drained
	return finished
}

// checkExit compares the exit of a command with the step's error, or with its lack of one.
func (o *outcome) checkExit() ([]finding.Finding, error) {
	want := o.step.Error
	var f finding.Finding
	switch {
	case want == nil && !o.isError:
		return nil, nil
	case want == nil:
		return []finding.Finding{exitRule.Newf("%s exited with status %d", o.subject(), o.exit.code).With(o.exit.details...)}, nil
	case !o.isError:
		f = expectedErrorRule.Newf("%s succeeded, but the step expects an error", o.subject())
	case (o.exit.code == cannotExecute || o.exit.code == notFound) && want.Code == nil && want.Contains == nil && want.Matches == nil:
		f = expectedErrorRule.Newf("%s exited with status %d, by which a shell says that it could not run a program", o.subject(), o.exit.code).
			With("if that is meant, name it under error.code")
	default:
		c := errorComparison{outcome: o, want: want}
		if want.Code != nil && *want.Code != o.exit.code {
			c.differs("code: want %d, got %d", *want.Code, o.exit.code)
		}
		if err := c.compareMessage(); err != nil || len(c.differences) == 0 {
			return nil, err
		}
		f = expectedErrorRule.Newf("%s failed in another way than the step expects", o.subject()).With(c.differences...)
	}
	return located(f.With(o.exit.details...), want.Pos), nil
}
