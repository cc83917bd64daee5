package wire

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
)

// writeTimeout keeps a client that has stopped reading from blocking its server.
const writeTimeout = 30 * time.Second

// A response answers one POST: as JSON if the reply comes first, and as an
// event stream if anything comes before it.
type response struct {
	w       http.ResponseWriter
	request *Message
	modern  bool
	// opens is the session that the request, an initialize, starts.
	opens *httpSession
	done  chan struct{}

	mu                  sync.Mutex
	streaming, finished bool
}

func (r *response) send(data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.finished {
		r.event(data)
	}
}

// event needs the lock. With nil it only starts the stream.
func (r *response) event(data []byte) {
	if !r.streaming {
		r.streaming = true
		r.nameSession()
		startEvents(r.w)
	}
	if data != nil {
		writeEvent(r.w, data)
	}
}

func (r *response) nameSession() {
	if r.opens != nil {
		r.w.Header().Set(httpclient.SessionHeader, r.opens.id)
	}
}

func (r *response) reply(data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return
	}
	r.finished = true
	defer close(r.done)
	if r.streaming || data == nil {
		r.event(data)
		return
	}
	var failure *Error
	if bytes.Contains(data, []byte(`"error"`)) {
		if m := Parse(data)[0]; !m.Batched {
			failure = m.Failure()
		}
	}
	if failure == nil {
		r.nameSession()
	} else if r.opens != nil {
		defer r.opens.peer.End()
	}
	writeJSON(r.w, r.status(failure), data)
}

// status is the HTTP status that the specification gives to a reply.
func (r *response) status(failure *Error) int {
	switch {
	case failure == nil:
		return http.StatusOK
	case !r.request.IsRequest():
		return http.StatusBadRequest
	case !r.modern:
		return http.StatusOK
	}
	switch failure.Code {
	case CodeNoMethod:
		return http.StatusNotFound
	case CodeHeaderMismatch, CodeMissingCapability, CodeUnsupportedVersion:
		return http.StatusBadRequest
	}
	if r.request.Version() == "" || jsonvalue.Object(r.request.Params(), "_meta", MetaCapabilities) == nil {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// finish stops all further writing. It calls unanswered if there was none.
func (r *response) finish(unanswered func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.finished && !r.streaming {
		unanswered()
	}
	r.finished = true
}

// The writes below ignore errors: a client that has gone ends its request's context.

func writeJSON(w http.ResponseWriter, status int, data []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.WriteHeader(status)
	_, _ = w.Write(data)
}

func startEvents(w http.ResponseWriter) {
	w.Header().Set("Content-Type", eventStream)
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	_ = http.NewResponseController(w).Flush()
}

func writeEvent(w http.ResponseWriter, data []byte) {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	_, _ = w.Write([]byte("event: message\ndata: "))
	_, _ = w.Write(OneLine(data))
	_, _ = w.Write([]byte("\n\n"))
	_ = control.Flush()
	_ = control.SetWriteDeadline(time.Time{})
}

// OneLine turns line ends into spaces, which in JSON mean the same.
func OneLine(data []byte) []byte {
	if !bytes.ContainsAny(data, "\r\n") {
		return data
	}
	data = bytes.ReplaceAll(bytes.TrimRight(data, "\r\n"), []byte("\r"), []byte(" "))
	return bytes.ReplaceAll(data, []byte("\n"), []byte(" "))
}
