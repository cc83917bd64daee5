package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/app/consumer"
	"github.com/mcpspec/mcpspec/internal/report"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/spec"
)

func (a *app) validateCommand() *cobra.Command {
	var (
		specs   specFlags
		against contractFlags
	)
	cmd := &cobra.Command{
		Use:   "validate [PATH]... [-- COMMAND...]",
		Short: "Report every mistake in suites, without starting a server",
		Long: `Report every mistake in suites, without starting a server.

With --contract, also report what the suites rely on and a server with that
contract lacks: tools, arguments, result fields, prompts and resources.

Exit codes: 0 nothing is wrong; 1 the contract breaks a suite; 2 a bad suite or
contract; 3 nothing could be checked.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			specs.offline = cmd.Flags().Changed("contract")
			if !specs.offline && (against.strict || len(against.ignorePaths) > 0) {
				return errors.New("--strict and --ignore-path need --contract")
			}
			suites, err := a.load(cmd, args, &specs)
			if err != nil {
				return err
			}
			tests := 0
			for _, suite := range suites {
				tests += len(suite.Tests())
			}
			if tests == 0 {
				a.warn("no test was found")
				return exitUnverified
			}
			if specs.offline {
				return a.validateContract(suites, against)
			}
			return a.print(fmt.Sprintf("%s with %s: no mistakes\n", printable.Count(len(suites), "suite"), printable.Count(tests, "test")))
		},
	}
	specs.add(cmd.Flags())
	cmd.Flags().StringVar(&against.file, "contract", "", "check what the suites rely on against the contract in `FILE`")
	cmd.Flags().StringArrayVar(&against.ignorePaths, "ignore-path", nil, "the contract was written with `PATH` in ignorePaths")
	cmd.Flags().BoolVar(&against.strict, "strict", false, "with --contract, warnings fail a test")
	return cmd
}

type contractFlags struct {
	file        string
	ignorePaths []string
	strict      bool
}

func (a *app) validateContract(suites []*spec.Suite, flags contractFlags) error {
	if flags.file == "" {
		return errors.New("--contract is empty")
	}
	ignored, err := parseIgnorePaths(flags.ignorePaths)
	if err != nil {
		return err
	}
	r, err := consumer.Check(suites, consumer.Options{File: flags.file, IgnorePaths: ignored, Strict: flags.strict})
	if err != nil {
		return fmt.Errorf("--contract: %w", err)
	}
	text := report.NewText(a.stdout, report.Options{Color: a.colors(a.stdout), Verbose: true})
	for _, result := range r.Suites {
		text.Suite(result)
	}
	if err := text.Summary(r); err != nil {
		return outputError{err}
	}
	switch {
	case r.Summary.Failed > 0:
		return exitFailed
	case r.Summary.Passed == 0:
		return exitUnverified
	default:
		return nil
	}
}
