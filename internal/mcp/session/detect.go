package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

// waits are the delays of detection.
type waits struct {
	// silence is how long a server that has read a request may leave it
	// unanswered before we try something else as well.
	silence time.Duration
	// longSilence is the same for a server that has answered another request.
	longSilence time.Duration
	// reorder is how long the probe's reply may lag behind the reply to initialize.
	reorder time.Duration
}

var defaultWaits = waits{silence: 900 * time.Millisecond, longSilence: 5 * time.Second, reorder: 150 * time.Millisecond}

// Discover is the request that a modern server identifies itself in reply to.
const Discover = "server/discover"

// detect finds the server's newest revision by sending the discovery probe.
//
// No reply may mean a server that ignores the probe or one that is still
// starting, and no timeout tells them apart. So after a silence we also send
// initialize, and whichever is answered first decides.
func (o opener) detect(ctx context.Context) (*Session, error) {
	s, err := Dial(ctx, o.server, o.client)
	if err != nil {
		return nil, err
	}
	starting, cancel := o.startContext(ctx)
	defer cancel()

	probe := s.probe(starting)
	select {
	case answer := <-probe:
		return o.afterProbe(ctx, starting, s, answer, nil)
	case <-s.afterSilence(starting, o.waits.silence, 0):
	}

	initialize := s.start(starting, s.Initialize(o.offer()))
	// The probe may have made the process hang, which only a second one can show.
	var hung <-chan struct{}
	if s.Transport == Stdio {
		hung = s.afterSilence(starting, o.waits.silence, o.server.StartTimeout/2)
	}
	fallback := o.newFallback(ctx)
	defer fallback.stop()
	for {
		select {
		case answer := <-probe:
			fallback.stop()
			return o.afterProbe(ctx, starting, s, answer, initialize)
		case answer := <-initialize:
			fallback.stop()
			return o.afterInitialize(ctx, starting, s, answer, probe)
		case <-hung:
			hung = nil
			fallback.start()
		case fresh := <-fallback.opened:
			// The first process may only have been slower to start.
			if late, ok := awaitOutcome(probe, fresh.Handshake.Latency/2); ok && late.succeeded() {
				fresh.Discard(ctx)
				return o.afterProbe(ctx, starting, s, late, initialize)
			}
			s.Discard(ctx)
			return fresh, nil
		}
	}
}

// openModern waits for the answer to the probe, and asks nothing else meanwhile.
func (o opener) openModern(ctx context.Context) (*Session, error) {
	s, err := Dial(ctx, o.server, o.client)
	if err != nil {
		return nil, err
	}
	starting, cancel := o.startContext(ctx)
	defer cancel()
	return o.afterProbe(ctx, starting, s, <-s.probe(starting), nil)
}

// afterInitialize continues from an answer to initialize that came before the probe's.
func (o opener) afterInitialize(ctx, starting context.Context, s *Session, answer outcome, probe <-chan outcome) (*Session, error) {
	timeout := o.waits.reorder
	switch {
	case !answer.succeeded() || o.pin.Modern() && s.Transport != Stdio:
		// Giving up on the probe would fail the test, and it may only be slow.
		timeout = o.waits.longSilence
	case s.Transport != Stdio:
		// Two HTTP requests can be served in any order.
		timeout = o.waits.silence
	}
	if late, ok := awaitOutcome(probe, timeout); ok {
		initialize := make(chan outcome, 1)
		initialize <- answer
		return o.afterProbe(ctx, starting, s, late, initialize)
	}
	if answer.succeeded() && s.Transport == Stdio {
		answer.reply.Latency -= o.waits.silence // It was our wait, not the server's.
	}
	return o.finishLegacyOrRestart(ctx, starting, s, answer)
}

// afterProbe acts on how the probe ended. initialize is nil unless that was sent too.
func (o opener) afterProbe(ctx, starting context.Context, s *Session, answer outcome, initialize <-chan outcome) (*Session, error) {
	versions, isModern := answer.versions()
	best, understood := revision.Best(versions)
	s.Identity.Versions = versions
	// Without an answer, only a server that hung up on the probe leaves something to try.
	answered := answer.err == nil || answer.head() != nil
	hungUp := answer.hungUp() && starting.Err() == nil
	switch {
	case best.Modern() && answer.succeeded():
		return o.finishModern(ctx, s, best, answer.reply, initialize)
	case answer.undecided() || !answered && !hungUp:
		return nil, s.fail(ctx, s.openingFailure(starting, Discover, answer.problem()))
	case o.pin.Modern() && len(versions) > 0 && !slices.Contains(versions, string(o.pin)):
		return nil, s.fail(ctx, notOffered(o.pin, "it offered "+strings.Join(versions, ", ")))
	case isModern && (!understood || best.Modern()):
		return nil, s.fail(ctx, s.openingFailure(starting, Discover, modernProblem(answer, versions)))
	case hungUp && s.Transport == Stdio:
		s.Discard(ctx)
		return o.openLegacy(ctx)
	case hungUp && s.died(answer.err):
		// A process at a URL is not ours to start again.
		failure := s.openingFailure(starting, Discover, answer.err)
		failure.Restart = !o.pin.Modern() && o.server.Detection != nil && o.server.Detection.assumeLegacy()
		return nil, s.fail(ctx, failure)
	}

	if initialize == nil {
		initialize = s.start(starting, s.Initialize(cmp.Or(best, o.offer())))
	}
	s, err := o.afterRefusal(ctx, starting, s, initialize)
	// If only the probe could have worked, its answer is the cause.
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeUnsupportedVersion {
		failure, _ := errors.AsType[*Failure](err)
		failure.Finding = failure.Finding.With(Discover + ": " + answer.describe())
	}
	return s, err
}

// finishModern makes a session of the connection that answered the probe.
func (o opener) finishModern(ctx context.Context, s *Session, r revision.Revision, reply *wire.Reply, initialize <-chan outcome) (*Session, error) {
	// A server that speaks both kinds of revision may treat the connection as
	// legacy once it has accepted initialize.
	if initialize != nil {
		if first, ended := awaitOutcome(initialize, o.waits.silence); !ended || first.succeeded() {
			s.Discard(ctx)
			return o.openModern(ctx)
		}
	}
	s.Revision = r
	s.identify(reply, jsonvalue.Object(reply.Result(), "_meta", MetaServerInfo))
	return s, nil
}

// afterRefusal awaits the answer to initialize from a server that refused the probe.
func (o opener) afterRefusal(ctx, starting context.Context, s *Session, initialize <-chan outcome) (*Session, error) {
	if s.Transport != Stdio {
		return o.finishLegacy(starting, s, <-initialize)
	}
	// A process may refuse the probe and then hang.
	fallback := o.newFallback(ctx)
	defer fallback.stop()
	for hung := time.After(o.waits.longSilence); ; {
		select {
		case first := <-initialize:
			fallback.stop()
			return o.finishLegacyOrRestart(ctx, starting, s, first)
		case <-hung:
			fallback.start()
		case fresh := <-fallback.opened:
			s.Discard(ctx)
			return fresh, nil
		}
	}
}

// finishLegacyOrRestart is finishLegacy for a connection that was sent the probe. If its
// process fails, the probe may be the cause, so a new one is started without it.
func (o opener) finishLegacyOrRestart(ctx, starting context.Context, s *Session, answer outcome) (*Session, error) {
	if answer.succeeded() || s.Transport != Stdio || starting.Err() != nil {
		return o.finishLegacy(starting, s, answer)
	}
	s.Discard(ctx)
	return o.openLegacy(ctx)
}

func modernProblem(answer outcome, versions []string) error {
	if answer.succeeded() {
		return errors.New("it speaks none of the revisions that mcpspec does, only " + jsonvalue.Show(versions))
	}
	return answer.problem()
}

func (s *Session) probe(ctx context.Context) <-chan outcome {
	return s.start(ctx, s.RequestAs(revision.Latest, Discover, nil))
}

// awaitOutcome waits a while for a request to end.
func awaitOutcome(request <-chan outcome, timeout time.Duration) (o outcome, ended bool) {
	select {
	case o = <-request:
		return o, true
	case <-time.After(timeout):
		return o, false
	}
}

// start makes a request of the handshake in the background.
func (s *Session) start(ctx context.Context, r *wire.Request) <-chan outcome {
	done := make(chan outcome, 1)
	go func() { done <- s.exchange(ctx, r) }()
	return done
}

// afterSilence returns a channel that is closed once the server has left our requests
// unanswered for the given silence. Over stdio the time counts from when the process
// first reads its stdin, or from assumeRead where the system cannot tell that.
func (s *Session) afterSilence(ctx context.Context, silence, assumeRead time.Duration) <-chan struct{} {
	interval := min(50*time.Millisecond, silence/2)
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		began := time.Now()
		for quiet := time.Duration(0); quiet < silence; {
			select {
			case <-ticker.C:
			case <-ctx.Done():
				return
			}
			quiet += interval
			if s.Transport == Stdio && !s.hasReadInput(time.Since(began) >= assumeRead) {
				quiet = 0
			}
		}
		close(done)
	}()
	return done
}

// hasReadInput reports whether the process has ever read all of its stdin. Once is enough,
// as a hung process leaves later requests unread.
func (s *Session) hasReadInput(ifUnknown bool) bool {
	unread, known := s.Process.InputUnread()
	if !known {
		return ifUnknown
	}
	if !unread {
		s.hasRead.Store(true)
	}
	return s.hasRead.Load()
}

// A fallbackProcess is a second process that is never sent the discovery probe,
// in case the probe made the first one hang.
type fallbackProcess struct {
	// opened yields its session, and nothing if it fails.
	opened chan *Session
	start  func()
	// stop ends the process, unless its session has been taken.
	stop func()
}

func (o opener) newFallback(ctx context.Context) fallbackProcess {
	ctx, cancel := context.WithCancel(ctx)
	opened := make(chan *Session)
	var running sync.WaitGroup
	open := func() {
		s, err := o.openLegacy(ctx)
		if err != nil {
			return
		}
		select {
		case opened <- s:
		case <-ctx.Done():
			s.Discard(ctx)
		}
	}
	return fallbackProcess{
		opened: opened,
		start:  func() { running.Go(open) },
		stop:   func() { cancel(); running.Wait() },
	}
}
