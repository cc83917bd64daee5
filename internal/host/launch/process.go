package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/sys/process"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
)

// A Launcher starts and reaches one server of a suite.
type Launcher struct {
	Server     *suite.Server
	Env        environ.Env
	PublicOnly bool
	// Logins and RefreshTokens are those of the suite, and InFile is set if it has a file.
	Logins        oauth.Store
	RefreshTokens *oauth.RefreshTokens
	InFile        bool
	// Log is given each line of stderr. It may be nil.
	Log func(line string)
	// Echo, if not nil, is given the bytes of stderr.
	Echo io.Writer
	// Abort, once closed, kills processes instead of waiting for them.
	Abort <-chan struct{}

	connections connections
}

// Command fills in the server's command.
func (l *Launcher) Command(scope *scope.Scope) (process.Command, error) {
	s := l.Server
	dir, err := l.cwd(scope)
	if err != nil {
		return process.Command{}, err
	}
	c, err := l.command(s.Command, s.Args, scope, s.Dir, dir)
	c.Protocol = s.URL == nil
	return c, err
}

func (l *Launcher) cwd(scope *scope.Scope) (string, error) {
	cwd, err := l.Server.Cwd.Text(scope)
	if err != nil {
		return "", err
	}
	dir := within(l.Server.Dir, cwd)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("cwd %s is not a folder", dir)
	}
	return dir, nil
}

// command resolves a program relative to the spec's folder, else to dir, in which it runs.
func (l *Launcher) command(program, args []*template.Template, scope *scope.Scope, specDir, dir string) (process.Command, error) {
	env, err := l.environment(scope)
	if err != nil {
		return process.Command{Dir: dir}, err
	}
	return l.commandIn(env, program, args, scope, specDir, dir)
}

func (l *Launcher) commandIn(env environ.Env, program, args []*template.Template, scope *scope.Scope, specDir, dir string) (c process.Command, err error) {
	c = process.Command{Dir: dir, Log: l.Log, Echo: l.Echo, Abort: l.Abort}
	env.Set("PWD", dir)
	c.Env = env.List()
	if c.Args, err = words(program, scope); err != nil {
		return c, err
	}
	// A command that is one variable may hold a whole command line.
	if len(program) == 1 && len(c.Args) == 1 && program[0].IsExpression() {
		if _, err := env.LookPath(c.Args[0], specDir, dir); err != nil {
			if c.Args, err = shellwords.Split(c.Args[0], nil); err != nil {
				return c, err
			}
		}
	}
	more, err := words(args, scope)
	if err != nil {
		return c, err
	}
	c.Args = append(c.Args, more...)
	if len(c.Args) == 0 || c.Args[0] == "" {
		return c, errors.New("the command is empty")
	}
	for i := 1; i < len(c.Args); i++ {
		scope.Secrets().AddArgument(c.Args[i-1], c.Args[i])
	}
	c.Path, err = env.LookPath(c.Args[0], specDir, dir)
	return c, err
}

func (l *Launcher) environment(scope *scope.Scope) (environ.Env, error) {
	env := maps.Clone(l.Env)
	if !l.Server.InheritEnv {
		env = l.Env.ForLauncher()
	}
	for _, name := range l.Server.OmitEnv {
		env.Unset(name)
	}
	for _, pair := range l.Server.Env {
		value, err := pair.Value.Text(scope)
		if err != nil {
			return nil, err
		}
		env.Set(pair.Name, value)
		scope.Secrets().AddVariable(pair.Name, value)
	}
	return env, nil
}

// words fills in arguments. An expression that gives a list gives several.
func words(templates []*template.Template, scope *scope.Scope) ([]string, error) {
	var all []string
	for _, t := range templates {
		value, err := t.Eval(scope)
		if err != nil {
			return nil, err
		}
		values, isList := value.([]any)
		if !isList {
			values = []any{value}
		}
		for _, value := range values {
			word, err := template.AsText(value)
			if err != nil {
				return nil, &template.Error{Pos: t.Pos(), Err: fmt.Errorf("%s: %w", t.Node.Text, err)}
			}
			all = append(all, word)
		}
	}
	return all, nil
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

// Host starts the process of a server at a URL and waits until it listens.
func (l *Launcher) Host(ctx context.Context, scope *scope.Scope) (*process.Process, error) {
	target, err := l.target(scope)
	if err != nil {
		return nil, err
	}
	if l.PublicOnly {
		return nil, &session.Failure{Finding: session.URLRule.Newf("Server was not started: one that runs here is at no public address, and only public ones are allowed")}
	}
	// Testing whatever else has that address would pass a server that never ran.
	if isTaken(ctx, target) {
		return nil, fmt.Errorf("something listens at %s already; stop it, or use <<port>>", httpclient.HostPort(target))
	}
	c, err := l.Command(scope)
	if err != nil {
		return nil, err
	}
	p, err := process.Start(c)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, l.Server.StartTimeout)
	defer cancel()
	for !listens(waiting, target) {
		if p.ExitsWithin(20*time.Millisecond) || waiting.Err() != nil {
			defer p.Terminate()
			return nil, session.NotStarted(p, l.Server.StartTimeout, "listen at "+httpclient.HostPort(target))
		}
	}
	return p, nil
}

// isTaken waits a moment for a listener to go. The one with which <<port>> was
// found lives on in any process that was forked just then, until that execs.
func isTaken(ctx context.Context, target *url.URL) bool {
	const tries, pause = 10, 100 * time.Millisecond
	for range tries {
		if !listens(ctx, target) {
			return false
		}
		clock.Sleep(ctx, pause)
	}
	return true
}

func listens(ctx context.Context, target *url.URL) bool {
	dialer := net.Dialer{Timeout: time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", httpclient.HostPort(target))
	if err != nil {
		return false
	}
	defer conn.Close()
	// A free ephemeral port can connect to itself.
	return conn.LocalAddr().String() != conn.RemoteAddr().String()
}

// Explain makes a session.Failure of an error on the way to starting a process.
func Explain(err error) error {
	_, explained := errors.AsType[*session.Failure](err)
	if _, inTemplate := errors.AsType[*template.Error](err); err == nil || explained || inTemplate {
		return err
	}
	return &session.Failure{Finding: session.StartRule.Newf("Server could not be started: %v", err), Blocked: true, Cause: err}
}
