package isolation

import (
	"strings"

	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

// maxExcerpt bounds the text that is shown around a private value.
const maxExcerpt = 200

// reportLeak reports the reply to the last of the requests.
func (x *test) reportLeak(o *otherUser, requests []*request, r *reply, p *privateValue, m *match) {
	q := requests[len(requests)-1]
	o.leaked[q.subject] = true
	f := leakRule.Newf("The user %s got the owner's %s from %s", o.name, p.name(), q.subject).About(q.toolName)
	x.Report(o.name+q.subject, suite.Locate(f.With(x.evidence(p, m)...).With(x.leakSteps(o, requests, r, p)...), p.source.Pos()))
}

// markSent stops looking for what another user has sent. Users may share a tenant,
// or a history of searches, so it could come back to any of them.
func (x *test) markSent(value any) {
	for _, p := range x.private {
		p.unsent = absentFrom(value, p.unsent)
	}
}

func (x *test) leakIn(body any) (*privateValue, *match) {
	for _, p := range x.private {
		if m := find(body, p.unsent); m != nil {
			p.shown = true
			return p, m
		}
	}
	return nil, nil
}

// leakInReply also finds a value that a step has sent as another user. That may
// come back from the user's own history, so it counts only beside the owner's id.
func (x *test) leakInReply(q *request, r *reply) (*privateValue, *match) {
	if p, m := x.leakIn(r.body); p != nil {
		return p, m
	}
	for _, p := range x.private {
		if !p.sentByStep || p.isIn(q.sent()) || r.failed {
			continue
		}
		besideID := q.byID
		records, _ := x.records(r)
		eachScalar(records, func(key string, scalar any) { besideID = besideID || arguments.EndsIn(key, idWords) && x.isID(scalar) })
		if m := find(r.body, p.needles); m != nil && besideID {
			return p, m
		}
	}
	return nil, nil
}

// evidence says where a private value was found.
func (x *test) evidence(p *privateValue, m *match) []string {
	place := "in " + strings.TrimPrefix(m.path, ".")
	if !p.isIn(m.text) {
		place = "a part of it is " + place
	}
	if m.encoding != "" {
		place += ", as " + m.encoding
	}
	// A secret would not be masked in every form that it is found in.
	if x.isSecret(p) {
		return []string{place}
	}
	text := m.text
	if at := strings.Index(text, p.text); at > maxExcerpt/2 {
		text = "…" + strings.ToValidUTF8(text[at-maxExcerpt/2:], "")
	}
	return []string{place + ": " + printable.Clip(strings.Join(strings.Fields(text), " "), maxExcerpt)}
}
