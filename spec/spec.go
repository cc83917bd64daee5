// Package spec reads suites from YAML and checks them. One pass finds every
// mistake that can be found without a server.
package spec

import (
	"fmt"
	"strings"

	"github.com/mcpspec/mcpspec/internal/suite"
)

// A Suite is a checked suite, ready for package engine to run.
// Its methods Name, File and Tests describe it.
type Suite = suite.Handle

// Options are what a suite is read against. The zero value is an empty
// environment, in which no command can be found.
type Options struct {
	// Env is the environment, in the form of os.Environ. Specs read it, and the
	// servers that they start inherit it.
	Env []string
	// Vars beat the suites' own. A value is JSON if it parses as JSON and the
	// suite does not declare the variable as text. It is never expanded.
	Vars map[string]string
	// URL and Command replace how each suite's server is reached or launched.
	// Command runs in the current folder.
	URL     string
	Command []string
	// Server, if not nil, does the same in their place, and says more.
	Server *Server
	// Headers are added to each HTTP request.
	Headers map[string]string
	// ConfigDir is the user's config folder, as os.UserConfigDir gives it, which
	// holds what mcpspec login has stored. If it is empty there are no logins.
	ConfigDir string
	// CacheDir is the user's cache folder, as os.UserCacheDir gives it, which holds the
	// files from other repositories that suites use. If it is empty none can be used.
	CacheDir string
	// NoFetch makes a mistake of such a file unless it is there already, so that loading starts no program.
	NoFetch bool
	// Unsaved holds texts that are read in place of suites' files, by path, as in an editor.
	Unsaved map[string][]byte
	// Login, if not empty, names the login that replaces each server's auth.
	Login string
	// Profiles, if not empty, leaves out a suite's other profiles.
	Profiles []string
	// Offline reads suites that will not be run, so they need no server, no
	// credentials file and none of their environment variables.
	Offline bool
	// Warn, if not nil, is told of what is suspect but no mistake.
	Warn func(message string)
}

// A Server is how a server is launched or reached, as a host's configuration
// gives it. Its text is never expanded.
type Server struct {
	// Command runs in Dir, or the current folder, with Env laid over the suite's env.
	Command []string
	Dir     string
	Env     map[string]string
	// URL is sent Headers, over the suite's own. Transport is http, sse, or empty to detect it.
	URL       string
	Transport string
	Headers   map[string]string
	// Secrets are values within the rest to mask, whatever they are called.
	Secrets []string
}

// A Mistake is something wrong with a spec. It holds no secret.
type Mistake struct {
	File string
	// Line and Column count from 1, and are 0 where it is about the whole file.
	Line, Column int
	Message      string
	// Source is that line, and Caret the column within it.
	Source string
	Caret  int
}

func (m Mistake) Error() string {
	switch {
	case m.Line > 0:
		return fmt.Sprintf("%s:%d:%d: %s", m.File, m.Line, m.Column, m.Message)
	case m.File != "":
		return m.File + ": " + m.Message
	default:
		return m.Message
	}
}

// Mistakes is the error that Load and Parse return, in source order.
type Mistakes []Mistake

func (m Mistakes) Error() string {
	lines := make([]string, len(m))
	for i, mistake := range m {
		lines[i] = mistake.Error()
	}
	return strings.Join(lines, "\n")
}
