package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
)

const (
	// cancelGrace allows for messages that were already on their way at a cancellation.
	cancelGrace = 500 * time.Millisecond
	// cancelWatch is how long the server is watched for signs that it went on.
	cancelWatch = 3 * time.Second
	// taskStartTime is the shortest wait for a task's id, without which it cannot be cancelled.
	taskStartTime = 2 * time.Second
	// taskStopTime is how long a task may take to stop.
	taskStopTime = 10 * time.Second
)

// sendUntil is send, but cancels the request at cancelAt unless that is zero. It
// returns no reply if the server then stopped.
func (s *Session) sendUntil(ctx context.Context, r *wire.Request, cancelAt time.Time) (*wire.Reply, error) {
	if cancelAt.IsZero() {
		return s.send(ctx, r)
	}
	wait := max(time.Until(cancelAt), time.Millisecond)
	if AsksForTask(r) {
		wait = max(wait, taskStartTime)
	}
	r.ID = s.Conn.NewID()
	// send is not used, as it would count the request as unanswered.
	open, hangUp := context.WithCancel(ctx)
	defer hangUp()
	ended := make(chan outcome, 1)
	go func() {
		reply, err := s.callRenewing(open, r)
		ended <- outcome{reply, err}
	}()
	select {
	case o := <-ended:
		if o.err != nil {
			s.markLost()
			return nil, s.callFailure(ctx, r.Method, o.err)
		}
		return o.reply, nil
	case <-time.After(wait):
	}

	var late *wire.Reply
	var err error
	if s.cancelsByClosing() {
		hangUp()
		_, err = s.watchCancelled(ctx, r, nil, cancelGrace)
	} else {
		s.notifyCancelled(ctx, r.ID, "the user cancelled it")
		late, err = s.watchCancelled(ctx, r, ended, cancelWatch)
	}
	if late != nil || err != nil {
		return late, err
	}
	return nil, s.stillServes(ctx)
}

// watchCancelled fails if the server goes on with a cancelled request. It returns
// a reply only if that leads to a task, which has yet to be cancelled.
func (s *Session) watchCancelled(ctx context.Context, r *wire.Request, ended <-chan outcome, watch time.Duration) (*wire.Reply, error) {
	began := time.Now()
	watching, stop := context.WithTimeout(ctx, watchTime(ctx, watch))
	defer stop()
	for watching.Err() == nil {
		select {
		case o := <-ended:
			switch took := time.Since(began); {
			case o.err != nil: // A server may just close the stream.
			case s.refusedWithoutTask(r, o.reply) || TaskIn(s.Revision, o.reply.Result()) != nil:
				return o.reply, nil
			case o.succeeded() && o.reply.Result()["isError"] != true && took > cancelGrace:
				return nil, s.notStopped(subjectOf(r), "its result came "+took.Round(time.Millisecond).String()+" after the cancellation", "received: "+o.reply.Excerpt())
			}
		case <-s.Conn.Done():
			stop()
		case <-watching.Done():
		}
	}

	inbox, reports := s.Notifications(), 0
	token := jsonvalue.Get(r.Params, "_meta", "progressToken")
	for _, m := range inbox.since(began.Add(cancelGrace)).messages {
		if m.Method() == "notifications/progress" && jsonvalue.Equal(m.Params()["progressToken"], token) {
			reports++
		}
	}
	// One more is allowed, from a handler that looks for a cancellation between its steps.
	if reports > 1 {
		return nil, s.notStopped(subjectOf(r), fmt.Sprintf("it reported progress %d more times, later than %s after the cancellation", reports, cancelGrace))
	}
	return nil, nil
}

// subjectOf names a request for the start of a sentence.
func subjectOf(r *wire.Request) string {
	if r.Method == "tools/call" {
		return "Tool " + jsonvalue.String(r.Params, "name")
	}
	return "Request " + r.Method
}

// watchTime shortens watch, to leave time before ctx's deadline for stillServes.
func watchTime(ctx context.Context, watch time.Duration) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(watch, time.Until(deadline)*2/3)
	}
	return watch
}

func (s *Session) stillServes(ctx context.Context) error {
	_, err := s.ping(ctx)
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Finding = failure.Finding.With("this was after the cancellation")
	}
	return err
}

// notStopped is the failure of work that went on. It marks the session as broken, as that
// work could affect the next test.
func (s *Session) notStopped(what string, evidence ...string) error {
	s.markLost()
	return s.withStderr(&Failure{Finding: cancelRule.Newf("%s did not stop when it was cancelled", what).With(evidence...)})
}

func (s *Session) endedBeforeCancel(what string, reply *wire.Reply) error {
	if failure := s.MissingCapability(what, reply.Failure()); failure != nil {
		return failure
	}
	f := cancelRule.Newf("%s ended before it could be cancelled", what)
	return &Failure{Finding: f.With("received: "+reply.Excerpt(), "shorten cancelAfter, or give it longer work")}
}

// cancel cancels the task, and fails unless it stops and the server keeps serving.
func (f *taskPoller) cancel(ctx context.Context) error {
	s := f.session
	if !f.canCancel() {
		return &Failure{Finding: cancelRule.Newf("%s cannot be cancelled, as the server does not declare tasks.cancel", f.name())}
	}
	f.cancelSent = true
	reply, err := f.send(ctx, "tasks/cancel")
	if err != nil {
		return err
	}
	if reply.Failure() != nil {
		if f.poll(ctx) == nil && IsFinal(f.status()) {
			return s.endedBeforeCancel(f.name(), f.last)
		}
		return s.notStopped(f.name(), "tasks/cancel got "+reply.Failure().Error())
	}
	if !s.Revision.Modern() {
		f.update(reply.Result(), reply)
	}

	// A task that says it has stopped is still watched, as its work may yet end it again.
	watchUntil, stopBy := time.Now().Add(watchTime(ctx, cancelWatch)), time.Now().Add(watchTime(ctx, taskStopTime))
	for f.status() != Completed && (time.Now().Before(watchUntil) || !IsFinal(f.status()) && time.Now().Before(stopBy)) {
		if err := f.sleep(ctx, min(f.interval, cancelWatch)); err != nil {
			return err
		}
		err := f.poll(ctx)
		if Is(err, TaskRule) && f.last.Failure().Code == wire.CodeInvalidParams {
			return s.stillServes(ctx) // A cancelled task may be deleted at once.
		}
		if err != nil {
			return err
		}
	}
	if status := f.status(); status != Cancelled && status != Failed {
		return s.notStopped(f.name(), "after tasks/cancel its status is "+jsonvalue.Show(f.state["status"]))
	}
	return s.stillServes(ctx)
}
