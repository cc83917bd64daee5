package matrix

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/mcp/wire"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

// resumeTime is how long a resumed stream gets beyond the time of the calls.
const resumeTime = 2 * time.Second

// checkResume drops a call's connection after its first event with an id, and resumes the stream.
func (m *matrix) checkResume(ctx context.Context, c call) {
	s, reads := m.Session, c.tool.Effect == exercise.Reads
	asked := s.ServerRequests()
	questions, _ := asked.Messages() // One is enough, so it does not matter if some were dropped.
	// Nobody would answer a question on these streams.
	if m.Stopped || s.Transport != session.HTTP || s.Revision.Modern() || !reads && c.Latency < margin || len(questions) > 0 {
		return
	}
	waiting, stop := context.WithTimeout(ctx, 3*c.Latency+resumeTime)
	defer stop()
	dropped := m.postRaw(waiting, c, true)
	if dropped.lastID == "" {
		return
	}
	// Another stream gives the server something to replay wrongly. If it has the same id, the protocol checks say so.
	if reads && m.postRaw(waiting, c, false).firstID == dropped.firstID {
		return
	}
	if dropped.answered {
		waiting, stop = context.WithTimeout(waiting, 4*margin)
		defer stop()
	}

	lost := resumeRule.Newf("The result of %s was lost with its connection", c.tool.Name()).With(exercise.ArgumentsLine(c.Values))
	// A server may end each resumed connection early, for the client to poll.
	for clock.Sleep(waiting, 2*margin) {
		stream, err := s.Conn.GetRaw(waiting, dropped.lastID)
		refusal, refused := errors.AsType[*wire.StatusError](err)
		if refused && !dropped.answered {
			m.Report("", lost.With("GET with Last-Event-ID got "+refusal.String()).WithSeverity(finding.Note))
		}
		if err == nil {
			dropped.read(stream, false)
		}
		if refused || dropped.answered {
			break
		}
	}
	if dropped.foreign != nil {
		f := wrongStreamRule.Newf("Server replayed a message of another stream when that of a call of %s was resumed", c.tool.Name())
		m.Report("", f.With("received: the reply to request "+jsonvalue.Show(dropped.foreign)+", on the stream of request "+jsonvalue.Show(dropped.requestID)))
	}
	if !m.survives(ctx, m.Rules.Crash, c, "lost its connection") || dropped.answered || m.Reported(resumeRule.ID, "", "") {
		return
	}
	// The tool may only have become slower.
	if again := m.Call(ctx, c.tool, c.Values); again.Kind == c.Kind && again.Latency < c.Latency+resumeTime/2 {
		m.Report("", lost.With("GET with Last-Event-ID "+jsonvalue.Show(dropped.lastID)+" did not bring it"))
	}
}

// A rawCall is what has come on the stream of a call.
type rawCall struct {
	requestID       any
	firstID, lastID string
	answered        bool
	// foreign is the id of another request whose reply came.
	foreign any
}

func (m *matrix) postRaw(ctx context.Context, c call, stopAtID bool) *rawCall {
	request := m.Request(c.tool, c.Values)
	request.ID = m.Session.Conn.NewID()
	r := &rawCall{requestID: request.ID}
	if stream, err := m.Session.Conn.PostRaw(ctx, request); err == nil {
		r.read(stream, stopAtID)
	}
	return r
}

// read reads a stream until just after the reply, or with stopAtID until an event with an id, and closes it.
func (r *rawCall) read(stream *wire.RawStream, stopAtID bool) {
	defer stream.Close()
	for done := false; !done; {
		id, messages, err := stream.Next()
		r.firstID, r.lastID = cmp.Or(r.firstID, id), cmp.Or(id, r.lastID)
		done = err != nil || stopAtID && id != ""
		for _, message := range messages {
			switch replyTo := message.Fields["id"]; {
			case !message.IsResponse() || replyTo == nil:
			case jsonvalue.Equal(replyTo, r.requestID):
				r.answered = true
				// What is replayed wrongly may follow the reply.
				defer time.AfterFunc(margin, stream.Close).Stop()
			default:
				r.foreign = replyTo
			}
		}
	}
}
