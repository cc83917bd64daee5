package exercise

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/layer"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/sys/process"
)

// A Server is the running server under test. A restart replaces it.
type Server struct {
	Session *session.Session
	Tmpdir  string
	// Local says that it runs on this machine, where our listener and files are.
	Local bool
	// Folders are the folders that its command line and environment give it.
	Folders []string
	// Settings are its environment and flags, by name, which may hold credentials.
	Settings map[string]string
}

// connect gets the attempt's session and tools, and the server's folders and settings.
func connect(ctx context.Context, a *layer.Attempt) (Server, []catalog.Item, error) {
	s, err := a.Session(ctx)
	if err != nil {
		return Server{}, nil, err
	}
	// The protocol checks also learn the tools from this list.
	tools, err := s.Tools(ctx)
	if err != nil {
		return Server{}, nil, err
	}
	server := Server{Session: s.Session, Local: a.Lease.IsLocal(), Settings: map[string]string{}}
	server.Tmpdir, err = a.Lease.Workspace().Tmpdir()
	if err != nil || len(a.Profile.Server.Command) == 0 {
		return server, tools, err
	}
	command, err := a.Lease.Command()
	if err == nil {
		server.readCommand(command, a.Profile.Server.Env)
	}
	return server, tools, err
}

// readCommand fills in Settings and Folders. env is the part of the environment that the suite sets.
func (s *Server) readCommand(command process.Command, env []suite.Pair) {
	var given []string
	for i, word := range command.Args[1:] {
		name, value, joined := strings.Cut(word, "=")
		if !joined {
			name, value = command.Args[i], word
		}
		given = append(given, value)
		if strings.HasPrefix(name, "-") {
			s.Settings[name] = value
		}
	}
	for _, pair := range command.Env {
		name, value, _ := strings.Cut(pair, "=")
		s.Settings[name] = value
	}
	for _, pair := range env {
		given = append(given, filepath.SplitList(s.Settings[pair.Name])...)
	}
	// A server that is not pointed at tmpdir may work in its current folder.
	if !slices.ContainsFunc(given, func(value string) bool { return strings.Contains(value, s.Tmpdir) }) {
		given = append(given, command.Dir)
	}
	s.Folders = slices.DeleteFunc(given, func(value string) bool { return !filepath.IsAbs(value) })
}
