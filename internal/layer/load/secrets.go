package load

import "github.com/mcpspec/mcpspec/internal/secret"

// recentCalls is how many finished calls' secrets are remembered.
const recentCalls = 1000

// recentSecrets is used in place of the suite's masker, which would grow with each
// call that generates or captures a secret. Whatever goes into the report may hold
// the secrets of the calls around it, so those are kept.
type recentSecrets struct {
	ring  []*secret.Masker
	added int
	kept  map[*secret.Masker]bool
}

func newRecentSecrets(sessions int) *recentSecrets {
	return &recentSecrets{ring: make([]*secret.Masker, recentCalls+sessions), kept: map[*secret.Masker]bool{}}
}

// add returns the masker of a call that is about to be made.
func (r *recentSecrets) add() *secret.Masker {
	masker := &secret.Masker{}
	r.ring[r.added%len(r.ring)] = masker
	r.added++
	return masker
}

// keep holds on to the recent maskers, and to those of slow calls.
func (r *recentSecrets) keep(slow ...*secret.Masker) {
	for _, masker := range append(slow, r.ring[:min(r.added, len(r.ring))]...) {
		r.kept[masker] = true
	}
}

// mergeInto is called after the last call. The recent maskers are kept too, as a
// later test may quote the server's stderr.
func (r *recentSecrets) mergeInto(secrets *secret.Masker) {
	r.keep()
	for masker := range r.kept {
		secrets.Merge(masker)
	}
}
