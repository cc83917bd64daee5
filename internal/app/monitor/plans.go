package monitor

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/app/monitor/status"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/printable"
	"github.com/mcpspec/mcpspec/spec"
)

// A plan is one suite under one profile, which is what is scheduled.
type plan struct {
	// label is the suite's name, made unique.
	label    string
	suite    *suite.Suite
	profile  *suite.Profile
	every    time.Duration
	checksum [sha256.Size]byte
}

func (p plan) key() string { return p.label + "\x00" + p.profile.Name }

// plans lists the plans and files of this monitor's shard. Files are assigned as engine.Shard
// does it, but broken and used files are counted too, so that a mistake in one
// never moves another to a different monitor.
func (l loadedFiles) plans(o Options) (plans []plan, specs []status.Spec) {
	paths := slices.SortedFunc(maps.Keys(l), func(a, b string) int { return cmp.Compare(filepath.ToSlash(a), filepath.ToSlash(b)) })
	labels := l.labels(paths)
	for i, path := range paths {
		if o.Shard != nil && i%o.Shard.Count != o.Shard.Index-1 {
			continue
		}
		file := l[path]
		specs = append(specs, status.Spec{File: printable.Escape(filepath.ToSlash(path)), Problems: printableLines(file.problem), Running: len(file.suites) > 0})
		for _, handle := range file.suites {
			s := suite.Of(handle)
			for _, profile := range s.Profiles {
				plans = append(plans, plan{labels[handle], s, profile, cmp.Or(s.Every, o.Every), file.checksum})
			}
		}
	}
	return plans, specs
}

// labels gives each suite a name that is unique across all shards, by adding its file if need be.
func (l loadedFiles) labels(paths []string) map[*spec.Suite]string {
	labels, uses := map[*spec.Suite]string{}, map[string]int{}
	for _, path := range paths {
		for _, s := range l[path].suites {
			labels[s] = printable.Escape(suite.Of(s).Secrets.Mask(s.Name()))
			uses[labels[s]]++
		}
	}
	taken := map[string]bool{}
	for _, path := range paths {
		for _, s := range l[path].suites {
			if uses[labels[s]] > 1 {
				labels[s] += " (" + printable.Escape(filepath.ToSlash(path)) + ")"
			}
			labels[s] = unique(labels[s], taken)
		}
	}
	return labels
}

// unique adds a number to a name that is taken, and marks the result as taken.
func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = numbered(name, n)
	}
	taken[free] = true
	return free
}

func numbered(name string, n int) string { return strings.TrimSpace(fmt.Sprintf("%s #%d", name, n)) }

func printableLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, printable.Escape(strings.TrimSuffix(line, "\n")))
	}
	return lines
}
