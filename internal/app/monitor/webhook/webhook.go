// Package webhook posts a monitor's notices as Slack-compatible JSON.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/mcpspec/mcpspec/internal/app/monitor/history"
	"github.com/mcpspec/mcpspec/internal/mcp/httpclient"
	"github.com/mcpspec/mcpspec/internal/secret"
	"github.com/mcpspec/mcpspec/internal/sys/clock"
)

const (
	requestTimeout       = 10 * time.Second
	firstPause, maxPause = time.Second, 5 * time.Minute
	// maxAskedPause keeps one wrong Retry-After from holding back a day of notices.
	maxAskedPause = time.Hour
	// Slack takes one message a second, and short bursts.
	postsPerSecond, burst = 1, 5
	// maxAge is how long a notice is tried for.
	maxAge = 24 * time.Hour
)

// A Sender posts notices one at a time, so that no recovery overtakes its outage.
type Sender struct {
	url    *url.URL
	client *http.Client
	pace   *rate.Limiter
	// arrived wakes Run.
	arrived chan struct{}

	mu    sync.Mutex
	queue []history.Notice
}

// New checks the address. No error of this package shows it, as it is a secret.
func New(address string) (*Sender, error) {
	u, err := httpclient.ParseTarget(address)
	if err != nil {
		return nil, errors.New("want an http:// or https:// URL")
	}
	// Following a redirect would turn the POST into a GET that seems to succeed.
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &Sender{url: u, client: client, pace: rate.NewLimiter(postsPerSecond, burst), arrived: make(chan struct{}, 1)}, nil
}

// Add queues notices. It does not wait.
func (s *Sender) Add(notices ...history.Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, notices...)
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

// Run posts what is queued until ctx ends. It calls failed after each failed attempt,
// and done with each notice that was posted or given up on.
func (s *Sender) Run(ctx context.Context, failed func(error), done func(history.Notice)) {
	defer s.client.CloseIdleConnections()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.arrived:
		}
		s.mu.Lock()
		notices := s.queue
		s.queue = nil
		s.mu.Unlock()
		for _, notice := range notices {
			if !s.deliver(ctx, notice, failed) {
				return
			}
			done(notice)
		}
	}
}

// deliver reports whether it was done with the notice before ctx ended.
func (s *Sender) deliver(ctx context.Context, notice history.Notice, failed func(error)) bool {
	for pause := firstPause; s.pace.Wait(ctx) == nil; pause = min(2*pause, maxPause) {
		// A post that was cut off might have arrived, and would be repeated after a restart.
		refused := s.post(context.WithoutCancel(ctx), notice.Text)
		if refused == nil {
			return true
		}
		if refused.permanent || time.Since(notice.At) > maxAge {
			failed(fmt.Errorf("%s; the message is dropped", refused.reason))
			return true
		}
		wait := max(pause, min(refused.wait, maxAskedPause))
		failed(fmt.Errorf("%s; trying again in %s", refused.reason, wait))
		clock.Sleep(ctx, wait)
	}
	return false
}

type postError struct {
	reason string
	// permanent means that a retry would fail too.
	permanent bool
	wait      time.Duration
}

func (s *Sender) post(ctx context.Context, text string) *postError {
	body, _ := json.Marshal(newPayload(text)) // Strings and booleans always encode.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url.String(), bytes.NewReader(body))
	if err != nil {
		return &postError{reason: s.describe(err), permanent: true}
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return &postError{reason: s.describe(err)}
	}
	defer response.Body.Close()
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	wait, _ := httpclient.RetryAfter(response.Header, time.Now()) // Otherwise our own pause serves.
	return &postError{
		reason:    fmt.Sprintf("it answered HTTP %d", code),
		permanent: code < 500 && code != http.StatusRequestTimeout && code != http.StatusTooManyRequests,
		wait:      wait,
	}
}

// describe leaves out the host too, which is the whole secret of some services.
func (s *Sender) describe(err error) string {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return strings.NewReplacer(s.url.Host, secret.Masked, s.url.Hostname(), secret.Masked).Replace(err.Error())
}
