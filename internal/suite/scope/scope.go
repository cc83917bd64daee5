// Package scope gives the names in a spec their values while it runs.
package scope

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/expression"
	"github.com/mcpspec/mcpspec/internal/suite/template"
	"github.com/mcpspec/mcpspec/internal/sys/environ"
)

// ErrNotCaptured is a capture whose step failed or never ran.
var ErrNotCaptured = errors.New("was not captured")

// A Workspace is where one process of a server lives.
type Workspace interface {
	Tmpdir() (string, error)
	Port() (int, error)
	// Site is the URL at which a folder of the tmpdir is served.
	Site(folder string) (string, error)
}

// A Scope holds the variables of one attempt, or of one run of setup and
// cleanup. Scopes that share a parent may be used concurrently.
type Scope struct {
	place   Workspace
	env     func() map[string]any
	secrets *secret.Masker
	parent  *Scope
	stubs   func() (map[string]any, error)
	// shared and userVars are set by As, and users holds the scopes that it has returned.
	shared   *Scope
	userVars suite.Vars
	users    map[*suite.User]*Scope
	// below is set by With, whose values hide those of below.
	below *Scope

	dir         string
	secretNames []string
	vars, row   suite.Vars

	captures map[string]any
	// values holds what has been minted or evaluated, and pending what is being.
	values  map[string]any
	pending []string
	now     time.Time
}

// Root returns the scope from which a process's other scopes descend.
func Root(place Workspace, env environ.Env, secrets *secret.Masker) *Scope {
	return &Scope{place: place, secrets: secrets, env: sync.OnceValue(func() map[string]any {
		values := make(map[string]any, len(env))
		for name, value := range env {
			values[name] = value
		}
		return values
	})}
}

// WithStubs tells a root scope how to get the value of stubs, and returns it.
func (s *Scope) WithStubs(addresses func() (map[string]any, error)) *Scope {
	s.stubs = addresses
	return s
}

// ForPart returns a scope with a part's variables that sees the captures of s.
func (s *Scope) ForPart(part *suite.Part, vars suite.Vars) *Scope {
	child := s.ForAttempt(nil)
	child.dir, child.vars, child.secretNames = part.Dir, vars, part.SecretNames
	return child
}

// ForAttempt returns a scope that mints anew and sees the captures of s.
func (s *Scope) ForAttempt(row suite.Vars) *Scope {
	return &Scope{
		place: s.place, env: s.env, secrets: s.secrets, parent: s, stubs: s.stubs,
		dir: s.dir, secretNames: s.secretNames, vars: s.vars, row: row,
	}
}

// With returns a view of s for the steps of a flow, in which values come first
// until a capture replaces one. It serves only to look up and capture.
func (s *Scope) With(values map[string]any) *Scope {
	if len(values) == 0 {
		return s
	}
	for name, value := range values {
		s.hideIfSecret(name, value)
	}
	return &Scope{below: s, values: values, secrets: s.secrets}
}

// Secrets is the masker that the scope tells of the secrets that it meets.
func (s *Scope) Secrets() *secret.Masker { return s.secrets }

// Capture gives a name a value from the server, which is never expanded.
func (s *Scope) Capture(name string, value any) {
	if s.below != nil {
		delete(s.values, name)
		s.below.Capture(name, value)
		return
	}
	if s.shared != nil {
		s.shared.Capture(name, value)
		return
	}
	if s.captures == nil {
		s.captures = map[string]any{}
	}
	s.captures[name] = value
	s.hideIfSecret(name, value)
}

func (s *Scope) hideIfSecret(name string, value any) {
	if slices.Contains(s.secretNames, name) {
		s.secrets.AddNamed(name, value)
	} else {
		s.secrets.AddVariable(name, value)
	}
}

// Lookup implements expression.Scope.
func (s *Scope) Lookup(name string) (any, error) {
	if s.below != nil {
		if value, ok := s.values[name]; ok {
			return value, nil
		}
		return s.below.Lookup(name)
	}
	if s.shared != nil && !s.dependsOnUser(name) {
		return s.shared.Lookup(name)
	}
	if value, ok := s.captures[name]; ok {
		return value, nil
	}
	if name == suite.VarSpecDir {
		return s.dir, nil
	}
	if folder, ok := strings.CutPrefix(name, expression.SitePrefix); ok {
		return s.place.Site(folder)
	}
	if value, ok := s.values[name]; ok {
		return value, nil
	}
	value, err := s.find(name)
	if err != nil {
		return nil, err
	}
	if s.values == nil {
		s.values = map[string]any{}
	}
	s.values[name] = value
	return value, nil
}

func (s *Scope) find(name string) (any, error) {
	// A row may be built from the variable that it replaces.
	if t := s.row[name]; t != nil && !slices.Contains(s.pending, name) {
		return s.evaluate(name, t)
	}
	if value, ok := s.parent.captured(name); ok {
		return value, nil
	}
	t := s.vars[name]
	if t == nil {
		return s.builtIn(name)
	}
	// What the server or setup has read stays as it was, or a test would look
	// for a t_<<uuid>> that setup never made.
	for outer := s.parent; outer != nil && s.shared == nil; outer = outer.parent {
		if value, ok := outer.values[name]; ok && outer.vars[name] == t && !s.readsRow(t) {
			return value, nil
		}
	}
	return s.evaluate(name, t)
}

func (s *Scope) evaluate(name string, t *template.Template) (any, error) {
	dir := s.dir
	if file := t.Pos().File; file != nil && len(t.Uses()) > 0 {
		// specDir is that of the file which declares the variable.
		s.dir, _ = filepath.Abs(filepath.Dir(file.Path))
	}
	s.pending = append(s.pending, name)
	value, err := t.Eval(s)
	s.dir, s.pending = dir, s.pending[:len(s.pending)-1]
	// Variables that are built from each other can double at each step.
	if len(t.Uses()) > 0 && jsonvalue.Exceeds(value, template.MaxSize) {
		return nil, fmt.Errorf("the variable %s %w", name, template.ErrTooLarge)
	}
	s.hideIfSecret(name, value)
	return value, err
}

func (s *Scope) builtIn(name string) (any, error) {
	const randomIntLimit, randomStringLength = 1_000_000_000, 12
	if s.now.IsZero() {
		s.now = time.Now().UTC()
	}
	if name == suite.VarStubs && s.stubs != nil {
		return s.stubs()
	}
	switch name {
	case suite.VarUUID:
		return uuid.NewString(), nil
	case suite.VarTimestamp:
		return s.now.Format("2006-01-02T15:04:05.000Z"), nil
	case suite.VarUnixMs:
		return jsonvalue.From(s.now.UnixMilli())
	case suite.VarRandomInt:
		return jsonvalue.Number(1 + mathrand.IntN(randomIntLimit)), nil
	case suite.VarRandomString:
		// It starts with a letter, so that it serves as an identifier.
		return string(rune('a'+mathrand.IntN(26))) + strings.ToLower(rand.Text()[:randomStringLength-1]), nil
	case suite.VarEnv:
		return s.env(), nil
	case suite.VarTmpdir:
		return s.place.Tmpdir()
	case suite.VarPort:
		port, err := s.place.Port()
		return jsonvalue.Number(port), err
	default:
		return nil, fmt.Errorf("%s %w", name, ErrNotCaptured)
	}
}

// WithMasker makes a new scope add its secrets to the given masker, and returns it.
func (s *Scope) WithMasker(secrets *secret.Masker) *Scope {
	s.secrets = secrets
	if s.shared != nil {
		s.shared.secrets = secrets
	}
	return s
}

// Declares reports whether a name has its value from the suite, and not from a capture.
func (s *Scope) Declares(name string) bool {
	if s.below != nil {
		_, ok := s.values[name]
		return ok || s.below.Declares(name)
	}
	if s.shared != nil {
		return s.userVars[name] != nil || s.shared.Declares(name)
	}
	_, captured := s.captured(name)
	return !captured && (s.row[name] != nil || s.vars[name] != nil)
}

// Has reports whether the suite gives a name a value, or a step has captured one.
func (s *Scope) Has(name string) bool {
	_, captured := cmp.Or(s.below, s).captured(name)
	return captured || s.Declares(name)
}
