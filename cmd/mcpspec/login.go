package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpspec/mcpspec/internal/app/login"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
	"github.com/mcpspec/mcpspec/spec"
)

func (a *app) loginCommand() *cobra.Command {
	var (
		options   login.Options
		request   login.Request
		target    specFlags
		noBrowser bool
	)
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Sign in to a server through a browser",
		Long: `Sign in to a server with OAuth, and keep the tokens in your config folder. check,
init and inspect then use the login, and a suite does with auth: {login: NAME}.

If the client of --client-id has a secret, put it in MCPSPEC_CLIENT_SECRET.`,
		Example: `  mcpspec login https://example.com/mcp
  mcpspec login https://example.com/mcp --as second --scope orders:read`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.completeLoginOptions(&options, args[0]); err != nil {
				return err
			}
			if _, err := login.ParseRedirectURI(request.RedirectURI); err != nil && request.RedirectURI != "" {
				return fmt.Errorf("--redirect-uri: %w", err)
			}
			given, err := a.specOptions(&target)
			if err != nil {
				return err
			}
			request.Header = http.Header{}
			for name, value := range given.Headers {
				request.Header.Set(name, value)
			}
			request.Scopes = strings.FieldsFunc(strings.Join(request.Scopes, " "), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
			request.Client.Secret = strings.TrimSpace(a.getenv("MCPSPEC_CLIENT_SECRET"))
			request.Show = a.openInBrowser
			if noBrowser {
				request.Show, request.Pasted = a.askToOpen, cmd.InOrStdin()
			}
			done, err := login.In(cmd.Context(), options, request)
			if err != nil {
				return a.loginFailure(cmd, "could not sign in", err)
			}
			return a.print(loginSummary(done))
		},
	}
	flags := cmd.Flags()
	addLoginFlags(flags, &options)
	flags.StringArrayVar(&request.Scopes, "scope", nil, "ask for `SCOPE`, in place of those that the server names")
	flags.StringVar(&request.Client.ID, "client-id", "", "be the registered client `ID`, which may be the address of a client metadata document")
	flags.StringVar(&request.RedirectURI, "redirect-uri", "", "have the browser return to the loopback `URL` (default: http://127.0.0.1:PORT/callback, on a free port)")
	flags.StringArrayVar(&target.headers, "header", nil, "send the header `'Name: value'` to the server")
	flags.BoolVar(&noBrowser, "no-browser", false, "only print the address, and also read the redirected one from stdin")
	return cmd
}

func (a *app) logoutCommand() *cobra.Command {
	var options login.Options
	cmd := &cobra.Command{
		Use:     "logout URL",
		Short:   "Revoke and forget a login",
		Example: `  mcpspec logout https://example.com/mcp --as second`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.completeLoginOptions(&options, args[0]); err != nil {
				return err
			}
			switch found, err := login.Out(cmd.Context(), options); {
			case err != nil:
				return a.loginFailure(cmd, "could not sign out", err)
			case !found:
				return a.print(printable.Line("There is no login for "+oauth.ServerID(options.Server)+".") + "\n")
			default:
				return a.print(printable.Line("Signed out of "+oauth.ServerID(options.Server)+" as "+options.Name+".") + "\n")
			}
		},
	}
	addLoginFlags(cmd.Flags(), &options)
	return cmd
}

func addLoginFlags(flags *pflag.FlagSet, options *login.Options) {
	flags.StringVar(&options.Name, "as", oauth.DefaultLogin, "the login's `NAME`, as a server can have several")
	addPublicOnly(flags, &options.Network.PublicOnly)
}

func (a *app) completeLoginOptions(o *login.Options, address string) (err error) {
	if strings.TrimSpace(o.Name) == "" || o.Name == suite.Anonymous {
		return fmt.Errorf("--as: a login cannot be called %q", o.Name)
	}
	a.secrets.AddURL(address)
	o.Store, o.Network.Env, o.Secrets, o.Warn = oauth.Store{ConfigDir: a.configDir}, environ.FromList(a.env), &a.secrets, a.warn
	o.Server, err = httpclient.ParseTarget(strings.TrimSpace(address))
	return err
}

func (a *app) loginFailure(cmd *cobra.Command, what string, err error) error {
	if cmd.Context().Err() != nil {
		return exitInterrupted
	}
	a.warn(what + ": " + err.Error())
	return exitFailed
}

func (a *app) openInBrowser(address string) error {
	if err := a.print("Sign in at this address, which is opening in your browser:\n\n" + printable.Line(address) + "\n\n"); err != nil {
		return err
	}
	a.openBrowser(address)
	return nil
}

func (a *app) askToOpen(address string) error {
	return a.print("Sign in at this address:\n\n" + printable.Line(address) +
		"\n\nA browser on another machine will end on a page that does not load. Paste that page's address here.\n")
}

func loginSummary(l oauth.Login) string {
	lines := []string{"Signed in to " + l.Server + " as " + l.Name + "."}
	if len(l.Scopes) > 0 {
		lines = append(lines, "Scopes: "+strings.Join(l.Scopes, " "))
	}
	if l.Refresh == "" {
		lines = append(lines, "The issuer gave no refresh token, so the login ends when its token expires.")
	}
	check := []string{"mcpspec", "check", l.Server}
	if l.Name != oauth.DefaultLogin {
		check = append(check, "--as", l.Name)
	}
	lines = append(lines, "Use it in a suite with auth: {login: "+l.Name+"}, or try: "+shellwords.Join(check))
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(printable.Line(line) + "\n")
	}
	return text.String()
}

// chooseLogin gives a target the login that --as names, or else its URL's default
// one, unless the command line has a credential of its own.
func (a *app) chooseLogin(name string, options *spec.Options) error {
	given := cmp.Or(options.Server, &spec.Server{URL: options.URL})
	server, err := httpclient.ParseTarget(strings.TrimSpace(given.URL))
	hasCredential := err == nil && server.User != nil
	for _, headers := range []map[string]string{given.Headers, options.Headers} {
		for header := range headers {
			hasCredential = hasCredential || strings.EqualFold(header, "Authorization")
		}
	}
	switch {
	case name != "" && given.URL == "":
		return errors.New("--as names a login, which only a server at a URL has")
	case name != "" && hasCredential:
		return errors.New("--as cannot be used with an Authorization header or a password in the URL")
	case name == suite.Anonymous:
	case name != "":
		options.Login = name
	case server != nil && !hasCredential:
		logins, err := oauth.Store{ConfigDir: a.configDir}.Logins(server)
		if _, ok := logins[oauth.DefaultLogin]; ok {
			options.Login = oauth.DefaultLogin
		}
		return err
	}
	return nil
}
