package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/app/call"
	"github.com/mcpspec/mcpspec/internal/app/sample"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
)

type callFlags struct {
	target                                        specFlags
	options                                       call.Options
	resource, prompt, arguments, client, protocol string
	asJSON                                        bool
}

func (a *app) callCommand() *cobra.Command {
	f := callFlags{options: call.Options{Abort: a.abort}}
	cmd := &cobra.Command{
		Use:   "call TOOL [NAME=VALUE]... (--url URL | -- COMMAND... | --config FILE | --suite FILE)",
		Short: "Call one tool, and save the call as a test if you like",
		Long: `Call a tool, read a resource or get a prompt, and print the result. Each value
gets the type that the tool's schema gives it. The exit code is 1 if the result
is an error, and 2 if the server has no such tool or argument.

--save adds the call to a suite as a test, less its ids, times and secrets. A
request that is read-only is then made twice, to see what changes.`,
		Example: `  mcpspec call search_orders query=lamp limit=5 -- node build/server.js
  mcpspec call --resource orders://all --url https://example.com/mcp --json
  mcpspec call get_order id=ord_1001 --save orders.mcp.yaml`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.readRequest(cmd, args); err != nil {
				return err
			}
			if err := a.readCallTarget(&f); err != nil {
				return err
			}
			if slices.Contains(f.target.command, "--save") {
				a.warn("--save stands after --, so it goes to the server; put it before")
			}
			result, err := call.Run(cmd.Context(), f.options)
			if result != nil {
				err = a.showCall(result, f.asJSON, err)
			}
			if cmd.Context().Err() != nil {
				return exitInterrupted
			}
			return err
		},
	}
	flags := cmd.Flags()
	f.target.addTargetFlags(flags)
	flags.Lookup("as").Usage = "call as the user `NAME` of --suite, or with the URL's login of that name"
	addPublicOnly(flags, &f.options.PublicOnly)
	flags.StringVar(&f.target.url, "url", "", "reach the server at `URL`")
	flags.StringVar(&f.options.Suite, "suite", "", "take the server from the suite in `FILE`, and run its setup and cleanup")
	flags.StringSliceVar(&f.target.profiles, "profile", nil, "take the profile `NAME` of --suite")
	flags.StringArrayVar(&f.target.vars, "var", nil, "set a variable of --suite as `NAME=VALUE`")
	flags.StringVar(&f.resource, "resource", "", "read the resource at `URI` instead")
	flags.StringVar(&f.prompt, "prompt", "", "get the prompt called `NAME` instead")
	flags.StringVar(&f.arguments, "arguments", "", "send the `JSON` object as the arguments, with each NAME=VALUE over it")
	flags.BoolVar(&f.options.AllowUnknownArguments, "allow-unknown-arguments", false, "send arguments that the schema does not list")
	flags.StringVar(&f.client, "client", "", "answer the server's questions from `JSON`, written as a test's client key")
	flags.BoolVar(&f.options.Task, "task", false, "ask for a task, if the tool offers one")
	flags.StringVar(&f.protocol, "protocol", "newest", "speak `REVISION`")
	flags.DurationVar(&f.options.Timeout, "timeout", 0, "wait `DURATION` for the reply (default 30s)")
	flags.BoolVar(&f.asJSON, "json", false, "print the whole JSON-RPC result")
	flags.StringVar(&f.options.Save, "save", "", "add the call as a test to the suite in `FILE`, which may be new")
	flags.StringVar(&f.options.TestName, "name", "", "call the saved test `NAME`")
	flags.BoolVar(&f.options.Repeat, "repeat", false, "with --save, call even a tool that may write twice, to see what changes")
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("suite", a.completeSpecs)
	_ = cmd.RegisterFlagCompletionFunc("save", a.completeSpecs)
	_ = cmd.RegisterFlagCompletionFunc("profile", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.fromSuites(profilesOf)(cmd, []string{a.expandHome(cmp.Or(f.options.Suite, f.options.Save))}, typed)
	})
	for _, name := range []string{"resource", "prompt", "arguments", "client", "timeout", "name"} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.NoFileCompletions)
	}
	cmd.MarkFlagsMutuallyExclusive("resource", "prompt")
	cmd.MarkFlagsMutuallyExclusive("resource", "arguments")
	return cmd
}

// readRequest fills in what the options say of the request.
func (f *callFlags) readRequest(cmd *cobra.Command, args []string) (err error) {
	for _, name := range []string{"url", "suite", "resource", "prompt", "arguments", "client", "save", "name"} {
		if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	o := &f.options
	if o.Pairs, err = f.target.splitCommand(cmd, args); err != nil {
		return err
	}
	switch {
	case f.resource != "" && len(o.Pairs) > 0:
		return errors.New("--resource takes no tool and no arguments")
	case f.resource != "":
		o.Method, o.Name = sample.ReadResource, f.resource
	case f.prompt != "":
		o.Method, o.Name = sample.GetPrompt, f.prompt
	case len(o.Pairs) == 0:
		return errors.New("name a tool, or give --resource URI or --prompt NAME; mcpspec inspect lists them")
	default:
		o.Method, o.Name, o.Pairs = sample.CallTool, o.Pairs[0], o.Pairs[1:]
	}
	for _, pair := range o.Pairs {
		if name, _, ok := strings.Cut(pair, "="); !ok || name == "" || strings.Contains(name, "://") {
			return fmt.Errorf("want NAME=VALUE, got %s; JSON goes after --arguments, and the server after --url or --", jsonvalue.Show(pair))
		}
	}
	switch {
	case o.Task && o.Method != sample.CallTool:
		return errors.New("--task is for a tool")
	case (o.TestName != "" || o.Repeat) && o.Save == "":
		return errors.New("--name and --repeat are for --save, which is missing")
	case cmd.Flag("timeout").Changed && o.Timeout <= 0:
		return errors.New("--timeout must be more than 0")
	}
	if o.Protocol, err = revision.Parse(f.protocol); err != nil {
		return fmt.Errorf("--protocol: %w", err)
	}
	if o.Arguments, err = jsonObject("--arguments", f.arguments); err != nil {
		return err
	}
	o.Client, err = jsonObject("--client", f.client)
	return err
}

func jsonObject(flag, text string) (map[string]any, error) {
	if text == "" {
		return nil, nil
	}
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", flag, err)
	}
	if jsonvalue.Object(value) == nil {
		return nil, fmt.Errorf("%s: want a JSON object, got %s", flag, jsonvalue.Describe(value))
	}
	return jsonvalue.Object(value), nil
}

// readCallTarget fills in what the options say of the server.
func (a *app) readCallTarget(f *callFlags) (err error) {
	o, t := &f.options, &f.target
	if cmp.Or(t.url, t.config, t.server, o.Suite) == "" && len(t.command) == 0 {
		if _, err := os.Stat(o.Save); err != nil {
			return errors.New("name a server: --url URL, -- and its command, --config FILE or --suite FILE")
		}
		o.Suite = o.Save
	}
	if o.Suite == "" && len(t.profiles)+len(t.vars) > 0 {
		return errors.New("--profile and --var are for --suite, which is missing")
	}
	if o.Target, err = a.specOptions(t); err != nil {
		return err
	}
	if t.configured != nil {
		o.Read = t.configured.Variables
	}
	if o.Suite != "" {
		o.User = t.login
		return nil
	}
	return a.chooseLogin(t.login, &o.Target)
}

// showCall prints a result, and returns the command's error. unsaved is why --save failed, if it did.
func (a *app) showCall(result *call.Result, asJSON bool, unsaved error) error {
	text := result.Text
	if asJSON {
		text = result.JSON
	}
	err := a.print(text())
	if sample.IsError(result.Reply) {
		a.warn("the server answered with an error")
		err = cmp.Or(err, error(exitFailed))
	}
	for _, note := range result.Notes {
		a.warn(note)
	}
	if unsaved != nil {
		return outputError{unsaved}
	}
	return err
}
