package main

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/app/serve"
)

func (a *app) serveCommand() *cobra.Command {
	options := serve.Options{Env: a.env, Warn: a.warn, Abort: a.abort}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Let an agent create and run tests, as an MCP server",
		Long: `Speak MCP over stdio, with tools that detect a server at a URL and create, list,
run and delete tests of it. A test is saved as a suite, and only if it passes.

The agent is not trusted. It cannot start a command, write outside the folder,
overwrite a file or read the environment, and it reaches only public addresses.
It can use each entry of a credentials.yaml in or above the folder, at that
entry's origins.`,
		Example: `  mcpspec serve --dir specs/agent
  mcpspec serve --allow-private`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := serve.New(options)
			if err != nil {
				return err
			}
			return a.served(cmd.Context(), server.Run(cmd.Context(), &mcp.StdioTransport{}))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Dir, "dir", "mcp-tests", "keep the tests in `DIR`, which is made when the first is saved")
	flags.BoolVar(&options.AllowPrivate, "allow-private", false, "let the agent reach loopback, private and link-local addresses")
	_ = cmd.MarkFlagDirname("dir") // The flag is there.
	return cmd
}
