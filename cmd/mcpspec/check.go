package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/spec"
)

const checkSuite = `
name: Check
tests:
  - {name: speaks the protocol, conformance: true}
  - {name: tells the truth about itself, lint: true}
`

func (a *app) checkCommand() *cobra.Command {
	var (
		target  specFlags
		running runFlags
	)
	cmd := &cobra.Command{
		Use:   "check " + targetUsage,
		Short: "Check any server's conformance and declarations, with no suite",
		Long: `Check that a server follows the protocol on each revision that it offers, and
lint what it declares. No advertised tool is called.`,
		Example: `  mcpspec check -- npx -y @modelcontextprotocol/server-memory
  mcpspec check https://example.com/mcp --header "Authorization: Bearer $TOKEN"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := a.targetOptions(cmd, args, &target)
			if err != nil {
				return err
			}
			// With no path, findings point at no spec.
			suites, err := spec.Parse("", []byte(checkSuite), options)
			if err != nil {
				return err
			}
			return a.runSuites(cmd.Context(), suites, &target, &running, nil)
		},
	}
	target.addTargetFlags(cmd.Flags())
	running.add(cmd.Flags())
	return cmd
}
