package spec

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/decode"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamltree"
)

// defaultStartTimeout leaves time for npx to download a server.
const defaultStartTimeout = 60 * time.Second

// server reads n, whose keys have been checked, as the server of a document.
func (d *decoder) server(document, n *node) *suite.Server {
	s := &suite.Server{Dir: absolute(filepath.Dir(document.Pos.File.Path))}
	if d.retargets() {
		n, s.Dir = d.retarget(n)
	} else if n == nil {
		d.lacksServer = true
		if !d.options.Offline {
			d.Required(document, "server", "a suite that is not given --url, --config or -- COMMAND")
		}
		return s
	}

	command, url := n.Get("command"), n.Get("url")
	switch {
	case command == nil && url == nil:
		d.Required(n, "command", "server, if it has no url,")
		return s
	case command == nil:
		s.Pos = url.Pos
		d.RefuseKeys(n, launchKeys, "a server that mcpspec starts, and this one has no command")
	case url == nil:
		s.Pos = command.Pos
		d.RefuseKeys(n, httpKeys, "a server at a URL, and this one has no url")
	default:
		s.Pos = command.Pos
	}

	s.Command = d.Command(command, "command")
	s.Args = d.Words(n.Get("args"), "args")
	s.Env = d.pairs(n.Get("env"), "env")
	s.Cwd = d.TextTemplate(n.Get("cwd"), "cwd")
	s.InheritEnv = d.Boolean(n.Get("inheritEnv"), "inheritEnv", true)
	s.StartTimeout = cmp.Or(d.Duration(n.Get("startTimeout"), "startTimeout"), defaultStartTimeout)
	s.Workspace = d.workspace(n)

	s.URL = d.url(url)
	s.Transport = cmp.Or(d.Choice(n.Get("transport"), "transport", "auto", "http", "sse"), "auto")
	s.Headers = d.headers(n.Get("headers"), "headers")
	if len(d.options.Headers) > 0 {
		s.Headers = append(s.Headers, d.extraHeaders()...)
	}
	s.TLS = d.tls(n.Get("tls"))
	s.Auth = d.auth(n.Get("auth"))
	if d.options.Login != "" {
		s.Auth = suite.Auth{Login: template.Literal(d.options.Login)}
	}
	return s
}

func (d *decoder) pairs(n *node, what string) []suite.Pair {
	var pairs []suite.Pair
	for _, entry := range d.Entries(n, what) {
		name := entry.Key.Text
		if value := d.TextTemplate(entry.Value, what+"."+name); value != nil {
			pairs = append(pairs, suite.Pair{Name: name, Value: value})
			if constant, ok := value.Constant(); ok {
				d.secrets.AddVariable(name, constant)
			}
		}
	}
	return pairs
}

// hide makes a value secret if it stands in the spec itself.
func (d *decoder) hide(name string, t *template.Template) *template.Template {
	if value, ok := t.Constant(); ok {
		d.secrets.AddHeader(name, value.(string))
	}
	return t
}

func (d *decoder) headers(n *node, what string) []suite.Pair {
	if n != nil {
		for _, entry := range n.Entries {
			if !httpguts.ValidHeaderFieldName(entry.Key.Text) {
				d.Errorf(entry.Key.Pos, "%q cannot be the name of a header", entry.Key.Text)
			}
		}
	}
	return d.pairs(n, what)
}

func (d *decoder) extraHeaders() []suite.Pair {
	var pairs []suite.Pair
	for _, name := range slices.Sorted(maps.Keys(d.options.Headers)) {
		value := template.Literal(d.options.Headers[name])
		if !httpguts.ValidHeaderFieldName(name) {
			d.Errorf(yamltree.Pos{}, "--header: want Name: value, with no space in the name")
		}
		d.secrets.AddVariable(name, d.options.Headers[name])
		pairs = append(pairs, suite.Pair{Name: name, Value: value})
	}
	return pairs
}

func (d *decoder) url(n *node) *template.Template {
	t := d.TextTemplate(n, "url")
	if value, ok := t.Constant(); ok {
		d.secrets.AddURL(n.Text)
		if _, err := httpclient.ParseTarget(value.(string)); err != nil {
			d.Report(n.Pos, err.Error())
		}
	}
	return t
}

func (d *decoder) tls(n *node) suite.TLS {
	if !d.Object(n, tlsKeys) {
		return suite.TLS{}
	}
	if n.Get("key") != nil {
		d.Required(n, "cert", "tls with a key")
	}
	return suite.TLS{
		CA:       d.TextTemplate(n.Get("ca"), "tls.ca"),
		Cert:     d.TextTemplate(n.Get("cert"), "tls.cert"),
		Key:      d.TextTemplate(n.Get("key"), "tls.key"),
		Insecure: d.Boolean(n.Get("insecure"), "tls.insecure", false),
	}
}

func (d *decoder) workspace(server *node) suite.Workspace {
	var w suite.Workspace
	for _, entry := range d.Entries(server.Get("files"), "files") {
		path := d.Name(entry.Key, "a file's path")
		if path != "" && !filepath.IsLocal(filepath.FromSlash(strings.TrimSuffix(path, "/"))) {
			d.Errorf(entry.Key.Pos, "%s is not a path within tmpdir", path)
		}
		w.Files = append(w.Files, suite.Pair{Name: path, Value: d.TextTemplate(entry.Value, "files."+path)})
	}
	if n := server.Get("fixtures"); d.Name(n, "fixtures") != "" && d.Path(n.Pos, n.Text) != "" {
		w.Fixtures = absolute(suite.Beside(n.Pos, n.Text))
		if info, err := os.Stat(w.Fixtures); err != nil || !info.IsDir() {
			d.Errorf(n.Pos, "fixtures: %s is not a folder", suite.Beside(n.Pos, n.Text))
		}
		d.checkFixtureLinks(n, w.Fixtures)
	}
	for _, item := range decode.OneOrMore(server.Get("prepare")) {
		w.Prepare = append(w.Prepare, d.Command(item, "a command in prepare"))
	}
	return w
}
