package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/app/mock"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
)

func (a *app) mockCommand() *cobra.Command {
	var (
		address string
		seed    uint64
	)
	cmd := &cobra.Command{
		Use:   "mock FILE",
		Short: "Serve a cassette or a contract as an MCP server",
		Long: `Stand in for a server, on every revision, over stdio or with --listen over HTTP.

From a cassette it repeats what was recorded, and answers anything else with an
error that shows the nearest recording. From a contract it checks arguments, and
makes up results that fit the output schemas.`,
		Example: `  mcpspec mock orders.cassette.json
  mcpspec mock orders.contract.json --listen 8080 --seed 7`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := mock.Open(args[0], seed)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			if !cmd.Flags().Changed("listen") {
				return a.served(ctx, server.ServeStdio(ctx, os.Stdin, os.Stdout))
			}
			listener, err := listen.Open(ctx, address)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			a.warn("the mock is at " + listen.URL(listener) + mock.Path)
			return a.served(ctx, server.Serve(ctx, listener))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", "", "serve HTTP at `ADDRESS`: a port on loopback, 0 for a free one, or HOST:PORT")
	flags.Uint64Var(&seed, "seed", 0, "make a contract's results from the seed `N`")
	for _, name := range []string{"listen", "seed"} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.NoFileCompletions) // The flag is there.
	}
	return cmd
}

// served turns the way in which a server stopped into the command's outcome.
func (a *app) served(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err != nil:
		a.warn("the session with the client broke: " + err.Error())
		return exitFailed
	default:
		return nil
	}
}
