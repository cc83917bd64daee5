package isolation

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/prose"
)

const (
	maxCandidates      = 100
	maxCandidateLength = 300
	// maxFoundIDs bounds the ids that are taken from replies, since each is tried on many tools.
	maxFoundIDs = 8
)

// The last words of the names of arguments.
const (
	idWords     prose.Set = "id uid guid uuid key slug ref reference number handle identifier"
	nameWords   prose.Set = "name title path file filename label code tenant org organization workspace account owner user project team customer"
	tenantWords prose.Set = "tenant org organization organisation workspace account owner user username team customer company"
	searchWords prose.Set = "query q search term keyword text filter pattern contain prefix phrase needle"
)

// An origin is where a candidate came from.
type origin int

const (
	fromCapture origin = iota
	fromStep
	fromOwner
	// fromRecord is a field beside a private value in a reply, and fromLine a word beside one.
	fromRecord
	fromLine
)

// A candidate is a value that may lead to the owner's data.
type candidate struct {
	name   string
	value  any
	origin origin
	// isID means that it is tried for any argument that takes an id, whatever its name.
	isID bool
}

func sameName(a, b string) bool {
	return a != "" && slices.Equal(arguments.Words(a), arguments.Words(b))
}

// namesTenant reports whether a name is like org or tenant_id, which say whose the data is.
func namesTenant(name string) bool { return tenantWords.HasAny(arguments.Words(name)) }

// mayBeTenant reports whether it is one of the owner's variables, or is named like a tenant.
func (c candidate) mayBeTenant() bool { return c.origin == fromOwner || namesTenant(c.name) }

// isCredential reports whether a name is that of a password or a share token, which rightly lets in whoever has it.
func isCredential(name string) bool {
	return secret.IsCertainName(name) || secret.IsName(name) && !arguments.EndsIn(name, "key")
}

// addCandidates adds the strings and numbers within a value.
func (x *test) addCandidates(name string, value any, from origin) {
	eachScalar(map[string]any{name: value}, func(key string, scalar any) {
		c := candidate{name: key, value: scalar, origin: from}
		switch from {
		case fromCapture:
			c.isID = key == name || arguments.EndsIn(key, idWords)
		case fromStep:
			c.isID = arguments.EndsIn(key, idWords)
		case fromRecord, fromLine:
			c.isID = (from == fromLine || arguments.EndsIn(key, idWords)) && x.foundIDs < maxFoundIDs
		}
		known := slices.ContainsFunc(x.candidates, func(other candidate) bool {
			return textOf(other.value) == textOf(scalar) && (other.name == key || from == fromLine)
		})
		if known || isCredential(key) || len(textOf(scalar)) > maxCandidateLength || len(x.candidates) == maxCandidates {
			return
		}
		c.isID = c.isID && !x.isID(scalar)
		if c.isID && from >= fromRecord {
			x.foundIDs++
		}
		x.candidates = append(x.candidates, c)
	})
}

func (x *test) isID(value any) bool {
	return slices.ContainsFunc(x.candidates, func(c candidate) bool { return c.isID && textOf(c.value) == textOf(value) })
}

// captureNames lists what the test's steps and the setup capture.
func (x *test) captureNames() []string {
	var names []string
	for _, s := range slices.Concat(x.Attempt.Steps, x.Attempt.Part.Setup, x.Attempt.Suite.Own.Setup) {
		for _, capture := range s.Captures {
			names = append(names, capture.Name)
		}
	}
	return names
}

// addSuiteCandidates adds the captures, what the owner's steps sent, and the owner's variables.
func (x *test) addSuiteCandidates() {
	a, vars := x.Attempt, x.Attempt.Lease.Scope()
	add := func(name string, from origin) {
		if value, err := vars.Lookup(name); err == nil && !isCredential(name) {
			x.addCandidates(name, value, from)
		}
	}
	for _, name := range x.captureNames() {
		add(name, fromCapture)
	}
	for _, s := range x.steps {
		x.addCandidates("", s.arguments, fromStep)
	}
	if owner := a.Profile.Users[a.Lease.User]; owner != nil {
		for _, name := range slices.Sorted(maps.Keys(owner.Vars)) {
			add(name, fromOwner)
		}
		for _, name := range []string{"user", "username", "user_id", "owner"} {
			x.addCandidates(name, owner.Name, fromOwner)
		}
	}
}

// addFoundCandidates adds what stands beside the private values in a reply to the owner.
func (x *test) addFoundCandidates(r *reply) {
	records, _ := x.records(r)
	for _, record := range records {
		line, isLine := record.(string)
		if !isLine {
			x.addCandidates("", record, fromRecord)
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !isAlphanumeric(r) && r != '_' && r != '-' }) {
			isPart := slices.ContainsFunc(x.private, func(p *privateValue) bool { return strings.Contains(fold(p.text), fold(word)) && len(word) > minPart })
			if strings.ContainsFunc(word, unicode.IsDigit) && !isPart && !x.hasPrivate(word) {
				x.addCandidates("", word, fromLine)
			}
		}
	}
	for _, item := range jsonvalue.Array(r.body["response"], "content") {
		x.addCandidates("uri", jsonvalue.Get(item, "uri"), fromRecord)
	}
}

// namesRecord reports whether a request has the id of one of the owner's records, other than as a search.
func (x *test) namesRecord(q *request) bool {
	if q.action == suite.ReadResource {
		_, path, _ := strings.Cut(q.target, ":")
		return slices.ContainsFunc(x.candidates, func(c candidate) bool { return c.isID && c.value == q.target }) ||
			slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool { return x.isID(segment) })
	}
	names := false
	eachScalar(q.arguments, func(key string, scalar any) { names = names || !arguments.EndsIn(key, searchWords) && x.isID(scalar) })
	return names
}
