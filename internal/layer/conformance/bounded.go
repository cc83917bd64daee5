package conformance

import (
	"cmp"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
)

// An idSet remembers ids up to a limit, so that a long session does not grow.
type idSet map[string]bool

const maxIDs = 4096

func (s idSet) add(id any) {
	if len(s) < maxIDs {
		s[jsonvalue.Show(id)] = true
	}
}

func (s idSet) has(id any) bool { return s[jsonvalue.Show(id)] }

// lacks reports whether id is known not to be in the set. A full set cannot tell.
func (s idSet) lacks(id any) bool { return id != nil && len(s) < maxIDs && !s.has(id) }

// A recentMap forgets its oldest entries, so that a long session does not grow. It
// always has the last recentEntries of them.
type recentMap[V any] struct{ newer, older map[string]*V }

const recentEntries = 1024

func (m *recentMap[V]) put(key string, value *V) {
	if m.newer == nil || len(m.newer) == recentEntries {
		m.newer, m.older = map[string]*V{}, m.newer
	}
	m.newer[key] = value
}

func (m *recentMap[V]) get(key string) *V { return cmp.Or(m.newer[key], m.older[key]) }
