package spec

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/mcp/oauth"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
	"github.com/mcpspec/mcpspec/internal/text/suggest"
)

const credentialsFile = "credentials.yaml"

func (d *decoder) auth(n *node) suite.Auth {
	if n != nil && n.Kind == yamltree.String {
		return d.namedAuth(n)
	}
	if !d.Object(n, authKeys) {
		return suite.Auth{}
	}
	return d.credentials(n)
}

func (d *decoder) credentials(n *node) suite.Auth {
	field := func(n *node, key, what string) *template.Template {
		return d.TextTemplate(d.Required(n, key, what), what+"."+key)
	}
	a := suite.Auth{
		Bearer:  d.hide("", d.TextTemplate(n.Get("bearer"), "bearer")),
		Query:   d.pairs(n.Get("query"), "query"),
		Headers: d.headers(n.Get("headers"), "headers"),
		Login:   d.TextTemplate(n.Get("login"), "login"),
		Command: d.Command(n.Get("command"), "auth.command"),
	}
	for _, pair := range slices.Concat(a.Query, a.Headers) {
		d.hide(pair.Name, pair.Value)
	}
	if basic := n.Get("basic"); d.Object(basic, basicKeys) {
		a.User, a.Password = field(basic, "user", "basic"), d.hide("", field(basic, "password", "basic"))
	}
	if oauth := n.Get("oauth"); d.Object(oauth, oauthKeys) {
		a.Issuer, a.ClientID = field(oauth, "issuer", "oauth"), field(oauth, "clientId", "oauth")
		a.RefreshToken = d.hide("", d.TextTemplate(oauth.Get("refreshToken"), "oauth.refreshToken"))
		if a.RefreshToken == nil {
			d.Required(oauth, "clientSecret", "oauth")
		}
		a.ClientSecret = d.hide("", d.TextTemplate(oauth.Get("clientSecret"), "oauth.clientSecret"))
		a.Audience = d.TextTemplate(oauth.Get("audience"), "oauth.audience")
		a.Scopes = d.Words(oauth.Get("scopes"), "oauth.scopes")
	}
	if login := n.Get("login"); login != nil && (login.Kind == yamltree.Bool || login.Kind == yamltree.String && login.Text == "") {
		d.Errorf(login.Pos, "login is the name of a login; that of mcpspec login URL is %s", oauth.DefaultLogin)
	}

	first := ""
	for _, entry := range n.Entries {
		if key := entry.Key.Text; slices.Contains([]string{"bearer", "basic", "oauth", "login", "command"}, key) {
			if first != "" {
				d.Errorf(entry.Key.Pos, "%s and %s both set the Authorization header; keep one", first, key)
			}
			first = key
		}
	}
	return a
}

// namedAuth finds an entry in the nearest credentials.yaml that has it.
func (d *decoder) namedAuth(n *node) suite.Auth {
	var names []string
	for folder := suite.Beside(n.Pos, "."); ; folder = filepath.Join(folder, "..") {
		path := filepath.Join(folder, credentialsFile)
		if _, err := os.Stat(path); err == nil {
			for _, entry := range d.credentialEntries(path, n.Pos) {
				if entry.Key.Text == n.Text {
					return d.credentialEntry(entry)
				}
				names = append(names, entry.Key.Text)
			}
		}
		if abs := absolute(folder); abs == filepath.Dir(abs) {
			break
		}
	}
	hint := suggest.Hint(n.Text, names)
	if hint == "" {
		// It may be a token that was meant to go under bearer.
		hint = "; for a token write auth: {bearer: ...}"
		if len(n.Text) >= 20 {
			d.secrets.Add(n.Text)
		}
	}
	if !d.options.Offline {
		d.Errorf(n.Pos, "no %s beside or above this file has an entry named %s%s", credentialsFile, n.Text, hint)
	}
	return suite.Auth{}
}

func (d *decoder) credentialEntries(path string, wantedAt yamltree.Pos) []yamltree.Entry {
	data, err := readFile(path)
	if err != nil {
		d.Errorf(wantedAt, "%s: %v", path, err)
		return nil
	}
	var entries []yamltree.Entry
	for _, document := range d.Parse(path, data) {
		entries = append(entries, d.Entries(document, credentialsFile)...)
	}
	return entries
}

func (d *decoder) credentialEntry(entry yamltree.Entry) suite.Auth {
	if !d.Object(entry.Value, credentialKeys) {
		return suite.Auth{}
	}
	a := d.credentials(entry.Value)
	a.Name = entry.Key.Text
	for _, item := range decode.OneOrMore(d.Required(entry.Value, "origins", credentialKeys.What)) {
		origin, err := httpclient.ParseTarget(item.Text)
		if err != nil || origin.Path != "" && origin.Path != "/" {
			d.Errorf(item.Pos, "an origin is a scheme, a host and perhaps a port, such as https://example.com")
			continue
		}
		a.Origins = append(a.Origins, httpclient.Origin(origin))
	}
	return a
}
