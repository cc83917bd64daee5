package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpspec/mcpspec/internal/app/hostconfig"
	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/suite/yamlwriter"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
	"github.com/mcpspec/mcpspec/internal/text/shellwords"
	"github.com/mcpspec/mcpspec/spec"
)

// usualConfigs are where hosts keep a project's servers.
var usualConfigs = []string{
	".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json", ".codex/config.toml", ".gemini/settings.json", ".zed/settings.json", "opencode.json",
}

type config struct {
	Name    string   `json:"name"`
	Servers []string `json:"servers"`
}

// configs lists the servers of the named configuration, or with no name of each usual one that is there.
func (u *UI) configs(_ context.Context, wanted config) ([]config, error) {
	names := append([]string{u.options.HostConfig}, usualConfigs...)
	if wanted.Name != "" {
		names = []string{wanted.Name}
	}
	found := []config{}
	for _, name := range names {
		file, err := u.readConfig(name)
		if err == nil {
			found = append(found, config{name, file.Names()})
		} else if name != "" && (name == wanted.Name || name == u.options.HostConfig) {
			return nil, err
		}
	}
	return found, nil
}

func (u *UI) readConfig(name string) (file *hostconfig.File, err error) {
	path := name
	if name == "" || name != u.options.HostConfig {
		if path, err = u.folder.path(name); err != nil {
			return nil, fmt.Errorf("%w; to use it, start mcpspec ui with --host-config", err)
		}
	}
	dir, err := filepath.Abs(u.folder.dir)
	if err != nil {
		return nil, err
	}
	return hostconfig.Read(path, dir, environ.FromList(u.options.Specs.Env))
}

// A createRequest has a command, a URL or a configuration.
type createRequest struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	URL     string `json:"url"`
	// Pairs has a line for each variable of the command, or header of the URL.
	Pairs  string `json:"pairs"`
	Config string `json:"config"`
	Server string `json:"server"`
}

// create returns the draft of a new suite. It starts nothing and writes nothing.
func (u *UI) create(_ context.Context, request createRequest) (draft, error) {
	name := filepath.ToSlash(filepath.Clean(strings.TrimSpace(request.Name)))
	if name == "." {
		return draft{}, errors.New("give the suite a name")
	}
	if !suite.IsFileName(filepath.Base(name)) {
		name = strings.TrimSuffix(name, ".yaml") + ".mcp.yaml"
	}
	path, err := u.folder.suitePath(name)
	if err != nil {
		return draft{}, err
	}
	if _, version, err := u.folder.read(name); err != nil || version != "" {
		return draft{}, cmp.Or(err, fmt.Errorf("%s exists already; choose another name", name))
	}
	target, read, err := u.targetOf(request)
	if err != nil {
		return draft{}, err
	}
	stem, _, _ := strings.Cut(filepath.Base(name), ".")
	var server *suitefile.Server
	if request.Config != "" {
		server, err = suitefile.NewServer(target, read, stem, filepath.Dir(path))
	} else {
		server, err = suitefile.NewTypedServer(target, stem, filepath.Dir(path))
	}
	if err != nil {
		return draft{}, err
	}
	values := environ.FromList(server.Environment(nil))
	for _, variable := range server.Variables() {
		if !variable.IsSet {
			u.variables.set(name, variable.Name, values.Get(variable.Name))
		}
	}
	var out yamlwriter.Document
	out.Add("name: " + yamlwriter.Scalar(stem))
	server.Write(&out)
	out.Add("", "tests:", "  - name: starts", "    tier: handshake")
	return draft{Name: name, Text: string(out.Bytes())}, nil
}

// targetOf also returns the variables of the environment that went into a configuration.
func (u *UI) targetOf(request createRequest) (target spec.Options, read map[string]string, err error) {
	target = u.options.Specs
	pairs := map[string]string{}
	for line := range strings.Lines(request.Pairs) {
		if cut := strings.IndexAny(line, ":="); cut > 0 {
			pairs[strings.TrimSpace(line[:cut])] = strings.TrimSpace(line[cut+1:])
		} else if strings.TrimSpace(line) != "" {
			return target, nil, errors.New(`write each variable as NAME=value, and each header as "Name: value"`)
		}
	}
	switch {
	case request.Config != "":
		file, err := u.readConfig(request.Config)
		if err != nil {
			return target, nil, err
		}
		configured, err := file.Server(request.Server)
		if err != nil {
			return target, nil, err
		}
		target.Server, read = &configured.Server, configured.Variables
	case strings.TrimSpace(request.URL) != "":
		target.URL, target.Headers = strings.TrimSpace(request.URL), pairs
	default:
		if target.Command, err = shellwords.Split(request.Command, template.Length); err != nil || len(target.Command) == 0 {
			return target, nil, cmp.Or(err, errors.New("name the server by a command, a URL or a host's configuration"))
		}
		if len(pairs) > 0 {
			target.Server = &spec.Server{Command: target.Command, Env: pairs}
		}
	}
	return target, read, u.options.AddLogin(&target)
}
