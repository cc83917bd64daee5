package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpspec/mcpspec/internal/app/suitefile"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

// variables hold the secrets that were typed into the page, which a suite reads from
// the environment. Each file has its own, so that no other server is given them.
type variables struct {
	mu     sync.Mutex
	byFile map[string]environ.Env
}

func (v *variables) set(file, name, value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byFile == nil {
		v.byFile = map[string]environ.Env{}
	}
	if v.byFile[file] == nil {
		v.byFile[file] = environ.Env{}
	}
	v.byFile[file].Set(name, value)
}

func (v *variables) of(file string) environ.Env {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.byFile[file])
}

// readBy names those that a file's text reads.
func (v *variables) readBy(s *source) []string {
	names := []string{}
	for _, name := range slices.Sorted(maps.Keys(v.of(s.name))) {
		if strings.Contains(s.text, "<<env."+name+">>") {
			names = append(names, name)
		}
	}
	return names
}

// referToSecrets puts <<env.NAME>> in the place of each credential that was typed as an argument.
func (u *UI) referToSecrets(file string, arguments any) any {
	return secret.Rewrite(arguments, func(key, text string) string {
		if strings.Contains(text, "<<") || !secret.Is(key, text) {
			return text
		}
		env := environ.FromList(u.specOptions(file, false).Env)
		stem := strings.ToUpper(strings.ReplaceAll(suitefile.Stem(key), "-", "_"))
		name := "MCP_" + stem
		for n := 2; env.Get(name) != "" && env.Get(name) != text; n++ {
			name = fmt.Sprintf("MCP_%d_%s", n, stem)
		}
		if env.Get(name) == "" {
			u.variables.set(file, name, text)
		}
		return "<<env." + name + ">>"
	})
}
