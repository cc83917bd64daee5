package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// sseTimeout bounds the attempt to use HTTP+SSE at a URL that refused a POST.
const sseTimeout = 5 * time.Second

// Open connects and does the handshake on the pinned revision, or on the server's
// newest if pin is revision.Newest.
func Open(ctx context.Context, server Server, pin revision.Revision, client Client) (*Session, error) {
	o := opener{server: server, pin: pin, client: client, waits: cmp.Or(server.waits, defaultWaits)}
	s, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	if pin != revision.Newest && s.Revision != pin {
		defer s.Discard(ctx)
		return nil, notOffered(o.pin, "it offered "+string(s.Revision))
	}
	s.renews = s.Transport == HTTP && !s.Revision.Modern() && !server.NoRenewal
	if client.hasCapability() && !s.Revision.Modern() {
		s.listen(ctx)
	}
	return s, nil
}

type opener struct {
	server Server
	pin    revision.Revision
	client Client
	waits  waits
}

// open uses what the cache knows of the server, and detects again if that fails.
func (o opener) open(ctx context.Context) (s *Session, err error) {
	cache := cmp.Or(o.server.Detection, &DetectionCache{})
	known, release, err := cache.get(ctx, o.server.Transport, o.pin)
	if err != nil {
		return nil, (&Session{}).openingFailure(ctx, "the handshake", err)
	}
	defer release()

	s, err = o.openWith(ctx, known)
	switch {
	case known.modern && (Is(err, TimeoutRule) || Is(err, StartRule)):
		cache.clear()
	case (known.legacy || known.sse) && Is(err, IdentifyRule):
		// The server may have changed since it was detected.
		cache.clear()
		s, err = o.openWith(ctx, detection{})
	}
	if err == nil {
		cache.set(s, o.pin)
	} else if o.pinsLegacy() && Is(err, IdentifyRule) {
		err = cmp.Or(o.explainModernOnly(ctx), err)
	}
	return s, err
}

func (o opener) pinsLegacy() bool { return o.pin != revision.Newest && !o.pin.Modern() }

func (o opener) openWith(ctx context.Context, known detection) (*Session, error) {
	switch {
	case o.pinsLegacy() || known.legacy && o.pin == revision.Newest || o.server.Transport == SSE:
		if known.sse && o.server.Transport == Auto {
			o.server.Transport = SSE
		}
		return o.openLegacy(ctx)
	case known.modern:
		return o.openModern(ctx)
	default:
		return o.detect(ctx)
	}
}

// explainModernOnly asks a server that refused initialize for its revisions, and returns an
// error if the pinned one is not among them. The refusal itself may be in any words.
func (o opener) explainModernOnly(ctx context.Context) error {
	if o.server.Transport == SSE {
		return nil
	}
	s, err := Dial(ctx, o.server, o.client)
	if err != nil {
		return nil // The caller reports the refusal.
	}
	defer s.Discard(ctx)
	ctx, cancel := context.WithTimeout(ctx, o.waits.longSilence)
	defer cancel()
	if versions, _ := (<-s.probe(ctx)).versions(); len(versions) > 0 && !slices.Contains(versions, string(o.pin)) {
		return notOffered(o.pin, "it offered "+strings.Join(versions, ", "))
	}
	return nil
}

// startContext bounds the wait for a stdio server's first reply.
func (o opener) startContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.server.Transport == Stdio {
		return WithTimeout(ctx, o.server.StartTimeout)
	}
	return context.WithCancel(ctx)
}

// offer is the version to put in initialize.
func (o opener) offer() revision.Revision {
	if o.pinsLegacy() {
		return o.pin
	}
	return revision.LastLegacy
}

// openLegacy opens a legacy session on a new connection.
func (o opener) openLegacy(ctx context.Context) (*Session, error) {
	s, err := Dial(ctx, o.server, o.client)
	if err != nil {
		return nil, err
	}
	starting, cancel := o.startContext(ctx)
	defer cancel()
	return o.finishLegacy(starting, s, s.exchange(starting, s.Initialize(o.offer())))
}

// finishLegacy continues from the answer to initialize. It closes s unless it returns it.
func (o opener) finishLegacy(ctx context.Context, s *Session, first outcome) (*Session, error) {
	last := first
	// Some servers refuse a newer version where they should offer their own.
	for offer := o.offer(); o.pin == revision.Newest && last.refusesVersion(); {
		var ok bool
		offer, ok = olderOffer(offer, last.refusal())
		if !ok {
			break
		}
		last = s.exchange(ctx, s.Initialize(offer))
	}
	if last.succeeded() {
		time.Sleep(o.server.InitializedDelay)
		err := s.Agree(last.reply)
		if err == nil {
			err = s.notifyInitialized(ctx)
		}
		if err != nil {
			return nil, s.fail(ctx, err)
		}
		return s, nil
	}

	if o.server.Transport == Auto && first.suggestsSSE() {
		if fallback, ok, err := o.trySSE(ctx); ok {
			s.Close(ctx)
			return fallback, err
		}
	}
	lacksInitialize := first.refusal() != nil && first.refusal().Code == wire.CodeNoMethod
	if o.pin != revision.Newest && (first.refusesVersion() || lacksInitialize) {
		return nil, s.fail(ctx, notOffered(o.pin, "initialize: "+first.problem().Error()))
	}
	return nil, s.fail(ctx, s.openingFailure(ctx, "initialize", first.problem()))
}

// trySSE opens a session over HTTP+SSE. ok is false if the URL serves no such stream.
func (o opener) trySSE(ctx context.Context) (s *Session, ok bool, err error) {
	o.server.Transport = SSE
	dialing, cancel := context.WithTimeout(ctx, sseTimeout)
	defer cancel()
	if s, err = Dial(dialing, o.server, o.client); err != nil {
		return nil, Is(err, AuthRule), err
	}
	s, err = o.finishLegacy(ctx, s, s.exchange(ctx, s.Initialize(o.offer())))
	return s, true, err
}

// olderOffer picks what to offer after a version was refused.
func olderOffer(refused revision.Revision, refusal *wire.Error) (revision.Revision, bool) {
	if refusal != nil {
		if named := jsonvalue.Strings(refusal.Data, "supported"); len(named) > 0 {
			best, ok := revision.Best(named)
			return best, ok && best < refused
		}
	}
	older := slices.DeleteFunc(revision.All(), func(r revision.Revision) bool { return r >= refused })
	return revision.Best(revision.Strings(older))
}

// Agree sets the session's revision and identity from the result of initialize, or says
// what is wrong with it. It does not send notifications/initialized.
func (s *Session) Agree(reply *wire.Reply) error {
	result := reply.Result()
	s.Revision = revision.Revision(jsonvalue.String(result, "protocolVersion"))
	s.identify(reply, jsonvalue.Object(result, "serverInfo"))
	var problem string
	switch {
	case s.Revision == "":
		problem = "its answer to initialize has no protocolVersion"
	case !s.Revision.Known():
		problem = "it answered initialize with the unknown protocol version " + jsonvalue.Show(string(s.Revision))
	case jsonvalue.String(s.Identity.Info, "name") == "":
		problem = "its answer to initialize has no serverInfo.name"
	}
	if problem != "" {
		return &Failure{Finding: notIdentified(problem, reply.Excerpt())}
	}
	// A server that names a modern version here still means the legacy handshake.
	s.Revision = min(s.Revision, revision.LastLegacy)
	if s.Transport == HTTP && s.Revision >= revision.V20250618 {
		s.Conn.SetHeader(wire.VersionHeader, string(s.Revision))
	}
	return nil
}

func (s *Session) notifyInitialized(ctx context.Context) error {
	const method = "notifications/initialized"
	head, err := s.Conn.Notify(ctx, &wire.Request{Method: method})
	if err == nil && head != nil && !head.OK() {
		err = &wire.StatusError{Head: head}
	}
	if err != nil {
		return s.callFailure(ctx, method, err)
	}
	return nil
}

func (s *Session) identify(reply *wire.Reply, info map[string]any) {
	s.Handshake = reply
	s.Identity.Info = info
	s.Identity.Capabilities = jsonvalue.Object(reply.Result(), "capabilities")
	s.Identity.Instructions = jsonvalue.String(reply.Result(), "instructions")
}

// fail closes a session that could not be opened, keeping what was seen of it.
func (s *Session) fail(ctx context.Context, err error) error {
	s.Discard(ctx)
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Observed = s.Findings()
	}
	return err
}

func notOffered(pin revision.Revision, evidence string) *Failure {
	return &Failure{Finding: RevisionRule.Newf("Server no longer speaks protocol %s", pin).With(evidence)}
}
