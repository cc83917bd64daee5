// Package process runs a server's process and ends it with all its descendants,
// even if this program is killed.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	// A process has eofGrace to exit after stdin closes, and termGrace after SIGTERM.
	eofGrace  = time.Second
	termGrace = 2 * time.Second
	// drainGrace bounds the wait for a pipe that an escaped descendant holds open.
	drainGrace = 500 * time.Millisecond
)

// A Command says what to start.
type Command struct {
	// Path is the program's file, and Args its arguments, with its name first.
	Path string
	Args []string
	Dir  string
	Env  []string
	// Protocol keeps stdout for the caller to read. Otherwise it joins stderr.
	Protocol bool
	// Log, if not nil, is given each line of stderr.
	Log func(line string)
	// Stderr, if not nil, is given all of it.
	Stderr *Output
	// Echo, if not nil, is given all of it too, as it comes.
	Echo io.Writer
	// Abort, once closed, makes Stop kill without waiting.
	Abort <-chan struct{}
}

// A Process is a running Command. Call Stop or Terminate to release it.
type Process struct {
	Stdin  *os.File
	Stdout *os.File
	// Started is when it was launched.
	Started time.Time

	command Command
	tree    *tree
	stderr  *stderrPipe
	exited  chan struct{}
	state   *os.ProcessState
}

// Start launches the command.
func Start(c Command) (*Process, error) {
	// These are our own pipes because those of os/exec make Wait wait for
	// every descendant that inherited one.
	var parent, child [3]*os.File
	var errs [3]error
	child[0], parent[0], errs[0] = os.Pipe()
	parent[1], child[1], errs[1] = os.Pipe()
	parent[2], child[2], errs[2] = os.Pipe()
	defer closeAll(child[:2])

	cmd := &exec.Cmd{Path: c.Path, Args: c.Args, Dir: c.Dir, Env: c.Env, Stdin: child[0], Stdout: child[2], Stderr: child[2]}
	if c.Protocol {
		cmd.Stdout = child[1]
	}
	p := &Process{Stdin: parent[0], Stdout: parent[1], Started: time.Now(), command: c, stderr: newStderrPipe(child[2], c), exited: make(chan struct{})}
	err := errors.Join(errs[:]...)
	if err == nil {
		p.tree, err = startTree(cmd)
	}
	if err != nil {
		closeAll(append(parent[:], child[2]))
		return nil, err
	}
	go p.wait(cmd, parent[2])
	return p, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func (p *Process) wait(cmd *exec.Cmd, stderr *os.File) {
	go p.stderr.drain(stderr)
	_ = cmd.Wait() // The state says how it ended.
	p.state = cmd.ProcessState
	p.tree.endDescendants(p.command.Abort)

	deadline := time.AfterFunc(drainGrace, func() { stderr.Close() })
	p.stderr.writer.Close()
	<-p.stderr.drained
	deadline.Stop()
	stderr.Close()
	close(p.exited)
}

// Exited is closed once the process and its descendants are gone and its
// stderr has been read to the end.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// ExitsWithin waits for the process to exit by itself.
func (p *Process) ExitsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	default:
		if limit <= 0 {
			return false
		}
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-p.exited:
		return true
	case <-timer.C:
	case <-p.command.Abort:
	}
	return false
}

// Succeeded reports whether a process that has exited did so with status 0.
func (p *Process) Succeeded() bool { return p.state.Success() }

// ExitCode is that of a process that has exited, or -1 if a signal ended it.
func (p *Process) ExitCode() int { return p.state.ExitCode() }

// ShellCode is ExitCode as a shell gives it: 128 plus the number of a signal.
func (p *Process) ShellCode() int {
	if status, ok := p.state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.ExitCode()
}

// Ending says how a process that has exited ended: "exited with status 1".
func (p *Process) Ending() string {
	if code := p.state.ExitCode(); code >= 0 {
		return fmt.Sprintf("exited with status %d", code)
	}
	return "was ended by a signal (" + strings.TrimPrefix(p.state.String(), "signal: ") + ")"
}

// Stderr returns the last lines that the process wrote to stderr.
func (p *Process) Stderr() []string { return p.stderr.lines() }

// Stop ends the process as the specification says: it closes stdin, then sends
// SIGTERM, then SIGKILL.
func (p *Process) Stop() {
	p.Stdin.Close()
	if p.command.Protocol && p.ExitsWithin(eofGrace) {
		p.release()
		return
	}
	p.Terminate()
}

// Terminate ends a process that is not expected to notice its stdin closing.
func (p *Process) Terminate() {
	if !p.ExitsWithin(0) {
		p.tree.terminate()
		p.Stdin.Close()
		if !p.ExitsWithin(termGrace) {
			p.tree.kill()
		}
	}
	<-p.exited
	p.release()
}

func (p *Process) release() {
	p.Stdin.Close()
	// The protocol's reader closes stdout itself, after reading what is left.
	if !p.command.Protocol {
		p.Stdout.Close()
	}
}
