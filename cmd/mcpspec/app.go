package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/app/inspect"
	"github.com/mcpspec/mcpspec/internal/buildinfo"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/spec"
)

// An exitCode is an outcome that has been reported already.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitUnverified  exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

// An outputError is a result that could not be written. Unlike other errors it
// does not mean that nothing was run.
type outputError struct{ error }

// An app holds the process's streams, environment and signals, for the commands.
type app struct {
	stdout, stderr stream
	env            []string
	abort          <-chan struct{}
	// secrets are those on the command line, which errors and rerun lines repeat.
	secrets secret.Masker
	// configDir and cacheDir are empty if the user has none.
	configDir, cacheDir string
	// refreshTokens outlasts each load of --watch.
	refreshTokens oauth.RefreshTokens
}

type stream struct {
	io.Writer
	// columns is 0 unless it is a terminal.
	columns int
}

func (a *app) getenv(name string) string { return environ.FromList(a.env).Get(name) }

func (a *app) colors(s stream) bool {
	if a.getenv("NO_COLOR") != "" {
		return false
	}
	forced := a.getenv("FORCE_COLOR")
	return forced != "" && forced != "0" || a.isLive(s)
}

// isLive reports whether a stream is a terminal that can redraw a line.
func (a *app) isLive(s stream) bool { return s.columns > 0 && a.getenv("TERM") != "dumb" }

func (a *app) warn(message string) {
	for line := range strings.Lines("mcpspec: " + a.secrets.Mask(strings.TrimSpace(message))) {
		fmt.Fprintln(a.stderr, printable.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
}

// print writes a command's result.
func (a *app) print(text string) error {
	if _, err := io.WriteString(a.stdout, text); err != nil {
		return outputError{err}
	}
	return nil
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "mcpspec",
		Short:         "Test MCP servers against YAML suites",
		Version:       buildinfo.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("mcpspec {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	addGroup(root, "Try a server", a.inspectCommand(), a.checkCommand(), a.callCommand(), a.loginCommand(), a.logoutCommand())
	addGroup(root, "Write tests", a.initCommand(), a.uiCommand(), a.recordCommand(), a.serveCommand(), a.packsCommand(), a.schemaCommand())
	addGroup(root, "Run tests", a.runCommand(), a.validateCommand(), a.mergeCommand(), a.monitorCommand(), a.rulesCommand())
	addGroup(root, "Depend on a server", a.diffCommand(), a.mockCommand())
	root.AddCommand(a.versionCommand())
	return root
}

// addGroup adds commands that the help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

func (a *app) execute(ctx context.Context, args []string) int {
	for i := 1; i < len(args); i++ {
		a.secrets.AddArgument(args[i-1], args[i])
	}
	root := a.root()
	a.addCompletions(root, args)
	root.SetArgs(args)
	help := &checkedWriter{Writer: a.stdout}
	root.SetOut(help)
	root.SetErr(a.stderr)
	err := root.ExecuteContext(ctx)
	if help.err != nil {
		err = outputError{help.err}
	}
	if err != nil {
		return int(a.explain(err))
	}
	return 0
}

// A checkedWriter keeps the errors that cobra drops when it writes help.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// explain prints an error, unless it has been reported already, and returns its exit code.
func (a *app) explain(err error) exitCode {
	if code, ok := errors.AsType[exitCode](err); ok {
		return code
	}
	if mistakes, ok := errors.AsType[spec.Mistakes](err); ok {
		_ = report.Mistakes(a.stderr, mistakes, a.colors(a.stderr)) // The exit code reports the failure anyway.
		return exitUsage
	}
	a.warn(err.Error())
	_, unreachable := errors.AsType[inspect.Failure](err)
	if _, unwritten := errors.AsType[outputError](err); unwritten || unreachable {
		return exitFailed
	}
	return exitUsage
}
