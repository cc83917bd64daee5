package session

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/text/printable"
)

const (
	// A task is polled at the server's interval, within these bounds.
	minPollInterval     = 50 * time.Millisecond
	defaultPollInterval = 250 * time.Millisecond
	maxPollInterval     = 5 * time.Second
	// maxFirstPause keeps a long interval from slowing every short task.
	maxFirstPause = 500 * time.Millisecond
	// abandonTimeout bounds the cancelling of a task that we have given up on.
	abandonTimeout = 2 * time.Second
)

// A taskPoller polls one task.
type taskPoller struct {
	Task
	session *Session
	// state is the task as last seen, and last the reply that held it.
	state    map[string]any
	last     *wire.Reply
	interval time.Duration
	polled   bool
	// cancelSent is set once the step has asked the server to cancel the task.
	cancelSent bool
	// changed is told when a notification says that the task has stopped working.
	changed chan struct{}
	// answered holds the keys of the input requests that have had their answer.
	answered map[string]bool
}

// follow polls the task that a reply has created, and returns its result.
func (s *Session) follow(ctx context.Context, created *wire.Reply, cancelAt time.Time) (Result, error) {
	began := time.Now()
	ctx, cancel := s.Limits.withTimeout(ctx)
	defer cancel()
	state := TaskIn(s.Revision, created.Result())
	f := &taskPoller{session: s, interval: defaultPollInterval, changed: make(chan struct{}, 1), answered: map[string]bool{}}
	f.ID = jsonvalue.String(state, "taskId")
	if f.ID == "" {
		return Result{}, &Failure{Finding: TaskRule.Newf("Server answered with a task that has no taskId").With(created.Excerpt())}
	}
	f.update(state, created)
	defer s.watchTask(f.ID, f.changed)()

	reply, err := f.run(ctx, cancelAt)
	if err != nil {
		return Result{}, f.abandon(ctx, err)
	}
	if reply != nil {
		reply.Latency = created.Latency + time.Since(began)
		s.Limits.record(reply.Latency)
	}
	return Result{Reply: reply, Task: &f.Task}, nil
}

func (s *Session) watchTask(id string, changed chan struct{}) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followed[id] = changed
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.followed, id)
	}
}

// run returns the task's result, or nil if it was cancelled at cancelAt.
func (f *taskPoller) run(ctx context.Context, cancelAt time.Time) (*wire.Reply, error) {
	cancels, modern := !cancelAt.IsZero(), f.session.Revision.Modern()
	for {
		var err error
		switch status := f.status(); {
		case status != Working && status != InputRequired && !IsFinal(status):
			return nil, f.failure("has the unknown status " + jsonvalue.Show(f.state["status"]))
		case modern && !f.polled && status != Working:
			// The reply that created the task need not hold its result or questions.
			err = f.poll(ctx)
		case IsFinal(status) && cancels:
			return nil, f.session.endedBeforeCancel(f.name(), f.last)
		case IsFinal(status):
			return f.result(ctx)
		case cancels && f.polled && !time.Now().Before(cancelAt):
			return nil, f.cancel(ctx)
		case status == InputRequired && !modern && !cancels:
			// Its questions come while tasks/result waits.
			return f.result(ctx)
		default:
			err = f.advance(ctx, cancelAt)
		}
		if err != nil {
			return nil, err
		}
	}
}

// advance answers the task's questions, waits, and polls it.
func (f *taskPoller) advance(ctx context.Context, until time.Time) error {
	pause := f.interval
	answered, err := f.answer(ctx)
	if err != nil {
		return err
	}
	if answered || !f.polled {
		pause = min(pause, maxFirstPause)
	}
	if !until.IsZero() {
		pause = min(pause, time.Until(until))
	}
	if err := f.sleep(ctx, pause); err != nil {
		return err
	}
	return f.poll(ctx)
}

func (f *taskPoller) sleep(ctx context.Context, pause time.Duration) error {
	// Poll before the deadline, so that a task that ends in time does not time out.
	if deadline, ok := ctx.Deadline(); ok {
		pause = min(pause, max(time.Until(deadline)/2, minPollInterval))
	}
	select {
	case <-time.After(pause):
	case <-f.changed:
	case <-f.session.Conn.Done(): // The poll explains it.
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

func (f *taskPoller) poll(ctx context.Context) error {
	reply, err := f.send(ctx, "tasks/get")
	switch {
	case err != nil:
		return err
	case reply.Failure() != nil:
		f.last = reply
		return f.failure("could not be polled")
	}
	f.polled = true
	f.update(reply.Result(), reply)
	return nil
}

func (f *taskPoller) send(ctx context.Context, method string) (*wire.Reply, error) {
	return f.session.send(ctx, f.session.TaskRequest(method, f.ID))
}

func (f *taskPoller) update(state map[string]any, reply *wire.Reply) {
	f.state, f.last = state, reply
	if n := len(f.Statuses); n == 0 || f.Statuses[n-1] != f.status() {
		f.Statuses = append(f.Statuses, f.status())
	}
	key := "pollInterval"
	if f.session.Revision.Modern() {
		key = "pollIntervalMs"
	}
	number, _ := state[key].(json.Number)
	if ms, err := number.Float64(); err == nil {
		f.interval = time.Duration(min(max(ms*float64(time.Millisecond), float64(minPollInterval)), float64(maxPollInterval)))
	}
}

func (f *taskPoller) status() string { return jsonvalue.String(f.state, "status") }

// answer answers the new questions of a modern task, and reports whether it had any.
func (f *taskPoller) answer(ctx context.Context) (bool, error) {
	requests := maps.Clone(jsonvalue.Object(f.state, "inputRequests"))
	maps.DeleteFunc(requests, func(key string, _ any) bool { return f.answered[key] })
	if len(requests) == 0 || !f.session.Revision.Modern() {
		return false, nil
	}
	responses, err := f.session.answerInputs(requests)
	if err != nil {
		return false, err
	}
	for key := range responses {
		f.answered[key] = true
	}
	r := f.session.TaskRequest("tasks/update", f.ID)
	r.Params["inputResponses"] = responses
	reply, err := f.session.send(ctx, r)
	if err == nil && reply.Failure() != nil {
		f.last = reply
		err = f.failure("refused the answers to its questions")
	}
	return true, err
}

// result returns what the call would have returned without a task.
func (f *taskPoller) result(ctx context.Context) (*wire.Reply, error) {
	switch status := f.status(); {
	case status == Cancelled:
		return nil, f.failure("was cancelled by the server")
	case !f.session.Revision.Modern():
		return f.fetchResult(ctx)
	case status == Completed && jsonvalue.Object(f.state, "result") != nil:
		return replyOf(f.last.Raw, "result", f.state["result"]), nil
	case status == Failed && f.state["error"] != nil:
		return replyOf(f.last.Raw, "error", f.state["error"]), nil
	case status == Failed:
		return nil, f.failure("failed, and has no error")
	default:
		return nil, f.failure("completed, and has no result")
	}
}

func (f *taskPoller) fetchResult(ctx context.Context) (*wire.Reply, error) {
	reply, err := f.send(ctx, "tasks/result")
	if err != nil {
		return nil, err
	}
	if !IsFinal(f.status()) {
		// The server may have dropped the task with its result, so an error is no fault.
		if err := f.poll(ctx); err != nil && !Is(err, TaskRule) {
			return nil, err
		}
	}
	refusal := reply.Failure()
	switch status := f.status(); {
	case status == Cancelled:
		return nil, f.failure("was cancelled by the server")
	case status == Failed && refusal == nil && reply.Result()["isError"] != true:
		return nil, f.failure("failed, but its result is no error")
	case status == Completed && refusal != nil && (refusal.Code == wire.CodeNoMethod || refusal.Code == wire.CodeInvalidParams):
		f.last = reply
		return nil, f.failure("completed, but its result could not be fetched")
	default:
		return reply, nil
	}
}

func (f *taskPoller) name() string { return "Task " + printable.Clip(f.ID, 100) }

func (f *taskPoller) failure(what string) error {
	return &Failure{Finding: TaskRule.Newf("%s %s", f.name(), what).With("received: " + f.last.Excerpt())}
}

// abandon cancels a task that has not ended, and explains why it was given up.
func (f *taskPoller) abandon(ctx context.Context, cause error) error {
	s := f.session
	if !IsFinal(f.status()) && f.canCancel() {
		brief, done := context.WithTimeout(context.WithoutCancel(ctx), abandonTimeout)
		defer done()
		_, _ = s.Conn.Call(brief, s.TaskRequest("tasks/cancel", f.ID)) // The call has failed already.
	}
	if ctx.Err() == nil || Is(cause, CrashRule) {
		return cause
	}
	// It may go on, and ask its questions of the next test.
	s.markLost()
	limit, timedOut := errors.AsType[timeout](context.Cause(ctx))
	if !timedOut {
		return s.callFailure(ctx, "tools/call", context.Cause(ctx))
	}
	late := TimeoutRule.Newf("%s gave no result within %s", f.name(), time.Duration(limit))
	if f.cancelSent {
		late = TimeoutRule.Newf("%s was sent tasks/cancel, and a reply was still due when the step's %s ran out", f.name(), time.Duration(limit))
	}
	return s.withStderr(&Failure{Finding: late.With("last seen: " + f.last.Excerpt()), Cause: limit})
}

func (f *taskPoller) canCancel() bool {
	return f.session.Revision.Modern() || f.session.Identity.Declares("tasks", "cancel")
}
