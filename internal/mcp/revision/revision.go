// Package revision names the revisions of the Model Context Protocol.
package revision

import (
	"fmt"
	"slices"
	"strings"
)

// A Revision is a protocol version. Being dates, they order as strings do.
type Revision string

// The revisions that we speak.
const (
	V20241105 Revision = "2024-11-05"
	V20250326 Revision = "2025-03-26"
	V20250618 Revision = "2025-06-18"
	V20251125 Revision = "2025-11-25"
	V20260728 Revision = "2026-07-28"

	// LastLegacy is the newest revision that opens with initialize.
	LastLegacy = V20251125
	// Latest is the newest revision of all.
	Latest = V20260728
	// Newest stands for whichever revision is the server's newest.
	Newest Revision = ""
)

// All lists the revisions, oldest first.
func All() []Revision {
	return []Revision{V20241105, V20250326, V20250618, V20251125, V20260728}
}

// Known reports whether we speak r.
func (r Revision) Known() bool { return slices.Contains(All(), r) }

// Modern reports whether r is stateless: it has no handshake, and each request
// says who is asking.
func (r Revision) Modern() bool { return r > LastLegacy }

// Legacy reports whether r is one that we speak and that opens with initialize.
func (r Revision) Legacy() bool { return r.Known() && !r.Modern() }

// Best picks the newest of a server's versions that we speak.
func Best(versions []string) (Revision, bool) {
	for _, r := range slices.Backward(All()) {
		if slices.Contains(versions, string(r)) {
			return r, true
		}
	}
	return "", false
}

// Strings converts revisions to strings.
func Strings(revisions []Revision) []string {
	names := make([]string, len(revisions))
	for i, r := range revisions {
		names[i] = string(r)
	}
	return names
}

// Parse reads a revision that we speak, or a name for Newest.
func Parse(text string) (Revision, error) {
	if strings.EqualFold(text, "newest") || strings.EqualFold(text, "NEWEST_SUPPORTED") {
		return Newest, nil
	}
	if !Revision(text).Known() {
		return "", fmt.Errorf("unknown protocol revision %q; want newest or one of %s", text, strings.Join(Strings(All()), ", "))
	}
	return Revision(text), nil
}
