package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/app/record"
	"github.com/mcpspec/mcpspec/internal/app/record/proxy"
	"github.com/mcpspec/mcpspec/internal/host/runfiles"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
)

func (a *app) recordCommand() *cobra.Command {
	var (
		target  specFlags
		address string
		// The conversation is bytes, which a console's writer would read colours in.
		options = record.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Tell: a.warn, Abort: a.abort}
	)
	cmd := &cobra.Command{
		Use:   "record --output FILE (--url URL | -- COMMAND... | --config FILE [--server NAME])",
		Short: "Stand between a host and a server, and write their conversations as tests",
		Long: `Pass every message between a host and a server unchanged, and add each
conversation to a suite as a test. Put this command in the host's configuration
in the place of the server's, or give the host the address of --listen.

A value that one call returned and a later one used becomes a capture. Ids and
times are left out, and no secret is written: the suite reads those from the
environment. Both files are up to date after each call.`,
		Example: `  mcpspec record --output orders.mcp.yaml -- node build/server.js
  mcpspec record --output orders.mcp.yaml --cassette orders.json --url https://example.com/mcp
  mcpspec record --output orders.mcp.yaml --listen 8080 --config .mcp.json --server orders`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Output == "" {
				return errors.New("name the suite to write with --output FILE")
			}
			if options.Target, err = a.targetOptions(cmd, args, &target); err != nil {
				return err
			}
			if server := target.configured; server != nil {
				options.Read = server.Variables
				if slices.Contains(server.Command, "record") && slices.Contains(server.Command, "--config") {
					return fmt.Errorf("%s in %s is this recorder, which would start itself without end; name the real server", server.Name, target.config)
				}
			}
			var files runfiles.Set
			files.Reads("the input", target.files()...)
			files.Reads("the suite", options.Output)
			files.Writes("the cassette", options.Cassette)
			if err := files.Check(); err != nil {
				return err
			}
			if cmd.Flags().Changed("listen") {
				listener, err := listen.Open(cmd.Context(), address)
				if err != nil {
					return fmt.Errorf("--listen: %w", err)
				}
				defer listener.Close()
				options.Listener, options.Ready = listener, func() { a.warn("recording at " + listen.URL(listener) + proxy.Path) }
			}
			switch result, err := record.Run(cmd.Context(), options); {
			case err != nil:
				return err
			case result.ExitCode != 0:
				return exitCode(result.ExitCode)
			case result.IsIncomplete:
				return exitFailed
			}
			return nil
		},
	}
	flags := cmd.Flags()
	target.addTargetFlags(flags)
	flags.StringVar(&target.url, "url", "", "reach the server at `URL`")
	flags.StringVarP(&options.Output, "output", "o", "", "add each conversation as a test to the suite in `FILE`, which is made if need be")
	flags.StringVar(&options.Cassette, "cassette", "", "also add every message to the cassette in `FILE`, for mcpspec mock")
	flags.StringVar(&address, "listen", "", "serve over HTTP at `ADDRESS`, a port or HOST:PORT, instead of over stdio")
	return cmd
}
