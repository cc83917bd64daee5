package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpspec/mcpspec/internal/app/hostconfig"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/spec"
)

// specFlags are the flags that become spec.Options.
type specFlags struct {
	vars, envFiles, headers, profiles []string
	url, config, server               string
	// login is what --as names.
	login string
	// offline is set if the suites will not be run.
	offline bool
	// command is what follows --.
	command []string
	// configured is the server that --config gave, once it has been read.
	configured *hostconfig.Server
}

func (f *specFlags) addEnvFile(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.envFiles, "env-file", nil, "add the NAME=value lines of `FILE` to the environment")
}

func (f *specFlags) addVar(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.vars, "var", nil, "set a variable as `NAME=VALUE`, over the suite's own")
}

// addServerFlags adds the flags that every command with a server has.
func (f *specFlags) addServerFlags(flags *pflag.FlagSet) {
	f.addEnvFile(flags)
	flags.StringArrayVar(&f.headers, "header", nil, "send the header `'Name: value'` with each HTTP request")
	flags.StringVar(&f.config, "config", "", "take the server from `FILE`, the MCP configuration of a host such as Claude, Codex or VS Code")
	flags.StringVar(&f.server, "server", "", "take the server called `NAME` from --config, which has several")
}

// addTargetFlags adds those of a command that takes a server and no spec.
func (f *specFlags) addTargetFlags(flags *pflag.FlagSet) {
	f.addServerFlags(flags)
	flags.StringVar(&f.login, "as", "", "use the URL's login called `NAME` instead of its default one, or none if that is anonymous")
}

func (f *specFlags) add(flags *pflag.FlagSet) {
	f.addServerFlags(flags)
	f.addVar(flags)
	flags.StringSliceVar(&f.profiles, "profile", nil, "leave out a suite's profiles other than `NAME`")
	flags.StringVar(&f.url, "url", "", "reach each suite's server at `URL` instead")
}

// files are those that the flags have us read.
func (f *specFlags) files() []string {
	if f.configured == nil {
		return f.envFiles
	}
	return slices.Concat(f.envFiles, []string{f.config, f.configured.EnvFile})
}

// splitCommand takes what follows -- as the server's command, and returns the rest.
func (f *specFlags) splitCommand(cmd *cobra.Command, args []string) ([]string, error) {
	for _, name := range []string{"config", "server"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return nil, fmt.Errorf("--%s is empty", name)
		}
	}
	dash := cmd.ArgsLenAtDash()
	if dash < 0 {
		return args, nil
	}
	f.command = args[dash:]
	if len(f.command) == 0 {
		return nil, errors.New("a command must follow --")
	}
	return args[:dash], nil
}

func (a *app) specOptions(f *specFlags) (spec.Options, error) {
	options := spec.Options{
		Env: slices.Clone(a.env), URL: f.url, Command: f.command, Profiles: f.profiles, Offline: f.offline,
		Vars: map[string]string{}, Headers: map[string]string{}, Warn: a.warn, ConfigDir: a.configDir, CacheDir: a.cacheDir,
	}
	for _, path := range f.envFiles {
		env, err := environ.ReadFile(path)
		if err != nil {
			return options, fmt.Errorf("--env-file: %w", err)
		}
		options.Env = append(options.Env, env.List()...)
	}
	for _, assignment := range f.vars {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return options, errors.New("--var: want NAME=VALUE")
		}
		options.Vars[name] = value
	}
	for _, header := range f.headers {
		cut := strings.IndexAny(header, ":=")
		if cut < 0 {
			return options, errors.New("--header: want 'Name: value'")
		}
		name, value := strings.TrimSpace(header[:cut]), strings.TrimSpace(header[cut+1:])
		options.Headers[name] = value
		a.secrets.AddVariable(name, value)
	}
	err := a.configure(f, &options)
	return options, err
}

// specPaths are the suites that a command's arguments name: by default those
// in the current folder.
func (f *specFlags) specPaths(cmd *cobra.Command, args []string) ([]string, error) {
	paths, err := f.splitCommand(cmd, args)
	switch {
	case err != nil:
		return nil, err
	case cmd.Flags().Changed("url") && f.url == "":
		return nil, errors.New(`--url: malformed target URL ""`)
	case len(paths) == 0:
		return []string{"."}, nil
	default:
		return paths, nil
	}
}

// load reads the suites that a command's arguments name.
func (a *app) load(cmd *cobra.Command, args []string, f *specFlags) ([]*spec.Suite, error) {
	paths, err := f.specPaths(cmd, args)
	if err != nil {
		return nil, err
	}
	options, err := a.specOptions(f)
	if err != nil {
		return nil, err
	}
	suites, err := spec.Load(paths, options)
	for _, loaded := range suites {
		suite.Of(loaded).RefreshTokens = &a.refreshTokens
	}
	return suites, err
}
