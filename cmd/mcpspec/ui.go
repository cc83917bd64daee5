package main

import (
	"errors"
	"fmt"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/mcpspec/mcpspec/internal/app/ui"
	"github.com/mcpspec/mcpspec/internal/sys/listen"
	"github.com/mcpspec/mcpspec/spec"
)

func (a *app) uiCommand() *cobra.Command {
	var (
		specs     specFlags
		options   = ui.Options{Path: ".", Abort: a.abort}
		address   string
		noBrowser bool
	)
	cmd := &cobra.Command{
		Use:   "ui [PATH]",
		Short: "Explore a server, and write and run tests, in a browser",
		Long: `Serve a page on which the suites under PATH are listed, run and edited, and
their servers explored. It starts nothing until you ask, and reads and writes only
under PATH, which is the current folder by default.

Whoever has the printed address can start programs as you, so do not share it.`,
		Example: `  mcpspec ui specs/
  mcpspec ui --listen 8080 --no-browser --env-file .env`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 1 {
				options.Path = args[0]
			}
			if options.Specs, err = a.specOptions(&specs); err != nil {
				return err
			}
			options.AddLogin = func(target *spec.Options) error { return a.chooseLogin("", target) }
			options.Rerun = rerunCommand(cmd.Flags(), nil, a.secrets.Mask)
			page, err := ui.New(cmd.Context(), options)
			if err != nil {
				return err
			}
			listener, err := listen.Open(cmd.Context(), address)
			if err != nil {
				return errors.Join(fmt.Errorf("--listen: %w", err), page.Close())
			}
			url := listen.URL(listener) + page.Query()
			fmt.Fprintln(a.stderr, "The editor is at "+url)
			if !listen.IsLoopback(listener.Addr()) {
				a.warn("other machines can reach this address, and its token is sent unencrypted")
			}
			if !noBrowser {
				a.openBrowser(url)
			}
			if err := errors.Join(listen.Serve(cmd.Context(), listener, page), page.Close()); err != nil {
				return outputError{err}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	specs.addEnvFile(flags)
	specs.addVar(flags)
	flags.StringVar(&address, "listen", "0", "serve at `ADDRESS`: a port on loopback, 0 for a free one, or HOST:PORT")
	flags.BoolVar(&noBrowser, "no-browser", false, "only print the address")
	flags.StringVar(&options.HostConfig, "host-config", "", "offer the servers of `FILE`, a host's MCP configuration outside PATH, for new suites")
	return cmd
}

func (a *app) openBrowser(address string) {
	// Some launchers return only when the browser exits.
	go func() {
		if err := browser.OpenURL(address); err != nil {
			a.warn("no browser could be opened; open the address yourself, or if the browser is on another machine use --no-browser")
		}
	}()
}
